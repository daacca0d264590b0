/* wtime-run leaves --report and --trace to the tool that writes those files. */
#ifndef WTIME_RUN_INCLUDED
#define WTIME_RUN_INCLUDED

#include <stdbool.h>

/* Prints the message, and ends wtime-run. */
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);

/* These take the value of an option, which is NULL if it had none. */
void ask_for_report(const char *value);
void ask_for_trace(const char *value);

/* Puts what was asked for in the environment of `command`. False if that was nothing. */
bool pass_on_files(char **command);

#endif
