#include "private_config.h"

#include "messages.h"

void wtimep_look_ahead(struct mpi_thread *thread, struct message to, struct message from)
{
    thread->operations[0] = find_operation(thread, OP_SEND, to);
    thread->operations[1] = find_operation(thread, OP_RECEIVE, from);
}

void wtimep_end_exchange(struct mpi_thread *thread, struct message to, int64_t bytes,
                         struct message from, void *request)
{
    struct operation both[2];

    lane_begin(&thread->lane);
    both[0] = start_message(thread, OP_SEND, to, bytes);
    both[1] = start_message(thread, OP_RECEIVE, from, 0);
    if (request)
        end_or_defer(thread, both[both[1].kind != OP_NONE], request);
    else
        lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, both, 2);
}

void wtimep_end_probe(struct mpi_thread *thread, struct message from, bool takes, const int *flag)
{
    struct lane *lane = &thread->lane;
    const enum sample_state state = lane_begin_wait(lane, flag);
    struct operation need = operation_of(thread, OP_RECEIVE, from);

    if (need.kind == OP_RECEIVE && takes && state == STATE_INSIDE)
        need = lane_start_message(lane, need, 0);
    else if (need.kind == OP_RECEIVE && !has_wildcard(need))
        need.ordinal = receives_so_far(lane->recorder, need) + 1;
    lane_end(lane, NO_SIZE_CLASS, state, &need, 1);
}

void wtimep_end_message_init(struct mpi_thread *thread, enum operation_kind kind,
                             struct message message, int64_t bytes, void *request)
{
    const struct object model = {
        .is_described = true, .operation = find_operation(thread, kind, message), .bytes = bytes};

    wtimep_put_object(OBJECT_REQUEST, mpi_load(request), model, true);
    wtimep_end_starting(thread, OP_NONE, request);
}
