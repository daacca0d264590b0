/* Usage: sync_scale ethernet|fabric NODES HOURS
 *
 * A long job on the simulated network, with crystals that follow temperature. Its clock is synced
 * once and then kept, as under wtime-run --global. It fails if an error passes its bound. */
#include "private_config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sync/network.h"
#include "sync_median.h"

/* The program makes a collective call every STEP_NS, which the ranks leave within a round trip. */
#define STEP_NS 50e6
enum { STEPS_PER_SAMPLE = 19, QUARTERS = 4 };

struct quarter {
    double median_ns, worst_ns, worst_bound_ns;
    int faults;
};

/* The errors are sampled at even intervals for the median. For the worst they are also taken just
 * before each resync, when they are largest. */
static struct quarter run(struct network *network, double length_ns)
{
    const double end_ns = network->now_ns + length_ns;
    double *medians = calloc((size_t)(length_ns / STEP_NS) / STEPS_PER_SAMPLE + 2, sizeof *medians);
    struct quarter quarter = {0, 0, 0, 0};
    size_t count = 0;

    if (!medians)
        abort();
    for (long step = 0; network->now_ns < end_ns; step++) {
        const bool is_sample = step % STEPS_PER_SAMPLE == 0;

        network->now_ns += STEP_NS;
        if (is_sample || network_idle_ns(network) <= 0) {
            const struct errors errors = network_errors(network, 0);

            if (is_sample)
                medians[count++] = errors.median_ns;
            quarter.worst_ns = fmax(quarter.worst_ns, errors.worst_ns);
            quarter.worst_bound_ns = fmax(quarter.worst_bound_ns, errors.worst_bound_ns);
            quarter.faults += errors.past_bound;
        }
        quarter.faults += !network_collective(network, 2 * network->conditions.latency_ns, true);
    }
    quarter.median_ns = median(medians, count);
    free(medians);
    return quarter;
}

/* The sum of the round trips on the longest path to rank 0, which leads from the last rank if the
 * size is a power of two. */
static double path_ns(const struct network *network)
{
    return ceil(log2(network->size)) * (double)network->nodes[1].model.round_trip.ns;
}

static int simulate(struct conditions conditions, int size, double hours)
{
    struct network network = network_create(size, with_temperature(conditions), 1);
    int faults = !network_sync(&network, wtime_span_from_ms(250));
    const struct errors first = network_errors(&network, 0);

    printf("  the longest path's round trips: %.1f us\n  %-12s %10s %10s %16s\n",
           path_ns(&network) / 1e3, "", "median ns", "worst ns", "worst bound us");
    printf("  %-12s %10.0f %10.0f %16.1f\n", "first sync", first.median_ns, first.worst_ns,
           first.worst_bound_ns / 1e3);
    network_keep(&network, wtime_span_from_ns(0));
    for (int i = 1; i <= QUARTERS; i++) {
        const struct quarter quarter = run(&network, hours * 3600e9 / QUARTERS);

        printf("  quarter %-4d %10.0f %10.0f %16.1f\n", i, quarter.median_ns, quarter.worst_ns,
               quarter.worst_bound_ns / 1e3);
        fflush(stdout);
        faults += quarter.faults;
    }

    const struct resync_totals totals = wtimep_resync_totals(network.nodes->keeper);

    printf("  a resync every %.2f s (%lld missed), %.3f%% of the time; %d times past the bound\n",
           hours * 3600 / (double)(totals.met + totals.missed), (long long)totals.missed,
           100 * network_share(&network), faults);
    network_destroy(&network);
    return faults != 0;
}

int main(int argc, char **argv)
{
    const long size = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    const double hours = argc == 4 ? strtod(argv[3], NULL) : 0;

    if (size < 2 || size > 100000 || !(hours > 0) ||
        (strcmp(argv[1], "ethernet") != 0 && strcmp(argv[1], "fabric") != 0)) {
        fputs("Usage: sync_scale ethernet|fabric NODES HOURS\n", stderr);
        return 2;
    }
    printf("%ld nodes for %g h on simulated %s\n", size, hours, argv[1]);
    return simulate(strcmp(argv[1], "fabric") == 0 ? FABRIC : ETHERNET, (int)size, hours);
}
