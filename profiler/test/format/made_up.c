/* made_up FILE STORY RANKS [OBJECT OFFSET]...: prints made-up findings, in the format of FILE's
 * name. The stories are in main(). Each OBJECT and OFFSET is a site of MPI_Barrier. $NAME, if it is
 * set, replaces every name that a user or a damaged record could choose. */
#include "private_config.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format/findings.h"

#define SECOND INT64_C(1000000000)
#define NEW(job, array, count)                                                                     \
    ((job)->array = wtimep_arena_allocate(&(job)->arena, (size_t)(count) * sizeof *(job)->array))

enum { SLICES = 50, CALLS = 300, SIZES = 12, SITES = 40, PEERS = 4000, RUN_S = 10 };

static const char *name(const char *usual)
{
    return getenv("NAME") ? getenv("NAME") : usual;
}

static void make_calls(struct findings *job)
{
    static const char *const names[] = {"MPI_Allreduce", "MPI_Waitall", "MPI_Bcast",
                                        "MPI_Dist_graph_create_adjacent"};

    NEW(job, calls, job->call_count = CALLS);
    for (int i = 0; i < CALLS; i++) {
        const int64_t total_ns = job->ranks * SECOND / (i + 1) / (i + 1);

        job->calls[i] = (struct call_finding){.name = name(names[i % 4]),
                                              .count = INT64_C(1000000) * job->ranks,
                                              .total_ns = total_ns,
                                              .between_polls_ns = i == 1 ? 77 : 0,
                                              .wait_ns = total_ns / 2,
                                              .error_ns = total_ns / 100,
                                              .last_rank = i ? NO_RANK : job->ranks - 1,
                                              .ranks = job->ranks,
                                              .max_ns = SECOND};
        if (i % 2)
            continue;
        NEW(job, calls[i].sizes, job->calls[i].size_count = SIZES);
        for (int size = 0; size < SIZES; size++)
            job->calls[i].sizes[size] =
                (struct size_finding){size ? INT64_C(4) << size : -1, 1000, total_ns >> size,
                                      total_ns >> (size + 1),         size, size == 1};
    }
}

static void make_sites(struct findings *job)
{
    NEW(job, sites, job->site_count = SITES);
    for (int i = 0; i < SITES; i++)
        job->sites[i] = (struct site_finding){.function = name("MPI_Irecv"),
                                              .symbol = name("exchange"),
                                              .file = name("src/comm.c"),
                                              .line = 212 + i,
                                              .wait_ns = SECOND / (i + 1),
                                              .caused_ns = i ? 0 : job->ranks * SECOND};
}

/* A ring, with less traffic between all other pairs. */
static void make_traffic(struct findings *job)
{
    job->matrix_step = (job->ranks - 1) / MATRIX_SIDE + 1;

    const int side = job->matrix_side = (job->ranks - 1) / job->matrix_step + 1;

    NEW(job, matrix, side * side);
    for (int i = 0; i < side * side; i++)
        job->matrix[i] = 900000000 / (1 + 3 * abs(i / side - i % side));
    NEW(job, peers, job->peer_count = (size_t)(job->ranks < PEERS ? job->ranks : PEERS));
    for (int i = 0; i < (int)job->peer_count; i++)
        job->peers[i] = (struct peer_finding){i, (i + 1) % job->ranks, 1000, 8000000};
}

/* Every rank waits for `share` of the run, but for the late ones: `count` from `first` on, which
 * are `step` apart. */
