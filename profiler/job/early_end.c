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
#include "preload/world.h"
#include "record/save.h"
#include "regions/ending.h"
#include "wrap/lanes.h"

/* Once the watch has begun, this is used under OUTPUT_LOCK. */
static struct {
    const struct plan *plan;
    struct record_process process;
    struct merge_order shared, own;
    struct filename tool, command, record, names[3]; /* the last are for working in */
    char *environment[3];                            /* of the tool */
    struct record_file file;
    int timeouts_ms[2]; /* for the merge, if this rank ends by itself, and by a signal */
    int pmi_socket;     /* to MPICH's launcher; -1 under another */
    bool has_record, has_warned;
} early;

static atomic_bool has_whole_report;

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
            early.plan->folder.text, wtimep_error_text(error));
    early.has_warned |= error != 0;
    return error;
}

/* MPICH's launcher finds the job's status from the order in which a rank's pipes and socket close.
 * If they outlive the rank, it gives the SIGKILL with which it ends the others. It leaves a rank
 * second descriptors of the pipes, and the tool itself would release those too late. */
static void leave_launcher(void)
{
    enum { DESCRIPTORS = 2048 }; /* the launcher has about six for each rank on the node */
    const int null = open("/dev/null", O_WRONLY);
    struct stat out = {0}, err = {0}, file;

    fstat(STDOUT_FILENO, &out);
    fstat(STDERR_FILENO, &err);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        if (fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode) &&
            (file.st_ino == out.st_ino || file.st_ino == err.st_ino))
            dup2(null, descriptor);
    close(early.pmi_socket);
}

/* The tool gets a session of its own, since a launcher kills a rank's whole process group. It
 * inherits our mask, so that the signal which ends the job does not end the merge. Returns its
 * process ID, or -1. */
static pid_t start_tool(const char *gathering, bool is_awaited)
{
    const int out = wtimep_stream_original(STDOUT_FILENO),
              err = wtimep_stream_original(STDERR_FILENO);
    char *const arguments[] = {early.tool.text, early.names[2].text,
                               (char *)early.plan->folder.text, is_awaited ? "--awaited" : NULL,
                               NULL};
    volatile bool has_failed = false;

    wtimep_filename_format(&early.names[2], "--order=%s", gathering);

    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): fork()
     * would run the handlers of other libraries, and copy the page tables of a large process. */
    const pid_t child = vfork();

    if (child == 0) {
        setsid();
        if (dup2(out, STDOUT_FILENO) < 0)
            close(STDOUT_FILENO);
        if (dup2(err, STDERR_FILENO) < 0)
            close(STDERR_FILENO);
        if (!is_awaited && early.pmi_socket >= 0)
            leave_launcher();
        execve(arguments[0], arguments, early.environment);
        has_failed = true;
        _exit(127);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return has_failed ? -1 : child;
}

/* A launcher may kill all that is left of the job once one rank has ended. */
static void wait_for_merge(const char *gathering, const char *merging)
{
    const int nap_ms = folder_nap_ms(early.process.ranks);

    for (int ms = 0;
         ms < MAX_MERGE_WAIT_MS && (access(gathering, F_OK) == 0 || access(merging, F_OK) == 0);
         ms += nap_ms)
        poll(NULL, 0, nap_ms);
}

static void merge(const struct merge_order *order, bool may_wait)
{
    const char *gathering = name_in_folder(&early.names[0], order->only_rank, GATHERING_SUFFIX);
    const char *merging = name_in_folder(&early.names[1], order->only_rank, MERGING_SUFFIX);
    const int descriptor = create(gathering, O_EXCL);
    const int ended = create(name_in_folder(&early.names[2], early.process.rank, ENDED_SUFFIX), 0);
    int status = 0;

    if (ended >= 0)
        close(ended);
    if (descriptor < 0) {
        if (may_wait)
            wait_for_merge(gathering, merging);
        return;
    }

    const int error = write_all(descriptor, (const char *)order, sizeof *order);

    close(descriptor);
    /* This comes first, since the launcher may leave no time for more. */
    if (order->only_rank < 0 || (order->only_rank == 0 && !wants_any(&early.shared.files)))
        wtimep_warn("the job ended early; to merge its records yourself, run: %s",
                    early.command.text);
    if (is_wanted(&order->files.all[KEPT_REPORT]))
        wtimep_warn("if no report follows here, read %s", order->files.all[KEPT_REPORT].name.text);

    const pid_t tool = error ? -1 : start_tool(gathering, may_wait);

    if (tool > 0 && may_wait)
        waitpid(tool, &status, 0);
    if (tool < 0 || status) {
        unlink(gathering);
        unlink(merging);
        wtimep_warn("%s could not merge the records", early.tool.text);
    }
}

