#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "file.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

struct file_version wtimep_file_version(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return (struct file_version){0};
    return (struct file_version){(uint64_t)status.st_ino, (uint64_t)status.st_size,
                                 status.st_mtim.tv_sec * INT64_C(1000000000) +
                                     status.st_mtim.tv_nsec};
}

int64_t wtimep_date_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Standard output may well be a regular file, but to replace that would lose the program's text. */
int wtimep_file_standard_number(const char *path)
{
    struct stat file;

    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        if (stat(path, &file) == 0 && wtimep_is_open_as(&file, number))
            return number;
    return 0;
}

bool wtimep_file_is_stream(const char *path)
{
    struct stat status;

    return wtimep_file_standard_number(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) ||
           strstr(path, "/dev/fd/") == path || strstr(path, "/proc/self/fd/") == path;
}

/* A FIFO that nobody reads is an error, not a reason to hang. */
int wtimep_file_open_stream(const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

/* The program may have closed the stream, and another thread may hold its lock for ever. */
void wtimep_file_flush_standard(int number)
{
    FILE *stream = number == STDOUT_FILENO ? stdout : stderr;

    if (fcntl(number, F_GETFD) >= 0 && ftrylockfile(stream) == 0) {
        fflush(stream);
        funlockfile(stream);
    }
}

void wtimep_file_keep_original(const char *path)
{
    const int number = path ? wtimep_file_standard_number(path) : 0;

    if (number)
        wtimep_stream_keep_original(number);
}

void wtimep_file_follow_links(struct filename *name)
{
    const int max_links = 40;
    char text[1024];
    ssize_t length;

    for (int links = 0;
         links < max_links && (length = readlink(name->text, text, sizeof text)) > 0 &&
         (size_t)length < sizeof text;
         links++) {
        const size_t kept = *text == '/' ? 0 : wtimep_filename_folder_length(name->text);

        wtimep_format(name->text + kept, sizeof name->text - kept, "%.*s", (int)length, text);
    }
}

/* Leaves only the file's own name in `name`. Returns false if its directory cannot be found. */
static bool find_folder(struct filename *name, const char *path, struct stat *folder)
{
    wtimep_filename_format(name, "%s", path);
    wtimep_file_follow_links(name);

    char *file = name->text + wtimep_filename_folder_length(name->text);
    const char first = *file;

    *file = '\0';

    const bool exists = stat(*name->text ? name->text : ".", folder) == 0;

    *file = first;
    memmove(name->text, file, strlen(file) + 1);
    return exists;
}

bool wtimep_file_is_same(const char *path, const char *other)
{
    struct filename names[2];
    struct stat folders[2];

    if (wtimep_file_is_stream(path))
        return false;
    if (!find_folder(&names[0], path, &folders[0]) || !find_folder(&names[1], other, &folders[1]))
        return strcmp(path, other) == 0;
    return is_same_inode(&folders[0], &folders[1]) && strcmp(names[0].text, names[1].text) == 0;
}

static int create(const char *path, int flags, const char *target)
{
    struct stat status;
    const bool exists = stat(target, &status) == 0;
    const mode_t mode = exists ? status.st_mode & 0777 : 0666;
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, mode);

    if (descriptor >= 0 && exists)
        fchmod(descriptor, mode);
    return descriptor;
}

int wtimep_file_create(const char *path, const char *target)
{
    return create(path, O_CREAT | O_EXCL, target);
}

/* Not under /proc/self, which is empty once the main thread has ended. */
#define DESCRIPTORS "/proc/thread-self/fd"

int wtimep_file_create_unnamed(const char *folder, const char *target)
{
#ifdef O_TMPFILE
    return access(DESCRIPTORS, X_OK) == 0 ? create(folder, O_TMPFILE, target) : -1;
#else
    (void)folder, (void)target;
    return -1;
#endif
}

int wtimep_file_name(int descriptor, const char *path)
{
    char link[sizeof DESCRIPTORS + 16];

    wtimep_format(link, sizeof link, DESCRIPTORS "/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? descriptor : -1;
}

/* Unlike F_SETLK, this also keeps out another part of the same process. */
#ifndef F_OFD_SETLK
#define F_OFD_SETLK F_SETLK
#endif

/* Opens and locks the file. On a file system without locks, it is just opened. */
static int open_locked(const char *path, bool *is_busy)
{
    const int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    *is_busy = descriptor >= 0 && fcntl(descriptor, F_OFD_SETLK, &whole) != 0 &&
               (errno == EAGAIN || errno == EACCES);
    return descriptor;
}

void wtimep_file_protect(const char *path)
{
    open_locked(path, &(bool){false});
}

/* Of those who race for a free name, link() lets one win. Of those who race to replace a file, the
 * one who locks it wins. A file system that has neither still gets the comparison. */
int wtimep_file_replace(const char *from, const char *to, const struct file_version *expected)
{
    if (expected && link(from, to) == 0) {
        unlink(from);
        return 0;
    }

    bool is_busy = false;
    const int old = expected ? open_locked(to, &is_busy) : -1;
    int error = EEXIST;

    if (!is_busy && !(expected && file_is_foreign(wtimep_file_version(to), *expected)))
        error = rename(from, to) == 0 ? 0 : errno;
    if (old >= 0)
        close(old);
    return error;
}
