#ifndef WTIME_WARN_INCLUDED
#define WTIME_WARN_INCLUDED

/* Prints "wtime: ", the message and a newline in one write, on the standard error that the process
 * started with. If descriptor 2 has since become a file of the program's, that is left alone. Safe
 * in a signal handler, and keeps errno. */
void wtimep_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
