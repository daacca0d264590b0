/* What output.h needs of a POSIX system. Descriptors are -1 on failure, with errno set. */
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

static inline size_t file_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (size_t)(slash + 1 - path) : 0;
}

static inline bool file_is_absolute(const char *path)
{
    return *path == '/';
}

static inline bool file_is_behind(const char *path, int descriptor)
{
    struct stat named, opened;

    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* /dev/stdout may well be a regular file, but to replace that would lose the program's output. */
static inline bool file_is_stream(const char *path)
{
    struct stat status;

    return (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           file_is_behind(path, STDOUT_FILENO) || file_is_behind(path, STDERR_FILENO) ||
           strstr(path, "/dev/fd/") == path || strstr(path, "/dev/std") == path ||
           strstr(path, "/proc/self/fd/") == path;
}

/* By number, since the program may have closed the stream before it exits. */
static inline int file_share(FILE *standard)
{
    const int descriptor = standard == stdout ? STDOUT_FILENO : STDERR_FILENO;

    if (fcntl(descriptor, F_GETFD) >= 0)
        fflush(standard);
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

static inline int file_open_stream(const char *path)
{
    if (file_is_behind(path, STDOUT_FILENO))
        return file_share(stdout);
    if (file_is_behind(path, STDERR_FILENO))
        return file_share(stderr);

    /* A FIFO that nobody reads is an error, not a reason to hang. */
    const int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

/* Follows symbolic links, even to a file that does not exist yet. To be freed. */
static inline char *file_resolve(const char *path)
{
    const int max_links = 40;
    char *resolved = strdup(path);

    for (int links = 0; resolved && links < max_links; links++) {
        char text[PATH_MAX], *link = resolved;
        const ssize_t length = readlink(link, text, sizeof text - 1);

        if (length < 0)
            break;
        text[length] = '\0';
        resolved =
            filename_join(link, file_is_absolute(text) ? 0 : file_folder_length(link), text, "");
        free(link);
    }
    return resolved;
}

/* A new file, with the permissions of `model` if that exists. */
static inline int file_create(const char *path, const char *model)
{
    struct stat status;
    const bool exists = stat(model, &status) == 0;
    const mode_t mode = exists ? status.st_mode & 0777 : 0666;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

    if (descriptor >= 0 && exists)
        fchmod(descriptor, mode);
    return descriptor;
}

static inline int file_replace(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

/* A closed pipe or a file size limit must fail the write, not kill the program. */
struct held_signals {
    sigset_t before;
};

static inline void signals_hold(struct held_signals *held)
{
    sigset_t fatal;

    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &held->before);
}

static inline void signal_discard(const struct held_signals *held, int number)
{
    sigset_t set;

    if (sigismember(&held->before, number) || sigpending(&set) != 0 || !sigismember(&set, number))
        return;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigwait(&set, &number);
}

static inline void signals_release(const struct held_signals *held)
{
    signal_discard(held, SIGPIPE);
    signal_discard(held, SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &held->before, NULL);
}
