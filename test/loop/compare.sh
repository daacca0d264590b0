#!/bin/sh
# Usage: compare.sh [ROUNDS], in the build folder. Each round runs a fresh process for every case,
# one right after the other on one CPU, since the CPU's speed wanders.
set -eu
rounds=${1:-30}
lengths='10 100 1000 10000 100000'
cpu=$(taskset -pc $$ | sed 's/.*[ ,-]//')
work=$(mktemp -d)
busy=
trap 'rm -rf "$work"; [ -z "$busy" ] || kill "$busy"' EXIT
trap 'exit 1' HUP INT TERM

# run CASE PROGRAM LENGTH: adds a line to the file CASE.
run() {
    taskset -c "$cpu" "test/loop/$2" "$3" >>"$work/$1"
}

# summary: the 10th, 50th and 90th percentile of the input, and its mean.
summary() {
    sort -n | awk 'function at(share) { return value[int(share * (NR - 1) + 1.5)] }
        { value[NR] = $1; sum += $1 } END { print at(0.1), at(0.5), at(0.9), sum / NR }'
}

# percent_off CASE: from the chain of 1,000 in the same round, in the median.
percent_off() {
    paste "$work/$1" "$work/1000" | awk '{ print 100 * $1 / $3 }' | summary |
        awk '{ print ($2 > 100 ? $2 - 100 : 100 - $2) }'
}

# row CASE TITLE: also leaves the spread and the times in the file CASE.row.
row() {
    { cut -d' ' -f1 "$work/$1" | summary && cut -d' ' -f2 "$work/$1" | summary; } | paste -s - |
        awk '{ print $2, 100 * ($3 - $1) / $2, $6, $8 }' >"$work/$1.row"
    awk -v title="$2" '{ printf "  %-34s %8.4f %9.2f %10.1f %8.1f\n", title, $1, $2, $3, $4 }' \
        "$work/$1.row"
}

# target TITLE VALUE MOST
target() {
    awk -v title="$1" -v value="$2" -v most="$3" 'BEGIN {
        printf "  %-56s %7.3f  target %-4s %s\n", title, value, most, value <= most ? "met" : "MISSED" }'
}

# against_google COLUMN
against_google() {
    paste "$work/1000.row" "$work/google.row" | awk -v i="$1" '{ print $i / $(i + 4) }'
}

for _ in $(seq "$rounds"); do
    for length in $lengths; do
        run "$length" chain "$length"
    done
    taskset -c "$cpu" sh -c 'while :; do :; done' &
    busy=$!
    run busy chain 1000
    kill $busy
    wait $busy 2>/dev/null || :
    busy=
    [ ! -x test/loop/chain_google ] || run google chain_google 1000
done

echo "One multiplication of a chain, in $rounds fresh processes (spread: 10th to 90th percentile)"
printf '  %-34s %8s %9s %10s %8s\n' '' ns 'spread %' 'median ms' 'mean ms'
for length in $lengths; do
    row "$length" "chain of $length"
done
row busy 'chain of 1000, on a busy CPU'
[ ! -f "$work/google" ] || row google 'chain of 1000, Google Benchmark'
target 'the length moves the result by, %' \
    "$(for length in $lengths; do percent_off "$length"; done | sort -g | tail -n 1)" 1
target 'a busy process moves it by, %' "$(percent_off busy)" 1
if [ -f "$work/google" ]; then
    target "spread / Google Benchmark's" "$(against_google 2)" 1
    target "median time taken / Google Benchmark's" "$(against_google 3)" 0.05
    target "mean time taken / Google Benchmark's" "$(against_google 4)" 0.05
else
    echo '  skipped: the comparison with Google Benchmark, which needs libbenchmark-dev'
fi
