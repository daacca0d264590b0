/* Where the ranks of a partial run were when it ended, and who held up whom. */
#ifndef WTIME_ANALYSIS_HANG_INCLUDED
#define WTIME_ANALYSIS_HANG_INCLUDED

#include "findings.h"
#include "record/record.h"

/* Adds what a record says of its rank's end. Records come by rank. */
void wtimep_add_ending(struct findings *job, const struct record *record);

/* Comes after all other conclusions, and withdraws those that mean nothing for this job. */
void wtimep_judge_ending(struct findings *job);

#endif
