/* Saving this process's record. It allocates nothing, so a signal handler may do it. */
#ifndef WTIME_RECORD_SAVE_INCLUDED
#define WTIME_RECORD_SAVE_INCLUDED

#include "stored.h"
#include "take.h"

/* A sink that writes to a file. It is too large for a small stack, and must not move. */
struct record_file {
    struct record_sink sink;
    struct printer printer;
    int descriptor;
    uint64_t pieces;
    struct stored_piece piece; /* the next one; its bytes follow it, so that one write does both */
    char bytes[MAX_PIECE_BYTES];
};

/* These two go around the blocks. The second returns 0, or the first errno value. */
void wtimep_record_file_begin(struct record_file *file, int descriptor);
int wtimep_record_file_end(struct record_file *file);

/* Put this process's regions, and its trace. */
void wtimep_record_file_put_regions(struct record_file *file, int rank);
void wtimep_record_file_put_trace(struct record_file *file);

#endif
