#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <wtime/usage.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "ending.h"
#include "output/typed_name.h"
#include "own_files.h"
#include "platform.h"
#include "region.h"
#include "report.h"
#include "timeline.h"
#include "trace.h"

enum { DEFAULT_TRACE_LIMIT = 10000000 };
enum { REPORT, TRACE, FILES };

static const char *const VARIABLES[FILES] = {"WTIME_REPORT", "WTIME_TRACE"};

/* Under OUTPUT_LOCK. It is static so that it is still there when memory has run out. */
static struct {
    struct filename patterns[FILES], name; /* the last is for working in */
    struct destination files[FILES];
    const struct destination *job_files;
    int job_file_count;
    struct output output;
    int rank, named_for_pid;
    int64_t began_ns;
    bool has_warned;
    atomic_bool has_started; /* from then on, a new thread need not wait for the lock */
} own;

static int first_pid;
static int64_t loaded_ns;

/* Whoever starts a privileged program must not choose what it overwrites. */
static const char *read_variable(struct filename *name, int file)
{
    return wtimep_name_read(name, wtimep_setting_getenv(VARIABLES[file]),
                            file == TRACE ? DEFAULT_TRACE_PATH : DEFAULT_REPORT_PATH);
}

/* At load, since the process may fork, or close its stderr, before its first region. */
__attribute__((constructor)) static void load(void)
{
    first_pid = (int)getpid();
    loaded_ns = wtimep_date_ns();
    for (int file = 0; file < FILES; file++) {
        struct filename name;

        read_variable(&name, file);
        wtimep_file_keep_original(name.text);
    }
}

/* A plug-in may be loaded long after the process began, and after another has written its files.
 * The system gives the process's age only to 10 ms, and a file's date to 10 ms at worst. */
static int64_t find_began_ns(void)
{
    const int64_t margin_ns = 20000000, now_ns = wtimep_date_ns();
    const int64_t latest_ns = loaded_ns ? loaded_ns : now_ns;
    wtime_span age = {0};

    wtime_process_elapsed(&age);
    return now_ns - age.ns + margin_ns < latest_ns ? now_ns - age.ns + margin_ns : latest_ns;
}

static void avoid(const struct destination *other, int file)
{
    if (!is_wanted(other) || !wtimep_file_is_same(own.name.text, other->name.text))
        return;
    wtimep_filename_tag(&own.name, file == TRACE ? ".trace" : ".regions");
    if (own.rank == 0 && strcmp(own.name.text, own.files[file].name.text) != 0)
        wtimep_warn("error: %s and %s name the same file; the second goes to %s", other->setting,
                    VARIABLES[file], own.name.text);
}

/* Finds a name that no other rank, parent process or setting has. */
static void find_name(int file)
{
    const char *pattern = own.patterns[file].text;
    char tag[32] = "";
    size_t length = 0;

    wtimep_filename_expand(&own.name, pattern, own.rank);
    if (wtimep_file_is_stream(own.name.text))
        return;
    if (own.rank && !wtimep_filename_has(pattern, 'r'))
        length = wtimep_format(tag, sizeof tag, ".%d", own.rank);
    if (first_pid && first_pid != (int)getpid() && !wtimep_filename_has(pattern, 'p'))
        wtimep_format(tag + length, sizeof tag - length, ".%d", (int)getpid());
    wtimep_filename_tag(&own.name, tag);
    for (int other = 0; other < own.job_file_count; other++)
        avoid(&own.job_files[other], file);
    if (file == TRACE)
        avoid(&own.files[REPORT], file);
}

static void name_files(void)
{
    for (int file = 0; file < FILES; file++) {
        if (!*own.patterns[file].text)
            continue;
        find_name(file);
        if (strcmp(own.name.text, own.files[file].name.text) != 0) {
            own.files[file].name = own.name;
            wtimep_destination_claim(&own.files[file], VARIABLES[file], own.began_ns);
        }
    }
    own.named_for_pid = (int)getpid();
}

static void copy_report(struct report *report)
{
    if (wtimep_file_is_stream(own.files[REPORT].name.text))
        return;

    const int error =
        wtimep_output_write(&own.output, &own.files[REPORT], wtimep_report_print, report);

    if (error && own.rank == 0 && !own.has_warned)
        wtimep_output_warn(&own.files[REPORT], error, "; it will be tried again");
    own.has_warned |= error != 0;
}

