/* The wrapper that only keeps the clock. A tool that measures the calls brings its own. */
#include "private_config.h"

#include "tool.h"
#include "wrap.h"

#define WRAP(name, waits, kind, ...)                                                               \
    __attribute__((noinline)) static int wrap_##name(PARAMETERS(__VA_ARGS__))                      \
    {                                                                                              \
        FIND_NEXT_OF(wrap_##name);                                                                 \
        ENTER_WRAPPER();                                                                           \
                                                                                                   \
        if (!is_outermost)                                                                         \
            return next(__VA_ARGS__);                                                              \
        BEFORE_##waits;                                                                            \
                                                                                                   \
        const int error = next(__VA_ARGS__);                                                       \
                                                                                                   \
        if (!error && wrapping() & WRAP_RESYNCS)                                                   \
            RESYNC_##waits;                                                                        \
        return error;                                                                              \
    }                                                                                              \
    EXPORT(name, waits, __VA_ARGS__)

#include "wrap_all.h"

const struct tool *const wtimep_tool = NULL;
