#include "private_config.h"

#include "columns.h"

enum {
    UNKNOWN = -1,
    MINOR_PART = 200 /* a screen leaves out what has less than this part of the time in MPI */
};

static int64_t weight(const struct findings *job, int64_t ns)
{
    return ns < (job->mpi_ns - job->left_out_ns) / MINOR_PART ? UNKNOWN : ns;
}

static int64_t share(int64_t part, int64_t whole)
{
    return whole > 0 && part <= whole ? (int64_t)(WHOLE_SHARE * (double)part / (double)whole)
                                      : UNKNOWN;
}

static int64_t mean(int64_t total, int64_t count)
{
    return count > 0 ? total / count : UNKNOWN;
}

struct row wtimep_call_row(const struct findings *job, size_t index)
{
    const struct call_finding *call = &job->calls[index];
    const int64_t polls_ns = call->between_polls_ns;

    return (struct row){{
        {NULL, NULL, AS_WEIGHT, .number = weight(job, call->total_ns + polls_ns)},
        {"name", "function", AS_NAME, .name = call->name},
        {"count", "calls", AS_NUMBER, .number = call->count},
        {NULL, "time", AS_TIME, .number = call->total_ns + polls_ns},
        {"total_ns", NULL, AS_TIME, .number = call->total_ns},
        {polls_ns ? "between_polls_ns" : NULL, NULL, AS_TIME, .number = polls_ns},
        {NULL, "of MPI", AS_SHARE, .number = share(call->total_ns + polls_ns, job->mpi_ns)},
        {"wait_ns", "waiting", AS_TIME, .number = call->wait_ns},
        {"wait_error_ns", NULL, AS_TIME, .number = call->error_ns},
        {"last_rank", "for rank", AS_NUMBER, .number = call->last_rank},
        {"ranks", NULL, AS_NUMBER, .number = call->ranks},
    }};
}

size_t wtimep_size_count(const struct findings *job)
{
    size_t count = 0;

    for (size_t i = 0; i < job->call_count; i++)
        count += job->calls[i].size_count;
    return count;
}

struct row wtimep_size_row(const struct findings *job, size_t index)
{
    const struct call_finding *call = job->calls;

    for (; index >= call->size_count; call++)
        index -= call->size_count;

    const struct size_finding *size = &call->sizes[index];
    const int64_t split_count = size->has_few_samples ? 0 : size->count;
    const int64_t rest_ns = size->total_ns > size->wait_ns ? size->total_ns - size->wait_ns : 0;

    return (struct row){{
        {NULL, NULL, AS_WEIGHT,
         .number = size->has_few_samples ? UNKNOWN : weight(job, size->total_ns)},
        {NULL, "collective", AS_NAME, .name = call->name},
        {"max_bytes", "bytes up to", AS_NUMBER, .number = size->max_bytes},
        {"count", "calls", AS_NUMBER, .number = size->count},
        {"total_ns", NULL, AS_TIME, .number = size->total_ns},
        {"wait_ns", NULL, AS_TIME, .number = size->wait_ns},
        {NULL, "a call", AS_TIME, .number = mean(size->total_ns, size->count)},
        {NULL, "waiting", AS_TIME, .number = mean(size->wait_ns, split_count)},
        {NULL, "the rest", AS_TIME, .number = mean(rest_ns, split_count)},
        {"samples", NULL, AS_NUMBER, .number = size->samples},
        {"few_samples", NULL, AS_FLAG, .number = size->has_few_samples},
    }};
}

struct row wtimep_site_row(const struct findings *job, size_t index)
{
    const struct site_finding *site = &job->sites[index];

    return (struct row){{
        {NULL, NULL, AS_WEIGHT, .number = weight(job, site->wait_ns + site->caused_ns)},
        {"function", "call site", AS_NAME, .name = site->function},
        {"wait_ns", "waiting", AS_TIME, .number = site->wait_ns},
        {"caused_ns", "caused", AS_TIME, .number = site->caused_ns},
        {"called_from", "where", AS_PLACE, .place = site},
    }};
}

struct row wtimep_place_row(const struct site_finding *site)
{
    return (struct row){{
        {"symbol", NULL, AS_NAME, .name = site->symbol},
        {"file", NULL, AS_NAME, .name = site->file},
        {"line", NULL, AS_NUMBER, .number = site->line ? site->line : UNKNOWN},
        {"object", NULL, AS_NAME, .name = site->object},
        {"offset", NULL, AS_NUMBER, .number = site->object ? (int64_t)site->offset : UNKNOWN},
    }};
}

