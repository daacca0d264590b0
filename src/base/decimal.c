#include "private_config.h"

#include <string.h>

#include "decimal.h"

char *wtimep_decimal_put(char *text, int64_t value, int decimals)
{
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    char digits[sizeof(struct decimal)], *const end = digits + sizeof digits, *start = end;

    for (int place = 0; place < decimals; place++, rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (decimals)
        *--start = '.';
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    memcpy(text, start, (size_t)(end - start));
    return text + (end - start);
}

struct decimal wtimep_decimal_seconds(wtime_span span)
{
    struct decimal decimal;

    *wtimep_decimal_put(decimal.text, span.ns, 9) = '\0';
    return decimal;
}
