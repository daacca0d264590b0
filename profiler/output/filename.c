#include "private_config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "filename.h"

#ifdef _WIN32
static const char SEPARATORS[] = "/\\:";
#else
static const char SEPARATORS[] = "/";
#endif

void wtimep_filename_format(struct filename *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(name->text, sizeof name->text, format, arguments);
    va_end(arguments);
}

static void append(struct filename *name, const char *text, size_t max_length)
{
    const size_t used = strlen(name->text), room = sizeof name->text - 1 - used;
    size_t length = 0;

    for (; length < max_length && length < room && text[length]; length++)
        name->text[used + length] = text[length];
    name->text[used + length] = '\0';
}

void wtimep_filename_expand(struct filename *name, const char *pattern, int rank)
{
    static const char LETTERS[] = "rpjh%";
    const struct host_name host = wtimep_host_name();
    const char *job_id = wtimep_launcher_job_id();
    char rank_text[16], process[16];
    const char *const values[] = {rank_text, process, *job_id ? job_id : process, host.text, "%"};

    snprintf(rank_text, sizeof rank_text, "%d", rank);
    snprintf(process, sizeof process, "%d", (int)getpid());
    for (*name->text = '\0'; *pattern; pattern++) {
        const char *letter = *pattern == '%' && pattern[1] ? strchr(LETTERS, pattern[1]) : NULL;

        if (letter)
            append(name, values[letter - LETTERS], sizeof name->text);
        else
            append(name, pattern, 1);
        pattern += letter != NULL;
    }
}

bool wtimep_filename_has(const char *pattern, char letter)
{
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (pattern[1] == letter)
            return true;
    return false;
}

static bool is_absolute(const char *path)
{
    const bool has_drive = strchr(SEPARATORS, ':') && *path && path[1] == ':';

    return has_drive || strspn(path, SEPARATORS) > 0;
}

void wtimep_filename_anchor(struct filename *anchored, const char *pattern)
{
    struct filename folder;

    *anchored->text = '\0';
    if (strcmp(pattern, "-") != 0 && !is_absolute(pattern) &&
        getcwd(folder.text, sizeof folder.text)) {
        for (const char *at = folder.text; *at; at++)
            append(anchored, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
        append(anchored, "/", 1);
    }
    append(anchored, pattern, sizeof anchored->text);
}

size_t wtimep_filename_folder_length(const char *path)
{
    size_t length = strlen(path);

    while (length && !strchr(SEPARATORS, path[length - 1]))
        length--;
    return length;
}

void wtimep_filename_tag(struct filename *name, const char *tag)
{
    char *file = name->text + wtimep_filename_folder_length(name->text), *dot = strrchr(file, '.');
    const size_t length = strlen(tag);

    if (!dot || dot == file || strlen(name->text) + length >= sizeof name->text) {
        append(name, tag, length);
        return;
    }
    memmove(dot + length, dot, strlen(dot) + 1);
    memcpy(dot, tag, length); /* NOLINT(bugprone-not-null-terminated-result): it is inserted */
}

void wtimep_filename_quote(struct filename *quoted, const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    const char *quote = path[strspn(path, PLAIN)] ? "'" : "";

    wtimep_filename_format(quoted, "%s", quote);
    for (; *path; path++)
        append(quoted, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    append(quoted, quote, 1);
}

bool wtimep_filename_is_json(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && wtimep_setting_is(extension, ".json");
}
