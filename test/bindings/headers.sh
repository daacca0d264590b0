#!/bin/sh
# The public headers give no warning in any language standard, under gcc and clang or under the
# compilers that TEST_COMPILERS lists.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
skip_if_sanitized "it runs no code"

strict="-pedantic-errors -Werror -Wall -Wextra -Wconversion -Wshadow -Wundef -Wcast-qual
    -Wfloat-equal -Wredundant-decls -I$top_builddir/include -I$top_srcdir/include"
strict_c='-xc -Wstrict-prototypes -Wmissing-prototypes -Wdeclaration-after-statement -Wc++-compat'
strict_cxx='-xc++ -Wold-style-cast -Wzero-as-null-pointer-constant -Wextra-semi -Weffc++'

# clean_in FLAGS STANDARD...: with the profile's macros switched on and off.
clean_in() {
    flags=$1
    shift
    for standard; do
        for profile in -DWTIME_PROFILE -UWTIME_PROFILE; do
            $compiler -std="$standard" $flags $strict $profile -fsyntax-only \
                "$top_srcdir/test/bindings/headers.c"
        done
    done
}

each_stands_alone() {
    for header in "$top_srcdir"/include/wtime/*.h; do
        # config.h is there if the source folder was configured in place. It has only macros.
        case ${header##*/} in mpi.h | config.h) continue ;; esac
        printf '#include <wtime/%s>\n' "${header##*/}" |
            $compiler -std=c89 $strict_c $strict -fsyntax-only -
    done
}

# A benchmark's own header may come first or last. Its calls need libwtime alone even without -O.
may_be_declared_too() {
    declaration='extern double wtime(void), wtick(void);'
    for language in c c++; do
        for lines in "$declaration\\n#include <wtime.h>" "#include <wtime.h>\\n$declaration"; do
            printf '%b\nint main(void) { return wtime() < wtick(); }\n' "$lines" |
                $compiler -x$language $strict -Wno-redundant-decls -c -o declared.o -
            nm declared.o >symbols
            grep wtime_seconds symbols
            status_is 1 grep -E ' (_Z5)?(wtime|wtick)v?$' symbols
        done
    done
}

# knows LANGUAGE STANDARD: the compiler has it, and finds the system's headers.
knows() {
    echo '#include <stdio.h>' | $compiler -x"$1" -std="$2" -fsyntax-only - 2>/dev/null
}

for name in ${TEST_COMPILERS:-gcc clang}; do
    compiler=$name
    if ! have "$name"; then
        skip "$name" "it is not installed"
        continue
    fi
    # A compiler from conda-forge brings a system root of its own, without C++ headers.
    [ -z "${TEST_COMPILERS-}" ] || compiler="$name --sysroot=/ --gcc-toolchain=/usr
        --target=$($CC -dumpmachine)"
    check "${name##*/}: each header stands alone in C89" each_stands_alone
    check "${name##*/}: a program may declare wtime() too" may_be_declared_too
    check "${name##*/}: C89, C99 and C11" clean_in "$strict_c" c89 c99 c11
    for standard in c:c2x c++:c++98 c++:c++11 c++:c++2b; do
        case $standard in c:*) flags=$strict_c ;; *) flags=$strict_cxx ;; esac
        if knows "${standard%:*}" "${standard#*:}"; then
            check "${name##*/}: ${standard#*:}" clean_in "$flags" "${standard#*:}"
        else
            skip "${name##*/}: ${standard#*:}" "the compiler does not have it"
        fi
    done
done
finish
