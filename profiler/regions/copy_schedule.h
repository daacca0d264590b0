/* When a process saves its copies against SIGKILL. */
#ifndef WTIME_COPY_SCHEDULE_INCLUDED
#define WTIME_COPY_SCHEDULE_INCLUDED

#include <stdbool.h>
#include <stdint.h>

struct copy_schedule {
    int64_t interval_ns;      /* 0 for no copies */
    bool may_lengthen;        /* the user has not chosen the interval */
    int64_t copies, spent_ns; /* so far, and how long they took */
};

/* What WTIME_REPORT_INTERVAL asks for. */
struct copy_schedule wtimep_read_copy_schedule(void);

/* The age of the run at which the first copy after `age_ns` is due. The interval must not be 0. */
int64_t wtimep_next_copy_ns(const struct copy_schedule *schedule, int64_t age_ns);

#endif
