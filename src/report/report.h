#ifndef WTIME_REPORT_INCLUDED
#define WTIME_REPORT_INCLUDED

#include <wtime/profile.h>

enum document { REPORT, TRACE, DOCUMENTS };

/* Takes `path` as it stands. Returns 0 or an errno value. */
int wtimep_report_write(const char *path, enum document document);

#endif
