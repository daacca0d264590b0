#include "private_config.h"

#include <string.h>
#include <time.h>

#include "excerpt.h"
#include "hang.h"
#include "record/open_call.h"
#include "regions/ending.h"
#include "sites.h"

enum {
    SECOND_NS = 1000000000,
    STALL_NS = SECOND_NS / 2, /* A rank has stalled if none of its calls has ended for this long. */
    NOTABLE_PART = 10,
    SWEEPS = 32
};

_Static_assert((int)MAX_AWAITED <= MAX_AWAITED_PEERS, "the findings have room for all");

/* The block that follows the lane at `cursor`. NULL if there is no sound one. */
static const struct record_open_call *stored_call(const struct record *record, size_t cursor)
{
    if (cursor + 1 == record->block_count)
        return NULL;

    const struct block *block = &record->blocks[cursor + 1],
                       *names = record_find(record, BLOCK_NAMES);
    const struct record_open_call *call = block->bytes;
    const bool is_sound = block->kind == BLOCK_OPEN_CALL && block->size == sizeof *call &&
                          call->since_ns >= -MAX_AMOUNT && call->since_ns <= MAX_AMOUNT &&
                          site_is_sound(&call->site, names) &&
                          site_is_sound(&call->context.caller, names);

    return is_sound ? call : NULL;
}

/* Ranks that wait at one place share its site, so that it is looked up only once. The search goes
 * backwards, and so passes each call at most once for each place. */
static void give_site(struct findings *job, struct open_call *call,
                      const struct record_open_call *stored, const char *names)
{
    call->site_key = wtimep_site_key(&stored->site, names);
    for (size_t i = job->open_call_count; i > 0 && !call->site; i--)
        if (job->open_calls[i - 1].site_key == call->site_key)
            call->site = job->open_calls[i - 1].site;
    if (!call->site && (call->site = wtimep_arena_allocate(&job->arena, sizeof *call->site))) {
        wtimep_describe_site(call->site, &stored->site, stored->context, names, &job->arena);
        call->is_first_at_site = true;
    }
}

/* The array doubles whenever its count is a power of two. */
static void append(struct findings *job, struct open_call call)
{
    const size_t count = job->open_call_count;

    if (!(count & (count - 1))) {
        struct open_call *calls = wtimep_arena_allocate(&job->arena, (2 * count + 1) * sizeof call);

        if (!calls)
            return;
        job->open_calls = count ? memcpy(calls, job->open_calls, count * sizeof call) : calls;
    }
    job->open_calls[job->open_call_count++] = call;
}

static struct open_call open_call_of(struct findings *job, const struct record *record,
                                     const struct record_lane *lane,
                                     const struct record_open_call *stored, int64_t for_ns)
{
    struct open_call call = {record->process->rank, wtimep_keep_name(lane->function, &job->arena),
                             for_ns, lane->peer, .tag = lane->tag};

    if (stored) {
        call.is_polling = stored->is_polling;
        call.is_collective = stored->is_collective;
        call.is_sure = stored->is_collective ? stored->needs_all : stored->awaited_count > 0;
        if (stored->site.object || stored->site.file)
            give_site(job, &call, stored, record_find(record, BLOCK_NAMES)->bytes);
        /* A loop may poll with several functions, and the site is that of one of them. */
        if (call.site && *call.site->function)
            call.function = call.site->function;
        for (int i = 0; i < stored->awaited_count && i < MAX_AWAITED; i++)
            if (stored->awaited[i].rank < job->ranks)
                call.awaited[call.awaited_count++] =
                    (struct awaited_peer){stored->awaited[i].rank, stored->awaited[i].tag};
    }
    return call;
}

