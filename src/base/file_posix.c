#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"
#include "filename.h"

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

static bool is_behind(const char *path, int descriptor)
{
    struct stat named, opened;

    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* /dev/stdout may well be a regular file, but to replace that would lose the program's output. */
bool wtimep_file_is_stream(const char *path)
{
    struct stat status;

    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) ||
           is_behind(path, STDOUT_FILENO) || is_behind(path, STDERR_FILENO) ||
           strstr(path, "/dev/fd/") == path || strstr(path, "/dev/std") == path ||
           strstr(path, "/proc/self/fd/") == path;
}

/* By number, since the program may have closed the stream before it exits. A thread that a signal
 * has stopped may hold the stream's lock. */
static int share(FILE *standard, int descriptor)
{
    if (fcntl(descriptor, F_GETFD) >= 0 && ftrylockfile(standard) == 0) {
        fflush(standard);
        funlockfile(standard);
    }
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

int wtimep_file_open_stream(const char *path)
{
    if (strcmp(path, "-") == 0)
        return share(stderr, STDERR_FILENO);
    if (is_behind(path, STDOUT_FILENO))
        return share(stdout, STDOUT_FILENO);
    if (is_behind(path, STDERR_FILENO))
        return share(stderr, STDERR_FILENO);

    /* A FIFO that nobody reads is an error, not a reason to hang. */
    const int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

static char *folder_of(const char *path)
{
    return wtimep_filename_join(path, wtimep_filename_folder_length(path), ".", "");
}

static char *follow_links(const char *path)
{
    const int max_links = 40;
    char *followed = strdup(path);

    for (int links = 0; followed && links < max_links; links++) {
        char text[PATH_MAX], *link = followed;
        const ssize_t length = readlink(link, text, sizeof text - 1);

        if (length < 0)
            break;
        text[length] = '\0';
        followed = wtimep_filename_join(
            link, *text == '/' ? 0 : wtimep_filename_folder_length(link), text, "");
        free(link);
    }
    return followed;
}

char *wtimep_file_resolve(const char *path)
{
    char *file = follow_links(path), *folder = file ? folder_of(file) : NULL;
    char *real = folder ? realpath(folder, NULL) : NULL, *resolved = NULL;
    const int error = real ? ENOMEM : errno;

    if (real)
        resolved = wtimep_filename_join(real, real[1] ? strlen(real) : 0, "/",
                                        file + wtimep_filename_folder_length(file));
    free(real);
    free(folder);
    free(file);
    errno = error;
    return resolved;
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

int wtimep_file_create_unnamed(const char *target)
{
#ifdef O_TMPFILE
    char *folder = access(DESCRIPTORS, X_OK) == 0 ? folder_of(target) : NULL;
    const int descriptor = folder ? create(folder, O_TMPFILE, target) : -1;

    free(folder);
    return descriptor;
#else
    (void)target;
    return -1;
#endif
}

int wtimep_file_name(int descriptor, const char *path)
{
    char link[sizeof DESCRIPTORS + 16];

    snprintf(link, sizeof link, DESCRIPTORS "/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? descriptor : -1;
}

/* Of those who race for a free name, link() lets one win. Of those who race to replace a file, the
 * one who locks it wins. A file system that has neither still gets the comparison. */
int wtimep_file_replace(const char *from, const char *to, const struct file_version *expected)
{
    if (expected && link(from, to) == 0) {
        unlink(from);
        return 0;
    }

    const int old = expected ? open(to, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    int error = EEXIST;

    if ((old < 0 || flock(old, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        !(expected && file_is_foreign(wtimep_file_version(to), *expected)))
        error = rename(from, to) == 0 ? 0 : errno;
    if (old >= 0)
        close(old);
    return error;
}

static void discard(int number, const sigset_t *was_pending)
{
    sigset_t set;

    if (sigismember(was_pending, number) || sigpending(&set) != 0 || !sigismember(&set, number))
        return;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigwait(&set, &number);
}

int wtimep_file_without_signals(int (*work)(void *context), void *context)
{
    sigset_t fatal, before, pending;

    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    sigpending(&pending);

    const int result = work(context);

    discard(SIGPIPE, &pending);
    discard(SIGXFSZ, &pending);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}
