/* wtime-report's part in the merge that a rank asks for when it ends early; see record/stored.h. */
#include "private_config.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <wtime.h>

#include "report_folder.h"

static const char *renamed(struct filename *name, const char *gathering, const char *suffix)
{
    wtimep_filename_format(name, "%.*s%s", (int)(strlen(gathering) - strlen(GATHERING_SUFFIX)),
                           gathering, suffix);
    return name->text;
}

static bool read_order(const char *path, struct merge_order *order)
{
    FILE *file = fopen(path, "rb");
    const bool is_whole = file && fread(order, sizeof *order, 1, file) == 1 && getc(file) == EOF;

    if (file)
        fclose(file);
    return is_whole;
}

static bool is_written_to(int descriptor, const struct job_files *files)
{
    char entry[32];

    snprintf(entry, sizeof entry, "/fd/%d", descriptor);
    for (const struct destination *file = files->all; file < files->all + JOB_FILES; file++)
        if (strstr(file->name.text, entry) ||
            wtimep_file_standard_number(file->name.text) == descriptor)
            return true;
    return descriptor == STDERR_FILENO;
}

/* This process outlives the rank, and must not keep the rank's files, locks and sockets. MPICH's
 * launcher learns of a rank's end from a socket. /dev/null takes their numbers. */
static void release_descriptors(const struct job_files *files)
{
    const int null = open("/dev/null", O_RDWR);
    DIR *folder = opendir("/dev/fd");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);

        if (*entry->d_name != '.' && descriptor != dirfd(folder) &&
            !(descriptor && is_written_to(descriptor, files)))
            dup2(null, descriptor);
    }
    if (folder)
        closedir(folder);
}

static double ms_since(wtime_instant instant)
{
    return wtime_span_to_ms(wtime_diff(instant, wtime_now()));
}

/* Waits until all ranks have ended, or none has made progress for a while.
 *
 * A rank that a signal is ending waits for this process. If no other rank got the signal, they will
 * end only once that one has, so a child goes on in place of this process. If others did
 * get it, it came from the launcher, which will not stay long for a rank that has crashed. */
static void gather(const char *folder, const struct merge_order *order, const char *merging,
                   bool is_awaited)
{
    const wtime_instant began = wtime_now();
    wtime_instant changed = began;
    struct progress last = {0};

    for (; ms_since(began) < MAX_MERGE_WAIT_MS; poll(NULL, 0, folder_nap_ms(order->ranks))) {
        const struct progress now = wtimep_folder_progress(folder, order->run);
        const int timeout_ms =
            is_awaited && now.ended_ranks > 1 ? SIGNAL_SPREADS_MS : order->timeout_ms;

        if (now.ended_ranks != last.ended_ranks || now.saving != last.saving)
            changed = wtime_now();
        last = now;
        if ((now.ended_ranks >= order->ranks || ms_since(changed) > timeout_ms) &&
            access(merging, F_OK) != 0)
            return;
        if (is_awaited && now.ended_ranks <= 1 && !now.saving &&
            ms_since(changed) > SIGNAL_SPREADS_MS) {
            is_awaited = false;
            if (fork() > 0)
                _exit(0);
        }
    }
}

bool wtimep_order_take(const char *folder, const char *path, struct merge_order *order,
                       bool is_awaited)
{
    struct filename merging, merged;

    if (!strstr(path, GATHERING_SUFFIX) || !read_order(path, order))
        return false;
    release_descriptors(&order->files);
    renamed(&merging, path, MERGING_SUFFIX);
    if (order->only_rank < 0)
        gather(folder, order, merging.text, is_awaited);
    return (read_order(renamed(&merged, path, MERGED_SUFFIX), order) || read_order(path, order)) &&
           rename(path, merging.text) == 0;
}

bool wtimep_order_finish(const char *path, const struct merge_order *order)
{
    struct filename merging, merged;
    FILE *file = fopen(renamed(&merging, path, MERGING_SUFFIX), "wb");
    const bool is_written = file && fwrite(order, sizeof *order, 1, file) == 1;

    return file && fclose(file) == 0 && is_written &&
           rename(merging.text, renamed(&merged, path, MERGED_SUFFIX)) == 0;
}
