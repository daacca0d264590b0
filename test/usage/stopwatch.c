/* Stopwatches, timestamps and scoped reports, on injected clocks. */
#include "usage/stopwatch.c"
#include "base/decimal.c"
#include "usage/scope.c"

#include <string.h>

#include "expect.h"
#include "fake_clock.h"
#include "helpers.h"

static wtime_cpu_time cpu_now;
static int cpu_error;
static FILE *out;

int wtime_process_cpu(wtime_cpu_time *cpu)
{
    *cpu = cpu_now;
    errno = cpu_error;
    return cpu_error;
}

static void pass(int64_t real_ns, int64_t user_ns, int64_t system_ns)
{
    clock_ns += real_ns;
    cpu_now.user.ns += user_ns;
    cpu_now.system.ns += system_ns;
}

static int printed(const char *text)
{
    fclose(out);

    const int same = strcmp(take_file(scratch_name(".txt")), text) == 0;

    out = fopen(scratch_name(".txt"), "w");
    return same;
}

static int64_t shown(const wtime_stopwatch *watch)
{
    return wtime_stopwatch_elapsed(watch).ns;
}

static void stopwatch_counts_only_while_running_however_often_it_is_told(void)
{
    wtime_stopwatch watch = {0};

    for (int64_t run = 0; run < 3; run++) {
        EXPECT(!wtime_stopwatch_is_running(&watch) && shown(&watch) == 12 * run);
        wtime_stopwatch_start(&watch); /* first at the instant 0 */
        clock_ns += 5;
        wtime_stopwatch_start(&watch);
        EXPECT(wtime_stopwatch_is_running(&watch) && shown(&watch) == 12 * run + 5);
        clock_ns += 7;
        wtime_stopwatch_stop(&watch);
        clock_ns += 100;
        wtime_stopwatch_stop(&watch);
    }
    wtime_stopwatch_start(&watch);
    wtime_stopwatch_reset(&watch);
    clock_ns += 1;
    EXPECT(!wtime_stopwatch_is_running(&watch) && shown(&watch) == 0);
}

static void adding_takes_what_the_other_shows_now(void)
{
    wtime_stopwatch sum = {0}, part = {0};

    wtime_stopwatch_start(&part);
    clock_ns += 10;
    wtime_stopwatch_start(&sum);
    clock_ns += 1;
    wtime_stopwatch_add(&sum, &part);
    clock_ns += 2;
    EXPECT(shown(&sum) == 14 && shown(&part) == 13);
    wtime_stopwatch_add(&sum, &sum);
    EXPECT(shown(&sum) == 28);
}

static void timestamp_at_instant_zero_is_set(void)
{
    wtime_timestamp stamp = {0};

    clock_ns = 40;
    EXPECT(!wtime_timestamp_is_set(&stamp) && wtime_timestamp_since(&stamp).ns == 0);
    wtime_timestamp_update_to(&stamp, (wtime_instant){0});
    EXPECT(wtime_timestamp_is_set(&stamp) && wtime_timestamp_since(&stamp).ns == 40);
    wtime_timestamp_update(&stamp);
    clock_ns += 2;
    EXPECT(wtime_timestamp_since(&stamp).ns == 2);
    wtime_timestamp_clear(&stamp);
    EXPECT(!wtime_timestamp_is_set(&stamp));
}

static void scope_reports_at_every_way_out(void)
{
    wtime_stopwatch total = {0};

    for (int way = 1;; way++) {
        WTIME_SCOPE(scope, "%s", out, &total, 0);

        clock_ns += way * INT64_C(1000000001);
        if (way == 2)
            continue;
        if (way == 3)
            goto left;
    }
left:
    EXPECT(printed("%s: 1.000000001 s\n%s: 2.000000002 s\n%s: 3.000000003 s\n"));
    EXPECT(shown(&total) == 6000000006);
}

/* What a 5 ns scope adds to its stopwatch. */
static int64_t scope_adds(FILE *stream, unsigned flags, unsigned later_flags)
{
    wtime_stopwatch total = {0};
    WTIME_SCOPE(scope, "t", stream, &total, flags);

    clock_ns += 5;
    scope.flags |= later_flags;
    wtime_scope_end(&scope);
    wtime_scope_end(&scope);
    return shown(&total);
}

static void scope_obeys_its_flags_and_ends_once(void)
{
    EXPECT(scope_adds(out, WTIME_SCOPE_OFF, 0) == 0 && printed(""));
    EXPECT(scope_adds(out, 0, WTIME_SCOPE_OFF) == 0 && printed(""));
    EXPECT(scope_adds(out, WTIME_SCOPE_QUIET, 0) == 5 && printed(""));
    EXPECT(scope_adds(out, 0, WTIME_SCOPE_QUIET) == 5 && printed(""));
    EXPECT(scope_adds(NULL, 0, 0) == 5 && printed(""));
    EXPECT(scope_adds(out, WTIME_SCOPE_NO_NEWLINE, 0) == 5 && printed("t: 0.000000005 s"));
}

static void suspended_scope_counts_neither_real_nor_cpu_time(void)
{
    pass(900, 900, 900);

    wtime_scope scope = wtime_scope_begin("t", out, NULL, WTIME_SCOPE_CPU);

    for (int i = 0; i < 2; i++) {
        pass(30, 20, 1);
        wtime_scope_suspend(&scope);
        pass(500, 500, 500);
        wtime_scope_suspend(&scope);
        wtime_scope_resume(&scope);
        wtime_scope_resume(&scope);
    }
    wtime_scope_end(&scope);
    EXPECT(printed("t: user 0.000000040 s, system 0.000000002 s, real 0.000000060 s\n"));
}

static void scope_admits_unknown_cpu_time_and_keeps_errno(void)
{
    cpu_error = ENOSYS;
    errno = EDOM;
    scope_adds(out, WTIME_SCOPE_CPU, 0);
    EXPECT(errno == EDOM);
    EXPECT(printed("t: user unknown, system unknown, real 0.000000005 s\n"));
}

int main(void)
{
    out = fopen(scratch_name(".txt"), "w");
    RUN(stopwatch_counts_only_while_running_however_often_it_is_told);
    RUN(adding_takes_what_the_other_shows_now);
    RUN(timestamp_at_instant_zero_is_set);
    RUN(scope_reports_at_every_way_out);
    RUN(scope_obeys_its_flags_and_ends_once);
    RUN(suspended_scope_counts_neither_real_nor_cpu_time);
    RUN(scope_admits_unknown_cpu_time_and_keeps_errno);
    fclose(out);
    remove(scratch_name(".txt"));
    return expect_finish();
}
