/* The exact part of the findings: each record's counts and times, and what it says of its rank. */
#include "private_config.h"

#include <stdio.h>
#include <string.h>

#include "hang.h"
#include "record/instants.h"
#include "sites.h"
#include "totals.h"

struct packed_block {
    uint64_t kind, size;
};

static size_t padding(uint64_t size)
{
    return (size_t)(-size % sizeof(int64_t));
}

/* Adds the time of the sampled work before each of the record's sites. */
static void pack_computing(const struct record *record, struct buffer *buffer)
{
    const size_t count = record_find(record, BLOCK_SITES)->size / sizeof(struct site);
    const size_t offset = buffer->size;
    struct lane_blocks lane;

    wtimep_buffer_add(buffer, NULL, count * sizeof(double));
    for (size_t cursor = 0;
         !buffer->is_incomplete && wtimep_calls_next_lane(record, &cursor, &lane);) {
        double *computing_ns = (double *)((char *)buffer->bytes + offset);

        for (const struct sample *at = lane.samples; at < lane.samples + lane.sample_count; at++)
            if (at->site && is_work(at->state))
                computing_ns[at->site - 1] += (double)stratum_ns(lane.header->level);
    }
}

/* The record is sent as it is, except that its bulky blocks are sent empty. */
void wtimep_pack_totals(const struct record *record, struct buffer *buffer)
{
    const int64_t end_ns = wtimep_end_of_run(record);

    if (!record_find(record, BLOCK_RUN))
        return;
    wtimep_buffer_add(buffer, &end_ns, sizeof end_ns);
    wtimep_buffer_add(buffer, &(uint64_t){record->block_count}, sizeof(uint64_t));
    wtimep_buffer_add(buffer, record->process, sizeof *record->process);
    for (size_t i = 0; i < record->block_count; i++) {
        const struct block *block = &record->blocks[i];
        const bool is_needed =
            block->kind == BLOCK_RUN || block->kind >= BLOCK_PEERS || block->kind == BLOCK_ROWS;
        const struct packed_block head = {block->kind, is_needed ? block->size : 0};

        wtimep_buffer_add(buffer, &head, sizeof head);
        wtimep_buffer_add(buffer, block->bytes, (size_t)head.size);
        wtimep_buffer_add(buffer, NULL, padding(head.size));
    }
    pack_computing(record, buffer);
}

static const char *copy_text(struct totals *totals, const char *text)
{
    return wtimep_arena_array(totals->arena, strlen(text) + 1, 1, text);
}

static void describe_job(struct totals *totals, const struct record_process *process,
                         const struct record_run *run)
{
    struct findings *job = totals->findings;

    job->ranks = totals->plan.ranks = process->ranks;
    job->command = copy_text(totals, process->command);
    job->job_id = copy_text(totals, process->job_id);
    job->library = copy_text(totals, run->library);
    job->date_s = process->date_s;
    job->per_rank =
        wtimep_arena_array(totals->arena, (size_t)job->ranks, sizeof *job->per_rank, NULL);
    totals->ranks =
        wtimep_arena_array(totals->arena, (size_t)job->ranks, sizeof *totals->ranks, NULL);
    totals->epoch_ns = run->epoch_ns;
}

/* Returns the row's time in MPI. */
static int64_t add_row(struct totals *totals, const struct row *row)
{
    const int64_t count = row->count + row->tree_count, ns = row->total_ns + row->tree_ns;
    const uint32_t key = wtimep_call_key(row->function);
    struct call_sums *call = count ? totals_at(totals, &totals->calls, key, 0, sizeof *call) : NULL;

    if (!call)
        return 0;
    if (!call->finding.name)
        call->finding.name = copy_text(totals, row->function);
    add_ns(&call->finding.count, count);
    add_ns(&call->finding.total_ns, ns);
    add_ns(&call->finding.between_polls_ns, row->between_polls_ns);
    add_ns(&call->rank_ns, ns);
    call->is_in_record = true;

    struct size_sums *size =
        row->size_class == NO_SIZE_CLASS
            ? NULL
            : totals_at(totals, &totals->sizes, key, row->size_class, sizeof *size);

    if (size) {
        add_ns(&size->finding.count, count);
        add_ns(&size->finding.total_ns, ns);
    }
    return ns + row->between_polls_ns;
}

/* A call that was open counts as if it had ended when the record was saved. */
static int64_t add_open_call(struct totals *totals, const struct record_lane *lane,
                             int64_t ended_ns)
{
    struct row row = {
        .size_class = NO_SIZE_CLASS, .count = 1, .total_ns = max64(ended_ns - lane->entry_ns, 0)};

    memcpy(row.function, lane->function, sizeof row.function);
    return add_row(totals, &row);
}

/* Finds the ranks with the least and the most time in each function. Of equals, the lowest counts.
 */
static void close_rank(struct totals *totals, int rank)
{
    EACH_VALUE (struct call_sums, call, totals->calls) {
        struct call_finding *finding = &call->finding;

        if (!call->is_in_record)
            continue;
        if (!finding->ranks || call->rank_ns < finding->min_ns) {
            finding->min_ns = call->rank_ns;
            finding->min_rank = rank;
        }
        if (!finding->ranks++ || call->rank_ns > finding->max_ns) {
            finding->max_ns = call->rank_ns;
            finding->max_rank = rank;
        }
        call->rank_ns = 0;
        call->is_in_record = false;
    }
}

static int64_t own_pauses_ns(const struct record *record)
{
    const struct block *block = record_find(record, BLOCK_OWN_PAUSES);

    return block && block->size == sizeof(int64_t) ? max64(*(const int64_t *)block->bytes, 0) : 0;
}