/* Where several threads may call MPI at once, one that is outside it may yet release the others. */
static void add_open_calls(struct findings *job, const struct record *record,
                           const struct record_run *run)
{
    struct rank_finding *rank = &job->per_rank[record->process->rank];
    int64_t latest_ns = run->began_ns;
    int lanes = 0, waiting = 0;
    struct lane_blocks lane;

    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane); lanes++) {
        const struct record_open_call *stored = stored_call(record, cursor);
        const bool is_open = stored || lane_is_in_call(lane.header);
        const int64_t since_ns = stored    ? stored->since_ns
                                 : is_open ? lane.header->entry_ns
                                           : lane.header->exit_ns;
        const int64_t for_ns = run->ended_ns > since_ns ? run->ended_ns - since_ns : 0;

        if (is_open)
            append(job, open_call_of(job, record, lane.header, stored, for_ns));
        waiting += is_open;
        latest_ns = since_ns > latest_ns ? since_ns : latest_ns;
    }
    rank->outside_ns = waiting || latest_ns > run->ended_ns ? 0 : run->ended_ns - latest_ns;
    rank->is_stalled = run->ended_ns - latest_ns >= STALL_NS &&
                       (!waiting || waiting == lanes || !run->is_threaded);
}

/* The job's reason is that of the rank which ended first, since a launcher then kills the others. A
 * copy says nothing of where its rank was later, or of when it ended. */
void wtimep_add_ending(struct findings *job, const struct record *record)
{
    const struct record_process *process = record->process;
    const struct record_run *run = record_find(record, BLOCK_RUN)->bytes;
    struct rank_finding *rank = &job->per_rank[process->rank];
    const int64_t run_ns = run->ended_ns - run->began_ns;

    rank->ending_ns = run_ns;
    rank->is_copy = strcmp(process->partial, PARTIAL_COPY) == 0;
    if (*process->partial && (!job->partial || (!rank->is_copy && run_ns < job->first_ending_ns))) {
        job->partial = wtimep_keep_name(process->partial, &job->arena);
        job->first_ending_ns = rank->is_copy ? INT64_MAX : run_ns;
    }
    if (!rank->is_copy) {
        add_open_calls(job, record, run);
        return;
    }

    const int64_t copied_s = run_ns / SECOND_NS, now_s = time(NULL);

    job->copies++;
    if (process->date_s > 0 && process->date_s < now_s - copied_s)
        rank->copy_age_s = now_s - copied_s - process->date_s;
}

/* The rank that a stalled rank waits for, if that is only one. Otherwise NO_RANK, and also for a
 * collective, whose members may all be in it. */
static int sole_peer(const struct rank_finding *rank, const struct open_call *call)
{
    int peer = rank->is_stalled && call->awaited_count && !call->is_collective
                   ? call->awaited[0].rank
                   : NO_RANK;

    for (int i = 1; i < call->awaited_count; i++)
        peer = call->awaited[i].rank == peer ? peer : NO_RANK;
    return peer < 0 ? NO_RANK : peer;
}

/* Marks the ranks on a cycle, and returns whether there is one. Of several peers, MPI does not tell
 * which a call still needs, so only a sole peer is followed. Each walk numbers the ranks that it
 * passes, and has found a cycle if it ends at its own number. */
static bool find_deadlock(struct findings *job)
{
    struct step {
        int next, walk;
    } *steps = wtimep_arena_allocate(&job->arena, (size_t)job->ranks * sizeof *steps);
    bool is_found = false;

    for (int rank = 0; steps && rank < job->ranks; rank++)
        steps[rank].next = NO_RANK;
    for (size_t i = 0; steps && i < job->open_call_count; i++) {
        const struct open_call *call = &job->open_calls[i];
        const bool has_another = i && call[-1].rank == call->rank;

        steps[call->rank].next =
            has_another ? NO_RANK : sole_peer(&job->per_rank[call->rank], call);
    }
    for (int walk = 1; steps && walk <= job->ranks; walk++) {
        int rank = walk - 1;

        for (; rank != NO_RANK && !steps[rank].walk; rank = steps[rank].next)
            steps[rank].walk = walk;
        for (; rank != NO_RANK && steps[rank].walk == walk && !job->per_rank[rank].is_awaited;
             rank = steps[rank].next)
            is_found = job->per_rank[rank].is_awaited = true;
    }
    return is_found;
}

