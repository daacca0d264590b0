/* How much of the run each kind of loss takes, and so what the report opens with. */
#include "private_config.h"

#include <math.h>
#include <string.h>

#include "totals.h"

enum {
    SMALL_BYTES = 1024,     /* on any network, such a message takes little more than an empty one */
    MAX_LATENCY_NS = 100000 /* a small message that takes longer is slow for another reason */
};

/* Two ranks that share a CPU lack it for half of the run, and may spend all of the run in MPI for
 * that reason alone. So such a lack explains any loss up to twice its size, and a margin. */
#define EXPLAINED_BY_SHARING 2.5

/* Which loss the call's transfer is, and the size of its messages, or -1. A collective is judged by
 * its size class with the most time, and any other call by the job's point-to-point traffic. */
static enum loss loss_of(const struct totals *totals, const struct call_finding *call,
                         int64_t *bytes)
{
    int64_t count = totals->messages, ns = call->transfer_ns, most_ns = 0;

    *bytes = count && !strstr(call->name, "_File") ? totals->bytes / count : -1;
    for (size_t i = 0; i < call->size_count; i++) {
        const struct size_finding *size = &call->sizes[i];

        if (size->total_ns - size->wait_ns >= most_ns) {
            ns = most_ns = size->total_ns - size->wait_ns;
            count = size->count;
            *bytes = size->max_bytes;
        }
    }
    if (*bytes < 0 || *bytes > SMALL_BYTES)
        return LOSS_TRANSFER;
    if (ns / MAX_LATENCY_NS < count)
        return LOSS_SMALL_MESSAGES;
    return call->size_count ? LOSS_UNKNOWN : LOSS_TRANSFER;
}

/* A rank loses nothing by lacking its CPU while it waits for another's computing. If no rank is
 * late, the lack is taken to be spread evenly over the time in which the rank was not blocked. If
 * it is why a rank is late, it is told as the reason for the imbalance. */
static double lack_of_cpu(const struct totals *totals)
{
    struct findings *job = totals->findings;
    const double caused =
        (double)(job->caused_ns + job->serialized_ns) / fmax((double)job->wait_ns, 1);
    double sum = 0, most = 0;

    for (int i = 0; i < job->ranks; i++) {
        const struct rank_finding *rank = &job->per_rank[i];
        const struct late_finding *late = totals->ranks[i].late;
        const double waiting = (double)rank->wait_ns / fmax((double)rank->run_ns, 1);
        const double harmless =
            job->late_count ? waiting : caused * waiting * totals->ranks[i].queued_while_ready;
        const double lack = late && late->reason == rank->rival ? 0 : rank->queued - harmless;

        sum += fmax(lack, 0);
        if (lack > most) {
            most = lack;
            job->most_queued_rank = i;
        }
    }
    return sum / job->present_ranks;
}

/* Whether the most frequent call is a poll. */
static bool mostly_polls(const struct findings *job)
{
    const struct call_finding *most = job->calls;

    for (size_t i = 1; i < job->call_count; i++)
        most = job->calls[i].count > most->count ? &job->calls[i] : most;
    return job->call_count && (strstr(most->name, "_Test") || strstr(most->name, "_Iprobe") ||
                               strstr(most->name, "_Improbe"));
}

/* Small messages never come quite on time, so some waiting is a part of their cost. */
static void split_time_in_mpi(const struct totals *totals, bool has_culprit)
{
    struct findings *job = totals->findings;
    const double scale = job->mpi_share / fmax((double)(job->mpi_ns - job->left_out_ns), 1);
    const struct call_finding *most = NULL;
    double jitter_ns = 0, unexplained_ns = 0;
    int64_t bytes;

    for (const struct call_finding *call = job->calls; call < job->calls + job->call_count; call++)
        if (loss_of(totals, call, &bytes) == LOSS_UNKNOWN)
            unexplained_ns += (double)call->transfer_ns;
        else if (!most || call->transfer_ns > most->transfer_ns)
            most = call;

    const enum loss loss = most ? loss_of(totals, most, &job->small_bytes) : LOSS_TRANSFER;

    job->transfer_function = most ? most->name : NULL;
    if (loss == LOSS_SMALL_MESSAGES && !has_culprit && most->wait_ns / 2 < most->transfer_ns)
        jitter_ns = (double)most->wait_ns;

    const double wait_scale = scale * (1 - jitter_ns / fmax((double)job->wait_ns, 1));

    job->losses[loss] = scale * ((double)job->transfer_ns - unexplained_ns + jitter_ns);
    job->losses[LOSS_IMBALANCE] = wait_scale * (double)job->caused_ns;
    job->losses[LOSS_SERIALIZED] = wait_scale * (double)job->serialized_ns;
    job->losses[LOSS_UNKNOWN] =
        wait_scale * (double)(job->wait_ns - job->caused_ns - job->serialized_ns) +
        scale * ((double)(job->unsplit_ns - job->left_out_ns) + unexplained_ns);
}

/* Time without a CPU lengthens the calls too, and must not count twice. */
static void discount_lack_of_cpu(struct findings *job, bool has_culprit)
{
    const double lack = job->losses[LOSS_CPU];
    const bool is_shared = job->per_rank[job->most_queued_rank].rival == LATE_FOR_RANKS;

    for (enum loss loss = 0; loss < LOSSES; loss++)
        if (loss != LOSS_CPU && !(loss == LOSS_IMBALANCE && has_culprit))
            job->losses[loss] *=
                is_shared && job->losses[loss] < EXPLAINED_BY_SHARING * lack ? 0 : 1 - lack;
}

void wtimep_weigh_losses(struct totals *totals)
{
    struct findings *job = totals->findings;
    double *losses = job->losses;
    const bool has_culprit = job->late_count || job->late_host;

    split_time_in_mpi(totals, has_culprit);
    losses[LOSS_CPU] = job->is_brief ? 0 : lack_of_cpu(totals);

    const double not_transfer =
        job->mpi_share - losses[LOSS_TRANSFER] - losses[LOSS_SMALL_MESSAGES];

    if (losses[LOSS_CPU] >= MINOR_LOSS)
        discount_lack_of_cpu(job, has_culprit);
    for (enum loss loss = 0; loss < LOSSES; loss++)
        if (losses[loss] > losses[job->largest_loss])
            job->largest_loss = loss;

    const bool seems_balanced = !has_culprit && losses[job->largest_loss] < MINOR_LOSS &&
                                not_transfer < MINOR_LOSS && job->load_balance > 1 - MINOR_LOSS;

    job->naps =
        seems_balanced && 2 * totals->sleeping_ranks >= job->present_ranks && mostly_polls(job);
    job->is_balanced = seems_balanced && !job->naps;
}
