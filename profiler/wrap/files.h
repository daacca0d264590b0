/* MPI-IO. See calls.h for the form of a row. */
#ifndef WTIME_WRAP_FILES_INCLUDED
#define WTIME_WRAP_FILES_INCLUDED

#include "communicators.h"

/* clang-format off */

#define THE_FILE wtimep_object_of(thread, OBJECT_FILE, (mpi_handle)file)

/* A rank that reads or writes by itself is working, and may be the cause of the others' waiting. */
#define ALONE(X, name, ...)                                                                        \
    X(name, NOTHING, wtimep_end_alone(thread, STATE_WORKING), WAITED, __VA_ARGS__)
#define TOGETHER(X, name, ...)                                                                     \
    X(name, NOTHING, wtimep_end_collective(thread, THE_FILE, NEEDS_ALL, NO_SIZE_CLASS), WAITED,    \
      __VA_ARGS__)
#define STARTS_TOGETHER(X, name, ...)                                                              \
    X(name, NOTHING, wtimep_end_icollective(thread, THE_FILE, NEEDS_ALL, request), NOTHING,        \
      __VA_ARGS__, request)

/* `way` is read or write. */
#define LARGE_TRANSFERS(X, way)                                                                    \
    ALONE(X, File_##way, file, buffer, count, type, status)                                        \
    ALONE(X, File_##way##_at, file, offset, buffer, count, type, status)                           \
    ALONE(X, File_##way##_shared, file, buffer, count, type, status)                               \
    STARTS(X, File_i##way, OP_NONE, file, buffer, count, type)                                     \
    STARTS(X, File_i##way##_at, OP_NONE, file, offset, buffer, count, type)                        \
    STARTS(X, File_i##way##_shared, OP_NONE, file, buffer, count, type)                            \
    TOGETHER(X, File_##way##_all, file, buffer, count, type, status)                               \
    TOGETHER(X, File_##way##_at_all, file, offset, buffer, count, type, status)                    \
    TOGETHER(X, File_##way##_ordered, file, buffer, count, type, status)                           \
    TOGETHER(X, File_##way##_all_begin, file, buffer, count, type)                                 \
    TOGETHER(X, File_##way##_at_all_begin, file, offset, buffer, count, type)                      \
    TOGETHER(X, File_##way##_ordered_begin, file, buffer, count, type)                             \
    STARTS_TOGETHER(X, File_i##way##_all, file, buffer, count, type)                               \
    STARTS_TOGETHER(X, File_i##way##_at_all, file, offset, buffer, count, type)

#define TRANSFER_ENDS(X, way)                                                                      \
    TOGETHER(X, File_##way##_all_end, file, buffer, status)                                        \
    TOGETHER(X, File_##way##_at_all_end, file, buffer, status)                                     \
    TOGETHER(X, File_##way##_ordered_end, file, buffer, status)

#define LARGE_FILE_CALLS(X) LARGE_TRANSFERS(X, read) LARGE_TRANSFERS(X, write)

#define FILE_CALLS(X)                                                                              \
    MAKES(X, File_open, OBJECT_FILE, comm, name, mode, info, made)                                 \
    FREES(X, File_close, OBJECT_FILE, NEEDS_ALL)                                                   \
    TRANSFER_ENDS(X, read)                                                                         \
    TRANSFER_ENDS(X, write)                                                                        \
    TOGETHER(X, File_set_size, file, offset)                                                       \
    TOGETHER(X, File_preallocate, file, offset)                                                    \
    TOGETHER(X, File_set_view, file, offset, type, type2, name, info)                              \
    TOGETHER(X, File_set_info, file, info)                                                         \
    TOGETHER(X, File_set_atomicity, file, mode)                                                    \
    TOGETHER(X, File_seek_shared, file, offset, mode)                                              \
    TOGETHER(X, File_sync, file)                                                                   \
    ALONE(X, File_delete, name, info)                                                              \
    ALONE(X, File_get_size, file, out)                                                             \
    ALONE(X, File_get_position_shared, file, out)

/* clang-format on */

#endif
