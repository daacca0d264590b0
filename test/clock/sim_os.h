/* The OS clock of the simulated machine. */
#define OS_NAME "simulated OS clock"
#define os_read machine_read_os
#define os_claimed_resolution_ns() machine.os_claims_ns
#define OS_IS_SLEWED machine.os_is_slewed
