#!/bin/sh
# The cost of wtime-run --report beside EZTrace's, the spread of --harmonize, and LAMMPS's melt.
# shellcheck disable=SC2086 # options are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
run=$top_builddir/wtime-run
libs=$top_builddir/.libs
melt=/usr/share/lammps/examples/melt/in.melt
export HYDRA_BINDING=core

# row LABEL COMMAND...
row() {
    printf '  %-34s' "$1"
    shift
    "$@" 2>/dev/null | sed -n 's/^result//p' | grep . || echo ' failed'
}

build() {
    $mpicc -O2 -fno-plt -I"$top_builddir/include" -I"$top_srcdir/include" -I"$top_builddir/src" -o calls \
        "$top_srcdir/profiler/test/bench/calls.c" -L"$libs" -Wl,-rpath,"$libs" -lwtime -ldl
}

cost() {
    build
    for ranks in 1 2; do
        for options in --global --report '--report --trace=/dev/null'; do
            row "$mpi, $ranks, ${options%%=*}" launch $ranks "$run" $options ./calls
        done
        if have eztrace; then
            row "$mpi, $ranks, EZTrace" launch $ranks eztrace -t "$mpi" ./calls
            rm -rf calls_trace
        fi
    done
    have eztrace || echo "  EZTrace is skipped: it is not installed"
}

spread() {
    build
    build_skew
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    row "plain MPI_Barrier" launch 2 ./calls spread
    row "--harmonize, one clock" launch 2 "$run" --harmonize ./calls spread
    row "--harmonize, two clocks" on_clocks '0 1000' "$run" --harmonize ./calls spread
}

# Prints the time of the main loop, and keeps the thermodynamic output in the file $1.
melt_seconds() {
    physics=$1
    shift
    launch 2 "$@" lmp -in $melt -log none 2>/dev/null >out
    sed -n '/^ *Step/,/^Loop time/p' out | sed '$d' >"$physics"
    sed -n 's/^Loop time of \([^ ]*\).*/\1/p' out
}

lammps() {
    for _ in $(seq "${MELT_PAIRS:-21}"); do
        echo "$(melt_seconds plain) $(melt_seconds reported "$run" --report)"
    done | awk '{ print $2 / $1 }' | sort -n | awk '{ ratio[NR] = $1 } END {
        printf "  --report / plain: %.4f in the median of %d pairs (target 1.01), quartiles %.4f, %.4f\n",
            ratio[int((NR + 1) / 2)], NR, ratio[int(NR / 4) + 1], ratio[NR - int(NR / 4)] }'
    if [ -s plain ] && cmp -s plain reported; then
        echo "  the physics is the same"
    else
        echo "  the physics DIFFERS"
    fi
}

for part in ${CALLS_PARTS:-cost spread lammps}; do
    case $part in
    cost)
        echo "Added to a call, in ns and in calls of the MPI's own MPI_Wtime (targets: 1.25 for"
        echo "MPI_Allreduce, 2.5 for an exchange). The last two columns are the two stamps alone."
        printf '  %-34s %9s %14s %14s %14s %14s %14s %14s\n' 'MPI, ranks, tool' MPI_Wtime 'a null send' \
            'one to a peer' MPI_Allreduce 'an exchange' 'on a send' 'on Allreduce'
        each_mpi cost
        ;;
    spread)
        echo "How far apart two ranks leave MPI_Barrier over TCP, ns: median (target 100), 90th percentile"
        if use_mpi openmpi; then (spread); else echo "  skipped: it needs Open MPI"; fi
        ;;
    lammps)
        echo "LAMMPS's melt example on two ranks"
        if use_mpi openmpi && have lmp && [ -f $melt ]; then
            lammps
        else
            echo "  skipped: it needs Debian's lammps and lammps-examples"
        fi
        ;;
    esac
done
