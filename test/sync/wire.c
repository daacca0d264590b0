/* Either end of a sync, against the bytes that the other end sends on every platform. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>
#include <wtime/sync.h>

#include "expect.h"

#define PARENT_NS INT64_C(0x0102030405060708)
#define OFFSET_NS INT64_C(0x1122334455)

/* The parent speaks first. Each message takes 1000 ns. */
static const char *const TRANSCRIPT[] = {
    "777401017d7ba6dc0000000000000001", /* ready; the step is 1 ns */
    "7774010123714ff10000000000000000", /* ready */
    "7774010246e29fe20000000000000000", /* a burst of no length */
    "77740103c28cb747010202f2e2d2ce6b", /* ping */
    "77740103aafc84cc01020304050616a8", /* pong */
    "777401035c4df616010202f2e2d2d63b", /* ping */
    "7774010344bdc39b0102030405061e78", /* pong */
    "77740103dcd10152ffffffffffffffff", /* end of the burst */
    "777401027e28ea710000000000000001", /* the last burst */
    "777401038fd073b4010202f2e2d2e5db", /* ping */
    "77740103784041390102030405062e18", /* pong */
    "777401032991b283010202f2e2d2edab", /* ping */
    "777401031201800801020304050635e8", /* pong */
    "7774010375dfd228ffffffffffffffff", /* end of the burst */
    "7774010137f38e240000000000000001", /* ready */
    "77740101dde937390000000000000000", /* ready */
    "77740104bfe2e16f0000000000000000", /* rank 0's epoch */
    "777401040410043e0000000000000000", /* go on */
    "77740104483d270c0000000000000000", /* rank 0's offset */
    "777401048c6a49da0000000000000000", /* go on */
    "77740104d0976ca80000000000000000", /* rank 0's drift */
    "7774010414c48f770000000000000000", /* go on */
    "7774010458f1b2450000000000000000", /* rank 0's error */
    "777401049d1ed5130000000000000000", /* go on */
    "77740104e14bf7e20000000000000000", /* rank 0's growth */
};

enum { TURNS = sizeof TRANSCRIPT / sizeof *TRANSCRIPT, BYTES = 16, NEVER = -1, UNTOUCHED = 77 };

struct replay {
    int rank, turn, mismatches;
    int fail_at, flip_at, bit, forge_at;
    int64_t forged;
};

static const struct replay FAITHFUL = {.fail_at = NEVER, .flip_at = NEVER, .forge_at = NEVER};

static void recorded(int turn, unsigned char *bytes)
{
    for (size_t i = 0; i < BYTES; i++) {
        const char digits[3] = {TRANSCRIPT[turn][2 * i], TRANSCRIPT[turn][2 * i + 1], 0};

        bytes[i] = (unsigned char)strtol(digits, NULL, 16);
    }
}

/* Another word, with the check to match. */
static void forge(unsigned char *bytes, int turn, uint64_t word)
{
    const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t check = (word + (256 * (uint64_t)turn + bytes[3]) * factor) * factor;

    for (int i = 0; i < 4; i++)
        bytes[4 + i] = (unsigned char)(check >> (56 - 8 * i));
    for (int i = 0; i < 8; i++)
        bytes[8 + i] = (unsigned char)(word >> (56 - 8 * i));
}

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    struct replay *replay = context;
    const int turn = replay->turn++;
    unsigned char expected[BYTES];

    if (turn >= TURNS || turn == replay->fail_at)
        return 1;
    recorded(turn, expected);
    replay->mismatches += peer == replay->rank || size != BYTES || turn % 2 != replay->rank ||
                          memcmp(bytes, expected, BYTES) != 0;
    return 0;
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    struct replay *replay = context;
    const int turn = replay->turn++;

    if (turn >= TURNS || turn == replay->fail_at || size != BYTES || peer == replay->rank)
        return 1;
    recorded(turn, bytes);
    if (turn == replay->flip_at)
        ((unsigned char *)bytes)[replay->bit / 8] ^= (unsigned char)(1 << replay->bit % 8);
    if (turn == replay->forge_at)
        forge(bytes, turn, (uint64_t)replay->forged);
    return 0;
}

static wtime_instant now(void *context)
{
    const struct replay *replay = context;

    return (wtime_instant){PARENT_NS - replay->rank * OFFSET_NS + INT64_C(1000) * replay->turn};
}

static wtime_sync_transport transport_for(struct replay *replay)
{
    return (wtime_sync_transport){.rank = replay->rank,
                                  .size = 2,
                                  .context = replay,
                                  .send = send_bytes,
                                  .receive = receive_bytes,
                                  .now = now,
                                  .resolution = {1}};
}

