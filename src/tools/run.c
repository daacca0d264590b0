/* wtime-run: starts a program with one of our libraries in front of its MPI library. */
#include "private_config.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/warn.h"
#include "preload/requests.h"
#include "run.h"
#include "run_preload.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };
enum { REPORT = 256, TRACE, HARMONIZE, RESYNC, ORIGIN };

static const char USAGE[] =
    "Usage: wtime-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Run PROGRAM with the timers of MPI and OpenMP on the wtime clock.\n"
    "Under MPI, put it after the launcher: mpiexec -n 2 wtime-run --global ./program\n"
    "\n"
    "  -g, --global         keep all ranks on rank 0's clock\n"
    "      --harmonize      likewise, and make them leave MPI_Barrier at one instant\n"
    "      --resync=TIME    with that, measure again so often, such as 0.5s; or never\n"
    "      --origin=boot    count MPI_Wtime from the boot, not from the program's start\n"
    "  -v, --verbose        say whether the clock was used, and how good it was\n"
    "  -h, --help           print this help\n"
    "  -V, --version        print the version\n";

struct request {
    enum library library;
    bool ends_in_bare_report; /* the last option was --report, with no file */
};

void end_with(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    wtimep_warn_as("wtime-run", format, arguments);
    va_end(arguments);
    exit(status);
}

static void need(struct request *request, enum library library)
{
    if (library > request->library)
        request->library = library;
}

static void set_resync(const char *value)
{
    wtime_span interval;

    if (!wtimep_setting_is(value, "never auto") && !wtimep_setting_off(value) &&
        !wtimep_setting_time(value, &interval))
        refuse("--resync needs a time, such as 0.5s or 2min, or 'never'; not '%s'", value);
    setenv("WTIME_RESYNC", value, 1);
}

static void set_origin(const char *value)
{
    bool is_boot;

    if (!wtimep_setting_origin(value, &is_boot))
        refuse("--origin takes " ORIGIN_FORMS ", not '%s'", value);
    setenv("WTIME_ORIGIN", value, 1);
}

static void read_option(int option, const char *word, const char *value, struct request *request)
{
    request->ends_in_bare_report = option == REPORT && !value;
    switch (option) {
    case REPORT:
        ask_for_file("--report", value ? value : "on");
        break;
    case TRACE:
        ask_for_file("--trace", value ? value : "");
        break;
    case HARMONIZE:
        setenv(HARMONIZE_VARIABLE, "1", 1);
        need(request, GLOBAL_LIBRARY);
        break;
    case RESYNC:
        set_resync(value);
        need(request, GLOBAL_LIBRARY);
        break;
    case ORIGIN:
        set_origin(value);
        break;
    case 'g':
        need(request, GLOBAL_LIBRARY);
        break;
    case 'v':
        setenv("WTIME_VERBOSE", "1", 1);
        break;
    case 'h':
        printf("%s\n%s", USAGE, FILES_USAGE);
        exit(0);
    case 'V':
        puts("wtime-run " WTIME_VERSION);
        exit(0);
    default:
        refuse("invalid option, or one that lacks its value: '%s'; try --help", word);
    }
}

static void pass_on(struct request *request, char **command)
{
    if (pass_on_files(command))
        need(request, GLOBAL_LIBRARY);
    if (getenv(REPORT_VARIABLE) || getenv(TRACE_VARIABLE) || getenv(HARMONIZE_VARIABLE)) {
        char *process = text_of("%ld", (long)getpid());

        setenv(PROCESS_VARIABLE, process, 1);
        free(process);
    }
    preload(request->library);
}

int main(int argc, char **argv)
{
    /* --trace may not take the next word for its file, since that could be the program. */
    static const struct option options[] = {
        {"report", optional_argument, NULL, REPORT}, {"trace", optional_argument, NULL, TRACE},
        {"harmonize", no_argument, NULL, HARMONIZE}, {"global", no_argument, NULL, 'g'},
        {"resync", required_argument, NULL, RESYNC}, {"origin", required_argument, NULL, ORIGIN},
        {"verbose", no_argument, NULL, 'v'},         {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},         {NULL, 0, NULL, 0}};
    static struct request request = {.library = TIMERS_LIBRARY};

    opterr = 0; /* getopt_long() would print control characters as they are */
    for (int option, at = 1; (option = getopt_long(argc, argv, "+gvhV", options, NULL)) != -1;
         at = optind)
        read_option(option, argv[at], optarg, &request);
    if (optind == argc)
        refuse("no program given; try --help");
    if (argv[optind][0] == '=')
        refuse("an option's '=' takes no space before or after it: --report=FILE");
    pass_on(&request, argv + optind);
    execvp(argv[optind], argv + optind);

    const int error = errno;

    if (request.ends_in_bare_report && optind + 1 < argc)
        refuse("cannot run '%s': %s. If that is the report's name, it needs an '=': --report=%s",
               argv[optind], strerror(error), argv[optind]);
    end_with(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run '%s': %s",
             argv[optind], strerror(error));
}
