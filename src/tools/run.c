/* wtime-run: starts a program with libwtime-preload in front of its MPI library. */
#include "private_config.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wtime/config.h>

/* As env(1) has them, so that they stand apart from the program's own statuses. */
enum { EXIT_OURS = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const char USAGE[] =
    "Usage: wtime-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Run PROGRAM with MPI_Wtime and MPI_Wtick on the wtime clock.\n"
    "Under MPI, put it after the launcher: mpiexec -n 2 wtime-run ./benchmark\n"
    "\n"
    "  -g, --global   put all ranks on rank 0's clock, by a sync inside MPI_Init\n"
    "  -v, --verbose  have each process say at exit whether it used the clock\n"
    "  -h, --help     print this help\n"
    "  -V, --version  print the version\n";

static char *join(const char *first, const char *separator, const char *second)
{
    char *joined;

    if (asprintf(&joined, "%s%s%s", first, separator, second) < 0) {
        perror("wtime-run");
        exit(EXIT_OURS);
    }
    return joined;
}

static char *existing(const char *folder, const char *between, const char *name)
{
    char *path = join(folder, between, name);
    char *found = realpath(path, NULL);

    free(path);
    return found;
}

/* In the build tree, where it was installed, or beside an installation that has been moved. */
static char *find_library(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    const char *home = self ? dirname(self) : LIBDIR;
    char *found = existing(home, "/.libs/", name);

    if (!found)
        found = existing(LIBDIR, "/", name);
    if (!found)
        found = existing(home, "/../lib/", name);
    free(self);
    return found;
}

/* Ours goes last: a profiler that the user preloaded wraps MPI_Wtime and calls our PMPI_Wtime,
 * and a sanitizer's runtime has to stay first. */
static void preload(const char *name)
{
    char *library = find_library(name);
    const char *others = getenv("LD_PRELOAD");

    if (!library) {
        fprintf(stderr, "wtime-run: cannot find %s in %s\n", name, LIBDIR);
        exit(EXIT_OURS);
    }
    if (strpbrk(library, " :")) {
        fprintf(stderr, "wtime-run: LD_PRELOAD cannot hold a path with a space or a colon: %s\n",
                library);
        exit(EXIT_OURS);
    }

    char *list = others && *others ? join(others, ":", library) : join("", "", library);

    setenv("LD_PRELOAD", list, 1);
    free(list);
    free(library);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"global", no_argument, NULL, 'g'},
                                            {"verbose", no_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {NULL, 0, NULL, 0}};
    const char *library = "libwtime-preload.so.1";
    int option;

    while ((option = getopt_long(argc, argv, "+gvhV", options, NULL)) != -1) {
        switch (option) {
        case 'g':
            library = "libwtime-global.so";
            break;
        case 'v':
            setenv("WTIME_VERBOSE", "1", 1);
            break;
        case 'h':
            fputs(USAGE, stdout);
            return 0;
        case 'V':
            puts("wtime-run " WTIME_VERSION);
            return 0;
        default:
            fputs("Try 'wtime-run --help'.\n", stderr);
            return EXIT_OURS;
        }
    }
    if (optind == argc) {
        fprintf(stderr, "wtime-run: no program given\n%s", USAGE);
        return EXIT_OURS;
    }
    preload(library);
    execvp(argv[optind], argv + optind);

    const int error = errno;

    fprintf(stderr, "wtime-run: cannot run '%s': %s\n", argv[optind], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