static void make_waiting(struct findings *job, double share, int first, int count, int step)
{
    const int64_t wait_ns = (int64_t)(share * (double)job->wall_ns), transfer_ns = SECOND / 2;

    job->caused_ns = job->wait_ns = wait_ns * (job->ranks - count);
    job->error_ns = job->wait_ns / 100;
    job->transfer_ns = transfer_ns * job->ranks;
    job->mpi_ns = job->wait_ns + job->transfer_ns;
    job->balanced_ns = job->wall_ns - job->caused_ns / job->ranks;
    job->mpi_share = (double)job->mpi_ns / (double)job->rank_time_ns;
    job->losses[LOSS_IMBALANCE] = (double)job->caused_ns / (double)job->rank_time_ns;
    job->communication = 0.95;
    job->load_balance = 1 - share;
    job->parallel = job->load_balance * job->communication;
    NEW(job, late, job->late_count = (size_t)count);
    for (int i = 0; i < count; i++) {
        job->late[i] = (struct late_finding){.rank = first + i * step,
                                             .caused_ns = job->wait_ns / 100 * 94 / count,
                                             .error_ns = job->error_ns,
                                             .function = name("MPI_Allreduce"),
                                             .site = job->sites,
                                             .computes_longer = true,
                                             .is_late_throughout = true};
        job->per_rank[job->late[i].rank].caused_ns = job->late[i].caused_ns;
        job->per_rank[job->late[i].rank].is_late = true;
    }
    for (int i = 0; i < job->ranks; i++) {
        struct rank_finding *rank = &job->per_rank[i];

        rank->wait_ns = rank->caused_ns ? 0 : wait_ns;
        rank->mpi_ns = rank->wait_ns + transfer_ns;
        rank->compute_ns = rank->run_ns - rank->mpi_ns;
        for (int slice = 0; slice < SLICES; slice++) {
            const float weight = (0.5F + (float)slice / SLICES) / SLICES;

            job->cells[i * SLICES + slice] =
                (struct cell){(float)rank->mpi_ns * weight, (float)rank->wait_ns * weight,
                              (float)rank->caused_ns * weight};
        }
    }
}

static void make_job(struct findings *job, int ranks)
{
    *job = (struct findings){.command = name("./solver --steps 100"),
                             .job_id = name("4711"),
                             .library = name("Acme MPI 1.0"),
                             .date_s = time(NULL),
                             .ranks = ranks,
                             .present_ranks = ranks,
                             .hosts = 2,
                             .wall_ns = RUN_S * SECOND,
                             .compared_ns = RUN_S * SECOND,
                             .rank_time_ns = RUN_S * SECOND * ranks,
                             .clock_bound_ns = 150};
    NEW(job, per_rank, ranks);
    for (int i = 0; i < ranks; i++)
        job->per_rank[i] = (struct rank_finding){.is_present = true,
                                                 .host = name(i < ranks / 2 ? "node1" : "node2"),
                                                 .cpus = name("0-3"),
                                                 .run_ns = job->wall_ns,
                                                 .cpu_ns = job->wall_ns,
                                                 .queued = 0.5,
                                                 .rival = LATE_FOR_CPU};
    NEW(job, cells, ranks * SLICES);
    NEW(job, slices, job->slice_count = SLICES);
    for (int i = 0; i < SLICES; i++)
        job->slices[i] = (struct slice_finding){job->wall_ns / SLICES * i, job->wall_ns / SLICES,
                                                SECOND, SECOND / 2, i ? 1 : NO_RANK};
    make_calls(job);
    make_sites(job);
    make_traffic(job);
}

/* Rank 1 left no record, rank 3 computes and rank 5 waits for a message. All others are in one of
 * `kinds` calls, each for its own neighbour. */
static void make_hang(struct findings *job, int kinds)
{
    job->partial = name("SIGTERM");
    job->per_rank[1] = (struct rank_finding){.is_present = false};
    job->per_rank[3].outside_ns = 7 * SECOND;
    job->present_ranks--;
    NEW(job, open_calls, job->ranks);
    for (int i = 0; i < job->ranks; i++) {
        char *function = wtimep_arena_allocate(&job->arena, sizeof "MPI_Call1234567890");

        sprintf(function, "MPI_Call%d", i % kinds);
        if (i == 5)
            job->open_calls[job->open_call_count++] =
                (struct open_call){i, name("MPI_Recv"), 9 * SECOND, 3, .tag = 42};
        else if (i != 1 && i != 3)
            job->open_calls[job->open_call_count++] =
                (struct open_call){i, name(function), (5 + i % 2) * SECOND, i + 1, .tag = 0};
    }
}

/* All that can be said at once. */
static void make_everything(struct findings *job)
{
    make_waiting(job, 0.4, 0, job->ranks / 2, 2);
    make_hang(job, 100);
    job->late[0].reason = job->per_rank[0].rival = LATE_FOR_THREADS;
    job->late[0].is_late_throughout = false;
    job->late[0].from_ns = 2 * SECOND;
    job->late[0].until_ns = 5 * SECOND;
    job->paused_ns = 3 * SECOND;
    job->serialized_ns = job->wait_ns / 5;
    job->calls[2].unsplit_ns = job->unsplit_ns = job->mpi_ns / 4;
    job->sites[1].object = "/no/such/file";
    job->suspended_ns = 2 * SECOND;
    job->error_ns = job->wait_ns / 4;
    job->clock_bound_ns = SECOND;
}

