/* Numbers and names as text, whatever the locale. All inline, so that libwtime-mpi can share it. */
#ifndef WTIME_FORMAT_INCLUDED
#define WTIME_FORMAT_INCLUDED

#include <inttypes.h>
#include <stdio.h>
#include <wtime.h>

struct number {
    char text[48];
};

/* Exactly value / 10^decimals, for 1 to 18 decimals. */
static inline struct number format_fixed(int64_t value, int decimals)
{
    const uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    struct number number;
    uint64_t unit = 1;

    for (int i = 0; i < decimals; i++)
        unit *= 10;
    snprintf(number.text, sizeof number.text, "%s%" PRIu64 ".%0*" PRIu64, value < 0 ? "-" : "",
             magnitude / unit, decimals, magnitude % unit);
    return number;
}

static inline struct number format_seconds(wtime_span span)
{
    return format_fixed(span.ns, 9);
}

static inline struct number format_microseconds(int64_t ns)
{
    return format_fixed(ns, 3);
}

/* Bytes in the character at `text`; 0 if it is not well-formed UTF-8. */
static inline size_t utf8_length(const unsigned char *text)
{
    const unsigned lead = text[0];
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    /* These bounds shut out overlong forms, surrogates and what lies past U+10FFFF. */
    const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4 || text[1] < low || text[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

/* Valid UTF-8 without control characters. `quote` is escaped too. */
static inline void put_escaped(FILE *file, const char *name, char quote)
{
    const unsigned char *at = (const unsigned char *)name, *unwritten = at;

    while (*at) {
        const size_t length = utf8_length(at);
        const unsigned code = length == 2 && *at == 0xc2 ? at[1] : *at;
        const int control = code < 0x20 || (code >= 0x7f && code < 0xa0);

        if (length && !control && code != '\\' && code != (unsigned char)quote) {
            at += length;
            continue;
        }
        fwrite(unwritten, 1, (size_t)(at - unwritten), file);
        if (!length)
            fputs("\\ufffd", file);
        else if (code == '\n' || code == '\t')
            fputs(code == '\n' ? "\\n" : "\\t", file);
        else
            fprintf(file, control ? "\\u%04x" : "\\%c", code);
        at += length ? length : 1;
        unwritten = at;
    }
    fwrite(unwritten, 1, (size_t)(at - unwritten), file);
}

/* A name for a text report: it stays on its line, and cannot steer a terminal. */
static inline void put_text(FILE *file, const char *name)
{
    put_escaped(file, name, '\0');
}

/* A name as a JSON string, with its quotes. */
static inline void put_json_string(FILE *file, const char *name)
{
    putc('"', file);
    put_escaped(file, name, '"');
    putc('"', file);
}

#endif
