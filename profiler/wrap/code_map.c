#include "private_config.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "code_map.h"

enum { MAX_SEGMENTS = 2048, NAME_BYTES = 1 << 18 };

/* Each count is published after its elements. */
static struct segment segments[MAX_SEGMENTS];
static char names[NAME_BYTES];
static atomic_uint segment_count, name_bytes = 1;

uint32_t wtimep_name_of(const char *text)
{
    const unsigned used = atomic_load_explicit(&name_bytes, memory_order_relaxed);
    const size_t size = strlen(text) + 1;
    const char *found = memmem(names, used, text, size);

    if (found || size > NAME_BYTES - used)
        return found ? (uint32_t)(found - names) : 0;
    memcpy(names + used, text, size);
    atomic_store_explicit(&name_bytes, used + (unsigned)size, memory_order_release);
    return used;
}

void wtimep_names_save(struct record_sink *sink)
{
    sink->put(sink, BLOCK_NAMES, names, atomic_load_explicit(&name_bytes, memory_order_acquire));
}

/* A library that was preloaded ahead of this one is a tool, whose wrappers call ours. */
static enum code_owner owner_of(const char *path, bool is_ahead_of_us)
{
    static const char *const prefixes[] = {"libmpi.",     "libmpi_", "libmpich",  "libmpifort",
                                           "libmpicxx",   "libpmpi", "libfmpich", "libopen_mpi",
                                           "libopen-pal", "libwtime"};
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;

    if (!*path)
        return OWNER_PROGRAM;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (is_ahead_of_us || strncmp(file, prefixes[i], strlen(prefixes[i])) == 0)
            return OWNER_MPI;
    if (strncmp(file, "libc.so", strlen("libc.so")) == 0)
        return OWNER_LIBC;
    return strstr(path, "mpi4py/MPI.") ? OWNER_MPI4PY : OWNER_LIBRARY;
}

/* The loader's name may be relative to a directory that the program has since left, so the kernel
 * is asked for the file behind the segment's pages. */
static uint32_t path_of(const char *name, const struct segment *segment)
{
    const uintptr_t mask = (uintptr_t)getpagesize() - 1;
    char link[sizeof "/proc/self/map_files/-" + 4 * sizeof mask], path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
             segment->begin & ~mask, (segment->end + mask) & ~mask);
    if (*name == '/' || readlink(*name ? link : "/proc/self/exe", path, sizeof path - 1) < 0)
        return wtimep_name_of(name);

    char *mark = strstr(path, " (deleted)");

    if (mark)
        *mark = '\0';
    return wtimep_name_of(path);
}

static uint64_t hash_build_id(const struct dl_phdr_info *object)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        const size_t mask = header->p_align == 8 ? 7 : 3;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers */
        const char *notes = (const char *)(object->dlpi_addr + header->p_vaddr);

        for (size_t at = 0;
             header->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) < header->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);

            at = (at + sizeof *note + note->n_namesz + mask) & ~mask;
            if (note->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(note + 1), "GNU") == 0)
                return add_to_fingerprint(0, notes + at, note->n_descsz);
            at = (at + note->n_descsz + mask) & ~mask;
        }
    }
    return 0;
}

struct scan {
    unsigned count;
    bool is_ahead_of_us;
};

static int add_object(struct dl_phdr_info *object, size_t size, void *context)
{
    struct scan *scan = context;
    const enum code_owner owner = owner_of(object->dlpi_name, scan->is_ahead_of_us);

    (void)size;
    for (int i = 0; i < object->dlpi_phnum && scan->count < MAX_SEGMENTS; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        const uintptr_t begin = object->dlpi_addr + header->p_vaddr;
        struct segment segment = {begin, begin + header->p_memsz, object->dlpi_addr,
                                  .owner = owner};

        /* Code that cannot be read has no fingerprint, and is left out. */
        if (header->p_type != PT_LOAD || (header->p_flags & (PF_X | PF_R)) != (PF_X | PF_R))
            continue;
        segment.build_id_hash = hash_build_id(object);
        segment.path = path_of(object->dlpi_name, &segment);
        scan->is_ahead_of_us &= (uintptr_t)add_object - begin >= header->p_memsz;
        segments[scan->count++] = segment;
    }
    return 0;
}

static int has_changed(struct dl_phdr_info *first, size_t size, void *unused)
{
    static unsigned long long changes;
    const unsigned long long earlier = changes;

    (void)size, (void)unused;
    changes = first->dlpi_adds + first->dlpi_subs;
    return changes != earlier ? 1 : -1;
}

void wtimep_code_map_update(void)
{
    struct scan scan = {.is_ahead_of_us = true};
    const int saved_errno = errno;

    if (dl_iterate_phdr(has_changed, NULL) < 0)
        return;
    dl_iterate_phdr(add_object, &scan);
    atomic_store_explicit(&segment_count, scan.count, memory_order_release);
    errno = saved_errno;
}

const struct segment *wtimep_segment_of(uintptr_t address)
{
    const unsigned count = atomic_load_explicit(&segment_count, memory_order_acquire);

    for (unsigned i = 0; i < count; i++)
        if (segments[i].begin <= address && address < segments[i].end)
            return &segments[i];
    return NULL;
}
