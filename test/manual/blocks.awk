# Writes each block of code in the Markdown and mdoc files that it is given to a file of its own in
# the current folder, named DOCUMENT-LINE.LANGUAGE. The "given:" comments just above a block go to
# DOCUMENT-LINE.given. A man page's prototypes become a block that declares them again.

function begin_block() {
    document = substr(FILENAME, length(top) + 2)
    gsub(/\//, "_", document)
    name = document "-" FNR
    code = ""
    is_open = 1
}

function write(file, text) {
    printf "%s", text >file
    close(file)
}

function end_block(language) {
    if (language != "") {
        write(name "." language, code)
        write(name ".given", given)
    }
    given = ""
    is_open = 0
}

# mdoc does not name a display's language, and a display may also be a program's output.
function guess_language() {
    if (code ~ /(^|\n) *(use|call) wtime_/)
        return "fortran"
    if (code ~ /;( *\/\*[^\n]*)?\n/)
        return code ~ /::/ ? "cpp" : "c"
    return ""
}

# Without mdoc's escapes, and Fortran without the brackets of optional arguments.
function end_display(    language) {
    gsub(/\\&/, "", code)
    gsub(/\\e/, "\\", code)
    language = guess_language()
    if (language == "fortran" && section == "SYNOPSIS")
        gsub(/[][]/, "", code)
    end_block(language)
}

# The arguments of an mdoc line from the field `first` on, with commas between them.
function arguments(first,    text, i, list, word) {
    for (i = first; i <= NF; i++)
        text = text $i " "
    while (match(text, /"[^"]*"|[^ ]+/)) {
        word = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        gsub(/"/, "", word)
        list = list (list == "" ? "" : ", ") word
    }
    return list
}

# A pointer of the page's type is made to point at the function, which must therefore exist and be of
# that type. A name without a type is a macro.
function declare(function_name, parameters) {
    sub(/^(static )?(constexpr )?/, "", type)
    if (type == "")
        prototypes = prototypes "#ifndef " function_name "\n#error " function_name "\n#endif\n"
    else
        prototypes = prototypes type " (*shown_" FNR ")(" parameters ") = " function_name ";\n"
    type = ""
}

function end_synopsis() {
    if (prototypes == "")
        return
    begin_block()
    name = document "-synopsis"
    code = prototypes
    end_block(code ~ /\.hpp>/ ? "cpp" : "c")
    prototypes = ""
}

FNR == 1 { is_markdown = FILENAME ~ /\.md$/; is_open = 0; given = section = "" }

is_markdown && /^ *```/ {
    if (is_open) {
        end_block(fence)
    } else {
        fence = tolower($0)
        gsub(/[ `]/, "", fence)
        begin_block()
    }
    next
}
!is_markdown && /^\.Bd .*-literal/ { begin_block(); next }
!is_markdown && is_open && /^\.Ed/ { end_display(); next }
is_open { code = code $0 "\n"; next }

sub(/^ *(<!--|\.\\") given:/, "") { sub(/-->/, ""); given = given $0 "\n"; next }
NF > 0 { given = "" }

is_markdown { next }
$1 == ".Sh" { end_synopsis(); section = $2 }
section != "SYNOPSIS" { next }
$1 == ".In" { prototypes = prototypes "#include <" $2 ">\n" }
$1 == ".Fd" { prototypes = prototypes substr($0, 5) "\n" }
$1 == ".Ft" { type = substr($0, 5); gsub(/"/, "", type) }
$1 == ".Fn" { declare($2, arguments(3)) }
$1 == ".Fo" { long_name = $2; long_parameters = "" }
$1 == ".Fa" { long_parameters = long_parameters (long_parameters == "" ? "" : ", ") arguments(2) }
$1 == ".Fc" { declare(long_name, long_parameters) }
