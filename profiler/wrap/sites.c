/* A site is the first return address outside the MPI library and its bindings. It is kept as an
 * object and an offset, since the ranks load their objects at different addresses. */
#include "private_config.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "sites.h"

enum { MAX_OBJECTS = 256, MAX_SITES = 8192, NAME_BYTES = 1 << 17, MAX_FRAMES = 32 };

enum owner { PROGRAM, MPI_OR_US, MPI4PY };

/* One loaded segment of an executable or a library. */
struct segment {
    uintptr_t begin, end, base;
    uint32_t name;
    enum owner owner;
};

/* All but the saving is under the lock. Each count is published after its elements. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct segment segments[MAX_OBJECTS];
static size_t segment_count;
static struct site sites[MAX_SITES];
static uint16_t slots[2 * MAX_SITES];
static char names[NAME_BYTES];
static atomic_uint site_count, name_bytes = 1;
static char executable[PATH_MAX];

void wtimep_sites_start(void)
{
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        executable[0] = '\0';
}

/* A name for which there is no room is the empty one. */
static uint32_t name_of(const char *text)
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

static enum owner owner_of(const char *path)
{
    static const char *const prefixes[] = {"libmpi.",     "libmpi_", "libmpich",  "libmpifort",
                                           "libmpicxx",   "libpmpi", "libfmpich", "libopen_mpi",
                                           "libopen-pal", "libwtime"};
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;

    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(file, prefixes[i], strlen(prefixes[i])) == 0)
            return MPI_OR_US;
    return strstr(path, "mpi4py/MPI.") ? MPI4PY : PROGRAM;
}

static int add_segment(struct dl_phdr_info *object, size_t size, void *address)
{
    const char *name = object->dlpi_name[0] ? object->dlpi_name : executable;
    char path[PATH_MAX];

    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const uintptr_t begin = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        const uintptr_t end = begin + object->dlpi_phdr[i].p_memsz;

        if (object->dlpi_phdr[i].p_type != PT_LOAD || *(uintptr_t *)address - begin >= end - begin)
            continue;
        segments[segment_count++] =
            (struct segment){begin, end, object->dlpi_addr,
                             name_of(name[0] != '/' && realpath(name, path) ? path : name),
                             owner_of(object->dlpi_name)};
        return 1;
    }
    return 0;
}

/* NULL for an address in no object, as in code that was generated. */
static const struct segment *segment_of(uintptr_t address)
{
    for (size_t i = 0; i < segment_count; i++)
        if (segments[i].begin <= address && address < segments[i].end)
            return &segments[i];
    if (segment_count == MAX_OBJECTS || !dl_iterate_phdr(add_segment, &address))
        return NULL;
    return &segments[segment_count - 1];
}

struct search {
    uintptr_t address;
    const struct segment *segment;
    int frames;
};

/* True if the search is over. The address before a return address is inside the call. */
static bool try_frame(struct search *search, uintptr_t return_address)
{
    search->address = return_address - 1;
    search->segment = segment_of(search->address);
    return !search->segment || search->segment->owner != MPI_OR_US;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct search *search = context;

    return try_frame(search, _Unwind_GetIP(frame)) || ++search->frames == MAX_FRAMES
               ? _URC_END_OF_STACK
               : _URC_NO_REASON;
}

/* The table of slots is at most half full, so the search ends. */
static uint16_t number_of(struct site site)
{
    const unsigned count = atomic_load_explicit(&site_count, memory_order_relaxed);
    size_t slot = mix(site.offset + mix(site.function + ((uint64_t)site.line << 32))) % MAX_SITES;

    while (slots[slot] && memcmp(&sites[slots[slot] - 1], &site, sizeof site) != 0)
        slot++;
    if (!slots[slot] && count < MAX_SITES) {
        sites[count] = site;
        slots[slot] = (uint16_t)(count + 1);
        atomic_store_explicit(&site_count, count + 1, memory_order_release);
    }
    return slots[slot];
}

uint16_t wtimep_find_site(const struct lane *lane)
{
    struct search search = {0};
    struct script_line script;
    struct site site = {0};

    pthread_mutex_lock(&lock);
    /* Unwinding takes microseconds, and a program in C does not need it. */
    if (!try_frame(&search, (uintptr_t)lane->event.caller))
        _Unwind_Backtrace(visit_frame, &search);
    pthread_mutex_unlock(&lock);

    /* This may take the loader's lock and the interpreter's, whose holders may call MPI. */
    const bool is_script =
        search.segment && search.segment->owner == MPI4PY && wtimep_find_script_line(&script);

    pthread_mutex_lock(&lock);
    site.function = name_of(lane->recorder->functions[lane->event.call]);
    if (is_script) {
        site.symbol = name_of(script.function);
        site.file = name_of(script.file);
        site.line = (uint32_t)script.line;
    } else if (search.segment) {
        site.object = search.segment->name;
        site.offset = search.address - search.segment->base;
    }

    const uint16_t number = number_of(site);

    pthread_mutex_unlock(&lock);
    return number;
}

/* A site refers to names that were published before it, so the sites go first. */
void wtimep_sites_save(struct record_sink *sink)
{
    sink->put(sink, BLOCK_SITES, sites,
              atomic_load_explicit(&site_count, memory_order_acquire) * sizeof *sites);
    sink->put(sink, BLOCK_NAMES, names, atomic_load_explicit(&name_bytes, memory_order_acquire));
}
