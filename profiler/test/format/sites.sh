#!/bin/sh
# The names and lines of call sites, in real objects.
# shellcheck disable=SC2086,SC2154 # lists of words; the variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
have python3 || skip_all "python3 is not installed"
here=$top_srcdir/profiler/test/format
libs=$top_builddir/profiler/test/format/.libs
mpi="-L$libs -Wl,-rpath,$libs -lwtime-sites"
# The programs are built without a sanitizer, whose runtime comes with the library.
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0

# build COMPILER SOURCE FLAG...: makes ./program.
build() {
    compiler=$1 source=$here/$2
    shift 2
    $compiler "$source" $mpi "$@" -ldl -o program
}

# library NAME FLAG...
library() {
    $CC -fPIC -shared "$here/site_library.c" -ldl -o "$@"
}

# run COMMAND...: leaves its report in `text`, as one line.
run() {
    "$@" >lines
    tr -s '\n ' ' ' <lines >text
}

has_the_lines() {
    REPORT=r.json "$@" | python3 "$here/sites.py" "$source"
}

finds_lines() {
    build "$@"
    has_the_lines ./program
}

adds_up_one_line() {
    build "$CC" site_c.c -g -O2
    run ./program
    grep 'MPI_Barrier 2.00 s 0 exchange (site_c.c:15), called from main (site_c.c:22)' text
    REPORT=r.html ./program | grep 'exchange (site_c.c:15), called from main (site_c.c:22)'
}

looks_through_a_library() {
    library libsolver.so -O2 -s
    build "$CC" site_user.c -g -O2 -fopenmp "$PWD/libsolver.so"
    run ./program
    grep 'solve, called from main (site_user.c:23)' text
    grep -E '(GOMP_parallel, called from main|omp[^ ]*) .site_user.c:2[345]' text
    status_is 1 grep 'no lines' text
    build "$CC" site_user.c -g -O0 "$PWD/libsolver.so"
    ./program | grep 'libsolver.so, called from main (site_user.c:23)'
}

looks_through_a_tool() {
    library libtool.so -g -DTOOL
    build "$CC" site_c.c -g
    has_the_lines env LD_PRELOAD="$PWD/libtool.so" ./program
}

# The tool stands for a binding, which the program's first call has passed at another depth.
finds_an_open_call() {
    library libtool.so -DTOOL
    build "$CC" site_c.c -g -O1
    HANG=1 LD_PRELOAD=$PWD/libtool.so ./program | grep 'inlined (site_c.c:9), called from exchange (site_c.c:17)'
    library libsolver.so
    build "$CC" site_user.c -g "$PWD/libsolver.so"
    HANG=1 LD_PRELOAD=$PWD/libtool.so ./program | grep ' main (site_user.c:25)$'
    HANG=1 ./program ./libsolver.so | grep 'reduce, called from main (site_user.c:18)'
}

finds_a_poll_in_a_closed_plugin() {
    library libsolver.so
    library plugin.so -g "$@"
    build "$CC" site_user.c -g "$PWD/libsolver.so"
    POLLED=1 ./program ./plugin.so | grep 'reduce (site_library.c:22)$'
}

needs_no_lock_of_the_loaders() {
    library libsolver.so
    library plugin.so -DCONSTRUCTOR -pthread -Wl,-z,now
    build "$CC" site_user.c -g "$PWD/libsolver.so"
    timeout 60 ./program ./plugin.so | grep 'reduce (plugin.so+'
}

tells_plugins_apart() {
    library first.so
    library second.so
    library libsolver.so
    build "$CC" site_user.c -g "$PWD/libsolver.so"
    REPORT=r.json ./program ./first.so ./second.so >json
    grep "\"symbol\":\"reduce\".*\"$(pwd -P)/first.so\"" json
    grep "\"symbol\":\"reduce\".*\"$(pwd -P)/second.so\"" json
}

# ctypes stands in for mpi4py, and likewise gives up the interpreter's lock.
finds_a_scripts_line() {
    mkdir mpi4py
    library mpi4py/MPI.so $mpi
    library libsolver.so $mpi
    cat >script.py <<'END'
import ctypes, sys, threading; ctypes.CDLL(sys.argv[1])
threading.Thread(target=threading.Event().wait, daemon=True).start()
ctypes.PyDLL("./libsolver.so").solve()
ctypes.CDLL("./mpi4py/MPI.so").solve()
END
    run python3 script.py "$libs/libwtime-sites.so"
    grep 'reduce, called from <module> (script.py:3)' text
    grep ' 0 <module> (script.py:4)' text
}

# A line would show that the interpreter's lock was taken, under a library that had given it up.
leaves_the_interpreter_alone() {
    library libsolver.so -s $mpi
    cat >script.py <<'END'
import ctypes, sys; ctypes.CDLL(sys.argv[1])
module = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
module.destroy(module.create())
ctypes.CDLL("./libsolver.so").solve()
END
    run python3 script.py "$libs/libwtime-sites.so"
    status_is 1 grep script.py text
    grep 'Call sites in libsolver.so have no lines' text
}

