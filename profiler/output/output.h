/* Writes a file whole or not at all. A stream (file.h) is written in place. Results are 0 or an
 * errno value. Writing allocates nothing, so a signal handler may do it. */
#ifndef WTIME_OUTPUT_INCLUDED
#define WTIME_OUTPUT_INCLUDED

#include "file.h"
#include "filename.h"
#include "printer.h"

/* Where a report or a trace is to go. It holds no pointer, so that it can be sent to other ranks.
 *
 * One that has only a name stands for a call by the program, and replaces whatever has that name.
 * One that a setting asked for replaces only an earlier run's file, or its own. If it finds any
 * other, it takes a name with a tag, and says so. */
struct destination {
    struct filename name; /* empty for none */
    char setting[16];     /* what messages call it */
    char tag[40];
    int64_t attempts;            /* how many names it has found taken */
    struct file_version version; /* of the only file that it may replace */
};

static inline bool is_wanted(const struct destination *destination)
{
    return *destination->name.text;
}

/* Completes a destination that has a name. A file that was written after `began_ns`, counted from
 * 1970, is not an earlier run's. */
void wtimep_destination_claim(struct destination *destination, const char *setting,
                              int64_t began_ns);

/* The memory that a write needs, which is too much for a small stack. The buffer is large enough
 * that the reports of several ranks do not mix on stderr. */
struct output {
    bool is_in_handler;     /* so stdout and stderr cannot be flushed first */
    struct filename target; /* after a write, the file's real name */
    struct filename temporary;
    char buffer[1 << 16];
};

/* It need not check its prints. The file is kept only if it returns 0. */
typedef int output_printer(struct printer *printer, void *context);

/* Does not call `print` if the file cannot be opened. */
int wtimep_output_write(struct output *output, struct destination *destination,
                        output_printer *print, void *context);

/* Likewise. If that fails it says so, and prints the report on stderr. If the program has closed
 * that, the report goes to wtime-report.txt in the working directory. Returns the first error. */
int wtimep_output_write_report(struct output *output, struct destination *destination,
                               output_printer *print, void *context);

/* strerror() for a failed write, which a signal handler may call. */
const char *wtimep_error_text(int error);

/* Prints "cannot write", the name, the reason and `consequence`. */
void wtimep_output_warn(const struct destination *destination, int error, const char *consequence);

/* Why the file could not be written now, which it also prints if `may_warn`. It creates nothing. */
int wtimep_output_check(const struct destination *destination, bool is_trace, bool may_warn);

#endif
