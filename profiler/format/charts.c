#include "private_config.h"

#include <stdlib.h>

#include "charts.h"
#include "findings.h"
#include "label.h"

enum {
    MAX_SINGLE_ROWS = 64, /* up to so many ranks, each has its own row */
    SHARED_ROWS = 32,     /* otherwise they share at most so many, but for the latest ranks */
    MAX_ROWS = MAX_SINGLE_ROWS,
    UNITS = 1000,      /* the side of a row or a bar, in SVG's coordinates */
    ALL_ROWS_PX = 360, /* with the row of headings */
    MIN_ROW_PX = 14,
    MAX_ROW_PX = 64,
    AXIS_STEPS = 4,
    MATRIX_PX = 384
};
_Static_assert(SHARED_ROWS + 2 * MAX_LATE_RANKS <= MAX_ROWS, "a late rank adds two rows");

/* In the order in which they are stacked. What is left is plain computing. */
enum layer { WAITING, OTHER_MPI, CAUSING, LAYERS };
static const char *const LAYER_CLASSES[LAYERS] = {"waiting", "mpi", "causing"};

struct chart_row {
    int first, last;
};

/* Shares of a span of time, as means over a row's ranks. `caused` can be far above 1. */
struct shares {
    double mpi, wait, caused;
};

struct chart {
    const struct findings *job;
    struct chart_row rows[MAX_ROWS];
    int row_count;
    /* Each row has a column for each slice and a last one for the whole run. */
    struct shares *shares;
    size_t columns;
};

static bool is_among_latest(const struct findings *job, int rank)
{
    for (size_t i = 0; i < job->late_count && i < MAX_LATE_RANKS; i++)
        if (job->late[i].rank == rank)
            return true;
    return false;
}

static void assign_rows(struct chart *chart)
{
    const struct findings *job = chart->job;
    int step = 1;

    /* With a power of two, rows tend to end where hosts do. */
    while (job->ranks > MAX_SINGLE_ROWS && (job->ranks - 1) / step >= SHARED_ROWS)
        step *= 2;
    for (int rank = 0; rank < job->ranks; rank++) {
        if (rank % step == 0 || is_among_latest(job, rank) || is_among_latest(job, rank - 1))
            chart->rows[chart->row_count++].first = rank;
        chart->rows[chart->row_count - 1].last = rank;
    }
}

static struct shares *shares_at(const struct chart *chart, int row, size_t column)
{
    return &chart->shares[(size_t)row * chart->columns + column];
}

static int64_t end_ns(const struct findings *job, size_t slice)
{
    return job->slices[slice].start_ns + job->slices[slice].length_ns;
}

/* For the whole run, `caused` is left at 0, to be summed from the slices. */
static struct shares measure(const struct findings *job, struct chart_row row, size_t column)
{
    struct shares sum = {0, 0, 0};
    double all_ns = 0;

    for (int i = row.first; i <= row.last; i++) {
        const struct rank_finding *rank = &job->per_rank[i];
        const bool is_slice = column < job->slice_count;
        const struct cell cell = is_slice
                                     ? job->cells[(size_t)i * job->slice_count + column]
                                     : (struct cell){(float)rank->mpi_ns, (float)rank->wait_ns, 0};

        sum.mpi += cell.mpi;
        sum.wait += cell.wait;
        sum.caused += cell.caused;
        if (rank->is_present)
            all_ns += (double)(is_slice ? job->slices[column].length_ns : rank->run_ns);
    }
    return all_ns > 0 ? (struct shares){sum.mpi / all_ns, sum.wait / all_ns, sum.caused / all_ns}
                      : (struct shares){0, 0, 0};
}

/* Caused waiting is a sum over those who waited, and is no part of the late rank's own time. So
 * it is scaled: the row that causes most is late for as long as the row that waits most waits. */
