/* Stands in for an MPI library under wtime-run. Each call of barrier() counts as a second of
 * waiting at its site. At exit it runs the command $THEN, and prints a report in the format of the
 * name $REPORT. With $OLD_RECORD, the sites have no contexts, as in the first records. With $HANG,
 * the only site is that of the last call, as a signal handler would find it. With $POLLED,
 * that call is also looked for at exit, when it is long over. */
#include "private_config.h"

#include <stdlib.h>
#include <time.h>

#include "analysis/sites.h"
#include "format/findings.h"
#include "record/take.h"
#include "wrap/sites.h"

enum { MAX_SITES = 64, SECOND_NS = 1000000000 };

static int64_t calls[MAX_SITES];

static struct record_open_call open_call;
static const void *last_caller;

__attribute__((constructor)) static void start(void)
{
    wtimep_sites_start();
}

__attribute__((visibility("default"))) void barrier(void);

void barrier(void)
{
    static const char *const functions[] = {"MPI_Barrier"};
    static struct recorder recorder = {.functions = functions};
    static struct lane lane;

    if (!lane.recorder)
        wtimep_sites_learn();
    lane.recorder = &recorder;
    last_caller = __builtin_return_address(0);
    /* Only the first call is unwound, and the last one hangs. */
    if (getenv("HANG")) {
        wtimep_site_of_open_call(&open_call, 0, last_caller, __builtin_frame_address(0));
        return;
    }

    /* The second search steps through the frames that the first has unwound. */
    uint16_t number = 0;

    for (volatile int i = 0; i < 2; i++) {
        const uint16_t earlier = number;

        number = wtimep_find_site(&lane);
        if (earlier && earlier != number)
            abort();
    }
    calls[number - 1]++;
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

    if (getenv("POLLED"))
        wtimep_site_of_open_call(&open_call, 0, last_caller, NULL);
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
    if (open_call.site.object)
        wtimep_describe_site(&sites[job.site_count++], &open_call.site, open_call.context,
                             record_find(&record, BLOCK_NAMES)->bytes, &job.arena);
    wtimep_name_sites(&job);
    wtimep_findings_print(stdout, wtimep_report_format_of(getenv("REPORT")), &job);
    wtimep_arena_free(job.arena);
    wtimep_record_free(&record);
}
