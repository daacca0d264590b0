/* On the wire, a header is followed by each path in the order of a walk: its struct region_sum,
 * and then its name with a NUL. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "summary.h"

struct summed_path {
    struct path path;
    struct region_sum sum;
};

struct header {
    wtime_profile_summary totals;
    int64_t ranks;
};

/* Takes the paths of a walk. */
struct adder {
    struct summary *summary;
    struct path *last;
    int rank;
};

static void add_region(struct region_sum *sum, const struct region_sum *part)
{
    if (!sum->ranks) {
        *sum = *part;
        return;
    }
    wtimep_tally_add(&sum->calls, &part->calls);
    sum->self_ns = wtime_span_add((wtime_span){sum->self_ns}, (wtime_span){part->self_ns}).ns;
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

static int add_path(struct adder *adder, const char *name, const struct region_sum *region)
{
    struct path *parent = adder->last;

    while (parent->parent && parent->level > region->depth)
        parent = parent->parent;
    adder->last = wtimep_tree_child(&adder->summary->tree, parent, name, region->is_wrapped,
                                    sizeof(struct summed_path));
    if (!adder->last)
        return ENOMEM;
    add_region(&((struct summed_path *)adder->last)->sum, region);
    return 0;
}

static int add_own_path(const char *name, const struct region_sum *region, void *context)
{
    struct adder *adder = context;
    struct region_sum own = *region;

    own.min_rank = own.max_rank = adder->rank;
    return add_path(adder, name, &own);
}

int wtimep_summary_take(struct summary *summary, int rank)
{
    summary->ranks = 1;
    summary->totals = wtimep_summary_totals(NULL);
    return wtimep_summary_walk(NULL, add_own_path,
                               &(struct adder){summary, &summary->tree.root, rank});
}

int wtimep_summary_merge(struct summary *summary, const struct channel *channel)
{
    return wtimep_channel_reduce(channel, wtimep_summary_take(summary, channel->rank),
                                 wtimep_summary_pack, wtimep_summary_absorb, summary);
}

void wtimep_summary_free(struct summary *summary)
{
    wtimep_arena_free(summary->tree.table.arena);
    *summary = (struct summary){.ranks = 0};
}

struct own_walk {
    summary_visitor *visit;
    void *context;
};

static int visit_own(const wtime_region_stats *stats, void *context)
{
    const struct own_walk *walk = context;
    const struct region_sum region = {.depth = stats->depth,
                                      .is_wrapped =
                                          ((const struct walked_region *)stats)->is_wrapped,
                                      .calls = {(int64_t)stats->count, (int64_t)stats->open,
                                                stats->total.ns, stats->min.ns, stats->max.ns},
                                      .self_ns = stats->self.ns,
                                      .ranks = 1,
                                      .rank_min_ns = stats->total.ns,
                                      .rank_max_ns = stats->total.ns};

    return walk->visit(stats->name, &region, walk->context);
}

int wtimep_summary_walk(const struct summary *summary, summary_visitor *visit, void *context)
{
    int result = 0;

    if (!summary)
        return wtime_profile_walk(visit_own, &(struct own_walk){visit, context});
    for (const struct path *path = &summary->tree.root; !result && (path = wtimep_tree_next(path));)
        result = visit(path->entry.name, &((const struct summed_path *)path)->sum, context);
    return result;
}

wtime_profile_summary wtimep_summary_totals(const struct summary *summary)
{
    wtime_profile_summary totals;

    if (!summary) {
        wtime_profile_summarize(&totals, sizeof totals);
        return totals;
    }
    totals = summary->totals;
    totals.overhead.ns /= summary->ranks ? summary->ranks : 1;
    return totals;
}

/* With NULL bytes, it only counts. */
struct packer {
    char *bytes;
    size_t size;
};

static void put(struct packer *packer, const void *bytes, size_t size)
{
    if (packer->bytes)
        memcpy(packer->bytes + packer->size, bytes, size);
    packer->size += size;
}

static int pack_path(const char *name, const struct region_sum *region, void *packer)
{
    put(packer, region, sizeof *region);
    put(packer, name, strlen(name) + 1);
    return 0;
}

size_t wtimep_summary_pack(const void *state, void *bytes)
{
    const struct summary *summary = state;
    const struct header header = {summary->totals, summary->ranks};
    struct packer packer = {bytes, 0};

    put(&packer, &header, sizeof header);
    wtimep_summary_walk(summary, pack_path, &packer);
    return packer.size;
}

int wtimep_summary_absorb(void *state, const void *bytes, size_t size)
{
    struct summary *summary = state;
    const struct header *header = bytes;
    const char *at = (const char *)(header + 1), *const end = (const char *)bytes + size;
    struct adder adder = {summary, &summary->tree.root, 0};
    int error = 0;

    summary->ranks += header->ranks;
    summary->totals.threads += header->totals.threads;
    summary->totals.unbalanced += header->totals.unbalanced;
    summary->totals.too_deep += header->totals.too_deep;
    summary->totals.no_room += header->totals.no_room;
    summary->totals.dropped += header->totals.dropped;
    summary->totals.overhead.ns += header->totals.overhead.ns;
    while (at < end && !error) {
        struct region_sum region;
        const char *name = at + sizeof region;

        memcpy(&region, at, sizeof region);
        error = add_path(&adder, name, &region);
        at = name + strlen(name) + 1;
    }
    return error;
}
