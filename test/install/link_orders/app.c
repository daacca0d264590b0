/* Fails unless a library's MPI_Wtime is wtime's. With WTIME_ORIGIN=boot that counts from the
 * boot, where an MPI library's counts from MPI_Init, the hour or 1970. */
#include <mpi.h>
#include <time.h>

double solver_time(void);

static double uptime(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Which of the two clocks wtime follows depends on its kind. */
static int is_between_two_readings(clockid_t clock)
{
    const double before = uptime(clock), read = solver_time();

    return before - 1e-3 <= read && read <= uptime(clock) + 1e-3;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    const int ours =
        is_between_two_readings(CLOCK_MONOTONIC_RAW) || is_between_two_readings(CLOCK_MONOTONIC);

    MPI_Finalize();
    return !ours;
}
