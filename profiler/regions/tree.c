#include "private_config.h"

#include "tree.h"

struct path *wtimep_tree_child(struct tree *tree, struct path *parent, const char *name,
                               bool is_wrapped, size_t size, bool may_add)
{
    struct path *path = wtimep_map_named(&tree->map, &tree->arena, parent_key(parent, is_wrapped),
                                         name, size, may_add);

    if (path && !path->parent) {
        path->name = (char *)path + size;
        path->parent = parent;
        path->level = parent->level + 1;
        path->is_wrapped = is_wrapped;
        *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = path;
        parent->last_child = path;
    }
    return path;
}

struct path *wtimep_tree_next(const struct path *path)
{
    if (path->first_child)
        return path->first_child;
    while (path->parent && !path->sibling)
        path = path->parent;
    return path->sibling;
}

void wtimep_tally_add(struct tally *sum, const struct tally *part)
{
    if (!part->count)
        return;
    if (!sum->count || part->min_ns < sum->min_ns)
        sum->min_ns = part->min_ns;
    if (part->max_ns > sum->max_ns)
        sum->max_ns = part->max_ns;
    sum->count = saturated_sum(sum->count, part->count);
    sum->open = saturated_sum(sum->open, part->open);
    sum->total_ns = saturated_sum(sum->total_ns, part->total_ns);
}
