/* A rank's part is a series of records: NUMBERS in decimal, then a name that ends in a NUL. The
 * first record is the summary, and the others are the call paths in the order of the walk. */
#include "private_config.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sum.h"

enum { DEPTH, COUNT, OPEN, TOTAL, SELF, SHORTEST, LONGEST, NUMBERS };
enum { THREADS, UNBALANCED, TOO_DEEP, NO_ROOM };

struct record {
    int64_t numbers[NUMBERS];
    const char *name;
};

static void put_record(FILE *file, struct record record)
{
    for (int i = 0; i < NUMBERS; i++)
        fprintf(file, "%" PRId64 " ", record.numbers[i]);
    fwrite(record.name, 1, strlen(record.name) + 1, file);
}

/* Returns where the next record starts. */
static char *take_record(char *text, struct record *record)
{
    for (int i = 0; i < NUMBERS; i++)
        record->numbers[i] = strtoll(text, &text, 10);
    record->name = text + (*text == ' ');
    return text + strlen(text) + 1;
}

static int put_path(const wtime_region_stats *path, void *file)
{
    put_record(file, (struct record){{path->depth, (int64_t)path->count, (int64_t)path->open,
                                      path->total.ns, path->self.ns, path->min.ns, path->max.ns},
                                     path->name});
    return 0;
}

int wtimep_sum_print_part(struct spool *spool)
{
    wtime_profile_summary summary;

    wtime_profile_summarize(&summary, sizeof summary);
    put_record(spool->file, (struct record){{(int64_t)summary.threads, (int64_t)summary.unbalanced,
                                             (int64_t)summary.too_deep, (int64_t)summary.no_room},
                                            ""});
    return wtime_profile_walk(put_path, spool->file) == 0 ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

static int compare_paths(const void *one, const void *other)
{
    const struct path_sum *a = one, *b = other;

    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->calls.name, b->calls.name);
}

/* NULL if memory ran out. */
static struct path_sum *find_or_add(void **index, struct path_sum *parent, const char *name)
{
    const struct path_sum key = {.parent = parent, .calls.name = name};
    struct path_sum **found = tfind(&key, index, compare_paths);

    if (found)
        return *found;

    struct path_sum *path = malloc(sizeof *path + strlen(name) + 1);

    if (!path)
        return NULL;
    *path = key;
    path->calls.name = memcpy(path + 1, name, strlen(name) + 1);
    path->calls.depth = parent->parent ? parent->calls.depth + 1 : 0;
    if (!tsearch(path, index, compare_paths)) {
        free(path);
        return NULL;
    }
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = path;
    parent->last_child = path;
    return path;
}

static void add_path(struct path_sum *path, const int64_t *numbers, int rank)
{
    wtime_region_stats *calls = &path->calls;
    wtime_mpi_stats *totals = &path->of_totals;
    const wtime_span total = {numbers[TOTAL]};

    if (numbers[COUNT] > 0 && (calls->count == 0 || numbers[SHORTEST] < calls->min.ns))
        calls->min.ns = numbers[SHORTEST];
    if (numbers[LONGEST] > calls->max.ns)
        calls->max.ns = numbers[LONGEST];
    calls->count += (uint64_t)numbers[COUNT];
    calls->open += (uint64_t)numbers[OPEN];
    calls->total = wtime_span_add(calls->total, total);
    calls->self = wtime_span_add(calls->self, wtime_span_from_ns(numbers[SELF]));
    calls->mean.ns = calls->count ? calls->total.ns / (int64_t)calls->count : 0;
    if (path->ranks == 0 || total.ns < totals->min.ns) {
        totals->min = total;
        totals->min_rank = rank;
    }
    if (path->ranks == 0 || total.ns > totals->max.ns) {
        totals->max = total;
        totals->max_rank = rank;
    }
    totals->mean.ns = calls->total.ns / ++path->ranks;
}

static int add_part(struct profile_sum *sum, char *text, const char *end, int rank)
{
    struct path_sum *last = &sum->root;
    struct record record;

    text = take_record(text, &record);
    sum->summary.threads += (uint64_t)record.numbers[THREADS];
    sum->summary.unbalanced += (uint64_t)record.numbers[UNBALANCED];
    sum->summary.too_deep += (uint64_t)record.numbers[TOO_DEEP];
    sum->summary.no_room += (uint64_t)record.numbers[NO_ROOM];
    while (text < end) {
        text = take_record(text, &record);
        while (last->parent && last->calls.depth >= record.numbers[DEPTH])
            last = last->parent;
        last = find_or_add(&sum->index, last, record.name);
        if (!last)
            return MPI_ERR_NO_MEM;
        add_path(last, record.numbers, rank);
    }
    return MPI_SUCCESS;
}

/* After a failure it goes on fetching, or the ranks that are left would wait for ever. */
int wtimep_sum_fetch(const wtime_mpi_clock *clock, struct profile_sum *sum)
{
    int error = MPI_SUCCESS;

    for (int rank = 0; rank < clock->size; rank++) {
        char *text = NULL;
        size_t size = 0;
        FILE *part = open_memstream(&text, &size);

        error = first_error(error, wtimep_mpi_fetch(clock, rank, wtimep_sum_print_part, part));
        if (!part || fclose(part) != 0)
            error = first_error(error, MPI_ERR_NO_MEM);
        if (error == MPI_SUCCESS)
            error = add_part(sum, text, text + size, rank);
        free(text);
    }
    return error;
}

void wtimep_sum_free(struct profile_sum *sum)
{
    while (sum->index) {
        struct path_sum *path = *(struct path_sum **)sum->index;

        tdelete(path, &sum->index, compare_paths);
        free(path);
    }
}
