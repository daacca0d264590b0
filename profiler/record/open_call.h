/* What a thread was waiting for when its record was saved. All of this is a stored format. */
#ifndef WTIME_RECORD_OPEN_CALL_INCLUDED
#define WTIME_RECORD_OPEN_CALL_INCLUDED

#include "sites.h"

enum { MAX_AWAITED = 8 };

struct awaited_message {
    int32_t rank; /* in the world; negative for any rank, a collective, or if it is not known */
    int32_t tag;  /* negative for any tag, or none */
};

/* BLOCK_OPEN_CALL comes right after the BLOCK_LANE of a thread that is in a call, or in a loop of
 * failed polls. Older records have none. */
struct record_open_call {
    int16_t is_polling;
    uint8_t is_collective; /* it awaits the other members, and none stands for all ranks */
    uint8_t needs_all;     /* it cannot end before each of those has come */
    int32_t awaited_count; /* if there are more than fit, the last is for any rank */
    int64_t since_ns;      /* the entry of the call, or of the first failed poll */
    struct awaited_message awaited[MAX_AWAITED];
    struct site site;
    struct site_context context;
};

#endif
