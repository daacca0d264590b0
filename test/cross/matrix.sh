#!/bin/sh
# `make check-cross [TARGETS='NAME...'] [JOBS=N]`: builds a copy of the distribution for each target
# of targets.sh, one on each CPU at a time, and runs what can be run. With --packages first, it
# only prints the Debian packages that this machine lacks for that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=test/cross/targets.sh
. "$here/targets.sh"

fail() {
    echo "check-cross: $*" >&2
    exit 2
}

# The Debian packages of the tools that TARGET... need and that are not here.
missing_packages() {
    for target; do
        for need in $(needs_of "$target"); do
            [ -e "${need%=*}" ] || command -v "${need%=*}" >/dev/null || echo "${need#*=}"
        done
    done | sort -u | xargs
}

install_tools() {
    packages=$(missing_packages "$@")
    [ -n "$packages" ] || return 0
    if [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
        fail "tools are missing. On Debian: apt-get install $packages"
    fi
    echo "check-cross: installing $packages"
    apt-get -qq update
    # shellcheck disable=SC2086 # a list
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install --no-install-recommends $packages >/dev/null
}

if [ "${1:-}" = --packages ]; then
    shift
    # shellcheck disable=SC2048,SC2086 # a list
    missing_packages ${*:-$ALL_TARGETS}
    exit
fi

# Names may come in any letter case, with commas, or twice.
targets=$(echo "${*:-$ALL_TARGETS}" | tr ', ' '[\n*]' |
    awk '{ $0 = tolower($0) } NF && !seen[$0]++')
set -f
# shellcheck disable=SC2086 # a list
set -- $targets
set +f
for target; do
    needs_of "$target" >/dev/null || fail "no target '$target'. There are: $ALL_TARGETS"
done
install_tools "$@"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
# A copy, since a source tree that is configured in place cannot be built from elsewhere.
${MAKE:-make} -s distdir distdir="$work/source" >/dev/null
unset MAKEFLAGS MFLAGS CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS WTIME_TIMER
export top_srcdir="$work/source" top_builddir="$work"

# A target that stops before its plan has failed, whatever it printed until then.
# shellcheck disable=SC2016 # for the inner shell
printf '%s\n' "$@" | xargs -n 1 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" sh -c '
    log=$top_builddir/$1.tap start=$(date +%s)
    sh "$top_srcdir/test/cross/steps.sh" "$1" >"$log" 2>&1
    grep -q "^1\.\.[1-9]" "$log" || echo "not ok - stopped early" >>"$log"
    echo "# took $(($(date +%s) - start)) s" >>"$log"
    sed "/^1\.\./d; s/^/$1: /" "$log"' sh

awk '/^ok .*# SKIP/ { skipped++; next } /^ok / { passed++ } /^not ok / { failed++ }
    END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 }' \
    "$work"/*.tap
