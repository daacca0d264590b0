/* What output.c needs of the system. A descriptor is -1 on failure, with errno set. */
#ifndef WTIME_FILE_INCLUDED
#define WTIME_FILE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

/* Tells a file from any other that had its name. All zeros stand for no file. */
struct file_version {
    uint64_t inode, size;
    int64_t modified_ns; /* since 1970 */
};

struct file_version wtimep_file_version(const char *path);

/* A stream is "-" for stderr, a device, a FIFO, or the program's own output. */
bool wtimep_file_is_stream(const char *path);
int wtimep_file_open_stream(const char *path);

/* The one full name of a file that need not exist, behind all symbolic links. To be freed. NULL,
 * with errno set, if its folder cannot be found. */
char *wtimep_file_resolve(const char *path);

/* A new file in the folder of `target`, with that file's permissions if it exists. The first has no
 * name until the second gives it one, so it vanishes with the process; not every system can make
 * one. The last two fail with EEXIST if `path` exists. */
int wtimep_file_create_unnamed(const char *target);
int wtimep_file_name(int descriptor, const char *path);
int wtimep_file_create(const char *path, const char *target);

/* Renames a file, and returns 0 or an errno value. Unless `expected` is NULL, it replaces only
 * that version of `to`, and gives EEXIST for another, even if processes race for it. */
int wtimep_file_replace(const char *from, const char *to, const struct file_version *expected);

/* Calls `work` so that a closed pipe or a file size limit fails a write, and does not kill. */
int wtimep_file_without_signals(int (*work)(void *context), void *context);

static inline bool file_is_foreign(struct file_version found, struct file_version expected)
{
    return (found.inode || found.modified_ns) &&
           (found.inode != expected.inode || found.size != expected.size ||
            found.modified_ns != expected.modified_ns);
}

#endif
