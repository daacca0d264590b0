/* The ABI table: every MPI constant and function that wtime uses, in a form that needs no mpi.h.
 *
 * libwtime-mpi fills the table from the mpi.h that it was compiled with (abi_header.c). The
 * libraries that wtime-run preloads fill it at run time, for whichever MPI the program has loaded
 * (abi_known.c). The functions are the PMPI_ ones, which keeps our messages out of a profile. */
#ifndef WTIME_ABI_INCLUDED
#define WTIME_ABI_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A handle is an int or a pointer, and either is passed in a register or a slot of this size. */
typedef intptr_t mpi_handle;

/* Where MPI stores a handle, of either size. */
typedef union {
    int narrow;
    mpi_handle wide;
} mpi_slot;

/* The columns are our name, the name in mpi.h, and the value under MPICH, Open MPI and the MPI 5
 * standard ABI. Open MPI's handles are the addresses of the objects named. */
/* clang-format off */
#define EACH_MPI_HANDLE(X)                                                                         \
    X(comm_world,    MPI_COMM_WORLD,    0x44000000, "ompi_mpi_comm_world",    0x101)               \
    X(comm_self,     MPI_COMM_SELF,     0x44000001, "ompi_mpi_comm_self",     0x102)               \
    X(comm_null,     MPI_COMM_NULL,     0x04000000, "ompi_mpi_comm_null",     0x100)               \
    X(request_null,  MPI_REQUEST_NULL,  0x2c000000, "ompi_request_null",      0x180)               \
    X(info_null,     MPI_INFO_NULL,     0x1c000000, "ompi_mpi_info_null",     0x130)               \
    X(errors_return, MPI_ERRORS_RETURN, 0x54000001, "ompi_mpi_errors_return", 0x143)               \
    X(byte,          MPI_BYTE,          0x4c00010d, "ompi_mpi_byte",          0x247)               \
    X(int64,         MPI_INT64_T,       0x4c00083a, "ompi_mpi_int64_t",       0x258)               \
    X(max,           MPI_MAX,           0x58000001, "ompi_mpi_op_max",        0x23)                \
    X(min,           MPI_MIN,           0x58000002, "ompi_mpi_op_min",        0x22)                \
    X(sum,           MPI_SUM,           0x58000003, "ompi_mpi_op_sum",        0x21)                \
    X(bor,           MPI_BOR,           0x58000008, "ompi_mpi_op_bor",        0x29)

/* These stand for pointers. */
#define EACH_MPI_ADDRESS(X)                                                                        \
    X(status_ignore,   MPI_STATUS_IGNORE,   1, 0, 0)                                                  \
    X(statuses_ignore, MPI_STATUSES_IGNORE, 1, 0, 0)                                               \
    X(in_place,        MPI_IN_PLACE,       -1, 1, 1)

#define EACH_MPI_INTEGER(X)                                                                        \
    X(undefined,        MPI_UNDEFINED,        -32766,     -32766, -32766)                          \
    X(comm_type_shared, MPI_COMM_TYPE_SHARED, 1,          0,      221)                             \
    X(any_source,       MPI_ANY_SOURCE,       -2,         -1,     -1)                              \
    X(unequal,          MPI_UNEQUAL,          3,          3,      204)                             \
    X(cart,             MPI_CART,             2,          1,      211)                             \
    X(graph,            MPI_GRAPH,            1,          2,      212)                             \
    X(dist_graph,       MPI_DIST_GRAPH,       3,          3,      213)                             \
    X(thread_multiple,  MPI_THREAD_MULTIPLE,  3,          3,      4096)                            \
    X(wtime_is_global,  MPI_WTIME_IS_GLOBAL,  0x64400007, 3,      504)                             \
    X(err_arg,          MPI_ERR_ARG,          12,         13,     13)                              \
    X(err_comm,         MPI_ERR_COMM,         5,          5,      5)                               \
    X(err_no_mem,       MPI_ERR_NO_MEM,       34,         39,     39)                              \
    X(err_truncate,     MPI_ERR_TRUNCATE,     14,         15,     15)                              \
    X(err_other,        MPI_ERR_OTHER,        15,         16,     16)

