#include "private_config.h"

#include <wtime/stopwatch.h>

void wtime_stopwatch_start(wtime_stopwatch *watch)
{
    if (!watch->running) {
        watch->running = 1;
        watch->started = wtime_now();
    }
}

void wtime_stopwatch_stop(wtime_stopwatch *watch)
{
    watch->banked = wtime_stopwatch_elapsed(watch);
    watch->running = 0;
}

void wtime_stopwatch_reset(wtime_stopwatch *watch)
{
    *watch = (wtime_stopwatch){0};
}

void wtime_stopwatch_add(wtime_stopwatch *watch, const wtime_stopwatch *other)
{
    watch->banked = wtime_span_add(watch->banked, wtime_stopwatch_elapsed(other));
}

int wtime_stopwatch_is_running(const wtime_stopwatch *watch)
{
    return watch->running != 0;
}

wtime_span wtime_stopwatch_elapsed(const wtime_stopwatch *watch)
{
    if (!watch->running)
        return watch->banked;
    return wtime_span_add(watch->banked, wtime_diff(watch->started, wtime_now()));
}

void wtime_timestamp_clear(wtime_timestamp *stamp)
{
    *stamp = (wtime_timestamp){0};
}

int wtime_timestamp_is_set(const wtime_timestamp *stamp)
{
    return stamp->set != 0;
}

void wtime_timestamp_update(wtime_timestamp *stamp)
{
    wtime_timestamp_update_to(stamp, wtime_now());
}

void wtime_timestamp_update_to(wtime_timestamp *stamp, wtime_instant instant)
{
    *stamp = (wtime_timestamp){instant, 1};
}

wtime_span wtime_timestamp_since(const wtime_timestamp *stamp)
{
    return stamp->set ? wtime_diff(stamp->instant, wtime_now()) : wtime_span_from_ns(0);
}
