/* wtime-info: says which clock is in use, and tests it. */
#include "private_config.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <wtime/info.h>

#include "check.h"

enum { EXIT_BAD_CLOCK = 1, EXIT_TROUBLE = 2, BAR_WIDTH = 40 };

static const char USAGE[] =
    "Usage: wtime-info [OPTION]...\n"
    "Say which clock wtime uses on this machine, and why.\n"
    "\n"
    "  -c, --check    test the clock for about two seconds; exit 1 if it is bad\n"
    "  -j, --json     print JSON\n"
    "  -h, --help     print this help\n"
    "  -V, --version  print the version\n"
    "\n"
    "WTIME_TIMER=os switches the CPU's counter off.\n";

static int64_t bin_start_ns(int bin)
{
    return bin == 0 ? 0 : INT64_C(1) << (bin - 1);
}

static void print_info(const wtime_clock_info *info)
{
    printf("wtime %s\n", info->version);
    printf("timer kind           %s\n", info->kind);
    printf("source               %s\n", info->source);
    printf("why                  %s\n", info->reason);
    printf("reference clock      %s\n", info->reference);
    printf("frequency            %.3f MHz\n", info->frequency_hz / 1e6);
    printf("claimed resolution   %" PRId64 " ns\n", info->claimed_resolution.ns);
    printf("observed resolution  %" PRId64 " ns\n", info->observed_resolution.ns);
    printf("Wtick                %.0f ns\n", wtick() * 1e9);
    printf("cost of a read       %.1f ns\n", info->read_cost_ns);
    printf("counter faults       %" PRIu64 "\n", info->counter_faults);
#if defined(WTIME_COUNTER_HEADER) && defined(CLOCK_MONOTONIC_RAW)
    if (strcmp(info->reference, "CLOCK_MONOTONIC") == 0)
        puts("note: CLOCK_MONOTONIC_RAW is not used, since here it is slow to read or off rate");
#endif
    if (info->os_clock_failed)
        puts("warning: a call to the OS clock failed; time stands still while it does");
    if (info->setting_ignored)
        puts("warning: WTIME_TIMER has an unknown value and is ignored; it takes 'os' or 'auto'.\n"
             "         The timer kind is chosen by configure.");
}

static void print_checks(const struct check_results *results, bool passed)
{
    uint64_t most = 1;

    puts("\nsteps between successive reads");
    for (int bin = 0; bin < STEP_BINS; bin++)
        most = results->steps[bin] > most ? results->steps[bin] : most;
    for (int bin = 0; bin < STEP_BINS; bin++) {
        if (results->steps[bin] == 0)
            continue;
        printf("  %s %10" PRId64 " ns %10" PRIu64 " ", bin ? ">=" : "  ", bin_start_ns(bin),
               results->steps[bin]);
        for (uint64_t i = 0; i < results->steps[bin] * BAR_WIDTH / most; i++)
            putchar('#');
        putchar('\n');
    }
    putchar('\n');
    for (const struct check *check = results->checks; check < results->checks + CHECKS; check++)
        printf("%-10s  %-6s  %s\n", check->name, check->passed ? "ok" : "FAILED", check->detail);
    puts(passed ? "the clock is good" : "the clock is BAD");
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

/* Every string is one of the library's own, and none needs escaping. */
static void print_info_json(const wtime_clock_info *info)
{
    printf("{\n  \"version\": \"%s\",\n  \"kind\": \"%s\",\n", info->version, info->kind);
    printf("  \"source\": \"%s\",\n  \"reason\": \"%s\",\n", info->source, info->reason);
    printf("  \"reference\": \"%s\",\n", info->reference);
    printf("  \"counter_in_use\": %s,\n", boolean(info->counter_in_use));
    printf("  \"counter_dropped\": %s,\n", boolean(info->counter_dropped));
    printf("  \"counter_faults\": %" PRIu64 ",\n", info->counter_faults);
    printf("  \"os_clock_failed\": %s,\n", boolean(info->os_clock_failed));
    printf("  \"setting_ignored\": %s,\n", boolean(info->setting_ignored));
    printf("  \"frequency_hz\": %.0f,\n", info->frequency_hz);
    printf("  \"claimed_resolution_ns\": %" PRId64 ",\n", info->claimed_resolution.ns);
    printf("  \"observed_resolution_ns\": %" PRId64 ",\n", info->observed_resolution.ns);
    printf("  \"wtick_ns\": %.0f,\n", wtick() * 1e9);
    printf("  \"read_cost_ns\": %.1f", info->read_cost_ns);
}

static void print_checks_json(const struct check_results *results, bool passed)
{
    const char *comma = "";

    printf(",\n  \"check\": {\n    \"passed\": %s,\n", boolean(passed));
    for (const struct check *check = results->checks; check < results->checks + CHECKS; check++)
        printf("    \"%s\": {\"passed\": %s, \"detail\": \"%s\"},\n", check->name,
               boolean(check->passed), check->detail);
    printf("    \"steps\": [");
    for (int bin = 0; bin < STEP_BINS; bin++) {
        if (results->steps[bin] == 0)
            continue;
        printf("%s\n      {\"from_ns\": %" PRId64 ", \"count\": %" PRIu64 "}", comma,
               bin_start_ns(bin), results->steps[bin]);
        comma = ",";
    }
    printf("\n    ]\n  }");
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"check", no_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {NULL, 0, NULL, 0}};
    bool check = false, json = false;
    int option;

    while ((option = getopt_long(argc, argv, "cjhV", options, NULL)) != -1) {
        switch (option) {
        case 'c':
            check = true;
            break;
        case 'j':
            json = true;
            break;
        case 'h':
            fputs(USAGE, stdout);
            return 0;
        case 'V':
            puts("wtime-info " WTIME_VERSION);
            return 0;
        default:
            fputs("Try 'wtime-info --help'.\n", stderr);
            return EXIT_TROUBLE;
        }
    }
    if (optind < argc) {
        fprintf(stderr, "wtime-info: unexpected argument '%s'\nTry 'wtime-info --help'.\n",
                argv[optind]);
        return EXIT_TROUBLE;
    }

    struct check_results results;
    const bool passed = !check || run_checks(&results);
    wtime_clock_info info;

    wtime_info(&info, sizeof info);
    (json ? print_info_json : print_info)(&info);
    if (check)
        (json ? print_checks_json : print_checks)(&results, passed);
    if (json)
        puts("\n}");
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("wtime-info: cannot write");
        return EXIT_TROUBLE;
    }
    return passed ? 0 : EXIT_BAD_CLOCK;
}
