/* Arithmetic on models. A model may also map a child's clock to its parent's. */
#ifndef WTIME_MODEL_INCLUDED
#define WTIME_MODEL_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

#include "base/numbers.h"

/* Clocks that differ by more than this are not both counting seconds. */
#define MAX_DRIFT 0.25

/* A model as integers, without its round trip and its reserved part. */
enum { MODEL_WORDS = 5 };
void wtimep_model_pack(const wtime_sync_model *model, int64_t words[MODEL_WORDS]);
wtime_sync_model wtimep_model_unpack(const int64_t words[MODEL_WORDS]);

/* For a model that came in a message. */
bool wtimep_model_is_sound(const wtime_sync_model *model);

/* wtime_sync_bound() for a reading of the OS clock itself. */
wtime_span wtimep_model_error(const wtime_sync_model *model, wtime_instant local);

/* The model that is `link` followed by `parent`. */
wtime_sync_model wtimep_model_compose(const wtime_sync_model *link, const wtime_sync_model *parent);

/* A drift times 2^63. */
static inline int64_t fixed_drift(double drift)
{
    return wtime_span_scale(wtime_span_from_ns(1), drift * 0x1p63).ns;
}

/* In integers where possible: a double would add a tenth to the cost of a global read. */
static inline int64_t drifted_ns(int64_t age_ns, int64_t fixed)
{
#ifdef __SIZEOF_INT128__
    return (int64_t)((__extension__(__int128) age_ns * fixed) >> 63);
#else
    return (int64_t)((double)age_ns * ((double)fixed * 0x1p-63));
#endif
}

/* Rounds up. */
static inline wtime_span span_above(double ns)
{
    const wtime_span nearest = wtime_span_scale(wtime_span_from_ns(1), ns);

    return wtime_span_add(nearest, wtime_span_from_ns((double)nearest.ns < ns));
}

#endif
