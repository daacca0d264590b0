/* What writing files needs of the system. A descriptor is -1 on failure, with errno set. Nothing
 * here allocates. */
#ifndef WTIME_FILE_INCLUDED
#define WTIME_FILE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

#include "base/streams.h"
#include "filename.h"

/* Tells a file from any other that had its name. All zeros stand for no file. */
struct file_version {
    uint64_t inode, size;
    int64_t modified_ns; /* since 1970 */
};

struct file_version wtimep_file_version(const char *path);

/* The present, on the clock of `modified_ns`. */
int64_t wtimep_date_ns(void);

/* A stream is "-" for stderr, a device, a FIFO, or the program's own output. */
bool wtimep_file_is_stream(const char *path);
int wtimep_file_open_stream(const char *path);

/* 1 if `path` means standard output, 2 if it means standard error, and otherwise 0. */
int wtimep_file_standard_number(const char *path);
void wtimep_file_flush_standard(int number);

/* If `path`, which may be NULL, means one of those two, see wtimep_stream_keep_original(). */
void wtimep_file_keep_original(const char *path);

/* Follows symbolic links to a file that need not exist. */
void wtimep_file_follow_links(struct filename *name);

/* Would a write to one replace a write to the other? */
bool wtimep_file_is_same(const char *path, const char *other);

/* A new file, with the permissions of `target` if that exists. The first has no name until the
 * second gives it one, so it vanishes with the process; not every system can make one. The last two
 * fail with EEXIST if `path` exists. */
int wtimep_file_create_unnamed(const char *folder, const char *target);
int wtimep_file_name(int descriptor, const char *path);
int wtimep_file_create(const char *path, const char *target);

/* Renames a file, and returns 0 or an errno value. Unless `expected` is NULL, it replaces only
 * that version of `to`, and gives EEXIST for another, even if processes race for it. */
int wtimep_file_replace(const char *from, const char *to, const struct file_version *expected);

/* Until this process ends, the function above takes that file for another version. */
void wtimep_file_protect(const char *path);

static inline bool file_is_foreign(struct file_version found, struct file_version expected)
{
    return (found.inode || found.modified_ns) &&
           (found.inode != expected.inode || found.size != expected.size ||
            found.modified_ns != expected.modified_ns);
}

#endif
