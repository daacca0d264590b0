/* In words, where the ranks of a partial run were, and who held up whom. */
#ifndef WTIME_FORMAT_HANG_INCLUDED
#define WTIME_FORMAT_HANG_INCLUDED

#include "answer.h"

/* The one sentence that explains a hang. It says nothing of any other job. */
void wtimep_tell_hang(struct answer *answer, const struct findings *job);

/* The ranks that left no record or only a copy, and then the others in at most `most` groups. */
void wtimep_tell_ending(struct answer *answer, const struct findings *job, size_t most);

#endif
