# shellcheck shell=sh disable=SC2034,SC2154 # steps.sh has the other end of these variables
# The targets of `make check-cross`: what each needs, and what is done with it.

# The slowest come first, so that both jobs end together.
ALL_TARGETS="win64 macos freebsd aarch64 ppc64le riscv64 s390x alpha gcc clang musl i686 i486 \
win32 ia64 gethrtime gettimeofday"

# debian_cross TRIPLET LIBC
debian_cross() {
    echo "$1-gcc=gcc-$1 /usr/$1/include/stdio.h=$2-cross"
}

# needs_of TARGET: words of the form TOOL=PACKAGE, where TOOL is a command or a file.
needs_of() {
    case $1 in
    gcc) echo qemu-x86_64=qemu-user ;;
    clang) echo clang=clang ;;
    musl) echo musl-gcc=musl-tools ;;
    i686 | i486) debian_cross i686-linux-gnu libc6-dev-i386 ;;
    aarch64) debian_cross aarch64-linux-gnu libc6-dev-arm64 ;;
    ppc64le) debian_cross powerpc64le-linux-gnu libc6-dev-ppc64el ;;
    riscv64 | s390x) debian_cross "$1-linux-gnu" "libc6-dev-$1" ;;
    alpha) debian_cross alpha-linux-gnu libc6.1-dev-alpha ;;
    win64) echo "$WIN64-gcc-win32=gcc-mingw-w64-x86-64-win32 wine=wine /usr/lib/wine/wine64=wine64" \
        clang=clang ;;
    win32) echo "$WIN32-gcc-win32=gcc-mingw-w64-i686-win32" ;;
    ia64) echo ia64-linux-gnu-as=binutils-ia64-linux-gnu ;;
    macos | freebsd) echo llvm-nm=llvm ;;
    gethrtime | gettimeofday) ;;
    *) return 1 ;;
    esac
    [ "$1" != i686 ] || echo qemu-i386=qemu-user
    case $1 in aarch64 | ppc64le | riscv64 | s390x | alpha) echo "qemu-$1=qemu-user" ;; esac
    echo gcc=gcc
}

# The TSC is leased only if this machine deserves it. Under Wine, Linux is not asked.
if_the_tsc_is_sound() {
    if has_sound_tsc || { [ "$runner" = wine ] && grep -qw nonstop_tsc /proc/cpuinfo; }; then
        leases tsc
    else
        skip 'the TSC is leased' 'this machine has no sound TSC'
        runs "${1:-CLOCK_MONOTONIC_RAW}" ''
    fi
}

target_gcc() {
    builds x86_cycle CC=gcc --enable-shared
    if_the_tsc_is_sound
    for kind in win_cycle qpc mach_absolute_time gethrtime aarch64_cycle ppc64_cycle riscv64_cycle \
        ia64_cycle; do
        refuses "$kind" ''
    done
    runner='qemu-x86_64 -cpu qemu64'
    answers_from CLOCK_MONOTONIC_RAW 'the CPU does not report an invariant TSC'
}

target_clang() {
    builds x86_cycle CC=clang
    if_the_tsc_is_sound
}

target_musl() {
    builds x86_cycle CC=musl-gcc --enable-shared --with-timer=Linux86-Cycle
    if_the_tsc_is_sound
}

target_gettimeofday() {
    builds gettimeofday --with-timer=gettimeofday
    reads_only gettimeofday
}

# x86_32 KIND FLAG: runs natively, also past the 2^31 s that a 32-bit time_t holds.
x86_32() {
    tools=i686-linux-gnu-
    builds "$1" --host=i686-linux-gnu CC="${tools}gcc -static $2"
    if [ "$1" = x86_cycle ]; then if_the_tsc_is_sound; else reads_only CLOCK_MONOTONIC; fi
    source=$(./wtime-info | sed -n 's/^source  *//p')
    in_namespace 'a long uptime' --time --monotonic 2200000000 --fork &&
        answers_from "$source" '' 2200000000
}

target_i686() {
    x86_32 x86_cycle -march=i686
    runner='qemu-i386 -cpu pentium3'
    answers_from CLOCK_MONOTONIC_RAW 'the CPU lacks'
}

target_i486() {
    x86_32 clock_gettime -march=i486
    refuses x86_cycle 'lock-free 64-bit atomics'
    refuses gettimeofday 'lock-free 64-bit atomics'
}

