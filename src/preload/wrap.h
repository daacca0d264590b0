/* What every wrapper of a row of calls.h does for the clock, and how it is exported. */
#ifndef WTIME_WRAP_INCLUDED
#define WTIME_WRAP_INCLUDED

#include "calls.h"
#include "harmonize.h"
#include "loader.h"
#include "world.h"

/* What the wrappers do. With none of these they only pass calls on. */
enum wrapping { WRAP_RESYNCS = 1, WRAP_HARMONIZE = 2, WRAP_TOOL = 4 };
extern atomic_uint wtimep_wrapping __attribute__((visibility("hidden")));

static inline unsigned wrapping(void)
{
    return atomic_load_explicit(&wtimep_wrapping, memory_order_relaxed);
}

/* An exported name, and the definition that it hides. */
struct symbol {
    const char *text;
    _Atomic any_function next;
};

/* This library is always loaded at the start, so it can have the quickest kind of variable. */
extern _Thread_local struct wrapper_state {
    struct symbol *called; /* it goes this way so that the arguments stay in their registers */
    uintptr_t frame;       /* of the outermost wrapper on the stack, or 0 */
} wtimep_wrapper __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* False inside another wrapper. One call may pass through both of its names, by way of another
 * tool, or make further calls inside the MPI library. The stack tells that from a wrapper that an
 * error handler has left by longjmp. */
static inline bool enter_wrapper(const void *frame)
{
    if (__builtin_expect((uintptr_t)frame < wtimep_wrapper.frame, 0))
        return false;
    wtimep_wrapper.frame = (uintptr_t)frame;
    return true;
}

static inline void leave_wrapper(const bool *is_outermost)
{
    if (*is_outermost)
        wtimep_wrapper.frame = 0;
}

/* Declares `is_outermost` for the rest of the scope, which a C++ exception may end too. */
#define ENTER_WRAPPER()                                                                            \
    const bool is_outermost __attribute__((cleanup(leave_wrapper))) =                              \
        enter_wrapper(__builtin_frame_address(0))

/* Declares `next`, the definition that the exported name of `function` hides. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration */
#define FIND_NEXT_OF(function)                                                                     \
    __typeof__(function) *next = (__typeof__(function) *)next_definition(                          \
        wtimep_wrapper.called->text, &wtimep_wrapper.called->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The outermost wrapper runs BEFORE_* ahead of the call. It runs RESYNC_* after a call that has
 * succeeded, under WRAP_RESYNCS. A harmonized barrier has resynced before the ranks leave it. */
#define NOTHING ((void)0)
#define BEFORE_LOCAL NOTHING
#define BEFORE_BLOCKING NOTHING
#define BEFORE_ON_COMM NOTHING
#define BEFORE_SYNCHRONIZING NOTHING
#define BEFORE_BARRIER (next = wrapping() & WRAP_HARMONIZE ? wtimep_harmonized(next) : next)
#define BEFORE_SPAWNING wtimep_world_before_spawn(root, comm)
#define RESYNC_LOCAL NOTHING
#define RESYNC_BLOCKING wtimep_world_after_call()
#define RESYNC_ON_COMM wtimep_world_after_collective(comm, false)
#define RESYNC_SYNCHRONIZING wtimep_world_after_collective(comm, true)
#define RESYNC_BARRIER (wrapping() & WRAP_HARMONIZE ? NOTHING : RESYNC_SYNCHRONIZING)
#define RESYNC_SPAWNING RESYNC_BLOCKING

enum waits { LOCAL, BLOCKING, ON_COMM, SYNCHRONIZING, BARRIER, SPAWNING };

/* The exported function is only a test and a jump. A spawn gets its warning under any options. */
#define EXPORT_AS(exported, function, waits, ...)                                                  \
    WTIME_API int exported(PARAMETERS(__VA_ARGS__))                                                \
    {                                                                                              \
        static struct symbol symbol = {.text = #exported};                                         \
        const any_function next = atomic_load_explicit(&symbol.next, memory_order_acquire);        \
                                                                                                   \
        if (!wrapping() && next && (waits) != SPAWNING)                                            \
            return ((__typeof__(exported) *)next)(__VA_ARGS__);                                    \
        wtimep_wrapper.called = &symbol;                                                           \
        return function(__VA_ARGS__);                                                              \
    }

/* Fortran's calls reach either the MPI_ or the PMPI_ name, so both lead to wrap_NAME(). */
#define EXPORT(name, waits, ...)                                                                   \
    EXPORT_AS(name, wrap_##name, waits, __VA_ARGS__)                                               \
    EXPORT_AS(P##name, wrap_##name, waits, __VA_ARGS__)

#endif