static bool save(enum occasion occasion, const char *partial)
{
    if (occasion == OCCASION_COPY)
        return save_record((struct saving){partial, COPYING_SUFFIX, false}) == 0;

    struct saving saving = {partial ? partial : "the program did not finish MPI_Finalize",
                            SAVING_SUFFIX, false};

    /* A large trace takes a while, and SIGKILL may come before it is saved. */
    if (save_record(saving) != 0)
        return false;
    saving.has_trace = is_wanted(&early.plan->files.all[TRACE_FILE]);
    if (saving.has_trace)
        save_record(saving);
    for (int file = 0; file < TRACE_FILE && has_whole_report; file++)
        *early.shared.files.all[file].name.text = *early.own.files.all[file].name.text = '\0';
    early.shared.timeout_ms = early.timeouts_ms[occasion == OCCASION_SIGNAL];
    if (wants_any(&early.own.files))
        merge(&early.own, occasion == OCCASION_SIGNAL);
    if (wants_any(&early.shared.files))
        merge(&early.shared, occasion == OCCASION_SIGNAL);
    return wants_any(&early.shared.files);
}

/* The command leaves out a report that goes to a stream, and the folder keeps the text of that. */
static void make_command(const struct plan *plan)
{
    struct destination *kept = &early.shared.files.all[KEPT_REPORT];

    wtimep_filename_format(&early.command, "wtime-report --run=%s ", plan->run);
    for (int number = 0; number < JOB_FILES; number++) {
        const struct destination *file = &plan->files.all[number];

        if (is_wanted(file) && number != TRACE_FILE && wtimep_file_is_stream(file->name.text)) {
            name_in_folder(&kept->name, -1, ".txt");
            wtimep_destination_claim(kept, file->setting, 0);
        } else if (is_wanted(file)) {
            wtimep_filename_append(&early.command, "%s=", file->setting);
            wtimep_filename_add_quoted(&early.command, file->name.text);
            wtimep_filename_append(&early.command, " ");
        }
    }
    wtimep_filename_add_quoted(&early.command, plan->folder.text);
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

/* Once a rank has ended, Open MPI's launcher signals the others within a second, and they save.
 * MPICH's kills them at once. */
static void choose_timeouts(void)
{
    enum { OPEN_MPI_MS = 2000, MPICH_MS = 20 };

    early.timeouts_ms[false] = getenv("MPI_LOCALRANKID") ? MPICH_MS : SIGNAL_SPREADS_MS;
    early.timeouts_ms[true] = SIGNAL_SPREADS_MS;
    if (getenv("OMPI_COMM_WORLD_RANK"))
        early.timeouts_ms[false] = early.timeouts_ms[true] = OPEN_MPI_MS;
}

void wtimep_early_end_watch(const struct plan *plan, const struct job_files *own_files)
{
    static struct job_watch watch = {.save = save,
                                     .note_pause = wtimep_lanes_note_own_pause,
                                     .to_global = wtimep_world_global_ns};
    const char *pmi_socket = getenv("MPI_LOCALRANKID") ? getenv("PMI_FD") : NULL;

    early.plan = plan;
    early.pmi_socket = pmi_socket ? (int)strtol(pmi_socket, NULL, 10) : -1;
    early.process = wtimep_record_process(NULL);
    early.shared =
        (struct merge_order){.files = plan->files, .ranks = early.process.ranks, .only_rank = -1};
    memcpy(early.shared.run, plan->run, sizeof plan->run);
    early.own = early.shared;
    early.own.files = *own_files;
    early.own.only_rank = early.process.rank;
    for (int file = 0; file < JOB_FILES; file++)
        if (is_wanted(&own_files->all[file]))
            *early.shared.files.all[file].name.text = '\0';
    name_in_folder(&early.record, early.process.rank, RECORD_SUFFIX);
    make_command(plan);
    make_environment();
    choose_timeouts();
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
