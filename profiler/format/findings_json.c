#include "private_config.h"

#include "base/escape.h"
#include "columns.h"
#include "findings.h"

enum { SHARE_DECIMALS = 6 };

static void put_value(FILE *file, const struct field *field)
{
    if (field->kind == AS_NAME ? !field->name : field->number < 0)
        fputs("null", file);
    else if (field->kind == AS_NAME)
        wtimep_put_json_string(file, field->name);
    else if (field->kind == AS_FLAG)
        fputs(field->number ? "true" : "false", file);
    else
        fputs(
            wtimep_label_decimal(field->number, field->kind == AS_SHARE ? SHARE_DECIMALS : 0).text,
            file);
}

/* Leaves out a place, and returns it if the row has one. */
static const struct field *put_plain_members(FILE *file, const struct row *row)
{
    const struct field *place = NULL;
    const char *separator = "";

    for (const struct field *field = row->fields; field->kind != AS_END; field++) {
        if (field->key && field->kind == AS_PLACE) {
            place = field;
        } else if (field->key) {
            fprintf(file, "%s\"%s\":", separator, field->key);
            put_value(file, field);
            separator = ",";
        }
    }
    return place;
}

static void put_place(FILE *file, const char *before, const struct site_finding *site)
{
    const struct row row = wtimep_place_row(site);

    fputs(before, file);
    put_plain_members(file, &row);
}

static void put_members(FILE *file, struct row row)
{
    const struct field *field = put_plain_members(file, &row);

    if (!field)
        return;
    put_place(file, ",", field->place);
    fprintf(file, ",\"%s\":", field->key);
    if (field->place->caller)
        put_place(file, "{", field->place->caller);
    fputs(field->place->caller ? "}" : "null", file);
}

/* This and the functions below add a member after others, and so begin with a comma. */
static void put_object(FILE *file, const char *key, struct row row)
{
    fprintf(file, ",\n\"%s\":{", key);
    put_members(file, row);
    putc('}', file);
}

static void put_array(FILE *file, const char *key, const struct findings *job, row_maker *make_row,
                      size_t first, size_t count)
{
    fprintf(file, ",\n\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n {" : "\n {", file);
        put_members(file, make_row(job, first + i));
        putc('}', file);
    }
    putc(']', file);
}

static void put_calls(FILE *file, const struct findings *job)
{
    size_t first_size = 0;

    fputs(",\n\"calls\":[", file);
    for (size_t i = 0; i < job->call_count; i++) {
        const struct call_finding *call = &job->calls[i];
        const int64_t mean_ns = call->ranks > 0 ? call->total_ns / call->ranks : 0;

        fputs(i ? ",\n {" : "\n {", file);
        put_members(file, wtimep_call_row(job, i));
        put_object(file, "rank_total",
                   (struct row){{
                       {"min_ns", NULL, AS_TIME, .number = call->min_ns},
                       {"mean_ns", NULL, AS_TIME, .number = mean_ns},
                       {"max_ns", NULL, AS_TIME, .number = call->max_ns},
                       {"min_rank", NULL, AS_NUMBER, .number = call->min_rank},
                       {"max_rank", NULL, AS_NUMBER, .number = call->max_rank},
                   }});
        if (call->size_count)
            put_array(file, "sizes", job, wtimep_size_row, first_size, call->size_count);
        first_size += call->size_count;
        putc('}', file);
    }
    putc(']', file);
}

static void put_open_calls(FILE *file, const struct findings *job)
{
    fputs(",\n\"open_calls\":[", file);
    for (size_t i = 0; i < job->open_call_count; i++) {
        const struct open_call *call = &job->open_calls[i];

        fputs(i ? ",\n {" : "\n {", file);
        put_members(file, wtimep_open_call_row(job, i));
        fputs(",\"waits_for\":[", file);
        for (int n = 0; n < call->awaited_count; n++) {
            fputs(n ? ",{" : "{", file);
            put_members(file,
                        (struct row){{{"rank", NULL, AS_NUMBER, .number = call->awaited[n].rank},
                                      {"tag", NULL, AS_NUMBER, .number = call->awaited[n].tag}}});
            putc('}', file);
        }
        fputs("]}", file);
    }
    putc(']', file);
}

