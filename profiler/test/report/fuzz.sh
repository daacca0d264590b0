#!/bin/sh
# Usage: fuzz.sh SOURCE_FOLDER SECONDS, in the build folder. Fuzzes the record reader, with the
# analysis and the formats behind it. An input that fails is left in fuzz/.
set -eu
source=$(cd "$1" && pwd) seconds=$2
mkdir -p fuzz/corpus
cd fuzz
set --
for file in "$source"/profiler/analysis/*.c "$source"/profiler/format/*.c "$source"/profiler/output/*.c \
    "$source"/profiler/record/*.c "$source"/src/sync/history.c "$source"/src/sync/model.c \
    "$source"/profiler/regions/channel.c "$source"/profiler/regions/map.c \
    "$source"/profiler/test/report/fuzz.c; do
    case $file in *_windows.c | *_libdw.c | */demangle.c) continue ;; esac
    set -- "$@" "$(basename "$(dirname "$file")")-$(basename "$file" .c).o"
    for object; do :; done
    ${FUZZ_CC:-clang} -g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
        -I../include -I../src -I"$source/include" -I"$source/src" -I"$source/profiler" \
        -c "$file" -o "$object"
done
${FUZZ_CC:-clang} -fsanitize=fuzzer,address,undefined "$@" ../.libs/libwtime-base.a -L../.libs -lwtime -lm -o reader
for format in txt json html; do ln -sf /dev/null null.$format; done
gzip -dc "$source/profiler/test/report/version1.tar.gz" | tar -xf -
cat version1.records/*.record >corpus/sample
LD_LIBRARY_PATH=../.libs ./reader -max_total_time="$seconds" -timeout=10 -close_fd_mask=2 corpus
