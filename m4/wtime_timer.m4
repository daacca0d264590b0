# WTIME_KINDS(ROW): the table of timer kinds, best first. It calls
#   ROW(KIND, ALIASES, OS CLOCK, COUNTER, HOSTS, AUTO HOSTS, NEEDS, TARGETS, AUTO TARGETS)
# OS CLOCK and COUNTER name headers in src/clock/os and counter. HOSTS and AUTO HOSTS are patterns
# for $host: where the kind may be asked for, and where among those `auto` may pick it, which for
# a counter is only where it has been run. NEEDS ends the sentence "it needs ...". The last two
# say the same as HOSTS and AUTO HOSTS to the preprocessor, for single/wtime.c.
AC_DEFUN([WTIME_KINDS], [
  $1([x86_cycle], [linux86_cycle tsc], [monotonic_raw], [x86],
     [x86_64-* | i?86-*], [*-linux*],
     [an x86 CPU, clock_gettime and lock-free 64-bit atomics],
     [(defined __x86_64__ || defined __i386__) && !defined _WIN32 && HAS_ATOMICS_64],
     [defined __linux__])
  $1([win_cycle], [win86_cycle win64_cycle], [qpc], [x86],
     [x86_64-*-mingw* | i?86-*-mingw*], [x86_64-*],
     [Windows, an x86 CPU and lock-free 64-bit atomics],
     [(defined __x86_64__ || defined __i386__) && defined _WIN32 && HAS_ATOMICS_64],
     [defined __x86_64__])
  $1([aarch64_cycle], [], [monotonic_raw], [aarch64], [aarch64*-linux*], [aarch64-*],
     [Linux on a 64-bit Arm CPU],
     [defined __aarch64__ && defined __linux__], [defined __AARCH64EL__])
  $1([ppc64_cycle], [], [monotonic_raw], [ppc64], [powerpc64*-linux*], [powerpc64le-*],
     [Linux on a 64-bit Power CPU],
     [defined __powerpc64__ && defined __linux__], [defined __LITTLE_ENDIAN__])
  $1([riscv64_cycle], [], [monotonic_raw], [riscv64], [riscv64-*linux*], [*],
     [Linux on a 64-bit RISC-V CPU],
     [defined __riscv && defined __LP64__ && defined __linux__], [1])
  $1([ia64_cycle], [gcc_ia64_cycle], [monotonic_raw], [ia64], [ia64-*linux*], [none],
     [Linux on an Itanium CPU, and GCC's inline assembly],
     [defined __ia64__ && defined __linux__], [0])
  $1([linuxalpha_cycle], [], [none], [none], [none], [none],
     [a counter that Alpha lacks: its own has 32 bits, wraps in about 2 s and is per CPU],
     [0], [0])
  $1([qpc], [queryperformancecounter], [qpc], [none], [*-mingw*], [*],
     [Windows and lock-free 64-bit atomics],
     [defined _WIN32 && HAS_ATOMICS_64], [1])
  $1([mach_absolute_time], [], [mach], [none], [*], [*-darwin*],
     [macOS, with mach_absolute_time in <mach/mach_time.h>],
     [defined __APPLE__], [1])
  $1([gethrtime], [], [gethrtime], [none], [*], [*-solaris*],
     [gethrtime in <sys/time.h>, with an hrtime_t that is an arithmetic type],
     [defined __sun], [1])
  $1([clock_gettime], [], [monotonic], [none], [*], [*],
     [clock_gettime with CLOCK_MONOTONIC],
     [!defined _WIN32], [1])
  $1([gettimeofday], [], [gettimeofday], [none], [*], [*],
     [gettimeofday, times and lock-free 64-bit atomics],
     [!defined _WIN32 && HAS_ATOMICS_64], [1])
])

# WTIME_PROBE_PORT(OS CLOCK, COUNTER, IF SO): do the port's own headers compile and link?
AC_DEFUN([WTIME_PROBE_PORT], [
  wtime_saved=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS -I$srcdir/src"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <stdatomic.h>
#include "clock/os/$1.h"
]m4_if([$2], [none], [], [[
#include "clock/counter/$2.h"
#include "clock/raise.h"
uint64_t use_counter(void) { return counter_read(); }
int wtimep_raw_clock_id(void) { return 0; } /* stands in for os/raw_choice.c */
]])[
#if defined(WTIME_RAISE_INCLUDED) && ATOMIC_LLONG_LOCK_FREE != 2
#error "64-bit atomics would take a lock"
#endif
atomic_int word; /* every kind needs 32-bit atomics, without libatomic */
]], [[int64_t ns;
return os_read(&ns) + (int)os_claimed_resolution_ns() + atomic_fetch_or(&word, 1);]])],
    [$3])
  CPPFLAGS=$wtime_saved
])

