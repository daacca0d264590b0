#ifndef TEST_SKEW_INCLUDED
#define TEST_SKEW_INCLUDED

#include <stdint.h>

/* A test may add to this, to make the clock jump. */
extern int64_t skew_shift_ns;

/* Lets 1000 s pass at once, in which a clock that SKEW_S has shifted loses 100 s. */
void skew_leap(void);

/* What the real clock read when the skewed one read `ns`: the known truth. */
int64_t skew_undo(int64_t ns);

#endif
