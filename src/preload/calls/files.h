/* MPI-IO. See calls.h for the form of a row. */
#ifndef WTIME_CALLS_FILES_INCLUDED
#define WTIME_CALLS_FILES_INCLUDED

/* clang-format off */

#define ON_FILE(X, name, ...) X(name, BLOCKING, TOGETHER(FILE, NEEDS_ALL), __VA_ARGS__)

#define OWN_ACCESSES(X, name, iname, ...)                                                          \
    X(name, BLOCKING, OWN_IO, __VA_ARGS__, status)                                                 \
    X(iname, LOCAL, OWN_REQUEST, __VA_ARGS__, request)

#define JOINT_ACCESSES(X, name, iname, ...)                                                        \
    ON_FILE(X, name, __VA_ARGS__, status)                                                          \
    ON_FILE(X, name##_begin, __VA_ARGS__)                                                          \
    X(iname, LOCAL, ITOGETHER(FILE), __VA_ARGS__, request)

#define LARGE_FILE_CALLS(X)                                                                        \
    OWN_ACCESSES(X, MPI_File_read, MPI_File_iread, file, buffer, count, type)                      \
    OWN_ACCESSES(X, MPI_File_read_at, MPI_File_iread_at, file, offset, buffer, count, type)        \
    OWN_ACCESSES(X, MPI_File_read_shared, MPI_File_iread_shared, file, buffer, count, type)        \
    JOINT_ACCESSES(X, MPI_File_read_all, MPI_File_iread_all, file, buffer, count, type)            \
    JOINT_ACCESSES(X, MPI_File_read_at_all, MPI_File_iread_at_all,                                 \
                   file, offset, buffer, count, type)                                              \
    ON_FILE(X, MPI_File_read_ordered, file, buffer, count, type, status)                           \
    ON_FILE(X, MPI_File_read_ordered_begin, file, buffer, count, type)                             \
    OWN_ACCESSES(X, MPI_File_write, MPI_File_iwrite, file, buffer, count, type)                    \
    OWN_ACCESSES(X, MPI_File_write_at, MPI_File_iwrite_at, file, offset, buffer, count, type)      \
    OWN_ACCESSES(X, MPI_File_write_shared, MPI_File_iwrite_shared, file, buffer, count, type)      \
    JOINT_ACCESSES(X, MPI_File_write_all, MPI_File_iwrite_all, file, buffer, count, type)          \
    JOINT_ACCESSES(X, MPI_File_write_at_all, MPI_File_iwrite_at_all,                               \
                   file, offset, buffer, count, type)                                              \
    ON_FILE(X, MPI_File_write_ordered, file, buffer, count, type, status)                          \
    ON_FILE(X, MPI_File_write_ordered_begin, file, buffer, count, type)

#define FILE_CALLS(X)                                                                              \
    X(MPI_File_open, BLOCKING, MAKE(FILE), comm, name, mode, info, made)                           \
    X(MPI_File_close, BLOCKING, FREE(FILE, NEEDS_ALL), made)                                       \
    ON_FILE(X, MPI_File_read_all_end, file, buffer, status)                                        \
    ON_FILE(X, MPI_File_read_at_all_end, file, buffer, status)                                     \
    ON_FILE(X, MPI_File_read_ordered_end, file, buffer, status)                                    \
    ON_FILE(X, MPI_File_write_all_end, file, buffer, status)                                       \
    ON_FILE(X, MPI_File_write_at_all_end, file, buffer, status)                                    \
    ON_FILE(X, MPI_File_write_ordered_end, file, buffer, status)                                   \
    ON_FILE(X, MPI_File_set_size, file, offset)                                                    \
    ON_FILE(X, MPI_File_preallocate, file, offset)                                                 \
    ON_FILE(X, MPI_File_set_view, file, offset, type, type2, name, info)                           \
    ON_FILE(X, MPI_File_set_info, file, info)                                                      \
    ON_FILE(X, MPI_File_set_atomicity, file, mode)                                                 \
    ON_FILE(X, MPI_File_seek_shared, file, offset, mode)                                           \
    ON_FILE(X, MPI_File_sync, file)                                                                \
    X(MPI_File_delete, BLOCKING, OWN_IO, name, info)                                               \
    X(MPI_File_get_size, BLOCKING, OWN_IO, file, out)                                              \
    X(MPI_File_get_position_shared, BLOCKING, OWN_IO, file, out)

/* clang-format on */

#endif
