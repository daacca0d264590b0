#include "private_config.h"

#include <errno.h>

#include "analysis/finding.h"
#include "base/output.h"
#include "job.h"

/* A function has a path in the profile for each region that it was called from. */
static int add_wrapped_call(const char *name, const struct region_sum *region, void *table)
{
    if (region->is_wrapped)
        wtimep_calls_add(table, name,
                         (struct call_row){.kind = ROW_CALL,
                                           .count = region->calls.count,
                                           .total_ns = region->calls.total_ns});
    return 0;
}

int wtimep_job_report_take(struct job_report *report, int rank)
{
    int error = wtimep_summary_take(&report->profile, rank);

    error = error ? error : wtimep_summary_walk(&report->profile, add_wrapped_call, &report->calls);
    wtimep_calls_close(&report->calls, rank);
    return error ? error : report->calls.is_incomplete ? ENOMEM : 0;
}

int wtimep_job_report_merge(struct job_report *report, const struct channel *channel, int error)
{
    error = wtimep_channel_reduce(channel, error, wtimep_calls_pack, wtimep_calls_absorb,
                                  &report->calls);
    return wtimep_channel_reduce(channel, error, wtimep_summary_pack, wtimep_summary_absorb,
                                 &report->profile);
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
    const int rank = report->calls.rows->number; /* if there is only one */
    struct finding finding;

    wtimep_finding_make(&finding, &report->calls);
    if (report->is_one_line) {
        fputs("partial report: ", file);
        wtimep_finding_print_line(file, &finding, rank);
        return wtimep_output_error(file);
    }
    wtimep_report_print_start(file, report->json, report->partial);
    if (report->json)
        wtimep_finding_print_json(file, &finding);
    else
        wtimep_finding_print(file, &finding, report->partial ? rank : NO_RANK);
    /* The tree adds the program's own regions, calls that were lost, and those still open. */
    if (report->json || report->partial || totals.no_room ||
        wtimep_summary_walk(&report->profile, is_programs_own, NULL)) {
        fputs(report->json ? "" : "\n", file);
        wtimep_report_print_rest(file, report->json, &report->profile);
    }
    return wtimep_output_error(file);
}

void wtimep_job_report_free(struct job_report *report)
{
    wtimep_calls_free(&report->calls);
    wtimep_summary_free(&report->profile);
}
