/* What the report's opening says of invented jobs of two ranks, each of which ran for a second. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/finding.h"
#include "expect.h"

enum { MS = 1000000 };

struct rank_times {
    int64_t exchange_ms, collective_ms;
    int64_t split_ms, wait_ms, blame_ms; /* the parts of the collective's; the other is blamed */
};

static void add_rank(struct call_table *job, int rank, struct rank_times times)
{
    struct call_table own = {0};

    wtimep_calls_add(&own, "host",
                     (struct call_row){.kind = ROW_RANK, .number = rank, .total_ns = 1000000000});
    wtimep_calls_add(
        &own, "MPI_Sendrecv",
        (struct call_row){.kind = ROW_CALL, .count = 1, .total_ns = times.exchange_ms * MS});
    wtimep_calls_add(
        &own, "MPI_Bcast",
        (struct call_row){.kind = ROW_CALL, .count = 1, .total_ns = times.collective_ms * MS});
    wtimep_calls_add(&own, "MPI_Bcast",
                     (struct call_row){.kind = ROW_SIZE,
                                       .count = 1,
                                       .total_ns = times.split_ms * MS,
                                       .wait_ns = times.wait_ms * MS});
    if (times.blame_ms)
        wtimep_calls_add(
            &own, "MPI_Bcast",
            (struct call_row){.kind = ROW_BLAME, .number = !rank, .wait_ns = times.blame_ms * MS});
    wtimep_calls_close(&own, rank);
    wtimep_calls_absorb(job, own.rows, own.count * sizeof *own.rows);
    wtimep_calls_free(&own);
}

static const char *report_of(struct rank_times first, struct rank_times second)
{
    static char text[4096];
    FILE *file = fmemopen(text, sizeof text, "w");
    struct call_table job = {0};
    struct finding finding;

    if (!file)
        abort();
    add_rank(&job, 0, first);
    add_rank(&job, 1, second);
    wtimep_finding_make(&finding, &job);
    wtimep_finding_print(file, &finding, NO_RANK);
    fclose(file);
    wtimep_calls_free(&job);
    return text;
}

static void late_rank_is_named_with_no_caveat(void)
{
    const char *text =
        report_of((struct rank_times){1, 490, 490, 450, 450}, (struct rank_times){1, 8, 8, 0, 0});

    EXPECT(strstr(text, "25.0% of the ranks' time was in MPI, and 90.0% of that was waiting"));
    EXPECT(strstr(text, "Waited for most: rank 1 on host, 0.450000 s (100.0% of the waiting)"));
    EXPECT(!strstr(text, "nobody") && !strstr(text, "not measured"));
}

/* Rank 0 waits for rank 1 in the exchange, and so comes to the collective a little after it. */
static void victim_of_an_exchange_is_not_named(void)
{
    const char *text =
        report_of((struct rank_times){195, 1, 1, 0, 0}, (struct rank_times){1, 3, 3, 2, 2});

    EXPECT(!strstr(text, "Waited for most"));
    EXPECT(strstr(text, "In 98.0% of the time in MPI, mostly in MPI_Sendrecv, waiting was not"));
    EXPECT(strstr(text, "Rank 0 spent 0.195000 s there and rank 1 only 0.001000 s"));
}

static void waiting_that_is_blamed_on_nobody_is_mentioned(void)
{
    const char *text =
        report_of((struct rank_times){0, 200, 200, 200, 50}, (struct rank_times){0, 1, 1, 0, 0});

    EXPECT(strstr(text, "\n75.0% of the waiting is blamed on nobody"));
}

/* This is the state of a partial report. */
static void calls_that_were_not_reduced_yet_are_mentioned(void)
{
    const struct rank_times times = {0, 100, 40, 30, 30};
    const char *text = report_of(times, times);

    EXPECT(strstr(text, "and at least 30.0% of that was waiting"));
    EXPECT(strstr(text, "In 60.0% of the time in MPI, mostly in MPI_Bcast, waiting was not"));
    EXPECT(!strstr(text, "as a late rank would"));
}

int main(void)
{
    RUN(late_rank_is_named_with_no_caveat);
    RUN(victim_of_an_exchange_is_not_named);
    RUN(waiting_that_is_blamed_on_nobody_is_mentioned);
    RUN(calls_that_were_not_reduced_yet_are_mentioned);
    return expect_finish();
}
