/* A preloaded library that finds out what our signal handlers call. When the program raises a
 * signal, it replaces the entries of our libraries' offset tables for all functions that are not
 * allowed. subject.sh lists those as WIRE(NUMBER, LIBRARY, OFFSET, FUNCTION) in WIRES. */
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef WIRES
#define WIRES
#endif

#define WIRE(number, library, offset, function)                                                    \
    static void trip_##number(void)                                                                \
    {                                                                                              \
        dprintf(STDERR_FILENO, "a handler called %s\n", #function);                                \
        _exit(98);                                                                                 \
    }
WIRES
#undef WIRE

static int set_wires(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
#define WIRE(number, library, offset, function)                                                    \
    if (strstr(object->dlpi_name, library)) {                                                      \
        char *entry = (char *)object->dlpi_addr + (offset);                                        \
                                                                                                   \
        mprotect(entry - (size_t)entry % (size_t)getpagesize(), 1, PROT_READ | PROT_WRITE);        \
        *(void (**)(void))entry = trip_##number;                                                   \
    }
    WIRES
    return 0;
}

int raise(int number) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    dl_iterate_phdr(set_wires, NULL);
    return pthread_kill(pthread_self(), number);
}
