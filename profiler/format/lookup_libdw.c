/* Looks sites up with elfutils' libdw. That library is opened here, when a report is printed, so
 * that no rank has it loaded while the program runs, and wtime works where it is not installed. */
#include "private_config.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/sites.h"
#include "demangle.h"
#include "findings.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_module) X(dwfl_report_end) \
    X(dwfl_build_id_find_debuginfo) X(dwfl_standard_find_debuginfo) X(dwfl_module_getelf) \
    X(dwfl_module_addrinfo) X(dwfl_module_nextcu) X(dwarf_ranges) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_tag) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) \
    X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_getsrcfiles) X(dwarf_filesrc) \
    X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) X(elf_getdata_rawchunk) X(elf_nextscn) \
    X(gelf_getphdr) X(gelf_getshdr) X(dwarf_formaddr) X(dwarf_formref_die)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    LIBDW_FUNCTIONS(DECLARE)
} dw;

/* Debug information that is nested deeper than this is damaged, and must not use up the stack. */
enum { MAX_DEPTH = 256 };

/* The strings belong to libdw. */
struct place {
    const char *symbol, *file;
    int line;
};

struct search {
    Dwarf_Die *unit;
    Dwarf_Addr address;
    struct place place;
    struct place inlined_at; /* where the innermost function was inlined, if it was */
    const char *callee;      /* the function that is called at the address, if that is known */
    bool is_main; /* the innermost function is a Fortran program, which only the compiler calls */
};

