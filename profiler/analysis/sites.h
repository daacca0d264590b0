/* From a record's call sites to those of the findings. */
#ifndef WTIME_ANALYSIS_SITES_INCLUDED
#define WTIME_ANALYSIS_SITES_INCLUDED

#include "findings.h"
#include "record/sites.h"

/* Sets `finding`, with no times and with memory from `arena`. */
void wtimep_describe_site(struct site_finding *finding, const struct site *site,
                          struct site_context context, const char *names, struct arena *arena);

/* A copy of `text` in the arena. NULL if the text is NULL or empty, or memory ran out. */
const char *wtimep_keep_name(const char *text, struct arena *arena);

#endif
