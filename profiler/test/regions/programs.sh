#!/bin/sh
# The measuring tools in programs that are built as users build them.
# shellcheck disable=SC2086 # CC, CXX and CFLAGS are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"

unset WTIME_REPORT WTIME_TRACE WTIME_TRACE_LIMIT
libs=$top_builddir/.libs

# build COMPILER ARGUMENT...
build() {
    compiler=$1
    shift
    $compiler $CFLAGS -Wall -Wextra -Werror -pthread -I"$top_srcdir/include" \
        -I"$top_builddir/include" "$@"
}

linked() {
    build "$@" -L"$libs" -Wl,-rpath,"$libs" -lwtime
}

# check_if FILE NAME
check_if() {
    if [ -e "$1" ]; then
        check "$2" "$2"
    else
        skip "$2" "${1##*/} was not built"
    fi
}

reading_the_clock_links_no_measuring_tool() {
    cat >clock.c <<'END'
#include <wtime.h>
int main(void) { return wtime() + wtick() < 0; }
END
    build "$CC" clock.c "$libs/libwtime.a" -o clock
    find "$top_builddir/profiler/regions" "$top_builddir/profiler/output" "$top_builddir/src/usage" \
        -name '*.o' -exec nm {} + | awk '$2 == "T" { print $3 }' | sort -u >tools
    grep wtime_region_begin tools
    nm clock >symbols
    grep wtime_seconds symbols
    status_is 1 grep -wFf tools symbols
}

regions_compile_to_nothing_unless_asked() {
    cat >off.c <<'END'
#include <wtime/profile.h>
void work(const char *name)
{
    WTIME_FUNCTION();
    WTIME_REGION("secret");
    WTIME_REGION_BEGIN(name);
    WTIME_REGION_END(NULL);
}
END
    build "$CC" -std=c99 -pedantic -c off.c
    status_is 1 grep -e wtime_region -e secret off.o
    build "$CC" -std=c99 -pedantic -DWTIME_PROFILE -c off.c
    grep secret off.o
}

exceptions_end_regions_and_scopes() {
    cat >throw.cc <<'END'
#include <wtime/profile.h>
#include <wtime/scope.h>
static void thrower()
{
    WTIME_FUNCTION(); WTIME_REGION("same line");
    WTIME_SCOPE(scope, "scope", stdout, NULL, WTIME_SCOPE_CPU);
    wtime_scope_suspend(&scope);
    throw 1;
}
int main()
{
    try { thrower(); } catch (int) { WTIME_REGION("caught"); }
    return wtime_profile_print(stdout);
}
END
    linked "$CXX" -std=c++11 -pedantic -DWTIME_PROFILE throw.cc -o throw
    ./throw >out
    [ "$(grep -c '^scope: user .* s, system .* s, real .* s$' out)" -eq 1 ]
    grep '[0-9]    same line$' out
    grep '[0-9]  caught$' out
}

# The host does not link wtime, and its thread ends after the plug-ins are gone.
names_outlive_the_plugin_that_held_them() {
    cat >plugin.c <<'END'
#include <wtime/profile.h>
void work(void) { WTIME_REGION(NAME); }
END
    cat >host.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
static void *load_each(void *paths)
{
    for (char **path = paths; *path; path++) {
        void *plugin = dlopen(*path, RTLD_NOW);
        ((void (*)(void))dlsym(plugin, "work"))();
        dlclose(plugin);
    }
    return 0;
}
int main(int argc, char **argv)
{
    pthread_t thread;
    return !argc || pthread_create(&thread, 0, load_each, argv + 1) || pthread_join(thread, 0);
}
END
    for name in one two; do
        linked "$CC" -DWTIME_PROFILE -DNAME="\"$name\"" -fPIC -shared plugin.c -o $name.so
    done
    build "$CC" host.c -ldl -o host
    WTIME_REPORT=plugins ./host ./one.so ./two.so ./one.so
    grep '^ *2 .* one$' plugins
    grep '^ *1 .* two$' plugins
}

# Each has a profile of its own, and all of this happens within the process's first milliseconds.
plugins_that_link_statically_keep_each_others_reports() {
    for name in one two; do
        build "$CC" -DWTIME_PROFILE -DNAME="\"$name\"" -fPIC -shared plugin.c "$libs/libwtime.a" \
            -o static-$name.so
    done
    WTIME_REPORT=static.txt ./host ./static-one.so ./static-two.so ./static-one.so
    [ "$(cat static*.txt | grep -c -e ' one$' -e ' two$')" -eq 3 ]
}

