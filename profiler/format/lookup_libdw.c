/* Looks sites up with elfutils' libdw. That library is opened here, when a report is printed, so
 * that no rank has it loaded while the program runs, and wtime works where it is not installed. */
#include "private_config.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "demangle.h"
#include "lookup.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_build_id_find_debuginfo) \
    X(dwfl_module_addrinfo) X(dwfl_module_nextcu) X(dwarf_haspc) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_tag) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) \
    X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_getsrcfiles) X(dwarf_filesrc)
/* clang-format on */

/* Debug information that is nested deeper than this is damaged, and must not use up the stack. */
enum { MAX_DEPTH = 256 };

struct libdw {
#define DECLARE(name) __typeof__(name) *(name);
    LIBDW_FUNCTIONS(DECLARE)
};

/* The strings belong to libdw. */
struct search {
    const struct libdw *dw;
    Dwarf_Die *unit;
    Dwarf_Addr address;
    const char *symbol, *file;
    int line;
};

static bool find_functions(struct libdw *dw, void *library)
{
    bool has_all = true;

#define FIND(name) has_all &= (*(void **)&dw->name = dlsym(library, #name)) != NULL;
    LIBDW_FUNCTIONS(FIND)
    return has_all;
}

static const char *text_of(const struct libdw *dw, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dw->dwarf_formstring(dw->dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(const struct libdw *dw, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dw->dwarf_formudata(dw->dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static void move_to_caller(struct search *search, Dwarf_Die *inlined)
{
    const struct libdw *dw = search->dw;
    Dwarf_Files *files;

    if (dw->dwarf_getsrcfiles(search->unit, &files, NULL) != 0)
        return;
    search->file =
        dw->dwarf_filesrc(files, (size_t)number_of(dw, inlined, DW_AT_call_file), NULL, NULL);
    search->line = (int)number_of(dw, inlined, DW_AT_call_line);
}

/* Takes the name of a function that holds the address. Returns false if it belongs to MPI's C++
 * bindings, which are inlined from its headers; the site is then the place that calls it. */
static bool enter_function(struct search *search, Dwarf_Die *die, bool is_inlined)
{
    const char *linked = text_of(search->dw, die, DW_AT_linkage_name),
               *plain = text_of(search->dw, die, DW_AT_name);

    if (is_inlined && wtimep_is_in_mpi_namespace(linked)) {
        move_to_caller(search, die);
        return false;
    }
    /* Only a mangled name has the class and namespace. In Fortran the plain name is the better. */
    if (wtimep_is_mangled(linked))
        search->symbol = linked;
    else if (plain && (is_inlined || !wtimep_is_mangled(search->symbol)))
        search->symbol = plain;
    return true;
}

/* Visits the functions that hold the address, from the outermost in. Every entry is searched,
 * since a lambda or a contained Fortran procedure lies outside the addresses of its parent. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static void search_children(struct search *search, Dwarf_Die *parent, int depth)
{
    const struct libdw *dw = search->dw;
    Dwarf_Die die;

    if (depth > MAX_DEPTH || dw->dwarf_child(parent, &die) != 0)
        return;
    do {
        const int tag = dw->dwarf_tag(&die);
        const bool is_inlined = tag == DW_TAG_inlined_subroutine;

        if ((!is_inlined && tag != DW_TAG_subprogram) ||
            dw->dwarf_haspc(&die, search->address) != 1 || enter_function(search, &die, is_inlined))
            search_children(search, &die, depth + 1);
    } while (dw->dwarf_siblingof(&die, &die) == 0);
}

static struct search search_module(const struct libdw *dw, Dwfl_Module *module, uint64_t offset)
{
    struct search search = {.dw = dw};
    GElf_Off inside;
    GElf_Sym symbol;
    Dwarf_Addr bias;
    const char *name = dw->dwfl_module_addrinfo(module, offset, &inside, &symbol, NULL, NULL, NULL);

    /* In a stripped object, the nearest symbol may be that of some other function. */
    search.symbol = name && inside < symbol.st_size ? name : NULL;
    /* libdw's own search for the unit needs .debug_aranges, which clang does not write. */
    do
        search.unit = dw->dwfl_module_nextcu(module, search.unit, &bias);
    while (search.unit && dw->dwarf_haspc(search.unit, offset - bias) != 1);
    if (!search.unit)
        return search;
    search.address = offset - bias;

    Dwarf_Line *line = dw->dwarf_getsrc_die(search.unit, search.address);

    if (line && dw->dwarf_lineno(line, &search.line) == 0)
        search.file = dw->dwarf_linesrc(line, NULL, NULL);
    search_children(&search, search.unit, 0);
    return search;
}

static const char *keep(const char *text, struct arena *arena)
{
    char *copy = text ? wtimep_arena_allocate(arena, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static void fill_in(struct site_finding *site, struct search found, struct arena *arena)
{
    char *readable = wtimep_demangle(found.symbol);

    site->symbol = keep(readable ? readable : found.symbol, arena);
    site->file = found.line > 0 ? keep(found.file, arena) : NULL;
    site->line = site->file ? found.line : 0;
    free(readable);
}

static bool share_object(const struct site_finding *a, const struct site_finding *b)
{
    return a->object && b->object && strcmp(a->object, b->object) == 0;
}

/* Looks up the first site, and the others in its object. Closes `descriptor`. */
static void read_object(const struct libdw *dw, int descriptor, struct site_finding *sites,
                        size_t count, struct arena *arena)
{
    /* This finds separate debug files on the local disk. The standard one also asks debuginfod. */
    const Dwfl_Callbacks callbacks = {.find_debuginfo = dw->dwfl_build_id_find_debuginfo};
    Dwfl *session = dw->dwfl_begin(&callbacks);
    Dwfl_Module *module = dw->dwfl_report_elf(session, "", sites->object, descriptor, 0, true);

    if (!module)
        close(descriptor);
    else if (dw->dwfl_report_end(session, NULL, NULL) == 0)
        for (size_t i = 0; i < count; i++)
            if (share_object(&sites[i], sites))
                fill_in(&sites[i], search_module(dw, module, sites[i].offset), arena);
    dw->dwfl_end(session);
}

static const char *read_objects(const struct libdw *dw, struct site_finding *sites, size_t count,
                                int64_t newest_s, struct arena *arena)
{
    const char *note = NULL;

    for (size_t i = 0; i < count; i++) {
        struct stat status;
        size_t first = 0;

        while (first < i && !share_object(&sites[first], &sites[i]))
            first++;
        if (first < i || !sites[i].object)
            continue;
        /* The name may come from a damaged record, and to open a pipe or a device could block. */
        if (stat(sites[i].object, &status) != 0 || !S_ISREG(status.st_mode)) {
            note = "Some call sites have no lines, since their program or library is not here.";
        } else if (status.st_mtime > newest_s) {
            note = "Some call sites have no lines, since their program or library has changed.";
        } else {
            const int descriptor = open(sites[i].object, O_RDONLY | O_CLOEXEC);

            if (descriptor >= 0)
                read_object(dw, descriptor, &sites[i], count - i, arena);
        }
    }
    return note;
}

const char *wtimep_look_up(struct site_finding *sites, size_t count, int64_t newest_s,
                           struct arena *arena)
{
    const char *note = "Call sites have no names and lines, since libdw.so.1 is not installed.";
    struct libdw dw;

    while (count && !sites->object)
        sites++, count--;
    if (!count)
        return NULL;

    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);

    if (library && find_functions(&dw, library))
        note = read_objects(&dw, sites, count, newest_s, arena);
    if (library)
        dlclose(library);
    return note;
}
