/* A call's site is the first return address outside the MPI library, its bindings and the tools
 * that wrap it. Its *caller* is the next one in the program's executable, which is the user's own
 * line when the site is in a library or in a wrapper of the program's. Both are kept as an object
 * and an offset, since the ranks load their objects at different addresses. */
#ifndef WTIME_WRAP_STACK_INCLUDED
#define WTIME_WRAP_STACK_INCLUDED

#include "code_map.h"

/* Zeroed if nothing was found. */
struct found_site {
    struct site site;
    struct site_context context;
    enum code_owner owner; /* of the site */
    int frames;
};

/* The site of the MPI call that this thread is in. It needs the lock of sites.c. */
struct found_site wtimep_search_stack(void);

/* The same in a signal handler, for a wrapper with that return address. It gets past the first
 * frame only if it has the wrapper's `frame`, and only through frames like those that it has seen.
 */
struct found_site wtimep_search_known_frames(const void *return_address, const void *frame);

#endif
