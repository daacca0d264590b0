/* Why a rank is late, and who keeps a rank off its CPU, from its threads' CPU times.
 *
 * The system does not say which of those times lie inside MPI. But an MPI keeps running while it
 * waits, and may make system calls. So blocked time is taken to lie outside MPI as far as it can,
 * and system time inside. Time in the queue for a CPU is taken to be spread evenly, unless the
 * rank's own threads cause it, since those work when it does. */
#include "private_config.h"

#include <math.h>

#include "totals.h"

/* Threads *crowd* their CPUs if, on average, this many for each CPU are ready to run. */
#define CROWDED 1.3

#define MOST_QUEUED 0.999 /* this keeps the share of the time on a CPU above zero */

/* What a rank's chief thread did outside MPI. */
struct own_time {
    double all_ns, system_ns, blocked_ns;
    double queued;     /* as a share of the time */
    double ready;      /* the share in which it was not blocked outside MPI */
    double helpers_ns; /* the CPU time of the rank's other threads */
    double helped_ns;  /* the part of that outside MPI */
    double hindered;   /* the share of `all_ns` in which it was queued */
};

void wtimep_add_cpu_times(struct totals *totals, const struct record *record)
{
    const int number = record->process->rank;
    struct rank_sums *rank = &totals->ranks[number];
    const struct record_run *run = record_find(record, BLOCK_RUN)->bytes;
    int count = 0;

    rank->thread_count = (int)max64(rank->thread_count, 1);
    rank->threads =
        wtimep_arena_array(totals->arena, (size_t)rank->thread_count, sizeof *rank->threads, NULL);
    if (!rank->threads)
        return;
    for (const struct block *block = record->blocks; block < record->blocks + record->block_count;
         block++) {
        if (block->kind == BLOCK_CPU_TIMES && block->size == sizeof(struct cpu_times) &&
            count < rank->thread_count)
            rank->threads[count++].times = *(const struct cpu_times *)block->bytes;
        if (block->kind == BLOCK_STOPS) {
            rank->stop_count = block->size / sizeof *rank->stops;
            rank->stops = wtimep_arena_array(totals->arena, rank->stop_count, sizeof *rank->stops,
                                             block->bytes);
        }
    }
    /* The first releases kept only the main thread's times, over the whole run. */
    for (; count < rank->thread_count; count++)
        rank->threads[count].times =
            (struct cpu_times){.length_ns = run->ended_ns - run->began_ns,
                               .mpi_ns = totals->findings->per_rank[number].mpi_ns,
                               .user_ns = run->main_cpu_ns ? run->main_cpu_ns : run->cpu_ns,
                               .queued_ns = run->starved_ns,
                               .process_ns = run->cpu_ns};
}

/* How many CPUs the rank kept busy, on average. */
static double cpus_used(const struct rank_sums *rank)
{
    const struct cpu_times *times = &rank->threads[rank->thread_count - 1].times;

    return (double)times->process_ns / fmax((double)times->length_ns, 1);
}

/* The chief thread is the one with the most time in MPI and the most waiting to answer for. */
static struct own_time own_time_of(const struct findings *job, const struct rank_sums *rank)
{
    const struct thread_sums *chief = &rank->threads[rank->thread_count - 1];

    for (int i = 0; i < rank->thread_count; i++)
        if (rank->threads[i].involved_ns > chief->involved_ns)
            chief = &rank->threads[i];

    const struct cpu_times *times = &chief->times;
    const double length_ns = fmax((double)times->length_ns - (double)job->suspended_ns, 1);
    const double outside_ns = fmax((double)times->length_ns - (double)times->mpi_ns, 0);
    const double cpu_ns = (double)times->user_ns + (double)times->system_ns;
    const double queued = fmin(fmax((double)times->queued_ns / length_ns, 0), MOST_QUEUED);
    const double blocked_ns =
        fmin(fmax(length_ns - cpu_ns - (double)times->queued_ns, 0), outside_ns);
    const double helpers_ns = fmax(cpus_used(rank) * (double)times->length_ns - cpu_ns, 0);
    double helped_ns = helpers_ns;

    for (const struct thread_sums *at = rank->threads; at < rank->threads + rank->thread_count;
         at++)
        if (at != chief)
            helped_ns -= fmin((double)at->times.mpi_ns,
                              (double)at->times.user_ns + (double)at->times.system_ns);
    return (struct own_time){
        .all_ns = outside_ns,
        .system_ns = fmax((double)times->system_ns - (1 - queued) * (double)times->mpi_ns, 0),
        .blocked_ns = blocked_ns,
        .queued = queued,
        .ready = 1 - blocked_ns / length_ns,
        .helpers_ns = helpers_ns,
        .helped_ns = fmax(helped_ns, 0),
        .hindered = fmin(queued * length_ns / fmax(outside_ns, 1), 1)};
}

static int cpu_count(const struct record_run *run)
{
    int count = 0;

    for (size_t i = 0; i < sizeof run->cpus / sizeof *run->cpus; i++)
        count += __builtin_popcountll(run->cpus[i]);
    return count;
}