/* The report comes first, since SIGKILL may follow soon. */
static void write_files(enum occasion occasion, const char *partial)
{
    if (own.named_for_pid != (int)getpid())
        name_files();

    struct report report = {wtimep_filename_is_json(own.patterns[REPORT].text), NULL, partial};

    own.output.is_in_handler = occasion != OCCASION_EXIT;
    if (is_wanted(&own.files[REPORT]) && occasion == OCCASION_COPY)
        copy_report(&report);
    else if (is_wanted(&own.files[REPORT]))
        wtimep_output_write_report(&own.output, &own.files[REPORT], wtimep_report_print, &report);
    if (is_wanted(&own.files[TRACE]) && occasion != OCCASION_COPY) {
        const struct timeline_track track = wtimep_timeline_own_track(own.rank, partial);
        const struct timeline timeline = {.tracks = &track, .track_count = 1, .partial = partial};

        wtimep_timeline_write(&timeline, 0, &own.output, &own.files[TRACE]);
    }
    /* This may be a plug-in's copy of the library, and another may be loaded later. That one can
     * tell an earlier run's file by its date only to 20 ms. */
    for (struct destination *file = own.files; file < own.files + FILES; file++)
        if (occasion == OCCASION_EXIT && !file->attempts && !wtimep_file_is_stream(file->name.text))
            wtimep_file_protect(file->name.text);
}

static size_t read_trace_limit(int rank)
{
    const char *text = wtimep_setting_getenv("WTIME_TRACE_LIMIT");
    uint64_t limit = 0;

    if (wtimep_setting_count(text, &limit) && limit)
        return limit < SIZE_MAX ? (size_t)limit : SIZE_MAX;
    /* 0 is refused: it is no limit to some, and no events to wtime_trace_limit(). */
    if (wtimep_setting_is(text, "off no false"))
        return SIZE_MAX;
    if (!wtimep_setting_is(text, "") && rank == 0)
        wtimep_warn(
            "WTIME_TRACE_LIMIT=%s is not a positive whole number of events or 'off'; using %d",
            text, DEFAULT_TRACE_LIMIT);
    return DEFAULT_TRACE_LIMIT;
}

static void start_tracing(int rank)
{
    static bool is_tracing;

    if (!is_tracing)
        wtimep_trace_default_limit(read_trace_limit(rank));
    is_tracing = true;
}

/* The program cannot be stopped for a misleading name, so it gets its file and a message. */
static void read_pattern(int file)
{
    const char *variable = VARIABLES[file], *text = getenv(variable);
    const char *problem = read_variable(&own.name, file), *name = own.name.text;

    if (*name)
        wtimep_filename_anchor(&own.patterns[file], name);
    if (own.rank != 0)
        return;
    if (problem)
        wtimep_warn("%s=%s is ignored: %s", variable, text, problem);
    else if (!wtimep_setting_off(text) && !wtimep_setting_getenv(variable))
        wtimep_warn("%s is ignored, because this program has raised privileges", variable);
    else if ((problem = wtimep_name_check_format(name, false)))
        wtimep_warn("%s=%s will be %s: %s", variable, text,
                    file == TRACE || wtimep_filename_is_json(name) ? "JSON" : "text", problem);
    else if ((problem = wtimep_name_check_placeholders(name)))
        wtimep_warn("%s=%s: %s", variable, text, problem);
}

/* Under OUTPUT_LOCK. A holder of that must not call malloc, since a signal handler that has
 * interrupted malloc may be waiting for the lock. */
static void start_files(void)
{
    read_pattern(REPORT);
    read_pattern(TRACE);
    if (!*own.patterns[REPORT].text && !*own.patterns[TRACE].text)
        return;
    own.began_ns = find_began_ns();
    name_files();
    for (int file = 0; file < FILES; file++)
        if (is_wanted(&own.files[file]) &&
            wtimep_output_check(&own.files[file], file == TRACE, own.rank == 0))
            own.has_warned |= file == REPORT;
    if (is_wanted(&own.files[TRACE]))
        start_tracing(own.rank);
    wtimep_ending_watch_process(write_files);
    wtimep_profile_note_use();
}

void wtimep_own_files_start(void)
{
    if (own.has_started)
        return;
    wtimep_lock(OUTPUT_LOCK);
    if (!own.has_started) {
        own.rank = wtimep_launcher_rank();
        start_files();
    }
    own.has_started = true;
    wtimep_unlock(OUTPUT_LOCK);
}

void wtimep_own_files_join_job(int rank, const struct destination *files, int count, bool traces)
{
    wtimep_lock(OUTPUT_LOCK);
    own.rank = rank;
    own.job_files = files;
    own.job_file_count = count;
    if (own.has_started)
        name_files();
    else
        start_files();
    if (traces)
        start_tracing(rank);
    own.has_started = true;
    wtimep_unlock(OUTPUT_LOCK);
}

void wtimep_own_files_note_write(const struct destination *written)
{
    wtimep_lock(OUTPUT_LOCK);
    for (struct destination *file = own.files; file < own.files + FILES; file++)
        if (is_wanted(file) && !file->attempts &&
            wtimep_file_is_same(written->name.text, file->name.text))
            file->version = written->version;
    wtimep_unlock(OUTPUT_LOCK);
}
