/* The program that the shell tests profile. Its arguments are steps, taken in turn inside the
 * region "main", which is still open at exit. An unknown step is the name of a region. */
#include "private_config.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define WTIME_PROFILE
#include <wtime/profile.h>

#include "helpers.h"
#include "regions/ending.h"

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

/* Its name does not fit in the memory that the profile already has. */
static void long_named(void)
{
    static char name[20000];

    WTIME_REGION(memset(name, 'x', sizeof name - 1));
}

static void at_exit(void)
{
    require(atexit(brief) == 0 && atexit(long_named) == 0);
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

static void fill_stdout(void)
{
    int ends[2];

    require(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    while (write(STDOUT_FILENO, ends, sizeof ends) > 0)
        continue;
    fcntl(STDOUT_FILENO, F_SETFL, 0);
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

static void use_up_memory(void)
{
    static void *volatile hoard;

    require(setrlimit(RLIMIT_DATA, &(struct rlimit){64 << 20, 64 << 20}) == 0);
    for (size_t size = 1 << 20; size >= sizeof hoard; size /= 2)
        for (void **block; (block = malloc(size)); hoard = block)
            *block = hoard;
}

/* As far as the system shows that. */
static void one_thread(void)
{
    struct stat threads;

    require(stat("/proc/self/task", &threads) != 0 || threads.st_nlink == 3);
}

static void unwatched(void)
{
    require(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

static int ignore(const wtime_region_stats *region, void *unused)
{
    (void)region, (void)unused;
    return 0;
}

static pthread_t main_thread;

static void *send_soon(void *number)
{
    usleep(2000);
    pthread_kill(main_thread, *(int *)number);
    return NULL;
}

/* Has the signal sent to this thread at some point in the activity, which never ends. */
static void interrupt(int number, const char *activity)
{
    static int sent;
    pthread_t sender;

    sent = number;
    main_thread = pthread_self();
    require(pthread_create(&sender, NULL, send_soon, &sent) == 0 && pthread_detach(sender) == 0);
    for (;;) {
        if (strcmp(activity, "regions") == 0) {
            brief();
        } else if (strcmp(activity, "walks") == 0) {
            wtime_profile_walk(ignore, NULL);
        } else if (strcmp(activity, "malloc") == 0) {
            void *volatile block = malloc(5000);

            free(block);
        } else {
            if (strcmp(activity, "printing") == 0)
                printf("%1000d", 0);
            fflush(NULL);
        }
    }
}

static void terminate_during(const char *activity)
{
    interrupt(SIGTERM, activity);
}

/* As MPI_Abort does under wtime-run. */
static void abort_job(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): that is what is tested */
    wtimep_ending_now(OCCASION_ABORT, "aborted");
    _exit(number);
}

static void abort_during(const char *activity)
{
    signal(SIGALRM, abort_job);
    interrupt(SIGALRM, activity);
}

static void exit_during(const char *activity)
{
    signal(SIGALRM, exit); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do this */
    interrupt(SIGALRM, activity);
}

static struct sigaction replaced;

static void handle(int number)
{
    const char *quit_at = getenv("QUIT_IN_HANDLER");
    static int handled;

    require(write(STDOUT_FILENO, "handled\n", 8) == 8);
    if (quit_at && ++handled == *quit_at - '0')
        _exit(3);
    if (replaced.sa_handler != SIG_DFL)
        replaced.sa_handler(number);
}

static void install_handler(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = handle}, &replaced);
}

static void raise_signal(const char *name)
{
    static const char *const names[] = {
        [SIGTERM] = "TERM", [SIGINT] = "INT",   [SIGHUP] = "HUP",   [SIGXCPU] = "XCPU",
        [SIGUSR1] = "USR1", [SIGUSR2] = "USR2", [SIGALRM] = "ALRM", [SIGKILL] = "KILL"};

    for (int number = 0; number < (int)(sizeof names / sizeof *names); number++)
        if (names[number] && strcmp(name, names[number]) == 0)
            raise(number);
}

static void touch(const char *path)
{
    require(close(creat(path, 0600)) == 0);
}

static void await(const char *path)
{
    for (int naps = 0; access(path, F_OK) != 0; usleep(1000)) {
        WTIME_FUNCTION();

        require(++naps < 60000);
    }
}

static void write_report(const char *path)
{
    require(wtime_profile_write(path) == 0);
}

/* The parent waits, and the child takes the remaining steps. */
static void go_on_in_child(void)
{
    if (fork() != 0) {
        wait(NULL);
        exit(0);
    }
}

/* The child shares this memory until it dies. */
static void terminate_vfork_child(void)
{
    int status;
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): that is what is tested */
    const pid_t child = vfork();

    if (child == 0) {
        kill(getpid(), SIGTERM); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    require(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

static void *time_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    brief();
    return unused;
}

static void cancel_thread(void)
{
    pthread_t thread;

    require(pthread_create(&thread, NULL, time_while_cancelled, NULL) == 0 &&
            pthread_join(thread, NULL) == 0);
}

static void end_main_thread(void)
{
    wtime_region_end("main");
    pthread_exit(NULL);
}

/* The program gets the number of its stderr back for a file of its own. */
static void reuse_stderr(const char *path)
{
    require(close(STDERR_FILENO) == 0 && creat(path, 0600) == STDERR_FILENO);
}

static void close_all(void)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        close(descriptor);
}

static void *fork_for_ever(void *unused)
{
    for (;; wait(NULL))
        if (fork() == 0)
            _exit(0);
    return unused;
}

static void start_forking(void)
{
    pthread_t thread;

    require(pthread_create(&thread, NULL, fork_for_ever, NULL) == 0);
}

static void take_step(const char *step)
{
    static const struct {
        const char *name;
        void (*take)(void);
        void (*take_with)(const char *value); /* for NAME=VALUE */
    } steps[] = {{"repeat", .take = repeat},
                 {"at_exit", .take = at_exit},
                 {"chdir", .take = change_folder},
                 {"say", .take = say},
                 {"complain", .take = complain},
                 {"fork", .take = fork_child},
                 {"in_child", .take = go_on_in_child},
                 {"vfork", .take = terminate_vfork_child},
                 {"cancel", .take = cancel_thread},
                 {"break_stderr", .take = break_stderr},
                 {"fill_stdout", .take = fill_stdout},
                 {"lose", .take = lose},
                 {"many_paths", .take = many_paths},
                 {"many_threads", .take = many_threads},
                 {"use_up_memory", .take = use_up_memory},
                 {"unwatched", .take = unwatched},
                 {"handle", .take = install_handler},
                 {"pthread_exit", .take = end_main_thread},
                 {"close_all", .take = close_all},
                 {"forking", .take = start_forking},
                 {"one_thread", .take = one_thread},
                 {"terminate_during=", .take_with = terminate_during},
                 {"exit_during=", .take_with = exit_during},
                 {"abort_during=", .take_with = abort_during},
                 {"raise=", .take_with = raise_signal},
                 {"touch=", .take_with = touch},
                 {"await=", .take_with = await},
                 {"write=", .take_with = write_report},
                 {"reuse_stderr=", .take_with = reuse_stderr}};

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (steps[i].take && strcmp(step, steps[i].name) == 0) {
            steps[i].take();
            return;
        }
        if (steps[i].take_with && strstr(step, steps[i].name) == step) {
            steps[i].take_with(step + strlen(steps[i].name));
            return;
        }
    }
    wtime_region_begin(step);
    wtime_region_end(step);
}

int main(int argc, char **argv)
{
    /* A shell's background jobs ignore the first, and nohup the second. */
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    setlocale(LC_NUMERIC, "");
    if (getenv("FORK_FIRST"))
        fork_child();
    if (getenv("SETGID_FIRST"))
        require(setregid(getegid(), getegid()) == 0);
    if (getenv("HANDLE_FIRST"))
        install_handler();

    WTIME_FUNCTION();

    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    exit(0);
}
