/* What a table of MPI calls comes to, worked out once for the text and for the JSON. */
#ifndef WTIME_FINDING_INCLUDED
#define WTIME_FINDING_INCLUDED

#include "calls.h"

enum { MAX_LATE_RANKS = 10, MAX_FUNCTIONS = 160, NO_RANK = -1 };

struct late_rank {
    int rank;
    const char *host;     /* NULL if the table has no row for that rank */
    const char *function; /* in which it was waited for most */
    int64_t wait_ns;
};

struct function {
    const struct call_row *calls;
    const struct call_row *sizes; /* a collective's rows, the smallest size first */
    size_t size_count;
    int64_t wait_ns;
    int64_t unsplit_ns; /* the time of the calls whose waiting is not known */
    int last_rank;      /* the one that caused most of the waiting, or NO_RANK */
};

/* Its pointers lead into the table. */
struct finding {
    int ranks, hosts;
    int64_t wall_ns;      /* the longest run of any rank */
    int64_t rank_time_ns; /* the sum of the ranks' runs */
    int64_t mpi_ns, wait_ns, bound_ns;
    int64_t unsplit_ns; /* the part of `mpi_ns` whose waiting is not known */
    int64_t blamed_ns;  /* the part of `wait_ns` that a rank is blamed for */
    size_t late_count, function_count;
    struct late_rank late[MAX_LATE_RANKS];    /* the worst first */
    struct function functions[MAX_FUNCTIONS]; /* the longest first */
};

/* `table` has been closed, and perhaps merged. */
void wtimep_finding_make(struct finding *finding, struct call_table *table);

/* The report's first part, as text. `only_rank` is NO_RANK if it covers the whole job. */
void wtimep_finding_print(FILE *file, const struct finding *finding, int only_rank);

/* The same as members of a JSON object, with a comma after the last. */
void wtimep_finding_print_json(FILE *file, const struct finding *finding);

/* One rank's finding in one line. */
void wtimep_finding_print_line(FILE *file, const struct finding *finding, int rank);

#endif
