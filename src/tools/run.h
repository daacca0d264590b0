/* wtime-run leaves --report and --trace to the tool that writes those files. */
#ifndef WTIME_RUN_INCLUDED
#define WTIME_RUN_INCLUDED

#include <stdbool.h>

/* As env(1) has it, so that it stands apart from the program's own statuses. */
enum { EXIT_OURS = 125 };

/* These print the message, and end wtime-run. */
__attribute__((noreturn, format(printf, 2, 3))) void end_with(int status, const char *format, ...);
#define refuse(...) end_with(EXIT_OURS, __VA_ARGS__)

/* `option` is "--report" or "--trace". */
void ask_for_file(const char *option, const char *value);

/* Puts what was asked for in the environment of `command`. False if that was nothing. */
bool pass_on_files(char **command);

/* Their part of --help. */
extern const char FILES_USAGE[];

#endif