static void measure_slice(struct chart *chart, size_t slice)
{
    const struct findings *job = chart->job;
    const double part_of_run =
        (double)job->slices[slice].length_ns / (double)end_ns(job, job->slice_count - 1);
    double most_wait = 0, most_caused = 0;

    for (int i = 0; i < chart->row_count; i++) {
        const struct shares shares = measure(job, chart->rows[i], slice);

        *shares_at(chart, i, slice) = shares;
        most_wait = shares.wait > most_wait ? shares.wait : most_wait;
        most_caused = shares.caused > most_caused ? shares.caused : most_caused;
    }
    for (int i = 0; i < chart->row_count && most_caused > 0; i++) {
        struct shares *shares = shares_at(chart, i, slice);

        shares->caused *= most_wait / most_caused;
        shares_at(chart, i, job->slice_count)->caused += shares->caused * part_of_run;
    }
}

static int in_units(double share)
{
    return share >= 1 ? UNITS : share > 0 ? (int)(share * UNITS + 0.5) : 0;
}

static int top_of(const struct shares *shares, int layer)
{
    return in_units(layer == WAITING     ? shares->wait
                    : layer == OTHER_MPI ? shares->mpi
                                         : shares->mpi + shares->caused);
}

static void begin_picture(FILE *file)
{
    fprintf(file, "<td><svg class=computing viewBox=\"0 0 %d %d\" preserveAspectRatio=none>", UNITS,
            UNITS);
}

/* The layers are painted over each other, the highest first. */
static void put_timeline(FILE *file, const struct chart *chart, int row)
{
    const struct findings *job = chart->job;

    begin_picture(file);
    for (int layer = LAYERS - 1; layer >= 0; layer--) {
        fprintf(file, "<path class=%s d=\"M0 %d", LAYER_CLASSES[layer], UNITS);
        for (size_t i = 0; i < job->slice_count; i++)
            fprintf(file, "V%dH%d", UNITS - top_of(shares_at(chart, row, i), layer),
                    in_units((double)end_ns(job, i) / (double)end_ns(job, job->slice_count - 1)));
        fprintf(file, "V%dz\"/>", UNITS);
    }
    fputs("</svg>", file);
}

static void put_bar(FILE *file, const struct shares *shares)
{
    begin_picture(file);
    for (int layer = LAYERS - 1; layer >= 0; layer--)
        fprintf(file, "<rect class=%s width=\"%d\" height=\"%d\"/>", LAYER_CLASSES[layer],
                top_of(shares, layer), UNITS);
    fputs("</svg>", file);
}

static void put_row(FILE *file, const struct chart *chart, int index)
{
    const struct findings *job = chart->job;
    const struct chart_row row = chart->rows[index];
    const struct shares *whole_run = shares_at(chart, index, job->slice_count);
    double caused_ns = 0;
    bool is_present = false;

    for (int rank = row.first; rank <= row.last; rank++) {
        caused_ns += (double)job->per_rank[rank].caused_ns;
        is_present |= job->per_rank[rank].is_present;
    }
    fprintf(file, "<tr%s><td>%d", is_among_latest(job, row.first) ? " class=late" : "", row.first);
    if (row.last > row.first)
        fprintf(file, "-%d", row.last);
    if (!is_present) {
        fputs("<td class=name>no record\n", file);
        return;
    }
    put_timeline(file, chart, index);
    put_bar(file, whole_run);
    fprintf(file, "<td>%s<td>%s\n", wtimep_label_percent(whole_run->wait, 1).text,
            wtimep_label_percent(caused_ns, (double)job->wait_ns).text);
}

