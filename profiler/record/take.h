/* This process's own record. */
#ifndef WTIME_RECORD_TAKE_INCLUDED
#define WTIME_RECORD_TAKE_INCLUDED

#include "record.h"

/* Puts the blocks of the MPI calls. */
typedef void record_source(struct record_sink *sink, int64_t saved_ns, void *context);

/* Once, when the run starts: notes what BLOCK_PROCESS is to say. */
void wtimep_record_describe(int rank, int ranks, int64_t origin_ns);

/* BLOCK_PROCESS as of now. `partial` may be NULL. Safe in a signal handler. */
struct record_process wtimep_record_process(const char *partial);

/* Makes the record in memory: BLOCK_PROCESS, and then the blocks of `source`, which may be NULL.
 * Returns 0 or ENOMEM. Free the record in either case. */
int wtimep_record_take(struct record *record, record_source *source, void *context);

/* Adds bytes to a record in memory, as a new block or to the end of the last. Returns where the
 * caller is to put them, or NULL if memory ran out. */
void *wtimep_record_add_block(struct record *record, enum block_kind kind, size_t size);
void *wtimep_record_extend_block(struct record *record, size_t size);

/* Also for a record that was loaded, or is all zeros. */
void wtimep_record_free(struct record *record);

#endif
