/* Saves the records of a simulated job, for records.c and the benchmark. */
#ifndef TEST_REPORT_SAVING_INCLUDED
#define TEST_REPORT_SAVING_INCLUDED

#include "analysis/job.h"
#include "record/save.h"

/* A ring in which rank 1 is slow, and each rank has up to 13 neighbours on either side. */
static inline struct sim simulate(int ranks, int steps, int reach)
{
    struct sim sim = sim_start(ranks);

    for (int step = 0; step < steps; step++) {
        for (int rank = 0; rank < ranks; rank++)
            sim.ranks[rank]->now_ns += rank == 1 ? 2 * MS : MS;
        sim_halo(&sim, (const int[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, reach);
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }
    sim_save(&sim);
    return sim;
}

/* This process's regions and trace stand in for the rank's. */
static inline int save_to(int descriptor, const struct record *record)
{
    static struct record_file file;

    wtimep_record_file_begin(&file, descriptor);
    for (size_t i = 0; i < record->block_count; i++)
        file.sink.put(&file.sink, record->blocks[i].kind, record->blocks[i].bytes,
                      record->blocks[i].size);
    wtimep_record_file_put_regions(&file, record->process->rank);
    wtimep_record_file_put_trace(&file);
    return wtimep_record_file_end(&file);
}

#endif