static int play(struct replay *replay, wtime_sync_model *model)
{
    const wtime_sync_transport transport = transport_for(replay);

    *model = (wtime_sync_model){.offset = {UNTOUCHED}};

    const int result = wtime_sync_measure(&transport, sizeof transport, (wtime_span){0}, model);

    EXPECT((result != WTIME_SYNC_OK) == (model->offset.ns == UNTOUCHED));
    return result;
}

static void messages_are_the_same_bytes_on_every_platform(void)
{
    for (int rank = 0; rank < 2; rank++) {
        struct replay replay = FAITHFUL;
        wtime_sync_model model;

        replay.rank = rank;
        EXPECT(play(&replay, &model) == WTIME_SYNC_OK);
        EXPECT(replay.turn == TURNS && replay.mismatches == 0);
        EXPECT(model.offset.ns == rank * OFFSET_NS && model.drift == 0);
        EXPECT(model.round_trip.ns / 10 == INT64_C(200) * rank);
        EXPECT(model.error.ns >= INT64_C(1000) * rank && model.error.ns <= INT64_C(4000) * rank);
    }
}

static void any_flipped_bit_is_refused(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        for (int bit = 0; bit < 8 * BYTES; bit++) {
            struct replay replay = FAITHFUL;
            wtime_sync_model model;

            replay.rank = !(turn % 2);
            replay.flip_at = turn;
            replay.bit = bit;
            EXPECT(play(&replay, &model) == WTIME_SYNC_ERR_MESSAGE);
        }
    }
}

static void any_failed_callback_is_reported(void)
{
    for (int i = 0; i < 2 * TURNS; i++) {
        struct replay replay = FAITHFUL;
        wtime_sync_model model;

        replay.rank = i % 2;
        replay.fail_at = i / 2;
        EXPECT(play(&replay, &model) == WTIME_SYNC_ERR_TRANSPORT);
    }
}

static void absurd_word_gives_an_error_or_a_usable_model(void)
{
    static const int64_t words[] = {INT64_MIN,        INT64_MIN / 2 + 1, -2,       0, 1,
                                    INT64_C(1) << 51, INT64_MAX / 2,     INT64_MAX};

    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            struct replay replay = FAITHFUL;
            wtime_sync_model model;

            replay.rank = !(turn % 2);
            replay.forge_at = turn;
            replay.forged = words[i];
            if (play(&replay, &model) != WTIME_SYNC_OK)
                continue;
            EXPECT(words[i] != INT64_MIN && words[i] != INT64_MAX);
            EXPECT(model.drift >= -0.5 && model.drift <= 0.5);
            EXPECT(model.error.ns >= 0 && model.error_growth >= 0);
        }
    }
}

