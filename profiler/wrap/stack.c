/* Unwinding takes microseconds, and a signal handler must not do it. So the unwinder notes the size
 * of each frame that it passes, and later searches step from one return address to the next. That
 * works where a call puts its return address at the top of the new frame, as on x86. */
#include "private_config.h"

#include <stdatomic.h>
#include <unwind.h>

#include "code_map.h"

enum { MAX_FRAMES = 64, KNOWN_FRAMES = 8192, SIZE_BITS = 24 };
#define SIZE_MASK ((UINT64_C(1) << SIZE_BITS) - 1)

/* Each is the high bits of a frame's key, with its size in words below them. */
static _Atomic uint64_t known_frames[KNOWN_FRAMES];

/* Sets the site's object and offset, and returns its fingerprint. */
static uint64_t locate(struct site *site, const struct segment *segment, uintptr_t address,
                       bool reads_code)
{
    site->object = segment->path;
    site->offset = address - segment->base;

    const size_t size = reads_code ? fingerprint_code_size(site->offset) : 0;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers */
    return add_to_fingerprint(segment->build_id_hash, (const char *)(address + 1 - size), size);
}

/* Returns the frame's segment, or NULL if the search is over. The address before a return address
 * is inside the call. Beyond libc, the stack has only the start of the process or the thread. */
static const struct segment *visit(struct found_site *found, uintptr_t return_address)
{
    struct site_context *context = &found->context;
    const uintptr_t address = return_address - 1;
    const struct segment *segment = wtimep_segment_of(address);

    if (!segment || segment->owner == OWNER_LIBC)
        return NULL;
    if (found->owner == OWNER_MPI && segment->owner != OWNER_MPI) {
        found->owner = segment->owner;
        context->fingerprint = locate(&found->site, segment, address, found->is_live);
    } else if (segment->owner == OWNER_PROGRAM) {
        context->caller_fingerprint = locate(&context->caller, segment, address, found->is_live);
        return NULL;
    }
    return found->owner == OWNER_MPI4PY || ++found->frames == MAX_FRAMES ? NULL : segment;
}

/* A frame with arrays of variable length has no fixed size, so the key includes its place on the
 * stack. MPI's bindings have no such arrays, and get a second key with the `place` NULL. */
static uint64_t key_of(const struct segment *segment, uintptr_t return_address, const void *place)
{
    return mix(segment->build_id_hash + segment->path +
               mix(return_address + mix((uintptr_t)place)));
}

static void note_size(uint64_t key, uint64_t words)
{
    if (words <= SIZE_MASK)
        atomic_store_explicit(&known_frames[key % KNOWN_FRAMES], (key & ~SIZE_MASK) | words,
                              memory_order_relaxed);
}

/* 0 if it is not known. */
static size_t known_size(uint64_t key)
{
    const uint64_t known =
        atomic_load_explicit(&known_frames[key % KNOWN_FRAMES], memory_order_relaxed);

    return (known ^ key) & ~SIZE_MASK ? 0 : (size_t)(known & SIZE_MASK);
}

/* Starts at the return address in `slot`. False if it comes to a frame that is not known. */
static bool walk(struct found_site *found, const uintptr_t *slot, bool trusts_bindings)
{
    for (const struct segment *segment; (segment = visit(found, *slot));) {
        const bool is_anywhere = trusts_bindings && segment->owner == OWNER_MPI;
        const size_t words = known_size(key_of(segment, *slot, is_anywhere ? NULL : slot));

        if (!words)
            return false;
        slot += words;
    }
    return true;
}

struct unwinding {
    struct found_site found;
    const struct segment *segment; /* of the frame before */
    const uintptr_t *slot;         /* with the return address into that frame, or NULL */
};

static _Unwind_Reason_Code unwind_frame(struct _Unwind_Context *frame, void *argument)
{
    struct unwinding *state = argument;
    const uintptr_t address = _Unwind_GetIP(frame);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers */
    const uintptr_t *slot = (const uintptr_t *)_Unwind_GetCFA(frame) - 1, *inner = state->slot;

    state->slot = address && *slot == address ? slot : NULL;
    if (inner && state->slot) {
        note_size(key_of(state->segment, *inner, inner), (uint64_t)(slot - inner));
        if (state->segment->owner == OWNER_MPI)
            note_size(key_of(state->segment, *inner, NULL), (uint64_t)(slot - inner));
    }
    state->segment = visit(&state->found, address);
    return state->segment ? _URC_NO_REASON : _URC_END_OF_STACK;
}

struct found_site wtimep_search_stack(void)
{
    const uintptr_t *slot = (const uintptr_t *)__builtin_frame_address(0) + 1;
    struct found_site found = {.is_live = true};
    struct unwinding state = {.found = found};

    wtimep_code_map_update();
    if (*slot == (uintptr_t)__builtin_return_address(0) && walk(&found, slot, false))
        return found;
    _Unwind_Backtrace(unwind_frame, &state);
    return state.found;
}

struct found_site wtimep_search_known_frames(const void *return_address, const void *frame)
{
    struct found_site found = {0};

    if (frame && ((const void *const *)frame)[1] == return_address)
        walk(&found, (const uintptr_t *)frame + 1, true);
    else
        visit(&found, (uintptr_t)return_address);
    return found;
}
