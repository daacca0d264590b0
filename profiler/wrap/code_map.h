/* The program and the libraries that are loaded, and the names that the call sites refer to.
 * Whoever changes either has to hold the lock of sites.c. */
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

#endif
