/* Writes a file whole or not at all. A stream (file.h) is written in place. Results are 0 or an
 * errno value. */
#ifndef WTIME_OUTPUT_INCLUDED
#define WTIME_OUTPUT_INCLUDED

#include <stdio.h>

#include "file.h"

/* It need not check its writes. The file is kept only if it returns 0. */
typedef int output_printer(FILE *file, void *context);

/* Takes `path` as it stands, and does not call `print` if that cannot be opened. */
int wtimep_output_write(const char *path, output_printer *print, void *context);

/* Likewise, but gives EEXIST rather than replace a file other than `*version`, which it updates. */
int wtimep_output_update(const char *path, struct file_version *version, output_printer *print,
                         void *context);

/* Why `path` could not be written now. It creates nothing, so every rank can afford to ask. */
int wtimep_output_check(const char *path);

/* Would a write to one replace a write to the other? */
bool wtimep_output_is_same_file(const char *path, const char *other);

/* The error of a stream whose write has failed, or 0. */
int wtimep_output_error(FILE *file);

/* Prints "wtime: ", the message and a newline on stderr, in one write and without its lock. */
void wtimep_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
