#include "private_config.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/filename.h"
#include "base/output.h"
#include "base/settings.h"
#include "documents.h"
#include "format/report.h"
#include "format/timeline.h"
#include "profile/platform.h"
#include "profile/thread.h"
#include "profile/trace.h"
#include "watch.h"

/* The interval leaves a slow file system some time before a copy is a minute old. */
enum { DEFAULT_TRACE_LIMIT = 10000000, DEFAULT_INTERVAL_S = 45, MIN_INTERVAL_MS = 10 };

/* In the order in which they get their names. The added ones come first, since the merged files
 * will have those names whatever happens here. */
enum { ADDED_REPORT, ADDED_TRACE, OWN_REPORT, OWN_TRACE, PLACES };

/* SIGKILL may come before the traces are done. */
static const int WRITING_ORDER[PLACES] = {ADDED_REPORT, OWN_REPORT, ADDED_TRACE, OWN_TRACE};

struct place {
    struct document document;    /* there is none unless it has a printer */
    char *intended, *path;       /* they differ once another process has taken the intended name */
    struct file_version version; /* of the only file that it may replace */
    bool is_written, has_warned, has_no_copies;
};

/* All under OUTPUT_LOCK. */
static struct place places[PLACES];
static char *folder; /* that relative names refer to */
static int rank, placed_for_pid;
static bool is_over;

static atomic_bool has_read_environment;
static int first_pid;

/* At load, since the process may fork before its first region. */
__attribute__((constructor)) static void load(void)
{
    first_pid = (int)getpid();
}

static bool is_forked(void)
{
    return first_pid && first_pid != (int)getpid();
}

/* A name that no other rank or parent process has. Ranks on two nodes may share a process ID. */
static char *own_path(const char *pattern)
{
    char *path = wtimep_filename_expand(pattern, rank), tag[48] = "";
    int length = 0;

    if (path && folder && strcmp(path, "-") != 0 && !wtimep_filename_is_absolute(path)) {
        char *relative = path;

        path = wtimep_filename_join(folder, strlen(folder), "/", relative);
        free(relative);
    }
    if (!path || wtimep_file_is_stream(path))
        return path;
    if (rank && !wtimep_filename_has(pattern, 'r'))
        length += sprintf(tag + length, ".%d", rank);
    if (is_forked() && !wtimep_filename_has(pattern, 'p'))
        sprintf(tag + length, ".%d", (int)getpid());

    char *tagged = wtimep_filename_tagged(path, tag);

    free(path);
    return tagged;
}

/* Frees `path` if an earlier document has that file, and returns another. */
static char *avoid_earlier(struct place *place, char *path)
{
    for (const struct place *earlier = places; path && earlier < place; earlier++) {
        if (!earlier->intended || !wtimep_output_is_same_file(path, earlier->intended))
            continue;

        char *other =
            wtimep_filename_tagged(path, place->document.is_trace ? ".trace" : ".regions");

        if (other && rank == 0 && !(place->intended && strcmp(other, place->intended) == 0))
            wtimep_warn("error: %s and %s name the same file; the second goes to %s",
                        earlier->document.setting, place->document.setting, other);
        free(path);
        path = other;
    }
    return path;
}

static void remove_own_file(const struct place *place)
{
    if (place->is_written && placed_for_pid == (int)getpid() &&
        !wtimep_file_is_stream(place->path) &&
        !file_is_foreign(wtimep_file_version(place->path), place->version))
        remove(place->path);
}

static void set_path(struct place *place, char *intended)
{
    remove_own_file(place);
    if (place->path != place->intended)
        free(place->path);
    free(place->intended);
    place->path = place->intended = intended;
    place->is_written = false;
}

/* A file from before this program began is an earlier run's, and may be replaced. */
static void name_all(void)
{
    for (struct place *place = places; place < places + PLACES; place++) {
        if (is_forked() && place < &places[OWN_REPORT] && placed_for_pid != (int)getpid())
            place->document.print = NULL;

        char *path =
            place->document.print ? avoid_earlier(place, own_path(place->document.pattern)) : NULL;

        if (path && place->intended && strcmp(path, place->intended) == 0) {
            free(path);
            continue;
        }
        set_path(place, path);
        place->version = path ? wtimep_file_version(path) : (struct file_version){0};
        if (wtimep_watch_has_seen(place->version.modified_ns))
            place->version = (struct file_version){0};
    }
    placed_for_pid = (int)getpid();
}

