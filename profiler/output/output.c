/* A file is written with no name where the system allows, so that not even SIGKILL leaves a part
 * of it behind. Elsewhere, and for the moment before it is renamed, it has a visible name. */
#include "private_config.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/warn.h"
#include "output.h"

/* The tasks of an array may run one after another, so none takes a file for an earlier run's. */
void wtimep_destination_claim(struct destination *destination, const char *setting,
                              int64_t began_ns)
{
    const struct file_version found = wtimep_file_version(destination->name.text);
    const bool is_array_task = wtimep_launcher_is_array_task();
    const bool is_of_this_run =
        began_ns < found.modified_ns && found.modified_ns <= wtimep_date_ns();

    wtimep_format(destination->setting, sizeof destination->setting, "%s", setting);
    if (is_array_task)
        wtimep_format(destination->tag, sizeof destination->tag, ".%s", wtimep_launcher_job_id());
    else
        wtimep_format(destination->tag, sizeof destination->tag, ".%d", (int)getpid());
    destination->attempts = 0;
    destination->version = is_array_task || is_of_this_run ? (struct file_version){0} : found;
}

struct writing {
    struct output *output;
    struct destination *destination;
    output_printer *print;
    void *context;
};

static int print_to(const struct writing *writing, int descriptor)
{
    struct printer printer = printer_over(writing->output->buffer, sizeof writing->output->buffer,
                                          wtimep_drain_to_descriptor, &descriptor);
    const int error = writing->print(&printer, writing->context);

    return error ? error : wtimep_printer_flush(&printer);
}

static int write_stream(void *context)
{
    const struct writing *writing = context;
    const char *path = writing->destination->name.text;
    const int standard = wtimep_file_standard_number(path);

    if (standard) {
        if (!writing->output->is_in_handler)
            wtimep_file_flush_standard(standard);
        return print_to(writing, *writing->destination->setting ? wtimep_stream_original(standard)
                                                                : standard);
    }

    const int descriptor = wtimep_file_open_stream(path);
    const int error = descriptor < 0 ? errno : print_to(writing, descriptor);

    if (descriptor >= 0)
        close(descriptor);
    return error;
}

