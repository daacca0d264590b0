/* wtime-sync: how the clocks of a job differ, and how long a sync stays good. */
#include "private_config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <wtime/mpi.h>

#include "report/escape.h"
#include "sync_options.h"

#define MAX_STEP_NS INT64_C(10000000000)

enum { MIN_STEPS = 10, PROBE_BUDGET_NS = 20000000 };

/* One rank's row. Only the first rank of each clock is printed. */
struct row {
    char host[MPI_MAX_PROCESSOR_NAME];
    wtime_mpi_clock_info info;
    wtime_span bound;
};

/* The worst over all ranks, at one age of the model. */
struct step {
    wtime_span age, error, uncorrected, bound;
    wtime_span uncertainty; /* of the two errors */
    bool is_past_bound;
};

static int rank, size;
static struct settings settings;

/* Every failure of libwtime-mpi reaches all ranks. */
static void must(int error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;

    if (error == MPI_SUCCESS)
        return;
    MPI_Error_string(error, text, &length);
    if (rank == 0)
        fprintf(stderr, "wtime-sync: the sync failed: %s\n", text);
    MPI_Finalize();
    exit(EXIT_TROUBLE);
}

static void print_row(const struct row *row)
{
    const wtime_mpi_clock_info *info = &row->info;
    /* How the node's clock stands against rank 0's: the inverse of its model. */
    const wtime_span offset = {-info->model.offset.ns};
    const double drift_ppm = (1 / (1 + info->model.drift) - 1) * 1e6;

    if (!settings.json) {
        printf("%6d %6d %+22.9f %+12.4f %14" PRId64 " %10" PRId64 "  ", info->leader, info->sharers,
               wtime_span_to_s(offset), drift_ppm, info->model.round_trip.ns, row->bound.ns);
        wtimep_put_text(stdout, row->host);
        putchar('\n');
        return;
    }
    printf("%s\n    {\"host\": ", info->leader ? "," : "");
    wtimep_put_json_string(stdout, row->host);
    printf(", \"rank\": %d, \"ranks\": %d, \"offset_ns\": %" PRId64
           ", \"drift_ppm\": %.4f, \"round_trip_ns\": %" PRId64 ", \"bound_ns\": %" PRId64
           ", \"bound_growth_ppm\": %.4f, \"oversubscribed\": %s}",
           info->leader, info->sharers, offset.ns, drift_ppm, info->model.round_trip.ns,
           row->bound.ns, info->model.error_growth * 1e6, info->oversubscribed ? "true" : "false");
}

static void warn(const struct row *rows)
{
    if (size == 1)
        fputs("wtime-sync: warning: there is only one rank; start it with the mpiexec that "
              "belongs to " WTIME_MPICC "\n",
              stderr);
    for (int i = 0; i < size; i++) {
        if (rows[i].info.oversubscribed) {
            fputs("wtime-sync: warning: ranks are oversubscribed: ", stderr);
            wtimep_put_text(stderr, rows[i].host);
            fputs(" has more of them than CPUs, which widens the bounds\n", stderr);
            return;
        }
    }
}

static void print_nodes(const struct row *rows, wtime_span took)
{
    warn(rows);
    if (settings.json)
        printf("{\n  \"ranks\": %d,\n  \"sync_ns\": %" PRId64 ",\n  \"nodes\": [", size, took.ns);
    else
        printf("ranks: %d, clocks: %d, synced in %.3f ms\n\n%6s %6s %22s %12s %14s %10s  %s\n",
               size, rows->info.clocks, wtime_span_to_ms(took), "rank", "ranks", "offset s",
               "drift ppm", "round trip ns", "bound ns", "host");
    for (int i = 0; i < size; i++)
        if (rows[i].info.leader == i)
            print_row(&rows[i]);
    if (settings.json)
        printf("\n  ]");
    fflush(stdout);
}

static void report_nodes(const wtime_mpi_clock *clock, wtime_span took)
{
    struct row row = {.bound = wtime_mpi_bound(clock)};
    struct row *rows = calloc(rank == 0 ? (size_t)size : 1, sizeof row);
    int length;

    if (!rows) {
        perror("wtime-sync");
        exit(EXIT_TROUBLE);
    }
    MPI_Get_processor_name(row.host, &length);
    wtime_mpi_info(clock, &row.info, sizeof row.info);
    MPI_Gather(&row, sizeof row, MPI_BYTE, rows, sizeof row, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0)
        print_nodes(rows, took);
    free(rows);
}

