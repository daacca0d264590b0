#!/bin/sh
# wtime-info, wtime-run and the public header, as a user meets them.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
info=$top_builddir/wtime-info
run=$top_builddir/wtime-run

answers_help_and_version() {
    "$1" --help | grep '^Usage'
    "$1" --version | grep -E '^wtime-[a-z]+ [0-9]+\.[0-9]+\.[0-9]+$'
    status_is "$2" "$1" --bogus 2>err
    grep bogus err
}

json_has_what_the_text_has() {
    "$info" --json --check >info.json
    python3 - "$WTIME_KIND" <<'END'
import json, sys
info = json.load(open("info.json"))
assert info["kind"] == sys.argv[1] and info["source"] and info["reason"]
assert info["wtick_ns"] == max(info["claimed_resolution_ns"], info["observed_resolution_ns"]) > 0
assert info["frequency_hz"] >= 1e6 and info["read_cost_ns"] > 0
assert all(info["check"][name]["passed"] for name in ("order", "rate", "resolution"))
assert sum(step["count"] for step in info["check"]["steps"]) > 0
END
}

setting_is_read_as_typed() {
    for value in os OS ' Os '; do
        WTIME_TIMER=$value "$info" --json >out
        grep '"counter_in_use": false' out
        grep '"setting_ignored": false' out
    done
    WTIME_TIMER='' "$info" --json | grep '"setting_ignored": false'
    WTIME_TIMER=osx "$info" >out
    grep 'unknown value and is ignored' out
    status_is 1 grep 'WTIME_TIMER=os is set' out
}

run_passes_everything_on() {
    [ "$("$run" printf '[%s]' --help 'a b' '')" = '[--help][a b][]' ]
    status_is 7 "$run" sh -c 'exit 7'
    LD_PRELOAD=libm.so.6 "$run" printenv LD_PRELOAD | grep '^libm.so.6:/.*/libwtime-preload'
    "$run" --verbose sh -c 'exec printenv WTIME_VERBOSE' | grep -x 1
}

# The dynamic linker takes the last of two.
run_merges_a_repeated_preload() {
    printf '%s\n' '#include <unistd.h>' 'int main(int count, char **words) {' \
        'return execve(words[1], words + 1, (char *[]){"LD_PRELOAD=", "LD_PRELOAD=libm.so.6", 0}); }' |
        $CC -xc -o twice -
    ./twice "$run" "$(command -v env)" | grep LD_PRELOAD >preloads
    [ "$(wc -l <preloads)" -eq 1 ]
    grep '=libm.so.6:/.*/libwtime-preload' preloads
}

run_keeps_one_library_of_ours() {
    "$run" "$run" --global printenv LD_PRELOAD | grep -x '/[^:]*/libwtime-global.so'
    "$run" --harmonize "$run" --global "$run" printenv LD_PRELOAD | grep -x '/[^:]*/libwtime-global.so'
    "$run" --report=OFF --trace=0 printenv LD_PRELOAD | grep -x '/[^:]*/libwtime-preload.so[.0-9]*'
}

# refuses PATTERN ARGUMENT...
refuses() {
    pattern=$1
    shift
    status_is 125 "$run" "$@" 2>err
    grep "^wtime-run: .*$pattern" err
}

run_reads_the_clocks_options() {
    refuses "not '1,5'" --resync=1,5 true
    refuses "not 'epoch'" --origin=epoch true
    refuses "not '1,250'" --resync=1,250 true
    "$run" --resync ' 500 MS' --origin=Start true
    "$run" --origin=default --origin ' BOOT' true
}

run_says_that_it_has_no_profiler() {
    for option in --report --report=r.json --trace=t.json; do
        refuses 'configured with --disable-profiler' $option true
    done
    "$run" --report=off true
}

run_refuses_what_is_ambiguous() {
    refuses '--report=r.json' --report r.json true
    refuses '--trace=FILE' --trace t.json true
    refuses '--report=FILE' --report= true
    refuses 'both name the file' --report=r.json --trace=./r.json true
    refuses 'no space' --report = r.txt true
    refuses 'does not write that format' --report=r.CSV true
    refuses 'does not compress' --trace=t.json.gz true
    refuses 'only --report gives a web page' --trace=t.html true
    refuses 'not a list' --report=r.json,r.html true
    refuses 'only %j' --report=r-%A_%a.json true
    refuses 'one trace' --trace=a --trace=b true
    refuses 'at most four' --report=a --report=b --report=c --report=d --report=e true
    "$run" '--report="q.json"' printenv WTIME_RUN_REPORT | grep '/q.json$'
    "$run" --report=a --report=b "$run" --report=c --report=off --report=d --report=d env |
        grep ^WTIME_RUN_REPORT >reports
    [ "$(cat reports)" = "WTIME_RUN_REPORT=$(pwd -P)/d" ]
    refuses 'not a format' --report=JSON true
    refuses 'another user' '--report=~you/r.txt' true
    status_is 125 "$run" --report -o r.json true 2>err
    grep "invalid option.*o" err
    "$run" --trace=ON printenv WTIME_RUN_TRACE | grep wtime-trace.json
    echo data >input
    refuses 'would be overwritten' --trace=./input cat input
    HOME=/home/me "$run" '--report=~/r' printenv WTIME_RUN_REPORT | grep -x /home/me/r
}

