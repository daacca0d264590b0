/* Matching the words of a setting, and what WTIME_TIMER asks for. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "setting.h"

/* Not strncasecmp, for which "I" is no capital of "i" in a Turkish locale. */
static inline bool starts_with_word(const char *text, const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]) != word[i])
            return false;
    return true;
}

bool wtimep_setting_is(const char *text, const char *words)
{
    text = text ? text + strspn(text, SETTING_BLANKS) : "";
    do {
        const size_t length = strcspn(words, " ");

        if (starts_with_word(text, words, length) &&
            !text[length + strspn(text + length, SETTING_BLANKS)])
            return true;
        words += length;
    } while (*words++);
    return false;
}

enum setting wtimep_setting(void)
{
    const char *value = getenv("WTIME_TIMER");

    if (wtimep_setting_is(value, "") || wtimep_setting_is(value, "auto"))
        return SETTING_AUTO;
    return wtimep_setting_is(value, "os") ? SETTING_OS : SETTING_UNKNOWN;
}