AC_DEFUN([WTIME_PROBE_ROW], [
  AC_CACHE_CHECK([for timer kind $1], [wtime_cv_kind_$1], [
    wtime_cv_kind_$1=no
    AS_CASE([$host], [$5], [WTIME_PROBE_PORT([$3], [$4], [wtime_cv_kind_$1=yes])])
  ])
  wtime_chosen=no
  AS_CASE([" m4_translit([$1 $2], [_]) "],
    [*" $wtime_asked "*], [wtime_chosen=$wtime_cv_kind_$1 wtime_needs="$7"])
  AS_IF([test "$wtime_cv_kind_$1" = yes], [
    wtime_usable="$wtime_usable $1"
    AS_CASE([$wtime_asked:$WTIME_KIND], [auto:], [AS_CASE([$host], [$6], [wtime_chosen=yes])])
  ])
  AS_IF([test "$wtime_chosen" = yes], [WTIME_KIND=$1 wtime_os=$3 wtime_counter=$4])
])

AC_DEFUN([WTIME_NAME_ROW], [m4_if([$3], [none], [], [$1])])

# WTIME_TIMER: --with-timer. Probes only compile and link, so cross builds work.
AC_DEFUN([WTIME_TIMER], [
  AC_ARG_WITH([timer], [AS_HELP_STRING([--with-timer=KIND],
    [the timer to build on: auto (the default), or one of]WTIME_KINDS([WTIME_NAME_ROW]))],
    [], [with_timer=auto])
  # Names are compared without letter case and separators.
  wtime_asked=`AS_ECHO(["$with_timer"]) | tr 'A-Z' 'a-z' | tr -d ' \t\r_-'`
  AS_CASE([$wtime_asked], [yes | ''], [wtime_asked=auto])

  AC_SEARCH_LIBS([clock_gettime], [rt])
  WTIME_KIND= wtime_usable= wtime_needs=
  WTIME_KINDS([WTIME_PROBE_ROW])

  AS_IF([test -z "$WTIME_KIND"], [
    AS_IF([test -n "$wtime_needs"], [wtime_why="it needs $wtime_needs"],
          [test "$wtime_asked" = auto], [wtime_why="no clock was found, or no C11 atomics"],
          [wtime_why="there is no such kind"])
    AC_MSG_ERROR([cannot build timer kind '$with_timer' for $host: $wtime_why.
Kinds that work here:${wtime_usable:- none}])
  ])

  AC_SUBST([WTIME_KIND])
  AM_CONDITIONAL([AUTO_KIND], [test "$wtime_asked" = auto])
  AC_DEFINE_UNQUOTED([WTIME_OS_HEADER], ["clock/os/$wtime_os.h"], [The OS clock.])
  AS_IF([test "$wtime_counter" != none],
    [AC_DEFINE_UNQUOTED([WTIME_COUNTER_HEADER], ["clock/counter/$wtime_counter.h"], [The counter.])])
  AM_CONDITIONAL([COUNTER], [test "$wtime_counter" != none])
])
