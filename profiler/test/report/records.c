/* Records as files: what is saved comes back, and no change to one harms the reader. */
#include "private_config.h"

#include <unistd.h>

#include "expect.h"
#include "random.h"
#include "reading.h"
#include "regions/region.h"
#include "saving.h"

enum { RANKS = 3, MAX_BYTES = 1 << 20, LONG_NAME_BYTES = 70000 };

static char job[MAX_BYTES], changed[MAX_BYTES];
static size_t job_size, first_size;
static struct sim sim;

static size_t save(const struct record *record, char *bytes, size_t room)
{
    FILE *file = tmpfile();

    if (!file || save_to(fileno(file), record) != 0)
        abort();
    rewind(file);

    const size_t size = fread(bytes, 1, room, file);

    fclose(file);
    return size;
}

static bool is_refused(char *bytes, size_t size, const char *reason)
{
    struct record record;
    const char *problem = read_from(&record, bytes, size);

    if (!problem)
        wtimep_record_free(&record);
    return problem && strstr(problem, reason);
}

static int hash_event(const wtime_trace_event *event, void *context)
{
    uint64_t *hash = context;

    *hash ^= (uint64_t)event->start.ns * 3 + (uint64_t)event->end.ns + strlen(event->name) +
             ((const struct walked_event *)event)->polls;
    *hash = random_next(hash);
    return 0;
}

static void blocks_and_events_come_back_as_they_were_saved(void)
{
    static char name[LONG_NAME_BYTES];
    struct record record;
    uint64_t saved = 0, loaded = 0;

    for (int i = 0; i < 20000; i++) {
        wtime_region_begin(i ? "short" : memset(name, 'x', sizeof name - 1));
        wtime_region_end(NULL);
    }
    if (!EXPECT(!read_from(&record, changed, save(&sim.records[1], changed, sizeof changed))))
        return;
    for (size_t i = 0; i < sim.records[1].block_count; i++) {
        const struct block *was = &sim.records[1].blocks[i], *is = &record.blocks[i];

        EXPECT(is->kind == was->kind && is->size == was->size &&
               (!is->size || memcmp(is->bytes, was->bytes, is->size) == 0));
    }
    wtime_trace_walk(hash_event, &saved);
    EXPECT(wtimep_record_walk_events(&record, hash_event, &loaded) == 0 && loaded == saved);
    wtimep_record_free(&record);
}

static void record_that_is_cut_anywhere_is_refused(void)
{
    for (size_t size = 1; size < first_size; size += size < 2000 ? 1 : 7)
        EXPECT(is_refused(job, size, "cut short"));
    EXPECT(is_refused(job, first_size - 1, "cut short") && is_refused(job, job_size, "damaged"));
}

static void any_flipped_bit_is_found(void)
{
    uint64_t seed = 1;

    memcpy(changed, job, first_size);
    for (size_t at = 0; at < first_size; at += at < 2000 ? 1 : 7) {
        changed[at] = (char)(job[at] ^ 1 << random_between(&seed, 0, 7));
        EXPECT(is_refused(changed, first_size, ""));
        changed[at] = job[at];
    }
}

static void later_version_and_absurd_sizes_are_named(void)
{
    const size_t piece = sizeof(struct stored_header),
                 process = piece + sizeof(struct stored_piece);
    const struct {
        size_t at;
        uint32_t value;
        const char *reason;
    } cases[] = {{offsetof(struct stored_header, version), RECORD_VERSION + 1, "later version"},
                 {piece + offsetof(struct stored_piece, size), UINT32_MAX, "damaged"},
                 {process + offsetof(struct record_process, ranks), INT32_MAX, "ranks"}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        memcpy(changed, job, first_size);
        memcpy(changed + cases[i].at, &cases[i].value, sizeof cases[i].value);
        EXPECT(is_refused(changed, repair(changed, first_size), cases[i].reason));
    }
}

/* Each try changes one rank's record, so the other two, or at least the first, are merged. */
static void forged_record_is_refused_or_merged_but_does_no_harm(void)
{
    const int64_t values[] = {0, 1, -1, 1000, INT32_MAX, INT64_MAX, INT64_MIN, INT64_C(1) << 60};
    uint64_t seed = 2;
    int refusals = 0, tries = 0;

    for (; tries < 1000; tries++) {
        const int64_t value = values[random_between(&seed, 0, sizeof values / sizeof *values - 1)];
        const int64_t at = random_between(&seed, (int64_t)first_size, (int64_t)job_size - 8);

        memcpy(changed, job, job_size);
        memcpy(changed + at, &value, tries % 2 ? sizeof value : sizeof(int32_t));

        const int merged = repair_and_merge(changed, job_size, "/dev/null");

        EXPECT(merged >= 1);
        refusals += merged < RANKS;
    }
    EXPECT(refusals > 0 && refusals < tries);
}

int main(void)
{
    const int64_t now_ns = wtime_now().ns;

    wtime_trace_limit(SIZE_MAX);
    wtime_region_begin("outer");
    for (int i = 0; i < 20; i++)
        wtimep_region_add_call("MPI_Test", now_ns + i, now_ns + i + 1, i % 5);
    wtime_region_end("outer");
    sim = simulate(RANKS, 3, 1);
    for (int rank = 0; rank < RANKS; rank++) {
        job_size += save(&sim.records[rank], job + job_size, sizeof job - job_size);
        first_size = rank ? first_size : job_size;
    }
    RUN(blocks_and_events_come_back_as_they_were_saved);
    RUN(record_that_is_cut_anywhere_is_refused);
    RUN(any_flipped_bit_is_found);
    RUN(later_version_and_absurd_sizes_are_named);
    RUN(forged_record_is_refused_or_merged_but_does_no_harm);
    return expect_finish();
}
