/* The counter of the simulated machine. */
#define COUNTER_NAME "simulated counter"
#define COUNTER_NEEDS_BRANCH machine.needs_branch
#define counter_read() machine_read_counter(machine.needs_branch &&memory.load_is_pending)
#define counter_read_unordered() machine_read_counter(true)
#define counter_distrust() (step(), errno = ENOENT, machine.distrust)
