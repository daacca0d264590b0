/* A message is nine 64-bit numbers, each with its most significant byte first:
 *   'w' 'k', the kind, the ping's number, and a 32-bit attempt
 *   the other fields of struct message, in their order, in two's complement
 */
#include "private_config.h"

#include "link.h"
#include "message.h"
#include "transport.h"

enum { PROTOCOL = 'w' << 8 | 'k' };
enum { HEADER, NS, INTERVAL, STEP, FIRST_OF_MODEL, WORDS = FIRST_OF_MODEL + MODEL_WORDS };

bool wtimep_message_send(const wtime_sync_transport *transport, int peer,
                         const struct message *message)
{
    uint64_t words[WORDS] = {[HEADER] = (uint64_t)PROTOCOL << 48 | (uint64_t)message->kind << 40 |
                                        (uint64_t)message->number << 32 | message->attempt,
                             [NS] = (uint64_t)message->ns,
                             [INTERVAL] = (uint64_t)message->interval_ns,
                             [STEP] = (uint64_t)message->step_ns};

    for (int i = 0; i < MODEL_WORDS; i++)
        words[FIRST_OF_MODEL + i] = (uint64_t)message->model[i];
    for (int i = 0; i < WORDS; i++)
        words[i] = network_order(words[i]);
    return transport->send(transport->context, peer, words, sizeof words) == 0;
}

static bool is_sound(const struct message *message)
{
    if (message->ns < 0)
        return false;
    if (message->kind == PING || message->kind == PONG)
        return true;

    const wtime_sync_model model = wtimep_model_unpack(message->model);

    return (message->kind == PONG_WITH_MODEL || message->kind == MODEL) &&
           message->interval_ns > 0 && wtimep_model_is_sound(&model);
}

bool wtimep_message_receive(const wtime_sync_transport *transport, int peer,
                            struct message *message, int64_t deadline_ns)
{
    uint64_t words[WORDS] = {0};

    if (transport->receive_by(transport->context, peer, words, sizeof words,
                              (wtime_instant){deadline_ns}) != 0)
        return false;
    for (int i = 0; i < WORDS; i++)
        words[i] = network_order(words[i]);
    for (int i = NS; i < WORDS; i++)
        if ((int64_t)words[i] <= -WORD_LIMIT || (int64_t)words[i] >= WORD_LIMIT)
            return false;
    *message = (struct message){.kind = (enum message_kind)(uint8_t)(words[HEADER] >> 40),
                                .number = (uint8_t)(words[HEADER] >> 32),
                                .attempt = (uint32_t)words[HEADER],
                                .ns = (int64_t)words[NS],
                                .interval_ns = (int64_t)words[INTERVAL],
                                .step_ns = (int64_t)words[STEP]};
    for (int i = 0; i < MODEL_WORDS; i++)
        message->model[i] = (int64_t)words[FIRST_OF_MODEL + i];
    return words[HEADER] >> 48 == PROTOCOL && is_sound(message);
}
