/* A result as a line for people, or as JSON. */
#include "private_config.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <wtime/bench.h>

#include "base/decimal.h"
#include "base/escape.h"

/* The Fortran module prints through this too. It writes the line without its newline, and returns
 * its length. `text` needs RESULT_ROOM bytes, and MIN_ESCAPE_ROOM for each byte of the name. */
enum { RESULT_ROOM = 512 };
WTIME_API size_t wtimep_bench_format(const wtime_bench *bench, const char *name, bool as_json,
                                     char *text);

/* JSON has no word for NaN or infinity. Unlike `<`, isless() is safe where NaN is made to trap. */
static struct decimal number(double value, int decimals)
{
    struct decimal decimal = {"null"};

    for (int i = 0; i < decimals; i++)
        value *= 10;
    if (isless(value, 9e18))
        *wtimep_decimal_put(decimal.text, (int64_t)(value + 0.5), decimals) = '\0';
    return decimal;
}

static char *put_json(char *text, const wtime_bench *bench)
{
    static const char *const truth[] = {"false", "true"};
    const double scale = bench->samples > 0 ? 1e9 : NAN;

    return text +
           sprintf(
               text,
               "\", \"median_ns\": %s, \"low_ns\": %s, \"high_ns\": %s, \"min_ns\": %s, "
               "\"mean_ns\": %s, \"p99_ns\": %s, \"samples\": %lld, \"batch\": %lld, \"late\": "
               "%lld, "
               "\"settled\": %s, \"optimized_away\": %s, \"oversubscribed\": %s, \"error\": %d}",
               number(bench->median * scale, 4).text, number(bench->low * scale, 4).text,
               number(bench->high * scale, 4).text, number(bench->min * scale, 4).text,
               number(bench->mean * scale, 4).text, number(bench->p99 * scale, 4).text,
               (long long)bench->samples, (long long)bench->batch, (long long)bench->late,
               truth[!!bench->settled], truth[!!bench->optimized_away],
               truth[!!bench->oversubscribed], bench->error);
}

/* All times have the unit and the decimals that give the median four digits. */
static char *put_times(char *text, const wtime_bench *bench)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double scale = 1e9;
    int unit = 0;

    for (; unit < 3 && bench->median * scale >= 1000; unit++)
        scale /= 1000;

    const double median = bench->median * scale;
    const int decimals = 1 + (median < 100) + (median < 10);

    text += sprintf(text, "%s %s", number(median, decimals).text, units[unit]);
    if (bench->high < INFINITY)
        text += sprintf(text, " (%s to %s)", number(bench->low * scale, decimals).text,
                        number(bench->high * scale, decimals).text);
    return text + sprintf(text, ", min %s, mean %s, p99 %s, %lld sample%s",
                          number(bench->min * scale, decimals).text,
                          number(bench->mean * scale, decimals).text,
                          number(bench->p99 * scale, decimals).text, (long long)bench->samples,
                          bench->samples == 1 ? "" : "s");
}

static char *put_line(char *text, const wtime_bench *bench)
{
    text = bench->samples > 0 ? put_times(text, bench) : text + sprintf(text, "no result");
    if (bench->late > 0)
        text += sprintf(text, ", %lld dropped as late", (long long)bench->late);
    if (bench->error)
        text += sprintf(text, "; stopped by error %d", bench->error);
    else if (bench->oversubscribed)
        text += sprintf(text, "; a node has more ranks than CPUs");
    else if (bench->optimized_away)
        text += sprintf(text, "; as fast as an empty loop, so probably optimized away");
    else if (bench->samples > 0 && !bench->settled)
        text += sprintf(text, "; did not settle");
    return text;
}

size_t wtimep_bench_format(const wtime_bench *bench, const char *name, bool as_json, char *text)
{
    char *end = text + sprintf(text, "%s", as_json ? "{\"name\": \"" : "");

    end = wtimep_escape(end, end + MIN_ESCAPE_ROOM * strlen(name), &name,
                        as_json ? ESCAPE_JSON : ESCAPE_TEXT);
    if (!as_json && end > text)
        end += sprintf(end, ": ");
    return (size_t)((as_json ? put_json(end, bench) : put_line(end, bench)) - text);
}

/* The line is written at once, so that those of several threads do not mix. */
static int print(const wtime_bench *bench, const char *name, bool as_json, FILE *stream)
{
    if (!stream)
        return EINVAL;

    char *text = malloc(RESULT_ROOM + MIN_ESCAPE_ROOM * strlen(name));

    if (!text)
        return ENOMEM;

    size_t length = wtimep_bench_format(bench, name, as_json, text);

    text[length++] = '\n';
    errno = EIO;

    const int error = fwrite(text, 1, length, stream) < length || fflush(stream) != 0 ? errno : 0;

    free(text);
    return error;
}

int wtime_bench_print(const wtime_bench *bench, const char *name, FILE *stream)
{
    return print(bench, name ? name : "", false, stream);
}

int wtime_bench_print_json(const wtime_bench *bench, const char *name, FILE *stream)
{
    return print(bench, name ? name : "", true, stream);
}
