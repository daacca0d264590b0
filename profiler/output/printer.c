#include "private_config.h"

#include <string.h>

#include "base/safe_format.h"
#include "base/streams.h"
#include "printer.h"

int wtimep_printer_flush(struct printer *printer)
{
    if (!printer->error)
        printer->error = printer->drain(printer->context, printer->buffer,
                                        (size_t)(printer->end - printer->buffer));
    printer->end = printer->buffer;
    return printer->error;
}

void wtimep_print(struct printer *printer, const char *format, ...)
{
    char *text = printer_room(printer);
    va_list arguments;

    va_start(arguments, format);
    printer->end += wtimep_vformat(text, PRINTER_ROOM, format, arguments);
    va_end(arguments);
}

void wtimep_print_bytes(struct printer *printer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *const at = printer_room(printer);
        const size_t room = (size_t)(printer->limit - at);
        const size_t part = size - done < room ? size - done : room;

        memcpy(at, (const char *)bytes + done, part);
        printer->end += part;
        done += part;
    }
}

void wtimep_print_escaped(struct printer *printer, const char *name, enum escaping escaping)
{
    while (*name)
        printer->end = wtimep_escape(printer_room(printer), printer->limit, &name, escaping);
}

int wtimep_drain_to_descriptor(void *descriptor, const char *bytes, size_t size)
{
    return write_all(*(int *)descriptor, bytes, size);
}
