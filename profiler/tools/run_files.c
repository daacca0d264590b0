/* The options --report and --trace of wtime-run. */
#include "private_config.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/settings.h"
#include "output/file.h"
#include "preload/requests.h"
#include "tools/run.h"
#include "tools/run_preload.h"

static char *report, *trace;

/* NULL if the value switches the option off. */
static char *read_path(const char *option, const char *value, const char *if_on)
{
    const char *error = wtimep_setting_path_error(value);

    if (wtimep_setting_is(value, ""))
        refuse("--%s needs a file's name after an '=', with no space: --%s=FILE", option, option);
    if (error)
        refuse("--%s=%s: %s", option, value, error);
    return wtimep_setting_path(wtimep_setting_on(value) ? if_on : value);
}

void ask_for_report(const char *value)
{
    free(report);
    report = read_path("report", value, DEFAULT_REPORT_PATH);
}

void ask_for_trace(const char *value)
{
    free(trace);
    trace = read_path("trace", value, DEFAULT_TRACE_PATH);
}

static void pass_on_file(const char *variable, const char *path, char **command)
{
    struct stat file;
    struct filename anchored;

    if (!path)
        return;
    for (char **word = command; *word; word++)
        if (stat(*word, &file) == 0 && S_ISREG(file.st_mode) && wtimep_file_is_same(path, *word))
            refuse("%s is the program or one of its arguments, and would be overwritten", path);
    /* A script may change the directory before the program starts. */
    wtimep_filename_anchor(&anchored, path);
    setenv(variable, anchored.text, 1);
}

bool pass_on_files(char **command)
{
    if (report && trace && wtimep_file_is_same(report, trace))
        refuse("--report and --trace both name the file %s; give each its own", trace);
    pass_on_file(REPORT_VARIABLE, report, command);
    pass_on_file(TRACE_VARIABLE, trace, command);
    if (getenv(REPORT_VARIABLE) || getenv(TRACE_VARIABLE)) {
        char *tool = find_tool("wtime-report"),
             *began = text_of("%lld", (long long)wtimep_date_ns());

        setenv(TOOL_VARIABLE, tool, 1);
        setenv(BEGAN_VARIABLE, began, 0);
        free(tool);
        free(began);
    }
    return report || trace;
}
