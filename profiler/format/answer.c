#include "private_config.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "ranks.h"

enum {
    NOTABLE_PART = 10, /* an error is told if it is more than this part of its figure */
    LATE_RANKS_TOLD = 2,
    GROUPS_TOLD = 6,
    NAME_WIDTH = 40,
    PLACE_WIDTH = 120
};

#define TIME(ns) wtimep_label_time(ns).text
#define PERCENT(part, whole) wtimep_label_percent((double)(part), (double)(whole)).text
#define NAME(name) wtimep_label_name((name) ? (name) : "", NAME_WIDTH).text

void wtimep_say(struct answer *answer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(answer->text + answer->length, sizeof answer->text - answer->length, format,
              arguments);
    va_end(arguments);
    answer->length += strlen(answer->text + answer->length);
}

static void tell_run(struct answer *answer, const struct findings *job)
{
    wtimep_say(answer, "%d rank%s", job->ranks, job->ranks == 1 ? "" : "s");
    if (job->hosts > 1)
        wtimep_say(answer, " on %d hosts", job->hosts);
    wtimep_say(answer, " ran for %s%s", job->copies ? "at least " : "", TIME(job->compared_ns));
    if (job->paused_ns > 0)
        wtimep_say(answer, ", not counting %s in which MPI_Pcontrol had a rank switched off",
                   TIME(job->paused_ns));
    if (job->suspended_ns > 0)
        wtimep_say(answer, ", %s %s in which all stood still, as a suspended job does",
                   job->paused_ns > 0 ? "nor" : "not counting", TIME(job->suspended_ns));
    wtimep_say(answer, ".");
}

static void tell_rival(struct answer *answer, const struct rank_finding *rank)
{
    static const char *const rivals[] = {[LATE_FOR_CPU] = "Another process",
                                         [LATE_FOR_RANKS] = "Other ranks",
                                         [LATE_FOR_THREADS] = "Its own threads"};

    wtimep_say(answer, "%s kept it off CPU%s %s for %s of the run.", rivals[rank->rival],
               strpbrk(NAME(rank->cpus), ",-") ? "s" : "", NAME(rank->cpus),
               PERCENT(rank->queued, 1));
}

static void tell_reason(struct answer *answer, const struct findings *job,
                        const struct late_finding *late)
{
    if (late->reason == LATE_FOR_WORK)
        wtimep_say(answer, late->computes_longer ? "It has more work or a slower core."
                                                 : "In all, it has no more work than the others.");
    else if (late->reason == LATE_FOR_SLEEP)
        wtimep_say(answer, "It was blocked %s longer than the others, as by I/O or a sleep.",
                   TIME(late->reason_ns));
    else if (late->reason == LATE_FOR_KERNEL)
        wtimep_say(answer, "It was in the kernel %s longer than the others, as for I/O.",
                   TIME(late->reason_ns));
    else if (late->reason == LATE_FOR_UNKNOWN)
        wtimep_say(answer, "The run is too short to tell why.");
    else
        tell_rival(answer, &job->per_rank[late->rank]);
}

static bool is_minor(const struct findings *job, enum loss loss)
{
    return job->losses[loss] < MINOR_LOSS;
}

static const char *name_of_waiting(const struct findings *job)
{
    return is_minor(job, LOSS_IMBALANCE) ? "this minor waiting" : "the waiting";
}

static void tell_late_rank(struct answer *answer, const struct findings *job,
                           const struct late_finding *late)
{
    wtimep_say(answer, "Rank %d on %s causes %s of %s", late->rank,
               NAME(job->per_rank[late->rank].host), PERCENT(late->caused_ns, job->wait_ns),
               name_of_waiting(job));
    if (late->site)
        wtimep_say(answer, ", computing before %s %s %s", NAME(late->site->function),
                   late->site->symbol ? "in" : "at",
                   wtimep_label_place(late->site, PLACE_WIDTH).text);
    wtimep_say(answer, ".\n");
    if (is_minor(job, LOSS_IMBALANCE))
        return;
    tell_reason(answer, job, late);
    if (late->is_late_throughout)
        wtimep_say(answer, " It is late throughout the run.\n");
    else if (late->from_ns == 0)
        wtimep_say(answer, " It is waited for mostly in the first %s.\n", TIME(late->until_ns));
    else
        wtimep_say(answer, " It is waited for mostly from %s to %s.\n", TIME(late->from_ns),
                   TIME(late->until_ns));
}

