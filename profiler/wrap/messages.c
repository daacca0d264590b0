#include "private_config.h"

#include "messages.h"

static void let_go(struct half *half)
{
    wtimep_release_object(half->held);
    half->held = NULL;
}

/* The half's communicator is valid. */
static void find_route(struct mpi_thread *thread, struct half *half, enum operation_kind kind)
{
    const uint64_t generation = wtimep_generation;
    struct object *object = comm_of(thread, half->comm);
    const struct operation message = wtimep_message_on(object, kind, half->peer, half->tag);

    half->route = wtimep_lane_route(&thread->lane, message);
    half->is_unchecked = false;
    if (message.kind == OP_RECEIVE && has_wildcard(message)) {
        object->holders++;
        half->held = object;
    } else {
        half->generation = generation;
    }
}

/* MPI is asked nothing about a communicator that may be invalid, until the call has checked it. */
void wtimep_learn_half(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                       mpi_handle comm, int peer, int tag)
{
    let_go(half);
    *half = (struct half){comm, peer, tag, .route = {.message = {OP_UNKNOWN, .peer = ANY_PEER}},
                          .is_unchecked = true};
    if (find_object(OBJECT_COMM, mpi_argument(comm)))
        find_route(thread, half, kind);
}

void wtimep_finish_half(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                        const void *status)
{
    if (half->is_unchecked)
        find_route(thread, half, kind);
    if (half->held && status) {
        half->route = wtimep_lane_route(&thread->lane, wtimep_received_on(half->held, status));
        let_go(half);
    }
}

void wtimep_defer_wildcard(struct mpi_thread *thread, struct half *half, struct pending *pending)
{
    if (!pending)
        return;
    pending->object = half->held;
    half->held = NULL;
    wtimep_post_wildcard(&thread->lane, pending);
}

/* A request has one need, which is the receive if there is one. */
void wtimep_end_exchange(struct mpi_thread *thread, struct half *send, int64_t bytes,
                         struct half *receive, void *status, void *request)
{
    struct operation both[2];

    lane_begin(&thread->lane);
    both[0] = start_half(thread, send, OP_SEND, bytes, NULL);
    if (request && receive->route.message.kind == OP_NONE) {
        end_or_defer(thread, both[0], send->tag, request);
    } else if (request) {
        lane_leave_open(&thread->lane, both[0]);
        end_receive(thread, receive, NULL, request);
    } else {
        both[1] = start_half(thread, receive, OP_RECEIVE, 0, status);
        lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, both, 2);
    }
}

void wtimep_end_probe(struct mpi_thread *thread, struct half *half, const int *flag, void *message,
                      void *status)
{
    struct lane *lane = &thread->lane;
    const enum sample_state state = lane_begin_wait(lane, flag);

    wtimep_finish_half(thread, half, OP_RECEIVE, state == STATE_INSIDE ? status : NULL);
    let_go(half);

    struct operation need = half->route.message;

    if (message && state == STATE_INSIDE) {
        need = lane_start_message(lane, &half->route, 0);
        remember_request(message, need, half->tag);
    } else if (half->route.count) {
        need.ordinal = *half->route.count + 1;
    }
    lane_end(lane, NO_SIZE_CLASS, state, &need, 1);
}

/* The data of a large message moves only now, and its sender may have to help. */
void wtimep_end_matched_receive(struct mpi_thread *thread, void *request)
{
    const struct pending matched = wtimep_resume_message(thread, thread->requests[0]);

    end_or_defer(thread, matched.need, matched.tag, request);
}

void wtimep_end_ready(struct mpi_thread *thread, mpi_handle request)
{
    wtimep_resume_message(thread, mpi_argument(request));
    lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, NULL, 0);
}

/* A partitioned message matches no other kind, so it has a stream of its own. */
void wtimep_end_message_init(struct mpi_thread *thread, struct half *half, enum operation_kind kind,
                             bool is_partitioned, int64_t bytes, void *request)
{
    struct pending *pending =
        remember_request(request, (struct operation){.kind = OP_NONE}, half->tag);

    wtimep_finish_half(thread, half, kind, NULL);
    if (pending) {
        pending->persistence = PERSISTENT_MESSAGE;
        pending->pattern = half->route.message;
        if (is_partitioned)
            pending->pattern.stream = (uint32_t)mix(pending->pattern.stream);
        pending->bytes = bytes;
        pending->object = half->held;
        half->held = NULL;
    }
    wtimep_end_alone(thread, STATE_INSIDE);
}
