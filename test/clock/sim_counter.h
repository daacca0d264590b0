/* The counter of the simulated machine. */
#define COUNTER_NAME "simulated counter"
#define COUNTER_NEEDS_BRANCH machine.needs_branch
#define COUNTER_FENCE() (machine.is_fenced = true)
#define counter_read() machine_read_counter(counter_waits_for_no_load())
#define counter_read_unordered machine_read_bare_counter
#define counter_distrust() (step(), errno = ENOENT, machine.distrust)
