/* A lane's samples and its log of starts, in a fixed amount of memory. When any of it is full, the
 * lane goes on to the next level, and so keeps every other instant. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "calls_lane.h"

enum {
    NEEDS_PER_INSTANT = 6,
    STARTS_PER_INSTANT = 12,
    /* The whole job is analysed at the lowest rate of any lane. So a lane with very many peers
     * gives up only this factor of its rate, and then forgets the starts with some of its peers. */
    MAX_SLOWING = 16,
    MIN_INSTANTS_KEPT = 64,
    LONG_PART = 4,
    EARLY_PART = 1024 /* local and global time differ in speed by less than one part in this */
};

_Static_assert(sizeof(struct lane) + MAX_INSTANTS * (sizeof(struct sample) +
                                                     NEEDS_PER_INSTANT * sizeof(struct operation) +
                                                     STARTS_PER_INSTANT * sizeof(struct start)) <
                   3900000,
               "the manual promises at most 4 MB for a thread");

static unsigned own(const atomic_uint *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

static void publish(atomic_uint *count, size_t value)
{
    atomic_store_explicit(count, (unsigned)value, memory_order_release);
}

static size_t capacity(const struct lane *lane)
{
    return (size_t)instant_capacity(lane->recorder->ranks);
}

bool wtimep_sampler_start(struct lane *lane)
{
    lane->samples = calloc(capacity(lane), sizeof *lane->samples);
    lane->needs = calloc(capacity(lane) * NEEDS_PER_INSTANT, sizeof *lane->needs);
    lane->starts = calloc(capacity(lane) * STARTS_PER_INSTANT, sizeof *lane->starts);
    if (lane->samples && lane->needs && lane->starts)
        return true;
    free(lane->samples);
    free(lane->needs);
    free(lane->starts);
    return false;
}

/* These two make a sequence lock, which wtimep_lane_save() reads. */
static void begin_change(struct lane *lane)
{
    atomic_store_explicit(&lane->changes, own(&lane->changes) + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
}

static void end_change(struct lane *lane)
{
    publish(&lane->changes, own(&lane->changes) + 1);
}

/* Whether the start is left out for lack of room. Those of collectives are kept longest. */
static bool is_dropped(const struct lane *lane, struct operation operation)
{
    enum { COLLECTIVES_GRACE_BITS = 12 };
    const uint64_t hash =
        mix(is_message(operation) ? (uint32_t)operation.peer : operation.stream) | 1;
    const unsigned zeros = (unsigned)__builtin_clzll(hash);

    return zeros + (is_message(operation) ? 0 : COLLECTIVES_GRACE_BITS) < lane->dropped_bits;
}

/* Keeps the starts that still matter, and numbers their instants for the lane's level. */
static void thin_starts(struct lane *lane, int old_level)
{
    size_t kept = 0;

    for (size_t i = 0; i < own(&lane->start_count); i++) {
        struct start start = lane->starts[i];

        start.first = (uint16_t)instants_among(lane->level, start.first, old_level);
        start.limit = (uint16_t)instants_among(lane->level, start.limit, old_level);
        if (start.first < start.limit && !is_dropped(lane, start.operation))
            lane->starts[kept++] = start;
    }
    publish(&lane->start_count, kept);
}

/* The samples of one call share their needs. */
static void thin_samples(struct lane *lane, int old_level)
{
    const int64_t count = instants_among(lane->level, own(&lane->sample_count), old_level);
    uint32_t need_count = 0, last_moved = UINT32_MAX;

    for (int64_t i = 0; i < count; i++) {
        struct sample sample = lane->samples[instant_at_level(lane->level, i, old_level)];

        if (sample.need_count && sample.first_need != last_moved) {
            last_moved = sample.first_need;
            memmove(&lane->needs[need_count], &lane->needs[sample.first_need],
                    sample.need_count * sizeof *lane->needs);
            need_count += sample.need_count;
        }
        sample.first_need = need_count - sample.need_count;
        lane->samples[i] = sample;
    }
    publish(&lane->sample_count, (size_t)count);
    publish(&lane->need_count, need_count);
}

static void halve(struct lane *lane)
{
    const int old_level = lane->level;

    begin_change(lane);
    lane->level++;
    lane->dropped_bits -= lane->dropped_bits > 0;
    thin_samples(lane, old_level);
    thin_starts(lane, old_level);
    end_change(lane);
}

static bool may_halve(const struct lane *lane)
{
    const size_t left = own(&lane->sample_count) / 2;

    return left >= capacity(lane) / MAX_SLOWING && left >= MIN_INSTANTS_KEPT &&
           lane->level < MAX_LEVEL;
}

static void make_room_for_starts(struct lane *lane)
{
    while (own(&lane->start_count) > capacity(lane) * STARTS_PER_INSTANT * 3 / 4) {
        if (may_halve(lane)) {
            halve(lane);
        } else {
            begin_change(lane);
            lane->dropped_bits++;
            lane->has_dropped = true;
            thin_starts(lane, lane->level);
            end_change(lane);
        }
    }
}

static float mpi_time_since(const struct lane *lane, struct moment moment, int64_t mark_ns)
{
    const int64_t ns = moment.mpi_ns > mark_ns ? moment.mpi_ns - mark_ns : 0;

    return (float)(lane->own_pause_mark_ns >= mark_ns && lane->own_pause_ns > ns
                       ? -lane->own_pause_ns
                       : ns);
}

void wtimep_log_start(struct lane *lane, struct moment moment, int64_t seen_ns, int64_t mark_ns,
                      struct operation operation)
{
    if (own(&lane->start_count) == capacity(lane) * STARTS_PER_INSTANT)
        make_room_for_starts(lane);

    const int64_t since_ns = mark_ns > lane->world_mark_ns ? mark_ns : lane->world_mark_ns;
    const int64_t first = instants_before(lane->level, seen_ns);
    const int64_t limit = instants_before(lane->level, moment.passed_ns);
    const unsigned count = own(&lane->start_count);

    if (is_collective(operation))
        operation.kind = OP_COLLECTIVE;
    if (first >= limit || is_dropped(lane, operation))
        return;
    lane->starts[count] = (struct start){moment.entry_ns, mpi_time_since(lane, moment, since_ns),
                                         (uint16_t)first, (uint16_t)limit, operation};
    publish(&lane->start_count, count + 1);
}

/* False if there is no room for them. */
static bool attach_needs(struct lane *lane, struct sample *sample, const struct operation *needs)
{
    const unsigned count = own(&lane->need_count), sample_count = own(&lane->sample_count);
    const struct sample *last = sample_count ? &lane->samples[sample_count - 1] : NULL;
    const size_t size = sample->need_count * sizeof *needs;

    if (!size)
        return true;
    if (last && last->need_count == sample->need_count &&
        memcmp(&lane->needs[last->first_need], needs, size) == 0) {
        sample->first_need = last->first_need;
        return true;
    }
    if (count + sample->need_count > capacity(lane) * NEEDS_PER_INSTANT)
        return false;
    sample->first_need = count;
    memcpy(&lane->needs[count], needs, size);
    publish(&lane->need_count, count + sample->need_count);
    return true;
}

/* The site costs an unwinding at worst, so it is looked for only once for an event. */
static uint16_t site_of_event(struct lane *lane)
{
    if (lane->site_entry_ns != lane->event.entry_ns) {
        lane->site_entry_ns = lane->event.entry_ns;
        lane->site = lane->recorder->find_site(lane);
    }
    return lane->site;
}

/* Gives `model` to every instant up to its end, and sets when the next one is due. */
static void take(struct lane *lane, struct sample model, const struct operation *needs,
                 int64_t until_ns)
{
    const int64_t job_ns = lane->recorder->to_job_time(until_ns);
    int64_t next_ns;

    if (atomic_load_explicit(&lane->recorder->modes, memory_order_relaxed) & MODE_PAUSED)
        model = (struct sample){.state = STATE_ABSENT};
    while ((next_ns = instant_ns(lane->level, own(&lane->sample_count))) <= job_ns) {
        const unsigned count = own(&lane->sample_count);
        struct sample sample = model;

        if (count < capacity(lane) && attach_needs(lane, &sample, needs)) {
            sample.site = sample.state == STATE_ABSENT ? 0 : site_of_event(lane);
            lane->samples[count] = sample;
            lane->passed_ns = next_ns + 1;
            lane->has_polled_samples |= sample.state == STATE_POLLING;
            publish(&lane->sample_count, count + 1);
        } else if (may_halve(lane)) {
            halve(lane);
        } else if (model.need_count) {
            model.state = STATE_UNSPLIT;
            model.need_count = 0;
        } else {
            break; /* the last level is full */
        }
    }

    const int64_t due_ns = until_ns + (next_ns - job_ns) - (next_ns - job_ns) / EARLY_PART;

    lane->due_ns = due_ns < lane->periodic_due_ns ? due_ns : lane->periodic_due_ns;
}

static uint32_t place_of(const void *caller)
{
    return (uint32_t)mix((uintptr_t)caller);
}

/* A non-blocking collective may move on only inside MPI. So for the instants at which the thread
 * was computing, its return counts as another start. */
void wtimep_sample_computing(struct lane *lane)
{
    const int64_t seen_ns = lane->passed_ns;
    const unsigned flags = (lane->event.completes_requests ? ENDS_IN_COMPLETION : 0) |
                           (lane->open_kinds & (HAS_SENDS | HAS_RECEIVES));
    const struct sample sample = {.begin_ns = lane->exit_ns,
                                  .end_ns = lane->event.entry_ns,
                                  .state = STATE_COMPUTING,
                                  .flags = (uint8_t)flags,
                                  .place = place_of(lane->long_caller)};

    take(lane, sample, NULL, sample.end_ns);
    if (lane->open_collective.kind != OP_NONE && !lane->event.completes_requests)
        wtimep_log_start(lane, lane_now(lane), seen_ns, lane->mpi_ns, lane->open_collective);
}

void wtimep_sample_call(struct lane *lane, const struct row *row, enum sample_state state,
                        const struct operation *needs, size_t need_count)
{
    const struct event *event = &lane->event;
    const bool is_poll = lane->polled_ns == event->exit_ns;
    const struct sample sample = {.begin_ns = is_poll ? lane->poll_begin_ns : event->entry_ns,
                                  .end_ns = event->exit_ns,
                                  .need_count = (uint16_t)need_count,
                                  .state = (uint8_t)state,
                                  .flags = state == STATE_POLLING ? GAVE_UP : 0,
                                  .row = (uint16_t)(row - lane->rows),
                                  .place = place_of(event->caller)};

    take(lane, sample, needs, sample.end_ns);
    /* Long calls get more samples, so a running mean of the sampled calls follows the long ones. */
    lane->long_ns += ((event->exit_ns - event->entry_ns) / LONG_PART - lane->long_ns) / LONG_PART;
    /* The periodic work comes after the sample, so that a copy of the record has all of this call.
     */
    if (event->exit_ns >= lane->periodic_due_ns) {
        lane->periodic_due_ns = lane->recorder->do_periodic_work(event->exit_ns);
        take(lane, sample, needs, sample.end_ns);
    }
}

/* The pauses between two calls add up. */
void wtimep_sample_own_pause(struct lane *lane, int64_t ns)
{
    lane->own_pause_ns = ns + (lane->own_pause_mark_ns == lane->mpi_ns ? lane->own_pause_ns : 0);
    lane->own_pause_mark_ns = lane->mpi_ns;
}

/* A run of polls has ended, so the samples that fell into it now get its end as their own. */
void wtimep_end_polling(struct lane *lane)
{
    for (size_t i = own(&lane->sample_count); i > 0; i--) {
        struct sample *sample = &lane->samples[i - 1];

        if (sample->state != STATE_ABSENT && sample->end_ns < lane->poll_begin_ns)
            break;
        if (sample->state == STATE_POLLING) {
            sample->end_ns = lane->polled_ns;
            sample->state = STATE_INSIDE;
            sample->flags = lane->is_polling ? GAVE_UP : 0;
        }
    }
    lane->has_polled_samples = false;
}
