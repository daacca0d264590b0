/* All from save() down to the end of an ending may run in a signal handler. */
#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/warn.h"
#include "early_end.h"
#include "preload/requests.h"
#include "preload/world.h"
#include "record/save.h"
#include "regions/ending.h"
#include "signals.h"
#include "wrap/lanes.h"

/* Once the watch has begun, this is used under OUTPUT_LOCK. */
static struct {
    const struct plan *plan;
    struct record_process process;
    struct merge_order shared, own;
    struct filename tool, command, record, names[3]; /* the last are for working in */
    char *environment[3];                            /* of the tool */
    struct record_file file;
    bool has_record, has_warned;
} early;

static atomic_bool has_whole_report;

static bool wants_any(const struct merge_order *order)
{
    return is_wanted(&order->files.report) || is_wanted(&order->files.trace);
}

/* A name in the folder: RUN, then the rank unless that is negative, then the suffix. */
static char *name_in_folder(struct filename *name, int rank, const char *suffix)
{
    const struct plan *plan = early.plan;

    if (rank < 0)
        wtimep_filename_format(name, "%s/%s%s", plan->folder.text, plan->run, suffix);
    else
        wtimep_filename_format(name, "%s/%s.%d%s", plan->folder.text, plan->run, rank, suffix);
    return name->text;
}

/* Another job that shares the folder may remove it while it is empty, so this tries a few times. */
static int create(const char *path, int flags)
{
    int descriptor, tries = 3;

    while ((descriptor = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0666)) <
               0 &&
           errno == ENOENT && tries--)
        if (mkdir(early.plan->folder.text, 0777) != 0 && errno != EEXIST)
            break;
    return descriptor;
}

struct saving {
    const char *partial, *suffix;
    bool has_trace;
};

static int write_record(void *context)
{
    const struct saving *saving = context;
    const char *path = name_in_folder(&early.names[0], early.process.rank, saving->suffix);
    const int descriptor = create(path, O_TRUNC);
    struct record_file *file = &early.file;

    if (descriptor < 0)
        return errno;
    early.has_record = true;
    early.process = wtimep_record_process(saving->partial);
    wtimep_record_file_begin(file, descriptor);
    file->sink.put(&file->sink, BLOCK_PROCESS, &early.process, sizeof early.process);
    wtimep_record_file_put_regions(file, early.process.rank);
    wtimep_lanes_save(&file->sink, early.process.saved_ns, NULL);
    if (saving->has_trace)
        wtimep_record_file_put_trace(file);

    int error = wtimep_record_file_end(file);

    if (close(descriptor) != 0 && !error)
        error = errno;
    if (!error && rename(path, early.record.text) != 0)
        error = errno;
    if (error)
        unlink(path);
    return error;
}

static int save_record(struct saving saving)
{
    const int error = wtimep_without_write_signals(write_record, &saving);

    if (error && early.process.rank == 0 && !early.has_warned)
        wtimep_warn(
            "cannot save the records in %.1024s: %s; a job that ends early leaves no report",
            early.plan->folder.text, strerror(error));
    early.has_warned |= error != 0;
    return error;
}

/* The child inherits our mask, so that the signal which ends the job does not end the merge. */
static bool run_tool(const char *gathering)
{
    const int out = wtimep_stream_original(STDOUT_FILENO),
              err = wtimep_stream_original(STDERR_FILENO);
    char *const arguments[] = {early.tool.text, early.names[2].text,
                               (char *)early.plan->folder.text, NULL};
    int status = 0;

    wtimep_filename_format(&early.names[2], "--order=%s", gathering);

    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): fork()
     * would run the handlers of other libraries, and copy the page tables of a large process. */
    const pid_t child = vfork();

    if (child == 0) {
        if (dup2(out, STDOUT_FILENO) < 0)
            close(STDOUT_FILENO);
        if (dup2(err, STDERR_FILENO) < 0)
            close(STDERR_FILENO);
        execve(arguments[0], arguments, early.environment);
        _exit(127);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    if (child > 0)
        waitpid(child, &status, 0);
    return child > 0 && status == 0;
}

static void give_command(const struct merge_order *order)
{
    if (order->only_rank <= 0)
        wtimep_warn("the job ended early; to merge its records again, run: %s", early.command.text);
}

