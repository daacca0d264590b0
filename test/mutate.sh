# shellcheck shell=sh
# Sourced after tap.sh by the mutation tests, which take each safeguard out of some code in turn, and
# require that a test notices. TEST_MUTANTS is a regular expression that picks some of them by name.
#
# The test sets $folder, to which the names of the files are relative, and defines two functions:
#   copy_source        makes a fresh copy of the code, in a folder of that name here
#   build TEST [FILE]  builds ./program from the copy, in which FILE has been changed

# run TEST [FILE]: builds the program, and runs it to its first failure.
run() {
    build "$@"
    mkfifo results
    timeout 300 ./program >results &
    sed '/^not ok/q' results >out
    kill $! 2>/dev/null || :
    rm results
}

passes() {
    copy_source
    run "$1"
    grep '^1\.\.' out
}

# caught_by TEST FILE TEXT REPLACEMENT: TEXT stands on exactly one line of FILE.
caught_by() {
    copy_source
    [ "$(grep -cF -- "$3" "${folder:?}/$2")" -eq 1 ]
    old=$3 new=$4 awk '{ at = index($0, ENVIRON["old"]) }
        at { $0 = substr($0, 1, at - 1) ENVIRON["new"] substr($0, at + length(ENVIRON["old"])) }
        { print }' "${top_srcdir:?}/$folder/$2" >"$folder/$2"
    run "$1" "$folder/$2"
    grep '^not ok' out
}

# check_mutants LIST: each line of that file is NAME|TEST|FILE|TEXT|REPLACEMENT.
check_mutants() {
    while IFS='|' read -r name program file text replacement; do
        case $name in '#'* | '') continue ;; esac
        echo "$name" | grep -qE -- "${TEST_MUTANTS:-.}" || continue
        check "$name ($program)" caught_by "$program" "$file" "$text" "$replacement"
    done <"$1"
}