struct printing {
    const struct document *document;
    const char *partial;
};

static int print_document(FILE *file, void *context)
{
    const struct printing *printing = context;
    const struct document *document = printing->document;

    return document->print(file, document->is_trace || wtimep_filename_is_json(document->pattern),
                           printing->partial, document->context);
}

/* Whichever launcher started them, processes that live at one time keep each other's files. */
static int write_file(struct place *place, struct printing *printing)
{
    const unsigned max_attempts = 100000;
    unsigned attempt = 0;
    int error;

    if (!place->path)
        return ENOMEM;
    while ((error = wtimep_output_update(place->path, &place->version, print_document, printing)) ==
               EEXIST &&
           attempt < max_attempts) {
        char tag[48];

        snprintf(tag, sizeof tag, attempt ? ".%d-%u" : ".%d", (int)getpid(), attempt);
        attempt++;

        char *path = wtimep_filename_tagged(place->intended, tag);

        if (!path)
            return ENOMEM;
        if (place->path != place->intended)
            free(place->path);
        place->path = path;
        place->version = (struct file_version){0};
    }
    if (!error && attempt)
        wtimep_warn("%s (%s) was written by someone else meanwhile, so this process writes %s",
                    place->intended, place->document.setting, place->path);
    place->is_written |= !error;
    return error;
}

static void warn_of_failure(struct place *place, int error, const char *consequence)
{
    wtimep_warn("cannot write %s (%s): %s%s", place->path ? place->path : place->document.pattern,
                place->document.setting, strerror(error), consequence);
    place->has_warned = true;
}

static void write_copy(struct place *place, struct printing *printing)
{
    if (place->document.is_trace || place->has_no_copies || !place->path ||
        wtimep_file_is_stream(place->path))
        return;

    const int error = write_file(place, printing);

    if (error && rank == 0 && !place->has_warned)
        warn_of_failure(place, error, "; it will be tried again");
}

static void write_for_good(struct place *place, struct printing *printing)
{
    const bool is_trace = place->document.is_trace;
    const int error = write_file(place, printing);
    wtime_profile_summary totals;

    if (error)
        warn_of_failure(place, error, is_trace ? "" : "; here is the report");
    if (error && !is_trace)
        wtimep_output_write("-", print_document, printing);
    wtimep_threads_summarize(&totals);
    if (!error && is_trace && totals.dropped)
        wtimep_warn("the trace was full and lacks %.0f calls; see WTIME_TRACE_LIMIT",
                    (double)totals.dropped);
}

static void write_all(enum occasion occasion, const char *partial)
{
    const wtime_instant began = wtime_now();
    bool is_partial = false;

    wtimep_lock(OUTPUT_LOCK);
    if (placed_for_pid != (int)getpid())
        name_all();
    for (int i = 0; !is_over && i < PLACES; i++) {
        struct place *place = &places[WRITING_ORDER[i]];
        struct printing printing = {&place->document,
                                    partial ? partial : place->document.partial_at_exit};

        if (!place->document.print)
            continue;
        (occasion == OCCASION_COPY ? write_copy : write_for_good)(place, &printing);
        is_partial |= printing.partial != NULL;
    }
    is_over |= occasion == OCCASION_EXIT;
    wtimep_unlock(OUTPUT_LOCK);
    if (is_partial && occasion == OCCASION_EXIT)
        wtimep_watch_wait_for_ranks(began);
}

static size_t read_trace_limit(void)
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

static int64_t read_interval_ns(void)
{
    const char *text = wtimep_setting_getenv("WTIME_REPORT_INTERVAL");
    const bool is_set = !wtimep_setting_is(text, "");
    wtime_span interval = {0};

    if (is_set && wtimep_setting_off(text))
        return 0;
    if (wtimep_setting_time(text, &interval) &&
        (!interval.ns || interval.ns >= wtime_span_from_ms(MIN_INTERVAL_MS).ns))
        return interval.ns;
    if (is_set && rank == 0)
        wtimep_warn("WTIME_REPORT_INTERVAL=%s is not 'off' or a time from %dms up; using %ds", text,
                    MIN_INTERVAL_MS, DEFAULT_INTERVAL_S);
    return wtime_span_from_s(DEFAULT_INTERVAL_S).ns;
}

