/* Copies come after 1, 2, 4 ... s, until they are an interval apart. So the last one holds half of
 * the run, or all but one interval of it.
 *
 * On a slow file system the interval is doubled until a copy takes 0.01% of it. Ranks may double it
 * a different number of times, but the rarer copies still fall together with the others' copies. */
#include "private_config.h"

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "copy_schedule.h"

enum {
    DEFAULT_INTERVAL_S = 45, /* leaves a copy some time before the last one is a minute old */
    MIN_INTERVAL_MS = 10,
    INTERVAL_PER_COPY = 10000,
    UNNOTICED_NS = 100000000 /* until all copies together have taken this long, none is left out */
};
static const int64_t MILLISECOND_NS = 1000000, SECOND_NS = 1000000000;

struct copy_schedule wtimep_read_copy_schedule(void)
{
    const char *text = wtimep_setting_getenv("WTIME_REPORT_INTERVAL");
    const bool is_set = !wtimep_setting_is(text, "");
    wtime_span interval = {0};

    if (is_set && wtimep_setting_off(text))
        return (struct copy_schedule){.interval_ns = 0};
    if (wtimep_setting_time(text, &interval) &&
        (!interval.ns || interval.ns >= MIN_INTERVAL_MS * MILLISECOND_NS))
        return (struct copy_schedule){.interval_ns = interval.ns};
    if (is_set && wtimep_launcher_rank() == 0)
        wtimep_warn("WTIME_REPORT_INTERVAL=%s is not 'off' or a time from %dms up; using %ds", text,
                    MIN_INTERVAL_MS, DEFAULT_INTERVAL_S);
    return (struct copy_schedule){DEFAULT_INTERVAL_S * SECOND_NS, .may_lengthen = true};
}

int64_t wtimep_next_copy_ns(const struct copy_schedule *schedule, int64_t age_ns)
{
    int64_t interval_ns = schedule->interval_ns;
    int64_t due_ns = interval_ns < SECOND_NS ? interval_ns : SECOND_NS;

    if (schedule->may_lengthen && schedule->spent_ns > UNNOTICED_NS) {
        while (due_ns < interval_ns)
            due_ns *= 2;
        while (interval_ns / INTERVAL_PER_COPY < schedule->spent_ns / schedule->copies)
            interval_ns *= 2;
        age_ns = age_ns > due_ns ? age_ns : due_ns;
    }
    while (due_ns <= age_ns && due_ns < schedule->interval_ns)
        due_ns *= 2;
    return due_ns > age_ns ? due_ns : due_ns + ((age_ns - due_ns) / interval_ns + 1) * interval_ns;
}
