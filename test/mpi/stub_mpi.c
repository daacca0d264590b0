/* With -DLIBRARY, a stub of the kind that serial builds link in place of MPI: it has no profiling
 * names, and its calls only print their names. Otherwise, a program that makes each of the calls.
 */
#include <stdio.h>

#define EACH_CALL(X)                                                                               \
    X(MPI_Init)                                                                                    \
    X(MPI_Init_thread)                                                                             \
    X(MPI_Comm_get_attr)                                                                           \
    X(MPI_Comm_dup)                                                                                \
    X(MPI_Barrier)                                                                                 \
    X(MPI_Allreduce)                                                                               \
    X(MPI_Isend)                                                                                   \
    X(MPI_Wait)                                                                                    \
    X(MPI_File_open)                                                                               \
    X(MPI_Comm_spawn)                                                                              \
    X(MPI_Comm_free)                                                                               \
    X(MPI_Abort)                                                                                   \
    X(MPI_Finalize)

#ifdef LIBRARY
#define DEFINE(name)                                                                               \
    int name(void)                                                                                 \
    {                                                                                              \
        return puts(#name) < 0;                                                                    \
    }
EACH_CALL(DEFINE)
#else
#define DECLARE(name) int name(long, long, long, long, long, long, long, long);
EACH_CALL(DECLARE)

/* Every argument is 0, so a wrapper that follows a pointer crashes. */
int main(void)
{
    int error = 0;

#define CALL(name) error |= name(0, 0, 0, 0, 0, 0, 0, 0);
    EACH_CALL(CALL)
    return error;
}
#endif
