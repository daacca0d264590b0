/* The findings in plain words, with which the text and the page open. */
#ifndef WTIME_ANSWER_INCLUDED
#define WTIME_ANSWER_INCLUDED

#include "label.h"

/* Paragraphs, each ended by a newline. Their number and length do not grow with the job. */
struct answer {
    char text[8192];
    size_t length;
};

/* Appends as printf would, as far as there is room. */
void wtimep_say(struct answer *answer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `answer` has to be zeroed. `lookup_note` is a sentence to end with, or NULL. */
void wtimep_answer(struct answer *answer, const struct findings *job, const char *lookup_note);

#endif
