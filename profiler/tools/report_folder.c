#include "private_config.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/warn.h"
#include "record/load.h"
#include "report_folder.h"

/* Of bad records, and of runs of missing ranks, so many are named. */
enum { MAX_NAMED = 20 };

static bool ends_in(const char *name, const char *suffix)
{
    return strlen(name) >= strlen(suffix) &&
           strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static bool is_of_run(const char *name, const char *run)
{
    return strncmp(name, run, strlen(run)) == 0 && name[strlen(run)] == '.';
}

/* The names in a folder, sorted, so the latest run's come last. */
struct listing {
    struct dirent **entries;
    int count; /* -1 on failure, with errno set */
};

static struct listing list(const char *folder)
{
    struct listing listing = {0};

    listing.count = scandir(folder, &listing.entries, NULL, alphasort);
    return listing;
}

static void free_listing(struct listing listing)
{
    for (int i = 0; i < listing.count; i++)
        free(listing.entries[i]);
    free(listing.entries);
}

/* A run's name begins with its year, which tells it from a file that was put there by hand. */
static void choose_latest(const char *folder, struct listing listing, struct filename *run)
{
    int runs = 0;

    for (int i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i]->d_name;

        if (ends_in(name, RECORD_SUFFIX) && !(runs && is_of_run(name, run->text)) &&
            (!runs || strspn(name, "0123456789"))) {
            wtimep_filename_format(run, "%.*s", (int)strcspn(name, "."), name);
            runs++;
        }
    }
    if (runs > 1)
        wtimep_warn(
            "%s has records of %d runs; this is the latest, and --run= takes another's name "
            "in place of %s",
            folder, runs, run->text);
}

static int by_rank(const void *a, const void *b)
{
    const struct record *first = a, *second = b;

    return first->process->rank != second->process->rank
               ? first->process->rank - second->process->rank
               : strcmp(first->path, second->path);
}

static void leave_out(const char *path, const char *problem, int *count)
{
    if (++*count <= MAX_NAMED)
        wtimep_warn("%s is left out: %s", path, problem);
}

static void show_progress(int done, int count)
{
    const int step = 64;

    if (count > step && (done % step == 0 || done == count) && isatty(STDERR_FILENO))
        fprintf(stderr, done < count ? "reading file %d of %d\r" : "\033[K", done + 1, count);
}

/* Keeps those that fit the first, and one for each rank. */
static void weed(struct records *records, int *bad_count)
{
    size_t kept = 0;

    qsort(records->all, records->count, sizeof *records->all, by_rank);
    for (struct record *record = records->all; record < records->all + records->count; record++) {
        const struct record_process *last = kept ? records->all[kept - 1].process : NULL;

        if (!last ||
            (record->process->ranks == last->ranks && record->process->rank != last->rank)) {
            records->all[kept++] = *record;
            continue;
        }
        leave_out(record->path,
                  record->process->ranks == last->ranks ? "its rank has another record"
                                                        : "it is from a job of another size",
                  bad_count);
        wtimep_record_free(record);
    }
    records->count = kept;
}

static void name_missing(const struct records *records)
{
    const int ranks = records->all->process->ranks;
    char text[MAX_NAMED * 32] = "";
    int next = 0, gaps = 0;

    for (size_t i = 0; i <= records->count; i++) {
        const int rank = i < records->count ? records->all[i].process->rank : ranks;
        const size_t length = strlen(text);

        if (rank > next && ++gaps <= MAX_NAMED)
            snprintf(text + length, sizeof text - length, rank > next + 1 ? "%s%d-%d" : "%s%d",
                     length ? ", " : "", next, rank - 1);
        next = rank + 1;
    }
    if (gaps)
        wtimep_warn("%d of %d ranks have no sound record: %s%s", ranks - (int)records->count, ranks,
                    text, gaps > MAX_NAMED ? ", ..." : "");
}

static void load_run(struct records *records, const char *folder, struct listing listing,
                     const char *run)
{
    struct filename path;
    int bad_count = 0;

    for (int i = 0; i < listing.count; show_progress(++i, listing.count)) {
        const char *name = listing.entries[i]->d_name;

        if (!ends_in(name, RECORD_SUFFIX) || !is_of_run(name, run))
            continue;
        wtimep_filename_format(&path, "%s/%s", folder, name);

        const char *problem = wtimep_record_load(&records->all[records->count], path.text, false);

        if (problem)
            leave_out(path.text, problem, &bad_count);
        else
            records->count++;
    }
    weed(records, &bad_count);
    if (bad_count > MAX_NAMED)
        wtimep_warn("%d more files are left out", bad_count - MAX_NAMED);
}

struct records wtimep_folder_load(const char *folder, const char *run, int only_rank)
{
    const struct listing listing = list(folder);
    struct records records = {0};
    struct filename prefix;

    if (listing.count < 0 ||
        !(records.all = calloc((size_t)listing.count + 1, sizeof *records.all))) {
        wtimep_warn("cannot read the folder %s: %s", folder, strerror(errno));
        free_listing(listing);
        return records;
    }
    wtimep_filename_format(&prefix, only_rank < 0 ? "%s" : "%s.%d", run, only_rank);
    if (!*run)
        choose_latest(folder, listing, &prefix);
    load_run(&records, folder, listing, prefix.text);
    free_listing(listing);
    if (!records.count)
        wtimep_warn("%s has no sound record%s%s", folder, *run ? " of the run " : "", run);
    else if (only_rank < 0)
        name_missing(&records);
    return records;
}

void wtimep_folder_free(struct records *records)
{
    for (size_t i = 0; i < records->count; i++)
        wtimep_record_free(&records->all[i]);
    free(records->all);
}

/* A number that changes while any rank is saving. */
static uint64_t saving_activity(const char *folder)
{
    const struct listing listing = list(folder);
    struct filename path;
    uint64_t sum = 0;

    for (int i = 0; i < listing.count; i++) {
        wtimep_filename_format(&path, "%s/%s", folder, listing.entries[i]->d_name);
        if (ends_in(path.text, SAVING_SUFFIX))
            sum += 1 + wtimep_file_version(path.text).size;
    }
    free_listing(listing);
    return sum;
}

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

bool wtimep_order_take(const char *folder, const char *path, struct merge_order *order)
{
    /* Two naps are enough for a launcher to pass a signal on, and leave most of the second after
     * which Open MPI's sends SIGKILL. A rank that comes later has the records merged again. */
    const int nap_ms = 100;
    struct filename merging, merged;
    uint64_t activity = UINT64_MAX, last_activity = 0;

    if (!ends_in(path, GATHERING_SUFFIX))
        return false;
    renamed(&merging, path, MERGING_SUFFIX);
    for (int ms = 0;
         ms < MAX_MERGE_WAIT_MS && (activity != last_activity || access(merging.text, F_OK) == 0);
         ms += nap_ms) {
        poll(NULL, 0, nap_ms);
        last_activity = activity;
        activity = saving_activity(folder);
    }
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
