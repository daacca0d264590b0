/* A receive names its sender, so the order in which the ranks run changes nothing, and each can
 * keep its own true time: a message moves its receiver's forward to when it arrives. When all
 * ranks wait, the one with the earliest deadline times out. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "network.h"
#include "random.h"

enum { STACK_BYTES = 48 * 1024, INBOX = 96, MESSAGE_BYTES = 80, CALL_NS = 20, NOBODY = -1 };

/* Added to a sender's rank, it marks a message of the program's own. */
enum { PROGRAM = 1 << 30 };

const struct conditions ETHERNET = {.latency_ns = 10000,
                                    .jitter_ns = 1000,
                                    .asymmetry = 0.02,
                                    .outliers = 0.01,
                                    .outlier_ns = 200000,
                                    .drift = 50e-6,
                                    .wander = 0.1e-6,
                                    .step_ns = 1};

const struct conditions FABRIC = {.latency_ns = 1000,
                                  .jitter_ns = 100,
                                  .outliers = 0.001,
                                  .outlier_ns = 20000,
                                  .drift = 50e-6,
                                  .wander = 0.2e-6,
                                  .step_ns = 1};

struct conditions with_temperature(struct conditions conditions)
{
    conditions.daily_swing = 3e-6;
    conditions.fan_step = 0.5e-6;
    return conditions;
}

struct message {
    int sender;
    long round;
    double arrival_ns;
    unsigned char bytes[MESSAGE_BYTES];
};

struct process {
    int64_t origin_ns;
    double drift, period_ns, phase;
    uint64_t seed;
    double now_ns, deadline_ns; /* true time */
    long round, received;
    int awaits, mail;
    bool is_done, has_timed_out;
    struct message inbox[INBOX];
    struct process *next_ready;
    ucontext_t context;
    void *stack;
};

/* Of the call in progress. */
static struct network *net;
static void (*task)(struct node *node);
static void (*program)(int rank, int size);
static wtime_span budget;
static bool call_synchronizes;
static struct process *running, *ready;
static ucontext_t scheduler;

static double uniform(uint64_t *seed)
{
    return (double)(random_next(seed) >> 11) * 0x1p-53;
}

static int64_t exact_reading(const struct network *network, int rank, double true_ns)
{
    const struct process *process = &network->processes[rank];
    const double radian_ns = process->period_ns / (2 * M_PI);
    const double swing_ns =
        network->conditions.wander * radian_ns * sin(true_ns / radian_ns + process->phase);

    const double day_radian_ns = 86400e9 / (2 * M_PI), fan_ns = 1.7 * process->period_ns;
    double thermal_ns = 0;

    if (network->conditions.fan_step > 0)
        thermal_ns = network->conditions.daily_swing * day_radian_ns *
                         sin(true_ns / day_radian_ns + process->phase) +
                     network->conditions.fan_step / 2 * fabs(remainder(true_ns, fan_ns));
    return process->origin_ns + (int64_t)(true_ns * (1 + process->drift) + swing_ns + thermal_ns);
}

static int64_t reading(const struct network *network, int rank, double true_ns)
{
    const int64_t ns = exact_reading(network, rank, true_ns);

    return ns - ns % network->conditions.step_ns;
}

static int my_rank(void)
{
    return (int)(running - net->processes);
}

/* Only the transport among the sharers of a clock has a context. */
static int in_network(const void *context, int peer)
{
    return context ? my_rank() % net->clocks + peer * net->clocks : peer;
}

static bool strikes(enum fault fault, long count)
{
    struct node *node = &net->nodes[my_rank()];
    const bool is_now = node->fault == fault && node->fault_at == count;

    node->was_struck |= is_now;
    return is_now;
}

static wtime_instant now(void *context)
{
    (void)context;
    running->now_ns += CALL_NS;
    return (wtime_instant){reading(net, my_rank(), running->now_ns)};
}

