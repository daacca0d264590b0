// Compiles only if each row of the table of calls has the parameters that MPICH 4's mpi.h declares.
#include <mpi.h>
#include <type_traits>

#include "wrap/calls.h"

// A handle is an int in MPICH, and a wider integer in the table.
template <class Ours, class Theirs> constexpr bool passed_alike()
{
    if (std::is_pointer<Ours>::value || std::is_pointer<Theirs>::value)
        return std::is_pointer<Ours>::value == std::is_pointer<Theirs>::value;
    return sizeof(Ours) >= sizeof(Theirs);
}

template <class... Ours, class... Theirs> constexpr bool agree(int (*)(Ours...), int (*)(Theirs...))
{
    return (passed_alike<Ours, Theirs>() && ...);
}

#define CALL(name, ...)                                                                            \
    static_assert(agree((int (*)(PARAMETERS(__VA_ARGS__))) nullptr, MPI_##name));
#define COLLECTIVE(name, synchronizes, bytes, ...) CALL(name, __VA_ARGS__)
#define LARGE_CALL(name, ...) CALL(name##_c, __VA_ARGS__)
#define LARGE_COLLECTIVE(name, ...) COLLECTIVE(name##_c, __VA_ARGS__)

#if defined(MPICH_VERSION) && MPI_VERSION >= 4
#define COUNT int
THE_BARRIER(COLLECTIVE)
EACH_LARGE_COLLECTIVE(COLLECTIVE)
EACH_LARGE_CALL(CALL)
EACH_OTHER_CALL(CALL)
#undef COUNT
#define COUNT int64_t
EACH_LARGE_COLLECTIVE(LARGE_COLLECTIVE)
EACH_LARGE_CALL(LARGE_CALL)
#endif
