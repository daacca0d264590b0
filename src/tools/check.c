#include "private_config.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <wtime.h>

#include "check.h"
#include "clock/promise.h"
#include "clock/raise.h"

enum { THREADS = 4, CHECK_NS = 500000000, STUCK_SECONDS = 3, READS_PER_ROUND = 1000 };

/* A check ends by the OS clock or, should that be stuck, by the calendar. */
struct deadline {
    wtime_instant end;
    time_t last_second;
};

static struct deadline start_deadline(void)
{
    return (struct deadline){wtime_instant_add(wtime_now_reference(), (wtime_span){CHECK_NS}),
                             time(NULL) + STUCK_SECONDS};
}

static bool before(const struct deadline *deadline)
{
    return wtime_now_reference().ns < deadline->end.ns && time(NULL) < deadline->last_second;
}

/* The latest stamp, in ns since the check began and capped at 32 bits, which every target can
 * share without a lock. */
static _Atomic int32_t handed_ns;
static wtime_instant began;

struct reader {
    pthread_t thread;
    uint64_t reads, backward;
};

static void *read_in_order(void *argument)
{
    struct reader *reader = argument;
    const struct deadline deadline = start_deadline();
    int64_t own_ns = 0;

    do {
        for (int i = 0; i < READS_PER_ROUND; i++) {
            const int32_t theirs_ns = atomic_load_explicit(&handed_ns, memory_order_acquire);
            const int64_t ns = wtime_diff(began, wtime_now()).ns;

            reader->backward += ns < own_ns || ns < theirs_ns;
            own_ns = ns;
            if (0 <= ns && ns <= INT32_MAX)
                atomic_store_explicit(&handed_ns, (int32_t)ns, memory_order_release);
        }
        reader->reads += READS_PER_ROUND;
    } while (before(&deadline));
    return NULL;
}

static void check_order(struct check *check, struct check_results *results)
{
    struct reader readers[THREADS] = {0};
    uint64_t reads = 0, backward = 0;
    int started = 0;

    (void)results;
    began = wtime_now();
    while (started < THREADS &&
           pthread_create(&readers[started].thread, NULL, read_in_order, &readers[started]) == 0)
        started++;
    for (int i = 0; i < started; i++) {
        pthread_join(readers[i].thread, NULL);
        reads += readers[i].reads;
        backward += readers[i].backward;
    }
    check->passed = started > 1 && backward == 0;
    snprintf(check->detail, sizeof check->detail,
             "%" PRIu64 " of %" PRIu64 " reads went back, in %d threads", backward, reads, started);
}

/* Each read lies between two of the OS clock, so preemption cannot pass for an error. */
static void check_rate(struct check *check, struct check_results *results)
{
    const int64_t limit_ns = MAX_CLOCK_ERROR_NS + wtime_span_from_s(wtick()).ns;
    const struct deadline deadline = start_deadline();
    struct {
        wtime_instant ours, os;
    } first = {0}, last = {0}; /* of the reads that nothing interrupted */
    int64_t worst_ns = 0;

    (void)results;
    do {
        const wtime_instant earlier_os = wtime_now_reference();
        const wtime_instant now = wtime_now();
        const wtime_instant os = wtime_now_reference();

        worst_ns = max64(worst_ns, max64(wtime_diff(now, earlier_os).ns, wtime_diff(os, now).ns));
        if (wtime_diff(earlier_os, os).ns <= 4 * limit_ns) {
            last.ours = now;
            last.os = os;
            first = first.os.ns ? first : last;
        }
    } while (before(&deadline));
    check->passed = last.os.ns > first.os.ns && worst_ns <= limit_ns;
    snprintf(check->detail, sizeof check->detail,
             "%.6f s passed against %.6f s on the OS clock, never more than %" PRId64
             " ns apart (limit %" PRId64 ")",
             wtime_span_to_s(wtime_diff(first.ours, last.ours)),
             wtime_span_to_s(wtime_diff(first.os, last.os)), worst_ns, limit_ns);
}

/* Wtick was sampled at another moment, and the cost of a read moves with the load. */
enum { WTICK_TOLERANCE = 4 };

static void check_resolution(struct check *check, struct check_results *results)
{
    const int64_t wtick_ns = wtime_span_from_s(wtick()).ns;
    const struct deadline deadline = start_deadline();
    uint64_t steps = 0, near_wtick = 0;

    do {
        wtime_instant stamps[READS_PER_ROUND];

        for (int i = 0; i < READS_PER_ROUND; i++)
            stamps[i] = wtime_now();
        for (int i = 1; i < READS_PER_ROUND; i++) {
            const int64_t step_ns = wtime_diff(stamps[i - 1], stamps[i]).ns;
            int bin = 0;

            while (bin < STEP_BINS - 1 && step_ns >= INT64_C(1) << bin)
                bin++;
            results->steps[bin]++;
            steps += step_ns > 0;
            near_wtick += step_ns > 0 && step_ns <= WTICK_TOLERANCE * wtick_ns;
        }
    } while (before(&deadline));
    check->passed = steps > 0 && near_wtick >= (steps + 9) / 10;
    snprintf(check->detail, sizeof check->detail,
             "%" PRIu64 " of %" PRIu64 " steps were at most %d times Wtick, which is %" PRId64
             " ns (a tenth must be)",
             near_wtick, steps, WTICK_TOLERANCE, wtick_ns);
}

bool run_checks(struct check_results *results)
{
    static const struct {
        const char *name;
        void (*run)(struct check *, struct check_results *);
    } all[CHECKS] = {
        {"order", check_order}, {"rate", check_rate}, {"resolution", check_resolution}};
    bool passed = true;

    *results = (struct check_results){0};
    wtick();
    for (int i = 0; i < CHECKS; i++) {
        struct check *check = &results->checks[i];

        fprintf(stderr, "checking %s (%d of %d)...\n", all[i].name, i + 1, CHECKS);
        check->name = all[i].name;
        all[i].run(check, results);
        passed &= check->passed;
    }
    return passed;
}
