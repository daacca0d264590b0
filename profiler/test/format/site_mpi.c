/* Stands in for an MPI library under wtime-run. Each call of barrier() counts as a second of
 * waiting at its site. At exit it runs the command $THEN, and prints a report in the format of the
 * name $REPORT. With $OLD_RECORD, the sites have no contexts, as in the first records. */
#include "private_config.h"

#include <stdlib.h>
#include <time.h>

#include "analysis/sites.h"
#include "format/findings.h"
#include "record/take.h"
#include "wrap/sites.h"

enum { MAX_SITES = 64, SECOND_NS = 1000000000 };

static int64_t calls[MAX_SITES];

__attribute__((visibility("default"))) void barrier(void);

void barrier(void)
{
    static const char *const functions[] = {"MPI_Barrier"};
    static struct recorder recorder = {.functions = functions};
    static struct lane lane;

    lane.recorder = &recorder;
    calls[wtimep_find_site(&lane) - 1]++;
}

static void save(struct record_sink *sink, int64_t saved_ns, void *unused)
{
    (void)saved_ns, (void)unused;
    wtimep_sites_save(sink);
}

__attribute__((destructor)) static void report(void)
{
    static struct site_finding sites[MAX_SITES];
    struct rank_finding rank = {.is_present = true};
    struct findings job = {.ranks = 1, .per_rank = &rank, .sites = sites, .date_s = time(NULL)};
    struct record record;

    /* NOLINTNEXTLINE(cert-env33-c): the command is the test's */
    if (wtimep_record_take(&record, save, NULL) || (getenv("THEN") && system(getenv("THEN"))))
        abort();

    const struct site *stored = record_find(&record, BLOCK_SITES)->bytes;

    for (size_t i = 0; calls[i]; i++) {
        wtimep_describe_site(&sites[i], &stored[i],
                             getenv("OLD_RECORD") ? (struct site_context){0}
                                                  : site_context_at(&record, i),
                             record_find(&record, BLOCK_NAMES)->bytes, &job.arena);
        sites[job.site_count++].wait_ns = calls[i] * SECOND_NS;
    }
    wtimep_findings_print(stdout, wtimep_report_format_of(getenv("REPORT")), &job);
    wtimep_arena_free(job.arena);
    wtimep_record_free(&record);
}
