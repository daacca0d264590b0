/* A program written against release 1.0. It calls what passes a struct or a callback across the
 * library's boundary, since there a change would go unnoticed by the linker. */
#include <string.h>
#include <wtime/info.h>
#include <wtime/mpid.h>
#include <wtime/mpl.h>
#include <wtime/profile.h>
#include <wtime/scope.h>
#include <wtime/sync.h>

#include "expect.h"

/* A struct, and the word after it, which the library must leave alone. */
#define GUARDED(type)                                                                              \
    struct {                                                                                       \
        type value;                                                                                \
        uint64_t guard;                                                                            \
    }

static const uint64_t GUARD = 0x5555555555555555;
static int hook_calls;

static void adapters_read_the_clock(void)
{
    MPL_time_t first;
    MPID_Time_t last;

    MPID_Wtime_init();
    MPL_wtime(&first);

    const wtime_instant now = wtime_now();

    MPID_Wtime(&last);
    EXPECT(first.ns <= now.ns && first.ns <= last.ns);
    EXPECT(wtime_instant_to_s(last) <= wtime_seconds() + 1e-6);
}

static void info_fills_what_it_is_given(void)
{
    GUARDED(wtime_clock_info) info = {.guard = GUARD};

    wtime_info(&info.value, sizeof info.value);
    EXPECT(info.guard == GUARD);
    EXPECT(strcmp(info.value.kind, WTIME_TIMER_KIND) == 0);
    EXPECT(info.value.frequency_hz >= 1e6 && info.value.read_cost_ns > 0);
    EXPECT(wtime_now_paired().ticks_per_second >= 1e6);
}

static void scope_adds_to_a_stopwatch(void)
{
    GUARDED(wtime_stopwatch) total = {.guard = GUARD};
    const wtime_instant start = wtime_now();

    {
        WTIME_SCOPE(scope, "scope", NULL, &total.value, WTIME_SCOPE_QUIET | WTIME_SCOPE_CPU);
        const wtime_instant inside = wtime_now();

        while (wtime_diff(inside, wtime_now()).ns < 1000000)
            continue;
    }
    EXPECT(total.guard == GUARD && !total.value.running);
    EXPECT(total.value.banked.ns >= 1000000);
    EXPECT(total.value.banked.ns <= wtime_diff(start, wtime_now()).ns);
}

static void count_hook(const char *name, void *context)
{
    hook_calls += name != NULL && context == &hook_calls;
}

static int is_inner_region(const wtime_region_stats *region, void *context)
{
    (void)context;
    return strcmp(region->name, "inner") == 0 && region->depth == 1 && region->count == 3 &&
           region->open == 0 && region->self.ns == region->total.ns &&
           region->min.ns <= region->mean.ns && region->mean.ns <= region->max.ns;
}

static int count_event(const wtime_trace_event *event, void *count)
{
    *(int *)count += event->thread == 0 && !event->open && event->start.ns <= event->end.ns;
    return 0;
}

/* The test sets WTIME_TRACE, and WTIME_TRACE_LIMIT above the four events here. */
static void regions_are_counted_and_traced(void)
{
    GUARDED(wtime_profile_summary) summary = {.guard = GUARD};
    int events = 0;

    EXPECT(wtime_region_hooks(count_hook, count_hook, &hook_calls) == 0);
    WTIME_REGION_BEGIN("outer");
    for (int i = 0; i < 3; i++) {
        WTIME_REGION("inner");
    }
    WTIME_REGION_END("outer");
    EXPECT(hook_calls == 8);
    EXPECT(wtime_profile_walk(is_inner_region, NULL) == 1);
    EXPECT(wtime_trace_walk(count_event, &events) == 0 && events == 4);
    wtime_profile_summarize(&summary.value, sizeof summary.value);
    EXPECT(summary.guard == GUARD && summary.value.threads == 1 && summary.value.unbalanced == 0);
    WTIME_REGION_BEGIN("left open");
}

static int no_send(void *context, int peer, const void *bytes, size_t size)
{
    (void)context, (void)peer, (void)bytes, (void)size;
    return 1;
}

static int no_receive(void *context, int peer, void *bytes, size_t size)
{
    return no_send(context, peer, bytes, size);
}

static void sync_keeps_its_model_and_transport(void)
{
    GUARDED(wtime_sync_model) model = {.guard = GUARD};
    wtime_sync_transport transport = {.size = 1, .send = no_send, .receive = no_receive};
    const wtime_span budget = wtime_span_from_ms(1);

    EXPECT(wtime_sync_measure(&transport, sizeof transport, budget, &model.value) == WTIME_SYNC_OK);
    EXPECT(model.guard == GUARD && model.value.offset.ns == 0);
    transport.size = 2;
    EXPECT(wtime_sync_measure(&transport, sizeof transport, budget, &model.value) ==
           WTIME_SYNC_ERR_TRANSPORT);

    const wtime_sync_model ahead = {.offset = {5000000000}, .drift = 1e-3};
    wtime_sync_clock *clock = wtime_sync_clock_create(&ahead);
    const wtime_instant before = wtime_now();

    EXPECT(wtime_sync_to_global(&ahead, (wtime_instant){1000000}).ns == 5001001000);
    EXPECT(wtime_diff(before, wtime_sync_clock_now(clock)).ns >= ahead.offset.ns);
    wtime_sync_clock_destroy(clock);
}

int main(void)
{
    RUN(adapters_read_the_clock);
    RUN(info_fills_what_it_is_given);
    RUN(scope_adds_to_a_stopwatch);
    RUN(regions_are_counted_and_traced);
    RUN(sync_keeps_its_model_and_transport);
    return expect_finish();
}