static bool find_functions(void *library)
{
    bool has_all = true;

#define FIND(name) has_all &= (*(void **)&dw.name = dlsym(library, #name)) != NULL;
    LIBDW_FUNCTIONS(FIND)
    return has_all;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dw.dwarf_formstring(dw.dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dw.dwarf_formudata(dw.dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

/* The linker leaves the debug information of code that it discards at address 0 or 1, from where it
 * can reach over live code. */
enum { IN_LIVE_CODE = 1, IN_DISCARDED_CODE = 2 };

static int coverage(Dwarf_Die *die, Dwarf_Addr address)
{
    Dwarf_Addr base, begin, end;
    int found = 0;

    for (ptrdiff_t next = 0; (next = dw.dwarf_ranges(die, next, &base, &begin, &end)) > 0;)
        if (begin <= address && address < end)
            found |= begin > 1 ? IN_LIVE_CODE : IN_DISCARDED_CODE;
    return found;
}

static struct place call_of(const struct search *search, Dwarf_Die *inlined)
{
    const size_t file = (size_t)number_of(inlined, DW_AT_call_file);
    Dwarf_Files *files = NULL;

    dw.dwarf_getsrcfiles(search->unit, &files, NULL);
    return (struct place){search->place.symbol, dw.dwarf_filesrc(files, file, NULL, NULL),
                          (int)number_of(inlined, DW_AT_call_line)};
}

/* Takes the name of a function that holds the address. Returns false if it belongs to MPI's C++
 * bindings, which are inlined from its headers; the site is then the place that calls it. */
static bool enter_function(struct search *search, Dwarf_Die *die, bool is_inlined)
{
    const char *linked = text_of(die, DW_AT_linkage_name), *plain = text_of(die, DW_AT_name);

    if (is_inlined && wtimep_is_in_mpi_namespace(linked)) {
        search->place = call_of(search, die);
        return false;
    }
    search->is_main = dw.dwarf_attr_integrate(die, DW_AT_main_subprogram, &(Dwarf_Attribute){0});
    if (is_inlined && !search->is_main)
        search->inlined_at = call_of(search, die);
    /* Only a mangled name has the class and namespace. In Fortran the plain name is the better. */
    if (wtimep_is_mangled(linked))
        search->place.symbol = linked;
    else if (plain && (is_inlined || !wtimep_is_mangled(search->place.symbol)))
        search->place.symbol = plain;
    return true;
}

/* Compilers describe calls only when they optimize. */
static void note_callee(struct search *search, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr end;
    Dwarf_Die callee;

    if (dw.dwarf_formaddr(dw.dwarf_attr_integrate(call, DW_AT_call_return_pc, &attribute), &end) ==
            0 &&
        end == search->address + 1 &&
        dw.dwarf_formref_die(dw.dwarf_attr_integrate(call, DW_AT_call_origin, &attribute), &callee))
        search->callee = text_of(&callee, DW_AT_name);
}

/* Visits the functions that hold the address, from the outermost in. Every entry is searched,
 * since a lambda or a contained Fortran procedure lies outside the addresses of its parent. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static void search_children(struct search *search, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;

    if (depth > MAX_DEPTH || dw.dwarf_child(parent, &die) != 0)
        return;
    do {
        const int tag = dw.dwarf_tag(&die);
        const bool is_inlined = tag == DW_TAG_inlined_subroutine;
        const int found =
            is_inlined || tag == DW_TAG_subprogram ? coverage(&die, search->address) : 0;

        if (tag == DW_TAG_call_site)
            note_callee(search, &die);
        if (!found || (found == IN_LIVE_CODE && enter_function(search, &die, is_inlined)))
            search_children(search, &die, depth + 1);
    } while (dw.dwarf_siblingof(&die, &die) == 0);
}

/* Why an object has no debug information for some of its code. */
static const char *why_no_unit(Elf *elf)
{
    GElf_Word checksum;
    GElf_Shdr header;

    if (dw.dwelf_elf_gnu_debuglink(elf, &checksum))
        return "its separate debug file was not found";
    for (Elf_Scn *section = NULL; (section = dw.elf_nextscn(elf, section));)
        if (dw.gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return "that code was built without -g";
    return "it is stripped";
}

/* Returns NULL, or why there is no line. */
static const char *search_module(struct search *search, Dwfl_Module *module, uint64_t offset)
{
    GElf_Off inside;
    GElf_Sym symbol;
    Dwarf_Addr bias;
    const char *name = dw.dwfl_module_addrinfo(module, offset, &inside, &symbol, NULL, NULL, NULL);

    /* In a stripped object, the nearest symbol may be that of some other function. */
    search->place.symbol = name && inside < symbol.st_size ? name : NULL;
    /* libdw's own search for the unit needs .debug_aranges, which clang does not write. */
    do
        search->unit = dw.dwfl_module_nextcu(module, search->unit, &bias);
    while (search->unit && !(coverage(search->unit, offset - bias) & IN_LIVE_CODE));
    if (!search->unit)
        return why_no_unit(dw.dwfl_module_getelf(module, &bias));
    search->address = offset - bias;

    /* libdw sorts a unit's lines by address, and so mixes those of live and of discarded code. */
    const bool is_mixed = coverage(search->unit, search->address) & IN_DISCARDED_CODE;
    Dwarf_Line *line = is_mixed ? NULL : dw.dwarf_getsrc_die(search->unit, search->address);

    if (line && dw.dwarf_lineno(line, &search->place.line) == 0)
        search->place.file = dw.dwarf_linesrc(line, NULL, NULL);
    search_children(search, search->unit, 0);
    return is_mixed ? "the lines of code that the linker discarded lie over them" : NULL;
}

static void fill_in(struct site_finding *site, struct place found, struct arena *arena)
{
    char *readable = wtimep_demangle(found.symbol);

    site->symbol = wtimep_keep_name(readable ? readable : found.symbol, arena);
    site->file = found.line > 0 ? wtimep_keep_name(found.file, arena) : NULL;
    site->line = site->file ? found.line : 0;
    free(readable);
}

/* Whether this is the file that ran. */
static bool has_fingerprint(Dwfl_Module *module, uint64_t offset, uint64_t fingerprint)
{
    const size_t size = fingerprint_code_size(offset);
    const void *id;
    Dwarf_Addr bias;
    GElf_Phdr segment;
    Elf *elf = dw.dwfl_module_getelf(module, &bias);
    const ssize_t id_size = dw.dwelf_elf_gnu_build_id(elf, &id);
    const uint64_t hash = id_size > 0 ? add_to_fingerprint(0, id, (size_t)id_size) : 0;

    if (fingerprint == hash)
        return true;
    for (int i = 0; dw.gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_filesz)
            continue;

        const uint64_t first = segment.p_offset + (offset - segment.p_vaddr) + 1 - size;
        const Elf_Data *code = dw.elf_getdata_rawchunk(elf, (int64_t)first, size, ELF_T_BYTE);

        return code && fingerprint == add_to_fingerprint(hash, code->d_buf, size);
    }
    return false;
}

/* Finds a separate debug file by the build ID, or else by the name and checksum in .gnu_debuglink.
 * libdwfl's search by name ends by asking debuginfod servers for the module's build ID. So that
 * search is given a blank module, for which there is nothing to ask. */
static int find_local_debug_file(Dwfl_Module *module, void **data, const char *name,
                                 Dwarf_Addr base, const char *path, const char *link,
                                 GElf_Word checksum, char **found)
{
    static const Dwfl_Callbacks none;
    int descriptor =
        dw.dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);

    if (descriptor < 0 && link && checksum) {
        Dwfl *session = dw.dwfl_begin(&none);
        Dwfl_Module *blank = session ? dw.dwfl_report_module(session, name, 0, 0) : NULL;

        descriptor =
            dw.dwfl_standard_find_debuginfo(blank, data, name, base, path, link, checksum, found);
        dw.dwfl_end(session);
    }
    return descriptor;
}

/* An object that has been opened. */
struct object {
    struct object *next;
    const char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file is not here, or cannot be read */
    bool is_newer_than_job;
};

/* NULL if memory ran out. The path may come from a damaged record, and to open a pipe or a device
 * could block. */
static struct object *open_object(struct findings *job, struct object **list, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debug_file};
    struct stat status;

    for (; *list; list = &(*list)->next)
        if (strcmp((*list)->path, path) == 0)
            return *list;

    struct object *object = *list = wtimep_arena_allocate(&job->arena, sizeof *object);

    if (!object)
        return NULL;
    object->path = path;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (object->session = dw.dwfl_begin(&callbacks))) {
        object->module = dw.dwfl_report_elf(object->session, "", path, -1, 0, true);
        object->is_newer_than_job = status.st_mtime > job->date_s;
        dw.dwfl_report_end(object->session, NULL, NULL);
    }
    return object;
}

