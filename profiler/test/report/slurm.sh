#!/bin/sh
# `make check-slurm`: jobs under a real Slurm of two nodes, which are both on this machine. It needs
# root, and Debian's slurm-wlm, munge and iproute2.
# The cluster has namespaces of its own. So it listens on no network, meets no other Slurm, and its
# daemons end with this script, which is their process 1.
# shellcheck disable=SC2016 # the jobs' shells expand their own variables
if [ $$ -ne 1 ] && unshare --net --uts --pid --fork true 2>/dev/null; then
    exec unshare --net --uts --pid --kill-child --mount-proc sh "$0"
fi
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
run=$top_builddir/wtime-run
PATH=$PATH:/usr/sbin

[ $$ -eq 1 ] || skip_all "it takes root to make the namespaces"
for tool in slurmctld slurmd srun munged ip python3; do
    have $tool || skip_all "$tool is not installed"
done
export SLURM_CONF="$scratch/slurm.conf"
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
export UCX_TLS=self,sm # over TCP, MPICH 4.0 now and then hangs in MPI_Finalize, even without wtime

# eventually COMMAND...: within two minutes, since Slurm looks at time limits only every 30 s.
eventually() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.2
    done
    false
}

prints() {
    wanted=$1
    shift
    [ "$("$@")" = "$wanted" ]
}

start_cluster() {
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, getaddrinfo() finds no IPv4 network
    mkdir state node1 node2
    (umask 077 && head -c 256 /dev/urandom >key)
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$scratch/munge
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/%n
TmpFS=$scratch/%n
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/%n.pid
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[7001-7002] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
    munged --force --key-file="$scratch/key" --socket="$scratch/munge" \
        --pid-file="$scratch/munge.pid" --log-file="$scratch/munge.log" --seed-file="$scratch/seed"
    slurmctld
    slurmd -N node1
    slurmd -N node2
    eventually prints 2 sinfo --noheader --states=idle --format=%D
}

# holds FILE EXPRESSION: in Python, where r is the report in FILE.
holds() {
    python3 -c 'import json, sys
r = json.load(open(sys.argv[1]))
sys.exit(0 if eval(sys.argv[2]) else json.dumps(r))' "$@"
}

build() {
    mkdir "$mpi"
    $mpicc -o "$mpi/global" "$top_srcdir/test/preload/global.c"
    $mpicc -o "$mpi/steps" "$top_srcdir/profiler/test/report/steps.c"
    $mpicc -shared -fPIC -DLIBRARY -o "$scratch/$mpi/ranks.so" "$top_srcdir/profiler/test/report/ranks.c"
    $mpicc -o "$mpi/ranks" "$top_srcdir/profiler/test/report/ranks.c" "$scratch/$mpi/ranks.so"
}

# The second node's clock is 1000 s ahead, and no message may seem to arrive 50 ms early.
two_clocks_become_one() {
    timeout 120 srun -N2 sh -c 'SKEW_S=$((SLURM_NODEID * 1000)) LD_PRELOAD=$0 exec "$@"' \
        "$skew" "$run" --global --verbose "$mpi/global" >out 2>err
    grep '^wtime: 2 clocks' err
    awk '$1 == "global" && $3 < 50e6 { ok = 1 } END { exit !ok }' out
}

late_rank_is_named() {
    cd "$mpi"
    timeout 120 srun -N2 -n4 "$run" --report=whole.json ./steps 20
    holds whole.json 'r["ranks"] == 4 and r["late_ranks"][0]["rank"] == 1 and not r.get("partial")'
    prints whole.json echo whole*
}

# start_job NAME OPTION...: one that runs until it is stopped. Its ID is left in $job.
start_job() {
    cd "$mpi"
    name=$1
    shift
    job=$(sbatch --parsable -N2 -n4 --output="out-$name" "$@" \
        --wrap="srun '$run' --report=$name.json ./steps 100000")
    eventually grep -s 'step 20' "out-$name"
}

leaves_one_partial_report() {
    eventually prints '' squeue --noheader
    cat "out-$name"
    holds "$name.json" 'r["ranks"] == 4 and r["late_ranks"][0]["rank"] == 1 and r["partial"]'
    prints "$name.json" echo "$name"*.json
}

cancelled_job_leaves_a_report() {
    start_job cancelled
    scancel "$job"
    leaves_one_partial_report
}

# srun turns Ctrl-C and SIGTERM into SIGKILL, so the way to stop it is scancel.
hung_srun_that_is_cancelled_leaves_a_report() {
    cd "$(mktemp -d "$mpi/hung-XXXX")"
    timeout 120 srun -N2 --job-name=hung "$run" --report ../ranks python 2>err &
    eventually test -s pid.0 -a -s pid.1
    scancel --name=hung
    wait $! || true
    eventually prints '' squeue --noheader
    prints 1 grep -c '^partial report' err
    prints 1 grep -c '^partial report' wtime.records/*.txt
    status_is 1 grep 'no sound record' err
}

# Slurm may kill the merge with the rest of the step.
batch_script_can_merge_after_an_abort() {
    cd "$(mktemp -d "$mpi/abort-XXXX")"
    timeout 120 sbatch --wait -N2 --output=out --wrap="srun '$run' --report=r.json ../ranks abort ||
        '$top_builddir/wtime-report' --report=after.json r.json.records"
    holds after.json 'r["ranks"] == 2 and r["partial_reason"].endswith("MPI_Abort")'
}

job_at_its_limit_leaves_a_report() {
    start_job limited --time=1
    leaves_one_partial_report
    grep 'DUE TO TIME LIMIT' out-limited
}

# array_leaves_four_reports NAME: its tasks run at the same time, and differ in their steps.
array_leaves_four_reports() {
    cd "$(mktemp -d "$mpi/array-XXXX")"
    timeout 200 sbatch --wait --array=1-4 --output=out \
        --wrap="srun '$run' --report=$1 ../steps \$((100 + SLURM_ARRAY_TASK_ID))"
    python3 -c 'import glob, json
reports = [json.load(open(path)) for path in glob.glob("*.json")]
steps = [call["count"] for r in reports for call in r["calls"] if call["name"] == "MPI_Barrier"]
assert sorted(steps) == [101, 102, 103, 104], steps'
}

test_mpi() {
    case $mpi in
    openmpi) export SLURM_MPI_TYPE=pmix ;;
    *) export SLURM_MPI_TYPE=pmi2 ;;
    esac
    check "$mpi: the programs build" build
    check "$mpi: --global joins the clocks of two nodes" two_clocks_become_one
    check "$mpi: --report names the late rank" late_rank_is_named
    check "$mpi: a cancelled job leaves one partial report" cancelled_job_leaves_a_report
    check "$mpi: so does a job that reaches its time limit" job_at_its_limit_leaves_a_report
    check "$mpi: so does a hung srun that scancel ends" hung_srun_that_is_cancelled_leaves_a_report
    check "$mpi: a batch script can merge after MPI_Abort" batch_script_can_merge_after_an_abort
    check "$mpi: an array of four leaves four reports" array_leaves_four_reports r.json
    check "$mpi: likewise with %j" array_leaves_four_reports r-%j.json
}

build_skew
check "Slurm starts" start_cluster
[ "$case_status" -ne 0 ] || each_mpi test_mpi
finish
