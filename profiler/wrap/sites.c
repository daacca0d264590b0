/* A site is the first return address outside the MPI library, its bindings and the tools that wrap
 * it. Its *caller* is the next one in the program's executable, which is the user's own line when
 * the site is in a library or in a wrapper of the program's. Both are kept as an object and an
 * offset, since the ranks load their objects at different addresses. */
#include "private_config.h"

#include <pthread.h>
#include <string.h>
#include <unwind.h>

#include "code_map.h"
#include "sites.h"

enum { MAX_SITES = 8192, MAX_FRAMES = 64 };

/* All but the saving is under the lock. The count is published after its elements. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct site sites[MAX_SITES];
static struct site_context contexts[MAX_SITES];
static uint16_t slots[2 * MAX_SITES];
static atomic_uint site_count;

void wtimep_sites_start(void)
{
    wtimep_code_map_update();
}

/* Sets the site's object and offset, and returns its fingerprint. */
static uint64_t locate(struct site *site, const struct segment *segment, uintptr_t address)
{
    site->object = segment->path;
    site->offset = address - segment->base;

    const size_t size = fingerprint_code_size(site->offset);

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers */
    return add_to_fingerprint(segment->build_id_hash, (const char *)address + 1 - size, size);
}

struct search {
    struct site site;
    struct site_context context;
    enum code_owner owner; /* of the site, once that has been found */
    int frames;
};

/* The address before a return address is inside the call. Beyond libc, the stack has only the
 * start of the process or the thread. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument)
{
    struct search *search = argument;
    struct site_context *context = &search->context;
    const uintptr_t address = _Unwind_GetIP(frame) - 1;
    const struct segment *segment = wtimep_segment_of(address);

    if (!segment || segment->owner == OWNER_LIBC)
        return _URC_END_OF_STACK;
    if (search->owner == OWNER_MPI && segment->owner != OWNER_MPI) {
        search->owner = segment->owner;
        context->fingerprint = locate(&search->site, segment, address);
    } else if (segment->owner == OWNER_PROGRAM) {
        context->caller_fingerprint = locate(&context->caller, segment, address);
        return _URC_END_OF_STACK;
    }
    return search->owner == OWNER_MPI4PY || ++search->frames == MAX_FRAMES ? _URC_END_OF_STACK
                                                                           : _URC_NO_REASON;
}

static struct site site_in_script(const struct script_line *script)
{
    return (struct site){.symbol = wtimep_name_of(script->function),
                         .file = wtimep_name_of(script->file),
                         .line = (uint32_t)script->line};
}

/* The table of slots is at most half full, so the search ends. */
static uint16_t number_of(struct site site, const struct site_context *context)
{
    const unsigned count = atomic_load_explicit(&site_count, memory_order_relaxed);
    size_t slot = add_to_fingerprint(0, &site, sizeof site) % MAX_SITES;

    while (slots[slot] && memcmp(&sites[slots[slot] - 1], &site, sizeof site) != 0)
        slot++;
    if (!slots[slot] && count < MAX_SITES) {
        sites[count] = site;
        contexts[count] = *context;
        slots[slot] = (uint16_t)(count + 1);
        atomic_store_explicit(&site_count, count + 1, memory_order_release);
    }
    return slots[slot];
}

/* It is the same on all ranks, so it cannot be made from the offsets of names. */
static uint32_t hash_context(const struct site_context *context, const struct script_line *script)
{
    const uint64_t hash =
        mix(context->fingerprint +
            mix(context->caller_fingerprint + context->caller.offset + context->caller.line));

    return (uint32_t)add_to_fingerprint(hash, script->file, strlen(script->file));
}

uint16_t wtimep_find_site(const struct lane *lane)
{
    struct search search = {.owner = OWNER_MPI};
    struct script_line script = {.line = 0};

    pthread_mutex_lock(&lock);
    wtimep_code_map_update();
    _Unwind_Backtrace(visit_frame, &search);
    pthread_mutex_unlock(&lock);

    const enum code_owner owner = search.owner;
    struct site site = search.site;
    struct site_context context = search.context;

    /* This may take the loader's lock and the interpreter's, whose holders may call MPI. */
    const bool is_in_script = (owner == OWNER_MPI4PY || owner == OWNER_LIBRARY) &&
                              wtimep_find_script_line(&script, owner == OWNER_MPI4PY);

    pthread_mutex_lock(&lock);
    if (owner == OWNER_MPI4PY) {
        site = site_in_script(&script);
        context = (struct site_context){0};
    } else if (is_in_script) {
        context = (struct site_context){context.fingerprint, .caller = site_in_script(&script)};
    }
    site.function = wtimep_name_of(lane->recorder->functions[lane->event.call]);
    site.context = hash_context(&context, &script);

    const uint16_t number = number_of(site, &context);

    pthread_mutex_unlock(&lock);
    return number;
}

/* A site refers to names that were published before it, so the sites go first. */
void wtimep_sites_save(struct record_sink *sink)
{
    const size_t count = atomic_load_explicit(&site_count, memory_order_acquire);

    sink->put(sink, BLOCK_SITES, sites, count * sizeof *sites);
    sink->put(sink, BLOCK_SITE_CONTEXTS, contexts, count * sizeof *contexts);
    wtimep_names_save(sink);
}