/* The ranks' copies are spread evenly over the interval, and a very short run makes none. */
static void start_watching(void)
{
    const double earliest = 0.25, phase = (double)((uint64_t)rank * GOLDEN_RATIO) / 0x1p64;
    const wtime_span interval = {read_interval_ns()};
    const int error = wtimep_watch_start(
        &(struct watch){write_all, wtime_span_scale(interval, earliest + phase).ns, interval.ns});

    if (error)
        wtimep_warn("cannot start a thread (%s), so only an exit leaves a report or trace",
                    strerror(error));
}

static int add(struct place *place, const struct document *document)
{
    static bool is_watching;

    if (!is_watching)
        folder = getcwd(NULL, 0);
    place->document = *document;
    place->has_no_copies = false;
    name_all();
    if (document->is_trace)
        wtimep_trace_default_limit(read_trace_limit());

    const int error = place->path ? wtimep_output_check(place->path) : ENOMEM;

    if (error && rank == 0)
        warn_of_failure(place, error,
                        document->is_trace ? "; unless that changes, the trace will be lost"
                                           : "; unless that changes, the report goes to stderr");
    if (!is_watching)
        start_watching();
    is_watching = true;
    return error;
}

static int print_own_report(FILE *file, bool json, const char *partial, void *context)
{
    (void)context;
    return wtimep_report_print(file, json, NULL, partial);
}

static int print_own_trace(FILE *file, bool json, const char *partial, void *context)
{
    (void)json, (void)context;
    return wtimep_timeline_print(file, rank, NULL, partial);
}

/* Whoever starts a privileged program must not choose what it overwrites. */
static void read_variable(struct place *place, struct document document, const char *if_on)
{
    const char *text = wtimep_setting_getenv(document.setting);

    if (!text && !wtimep_setting_off(getenv(document.setting)) && rank == 0)
        wtimep_warn("%s is ignored, because this program has raised privileges", document.setting);
    document.pattern = wtimep_setting_on(text) ? if_on : wtimep_setting_path(text);
    if (document.pattern)
        add(place, &document);
}

/* Takes OUTPUT_LOCK. A `true_rank` below 0 is for none. */
static void lock_and_prepare(int true_rank)
{
    wtimep_watch_this_thread();
    wtimep_lock(OUTPUT_LOCK);
    if (true_rank >= 0)
        rank = true_rank;
    if (has_read_environment)
        return;
    if (true_rank < 0)
        rank = wtimep_launcher_rank();
    read_variable(&places[OWN_REPORT],
                  (struct document){.setting = "WTIME_REPORT", .print = print_own_report}, "-");
    read_variable(
        &places[OWN_TRACE],
        (struct document){.setting = "WTIME_TRACE", .is_trace = true, .print = print_own_trace},
        "wtime-trace.json");
    has_read_environment = true;
}

void wtimep_documents_thread_begins(void)
{
    if (has_read_environment) {
        wtimep_watch_this_thread();
        return;
    }
    lock_and_prepare(-1);
    wtimep_unlock(OUTPUT_LOCK);
}

void wtimep_documents_set_rank(int true_rank)
{
    lock_and_prepare(true_rank);
    name_all();
    wtimep_unlock(OUTPUT_LOCK);
}

int wtimep_documents_add(const struct document *document)
{
    lock_and_prepare(-1);

    const int error = add(&places[document->is_trace ? ADDED_TRACE : ADDED_REPORT], document);

    wtimep_unlock(OUTPUT_LOCK);
    return error;
}

void wtimep_documents_stop_copies(void)
{
    wtimep_lock(OUTPUT_LOCK);
    places[ADDED_REPORT].has_no_copies = true;
    wtimep_unlock(OUTPUT_LOCK);
    wtimep_watch_release_memory();
}

void wtimep_documents_withdraw(bool is_trace)
{
    struct place *place = &places[is_trace ? ADDED_TRACE : ADDED_REPORT];

    wtimep_lock(OUTPUT_LOCK);
    set_path(place, NULL);
    place->document.print = NULL;
    wtimep_unlock(OUTPUT_LOCK);
}

void wtimep_documents_abort(const char *partial)
{
    wtimep_watch_end(partial);
}

void wtimep_documents_note_write(const char *path)
{
    wtimep_lock(OUTPUT_LOCK);
    for (struct place *place = places; place < places + PLACES; place++)
        if (place->path && wtimep_output_is_same_file(path, place->path))
            place->version = wtimep_file_version(path);
    wtimep_unlock(OUTPUT_LOCK);
}
