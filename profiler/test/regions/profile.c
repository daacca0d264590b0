/* The region profile and its trace, on an injected clock. The profile cannot be cleared, so each
 * test has names of its own. */
#include "private_config.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#define WTIME_PROFILE
#include <wtime/profile.h>

#include "expect.h"
#include "fake_clock.h"
#include "helpers.h"
#include "random.h"
#include "regions/region.h"
#include "regions/tree.h"

enum { MAX_ROWS = 4096, CALLS = 20000 };

static wtime_region_stats rows[MAX_ROWS];
static wtime_trace_event events[2 * CALLS];
static size_t row_count, event_count;
static wtime_profile_summary summary;

static int keep_row(const wtime_region_stats *region, void *unused)
{
    rows[row_count++] = *region;
    return unused || row_count == MAX_ROWS;
}

static int keep_event(const wtime_trace_event *event, void *unused)
{
    events[event_count++] = *event;
    return unused || event_count == sizeof events / sizeof *events;
}

static void look(void)
{
    row_count = event_count = 0;
    EXPECT(wtime_profile_walk(keep_row, NULL) == 0);
    EXPECT(wtime_trace_walk(keep_event, NULL) == 0);
    wtime_profile_summarize(&summary, sizeof summary);
}

static const wtime_region_stats *row(const char *name)
{
    for (size_t i = 0; i < row_count; i++)
        if (strcmp(rows[i].name, name) == 0)
            return &rows[i];
    return &rows[row_count];
}

static void spend(const char *name, int64_t ns)
{
    WTIME_REGION(name);

    clock_ns += ns;
}

static void tree_has_exact_times_in_the_order_of_first_calls(void)
{
    {
        WTIME_FUNCTION();

        spend("b", 10);
        spend("a", 1);
        spend("b", 31);
        spend("b", 4);
        clock_ns += 100;
    }
    look();
    EXPECT(row_count == 3 && row(__func__) == rows && row("b") == rows + 1);
    EXPECT(rows[0].depth == 0 && rows[0].total.ns == 146 && rows[0].self.ns == 100);
    EXPECT(rows[1].depth == 1 && rows[1].count == 3 && rows[1].total.ns == 45);
    EXPECT(rows[1].min.ns == 4 && rows[1].mean.ns == 15 && rows[1].max.ns == 31);
    EXPECT(event_count == 0 && summary.threads == 1 && summary.unbalanced == 0);
}

static void reports_hold_the_same_figures_and_replace_their_file(void)
{
    EXPECT(wtime_profile_write(scratch_name(".txt")) == 0);
    EXPECT(wtime_profile_write("measure-%p.txt") == 0);
    EXPECT(strstr(take_file(scratch_name(".txt")),
                  "\n         3   0.000000045   0.000000045   0.000000004   0.000000015"
                  "   0.000000031    b\n"));
    EXPECT(wtime_profile_write(scratch_name(".Json")) == 0);
    EXPECT(strstr(take_file(scratch_name(".Json")),
                  "{\"name\":\"b\",\"count\":3,\"open\":0,\"total_ns\":45,\"self_ns\":45,"
                  "\"min_ns\":4,\"mean_ns\":15,\"max_ns\":31,\"children\":[]},"));
    EXPECT(wtime_profile_write("no such folder/report") == ENOENT);
    EXPECT(wtime_profile_write("") == ENOENT && wtime_trace_write(NULL) == EINVAL);
}

static void long_times_keep_to_their_columns(void)
{
    spend("day", 86400123456789);
    EXPECT(wtime_profile_write(scratch_name(".txt")) == 0);
    EXPECT(strstr(take_file(scratch_name(".txt")), " 86400.1234567 86400.1234567  day\n"));
}

static void a_name_is_its_text_not_its_address(void)
{
    char name[] = "buffer 1";

    spend(name, 1);
    spend(name, 1);
    name[7] = '2';
    spend(name, 5);
    spend("buffer 1", 1);
    name[0] = '\0';
    look();
    EXPECT(row("buffer 1")->count == 3 && row("buffer 2")->total.ns == 5);
}

