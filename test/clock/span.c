/* Instants and spans. */
#include <math.h>
#include <wtime.h>

#include "expect.h"
#include "random.h"

#define SPAN(ns) ((wtime_span){ns})
#define INSTANT(ns) ((wtime_instant){ns})

static void a_billion_tiny_spans_add_up_exactly(void)
{
    wtime_span total = {0};

    /* At eleven days, where a double in seconds would lose part of each. */
    for (int64_t ns = INT64_C(950400000000000), i = 0; i < 1000000000; i++, ns += 7)
        wtime_acc(INSTANT(ns), INSTANT(ns + 3), &total);
    EXPECT(total.ns == INT64_C(3000000000));
}

static void spans_cross_a_second_and_may_be_negative(void)
{
    wtime_span total = {0};

    wtime_acc(INSTANT(999999999), INSTANT(1000000001), &total);
    EXPECT(total.ns == 2);
    wtime_acc(INSTANT(2000000001), INSTANT(999999999), &total);
    EXPECT(total.ns == -1000000000);
    EXPECT(wtime_span_to_s(total) == -1);
}

static int64_t saturated(int overflowed, int64_t result, int64_t sign)
{
    return !overflowed ? result : sign < 0 ? INT64_MIN : INT64_MAX;
}

static int64_t any_value(uint64_t *seed)
{
    const int64_t ends[] = {INT64_MIN, INT64_MIN + 1, -1, 0, 1, INT64_MAX - 1, INT64_MAX};

    return random_next(seed) % 2 ? ends[random_next(seed) % 7] : (int64_t)random_next(seed);
}

static void arithmetic_is_exact_or_saturates(void)
{
    uint64_t seed = 1;

    for (int i = 0; i < 2000; i++) {
        const int64_t a = any_value(&seed), b = any_value(&seed);
        int64_t sum, difference;
        const int sum_overflows = __builtin_add_overflow(a, b, &sum);
        const int difference_overflows = __builtin_sub_overflow(a, b, &difference);
        const int order = a < b ? -1 : a != b;

        sum = saturated(sum_overflows, sum, a);
        difference = saturated(difference_overflows, difference, a);
        EXPECT(wtime_span_add(SPAN(a), SPAN(b)).ns == sum &&
               wtime_instant_add(INSTANT(a), SPAN(b)).ns == sum);
        EXPECT(wtime_span_sub(SPAN(a), SPAN(b)).ns == difference &&
               wtime_instant_sub(INSTANT(a), SPAN(b)).ns == difference &&
               wtime_diff(INSTANT(b), INSTANT(a)).ns == difference);
        EXPECT(wtime_span_cmp(SPAN(a), SPAN(b)) == order &&
               wtime_instant_cmp(INSTANT(a), INSTANT(b)) == order);
    }
}

static void units_convert_both_ways(void)
{
    uint64_t seed = 1;

    EXPECT(wtime_span_to_s(SPAN(100000000)) == 0.1);
    EXPECT(wtime_span_to_ms(SPAN(1500000)) == 1.5);
    EXPECT(wtime_span_to_us(SPAN(-2500)) == -2.5);
    for (int i = 0; i < 2000; i++) {
        const int64_t ns = random_between(&seed, -(INT64_C(1) << 50), INT64_C(1) << 50);
        const wtime_span span = wtime_instant_to_span(wtime_instant_from_span(SPAN(ns)));

        EXPECT(wtime_span_from_s(wtime_span_to_s(span)).ns == ns &&
               wtime_span_from_ms(wtime_span_to_ms(span)).ns == ns &&
               wtime_span_from_us(wtime_span_to_us(span)).ns == ns &&
               wtime_span_from_ns(wtime_span_to_ns(span)).ns == ns);
    }
}

static void doubles_round_to_the_nearest_nanosecond(void)
{
    EXPECT(wtime_span_from_us(0.0014).ns == 1);
    EXPECT(wtime_span_from_us(0.0016).ns == 2);
    EXPECT(wtime_span_from_us(-0.0016).ns == -2);
    EXPECT(wtime_span_scale(SPAN(5), 0.5).ns == 3);
}

static void doubles_that_do_not_fit_saturate(void)
{
    EXPECT(wtime_span_from_s(1e10).ns == INT64_MAX);
    EXPECT(wtime_span_from_s(-1e10).ns == INT64_MIN);
    EXPECT(wtime_span_from_ms(INFINITY).ns == INT64_MAX);
    EXPECT(wtime_span_from_us(-INFINITY).ns == INT64_MIN);
    EXPECT(wtime_span_from_s(NAN).ns == INT64_MAX);
    EXPECT(wtime_span_scale(SPAN(INT64_MAX), 1).ns == INT64_MAX);
    EXPECT(wtime_span_scale(SPAN(INT64_MIN), -1).ns == INT64_MAX);
}

int main(void)
{
    RUN(a_billion_tiny_spans_add_up_exactly);
    RUN(spans_cross_a_second_and_may_be_negative);
    RUN(arithmetic_is_exact_or_saturates);
    RUN(units_convert_both_ways);
    RUN(doubles_round_to_the_nearest_nanosecond);
    RUN(doubles_that_do_not_fit_saturate);
    return expect_finish();
}
