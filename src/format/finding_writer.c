/* The finding and the MPI calls, as text for a person and as JSON. */
#include "private_config.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/finding.h"
#include "base/decimal.h"
#include "escape.h"

enum {
    LATE_RANKS_SHOWN = 3,
    NOTABLE_PART = 10, /* the opening mentions what is more than this part of its whole */
    MINOR_PART = 100   /* the text leaves out what is less than this part of the whole */
};

static struct decimal fixed(int64_t value, int decimals)
{
    struct decimal number = {""};

    wtimep_decimal_put(number.text, value, decimals);
    return number;
}

/* From 100 s on, a time loses decimals, so that it still fits its column. */
static struct decimal seconds(int64_t ns)
{
    int64_t value = (ns + 500) / 1000;
    int decimals = 6;

    for (; value >= 100000000 && decimals > 1; decimals--)
        value = (value + 5) / 10;
    return fixed(value, decimals);
}

/* The first two columns are as wide as their longest entries. */
struct widths {
    int name, count;
};

static struct widths widths_of(const struct finding *finding)
{
    struct widths widths = {sizeof "collective" - 1, sizeof "calls" - 1};

    for (size_t i = 0; i < finding->function_count; i++) {
        const struct call_row *calls = finding->functions[i].calls;
        const int name = (int)strlen(calls->name),
                  count = snprintf(NULL, 0, "%" PRId64, calls->count);

        widths.name = name > widths.name ? name : widths.name;
        widths.count = count > widths.count ? count : widths.count;
    }
    return widths;
}