static wtime_span worst(wtime_mpi_clock *clock, int64_t ns)
{
    wtime_mpi_stats stats = {.max = {0}};

    must(wtime_mpi_span_stats(clock, wtime_span_from_ns(ns), &stats));
    return stats.max;
}

/* The truth is not known, so a short new sync stands in for it. */
static struct step probe(wtime_mpi_clock *clock, const wtime_sync_model *first, wtime_instant began)
{
    wtime_mpi_clock_info fresh;

    must(wtime_mpi_resync(clock, wtime_span_from_ns(PROBE_BUDGET_NS)));
    wtime_mpi_info(clock, &fresh, sizeof fresh);

    const wtime_instant now = wtime_now(), truth = wtime_sync_to_global(&fresh.model, now);
    const int64_t error_ns = llabs(wtime_diff(truth, wtime_sync_to_global(first, now)).ns);
    const int64_t bound_ns = wtime_sync_bound(first, now).ns;
    const int64_t uncertainty_ns = wtime_sync_bound(&fresh.model, now).ns;
    struct step step = {.age = wtime_diff(began, now)};

    step.error = worst(clock, error_ns);
    step.uncorrected =
        worst(clock, llabs(wtime_diff(truth, wtime_instant_add(now, first->offset)).ns));
    step.bound = worst(clock, bound_ns);
    step.uncertainty = worst(clock, uncertainty_ns);
    step.is_past_bound = worst(clock, error_ns - bound_ns - uncertainty_ns).ns > 0;
    return step;
}

static void print_step(struct step step, int64_t number, int64_t steps)
{
    if (settings.json) {
        printf("%s\n    {\"age_ns\": %" PRId64 ", \"error_ns\": %" PRId64
               ", \"uncorrected_ns\": %" PRId64 ", \"uncertainty_ns\": %" PRId64
               ", \"bound_ns\": %" PRId64 ", \"within_bound\": %s}%s",
               number == 1 ? ",\n  \"errors\": [" : ",", step.age.ns, step.error.ns,
               step.uncorrected.ns, step.uncertainty.ns, step.bound.ns,
               step.is_past_bound ? "false" : "true", number == steps ? "\n  ]" : "");
        fprintf(stderr, "wtime-sync: %" PRId64 "%% done\n", 100 * number / steps);
        return;
    }
    if (number == 1)
        printf("\n%5s %12s %12s %16s %16s %12s\n", "done", "age s", "error ns", "uncorrected ns",
               "uncertainty ns", "bound ns");
    printf("%4" PRId64 "%% %12.3f %12" PRId64 " %16" PRId64 " %16" PRId64 " %12" PRId64 "%s\n",
           100 * number / steps, wtime_span_to_s(step.age), step.error.ns, step.uncorrected.ns,
           step.uncertainty.ns, step.bound.ns, step.is_past_bound ? "  past the bound" : "");
    fflush(stdout);
}

static void sleep_until(wtime_instant then)
{
    for (int64_t ns; (ns = wtime_diff(wtime_now(), then).ns) > 0;)
        nanosleep(&(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)}, NULL);
}

static int follow(wtime_mpi_clock *clock)
{
    const int64_t needed = (settings.duration.ns + MAX_STEP_NS - 1) / MAX_STEP_NS;
    const int64_t steps = needed > MIN_STEPS ? needed : MIN_STEPS;
    const wtime_instant began = wtime_now();
    wtime_mpi_clock_info first;
    int status = 0;

    wtime_mpi_info(clock, &first, sizeof first);
    for (int64_t number = 1; number <= steps; number++) {
        sleep_until(wtime_instant_add(
            began, wtime_span_scale(settings.duration, (double)number / (double)steps)));

        const struct step step = probe(clock, &first.model, began);

        if (rank == 0)
            print_step(step, number, steps);
        if (step.is_past_bound)
            status = EXIT_PAST_BOUND;
    }
    return status;
}

static int run(void)
{
    wtime_mpi_clock *clock;

    MPI_Barrier(MPI_COMM_WORLD);

    const wtime_instant began = wtime_now();

    must(wtime_mpi_sync(MPI_COMM_WORLD, settings.budget, &clock));
    report_nodes(clock, wtime_diff(began, wtime_now()));

    const int status = settings.duration.ns ? follow(clock) : 0;

    if (settings.json && rank == 0)
        puts("\n}");
    wtime_mpi_free(&clock);
    return status;
}

int main(int argc, char **argv)
{
    int status = GO_ON;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        status = read_settings(argc, argv, &settings);
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&settings, sizeof settings, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (status == GO_ON)
        status = run();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("wtime-sync: cannot write");
        status = EXIT_TROUBLE;
    }
    MPI_Finalize();
    return status;
}
