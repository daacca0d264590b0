/* wtime-sync: how the clocks of a job differ, how long one sync stays good, and how well resyncs
 * keep it. It stands on the code that wtime-run --global uses, since libwtime-mpi has no automatic
 * resyncs. */
#include "private_config.h"

#include <getopt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "mpi/keeper.h"
#include "sync/mapped.h"

#define MAX_STEP_NS INT64_C(10000000000)

enum { MIN_STEPS = 10, PROBE_BUDGET_NS = 20000000, PAUSE_NS = 10000000 };
enum { GO_ON = -1, EXIT_PAST_BOUND = 1, EXIT_TROUBLE = 2 };

static const char USAGE[] =
    "Usage: mpiexec ... wtime-sync [OPTION]...\n"
    "Measure how the clock of each node differs from that of rank 0.\n"
    "\n"
    "  -b, --budget=TIME    how long the sync may take (default 0.25 s)\n"
    "  -d, --duration=TIME  then follow the error for so long, with and without resyncs\n"
    "  -j, --json           print JSON\n"
    "  -h, --help           print this help\n"
    "  -V, --version        print the version\n"
    "\n"
    "TIME is in seconds, or ends in us, ms, s, m, min or h.\n";

/* One rank's row. Only the first rank of each clock is printed. */
struct row {
    char host[MPI_MAX_PROCESSOR_NAME];
    wtime_sync_model model;
    wtime_span bound;
    int leader, group_size;
    bool is_oversubscribed;
};

/* The figures of one step, in nanoseconds. Each is the worst over all ranks. */
enum {
    FREE_ERROR, /* of the first sync, left to run free */
    FREE_BOUND,
    UNCORRECTED, /* the same, had its drift not been corrected */
    KEPT_ERROR,
    KEPT_BOUND,
    UNCERTAINTY, /* of those errors */
    EXCESS,      /* of an error over its bound and the uncertainty */
    FIGURES
};

static int rank, size;
static struct {
    wtime_span budget, duration; /* 0 if not given */
    bool json;
} settings;

/* Every failure of a sync reaches all ranks. */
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
    /* How the node's clock stands against rank 0's: the inverse of its model. */
    const wtime_span offset = {-row->model.offset.ns};
    const double drift_ppm = (1 / (1 + row->model.drift) - 1) * 1e6;

    if (!settings.json) {
        printf("%6d %6d %+22.9f %+12.4f %14" PRId64 " %10" PRId64 "  ", row->leader,
               row->group_size, wtime_span_to_s(offset), drift_ppm, row->model.round_trip.ns,
               row->bound.ns);
        wtimep_put_text(stdout, row->host);
        putchar('\n');
        return;
    }
    printf("%s\n    {\"host\": ", row->leader ? "," : "");
    wtimep_put_json_string(stdout, row->host);
    printf(", \"rank\": %d, \"ranks\": %d, \"offset_ns\": %" PRId64
           ", \"drift_ppm\": %.4f, \"round_trip_ns\": %" PRId64 ", \"bound_ns\": %" PRId64
           ", \"bound_growth_ppm\": %.4f, \"oversubscribed\": %s}",
           row->leader, row->group_size, offset.ns, drift_ppm, row->model.round_trip.ns,
           row->bound.ns, row->model.error_growth * 1e6, row->is_oversubscribed ? "true" : "false");
}

static void warn(const struct row *rows)
{
    if (size == 1)
        fputs("wtime-sync: warning: there is only one rank; start it with the mpiexec that "
              "belongs to " WTIME_MPICC "\n",
              stderr);
    for (int i = 0; i < size; i++) {
        if (rows[i].is_oversubscribed) {
            fputs("wtime-sync: warning: ranks are oversubscribed: ", stderr);
            wtimep_put_text(stderr, rows[i].host);
            fputs(" has more of them than CPUs, which widens the bounds\n", stderr);
            return;
        }
    }
}

static void print_nodes(const struct row *rows, int clocks, wtime_span took)
{
    warn(rows);
    if (settings.json)
        printf("{\n  \"ranks\": %d,\n  \"sync_ns\": %" PRId64 ",\n  \"nodes\": [", size, took.ns);
    else
        printf("ranks: %d, clocks: %d, synced in %.3f ms\n\n%6s %6s %22s %12s %14s %10s  %s\n",
               size, clocks, wtime_span_to_ms(took), "rank", "ranks", "offset s", "drift ppm",
               "round trip ns", "bound ns", "host");
    for (int i = 0; i < size; i++)
        if (rows[i].leader == i)
            print_row(&rows[i]);
    if (settings.json)
        printf("\n  ]");
}

