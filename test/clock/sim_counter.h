/* The counter of the simulated machine. */
#define COUNTER_NAME "simulated counter"
#define counter_read machine_read_counter
#define counter_read_unordered() (machine_read_counter() + 0) /* no CPU here reorders */
#define counter_distrust() (step(), errno = ENOENT, machine.distrust)
