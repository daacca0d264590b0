/* Linux compares counters between CPUs at boot and watches them afterwards, and takes one that
 * fails off its list of clocksources. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CLOCKSOURCES "/sys/devices/system/clocksource/clocksource0/"

/* NULL if `name` is a word of the file at `path`, and `absent` if it is not. */
static inline const char *unless_listed(const char *path, const char *name, const char *absent)
{
    /* Raw system calls: open() and read() are cancellation points, and I/O profilers wrap them
     * in code that calls MPI_Wtime. */
    const long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    char list[256] = "";
    long size = -1;

    if (fd >= 0) {
        size = syscall(SYS_read, fd, list, sizeof list - 1);
        syscall(SYS_close, fd);
    }
    if (size < 0)
        return "the kernel's list of clocksources cannot be read";
    for (const char *word = list; *word; word += strspn(word, " \n")) {
        const size_t length = strcspn(word, " \n");

        if (length == strlen(name) && memcmp(word, name, length) == 0)
            return NULL;
        word += length;
    }
    return absent;
}

static inline const char *kernel_distrust(const char *name)
{
    return unless_listed(CLOCKSOURCES "available_clocksource", name,
                         "the kernel does not list the counter as a usable clocksource");
}
