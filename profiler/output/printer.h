/* Buffered output without stdio's streams, which take locks and allocate. A signal handler, or an
 * exit() that a handler has called, may have interrupted either. The conversions are those of
 * base/safe_format.h. */
#ifndef WTIME_PRINTER_INCLUDED
#define WTIME_PRINTER_INCLUDED

#include "base/escape.h"

/* Takes the contents of the buffer, which may be none. Returns 0 or an errno value. */
typedef int printer_drain(void *context, const char *bytes, size_t size);

struct printer {
    char *buffer, *end, *limit; /* the text so far ends at `end` */
    printer_drain *drain;
    void *context;
    int error; /* the first one; all later text is dropped */
};

/* The most that one formatted print may give. A buffer must be larger. */
enum { PRINTER_ROOM = 1024 };

static inline struct printer printer_over(char *buffer, size_t size, printer_drain *drain,
                                          void *context)
{
    return (struct printer){buffer, buffer, buffer + size, drain, context, 0};
}

void wtimep_print(struct printer *printer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void wtimep_print_bytes(struct printer *printer, const void *bytes, size_t size);
void wtimep_print_escaped(struct printer *printer, const char *name, enum escaping escaping);

/* Returns the printer's error. */
int wtimep_printer_flush(struct printer *printer);

/* Makes PRINTER_ROOM bytes free at `end`, for a caller that fills them and moves `end` itself. */
static inline char *printer_room(struct printer *printer)
{
    if (printer->limit - printer->end < PRINTER_ROOM)
        wtimep_printer_flush(printer);
    return printer->end;
}

/* A drain whose context points to a file descriptor. */
printer_drain wtimep_drain_to_descriptor;

#endif
