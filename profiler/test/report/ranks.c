/* The MPI program that jobs.sh ends in many ways. After one barrier, it does what its argument
 * says. With -DLIBRARY it is a library whose destructor calls MPI_Finalize. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef LIBRARY
int finalizes_late;

__attribute__((destructor)) static void finalize(void)
{
    if (finalizes_late)
        MPI_Finalize();
}
#else
extern int finalizes_late;
static int rank;

static void require(int condition)
{
    if (!condition)
        _exit(99);
}

static void reset_and_raise(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void raise_again(int number)
{
    raise(number);
}

/* As Python's does, this handler leaves the signal to code that a hung rank never reaches. */
static void only_note(int number)
{
    (void)number;
}

/* Rank 1 waits for half a second, and must spend less than half of that on a CPU. */
static int finalize_at_leisure(void)
{
    if (rank == 0)
        usleep(500000);

    const clock_t before = clock();

    MPI_Finalize();
    return rank == 1 && clock() - before > CLOCKS_PER_SEC / 4;
}

static void note_pid(void)
{
    char name[32];

    snprintf(name, sizeof name, "pid.%d", rank);

    FILE *file = fopen(name, "w");

    require(file && fprintf(file, "%ld\n", (long)getpid()) > 0 && fclose(file) == 0);
}

/* Rank 0 waits for a message that never comes, and the others in a collective. */
static void hang(void)
{
    int x = 0;

    note_pid();
    if (rank == 0)
        MPI_Recv(&x, 1, MPI_INT, 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void run_until_told(void)
{
    note_pid();
    for (int stops = 0; !stops; usleep(1000)) {
        stops = access("stop", F_OK) == 0;
        MPI_Bcast(&stops, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
}

/* Each signal seems to have its default action, and a handler that restores it leaves a report. */
static void handle(int is_one_shot)
{
    const struct sigaction action = {.sa_handler = is_one_shot ? raise_again : reset_and_raise,
                                     .sa_flags = is_one_shot ? (int)SA_RESETHAND : 0};
    struct sigaction old;

    require(signal(SIGXCPU, signal(SIGXCPU, SIG_IGN)) == SIG_IGN);
    require(signal(SIGXCPU, SIG_DFL) == SIG_DFL);
    require(sigaction(SIGTERM, &action, &old) == 0 && old.sa_handler == SIG_DFL);
    require(sigaction(SIGTERM, NULL, &old) == 0 && old.sa_handler == action.sa_handler);
    raise(SIGTERM);
}

int main(int argc, char **argv)
{
    const char *step = argc > 1 ? argv[1] : "";

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(step, "python") == 0)
        signal(SIGINT, only_note);
    if (strcmp(step, "hang") == 0 || strcmp(step, "python") == 0)
        hang();
    if (strcmp(step, "leisure") == 0)
        return finalize_at_leisure();
    if (strcmp(step, "fail") == 0)
        exit(fputs("last words\n", fopen("log", "a")) < 0 ? 99 : 3);
    if (strcmp(step, "quit") == 0 && rank == 1)
        exit(3);
    if (strcmp(step, "run") == 0)
        run_until_told();
    if (strcmp(step, "abort") == 0 && rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (strcmp(step, "handle") == 0 || strcmp(step, "once") == 0)
        handle(*step == 'o');
    if (strcmp(step, "reuse") == 0)
        require(close(STDERR_FILENO) == 0 && fopen("data", "w"));
    finalizes_late = strcmp(step, "late") == 0;
    return finalizes_late || strcmp(step, "exit") == 0 ? 0 : MPI_Finalize();
}
#endif
