#ifndef WTIME_SIGNALS_INCLUDED
#define WTIME_SIGNALS_INCLUDED

/* Once the job is watched: sees to the handlers that the program has installed before. */
void wtimep_signals_adopt_all(void);

#endif
