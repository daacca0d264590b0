/* One page with no script, which loads nothing. Its size does not grow with the job: ranks share
 * rows, and tables are cut off. */
#include "private_config.h"

#include <string.h>

#include "answer.h"
#include "charts.h"
#include "columns.h"
#include "findings.h"

enum { MAX_ROWS = 128, MAX_PEER_ROWS = 16, NAME_WIDTH = 64, PLACE_WIDTH = 160 };

/* The four colours differ in lightness too, so that they can be told apart without their hues. */
static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width\">\n<title>wtime report</title>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:66em;"
    "margin:1.5em auto;padding:0 1em;overflow-wrap:break-word;print-color-adjust:exact}\n"
    "h1{font-size:1.4em;margin:0}h2{font-size:1.15em;margin:1.6em 0 .2em}p{margin:.3em 0}\n"
    ".note{color:#555;font-size:.9em}\n"
    ".answer{background:#f4f6f8;border-left:4px solid #08457e;padding:.5em 1em;margin:1em 0}\n"
    ".answer p:first-child{font-weight:600}\n"
    "table{border-collapse:collapse;font-size:.9em;font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:right;white-space:nowrap;padding:.1em .7em}\n"
    ".name{text-align:left}.place{text-align:left;white-space:normal;overflow-wrap:anywhere}\n"
    ".rows{overflow-x:auto;margin:.5em 0}.rows tr{border-bottom:1px solid #e2e2e2}\n"
    "@media screen{.rows{max-height:30em;width:fit-content;max-width:100%}}\n"
    ".rows th{position:sticky;top:0;background:#fff}\n"
    ".chart{width:100%;font-size:.8em;line-height:1.1}.chart td{padding:1px .5em}\n"
    ".chart svg{display:block;width:100%;height:var(--row)}.late{font-weight:700}\n"
    ".axis{display:flex;justify-content:space-between}\n"
    ".key{display:inline-block;width:.9em;height:.9em;margin:0 .3em -.1em 1em}\n"
    ".key:first-child{margin-left:0}svg{shape-rendering:crispEdges}\n"
    ".computing{background:#e8e8e8}.causing{fill:#e66100;background:#e66100}\n"
    ".mpi{fill:#92c5de;background:#92c5de}.waiting{fill:#08457e;background:#08457e}\n"
    ".beside{display:flex;flex-wrap:wrap;gap:0 3em;align-items:start}\n"
    "</style>\n<h1>wtime report</h1>\n";

/* For the content of an element. No name of a user's is ever put into an attribute. */
static void put_html(FILE *file, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<' || text[i] == '>' || text[i] == '&')
            fprintf(file, "&#%d;", text[i]);
        else
            putc(text[i], file);
    }
}

static void put_label(FILE *file, struct label label)
{
    put_html(file, label.text, strlen(label.text));
}

static void put_fact(FILE *file, const char *heading, const char *value)
{
    if (!value || !*value)
        return;
    fprintf(file, "<p class=note><b>%s:</b> ", heading);
    put_label(file, wtimep_label_name(value, MAX_LABEL_WIDTH));
    fputs("</p>\n", file);
}

static void put_answer(FILE *file, const struct findings *job)
{
    struct answer answer = {.length = 0};

    wtimep_answer(&answer, job);
    fputs("<div class=answer>\n", file);
    for (const char *text = answer.text; *text; text += *text == '\n') {
        const size_t length = strcspn(text, "\n");

        fputs("<p>", file);
        put_html(file, text, length);
        fputs("</p>\n", file);
        text += length;
    }
    fputs("</div>\n", file);
}

static void put_row(FILE *file, struct row row, bool is_heading)
{
    fputs("<tr>", file);
    for (const struct field *field = row.fields; field->kind != AS_END; field++) {
        const bool is_place = field->kind == AS_PLACE;

        if (!field->heading)
            continue;
        fprintf(file, "<%s%s>", is_heading ? "th" : "td",
                is_place                 ? " class=place"
                : field->kind == AS_NAME ? " class=name"
                                         : "");
        if (is_heading)
            fputs(field->heading, file);
        else
            put_label(file, wtimep_field_label(field, is_place ? PLACE_WIDTH : NAME_WIDTH));
    }
    putc('\n', file);
}

static void put_table(FILE *file, const struct findings *job, row_maker *make_row, size_t count,
                      size_t limit)
{
    fputs("<div class=rows><table>\n", file);
    put_row(file, make_row(job, 0), true);
    for (size_t i = 0; i < count && i < limit; i++)
        put_row(file, make_row(job, i), false);
    fputs("</table>\n", file);
    if (count > limit)
        fprintf(file, "<p class=note>These are the first %zu of %zu.</p>\n", limit, count);
    fputs("</div>\n", file);
}

/* Returns `is_wanted`. */
static bool begin_section(FILE *file, bool is_wanted, const char *title, const char *note)
{
    if (is_wanted)
        fprintf(file, "<h2>%s</h2>\n<p class=note>%s</p>\n", title, note);
    return is_wanted;
}

static void put_sections(FILE *file, const struct findings *job)
{
    const size_t size_count = wtimep_size_count(job);

    if (begin_section(file, job->ranks > 0, "Ranks against time",
                      "Each row is filled from below by the share of the time that went to each "
                      "activity. A row of several ranks shows their mean."))
        wtimep_chart_ranks(file, job);
    if (begin_section(file, job->late_count, "Late ranks",
                      "The waiting that each rank caused, summed over the ranks that waited. "
                      "+/- is its standard error."))
        put_table(file, job, wtimep_late_row, job->late_count, MAX_LATE_RANKS);
    if (begin_section(file, job->site_count, "Call sites",
                      "<i>Waiting</i> was spent in the call. <i>Caused</i> is other ranks' waiting "
                      "for the computing that comes just before it: that is the code to look at."))
        put_table(file, job, wtimep_site_row, job->site_count, MAX_ROWS);
    if (begin_section(file, job->peer_count, "Who sends to whom", "Point-to-point traffic.")) {
        fputs("<div class=beside>\n", file);
        wtimep_chart_matrix(file, job);
        put_table(file, job, wtimep_peer_row, job->peer_count, MAX_PEER_ROWS);
        fputs("</div>\n", file);
    }
    if (begin_section(file, job->call_count, "MPI functions",
                      "Counts and times are exact, and summed over the ranks. Waiting is sampled."))
        put_table(file, job, wtimep_call_row, job->call_count, MAX_ROWS);
    if (begin_section(file, size_count, "Collectives by size",
                      "Means for one call. <i>The rest</i> is its cost once everybody was there."))
        put_table(file, job, wtimep_size_row, size_count, MAX_ROWS);
    if (begin_section(file, job->ranks > 0, "Ranks", "A JSON report lists every rank."))
        put_table(file, job, wtimep_rank_row, (size_t)job->ranks, MAX_ROWS / 2);
}

void wtimep_findings_print_html(FILE *file, const struct findings *job)
{
    fputs(HEAD, file);
    put_fact(file, "This report is partial", job->partial);
    put_fact(file, "Command", job->command);
    put_answer(file, job);
    if (!job->has_no_shares)
        put_sections(file, job);
    fputs("<h2>The job</h2>\n", file);
    put_fact(file, "Date", wtimep_label_date(job->date_s).text);
    put_fact(file, "ID", job->job_id);
    put_fact(file, "MPI library", job->library);
    fputs("</html>\n", file);
}
