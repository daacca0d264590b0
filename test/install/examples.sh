# shellcheck shell=sh disable=SC2086,SC2154 # flags are lists of words; see installed.sh
# Sourced by installed.sh: every program of the manual, against the wtime in $prefix.

# Each C, C++ and Fortran block becomes blocks/DOCUMENT-LINE.EXTENSION.
extract_blocks() {
    mkdir blocks
    awk 'BEGIN { extension["c"] = "c"; extension["cpp"] = "cpp"; extension["fortran"] = "f90" }
        /^ *```/ {
            if (file) close(file)
            file = ""
            language = tolower($1)
            gsub(/`/, "", language)
            document = FILENAME
            sub(/.*\//, "", document)
            if (language in extension) file = "blocks/" document "-" FNR "." extension[language]
            next
        }
        file { print >file }' "$top_srcdir/README.md" "$top_srcdir"/doc/*.md
    # test/manual/code.sh compiles the fragments.
    grep -EiL '^ *(int main\(|program )' blocks/* | xargs rm -f
    ls blocks/*.c blocks/*.cpp blocks/*.f90
}

# A block is run too. The programs of doc/examples are only linked: they are long.
example_works() {
    build $package $compiler -Wall -Wextra -Werror -pthread "$1" -lm
    case $1:$package in
    blocks/*:*mpi*) launch 2 ./program ;;
    blocks/*) ./program ;;
    esac
}

check_examples() {
    step "the manual has examples in each language" extract_blocks
    for example in blocks/* "$top_srcdir"/doc/examples/*; do
        mpi=
        grep -Eiq 'include.*mpif?\.h|use +mpi' "$example" 2>/dev/null && mpi=-mpi
        case $example:$mpi in
        *.c:) compiler=cc package=wtime ;;
        *.c:*) compiler=$MPICC package=wtime-mpi ;;
        *.cpp: | *.cc:) compiler=c++ package=wtime ;;
        *.cpp:* | *.cc:*) compiler="$mpicxx -DOMPI_SKIP_MPICXX" package=wtime-mpi ;;
        *.[fF]90:) compiler=gfortran package=wtime-fortran ;;
        *.[fF]90:*) compiler=$mpifort package=wtime-mpi-fortran ;;
        *) continue ;;
        esac
        step_with "pkg-config ${compiler%% *} ${mpi:+$mpiexec}" "example ${example##*/}" \
            example_works "$example"
    done
}
