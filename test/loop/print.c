/* How a result is printed, and the loop through the library on the real clock. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <wtime/bench.h>

#include "expect.h"

#define SCRATCH "loop-print.tmp"

static const wtime_bench TYPICAL = {.median = 12.3456e-6,
                                    .low = 12.3e-6,
                                    .high = 12.4e-6,
                                    .min = 9.5e-6,
                                    .mean = 13e-6,
                                    .p99 = 1.5e-3,
                                    .samples = 2000,
                                    .batch = 1,
                                    .settled = 1};

typedef int print_function(const wtime_bench *bench, const char *name, FILE *stream);

static const char *printed(print_function *print, const wtime_bench *bench, const char *name)
{
    static char text[8192];
    FILE *file = fopen(SCRATCH, "w+");

    if (!file)
        abort();
    EXPECT(print(bench, name, file) == 0);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    remove(SCRATCH);
    return text;
}

static bool line_has(const wtime_bench *bench, const char *words)
{
    return strstr(printed(wtime_bench_print, bench, NULL), words) != NULL;
}

static void line_and_json_give_every_figure(void)
{
    EXPECT(!strcmp(printed(wtime_bench_print, &TYPICAL, "dot"),
                   "dot: 12.35 us (12.30 to 12.40), min 9.50, mean 13.00, p99 1500.00, "
                   "2000 samples\n"));
    EXPECT(!strcmp(printed(wtime_bench_print_json, &TYPICAL, "dot"),
                   "{\"name\": \"dot\", \"median_ns\": 12345.6000, \"low_ns\": 12300.0000, "
                   "\"high_ns\": 12400.0000, \"min_ns\": 9500.0000, \"mean_ns\": 13000.0000, "
                   "\"p99_ns\": 1500000.0000, \"samples\": 2000, \"batch\": 1, \"late\": 0, "
                   "\"settled\": true, \"optimized_away\": false, \"oversubscribed\": false, "
                   "\"error\": 0}\n"));
}

static void unit_fits_the_median(void)
{
    EXPECT(line_has(&(wtime_bench){.samples = 1, .median = 0.922e-9}, "0.922 ns ("));
    EXPECT(line_has(&(wtime_bench){.samples = 1, .median = 0.25}, "250.0 ms ("));
    EXPECT(line_has(&(wtime_bench){.samples = 1, .median = 7200, .high = INFINITY}, "7200.0 s, "));
}

static void line_says_what_went_wrong(void)
{
    EXPECT(line_has(&(wtime_bench){.samples = 1}, "1 sample; did not settle\n"));
    EXPECT(line_has(&(wtime_bench){.samples = 9, .optimized_away = 1}, "optimized away\n"));
    EXPECT(line_has(&(wtime_bench){.error = 22}, "no result; stopped by error 22\n"));
    EXPECT(line_has(&(wtime_bench){.late = 7, .oversubscribed = 1},
                    "no result, 7 dropped as late; a node has more ranks than CPUs\n"));
}

static void json_has_null_for_what_is_not_known(void)
{
    const wtime_bench unused = {0}, brief = {.samples = 1, .high = INFINITY};

    EXPECT(strstr(printed(wtime_bench_print_json, &unused, NULL), "\"\", \"median_ns\": null,"));
    EXPECT(strstr(printed(wtime_bench_print_json, &brief, NULL), "0.0000, \"high_ns\": null,"));
}

static void name_stays_whole_and_stays_text(void)
{
    char longest[1001] = {0};

    EXPECT(strstr(printed(wtime_bench_print_json, &TYPICAL, "%s\"\\\n\xff"),
                  "\"%s\\\"\\\\\\n\\ufffd\", "));
    EXPECT(strstr(printed(wtime_bench_print, &TYPICAL, "\033[2J\n"), "\\u001b[2J\\n: 12.35"));
    memset(longest, '\1', sizeof longest - 1);
    EXPECT(strlen(printed(wtime_bench_print_json, &TYPICAL, longest)) - 6000 ==
           strlen(printed(wtime_bench_print_json, &TYPICAL, "")));
}

static void failed_write_is_returned(void)
{
    FILE *full = fopen("/dev/full", "r+");

    EXPECT(wtime_bench_print_json(&TYPICAL, "lost", NULL) == EINVAL);
    if (!full) {
        expect_skip("there is no /dev/full");
        return;
    }
    EXPECT(wtime_bench_print(&TYPICAL, "lost", full) != 0);
    fclose(full);
}

/* However busy the machine is, a pass cannot take less than it spins for. */
static void loop_runs_on_the_real_clock(void)
{
    wtime_bench bench = {.max_seconds = 0.02};
    int64_t passes = 0;

    for (; wtime_bench_next(&bench); passes++) {
        const double start = wtime();

        while (wtime() - start < 1e-4)
            wtime_bench_keep(&passes);
    }
    EXPECT(bench.samples > 0 && bench.samples * bench.batch < passes);
    EXPECT(bench.low <= bench.median && bench.min <= bench.median && bench.median <= bench.high);
    EXPECT(bench.high >= 0.9e-4 && !bench.optimized_away);
}

int main(void)
{
    setlocale(LC_ALL, ""); /* locale.sh runs this with a decimal comma */
    RUN(line_and_json_give_every_figure);
    RUN(unit_fits_the_median);
    RUN(line_says_what_went_wrong);
    RUN(json_has_null_for_what_is_not_known);
    RUN(name_stays_whole_and_stays_text);
    RUN(failed_write_is_returned);
    RUN(loop_runs_on_the_real_clock);
    return expect_finish();
}
