/* Settings, as people type them. */
#include "private_config.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "expect.h"
#include "output/typed_name.h"

#define EACH(text, ...)                                                                            \
    for (const char *const *text = (const char *[]){__VA_ARGS__, NULL}; *text; text++)

static void switches_are_read_in_any_case(void)
{
    EACH(text, "", " \t", "0", " 0", "off", "OFF\n", "No", "fAlSe")
    EXPECT(wtimep_setting_off(*text) && !wtimep_setting_on(*text));
    EACH(text, "1", " ON ", "yes", "True")
    EXPECT(wtimep_setting_on(*text) && !wtimep_setting_off(*text));
    EACH(text, "of", "offer", "0 off", "n o", "./0", "10")
    EXPECT(!wtimep_setting_off(*text) && !wtimep_setting_on(*text));
    EXPECT(wtimep_setting_off(NULL) && !wtimep_setting_is(NULL, "a b"));
}

static void counts_are_whole_and_unambiguous(void)
{
    uint64_t count = 0;

    EACH(text, "25000000", " 25,000,000 ", "+25000000", "2.5e7", ".25E+8")
    {
        count = 0;
        EXPECT(wtimep_setting_count(*text, &count) && count == 25000000);
    }
    EACH(text, "", "-5", "ten", "10M", "1,5", "0,500", "1.000", "0x10", "1e", "nan", "2.55e1", ".")
    EXPECT(!wtimep_setting_count(*text, &count) && count == 25000000);
    EACH(text, "1 000", "1_000", "1'000", ",500", "1,0000", "1,000,", "1-2", "+-1")
    EXPECT(!wtimep_setting_count(*text, &count) && count == 25000000);
    EXPECT(wtimep_setting_count("1e99", &count) && count == UINT64_MAX);
}

static void times_take_units(void)
{
    wtime_span span = {0};

    EACH(text, "90", "90s", " 90 S ", "1.5m", "1.5 MIN", ".025h", "90000ms", "9e7us")
    {
        span.ns = 0;
        EXPECT(wtimep_setting_time(*text, &span) && span.ns == INT64_C(90000000000));
    }
    EACH(text, "", "s", "-1", "1,5", "1,250", "90,000ms", "0x1p3", "1 s s", "1d", "inf", "1.2.3")
    EXPECT(!wtimep_setting_time(*text, &span));
}

static bool path_is(const char *text, const char *expected)
{
    struct filename name;

    return !wtimep_name_read(&name, text, "on") && strcmp(name.text, expected) == 0;
}

static void paths_lose_only_their_outer_blanks_and_quotes(void)
{
    EXPECT(path_is("\"q.json\"\r", "q.json") && path_is("'a b'", "a b") && path_is("'off'", ""));
    EXPECT(path_is("\"q'", "\"q'") && path_is("it's", "it's"));
    EXPECT(path_is(" My file.txt\n", "My file.txt") && path_is("./off", "./off"));
    EXPECT(path_is("STDERR", "-") && path_is("stdout", "/dev/stdout") && !path_is("Off", "Off"));
}

static void a_leading_tilde_is_the_home_directory(void)
{
    static char home[] = "HOME=/home/me";

    putenv(home);
    EXPECT(path_is(" ~/r.txt ", "/home/me/r.txt") && path_is("~", "/home/me"));
    EXPECT(path_is("~r.txt", "~r.txt") && path_is("./~/r", "./~/r"));
}

static void what_is_no_file_name_is_refused(void)
{
    EACH(text, "json", " JSON ", "html", "text", "~you/r.txt")
    EXPECT(wtimep_name_read(&(struct filename){""}, *text, "on"));
    EACH(text, "./json", "r.json", "~/json", "~r.txt", "off", "")
    EXPECT(!wtimep_name_read(&(struct filename){""}, *text, "on"));
}

static void name_that_promises_another_format_or_placeholder_is_noticed(void)
{
    EACH(text, "r.csv", "R.CSV", "t.json.gz", "r.pdf", "r.json,r.html")
    EXPECT(wtimep_name_check_format(*text, true));
    EACH(text, "r", "r.", "r.txt", "r.log", "run.7", "a.gz/r", "r.JSON", "1,2.json")
    EXPECT(!wtimep_name_check_format(*text, false));
    EXPECT(wtimep_name_check_format("p.html", false) && !wtimep_name_check_format("p.html", true));
    EXPECT(wtimep_name_check_placeholders("r-%A_%a") && wtimep_name_check_placeholders("%x.json"));
    EXPECT(!wtimep_name_check_placeholders("%j-%h-%p-%r-%%a-100%"));
}

#define EXPECT_SAME_TEXT(...)                                                                      \
    for (size_t size = 1; size < 80; size++) {                                                     \
        char ours[80], theirs[80];                                                                 \
                                                                                                   \
        snprintf(theirs, size, __VA_ARGS__);                                                       \
        EXPECT(wtimep_format(ours, size, __VA_ARGS__) == strlen(theirs) && !strcmp(ours, theirs)); \
    }

static void safe_format_agrees_with_snprintf(void)
{
    EXPECT_SAME_TEXT("%d %u %ld %zu 100%%", INT_MIN, UINT_MAX, -7L, (size_t)8)
    EXPECT_SAME_TEXT("%" PRId64 "|%10" PRIu64 "|%2d", INT64_MIN, UINT64_C(42), 123)
    EXPECT_SAME_TEXT("%s|%6s|%.2s|%*.*s|%*s|", "%s", "ab", "xyz", 5, 3, "abcd", 0, "")
    EXPECT_SAME_TEXT("%.3f %.0f %f %.1f", 0.0126, 2.7, -1.5, 1234.56)
}

static void the_origin_is_the_start_unless_it_is_the_boot(void)
{
    bool is_boot;

    EACH(text, "", "start", " Default")
    EXPECT(wtimep_setting_origin(*text, &is_boot) && !is_boot);
    EXPECT(wtimep_setting_origin("BOOT ", &is_boot) && is_boot);
    EXPECT(!wtimep_setting_origin("epoch", &is_boot) && !is_boot);
}

int main(void)
{
    RUN(switches_are_read_in_any_case);
    RUN(counts_are_whole_and_unambiguous);
    RUN(times_take_units);
    RUN(paths_lose_only_their_outer_blanks_and_quotes);
    RUN(name_that_promises_another_format_or_placeholder_is_noticed);
    RUN(safe_format_agrees_with_snprintf);
    RUN(a_leading_tilde_is_the_home_directory);
    RUN(what_is_no_file_name_is_refused);
    RUN(the_origin_is_the_start_unless_it_is_the_boot);
    return expect_finish();
}
