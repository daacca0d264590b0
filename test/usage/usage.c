/* <wtime/usage.h> on the real system. Only bounds that hold however busy the machine is. */
#include "private_config.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <wtime/usage.h>

#include "expect.h"
#include "helpers.h"

/* The coarsest step of any system's accounting is Windows' 15.6 ms. */
static const int64_t STEP_NS = 16000000, BURN_NS = 100000000;
static const double PATIENCE_S = 120;

static wtime_instant main_began;

static int64_t used_ns(int (*read)(wtime_cpu_time *))
{
    wtime_cpu_time cpu;

    EXPECT(read(&cpu) == 0);
    return cpu.user.ns + cpu.system.ns;
}

static void burn_user_time(void)
{
    const double deadline = wtime_seconds() + PATIENCE_S;
    wtime_cpu_time cpu = {0};

    while (cpu.user.ns < BURN_NS && wtime_seconds() < deadline) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        EXPECT(wtime_thread_cpu(&cpu) == 0);
    }
    EXPECT(cpu.user.ns >= BURN_NS && cpu.user.ns > cpu.system.ns);
}

/* Linux has it in the 22nd field, where an emulator may put 0. */
static bool proc_tells_the_start(void)
{
    FILE *file = fopen("/proc/self/stat", "r");
    char field[64] = "0";

    for (int i = 0; file && i < 22 && fscanf(file, "%63s", field) == 1; i++)
        continue;
    if (file)
        fclose(file);
    return strcmp(field, "0") != 0;
}

/* First, and after a pause: the time before the first call must count. */
static void elapsed_time_counts_from_the_start_of_the_process(void)
{
    wtime_cpu_time cpu;
    wtime_span elapsed;

    while (wtime_diff(main_began, wtime_now()).ns < BURN_NS)
        usleep(10000);

    const int error = wtime_process_times(&cpu, &elapsed);

    if (error == ENOSYS) {
        EXPECT(elapsed.ns == 0 && !proc_tells_the_start());
        expect_skip("this system does not tell when a process started");
        return;
    }
    EXPECT(error == 0 && cpu.user.ns + cpu.system.ns <= used_ns(wtime_process_cpu));
    EXPECT(elapsed.ns > BURN_NS - STEP_NS);
    EXPECT(wtime_span_to_s(elapsed) < PATIENCE_S);
}

static void an_ended_threads_time_is_the_processes_but_not_this_threads(void)
{
    const wtime_instant start = wtime_now();
    const int64_t process_ns = used_ns(wtime_process_cpu), own_ns = used_ns(wtime_thread_cpu);

    on_another_thread(burn_user_time);

    const int64_t others_ns =
        used_ns(wtime_process_cpu) - process_ns - (used_ns(wtime_thread_cpu) - own_ns);

    EXPECT(others_ns > BURN_NS - 4 * STEP_NS);
    EXPECT(others_ns < wtime_diff(start, wtime_now()).ns + 4 * STEP_NS);
}

static void touching_new_memory_faults(void)
{
    const size_t size = 64 << 20, largest_page = 2 << 20;
    wtime_page_faults before, after;

#ifdef _WIN32
    if (GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version")) {
        EXPECT(wtime_process_faults(&before) == 0 || before.total == 0);
        expect_skip("Wine does not count page faults");
        return;
    }
#endif
    EXPECT(wtime_process_faults(&before) == 0);

    volatile char *memory = malloc(size);

    for (size_t i = 0; memory && i < size; i += largest_page)
        memory[i] = 1;
    EXPECT(wtime_process_faults(&after) == 0);
    EXPECT(after.total - before.total >= (int64_t)(size / largest_page / 2));
#ifndef _WIN32
    EXPECT(after.total == after.minor + after.major && after.minor > before.minor);
#endif
    free((void *)memory);
}

static void calendar_agrees_with_the_c_library(void)
{
    const time_t before = time(NULL);
    wtime_unix_time now;

    EXPECT(wtime_calendar(&now) == 0);
    /* time() may read a coarser clock. */
    EXPECT(before <= now.seconds && now.seconds <= time(NULL) + 1);
    EXPECT(0 <= now.nanoseconds && now.nanoseconds < 1000000000);
}

int main(void)
{
    main_began = wtime_now();
    RUN(elapsed_time_counts_from_the_start_of_the_process);
    RUN(an_ended_threads_time_is_the_processes_but_not_this_threads);
    RUN(touching_new_memory_faults);
    RUN(calendar_agrees_with_the_c_library);
    return expect_finish();
}
