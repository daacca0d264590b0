#include "private_config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wtime.h>

#include "base/launcher.h"
#include "take.h"

static struct record_process self = {.ranks = 1};

/* Linux gives the arguments, each with its NUL. */
static void read_command(char *text, size_t size)
{
    FILE *file = fopen("/proc/self/cmdline", "re");

    if (!file)
        return;

    const size_t length = fread(text, 1, size - 1, file);

    fclose(file);
    for (size_t i = 0; i + 1 < length; i++)
        if (!text[i])
            text[i] = ' ';
}

void wtimep_record_describe(int rank, int ranks, int64_t origin_ns)
{
    self = (struct record_process){
        .rank = rank, .ranks = ranks, .date_s = time(NULL), .origin_ns = origin_ns};
    snprintf(self.host, sizeof self.host, "%s", wtimep_host_name());
    snprintf(self.job_id, sizeof self.job_id, "%s", wtimep_launcher_job_id());
    read_command(self.command, sizeof self.command);
}

struct record_process wtimep_record_process(const char *partial)
{
    struct record_process process = self;

    process.saved_ns = wtime_now().ns;
    strncpy(process.partial, partial ? partial : "", sizeof process.partial - 1);
    return process;
}

void *wtimep_record_extend_block(struct record *record, size_t size)
{
    struct block *last = (struct block *)&record->blocks[record->block_count - 1];
    const size_t total = last->size + size;
    char *bytes = realloc((void *)last->bytes, total ? total : 1);

    if (!bytes)
        return NULL;
    last->bytes = bytes;
    last->size = total;
    return bytes + total - size;
}

void *wtimep_record_add_block(struct record *record, enum block_kind kind, size_t size)
{
    const size_t count = record->block_count;
    struct block *blocks = (struct block *)record->blocks;

    /* The array doubles whenever its count is a power of two. */
    if (!(count & (count - 1)) && !(blocks = realloc(blocks, (2 * count + 1) * sizeof *blocks)))
        return NULL;
    blocks[record->block_count++] = (struct block){.kind = kind};
    record->blocks = blocks;
    return wtimep_record_extend_block(record, size);
}

struct memory_sink {
    struct record_sink sink;
    struct record *record;
    int error;
};

static void put_in_memory(struct record_sink *sink, enum block_kind kind, const void *bytes,
                          size_t size)
{
    struct memory_sink *memory = (struct memory_sink *)sink;
    void *copy = wtimep_record_add_block(memory->record, kind, size);

    if (!copy)
        memory->error = ENOMEM;
    else if (size)
        memcpy(copy, bytes, size);
}

int wtimep_record_take(struct record *record, record_source *source, void *context)
{
    const struct record_process process = wtimep_record_process(NULL);
    struct memory_sink memory = {{put_in_memory}, record, 0};

    *record = (struct record){.is_live = true};
    put_in_memory(&memory.sink, BLOCK_PROCESS, &process, sizeof process);
    if (source)
        source(&memory.sink, process.saved_ns, context);
    if (!memory.error)
        record->process = record->blocks[0].bytes;
    return memory.error;
}

void wtimep_record_free(struct record *record)
{
    for (size_t i = 0; i < record->block_count; i++)
        free((void *)record->blocks[i].bytes);
    free((void *)record->blocks);
    free(record->path);
    *record = (struct record){0};
}
