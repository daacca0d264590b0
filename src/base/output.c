/* A file is written with no name where the system allows, so that not even SIGKILL leaves a part
 * of it behind. Elsewhere, and for the moment before it is renamed, it has a visible name. */
#include "private_config.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "filename.h"
#include "output.h"

/* Enough that the reports of several ranks do not mix on stderr. */
enum { BUFFER_BYTES = 1 << 16 };

struct output {
    const char *path;
    struct file_version *version;
    output_printer *print;
    void *context;
    char *target;    /* NULL for a stream */
    char *temporary; /* NULL while the file has no name */
};

int wtimep_output_error(FILE *file)
{
    return !ferror(file) ? 0 : errno ? errno : EIO;
}

/* Names the file `unnamed`, or creates one if that is -1. Returns its descriptor. */
static int make_temporary(struct output *output, int unnamed)
{
    for (unsigned attempt = 0;; attempt++) {
        char name[48];

        snprintf(name, sizeof name, "wtime-%d-%u.part", (int)getpid(), attempt);

        char *path = wtimep_filename_join(output->target,
                                          wtimep_filename_folder_length(output->target), name, "");
        const int descriptor = !path         ? -1
                               : unnamed < 0 ? wtimep_file_create(path, output->target)
                                             : wtimep_file_name(unnamed, path);
        const int error = errno;

        if (descriptor >= 0) {
            output->temporary = path;
            return descriptor;
        }
        free(path);
        errno = error;
        if (error != EEXIST)
            return -1;
    }
}

/* A rename would ignore the file's protection. */
static int check_target(const char *target)
{
    struct stat status;

    if (access(target, W_OK) != 0)
        return errno == ENOENT ? 0 : errno;
    return stat(target, &status) == 0 && S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static int open_descriptor(struct output *output)
{
    if (wtimep_file_is_stream(output->path))
        return wtimep_file_open_stream(output->path);
    output->target = wtimep_file_resolve(output->path);
    if (!output->target)
        return -1;

    int error = check_target(output->target);

    if (!error && output->version &&
        file_is_foreign(wtimep_file_version(output->target), *output->version))
        error = EEXIST;
    errno = error;
    if (error)
        return -1;

    const int descriptor = wtimep_file_create_unnamed(output->target);

    return descriptor >= 0 ? descriptor : make_temporary(output, -1);
}

static int print_and_close(struct output *output, int descriptor)
{
    FILE *file = fdopen(descriptor, "w");
    int error = errno;

    if (!file) {
        close(descriptor);
        return error;
    }

    char *buffer = malloc(BUFFER_BYTES);

    if (buffer)
        setvbuf(file, buffer, _IOFBF, BUFFER_BYTES);
    error = output->print(file, output->context);
    fflush(file);
    error = error ? error : wtimep_output_error(file);
    if (!error && output->target && !output->temporary && make_temporary(output, descriptor) < 0)
        error = errno;
    if (fclose(file) != 0 && !error)
        error = errno;
    free(buffer);
    return error;
}

static int write_output(void *context)
{
    struct output *output = context;
    const int descriptor = open_descriptor(output);
    int error = descriptor < 0 ? errno : print_and_close(output, descriptor);

    if (output->temporary && !error) {
        /* Taken now, since someone else may replace the file as soon as it has its name. */
        const struct file_version written = wtimep_file_version(output->temporary);

        error = wtimep_file_replace(output->temporary, output->target, output->version);
        if (output->version && !error)
            *output->version = written;
    }
    if (output->temporary && error)
        remove(output->temporary);
    free(output->temporary);
    free(output->target);
    return error;
}

int wtimep_output_update(const char *path, struct file_version *version, output_printer *print,
                         void *context)
{
    struct output output = {.path = path, .version = version, .print = print, .context = context};

    return *path ? wtimep_file_without_signals(write_output, &output) : ENOENT;
}

int wtimep_output_write(const char *path, output_printer *print, void *context)
{
    return wtimep_output_update(path, NULL, print, context);
}

int wtimep_output_check(const char *path)
{
    if (wtimep_file_is_stream(path))
        return 0;

    char *target = wtimep_file_resolve(path);
    int error = target ? check_target(target) : errno;

    if (target && !error) {
        target[wtimep_filename_folder_length(target)] = '\0';
        error = access(target, W_OK) == 0 ? 0 : errno;
    }
    free(target);
    return error;
}

bool wtimep_output_is_same_file(const char *path, const char *other)
{
    if (wtimep_file_is_stream(path))
        return false;

    char *first = wtimep_file_resolve(path), *second = wtimep_file_resolve(other);
    const bool is_same = first && second ? strcmp(first, second) == 0 : strcmp(path, other) == 0;

    free(first);
    free(second);
    return is_same;
}

static int write_line(void *line)
{
    const int descriptor = wtimep_file_open_stream("-");

    if (descriptor < 0)
        return errno;

    const int error = write(descriptor, line, (unsigned)strlen(line)) < 0 ? errno : 0;

    close(descriptor);
    return error;
}

void wtimep_warn(const char *format, ...)
{
    char line[2048] = "wtime: ";
    size_t length = strlen(line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(line);
    memcpy(line + length, "\n", 2);
    wtimep_file_without_signals(write_line, line);
}
