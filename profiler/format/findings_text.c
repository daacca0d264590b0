/* One screen: the answer, and then as much of the tables as there is room for. */
#include "private_config.h"

#include <string.h>

#include "answer.h"
#include "columns.h"
#include "findings.h"

enum {
    SCREEN_LINES = 40,
    SCREEN_WIDTH = 100,
    NAME_WIDTH = 32, /* enough for any MPI function */
    TABLE_LINES = 2, /* a blank line, and the headings */
    MAX_ROWS = 8,
    GAP = 2
};

/* Breaks the paragraphs at spaces. Returns the number of lines. */
static int put_paragraphs(FILE *file, const char *text)
{
    int lines = 0;

    for (; *text; lines++) {
        size_t length = strcspn(text, "\n");

        if (length > SCREEN_WIDTH)
            for (length = SCREEN_WIDTH; length > 0 && text[length] != ' ';)
                length--;
        fprintf(file, "%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
    return lines;
}

/* Names are flush left and numbers flush right. A place is the last column, and gets the rest. */
static void put_row(FILE *file, struct row row, const int *widths, bool is_heading)
{
    struct label line = {""};

    for (int i = 0; row.fields[i].kind != AS_END; i++) {
        const struct field *field = &row.fields[i];
        const int gap = *line.text ? GAP : 0, room = SCREEN_WIDTH - (int)strlen(line.text) - gap;

        if (!field->heading)
            continue;
        line = wtimep_label(
            "%s%*s%*s", line.text, gap, "", field->kind == AS_NAME ? -widths[i] : widths[i],
            is_heading
                ? field->heading
                : wtimep_field_label(field, field->kind == AS_PLACE ? room : NAME_WIDTH).text);
    }
    fprintf(file, "%s\n", line.text);
}

static void widen(int *widths, struct row row)
{
    for (int i = 0; row.fields[i].kind != AS_END; i++) {
        const struct field *field = &row.fields[i];

        if (!field->heading || field->kind == AS_PLACE)
            continue;

        const int heading = (int)strlen(field->heading),
                  value = (int)strlen(wtimep_field_label(field, NAME_WIDTH).text);

        widths[i] = heading > widths[i] ? heading : widths[i];
        widths[i] = value > widths[i] ? value : widths[i];
    }
}

/* Chooses up to `limit` of the heaviest rows, and keeps their order. Returns their number. */
static size_t choose_rows(struct row *rows, size_t limit, const struct findings *job,
                          row_maker *make_row, size_t count)
{
    size_t chosen = 0;

    for (size_t i = 0; i < count; i++) {
        size_t lightest = 0;

        rows[chosen] = make_row(job, i);
        chosen += rows[chosen].fields[0].number >= 0;
        if (chosen <= limit)
            continue;
        for (size_t row = 1; row < chosen; row++)
            if (rows[row].fields[0].number <= rows[lightest].fields[0].number)
                lightest = row;
        chosen--;
        memmove(&rows[lightest], &rows[lightest + 1], (chosen - lightest) * sizeof *rows);
    }
    return chosen;
}

/* Takes at most `room` lines, and returns how many it took. */
static int put_table(FILE *file, const struct findings *job, row_maker *make_row, size_t count,
                     int room)
{
    struct row rows[MAX_ROWS + 1];
    int widths[MAX_FIELDS] = {0};
    const size_t limit = room > TABLE_LINES ? (size_t)(room - TABLE_LINES) : 0;
    const size_t shown =
        choose_rows(rows, limit < MAX_ROWS ? limit : MAX_ROWS, job, make_row, count);

    if (!shown)
        return 0;
    for (size_t i = 0; i < shown; i++)
        widen(widths, rows[i]);
    putc('\n', file);
    put_row(file, rows[0], widths, true);
    for (size_t i = 0; i < shown; i++)
        put_row(file, rows[i], widths, false);
    return (int)shown + TABLE_LINES;
}

void wtimep_findings_print_text(FILE *file, const struct findings *job)
{
    struct answer answer = {.length = 0};
    int room = SCREEN_LINES;

    wtimep_answer(&answer, job);
    room -= put_paragraphs(file, answer.text);
    if (job->has_no_shares)
        return;
    room -= put_table(file, job, wtimep_site_row, job->site_count, room / 3);
    room -= put_table(file, job, wtimep_call_row, job->call_count, room / 2);
    put_table(file, job, wtimep_size_row, wtimep_size_count(job), room);
}
