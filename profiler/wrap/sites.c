/* The table of the sites that the samples refer to. */
#include "private_config.h"

#include <pthread.h>
#include <string.h>

#include "code_map.h"
#include "sites.h"

enum { MAX_SITES = 8192 };

/* All but the saving is under the lock. The count is published after its elements. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct site sites[MAX_SITES];
static struct site_context contexts[MAX_SITES];
static uint16_t slots[2 * MAX_SITES];
static atomic_uint site_count;
static atomic_bool has_started;

void wtimep_sites_start(void)
{
    wtimep_find_python();
    has_started = true;
    wtimep_sites_learn();
}

/* The call may be made in a signal handler of the program's, so it waits for no lock. */
void wtimep_sites_learn(void)
{
    if (has_started && pthread_mutex_trylock(&lock) == 0) {
        wtimep_search_stack();
        pthread_mutex_unlock(&lock);
    }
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
    size_t slot = mix(site.offset + site.line + mix(site.function + site.context)) % MAX_SITES;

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
static uint32_t hash_context(const struct site_context *context, const char *script)
{
    const uint64_t hash =
        mix(context->fingerprint +
            mix(context->caller_fingerprint + context->caller.offset + context->caller.line));

    return (uint32_t)add_to_fingerprint(hash, script, strlen(script));
}

uint16_t wtimep_find_site(const struct lane *lane)
{
    static uint32_t function_names[MAX_CALLS];
    uint32_t *function = &function_names[lane->event.call];

    pthread_mutex_lock(&lock);

    const struct found_site found = wtimep_search_stack();

    pthread_mutex_unlock(&lock);

    const enum code_owner owner = found.owner;
    struct site site = found.site;
    struct site_context context = found.context;
    struct script_line script = {.line = 0};

    /* This may take the interpreter's lock, whose holder may call MPI. */
    const bool is_in_script = (owner == OWNER_MPI4PY || owner == OWNER_LIBRARY) &&
                              wtimep_find_script_line(&script, owner == OWNER_MPI4PY);

    pthread_mutex_lock(&lock);
    if (owner == OWNER_MPI4PY) {
        site = site_in_script(&script);
        context = (struct site_context){0};
    } else if (is_in_script) {
        context = (struct site_context){context.fingerprint, .caller = site_in_script(&script)};
    }
    if (!*function)
        *function = wtimep_name_of(lane->recorder->functions[lane->event.call]);
    site.function = *function;
    site.context = hash_context(&context, script.file);

    const uint16_t number = number_of(site, &context);

    pthread_mutex_unlock(&lock);
    return number;
}

void wtimep_site_of_open_call(struct record_open_call *call, uint16_t number, const void *caller,
                              const void *frame)
{
    const struct found_site found = wtimep_search_known_frames(caller, frame);

    if (number && number <= atomic_load_explicit(&site_count, memory_order_acquire)) {
        call->site = sites[number - 1];
        call->context = contexts[number - 1];
    } else if (found.owner != OWNER_MPI4PY) {
        call->site = found.site;
        call->context = found.context;
        call->site.context = hash_context(&found.context, "");
    }
}

/* A site refers to names that were published before it, so the sites go first. */
void wtimep_sites_save(struct record_sink *sink)
{
    const size_t count = atomic_load_explicit(&site_count, memory_order_acquire);

    sink->put(sink, BLOCK_SITES, sites, count * sizeof *sites);
    sink->put(sink, BLOCK_SITE_CONTEXTS, contexts, count * sizeof *contexts);
    wtimep_names_save(sink);
}