/* Each rank is taken to spread itself evenly over the CPUs that it may use. */
static void add_load(struct totals *totals, const struct rank_sums *rank)
{
    struct host_sums *host = rank->host;
    const float count = (float)cpu_count(rank->run);

    if (!host->cpus)
        host->cpus = wtimep_arena_array(totals->arena, MAX_CPUS, sizeof *host->cpus, NULL);
    for (int cpu = 0; host->cpus && cpu < MAX_CPUS; cpu++)
        if (may_use_cpu(rank->run, cpu)) {
            host->cpus[cpu].ranks += 1 / count;
            host->cpus[cpu].use += (float)cpus_used(rank) / count;
        }
}

static enum lateness_reason rival_of(const struct rank_sums *rank, struct own_time own)
{
    const float count = (float)cpu_count(rank->run);
    float ranks = 0, use = 0;

    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (may_use_cpu(rank->run, cpu)) {
            ranks += rank->host->cpus[cpu].ranks;
            use += rank->host->cpus[cpu].use;
        }
    if (ranks > 1.001F * count)
        return LATE_FOR_RANKS;

    /* Each of the threads is taken to get a CPU as often as the chief one does. */
    const double running = 1 - own.queued;

    return use > CROWDED * count * running && own.helpers_ns > running * own.all_ns / 4
               ? LATE_FOR_THREADS
               : LATE_FOR_CPU;
}

/* A reason counts by how much more of it the late rank has than the usual rank. A thread that is
 * blocked while its helpers do the extra work is late for that work. */
static void explain(const struct totals *totals, struct late_finding *late, struct own_time usual)
{
    const struct findings *job = totals->findings;
    const struct own_time own = own_time_of(job, &totals->ranks[late->rank]);
    /* Where all ranks lack their CPUs for a part of the time, any running takes this much longer.
     */
    const double slowdown = 1 / (1 - usual.queued);
    const double system_ns = slowdown * fmax(own.system_ns - usual.system_ns, 0);
    const double queued_ns = slowdown * fmax(own.queued - usual.hindered, 0) * own.all_ns;
    const double blocked_ns =
        fmax(own.blocked_ns - usual.blocked_ns - fmax(own.helped_ns - usual.helped_ns, 0), 0);
    const double most_ns = fmax(fmax(system_ns, queued_ns), blocked_ns);
    const double excess_ns = totals->ranks[late->rank].compared_compute_ns - usual.all_ns;
    const double caused_ns = (double)late->caused_ns / (job->present_ranks - 1);
    const double late_ns = fmax(usual.all_ns > 0 ? excess_ns : 0, caused_ns);

    late->computes_longer = excess_ns > caused_ns / 4;
    late->reason_ns = whole_ns(most_ns);
    if (job->is_brief)
        late->reason = LATE_FOR_UNKNOWN;
    else if (system_ns + queued_ns + blocked_ns < late_ns / 2)
        late->reason = LATE_FOR_WORK;
    else if (most_ns > fmax(system_ns, blocked_ns))
        late->reason = job->per_rank[late->rank].rival;
    else
        late->reason = system_ns > blocked_ns ? LATE_FOR_KERNEL : LATE_FOR_SLEEP;
}

/* Nobody may have waited for such a rank, but it would take the place of the late one. */
static void find_ranks_as_slow(struct totals *totals, double usual_ns)
{
    struct findings *job = totals->findings;
    const double worst_ns = totals->ranks[job->late[0].rank].compared_compute_ns;

    for (int i = 0; i < job->ranks && job->late[0].computes_longer; i++)
        job->per_rank[i].is_as_slow =
            !totals->ranks[i].late &&
            totals->ranks[i].compared_compute_ns > worst_ns - (worst_ns - usual_ns) / 4;
}

void wtimep_find_reasons(struct totals *totals)
{
    struct findings *job = totals->findings;
    const double others = job->present_ranks - (double)job->late_count;
    struct own_time usual = {0}; /* the mean of the ranks that are not late */

    for (int i = 0; i < job->ranks; i++)
        if (totals->ranks[i].run)
            add_load(totals, &totals->ranks[i]);
    for (int i = 0; i < job->ranks && !totals->arena->is_incomplete; i++) {
        const struct rank_sums *rank = &totals->ranks[i];

        if (!rank->run)
            continue;

        const struct own_time own = own_time_of(job, rank);

        job->per_rank[i].queued = own.queued;
        totals->ranks[i].queued_while_ready = own.queued > 0 ? own.queued / own.ready : 0;
        job->per_rank[i].rival = rival_of(rank, own);
        totals->sleeping_ranks += own.blocked_ns - own.helped_ns > own.all_ns / 2;
        if (rank->late)
            continue;
        usual.all_ns += rank->compared_compute_ns / others;
        usual.system_ns += own.system_ns / others;
        usual.blocked_ns += own.blocked_ns / others;
        usual.queued += own.queued / others;
        usual.helped_ns += own.helped_ns / others;
        usual.hindered +=
            (job->per_rank[i].rival == LATE_FOR_THREADS ? own.hindered : own.queued) / others;
    }
    for (size_t i = 0; i < job->late_count; i++)
        explain(totals, &job->late[i], usual);
    if (job->late_count)
        find_ranks_as_slow(totals, usual.all_ns);
}
