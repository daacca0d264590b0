/* The messages of a resync. They all have one size, so that a transport may be a stream. */
#ifndef WTIME_MESSAGE_INCLUDED
#define WTIME_MESSAGE_INCLUDED

#include "model.h"

enum message_kind { PING = 1, PONG, PONG_WITH_MODEL, MODEL };

struct message {
    enum message_kind kind;
    int number; /* of the ping within its attempt; under 256 */
    uint32_t attempt;
    int64_t ns; /* in a ping, the interval that the subtree needs; in a pong, the parent's clock */

    /* These are used only with a model. */
    int64_t interval_ns, step_ns;
    int64_t model[MODEL_WORDS];
};

bool wtimep_message_send(const wtime_sync_transport *transport, int peer,
                         const struct message *message);

/* False if no message had come by `deadline_ns`, or if it was malformed. */
bool wtimep_message_receive(const wtime_sync_transport *transport, int peer,
                            struct message *message, int64_t deadline_ns);

#endif
