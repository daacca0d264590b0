/* Linux compares counters between CPUs at boot and watches them afterwards. If one fails, it
 * moves to a slower timer, and usually takes the counter off its list of clocksources. */
#include "private_config.h"

#include <stddef.h>
#include <wtime/config.h>

#include "kernel.h"

#ifdef __linux__
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CLOCKSOURCES "/sys/devices/system/clocksource/clocksource0/"

enum { LIST_BYTES = 256 };

/* Uses raw system calls: open() and read() are cancellation points, and I/O profilers wrap them
 * in code that calls MPI_Wtime. */
static bool read_list(const char *path, char list[LIST_BYTES])
{
    const long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = -1;

    if (fd >= 0) {
        size = syscall(SYS_read, fd, list, LIST_BYTES - 1);
        syscall(SYS_close, fd);
    }
    list[size < 0 ? 0 : size] = '\0';
    return size >= 0;
}

static inline bool has_word(const char *list, const char *name)
{
    for (const char *word = list; *word; word += strspn(word, " \n")) {
        const size_t length = strcspn(word, " \n");

        if (length == strlen(name) && memcmp(word, name, length) == 0)
            return true;
        word += length;
    }
    return false;
}

bool wtimep_kernel_uses(const char *name)
{
    char current[LIST_BYTES];

    return read_list(CLOCKSOURCES "current_clocksource", current) && has_word(current, name);
}

const char *wtimep_kernel_distrust(const char *name)
{
    static const char *const slow_timers[] = {"hpet", "acpi_pm", "pit", "jiffies",
                                              "refined-jiffies"};
    char available[LIST_BYTES], current[LIST_BYTES];

    if (!read_list(CLOCKSOURCES "available_clocksource", available) ||
        !read_list(CLOCKSOURCES "current_clocksource", current))
        return "the kernel's list of clocksources cannot be read";
    if (!has_word(available, name))
        return "the kernel does not list the counter as a usable clocksource";
    /* A kernel with a periodic tick still lists a counter that it has found unstable, so look at
     * what it uses instead. A paravirtual clock such as kvm-clock does not count against the
     * counter, since guests prefer it even to a sound one. */
    for (size_t i = 0; i < sizeof slow_timers / sizeof *slow_timers; i++)
        if (has_word(current, slow_timers[i]))
            return "the kernel has moved from the counter to a slower timer";
    return NULL;
}
#else
/* Windows does not say which timer it chose, and its performance counter runs at 10 MHz whatever
 * the hardware. */
const char *wtimep_kernel_distrust(const char *name)
{
    (void)name;
    return NULL;
}
#endif