struct row wtimep_late_row(const struct findings *job, size_t index)
{
    static const char *const reasons[] = {
        [LATE_FOR_WORK] = "work",       [LATE_FOR_CPU] = "cpu",     [LATE_FOR_RANKS] = "ranks",
        [LATE_FOR_THREADS] = "threads", [LATE_FOR_SLEEP] = "sleep", [LATE_FOR_KERNEL] = "kernel",
        [LATE_FOR_UNKNOWN] = NULL};
    const struct late_finding *late = &job->late[index];

    return (struct row){{
        {"rank", "late rank", AS_NUMBER, .number = late->rank},
        {"host", "host", AS_NAME, .name = job->per_rank[late->rank].host},
        {"wait_ns", "caused", AS_TIME, .number = late->caused_ns},
        {"wait_error_ns", "+/-", AS_TIME, .number = late->error_ns},
        {"function", "waited for in", AS_NAME, .name = late->function},
        {"reason", "reason", AS_NAME, .name = reasons[late->reason]},
        {NULL, "computing until", AS_PLACE, .place = late->site},
    }};
}

struct row wtimep_rank_row(const struct findings *job, size_t index)
{
    const struct rank_finding *rank = &job->per_rank[index];

    return (struct row){{
        {"rank", "rank", AS_NUMBER, .number = (int64_t)index},
        {"host", "host", AS_NAME, .name = rank->host},
        {"cpus", "CPUs", AS_NAME, .name = rank->cpus},
        {"compute_ns", "computing", AS_TIME, .number = rank->compute_ns},
        {"mpi_ns", "in MPI", AS_TIME, .number = rank->mpi_ns},
        {"wait_ns", "waiting", AS_TIME, .number = rank->wait_ns},
        {"caused_ns", "caused", AS_TIME, .number = rank->caused_ns},
        {"cpu_ns", "CPU time", AS_TIME, .number = rank->cpu_ns},
        {rank->is_copy ? "copy_age_s" : NULL, NULL, AS_NUMBER, .number = rank->copy_age_s},
    }};
}

struct row wtimep_slice_row(const struct findings *job, size_t index)
{
    const struct slice_finding *slice = &job->slices[index];

    return (struct row){{
        {"start_ns", NULL, AS_TIME, .number = slice->start_ns},
        {"mpi_ns", NULL, AS_TIME, .number = slice->mpi_ns},
        {"wait_ns", NULL, AS_TIME, .number = slice->wait_ns},
        {"late_rank", NULL, AS_NUMBER, .number = slice->late_rank},
    }};
}

struct row wtimep_peer_row(const struct findings *job, size_t index)
{
    const struct peer_finding *peer = &job->peers[index];

    return (struct row){{
        {"from", "from", AS_NUMBER, .number = peer->from},
        {"to", "to", AS_NUMBER, .number = peer->to},
        {"messages", "messages", AS_NUMBER, .number = peer->messages},
        {"bytes", "bytes", AS_BYTES, .number = peer->bytes},
    }};
}

struct row wtimep_open_call_row(const struct findings *job, size_t index)
{
    static const struct site_finding unknown;
    const struct open_call *call = &job->open_calls[index];

    return (struct row){{
        {"rank", NULL, AS_NUMBER, .number = call->rank},
        {"function", NULL, AS_NAME, .name = call->function},
        {"for_ns", NULL, AS_TIME, .number = call->for_ns},
        {"peer", NULL, AS_NUMBER, .number = call->peer},
        {"tag", NULL, AS_NUMBER, .number = call->tag},
        {"polling", NULL, AS_FLAG, .number = call->is_polling},
        {"called_from", NULL, AS_PLACE, .place = call->site ? call->site : &unknown},
    }};
}

struct label wtimep_field_label(const struct field *field, int width)
{
    if (field->kind == AS_NAME)
        return wtimep_label_name(field->name ? field->name : "-", width);
    if (field->kind == AS_PLACE)
        return field->place ? wtimep_label_place(field->place, width) : wtimep_label("-");
    if (field->number < 0)
        return wtimep_label("-");
    switch (field->kind) {
    case AS_TIME:
        return wtimep_label_time(field->number);
    case AS_BYTES:
        return wtimep_label_bytes(field->number);
    case AS_SHARE:
        return wtimep_label_percent((double)field->number, WHOLE_SHARE);
    default:
        return wtimep_label_decimal(field->number, 0);
    }
}