/* A host can be late even though none of its ranks stands out. */
static void tell_late_ranks(struct answer *answer, const struct findings *job)
{
    const bool are_many = job->late_count > LATE_RANKS_TOLD;
    struct rank_list late = {0}, as_slow = {0};
    double caused_ns = 0;

    for (int i = 0; i < job->ranks; i++) {
        const struct rank_finding *rank = &job->per_rank[i];

        if (job->late_host ? rank->host && strcmp(rank->host, job->late_host) == 0
                           : rank->is_late) {
            wtimep_ranks_add(&late, i);
            caused_ns += (double)rank->caused_ns;
        } else if (rank->is_as_slow) {
            wtimep_ranks_add(&as_slow, i);
        }
    }
    if (job->late_host)
        wtimep_say(answer, "%s, which are all those on %s, cause %s of %s: look at that host.\n",
                   wtimep_ranks_label(&late).text, NAME(job->late_host),
                   PERCENT(caused_ns, job->wait_ns), name_of_waiting(job));
    else if (are_many)
        wtimep_say(answer, "%s cause %s of %s.\n", wtimep_ranks_label(&late).text,
                   PERCENT(caused_ns, job->wait_ns), name_of_waiting(job));
    /* Of many late ranks, the worst serves as the example. */
    for (size_t i = 0; i < (are_many ? 1 : job->late_count); i++)
        tell_late_rank(answer, job, &job->late[i]);
    if (as_slow.count && !is_minor(job, LOSS_IMBALANCE))
        wtimep_say(answer, "%s computed about as long as rank %d, and would be waited for next.\n",
                   wtimep_ranks_label(&as_slow).text, job->late[0].rank);
}

/* If most ranks are equally slow, none of them stands out, but the others do. */
static void tell_spread(struct answer *answer, const struct findings *job)
{
    struct rank_list idle = {0};
    double mean_ns = 0;

    for (int i = 0; i < job->ranks; i++)
        mean_ns += (double)job->per_rank[i].wait_ns / job->present_ranks;
    for (int i = 0; i < job->ranks; i++)
        if ((double)job->per_rank[i].wait_ns > mean_ns)
            wtimep_ranks_add(&idle, i);
    if (idle.count && job->load_balance < 1 - MINOR_LOSS)
        wtimep_say(answer,
                   "No one rank is to blame. %s computed less than the others, and waited.\n",
                   wtimep_ranks_label(&idle).text);
    else
        wtimep_say(
            answer,
            "No one rank is to blame: the waiting is spread, with now one late and now another.\n");
}

static void tell_lack_of_cpu(struct answer *answer, const struct findings *job)
{
    const struct rank_finding *worst = &job->per_rank[job->most_queued_rank];

    wtimep_say(answer, "Rank %d on %s waited longest. ", job->most_queued_rank, NAME(worst->host));
    tell_rival(answer, worst);
    wtimep_say(answer, worst->rival == LATE_FOR_CPU ? "\n" : " Check the binding.\n");
}

static void tell_loss(struct answer *answer, const struct findings *job, enum loss loss)
{
    static const char *const names[] = {[LOSS_IMBALANCE] = "Load imbalance",
                                        [LOSS_CPU] = "Waiting for a CPU",
                                        [LOSS_SMALL_MESSAGES] = "The latency of small messages",
                                        [LOSS_TRANSFER] = "Moving data",
                                        [LOSS_SERIALIZED] = "Serialized work",
                                        [LOSS_UNKNOWN] = "Time in MPI with no known cause"};

    wtimep_say(answer, "%s %s %s", names[loss], is_minor(job, loss) ? "is minor, at" : "costs",
               PERCENT(job->losses[loss], 1));
    if (loss == LOSS_SMALL_MESSAGES || loss == LOSS_TRANSFER)
        wtimep_say(answer, ", mostly in %s", NAME(job->transfer_function));
    if (loss == LOSS_SMALL_MESSAGES && job->small_bytes > 0)
        wtimep_say(answer, ", with about %s each", wtimep_label_bytes(job->small_bytes).text);
    if (loss == LOSS_SERIALIZED)
        wtimep_say(answer, ": the ranks take turns");
    if (loss == LOSS_IMBALANCE && !is_minor(job, loss))
        wtimep_say(answer, ": without it, about %s",
                   TIME((int64_t)((1 - job->losses[loss]) * (double)job->compared_ns)));
    wtimep_say(answer, ".\n");
    if (loss == LOSS_IMBALANCE && (job->late_count || job->late_host))
        tell_late_ranks(answer, job);
    else if (loss == LOSS_IMBALANCE && !is_minor(job, loss))
        tell_spread(answer, job);
    else if (loss == LOSS_CPU && !is_minor(job, loss))
        tell_lack_of_cpu(answer, job);
}