/* Returns where the site was inlined. */
static struct place look_up_place(struct findings *job, struct object **list,
                                  struct site_finding *site)
{
    const struct object *object =
        site && site->object ? open_object(job, list, site->object) : NULL;
    struct search search = {0};

    if (!object)
        return search.inlined_at;
    if (!object->module)
        site->problem = "it is not here, or cannot be read";
    else if (site->fingerprint ? !has_fingerprint(object->module, site->offset, site->fingerprint)
                               : object->is_newer_than_job)
        site->problem = "it has changed since the job began";
    else
        site->problem = search_module(&search, object->module, site->offset);
    fill_in(site, search.place, &job->arena);
    if (search.is_main)
        site->caller = NULL;
    if (!site->function)
        site->function = wtimep_keep_name(search.callee, &job->arena);
    return search.inlined_at;
}

/* A function that was inlined in a library is not the program's, so there the caller stays. */
static void look_up_site(struct findings *job, struct object **list, struct site_finding *site)
{
    const struct place inlined_at = look_up_place(job, list, site);
    struct site_finding *caller = site->caller;

    if (!inlined_at.line ||
        (caller && (!caller->object || strcmp(caller->object, site->object) != 0))) {
        look_up_place(job, list, caller);
    } else if ((site->caller = wtimep_arena_allocate(&job->arena, sizeof *caller))) {
        *site->caller = (struct site_finding){.object = site->object, .offset = site->offset};
        fill_in(site->caller, inlined_at, &job->arena);
    }
}

void wtimep_look_up(struct findings *job)
{
    struct object *list = NULL;

    if (!job->site_count && !job->open_call_count)
        return;

    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);

    if (!library || !find_functions(library)) {
        job->lookup_note = "Call sites have no names and lines, since libdw.so.1 is not installed.";
    } else {
        for (size_t i = 0; i < job->site_count; i++)
            look_up_site(job, &list, &job->sites[i]);
        for (size_t i = 0; i < job->late_count && i < MAX_LATE_RANKS; i++)
            if (job->late[i].site)
                look_up_site(job, &list, job->late[i].site);
        for (size_t i = 0; i < job->open_call_count; i++)
            if (job->open_calls[i].is_first_at_site)
                look_up_site(job, &list, job->open_calls[i].site);
    }
    for (; list; list = list->next)
        dw.dwfl_end(list->session);
    if (library)
        dlclose(library);
}
