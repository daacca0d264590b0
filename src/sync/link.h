/* The conversation between a parent and a child. They take turns to send one word. */
#ifndef WTIME_LINK_INCLUDED
#define WTIME_LINK_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

#include "tree.h"

/* Every word is within this of 0, so that the difference of two cannot overflow. */
#define WORD_LIMIT (INT64_C(1) << 62)

enum kind { KIND_READY = 1, KIND_BURST, KIND_STAMP, KIND_MODEL, KIND_ABORT, KIND_TERM };

struct link {
    const wtime_sync_transport *transport;
    int *status; /* of this rank: its first failure on any link */
    int peer;
    bool open;
    uint32_t sequence;
};

/* One rank's place in the tree. */
struct links {
    struct link parent, children[MAX_CHILDREN];
    int child_count;
};

void wtimep_links_open(struct links *links, const wtime_sync_transport *transport, int *status);

/* All ranks of the transport call this. Each word becomes the largest that any of them gave. */
void wtimep_links_take_largest(const wtime_sync_transport *transport, int *status, int64_t *words,
                               int count);

/* Once a rank has failed, whatever it sends goes out as KIND_ABORT, which closes the link at both
 * ends. So the failure spreads through the tree in the usual messages, and no rank is left waiting.
 * Both return whether the link is still open. */
bool wtimep_link_send(struct link *link, enum kind kind, int64_t word);
bool wtimep_link_receive(struct link *link, enum kind kind, int64_t *word);

static inline void note_failure(int *status, int failure)
{
    if (*status == WTIME_SYNC_OK)
        *status = failure;
}

#endif