# The shared library uses the program's copy of wtime, and is finalized after the program.
regions_during_exit_count_in_a_static_link() {
    cat >late.c <<'END'
#include <wtime/profile.h>
void late(void) {}
__attribute__((destructor)) static void of_library(void) { WTIME_FUNCTION(); }
END
    cat >early.c <<'END'
#include <wtime/profile.h>
void late(void);
__attribute__((destructor)) static void of_program(void) { WTIME_FUNCTION(); }
int main(void) { WTIME_FUNCTION(); late(); return 0; }
END
    build "$CC" -DWTIME_PROFILE -fPIC -shared late.c -o late.so
    build "$CC" -DWTIME_PROFILE early.c ./late.so "$libs/libwtime.a" -o early
    WTIME_REPORT=exit.txt ./early
    grep of_program exit.txt
    if getconf GNU_LIBC_VERSION; then grep of_library exit.txt; fi
}

library_needs_no_static_tls() {
    readelf -d "$libs/libwtime.so" >dynamic
    grep SONAME dynamic
    status_is 1 grep STATIC_TLS dynamic
}

process_age_survives_an_odd_program_name() {
    linked "$CC" -I"$top_builddir/src" -I"$top_srcdir/test" -I"$top_srcdir/profiler/test" \
        "$top_srcdir/test/usage/usage.c" -o 'a) 1 2 (3'
    './a) 1 2 (3' | grep -x 'ok . - elapsed_time_counts_from_the_start_of_the_process'
}

# The clock is left out: the sanitizer does not understand its fences.
with_thread_sanitizer() {
    CFLAGS='-O1 -g -fsanitize=thread' build "$CC" "$@" -o race
    setarch "$(uname -m)" -R ./race
}

walks_do_not_race() {
    cat >os_clock.c <<'END'
#include <time.h>
#include <wtime.h>
wtime_instant wtime_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (wtime_instant){now.tv_sec * INT64_C(1000000000) + now.tv_nsec};
}
wtime_instant wtime_now_unordered(void) { return wtime_now(); }
END
    set -- os_clock.c "$top_srcdir/profiler/test/regions/race.c"
    for file in "$top_srcdir"/profiler/regions/*.c "$top_srcdir"/profiler/output/*.c \
        "$top_srcdir"/src/base/*.c "$top_srcdir"/src/usage/elapsed_none.c \
        "$top_srcdir/src/clock/setting.c"; do
        case $file in *_windows.c | */mpi_*.c) ;; *) set -- "$@" "$file" ;; esac
    done
    export WTIME_REPORT=copy-%p.txt WTIME_REPORT_INTERVAL=10ms
    with_thread_sanitizer -I"$top_builddir/src" -I"$top_srcdir/src" -I"$top_srcdir/profiler" \
        -I"$top_srcdir/test" "$@"
}

example_gives_each_rank_its_files() {
    mkdir "$mpi"
    cd "$mpi"
    linked "$mpicc" -DWTIME_PROFILE "$top_srcdir/profiler/doc/examples/profile_heat.c" -o heat
    ASAN_OPTIONS=detect_leaks=0 WTIME_REPORT=report-%r.txt WTIME_TRACE=trace-%r.json launch 2 ./heat
    for rank in 0 1; do
        grep '^ *16 .* relax$' report-$rank.txt
        grep -x 'threads: 3' report-$rank.txt
        grep "\"rank $rank\"" trace-$rank.json
        [ "$(grep -c '"name":"relax","ph":"X"' trace-$rank.json)" -eq 16 ]
    done
}

example() {
    check "example_gives_each_rank_its_files under $mpi" example_gives_each_rank_its_files
}

check_if "$libs/libwtime.a" reading_the_clock_links_no_measuring_tool
check regions_compile_to_nothing_unless_asked regions_compile_to_nothing_unless_asked
check_with "${CXX%% *}" exceptions_end_regions_and_scopes exceptions_end_regions_and_scopes
check_if "$libs/libwtime.so" names_outlive_the_plugin_that_held_them
if [ -e "$libs/libwtime.so" ]; then
    check_if "$libs/libwtime.a" plugins_that_link_statically_keep_each_others_reports
fi
check_if "$libs/libwtime.a" regions_during_exit_count_in_a_static_link
check_if "$libs/libwtime.so" library_needs_no_static_tls
check process_age_survives_an_odd_program_name process_age_survives_an_odd_program_name
echo 'int main(void) { return 0; }' >empty.c
if (with_thread_sanitizer empty.c) >/dev/null 2>&1; then
    check walks_do_not_race walks_do_not_race
else
    skip walks_do_not_race "ThreadSanitizer does not run here"
fi
each_mpi example
finish
