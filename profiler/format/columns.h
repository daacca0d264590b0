/* The one description of the report's tables, from which text, JSON and HTML are all printed. */
#ifndef WTIME_COLUMNS_INCLUDED
#define WTIME_COLUMNS_INCLUDED

#include "label.h"

/* AS_SHARE is in millionths. AS_WEIGHT is not printed: it is the time that a row stands for, by
 * which rows are chosen for one screen, or is negative for a row not worth a line. AS_END, which is
 * zero, follows the last field. */
enum field_kind {
    AS_END,
    AS_NAME,
    AS_PLACE,
    AS_NUMBER,
    AS_TIME,
    AS_BYTES,
    AS_SHARE,
    AS_FLAG,
    AS_WEIGHT
};

enum { WHOLE_SHARE = 1000000, MAX_FIELDS = 16 };

/* A negative number or a null name is unknown: null in JSON, and "-" in a table. */
struct field {
    const char *key;     /* in JSON, or NULL to leave it out there */
    const char *heading; /* in a table, or NULL to leave it out there */
    enum field_kind kind;
    union {
        int64_t number;
        const char *name;
        const struct site_finding *place;
    };
};

/* A weight, if there is one, is the first field. */
struct row {
    struct field fields[MAX_FIELDS];
};

typedef struct row row_maker(const struct findings *job, size_t index);

/* Each takes an index into the array of its name. */
row_maker wtimep_call_row, wtimep_site_row, wtimep_late_row, wtimep_rank_row, wtimep_slice_row,
    wtimep_peer_row, wtimep_open_call_row;

/* In JSON, an AS_PLACE field is these members, and then under its key the same of its caller. */
struct row wtimep_place_row(const struct site_finding *site);

/* The sizes of all calls are numbered through, in the order of the calls. */
row_maker wtimep_size_row;
size_t wtimep_size_count(const struct findings *job);

/* A field as a table shows it. A name or a place is shortened to `width`. */
struct label wtimep_field_label(const struct field *field, int width);

#endif
