/* One clock across a few processes that are joined by sockets, with no MPI. This is what a
 * message-passing library needs in order to offer a global timer.
 *
 * Usage: sockets [PROCESSES [SECONDS]]
 * Build: cc sockets.c $(pkg-config --cflags --libs wtime)
 *
 * The processes sleep for a moment and meet at a barrier, over and over. They run on one machine,
 * so each can check its global time against the date, which they all share. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wtime/sync.h>

enum { MAX_RANKS = 8, STEPS_PER_S = 200, SLEW_MS = 4, POLL_NS = 100000, GIGA = 1000000000 };

/* sockets[from][to]. The keeper may leave messages unread, so it has a set of its own. */
typedef int channel[MAX_RANKS][MAX_RANKS];
static channel for_program, for_clock;
static int rank, ranks;

static void must(int is_ok, const char *complaint)
{
    if (!is_ok) {
        fprintf(stderr, "sockets: rank %d: %s\n", rank, complaint);
        exit(1);
    }
}

/* The three callbacks. `context` is this rank's row of a channel. */

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    return send(((int *)context)[peer], bytes, size, MSG_DONTWAIT) != (ssize_t)size;
}

/* Waking from a sleep takes longer on one side than on the other, which would pass for an offset.
 * So it polls for about a round trip. Then it sleeps, so that a rank which waits for its turn
 * leaves the CPUs to those that measure. */
static int receive_by(void *context, int peer, void *bytes, size_t size, wtime_instant deadline)
{
    const int from = ((int *)context)[peer];
    const wtime_instant began = wtime_now();

    while (wtime_diff(began, wtime_now()).ns < POLL_NS) {
        if (recv(from, bytes, size, MSG_DONTWAIT) == (ssize_t)size)
            return 0;
        sched_yield();
    }

    const int64_t left_ns = wtime_diff(wtime_now_reference(), deadline).ns;
    const struct timespec left = {(time_t)(left_ns / GIGA), (long)(left_ns % GIGA)};
    fd_set readable;

    FD_ZERO(&readable);
    FD_SET(from, &readable);
    if (left_ns > 0)
        pselect(from + 1, &readable, NULL, NULL, &left, NULL);
    return recv(from, bytes, size, MSG_DONTWAIT) != (ssize_t)size;
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    return receive_by(context, peer, bytes, size,
                      wtime_instant_add(wtime_now_reference(), wtime_span_from_s(10)));
}

/* The program's own collective operation: a barrier that also hands out rank 0's number. */
static int64_t barrier(int64_t number)
{
    int *const sockets = for_program[rank];
    int failed = 0;

    if (rank == 0) {
        for (int peer = 1; peer < ranks; peer++)
            failed |= receive_bytes(sockets, peer, &(int64_t){0}, sizeof number);
        for (int peer = 1; peer < ranks; peer++)
            failed |= send_bytes(sockets, peer, &number, sizeof number);
    } else {
        failed = send_bytes(sockets, 0, &number, sizeof number) ||
                 receive_bytes(sockets, 0, &number, sizeof number);
    }
    must(!failed, "another rank has gone");
    return number;
}

/* The date less global time, from the quickest of a few tries. It is the same on ranks that agree.
 */
static int64_t date_offset_ns(wtime_sync_clock *clock)
{
    int64_t quickest_ns = INT64_MAX, offset_ns = 0;

    for (int i = 0; i < 20; i++) {
        const int64_t before_ns = wtime_sync_clock_now(clock).ns;
        struct timespec date;

        timespec_get(&date, TIME_UTC);

        const int64_t took_ns = wtime_sync_clock_now(clock).ns - before_ns;

        if (took_ns < quickest_ns) {
            quickest_ns = took_ns;
            offset_ns = (int64_t)date.tv_sec * GIGA + date.tv_nsec - before_ns - took_ns / 2;
        }
    }
    return offset_ns;
}

/* Global time must keep moving forward, also just after a correction. */
static void check_progress(wtime_sync_clock *clock, wtime_instant *last)
{
    const wtime_instant first = wtime_sync_clock_now(clock), began = wtime_now();

    while (wtime_diff(began, wtime_now()).ns < 20)
        continue;
    must(first.ns >= last->ns, "time went back");
    *last = wtime_sync_clock_now(clock);
    must(last->ns > first.ns, "time stood still");
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void run_rank(size_t steps)
{
    const wtime_sync_transport transport = {.rank = rank,
                                            .size = ranks,
                                            .context = for_clock[rank],
                                            .send = send_bytes,
                                            .receive = receive_bytes,
                                            .receive_by = receive_by};
    wtime_sync_model model = {.drift = 0};
    wtime_sync_keeper *keeper;
    int result = wtime_sync_measure(&transport, sizeof transport, wtime_span_from_ms(250), &model);

    must(result == WTIME_SYNC_OK, wtime_sync_strerror(result));
    result = wtime_sync_keeper_create(&transport, NULL, sizeof transport, wtime_span_from_ns(0),
                                      &model, &keeper);
    must(result == WTIME_SYNC_OK, wtime_sync_strerror(result));

    wtime_sync_clock *clock = wtime_sync_clock_create(&model);
    int64_t *apart_ns = calloc(steps, sizeof *apart_ns);
    wtime_instant last = {INT64_MIN};
    int resyncs = 0;

    must(clock && apart_ns, "memory ran out");
    for (size_t step = 0; step < steps; step++) {
        usleep(1000000 / STEPS_PER_S);

        const int64_t offset_ns = date_offset_ns(clock);

        apart_ns[step] = llabs(barrier(offset_ns) - offset_ns);
        check_progress(clock, &last);

        /* This is all that it takes to keep the clock. */
        if (wtime_sync_keeper_resync(keeper, 1, &model)) {
            wtime_sync_clock_slew(clock, &model, wtime_span_from_ms(SLEW_MS));
            resyncs++;
        }
        check_progress(clock, &last);
    }
    qsort(apart_ns, steps, sizeof *apart_ns, ascending);
    if (rank != 0)
        printf("rank %d: %d resyncs; off by %lld ns in the median, and %lld ns at worst\n", rank,
               resyncs, (long long)apart_ns[steps / 2], (long long)apart_ns[steps - 1]);
    free(apart_ns);
    wtime_sync_clock_destroy(clock);
    wtime_sync_keeper_destroy(keeper);
}

static void connect_all(channel sockets)
{
    for (int from = 0; from < ranks; from++) {
        for (int to = 0; to < from; to++) {
            int pair[2];

            must(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0, "there are too few sockets");
            sockets[from][to] = pair[0];
            sockets[to][from] = pair[1];
        }
    }
}

int main(int argc, char **argv)
{
    const long processes = argc > 1 ? strtol(argv[1], NULL, 10) : 3;
    const double seconds = argc > 2 ? strtod(argv[2], NULL) : 30;
    int status, failed = 0;

    must(processes >= 2 && processes <= MAX_RANKS && seconds >= 0.01 && seconds <= 86400,
         "usage: sockets [PROCESSES [SECONDS]], with 2 to 8 processes and up to a day");
    ranks = (int)processes;
    connect_all(for_program);
    connect_all(for_clock);
    for (int next = 1; next < ranks && rank == 0; next++) {
        const pid_t child = fork();

        must(child >= 0, "fork failed");
        if (child == 0)
            rank = next;
    }
    run_rank((size_t)(seconds * STEPS_PER_S));
    while (wait(&status) > 0)
        failed |= status != 0;
    return failed;
}