static void open_regions_count_until_now_and_stay_open(void)
{
    spend("open", 50);
    wtime_region_begin("open");
    clock_ns += 7;
    look();
    EXPECT(row("open")->count == 2 && row("open")->open == 1 && row("open")->min.ns == 7);
    clock_ns += 1;
    wtime_region_end(NULL);
    look();
    EXPECT(row("open")->count == 2 && row("open")->open == 0 && row("open")->total.ns == 58);
}

static void unbalanced_ends_are_counted_and_do_not_bend_the_tree(void)
{
    wtime_region_end(NULL);
    WTIME_REGION_BEGIN("outer");
    wtime_region_end("never begun");
    {
        WTIME_REGION("scoped");

        wtime_region_begin("forgotten in a scope");
    }
    wtime_region_begin("forgotten");
    clock_ns += 3;
    WTIME_REGION_END("outer");
    spend("next", 1);
    look();
    EXPECT(summary.unbalanced == 4 && row("outer")->total.ns == 3);
    EXPECT(row("forgotten")->depth == 1 && !row("forgotten")->open && row("next")->depth == 0);
}

static void recurse(int levels)
{
    WTIME_FUNCTION();

    clock_ns += 1;
    if (levels > 1)
        recurse(levels - 1);
}

static void recursion_past_the_limit_is_counted_and_its_time_kept(void)
{
    const uint64_t unbalanced = summary.unbalanced;

    recurse(WTIME_REGION_MAX_DEPTH + 10);
    recurse(WTIME_REGION_MAX_DEPTH + 10);
    look();

    const wtime_region_stats *deepest = row("recurse") + WTIME_REGION_MAX_DEPTH - 1;

    EXPECT(summary.too_deep == 20 && summary.unbalanced == unbalanced);
    EXPECT(deepest == &rows[row_count - 1] && deepest->count == 2 && deepest->self.ns == 22);
}

static void worker(void)
{
    spend("shared", 10);
    wtime_region_begin("abandoned");
    clock_ns += 2;
}

static void ended_threads_still_count_and_have_their_own_nesting(void)
{
    const wtime_profile_summary before = summary;

    spend("shared", 1);
    {
        WTIME_REGION("waiting");

        on_another_thread(worker);
        on_another_thread(worker);
    }
    look();
    EXPECT(summary.threads == before.threads + 2 && summary.unbalanced == before.unbalanced + 2);
    EXPECT(row("shared")->count == 3 && row("shared")->min.ns == 1 && row("shared")->max.ns == 10);
    EXPECT(row("abandoned")->depth == 0 && row("abandoned")->total.ns == 4);
}

static size_t stray_mark; /* not on a stack, like the guard in a coroutine */

static void leave_stray(void)
{
    wtime_region_leave(&stray_mark);
}

static void a_guard_whose_region_is_gone_closes_no_other(void)
{
    const uint64_t unbalanced = summary.unbalanced;

    {
        WTIME_REGION("submit");

        stray_mark = wtime_region_enter("request");
    }
    {
        WTIME_REGION("poll");
        WTIME_REGION("compute");

        leave_stray();
        clock_ns += 100;
    }
    look();
    EXPECT(row("compute")->total.ns == 100 && summary.unbalanced == unbalanced + 2);
}

static void a_guard_that_ends_late_waits_for_the_regions_inside(void)
{
    stray_mark = wtime_region_enter("suspended");
    wtime_region_begin("meanwhile");
    leave_stray();
    clock_ns += 100;
    spend("still inside", 5);
    wtime_region_end("meanwhile");
    look();
    EXPECT(row("meanwhile")->total.ns == 105 && row("still inside")->depth == 2);
    EXPECT(row("suspended")->total.ns == 105 && !row("suspended")->open);
}

static void leave_stray_inside_a_region(void)
{
    WTIME_REGION("host");

    leave_stray();
    clock_ns += 9;
}

static void enter_stray(void)
{
    stray_mark = wtime_region_enter("migrant");
}

/* Both regions are the first of their threads, at the same depth. */
static void a_guard_that_ends_on_another_thread_closes_nothing_there(void)
{
    on_another_thread(enter_stray);
    on_another_thread(leave_stray_inside_a_region);
    look();
    EXPECT(row("host")->total.ns == 9);
}

static int count_wrapped(const wtime_region_stats *region, void *calls)
{
    if (((const struct walked_region *)region)->is_wrapped)
        *(uint64_t *)calls += region->count;
    return 0;
}

