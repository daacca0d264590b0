/* Writing needs malloc and stdio, which a signal handler must not call, and neither must an exit()
 * that a handler has called. So they only post a request, and wait for this thread to serve it.
 *
 * The interrupted code may hold a lock of the C library that the writing needs. So the thread first
 * *probes*: it takes and releases each such lock. The interrupted code stands still, so if the
 * probe gets through, the writing will too, and any later delay is the file system's. That
 * does not hold for a periodic copy, during which the program runs on and may take such a lock.
 *
 * All atomics here are sequentially consistent. */
#include "private_config.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <wtime.h>

#include "profile/platform.h"
#include "writer.h"

enum {
    RESERVE_BYTES = 2 << 20, /* of address space, given back for each write in case none is left */
    SIGNAL_PROBE_MS = 200,   /* a handler that stops waiting loses nothing */
    EXIT_PROBE_MS = 3000,    /* an exit that does so loses the documents */
    MAX_WRITE_MS = 60000     /* so that a signal still ends a process whose file system is dead */
};

static const char PERIODIC[] = "a copy made while the program ran";

/* These are written under OUTPUT_LOCK, and the first two only before the thread starts. */
static struct watch watch;
static pthread_t thread;
static bool is_joinable, is_finished;

static _Atomic pid_t running_in; /* 0 while there is no thread; a child of vfork must not ask */
static atomic_int keepers;
static atomic_uint asked, served;
/* These are not atomic_bool, since exchanging a byte needs libatomic on RISC-V. */
static atomic_int wants[OCCASION_EXIT + 1];
static atomic_bool has_begun, may_be_stuck;
static _Atomic(const char *) reasons[OCCASION_EXIT + 1];
static _Atomic(void (*)(void)) next_action;
static atomic_int alarms;
static _Atomic(void *) reserve;

#ifdef __APPLE__
/* It has no unnamed semaphores, so the thread looks for work every so often. */
#define prepare_doze() ((void)0)
#define wake() ((void)0)
#define doze(ns) poll(NULL, 0, 50)
#else
static sem_t alarm_bell;
#define prepare_doze() sem_init(&alarm_bell, 0, 0)
#define wake() sem_post(&alarm_bell)

static void doze(int64_t ns)
{
    const int64_t second_ns = 1000000000, longest_ns = 86400 * second_ns;
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    ns = (ns < 0 ? 0 : ns < longest_ns ? ns : longest_ns) + until.tv_nsec;
    until.tv_sec += (time_t)(ns / second_ns);
    until.tv_nsec = (long)(ns % second_ns);
    sem_timedwait(&alarm_bell, &until);
}
#endif

static void replace_reserve(void *memory)
{
    void *old = atomic_exchange(&reserve, memory == MAP_FAILED ? NULL : memory);

    if (old)
        munmap(old, RESERVE_BYTES);
}

static void reserve_memory(void)
{
    replace_reserve(
        mmap(NULL, RESERVE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0));
}

void wtimep_watch_release_memory(void)
{
    replace_reserve(NULL);
}

/* Under OUTPUT_LOCK, like all that this thread allocates, so that no fork comes meanwhile. Not
 * every allocator survives that: AddressSanitizer's stays locked in the child. */
static void probe(void)
{
    wtimep_lock(OUTPUT_LOCK);

    void *volatile memory = malloc(BUFSIZ);
    FILE *file = fopen("/dev/null", "re");

    if (file)
        fclose(file);
    free(memory);
    wtimep_unlock(OUTPUT_LOCK);
}

static void write_for(enum occasion occasion, const char *partial)
{
    wtimep_watch_release_memory();
    may_be_stuck = true;
    probe();
    may_be_stuck = partial == PERIODIC;
    watch.write(occasion, partial);
    may_be_stuck = false;
    reserve_memory();
}

static bool may_leave(void)
{
    wtimep_lock(OUTPUT_LOCK);

    const bool leaves = !keepers && asked == served;

    if (leaves)
        running_in = 0;
    wtimep_unlock(OUTPUT_LOCK);
    return leaves;
}

/* Returns false after the exit's request, which makes the others needless. */
static bool serve_requests(void)
{
    const unsigned ticket = asked;

    for (int occasion = OCCASION_EXIT; occasion >= 0; occasion--) {
        if (atomic_exchange(&wants[occasion], false)) {
            write_for((enum occasion)occasion, reasons[occasion]);
            if (occasion == OCCASION_EXIT) {
                /* Together, or another thread's first region could start a new thread. */
                wtimep_lock(OUTPUT_LOCK);
                is_finished = true;
                running_in = 0;
                wtimep_unlock(OUTPUT_LOCK);
                return false;
            }
        }
    }
    served = ticket;
    return true;
}

