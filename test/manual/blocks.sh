# shellcheck shell=sh disable=SC2154 # top_srcdir comes from make
# Sourced by the tests that use the manual's code.

documents() {
    for document in "$top_srcdir"/README.md "$top_srcdir"/doc/*.md "$top_srcdir"/doc/man/* \
        "$top_srcdir"/profiler/doc/*.md "$top_srcdir"/profiler/doc/man/*; do
        [ ! -f "$document" ] || echo "$document"
    done
}

# Fills the folder blocks/, as blocks.awk describes.
extract_code() (
    mkdir blocks
    cd blocks || exit
    documents | tr '\n' '\0' | xargs -0 awk -v top="$top_srcdir" -f "$top_srcdir/test/manual/blocks.awk"
)
