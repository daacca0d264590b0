/* wtime-report: merges the records that a job has left, as MPI_Finalize would have. */
#include "private_config.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/settings.h"
#include "base/warn.h"
#include "format/job.h"
#include "report_folder.h"

enum { EXIT_USAGE = 2 };
enum { REPORT = 256, TRACE, RUN, ORDER };

static const char USAGE[] =
    "Usage: wtime-report [OPTION]... FOLDER\n"
    "Merge the records of a job under wtime-run that was killed, or is still running.\n"
    "FOLDER is FILE.records beside its report or trace, or wtime.records.\n"
    "\n"
    "      --report=FILE  write the report to FILE, which may end in .json or .html;\n"
    "                     without this and --trace, it is printed as text\n"
    "      --trace=FILE   write the timeline, for Perfetto\n"
    "      --run=NAME     take that run, if FOLDER has several, and not the latest\n"
    "  -h, --help         print this help\n"
    "  -V, --version      print the version\n";

static void read_file_option(struct destination *file, const char *option, const char *value,
                             const char *if_on)
{
    const char *error =
        wtimep_setting_is(value, "") ? "it needs a file's name" : wtimep_setting_path_error(value);

    if (error) {
        wtimep_warn("%s=%s: %s", option, value, error);
        exit(EXIT_USAGE);
    }

    char *path = wtimep_setting_path(wtimep_setting_on(value) ? if_on : value);

    wtimep_filename_format(&file->name, "%s", path ? path : "");
    snprintf(file->setting, sizeof file->setting, "%s", option);
    file->version = wtimep_file_version(file->name.text);
    snprintf(file->tag, sizeof file->tag, ".merged");
    free(path);
}

static void read_option(int option, struct merge_order *order, const char **order_path)
{
    switch (option) {
    case REPORT:
        read_file_option(&order->files.report, "--report", optarg, "/dev/stdout");
        break;
    case TRACE:
        read_file_option(&order->files.trace, "--trace", optarg, DEFAULT_TRACE_PATH);
        break;
    case RUN:
        snprintf(order->run, sizeof order->run, "%s", optarg);
        break;
    case ORDER:
        *order_path = optarg;
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(0);
    case 'V':
        puts("wtime-report " WTIME_VERSION);
        exit(0);
    default:
        fputs("Try 'wtime-report --help'.\n", stderr);
        exit(EXIT_USAGE);
    }
}

static void say_if_without_events(const struct records *records)
{
    size_t count = 0;

    for (size_t i = 0; i < records->count; i++)
        count += !record_find(&records->all[i], BLOCK_EVENTS);
    if (count)
        wtimep_warn("%zu of %zu records have no events for the trace: a rank saves those only when "
                    "it ends, under --trace",
                    count, records->count);
}

static bool merge(const char *folder, struct merge_order *order)
{
    struct records records = wtimep_folder_load(folder, order->run, order->only_rank);
    int error = ENOENT;

    if (records.count) {
        if (is_wanted(&order->files.trace))
            say_if_without_events(&records);
        error = wtimep_job_write(&order->files, &wtimep_channel_alone, records.all, records.count,
                                 0, NULL);
    }
    if (error == ENOMEM)
        wtimep_warn("cannot merge the records in %s: %s", folder, strerror(error));
    wtimep_folder_free(&records);
    return !error;
}

int main(int argc, char **argv)
{
    /* A rank that ends early passes --order; it is not for people. */
    static const struct option options[] = {{"report", required_argument, NULL, REPORT},
                                            {"trace", required_argument, NULL, TRACE},
                                            {"run", required_argument, NULL, RUN},
                                            {"order", required_argument, NULL, ORDER},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {NULL, 0, NULL, 0}};
    static struct merge_order order = {.only_rank = -1};
    struct job_files *files = &order.files;
    const char *order_path = NULL;
    int option;

    while ((option = getopt_long(argc, argv, "hV", options, NULL)) != -1)
        read_option(option, &order, &order_path);
    if (optind != argc - 1) {
        fprintf(stderr, "wtime-report: it takes one folder\n%s", USAGE);
        return EXIT_USAGE;
    }

    const char *folder = argv[optind];

    if (order_path) {
        if (!wtimep_order_take(folder, order_path, &order))
            return EXIT_FAILURE;

        const bool has_merged = merge(folder, &order);

        return wtimep_order_finish(order_path, &order) && has_merged ? 0 : EXIT_FAILURE;
    }
    if (!is_wanted(&files->report) && !is_wanted(&files->trace))
        read_file_option(&files->report, "--report", "stdout", NULL);
    if (is_wanted(&files->report) &&
        wtimep_file_is_same(files->report.name.text, files->trace.name.text)) {
        wtimep_warn("--report and --trace both name the file %s; give each its own",
                    files->trace.name.text);
        return EXIT_USAGE;
    }
    return merge(folder, &order) ? 0 : EXIT_FAILURE;
}
