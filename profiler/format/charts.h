/* The pictures of the page, as HTML with inline SVG. They hold no text of a user's. */
#ifndef WTIME_CHARTS_INCLUDED
#define WTIME_CHARTS_INCLUDED

#include <stdio.h>

#include "analysis/findings.h"

/* Ranks against time, and beside each row a bar of its whole run. */
void wtimep_chart_ranks(FILE *file, const struct findings *job);

/* The bytes from each rank to each other. */
void wtimep_chart_matrix(FILE *file, const struct findings *job);

#endif
