/* Settings, as people type them. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "expect.h"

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
    char *path = wtimep_setting_path(text);
    const bool is = path && strcmp(path, expected) == 0;

    free(path);
    return is;
}

static void paths_lose_only_their_outer_blanks(void)
{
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
    EXPECT(wtimep_setting_path_error(*text));
    EACH(text, "./json", "r.json", "~/json", "~r.txt", "off", "")
    EXPECT(!wtimep_setting_path_error(*text));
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
    RUN(paths_lose_only_their_outer_blanks);
    RUN(a_leading_tilde_is_the_home_directory);
    RUN(what_is_no_file_name_is_refused);
    RUN(the_origin_is_the_start_unless_it_is_the_boot);
    return expect_finish();
}
