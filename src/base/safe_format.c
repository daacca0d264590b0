#include "private_config.h"

#include <string.h>

#include "decimal.h"
#include "safe_format.h"

/* Reads a width or a precision. */
static size_t read_count(const char **format, va_list *arguments)
{
    size_t count = 0;

    if (**format == '*') {
        ++*format;
        return (size_t)va_arg(*arguments, int);
    }
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = 10 * count + (size_t)(**format - '0');
    return count;
}

/* `sizes` is the text before the conversion's letter. Windows may write "ll" as "I64". */
static int64_t read_integer(const char *sizes, size_t length, va_list *arguments)
{
    if (!length)
        return *sizes == 'u' ? (int64_t)va_arg(*arguments, unsigned) : va_arg(*arguments, int);
    if (length > 1)
        return va_arg(*arguments, long long);
    return *sizes == 'z' ? (int64_t)va_arg(*arguments, size_t) : va_arg(*arguments, long);
}

/* Reads what follows the width, and returns the text for it, which may lie in `number`. */
static const char *convert(const char **format, va_list *arguments, struct decimal *number,
                           size_t *max_length)
{
    const size_t precision =
        **format == '.' ? (++*format, read_count(format, arguments)) : SIZE_MAX;
    const char *sizes = *format, *letter = sizes + strspn(sizes, "lzI64");
    const int decimals = precision < 6 ? (int)precision : 6;
    wtime_span unit = {1};

    *format = letter + 1;
    switch (*letter) {
    case 's':
        *max_length = precision;
        return va_arg(*arguments, const char *);
    case 'd':
    case 'u':
        wtimep_decimal_put(number->text, read_integer(sizes, (size_t)(letter - sizes), arguments),
                           0);
        return number->text;
    case 'f':
        for (int i = 0; i < decimals; i++)
            unit.ns *= 10;
        wtimep_decimal_put(number->text, wtime_span_scale(unit, va_arg(*arguments, double)).ns,
                           decimals);
        return number->text;
    default:
        *format = *letter == '%' ? letter + 1 : "";
        return "%";
    }
}

size_t wtimep_vformat(char *text, size_t size, const char *format, va_list arguments)
{
    char *at = text, *const last = text + size - 1;
    va_list rest;

    va_copy(rest, arguments);
    while (*format && at < last) {
        if (*format++ != '%') {
            *at++ = format[-1];
            continue;
        }

        struct decimal number = {""};
        size_t width = read_count(&format, &rest), length = SIZE_MAX;
        const char *value = convert(&format, &rest, &number, &length);

        length = strnlen(value, length < size ? length : size);
        for (; width > length && at < last; width--)
            *at++ = ' ';
        for (; length && at < last; length--)
            *at++ = *value++;
    }
    va_end(rest);
    *at = '\0';
    return (size_t)(at - text);
}

size_t wtimep_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    const size_t length = wtimep_vformat(text, size, format, arguments);

    va_end(arguments);
    return length;
}
