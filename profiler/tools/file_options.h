/* The options --report and --trace, which wtime-run and wtime-report share. */
#ifndef WTIME_FILE_OPTIONS_INCLUDED
#define WTIME_FILE_OPTIONS_INCLUDED

#include "record/stored.h"

/* Adds the file that `value` names, or drops the option's files if `value` means off. A report that
 * is just switched on goes to `default_report`. Returns NULL, or a phrase on what is wrong. */
const char *wtimep_read_file_option(struct job_files *files, bool is_trace, const char *value,
                                    const char *default_report);

#endif
