#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "finding.h"

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The rows are sorted by host, so each host's are together. */
static void add_rank(struct finding *finding, const struct call_row *row)
{
    finding->hosts += finding->ranks == 0 || strcmp(row->name, row[-1].name) != 0;
    finding->ranks++;
    finding->wall_ns = larger(finding->wall_ns, row->total_ns);
    finding->bound_ns = larger(finding->bound_ns, row->bound_ns);
    finding->rank_time_ns += row->total_ns;
}

static void add_function(struct finding *finding, const struct call_table *table,
                         const struct call_row *calls)
{
    struct function function = {
        .calls = calls, .unsplit_ns = calls->total_ns, .last_rank = NO_RANK};
    int64_t most_ns = 0;

    for (const struct call_row *row = calls; row < table->rows + table->count; row++) {
        if (row == calls || strcmp(row->name, calls->name) != 0)
            continue;
        if (row->kind == ROW_SIZE) {
            function.sizes = function.size_count++ ? function.sizes : row;
            function.wait_ns += row->wait_ns;
            function.unsplit_ns -= row->total_ns;
        } else if (row->wait_ns > most_ns) {
            most_ns = row->wait_ns;
            function.last_rank = row->number;
        }
    }
    function.unsplit_ns = larger(function.unsplit_ns, 0);
    finding->unsplit_ns += function.unsplit_ns;
    finding->mpi_ns += calls->total_ns;
    finding->wait_ns += function.wait_ns;
    finding->functions[finding->function_count++] = function;
}

static int longest_first(const void *one, const void *other)
{
    const struct call_row *a = ((const struct function *)one)->calls;
    const struct call_row *b = ((const struct function *)other)->calls;

    return a->total_ns == b->total_ns  ? strcmp(a->name, b->name)
           : a->total_ns < b->total_ns ? 1
                                       : -1;
}

/* Keeps the list in order, and lets the least fall off its end. */
static void offer_late_rank(struct finding *finding, struct late_rank candidate)
{
    size_t at = finding->late_count;

    finding->late_count += at < MAX_LATE_RANKS;
    for (; at > 0 && finding->late[at - 1].wait_ns < candidate.wait_ns; at--)
        if (at < MAX_LATE_RANKS)
            finding->late[at] = finding->late[at - 1];
    if (at < MAX_LATE_RANKS)
        finding->late[at] = candidate;
}

static int by_rank(const void *one, const void *other)
{
    const struct call_row *a = one, *b = other;

    return a->number == b->number ? strcmp(a->name, b->name) : a->number < b->number ? -1 : 1;
}

/* Reorders the rows of blame, which are the last of the table, so that each rank's are together. */
static void find_late_ranks(struct finding *finding, struct call_row *row, struct call_row *end)
{
    qsort(row, (size_t)(end - row), sizeof *row, by_rank);
    while (row < end) {
        struct late_rank late = {.rank = row->number};

        for (int64_t most_ns = 0; row < end && row->number == late.rank; row++) {
            late.function = row->wait_ns > most_ns ? row->name : late.function;
            most_ns = larger(most_ns, row->wait_ns);
            late.wait_ns += row->wait_ns;
        }
        finding->blamed_ns += late.wait_ns;
        offer_late_rank(finding, late);
    }
}

void wtimep_finding_make(struct finding *finding, struct call_table *table)
{
    size_t at = 0;

    memset(finding, 0, sizeof *finding);
    for (; at < table->count && table->rows[at].kind != ROW_BLAME; at++) {
        if (table->rows[at].kind == ROW_RANK)
            add_rank(finding, &table->rows[at]);
        else if (table->rows[at].kind == ROW_CALL && finding->function_count < MAX_FUNCTIONS)
            add_function(finding, table, &table->rows[at]);
    }
    qsort(finding->functions, finding->function_count, sizeof(struct function), longest_first);
    if (at < table->count)
        find_late_ranks(finding, table->rows + at, table->rows + table->count);
    for (int i = 0; i < finding->ranks; i++)
        for (size_t late = 0; late < finding->late_count; late++)
            if (finding->late[late].rank == table->rows[i].number)
                finding->late[late].host = table->rows[i].name;
}
