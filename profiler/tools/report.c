/* wtime-report: merges the records that a job has left, as MPI_Finalize would have. */
#include "private_config.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/warn.h"
#include "file_options.h"
#include "format/job.h"
#include "report_folder.h"

enum { EXIT_USAGE = 2 };
enum { REPORT = 256, TRACE, RUN, ORDER, AWAITED };

static const char USAGE[] =
    "Usage: wtime-report [OPTION]... FOLDER\n"
    "Merge the records of a job under wtime-run that was killed, or is still running.\n"
    "FOLDER is FILE.records beside its report or trace, or wtime.records.\n"
    "\n"
    "      --report=FILE  write the report to FILE, which may end in .json or .html;\n"
    "                     repeat it for several formats; without this option and\n"
    "                     the next, the report is printed as text\n"
    "      --trace=FILE   write the timeline, for Perfetto\n"
    "      --run=NAME     take that run, if FOLDER has several, and not the latest\n"
    "  -h, --help         print this help\n"
    "  -V, --version      print the version\n";

static void read_file_option(struct job_files *files, bool is_trace, const char *value)
{
    const char *problem = wtimep_read_file_option(files, is_trace, value, "/dev/stdout");

    if (problem) {
        wtimep_warn("%s=%s: %s", is_trace ? "--trace" : "--report", value, problem);
        exit(EXIT_USAGE);
    }
}

static void read_option(int option, const char *word, struct merge_order *order,
                        const char **order_path, bool *is_awaited)
{
    switch (option) {
    case REPORT:
    case TRACE:
        read_file_option(&order->files, option == TRACE, optarg);
        break;
    case RUN:
        snprintf(order->run, sizeof order->run, "%s", optarg);
        break;
    case ORDER:
        *order_path = optarg;
        break;
    case AWAITED:
        *is_awaited = true;
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(0);
    case 'V':
        puts("wtime-report " WTIME_VERSION);
        exit(0);
    default:
        wtimep_warn("invalid option, or one that lacks its value: '%s'; try --help", word);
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
        if (is_wanted(&order->files.all[TRACE_FILE]))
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
    /* A rank that ends early passes --order and --awaited; they are not for people. */
    static const struct option options[] = {
        {"report", required_argument, NULL, REPORT}, {"trace", required_argument, NULL, TRACE},
        {"run", required_argument, NULL, RUN},       {"order", required_argument, NULL, ORDER},
        {"awaited", no_argument, NULL, AWAITED},     {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},         {NULL, 0, NULL, 0}};
    static struct merge_order order = {.only_rank = -1};
    struct job_files *files = &order.files;
    const char *order_path = NULL;
    bool is_awaited = false;
    int option;

    opterr = 0; /* getopt_long() would print control characters as they are */
    while ((option = getopt_long(argc, argv, "hV", options, NULL)) != -1)
        read_option(option, argv[optind - 1], &order, &order_path, &is_awaited);
    if (optind != argc - 1) {
        fprintf(stderr, "wtime-report: it takes one folder\n%s", USAGE);
        return EXIT_USAGE;
    }

    const char *folder = argv[optind];

    if (order_path) {
        if (!wtimep_order_take(folder, order_path, &order, is_awaited))
            return EXIT_FAILURE;

        const bool has_merged = merge(folder, &order);

        return wtimep_order_finish(order_path, &order) && has_merged ? 0 : EXIT_FAILURE;
    }
    if (!wants_any(files))
        read_file_option(files, false, "stdout");
    for (int number = 0; number < JOB_FILES; number++) {
        struct destination *file = &files->all[number];

        snprintf(file->setting, sizeof file->setting, "%s", file_option(number));
        snprintf(file->tag, sizeof file->tag, ".merged");
        file->version = wtimep_file_version(file->name.text);
    }
    return merge(folder, &order) ? 0 : EXIT_FAILURE;
}
