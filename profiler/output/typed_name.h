/* The name of a report or a trace, as a user has typed it in an option or a variable. A result is
 * NULL, or a phrase that says what is wrong. */
#ifndef WTIME_TYPED_NAME_INCLUDED
#define WTIME_TYPED_NAME_INCLUDED

#include "filename.h"

/* The files that a setting names if it is just switched on. */
#define DEFAULT_REPORT_PATH "-"
#define DEFAULT_TRACE_PATH "wtime-trace.json"

/* Drops outer blanks and quotes, and expands a leading "~". The name is "-" for "stderr",
 * "/dev/stdout" for "stdout", `if_on` for a word that means on, and empty for one that means off or
 * after an error. */
const char *wtimep_name_read(struct filename *name, const char *typed, const char *if_on);

/* Does the name ask for a format that its file would not have? */
const char *wtimep_name_check_format(const char *name, bool may_be_html);

/* Does it hold a placeholder that would not be replaced? */
const char *wtimep_name_check_placeholders(const char *name);

#endif