static void report_nodes(const struct wtime_mpi_clock *clock, wtime_span took)
{
    struct row row = {.model = clock->model,
                      .bound = wtimep_sync_clock_bound(clock->global),
                      .leader = clock->leader,
                      .group_size = clock->group_size,
                      .is_oversubscribed = clock->is_oversubscribed};
    struct row *rows = calloc(rank == 0 ? (size_t)size : 1, sizeof row);
    int length;

    if (!rows) {
        perror("wtime-sync");
        exit(EXIT_TROUBLE);
    }
    MPI_Get_processor_name(row.host, &length);
    MPI_Gather(&row, sizeof row, MPI_BYTE, rows, sizeof row, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0)
        print_nodes(rows, clock->clocks, took);
    free(rows);
}

static int64_t error_ns(const wtime_sync_model *model, wtime_instant now, wtime_instant truth)
{
    return llabs(wtime_diff(truth, wtime_sync_to_global(model, now)).ns);
}

/* The truth is not known, so a short new sync of the clock `probe` stands in for it. */
static void measure_step(struct wtime_mpi_clock *probe, const wtime_sync_model *first,
                         const wtime_sync_model *kept, int64_t ns[FIGURES])
{
    must(wtimep_mpi_resync(probe, wtime_span_from_ns(PROBE_BUDGET_NS)));

    const wtime_instant now = wtime_now(), truth = wtime_sync_to_global(&probe->model, now);

    ns[FREE_ERROR] = error_ns(first, now, truth);
    ns[FREE_BOUND] = wtime_sync_bound(first, now).ns;
    ns[UNCORRECTED] = error_ns(&(wtime_sync_model){.offset = first->offset}, now, truth);
    ns[KEPT_ERROR] = error_ns(kept, now, truth);
    ns[KEPT_BOUND] = wtime_sync_bound(kept, now).ns;
    ns[UNCERTAINTY] = wtime_sync_bound(&probe->model, now).ns;
    ns[EXCESS] =
        max64(ns[FREE_ERROR] - ns[FREE_BOUND], ns[KEPT_ERROR] - ns[KEPT_BOUND]) - ns[UNCERTAINTY];
    must(wtimep_mpi_reduce(probe, probe->all, wtimep_mpi.max, ns, FIGURES));
}

static void print_step(const int64_t ns[FIGURES], wtime_span age, int64_t number, int64_t steps)
{
    if (settings.json) {
        printf("%s\n    {\"age_ns\": %" PRId64 ", \"error_ns\": %" PRId64
               ", \"uncorrected_ns\": %" PRId64 ", \"uncertainty_ns\": %" PRId64
               ", \"bound_ns\": %" PRId64 ", \"kept_error_ns\": %" PRId64
               ", \"kept_bound_ns\": %" PRId64 ", \"within_bound\": %s}%s",
               number == 1 ? ",\n  \"errors\": [" : ",", age.ns, ns[FREE_ERROR], ns[UNCORRECTED],
               ns[UNCERTAINTY], ns[FREE_BOUND], ns[KEPT_ERROR], ns[KEPT_BOUND],
               ns[EXCESS] > 0 ? "false" : "true", number == steps ? "\n  ]" : "");
        fprintf(stderr, "wtime-sync: %" PRId64 "%% done\n", 100 * number / steps);
        return;
    }
    if (number == 1)
        printf("\n%16s %14s %21s %21s\n%5s %10s %14s %10s %10s %10s %10s %14s\n", "", "",
               "free-running", "kept by resyncs", "done", "age s", "uncorrected ns", "error ns",
               "bound ns", "error ns", "bound ns", "uncertainty ns");
    printf("%4" PRId64 "%% %10.3f %14" PRId64 " %10" PRId64 " %10" PRId64 " %10" PRId64
           " %10" PRId64 " %14" PRId64 "%s\n",
           100 * number / steps, wtime_span_to_s(age), ns[UNCORRECTED], ns[FREE_ERROR],
           ns[FREE_BOUND], ns[KEPT_ERROR], ns[KEPT_BOUND], ns[UNCERTAINTY],
           ns[EXCESS] > 0 ? "  past the bound" : "");
}

