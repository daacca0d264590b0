/* What the report says of a job that hung, or left only copies. The records are written by hand,
 * and go through the analysis and the formats. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analysis/analyse.h"
#include "expect.h"
#include "format/findings.h"
#include "record/open_call.h"
#include "record/take.h"
#include "regions/ending.h"
#include "sync/history.h"

#define MS INT64_C(1000000)

enum { ANY = -1, TAG = 7, RUN_MS = 10000, LARGE_JOB = 2000, COPY_AGE_S = 3600 };

/* Where a rank's one thread is at the end of the run. */
struct state {
    const char *function; /* NULL outside MPI */
    int64_t for_ms;
    int peer_count, peers[2];
    bool is_polling, is_collective, is_rooted, is_copy;
    bool has_idle_thread; /* It has a second thread, which may call MPI at any time. */
    int64_t earlier_mpi_ms, paused_ms;
    int64_t aborted_ms; /* If not 0, it called MPI_Abort so long before the others ended. */
};

static const char NAMES[] = "\0solver.c\0exchange";

static void put(struct record *record, enum block_kind kind, const void *bytes, size_t size)
{
    void *block = wtimep_record_add_block(record, kind, size);

    if (!block)
        abort();
    memcpy(block, bytes, size);
}

static void put_lane(struct record *record, struct state state)
{
    const int64_t since_ns = (RUN_MS - state.aborted_ms - state.for_ms) * MS;
    const struct row row = {.size_class = NO_SIZE_CLASS,
                            .count = 1,
                            .total_ns = state.earlier_mpi_ms * MS,
                            .function = "MPI_Bcast"};
    struct record_lane lane = {.exit_ns = state.is_polling ? RUN_MS * MS : since_ns - 1,
                               .entry_ns = state.function ? since_ns : 0,
                               .peer = ANY,
                               .tag = ANY};

    snprintf(lane.function, sizeof lane.function, "%s",
             state.function ? state.function : "MPI_Bcast");
    put(record, BLOCK_SAMPLES, "", 0);
    put(record, BLOCK_NEEDS, "", 0);
    put(record, BLOCK_STARTS, "", 0);
    put(record, BLOCK_ROWS, &row, sizeof row);
    put(record, BLOCK_PEERS, "", 0);
    put(record, BLOCK_LANE, &lane, sizeof lane);
}

static struct record make_record(int rank, int ranks, struct state state)
{
    struct record record = {0};
    struct record_process process = {rank, ranks, RUN_MS * MS,
                                     .date_s = time(NULL) - COPY_AGE_S - RUN_MS / 1000};
    const struct record_run run = {.paused_ns = state.paused_ms * MS,
                                   .ended_ns = (RUN_MS - state.aborted_ms) * MS,
                                   .is_threaded = state.has_idle_thread};
    const struct record_open_call call = {
        .is_polling = state.is_polling,
        .is_collective = state.is_collective,
        .needs_all = state.is_collective && !state.is_rooted,
        .awaited_count = state.peer_count,
        .since_ns = (RUN_MS - state.for_ms) * MS,
        .awaited = {{state.peers[0], TAG}, {state.peers[1], TAG}},
        .site = {.file = 1, .symbol = sizeof "\0solver.c", .line = 42}};

    snprintf(process.partial, sizeof process.partial, "%s",
             state.is_copy      ? PARTIAL_COPY
             : state.aborted_ms ? "the program called MPI_Abort"
                                : "SIGTERM");
    put(&record, BLOCK_PROCESS, &process, sizeof process);
    put(&record, BLOCK_CLOCK, &(struct point){0}, sizeof(struct point));
    put(&record, BLOCK_RUN, &run, sizeof run);
    put_lane(&record, state);
    if (state.function)
        put(&record, BLOCK_OPEN_CALL, &call, sizeof call);
    if (state.has_idle_thread)
        put_lane(&record, (struct state){.for_ms = state.for_ms});
    put(&record, BLOCK_SITES, "", 0);
    put(&record, BLOCK_NAMES, NAMES, sizeof NAMES);
    record.process = record.blocks[0].bytes;
    EXPECT(!wtimep_calls_check(&record));
    return record;
}

