#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "typed_name.h"

#define OTHER_FORMATS                                                                              \
    "csv tsv xls xlsx xml yaml yml jsonl pdf png svg otf2 pb pftrace perfetto-trace"
#define SOURCES "c h cc cpp cxx hh hpp cu hip f for f77 f90 f95 f03 f08 py jl rs sh"
#define ENDINGS "a name that ends in .json gives JSON, and for --report, .html gives a web page"

static bool has_extension(const char *name, const char *extensions)
{
    const char *dot = strrchr(name, '.');

    return dot && wtimep_setting_is(dot + 1, extensions);
}

/* Quotes get this far if the option was kept in a shell's variable. */
static void trim(struct filename *trimmed, const char *typed)
{
    const char *text = typed ? typed + strspn(typed, SETTING_BLANKS) : "";
    size_t length = strlen(text);

    while (length && strchr(SETTING_BLANKS, text[length - 1]))
        length--;

    const bool is_quoted = length > 2 && strchr("\"'", *text) && text[length - 1] == *text;

    wtimep_filename_format(trimmed, "%.*s", (int)length - 2 * is_quoted, text + is_quoted);
}

const char *wtimep_name_read(struct filename *name, const char *typed, const char *if_on)
{
    struct filename trimmed;

    trim(&trimmed, typed);
    *name->text = '\0';

    const char *text = wtimep_setting_on(trimmed.text) ? if_on : trimmed.text;
    /* The shell expands neither a quoted '~' nor one that follows the '=' of an option. */
    const bool is_at_home = *text == '~' && (text[1] == '/' || !text[1]);
    const char *home = is_at_home ? getenv("HOME") : "";

    if (wtimep_setting_is(text, "json html text txt csv"))
        return "it takes a file's name, not a format: " ENDINGS;
    if (has_extension(text, SOURCES))
        return "that is the name of a source file, which would be overwritten";
    if (!home)
        return "'~' cannot be expanded, since HOME is not set";
    if (*text == '~' && !is_at_home && strchr(text, '/'))
        return "only '~/' is expanded, not another user's home directory";
    if (wtimep_setting_is(text, "stderr"))
        text = "-";
    if (wtimep_setting_is(text, "stdout"))
        text = "/dev/stdout";
    if (!wtimep_setting_off(text))
        wtimep_filename_format(name, "%s%s", home, text + is_at_home);
    return NULL;
}

const char *wtimep_name_check_format(const char *name, bool may_be_html)
{
    if (has_extension(name, "gz bz2 xz zst zip"))
        return "wtime does not compress its files";
    if (has_extension(name, OTHER_FORMATS))
        return "wtime does not write that format: " ENDINGS;
    if (has_extension(name, "html htm") && !may_be_html)
        return "only --report gives a web page";
    if (strstr(name, ".json,") || strstr(name, ".html,") || strstr(name, ".txt,"))
        return "it takes one name, not a list; --report may be given several times";
    return NULL;
}

const char *wtimep_name_check_placeholders(const char *name)
{
    for (const char *letter = "AaJNnstuxq"; *letter; letter++)
        if (wtimep_filename_has(name, *letter))
            return "only %j, %h, %p and %r are replaced, and %% is a percent sign; in a job "
                   "array, each task has a %j of its own";
    return NULL;
}
