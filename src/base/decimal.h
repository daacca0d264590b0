/* Times as decimal text, whatever the locale. */
#ifndef WTIME_DECIMAL_INCLUDED
#define WTIME_DECIMAL_INCLUDED

#include <wtime.h>

struct decimal {
    char text[32];
};

/* With all nine decimals. */
struct decimal wtimep_decimal_seconds(wtime_span span);

/* Writes exactly value / 10^decimals, with no NUL, and returns its end. There are at most 18
 * decimals. A trace has millions of numbers, and printf would take most of its time. */
char *wtimep_decimal_put(char *text, int64_t value, int decimals);

#endif
