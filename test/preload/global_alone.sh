#!/bin/sh
# What the global clock achieves only if each of two ranks has a CPU. What holds under any load is
# in global.sh.
# shellcheck disable=SC2153 # some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/preload/global_common.sh
. "$top_srcdir/test/preload/global_common.sh"
sync=$top_builddir/wtime-sync

two_clocks_are_global() {
    on_clocks '0 1000' "$run" --global ./global early >out
    grep '^global 1 ' out
    messages_keep_order 0
}

# fell_short CAUSE: the attribute read 1, and one line takes that back. Three leaps lose 300 s.
fell_short() {
    grep ' lost$' out
    grep -x 'attribute 1' out
    [ "$(grep -cE "read 1, but MPI_Wtime was up to (29|30)[0-9]{10} ns off.*$1" err)" -eq 1 ]
}

never_means_never() {
    leaping '0 1000' --resync=never ./resync 3 barrier
    fell_short 'turned off'
    [ "$(grep -c '^wtime' err)" -eq 1 ]
}

no_chance_is_admitted() {
    leaping '0 1000' --global --verbose ./resync 3 alone
    fell_short 'no chance to resync'
    grep -E ' 0 resyncs .* took .* ms.* worst error .* was (29|30)[0-9]{10} ns' err
}

# The clocks run ten times as fast as real time.
tool_shows_the_kept_clock() {
    launch 1 env LD_PRELOAD="$skew" SKEW_PPM=9000000 "$sync" -j -b 1 -d 10 : \
        -n 1 env LD_PRELOAD="$skew" SKEW_PPM=9000500 "$sync" >out
    python3 -c '
import json
steps = json.load(open("out"))["errors"]
assert any(step["kept_bound_ns"] < step["bound_ns"] for step in steps)'
}

# What does not depend on the MPI is tested under the first one only.
test_once() {
    check "$mpi: --resync=never does not resync, and the end says so" unless_busy never_means_never
    check "$mpi: the end says if there was no chance to resync" unless_busy no_chance_is_admitted
}

test_mpi() {
    check "$mpi: the unmodified programs build" build_global_and_resync
    check "$mpi: --global on two clocks reads 1" unless_busy two_clocks_are_global
    [ -n "${has_tested_once:-}" ] || test_once
    has_tested_once=yes
    if [ "$mpicc" = "${MPICC-}" ] && [ -x "$sync" ]; then
        check_with python3 "$mpi: wtime-sync shows the kept clock" \
            unless_busy tool_shows_the_kept_clock
    fi
}

build_skew
each_mpi test_mpi
finish