/* A `status` is status_ignore, or the address of MPI_STATUS_BYTES. */
#define EACH_MPI_FUNCTION(X)                                                                       \
    X(Initialized, int *flag)                                                                      \
    X(Finalized, int *flag)                                                                        \
    X(Query_thread, int *level)                                                                    \
    X(Get_library_version, char *text, int *length)                                                \
    X(Error_class, int error, int *error_class)                                                    \
    X(Error_string, int error, char *text, int *length)                                            \
    X(Type_size_x, mpi_handle type, int64_t *size)                                                 \
    X(Comm_rank, mpi_handle comm, int *rank)                                                       \
    X(Comm_size, mpi_handle comm, int *size)                                                       \
    X(Comm_test_inter, mpi_handle comm, int *flag)                                                 \
    X(Comm_compare, mpi_handle comm, mpi_handle other, int *result)                                \
    X(Comm_get_parent, mpi_slot *parent)                                                           \
    X(Comm_set_errhandler, mpi_handle comm, mpi_handle handler)                                    \
    X(Comm_create_keyval, mpi_copy_function *copy, mpi_delete_function *discard, int *key,         \
      void *context)                                                                               \
    X(Comm_get_attr, mpi_handle comm, int key, void *value, int *found)                            \
    X(Comm_set_attr, mpi_handle comm, int key, void *value)                                        \
    X(Comm_delete_attr, mpi_handle comm, int key)                                                  \
    X(Comm_group, mpi_handle comm, mpi_slot *group)                                                \
    X(Comm_remote_group, mpi_handle comm, mpi_slot *group)                                         \
    X(Group_translate_ranks, mpi_handle group, int count, const int *ranks, mpi_handle other,      \
      int *other_ranks)                                                                            \
    X(Group_size, mpi_handle group, int *size)                                                     \
    X(Group_free, mpi_slot *group)                                                                 \
    X(Topo_test, mpi_handle comm, int *topology)                                                   \
    X(Cartdim_get, mpi_handle comm, int *dimensions)                                               \
    X(Cart_shift, mpi_handle comm, int dimension, int step, int *source, int *target)              \
    X(Graph_neighbors_count, mpi_handle comm, int rank, int *count)                                \
    X(Graph_neighbors, mpi_handle comm, int rank, int count, int *ranks)                           \
    X(Dist_graph_neighbors_count, mpi_handle comm, int *in, int *out, int *is_weighted)            \
    X(Dist_graph_neighbors, mpi_handle comm, int in, int *sources, int *source_weights, int out,   \
      int *targets, int *target_weights)                                                           \
    X(Comm_idup, mpi_handle comm, mpi_slot *copy, mpi_slot *request)                               \
    X(Comm_split, mpi_handle comm, int colour, int key, mpi_slot *part)                            \
    X(Comm_split_type, mpi_handle comm, int type, int key, mpi_handle info, mpi_slot *part)        \
    X(Comm_free, mpi_slot *comm)                                                                   \
    X(Isend, const void *buffer, int count, mpi_handle type, int peer, int tag, mpi_handle comm,   \
      mpi_slot *request)                                                                           \
    X(Issend, const void *buffer, int count, mpi_handle type, int peer, int tag, mpi_handle comm,  \
      mpi_slot *request)                                                                           \
    X(Irecv, void *buffer, int count, mpi_handle type, int peer, int tag, mpi_handle comm,         \
      mpi_slot *request)                                                                           \
    X(Ibcast, void *buffer, int count, mpi_handle type, int root, mpi_handle comm,                 \
      mpi_slot *request)                                                                           \
    X(Allreduce, intptr_t in_place, void *buffer, int count, mpi_handle type, mpi_handle op,       \
      mpi_handle comm)                                                                             \
    X(Iallreduce, intptr_t in_place, void *buffer, int count, mpi_handle type, mpi_handle op,      \
      mpi_handle comm, mpi_slot *request)                                                          \
    X(Test, mpi_slot *request, int *done, intptr_t status)                                         \
    X(Wait, mpi_slot *request, intptr_t status)                                                    \
    X(Test_cancelled, intptr_t status, int *flag)                                                  \
    X(Cancel, mpi_slot *request)