static bool is_too_short(const struct findings *job)
{
    return job->parallel < 0 || (job->is_brief && job->ranks > 1 && !job->late_count);
}

/* This ends the first line, with the largest loss if there is one to speak of. */
static void tell_losses(struct answer *answer, const struct findings *job)
{
    if (is_too_short(job)) {
        wtimep_say(answer, " That is too short to compare the ranks.\n");
    } else if (job->naps) {
        wtimep_say(answer, " The ranks poll and sleep, and time asleep is not seen as waiting.\n");
    } else if (job->is_balanced) {
        wtimep_say(answer, job->ranks > 1
                               ? " The program is balanced: no rank holds up the others.\n"
                               : "\n");
    } else {
        wtimep_say(answer, " ");
        tell_loss(answer, job, job->largest_loss);
        for (enum loss loss = 0; loss < LOSSES; loss++)
            if (loss != job->largest_loss &&
                (!is_minor(job, loss) ||
                 (loss == LOSS_IMBALANCE && (job->late_count || job->late_host))))
                tell_loss(answer, job, loss);
    }
}

static void tell_time_in_mpi(struct answer *answer, const struct findings *job)
{
    const double mpi_ns = (double)(job->mpi_ns - job->left_out_ns);
    const double run_ns = job->mpi_share > 0 ? mpi_ns / job->mpi_share : 0;
    const bool waits = (double)job->wait_ns >= MINOR_LOSS * run_ns && job->call_count;
    const struct call_finding *most = job->calls;

    wtimep_say(answer, "MPI took %s of the run: %s waiting", PERCENT(job->mpi_share, 1),
               PERCENT(job->wait_ns, run_ns));
    if (waits && job->error_ns > job->wait_ns / NOTABLE_PART)
        wtimep_say(answer, " (standard error %s)", PERCENT(job->error_ns, run_ns));
    wtimep_say(answer, " and %s transfer.", PERCENT(job->transfer_ns, run_ns));
    for (size_t i = 1; i < job->call_count; i++)
        most = job->calls[i].unsplit_ns > most->unsplit_ns ? &job->calls[i] : most;
    if (job->call_count && (double)(job->unsplit_ns - job->left_out_ns) > run_ns / 100)
        wtimep_say(answer, " The rest, mostly in %s, could not be split.", NAME(most->name));
    wtimep_say(answer, "\n");
    if (job->left_out_ns > job->mpi_ns / NOTABLE_PART && !job->paused_ns && !job->suspended_ns)
        wtimep_say(answer, "That leaves out %s in threads that only listen for messages.\n",
                   TIME(job->left_out_ns));
    if (job->present_ranks == job->ranks && !is_too_short(job))
        wtimep_say(
            answer,
            "Parallel efficiency is %s, leaving threads out: load balance %s times communication "
            "%s.\n",
            PERCENT(job->parallel, 1), PERCENT(job->load_balance, 1),
            PERCENT(job->communication, 1));
    if (waits && job->hosts > 1 &&
        (double)job->clock_bound_ns * (double)job->calls->count > (double)job->calls->total_ns)
        wtimep_say(answer,
                   "The clock's error, of at most %s, may exceed the length of the calls.\n",
                   TIME(job->clock_bound_ns));
}

void wtimep_answer(struct answer *answer, const struct findings *job)
{
    wtimep_tell_hang(answer, job);
    tell_run(answer, job);
    if (job->partial) {
        wtimep_say(answer, "\n");
        wtimep_tell_ending(answer, job, job->has_no_shares ? 2 * GROUPS_TOLD : GROUPS_TOLD);
        if (!job->has_no_shares)
            tell_late_ranks(answer, job);
    } else {
        tell_losses(answer, job);
    }
    if (!job->has_no_shares && (job->copies || job->parallel >= 0))
        tell_time_in_mpi(answer, job);
    if (job->lookup_note)
        wtimep_say(answer, "%s\n", job->lookup_note);
}
