/* Users' names as valid UTF-8 without control characters. */
#ifndef WTIME_ESCAPE_INCLUDED
#define WTIME_ESCAPE_INCLUDED

#include <stdio.h>

/* The name stays on its line, and cannot steer a terminal. The second adds the quotes. */
void wtimep_put_text(FILE *file, const char *name);
void wtimep_put_json_string(FILE *file, const char *name);

/* What gets an escape: control characters alone, backslashes too, or double quotes as well. */
enum escaping { ESCAPE_CONTROLS, ESCAPE_TEXT, ESCAPE_JSON };

/* Writes as much of `*name` as fits before `end`, and moves `*name` past that. Returns the end of
 * the text, which has no NUL. With less room than this it does nothing. */
enum { MIN_ESCAPE_ROOM = sizeof "\\ufffd" };
char *wtimep_escape(char *text, const char *end, const char **name, enum escaping escaping);

#endif
