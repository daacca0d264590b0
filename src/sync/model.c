#include "private_config.h"

#include "clock/promise.h"
#include "model.h"

enum { ROUNDING_NS = 2 };

#define RATE_UNIT 0x1p-52 /* in which a drift is packed */

enum { EPOCH, OFFSET, DRIFT, ERROR_NS, GROWTH };

void wtimep_model_pack(const wtime_sync_model *model, int64_t words[MODEL_WORDS])
{
    words[EPOCH] = model->epoch.ns;
    words[OFFSET] = model->offset.ns;
    words[DRIFT] = wtime_span_scale(wtime_span_from_ns(1), model->drift / RATE_UNIT).ns;
    words[ERROR_NS] = model->error.ns;
    words[GROWTH] = span_above(model->error_growth / RATE_UNIT).ns;
}

wtime_sync_model wtimep_model_unpack(const int64_t words[MODEL_WORDS])
{
    return (wtime_sync_model){.epoch = {words[EPOCH]},
                              .offset = {words[OFFSET]},
                              .drift = (double)words[DRIFT] * RATE_UNIT,
                              .error = {words[ERROR_NS]},
                              .error_growth = (double)words[GROWTH] * RATE_UNIT};
}

bool wtimep_model_is_sound(const wtime_sync_model *model)
{
    return magnitude(model->drift) <= 2 * MAX_DRIFT && model->error.ns >= 0 &&
           model->error_growth >= 0;
}

static wtime_span drifted(wtime_span elapsed, double drift)
{
    return wtime_span_from_ns(drifted_ns(elapsed.ns, fixed_drift(drift)));
}

wtime_instant wtime_sync_to_global(const wtime_sync_model *model, wtime_instant local)
{
    const wtime_span drift = drifted(wtime_diff(model->epoch, local), model->drift);

    return wtime_instant_add(local, wtime_span_add(model->offset, drift));
}

wtime_instant wtime_sync_to_local(const wtime_sync_model *model, wtime_instant global)
{
    const wtime_span elapsed = wtime_diff(wtime_instant_add(model->epoch, model->offset), global);
    const wtime_span drift = drifted(elapsed, model->drift / (1 + model->drift));

    return wtime_instant_sub(global, wtime_span_add(model->offset, drift));
}

wtime_span wtimep_model_error(const wtime_sync_model *model, wtime_instant local)
{
    const double age_ns = magnitude((double)wtime_diff(model->epoch, local).ns);

    return wtime_span_add(model->error,
                          wtime_span_scale(wtime_span_from_ns(1), age_ns * model->error_growth));
}

wtime_span wtime_sync_bound(const wtime_sync_model *model, wtime_instant local)
{
    return wtime_span_add(wtimep_model_error(model, local), wtime_span_from_ns(MAX_CLOCK_ERROR_NS));
}

wtime_sync_model wtimep_model_compose(const wtime_sync_model *link, const wtime_sync_model *parent)
{
    const wtime_instant parents_time = wtime_instant_add(link->epoch, link->offset);
    /* The most that a nanosecond of the parent's is worth in global time. */
    const double stretch = 1 + magnitude(parent->drift) + parent->error_growth;
    wtime_sync_model model = *link;

    model.offset = wtime_diff(link->epoch, wtime_sync_to_global(parent, parents_time));
    model.drift = link->drift + parent->drift + link->drift * parent->drift;
    model.error = wtime_span_add(wtimep_model_error(parent, parents_time),
                                 span_above((double)link->error.ns * stretch + ROUNDING_NS));
    model.error_growth =
        parent->error_growth * (1 + magnitude(link->drift)) + link->error_growth * stretch;
    return model;
}

const char *wtime_sync_strerror(int result)
{
    switch (result) {
    case WTIME_SYNC_OK:
        return "no error";
    case WTIME_SYNC_ERR_ARGUMENT:
        return "an argument is missing or out of range";
    case WTIME_SYNC_ERR_TRANSPORT:
        return "a message could not be sent or received";
    case WTIME_SYNC_ERR_MESSAGE:
        return "a message was malformed or came out of turn";
    case WTIME_SYNC_ERR_CLOCK:
        return "a clock jumped, stopped or changed speed during the sync";
    case WTIME_SYNC_ERR_PEER:
        return "the sync failed on another rank";
    case WTIME_SYNC_ERR_MEMORY:
        return "memory ran out";
    default:
        return "not a result of a sync";
    }
}