/* Plays a program that makes a collective call after every pause. `keeper` is NULL on one clock. */
static void keep_until(const struct wtime_mpi_clock *clock, struct keeper *keeper,
                       wtime_instant end)
{
    for (int64_t left_ns = 0;;) {
        nanosleep(&(struct timespec){0, (long)min64(left_ns, PAUSE_NS)}, NULL);
        left_ns = wtime_diff(wtime_now(), end).ns;
        must(wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.min, &left_ns, 1));
        if (keeper)
            wtimep_keeper_try(keeper, clock->all, true);
        if (left_ns <= 0)
            return;
    }
}

static int follow(struct wtime_mpi_clock *clock)
{
    const int64_t steps = max64(MIN_STEPS, (settings.duration.ns + MAX_STEP_NS - 1) / MAX_STEP_NS);
    const wtime_instant began = wtime_now();
    const wtime_sync_model first = clock->model;
    struct wtime_mpi_clock *probe;
    struct keeper *keeper = NULL;
    int status = 0;

    must(wtimep_mpi_sync(wtimep_mpi.comm_world, wtime_span_from_ns(PROBE_BUDGET_NS), &probe));
    if (clock->clocks > 1)
        must(wtimep_keeper_start(clock, wtime_span_from_ns(0), &keeper));
    for (int64_t number = 1; number <= steps; number++) {
        const wtime_span age = wtime_span_scale(settings.duration, (double)number / (double)steps);
        int64_t ns[FIGURES];

        keep_until(clock, keeper, wtime_instant_add(began, age));
        measure_step(probe, &first, &clock->model, ns);
        if (rank == 0)
            print_step(ns, wtime_diff(began, wtime_now()), number, steps);
        if (ns[EXCESS] > 0)
            status = EXIT_PAST_BOUND;
    }
    if (keeper)
        wtimep_keeper_stop(keeper);
    wtimep_mpi_free(probe);
    return status;
}

static int run(void)
{
    struct wtime_mpi_clock *clock;

    wtimep_abi_header_constants(&wtimep_mpi);
    wtimep_abi_header_functions(&wtimep_mpi);
    MPI_Barrier(MPI_COMM_WORLD);

    const wtime_instant began = wtime_now();

    must(wtimep_mpi_sync(wtimep_mpi.comm_world, settings.budget, &clock));
    report_nodes(clock, wtime_diff(began, wtime_now()));

    const int status = settings.duration.ns ? follow(clock) : 0;

    if (settings.json && rank == 0)
        puts("\n}");
    wtimep_mpi_free(clock);
    return status;
}

static bool read_time(const char *option, const char *text, int max_hours, wtime_span *span)
{
    if (wtimep_setting_time(text, span) && span->ns >= wtime_span_from_ms(1).ns &&
        span->ns <= wtime_span_from_s(max_hours * 3600).ns)
        return true;
    fprintf(stderr, "wtime-sync: --%s needs a time from 1ms to %dh, such as 2.5 or 90s, not '%s'\n",
            option, max_hours, text);
    return false;
}

/* Returns GO_ON, or the status to exit with. */
static int read_settings(int argc, char **argv)
{
    static const struct option options[] = {
        {"budget", required_argument, NULL, 'b'}, {"duration", required_argument, NULL, 'd'},
        {"json", no_argument, NULL, 'j'},         {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {NULL, 0, NULL, 0}};
    int option;

    while ((option = getopt_long(argc, argv, "b:d:jhV", options, NULL)) != -1) {
        switch (option) {
        case 'b':
            if (!read_time("budget", optarg, 1, &settings.budget))
                return EXIT_TROUBLE;
            break;
        case 'd':
            if (!read_time("duration", optarg, 1000, &settings.duration))
                return EXIT_TROUBLE;
            break;
        case 'j':
            settings.json = true;
            break;
        case 'h':
            fputs(USAGE, stdout);
            return 0;
        case 'V':
            puts("wtime-sync " WTIME_VERSION);
            return 0;
        default:
            fputs("Try 'wtime-sync --help'.\n", stderr);
            return EXIT_TROUBLE;
        }
    }
    if (optind == argc)
        return GO_ON;
    fprintf(stderr, "wtime-sync: unexpected argument '%s'\nTry 'wtime-sync --help'.\n",
            argv[optind]);
    return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    static char out_buffer[BUFSIZ], error_buffer[BUFSIZ];
    int status = GO_ON;

    MPI_Init(&argc, &argv);
    /* Open MPI 5's launcher may move an unfinished line from one stream to the other. */
    setvbuf(stdout, out_buffer, _IOLBF, BUFSIZ);
    setvbuf(stderr, error_buffer, _IOLBF, BUFSIZ);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        status = read_settings(argc, argv);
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