/* The time in MPI is taken off `compute_ns` later, once the samples have shown how threads overlap.
 */
static void add_lanes(struct totals *totals, const struct record *record,
                      const struct record_run *run)
{
    const int number = record->process->rank;
    struct rank_finding *rank = &totals->findings->per_rank[number];
    struct lane_blocks lane;

    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane);) {
        const bool is_in_call = lane_is_in_call(lane.header);
        int64_t mpi_ns = is_in_call ? add_open_call(totals, lane.header, run->ended_ns) : 0;

        for (size_t i = 0; i < lane.row_count; i++)
            add_ns(&mpi_ns, add_row(totals, &lane.rows[i]));
        add_ns(&rank->mpi_ns, mpi_ns);
        totals->ranks[number].thread_count++;
        totals->plan.lanes++;
        totals->plan.level = (int)max64(totals->plan.level, lane.header->level);
    }
    close_rank(totals, number);
    rank->run_ns = max64(run->ended_ns - run->began_ns - run->paused_ns, 0);
    rank->compute_ns = max64(rank->run_ns - own_pauses_ns(record), 0);
}

static void add_sites(struct totals *totals, const struct record *record,
                      const double *computing_ns)
{
    const struct block *block = record_find(record, BLOCK_SITES);
    const char *names = record_find(record, BLOCK_NAMES)->bytes;

    for (size_t i = 0; i < block->size / sizeof(struct site); i++) {
        const struct site *site = (const struct site *)block->bytes + i;
        struct site_sums *sums =
            totals_at(totals, &totals->sites, wtimep_site_key(site, names), 0, sizeof *sums);

        if (sums && !sums->ranks++)
            wtimep_describe_site(&sums->finding, site, site_context_at(record, i), names,
                                 totals->arena);

        struct cause_sums *work =
            sums && computing_ns[i] > 0
                ? totals_at(totals, &totals->causes_by_site, (uint64_t)record->process->rank,
                            sums->keyed.key, sizeof *work)
                : NULL;

        if (work) {
            work->computing_ns += computing_ns[i];
            sums->computing_ns += computing_ns[i];
        }
    }
}

/* As taskset(1) lists them. */
static const char *list_cpus(struct totals *totals, const struct record_run *run)
{
    char text[MAX_CPUS * sizeof "1000,"] = "", *end = text;

    for (int first = 0, last; first < MAX_CPUS; first = last + 1) {
        for (last = first; may_use_cpu(run, last) && may_use_cpu(run, last + 1);)
            last++;
        if (may_use_cpu(run, first))
            end += sprintf(end, last > first ? ",%d-%d" : ",%d", first, last);
    }
    return copy_text(totals, text + (end > text));
}

static void add_rank(struct totals *totals, const struct record_process *process,
                     const struct record_run *run)
{
    struct findings *job = totals->findings;
    struct rank_finding *rank = &job->per_rank[process->rank];
    struct host_sums *host =
        totals_at(totals, &totals->hosts, wtimep_hash_text(0, process->host), 0, sizeof *host);

    if (!host)
        return;
    if (!host->ranks++)
        host->name = copy_text(totals, process->host);
    totals->ranks[process->rank].host = host;
    totals->ranks[process->rank].run = wtimep_arena_array(totals->arena, 1, sizeof *run, run);
    rank->is_present = true;
    rank->host = host->name;
    rank->cpus = list_cpus(totals, run);
    rank->cpu_ns = run->cpu_ns;
    job->present_ranks++;
    job->hosts = (int)totals->hosts.count;
    job->wall_ns = max64(job->wall_ns, rank->run_ns);
    job->paused_ns = max64(job->paused_ns, run->paused_ns);
    job->clock_bound_ns = max64(job->clock_bound_ns, run->bound_ns);
    add_ns(&job->rank_time_ns, rank->run_ns);
    add_ns(&job->mpi_ns, rank->mpi_ns);
}

void wtimep_add_totals(struct totals *totals, const char *bytes, const char *end)
{
    const int64_t *end_ns = buffer_take(&bytes, sizeof *end_ns);
    const uint64_t *block_count = buffer_take(&bytes, sizeof *block_count);
    struct record record = {.process = buffer_take(&bytes, sizeof *record.process)};

    for (totals->blocks.size = 0; record.block_count < *block_count; record.block_count++) {
        const struct packed_block *head = buffer_take(&bytes, sizeof *head);
        const struct block block = {(enum block_kind)head->kind, (size_t)head->size,
                                    buffer_take(&bytes, (size_t)head->size)};

        bytes += padding(head->size);
        wtimep_buffer_add(&totals->blocks, &block, sizeof block);
    }
    record.blocks = totals->blocks.bytes;
    totals->arena->is_incomplete |= totals->blocks.is_incomplete;
    if (totals->arena->is_incomplete)
        return;

    const struct record_run *run = record_find(&record, BLOCK_RUN)->bytes;

    if (!totals->ranks)
        describe_job(totals, record.process, run);
    if (totals->arena->is_incomplete)
        return;
    totals->plan.end_ns = max64(totals->plan.end_ns, *end_ns);
    add_lanes(totals, &record, run);
    add_rank(totals, record.process, run);
    wtimep_add_cpu_times(totals, &record);
    add_sites(totals, &record, buffer_take(&bytes, (size_t)(end - bytes)));
    wtimep_add_ending(totals->findings, &record);
    wtimep_add_traffic(totals, &record);
}
