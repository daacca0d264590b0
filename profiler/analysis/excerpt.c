#include "private_config.h"

#include <stdlib.h>

#include "excerpt.h"
#include "record/instants.h"
#include "regions/map.h"
#include "sync/history.h"

/* Later than any job time. A few such values can be added up. */
#define NEVER_NS (INT64_C(1) << 60)

/* One lane of a record, with what it needs of the rest. */
struct source {
    const struct record *record;
    const struct block *clock;
    const struct record_run *run;
    const struct site *sites;
    const char *names;
    struct lane_blocks lane;
    struct excerpt head;
    size_t cursor;
};

/* Its `run` is NULL for a record without MPI calls, which has no lanes. */
static struct source source_of(const struct record *record)
{
    const struct block *run = record_find(record, BLOCK_RUN);
    struct source source = {.record = record, .head = {.rank = record->process->rank, .lane = -1}};

    if (run) {
        source.run = run->bytes;
        source.clock = record_find(record, BLOCK_CLOCK);
        source.sites = record_find(record, BLOCK_SITES)->bytes;
        source.names = record_find(record, BLOCK_NAMES)->bytes;
        source.head.clock = source.run->clock;
    }
    return source;
}

static bool next_lane(struct source *source)
{
    if (!source->run || !wtimep_calls_next_lane(source->record, &source->cursor, &source->lane))
        return false;
    source->head.lane++;
    source->head.thread = source->lane.header->thread;
    source->head.count = 0;
    source->head.has_dropped = source->lane.header->has_dropped != 0;
    return true;
}

static struct mapped_time in_job_time(const struct source *source, int64_t local_ns)
{
    struct mapped_time time =
        wtimep_history_lookup(source->clock->bytes, source->clock->size, local_ns);
    const int64_t job_ns = time.global_ns - source->run->epoch_ns;

    time.global_ns = job_ns > NEVER_NS ? NEVER_NS : job_ns < -NEVER_NS ? -NEVER_NS : job_ns;
    return time;
}

int64_t wtimep_end_of_run(const struct record *record)
{
    const struct source source = source_of(record);

    return source.run ? in_job_time(&source, source.run->ended_ns).global_ns : 0;
}

uint32_t wtimep_call_key(const char *function)
{
    return (uint32_t)mix(wtimep_hash_text(0, function));
}

uint64_t wtimep_site_key(const struct site *site, const char *names)
{
    const uint64_t place = site->offset + site->line + ((uint64_t)site->context << 32);
    const uint64_t hash = wtimep_hash_text(place, names + site->function);

    return wtimep_hash_text(hash, names + (site->object ? site->object : site->file)) | 1;
}

/* NULL for an instant that the lane has not come to. */
static const struct sample *sample_at(const struct lane_blocks *lane, int level, int instant)
{
    const int64_t own = instant_at_level(level, instant, lane->header->level);

    return own < (int64_t)lane->sample_count ? &lane->samples[own] : NULL;
}

/* What a thread did after its last sample follows from its last call. */
static struct observation observe_tail(const struct source *source, int level, int instant)
{
    const struct record_lane *lane = source->lane.header;
    const int64_t job_ns = instant_ns(level, instant);
    const bool is_in_call = lane_is_in_call(lane);
    const int64_t entry_ns = is_in_call ? in_job_time(source, lane->entry_ns).global_ns : NEVER_NS;

    if (lane->is_torn || lane->is_paused ||
        job_ns > in_job_time(source, source->run->ended_ns).global_ns)
        return (struct observation){.state = STATE_ABSENT};
    if (job_ns < entry_ns)
        return (struct observation){.end_ns = entry_ns, .state = STATE_COMPUTING};
    return (struct observation){entry_ns,
                                NEVER_NS,
                                .call = wtimep_call_key(lane->function),
                                .weight_ns = (float)stratum_ns(level),
                                .state = STATE_UNSPLIT,
                                .size_class = NO_SIZE_CLASS};
}