static void merge(const struct merge_order *order)
{
    const char *gathering = name_in_folder(&early.names[0], order->only_rank, GATHERING_SUFFIX);
    const char *merging = name_in_folder(&early.names[1], order->only_rank, MERGING_SUFFIX);
    int descriptor = create(gathering, O_EXCL);

    if (descriptor < 0) {
        /* A launcher kills all ranks once one has ended. Many ranks ask the file system less often.
         */
        const int nap_ms = early.process.ranks < 4000 ? 10 + early.process.ranks / 4 : 1000;

        for (int ms = 0;
             ms < MAX_MERGE_WAIT_MS && (access(gathering, F_OK) == 0 || access(merging, F_OK) == 0);
             ms += nap_ms)
            poll(NULL, 0, nap_ms);
        return;
    }

    const int error = wtimep_drain_to_descriptor(&descriptor, (const char *)order, sizeof *order);

    close(descriptor);
    /* This comes first, since the launcher may leave no time for more. */
    give_command(order);
    if (error || !run_tool(gathering)) {
        unlink(gathering);
        unlink(merging);
        wtimep_warn("%s could not merge them; run: %s", early.tool.text, early.command.text);
    } else if (is_wanted(&order->files.report) &&
               wtimep_file_is_stream(order->files.report.name.text)) {
        give_command(order);
    }
}

static bool save(enum occasion occasion, const char *partial)
{
    if (occasion == OCCASION_COPY) {
        save_record((struct saving){partial, COPYING_SUFFIX, false});
        return false;
    }

    struct saving saving = {partial ? partial : "the program did not finish MPI_Finalize",
                            SAVING_SUFFIX, false};

    /* A large trace takes a while, and SIGKILL may come before it is saved. */
    if (save_record(saving) != 0)
        return true;
    saving.has_trace = is_wanted(&early.plan->files.trace);
    if (saving.has_trace)
        save_record(saving);
    if (has_whole_report)
        *early.shared.files.report.name.text = *early.own.files.report.name.text = '\0';
    if (wants_any(&early.own))
        merge(&early.own);
    if (wants_any(&early.shared))
        merge(&early.shared);
    return !wants_any(&early.shared);
}

static void add_to_command(const char *option, const char *path)
{
    early.names[0] = early.command;
    wtimep_filename_quote(&early.names[1], path);
    wtimep_filename_format(&early.command, "%s %s%s", early.names[0].text, option,
                           early.names[1].text);
}

static void make_command(const struct plan *plan)
{
    wtimep_filename_format(&early.command, "wtime-report --run=%s", plan->run);
    if (is_wanted(&plan->files.report) && !wtimep_file_is_stream(plan->files.report.name.text))
        add_to_command("--report=", plan->files.report.name.text);
    if (is_wanted(&plan->files.trace))
        add_to_command("--trace=", plan->files.trace.name.text);
    add_to_command("", plan->folder.text);
}

/* The tool needs only to find its libraries, and must not have ours preloaded. */
static void make_environment(void)
{
    static const char *const kept[] = {"PATH", "LD_LIBRARY_PATH"};
    const char *tool = wtimep_setting_getenv(TOOL_VARIABLE);
    char **entry = early.environment;

    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        if (getenv(kept[i]) && asprintf(entry, "%s=%s", kept[i], getenv(kept[i])) >= 0)
            entry++;
    *entry = NULL;
    wtimep_filename_format(&early.tool, "%s", tool ? tool : "wtime-report");
}

void wtimep_early_end_watch(const struct plan *plan, const struct job_files *own_files)
{
    static struct job_watch watch = {.save = save, .to_global = wtimep_world_global_ns};

    early.plan = plan;
    early.process = wtimep_record_process(NULL);
    early.shared = (struct merge_order){.files = plan->files, .only_rank = -1};
    memcpy(early.shared.run, plan->run, sizeof plan->run);
    early.own = early.shared;
    early.own.files = *own_files;
    early.own.only_rank = early.process.rank;
    if (is_wanted(&own_files->report))
        *early.shared.files.report.name.text = '\0';
    if (is_wanted(&own_files->trace))
        *early.shared.files.trace.name.text = '\0';
    name_in_folder(&early.record, early.process.rank, RECORD_SUFFIX);
    make_command(plan);
    make_environment();
    watch.start_ns = plan->start_ns;
    wtimep_ending_watch_job(&watch);
    wtimep_signals_adopt_all();
}

void wtimep_early_end_drop_report(void)
{
    has_whole_report = true;
}

/* The last rank to remove its record finds the folder empty, unless other runs have records there.
 */
void wtimep_early_end_cancel(void)
{
    wtimep_ending_watch_job(NULL);
    if (early.has_record) {
        unlink(early.record.text);
        rmdir(early.plan->folder.text);
    }
}
