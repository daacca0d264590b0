#!/bin/sh
# Whether a rank that is a little late is named over a real network stack: two hosts in network
# namespaces of their own, joined by a veth pair, with Open MPI over TCP and two imitated crystals.
if [ -z "${IS_IN_NAMESPACE:-}" ]; then
    if ! unshare -n true 2>/dev/null || ! command -v ip >/dev/null || [ "$(nproc)" -lt 2 ]; then
        echo "bench-late is skipped: it needs root, iproute2 and two CPUs"
        exit
    fi
    IS_IN_NAMESPACE=1 exec unshare -n sh "$0"
fi
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
use_mpi openmpi || {
    echo "bench-late is skipped: it needs Open MPI"
    exit
}
set -e
$mpicc -O2 -o late "$top_srcdir/profiler/test/bench/late.c"
build_skew

# The second host lives as long as this process does.
unshare -n sleep 600 &
second=$!
trap 'kill $second; rm -rf "$scratch"' EXIT
while [ "$(readlink /proc/$second/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.1; done
ip link add near type veth peer name far netns $second
# shellcheck disable=SC2016 # the inner shell expands it
up='ip link set lo up && ip link set $0 up && ip address add $1/24 dev $0'
sh -c "$up" near 192.0.2.1
nsenter -t $second -n sh -c "$up" far 192.0.2.2
cat >agent <<END
#!/bin/sh
shift
exec nsenter -t $second -n unshare -u sh -c "hostname second; \$*"
END
chmod +x agent

# run MICROSECONDS QUIET_SECONDS
run() {
    set -- "$top_builddir/wtime-run" --report=r.json "$scratch/late" "$@"
    OMPI_MCA_btl=self,tcp OMPI_MCA_plm_rsh_agent=$scratch/agent \
        launch 1 --bind-to none --host localhost taskset -c 0 "$@" : -n 1 --host 192.0.2.2 \
        env LD_PRELOAD="$skew" SKEW_S=1000 SKEW_PPM=50 taskset -c 1 "$@" </dev/null
    python3 - <<'END'
import json
r = json.load(open("r.json"))
share = sum(late["wait_ns"] for late in r["late_ranks"] if late["rank"] == 1) / max(r["wait_ns"], 1)
print(f"{100 * share:6.1f}% of {r['wait_ns'] / 1e9:.2f} s, on {r['hosts']} hosts")
END
}

echo "The late rank's share of the waiting, over TCP between network namespaces (target 90%)"
for quiet_s in 0 10; do
    printf '  20 us late in each step, after %2d quiet seconds:' $quiet_s
    run 20 $quiet_s
done
