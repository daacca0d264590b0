#include "private_config.h"

#include "gather.h"
#include "report/output.h"

/* A part travels in pieces, and an empty one ends it. */
enum { PIECE_BYTES = 16384, PIECE_TAG = 0 };

/* Synchronous, so that rank 0 is not flooded with the parts that it has not come to. */
static int send_piece(const wtime_mpi_clock *clock, const char *bytes, size_t size)
{
    const int error = wtimep_mpi_send(clock, 0, &size, sizeof size);

    return error ? error : wtimep_mpi_send(clock, 0, bytes, size);
}

static int send_spool(struct spool *spool)
{
    int error = fflush(spool->file) != 0 || ferror(spool->file) ? MPI_ERR_NO_MEM : MPI_SUCCESS;

    for (size_t sent = 0; sent < spool->size && !error; sent += PIECE_BYTES) {
        const size_t left = spool->size - sent;

        error =
            send_piece(spool->clock, spool->bytes + sent, left < PIECE_BYTES ? left : PIECE_BYTES);
    }
    return first_error(error, fseek(spool->file, 0, SEEK_SET) == 0 ? MPI_SUCCESS : MPI_ERR_NO_MEM);
}

int wtimep_spool_drain(struct spool *spool)
{
    if (spool->clock->rank == 0 || ftell(spool->file) < 16L * PIECE_BYTES)
        return MPI_SUCCESS;
    return send_spool(spool);
}

static int send_part(const wtime_mpi_clock *clock, part_printer *print_part)
{
    struct spool spool = {.clock = clock};
    int error = MPI_ERR_NO_MEM;

    spool.file = open_memstream(&spool.bytes, &spool.size);
    if (spool.file) {
        error = print_part(&spool);
        error = error ? error : send_spool(&spool);
        fclose(spool.file);
        free(spool.bytes);
    }
    return first_error(error, send_piece(clock, "", 0));
}

int wtimep_mpi_fetch(const wtime_mpi_clock *clock, int rank, part_printer *print_part, FILE *sink)
{
    if (rank == 0)
        return sink ? print_part(&(struct spool){.clock = clock, .file = sink}) : MPI_SUCCESS;
    for (;;) {
        char piece[PIECE_BYTES];
        size_t size = 0;
        int error = wtimep_mpi_receive(clock, rank, &size, sizeof size);

        error = error ? error : wtimep_mpi_receive(clock, rank, piece, size);
        if (error || size == 0)
            return error;
        if (sink)
            fwrite(piece, 1, (size_t)size, sink);
    }
}

static int from_errno(int number)
{
    switch (number) {
    case 0:
        return MPI_SUCCESS;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EISDIR:
    case ENOTDIR:
    case ENAMETOOLONG:
        return MPI_ERR_BAD_FILE;
    default:
        return MPI_ERR_IO;
    }
}

/* Both sides agree three times: that the file is open, that it is complete, and that it is kept. */
static int write_document(const wtime_mpi_clock *clock, const char *path, document_printer *print)
{
    struct output output;
    const int not_opened = output_open(&output, path);
    int error = wtimep_mpi_agree(clock, from_errno(not_opened));

    if (not_opened)
        return error;
    if (error) {
        output_close(&output, ECANCELED);
        return error;
    }
    error = wtimep_mpi_agree(clock, print(clock, output.file, path));
    error = first_error(error, from_errno(output_close(&output, error ? ECANCELED : 0)));
    return wtimep_mpi_agree(clock, error);
}

static int contribute(const wtime_mpi_clock *clock, part_printer *print_part)
{
    const int error = wtimep_mpi_agree(clock, MPI_SUCCESS);

    if (error)
        return error;
    return wtimep_mpi_agree(clock, wtimep_mpi_agree(clock, send_part(clock, print_part)));
}

int wtimep_mpi_write(const wtime_mpi_clock *clock, const char *pattern,
                     document_printer *print_document, part_printer *print_part)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);
    if (clock->rank != 0)
        return contribute(clock, print_part);

    char *path = pattern ? filename_expand(pattern, 0) : NULL;
    const int error = path ? write_document(clock, path, print_document)
                           : wtimep_mpi_agree(clock, pattern ? MPI_ERR_NO_MEM : MPI_ERR_ARG);

    free(path);
    return error;
}