/* The report as one line, until the next call. */
static const char *report(enum report_format format, const struct state *states, int ranks)
{
    static char *text;
    struct record *records = calloc((size_t)ranks, sizeof *records);
    struct findings job;
    size_t size;

    free(text);

    FILE *file = open_memstream(&text, &size);

    if (!records || !file)
        abort();
    for (int rank = 0; rank < ranks; rank++)
        records[rank] = make_record(rank, ranks, states[rank]);
    EXPECT(wtimep_analyse(&(struct channel){.size = 1}, records, (size_t)ranks, false, &job) == 0);
    wtimep_name_sites(&job);
    wtimep_findings_print(file, format, &job);
    fclose(file);
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    for (int rank = 0; rank < ranks; rank++)
        wtimep_record_free(&records[rank]);
    free(records);
    wtimep_arena_free(job.arena);
    return text;
}

#define REPORT(format, ...)                                                                        \
    report(format, (struct state[]){__VA_ARGS__},                                                  \
           sizeof((struct state[]){__VA_ARGS__}) / sizeof(struct state))
#define TEXT(...) REPORT(FORMAT_TEXT, __VA_ARGS__)

static const struct state BARRIER = {"MPI_Barrier", .for_ms = 3000, .is_collective = true},
                          ABSENT = {.for_ms = 4000}, BUSY = {.for_ms = 1};

static struct state receiving(int peer)
{
    return (struct state){"MPI_Recv", 3000, 1, .peers = {peer}};
}

static struct state between(int left, int right)
{
    return (struct state){"MPI_Waitall", 3000, 2, .peers = {left, right}};
}

static bool opens_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void deadlock_is_named_without_its_victims(void)
{
    const char *text = TEXT(receiving(1), receiving(2), receiving(3), receiving(2), BARRIER, BUSY);

    EXPECT(opens_with(text, "Ranks 2-3 wait for each other. "));
    EXPECT(strstr(text, "Rank 2 had been in MPI_Recv for 3.00 s at exchange (solver.c:42), waiting "
                        "for rank 3 (tag 7)."));
    EXPECT(opens_with(TEXT(ABSENT, receiving(1)), "Rank 1 waits for itself. "));
}

static void rank_outside_mpi_is_named_if_somebody_waits_for_it(void)
{
    EXPECT(
        opens_with(TEXT(BARRIER, ABSENT, BARRIER), "All wait for rank 1, which is not in MPI. "));
    EXPECT(opens_with(TEXT(receiving(2), ABSENT, ABSENT), "Rank 0 waits for rank 2, which is not"));
    EXPECT(
        opens_with(TEXT(receiving(1), BARRIER), "Ranks 0-1 wait in MPI, probably for each other"));
}

static void bystander_is_not_named_and_a_guess_says_that_it_is_one(void)
{
    const struct state with_0 = {"MPI_Barrier", 3000, 1, {0}, .is_collective = true};
    const struct state with_1 = {"MPI_Barrier", 3000, 1, {1}, .is_collective = true};
    const struct state rooted = {"MPI_Bcast", 3000, .is_collective = true, .is_rooted = true};

    EXPECT(opens_with(TEXT(with_1, receiving(0), ABSENT),
                      "Ranks 0-1 wait in MPI, probably for each other. "));
    EXPECT(opens_with(TEXT(receiving(1), ABSENT, between(3, 4), receiving(2), receiving(ANY)),
                      "Rank 0 waits for rank 1, which is not"));
    EXPECT(opens_with(TEXT(with_1, with_0, BUSY), "3 ranks ran"));
    EXPECT(opens_with(TEXT(ABSENT, rooted), "Rank 1 waits in MPI, probably for rank 0,"));
    EXPECT(opens_with(TEXT(with_1, ABSENT, ABSENT), "Rank 0 waits for rank 1, which is not"));
    EXPECT(opens_with(TEXT(receiving(ANY), receiving(0), ABSENT),
                      "All wait in MPI, probably for rank 2, which is not"));
}

/* Neighbours list each other, though those requests may have completed. */
static void ring_with_one_absent_rank_is_no_deadlock(void)
{
    static struct state states[LARGE_JOB];

    for (int rank = 0; rank < LARGE_JOB; rank++)
        states[rank] = between((rank + LARGE_JOB - 1) % LARGE_JOB, (rank + 1) % LARGE_JOB);
    EXPECT(opens_with(report(FORMAT_TEXT, states, LARGE_JOB),
                      "2000 ranks (0-1999) wait in MPI, probably"));
    states[5] = ABSENT;
    EXPECT(opens_with(report(FORMAT_TEXT, states, LARGE_JOB), "All wait for rank 5, which is not"));
}

