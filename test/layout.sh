#!/bin/sh
# The direction of the includes: a folder includes only those before it, so the timer in src/ knows
# nothing of the profiler.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"

ORDER='src/clock src/base src/usage src/bench src/sync src/mpi src/bindings src/preload src/tools
    profiler/output profiler/regions profiler/record profiler/wrap profiler/analysis
    profiler/format profiler/job profiler/tools'

# wrong_includes TREE: prints each include of a later folder, and each folder that ORDER lacks.
wrong_includes() (
    cd "$1"
    find src profiler -name '*.[ch]' ! -name private_config.h ! -path 'profiler/test/*' \
        ! -path 'profiler/doc/*' -exec awk -v order="$(echo "$ORDER" | tr '\n' ' ')" '
        function exists(path,   line, status) {
            status = getline line <path
            close(path)
            return status >= 0
        }
        function folder_of(path,   part) { split(path, part, "/"); return part[1] "/" part[2] }
        function check(path) {
            if (exists(path) && place[folder_of(path)] > place[own]) print FILENAME ": " path
        }
        BEGIN { for (i = split(order, folders); i > 0; i--) place[folders[i]] = i }
        FNR == 1 { own = folder_of(FILENAME); if (!(own in place)) print own ": not listed" }
        /^# *include *"/ {
            split($0, quoted, "\"")
            if (quoted[2] ~ /\.\./) print FILENAME ": " quoted[2]
            check("src/" quoted[2])
            check("profiler/" quoted[2])
        }
        /^# *include *<wtime\/profile\.h>/ && own ~ /^src/ { print FILENAME ": " $2 }' {} +
)

includes_point_backwards() {
    wrong_includes "$top_srcdir" >wrong
    status_is 1 grep . wrong
}

a_wrong_include_is_found() {
    mkdir -p tree/src/clock tree/src/sync tree/profiler/regions
    touch tree/src/sync/model.h tree/profiler/regions/tree.h
    printf '#include "%s"\n' sync/model.h regions/tree.h >tree/src/clock/lease.c
    [ "$(wrong_includes tree | grep -c '^src/clock/lease.c: ')" -eq 2 ]
}

the_timer_names_no_file_of_the_profiler() {
    status_is 1 grep -r --include='*.[ch]' --include='*.mk' --include='*.f90' profiler/ \
        "$top_srcdir/src"
}

check "a folder includes only those before it" includes_point_backwards
check "an include in the wrong direction is found" a_wrong_include_is_found
check "the timer names no file of the profiler" the_timer_names_no_file_of_the_profiler
finish
