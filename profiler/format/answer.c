#include "private_config.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "hang.h"
#include "ranks.h"

enum {
    NOTABLE_PART = 10, /* the answer mentions what is more than this part of its whole */
    LATE_RANKS_TOLD = 2,
    GROUPS_TOLD = 6,
    NAME_WIDTH = 40,
    PLACE_WIDTH = 120
};

#define say wtimep_say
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
    say(answer, "%d rank%s", job->ranks, job->ranks == 1 ? "" : "s");
    if (job->hosts > 1)
        say(answer, " on %d hosts", job->hosts);
    say(answer, " ran for %s%s", job->copies ? "at least " : "", TIME(job->wall_ns));
    if (job->paused_ns > 0)
        say(answer, ", not counting %s that MPI_Pcontrol switched off", TIME(job->paused_ns));
    if (job->is_balanced && job->ranks > 1 && !job->partial)
        say(answer, ". The program is balanced: no rank holds up the others");
    else if (!job->partial && !job->naps &&
             (job->late_count || job->caused_ns > job->wait_ns / 2) &&
             job->balanced_ns < job->wall_ns)
        say(answer, ". With the waiting balanced away, that would be about %s",
            TIME(job->balanced_ns));
    say(answer, ".\n");
}

static void tell_reason(struct answer *answer, const struct findings *job,
                        const struct late_finding *late)
{
    static const char *const rivals[] = {[LATE_FOR_CPU] = "Another process",
                                         [LATE_FOR_RANKS] = "Other ranks",
                                         [LATE_FOR_THREADS] = "Its own threads"};
    const struct rank_finding *rank = &job->per_rank[late->rank];

    if (late->reason == LATE_FOR_WORK)
        say(answer, "It had its CPU, so it has more work or a slower core.");
    else if (late->reason == LATE_FOR_SLEEP)
        say(answer, "Outside MPI it mostly slept or was blocked, as by file I/O.");
    else
        say(answer, "%s kept it off CPU%s %s for %s of the run.", rivals[late->reason],
            strpbrk(NAME(rank->cpus), ",-") ? "s" : "", NAME(rank->cpus),
            PERCENT(rank->starved_ns, rank->run_ns));
}

static void tell_late_rank(struct answer *answer, const struct findings *job,
                           const struct late_finding *late)
{
    say(answer, "Rank %d on %s causes %s of the waiting", late->rank,
        NAME(job->per_rank[late->rank].host), PERCENT(late->caused_ns, job->wait_ns));
    if (late->site)
        say(answer, ", computing before %s %s %s", NAME(late->site->function),
            late->site->symbol ? "in" : "at", wtimep_label_place(late->site, PLACE_WIDTH).text);
    say(answer, ".\n");
    tell_reason(answer, job, late);
    if (late->is_late_throughout)
        say(answer, " It is late throughout the run.\n");
    else if (late->from_ns == 0)
        say(answer, " It is late in the first %s.\n", TIME(late->until_ns));
    else
        say(answer, " It is late from %s to %s.\n", TIME(late->from_ns), TIME(late->until_ns));
}

/* A host can be late even though none of its ranks stands out. */
static void tell_late_host(struct answer *answer, const struct findings *job)
{
    struct rank_list ranks = {0};
    double caused_ns = 0;

    for (int i = 0; i < job->ranks; i++) {
        if (job->per_rank[i].host && strcmp(job->per_rank[i].host, job->late_host) == 0) {
            wtimep_ranks_add(&ranks, i);
            caused_ns += (double)job->per_rank[i].caused_ns;
        }
    }
    say(answer, "%s, which are all those on %s, cause %s of the waiting: look at that host.\n",
        wtimep_ranks_label(&ranks).text, NAME(job->late_host), PERCENT(caused_ns, job->wait_ns));
}

static void tell_late_ranks(struct answer *answer, const struct findings *job)
{
    const bool are_many = job->late_count > LATE_RANKS_TOLD;

    if (job->late_host) {
        tell_late_host(answer, job);
    } else if (are_many) {
        const struct rank_list late = wtimep_ranks_late(job);
        double caused_ns = 0;

        for (size_t i = 0; i < job->late_count; i++)
            caused_ns += (double)job->late[i].caused_ns;
        say(answer, "%s cause %s of the waiting.\n", wtimep_ranks_label(&late).text,
            PERCENT(caused_ns, job->wait_ns));
    }
    /* Of many late ranks, the worst serves as the example. */
    for (size_t i = 0; i < (are_many ? 1 : job->late_count); i++)
        tell_late_rank(answer, job, &job->late[i]);
}

