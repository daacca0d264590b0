#include "private_config.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/warn.h"
#include "format/ranks.h"
#include "record/load.h"
#include "report_folder.h"

/* So many bad records are named. */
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
static void drop_misfits(struct records *records, int *bad_count)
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
    struct rank_list missing = {0};
    size_t next = 0;

    for (int rank = 0; rank < ranks; rank++)
        if (next < records->count && records->all[next].process->rank == rank)
            next++;
        else
            wtimep_ranks_add(&missing, rank);
    if (missing.count)
        wtimep_warn("%s of %d left no sound record", wtimep_ranks_label(&missing).text, ranks);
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
    drop_misfits(records, &bad_count);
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
        if (errno == ENOTDIR)
            wtimep_warn(
                "%s is not a folder; a job that ends early leaves its records in %s.records",
                folder, folder);
        else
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

struct progress wtimep_folder_progress(const char *folder, const char *run)
{
    const struct listing listing = list(folder);
    struct progress progress = {0};
    struct filename path;

    for (int i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i]->d_name;

        if (!is_of_run(name, run))
            continue;
        wtimep_filename_format(&path, "%s/%s", folder, name);
        progress.ended_ranks += ends_in(name, ENDED_SUFFIX);
        if (ends_in(name, SAVING_SUFFIX))
            progress.saving += 1 + wtimep_file_version(path.text).size;
    }
    free_listing(listing);
    return progress;
}