static void job_that_may_go_on_is_no_hang(void)
{
    struct state brief = receiving(0), listener = receiving(0);

    brief.for_ms = 100;
    listener.has_idle_thread = true;
    EXPECT(opens_with(TEXT(receiving(1), brief), "2 ranks ran"));
    EXPECT(opens_with(TEXT(receiving(1), BUSY), "2 ranks ran"));
    EXPECT(opens_with(TEXT(receiving(1), listener), "2 ranks ran"));
    EXPECT(opens_with(TEXT(ABSENT, ABSENT), "2 ranks ran"));
}

static void loop_of_tests_is_one_wait(void)
{
    const struct state poller = {"MPI_Test", 2000, 1, {0}, .is_polling = true};
    const char *text = TEXT(receiving(1), poller);

    EXPECT(opens_with(text, "Ranks 0-1 wait for each other, unless"));
    EXPECT(strstr(text, "Rank 1 had been polling in MPI_Test for 2.00 s"));
}

static void shares_are_left_out_only_if_the_hang_distorts_them(void)
{
    const struct state brief = {"MPI_Barrier", 600, .earlier_mpi_ms = 9000};

    EXPECT(!strchr(TEXT(BARRIER, ABSENT), '%'));
    EXPECT(!strchr(strstr(REPORT(FORMAT_HTML, BARRIER, ABSENT), "<h1>"), '%'));
    EXPECT(strstr(REPORT(FORMAT_HTML, BARRIER, ABSENT), "<p>Rank 0 waits for rank 1"));
    EXPECT(strstr(REPORT(FORMAT_JSON, BARRIER, ABSENT), "\"parallel\":null"));
    EXPECT(strstr(TEXT(brief, ABSENT), "efficiency"));
}

static void json_has_the_line_and_the_peers(void)
{
    const char *json = REPORT(FORMAT_JSON, between(1, ANY), ABSENT);

    EXPECT(strstr(json, "\"file\":\"solver.c\",\"line\":42"));
    EXPECT(strstr(json, "\"waits_for\":[{\"rank\":1,\"tag\":7},{\"rank\":null,\"tag\":7}]"));
    /* A damaged record may name any rank. */
    EXPECT(strstr(REPORT(FORMAT_JSON, receiving(2), ABSENT), "\"waits_for\":[]"));
}

static void copy_has_an_age_and_says_nothing_of_the_end(void)
{
    const struct state copy = {.for_ms = 4000, .is_copy = true};
    const char *text = TEXT(receiving(1), copy);

    EXPECT(opens_with(text, "2 ranks ran for at least 10.0 s"));
    EXPECT(strstr(text, "Rank 1 left only a copy from 10.0 s into the run, about 36"));
    EXPECT(!strstr(text, "outside MPI") && !strstr(text, "efficiency"));
}

static void wait_for_a_crashed_rank_is_no_share_and_no_hang(void)
{
    const struct state copy = {.is_copy = true};
    const char *text = TEXT(BARRIER, copy);

    EXPECT(strstr(text, "crashed") && !strstr(text, "hung") && !strchr(text, '%'));
    EXPECT(strstr(TEXT(copy, copy), "hung"));
}

static void time_after_the_first_ending_is_not_the_programs(void)
{
    const char *text = TEXT(BARRIER, {.for_ms = 1, .aborted_ms = 3000});

    EXPECT(opens_with(text, "2 ranks ran for 7.00 s. Rank 1 called MPI_Abort. "));
    EXPECT(!strchr(text, '%'));
    EXPECT(strstr(TEXT(BARRIER, {.for_ms = 1, .aborted_ms = 10}), "efficiency"));
    EXPECT(strstr(TEXT(BARRIER, {.aborted_ms = 10, .paused_ms = 500}), "Rank 1 called"));
}

int main(void)
{
    RUN(deadlock_is_named_without_its_victims);
    RUN(rank_outside_mpi_is_named_if_somebody_waits_for_it);
    RUN(bystander_is_not_named_and_a_guess_says_that_it_is_one);
    RUN(ring_with_one_absent_rank_is_no_deadlock);
    RUN(job_that_may_go_on_is_no_hang);
    RUN(loop_of_tests_is_one_wait);
    RUN(shares_are_left_out_only_if_the_hang_distorts_them);
    RUN(json_has_the_line_and_the_peers);
    RUN(copy_has_an_age_and_says_nothing_of_the_end);
    RUN(wait_for_a_crashed_rank_is_no_share_and_no_hang);
    RUN(time_after_the_first_ending_is_not_the_programs);
    return expect_finish();
}
