/* The one wrapper, made for each row of calls.h. Fortran's calls reach either the MPI_ or the PMPI_
 * name, so both are wrapped. */
#include "private_config.h"

#include "calls.h"
#include "preload/loader.h"
#include "preload/world.h"

#define WRAP_AS(symbol, call, before, after, last, ...)                                            \
    WTIME_API int symbol(PARAMETERS(__VA_ARGS__))                                                  \
    {                                                                                              \
        __typeof__(symbol) *next = NEXT(symbol);                                                   \
        const unsigned wrapping = atomic_load_explicit(&wtimep_wrapping, memory_order_relaxed);    \
        ENTER_WRAPPER(wrapping, call);                                                             \
                                                                                                   \
        before;                                                                                    \
        if (!thread)                                                                               \
            return next(__VA_ARGS__);                                                              \
        if (wrapping & WRAP_TIMES)                                                                 \
            stamp_entry(thread);                                                                   \
                                                                                                   \
        const int error = next(__VA_ARGS__);                                                       \
                                                                                                   \
        if (wrapping & WRAP_TIMES) {                                                               \
            stamp_exit(thread);                                                                    \
            if (UNLIKELY(error))                                                                   \
                wtimep_end_alone(thread, STATE_UNSPLIT);                                           \
            else                                                                                   \
                after;                                                                             \
        }                                                                                          \
        if (UNLIKELY(error || wrapping & WRAP_CHANCES))                                            \
            last;                                                                                  \
        return error;                                                                              \
    }

#define WRAP(name, ...)                                                                            \
    WRAP_AS(MPI_##name, CALL_##name, __VA_ARGS__)                                                  \
    WRAP_AS(PMPI_##name, CALL_##name, __VA_ARGS__)
#define WRAP_LARGE(name, ...) WRAP(name##_c, __VA_ARGS__)

#define COUNT int
EACH_OTHER_CALL(WRAP)
EACH_LARGE_CALL(WRAP)
#undef COUNT

#define COUNT int64_t
EACH_LARGE_CALL(WRAP_LARGE)

#define NAME(name, ...) "MPI_" #name,
#define LARGE_NAMES(name, ...) NAME(name) NAME(name##_c)

const char *const wtimep_call_names[CALLS] = {"MPI_Finalize", "MPI_Pcontrol",
                                              EACH_OTHER_CALL(NAME) EACH_LARGE_CALL(LARGE_NAMES)};

/* Only the blocking collectives have size classes: one in three of their family's rows. */
#define ONE(...) +1 /* NOLINT(bugprone-macro-parentheses): it is a term of a sum */
_Static_assert(CALLS + (1 + 2 * (0 LARGE_COLLECTIVE_CALLS(ONE)) / 3) * SIZE_CLASSES <= MAX_ROWS,
               "a lane has to have room for every row");
