#!/bin/sh
# A result is printed the same in every locale.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
[ -f /usr/share/i18n/locales/de_DE ] || skip_all "the German locale's source is not installed"

decimal_comma_changes_nothing() {
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    export LOCPATH="$PWD" LC_ALL=de_DE
    [ "$(locale decimal_point)" = , ]
    "$top_builddir/test/loop/print"
}

check_with localedef decimal_comma_changes_nothing decimal_comma_changes_nothing
finish