static void bad_arguments_are_refused(void)
{
    struct replay replay = FAITHFUL;
    const wtime_sync_transport good = transport_for(&replay);
    wtime_sync_transport bad[] = {good, good, good, good, good, good};
    wtime_sync_model model = {.drift = 0};
    const wtime_span none = {0};

    bad[0].rank = -1;
    bad[1].rank = 2;
    bad[2].send = NULL;
    bad[3].receive = NULL;
    bad[4].wander = -1e-6;
    bad[5].resolution.ns = -1;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        EXPECT(wtime_sync_measure(&bad[i], sizeof good, none, &model) == WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(wtime_sync_measure(NULL, sizeof good, none, &model) == WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(wtime_sync_measure(&good, 0, none, &model) == WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(wtime_sync_measure(&good, sizeof good, none, NULL) == WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(wtime_sync_measure(&good, sizeof good, wtime_span_from_ns(-1), &model) ==
           WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(wtime_sync_measure(&good, sizeof good, wtime_span_from_s(3601), &model) ==
           WTIME_SYNC_ERR_ARGUMENT);
    EXPECT(strstr(wtime_sync_strerror(WTIME_SYNC_ERR_ARGUMENT), "argument"));
}

/* A child's keeper, against a parent whose clock is OFFSET_NS ahead, and that answers at once. */
struct parent {
    int64_t now_ns;
    unsigned char last[72];
    int terms, pings, damaged_byte;
};

static wtime_instant parents_now(void *context)
{
    return (wtime_instant){((struct parent *)context)->now_ns += 1000};
}

static int note_message(void *context, int peer, const void *bytes, size_t size)
{
    struct parent *parent = context;

    memcpy(parent->last, bytes, size);
    parent->pings += size == sizeof parent->last;
    return peer;
}

/* It agrees to the child's terms by repeating them, as the next word in turn. */
static int repeat_term(void *context, int peer, void *bytes, size_t size)
{
    struct parent *parent = context;
    uint64_t word = 0;

    for (int i = 8; i < BYTES; i++)
        word = word << 8 | parent->last[i];
    memcpy(bytes, parent->last, size);
    forge(bytes, 2 * parent->terms++ + 1, word);
    return peer;
}

static int answer_ping(void *context, int peer, void *bytes, size_t size, wtime_instant deadline)
{
    const struct parent *parent = context;
    unsigned char *pong = memset(bytes, 0, size);

    (void)deadline;
    memcpy(pong, parent->last, 8);
    pong[2] = pong[3] == 15 ? 3 : 2; /* the sixteenth answer brings the model, which is all zeros */
    for (int i = 0; i < 8; i++)
        pong[8 + i] = (unsigned char)((parent->now_ns + OFFSET_NS) >> (56 - 8 * i));
    pong[20] = 0x08; /* an interval of 2^27 ns */
    if (parent->damaged_byte != NEVER)
        pong[parent->damaged_byte] ^= 0x80;
    return peer;
}

static int resync_with(struct parent *parent, wtime_sync_model *model)
{
    const wtime_sync_transport transport = {.rank = 1,
                                            .size = 2,
                                            .context = parent,
                                            .send = note_message,
                                            .receive = repeat_term,
                                            .now = parents_now,
                                            .receive_by = answer_ping};
    wtime_sync_keeper *keeper;

    *model = (wtime_sync_model){.drift = 0};
    EXPECT(wtime_sync_keeper_create(&transport, NULL, sizeof transport, (wtime_span){0}, model,
                                    &keeper) == WTIME_SYNC_OK);
    EXPECT(wtime_sync_keeper_resync(keeper, 0, model) == 0 && parent->pings == 0);
    parent->now_ns = wtime_sync_keeper_due(keeper, 0).ns + 1000000;

    const int has_changed = wtime_sync_keeper_resync(keeper, 0, model);

    wtime_sync_keeper_destroy(keeper);
    return has_changed;
}

static void resync_is_the_same_bytes_on_every_platform(void)
{
    const unsigned char last_ping[72] = {'w', 'k', 1, 15, 0, 0, 0, 1, 0, 0, 0, 0, 0x08};
    struct parent parent = {.damaged_byte = NEVER};
    wtime_sync_model model;

    EXPECT(resync_with(&parent, &model) == 1 && parent.pings == 16);
    EXPECT(memcmp(parent.last, last_ping, sizeof last_ping) == 0);
    EXPECT(llabs(model.offset.ns - OFFSET_NS) <= 1000);
}

/* The damage is to the protocol's name, or to the sign of each word in turn. */
static void malformed_answer_leaves_the_model_alone(void)
{
    for (int byte = 0; byte < 72; byte += 8) {
        struct parent parent = {.damaged_byte = byte};
        wtime_sync_model model;

        EXPECT(resync_with(&parent, &model) == 0 && model.offset.ns == 0);
    }
}

static void keeper_refuses_bad_arguments(void)
{
    struct replay replay = FAITHFUL;
    wtime_sync_transport alone = transport_for(&replay);
    const wtime_sync_model model = {.drift = 0};
    const wtime_span none = {0}, negative = {-1};
    const size_t size = sizeof alone;
    wtime_sync_keeper *keeper;
    const int refused = WTIME_SYNC_ERR_ARGUMENT;

    alone.size = 1;
    EXPECT(wtime_sync_keeper_create(&alone, NULL, size, none, &model, &keeper) == refused);
    alone.receive_by = answer_ping;
    EXPECT(wtime_sync_keeper_create(NULL, NULL, size, none, &model, &keeper) == refused);
    EXPECT(wtime_sync_keeper_create(&alone, NULL, size, negative, &model, &keeper) == refused);
    EXPECT(wtime_sync_keeper_create(&alone, NULL, size, none, NULL, &keeper) == refused);
    EXPECT(wtime_sync_keeper_create(&alone, NULL, size, none, &model, NULL) == refused && !keeper);
    EXPECT(wtime_sync_keeper_create(&alone, NULL, size, none, &model, &keeper) == WTIME_SYNC_OK);
    EXPECT(wtime_sync_keeper_due(keeper, 1).ns == INT64_MAX);
    wtime_sync_keeper_destroy(keeper);
}

int main(void)
{
    RUN(messages_are_the_same_bytes_on_every_platform);
    RUN(any_flipped_bit_is_refused);
    RUN(any_failed_callback_is_reported);
    RUN(absurd_word_gives_an_error_or_a_usable_model);
    RUN(bad_arguments_are_refused);
    RUN(resync_is_the_same_bytes_on_every_platform);
    RUN(malformed_answer_leaves_the_model_alone);
    RUN(keeper_refuses_bad_arguments);
    return expect_finish();
}
