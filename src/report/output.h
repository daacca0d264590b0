/* Writes a file whole or not at all. All inline, so that libwtime-mpi can share it.
 *
 *     struct output output;
 *     int error = output_open(&output, path);
 *     if (!error)
 *         error = output_close(&output, write_everything_to(output.file));
 *
 * Errors are errno values. A regular file is written under another name and then renamed; a
 * *stream* ("-" for stderr, a device, a FIFO, the program's own output) is written in place. */
#ifndef WTIME_OUTPUT_INCLUDED
#define WTIME_OUTPUT_INCLUDED

#include <errno.h>
#include <fcntl.h>

#include "filename.h"

#ifdef _WIN32
#include "output_windows.h"
#else
#include "output_posix.h"
#endif

struct output {
    FILE *file;
    char *target, *temporary; /* NULL for a stream */
    struct held_signals signals;
};

static inline bool output_is_stream(const char *path)
{
    return strcmp(path, "-") == 0 || file_is_stream(path);
}

/* A descriptor, or -1 and errno. */
static inline int output_open_temporary(struct output *output, const char *path)
{
    int descriptor;

    output->target = file_resolve(path);
    if (!output->target)
        return -1;
    /* A rename would ignore the file's protection. */
    if (access(output->target, W_OK) != 0 && errno != ENOENT)
        return -1;
    for (unsigned attempt = 0;; attempt++) {
        char name[48];

        snprintf(name, sizeof name, ".wtime-%d-%u.tmp", (int)getpid(), attempt);
        output->temporary =
            filename_join(output->target, file_folder_length(output->target), name, "");
        if (!output->temporary)
            return -1;
        descriptor = file_create(output->temporary, output->target);
        if (descriptor >= 0)
            return descriptor;

        const int error = errno;

        free(output->temporary);
        output->temporary = NULL;
        errno = error;
        if (error != EEXIST)
            return -1;
    }
}

/* Keeps the file only if `error` is 0 and every write worked. Returns the first error. */
static inline int output_close(struct output *output, int error)
{
    if (output->file) {
        if ((fflush(output->file) != 0 || ferror(output->file)) && !error)
            error = errno ? errno : EIO;
        if (fclose(output->file) != 0 && !error)
            error = errno;
    }
    if (output->temporary && !error)
        error = file_replace(output->temporary, output->target);
    if (output->temporary && error)
        remove(output->temporary);
    free(output->temporary);
    free(output->target);
    signals_release(&output->signals);
    return error;
}

static inline int output_open(struct output *output, const char *path)
{
    int descriptor;

    *output = (struct output){0};
    if (!*path)
        return ENOENT;
    signals_hold(&output->signals);
    if (strcmp(path, "-") == 0)
        descriptor = file_share(stderr);
    else if (file_is_stream(path))
        descriptor = file_open_stream(path);
    else
        descriptor = output_open_temporary(output, path);
    if (descriptor >= 0 && (output->file = fdopen(descriptor, "w")))
        return 0;

    const int error = errno;

    if (descriptor >= 0)
        close(descriptor);
    output_close(output, error);
    return error ? error : EIO;
}

#endif
