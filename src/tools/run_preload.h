/* How wtime-run puts its library in front of a program. */
#ifndef WTIME_RUN_PRELOAD_INCLUDED
#define WTIME_RUN_PRELOAD_INCLUDED

/* Each does all that those before it do. */
enum library { TIMERS_LIBRARY, GLOBAL_LIBRARY, LIBRARIES };

/* Sets the environment so that programs load `library`, or ends the process with a message. */
void preload(enum library library);

/* The path of another of our programs, to be freed. */
char *find_tool(const char *name);

/* Like asprintf, but returns the text, and ends the process if memory ran out. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

#endif
