# Fills in wtime.c.in or wtime.h.in, which is its input. It runs at the top of the source tree. The
# variable `version` and the three lists of src/clock/local.mk come from the makefile.

function fail(message) {
    print "amalgamate.awk: " message >"/dev/stderr"
    exit 1
}

# Each file is read once, into text[path, 1] to text[path, size[path]].
function load(path,   line, status) {
    if (path in size)
        return
    size[path] = 0
    while ((status = getline line <path) > 0)
        text[path, ++size[path]] = line
    close(path)
    if (status < 0)
        fail("cannot read " path)
}

# The file of ours that a line of `path` includes, or "". The templates replace private_config.h.
function included(path, line,   name) {
    if (line !~ /^#include ("|<wtime)/ || line ~ /private_config/)
        return ""
    split(line, name, /["<>]/)
    if (name[2] == "wtime/config.h")
        return "include/wtime/config.h.in"
    if (line ~ /</)
        return "include/" name[2]
    sub(/[^\/]*$/, "", path)
    return (name[2] ~ /^clock\// ? "src/" : path) name[2]
}

function is_guarded(path,   i) {
    load(path)
    for (i = 1; i <= size[path]; i++)
        if (text[path, i] ~ /^#ifndef WTIME_.*_INCLUDED$/)
            return 1
    return 0
}

# Prints, once each, the headers with include guards that `path` needs, and then itself if it is one.
function put_headers(path,   i, header) {
    if (path in visited)
        return
    visited[path]
    load(path)
    for (i = 1; i <= size[path]; i++)
        if ((header = included(path, text[path, i])) ~ /^src/)
            put_headers(header)
    if (is_guarded(path))
        put_file(path)
}

# A header without a guard is a port or a part of one, and is printed where it is included.
function put_file(path,   i, line, header) {
    load(path)
    print "\n/* ---- " path " ---- */\n"
    for (i = 1; i <= size[path]; i++) {
        line = text[path, i]
        header = included(path, line)
        if (path ~ /^src/ && line ~ /^#include <std(bool|int)\.h>$/)
            continue # wtime.c.in includes these once, for all
        if (header != "" && !is_guarded(header))
            put_file(header)
        else if (header == "" && line !~ /^#include (WTIME_|"private_config)/)
            put_line(line)
    }
}

function put_line(line) {
    # The header cannot know which kind wtime.c was compiled for.
    if (line ~ /@WTIME_(KIND|SYMBOL_PREFIX|RENAMES)@/)
        return
    sub(/@PACKAGE_VERSION@/, version, line)
    sub(/@WTIME_EMBEDDED@/, "WTIME_HAS_PREFIX_", line)
    sub(/@WTIME_MPI_ABI@/, "0", line)
    if (line ~ /^[A-Za-z_][^=]*[ *]wtimep_/ && line !~ /^static /) {
        sub(/^(WTIME_API|extern|__attribute__\(\(weak\)\)) /, "", line)
        line = "static " line
    }
    print line
}

# Calls put_headers() or put_file() on each C file of a list.
function put_sources(list, wants_headers,   count, paths, i) {
    count = split(list, paths, " ")
    for (i = 1; i <= count; i++)
        if (paths[i] ~ /\.c$/)
            wants_headers ? put_headers(paths[i]) : put_file(paths[i])
}

# Reads the rows of WTIME_KINDS into kind[row, column].
function load_kinds(   path, i, table, row, column) {
    load(path = "m4/wtime_timer.m4")
    for (i = 1; text[path, i] !~ /^AC_DEFUN\(\[WTIME_KINDS\]/; i++)
        continue
    while (text[path, ++i] != "])")
        table = table text[path, i]
    kinds = split(table, row, /\$1\(/) - 1
    for (i = 1; i <= kinds; i++) {
        for (column = 1; match(row[i + 1], /\[[^]]*\]/); column++) {
            kind[i, column] = substr(row[i + 1], RSTART + 1, RLENGTH - 2)
            row[i + 1] = substr(row[i + 1], RSTART + RLENGTH)
        }
    }
}

function put_kinds(   i, j, count, names, all) {
    for (i = 1; i <= kinds; i++) {
        count = split(kind[i, NAME] " " kind[i, ALIASES], names, " ")
        for (j = 1; j <= count; j++)
            print "#define KIND_" names[j] " " i "\n#define KIND_" toupper(names[j]) " " i
        if (kind[i, OS] != "none")
            all = all " " kind[i, NAME]
    }
    print "\n#if KIND_ASKED == 0"
    print "#error \"WTIME_WITH_TIMER names no timer kind. There are: auto" all "\""
    for (i = 1; i <= kinds; i++) {
        if (kind[i, OS] != "none") {
            print "#elif (" kind[i, TARGETS] ") && \\"
            print "    (KIND_ASKED == " i " || (KIND_ASKED == KIND_auto && (" kind[i, AUTO] ")))"
            print "#define WTIME_TIMER_KIND \"" kind[i, NAME] "\""
            print "#define USES_OS_" kind[i, OS]
        }
        if (kind[i, COUNTER] != "none")
            print "#define USES_COUNTER\n#define USES_COUNTER_" kind[i, COUNTER]
        print "#elif KIND_ASKED == " i
        print "#error \"cannot build timer kind " kind[i, NAME] ": it needs " kind[i, NEEDS] "\""
    }
    print "#else\n#error \"wtime has no timer kind for this target\"\n#endif"
}

# Likewise on each port that a column of the table names.
function put_ports(column, folder, wants_headers,   i, name, path, seen) {
    for (i = 1; i <= kinds; i++) {
        name = kind[i, column]
        path = "src/clock/" folder "/" name ".h"
        if (name == "none" || seen[name]++)
            continue
        if (wants_headers) {
            put_headers(path)
        } else {
            print "\n#ifdef USES_" toupper(folder) "_" name
            put_file(path)
            print "#endif"
        }
    }
}

function put_renames(path,   i, name) {
    load(path)
    for (i = 1; i <= size[path]; i++) {
        if (text[path, i] ~ /^WTIME_API / && match(text[path, i], /wtime_[a-z0-9_]*\(/)) {
            name = substr(text[path, i], RSTART, RLENGTH - 1)
            print "#define " name " WTIME_JOIN_(WTIME_WITH_PREFIX, " name ")"
        }
    }
}

BEGIN {
    NAME = 1; ALIASES = 2; OS = 3; COUNTER = 4; NEEDS = 7; TARGETS = 8; AUTO = 9
    load_kinds()
}
/^@LICENSE@/ { system("sed 's/^/ * /; s/ *$//' LICENSE"); next }
/^@RENAMES@/ { put_renames("include/wtime.h"); put_renames("include/wtime/info.h"); next }
/^#include <wtime/ { put_file(included("", $0)); next }
/^@KINDS@/ { put_kinds(); next }
/^@HEADERS@/ {
    put_ports(OS, "os", 1)
    put_ports(COUNTER, "counter", 1)
    put_sources(counter_sources " " direct_sources " " common_sources, 1)
    next
}
/^@PORTS@/ { put_ports(OS, "os", 0); put_ports(COUNTER, "counter", 0); next }
/^@COUNTER_SOURCES@/ { put_sources(counter_sources, 0); next }
/^@DIRECT_SOURCES@/ { put_sources(direct_sources, 0); next }
/^@COMMON_SOURCES@/ { put_sources(common_sources, 0); next }
{ put_line($0) }