static void call_mpi(const char *name, int64_t ns, bool is_failed_poll)
{
    clock_ns += ns;
    wtimep_region_add_call(name, clock_ns - ns, clock_ns, is_failed_poll);
}

static void wrapped_calls_nest_and_are_told_from_the_programs_regions(void)
{
    static const char name[] = "MPI_Send";
    uint64_t wrapped = 0;

    wtime_region_begin("sending");
    for (int i = 1; i <= 3; i++) {
        call_mpi(name, i, false);
        spend(name, 10);
    }
    wtime_region_end("sending");
    look();

    const wtime_region_stats *call = row("sending") + 1;

    EXPECT(call->depth == 1 && call->total.ns == 6 && call->min.ns == 1 && call->max.ns == 3);
    EXPECT(strcmp(call[1].name, name) == 0 && call[1].depth == 1 && call[1].total.ns == 30);
    EXPECT(wtime_profile_walk(count_wrapped, &wrapped) == 0 && wrapped == 3);
}

static int describe_poll(const wtime_trace_event *event, void *log)
{
    if (strncmp(event->name, "poll", strlen("poll")) == 0)
        sprintf((char *)log + strlen(log), "%s*%u:%.0f ", event->name + strlen("poll"),
                (unsigned)((const struct walked_event *)event)->polls,
                (double)wtime_diff(event->start, event->end).ns);
    return 0;
}

static void run_of_failed_polls_is_one_event(void)
{
    static const char test[] = "pollT", probe[] = "pollP";
    char log[256] = "";

    wtime_trace_limit(SIZE_MAX);
    for (int i = 0; i < 3000; i++) {
        call_mpi(i % 2 ? probe : test, 1, true);
        clock_ns += 999999;
    }
    clock_ns += 1;
    call_mpi(probe, 2, true); /* a millisecond later */
    call_mpi(test, 3, false);
    call_mpi(test, 4, true);
    spend("between", 0);
    call_mpi(test, 5, true);
    wtime_region_begin("around");
    call_mpi(test, 6, true);
    wtime_region_end("around");
    call_mpi(test, 7, true);
    wtime_trace_limit(0);
    EXPECT(wtime_trace_walk(describe_poll, log) == 0);
    EXPECT(strcmp(log, "T*3000:2999000001 P*1:2 T*0:3 T*1:4 T*1:5 T*1:6 T*1:7 ") == 0);
}

static void note_begin(const char *name, void *log)
{
    WTIME_REGION("inside a hook");

    sprintf((char *)log + strlen(log), "(%s", name);
    errno = ERANGE;
}

static void note_end(const char *name, void *log)
{
    sprintf((char *)log + strlen(log), "%s)", name);
}

static void hooks_see_whole_regions_only(void)
{
    char log[64] = "";

    wtime_region_begin("0");
    EXPECT(wtime_region_hooks(note_begin, note_end, log) == 0);
    errno = EDOM;
    wtime_region_begin("1");
    EXPECT(errno == EDOM);
    spend("2", 1);
    EXPECT(wtime_region_hooks(NULL, NULL, NULL) == 0);
    spend("3", 1);
    wtime_region_end("1");
    wtime_region_end("0");
    EXPECT(strcmp(log, "(1(22)1)") == 0);
}

static void full_trace_keeps_outer_regions_and_counts_the_rest(void)
{
    wtime_trace_limit(3);
    clock_ns = 1234567;
    wtime_region_begin("traced");
    for (int i = 0; i < 10; i++)
        spend("call", 1001);
    look();
    EXPECT(event_count == 3 && summary.dropped == 8 && row("call")->count == 10);
    EXPECT(events[0].open && events[0].end.ns == clock_ns && !events[1].open);
    wtime_region_end("traced");
    EXPECT(wtime_trace_write(scratch_name(".json")) == 0);

    const char *text = take_file(scratch_name(".json"));

    EXPECT(strstr(text, "\"ts\":1234.567,\"dur\":10.010}") && strstr(text, "\"dropped\":8"));
    EXPECT(strstr(text, "; 8 events dropped\",\"ph\":\"i\""));
}

static void an_early_unordered_read_cannot_overlap_regions(void)
{
    wtime_trace_limit(SIZE_MAX);
    spend("before", 100);
    unordered_lag_ns = 30;
    spend("call", 5);
    spend("before", 5);
    unordered_lag_ns = 0;
    look();
    EXPECT(events[event_count - 1].start.ns == events[event_count - 2].end.ns);
}

