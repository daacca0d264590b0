#include "private_config.h"

#include <stdbool.h>
#include <string.h>

#include "escape.h"

/* Bytes in the character at `text`; 0 if it is not well-formed UTF-8. */
static size_t utf8_length(const unsigned char *text)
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

static bool needs_backslash(char character, enum escaping escaping)
{
    return (character == '\\' && escaping != ESCAPE_CONTROLS) ||
           (character == '"' && escaping == ESCAPE_JSON);
}

/* Writes the character at `*name`, and moves past it. */
static char *escape_character(char *text, const char **name, enum escaping escaping)
{
    const unsigned char *at = (const unsigned char *)*name;
    const size_t length = utf8_length(at);
    const unsigned code = !length ? 0xfffd : length == 2 && *at == 0xc2 ? at[1] : *at;
    const bool is_control = code < 0x20 || (length < 3 && code >= 0x7f && code < 0xa0);

    *name += length ? length : 1;
    if (length && !is_control) {
        if (needs_backslash((char)*at, escaping))
            *text++ = '\\';
        return (char *)memcpy(text, at, length) + length;
    }
    *text++ = '\\';
    *text++ = (char)(code == '\n' ? 'n' : code == '\r' ? 'r' : code == '\t' ? 't' : 'u');
    if (text[-1] == 'u')
        for (int shift = 12; shift >= 0; shift -= 4)
            *text++ = "0123456789abcdef"[code >> shift & 0xf];
    return text;
}

char *wtimep_escape(char *text, const char *end, const char **name, enum escaping escaping)
{
    const char *rest = *name;

    while (*rest && end - text >= MIN_ESCAPE_ROOM) {
        if (*rest >= ' ' && *rest <= '~' && *rest != '"' && *rest != '\\')
            *text++ = *rest++;
        else
            text = escape_character(text, &rest, escaping);
    }
    *name = rest;
    return text;
}

static void put_escaped(FILE *file, const char *name, enum escaping escaping)
{
    char text[256];

    while (*name)
        fwrite(text, 1, (size_t)(wtimep_escape(text, text + sizeof text, &name, escaping) - text),
               file);
}

void wtimep_put_text(FILE *file, const char *name)
{
    put_escaped(file, name, ESCAPE_TEXT);
}

void wtimep_put_json_string(FILE *file, const char *name)
{
    putc('"', file);
    put_escaped(file, name, ESCAPE_JSON);
    putc('"', file);
}
