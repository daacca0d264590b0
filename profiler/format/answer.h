/* The findings in plain words, with which the text and the page open. */
#ifndef WTIME_ANSWER_INCLUDED
#define WTIME_ANSWER_INCLUDED

#include "label.h"

/* Paragraphs, each ended by a newline. Their number and length do not grow with the job. */
struct answer {
    char text[8192];
    size_t length;
};

/* Appends as printf would, as far as there is room. */
void wtimep_say(struct answer *answer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `answer` has to be zeroed. */
void wtimep_answer(struct answer *answer, const struct findings *job);

/* hang.c. The first is the one sentence that explains a hang, and says nothing of any other job.
 * The second tells which ranks left no record or only a copy, and then where the others were, in at
 * most `most` groups. */
void wtimep_tell_hang(struct answer *answer, const struct findings *job);
void wtimep_tell_ending(struct answer *answer, const struct findings *job, size_t most);

#endif
