/* Merging over a simulated job, where each rank is a thread with an invented profile and trace. A
 * send waits for its receive, as it may in MPI, so a mistake in the protocol hangs or aborts. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "expect.h"
#include "helpers.h"
#include "regions/report.h"
#include "regions/timeline.h"

enum { MAX_RANKS = 4096, NOBODY = -1, STACK_BYTES = 256 << 10 };
enum { LEVELS = 12, MESSAGES_PER_EDGE = 4 };

static const int64_t DAY_NS = 86400 * INT64_C(1000000000);

static struct rank {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int to; /* of the message that this rank is sending */
    const void *bytes;
    size_t size;
    int messages, result;
    struct summary summary;
} ranks[MAX_RANKS];

static _Thread_local int me;
static int job_size, failing_rank = NOBODY, events_per_rank = 2;
static int64_t uptime_ns;
static const char *trace_path;

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    struct rank *self = context;

    pthread_mutex_lock(&self->mutex);
    self->to = peer;
    self->bytes = bytes;
    self->size = size;
    pthread_cond_broadcast(&self->changed);
    while (self->to != NOBODY)
        pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
    self->messages++;
    return 0;
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    struct rank *sender = &ranks[peer];

    pthread_mutex_lock(&sender->mutex);
    while (sender->to != me)
        pthread_cond_wait(&sender->changed, &sender->mutex);
    if (size != sender->size || !size)
        abort();
    memcpy(bytes, sender->bytes, size);
    sender->to = NOBODY;
    pthread_cond_broadcast(&sender->changed);
    pthread_mutex_unlock(&sender->mutex);
    ((struct rank *)context)->messages++;
    return 0;
}

/* Every rank has "main", which is longest on ranks 99, 199 and so on. Inside it, odd ranks have a
 * region "x" and every fourth has a wrapped call "x". */
int wtime_profile_walk(int (*visit)(const wtime_region_stats *region, void *context), void *context)
{
    const wtime_span ns = {1000 + me % 100};
    const struct walked_region outer = {{"main", 0, 1, 0, ns, ns, ns, ns, ns}, false};
    const struct walked_region inner = {{"x", 1, 2, 1, {6}, {6}, {1}, {3}, {5}}, me % 2 == 0};
    const int result = me == failing_rank ? ENOMEM : visit(&outer.stats, context);

    return result || me % 4 == 2 ? result : visit(&inner.stats, context);
}

void wtime_profile_summarize(wtime_profile_summary *summary, size_t size)
{
    memcpy(summary, &(wtime_profile_summary){2, 3, 4, 5, (uint64_t)me, {40 + me % 2 * 2}}, size);
}

/* Rank r's clock is r seconds ahead. */
wtime_instant wtime_now(void)
{
    return (wtime_instant){uptime_ns + me * INT64_C(1000000000) + 1000000};
}

int wtime_trace_walk(int (*visit)(const wtime_trace_event *event, void *context), void *context)
{
    int result = 0;

    for (int i = 0; i < events_per_rank && !result; i++) {
        const int64_t start_ns = wtime_now().ns - 1000000 + 10 * (int64_t)i + me;
        const struct walked_event walked = {
            {"a\"b", 0, {start_ns}, {start_ns + 7}, 0}, 0, i == 1 && me == 3 ? 9 : 0};

        result = visit(&walked.event, context);
    }
    return me == failing_rank ? ENOMEM : result;
}

static int64_t to_global(void *context, int64_t local_ns, int64_t *bound_ns)
{
    (void)context;
    *bound_ns = 100 + me;
    return local_ns - me * INT64_C(1000000000);
}

static int merge_traces(const struct channel *channel)
{
    struct timeline_track track = wtimep_timeline_own_track(me, NULL);
    const struct wait_mark mark = {.rank = 1, .cause = 2, .thread = 0, .at_ns = uptime_ns + 1005};
    const struct timeline timeline = {channel, &track, 1, NULL, &mark, 1, 1000};
    struct destination destination = {.attempts = 0};
    struct output *output = calloc(1, sizeof *output);

    track.to_global = to_global;
    wtimep_filename_format(&destination.name, "%s", trace_path);

    const int error = wtimep_timeline_write(&timeline, output ? 0 : ENOMEM, output, &destination);

    free(output);
    return error;
}

static void *run_rank(void *context)
{
    struct rank *self = context;

    me = (int)(self - ranks);

    const struct channel channel = {me, job_size, self, send_bytes, receive_bytes};

    self->result = trace_path ? merge_traces(&channel)
                              : wtimep_summary_merge(&self->summary, &channel,
                                                     wtimep_summary_add(&self->summary, NULL, me));
    if (me)
        wtimep_summary_free(&self->summary);
    return NULL;
}

/* Merges the traces into `path`, or the profiles if that is NULL. Returns what all ranks did. */
static int run_job(int size, const char *path)
{
    pthread_attr_t small;

    wtimep_summary_free(&ranks[0].summary);
    job_size = size;
    trace_path = path;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = (struct rank){
            .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .to = NOBODY};
    for (int rank = 0; rank < size; rank++)
        if (pthread_create(&ranks[rank].thread, &small, run_rank, &ranks[rank]) != 0)
            abort();
    for (int rank = 0; rank < size; rank++) {
        pthread_join(ranks[rank].thread, NULL);
        EXPECT(ranks[rank].result == ranks[0].result);
    }
    pthread_attr_destroy(&small);
    return ranks[0].result;
}