/* clang-format on */

/* Room for an error string under any MPI. */
enum { MPI_TEXT_BYTES = 4096 };

/* Likewise for the description of the library, for which MPICH needs 8,192. */
enum { MPI_VERSION_BYTES = 65536 };

enum { MPI_STATUS_BYTES = 256 };

typedef void (*any_function)(void);
typedef int mpi_copy_function(mpi_handle comm, int key, void *context, void *value, void *copy,
                              int *is_copied);
typedef int mpi_delete_function(mpi_handle comm, int key, void *value, void *context);

#define DECLARE_WORD(name, ...) intptr_t name;
#define DECLARE_INTEGER(name, ...) int name;
#define DECLARE_FUNCTION(name, ...) int (*(name))(__VA_ARGS__);

struct mpi_abi {
    bool handles_are_ints;
    int fortran_key_offset; /* what Fortran's predefined attribute keys may add to C's */
    struct status_layout {
        size_t bytes, source_offset, tag_offset;
    } status;
    EACH_MPI_HANDLE(DECLARE_WORD)
    EACH_MPI_ADDRESS(DECLARE_WORD)
    EACH_MPI_INTEGER(DECLARE_INTEGER)
    EACH_MPI_FUNCTION(DECLARE_FUNCTION)
};

/* Each library has a table of its own, which it fills before its first MPI call. */
extern struct mpi_abi wtimep_mpi;

/* abi_header.c: these fill in the constants, and the functions, from mpi.h. */
void wtimep_abi_header_constants(struct mpi_abi *abi);
void wtimep_abi_header_functions(struct mpi_abi *abi);

/* abi_known.c: fills in the constants of the MPI library whose symbols `find` gives, and returns
 * the name of its ABI, or NULL if that is none of the three. `find` returns NULL for a symbol that
 * the library does not have. */
const char *wtimep_abi_known_constants(struct mpi_abi *abi, void *(*find)(const char *symbol));

/* A handle that came as an argument. The bits above an int may hold anything. */
static inline mpi_handle mpi_argument(mpi_handle word)
{
    return wtimep_mpi.handles_are_ints ? (int)word : word;
}

/* It reads no more than a handle, so `slot` may also be the address of a program's MPI_Comm. */
static inline mpi_handle mpi_load(const void *slot)
{
    return wtimep_mpi.handles_are_ints ? *(const int *)slot : *(const mpi_handle *)slot;
}

/* An element of a program's array of handles. */
static inline mpi_handle mpi_load_element(const void *array, int index)
{
    return wtimep_mpi.handles_are_ints ? ((const int *)array)[index]
                                       : ((const mpi_handle *)array)[index];
}

static inline mpi_slot mpi_store(mpi_handle handle)
{
    return wtimep_mpi.handles_are_ints ? (mpi_slot){.narrow = (int)handle}
                                       : (mpi_slot){.wide = handle};
}

/* MPI_COMM_NULL_COPY_FN, whose value depends on the ABI. */
static inline int mpi_copy_nothing(mpi_handle comm, int key, void *context, void *value, void *copy,
                                   int *is_copied)
{
    (void)comm, (void)key, (void)context, (void)value, (void)copy;
    *is_copied = 0;
    return 0;
}

/* MPI_SUCCESS is 0 under every MPI. */
static inline int first_error(int first, int second)
{
    return first ? first : second;
}

#endif