static int64_t after(int64_t ns)
{
    return watch.interval_ns ? wtime_span_add((wtime_span){wtime_now().ns}, (wtime_span){ns}).ns
                             : INT64_MAX;
}

static void *run(void *unused)
{
    has_begun = true;

    int64_t due_ns = after(watch.first_copy_ns);

    for (;;) {
        void (*const action)(void) = next_action;
        const bool is_unkept = !keepers;

        if (!serve_requests())
            break;
        if (action)
            action();
        if (is_unkept || wtime_now().ns >= due_ns) {
            due_ns = after(watch.interval_ns);
            if (watch.interval_ns)
                write_for(OCCASION_COPY, PERIODIC);
        }
        if (is_unkept && may_leave())
            break;
        doze(due_ns - wtime_now().ns);
    }
    wtimep_watch_release_memory();
    return unused;
}

bool wtimep_writer_is_running(void)
{
    return running_in == getpid();
}

/* A child of _Fork or clone has the variables of a thread that it does not have. */
static bool has_left(void)
{
    return is_joinable && !running_in;
}

/* The thread inherits the mask of the lock's holder, so no signal is ever delivered to it. */
int wtimep_writer_start(const struct watch *wanted)
{
    if (is_finished || wtimep_writer_is_running())
        return 0;
    if (has_left())
        pthread_join(thread, NULL);
    else
        prepare_doze();
    watch = *wanted;
    running_in = getpid();
    has_begun = false;
    reserve_memory();

    const int error = pthread_create(&thread, NULL, run, NULL);

    /* A thread's start may allocate too: see probe(). */
    for (int ms = 0; !error && !has_begun && ms < EXIT_PROBE_MS; ms++)
        poll(NULL, 0, 1);
    is_joinable = !error;
    if (error) {
        running_in = 0;
        wtimep_watch_release_memory();
    }
    return error;
}

void wtimep_writer_keep(int change)
{
    const int before = atomic_fetch_add(&keepers, change);

    if (before + change == 0 && running_in)
        wake();
    /* The thread may have just decided to leave. After this, the caller can see that. */
    if (before == 0) {
        wtimep_lock(OUTPUT_LOCK);
        wtimep_unlock(OUTPUT_LOCK);
    }
}

void wtimep_writer_forget(int count)
{
    running_in = 0;
    is_joinable = false;
    may_be_stuck = false;
    keepers = count;
    served = asked;
    next_action = NULL;
    for (int occasion = 0; occasion <= OCCASION_EXIT; occasion++)
        wants[occasion] = false;
}

/* It counts its naps rather than read a clock, so time for which the process is stopped is free. */
static bool ask(enum occasion occasion, const char *partial, int max_probe_ms)
{
    reasons[occasion] = partial;
    wants[occasion] = true;

    const unsigned ticket = ++asked;

    wake();
    for (int waited_ms = 0, probe_ms = 0; running_in && (int)(served - ticket) < 0;) {
        probe_ms = may_be_stuck ? probe_ms + 1 : 0;
        if (probe_ms > max_probe_ms)
            return false;
        if (partial && ++waited_ms > MAX_WRITE_MS)
            break;
        poll(NULL, 0, 1);
    }
    return true;
}

bool wtimep_writer_ask(enum occasion occasion, const char *partial)
{
    return !wtimep_writer_is_running() || ask(occasion, partial, SIGNAL_PROBE_MS);
}

/* The interrupted code may never release its lock, as when it waits on a full pipe. */
static void on_alarm(int number)
{
    void (*const action)(void) = next_action;

    (void)number;
    if (action && (may_be_stuck || ++alarms * EXIT_PROBE_MS > MAX_WRITE_MS))
        action();
    alarm(EXIT_PROBE_MS / 1000);
}

void wtimep_writer_then(void (*action)(void))
{
    next_action = action;
    wake();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    alarm(EXIT_PROBE_MS / 1000);
}

bool wtimep_writer_finish(const struct watch *wanted, const char *partial)
{
    const bool was_asked = wtimep_writer_is_running();

    /* An ordinary exit holds no lock, but one in a handler is not always recognized. */
    if (was_asked &&
        (!ask(OCCASION_EXIT, partial, partial ? EXIT_PROBE_MS : MAX_WRITE_MS) || running_in))
        return false;
    wtimep_lock(OUTPUT_LOCK);

    const bool joins = has_left() && !pthread_equal(thread, pthread_self());

    is_joinable = false;
    is_finished = true;
    wtimep_unlock(OUTPUT_LOCK);
    /* The thread may have left instead of serving the request. */
    if (!was_asked || wants[OCCASION_EXIT])
        wanted->write(OCCASION_EXIT, partial);
    if (joins)
        pthread_join(thread, NULL);
    return true;
}
