#include "private_config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings.h"

static const char DIGITS[] = "0123456789";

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

/* Returns what follows the number, or NULL if there is none. The decimal point moves into the
 * exponent, because strtod would expect the locale's. */
static const char *read_number(const char *text, double *value)
{
    enum { MAX_DIGITS = 64, MAX_EXPONENT = 9999 };
    char plain[MAX_DIGITS + 16];
    size_t length = 0;
    long decimals = -1, exponent = 0;

    text = text ? text + strspn(text, SETTING_BLANKS) : "";
    for (text += *text == '+'; *text && length < MAX_DIGITS; text++) {
        const bool may_group = length && decimals < 0 && plain[0] != '0';

        if (strchr(DIGITS, *text)) {
            plain[length++] = *text;
            decimals += decimals >= 0;
        } else if (*text == '.' && decimals < 0) {
            decimals = 0;
        } else if (!may_group || !strchr(",_' ", *text) || strspn(text + 1, DIGITS) != 3) {
            break;
        }
    }
    if ((*text == 'e' || *text == 'E') &&
        strspn(text + 1 + (text[1] == '+' || text[1] == '-'), DIGITS)) {
        char *rest;

        exponent = strtol(text + 1, &rest, 10);
        text = rest;
    }
    if (!length || exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT)
        return NULL;
    snprintf(plain + length, sizeof plain - length, "e%d",
             (int)(exponent - (decimals > 0 ? decimals : 0)));
    *value = strtod(plain, NULL);
    return text;
}

bool wtimep_setting_count(const char *text, uint64_t *count)
{
    double value;
    const char *rest = read_number(text, &value);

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

char *wtimep_setting_path(const char *text)
{
    if (wtimep_setting_off(text))
        return NULL;
    if (wtimep_setting_is(text, "stderr"))
        return strdup("-");
    if (wtimep_setting_is(text, "stdout"))
        return strdup("/dev/stdout");

    char *path = strdup(text + strspn(text, SETTING_BLANKS));

    for (size_t length = path ? strlen(path) : 0;
         length && strchr(SETTING_BLANKS, path[length - 1]);)
        path[--length] = '\0';
    return path;
}
