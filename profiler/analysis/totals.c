/* The exact part of the findings: each record's counts and times, and what it says of its rank. */
#include "private_config.h"

#include <stdio.h>
#include <string.h>

#include "hang.h"
#include "ledger.h"
#include "sites.h"

struct packed_block {
    uint64_t kind, size;
};

static size_t padding(uint64_t size)
{
    return (size_t)(-size % sizeof(int64_t));
}

/* The record is sent as it is, except that its bulky blocks are sent empty. */
void wtimep_pack_totals(const struct record *record, struct parcel *parcel)
{
    const int64_t end_ns = wtimep_end_of_run(record);

    if (!record_find(record, BLOCK_RUN))
        return;
    wtimep_parcel_add(parcel, &end_ns, sizeof end_ns);
    wtimep_parcel_add(parcel, record->process, sizeof *record->process);
    for (size_t i = 0; i < record->block_count; i++) {
        const struct block *block = &record->blocks[i];
        const bool is_needed =
            block->kind == BLOCK_RUN || block->kind >= BLOCK_PEERS || block->kind == BLOCK_ROWS;
        const struct packed_block head = {block->kind, is_needed ? block->size : 0};

        wtimep_parcel_add(parcel, &head, sizeof head);
        wtimep_parcel_add(parcel, block->bytes, (size_t)head.size);
        wtimep_parcel_add(parcel, NULL, padding(head.size));
    }
}

static const char *copy_text(struct ledger *ledger, const char *text)
{
    return wtimep_ledger_allocate(ledger, strlen(text) + 1, 1, text);
}

static void describe_job(struct ledger *ledger, const struct record_process *process,
                         const struct record_run *run)
{
    struct findings *job = ledger->findings;

    job->ranks = ledger->plan.ranks = process->ranks;
    job->command = copy_text(ledger, process->command);
    job->job_id = copy_text(ledger, process->job_id);
    job->library = copy_text(ledger, run->library);
    job->date_s = process->date_s;
    job->per_rank = wtimep_ledger_allocate(ledger, (size_t)job->ranks, sizeof *job->per_rank, NULL);
    ledger->ranks = wtimep_ledger_allocate(ledger, (size_t)job->ranks, sizeof *ledger->ranks, NULL);
    ledger->epoch_ns = run->epoch_ns;
}

/* Returns the row's time in MPI. */
static int64_t add_row(struct ledger *ledger, const struct row *row)
{
    const int64_t count = row->count + row->tree_count, ns = row->total_ns + row->tree_ns;
    const uint32_t key = wtimep_call_key(row->function);
    struct call_sums *call =
        count ? wtimep_ledger_at(ledger, &ledger->calls, key, 0, sizeof *call) : NULL;

    if (!call)
        return 0;
    if (!call->finding.name)
        call->finding.name = copy_text(ledger, row->function);
    add_ns(&call->finding.count, count);
    add_ns(&call->finding.total_ns, ns);
    add_ns(&call->finding.between_polls_ns, row->between_polls_ns);
    add_ns(&call->rank_ns, ns);
    call->is_in_record = true;

    struct size_sums *size =
        row->size_class == NO_SIZE_CLASS
            ? NULL
            : wtimep_ledger_at(ledger, &ledger->sizes, key, row->size_class, sizeof *size);

    if (size) {
        add_ns(&size->finding.count, count);
        add_ns(&size->finding.total_ns, ns);
    }
    return ns + row->between_polls_ns;
}

/* A call that was open counts as if it had ended when the record was saved. */
static int64_t add_open_call(struct ledger *ledger, const struct record_lane *lane,
                             int64_t ended_ns)
{
    struct row row = {.size_class = NO_SIZE_CLASS,
                      .count = 1,
                      .total_ns = at_least(ended_ns - lane->entry_ns, 0)};

    memcpy(row.function, lane->function, sizeof row.function);
    return add_row(ledger, &row);
}

/* Finds the ranks with the least and the most time in each function. Of equals, the lowest counts.
 */
static void close_rank(struct ledger *ledger, int rank)
{
    EACH_VALUE (struct call_sums, call, ledger->calls) {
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

    return block && block->size == sizeof(int64_t) ? at_least(*(const int64_t *)block->bytes, 0)
                                                   : 0;
}

/* The time in MPI is taken off `compute_ns` later, once the samples have shown how threads overlap.
 */
static void add_lanes(struct ledger *ledger, const struct record *record,
                      const struct record_run *run)
{
    const int number = record->process->rank;
    struct rank_finding *rank = &ledger->findings->per_rank[number];
    struct lane_blocks lane;

    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane);) {
        const bool is_in_call = lane_is_in_call(lane.header);
        int64_t mpi_ns = is_in_call ? add_open_call(ledger, lane.header, run->ended_ns) : 0;

        for (size_t i = 0; i < lane.row_count; i++)
            add_ns(&mpi_ns, add_row(ledger, &lane.rows[i]));
        add_ns(&rank->mpi_ns, mpi_ns);
        ledger->ranks[number].thread_count++;
        ledger->plan.lanes++;
        ledger->plan.level = (int)at_least(ledger->plan.level, lane.header->level);
    }
    close_rank(ledger, number);
    rank->run_ns = at_least(run->ended_ns - run->began_ns - run->paused_ns, 0);
    rank->compute_ns = at_least(rank->run_ns - own_pauses_ns(record), 0);
}

