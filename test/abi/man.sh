#!/bin/sh
# Every public function and program has a man page.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
skip_if_sanitized "it runs no code"

# In one folder, so that references between them resolve.
cp "$top_srcdir"/doc/man/*.[13] "$top_srcdir"/profiler/doc/man/*.[13] .

nothing_is_missing() {
    sed -n '/^\.Sh NAME/,/^\.Nd/s/^\.Nm \([^ ]*\).*/\1/p' ./*.[13] | sort -u >documented
    {
        sed -nE 's/^(WTIME_API|static WTIME_INLINE_) [^(]*[ *]([A-Za-z0-9_]*[a-z0-9])\(.*/\2/p' \
            "$top_srcdir"/include/wtime.h "$top_srcdir"/include/wtime/*.h
        sed -n 's/^bin_PROGRAMS += //p' "$top_srcdir"/*/tools/local.mk
    } | sort -u >public
    grep -x wtime_now public
    grep -x wtime_diff public
    grep -x wtime-run public
    comm -23 public documented >missing
    cat missing
    [ ! -s missing ]
}

# The system's own pages may be missing.
pages_are_clean() {
    mandoc -Tlint ./*.[13] >said 2>/dev/null || [ $? -eq 1 ]
    status_is 1 grep -v 'referenced manual not found' said
    status_is 1 grep 'not found: Xr wtime' said
}

check "no function or program lacks a man page" nothing_is_missing
check_with mandoc "the man pages are clean" pages_are_clean
finish