/* Why a program that is not balanced has no late rank. */
static const char *why_nobody(const struct findings *job)
{
    if (job->naps)
        return "No rank is named: the ranks poll and sleep, and time asleep is not seen as "
               "waiting.";
    if (job->unsplit_ns > job->mpi_ns / 2)
        return "No rank is named: in most of the time in MPI, waiting could not be measured.";
    if (job->serialized_ns > job->wait_ns / 2)
        return "No rank is to blame: the work is serialized, so try to overlap it.";
    if (job->caused_ns > job->wait_ns / 2)
        return "No one rank is to blame: the waiting is spread, with now one late and now another.";
    if (job->transfer_ns > job->mpi_ns / 2)
        return "No rank is to blame: most of the time in MPI goes to moving data.";
    return "No rank is named: most of the time in MPI could not be traced to a cause.";
}

static void tell_other_waiting(struct answer *answer, const struct findings *job)
{
    /* In a job that hangs, somebody may well be to blame. */
    if (!job->late_count && !job->late_host && !job->partial && job->ranks > 1 && job->mpi_ns > 0)
        say(answer, "%s\n", why_nobody(job));
    if (job->serialized_ns > job->wait_ns / NOTABLE_PART)
        say(answer, "In %s of the waiting the ranks take turns, which no balancing would cure.\n",
            PERCENT(job->serialized_ns, job->wait_ns));
}

static void tell_shared_cpus(struct answer *answer, const struct findings *job)
{
    struct rank_list sharing = {0};

    for (int rank = 0; rank < job->ranks; rank++)
        if (job->per_rank[rank].shares_cpus)
            wtimep_ranks_add(&sharing, rank);
    if (sharing.count)
        say(answer, "%s had to share CPUs, since there are more ranks than CPUs for them.\n",
            wtimep_ranks_label(&sharing).text);
}

static void tell_time_in_mpi(struct answer *answer, const struct findings *job)
{
    const int64_t all_ns = job->rank_time_ns;
    const struct call_finding *most = job->calls;

    say(answer,
        "MPI took %s of the ranks' time: %s waiting (%s, standard error %s) and %s transfer.",
        PERCENT(job->mpi_ns, all_ns), PERCENT(job->wait_ns, all_ns), TIME(job->wait_ns),
        TIME(job->error_ns), PERCENT(job->transfer_ns, all_ns));
    for (size_t i = 1; i < job->call_count; i++)
        most = job->calls[i].unsplit_ns > most->unsplit_ns ? &job->calls[i] : most;
    if (job->call_count && job->unsplit_ns > job->mpi_ns / NOTABLE_PART)
        say(answer, " The other %s, mostly in %s, could not be split into the two.",
            PERCENT(job->unsplit_ns, all_ns), NAME(most->name));
    say(answer, "\n");
    if (job->present_ranks == job->ranks && job->parallel >= 0)
        say(answer,
            "Parallel efficiency is %s: load balance %s times communication efficiency %s.\n",
            PERCENT(job->parallel, 1), PERCENT(job->load_balance, 1),
            PERCENT(job->communication, 1));
    if (job->clock_bound_ns > 0)
        say(answer, "The clock's error is at most %s on any rank.\n", TIME(job->clock_bound_ns));
}

void wtimep_answer(struct answer *answer, const struct findings *job, const char *lookup_note)
{
    wtimep_tell_hang(answer, job);
    tell_run(answer, job);
    if (job->partial)
        wtimep_tell_ending(answer, job, job->has_no_shares ? 2 * GROUPS_TOLD : GROUPS_TOLD);
    if (!job->has_no_shares) {
        tell_late_ranks(answer, job);
        if (!job->is_balanced)
            tell_other_waiting(answer, job);
        tell_shared_cpus(answer, job);
        tell_time_in_mpi(answer, job);
    }
    if (lookup_note)
        say(answer, "%s\n", lookup_note);
}
