/* Words in a setting, as people type them. Uses neither the heap nor the locale. */
#ifndef WTIME_SETTING_INCLUDED
#define WTIME_SETTING_INCLUDED

#include <stdbool.h>

#define SETTING_BLANKS " \t\r\n"

/* Is `text` one of `words`, in any letter case and with any blanks around it? The words are in
 * lower case, with one space between them. "" matches a blank text, and NULL counts as blank. */
bool wtimep_setting_is(const char *text, const char *words);

#endif
