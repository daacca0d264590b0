#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "clock/setting.h"
#include "findings.h"
#include "label.h"
#include "lookup.h"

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
    qsort(job->sites, count, sizeof *job->sites, compare_sites);
}

/* Gives `job` its own copies of the sites and the late ranks, with names and lines. False if memory
 * ran out. */
static bool name_sites(struct findings *job)
{
    const size_t most = 2 * (job->site_count + MAX_LATE_RANKS + job->open_site_count);
    struct site_finding *sites = wtimep_arena_allocate(&job->arena, most * sizeof *sites);
    struct late_finding *late = wtimep_arena_allocate(&job->arena, job->late_count * sizeof *late);
    size_t count = 0;

    if (!sites || !late)
        return false;
    for (; count < job->site_count; count++)
        sites[count] = job->sites[count];
    for (size_t i = 0; i < job->late_count; i++) {
        late[i] = job->late[i];
        if (i < MAX_LATE_RANKS && late[i].site) {
            sites[count] = *late[i].site;
            late[i].site = &sites[count++];
        }
    }

    struct site_finding *open_sites =
        memcpy(&sites[count], job->open_sites, job->open_site_count * sizeof *sites);

    count += job->open_site_count;
    for (size_t i = count; i-- > 0;) {
        if (sites[i].caller) {
            sites[count] = *sites[i].caller;
            sites[i].caller = &sites[count++];
        }
    }
    job->sites = sites;
    job->late = late;
    wtimep_look_up(sites, count, job->date_s, &job->arena);
    memcpy(job->open_sites, open_sites, job->open_site_count * sizeof *sites);
    merge_sites(job);
    return true;
}

/* Explains the first site that matters and has no line at all. It is the program's own call that
 * the user can do something about. The text is empty if there is no such site. */
static struct label explain_missing_lines(const struct findings *job)
{
    enum { NOTABLE_PART = 100 };

    for (size_t i = 0; i < job->open_site_count + job->site_count; i++) {
        const bool is_open = i < job->open_site_count;
        const struct site_finding *site =
            is_open ? &job->open_sites[i] : &job->sites[i - job->open_site_count];
        const struct site_finding *own = site->caller ? site->caller : site;

        if (own->problem && !site->file &&
            (is_open || site->wait_ns + site->caused_ns >= job->rank_time_ns / NOTABLE_PART))
            return wtimep_label("Call sites in %s have no lines, since %s.",
                                wtimep_label_file(own->object, MAX_LABEL_WIDTH / 4).text,
                                own->problem);
    }
    return (struct label){""};
}

void wtimep_findings_print(FILE *file, enum report_format format, const struct findings *findings)
{
    struct findings job = *findings;

    job.arena = (struct arena){NULL};

    const struct label note = name_sites(&job)
                                  ? explain_missing_lines(&job)
                                  : wtimep_label("Call sites have no lines, since memory ran out.");
    const char *lookup_note = *note.text ? note.text : NULL;

    if (format == FORMAT_JSON)
        wtimep_findings_print_json(file, &job);
    else if (format == FORMAT_HTML)
        wtimep_findings_print_html(file, &job, lookup_note);
    else
        wtimep_findings_print_text(file, &job, lookup_note);
    wtimep_arena_free(job.arena);
}
