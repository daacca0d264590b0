#include "private_config.h"

#include "paths.h"

static struct tree tree;
static uint32_t forks;

/* By path number. It never moves, so a trace can be read with no lock. The system provides its
 * pages only as they are used. */
static const char **names;
static struct arena names_arena;

const struct path *wtimep_paths_root(void)
{
    return &tree.root;
}

struct process_path *wtimep_paths_child(struct process_path *parent, const char *name,
                                        bool is_wrapped)
{
    const size_t number = tree.map.count;

    if (!names && !(names = wtimep_arena_allocate(&names_arena, MAX_PATHS * sizeof *names)))
        return NULL;

    struct process_path *child =
        (struct process_path *)wtimep_tree_child(&tree, parent ? &parent->path : &tree.root, name,
                                                 is_wrapped, sizeof *child, number < MAX_PATHS);

    if (child && tree.map.count > number) {
        child->number = (uint32_t)number;
        names[number] = child->path.name;
    }
    return child;
}

struct tally *wtimep_paths_ended(struct process_path *path)
{
    if (path->forks != forks)
        path->ended = (struct tally){0};
    path->forks = forks;
    return &path->ended;
}

void wtimep_paths_restart(void)
{
    forks++;
}

const char *wtimep_paths_name(uint32_t number)
{
    return names[number];
}
