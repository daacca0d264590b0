#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "ranks.h"

enum { MAX_GROUPS = 64, NAME_WIDTH = 40, PLACE_WIDTH = 80, AWAITED_TOLD = 4 };

void wtimep_tell_hang(struct answer *answer, const struct findings *job)
{
    struct rank_list waiting = {0}, awaited = {0};
    const bool is_certain = job->hang == HANG_OF_SOME || job->hang == HANG_FOR_ABSENT;
    bool polls = false;

    if (!job->hang)
        return;
    for (size_t i = 0; i < job->open_call_count; i++) {
        const struct rank_finding *rank = &job->per_rank[job->open_calls[i].rank];

        if (!is_certain || rank->is_awaited || rank->is_held_up) {
            wtimep_ranks_add(&waiting, job->open_calls[i].rank);
            polls |= job->open_calls[i].is_polling;
        }
    }
    for (int rank = 0; job->hang != HANG_OF_SOME && rank < job->ranks; rank++)
        if (job->per_rank[rank].is_awaited)
            wtimep_ranks_add(&awaited, rank);

    const bool is_one = waiting.count == 1;
    const bool are_all = !is_one && awaited.count && waiting.count + awaited.count == job->ranks;
    struct label others = wtimep_ranks_label(&awaited);

    if (*others.text == 'R')
        *others.text = 'r';
    wtimep_say(answer, "%s %s %s", are_all ? "All" : wtimep_ranks_label(&waiting).text,
               is_one ? "waits" : "wait", is_certain ? "" : "in MPI, probably ");
    if (awaited.count)
        wtimep_say(answer, "for %s, which %s not in MPI", others.text,
                   awaited.count == 1 ? "is" : "are");
    else
        wtimep_say(answer, "for %s", is_one ? "itself" : "each other");
    wtimep_say(answer, "%s.\n", polls ? ", unless there is work between the polls" : "");
}

/* Ranks that were doing the same. */
struct group {
    struct rank_list ranks;
    struct open_call call; /* The function is NULL outside MPI. */
    struct label peers;    /* It is empty unless the whole group has the same. */
    int64_t max_ns;
};

static struct label peers_of(const struct open_call *call)
{
    struct label peers = {""};

    if (call->is_collective)
        return peers;
    for (int i = 0; i < call->awaited_count && i < AWAITED_TOLD; i++) {
        const struct awaited_peer message = call->awaited[i];

        if (message.rank < 0 && message.tag < 0)
            continue;
        peers = wtimep_label("%s%s %s%s", peers.text, *peers.text ? " or" : ", waiting for",
                             message.rank < 0 ? "some rank"
                                              : wtimep_label("rank %d", message.rank).text,
                             message.tag < 0 ? "" : wtimep_label(" (tag %d)", message.tag).text);
    }
    if (*peers.text && call->awaited_count > AWAITED_TOLD)
        return wtimep_label("%s or others", peers.text);
    /* An older record has only the numbers that the program gave. */
    if (!call->awaited_count && call->peer >= 0)
        return wtimep_label(", waiting for its communicator's rank %d%s", call->peer,
                            call->tag < 0 ? "" : wtimep_label(" (tag %d)", call->tag).text);
    return peers;
}

static bool is_at_same_call(const struct open_call *a, const struct open_call *b)
{
    if (!a->function || !b->function)
        return a->function == b->function;
    return strcmp(a->function, b->function) == 0 && a->site == b->site &&
           a->is_polling == b->is_polling;
}

/* Returns the new number of groups. */
static size_t join_group(struct group *groups, size_t count, const struct open_call *call,
                         bool by_peers)
{
    const struct label peers = peers_of(call);
    struct group *group = groups;

    while (group < groups + count && !(is_at_same_call(call, &group->call) &&
                                       (!by_peers || strcmp(peers.text, group->peers.text) == 0)))
        group++;
    if (group == groups + MAX_GROUPS)
        return count;
    if (group == groups + count)
        groups[count++] = (struct group){.call = *call, .peers = peers};
    if (strcmp(peers.text, group->peers.text) != 0)
        *group->peers.text = '\0';
    wtimep_ranks_add(&group->ranks, call->rank);
    group->call.for_ns = call->for_ns < group->call.for_ns ? call->for_ns : group->call.for_ns;
    group->max_ns = call->for_ns > group->max_ns ? call->for_ns : group->max_ns;
    return count;
}

