#include "private_config.h"

#include <string.h>

#include "sites.h"

const char *wtimep_keep_name(const char *text, struct arena *arena)
{
    char *copy = text && *text ? wtimep_arena_allocate(arena, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static struct site_finding place_of(const struct site *site, uint64_t fingerprint,
                                    const char *names, struct arena *arena)
{
    return (struct site_finding){.function = wtimep_keep_name(names + site->function, arena),
                                 .object = wtimep_keep_name(names + site->object, arena),
                                 .offset = site->offset,
                                 .fingerprint = fingerprint,
                                 .symbol = wtimep_keep_name(names + site->symbol, arena),
                                 .file = wtimep_keep_name(names + site->file, arena),
                                 .line = (int)site->line};
}

bool wtimep_describe_site(struct site_finding *finding, const struct site *site,
                          struct site_context context, const char *names, struct arena *arena)
{
    struct site_finding *caller = wtimep_arena_allocate(arena, sizeof *caller);

    *finding = place_of(site, context.fingerprint, names, arena);
    if (!finding->function)
        finding->function = "";
    if (caller && (context.caller.object || context.caller.file)) {
        *caller = place_of(&context.caller, context.caller_fingerprint, names, arena);
        finding->caller = caller;
    }
    return caller;
}
