/* In the flat form, struct summary_totals is followed by each path in the order of a walk: its
 * struct region_sum, and then its name with a NUL. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "summary.h"

struct summed_path {
    struct path path;
    struct region_sum sum;
};

/* Takes the paths of a walk. */
struct adder {
    struct summary *summary;
    struct path *last;
};

struct summary_totals wtimep_summary_totals(const struct summary *summary)
{
    wtime_profile_summary own;

    if (summary)
        return summary->totals;
    wtime_profile_summarize(&own, sizeof own);
    return (struct summary_totals){(int64_t)own.threads,
                                   (int64_t)own.unbalanced,
                                   (int64_t)own.too_deep,
                                   (int64_t)own.no_room,
                                   (int64_t)own.dropped,
                                   own.overhead.ns,
                                   1};
}

static void add_totals(struct summary_totals *sum, struct summary_totals part)
{
    sum->threads = saturated_sum(sum->threads, part.threads);
    sum->unbalanced = saturated_sum(sum->unbalanced, part.unbalanced);
    sum->too_deep = saturated_sum(sum->too_deep, part.too_deep);
    sum->no_room = saturated_sum(sum->no_room, part.no_room);
    sum->dropped = saturated_sum(sum->dropped, part.dropped);
    sum->overhead_ns = saturated_sum(sum->overhead_ns, part.overhead_ns);
    sum->ranks += part.ranks;
}

static void add_region(struct region_sum *sum, const struct region_sum *part)
{
    if (!sum->ranks) {
        *sum = *part;
        return;
    }
    wtimep_tally_add(&sum->calls, &part->calls);
    sum->self_ns = saturated_sum(sum->self_ns, part->self_ns);
    sum->ranks += part->ranks;
    if (part->rank_min_ns < sum->rank_min_ns) {
        sum->rank_min_ns = part->rank_min_ns;
        sum->min_rank = part->min_rank;
    }
    if (part->rank_max_ns > sum->rank_max_ns) {
        sum->rank_max_ns = part->rank_max_ns;
        sum->max_rank = part->max_rank;
    }
}

static int add_path(const char *name, const struct region_sum *region, void *context)
{
    struct adder *adder = context;
    struct path *parent = adder->last;

    while (parent->parent && parent->level > region->depth)
        parent = parent->parent;
    adder->last = wtimep_tree_child(&adder->summary->tree, parent, name, region->is_wrapped,
                                    sizeof(struct summed_path), true);
    if (!adder->last)
        return ENOMEM;
    add_region(&((struct summed_path *)adder->last)->sum, region);
    return 0;
}

void wtimep_summary_free(struct summary *summary)
{
    wtimep_arena_free(summary->tree.arena);
    *summary = (struct summary){.totals = {0}};
}

static struct region_sum sum_of_one_rank(struct tally calls, int64_t self_ns, int rank)
{
    return (struct region_sum){.calls = calls,
                               .self_ns = self_ns,
                               .ranks = 1,
                               .rank_min_ns = calls.total_ns,
                               .rank_max_ns = calls.total_ns,
                               .min_rank = rank,
                               .max_rank = rank};
}

struct own_walk {
    summary_visitor *visit;
    void *context;
    int rank;
};

static int visit_own(const wtime_region_stats *stats, void *context)
{
    const struct own_walk *walk = context;
    const struct tally calls = {(int64_t)stats->count, (int64_t)stats->open, stats->total.ns,
                                stats->min.ns, stats->max.ns};
    struct region_sum region = sum_of_one_rank(calls, stats->self.ns, walk->rank);

    region.depth = stats->depth;
    region.is_wrapped = ((const struct walked_region *)stats)->is_wrapped;
    return walk->visit(stats->name, &region, walk->context);
}

