/* The program that the shell tests profile. Its arguments are steps, taken in turn inside the
 * region "main", which is still open at exit. An unknown step is the name of a region. */
#include "private_config.h"

#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#define WTIME_PROFILE
#include <wtime/profile.h>

#include "profile/helpers.h"

static void require(int condition)
{
    if (!condition)
        abort();
}

static void repeat(void)
{
    for (int i = 0; i < 5000; i++) {
        WTIME_FUNCTION();
    }
}

static void brief(void)
{
    WTIME_FUNCTION();
}

static void at_exit(void)
{
    require(atexit(brief) == 0);
}

static void change_folder(void)
{
    require(chdir("elsewhere") == 0);
}

static void say(void)
{
    printf("output %.1f\n", 0.5);
}

static void complain(void)
{
    fputs("complaint\n", stderr);
}

/* The child has a region of its own, and outlives its parent's files. */
static void fork_child(void)
{
    int ends[2];
    char byte;

    require(pipe(ends) == 0);
    if (fork() != 0)
        return;
    close(ends[1]);
    require(read(ends[0], &byte, 1) == 0);
    wtime_region_begin("child");
    wtime_region_end("child");
    exit(0);
}

static void break_stderr(void)
{
    int ends[2];

    require(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
}

static void lose(void)
{
    wtime_region_end("never begun");
    for (int i = 0; i < WTIME_REGION_MAX_DEPTH + 1; i++)
        wtime_region_begin("deep");
}

static void many_paths(void)
{
    wtime_profile_summary summary;
    char name[16];

    for (int i = 0; i < 1000002; i++) {
        snprintf(name, sizeof name, "%d", i);
        WTIME_REGION(name);
    }
    wtime_profile_summarize(&summary, sizeof summary);
    require(summary.no_room == 3 && summary.unbalanced == 0);
}

static long peak_after_threads(int count)
{
    struct rusage usage;

    while (count--)
        on_another_thread(brief);
    for (int i = 0; i < 100; i++)
        repeat();
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Were their records kept, these threads would take 12 MB. */
static void many_threads(void)
{
    const long before = peak_after_threads(100);

    require(peak_after_threads(3000) - before < before / 2);
}

static int ignore(const wtime_region_stats *region, void *unused)
{
    (void)region, (void)unused;
    return 0;
}

static void exit_in_handler(void)
{
    signal(SIGALRM, exit); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do this */
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    for (;;)
        wtime_profile_walk(ignore, NULL);
}

static void take_step(const char *step)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"repeat", repeat},
                 {"at_exit", at_exit},
                 {"chdir", change_folder},
                 {"say", say},
                 {"complain", complain},
                 {"fork", fork_child},
                 {"break_stderr", break_stderr},
                 {"lose", lose},
                 {"many_paths", many_paths},
                 {"many_threads", many_threads},
                 {"exit_in_handler", exit_in_handler}};

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strcmp(step, steps[i].name) == 0) {
            steps[i].take();
            return;
        }
    }
    wtime_region_begin(step);
    wtime_region_end(step);
}

int main(int argc, char **argv)
{
    setlocale(LC_NUMERIC, "");
    if (getenv("FORK_FIRST"))
        fork_child();

    WTIME_FUNCTION();

    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    exit(0);
}