static struct observation observe(const struct source *source, const struct sample *sample,
                                  const uint16_t *samples_of_row)
{
    const bool is_polling = sample->state == STATE_POLLING;
    const struct mapped_time end =
        in_job_time(source, is_polling ? source->lane.header->polled_ns : sample->end_ns);
    struct observation observation = {
        .end_ns = end.global_ns,
        .site = sample->site ? wtimep_site_key(&source->sites[sample->site - 1], source->names) : 0,
        .place = sample->place,
        .flags = sample->flags,
        .error_ns = (float)end.error_ns,
        .state = is_polling ? STATE_INSIDE : sample->state};

    if (sample->state > STATE_COMPUTING) {
        const struct row *row = &source->lane.rows[sample->row];

        observation.begin_ns = in_job_time(source, sample->begin_ns).global_ns;
        observation.call = wtimep_call_key(row->function);
        observation.size_class = (uint8_t)row->size_class;
        observation.need_count = (uint8_t)sample->need_count;
        observation.weight_ns = (float)(row->total_ns + row->tree_ns + row->between_polls_ns) /
                                (float)samples_of_row[sample->row];
    }
    return observation;
}

/* The head's count is known only at the end, and the buffer may move meanwhile. */
static void set_head(struct buffer *buffer, size_t offset, struct excerpt head)
{
    if (!buffer->is_incomplete)
        *(struct excerpt *)((char *)buffer->bytes + offset) = head;
}

static void add_observations(struct source *source, struct stretch stretch,
                             const uint16_t *samples_of_row, struct buffer *buffer)
{
    for (int i = stretch.first; i < stretch.first + stretch.length; i++) {
        const struct sample *sample = sample_at(&source->lane, stretch.level, i);
        struct observation observation = sample ? observe(source, sample, samples_of_row)
                                                : observe_tail(source, stretch.level, i);

        observation.first_need = source->head.count;
        source->head.count += observation.need_count;
        wtimep_buffer_add(buffer, &observation, sizeof observation);
    }
    for (int i = stretch.first; i < stretch.first + stretch.length; i++) {
        const struct sample *sample = sample_at(&source->lane, stretch.level, i);

        if (sample && sample->state > STATE_COMPUTING)
            wtimep_buffer_add(buffer, source->lane.needs + sample->first_need,
                              sample->need_count * sizeof(struct operation));
    }
}

void wtimep_excerpt_samples(const struct record *record, struct stretch stretch, int instants,
                            struct buffer *buffer)
{
    for (struct source source = source_of(record); next_lane(&source);) {
        uint16_t *samples_of_row = calloc(source.lane.row_count + 1, sizeof *samples_of_row);
        const size_t offset = buffer->size;

        if (!samples_of_row) {
            buffer->is_incomplete = true;
            return;
        }
        for (int i = 0; i < instants; i++) {
            const struct sample *sample = sample_at(&source.lane, stretch.level, i);

            if (sample && sample->state > STATE_COMPUTING)
                samples_of_row[sample->row]++;
        }
        wtimep_buffer_add(buffer, NULL, sizeof source.head);
        add_observations(&source, stretch, samples_of_row, buffer);
        set_head(buffer, offset, source.head);
        free(samples_of_row);
    }
}

void wtimep_excerpt_starts(const struct record *record, struct stretch stretch,
                           struct buffer *buffer)
{
    for (struct source source = source_of(record); next_lane(&source);) {
        const int level = source.lane.header->level, end = stretch.first + stretch.length;
        const int64_t own_first = instant_at_level(stretch.level, stretch.first, level);
        const int64_t own_last = instant_at_level(stretch.level, end - 1, level);
        const size_t offset = buffer->size;

        wtimep_buffer_add(buffer, NULL, sizeof source.head);
        for (size_t i = 0; i < source.lane.start_count; i++) {
            struct start start = source.lane.starts[i];

            if (start.limit <= own_first || start.first > own_last)
                continue;

            const int64_t first = instants_among(stretch.level, start.first, level);
            const int64_t limit = instants_among(stretch.level, start.limit, level);

            start.first = (uint16_t)(first > stretch.first ? first - stretch.first : 0);
            start.limit = (uint16_t)((limit < end ? limit : end) - stretch.first);
            if (start.first >= start.limit)
                continue;
            start.at_ns = in_job_time(&source, start.at_ns).global_ns;
            wtimep_buffer_add(buffer, &start, sizeof start);
            source.head.count++;
        }
        set_head(buffer, offset, source.head);
    }
}
