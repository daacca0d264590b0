/* The names of reports and traces. All inline, so that libwtime-mpi can share it. */
#ifndef WTIME_FILENAME_INCLUDED
#define WTIME_FILENAME_INCLUDED

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static inline bool filename_is_json(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && strcasecmp(extension, ".json") == 0;
}

/* The rank that the launcher gave this process, or 0. */
static inline int launcher_rank(void)
{
    /* Slurm's is last: under an mpiexec in a Slurm job, it numbers the daemons. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID",
                                            "PMIX_RANK", "SLURM_PROCID"};

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);

        if (value && *value)
            return (int)strtol(value, NULL, 10);
    }
    return 0;
}

/* Does `pattern` hold the placeholder %`letter`? */
static inline bool filename_has(const char *pattern, char letter)
{
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (pattern[1] == letter)
            return true;
    return false;
}

/* Replaces %p, %r and %%. The caller frees the result, which is NULL if memory ran out. */
static inline char *filename_expand(const char *pattern, int rank)
{
    const size_t growth = 6; /* two characters become at most an int's eleven */
    char *path = malloc(growth * strlen(pattern) + 1), *end = path;

    if (!path)
        return NULL;
    for (; *pattern; pattern++) {
        if (*pattern != '%' || !pattern[1] || !strchr("pr%", pattern[1]))
            *end++ = *pattern;
        else if (*++pattern == '%')
            *end++ = '%';
        else
            end += sprintf(end, "%d", *pattern == 'p' ? (int)getpid() : rank);
    }
    *end = '\0';
    return path;
}

/* The first `length` bytes of `head`, then the other two. To be freed, and may be NULL. */
static inline char *filename_join(const char *head, size_t length, const char *middle,
                                  const char *tail)
{
    const size_t size = length + strlen(middle) + strlen(tail) + 1;
    char *path = malloc(size);

    if (path)
        snprintf(path, size, "%.*s%s%s", (int)length, head, middle, tail);
    return path;
}

#endif
