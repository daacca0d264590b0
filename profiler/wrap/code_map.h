/* What sites.c builds on: the objects that are loaded, the names that the call sites refer to, and
 * the search of the stack. Whoever changes any of them has to hold the lock of sites.c. */
#ifndef WTIME_WRAP_CODE_MAP_INCLUDED
#define WTIME_WRAP_CODE_MAP_INCLUDED

#include "record/sites.h"

enum code_owner {
    OWNER_MPI, /* the MPI library, its bindings, and the tools that wrap it, including this one */
    OWNER_PROGRAM, /* the executable */
    OWNER_LIBRARY,
    OWNER_MPI4PY,
    OWNER_LIBC
};

/* One segment of code. */
struct segment {
    uintptr_t begin, end;
    uintptr_t base;         /* what the loader has added to the addresses in the object's file */
    uint64_t build_id_hash; /* the start of a fingerprint */
    uint32_t path;          /* as a name */
    enum code_owner owner;
};

/* Reads the map anew if an object has been loaded or unloaded since the last time. */
void wtimep_code_map_update(void);

/* NULL for an address in no object, as in generated code. Safe in a signal handler. */
const struct segment *wtimep_segment_of(uintptr_t address);

/* The offset of `text` in BLOCK_NAMES, or that of the empty name if there is no room for it. */
uint32_t wtimep_name_of(const char *text);

/* Puts BLOCK_NAMES. Safe in a signal handler. */
void wtimep_names_save(struct record_sink *sink);

/* stack.c. A call's site is the first return address outside the MPI library, its bindings and the
 * tools that wrap it. Its *caller* is the next one in the program's executable, which is the user's
 * own line when the site is in a library or in a wrapper of the program's. Both are kept as an
 * object and an offset, since the ranks load their objects at different addresses. It is all zero
 * if nothing was found. */
struct found_site {
    struct site site;
    struct site_context context;
    enum code_owner owner; /* of the site */
    int frames;
    bool is_live; /* this thread is inside the call, so the code is still loaded */
};

/* The site of the MPI call that this thread is in. It needs the lock of sites.c. */
struct found_site wtimep_search_stack(void);

/* The same in a signal handler, for a wrapper with that return address. It gets past the first
 * frame only if it has the wrapper's `frame`, and only through frames like those that it has seen.
 * It reads no code, since the call may be over and its library unloaded. */
struct found_site wtimep_search_known_frames(const void *return_address, const void *frame);

#endif