static struct decimal percent(int64_t part, int64_t whole)
{
    return fixed(whole > 0 ? (int64_t)(1000 * (double)part / (double)whole + 0.5) : 0, 1);
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void print_late_ranks(FILE *file, const struct finding *finding)
{
    const int64_t unblamed_ns = finding->wait_ns - finding->blamed_ns;

    /* Beside much waiting that is not measured, a little that is would point at the wrong rank. */
    if (finding->wait_ns <= finding->unsplit_ns / NOTABLE_PART)
        return;
    for (size_t i = 0; i < finding->late_count && i < LATE_RANKS_SHOWN; i++) {
        const struct late_rank *late = &finding->late[i];

        if (i > 0 && late->wait_ns < finding->wait_ns / MINOR_PART)
            break;
        fprintf(file, "%s rank %d", i == 0 ? "Waited for most:" : "           then:", late->rank);
        if (late->host) {
            fputs(" on ", file);
            wtimep_put_text(file, late->host);
        }
        fprintf(file, ", %s s (%s%% of the waiting), mostly in %s\n", seconds(late->wait_ns).text,
                percent(late->wait_ns, finding->wait_ns).text, late->function);
    }
    if (unblamed_ns > finding->wait_ns / NOTABLE_PART)
        fprintf(file,
                "%s%% of the waiting is blamed on nobody: it is within the clock's error, or ranks "
                "left\nthe call before the last one came, as they may in MPI_Bcast.\n",
                percent(unblamed_ns, finding->wait_ns).text);
}

static bool is_much_unsplit(const struct finding *finding)
{
    return finding->unsplit_ns > finding->mpi_ns / NOTABLE_PART;
}

static void print_unsplit_time(FILE *file, const struct finding *finding)
{
    const struct function *most = finding->functions;

    if (!is_much_unsplit(finding))
        return;
    for (size_t i = 1; i < finding->function_count; i++)
        most = finding->functions[i].unsplit_ns > most->unsplit_ns ? &finding->functions[i] : most;

    const struct call_row *calls = most->calls;

    fprintf(file, "In %s%% of the time in MPI, mostly in %s, waiting was not measured.\n",
            percent(finding->unsplit_ns, finding->mpi_ns).text, calls->name);
    if (calls->max_ns / 2 > calls->min_ns)
        fprintf(file, "Rank %d spent %s s there and rank %d only %s s, as a late rank would.\n",
                calls->max_rank, seconds(calls->max_ns).text, calls->min_rank,
                seconds(calls->min_ns).text);
}

static void print_function(FILE *file, struct widths widths, const struct finding *finding,
                           const struct function *function)
{
    const struct call_row *calls = function->calls;
    char last_rank[16] = "-";

    if (function->last_rank != NO_RANK)
        snprintf(last_rank, sizeof last_rank, "%d", function->last_rank);
    fprintf(file, "%-*s %*" PRId64 " %10s %6s%% %10s %5s %5" PRId64 " %9s %5d %9s %9s %5d\n",
            widths.name, calls->name, widths.count, calls->count, seconds(calls->total_ns).text,
            percent(calls->total_ns, finding->mpi_ns).text,
            function->size_count ? seconds(function->wait_ns).text : "-", last_rank, calls->ranks,
            seconds(calls->min_ns).text, calls->min_rank,
            seconds(calls->total_ns / calls->ranks).text, seconds(calls->max_ns).text,
            calls->max_rank);
}

/* Negative for the class of unknown sizes. */
static int64_t max_bytes(int size_class)
{
    return size_class == UNKNOWN_SIZE_CLASS ? -1 : (int64_t)((UINT64_C(1) << size_class) / 2);
}

static void print_size(FILE *file, struct widths widths, const struct call_row *row)
{
    char bytes[24] = "unknown";

    if (max_bytes(row->number) >= 0)
        snprintf(bytes, sizeof bytes, "%" PRId64, max_bytes(row->number));
    fprintf(file, "%-*s %11s %*" PRId64 " %13s %13s %13s\n", widths.name, row->name, bytes,
            widths.count, row->count, fixed(row->total_ns / row->count, 3).text,
            fixed(row->wait_ns / row->count, 3).text,
            fixed((row->total_ns - row->wait_ns) / row->count, 3).text);
}

static void print_sizes(FILE *file, struct widths widths, const struct finding *finding)
{
    int shown = 0, left_out = 0;

    for (size_t i = 0; i < finding->function_count; i++) {
        const struct function *function = &finding->functions[i];

        if (!function->size_count)
            continue;
        if (shown && function->calls->total_ns < finding->mpi_ns / MINOR_PART) {
            left_out++;
            continue;
        }
        if (!shown++)
            fprintf(file, "\n%-*s %11s %*s %13s %13s %13s\n", widths.name, "collective",
                    "bytes up to", widths.count, "calls", "us a call", "waiting us", "the rest us");
        for (size_t size = 0; size < function->size_count; size++)
            print_size(file, widths, &function->sizes[size]);
    }
    if (left_out)
        fprintf(file, "The JSON report also has the sizes of %d minor collective%s.\n", left_out,
                plural(left_out));
}

void wtimep_finding_print(FILE *file, const struct finding *finding, int only_rank)
{
    const struct widths widths = widths_of(finding);

    if (only_rank == NO_RANK)
        fprintf(file, "wtime report: %d rank%s on %d host%s ran for %s s.\n", finding->ranks,
                plural(finding->ranks), finding->hosts, plural(finding->hosts),
                seconds(finding->wall_ns).text);
    else
        fprintf(file, "wtime report of rank %d alone, which ran for %s s.\n", only_rank,
                seconds(finding->wall_ns).text);
    fprintf(file,
            "%s%% of the ranks' time was in MPI, and %s%s%% of that was waiting in collectives for "
            "the last rank.\n",
            percent(finding->mpi_ns, finding->rank_time_ns).text,
            is_much_unsplit(finding) ? "at least " : "",
            percent(finding->wait_ns, finding->mpi_ns).text);
    print_late_ranks(file, finding);
    print_unsplit_time(file, finding);
    fprintf(file, "The clock's error is at most %s us on any rank.\n",
            fixed(finding->bound_ns, 3).text);
    if (finding->function_count)
        fprintf(file, "\n%-*s %*s %10s %7s %10s %5s %5s %9s %5s %9s %9s %5s\n", widths.name,
                "function", widths.count, "calls", "total s", "of MPI", "waiting s", "last",
                "ranks", "min s", "at", "mean s", "max s", "at");
    for (size_t i = 0; i < finding->function_count; i++)
        print_function(file, widths, finding, &finding->functions[i]);
    print_sizes(file, widths, finding);
}

void wtimep_finding_print_line(FILE *file, const struct finding *finding, int rank)
{
    fprintf(file, "rank %d ran for %s s, %s%% of it in MPI", rank, seconds(finding->wall_ns).text,
            percent(finding->mpi_ns, finding->rank_time_ns).text);
    if (finding->function_count)
        fprintf(file, ", most in %s (%s s)", finding->functions[0].calls->name,
                seconds(finding->functions[0].calls->total_ns).text);
    putc('\n', file);
}

/* A negative value stands for null. */
static void put_optional(FILE *file, const char *name, int64_t value)
{
    if (value < 0)
        fprintf(file, "\"%s\":null", name);
    else
        fprintf(file, "\"%s\":%" PRId64, name, value);
}

static void put_waiting(FILE *file, const struct function *function)
{
    fprintf(file, ",\"wait_ns\":%" PRId64 ",", function->wait_ns);
    put_optional(file, "last_rank", function->last_rank);
    fputs(",\"sizes\":[", file);
    for (size_t i = 0; i < function->size_count; i++) {
        const struct call_row *row = &function->sizes[i];

        fputs(i ? ",\n  {" : "\n  {", file);
        put_optional(file, "max_bytes", max_bytes(row->number));
        fprintf(file, ",\"count\":%" PRId64 ",\"total_ns\":%" PRId64 ",\"wait_ns\":%" PRId64 "}",
                row->count, row->total_ns, row->wait_ns);
    }
    putc(']', file);
}

static void put_function(FILE *file, const struct function *function)
{
    const struct call_row *calls = function->calls;

    fprintf(file,
            "\n {\"name\":\"%s\",\"count\":%" PRId64 ",\"total_ns\":%" PRId64 ",\"ranks\":%" PRId64
            ",\"rank_total\":{\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64 ",\"max_ns\":%" PRId64
            ",\"min_rank\":%d,\"max_rank\":%d}",
            calls->name, calls->count, calls->total_ns, calls->ranks, calls->min_ns,
            calls->total_ns / calls->ranks, calls->max_ns, calls->min_rank, calls->max_rank);
    if (function->size_count)
        put_waiting(file, function);
    putc('}', file);
}

static void put_late_rank(FILE *file, const struct late_rank *late)
{
    fprintf(file, "\n {\"rank\":%d,\"host\":", late->rank);
    if (late->host)
        wtimep_put_json_string(file, late->host);
    else
        fputs("null", file);
    fprintf(file, ",\"wait_ns\":%" PRId64 ",\"function\":\"%s\"}", late->wait_ns, late->function);
}

void wtimep_finding_print_json(FILE *file, const struct finding *finding)
{
    fprintf(file,
            "\"hosts\":%d,\"wall_ns\":%" PRId64 ",\"clock_bound_ns\":%" PRId64
            ",\"rank_time_ns\":%" PRId64 ",\"mpi_ns\":%" PRId64 ",\"wait_ns\":%" PRId64
            ",\"unsplit_ns\":%" PRId64 ",\n\"late_ranks\":[",
            finding->hosts, finding->wall_ns, finding->bound_ns, finding->rank_time_ns,
            finding->mpi_ns, finding->wait_ns, finding->unsplit_ns);
    for (size_t i = 0; i < finding->late_count; i++) {
        fputs(i ? "," : "", file);
        put_late_rank(file, &finding->late[i]);
    }
    fputs("],\n\"calls\":[", file);
    for (size_t i = 0; i < finding->function_count; i++) {
        fputs(i ? "," : "", file);
        put_function(file, &finding->functions[i]);
    }
    fputs("],\n", file);
}