static const char *printed_json(const struct summary *summary)
{
    static struct output output;
    static struct destination destination;

    wtimep_filename_format(&destination.name, "%s", scratch_name(".json"));
    EXPECT(wtimep_output_write(&output, &destination, wtimep_report_print,
                               &(struct report){true, summary, NULL}) == 0);
    return take_file(destination.name.text);
}

static void profiles_of_4096_ranks_add_up_along_a_tree(void)
{
    EXPECT(run_job(MAX_RANKS, NULL) == 0);
    for (int rank = 0; rank < MAX_RANKS; rank++)
        EXPECT(ranks[rank].messages <= LEVELS * MESSAGES_PER_EDGE);

    const char *text = printed_json(&ranks[0].summary);
    const char *wrapped = strstr(text, "\"x\",\"count\":2048,\"open\":1024,\"total_ns\":6144,");

    /* 4096 * 1000 + 40 * (0 + ... + 99) + (0 + ... + 95) */
    EXPECT(strstr(text, "\"main\",\"count\":4096,\"open\":0,\"total_ns\":4298560,"));
    EXPECT(strstr(text, "\"ranks\":4096,\"rank_total\":{\"min_ns\":1000,\"mean_ns\":1049,"
                        "\"max_ns\":1099,\"min_rank\":0,\"max_rank\":99}"));
    EXPECT(wrapped && strstr(wrapped, "\"x\",\"count\":4096,\"open\":2048,\"total_ns\":12288,"));
    EXPECT(strstr(text, "\"ranks\":4096,\"threads\":8192,\"overhead_ns\":41,\"unbalanced\":12288,"
                        "\"too_deep\":16384,\"no_room\":20480,\"dropped\":8386560}"));
}

static void failure_of_any_rank_reaches_all_and_leaves_no_file(void)
{
    for (int size = 1; size <= 9; size++) {
        EXPECT(run_job(size, NULL) == 0 && ranks[0].summary.totals.ranks == size);
        for (failing_rank = 0; failing_rank < size; failing_rank++) {
            EXPECT(run_job(size, NULL) == ENOMEM);
            EXPECT(run_job(size, scratch_name(".json")) == ENOMEM);
            EXPECT(access(scratch_name(".json"), F_OK) != 0);
        }
        failing_rank = NOBODY;
        EXPECT(run_job(size, "no such folder/trace") == ENOENT);
    }
}

static const char *merged_trace(int size)
{
    EXPECT(run_job(size, scratch_name(".json")) == 0);
    return take_file(scratch_name(".json"));
}

static void tracks_are_on_one_clock_and_show_their_bound_and_losses(void)
{
    const char *text = merged_trace(33);

    EXPECT(strstr(text, "{\"name\":\"a\\\"b\",\"ph\":\"X\",\"pid\":32,\"tid\":1,\"ts\":0.042,"
                        "\"dur\":0.007}"));
    EXPECT(strstr(text, "\"ts\":0.013,\"dur\":0.007,\"args\":{\"polls\":9}}"));
    EXPECT(strstr(text, "\"waiting caused by rank 2\",\"args\":{\"cause\":2},\"cat\":\"wait\","
                        "\"ph\":\"i\",\"s\":\"t\",\"pid\":1,\"tid\":1,\"ts\":0.005}"));
    EXPECT(strstr(text, "\"wtime: clock bound 132 ns; 32 events dropped\",\"ph\":\"i\""));
    EXPECT(strstr(text, "\"bound_ns\":132,\"dropped\":528}}"));
}

static void track_of_many_pieces_arrives_whole(void)
{
    int events = 0;

    events_per_rank = 5000;
    for (const char *at = merged_trace(2); *at; at++)
        events += *at == 'X';
    EXPECT(events == 10000);
    events_per_rank = 2;
}

static void times_keep_their_origin_while_a_viewer_reads_them_exactly(void)
{
    uptime_ns = 100 * DAY_NS + 5;
    EXPECT(strstr(merged_trace(3), "\"pid\":2,\"tid\":1,\"ts\":8640000000000.007,"));
    uptime_ns = 400 * DAY_NS + 5;
    EXPECT(strstr(merged_trace(3), "\"pid\":2,\"tid\":1,\"ts\":0.007,"));
    EXPECT(strstr(merged_trace(3), "\"origin_ns\":34560000000000000,"));
    uptime_ns = -5;
    EXPECT(strstr(merged_trace(3), "\"pid\":2,\"tid\":1,\"ts\":999999.997,"));
}

int main(void)
{
    alarm(300);
    RUN(profiles_of_4096_ranks_add_up_along_a_tree);
    RUN(failure_of_any_rank_reaches_all_and_leaves_no_file);
    RUN(tracks_are_on_one_clock_and_show_their_bound_and_losses);
    RUN(track_of_many_pieces_arrives_whole);
    RUN(times_keep_their_origin_while_a_viewer_reads_them_exactly);
    return expect_finish();
}