int wtimep_summary_walk(const struct summary *summary, int rank, summary_visitor *visit,
                        void *context)
{
    int result = 0;

    if (!summary)
        return wtime_profile_walk(visit_own, &(struct own_walk){visit, context, rank});
    for (const struct path *path = &summary->tree.root; !result && (path = wtimep_tree_next(path));)
        result = visit(path->name, &((const struct summed_path *)path)->sum, context);
    return result;
}

int wtimep_summary_add(struct summary *summary, const struct summary *part, int rank)
{
    add_totals(&summary->totals, wtimep_summary_totals(part));
    return wtimep_summary_walk(part, rank, add_path, &(struct adder){summary, &summary->tree.root});
}

int wtimep_summary_add_calls(struct summary *summary, int rank, const char *name,
                             const struct tally *calls)
{
    if (calls->count <= 0)
        return 0;

    struct summed_path *path = (struct summed_path *)wtimep_tree_child(
        &summary->tree, &summary->tree.root, name, true, sizeof *path, true);

    if (!path)
        return ENOMEM;
    wtimep_tally_add(&path->sum.calls, calls);
    path->sum = sum_of_one_rank(path->sum.calls, path->sum.calls.total_ns, rank);
    path->sum.is_wrapped = true;
    return 0;
}

static int flatten_path(const char *name, const struct region_sum *region, void *printer)
{
    wtimep_print_bytes(printer, region, sizeof *region);
    wtimep_print_bytes(printer, name, strlen(name) + 1);
    return 0;
}

void wtimep_summary_flatten(const struct summary *summary, int rank, struct printer *printer)
{
    const struct summary_totals header = wtimep_summary_totals(summary);

    wtimep_print_bytes(printer, &header, sizeof header);
    wtimep_summary_walk(summary, rank, flatten_path, printer);
}

/* Returns EINVAL if a path is cut short. */
static int walk_flat(const void *bytes, size_t size, summary_visitor *visit, void *context)
{
    const char *at = (const char *)bytes + sizeof(struct summary_totals),
               *end = (const char *)bytes + size;
    int result = 0;

    while (at < end && !result) {
        struct region_sum region;

        if ((size_t)(end - at) <= sizeof region || end[-1])
            return EINVAL;
        memcpy(&region, at, sizeof region);
        at += sizeof region;
        result = visit(at, &region, context);
        at += strlen(at) + 1;
    }
    return result;
}

static int check_path(const char *name, const struct region_sum *region, void *context)
{
    int64_t *last_depth = context;
    const bool is_valid = region->depth >= 0 && region->depth <= *last_depth + 1 &&
                          region->depth < WTIME_REGION_MAX_DEPTH && region->calls.count > 0 &&
                          region->ranks == 1;

    (void)name;
    *last_depth = region->depth;
    return is_valid ? 0 : EINVAL;
}

bool wtimep_summary_is_valid(const void *bytes, size_t size)
{
    const struct summary_totals *header = bytes;

    return size >= sizeof *header && header->ranks == 1 &&
           walk_flat(bytes, size, check_path, &(int64_t){-1}) == 0;
}

int wtimep_summary_absorb(void *state, const void *bytes, size_t size)
{
    struct summary *summary = state;

    add_totals(&summary->totals, *(const struct summary_totals *)bytes);
    return walk_flat(bytes, size, add_path, &(struct adder){summary, &summary->tree.root});
}

static int drain_to_buffer(void *buffer, const char *bytes, size_t size)
{
    return wtimep_buffer_add(buffer, bytes, size) ? 0 : ENOMEM;
}

static void pack(const void *summary, struct buffer *buffer)
{
    char text[4 * PRINTER_ROOM];
    struct printer printer = printer_over(text, sizeof text, drain_to_buffer, buffer);

    wtimep_summary_flatten(summary, 0, &printer);
    wtimep_printer_flush(&printer);
}

int wtimep_summary_merge(struct summary *summary, const struct channel *channel, int error)
{
    return wtimep_channel_reduce(channel, error, pack, wtimep_summary_absorb, summary);
}
