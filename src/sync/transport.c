#include "private_config.h"

#include <string.h>

#include "model.h"
#include "transport.h"

/* How far the drift between two clocks is taken to vary, unless the transport says otherwise. */
#define DEFAULT_WANDER 2e-6

bool wtimep_transport_copy(wtime_sync_transport *copy, const wtime_sync_transport *given,
                           size_t size)
{
    *copy = (wtime_sync_transport){.rank = 0};
    if (given)
        memcpy(copy, given, size < sizeof *copy ? size : sizeof *copy);
    if (copy->wander == 0)
        copy->wander = DEFAULT_WANDER;
    if (!copy->now && copy->resolution.ns >= 0)
        copy->resolution = wtime_span_from_s(wtime_resolution());
    return copy->rank >= 0 && copy->rank < copy->size && copy->send && copy->receive;
}

bool wtimep_transport_is_sound(const wtime_sync_transport *transport)
{
    return transport->resolution.ns >= 0 && transport->wander > 0 && transport->wander < MAX_DRIFT;
}
