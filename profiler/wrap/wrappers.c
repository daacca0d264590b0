/* The one wrapper, made for each row of calls.h. Fortran's calls reach either the MPI_ or the PMPI_
 * name, so both are wrapped. */
#include "private_config.h"

#include "preload/calls.h"
#include "preload/loader.h"
#include "preload/world.h"

/* An exported name, and the definition that it hides. */
struct symbol {
    const char *text;
    _Atomic any_function next;
};

/* Which name was called. It goes to the wrapper this way so that the arguments stay where they are,
 * and the exported function is only a test and a jump. */
static _Thread_local struct symbol *called __attribute__((tls_model("initial-exec")));

#define WRAPPER(function, call, before, after, last, ...)                                          \
    __attribute__((noinline)) static int function(PARAMETERS(__VA_ARGS__))                         \
    {                                                                                              \
        __typeof__(function) *next =                                                               \
            (__typeof__(function) *)next_definition(called->text, &called->next);                  \
        const unsigned what = wrapping();                                                          \
        ENTER_WRAPPER(what, call);                                                                 \
                                                                                                   \
        before;                                                                                    \
        if (UNLIKELY(!thread))                                                                     \
            return next(__VA_ARGS__);                                                              \
        if (LIKELY(what & WRAP_TIMES))                                                             \
            stamp_entry(thread);                                                                   \
                                                                                                   \
        const int error = next(__VA_ARGS__);                                                       \
                                                                                                   \
        if (LIKELY(what & WRAP_TIMES)) {                                                           \
            stamp_exit(thread);                                                                    \
            UNLIKELY(error) ? wtimep_end_alone(thread, STATE_UNSPLIT) : (after);                   \
        }                                                                                          \
        if (UNLIKELY(error || what & WRAP_CHANCES))                                                \
            (last);                                                                                \
        return error;                                                                              \
    }

/* A spawn gets its warning under any options. */
#define EXPORT(exported, name, ...)                                                                \
    WTIME_API int exported(PARAMETERS(__VA_ARGS__))                                                \
    {                                                                                              \
        static struct symbol symbol = {.text = #exported};                                         \
        const any_function next = atomic_load_explicit(&symbol.next, memory_order_acquire);        \
                                                                                                   \
        if (!wrapping() && next && CALL_##name != CALL_Comm_spawn &&                               \
            CALL_##name != CALL_Comm_spawn_multiple)                                               \
            return ((__typeof__(exported) *)next)(__VA_ARGS__);                                    \
        called = &symbol;                                                                          \
        return wrap_##name(__VA_ARGS__);                                                           \
    }

#define WRAP(name, before, after, last, ...)                                                       \
    WRAPPER(wrap_##name, CALL_##name, before, after, last, __VA_ARGS__)                            \
    EXPORT(MPI_##name, name, __VA_ARGS__)                                                          \
    EXPORT(PMPI_##name, name, __VA_ARGS__)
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
_Static_assert((int)CALLS <= MAX_CALLS &&
                   CALLS + (1 + 2 * (0 LARGE_COLLECTIVE_CALLS(ONE)) / 3) * SIZE_CLASSES <= MAX_ROWS,
               "a lane has to have room for every row");
