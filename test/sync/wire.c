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

int main(void)
{
    RUN(messages_are_the_same_bytes_on_every_platform);
    RUN(any_flipped_bit_is_refused);
    RUN(any_failed_callback_is_reported);
    RUN(absurd_word_gives_an_error_or_a_usable_model);
    RUN(bad_arguments_are_refused);
    return expect_finish();
}
