#include "private_config.h"

#include <getopt.h>
#include <stdio.h>

#include "base/settings.h"
#include "sync_options.h"

static const char USAGE[] =
    "Usage: mpiexec ... wtime-sync [OPTION]...\n"
    "Measure how the clock of each node differs from that of rank 0.\n"
    "\n"
    "  -b, --budget=TIME    how long the sync may take (default 0.25 s)\n"
    "  -d, --duration=TIME  then follow the error for so long, with and without resyncs\n"
    "  -j, --json           print JSON\n"
    "  -h, --help           print this help\n"
    "  -V, --version        print the version\n"
    "\n"
    "TIME is in seconds, or ends in us, ms, s, m, min or h.\n";

static bool read_time(const char *option, const char *text, int max_hours, wtime_span *span)
{
    if (wtimep_setting_time(text, span) && span->ns >= wtime_span_from_ms(1).ns &&
        span->ns <= wtime_span_from_s(max_hours * 3600).ns)
        return true;
    fprintf(stderr, "wtime-sync: --%s needs a time from 1ms to %dh, such as 2.5 or 90s, not '%s'\n",
            option, max_hours, text);
    return false;
}

int read_settings(int argc, char **argv, struct settings *settings)
{
    static const struct option options[] = {
        {"budget", required_argument, NULL, 'b'}, {"duration", required_argument, NULL, 'd'},
        {"json", no_argument, NULL, 'j'},         {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {NULL, 0, NULL, 0}};
    int option;

    while ((option = getopt_long(argc, argv, "b:d:jhV", options, NULL)) != -1) {
        switch (option) {
        case 'b':
            if (!read_time("budget", optarg, 1, &settings->budget))
                return EXIT_TROUBLE;
            break;
        case 'd':
            if (!read_time("duration", optarg, 1000, &settings->duration))
                return EXIT_TROUBLE;
            break;
        case 'j':
            settings->json = true;
            break;
        case 'h':
            fputs(USAGE, stdout);
            return 0;
        case 'V':
            puts("wtime-sync " WTIME_VERSION);
            return 0;
        default:
            fputs("Try 'wtime-sync --help'.\n", stderr);
            return EXIT_TROUBLE;
        }
    }
    if (optind == argc)
        return GO_ON;
    fprintf(stderr, "wtime-sync: unexpected argument '%s'\nTry 'wtime-sync --help'.\n",
            argv[optind]);
    return EXIT_TROUBLE;
}
