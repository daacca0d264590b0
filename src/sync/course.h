/* The *course* of a mapped clock: it slews from its last reading to a model, and then follows that
 * model. These functions have no state. */
#ifndef WTIME_COURSE_INCLUDED
#define WTIME_COURSE_INCLUDED

#include "model.h"

/* global = local + offset + drift * (local - epoch), with the drift times 2^63. */
struct segment {
    int64_t epoch_ns, offset_ns, drift;
};

struct course {
    int64_t slew_end_ns; /* local time */
    struct segment steady, slew;
    int64_t model[MODEL_WORDS];
};

/* A faster wtime_sync_to_global(). It does not saturate, since a current time cannot overflow. */
static inline int64_t on_segment(struct segment segment, int64_t local_ns)
{
#ifdef __SIZEOF_INT128__
    /* Doubling the age leaves the result in the product's high word, which saves a slow shift. */
    const int64_t twice_age_ns = (int64_t)(2 * (uint64_t)local_ns - 2 * (uint64_t)segment.epoch_ns);
    const int64_t drift_ns =
        (int64_t)((__extension__(__int128) twice_age_ns * segment.drift) >> 64);
#else
    const int64_t drift_ns = drifted_ns(local_ns - segment.epoch_ns, segment.drift);
#endif

    return local_ns + segment.offset_ns + drift_ns;
}

static inline int64_t on_course(const struct course *course, int64_t local_ns)
{
    return on_segment(local_ns < course->slew_end_ns ? course->slew : course->steady, local_ns);
}

/* The course that reads `shown_ns` at `local_ns`, and reaches `model` after `slew_ns`, or later if
 * its speed would otherwise be off by more than a quarter. With a `slew_ns` of 0, or a model that
 * is over a second ahead, it is on the model at once. */
struct course wtimep_course_to(const wtime_sync_model *model, int64_t local_ns, int64_t shown_ns,
                               int64_t slew_ns);

/* The most that a clock on `course` is off, if it reads `shown_ns` at `local_ns`. */
wtime_span wtimep_course_bound(const struct course *course, int64_t local_ns, int64_t shown_ns);

#endif