static size_t group_ranks(struct group *groups, const struct findings *job, bool by_peers)
{
    size_t count = 0, next = 0;

    for (int number = 0; number < job->ranks; number++) {
        const struct rank_finding *rank = &job->per_rank[number];
        const struct open_call outside = {number, NULL, rank->outside_ns, .peer = -1};
        const size_t first = next;

        while (next < job->open_call_count && job->open_calls[next].rank == number)
            count = join_group(groups, count, &job->open_calls[next++], by_peers);
        if (next == first && rank->is_present && !rank->is_copy)
            count = join_group(groups, count, &outside, by_peers);
    }
    return count;
}

static int smallest_first(const void *left, const void *right)
{
    const struct rank_list *a = &((const struct group *)left)->ranks,
                           *b = &((const struct group *)right)->ranks;

    return a->count != b->count ? a->count - b->count : a->newest - b->newest;
}

static void tell_group(struct answer *answer, const struct group *group)
{
    const struct open_call *call = &group->call;
    const struct label least = wtimep_label_time(call->for_ns),
                       most = wtimep_label_time(group->max_ns);

    wtimep_say(answer, "%s had been %s %s for %s", wtimep_ranks_label(&group->ranks).text,
               !call->function    ? "outside"
               : call->is_polling ? "polling in"
                                  : "in",
               wtimep_label_name(call->function ? call->function : "MPI", NAME_WIDTH).text,
               least.text);
    if (strcmp(least.text, most.text) != 0)
        wtimep_say(answer, " to %s", most.text);
    if (call->site)
        wtimep_say(answer, " at %s", wtimep_label_place(call->site, PLACE_WIDTH).text);
    wtimep_say(answer, "%s.\n", group->peers.text);
}

static void tell_missing(struct answer *answer, const struct findings *job)
{
    struct rank_list missing = {0}, copies = {0};
    const struct rank_finding *oldest = NULL;

    for (int number = 0; number < job->ranks; number++) {
        const struct rank_finding *rank = &job->per_rank[number];

        if (!rank->is_present || rank->is_copy)
            wtimep_ranks_add(rank->is_copy ? &copies : &missing, number);
        if (rank->is_copy && (!oldest || rank->run_ns < oldest->run_ns))
            oldest = rank;
    }
    if (missing.count)
        wtimep_say(answer, "%s had no record among those merged.\n",
                   wtimep_ranks_label(&missing).text);
    if (oldest)
        wtimep_say(answer, "%s left only a copy from %s into the run, about %lld s ago.\n",
                   wtimep_ranks_label(&copies).text, wtimep_label_time(oldest->run_ns).text,
                   (long long)oldest->copy_age_s);
    if (job->copies == job->present_ranks)
        wtimep_say(answer,
                   "The figures end there: a rank that has hung since then makes no new copy.\n");
    else if (missing.count || copies.count)
        wtimep_say(answer, "Such a rank crashed, was killed outright, or had yet to end.\n");
}

/* Only the reasons for an exit and for MPI_Abort speak of the program. A signal usually comes to
 * all ranks at once. */
static void tell_first_ending(struct answer *answer, const struct findings *job)
{
    if (job->ranks == 1 || strncmp(job->partial, "the program ", strlen("the program ")) != 0)
        return;
    for (int number = 0; number < job->ranks; number++)
        if (job->per_rank[number].is_present &&
            job->per_rank[number].ending_ns == job->first_ending_ns) {
            wtimep_say(answer, "Rank %d %s.\n", number,
                       strstr(job->partial, "MPI_Abort") ? "called MPI_Abort"
                                                         : "was the first to exit");
            return;
        }
}

/* The smallest groups come first, since the odd one out is what explains a hang. */
void wtimep_tell_ending(struct answer *answer, const struct findings *job, size_t most)
{
    struct group groups[MAX_GROUPS];
    size_t count = group_ranks(groups, job, true);

    if (count > most)
        count = group_ranks(groups, job, false);
    qsort(groups, count, sizeof *groups, smallest_first);
    tell_first_ending(answer, job);
    tell_missing(answer, job);
    for (size_t i = 0; i < count; i++)
        if (i < most - 1 || i == count - 1)
            tell_group(answer, &groups[i]);
    if (count > most)
        wtimep_say(answer, "Ranks were in other calls too, which a JSON report lists.\n");
}
