/* WTIME_REPORT, WTIME_TRACE and WTIME_TRACE_LIMIT: read at the first region, obeyed at exit. */
#include "private_config.h"

#include "output.h"
#include "report.h"
#include "profile/trace.h"

enum { DEFAULT_TRACE_LIMIT = 10000000 };

static const char *const VARIABLES[DOCUMENTS] = {"WTIME_REPORT", "WTIME_TRACE"};
static const char BLANKS[] = " \t\r\n", DIGITS[] = "0123456789";

/* Set once, under the lock. */
static char *patterns[DOCUMENTS], *folder;
static atomic_bool was_read;

/* A copy without the blanks around it; NULL if nothing is left. */
static char *read_variable(const char *name)
{
    const char *value = getenv(name);

    if (!value || !*(value += strspn(value, BLANKS)))
        return NULL;

    size_t length = strlen(value);

    while (strchr(BLANKS, value[length - 1]))
        length--;
    return filename_join(value, length, "", "");
}

/* 1000000, 1e6 or 1,000,000. No decimal point gets as far as strtod, so no locale matters. */
static bool parse_count(char *text, size_t *count)
{
    char *end = text;

    for (const char *at = text; *at; at++)
        if (at == text || !strchr(",_' ", *at) || strspn(at + 1, DIGITS) != 3)
            *end++ = *at;
    *end = '\0';
    if (text[strspn(text, "0123456789eE+")])
        return false;

    const double value = strtod(text, &end);

    *count = value < (double)SIZE_MAX ? (size_t)value : SIZE_MAX;
    return !*end && value >= 1;
}

static size_t read_trace_limit(void)
{
    char *text = read_variable("WTIME_TRACE_LIMIT");
    size_t limit = DEFAULT_TRACE_LIMIT;

    if (text && !parse_count(text, &limit)) {
        limit = DEFAULT_TRACE_LIMIT;
        fprintf(stderr,
                "wtime: WTIME_TRACE_LIMIT=%s is not a positive whole number of events; using %d\n",
                getenv("WTIME_TRACE_LIMIT"), DEFAULT_TRACE_LIMIT);
    }
    free(text);
    return limit;
}

void wtimep_environment_read(void)
{
    /* Whoever starts a set-user-ID program must not choose what it overwrites. */
    if (was_read || wtimep_process_is_privileged())
        return;
    for (int document = 0; document < DOCUMENTS; document++)
        patterns[document] = read_variable(VARIABLES[document]);
    if (patterns[TRACE])
        wtimep_trace_default_limit(read_trace_limit());
    folder = getcwd(NULL, 0);
    was_read = true;
}

/* Frees `path`, and returns it with `tag` before its extension. */
static char *tagged(char *path, const char *tag)
{
    const char *name = path + file_folder_length(path), *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    char *result = filename_join(path, (size_t)(extension - path), tag, extension);

    free(path);
    return result;
}

/* A name that no other rank, no parent process and not the other document has. */
static char *own_path(enum document document)
{
    const char *pattern = patterns[document];
    const int rank = launcher_rank();
    char *path = filename_expand(pattern, rank), tag[48] = "";
    int length = 0;

    if (path && folder && strcmp(path, "-") != 0 && !file_is_absolute(path) &&
        !file_is_stream(path)) {
        char *relative = path;

        path = filename_join(folder, strlen(folder), "/", relative);
        free(relative);
    }
    if (!path || output_is_stream(path))
        return path;
    if (rank && !filename_has(pattern, 'r') && !filename_has(pattern, 'p'))
        length += sprintf(tag + length, ".%d", rank);
    if (wtimep_process_is_forked() && !filename_has(pattern, 'p'))
        length += sprintf(tag + length, ".%d", (int)getpid());
    if (document == TRACE && patterns[REPORT] && strcmp(patterns[REPORT], pattern) == 0)
        sprintf(tag + length, ".trace");
    return tagged(path, tag);
}

static void write_document(enum document document)
{
    char *path = own_path(document);
    const int error = path ? wtimep_report_write(path, document) : ENOMEM;

    if (error)
        fprintf(stderr, "wtime: cannot write %s (%s): %s\n", path ? path : patterns[document],
                VARIABLES[document], strerror(error));
    free(path);
}

/* Viewers do not show the count that the trace itself holds. */
static void warn_of_full_trace(void)
{
    wtime_profile_summary summary;

    wtime_profile_summarize(&summary, sizeof summary);
    if (summary.dropped)
        fprintf(stderr, "wtime: the trace was full and lacks %.0f calls; see WTIME_TRACE_LIMIT\n",
                (double)summary.dropped);
}

void wtimep_at_exit(void)
{
    struct held_signals signals;

    if (!was_read)
        return;
    signals_hold(&signals); /* stderr may be a closed pipe too */
    if (patterns[REPORT])
        write_document(REPORT);
    if (patterns[TRACE]) {
        write_document(TRACE);
        warn_of_full_trace();
    }
    signals_release(&signals);
}
