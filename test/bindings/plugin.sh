#!/bin/sh
# The static archives go into shared objects.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
here=$top_srcdir/test/bindings
libs=$top_builddir/.libs
[ -f "$libs/libwtime.a" ] || skip_all "no static library was built"
[ -f "$libs/libwtime.so" ] || skip_all "no ELF shared library was built"
skip_if_sanitized "its programs are not sanitized"

# With -z text, code that is not position-independent is an error on every CPU.
links_whole() {
    $CC $CFLAGS -shared -Wl,-z,text -Wl,--whole-archive "$1" -Wl,--no-whole-archive -o whole.so
}

plugins_load_and_unload() {
    [ "${PROFILER:?}" = no ] || regions=-DWTIME_PROFILE
    $CC $CFLAGS -shared -fPIC ${regions-} -I"$top_builddir/include" -I"$top_srcdir/include" \
        "$here/plugin.c" "$libs/libwtime.a" -pthread -o first.so
    cp first.so second.so
    $CC $CFLAGS "$here/plugin_host.c" -pthread -ldl -o host
    ./host ./first.so ./second.so ./first.so >out
    [ "$(grep -c ' read [0-9]' out)" -eq 3 ]
    sort -c -k 3n out
}

plugin_leaves_its_report() {
    WTIME_REPORT=report.txt WTIME_TRACE=trace.json ./host ./first.so
    grep 'in the plug-in' report.txt
    grep 'in the plug-in' trace.json
}

for name in libwtime libwtime-mpi libwtime-preload libwtime-fortran libwtime-mpi-fortran; do
    [ ! -f "$libs/$name.a" ] || check "$name.a links into a shared object" links_whole "$libs/$name.a"
done
check "plug-ins that hold libwtime.a load and unload" plugins_load_and_unload
check_profiler "an unloaded plug-in leaves its report and trace" plugin_leaves_its_report
finish
