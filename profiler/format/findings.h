/* The findings of a job as text, as JSON or as a web page. */
#ifndef WTIME_FORMAT_FINDINGS_INCLUDED
#define WTIME_FORMAT_FINDINGS_INCLUDED

#include <stdio.h>

#include "analysis/findings.h"

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML };

/* By the extension: .json, .html or .htm, in any letter case. All else, and NULL, is text. */
enum report_format wtimep_report_format_of(const char *path);

/* Text is at most one screen. JSON is members of an object, each followed by a comma, without
 * "partial" and "ranks". HTML is the whole page. This reads the objects that the sites name, and
 * so is not for a signal handler. A failed write shows in ferror(file). */
void wtimep_findings_print(FILE *file, enum report_format format, const struct findings *findings);

/* No format lists more. */
enum { MAX_LATE_RANKS = 10 };

/* What that function chooses from, once it has looked the sites up. `lookup_note` is a sentence on
 * why sites have no lines, or NULL. */
void wtimep_findings_print_text(FILE *file, const struct findings *job, const char *lookup_note);
void wtimep_findings_print_html(FILE *file, const struct findings *job, const char *lookup_note);
void wtimep_findings_print_json(FILE *file, const struct findings *job);

#endif
