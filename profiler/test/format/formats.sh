#!/bin/sh
# The job's report as text, JSON and HTML, on made-up findings.
# shellcheck disable=SC2154 # the variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
have python3 || skip_all "python3 is not installed"
made_up=$top_builddir/profiler/test/format/made_up

holds() {
    python3 "$top_srcdir/profiler/test/format/formats.py" "$made_up" "$1"
}

ignores_the_locale() {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
    export LOCPATH="$PWD" LC_ALL=de_DE.UTF-8
    [ "$(locale decimal_point)" = , ]
    holds opening
    holds json_fields
}

check "the text opens with who is late, where, why and when" holds opening
check "the largest loss comes first, and a small one is called minor" holds losses
check "balanced, serialized and spread waiting have no culprit" holds no_culprit
check "hosts, pauses and unsplit time are told" holds circumstances
check "a hang of 10,000 ranks can be read off" holds hang
check "the text is one screen, whatever the job and its names" holds one_screen
check "the screen has the rows with the most time, in their order" holds heaviest_rows
check "the JSON is valid, and has its fields" holds json_fields
check "hostile names stay text" holds names_stay_text
check "the page loads nothing, and is under 1 MB" holds small_page
check "a file's extension chooses the format" holds extensions
if [ -f /usr/share/i18n/locales/de_DE ]; then
    check "a locale's decimal comma changes nothing" ignores_the_locale
else
    skip "a locale's decimal comma changes nothing" "the locales are not installed"
fi
finish
