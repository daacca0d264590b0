/* An MPI program that stamps its calls of malloc and getenv, as a tracing tool does. Both are
 * called before main, and getenv by the drop-in's own set-up. */
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

extern char **environ;

static atomic_long stamps, backward;

static void stamp(void)
{
    static _Thread_local int is_inside;
    static _Thread_local double latest;

    if (is_inside)
        return;
    is_inside = 1;

    const double now = MPI_Wtime();

    stamps++;
    backward += now < latest;
    latest = now;
    is_inside = 0;
}

#ifdef __GLIBC__
void *__libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier) */

void *malloc(size_t size)
{
    stamp();
    return __libc_malloc(size);
}
#endif

char *getenv(const char *name)
{
    const size_t length = strlen(name);

    stamp();
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

int main(int argc, char **argv)
{
    const long before_main = stamps;

    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    puts(before_main > 0 && stamps > before_main && backward == 0 ? "in order" : "wrong");
    return 0;
}
