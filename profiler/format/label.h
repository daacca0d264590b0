/* Short pieces of text for a person to read, whatever the locale. */
#ifndef WTIME_LABEL_INCLUDED
#define WTIME_LABEL_INCLUDED

#include "analysis/findings.h"

enum { MAX_LABEL_WIDTH = 240 };

struct label {
    char text[MAX_LABEL_WIDTH + 16];
};

/* As by printf, and cut off where it does not fit. */
struct label wtimep_label(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* value / 10^decimals, exactly. */
struct label wtimep_label_decimal(int64_t value, int decimals);

/* These have three digits and a unit, as in "12.4 ms" and "1.05 GB". */
struct label wtimep_label_time(int64_t ns);
struct label wtimep_label_bytes(int64_t bytes);

/* part / whole, as in "94%" and "0.5%". */
struct label wtimep_label_percent(double part, double whole);

/* In UTC, as ISO 8601 has it. */
struct label wtimep_label_date(int64_t date_s);

/* A user's name without control characters, in at most `width` bytes. */
struct label wtimep_label_name(const char *name, int width);

/* The same for the last part of a path. */
struct label wtimep_label_file(const char *path, int width);

/* The best that is known of a site, as in "exchange (comm.c:212)", "a.out+0x11c4" or
 * "VecNorm, called from main (solve.c:10)". */
struct label wtimep_label_place(const struct site_finding *site, int width);

#endif