void wtimep_chart_ranks(FILE *file, const struct findings *job)
{
    struct chart chart = {.job = job, .columns = job->slice_count + 1};

    chart.shares = calloc(MAX_ROWS * chart.columns, sizeof *chart.shares);
    if (!chart.shares) {
        fputs("<p>There was no memory for this picture.</p>\n", file);
        return;
    }
    assign_rows(&chart);
    for (int i = 0; i < chart.row_count; i++)
        *shares_at(&chart, i, job->slice_count) = measure(job, chart.rows[i], job->slice_count);
    for (size_t slice = 0; slice < job->slice_count; slice++)
        measure_slice(&chart, slice);

    const int even_px = ALL_ROWS_PX / (chart.row_count + 1);

    fprintf(
        file,
        "<p><i class=\"key computing\"></i>computing<i class=\"key causing\"></i>computing that "
        "others wait for<i class=\"key waiting\"></i>waiting<i class=\"key mpi\"></i>other time "
        "in MPI</p>\n<table class=chart style=\"--row:%dpx\">\n"
        "<tr><th>rank<th class=name style=width:70%%>over time<th class=name style=width:18%%>"
        "in all<th>waits<th>share of<br>the cause\n",
        even_px < MIN_ROW_PX   ? MIN_ROW_PX
        : even_px > MAX_ROW_PX ? MAX_ROW_PX
                               : even_px);
    for (int i = 0; i < chart.row_count; i++)
        put_row(file, &chart, i);
    fputs("<tr><td><td><div class=axis>", file);
    for (int i = 0; i <= AXIS_STEPS && job->slice_count; i++)
        fprintf(file, "<span>%s</span>",
                wtimep_label_time(end_ns(job, job->slice_count - 1) / AXIS_STEPS * i).text);
    fputs("</div>\n</table>\n", file);
    free(chart.shares);
}

/* Each shade is for a quarter of the bytes of the one before, and the last for all that is less. */
static const char *const SHADES[] = {"#08306b", "#2171b5", "#6baed6", "#b3d3ea", "#dce9f6"};
enum { SHADE_COUNT = sizeof SHADES / sizeof *SHADES, SHADE_BITS = 2 };

static void put_shade(FILE *file, const struct findings *job, int shade, int64_t most)
{
    const int64_t high = most >> (SHADE_BITS * shade),
                  low = shade == SHADE_COUNT - 1 ? 0 : high >> SHADE_BITS;

    fprintf(file, "<path fill=\"%s\" d=\"", SHADES[shade]);
    for (int i = 0; i < job->matrix_side * job->matrix_side; i++)
        if (job->matrix[i] > low && job->matrix[i] <= high)
            fprintf(file, "M%d %dh1v1h-1z", i % job->matrix_side, i / job->matrix_side);
    fputs("\"/>\n", file);
}

void wtimep_chart_matrix(FILE *file, const struct findings *job)
{
    int64_t most = 0;

    for (int i = 0; i < job->matrix_side * job->matrix_side; i++)
        most = job->matrix[i] > most ? job->matrix[i] : most;
    if (!most)
        return;
    fprintf(file,
            "<div><table><tr><td><td><div class=axis><span>0</span><b>to rank</b><span>%d</span>"
            "</div>\n<tr><td><div class=axis style=\"flex-direction:column;height:%dpx\"><span>0"
            "</span><b>from<br>rank</b><span>%d</span></div>\n<td><svg width=%d height=%d "
            "viewBox=\"0 0 %d %d\" style=\"display:block;outline:1px solid #999\">\n",
            job->ranks - 1, MATRIX_PX, job->ranks - 1, MATRIX_PX, MATRIX_PX, job->matrix_side,
            job->matrix_side);
    for (int shade = 0; shade < SHADE_COUNT; shade++)
        put_shade(file, job, shade, most);
    fputs("</svg></table>\n<p class=note>Up to", file);
    for (int shade = 0; shade < SHADE_COUNT; shade++)
        fprintf(file, "<i class=key style=\"background:%s;margin-left:.6em\"></i>%s", SHADES[shade],
                wtimep_label_bytes(most >> (SHADE_BITS * shade)).text);
    if (job->matrix_step > 1)
        fprintf(file, "<br>A square sums %d senders and %d receivers.", job->matrix_step,
                job->matrix_step);
    fputs("</p></div>\n", file);
}