static double delay_ns(int peer)
{
    const struct conditions *c = &net->conditions;
    uint64_t direction = net->seed + (uint64_t)my_rank() * (uint64_t)net->size + (uint64_t)peer;
    const double held_ns =
        uniform(&running->seed) < c->outliers ? c->outlier_ns * uniform(&running->seed) : 0;

    return c->latency_ns * (1 + c->asymmetry * uniform(&direction)) -
           c->jitter_ns * log(1 - uniform(&running->seed)) + held_ns;
}

static void make_ready(struct process *process)
{
    process->awaits = NOBODY;
    process->next_ready = ready;
    ready = process;
}

static struct message *post(int sender, int peer)
{
    struct process *receiver = &net->processes[peer];

    if (receiver->mail == INBOX)
        abort();

    struct message *message = &receiver->inbox[receiver->mail++];

    *message = (struct message){sender, ++running->round, running->now_ns + delay_ns(peer), ""};
    if (receiver->awaits == sender)
        make_ready(receiver);
    return message;
}

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    const long count = net->nodes[my_rank()].sent++;

    if (size > MESSAGE_BYTES)
        abort();
    if (strikes(SEND_FAILS, count))
        return 1;
    if (strikes(CLOCK_JUMPS, count))
        running->origin_ns += 5000000;

    struct message *message = post(my_rank(), in_network(context, peer));

    memcpy(message->bytes, bytes, size);
    if (strikes(MESSAGE_DAMAGED, count))
        message->bytes[(size_t)count % size] ^= 4;
    return 0;
}

static struct message *first_from(int peer)
{
    for (int at = 0; at < running->mail; at++)
        if (running->inbox[at].sender == peer)
            return &running->inbox[at];
    return NULL;
}

static int receive_by(void *context, int peer, void *bytes, size_t size, wtime_instant deadline)
{
    const int64_t deadline_ns = deadline.ns;

    peer = in_network(context, peer);
    running->deadline_ns = INFINITY;
    if (deadline_ns != INT64_MAX)
        running->deadline_ns =
            running->now_ns +
            fmax(0, (double)(deadline_ns - reading(net, my_rank(), running->now_ns)));
    for (running->has_timed_out = false; !first_from(peer) && !running->has_timed_out;) {
        running->awaits = peer;
        swapcontext(&running->context, &scheduler);
    }

    struct message *message = first_from(peer);

    if (!message || message->arrival_ns > running->deadline_ns) {
        running->now_ns = running->deadline_ns;
        return 1;
    }
    memcpy(bytes, message->bytes, size);
    running->now_ns = fmax(running->now_ns, message->arrival_ns);
    running->round = running->round > message->round ? running->round : message->round;
    memmove(message, message + 1,
            (size_t)(running->inbox + --running->mail - message) * sizeof *message);
    return strikes(RECEIVE_FAILS, running->received++);
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    return receive_by(context, peer, bytes, size, (wtime_instant){INT64_MAX});
}

static wtime_sync_transport my_transport(void)
{
    return (wtime_sync_transport){.rank = my_rank(),
                                  .size = net->clocks,
                                  .send = send_bytes,
                                  .receive = receive_bytes,
                                  .receive_by = receive_by,
                                  .now = now,
                                  .resolution = {net->conditions.step_ns}};
}

static void run_rank(void)
{
    task(&net->nodes[my_rank()]);
    running->is_done = true;
}

static void start(struct process *process)
{
    process->round = process->received = 0;
    process->is_done = false;
    getcontext(&process->context);
    process->context.uc_stack.ss_sp = process->stack;
    process->context.uc_stack.ss_size = STACK_BYTES;
    process->context.uc_link = &scheduler;
    makecontext(&process->context, run_rank, 0);
    make_ready(process);
}

static bool time_out_one(void)
{
    struct process *first = NULL;

    for (struct process *p = net->processes; p < net->processes + net->size; p++)
        if (!p->is_done && p->deadline_ns < (first ? first->deadline_ns : INFINITY))
            first = p;
    if (first) {
        first->has_timed_out = true;
        make_ready(first);
    }
    return first != NULL;
}

