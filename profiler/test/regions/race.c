/* Walks and forks while other threads run regions, add paths, trace, start and end. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

#define WTIME_PROFILE
#include <wtime/profile.h>

#include "expect.h"
#include "helpers.h"

enum { WORKERS = 3, LIVES = 20, CALLS = 1000, NAMES = 50, TRACE_LIMIT = 50000 };

static atomic_int working;

static void live(void)
{
    for (int call = 0; call < CALLS; call++) {
        char name[16];

        snprintf(name, sizeof name, "%d", call % NAMES);
        WTIME_REGION("outer");
        WTIME_REGION(name);
    }
}

static void *work(void *unused)
{
    for (int life = 0; life < LIVES; life++)
        on_another_thread(live);
    working--;
    return unused;
}

static int count_calls(const wtime_region_stats *region, void *calls)
{
    EXPECT(region->min.ns >= 0 && region->min.ns <= region->mean.ns);
    EXPECT(region->mean.ns <= region->max.ns && region->max.ns <= region->total.ns);
    *(uint64_t *)calls += region->count;
    return 0;
}

static int count_events(const wtime_trace_event *event, void *events)
{
    EXPECT(event->start.ns <= event->end.ns && strlen(event->name) <= strlen("outer"));
    ++*(uint64_t *)events;
    return 0;
}

static void while_threads_work(void (*action)(void))
{
    pthread_t workers[WORKERS];

    working = WORKERS;
    for (int i = 0; i < WORKERS; i++)
        EXPECT(pthread_create(&workers[i], NULL, work, NULL) == 0);
    do
        action();
    while (working);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

static uint64_t calls, events;
static wtime_profile_summary summary;

static void walk(void)
{
    const uint64_t calls_before = calls;

    calls = events = 0;
    EXPECT(wtime_profile_walk(count_calls, &calls) == 0 && calls >= calls_before);
    EXPECT(wtime_trace_walk(count_events, &events) == 0 && events <= TRACE_LIMIT);
    wtime_profile_summarize(&summary, sizeof summary);
}

static void walks_among_running_threads_are_sound_and_lose_nothing(void)
{
    wtime_trace_limit(TRACE_LIMIT);
    while_threads_work(walk);
    walk();
    EXPECT(calls == (uint64_t)2 * WORKERS * LIVES * CALLS && events + summary.dropped == calls);
}

static void fork_and_profile(void)
{
    const pid_t child = fork();
    int status = -1;

    if (child == 0) {
        alarm(60);
        calls = 0;
        wtime_region_begin("child");
        walk();
        _exit(calls != 1 || events != 1 || summary.threads != 1 || summary.dropped != 0);
    }
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void a_child_forked_among_running_threads_starts_afresh(void)
{
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    (void)fork_and_profile;
    expect_skip("the sanitizer's own allocator may be locked at the fork");
#else
    while_threads_work(fork_and_profile);
#endif
}

int main(void)
{
    RUN(walks_among_running_threads_are_sound_and_lose_nothing);
    RUN(a_child_forked_among_running_threads_starts_afresh);
    return expect_finish();
}
