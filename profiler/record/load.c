/* Memory is taken a piece at a time, and each piece is checked before the next is read. So no
 * number in a file can make the reader take more than the file's sound part. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "calls.h"
#include "load.h"
#include "regions/summary.h"
#include "stored.h"

static const char CUT_SHORT[] = "it is cut short", DAMAGED[] = "it is damaged";

/* The clock's history maps no stamp beyond this, which is 73 years. */
static const int64_t MAX_STAMP_NS = INT64_C(1) << 61;

static bool is_stamp(int64_t ns)
{
    return ns > -MAX_STAMP_NS && ns < MAX_STAMP_NS;
}

static const char *read_bytes(FILE *file, void *bytes, size_t size)
{
    return fread(bytes, 1, size, file) == size ? NULL : ferror(file) ? strerror(errno) : CUT_SHORT;
}

static const char *read_header(FILE *file)
{
    struct stored_header header;
    const char *problem = read_bytes(file, &header, sizeof header);

    if (problem)
        return problem;
    if (memcmp(header.magic, RECORD_MAGIC, sizeof header.magic) != 0)
        return "it is not a record of wtime's";
    if (header.version == __builtin_bswap32(RECORD_VERSION))
        return "it was saved on a machine of the other byte order";
    if (header.version > RECORD_VERSION)
        return "it is of a later version, and needs a later wtime-report";
    return header.version == RECORD_VERSION && !header.unused ? NULL : DAMAGED;
}

static const char *read_pieces(struct record *record, FILE *file, bool wants_events)
{
    struct stored_piece piece = {0};

    for (uint64_t number = 0; piece.kind != BLOCK_END; number++) {
        const char *problem = read_bytes(file, &piece, sizeof piece);

        if (problem)
            return problem;
        if (piece.size > MAX_PIECE_BYTES || (!number && piece.kind != BLOCK_PROCESS))
            return DAMAGED;
        if (piece.kind != CONTINUED && !wtimep_record_add_block(record, piece.kind, 0))
            return strerror(ENOMEM);

        char *bytes = wtimep_record_extend_block(record, piece.size);
        struct block *block = (struct block *)&record->blocks[record->block_count - 1];

        if (!bytes)
            return strerror(ENOMEM);
        if ((problem = read_bytes(file, bytes, piece.size)))
            return problem;
        if (piece_checksum(number, piece, bytes) != piece.checksum)
            return DAMAGED;
        if (block->kind == BLOCK_EVENTS && !wants_events)
            block->size = 0;
    }
    return getc(file) == EOF ? NULL : DAMAGED;
}

static bool is_sound(const struct record *record)
{
    const struct record_process *process = record->blocks[0].bytes;
    const struct block *regions = record_find(record, BLOCK_REGIONS);

    return record->blocks[0].size == sizeof *process && process->rank >= 0 &&
           process->rank < process->ranks && is_stamp(process->saved_ns) &&
           is_stamp(process->origin_ns) && IS_TEXT(process->host) && IS_TEXT(process->job_id) &&
           IS_TEXT(process->partial) && IS_TEXT(process->command) &&
           (!regions || wtimep_summary_is_valid(regions->bytes, regions->size));
}

static const char *check(struct record *record)
{
    if (!is_sound(record))
        return DAMAGED;
    record->process = record->blocks[0].bytes;
    if (record->process->ranks > MAX_RECORD_RANKS)
        return "its job has more than 1,048,576 ranks";
    return wtimep_calls_check(record);
}

const char *wtimep_record_read(struct record *record, FILE *file, bool wants_events)
{
    const char *problem = read_header(file);

    *record = (struct record){0};
    problem = problem ? problem : read_pieces(record, file, wants_events);
    problem = problem ? problem : check(record);
    if (problem)
        wtimep_record_free(record);
    return problem;
}

const char *wtimep_record_load(struct record *record, const char *path, bool wants_events)
{
    struct stat status;

    *record = (struct record){0};
    /* To open a FIFO would wait for ever. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is not a regular file";

    FILE *file = fopen(path, "rbe");

    if (!file)
        return strerror(errno);

    const char *problem = wtimep_record_read(record, file, wants_events);

    fclose(file);
    if (!problem && !(record->path = strdup(path))) {
        wtimep_record_free(record);
        return strerror(ENOMEM);
    }
    return problem;
}

/* Returns false if the bytes end first. */
static bool read_numbers(const unsigned char **at, const unsigned char *end, uint64_t *numbers)
{
    for (int i = 0; i < EVENT_NUMBERS; i++) {
        unsigned char byte = 0x80;

        numbers[i] = 0;
        for (int shift = 0; byte & 0x80; shift += 7) {
            if (*at == end || shift >= 64)
                return false;
            byte = *(*at)++;
            numbers[i] |= (uint64_t)(byte & 0x7f) << shift;
        }
    }
    return true;
}

/* To be freed. NULL if memory ran out. */
static const char **index_names(const struct block *block, size_t *count)
{
    const char *text = block->bytes;

    *count = 0;
    for (size_t i = 0; i < block->size; i++)
        *count += !text[i];

    const char **names = calloc(*count + 1, sizeof *names);

    for (size_t i = 0; names && i < *count; i++, text += strlen(text) + 1)
        names[i] = text;
    return names;
}

int wtimep_record_walk_events(const struct record *record,
                              int (*visit)(const wtime_trace_event *event, void *context),
                              void *context)
{
    const struct block *events = record_find(record, BLOCK_EVENTS);
    const struct block *name_block = record_find(record, BLOCK_EVENT_NAMES);

    if (!events || !name_block)
        return events ? EINVAL : 0;

    size_t name_count;
    const char **names = index_names(name_block, &name_count);
    const unsigned char *at = events->bytes, *const end = at + events->size;
    uint64_t numbers[EVENT_NUMBERS], start_ns = 0;
    int result = names ? 0 : ENOMEM;

    while (!result && at < end) {
        if (!read_numbers(&at, end, numbers) || numbers[EVENT_PATH] >= name_count ||
            !is_stamp((int64_t)(start_ns += numbers[EVENT_GAP_NS])) ||
            numbers[EVENT_LENGTH_NS] >= (uint64_t)(MAX_STAMP_NS - (int64_t)start_ns)) {
            result = EINVAL;
            break;
        }

        const struct walked_event walked = {
            .event = {.name = names[numbers[EVENT_PATH]],
                      .thread = numbers[EVENT_THREAD],
                      .start = {(int64_t)start_ns},
                      .end = {(int64_t)(start_ns + numbers[EVENT_LENGTH_NS])},
                      .open = (int)(numbers[EVENT_STATE] % 2)},
            .polls = (uint32_t)(numbers[EVENT_STATE] / 2)};

        result = visit(&walked.event, context);
    }
    free(names);
    return result;
}
