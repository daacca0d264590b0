/* The wrapper that measures, made for each row of preload/calls.h. For each kind of call, the
 * header of its family defines HOOKS_kind as two pieces of code that see the parameters:
 *
 *   before  runs first, and may declare variables.
 *           `thread` is NULL inside another call, or if nothing is measured.
 *   after   runs after the exit stamp of a call that has succeeded, and ends the event. */
#include "private_config.h"

#include "call_numbers.h"
#include "messages.h"
#include "windows.h"

/* A collective may fail on some ranks only, and the others have counted it. The handle may be the
 * cause of the failure, so MPI is asked nothing about it. */
#define FAILED_LOCAL NOTHING
#define FAILED_BLOCKING NOTHING
#define FAILED_ON_COMM                                                                             \
    (void)wtimep_object_of(thread, OBJECT_COMM, mpi_argument(comm))->collectives.ordinal++
#define FAILED_SYNCHRONIZING FAILED_ON_COMM
#define FAILED_BARRIER FAILED_ON_COMM
#define FAILED_SPAWNING NOTHING

/* A receive whose buffer was too small had valid arguments, and has taken its message. */
__attribute__((cold)) static bool is_truncation(int error)
{
    int error_class;

    return !wtimep_mpi.Error_class(error, &error_class) && error_class == wtimep_mpi.err_truncate;
}

#define WRAPPER(name, waiting, before, after, ...)                                                 \
    __attribute__((noinline)) static int wrap_##name(PARAMETERS(__VA_ARGS__))                      \
    {                                                                                              \
        FIND_NEXT_OF(wrap_##name);                                                                 \
        ENTER_WRAPPER();                                                                           \
        const enum waits how_it_waits __attribute__((unused)) = (waiting);                         \
        const unsigned what = wrapping();                                                          \
        struct mpi_thread *const thread =                                                          \
            BEGIN_EVENT(is_outermost && what & WRAP_TOOL, CALL_##name);                            \
                                                                                                   \
        before;                                                                                    \
        if (UNLIKELY(!is_outermost))                                                               \
            return next(__VA_ARGS__);                                                              \
        BEFORE_##waiting;                                                                          \
        if (LIKELY(thread))                                                                        \
            stamp_entry(thread);                                                                   \
                                                                                                   \
        const int error = next(__VA_ARGS__);                                                       \
                                                                                                   \
        if (LIKELY(thread)) {                                                                      \
            stamp_exit(thread);                                                                    \
            UNLIKELY(error) && !is_truncation(error)                                               \
                ? (wtimep_end_alone(thread, STATE_UNSPLIT), FAILED_##waiting)                      \
                : (after);                                                                         \
        }                                                                                          \
        if (UNLIKELY(what & WRAP_RESYNCS) && !error)                                               \
            RESYNC_##waiting;                                                                      \
        return error;                                                                              \
    }

/* The step between them lets HOOKS_kind become two arguments. */
#define WRAPPER_WITH(...) WRAPPER(__VA_ARGS__)
#define WRAP(name, waits, kind, ...)                                                               \
    WRAPPER_WITH(name, waits, HOOKS_##kind, __VA_ARGS__) EXPORT(name, waits, __VA_ARGS__)

#include "preload/wrap_all.h"

#define NAME(name, ...) #name,
#define LARGE_NAMES(name, ...) NAME(name) NAME(name##_c)

const char *const wtimep_call_names[CALLS] = {"MPI_Finalize", "MPI_Pcontrol",
                                              EACH_OTHER_CALL(NAME) EACH_LARGE_CALL(LARGE_NAMES)};