static void a_threads_events_carry_its_number(void)
{
    on_another_thread(worker);
    look();
    EXPECT(events[0].thread == 0 && events[event_count - 1].thread == summary.threads - 1);
}

static wtime_trace_event expected[CALLS];
static size_t expected_count;

/* Mostly at the edges of what a packed event holds. */
static int64_t random_pause(uint64_t *seed)
{
    static const int64_t edges[] = {2, 2, 4095, 4095, INT64_C(1) << 31, INT64_C(1) << 44};

    return edges[random_between(seed, 0, 5)] + random_between(seed, -2, 1);
}

static void random_calls(uint64_t *seed, int depth)
{
    static const char *const names[] = {"", "r", "random_", "random_0", "random_1, and longer"};

    while (expected_count < CALLS && depth < 4 && (!depth || random_between(seed, 0, 2))) {
        wtime_trace_event *call = &expected[expected_count++];

        *call = (wtime_trace_event){.name = names[random_between(seed, 0, 4)], .start = {clock_ns}};
        wtime_region_begin(call->name);
        clock_ns += random_pause(seed);
        random_calls(seed, depth + 1);
        wtime_region_end(call->name);
        call->end.ns = clock_ns;
    }
}

static void random_calls_come_back_exactly_from_trace_and_tree(void)
{
    const size_t old_events = event_count, old_rows = row_count;
    const int64_t start_ns = clock_ns;
    uint64_t seed = 5, calls = 0;
    int64_t self_ns = 0;

    random_calls(&seed, 0);
    look();
    EXPECT(event_count == old_events + CALLS);
    for (size_t i = 0; i < CALLS && old_events + i < event_count; i++) {
        const wtime_trace_event *event = &events[old_events + i];

        EXPECT(strcmp(event->name, expected[i].name) == 0 && !event->open);
        EXPECT(event->start.ns == expected[i].start.ns && event->end.ns == expected[i].end.ns);
    }
    for (size_t i = old_rows; i < row_count; i++) {
        calls += rows[i].count;
        self_ns += rows[i].self.ns;
    }
    EXPECT(calls == CALLS && self_ns == clock_ns - start_ns);
    EXPECT(row_count - old_rows == 5 + 25 + 125 + 625);
}

static void a_visitor_can_stop_a_walk_and_an_old_caller_gets_its_size(void)
{
    wtime_profile_summary part = {.unbalanced = 99};

    row_count = event_count = 0;
    EXPECT(wtime_profile_walk(keep_row, &part) == 1 && row_count == 1);
    EXPECT(wtime_trace_walk(keep_event, &part) == 1 && event_count == 1);
    wtime_profile_summarize(&part, sizeof part.threads);
    EXPECT(part.threads == summary.threads && part.unbalanced == 99);
}

int main(void)
{
    RUN(tree_has_exact_times_in_the_order_of_first_calls);
    RUN(reports_hold_the_same_figures_and_replace_their_file);
    RUN(a_name_is_its_text_not_its_address);
    RUN(open_regions_count_until_now_and_stay_open);
    RUN(unbalanced_ends_are_counted_and_do_not_bend_the_tree);
    RUN(recursion_past_the_limit_is_counted_and_its_time_kept);
    RUN(ended_threads_still_count_and_have_their_own_nesting);
    RUN(a_guard_whose_region_is_gone_closes_no_other);
    RUN(a_guard_that_ends_late_waits_for_the_regions_inside);
    RUN(a_guard_that_ends_on_another_thread_closes_nothing_there);
    RUN(wrapped_calls_nest_and_are_told_from_the_programs_regions);
    RUN(hooks_see_whole_regions_only);
    RUN(full_trace_keeps_outer_regions_and_counts_the_rest);
    RUN(an_early_unordered_read_cannot_overlap_regions);
    RUN(random_calls_come_back_exactly_from_trace_and_tree);
    RUN(a_threads_events_carry_its_number);
    RUN(a_visitor_can_stop_a_walk_and_an_old_caller_gets_its_size);
    RUN(long_times_keep_to_their_columns);
    RUN(run_of_failed_polls_is_one_event);
    return expect_finish();
}