/* Runs `task` on the ranks for which `is_wanted`, if given, is true. */
static bool run_all(struct network *network, double skew_ns, bool (*is_wanted)(struct node *node))
{
    bool all_done = true;

    net = network;
    for (int rank = 0; rank < net->size; rank++) {
        running = &net->processes[rank];
        running->now_ns = net->now_ns + (skew_ns > 0 ? skew_ns * uniform(&running->seed) : 0);
        running->is_done = true;
        running->awaits = NOBODY;
        net->nodes[rank].sent = 0;
        if (!is_wanted || is_wanted(&net->nodes[rank]))
            start(running);
    }
    while (ready || time_out_one()) {
        running = ready;
        ready = ready->next_ready;
        swapcontext(&scheduler, &running->context);
    }
    net->rounds = 0;
    for (struct process *p = net->processes; p < net->processes + net->size; p++) {
        all_done &= p->is_done;
        net->now_ns = fmax(net->now_ns, p->now_ns);
        net->rounds = net->rounds > p->round ? net->rounds : p->round;
    }
    net = NULL;
    return all_done;
}

static void measure(struct node *node)
{
    const wtime_sync_transport transport = my_transport();

    if (my_rank() < net->clocks)
        node->result = wtime_sync_measure(&transport, sizeof transport, budget, &node->model);
}

bool network_sync(struct network *network, wtime_span sync_budget)
{
    budget = sync_budget;
    task = measure;
    return run_all(network, 0, NULL);
}

static void create_keeper(struct node *node)
{
    const wtime_sync_transport transport = my_transport();
    wtime_sync_transport sharers = transport;

    sharers.rank = my_rank() / net->clocks;
    sharers.size = net->size / net->clocks;
    sharers.context = net;
    node->model = net->nodes[my_rank() % net->clocks].model;
    node->result = wtime_sync_keeper_create(sharers.rank == 0 ? &transport : NULL,
                                            sharers.size > 1 ? &sharers : NULL, sizeof transport,
                                            budget, &node->model, &node->keeper);
}

bool network_keep(struct network *network, wtime_span interval)
{
    budget = interval;
    task = create_keeper;
    return run_all(network, 0, NULL);
}

static double idle_ns(const struct network *network, int rank, double true_ns, bool synchronizes)
{
    return (double)(wtime_sync_keeper_due(network->nodes[rank].keeper, synchronizes).ns -
                    reading(network, rank, true_ns));
}

static bool may_be_due(struct node *node)
{
    return !node->is_absent && idle_ns(net, my_rank(), running->now_ns, call_synchronizes) <= 0;
}

double network_idle_ns(const struct network *network)
{
    return idle_ns(network, 0, network->now_ns, true);
}

static void try_resync(struct node *node)
{
    const double began_ns = running->now_ns;

    wtime_sync_keeper_resync(node->keeper, call_synchronizes, &node->model);
    node->spent_ns += running->now_ns - began_ns;
    node->longest_chance_ns = fmax(node->longest_chance_ns, running->now_ns - began_ns);
}

bool network_collective(struct network *network, double skew_ns, bool synchronizes)
{
    call_synchronizes = synchronizes;
    task = try_resync;
    return run_all(network, skew_ns, may_be_due);
}

static void run_program(struct node *node)
{
    (void)node;
    program(my_rank(), net->size);
}

bool network_run(struct network *network, void (*network_program)(int rank, int size))
{
    program = network_program;
    call_synchronizes = false;
    task = run_program;
    return run_all(network, 0, NULL);
}

static bool receive_within(int peer, double timeout_ns)
{
    const wtime_instant deadline = {
        isinf(timeout_ns) ? INT64_MAX : reading(net, my_rank(), running->now_ns + timeout_ns)};
    unsigned char byte;

    return receive_by(NULL, PROGRAM + peer, &byte, 1, deadline) == 0;
}

