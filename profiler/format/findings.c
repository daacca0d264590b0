#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "clock/setting.h"
#include "findings.h"
#include "lookup.h"

/* A file server's clock may be ahead of the job's by this much. */
enum { CLOCK_SKEW_S = 60 };

enum report_format wtimep_report_format_of(const char *path)
{
    const char *extension = path ? strrchr(path, '.') : NULL;

    if (!extension)
        return FORMAT_TEXT;
    if (wtimep_setting_is(extension, ".html") || wtimep_setting_is(extension, ".htm"))
        return FORMAT_HTML;
    return wtimep_setting_is(extension, ".json") ? FORMAT_JSON : FORMAT_TEXT;
}

static bool is_same_line(const struct site_finding *a, const struct site_finding *b)
{
    return a->file && b->file && a->line == b->line && strcmp(a->file, b->file) == 0 &&
           strcmp(a->function, b->function) == 0;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site_finding *a = left, *b = right;
    const int64_t a_ns = a->wait_ns + a->caused_ns, b_ns = b->wait_ns + b->caused_ns;

    return (a_ns < b_ns) - (a_ns > b_ns);
}

/* A compiler makes several calls of one line when it inlines, unrolls or fills in a template. */
static void merge_sites(struct findings *job)
{
    size_t count = 0;

    for (size_t i = 0; i < job->site_count; i++) {
        const struct site_finding site = job->sites[i];
        struct site_finding *same = job->sites;

        while (same < job->sites + count && !is_same_line(same, &site))
            same++;
        if (same == job->sites + count) {
            job->sites[count++] = site;
        } else {
            same->wait_ns += site.wait_ns;
            same->caused_ns += site.caused_ns;
        }
    }
    job->site_count = count;
    qsort(job->sites, count, sizeof *job->sites, compare_sites);
}

/* Gives `job` its own copies of the sites and the late ranks, with names and lines. Returns NULL,
 * or a sentence on why those are missing. */
static const char *name_sites(struct findings *job)
{
    struct site_finding *sites =
        wtimep_arena_allocate(&job->arena, (job->site_count + MAX_LATE_RANKS) * sizeof *sites);
    struct late_finding *late = wtimep_arena_allocate(&job->arena, job->late_count * sizeof *late);
    size_t count = 0;

    if (!sites || !late)
        return "Call sites have no names and lines, since memory ran out.";
    for (; count < job->site_count; count++)
        sites[count] = job->sites[count];
    for (size_t i = 0; i < job->late_count; i++) {
        late[i] = job->late[i];
        if (i < MAX_LATE_RANKS && late[i].site) {
            sites[count] = *late[i].site;
            late[i].site = &sites[count++];
        }
    }
    job->sites = sites;
    job->late = late;

    const char *note = wtimep_look_up(sites, count, job->date_s + CLOCK_SKEW_S, &job->arena);

    merge_sites(job);
    return note;
}

void wtimep_findings_print(FILE *file, enum report_format format, const struct findings *findings)
{
    struct findings job = *findings;

    job.arena = (struct arena){NULL};

    const char *lookup_note = name_sites(&job);

    if (format == FORMAT_JSON)
        wtimep_findings_print_json(file, &job);
    else if (format == FORMAT_HTML)
        wtimep_findings_print_html(file, &job, lookup_note);
    else
        wtimep_findings_print_text(file, &job, lookup_note);
    wtimep_arena_free(job.arena);
}
