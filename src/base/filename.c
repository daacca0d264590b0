#include "private_config.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "filename.h"
#include "settings.h"

#ifdef _WIN32
static const char SEPARATORS[] = "/\\:";
#else
static const char SEPARATORS[] = "/";
#endif

bool wtimep_filename_is_json(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && wtimep_setting_is(extension, ".json");
}

bool wtimep_filename_has(const char *pattern, char letter)
{
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (pattern[1] == letter)
            return true;
    return false;
}

char *wtimep_filename_expand(const char *pattern, int rank)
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

char *wtimep_filename_join(const char *head, size_t length, const char *middle, const char *tail)
{
    const size_t size = length + strlen(middle) + strlen(tail) + 1;
    char *path = malloc(size);

    if (path)
        snprintf(path, size, "%.*s%s%s", (int)length, head, middle, tail);
    return path;
}

size_t wtimep_filename_folder_length(const char *path)
{
    size_t length = strlen(path);

    while (length && !strchr(SEPARATORS, path[length - 1]))
        length--;
    return length;
}

bool wtimep_filename_is_absolute(const char *path)
{
    const bool has_drive = strchr(SEPARATORS, ':') && *path && path[1] == ':';

    return has_drive || strspn(path, SEPARATORS) > 0;
}

char *wtimep_filename_tagged(const char *path, const char *tag)
{
    const char *name = path + wtimep_filename_folder_length(path), *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);

    return wtimep_filename_join(path, (size_t)(extension - path), tag, extension);
}
