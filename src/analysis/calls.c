#include "private_config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"

static bool make_room(struct call_table *table, size_t more)
{
    if (table->count + more > table->capacity) {
        const size_t capacity = 2 * table->count + more;
        struct call_row *rows = realloc(table->rows, capacity * sizeof *rows);

        table->is_incomplete |= !rows;
        if (!rows)
            return false;
        table->rows = rows;
        table->capacity = capacity;
    }
    return true;
}

void wtimep_calls_add(struct call_table *table, const char *name, struct call_row row)
{
    snprintf(row.name, sizeof row.name, "%s", name);
    if (make_room(table, 1))
        table->rows[table->count++] = row;
}

static int compare_keys(const void *one, const void *other)
{
    const struct call_row *a = one, *b = other;
    const int by_name = strcmp(a->name, b->name);

    if (a->kind != b->kind)
        return a->kind - b->kind;
    return by_name ? by_name : (a->number > b->number) - (a->number < b->number);
}

/* On a tie, the lowest rank is named, whatever the order of the merges. */
static void add_row(struct call_row *sum, const struct call_row *row)
{
    sum->count += row->count;
    sum->total_ns += row->total_ns;
    sum->wait_ns += row->wait_ns;
    sum->ranks += row->ranks;
    if (row->min_ns < sum->min_ns ||
        (row->min_ns == sum->min_ns && row->min_rank < sum->min_rank)) {
        sum->min_ns = row->min_ns;
        sum->min_rank = row->min_rank;
    }
    if (row->max_ns > sum->max_ns ||
        (row->max_ns == sum->max_ns && row->max_rank < sum->max_rank)) {
        sum->max_ns = row->max_ns;
        sum->max_rank = row->max_rank;
    }
}

static void combine(struct call_table *table)
{
    size_t kept = 0;

    if (table->count)
        qsort(table->rows, table->count, sizeof *table->rows, compare_keys);
    for (size_t i = 0; i < table->count; i++) {
        if (kept && compare_keys(&table->rows[kept - 1], &table->rows[i]) == 0)
            add_row(&table->rows[kept - 1], &table->rows[i]);
        else
            table->rows[kept++] = table->rows[i];
    }
    table->count = kept;
}

void wtimep_calls_close(struct call_table *table, int rank)
{
    combine(table);
    for (size_t i = 0; i < table->count; i++) {
        struct call_row *row = &table->rows[i];

        row->min_ns = row->max_ns = row->total_ns;
        row->min_rank = row->max_rank = rank;
        row->ranks = 1;
    }
}

size_t wtimep_calls_pack(const void *state, void *bytes)
{
    const struct call_table *table = state;
    const size_t size = table->count * sizeof *table->rows;

    if (bytes && size)
        memcpy(bytes, table->rows, size);
    return size;
}

int wtimep_calls_absorb(void *state, const void *bytes, size_t size)
{
    struct call_table *table = state;
    const size_t count = size / sizeof *table->rows;

    if (!make_room(table, count))
        return ENOMEM;
    if (count)
        memcpy(table->rows + table->count, bytes, size);
    table->count += count;
    combine(table);
    return 0;
}

void wtimep_calls_free(struct call_table *table)
{
    free(table->rows);
    *table = (struct call_table){0};
}
