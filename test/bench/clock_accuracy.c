/* How far the clock strays from the OS clock, and how much it jumps when a lease is renewed. */
#include "private_config.h"

#include <math.h>

#include "bench.h"
#include "random.h"

enum {
    TIGHT_NS = 150, /* two OS readings this close pin the read between them down */
    PHASE_NS = 500000000,
    RENEWAL_NS = 100, /* a read that took longer renewed the lease, or was interrupted */
    SIDE = 256,       /* reads averaged on each side of one */
    JUMPS = 2000
};

struct distance {
    double worst_ns;
    long reads;
};

/* Against the middle of a tight bracket; outside the ends of one that is cold or was interrupted.
 */
static void sample(struct distance *distance)
{
    const int64_t before = wtime_now_reference().ns;
    const int64_t now = wtime_now().ns - before;
    const int64_t width = wtime_now_reference().ns - before;
    const double off = fabs((double)now - (double)width / 2);

    distance->worst_ns =
        fmax(distance->worst_ns, width <= TIGHT_NS ? off : off - (double)width / 2);
    distance->reads++;
}

static void print_distance(double seconds)
{
    const wtime_instant end = wtime_instant_add(wtime_now_reference(), wtime_span_from_s(seconds));
    struct distance dense = {0}, sparse = {0};
    uint64_t seed = 1;

    for (int64_t now; (now = wtime_now_reference().ns) < end.ns;) {
        if (now / PHASE_NS % 2) {
            sample(&dense);
        } else {
            /* From 1 us to 130 ms, evenly over the orders of magnitude. */
            nanosleep(&(struct timespec){0, 1000L << random_between(&seed, 0, 17)}, NULL);
            sample(&sparse);
        }
    }
    printf("Over %g s: %ld dense and %ld sparse reads\n", seconds, dense.reads, sparse.reads);
    print_target("worst distance from the OS clock, dense, ns", dense.worst_ns, 250);
    print_target("worst distance from the OS clock, sparse, ns", sparse.worst_ns, 250);
}

/* The clock minus the raw counter, as a mean over reads that nothing disturbed. */
static double mean_offset(const double *offsets, const double *costs)
{
    double sum = 0;

    for (int i = 0; i < SIDE; i++) {
        if (costs[i] > RENEWAL_NS)
            return NAN;
        sum += offsets[i];
    }
    return sum / SIDE;
}

/* A jump is the change of that offset across a slow read. The raw counter has none. */
static void print_jump(double ns_per_tick)
{
    enum { READS = 1 << 16 };
    static double offsets[READS], costs[READS];
    double squares = 0;
    int jumps = 0;

    for (int round = 0; round < 100 * JUMPS && jumps < JUMPS; round++) {
        const wtime_instant first = wtime_now();
        const uint64_t first_tick = counter_read();

        for (int i = 0; i < READS; i++) {
            const uint64_t before = counter_read();
            const wtime_instant now = wtime_now();
            const uint64_t after = counter_read();

            costs[i] = (double)(after - before) * ns_per_tick;
            offsets[i] = (double)(now.ns - first.ns) - (double)(after - first_tick) * ns_per_tick;
        }
        for (int i = SIDE; i + SIDE < READS; i++) {
            if (costs[i] <= RENEWAL_NS)
                continue;

            const double jump = mean_offset(offsets + i + 1, costs + i + 1) -
                                mean_offset(offsets + i - SIDE, costs + i - SIDE);

            squares += isnan(jump) ? 0 : jump * jump;
            jumps += !isnan(jump);
        }
    }
    print_target("jump at a renewal, rms ns", sqrt(squares / jumps), 5);
}

int main(int argc, char **argv)
{
    char *rest = "";
    const double seconds = argc > 1 ? strtod(argv[1], &rest) : 10;

    if (*rest || !(seconds >= 1)) {
        fprintf(stderr, "the duration must be a number of seconds, 1 or more: '%s'\n", argv[1]);
        return 2;
    }

    const double ns_per_tick = measure_ns_per_tick();

    print_distance(seconds);
    print_jump(ns_per_tick);
    return 0;
}
