#include "private_config.h"

#include "paths.h"

enum { NAMES_PER_PAGE = 1000 };

static struct tree tree;
static uint32_t forks;

/* By path number. Pages never move, so a trace can be read with no lock and no allocation. */
static const char **names[MAX_PATHS / NAMES_PER_PAGE];

const struct path *wtimep_paths_root(void)
{
    return &tree.root;
}

static bool has_room(size_t number)
{
    if (number == MAX_PATHS)
        return false;

    const char ***page = &names[number / NAMES_PER_PAGE];

    return *page ||
           (*page = wtimep_arena_allocate(&tree.table.arena, NAMES_PER_PAGE * sizeof **page));
}

struct process_path *wtimep_paths_child(struct process_path *parent, const char *name,
                                        bool is_wrapped)
{
    const size_t number = tree.table.count;
    struct process_path *child =
        (struct process_path *)wtimep_tree_child(&tree, parent ? &parent->path : &tree.root, name,
                                                 is_wrapped, has_room(number) ? sizeof *child : 0);

    if (child && tree.table.count > number) {
        child->number = (uint32_t)number;
        names[number / NAMES_PER_PAGE][number % NAMES_PER_PAGE] = child->path.entry.name;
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
    return names[number / NAMES_PER_PAGE][number % NAMES_PER_PAGE];
}
