#include "private_config.h"

#include <errno.h>

#include "analysis/analyse.h"
#include "base/output.h"
#include "job.h"

int wtimep_job_report_make(struct job_report *report, const struct channel *channel,
                           const struct record *record, int error)
{
    const int failure = wtimep_summary_merge(&report->profile, channel);

    error = wtimep_analyse(channel, record, !error, false, &report->findings);
    return failure ? failure : error;
}

static int is_programs_own(const char *name, const struct region_sum *region, void *unused)
{
    (void)name, (void)unused;
    return !region->is_wrapped;
}

int wtimep_job_report_print(FILE *file, void *context)
{
    struct job_report *report = context;
    const wtime_profile_summary totals = wtimep_summary_totals(&report->profile);
    const bool json = report->format == FORMAT_JSON;

    if (report->format != FORMAT_HTML)
        wtimep_report_print_start(file, json, report->partial);
    wtimep_findings_print(file, report->format, &report->findings);
    if (report->format == FORMAT_HTML)
        return wtimep_output_error(file);
    /* The tree adds the program's own regions, calls that were lost, and those still open. */
    if (json || report->partial || totals.no_room ||
        wtimep_summary_walk(&report->profile, is_programs_own, NULL)) {
        fputs(json ? "" : "\n", file);
        wtimep_report_print_rest(file, json, &report->profile);
    }
    return wtimep_output_error(file);
}

void wtimep_job_report_free(struct job_report *report)
{
    wtimep_arena_free(report->findings.arena);
    wtimep_summary_free(&report->profile);
}
