/* The names of reports and traces. A name that is returned is to be freed, and is NULL if memory
 * ran out. */
#ifndef WTIME_FILENAME_INCLUDED
#define WTIME_FILENAME_INCLUDED

#include <stdbool.h>
#include <stddef.h>

#include "launcher.h"

bool wtimep_filename_is_json(const char *path);

/* Does `pattern` hold the placeholder %`letter`? */
bool wtimep_filename_has(const char *pattern, char letter);

/* Replaces %p, %r and %%. */
char *wtimep_filename_expand(const char *pattern, int rank);

/* The first `length` bytes of `head`, then the other two. */
char *wtimep_filename_join(const char *head, size_t length, const char *middle, const char *tail);

/* How much of `path` names its folder, with the last separator. */
size_t wtimep_filename_folder_length(const char *path);

bool wtimep_filename_is_absolute(const char *path);

/* `path` with `tag` before its extension. */
char *wtimep_filename_tagged(const char *path, const char *tag);

#endif
