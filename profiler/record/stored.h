/* A record as a file, and the folder that holds a job's records.
 *
 * A file is a struct stored_header and then *pieces*, each a struct stored_piece and its bytes. A
 * piece begins a block or continues the last one, so a block's size need not be known beforehand.
 * The last piece is an empty BLOCK_END. Numbers are in the machine's byte order. */
#ifndef WTIME_RECORD_STORED_INCLUDED
#define WTIME_RECORD_STORED_INCLUDED

#include <string.h>

#include "output/output.h"
#include "preload/requests.h"
#include "record.h"

/* The version rises with any change to a block's layout. A new kind of block needs no new version,
 * since a reader ignores it. */
enum { RECORD_VERSION = 1, MAX_PIECE_BYTES = 1 << 16, CONTINUED = 0 };
#define RECORD_MAGIC "wtimerec"

struct stored_header {
    char magic[8];
    uint32_t version, unused;
};

struct stored_piece {
    uint32_t kind; /* an enum block_kind, or CONTINUED */
    uint32_t size;
    uint64_t checksum;
};

/* `number` counts the file's pieces from 0. This finds damage, and is no defence against forgery.
 * Each step is reversible, so a change within one word always shows. Four sums run side by side,
 * which makes it about as fast as copying. */
static inline uint64_t piece_checksum(uint64_t number, struct stored_piece piece, const char *bytes)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t sums[4] = {number, piece.kind, piece.size, odd}, total = 0;

    for (size_t at = 0; at < piece.size; at += sizeof sums) {
        uint64_t words[4] = {0};

        if (piece.size - at >= sizeof words)
            memcpy(words, bytes + at, sizeof words);
        else
            memcpy(words, bytes + at, piece.size - at);
        for (int i = 0; i < 4; i++)
            sums[i] = ((sums[i] << 31 | sums[i] >> 33) ^ words[i]) * odd;
    }
    for (int i = 0; i < 4; i++)
        total = ((total << 31 | total >> 33) ^ sums[i]) * odd;
    return total;
}

/* An event of BLOCK_EVENTS is these numbers, each in 7-bit groups, the lowest first, with the top
 * bit set in all but the last. The gap is from the last event's start, or from 0, modulo 2^64. */
enum { EVENT_PATH, EVENT_THREAD, EVENT_STATE, EVENT_GAP_NS, EVENT_LENGTH_NS, EVENT_NUMBERS };
/* The state is twice the number of failed polls, plus 1 if the event is still open. */

/* Jobs may share a folder, so the names in it begin with that of the *run*: its date and time, such
 * as 20261231-235959-123456789. A rank's record is RUN.RANK.record. */
#define RECORD_SUFFIX ".record"
#define COPYING_SUFFIX ".part"  /* a copy that is being written */
#define SAVING_SUFFIX ".saving" /* a last record that is being written */
#define ENDED_SUFFIX ".ended"   /* an empty file, which says that the record is the last */

/* A rank that ends early saves its record, and then tries to create the file RUN.gathering. If it
 * can, it puts a struct merge_order there and starts `wtime-report --order=`. Either way it then
 * creates RUN.RANK.ended. The tool waits for the other ranks and for any earlier merge, renames the
 * order to RUN.merging, and only then lists the records. So a rank that finds RUN.gathering there
 * knows that its record will be merged. The order ends as RUN.merged, from which a later merge
 * learns which files it may replace. */
#define GATHERING_SUFFIX ".gathering"
#define MERGING_SUFFIX ".merging"
#define MERGED_SUFFIX ".merged"

/* No rank waits longer for a merge, so that a signal still ends a job whose merge was killed. */
enum { MAX_MERGE_WAIT_MS = 60000 };

/* Enough for a launcher to pass a signal on to all ranks. */
enum { SIGNAL_SPREADS_MS = 300 };

/* The time between two looks at the folder. Many ranks ask the file system less often. */
static inline int folder_nap_ms(int ranks)
{
    return ranks < 4000 ? 5 + ranks / 4 : 1000;
}

/* The reports that were asked for come first. KEPT_REPORT is the text in the records' folder, in
 * case the launcher no longer passes on a report that goes to a stream. */
enum { MAX_REPORTS = 4, KEPT_REPORT = MAX_REPORTS, TRACE_FILE, JOB_FILES };

struct job_files {
    struct destination all[JOB_FILES];
};

/* The variable in which wtime-run passes on that file's name. */
static inline const char *file_variable(int file)
{
    static const char *const variables[JOB_FILES] = {REPORT_VARIABLE,         REPORT_VARIABLE "2",
                                                     REPORT_VARIABLE "3",     REPORT_VARIABLE "4",
                                                     REPORT_VARIABLE "_KEPT", TRACE_VARIABLE};

    return variables[file];
}

static inline const char *file_option(int file)
{
    return file == TRACE_FILE ? "--trace" : "--report";
}

static inline bool wants_report(const struct job_files *files)
{
    bool wants = false;

    for (int file = 0; file < TRACE_FILE; file++)
        wants |= is_wanted(&files->all[file]);
    return wants;
}

static inline bool wants_any(const struct job_files *files)
{
    return wants_report(files) || is_wanted(&files->all[TRACE_FILE]);
}

struct merge_order {
    struct job_files files;
    char run[32];
    int32_t ranks;
    int32_t timeout_ms; /* for the other ranks, from the last sign that one is saving */
    int32_t only_rank;  /* for files whose names have %r; otherwise -1 */
};

#endif
