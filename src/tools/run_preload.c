#include "private_config.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run.h"
#include "run_preload.h"

extern char **environ;

static const char *const NAMES[LIBRARIES] = {"libwtime-preload.so.1", "libwtime-global.so"};

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        refuse("out of memory");
    va_end(arguments);
    return text;
}

/* These two free their first argument. */
static char *append(char *text, const char *separator, const char *more)
{
    char *longer = text_of("%s%s%s", text, *text ? separator : "", more);

    free(text);
    return longer;
}

static char *existing(char *folder, const char *name)
{
    char *path = append(folder, "/", name), *found = realpath(path, NULL);

    free(path);
    return found;
}

/* The folder that is to `home` as LIBDIR is to BINDIR. */
static char *library_folder_beside(const char *home)
{
    const char *from = BINDIR "/", *to = LIBDIR "/";
    char *folder = text_of("%s", home);
    size_t common = 0;

    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            common = i + 1;
    for (from += common; *from; from++)
        if (*from != '/' && from[1] == '/')
            folder = append(folder, "/", "..");
    return append(folder, "/", to + common);
}

/* An installation that has been copied prefers its own libraries to those of the original. */
static char *find_library(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    const char *home = self ? dirname(self) : BINDIR;
    char *found = existing(text_of("%s/.libs", home), name); /* in the build tree */

    if (!found)
        found = existing(library_folder_beside(home), name);
    if (!found)
        found = existing(text_of("%s", LIBDIR), name);
    if (!found)
        refuse("cannot find %s beside %s, or in %s", name, home, LIBDIR);
    free(self);
    return found;
}

char *find_tool(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *path = text_of("%s/%s", self ? dirname(self) : BINDIR, name);

    free(self);
    return path;
}

/* Which of our libraries `path` is, whatever version follows its name; LIBRARIES if it is none. */
static enum library library_at(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    enum library library = 0;

    while (library < LIBRARIES &&
           strncmp(name, NAMES[library], strcspn(NAMES[library], ".") + strlen(".so")) != 0)
        library++;
    return library;
}

/* A launcher may add a second LD_PRELOAD to the environment, as EZTrace's does. The dynamic linker
 * then takes the last, where getenv() and setenv() take the first. */
static char *take_preloads(void)
{
    static const char name[] = "LD_PRELOAD=";
    const char *last = "";

    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, name, strlen(name)) == 0)
            last = *entry + strlen(name);

    char *list = text_of("%s", last);

    unsetenv("LD_PRELOAD");
    return list;
}

/* LD_PRELOAD without our libraries, since one would hide another's MPI_Wtime. `*library` becomes
 * the most capable of them. */
static char *other_preloads(enum library *library)
{
    char *list = take_preloads(), *others = text_of("%s", "");

    for (const char *path = strtok(list, " :"); path; path = strtok(NULL, " :")) {
        const enum library found = library_at(path);

        if (found == LIBRARIES)
            others = append(others, ":", path);
        else if (found > *library)
            *library = found;
    }
    free(list);
    return others;
}

/* AddressSanitizer refuses to start behind a preloaded library, which might replace malloc. Ours
 * replace nothing that it needs. The user's own options come later, and so they win. */
static void let_sanitized_programs_start(void)
{
    const char *theirs = getenv("ASAN_OPTIONS");
    char *options =
        text_of("verify_asan_link_order=0%s%s", theirs ? ":" : "", theirs ? theirs : "");

    setenv("ASAN_OPTIONS", options, 1);
    free(options);
}

/* Ours goes last: a profiler that the user preloaded wraps MPI_Wtime and calls our PMPI_Wtime,
 * and a sanitizer's runtime has to stay first. */
void preload(enum library library)
{
    char *list = other_preloads(&library), *path = find_library(NAMES[library]);

    if (strpbrk(path, " :"))
        refuse("LD_PRELOAD cannot hold a path with a space or a colon: %s", path);
    list = append(list, ":", path);
    setenv("LD_PRELOAD", list, 1);
    let_sanitized_programs_start();
    free(list);
    free(path);
}
