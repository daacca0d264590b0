/* Feeds bytes to the record reader and to all that stands behind it, for records.c and fuzz.c. */
#ifndef TEST_REPORT_READING_INCLUDED
#define TEST_REPORT_READING_INCLUDED

#include <stdlib.h>

#include "format/job.h"
#include "record/load.h"

/* More ranks would only make a try slow. */
enum { MAX_TRIED_RANKS = 64 };

static inline const char *read_from(struct record *record, char *bytes, size_t size)
{
    FILE *file = fmemopen(bytes, size, "r");
    const char *problem = file ? wtimep_record_read(record, file, true) : "it is empty";

    if (file)
        fclose(file);
    return problem;
}

/* Gives the first record in `bytes` the right checksums, so that a change gets past them. Returns
 * its size. */
static inline size_t repair(char *bytes, size_t size)
{
    struct stored_piece piece = {0};
    size_t at = sizeof(struct stored_header);

    for (uint64_t number = 0; piece.kind != BLOCK_END; number++) {
        if (at + sizeof piece > size)
            return size;
        memcpy(&piece, bytes + at, sizeof piece);
        if (piece.size > size - at - sizeof piece)
            return size;
        piece.checksum = piece_checksum(number, piece, bytes + at + sizeof piece);
        memcpy(bytes + at, &piece, sizeof piece);
        at += sizeof piece + piece.size;
    }
    return at;
}

/* Repairs the records that follow each other in `bytes`, and writes the report and the trace of
 * those that are sound and fit together. Returns their number, or -1 if the writing failed. */
static inline int repair_and_merge(char *bytes, size_t size, const char *report_path)
{
    static struct job_files files;
    struct record records[MAX_TRIED_RANKS + 1];
    int count = 0, error = 0;

    for (size_t at = 0, length; at < size; at += length) {
        struct record *record = &records[count];

        length = repair(bytes + at, size - at);
        if (read_from(record, bytes + at, length))
            continue;
        if (record->process->ranks <= MAX_TRIED_RANKS &&
            (!count || (record->process->ranks == record[-1].process->ranks &&
                        record->process->rank > record[-1].process->rank)))
            count++;
        else
            wtimep_record_free(record);
    }
    wtimep_filename_format(&files.all[0].name, "%s", report_path);
    wtimep_filename_format(&files.all[TRACE_FILE].name, "/dev/null");
    if (count)
        error = wtimep_job_write(&files, &wtimep_channel_alone, records, (size_t)count, 0, NULL);
    for (int i = 0; i < count; i++)
        wtimep_record_free(&records[i]);
    return error ? -1 : count;
}

#endif
