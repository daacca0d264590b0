#!/bin/sh
# Usage: MPIEXEC=... sync.sh pinned|crowded|tcp|use|kept|kept-tcp [SECONDS], in the build folder.
# The first three are 20 runs each, whose waits overlap. They leave their lines in sync-NAME.txt.
# The last two are one run each, of so many seconds.
# shellcheck disable=SC2086 # the commands are lists of words
set -eu
RUNS=20
program=test/bench/sync
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader

first='taskset -c 0' second='taskset -c 1' launcher=$MPIEXEC
skewed='unshare --time --monotonic 1000 --fork env NAMESPACE_S=1000 SKEW_PPM=50'
if ! $skewed true 2>/dev/null; then
    echo "No time namespace can be made here, so the clock is shifted within the process."
    skewed='env SKEW_S=1000 SKEW_PPM=50'
fi

# repeat NAME LAUNCH...: the last rank removes the file $busy when its sync is over.
repeat() {
    lines=sync-$1.txt
    shift
    : >"$lines"
    for _ in $(seq $RUNS); do
        : >"$busy"
        { timeout 60 "$@" </dev/null >>"$lines" || rm -f "$busy"; } &
        while [ -e "$busy" ]; do sleep 0.5; done
    done
    wait
    summarize
}

# column AGE FIELD: its magnitudes, in order.
column() {
    awk -v age="$1" -v field="$2" '$1 == age { sub(/-/, "", $field); print $field }' "$lines" |
        sort -n
}

figures() {
    column "$1" "$2" |
        awk '{ v[NR] = $1 } END { printf "median %.0f, worst %.0f", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[NR] }'
}

summarize() {
    past=$(awk '{ n += $5 } END { print n + 0 }' "$lines") runs=$(column 10 2 | wc -l)
    echo "  sync ns:           $(figures 0 6); round trip: $(figures 0 7)"
    echo "  error at once, ns: $(figures 0 2); bound: $(figures 0 4)"
    echo "  10 s later:        $(figures 10 2); bound: $(figures 10 4)"
    echo "  without the drift: $(figures 10 3)"
    echo "  $runs runs, $past times past the bound; load $(cut -d' ' -f1 /proc/loadavg)"
    [ "$past" -eq 0 ] && [ "$runs" -eq $RUNS ]
}

# Two hosts of our own, joined by a veth pair.
make_hosts() {
    near=wtime-$$-near far=wtime-$$-far
    ip netns add $near 2>/dev/null || return
    trap 'ip netns del $near; ip netns del $far' EXIT
    trap 'exit 1' HUP INT TERM
    ip netns add $far
    ip -n $near link add wire type veth peer name wire netns $far
    ip -n $near address add 10.0.0.1/24 dev wire
    ip -n $far address add 10.0.0.2/24 dev wire
    for host in $near $far; do
        ip -n "$host" link set lo up
        ip -n "$host" link set wire up
    done
    sleep 2 # until the kernel reports the link as running
    export MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self UCX_NET_DEVICES=wire
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=wire
    export PMIX_MCA_ptl_tcp_remote_connections=1 PMIX_MCA_ptl_tcp_if_include=wire
}

busy=sync-busy.$$
kept="./wtime-run --global --verbose ${program}_kept ${2:-600}"
case $1 in
pinned)
    echo "Two pinned ranks, one 1000 s ahead and 50 ppm fast"
    echo "  targets in ns: median 50 at once; median 100 and worst 500 after 10 s"
    repeat "$1" $launcher -n 1 $first $program : -n 1 $second $skewed $program $busy
    ;;
crowded)
    echo "Four ranks with four clocks, all on one CPU"
    repeat "$1" $launcher -n 1 $first $program : -n 1 $first env SKEW_S=7 SKEW_PPM=20 $program \
        : -n 1 $first env SKEW_S=9 SKEW_PPM=90 $program : -n 1 $first $skewed $program $busy
    ;;
tcp)
    echo "The two pinned ranks, over TCP between network namespaces"
    if make_hosts; then
        repeat "$1" ip netns exec $near $launcher -n 1 $first $program \
            : -n 1 ip netns exec $far $second $skewed $program $busy
    else
        echo "  skipped: it needs root and iproute2"
    fi
    ;;
kept)
    echo "MPI_Wtime on two pinned ranks, one with a wandering crystal, over shared memory"
    $launcher -n 1 $first $kept 50 300 : -n 1 $second env CRYSTAL=1 $kept 50 300
    ;;
kept-tcp)
    echo "The same, over TCP between network namespaces"
    if make_hosts; then
        ip netns exec $near $launcher -n 1 $first $kept 250 1500 \
            : -n 1 ip netns exec $far $second env CRYSTAL=1 $kept 250 1500
    else
        echo "  skipped: it needs root and iproute2"
    fi
    ;;
use)
    use="./wtime-run --global ${program}_use"
    echo "Two pinned ranks on one clock"
    $launcher -n 1 $first $use : -n 1 $second $use
    echo "Two pinned ranks on two clocks"
    $launcher -n 1 $first $use : -n 1 $second env SKEW_S=1000 SKEW_PPM=50 $use
    ;;
esac