/* The ranks that have a record, or the numbers of those that have none. */
static void put_ranks(FILE *file, const char *key, const struct findings *job, bool is_present)
{
    const char *separator = "";

    fprintf(file, ",\n\"%s\":[", key);
    for (int rank = 0; rank < job->ranks; rank++) {
        if (job->per_rank[rank].is_present != is_present)
            continue;
        if (is_present) {
            fprintf(file, "%s\n {", separator);
            put_members(file, wtimep_rank_row(job, (size_t)rank));
            putc('}', file);
        } else {
            fprintf(file, "%s%d", separator, rank);
        }
        separator = ",";
    }
    putc(']', file);
}

static int64_t share(double ratio)
{
    return ratio >= 0 && ratio < WHOLE_SHARE ? (int64_t)(ratio * WHOLE_SHARE + 0.5) : -1;
}

static const char *if_known(const char *name)
{
    return name && *name ? name : NULL;
}

static void put_totals(FILE *file, const struct findings *job)
{
    const struct label date = wtimep_label_date(job->date_s);

    put_members(file, (struct row){{
                          {"hosts", NULL, AS_NUMBER, .number = job->hosts},
                          {"wall_ns", NULL, AS_TIME, .number = job->wall_ns},
                          {"balanced_ns", NULL, AS_TIME, .number = job->balanced_ns},
                          {"clock_bound_ns", NULL, AS_TIME, .number = job->clock_bound_ns},
                          {"rank_time_ns", NULL, AS_TIME, .number = job->rank_time_ns},
                          {"mpi_ns", NULL, AS_TIME, .number = job->mpi_ns},
                          {"wait_ns", NULL, AS_TIME, .number = job->wait_ns},
                          {"wait_error_ns", NULL, AS_TIME, .number = job->error_ns},
                          {"caused_ns", NULL, AS_TIME, .number = job->caused_ns},
                          {"serialized_ns", NULL, AS_TIME, .number = job->serialized_ns},
                          {"transfer_ns", NULL, AS_TIME, .number = job->transfer_ns},
                          {"unsplit_ns", NULL, AS_TIME, .number = job->unsplit_ns},
                          {"peers_left_out", NULL, AS_NUMBER, .number = job->peers_left_out},
                      }});
    put_object(file, "efficiency",
               (struct row){{
                   {"load_balance", NULL, AS_SHARE, .number = share(job->load_balance)},
                   {"communication", NULL, AS_SHARE, .number = share(job->communication)},
                   {"parallel", NULL, AS_SHARE, .number = share(job->parallel)},
               }});
    put_object(file, "job",
               (struct row){{
                   {"command", NULL, AS_NAME, .name = if_known(job->command)},
                   {"date", NULL, AS_NAME, .name = if_known(date.text)},
                   {"id", NULL, AS_NAME, .name = if_known(job->job_id)},
                   {"mpi_library", NULL, AS_NAME, .name = if_known(job->library)},
               }});
}

void wtimep_findings_print_json(FILE *file, const struct findings *job)
{
    put_totals(file, job);
    put_array(file, "late_ranks", job, wtimep_late_row, 0,
              job->late_count < MAX_LATE_RANKS ? job->late_count : MAX_LATE_RANKS);
    put_calls(file, job);
    put_array(file, "sites", job, wtimep_site_row, 0, job->site_count);
    put_ranks(file, "per_rank", job, true);
    put_array(file, "slices", job, wtimep_slice_row, 0, job->slice_count);
    put_array(file, "peers", job, wtimep_peer_row, 0, job->peer_count);
    if (job->partial) {
        put_open_calls(file, job);
        put_ranks(file, "missing_ranks", job, false);
    }
    fputs(",\n", file);
}
