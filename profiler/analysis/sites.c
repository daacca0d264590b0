#include "private_config.h"

#include <string.h>

#include "sites.h"

const char *wtimep_keep_name(const char *text, struct arena *arena)
{
    return text && *text ? wtimep_arena_array(arena, strlen(text) + 1, 1, text) : NULL;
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

void wtimep_describe_site(struct site_finding *finding, const struct site *site,
                          struct site_context context, const char *names, struct arena *arena)
{
    const struct site_finding caller =
        place_of(&context.caller, context.caller_fingerprint, names, arena);

    *finding = place_of(site, context.fingerprint, names, arena);
    if (!finding->function)
        finding->function = "";
    if (caller.object || caller.file)
        finding->caller = wtimep_arena_array(arena, 1, sizeof caller, &caller);
}
