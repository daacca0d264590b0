/* libwtime-calls's wrappers of the calls in calls.h. */
#ifndef WTIME_TIMED_INCLUDED
#define WTIME_TIMED_INCLUDED

/* From now on the wrappers serve these features, of enum feature; with 0, they only pass calls on.
 * It is called inside MPI_Init and MPI_Finalize, when no other thread is in MPI. */
void wtimep_timed_set_features(unsigned features);

#endif