# emulated_counter KIND COUNTER CLOCKSOURCE FENCE READ
emulated_counter() {
    builds "$1" --host="${tools%-}" --enable-shared
    check "$4 comes before the read" fence_precedes "$4" "$5"
    kernel_lists "$3" jiffies
    leases "$2"
    kernel_lists jiffies
    answers_from CLOCK_MONOTONIC_RAW 'the kernel does not list the counter'
}

target_aarch64() {
    under_qemu aarch64 aarch64-linux-gnu
    emulated_counter aarch64_cycle cntvct_el0 arch_sys_counter isb cntvct_el0
    refuses x86_cycle 'an x86 CPU'
}

# QEMU plays these two counters with the host's bare rdtsc, which no guest fence orders: on two host
# CPUs, RISC-V's raw counter_read() goes back in hand-overs. So their threads share one CPU.
on_one_cpu() {
    runner="taskset -c $(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status) $runner"
}

target_ppc64le() {
    under_qemu ppc64le powerpc64le-linux-gnu
    on_one_cpu
    emulated_counter ppc64_cycle timebase timebase isync mftb
}

target_riscv64() {
    under_qemu riscv64 riscv64-linux-gnu
    on_one_cpu
    emulated_counter riscv64_cycle rdtime riscv_clocksource r,i rdtime
}

target_s390x() {
    under_qemu s390x s390x-linux-gnu
    builds clock_gettime --host=s390x-linux-gnu
    reads_only CLOCK_MONOTONIC
}

target_alpha() {
    under_qemu alpha alpha-linux-gnu
    builds clock_gettime --host=alpha-linux-gnu
    reads_only CLOCK_MONOTONIC
    refuses linuxalpha_cycle '32 bits, wraps in about 2 s and is per CPU'
}

# The header is in Debian's contrib, so it is fetched through a private copy of apt's sources.
fetch_zfs_headers() {
    [ ! -d /usr/include/libspl ] || { ln -s /usr usr && return; }
    mkdir -p sources lists/partial
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
        [ ! -f "$file" ] || sed 's/ main\( .*\)*$/ contrib/' "$file" >"sources/${file##*/}"
    done
    set -- -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$PWD/sources" \
        -o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD"
    apt-get "$@" update
    apt-get "$@" download libzfslinux-dev
    dpkg -x libzfslinux-dev*.deb .
}

# The two files know their target from the compiler, which an imitated target does not change.
without_the_two_files() {
    export MAKEFLAGS=single_tests=
    skip 'single/wtime.c is built' "the compiler's own target is another"
}

target_gethrtime() {
    without_the_two_files
    check "the headers of ZFS are here (Debian's libzfslinux-dev)" fetch_zfs_headers
    builds gethrtime --with-timer=gethrtime \
        CPPFLAGS="-isystem $scratch/usr/include/libspl"
    reads_only gethrtime
}

ia64_instruction_reads_the_itc() {
    sed -n 's/.*__asm__ volatile("\([^"]*\)".*/\1/p' "$top_srcdir/src/clock/counter/ia64.h" |
        sed 's/%0/r8/' | ia64-linux-gnu-as -o itc.o
    ia64-linux-gnu-objdump -d itc.o | grep 'mov.m r8=ar\.itc$'
}

# No compiler for it is to be had, so the rest of the port runs here with that one line replaced.
target_ia64() {
    without_the_two_files
    check 'the instruction assembles to a read of ar.itc' ia64_instruction_reads_the_itc
    mkdir -p ia64/clock/counter
    cp "$top_srcdir/src/clock/counter/kernel.h" "$top_srcdir/test/cross/fake/itc.h" ia64/clock/counter
    sed '1i #include "itc.h"
        s/__asm__ volatile.*/ticks = fake_itc();/' "$top_srcdir/src/clock/counter/ia64.h" >ia64/clock/counter/ia64.h
    builds ia64_cycle --host=ia64-linux-gnu --with-timer=gcc_ia64_cycle \
        CC="gcc -iquote $scratch/ia64" AR=ar RANLIB=ranlib NM=nm
    with_own_clocksources 'the port runs on a simulated counter' || return
    kernel_lists itc hpet
    leases ar.itc
    kernel_lists hpet itc
    answers_from CLOCK_MONOTONIC_RAW 'the kernel does not keep time with the counter'
}

