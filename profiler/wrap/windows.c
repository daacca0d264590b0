#include "private_config.h"

#include "windows.h"

/* A window has two more streams than that of its collectives. */
enum window_stream { POSTS = 1, COMPLETIONS };

static struct operation any_message(const struct object *window, enum window_stream stream)
{
    return (struct operation){window->is_local ? OP_RECEIVE : OP_UNKNOWN,
                              window->collectives.stream + stream, NO_ORDINAL, ANY_PEER};
}

static void tell(struct lane *lane, const struct object *window, enum window_stream stream,
                 struct partners *partners)
{
    int64_t *mark_ns = &lane->groups[(window->collectives.members + stream) % GROUP_SLOTS].mark_ns;

    wtimep_start_sends(lane, partners, window->collectives.stream + stream, NO_ORDINAL, *mark_ns);
    *mark_ns = lane->mpi_ns;
}

void wtimep_end_post(struct mpi_thread *thread, struct object *window, mpi_handle group)
{
    lane_begin(&thread->lane);
    if (window->origins.seen_ns < thread->lane.passed_ns)
        wtimep_learn_partners(&window->origins, group);
    tell(&thread->lane, window, POSTS, &window->origins);
    lane_end(&thread->lane, NO_SIZE_CLASS, STATE_INSIDE, NULL, 0);
}

void wtimep_end_access_start(struct mpi_thread *thread, struct object *window, mpi_handle group)
{
    lane_begin(&thread->lane);
    wtimep_learn_partners(&window->neighbours, group);
    end_or_defer(thread, any_message(window, POSTS), NO_TAG, NULL);
}

void wtimep_end_access(struct mpi_thread *thread, struct object *window)
{
    lane_begin(&thread->lane);
    tell(&thread->lane, window, COMPLETIONS, &window->neighbours);
    end_or_defer(thread, any_message(window, POSTS), NO_TAG, NULL);
}

void wtimep_end_exposure(struct mpi_thread *thread, struct object *window, const int *flag)
{
    const struct operation need = any_message(window, COMPLETIONS);

    lane_end(&thread->lane, NO_SIZE_CLASS, lane_begin_wait(&thread->lane, flag), &need, 1);
}