/* Names the file `unnamed`, or creates one if that is -1. Returns its descriptor. */
static int make_temporary(struct output *output, int unnamed)
{
    const char *target = output->target.text;

    for (unsigned attempt = 0;; attempt++) {
        wtimep_filename_format(&output->temporary, "%.*swtime-%d-%u.part",
                               (int)wtimep_filename_folder_length(target), target, (int)getpid(),
                               attempt);

        const int descriptor = unnamed < 0 ? wtimep_file_create(output->temporary.text, target)
                                           : wtimep_file_name(unnamed, output->temporary.text);

        if (descriptor >= 0)
            return descriptor;
        *output->temporary.text = '\0';
        if (errno != EEXIST)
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

/* The directory of `path`, as a name. */
static const char *folder_of(struct filename *folder, const char *path)
{
    wtimep_filename_format(folder, "%.*s.", (int)wtimep_filename_folder_length(path), path);
    return folder->text;
}

static void find_target(struct filename *target, const struct destination *destination)
{
    char tag[sizeof destination->tag + 16];

    *target = destination->name;
    wtimep_file_follow_links(target);
    wtimep_format(tag, sizeof tag, destination->attempts > 1 ? "%s-%d" : "%s", destination->tag,
                  (int)destination->attempts - 1);
    if (destination->attempts)
        wtimep_filename_tag(target, tag);
}

/* Whichever launcher started them, processes that live at one time keep each other's files. */
static int give_name(struct output *output, struct destination *destination)
{
    const int64_t max_attempts = 100000, earlier_attempts = destination->attempts;
    /* Taken now, since someone else may replace the file as soon as it has its name. */
    const struct file_version written = wtimep_file_version(output->temporary.text);
    const struct file_version *expected = *destination->setting ? &destination->version : NULL;
    int error;

    while ((error = wtimep_file_replace(output->temporary.text, output->target.text, expected)) ==
               EEXIST &&
           expected && destination->attempts < max_attempts) {
        destination->attempts++;
        destination->version = (struct file_version){0};
        find_target(&output->target, destination);
    }
    if (error)
        return error;
    destination->version = written;
    if (destination->attempts > earlier_attempts)
        wtimep_warn("%s (%s) was written by someone else, so this one is %s; a name with %%j or "
                    "%%p avoids that",
                    destination->name.text, destination->setting, output->target.text);
    return 0;
}

static int write_file(void *context)
{
    const struct writing *writing = context;
    struct output *output = writing->output;

    find_target(&output->target, writing->destination);

    int error = check_target(output->target.text);

    if (error)
        return error;

    int descriptor = wtimep_file_create_unnamed(folder_of(&output->temporary, output->target.text),
                                                output->target.text);

    *output->temporary.text = '\0';
    if (descriptor < 0 && (descriptor = make_temporary(output, -1)) < 0)
        return errno;
    error = print_to(writing, descriptor);
    if (!error && !*output->temporary.text && make_temporary(output, descriptor) < 0)
        error = errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    error = error ? error : give_name(output, writing->destination);
    if (error && *output->temporary.text)
        unlink(output->temporary.text);
    return error;
}

int wtimep_output_write(struct output *output, struct destination *destination,
                        output_printer *print, void *context)
{
    struct writing writing = {output, destination, print, context};

    if (!is_wanted(destination))
        return ENOENT;
    return wtimep_without_write_signals(
        wtimep_file_is_stream(destination->name.text) ? write_stream : write_file, &writing);
}

int wtimep_output_write_report(struct output *output, struct destination *destination,
                               output_printer *print, void *context)
{
    const int error = wtimep_output_write(output, destination, print, context);

    if (!error)
        return 0;
    wtimep_output_warn(destination, error, "; here is the report");

    struct destination other = {.name = {"-"}, .setting = "stderr"};

    if (wtimep_output_write(output, &other, print, context) == EBADF) {
        wtimep_filename_format(&other.name, "wtime-report.txt");
        wtimep_destination_claim(&other, "stderr", 0);
        wtimep_output_write(output, &other, print, context);
    }
    return error;
}

const char *wtimep_error_text(int error)
{
    static const struct {
        int error;
        const char *text;
    } texts[] = {{EACCES, "permission denied"},
                 {EPERM, "operation not permitted"},
                 {ENOENT, "no such file or directory"},
                 {ENOTDIR, "not a directory"},
                 {EISDIR, "it is a directory"},
                 {ELOOP, "too many symbolic links"},
                 {ENAMETOOLONG, "the name is too long"},
                 {EROFS, "read-only file system"},
                 {ENOSPC, "no space left on the device"},
                 {EFBIG, "the file is too large"},
                 {EPIPE, "broken pipe"},
                 {ENXIO, "nobody reads it"},
                 {EBADF, "it has been closed"},
                 {EMFILE, "too many open files"},
#ifdef EDQUOT
                 {EDQUOT, "disk quota exceeded"},
#endif
                 {ENOMEM, "out of memory"}};

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i].error == error)
            return texts[i].text;
    return "input or output error";
}

void wtimep_output_warn(const struct destination *destination, int error, const char *consequence)
{
    wtimep_warn("cannot write %.1024s (%s): %s%s", destination->name.text, destination->setting,
                wtimep_error_text(error), consequence);
}

int wtimep_output_check(const struct destination *destination, bool is_trace, bool may_warn)
{
    struct filename target;

    if (wtimep_file_is_stream(destination->name.text))
        return 0;
    find_target(&target, destination);

    int error = check_target(target.text);

    target.text[wtimep_filename_folder_length(target.text)] = '\0';
    if (!error && access(*target.text ? target.text : ".", W_OK) != 0)
        error = errno;
    if (error && may_warn)
        wtimep_output_warn(destination, error,
                           is_trace ? "; unless that changes, the trace will be lost"
                                    : "; unless that changes, the report goes to stderr");
    return error;
}