WIN64=x86_64-w64-mingw32 WIN32=i686-w64-mingw32

dll_and_tool_stand_alone() {
    "${tools}objdump" -p .libs/libwtime-*.dll >dll
    grep '] wtime_now$' dll
    # Of the private functions, it exports only those that the version script names.
    grep -o 'wtimep_[a-z0-9_*]*' "$top_srcdir/src/libwtime.map" | sed 's/\*/.*/' >allowed
    sed -n 's/.*] \(wtimep_.*\)/\1/p' dll >private
    status_is 1 grep -vxf allowed private
    "${tools}objdump" -p "$(built wtime-info)" | cat - dll | grep 'DLL Name' >imports
    lacks 'DLL Name: lib' imports
}

# builds_for_windows TRIPLET KIND ARGUMENT...
builds_for_windows() {
    triplet=$1 tools=$1-
    shift
    # Without the last setting, libtool would start Wine for wrappers that nobody runs.
    builds "$@" --host="$triplet" CC="$triplet-gcc-win32" --enable-shared \
        lt_cv_to_host_file_cmd=func_convert_file_noop
    check "$1: the DLL and wtime-info.exe need no DLL of MinGW" dll_and_tool_stand_alone
}

msvc_accepts_the_headers() {
    make -s install DESTDIR="$PWD/staged" prefix= >installed
    for header in staged/include/*.h staged/include/wtime/*.h; do
        echo "#include <${header#staged/include/}>"
    done >all.c
    # Without __clang__, the headers take the branches that MSVC would.
    for language in /TC /TP; do
        clang --driver-mode=cl --target=x86_64-pc-windows-msvc /Zs /W4 /WX -Wpedantic /U__clang__ \
            "$language" /Istaged/include /imsvc "$top_srcdir/test/cross/fake/msvc" all.c
    done
}

target_win64() {
    export WINEPREFIX="$scratch/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    # The tests link the DLL and MinGW's threads.
    export WINEPATH=".libs;Z:/usr/$WIN64/lib"
    runner=wine
    builds_for_windows "$WIN64" win_cycle
    if_the_tsc_is_sound QueryPerformanceCounter
    runner='env WTIME_TIMER=os wine'
    answers_from QueryPerformanceCounter 'WTIME_TIMER=os is set'
    check "clang in MSVC's mode accepts the public headers" msvc_accepts_the_headers
    refuses clock_gettime CLOCK_MONOTONIC
    refuses gettimeofday times
    runner=wine
    builds_for_windows "$WIN64" qpc --with-timer=QueryPerformanceCounter
    reads_only QueryPerformanceCounter
    wineserver --wait
}

target_win32() {
    builds_for_windows "$WIN32" qpc
    builds_for_windows "$WIN32" win_cycle --with-timer=win86_cycle
    echo '# compiled only'
}

# zig_builds KIND HOST ZIG_TARGET ARGUMENT...: zig brings the headers of these systems.
zig_builds() {
    zig=$(command -v zig) || zig=$top_builddir/zig/bin/zig
    if ! have zig && ! have micromamba; then
        skip "$1 compiles for $2" 'neither zig nor micromamba is installed'
        return
    fi
    if ! have "$zig"; then
        echo '# fetching zig from conda-forge into a temporary folder'
        flock "$top_builddir" sh -c \
            "[ -x '$zig' ] || micromamba create -qy -p '${zig%/bin/zig}' -c conda-forge zig" >/dev/null
    fi
    export ZIG_GLOBAL_CACHE_DIR="$scratch/zig" ZIG_LOCAL_CACHE_DIR="$scratch/zig"
    # zig builds its run-time library anew for each -O, so every probe gets the same.
    kind=$1 host=$2 cc="$zig cc -O2 -target $3" tools=llvm-
    allowed=-Wno-enum-float-conversion # plain C, though C++20 frowns on it
    shift 3
    builds "$kind" --host="$host" CC="$cc" AR=llvm-ar RANLIB=llvm-ranlib NM=llvm-nm "$@"
    echo '# compiled only'
}

target_macos() {
    zig_builds mach_absolute_time aarch64-apple-darwin aarch64-macos --enable-shared
}

target_freebsd() {
    zig_builds clock_gettime x86_64-unknown-freebsd14 x86_64-freebsd --enable-shared
    zig_builds x86_cycle x86_64-unknown-freebsd14 x86_64-freebsd --with-timer=tsc
}
