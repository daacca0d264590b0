#include "private_config.h"

#include "course.h"

/* A clock that lags by over a second was stopped, as in a suspend, and steps forward at once. A
 * step makes one measured interval wrong, where a long slew would make many wrong. */
enum { MAX_LAG_NS = 1000000000 };

struct course wtimep_course_to(const wtime_sync_model *model, int64_t local_ns, int64_t shown_ns,
                               int64_t slew_ns)
{
    struct course course = {
        .slew_end_ns = INT64_MIN,
        .steady = {model->epoch.ns, model->offset.ns, fixed_drift(model->drift)}};

    wtimep_model_pack(model, course.model);
    if (slew_ns <= 0)
        return course;

    const int64_t lag_ns = on_segment(course.steady, local_ns) - shown_ns;
    const double length_ns = larger((double)slew_ns, 4 * magnitude((double)lag_ns));

    if (lag_ns > MAX_LAG_NS)
        return course;
    /* It aims a nanosecond low, so that rounding cannot make the end of the slew a step back. */
    course.slew = (struct segment){local_ns, shown_ns - local_ns,
                                   fixed_drift(model->drift + (double)(lag_ns - 1) / length_ns)};
    course.slew_end_ns = wtime_instant_add((wtime_instant){local_ns}, span_above(length_ns)).ns;
    return course;
}

wtime_span wtimep_course_bound(const struct course *course, int64_t local_ns, int64_t shown_ns)
{
    const wtime_sync_model model = wtimep_model_unpack(course->model);
    const double apart_ns = magnitude((double)(shown_ns - on_segment(course->steady, local_ns)));

    return wtime_span_add(wtime_sync_bound(&model, (wtime_instant){local_ns}),
                          span_above(apart_ns));
}
