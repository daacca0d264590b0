/* The one reader of environment variables and option values. It allows blanks around a value and
 * any letter case, and ignores the program's locale. A NULL text counts as blank. */
#ifndef WTIME_REPORT_SETTINGS_INCLUDED
#define WTIME_REPORT_SETTINGS_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime.h>

#include "clock/setting.h"

/* Like getenv, but NULL in a program that has more privileges than whoever started it. */
const char *wtimep_setting_getenv(const char *name);

/* Off is blank, 0, off, no or false. On is 1, on, yes or true. */
bool wtimep_setting_off(const char *text);
bool wtimep_setting_on(const char *text);

/* A whole number from 0 up, such as 1000000, 1,000,000 or 2.5e7. A huge one saturates. This
 * function and the next return false, and leave the result alone, for any other text. */
bool wtimep_setting_count(const char *text, uint64_t *count);

/* A number of seconds from 0 up, or one that ends in ns, us, ms, s, m, min or h. It has no comma,
 * since 1,250 is 1.25 to some people and 1250 to others. */
bool wtimep_setting_time(const char *text, wtime_span *span);

/* The origin of MPI_Wtime: "boot", or else "start", "default" or blank. False for other text. */
#define ORIGIN_FORMS "'start' or 'boot'"
bool wtimep_setting_origin(const char *text, bool *is_boot);

#endif
