#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/sites.h"
#include "clock/setting.h"
#include "findings.h"
#include "label.h"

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
    if (a->file && b->file)
        return a->line == b->line && strcmp(a->file, b->file) == 0;
    return a->object && b->object && a->offset == b->offset && strcmp(a->object, b->object) == 0;
}

static bool is_same_site(const struct site_finding *a, const struct site_finding *b)
{
    return strcmp(a->function, b->function) == 0 && is_same_line(a, b) &&
           (a->caller && b->caller ? is_same_line(a->caller, b->caller) : a->caller == b->caller);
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

        while (same < job->sites + count && !is_same_site(same, &site))
            same++;
        if (same == job->sites + count) {
            job->sites[count++] = site;
        } else {
            same->wait_ns += site.wait_ns;
            same->caused_ns += site.caused_ns;
        }
    }
    job->site_count = count;
    if (count)
        qsort(job->sites, count, sizeof *job->sites, compare_sites);
}

/* A script's author has no use for the lines of the interpreter. */
static bool is_in_python(const struct site_finding *site)
{
    const char *slash = site->object ? strrchr(site->object, '/') : NULL;

    return slash && (strstr(slash, "/python3") || strstr(slash, "/libpython3"));
}

/* Explains the first site that has no line at all. It is the program's own call that the user can
 * do something about. */
static void explain(struct findings *job, const struct site_finding *site)
{
    const struct site_finding *own =
        site && site->caller && !is_in_python(site->caller) ? site->caller : site;

    if (job->lookup_note || !own || !own->problem || site->file || is_in_python(own))
        return;

    const struct label object = wtimep_label_file(own->object, MAX_LABEL_WIDTH / 4);

    job->lookup_note = wtimep_keep_name(
        wtimep_label("Call sites in %s have no lines, since %s.", object.text, own->problem).text,
        &job->arena);
}

void wtimep_name_sites(struct findings *job)
{
    enum { NOTABLE_PART = 100 };

    wtimep_look_up(job);
    merge_sites(job);
    for (size_t i = 0; i < job->open_call_count; i++)
        explain(job, job->open_calls[i].site);
    for (size_t i = 0; i < job->site_count; i++)
        if (job->sites[i].wait_ns + job->sites[i].caused_ns >= job->rank_time_ns / NOTABLE_PART)
            explain(job, &job->sites[i]);
}

void wtimep_findings_print(FILE *file, enum report_format format, const struct findings *findings)
{
    if (format == FORMAT_JSON)
        wtimep_findings_print_json(file, findings);
    else if (format == FORMAT_HTML)
        wtimep_findings_print_html(file, findings);
    else
        wtimep_findings_print_text(file, findings);
}
