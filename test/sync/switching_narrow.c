/* The tests of switching.c, on the mapped clock as it is compiled for a CPU that has only 32-bit
 * atomics. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#undef ATOMIC_LLONG_LOCK_FREE
#define ATOMIC_LLONG_LOCK_FREE 1
#define uintptr_t uint32_t
#define atomic_uintptr_t _Atomic uint32_t

#include "switching.c"
