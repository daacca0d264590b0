#include "private_config.h"

#include "regions/paths.h"
#include "regions/summary.h"
#include "save.h"

_Static_assert(offsetof(struct record_file, bytes) ==
                   offsetof(struct record_file, piece) + sizeof(struct stored_piece),
               "a piece's bytes must follow its header");

/* The bytes are the printer's copy, so no other thread changes them. */
static int write_piece(void *context, const char *bytes, size_t size)
{
    struct record_file *file = context;

    file->piece.size = (uint32_t)size;
    file->piece.checksum = piece_checksum(file->pieces++, file->piece, bytes);

    const int error = wtimep_drain_to_descriptor(&file->descriptor,
                                                 (char *)file + offsetof(struct record_file, piece),
                                                 sizeof file->piece + size);

    file->piece.kind = CONTINUED;
    return error;
}

static void put_block(struct record_sink *sink, enum block_kind kind, const void *bytes,
                      size_t size)
{
    struct record_file *file = (struct record_file *)sink;

    file->piece.kind = kind;
    wtimep_print_bytes(&file->printer, bytes, size);
    wtimep_printer_flush(&file->printer);
}

void wtimep_record_file_begin(struct record_file *file, int descriptor)
{
    struct stored_header header = {.version = RECORD_VERSION};

    memcpy(header.magic, RECORD_MAGIC, sizeof header.magic);
    file->sink.put = put_block;
    file->printer = printer_over(file->bytes, sizeof file->bytes, write_piece, file);
    file->descriptor = descriptor;
    file->pieces = 0;
    file->printer.error = wtimep_drain_to_descriptor(&descriptor, (char *)&header, sizeof header);
}

int wtimep_record_file_end(struct record_file *file)
{
    put_block(&file->sink, BLOCK_END, NULL, 0);
    return file->printer.error;
}

void wtimep_record_file_put_regions(struct record_file *file, int rank)
{
    file->piece.kind = BLOCK_REGIONS;
    wtimep_summary_flatten(NULL, rank, &file->printer);
    wtimep_printer_flush(&file->printer);
}

struct event_writer {
    struct printer *printer;
    int64_t last_start_ns;
    uint32_t path_count;
};

static int put_event(const wtime_trace_event *event, void *context)
{
    const struct walked_event *walked = (const struct walked_event *)event;
    struct event_writer *writer = context;
    const uint64_t numbers[EVENT_NUMBERS] = {
        [EVENT_PATH] = walked->path_number,
        [EVENT_THREAD] = event->thread,
        [EVENT_STATE] = 2 * (uint64_t)walked->polls + (event->open != 0),
        [EVENT_GAP_NS] = (uint64_t)event->start.ns - (uint64_t)writer->last_start_ns,
        [EVENT_LENGTH_NS] = (uint64_t)(event->end.ns - event->start.ns)};
    unsigned char *at = (unsigned char *)printer_room(writer->printer);

    for (int i = 0; i < EVENT_NUMBERS; i++) {
        uint64_t rest = numbers[i];

        for (; rest > 0x7f; rest >>= 7)
            *at++ = (unsigned char)(rest | 0x80);
        *at++ = (unsigned char)rest;
    }
    writer->printer->end = (char *)at;
    writer->last_start_ns = event->start.ns;
    if (walked->path_number >= writer->path_count)
        writer->path_count = walked->path_number + 1;
    return writer->printer->error;
}

void wtimep_record_file_put_trace(struct record_file *file)
{
    struct event_writer writer = {.printer = &file->printer};

    file->piece.kind = BLOCK_EVENTS;
    wtime_trace_walk(put_event, &writer);
    wtimep_printer_flush(&file->printer);
    file->piece.kind = BLOCK_EVENT_NAMES;
    for (uint32_t number = 0; number < writer.path_count; number++)
        wtimep_print_bytes(&file->printer, wtimep_paths_name(number),
                           strlen(wtimep_paths_name(number)) + 1);
    wtimep_printer_flush(&file->printer);
}
