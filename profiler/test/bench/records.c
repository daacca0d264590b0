/* Usage: records TOOL FOLDER RANKS. Saves the records of a simulated job, and times their merging.
 */
#include "private_config.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wtime.h>

#include "report/saving.h"

/* The 26 neighbours of a three-dimensional grid, for long enough to fill the samples. */
enum { STEPS = 250, REACH = 13 };
static const double TARGET_S = 10, TARGET_MB = 1000;

static void save_job(const char *folder, int ranks)
{
    const struct sim sim = simulate(ranks, STEPS, REACH);
    const wtime_instant start = wtime_now();
    struct filename path;
    double bytes = 0;

    for (int rank = 0; rank < ranks; rank++) {
        wtimep_filename_format(&path, "%s/0.%d" RECORD_SUFFIX, folder, rank);

        const int descriptor = creat(path.text, 0666);

        if (save_to(descriptor, &sim.records[rank]) != 0 || close(descriptor) != 0)
            _exit(1);
        bytes += (double)wtimep_file_version(path.text).size;
    }
    printf("a record has %.0f kB, and is saved in %.2f ms\n", bytes / ranks / 1e3,
           wtime_span_to_ms(wtime_diff(start, wtime_now())) / ranks);
    fflush(stdout);
}

static struct rusage await_child(void)
{
    struct rusage usage;
    int status;

    if (wait4(-1, &status, 0, &usage) < 0 || status != 0)
        exit(1);
    return usage;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    /* In a child, so that the tool does not inherit its peak of memory. */
    if (fork() == 0) {
        save_job(argv[2], (int)strtol(argv[3], NULL, 10));
        _exit(0);
    }
    await_child();

    const wtime_instant start = wtime_now();

    if (fork() == 0)
        _exit(execl(argv[1], argv[1], argv[2], (char *)NULL));

    const double megabytes = (double)await_child().ru_maxrss * 1024 / 1e6;
    const double seconds = wtime_span_to_s(wtime_diff(start, wtime_now()));

    printf("%s records: %.1f s (target %.0f), %.0f MB (target %.0f)\n", argv[3], seconds, TARGET_S,
           megabytes, TARGET_MB);
    return seconds > TARGET_S || megabytes > TARGET_MB;
}
