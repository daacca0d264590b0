/* What a record keeps of a call site beside its struct site. All of this is a stored format. */
#ifndef WTIME_RECORD_SITES_INCLUDED
#define WTIME_RECORD_SITES_INCLUDED

#include "calls.h"
#include "instants.h"

/* BLOCK_SITE_CONTEXTS has one of these for each site. Older records lack the block. */
struct site_context {
    uint64_t fingerprint; /* of the site's code, or 0 in a script */
    struct site caller;   /* the program's call that led to the site; all zero if there is none */
    uint64_t caller_fingerprint;
};

/* A *fingerprint* tells whether a file is the one that ran. It is a hash of the object's build ID,
 * which not every linker writes, followed by the last bytes of code up to the site's offset. An
 * open call's may be of the build ID alone, and is then 0 if there is none. */
static inline uint64_t add_to_fingerprint(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = mix(hash + ((const unsigned char *)bytes)[i]);
    return hash;
}

enum { MAX_FINGERPRINT_CODE = 32 };

/* How many bytes of code a fingerprint covers. They lie in one page, so all of them can be read. */
static inline size_t fingerprint_code_size(uint64_t offset)
{
    enum { SMALLEST_PAGE = 4096 };
    const size_t in_page = (size_t)(offset % SMALLEST_PAGE) + 1;

    return in_page < MAX_FINGERPRINT_CODE ? in_page : MAX_FINGERPRINT_CODE;
}

/* Whether the site's names lie inside the record's BLOCK_NAMES. */
static inline bool site_is_sound(const struct site *site, const struct block *names)
{
    return site->function < names->size && site->object < names->size &&
           site->symbol < names->size && site->file < names->size && site->line <= INT32_MAX;
}

/* The context of the site with that index, or an empty one if the record has no sound one. */
static inline struct site_context site_context_at(const struct record *record, size_t index)
{
    const struct block *block = record_find(record, BLOCK_SITE_CONTEXTS);
    const struct site_context *contexts = block ? block->bytes : NULL;

    if (!block || index >= block->size / sizeof *contexts ||
        !site_is_sound(&contexts[index].caller, record_find(record, BLOCK_NAMES)))
        return (struct site_context){0};
    return contexts[index];
}

#endif
