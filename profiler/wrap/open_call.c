/* What a thread is waiting for when its record is saved, so that a hang can be read off. */
#include "private_config.h"

#include "requests.h"
#include "sites.h"

/* A loop of failed polls still goes on if the time since the last is short beside the loop's. A
 * call that has been open for a second is no poll. */
static bool is_polling(const struct lane *lane, int64_t now_ns)
{
    enum { GAP_PART = 10, LONGEST_POLL_NS = 1000000000 };
    const int64_t polled_ns = lane->polled_ns, entry_ns = lane->event.entry_ns;

    return lane->is_polling && polled_ns > lane->poll_begin_ns && lane->exit_ns <= polled_ns &&
           now_ns - polled_ns < (polled_ns - lane->poll_begin_ns) / GAP_PART &&
           (entry_ns <= polled_ns || now_ns - entry_ns < LONGEST_POLL_NS);
}

/* Of the collectives, only one that needs its root names a rank. */
static void add_awaited(struct record_open_call *call, struct operation need, int tag)
{
    const int rank = is_message(need) || need.kind == OP_FROM_ROOT ? need.peer : ANY_PEER;

    if (need.kind == OP_NONE)
        return;
    if (call->awaited_count < MAX_AWAITED)
        call->awaited[call->awaited_count++] = (struct awaited_message){rank, tag};
    else
        call->awaited[MAX_AWAITED - 1] = (struct awaited_message){ANY_PEER, NO_TAG};
}

static void list_members(struct record_open_call *call, const struct mpi_thread *thread)
{
    const struct listed_object *listed = registry_at(
        &wtimep_objects[OBJECT_COMM], (uint64_t)mpi_argument(thread->collective_comm), 0);

    call->is_collective = listed && listed->object;
    call->needs_all = call->is_collective && thread->collective_needs_all;
    for (int i = 0; call->is_collective && i < listed->others.count; i++)
        add_awaited(call, (struct operation){OP_RECEIVE, .peer = listed->others.ranks[i]}, NO_TAG);
}

/* Lists the messages and requests of the thread's open call, or else of its latest poll. */
static void list_awaited(struct record_open_call *call, const struct mpi_thread *thread,
                         const struct event *event)
{
    const int requests = event->completes_requests ? thread->request_count : 0;

    for (int i = 0; i < 2 && event->has_peer; i++) {
        const struct half *half = thread->awaited[i];

        if (half)
            add_awaited(call, half->route.message, half->tag);
    }
    for (int i = 0; i < requests && i < MAX_KEPT_REQUESTS; i++) {
        const struct pending pending = wtimep_known_request(thread->requests[i]);

        add_awaited(call, pending.need, pending.tag);
    }
}

/* Between two polls there is no call on the stack, but a sample of the loop has its site. Another
 * thread's stack may change at any moment, and is left alone. */
void wtimep_open_call_save(const struct mpi_thread *thread, int64_t now_ns,
                           struct record_sink *sink)
{
    const struct lane *lane = &thread->lane;
    const struct event event = lane->event;
    const bool polls = is_polling(lane, now_ns), is_inside = event.entry_ns > lane->exit_ns;
    const uintptr_t address = is_inside && thread == wtimep_mpi_thread ? wtimep_wrapper.frame : 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the wrappers keep it as an integer */
    const void *frame = (const void *)address;
    struct record_open_call call = {.is_polling = polls,
                                    .since_ns = polls ? lane->poll_begin_ns : event.entry_ns};

    if (!polls && !is_inside)
        return;
    if (event.call == thread->collective_call)
        list_members(&call, thread);
    else
        list_awaited(&call, thread, &event);
    wtimep_site_of_open_call(&call, polls && lane->site_entry_ns >= call.since_ns ? lane->site : 0,
                             event.caller, frame);
    sink->put(sink, BLOCK_OPEN_CALL, &call, sizeof call);
}
