/* The profiler as the job's tool: the report and the trace of `wtime-run --report` and `--trace`.
 */
#include "private_config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "early_end.h"
#include "format/job.h"
#include "preload/loader.h"
#include "preload/origin.h"
#include "preload/requests.h"
#include "preload/tool.h"
#include "preload/world.h"
#include "record/take.h"
#include "regions/ending.h"
#include "regions/mpi_channel.h"
#include "regions/own_files.h"
#include "wrap/lanes.h"
#include "wrap/objects.h"
#include "wrap/sites.h"

static const struct wtime_mpi_clock *world;
static struct plan plan;

/* At load, since the program may close its stderr before MPI_Init. */
__attribute__((constructor)) static void load(void)
{
    for (int file = 0; file < JOB_FILES; file++)
        wtimep_file_keep_original(wtimep_setting_getenv(file_variable(file)));
}

/* The date at which the outermost wtime-run started. A file since then is not an earlier run's, so
 * a tool that the job runs does not replace the job's. */
static int64_t find_began_ns(void)
{
    const char *text = wtimep_setting_getenv(BEGAN_VARIABLE);

    return text ? strtoll(text, NULL, 10) : wtimep_date_ns();
}

static bool is_spawned(void)
{
    mpi_slot parent;

    return wtimep_mpi.Comm_get_parent(&parent) == 0 && mpi_load(&parent) != wtimep_mpi.comm_null;
}

/* The name of a file that all ranks have agreed to write, or NULL. */
static const char *pattern_of(int file, unsigned features)
{
    const enum feature feature = file == TRACE_FILE ? FEATURE_TRACE : FEATURE_REPORT;

    return features & feature ? wtimep_setting_getenv(file_variable(file)) : NULL;
}

static void name_file(struct destination *file, const char *typed, const char *option)
{
    struct filename pattern;
    char tag[128];

    wtimep_filename_anchor(&pattern, typed);
    wtimep_filename_expand(&file->name, pattern.text, world->rank);
    /* A job that MPI_Comm_spawn started must leave the name to its parent. */
    if (is_spawned() && !wtimep_file_is_stream(file->name.text)) {
        snprintf(tag, sizeof tag, ".spawned-%s-%d", wtimep_host_name(), (int)getpid());
        wtimep_filename_tag(&file->name, tag);
    }
    wtimep_destination_claim(file, option, find_began_ns());
}

/* Names the files, and puts the records beside the first that can be written. */
static void plan_files(unsigned features)
{
    for (int number = 0; number < JOB_FILES; number++) {
        struct destination *file = &plan.files.all[number];

        if (!pattern_of(number, features))
            continue;
        name_file(file, pattern_of(number, features), file_option(number));
        if (wtimep_output_check(file, number == TRACE_FILE, true) == 0 && !*plan.folder.text &&
            !wtimep_file_is_stream(file->name.text))
            wtimep_filename_format(&plan.folder, "%s.records", file->name.text);
    }
}

static void make_plan(unsigned features)
{
    const int64_t second_ns = 1000000000, date_ns = wtimep_date_ns(), now_ns = wtime_now().ns;
    const char *scratch = wtimep_setting_getenv("TMPDIR");
    const size_t length =
        strftime(plan.run, sizeof plan.run, "%Y%m%d-%H%M%S",
                 gmtime_r(&(time_t){(time_t)(date_ns / second_ns)}, &(struct tm){0}));
    struct filename here;

    snprintf(plan.run + length, sizeof plan.run - length, "-%09d", (int)(date_ns % second_ns));
    plan_files(features);
    if (!*plan.folder.text && access(".", W_OK) == 0 && getcwd(here.text, sizeof here.text))
        wtimep_filename_format(&plan.folder, "%s/wtime.records", here.text);
    else if (!*plan.folder.text)
        wtimep_filename_format(&plan.folder, "%s/wtime-%s.records",
                               scratch && *scratch == '/' ? scratch : "/tmp", plan.run);
    plan.start_ns = wtimep_world_global_ns(now_ns);
    plan.origin_ns = plan.start_ns - wtimep_origin_map(now_ns);
}

/* It names a path that cannot be written. From then on, a job that ends early leaves its records,
 * and merges them. */
static void start(const struct wtime_mpi_clock *clock, unsigned features)
{
    static struct job_files own_files;
    const struct channel channel = mpi_channel(clock);

    world = clock;
    if (clock->rank == 0)
        make_plan(features);
    wtimep_channel_broadcast(&channel, &plan, sizeof plan);
    /* With %r in a name, each rank of a job that ends early writes a file of its own. */
    for (int file = 0; file < JOB_FILES; file++)
        if (pattern_of(file, features) && wtimep_filename_has(pattern_of(file, features), 'r'))
            name_file(&own_files.all[file], pattern_of(file, features), file_option(file));
    wtimep_record_describe(clock->rank, clock->size, plan.origin_ns);
    wtimep_own_files_join_job(clock->rank, plan.files.all, JOB_FILES, features & FEATURE_TRACE);
    wtimep_early_end_watch(&plan, &own_files);
    wtimep_groups_start();
    if (wtimep_lanes_start(clock) != 0)
        wtimep_out_of_memory();
}

/* If the ranks can no longer talk, the job ends as if early, and the program goes on. */
static bool stop(const struct wtime_mpi_clock *clock)
{
    const bool has_all_ranks = wtimep_lanes_stop(clock) == 0;

    wtimep_groups_finish();
    if (!has_all_ranks)
        wtimep_ending_now(OCCASION_SIGNAL, "a rank failed before MPI_Finalize");
    return has_all_ranks;
}

/* Writes the job's files, and removes its records. */
static void finish(void)
{
    const struct channel channel = mpi_channel(world);
    struct record record;
    int error = wtimep_record_take(&record, wtimep_lanes_save, NULL);

    error =
        wtimep_job_write(&plan.files, &channel, &record, 1, error, wtimep_early_end_drop_report);
    wtimep_record_free(&record);
    if (error == ENOMEM || error == EIO)
        wtimep_ending_now(OCCASION_SIGNAL, error == ENOMEM
                                               ? "memory ran out in MPI_Finalize"
                                               : "the ranks could not merge in MPI_Finalize");
    else
        wtimep_early_end_cancel();
}

const struct tool *const wtimep_tool =
    &(const struct tool){start, stop, finish, wtimep_lanes_note_own_pause, wtimep_sites_learn};