/* Waiting for a message that never comes lets the ranks that are behind catch up. */
void program_computes(double ns)
{
    receive_within(my_rank(), ns);
}

void program_sends(int peer)
{
    post(PROGRAM + my_rank(), peer);
}

void program_receives(int peer)
{
    receive_within(peer, INFINITY);
}

void program_gives_chance(void)
{
    struct node *node = &net->nodes[my_rank()];
    const wtime_instant local = {reading(net, my_rank(), running->now_ns)};
    const int64_t error_ns =
        wtime_sync_to_global(&node->model, local).ns - exact_reading(net, 0, running->now_ns);

    node->worst_error_ns = fmax(node->worst_error_ns, fabs((double)error_ns));
    try_resync(node);
}

double network_share(const struct network *network)
{
    double spent_ns = 0;

    for (int rank = 0; rank < network->size; rank++)
        spent_ns = fmax(spent_ns, network->nodes[rank].spent_ns);
    return spent_ns / network->now_ns;
}

static void *allocated(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

struct network network_create(int size, struct conditions conditions, uint64_t seed)
{
    struct network network = {
        .size = size, .clocks = size, .conditions = conditions, .seed = random_next(&seed)};

    network.nodes = allocated(calloc((size_t)size, sizeof *network.nodes));
    network.processes = allocated(calloc((size_t)size, sizeof *network.processes));
    for (struct process *p = network.processes; p < network.processes + size; p++) {
        p->origin_ns = random_between(&seed, 1000000000, INT64_C(2000000000000000000));
        p->drift = conditions.drift * (2 * uniform(&seed) - 1);
        p->period_ns = 60e9 + 540e9 * uniform(&seed);
        p->phase = 2 * M_PI * uniform(&seed);
        p->seed = random_next(&seed);
        p->stack = allocated(malloc(STACK_BYTES));
    }
    return network;
}

void network_share_clocks(struct network *network, int clocks)
{
    network->clocks = clocks;
    for (int rank = clocks; rank < network->size; rank++) {
        struct process *follower = &network->processes[rank];
        const struct process *leader = &network->processes[rank % clocks];

        follower->origin_ns = leader->origin_ns;
        follower->drift = leader->drift;
        follower->period_ns = leader->period_ns;
        follower->phase = leader->phase;
    }
}

void network_destroy(struct network *network)
{
    for (int rank = 0; rank < network->size; rank++) {
        free(network->processes[rank].stack);
        wtime_sync_keeper_destroy(network->nodes[rank].keeper);
    }
    free(network->processes);
    free(network->nodes);
}

static int ascending(const void *a, const void *b)
{
    const double difference = *(const double *)a - *(const double *)b;

    return (difference > 0) - (difference < 0);
}

struct errors network_errors(const struct network *network, double later_ns)
{
    const double true_ns = network->now_ns + later_ns;
    const wtime_instant truth = {exact_reading(network, 0, true_ns)};
    const wtime_span allowance = wtime_sync_bound(&(wtime_sync_model){.drift = 0}, truth);
    double *all = allocated(calloc((size_t)network->size, sizeof *all));
    struct errors errors = {0, 0, 0, 0};

    for (int rank = 1; rank < network->size; rank++) {
        const wtime_sync_model *model = &network->nodes[rank].model;
        const wtime_instant local = {reading(network, rank, true_ns)};
        const wtime_span bound = wtime_sync_bound(model, local);

        all[rank] = fabs((double)wtime_diff(truth, wtime_sync_to_global(model, local)).ns);
        errors.past_bound += all[rank] > (double)wtime_span_sub(bound, allowance).ns;
        errors.worst_bound_ns = fmax(errors.worst_bound_ns, (double)bound.ns);
    }
    qsort(all, (size_t)network->size, sizeof *all, ascending);
    errors.median_ns = all[network->size / 2];
    errors.worst_ns = all[network->size - 1];
    free(all);
    return errors;
}
