/* A number and a name for each call that is measured. */
#ifndef WTIME_CALL_NUMBERS_INCLUDED
#define WTIME_CALL_NUMBERS_INCLUDED

#include "preload/calls.h"

#define CALL_NUMBER(name, ...) CALL_##name,
#define LARGE_CALL_NUMBERS(name, ...) CALL_##name, CALL_##name##_c,

/* The first two have no row. */
enum call {
    CALL_MPI_Finalize,
    CALL_MPI_Pcontrol,
    EACH_OTHER_CALL(CALL_NUMBER) EACH_LARGE_CALL(LARGE_CALL_NUMBERS) CALLS
};

extern const char *const wtimep_call_names[CALLS];

#endif
