#include "private_config.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings.h"

enum { MAX_NUMBER_BYTES = 128 };

static const char *skip_blanks(const char *text)
{
    return text ? text + strspn(text, SETTING_BLANKS) : "";
}

const char *wtimep_setting_getenv(const char *name)
{
#if defined(_WIN32) || defined(__CYGWIN__)
    return getenv(name);
#elif defined(__linux__)
    return secure_getenv(name);
#else
    return issetugid() ? NULL : getenv(name);
#endif
}

bool wtimep_setting_off(const char *text)
{
    return wtimep_setting_is(text, "") || wtimep_setting_is(text, "0 off no false");
}

bool wtimep_setting_on(const char *text)
{
    return wtimep_setting_is(text, "1 on yes true");
}

/* Reads a decimal number from 0 up, and returns what follows it; NULL if there is none. */
static const char *read_number(const char *text, double *value)
{
    char number[MAX_NUMBER_BYTES], *end;

    text = skip_blanks(text);

    /* strtod() expects the decimal point of the program's locale, so it is given a copy. */
    const size_t length = strspn(text, "0123456789.eE+-"), whole = strspn(text, "0123456789+");
    const bool has_point = text[whole] == '.';
    const size_t rest = whole + has_point;

    if (length > sizeof number / 2)
        return NULL;
    snprintf(number, sizeof number, "%.*s%s%.*s", (int)whole, text,
             has_point ? localeconv()->decimal_point : "", (int)(length - rest), text + rest);
    *value = strtod(number, &end);
    return length > 0 && !*end && *text != '-' ? text + length : NULL;
}

/* Copies `text` without the commas of a number like 25,000,000. Any other comma stays. */
static bool ungroup(const char *text, char plain[MAX_NUMBER_BYTES])
{
    size_t length = 0;

    if (strlen(text) >= MAX_NUMBER_BYTES)
        return false;
    for (const char *at = text; *at; at++)
        if (*at != ',' || *text < '1' || *text > '9' || strspn(at + 1, "0123456789") != 3)
            plain[length++] = *at;
    plain[length] = '\0';
    return true;
}

bool wtimep_setting_count(const char *text, uint64_t *count)
{
    char plain[MAX_NUMBER_BYTES];
    double value;
    const char *rest = ungroup(skip_blanks(text), plain) ? read_number(plain, &value) : NULL;

    /* Without an exponent, 1.000 is one to some people and a thousand to others. */
    if (!rest || !wtimep_setting_is(rest, "") || (strchr(text, '.') && !strpbrk(text, "eE")))
        return false;
    if (value < 0x1p64 && value != (double)(uint64_t)value)
        return false;
    *count = value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
    return true;
}

bool wtimep_setting_time(const char *text, wtime_span *span)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"", 1},      {"s sec", 1},  {"ns", 1e-9}, {"us", 1e-6},
                 {"ms", 1e-3}, {"m min", 60}, {"h", 3600}};
    double value;
    const char *unit = read_number(text, &value);

    for (size_t i = 0; unit && i < sizeof units / sizeof *units; i++) {
        if (wtimep_setting_is(unit, units[i].names)) {
            *span = wtime_span_from_s(value * units[i].seconds);
            return true;
        }
    }
    return false;
}

bool wtimep_setting_origin(const char *text, bool *is_boot)
{
    *is_boot = wtimep_setting_is(text, "boot");
    return *is_boot || wtimep_setting_is(text, "start default") || wtimep_setting_is(text, "");
}