says_why_lines_are_missing() {
    build "$CC" site_c.c -O2
    run ./program
    grep ' exchange, called from main (program+0x[0-9a-f]*)' text
    grep 'in program have no lines, since that code was built without -g' text
    build "$CC" site_c.c -g -O2 -s
    run ./program
    grep 'since it is stripped' text
    grep 'program+0x[0-9a-f]*, called from program+0x' text
}

follows_a_debug_link() {
    build "$CC" site_c.c -g -O2 "$@"
    objcopy --only-keep-debug program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
    has_the_lines ./program
    # A client of debuginfod makes its cache before it asks a server, which here is a local folder.
    echo "another build's" >>program.debug
    run env DEBUGINFOD_URLS="file://$PWD/server" DEBUGINFOD_CACHE_PATH="$PWD/cache" ./program
    grep 'since its separate debug file was not found' text
    [ ! -e cache ]
}

ignores_discarded_code() {
    {
        echo 'void unused(volatile double *x) {'
        seq -f 'x[%g] *= 3;' 600
        echo '}'
    } >unused.c
    $CC -g -O2 -ffunction-sections -c unused.c
    source=$here/site_c.c
    $CC -g -O2 -Wl,--gc-sections unused.o "$source" $mpi -o program
    has_the_lines ./program
    build "$CC" site_c.c -g -O2 -ffunction-sections -Wl,--gc-sections -include unused.c
    run ./program
    grep 'exchange, called from main' text
    status_is 1 grep unused text
}

distrusts_another_build() {
    build "$CC" site_c.c -g -O2 "$@"
    mv program other
    build "$CC" site_c.c -g -O0 "$@"
    has_the_lines env THEN='touch -d tomorrow program' ./program
    run env THEN='touch -d yesterday other; mv other program' ./program
    grep 'has changed' text
    status_is 1 grep site_c.c text
}

dates_an_old_records_objects() {
    build "$CC" site_c.c -g
    OLD_RECORD=1 ./program | grep 'exchange (site_c.c:15)$'
    OLD_RECORD=1 THEN='touch -d tomorrow program' ./program | grep 'has changed'
}

survives_bad_objects() {
    build "$CC" site_c.c -g -O2
    mkfifo pipe
    head -c 5000 program >short
    : >empty
    run timeout 60 "$top_builddir/profiler/test/format/made_up" r late 2 \
        pipe 1 . 1 /dev/zero 1 missing 1 short 4400 empty 1 "$source" 1 program -1
    grep 'is not here' text
    grep 'pipe+0x1 ' text
}

says_it_has_no_libdw() {
    build "$CC" site_c.c -g
    run ./program
    grep 'built without libdw' text
}

if ! grep -q '^S\["LIBDW_TRUE"\]=""' "$top_builddir/config.status"; then
    check "a build without libdw says so" says_it_has_no_libdw
    skip "the lookup of sites" "configure did not find libdw"
    finish
    exit
fi
fc=${WTIME_FC:-gfortran}
for level in -O0 -O2; do
    check "C at $level" finds_lines "$CC" site_c.c -g $level
    check_with "${CXX%% *}" "C++ at $level" finds_lines "$CXX" site_cxx.cc -g $level
    check_with "${fc%% *}" "Fortran at $level" finds_lines "$fc" site_fortran.f90 -g $level
done
check "a program at a fixed address" finds_lines "$CC" site_c.c -g -O2 -no-pie
check_with clang++ "C++ from clang" finds_lines clang++ site_cxx.cc -g -O2
check "the calls of one line are one row, with their caller" adds_up_one_line
if echo 'int main(void) { return 0; }' | $CC -fopenmp -x c - -o openmp 2>/dev/null; then
    check "the program's line shows through a library and OpenMP" looks_through_a_library
else
    skip "the program's line shows through a library and OpenMP" "$CC has no OpenMP"
fi
check "another tool's wrapper is no site" looks_through_a_tool
case $(uname -m) in
x86_64 | i?86) check "an open call has its line without unwinding" finds_an_open_call ;;
*) skip "an open call has its line without unwinding" "that needs x86" ;;
esac
check "a plug-in is not taken for the one that had its address" tells_plugins_apart
check "a thread finds its site while another is in dlopen" needs_no_lock_of_the_loaders
check "a script with a second thread has its lines" finds_a_scripts_line
check "the interpreter is neither waited for by a library, nor blamed" leaves_the_interpreter_alone
check "-g is blamed only where it is missing" says_why_lines_are_missing
check "code that the linker discarded is never named" ignores_discarded_code
for id in sha1 none; do
    check "a debug link is followed, and no server asked (build ID: $id)" \
        follows_a_debug_link -Wl,--build-id=$id
    check "a poll in a plug-in that was closed has its line (build ID: $id)" \
        finds_a_poll_in_a_closed_plugin -Wl,--build-id=$id
    check "another build gives no wrong lines (build ID: $id)" \
        distrusts_another_build -Wl,--build-id=$id
done
check "a record without fingerprints has lines, unless the program is newer" \
    dates_an_old_records_objects
check "objects that are missing, damaged or no files do no harm" survives_bad_objects
finish
