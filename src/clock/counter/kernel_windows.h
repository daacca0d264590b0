/* Windows tests the TSC at boot and, if it fails, runs the performance counter on a timer of the
 * mainboard. No call says which it chose, but the frequency gives those timers away. */
#include <stddef.h>
#include <windows.h>

static inline const char *kernel_distrust(const char *name)
{
    /* On the TSC it is 10 MHz, or was 1/1024 of the CPU's. An HPET is faster: often 14.3 MHz. */
    const long long acpi_timer_hz = 3579545, highest_on_tsc_hz = 10000000;
    LARGE_INTEGER hz;

    (void)name;
    if (!QueryPerformanceFrequency(&hz) || hz.QuadPart == acpi_timer_hz ||
        hz.QuadPart > highest_on_tsc_hz)
        return "Windows does not seem to keep time with the TSC";
    return NULL;
}
