#!/bin/sh
# debian-source.sh PACKAGE FOLDER: unpacks Debian's source of PACKAGE as FOLDER. It uses a private
# apt configuration, so that it needs neither root nor deb-src lines.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get: unpack the source of $1 as $2" >&2
    exit 1
fi
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt/sources" "$apt/lists/partial"
for file in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
    [ ! -f "$file" ] ||
        sed 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"$apt/sources/${file##*/}"
done

private_apt_get() {
    apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$apt/sources" \
        -o Dir::State::lists="$apt/lists" -o Dir::Cache="$apt" "$@"
}

private_apt_get update
(cd "$apt" && private_apt_get source "$1")
mv "$apt/$1"-*/ "$2"
