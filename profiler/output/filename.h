/* The names of reports, traces and records. Nothing here allocates, so a signal handler may make
 * one. A name that does not fit is cut, and is then still too long for any system to accept. */
#ifndef WTIME_FILENAME_INCLUDED
#define WTIME_FILENAME_INCLUDED

#include <stdbool.h>
#include <string.h>

#include "base/safe_format.h"

struct filename {
    char text[4096 + 8];
};

#define wtimep_filename_format(name, ...)                                                          \
    wtimep_format((name)->text, sizeof(name)->text, __VA_ARGS__)

/* Adds to the end of the name. */
#define wtimep_filename_append(name, ...)                                                          \
    wtimep_format(strchr((name)->text, '\0'), sizeof(name)->text - strlen((name)->text),           \
                  __VA_ARGS__)

/* Replaces %r by the rank, %p by the process ID, %j by the job's ID (without one, by the process
 * ID), %h by the host and %% by %. */
void wtimep_filename_expand(struct filename *name, const char *pattern, int rank);

/* Does `pattern` hold the placeholder %`letter`? */
bool wtimep_filename_has(const char *pattern, char letter);

/* A pattern that names, from any working directory, what `pattern` names from the present one. */
void wtimep_filename_anchor(struct filename *anchored, const char *pattern);

/* Puts `tag` before the extension. */
void wtimep_filename_tag(struct filename *name, const char *tag);

/* Adds `path` to a shell's command, as one word that has no control characters. */
void wtimep_filename_add_quoted(struct filename *command, const char *path);

/* How much of `path` names its directory, with the last separator. */
size_t wtimep_filename_folder_length(const char *path);

bool wtimep_filename_is_json(const char *path);

#endif
