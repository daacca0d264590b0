/* When the series of samples is full, every three neighbours are replaced by their median, and so
 * are later samples (the remedian). A median of three is as likely to be above the true median as
 * below it, whatever the distribution, so this adds no bias.
 *
 * Neighbouring samples are alike, so an interval that took them as independent would be too narrow.
 * The series is cut into 21 blocks instead, and the interval is from the sixth lowest of their
 * medians to the sixth highest. By the sign test, it holds the true median in 97% of runs. That
 * leaves room for blocks that are still alike, and for stopping once the interval is narrow. */
#include "private_config.h"

#include <math.h>

#include "run.h"

/* The digits of `index` in base 3 are the value's places in `pending`. */
static void add_to_series(struct statistics *samples, int64_t index, double value)
{
    for (int level = 0; level < samples->levels; level++, index /= 3) {
        samples->pending[level][index % 3] = value;
        if (index % 3 < 2)
            return;
        value = sort_for_median(samples->pending[level], 3);
    }
    samples->series[samples->length++] = value;
    if (samples->length < SERIES_LENGTH)
        return;
    for (int i = 0; i < SERIES_LENGTH; i += 3)
        samples->series[i / 3] = sort_for_median(&samples->series[i], 3);
    samples->length /= 3;
    samples->levels++;
}

void wtimep_statistics_add(struct statistics *samples, double seconds)
{
    int64_t index = samples->count++;

    if (index == 0)
        samples->sum = samples->length = samples->levels = 0;
    samples->min = index == 0 ? seconds : smaller(samples->min, seconds);
    samples->sum += seconds;
    add_to_series(samples, index, seconds);
    samples->random = samples->random * UINT64_C(6364136223846793005) + 1; /* Knuth's multiplier */
    if (index >= RESERVOIR_SIZE)
        index = (int64_t)(samples->random >> 16) % (index + 1);
    if (index < RESERVOIR_SIZE)
        samples->reservoir[index] = seconds;
}

static void find_median(const struct statistics *samples, wtime_bench *bench)
{
    const int blocks = samples->length < BLOCKS ? samples->length : BLOCKS;
    const int outliers = (blocks - 6) / 3; /* at each end; at least 93% for 5 to 21 blocks */
    double series[SERIES_LENGTH], medians[BLOCKS];

    memcpy(series, samples->series, (size_t)samples->length * sizeof *series);
    for (int i = 0; i < blocks; i++) {
        const int first = samples->length * i / blocks, end = samples->length * (i + 1) / blocks;

        medians[i] = sort_for_median(&series[first], end - first);
    }
    qsort(medians, (size_t)blocks, sizeof *medians, ascending);
    bench->median = sort_for_median(series, samples->length);
    bench->low = blocks < MIN_SAMPLES ? 0 : smaller(medians[outliers], bench->median);
    bench->high =
        blocks < MIN_SAMPLES ? INFINITY : larger(medians[blocks - 1 - outliers], bench->median);
}

void wtimep_statistics_summarize(struct statistics *samples, wtime_bench *bench)
{
    const size_t kept = samples->count < RESERVOIR_SIZE ? (size_t)samples->count : RESERVOIR_SIZE;

    bench->samples = samples->count;
    if (samples->count == 0) {
        bench->median = bench->low = bench->high = bench->min = bench->mean = bench->p99 = NAN;
        return;
    }
    find_median(samples, bench);
    bench->min = samples->min;
    bench->mean = samples->sum / (double)samples->count;
    qsort(samples->reservoir, kept, sizeof *samples->reservoir, ascending);
    bench->p99 = samples->reservoir[kept - 1 - kept / 100];
}
