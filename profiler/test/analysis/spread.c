/* Each rank is a coroutine. A send and its receive meet, and the later of the two copies. */
#include "private_config.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "spread.h"

enum { STACK_BYTES = 256 * 1024, NOBODY = -1 };

struct process {
    ucontext_t context;
    void *stack;
    struct process *next_ready;
    int awaits, result;
    void *bytes;
    size_t size;
    bool sends, is_done;
    double cpu_s, elapsed_s, megabytes;
};

static struct {
    const struct sim *sim;
    struct findings *findings;
    struct process *processes, *running, *ready;
    ucontext_t scheduler;
} job;

static void make_ready(struct process *process)
{
    process->awaits = NOBODY;
    process->next_ready = job.ready;
    job.ready = process;
}

static int meet(int peer, void *bytes, size_t size, bool sends)
{
    struct process *self = job.running, *other = &job.processes[peer];

    if (other->awaits == self - job.processes) {
        if (other->sends == sends || other->size != size || !size)
            abort();
        memcpy(sends ? other->bytes : bytes, sends ? bytes : other->bytes, size);
        self->elapsed_s = other->elapsed_s =
            fmax(self->elapsed_s, other->elapsed_s) + 5e-6 + 1e-9 * (double)size;
        make_ready(other);
        make_ready(self);
    } else {
        self->awaits = peer;
        self->bytes = bytes;
        self->size = size;
        self->sends = sends;
    }
    swapcontext(&self->context, &job.scheduler);
    return 0;
}

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    (void)context;
    return meet(peer, (void *)bytes, size, true);
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    (void)context;
    return meet(peer, bytes, size, false);
}

static void run_rank(void)
{
    struct process *self = job.running;
    const int rank = (int)(self - job.processes);
    const struct channel channel = {rank, job.sim->size, NULL, send_bytes, receive_bytes};
    struct findings own;

    self->result =
        wtimep_analyse(&channel, &job.sim->records[rank], 1, true, rank ? &own : job.findings);
    self->is_done = true;
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Linux gives the resident pages second, and then the peak is what a rank has added to them. */
static double resident_megabytes(int statm)
{
    char text[128] = "", *rest = text;

    if (pread(statm, text, sizeof text - 1, 0) > 0)
        strtol(text, &rest, 10);
    return (double)strtol(rest, NULL, 10) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static void run_measured(struct process *process, struct rank_cost *cost, int statm)
{
    const double before_megabytes = resident_megabytes(statm), began_s = seconds();

    swapcontext(&job.scheduler, &process->context);

    const double took_s = seconds() - began_s;

    process->megabytes += resident_megabytes(statm) - before_megabytes;
    process->cpu_s += took_s;
    process->elapsed_s += took_s;
    *cost = (struct rank_cost){fmax(cost->cpu_s, process->cpu_s),
                               fmax(cost->elapsed_s, process->elapsed_s),
                               fmax(cost->megabytes, process->megabytes)};
}

static void create(struct process *process)
{
    process->stack = malloc(STACK_BYTES);
    if (!process->stack || getcontext(&process->context) != 0)
        abort();
    process->context.uc_stack = (stack_t){.ss_sp = process->stack, .ss_size = STACK_BYTES};
    process->context.uc_link = &job.scheduler;
    makecontext(&process->context, run_rank, 0);
    make_ready(process);
}

int analyse_spread(const struct sim *sim, struct findings *findings, struct rank_cost *cost)
{
    const int statm = cost ? open("/proc/self/statm", O_RDONLY) : -1;

    job.sim = sim;
    job.findings = findings;
    job.processes = calloc((size_t)sim->size, sizeof *job.processes);
    if (!job.processes)
        abort();
    for (int i = 0; i < sim->size; i++)
        create(&job.processes[i]);
    while ((job.running = job.ready)) {
        job.ready = job.running->next_ready;
        if (cost)
            run_measured(job.running, cost, statm);
        else
            swapcontext(&job.scheduler, &job.running->context);
    }

    const int result = job.processes[0].result;

    for (int i = 0; i < sim->size; i++) {
        if (!job.processes[i].is_done || job.processes[i].result != result)
            abort();
        free(job.processes[i].stack);
    }
    free(job.processes);
    if (cost)
        close(statm);
    return result;
}
