# shellcheck shell=sh disable=SC2154 # $package is the caller's
# Sourced by the scripts that build an MPI library twice: with its own timer, and with ours. They
# set $package to its Debian source package, and get the folder to work in as $1.
MAKE=${MAKE:-make}
mkdir -p "$1"
cache=$(cd "$1" && pwd)
source=$cache/$package

fail() {
    echo "check-$package: $*" >&2
    exit 2
}

# stage FUNCTION: runs it with its output in a log. Not under `if`, which would undo `set -e`.
stage() {
    echo "# $1" | tr _ ' '
    set +e
    (
        set -ex
        "$1"
    ) >"$cache/$1.log" 2>&1 </dev/null
    status=$?
    set -e
    [ "$status" -ne 0 ] || return 0
    tail -n 20 "$cache/$1.log" >&2
    fail "failed; the whole log is $cache/$1.log"
}

# Through a private apt configuration, so that it needs neither root nor deb-src lines.
fetch_the_source() {
    command -v apt-get || fail "there is no apt-get: unpack the source of $package as $source"
    rm -rf "$cache/apt"
    mkdir -p "$cache/apt/sources" "$cache/apt/lists/partial"
    cd "$cache/apt"
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
        [ ! -f "$file" ] ||
            sed 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
    done
    set -- -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$PWD/sources" \
        -o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD"
    apt-get "$@" update
    apt-get "$@" source "$package"
    mv "$package"-*/ "$source"
}

# prepare PACKAGE...: installs those packages, and puts wtime's source and the MPI's in $cache.
prepare() {
    sh "$(dirname "$0")/../../need-packages.sh" dpkg-dev "$@"
    rm -rf "$cache/wtime"
    $MAKE -s distdir distdir="$cache/wtime" >/dev/null
    unset MAKEFLAGS MFLAGS CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS WTIME_TIMER
    MAKE="$MAKE -j${JOBS:-$(nproc)}"
    [ -d "$source" ] || stage fetch_the_source
}

# In two steps, since the folder's name says that the stock build is complete.
keep_stock_libraries() {
    cp -RP "$cache/installed/lib" "$cache/installed/stock"
    mv "$cache/installed/stock" "$cache/stock-lib"
}

# embed_wtime FOLDER PREFIX: builds the embedded library in that folder of the MPI's source, and
# stays there.
embed_wtime() {
    rm -rf "${source:?}/$1"
    cp -Rp "$cache/wtime" "$source/$1"
    cd "$source/$1" || exit
    ./configure --enable-embedded --with-symbol-prefix="$2"
    $MAKE
}

run_the_proof() {
    top_srcdir=$cache/wtime top_builddir=$cache sh "$cache/wtime/test/bindings/$package/proof.sh" |
        tee "$cache/proof.tap"
    grep -q '^1\.\.[1-9]' "$cache/proof.tap" || fail 'the proof stopped early'
    awk '/^ok / { passed++ } /^not ok / { failed++ }
        END { printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }' "$cache/proof.tap"
}
