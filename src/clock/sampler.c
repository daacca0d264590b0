/* Finds the step of a clock by watching it. */
#include "private_config.h"

#include <time.h>

#include "clock.h"

enum {
    MAX_STEPS = 32,
    MIN_STEPS = 3, /* even if each takes 15.6 ms, as on Windows */
    /* A clock is stuck after this many reads, which is 33 ms even at 1 ns each, or after the
     * calendar's second has changed this often, which comes first if reads are slow. */
    STUCK_READS = 1 << 25,
    STUCK_SECONDS = 3,
    READS_PER_CALENDAR_CHECK = 1 << 12
};

/* Waits for the clock to advance, and returns by how much; 0 if it is stuck. */
static inline uint64_t next_step(int64_t (*read)(void))
{
    const uint64_t from = (uint64_t)read();
    time_t second = -1;
    int seconds = -1;

    for (long reads = 1; reads <= STUCK_READS && seconds < STUCK_SECONDS; reads++) {
        const uint64_t step = (uint64_t)read() - from;

        if (step != 0 && step <= INT64_MAX)
            return step;
        if (reads % READS_PER_CALENDAR_CHECK == 0 && time(NULL) != second) {
            second = time(NULL);
            seconds++;
        }
    }
    return 0;
}

int64_t wtimep_sample_step(int64_t (*read)(void), int64_t enough)
{
    uint64_t sorted[MAX_STEPS] = {0}, total = 0;
    int count = 0;

    while (count < MAX_STEPS && (count < MIN_STEPS || total < (uint64_t)enough)) {
        const uint64_t step = next_step(read);
        int at = count;

        if (step == 0)
            break;
        for (; at > 0 && sorted[at - 1] > step; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = step;
        total += step;
        count++;
    }
    /* Take the lower quartile: preemption makes steps too long, and an adjustment of the clock can
     * make one too short. */
    return (int64_t)sorted[count / 4];
}
