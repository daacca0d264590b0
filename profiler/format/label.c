#include "private_config.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "base/decimal.h"
#include "base/escape.h"
#include "label.h"

struct label wtimep_label(const char *format, ...)
{
    struct label label;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

struct label wtimep_label_decimal(int64_t value, int decimals)
{
    struct label label;

    *wtimep_decimal_put(label.text, value, decimals) = '\0';
    return label;
}

/* Each of `units` is 1,000 times the one before, and the last is followed by NULL. */
static struct label with_unit(int64_t value, const char *const *units)
{
    double digits = (double)value;
    int decimals = 0;

    for (; digits >= 999.5 && (decimals > 0 || units[1]); decimals--) {
        if (decimals == 0) {
            units++;
            decimals = 3;
        }
        digits /= 10;
    }
    if (value <= 0)
        return wtimep_label("0");
    return wtimep_label("%s %s", wtimep_label_decimal((int64_t)(digits + 0.5), decimals).text,
                        *units);
}

struct label wtimep_label_time(int64_t ns)
{
    return with_unit(ns, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct label wtimep_label_bytes(int64_t bytes)
{
    return with_unit(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

struct label wtimep_label_percent(double part, double whole)
{
    /* The upper limit keeps the figures of a damaged record within an integer. */
    const double percent = part > 0 && part < 1e6 * whole ? 100 * part / whole : 0;
    const int decimals = percent < 9.95;
    const double digits = decimals ? 10 * percent : percent;

    return wtimep_label("%s%%", wtimep_label_decimal((int64_t)(digits + 0.5), decimals).text);
}

struct label wtimep_label_date(int64_t date_s)
{
    const time_t date = (time_t)date_s;
    struct label label = {""};
    struct tm parts;

    if (gmtime_r(&date, &parts))
        strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return label;
}

struct label wtimep_label_name(const char *name, int width)
{
    static const char dots[] = "...";
    struct label label;
    const char *rest = name;
    char *end = wtimep_escape(label.text, label.text + sizeof label.text, &rest, ESCAPE_TEXT);

    if (end - label.text <= width) {
        *end = '\0';
        return label;
    }
    end = wtimep_escape(label.text, label.text + width - strlen(dots), &name, ESCAPE_TEXT);
    memcpy(end, dots, sizeof dots);
    return label;
}

struct label wtimep_label_file(const char *path, int width)
{
    const char *slash = strrchr(path, '/');

    return wtimep_label_name(slash ? slash + 1 : path, width);
}

static struct label own_place(const struct site_finding *site, int width)
{
    struct label where = {"an unknown place"};

    if (site->file)
        where =
            wtimep_label("%s:%d", wtimep_label_file(site->file, width * 2 / 3).text, site->line);
    else if (site->object)
        where = wtimep_label("%s+0x%" PRIx64, wtimep_label_file(site->object, width / 2).text,
                             site->offset);
    if (!site->symbol)
        return where;

    const int room = width - (int)strlen(where.text) - (int)strlen(" ()");

    if (room < MIN_ESCAPE_ROOM)
        return where;
    return wtimep_label("%s (%s)", wtimep_label_name(site->symbol, room).text, where.text);
}

/* An offset inside a library is of no use beside the program's own line. If the function there has
 * no name, the one that the program called stands for it. */
static struct label callee_place(const struct site_finding *site, int width)
{
    const char *name = site->symbol ? site->symbol : site->caller->function;

    if (site->file || !site->object || !(name || site->caller->file))
        return own_place(site, width);
    return name ? wtimep_label_name(name, width) : wtimep_label_file(site->object, width);
}

struct label wtimep_label_place(const struct site_finding *site, int width)
{
    static const char link[] = ", called from ";
    const int both = width - (int)strlen(link);

    if (!site->caller)
        return own_place(site, width);

    /* The caller has the first claim on the width. */
    const struct label caller = own_place(site->caller, both * 2 / 3);

    return wtimep_label("%s%s%s", callee_place(site, both - (int)strlen(caller.text)).text, link,
                        caller.text);
}
