// Compiles only if each row that table.sh has listed passes on the parameters that mpi.h declares.
#include <cstdint>
#include <mpi.h>
#include <type_traits>

// A handle may be an int or a pointer. The table's is a type of its own here, to tell it apart.
struct mpi_handle {
};

template <class Type, class... Types>
constexpr bool is_one_of = (std::is_same_v<Type, Types> || ...);

template <class Ours, class Theirs> constexpr bool passed_alike()
{
    if (std::is_same_v<Ours, mpi_handle>)
        return is_one_of<Theirs, MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_Group, MPI_Info,
                         MPI_Op, MPI_Request, MPI_Win
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
                         ,
                         MPI_Session
#endif
                         >;
    if (std::is_pointer_v<Ours> || std::is_pointer_v<Theirs>)
        return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
    return sizeof(Ours) >= sizeof(Theirs);
}

template <class... Ours, class... Theirs> constexpr bool agree(int (*)(Ours...), int (*)(Theirs...))
{
    return (passed_alike<Ours, Theirs>() && ...);
}

#define ROW(function, ...) static_assert(agree((int (*)(__VA_ARGS__)) nullptr, function))

#if __has_include("rows.inc")
#include "rows.inc"
#endif
