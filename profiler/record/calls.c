/* Reading the blocks of calls.h, which may come from a damaged file. */
#include "private_config.h"

#include <string.h>

#include "calls.h"
#include "instants.h"
#include "sites.h"
#include "sync/history.h"

/* The blocks of a lane, in their order, with the size of an element. */
static const struct {
    enum block_kind kind;
    size_t size;
} LAYOUT[] = {{BLOCK_SAMPLES, sizeof(struct sample)}, {BLOCK_NEEDS, sizeof(struct operation)},
              {BLOCK_STARTS, sizeof(struct start)},   {BLOCK_ROWS, sizeof(struct row)},
              {BLOCK_PEERS, sizeof(struct traffic)},  {BLOCK_LANE, sizeof(struct record_lane)}};
enum { LANE_BLOCKS = sizeof LAYOUT / sizeof *LAYOUT };

static bool is_time(int64_t ns)
{
    return ns >= -MAX_AMOUNT && ns <= MAX_AMOUNT;
}

static bool is_amount(int64_t value)
{
    return value >= 0 && value <= MAX_AMOUNT;
}

bool wtimep_calls_next_lane(const struct record *record, size_t *cursor, struct lane_blocks *lane)
{
    while (++*cursor < record->block_count && record->blocks[*cursor].kind != BLOCK_LANE)
        continue;
    if (*cursor >= record->block_count)
        return false;

    const struct block *blocks = &record->blocks[*cursor + 1 - LANE_BLOCKS];

    *lane = (struct lane_blocks){.samples = blocks[0].bytes,
                                 .needs = blocks[1].bytes,
                                 .starts = blocks[2].bytes,
                                 .rows = blocks[3].bytes,
                                 .row_count = blocks[3].size / sizeof *lane->rows,
                                 .peers = blocks[4].bytes,
                                 .peer_count = blocks[4].size / sizeof *lane->peers,
                                 .header = blocks[5].bytes};
    if (!lane->header->is_torn) {
        lane->sample_count = blocks[0].size / sizeof *lane->samples;
        lane->need_count = blocks[1].size / sizeof *lane->needs;
        lane->start_count = blocks[2].size / sizeof *lane->starts;
    }
    return true;
}

static bool lanes_are_whole(const struct record *record)
{
    for (size_t end = 0; end < record->block_count; end++) {
        if (record->blocks[end].kind != BLOCK_LANE)
            continue;
        if (end < LANE_BLOCKS || record->blocks[end].size != sizeof(struct record_lane))
            return false;
        for (size_t i = 0; i < LANE_BLOCKS; i++) {
            const struct block *block = &record->blocks[end + 1 - LANE_BLOCKS + i];

            if (block->kind != LAYOUT[i].kind || block->size % LAYOUT[i].size)
                return false;
        }
    }
    return true;
}

static bool is_operation(const struct operation *operation)
{
    return operation->kind < OPERATION_KINDS && operation->peer >= ANY_PEER;
}

static bool samples_are_sound(const struct lane_blocks *lane, size_t site_count)
{
    bool is_sound = lane->sample_count <= MAX_INSTANTS;

    for (size_t i = 0; i < lane->sample_count; i++) {
        const struct sample *sample = &lane->samples[i];

        is_sound &= is_time(sample->begin_ns) && is_time(sample->end_ns) &&
                    sample->state < SAMPLE_STATES && sample->site <= site_count &&
                    (sample->state <= STATE_COMPUTING || sample->row < lane->row_count) &&
                    (uint64_t)sample->first_need + sample->need_count <= lane->need_count &&
                    sample->need_count <= MAX_NEEDS;
    }
    for (size_t i = 0; i < lane->need_count; i++)
        is_sound &= is_operation(&lane->needs[i]);
    for (size_t i = 0; i < lane->start_count; i++)
        is_sound &= is_time(lane->starts[i].at_ns) && is_operation(&lane->starts[i].operation);
    return is_sound;
}

static bool totals_are_sound(const struct lane_blocks *lane, int ranks)
{
    const struct record_lane *header = lane->header;
    bool is_sound = header->level >= 0 && header->level <= MAX_LEVEL && is_time(header->entry_ns) &&
                    is_time(header->exit_ns) && is_time(header->polled_ns) &&
                    IS_TEXT(header->function);

    for (const struct row *row = lane->rows; row < lane->rows + lane->row_count; row++)
        is_sound &= row->size_class < SIZE_CLASSES && is_amount(row->count) &&
                    is_amount(row->total_ns) && is_amount(row->min_ns) && is_amount(row->max_ns) &&
                    is_amount(row->tree_count) && is_amount(row->tree_ns) &&
                    is_amount(row->between_polls_ns) && IS_TEXT(row->function);
    for (const struct traffic *to = lane->peers; to < lane->peers + lane->peer_count; to++)
        is_sound &= to->peer >= ANY_PEER && to->peer < ranks && is_amount(to->messages) &&
                    is_amount(to->bytes);
    return is_sound;
}

static bool run_is_sound(const struct block *block)
{
    const struct record_run *run = block->bytes;

    return block->size == sizeof *run && is_time(run->epoch_ns) && is_time(run->began_ns) &&
           is_time(run->ended_ns) && is_amount(run->paused_ns) && run->bound_ns >= 0 &&
           is_amount(run->cpu_ns) && is_amount(run->main_cpu_ns) && is_amount(run->starved_ns) &&
           IS_TEXT(run->library);
}

static bool sites_are_sound(const struct block *sites, const struct block *names)
{
    bool is_sound = sites->size % sizeof(struct site) == 0 && names->size > 0 &&
                    ((const char *)names->bytes)[names->size - 1] == '\0';

    for (size_t i = 0; i < sites->size / sizeof(struct site); i++)
        is_sound &= site_is_sound((const struct site *)sites->bytes + i, names);
    return is_sound;
}

const char *wtimep_calls_check(const struct record *record)
{
    const struct block *clock = record_find(record, BLOCK_CLOCK);
    const struct block *run = record_find(record, BLOCK_RUN);
    const struct block *sites = record_find(record, BLOCK_SITES);
    const struct block *names = record_find(record, BLOCK_NAMES);
    struct lane_blocks lane;

    if (!run && !record_find(record, BLOCK_LANE))
        return NULL;
    if (!clock || !run || !sites || !names || !lanes_are_whole(record))
        return "a part of its MPI calls is missing";
    if (!wtimep_history_is_valid(clock->bytes, clock->size) || !run_is_sound(run))
        return "its clock is damaged";
    if (!sites_are_sound(sites, names))
        return "its call sites are damaged";
    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane);)
        if (!totals_are_sound(&lane, record->process->ranks) ||
            !samples_are_sound(&lane, sites->size / sizeof(struct site)))
            return "its MPI calls are damaged";
    return NULL;
}

int wtimep_calls_walk_outside(const struct record *record,
                              int (*visit)(const char *name, const struct tally *calls,
                                           void *context),
                              void *context)
{
    struct lane_blocks lane;
    int result = 0;

    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane);)
        for (const struct row *row = lane.rows; row < lane.rows + lane.row_count && !result; row++)
            if (row->count)
                result = visit(row->function,
                               &(struct tally){.count = row->count,
                                               .total_ns = row->total_ns,
                                               .min_ns = row->min_ns,
                                               .max_ns = row->max_ns},
                               context);
    return result;
}
