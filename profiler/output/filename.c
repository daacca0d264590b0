#include "private_config.h"

#include <unistd.h>

#include "base/escape.h"
#include "base/launcher.h"
#include "base/settings.h"
#include "filename.h"

#ifdef _WIN32
static const char SEPARATORS[] = "/\\:";
#else
static const char SEPARATORS[] = "/";
#endif

void wtimep_filename_expand(struct filename *name, const char *pattern, int rank)
{
    const char *job_id = wtimep_launcher_job_id();

    for (*name->text = '\0'; *pattern; pattern++) {
        const bool is_placeholder = *pattern == '%' && pattern[1] && strchr("rpjh%", pattern[1]);

        pattern += is_placeholder;
        if (!is_placeholder || *pattern == '%')
            wtimep_filename_append(name, "%.1s", pattern);
        else if (*pattern == 'h')
            wtimep_filename_append(name, "%s", wtimep_host_name());
        else if (*pattern == 'j' && *job_id)
            wtimep_filename_append(name, "%s", job_id);
        else
            wtimep_filename_append(name, "%d", *pattern == 'r' ? rank : (int)getpid());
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
            wtimep_filename_append(anchored, "%.1s%s", at, *at == '%' ? "%" : "");
        wtimep_filename_append(anchored, "/");
    }
    wtimep_filename_append(anchored, "%s", pattern);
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
        wtimep_filename_append(name, "%s", tag);
        return;
    }
    memmove(dot + length, dot, strlen(dot) + 1);
    memcpy(dot, tag, length); /* NOLINT(bugprone-not-null-terminated-result): it is inserted */
}

/* A byte that is no printable character is written as $'\033', which POSIX.1-2024 has. */
void wtimep_filename_add_quoted(struct filename *command, const char *path)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    const char *quote = path[strspn(path, PLAIN)] ? "'" : "";

    wtimep_filename_append(command, "%s", quote);
    while (*path) {
        const char *character = path;
        const int byte = (unsigned char)*path;
        char shown[MIN_ESCAPE_ROOM] = "";

        wtimep_escape(shown, shown + sizeof shown, &path, ESCAPE_CONTROLS);
        if (*shown != *character) {
            wtimep_filename_append(command, "'$'\\%d%d%d''", byte / 64, byte / 8 % 8, byte % 8);
            path = character + 1;
        } else if (*character == '\'') {
            wtimep_filename_append(command, "'\\''");
        } else {
            wtimep_filename_append(command, "%.*s", (int)(path - character), character);
        }
    }
    wtimep_filename_append(command, "%s", quote);
}

bool wtimep_filename_is_json(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && wtimep_setting_is(extension, ".json");
}
