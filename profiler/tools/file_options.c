#include "private_config.h"

#include "base/settings.h"
#include "file_options.h"
#include "output/typed_name.h"

static const char *add_file(struct job_files *files, int first, int limit, struct filename *name)
{
    for (int file = 0; file < JOB_FILES; file++) {
        const char *earlier = files->all[file].name.text;

        if (*earlier && file >= first && file < limit && strcmp(earlier, name->text) == 0)
            return NULL;
        if (*earlier && wtimep_file_is_same(earlier, name->text))
            return "two options both name the file; give each its own";
    }
    while (first < limit && is_wanted(&files->all[first]))
        first++;
    if (first == limit)
        return "a run has at most four reports and one trace";
    files->all[first].name = *name;
    return NULL;
}

const char *wtimep_read_file_option(struct job_files *files, bool is_trace, const char *value,
                                    const char *default_report)
{
    const int first = is_trace ? TRACE_FILE : 0, limit = is_trace ? JOB_FILES : MAX_REPORTS;
    struct filename name;

    if (wtimep_setting_is(value, ""))
        return is_trace ? "it needs a file's name after an '=', with no space: --trace=FILE"
                        : "it needs a file's name after an '=', with no space: --report=FILE";

    const char *problem =
        wtimep_name_read(&name, value, is_trace ? DEFAULT_TRACE_PATH : default_report);

    if (problem || (problem = wtimep_name_check_format(name.text, !is_trace)))
        return problem;
    if (*name.text)
        return add_file(files, first, limit, &name);
    for (int file = first; file < limit; file++)
        files->all[file].name = name;
    return NULL;
}