/* Marks the ranks outside MPI that a call needs, or with `guesses` that it may need, and returns
 * whether there are any. */
static bool find_absent(struct findings *job, bool guesses)
{
    bool may_be_any = false, is_found = false;

    for (size_t i = 0; i < job->open_call_count; i++) {
        const struct open_call *call = &job->open_calls[i];

        if (!call->is_sure && !guesses)
            continue;
        may_be_any |= !call->awaited_count;
        for (const struct awaited_peer *peer = call->awaited;
             peer < call->awaited + call->awaited_count; peer++)
            if (peer->rank < 0)
                may_be_any |= guesses;
            else
                job->per_rank[peer->rank].is_awaited = true;
    }
    for (struct rank_finding *rank = job->per_rank; rank < job->per_rank + job->ranks; rank++) {
        rank->is_awaited = rank->outside_ns && (may_be_any || rank->is_awaited);
        is_found |= rank->is_awaited;
    }
    return is_found;
}

static bool is_held_up(const struct findings *job, const struct open_call *call)
{
    for (const struct awaited_peer *peer = call->awaited;
         peer < call->awaited + call->awaited_count; peer++)
        if (peer->rank >= 0 &&
            (job->per_rank[peer->rank].is_awaited || job->per_rank[peer->rank].is_held_up))
            return true;
    return !call->awaited_count;
}

/* Marks the ranks whose calls lead to an absent one. Sweeps up and down the ranks follow any
 * regular pattern in a few turns, and a rank that they miss is only left out of a sentence. */
static void find_held_up(struct findings *job)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < job->open_call_count; i++) {
            const struct open_call *call =
                &job->open_calls[sweep % 2 ? job->open_call_count - 1 - i : i];

            job->per_rank[call->rank].is_held_up |= call->is_sure && is_held_up(job, call);
        }
}

/* A launcher lets the other ranks run on for a while after one has ended. Is that time over a
 * hundredth of the run, and a notable part of the time in MPI? */
static bool has_long_grace(const struct findings *job)
{
    double sum_ns = 0;
    bool is_long = false;

    for (const struct rank_finding *rank = job->per_rank; rank < job->per_rank + job->ranks; rank++)
        if (rank->ending_ns > job->first_ending_ns) {
            sum_ns += (double)(rank->ending_ns - job->first_ending_ns);
            is_long |= rank->ending_ns - job->first_ending_ns > rank->ending_ns / 100;
        }
    return is_long && sum_ns > (double)job->mpi_ns / NOTABLE_PART;
}

void wtimep_judge_ending(struct findings *job)
{
    bool have_all_stalled = job->open_call_count > 0;
    double stalled_ns = 0;

    if (!job->partial)
        return;
    for (int rank = 0; rank < job->ranks; rank++)
        have_all_stalled &= job->per_rank[rank].is_stalled;
    for (size_t i = 0; i < job->open_call_count; i++)
        stalled_ns += (double)job->open_calls[i].for_ns;
    if (find_deadlock(job))
        job->hang = HANG_OF_SOME;
    else if (have_all_stalled && find_absent(job, false))
        job->hang = HANG_FOR_ABSENT;
    else if (have_all_stalled)
        job->hang = find_absent(job, true) ? HANG_PERHAPS_FOR_ABSENT : HANG_OF_ALL;
    if (job->hang == HANG_FOR_ABSENT)
        find_held_up(job);
    /* The open calls may be waiting for a rank that has crashed. */
    job->has_no_shares = (job->hang || job->copies || job->present_ranks < job->ranks) &&
                         stalled_ns > (double)job->mpi_ns / NOTABLE_PART;
    if (has_long_grace(job)) {
        job->has_no_shares = true;
        if (job->compared_ns > job->first_ending_ns)
            job->compared_ns = job->first_ending_ns;
    }
    if (job->has_no_shares || job->copies)
        job->load_balance = job->communication = job->parallel = -1;
}