run_says_that_no_mpi_came() {
    echo 'int main(void) { return 0; }' | $CC -xc -o serial -
    "$run" --report ./serial 2>err
    grep '^wtime: .* never called MPI_Init' err
    "$run" --report sh -c 'env true; env true' 2>err
    status_is 1 grep '^wtime:' err
}

sanitized_program_starts() {
    printf '#include <stdlib.h>\nint main(void) { char *p = malloc(1); free(p); return *p; }\n' >bug.c
    $CC -w -fsanitize=address -o bug bug.c
    for option in --verbose --global --report="$PROFILER"; do
        ASAN_OPTIONS=exitcode=9 status_is 9 "$run" "$option" ./bug 2>err
        grep heap-use-after-free err
    done
}

run_names_what_is_wrong() {
    status_is 125 "$run" 2>err
    grep 'no program' err
    status_is 127 "$run" ./missing 2>err
    grep "missing.*No such file" err
    status_is 127 "$run" "$(printf './a\r')" 2>err
    grep -F "'./a\\r'" err
    status_is 125 "$run" "$(printf -- '--global\033')" true 2>err
    grep -F 'global\u001b' err
    status_is 126 "$run" /dev/null
}

# compiles COMPILER STATEMENT
compiles() {
    printf '#include <wtime/info.h>\nint main(void) { %s; return 0; }\n' "$2" |
        $1 -Wall -Wextra -Wconversion -pedantic -Werror -fsyntax-only \
            -I"$top_srcdir/include" -I"$top_builddir/include" -
}

instants_and_spans_do_not_mix() {
    compiles "$1" 'wtime_instant_add(wtime_now(), wtime_span_from_s(wtime() + wtick()))'
    status_is 1 compiles "$1" 'wtime_instant_add(wtime_now(), wtime_now())'
}

short_names_survive_an_adapter() {
    compiles "$CC -std=c99 -xc -include wtime/mpl.h" 'wtime(); wtick()'
}

check "wtime-info answers --help and --version" answers_help_and_version "$info" 2
check "wtime-info refuses an argument" status_is 2 "$info" check
check_with python3 "wtime-info --json --check is JSON, and passes" json_has_what_the_text_has
check "WTIME_TIMER is read as people type it" setting_is_read_as_typed
check "the header is C99, and its types do not mix" instants_and_spans_do_not_mix "$CC -std=c99 -xc"
check "wtime() is there after an adapter has been included" short_names_survive_an_adapter
check_with "${CXX%% *}" "likewise as C++98" instants_and_spans_do_not_mix "$CXX -std=c++98 -xc++"
if [ ! -x "$run" ]; then
    skip "wtime-run" "it was not built"
else
    check "wtime-run answers --help and --version" answers_help_and_version "$run" 125
    check "wtime-run names what is wrong" run_names_what_is_wrong
    case $CFLAGS in
    *-fsanitize=*) skip "wtime-run passes everything on" "a sanitized library cannot be preloaded" ;;
    *)
        check "wtime-run passes on arguments, status and LD_PRELOAD" run_passes_everything_on
        check "wtime-run takes the last of two LD_PRELOADs" run_merges_a_repeated_preload
        check "wtime-run within wtime-run preloads one library" run_keeps_one_library_of_ours
        check "wtime-run reads --resync and --origin" run_reads_the_clocks_options
        if [ "${PROFILER:?}" = yes ]; then
            check "wtime-run refuses what is ambiguous" run_refuses_what_is_ambiguous
            check "--report says if MPI_Init never came" run_says_that_no_mpi_came
        else
            check "--report says why it cannot" run_says_that_it_has_no_profiler
        fi
        if echo 'int main(void) { return 0; }' | $CC -fsanitize=address -xc - 2>/dev/null && ./a.out; then
            check "an AddressSanitizer program starts, and finds its bug" sanitized_program_starts
        else
            skip "an AddressSanitizer program starts" "$CC cannot make one that runs here"
        fi
        ;;
    esac
fi
finish
