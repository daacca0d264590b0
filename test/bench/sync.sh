#!/bin/sh
# Usage: MPIEXEC=... sync.sh costs|planted|memory|tcp|memory-sendrecv|tcp-sendrecv [SECONDS], in the
# build folder. The last four run for so many seconds, and leave sync-NAME.txt and sync-NAME.svg.
# shellcheck disable=SC2086 # the commands are lists of words
set -eu
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader

# on_two_ranks SETTING COMMAND...: both are pinned, and the second has SETTING in its environment.
on_two_ranks() {
    setting=$1
    shift
    $MPIEXEC -n 1 taskset -c 0 ./wtime-run --global "$@" : \
        -n 1 taskset -c 1 env $setting ./wtime-run --global "$@"
}

# keep NAME SECONDS TARGETS
keep() {
    on_two_ranks CRYSTAL=1 --verbose test/bench/sync_kept "$2" "sync-$1.txt" "$call" 2>&1 |
        sed -e '/^wtime: process/d' -e 's/^wtime:/ /'
    echo "  targets for the kept clock: $3; resyncs 0.1% of the run"
    awk -f "$(dirname "$0")/sync_plot.awk" "sync-$1.txt" >"sync-$1.svg"
}

rm -f "sync-$1.txt"
call=MPI_Allreduce
[ "$1" = "${1%-sendrecv}" ] || call=MPI_Sendrecv
case $1 in
costs)
    echo "Two pinned ranks on one clock"
    on_two_ranks '' test/bench/sync_use
    echo "Two pinned ranks on two clocks"
    on_two_ranks CRYSTAL=1 test/bench/sync_use
    ;;
planted)
    $MPIEXEC -n 1 taskset -c 0 test/loop/planted : -n 1 taskset -c 1 env CRYSTAL=1 test/loop/planted
    ;;
memory | memory-sendrecv)
    echo "Two pinned ranks, one with a wandering crystal, in $call over shared memory"
    keep "$1" "${2:-600}" "median 50 ns, worst 300 ns"
    ;;
tcp | tcp-sendrecv)
    echo "Two pinned ranks, one with a wandering crystal, in $call over TCP on the loopback device"
    export MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self UCX_NET_DEVICES=lo FI_PROVIDER=tcp
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    keep "$1" "${2:-600}" "median 250 ns, worst 1500 ns"
    ;;
*)
    echo "sync.sh: the set-up is costs, planted, memory, tcp, memory-sendrecv or tcp-sendrecv, not '$1'" >&2
    exit 2
    ;;
esac