static void add_sites(struct ledger *ledger, const struct record *record)
{
    const struct block *block = record_find(record, BLOCK_SITES);
    const char *names = record_find(record, BLOCK_NAMES)->bytes;

    for (size_t i = 0; i < block->size / sizeof(struct site); i++) {
        const struct site *site = (const struct site *)block->bytes + i;
        struct site_sums *sums =
            wtimep_ledger_at(ledger, &ledger->sites, wtimep_site_key(site, names), 0, sizeof *sums);

        if (sums && !sums->finding.function)
            ledger->is_incomplete |= !wtimep_describe_site(
                &sums->finding, site, site_context_at(record, i), names, &ledger->findings->arena);
    }
}

/* As taskset(1) lists them. */
static const char *list_cpus(struct ledger *ledger, const struct record_run *run)
{
    char text[MAX_CPUS * sizeof "1000,"] = "", *end = text;

    for (int first = 0, last; first < MAX_CPUS; first = last + 1) {
        for (last = first; may_use_cpu(run, last) && may_use_cpu(run, last + 1);)
            last++;
        if (may_use_cpu(run, first))
            end += sprintf(end, last > first ? ",%d-%d" : ",%d", first, last);
    }
    return copy_text(ledger, text + (end > text));
}

static void add_rank(struct ledger *ledger, const struct record_process *process,
                     const struct record_run *run)
{
    struct findings *job = ledger->findings;
    struct rank_finding *rank = &job->per_rank[process->rank];
    struct host_sums *host = wtimep_ledger_at(ledger, &ledger->hosts,
                                              wtimep_hash_text(0, process->host), 0, sizeof *host);

    if (!host)
        return;
    if (!host->ranks++)
        host->name = copy_text(ledger, process->host);
    ledger->ranks[process->rank].host = host;
    ledger->ranks[process->rank].run = wtimep_ledger_allocate(ledger, 1, sizeof *run, run);
    rank->is_present = true;
    rank->host = host->name;
    rank->cpus = list_cpus(ledger, run);
    rank->cpu_ns = run->cpu_ns;
    job->present_ranks++;
    job->hosts = (int)ledger->hosts.count;
    job->wall_ns = at_least(job->wall_ns, rank->run_ns);
    job->paused_ns = at_least(job->paused_ns, run->paused_ns);
    job->clock_bound_ns = at_least(job->clock_bound_ns, run->bound_ns);
    add_ns(&job->rank_time_ns, rank->run_ns);
    add_ns(&job->mpi_ns, rank->mpi_ns);
}

void wtimep_add_totals(struct ledger *ledger, const char *bytes, const char *end)
{
    const int64_t *end_ns = parcel_take(&bytes, sizeof *end_ns);
    struct record record = {.process = parcel_take(&bytes, sizeof *record.process)};

    for (ledger->blocks.size = 0; bytes < end; record.block_count++) {
        const struct packed_block *head = parcel_take(&bytes, sizeof *head);
        const struct block block = {(enum block_kind)head->kind, (size_t)head->size,
                                    parcel_take(&bytes, (size_t)head->size)};

        bytes += padding(head->size);
        wtimep_parcel_add(&ledger->blocks, &block, sizeof block);
    }
    record.blocks = ledger->blocks.bytes;
    ledger->is_incomplete |= ledger->blocks.is_incomplete;
    if (ledger->is_incomplete)
        return;

    const struct record_run *run = record_find(&record, BLOCK_RUN)->bytes;

    if (!ledger->ranks)
        describe_job(ledger, record.process, run);
    if (ledger->is_incomplete)
        return;
    ledger->plan.end_ns = at_least(ledger->plan.end_ns, *end_ns);
    add_lanes(ledger, &record, run);
    add_rank(ledger, record.process, run);
    wtimep_add_cpu_times(ledger, &record);
    add_sites(ledger, &record);
    ledger->is_incomplete |= !wtimep_add_ending(ledger->findings, &record);
    wtimep_add_traffic(ledger, &record);
}