static void make_losses(struct findings *job)
{
    make_waiting(job, 0.2, 3, 2, 1);
    for (enum loss loss = LOSS_CPU; loss < LOSSES; loss++)
        job->losses[loss] = 0.11;
    job->losses[job->largest_loss = LOSS_SMALL_MESSAGES] = 0.3;
    job->transfer_function = name("MPI_Sendrecv");
    job->small_bytes = 8;
    job->late[0].reason = LATE_FOR_KERNEL;
    job->late[1].reason = LATE_FOR_SLEEP;
    job->late[0].reason_ns = job->late[1].reason_ns = 2 * SECOND;
    job->per_rank[job->most_queued_rank = 6].queued = 0.6;
    job->per_rank[6].rival = LATE_FOR_THREADS;
    job->per_rank[7].is_as_slow = true;
}

static void take_sites(struct findings *job, char **words)
{
    NEW(job, sites, SITES);
    for (size_t i = 0; i < job->late_count; i++)
        job->late[i].site = job->sites;
    for (job->site_count = 0; words[0] && words[1]; words += 2)
        job->sites[job->site_count++] = (struct site_finding){.function = "MPI_Barrier",
                                                              .object = words[0],
                                                              .offset = strtoull(words[1], NULL, 0),
                                                              .wait_ns = SECOND};
}

int main(int argc, char **argv)
{
    struct findings job;

    if (argc < 4)
        return EXIT_FAILURE;
    setlocale(LC_ALL, "");

    const char *story = argv[2];
    const int ranks = (int)strtol(argv[3], NULL, 10);

    make_job(&job, ranks);
    if (strcmp(story, "late") == 0 || strcmp(story, "starved") == 0) {
        make_waiting(&job, 0.4, ranks * 5 / 8, 1, 1);
        job.late[0].reason = strcmp(story, "late") == 0 ? LATE_FOR_WORK : LATE_FOR_CPU;
    } else if (strcmp(story, "unexplained") == 0) {
        make_waiting(&job, 0.4, ranks * 5 / 8, 1, 1);
        job.is_brief = true;
        job.late[0].reason = LATE_FOR_UNKNOWN;
    } else if (strcmp(story, "minor") == 0) {
        make_waiting(&job, 0.04, ranks * 5 / 8, 1, 1);
    } else if (strcmp(story, "losses") == 0) {
        make_losses(&job);
    } else if (strcmp(story, "everything") == 0) {
        make_everything(&job);
    } else if (strcmp(story, "empty") == 0) {
        job = (struct findings){.arena = job.arena, .ranks = ranks, .per_rank = job.per_rank};
    } else { /* balanced, serialized, spread, brief, idle, host or hang */
        job.is_balanced = strcmp(story, "balanced") == 0;
        make_waiting(&job, job.is_balanced ? 0.01 : 0.4, 0, 0, 1);
        if (strcmp(story, "serialized") == 0) {
            job.serialized_ns = job.wait_ns;
            job.caused_ns = 0;
            job.losses[job.largest_loss = LOSS_SERIALIZED] = job.losses[LOSS_IMBALANCE];
            job.losses[LOSS_IMBALANCE] = 0;
        }
        job.is_brief = strcmp(story, "brief") == 0;
        if (strcmp(story, "idle") == 0)
            job.per_rank[2].wait_ns *= 2;
        if (strcmp(story, "host") == 0) {
            job.late_host = name("node2");
            for (int i = ranks / 2; i < ranks; i++)
                job.per_rank[i].caused_ns = job.wait_ns / ranks;
        }
        if (strcmp(story, "hang") == 0)
            make_hang(&job, 1);
    }
    if (argc > 4)
        take_sites(&job, argv + 4);
    wtimep_name_sites(&job);
    wtimep_findings_print(stdout, wtimep_report_format_of(argv[1]), &job);
    wtimep_arena_free(job.arena);
    return EXIT_SUCCESS;
}
