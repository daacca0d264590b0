/* The findings of a job as text, as JSON or as a web page. */
#ifndef WTIME_FORMAT_FINDINGS_INCLUDED
#define WTIME_FORMAT_FINDINGS_INCLUDED

#include <stdio.h>

#include "analysis/findings.h"

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML };

/* By the extension: .json, .html or .htm, in any letter case. All else, and NULL, is text. */
enum report_format wtimep_report_format_of(const char *path);

/* Looks up the sites' names and lines in their objects, and adds up the sites of one line. It is
 * called once, before any printing. */
void wtimep_name_sites(struct findings *job);

/* Text is at most one screen. JSON is members of an object, each followed by a comma, without
 * "partial" and "ranks". HTML is the whole page. A failed write shows in ferror(file). */
void wtimep_findings_print(FILE *file, enum report_format format, const struct findings *findings);

/* No format lists more. */
enum { MAX_LATE_RANKS = 10 };

/* What that function chooses from. */
void wtimep_findings_print_text(FILE *file, const struct findings *job);
void wtimep_findings_print_html(FILE *file, const struct findings *job);
void wtimep_findings_print_json(FILE *file, const struct findings *job);

/* lookup_*.c: gives the sites that have an object a symbol, a file and a line, or else a `problem`.
 * A site that was inlined in the program gets the place of that as its caller. */
void wtimep_look_up(struct findings *job);

#endif
