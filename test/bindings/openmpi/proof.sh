#!/bin/sh
# What `make check-openmpi` runs on the two builds that check.sh has made.
# shellcheck source=test/bindings/host/compare.sh
. "${top_srcdir:?}/test/bindings/host/compare.sh"

openmpi=$top_builddir/openmpi
TARGET_RATIO=0.72
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

holds_only_our_timer() {
    nm "$stock/libmpi.so" | grep ' ompi_wtime_time_origin$'
    nm "$ours/libmpi.so" >symbols
    grep ' t ompi_wtime_now$' symbols
    status_is 1 grep -E ' (ompi_wtime_time_origin|wtimep?_)' symbols
}

# hpcc_reads_the_os_clock LIBRARIES LEAST MOST: in that share of its calls, on each of two ranks.
hpcc_reads_the_os_clock() {
    cc -O2 -shared -fPIC "$top_srcdir/test/bindings/openmpi/reads.c" -ldl -o reads.so
    # Debian's sample input, on a grid of 1 by 2.
    sed 's/^[0-9]* *Ps$/1 Ps/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    rm -f hpccoutf.txt
    launch 2 env LD_LIBRARY_PATH="$1" LD_PRELOAD="$PWD/reads.so" hpcc
    grep -x 'Success=1' hpccoutf.txt
    status_is 1 grep FAILED hpccoutf.txt
    awk -v least="$2" -v most="$3" '$1 > 0 && $7 >= least * $1 && $7 <= most * $1 { good++ }
        END { exit good != 2 }' out
}

mpiexec --version | sed -n '1s/^/# /p'
check 'libmpi holds our timer, prefixed, and not its own' holds_only_our_timer
shown "Debian's hpcc passes on the stock timer" hpcc_reads_the_os_clock "$stock" 1 1
shown "Debian's hpcc passes on the counter" hpcc_reads_the_os_clock "$ours" 0 0.5
shown 'stock MPI_Wtime goes on when the wall clock goes back' step_moves_mpi_wtime "$stock" 0.099 100
shown 'ours does too' step_moves_mpi_wtime "$ours" 0.099 100
shown 'ours starts at 0 after 100 days of uptime' starts_at_zero "$openmpi/ompi/wtime"
check 'the cost of both is measured' both_costs_are_measured
print_costs "$TARGET_RATIO"
finish
