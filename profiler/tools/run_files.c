/* The options --report and --trace of wtime-run. */
#include "private_config.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "file_options.h"
#include "output/typed_name.h"
#include "preload/requests.h"
#include "tools/run.h"
#include "tools/run_preload.h"

const char FILES_USAGE[] =
    "The profiler, which implies --global:\n"
    "      --report[=FILE]  say where the time in MPI went, and who was waited for;\n"
    "                       on stderr, or in FILE, which may end in .json or .html;\n"
    "                       repeat it for several formats\n"
    "      --trace=FILE     write one timeline of all ranks' MPI calls, for Perfetto\n"
    "In FILE, %j is the job's ID, %h the host, %p the process ID and %r the rank.\n";

static struct job_files files;

void ask_for_file(const char *option, const char *value)
{
    const char *problem =
        wtimep_read_file_option(&files, strcmp(option, "--trace") == 0, value, DEFAULT_REPORT_PATH);

    if (problem || (problem = wtimep_name_check_placeholders(value)))
        refuse("%s=%s: %s", option, value, problem);
}

static void pass_on_file(const char *variable, const char *path, char **command)
{
    struct stat file;
    struct filename anchored;

    for (char **word = command; *word; word++)
        if (stat(*word, &file) == 0 && S_ISREG(file.st_mode) && wtimep_file_is_same(path, *word))
            refuse("%s is the program or one of its arguments, and would be overwritten", path);
    /* A script may change the directory before the program starts. */
    wtimep_filename_anchor(&anchored, path);
    setenv(variable, anchored.text, 1);
}

bool pass_on_files(char **command)
{
    for (int file = 0; file < JOB_FILES; file++)
        if (is_wanted(&files.all[file]))
            pass_on_file(file_variable(file), files.all[file].name.text, command);
        else if (file < TRACE_FILE && wants_report(&files))
            unsetenv(file_variable(file)); /* an outer wtime-run may have asked for more */
    if (getenv(REPORT_VARIABLE) || getenv(TRACE_VARIABLE)) {
        char *tool = find_tool("wtime-report"),
             *began = text_of("%lld", (long long)wtimep_date_ns());

        setenv(TOOL_VARIABLE, tool, 1);
        setenv(BEGAN_VARIABLE, began, 0);
        free(tool);
        free(began);
    }
    return wants_any(&files);
}
