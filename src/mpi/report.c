/* The profile summed over ranks, as text or JSON. */
#include "private_config.h"

#include "report/filename.h"
#include "report/format.h"
#include "sum.h"

static void put_row(FILE *file, const struct path_sum *path)
{
    const wtime_region_stats *calls = &path->calls;
    const wtime_mpi_stats *totals = &path->of_totals;

    fprintf(file, "%10" PRIu64 " %15s %15s %6d %13s %6d %13s %13s %6d  %*s", calls->count,
            format_seconds(calls->total).text, format_seconds(calls->self).text, path->ranks,
            format_seconds(totals->min).text, totals->min_rank, format_seconds(totals->mean).text,
            format_seconds(totals->max).text, totals->max_rank, 2 * calls->depth, "");
    put_text(file, calls->name);
    if (calls->open)
        fprintf(file, " (%" PRIu64 " still open)", calls->open);
    putc('\n', file);
}

static void put_table(FILE *file, const struct profile_sum *sum, int ranks)
{
    const wtime_profile_summary *summary = &sum->summary;

    fprintf(file, "%10s %15s %15s %6s %13s %6s %13s %13s %6s  %s\n", "count", "total s", "self s",
            "ranks", "rank min s", "at", "rank mean s", "rank max s", "at", "region");
    for (const struct path_sum *path = next_path(&sum->root); path; path = next_path(path))
        put_row(file, path);
    fprintf(file, "ranks: %d\nthreads: %" PRIu64 "\n", ranks, summary->threads);
    if (summary->unbalanced)
        fprintf(file, "unbalanced begins and ends: %" PRIu64 "\n", summary->unbalanced);
    if (summary->too_deep || summary->no_room)
        fprintf(file, "calls not timed: %" PRIu64 "\n", summary->too_deep + summary->no_room);
}

/* The recursion ends at WTIME_REGION_MAX_DEPTH. */
static void put_children(FILE *file, const struct path_sum *parent)
{
    putc('[', file);
    for (const struct path_sum *path = parent->first_child; path; path = path->next_sibling) {
        const wtime_region_stats *calls = &path->calls;
        const wtime_mpi_stats *totals = &path->of_totals;

        fprintf(file, "\n%*s{\"name\":", calls->depth + 1, "");
        put_json_string(file, calls->name);
        fprintf(file,
                ",\"count\":%" PRIu64 ",\"open\":%" PRIu64 ",\"total_ns\":%" PRId64
                ",\"self_ns\":%" PRId64 ",\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64
                ",\"max_ns\":%" PRId64 ",\"ranks\":%d,\"rank_total\":{\"min_ns\":%" PRId64
                ",\"mean_ns\":%" PRId64 ",\"max_ns\":%" PRId64
                ",\"min_rank\":%d,\"max_rank\":%d},\"children\":",
                calls->count, calls->open, calls->total.ns, calls->self.ns, calls->min.ns,
                calls->mean.ns, calls->max.ns, path->ranks, totals->min.ns, totals->mean.ns,
                totals->max.ns, totals->min_rank, totals->max_rank);
        put_children(file, path);
        fputs(path->next_sibling ? "}," : "}", file);
    }
    putc(']', file);
}

static void put_json(FILE *file, const struct profile_sum *sum, int ranks)
{
    const wtime_profile_summary *summary = &sum->summary;

    fputs("{\"regions\":", file);
    put_children(file, &sum->root);
    fprintf(file,
            ",\n\"ranks\":%d,\"threads\":%" PRIu64 ",\"unbalanced\":%" PRIu64
            ",\"too_deep\":%" PRIu64 ",\"no_room\":%" PRIu64 "}\n",
            ranks, summary->threads, summary->unbalanced, summary->too_deep, summary->no_room);
}

static int print_report(const wtime_mpi_clock *clock, FILE *file, const char *path)
{
    struct profile_sum sum = {.index = NULL};
    const int error = wtimep_sum_fetch(clock, &sum);

    if (error == MPI_SUCCESS)
        (filename_is_json(path) ? put_json : put_table)(file, &sum, clock->size);
    wtimep_sum_free(&sum);
    return error;
}

int wtime_mpi_profile_write(wtime_mpi_clock *clock, const char *path)
{
    return wtimep_mpi_write(clock, path, print_report, wtimep_sum_print_part);
}
