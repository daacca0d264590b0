/* The harness of every C test. main() calls RUN for each test and returns expect_finish(), and the
 * results are printed as TAP.
 *
 * A program that is built with the makefile's check_cflags has its tests run by Check, each in a
 * process of its own, so that a test starts from fresh state and a crash or a hang fails that test
 * alone. Elsewhere the same tests run one after another in one process: cross targets have no
 * Check, and an MPI rank must not fork. */
#ifndef TEST_EXPECT_INCLUDED
#define TEST_EXPECT_INCLUDED

#include <stdio.h>

static int expect_cases, expect_failed_cases, expect_case_failed;
static const char *expect_skip_reason;

#define EXPECT(condition) expect((condition) != 0, #condition, __FILE__, __LINE__)
#define RUN(test) expect_run(test, #test)

static inline int expect(int holds, const char *text, const char *file, int line)
{
    if (!holds && !expect_case_failed++)
        printf("# %s:%d: expected %s\n", file, line, text);
    return holds;
}

/* Marks the running test as skipped; it should return next. */
static inline void expect_skip(const char *reason)
{
    expect_skip_reason = reason;
}

#ifdef TEST_WITH_CHECK
#include <check.h>
#include <stdlib.h>

#define EXPECT_FRESH_PROCESS 1
/* Check knows no skips, so a skip crosses to the parent as a failure with this prefix. */
#define EXPECT_SKIP_PREFIX "SKIP "

static void (*expect_test)(void);

START_TEST(expect_child)
{
    expect_test();
    fflush(stdout);
    ck_assert_msg(!expect_case_failed, "%d expectations failed", expect_case_failed);
    ck_assert_msg(!expect_skip_reason, EXPECT_SKIP_PREFIX "%s", expect_skip_reason);
}
END_TEST

static inline void expect_call(void (*test)(void))
{
    static char reason[200];
    Suite *suite = suite_create("wtime");
    TCase *tests = tcase_create("all");
    SRunner *runner = srunner_create(suite);

    expect_test = test;
    /* This only guards against hangs: the machine may be busy, or the build sanitized. */
    tcase_set_timeout(tests, 600);
    tcase_add_test(tests, expect_child);
    suite_add_tcase(suite, tests);
    fflush(stdout);
    srunner_run(runner, "wtime", "all", CK_SILENT);

    TestResult **results = srunner_results(runner);

    if (sscanf(tr_msg(results[0]), EXPECT_SKIP_PREFIX "%199[^\n]", reason) == 1) {
        expect_skip(reason);
    } else if (tr_rtype(results[0]) != CK_PASS) {
        printf("# %s\n", tr_msg(results[0]));
        expect_case_failed = 1;
    }
    free(results);
    srunner_free(runner);
}
#else
#define EXPECT_FRESH_PROCESS 0

static inline void expect_call(void (*test)(void))
{
    test();
}
#endif

static inline void expect_run(void (*test)(void), const char *name)
{
    expect_case_failed = 0;
    expect_skip_reason = NULL;
    expect_call(test);
    expect_failed_cases += expect_case_failed != 0;
    printf("%s %d - %s%s%s\n", expect_case_failed ? "not ok" : "ok", ++expect_cases, name,
           expect_skip_reason ? " # SKIP " : "", expect_skip_reason ? expect_skip_reason : "");
    fflush(stdout);
}

/* main's exit status. */
static inline int expect_finish(void)
{
    printf("1..%d\n", expect_cases);
    return expect_failed_cases != 0;
}

#endif
