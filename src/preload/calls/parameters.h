/* In the tables of calls, a parameter's name gives its type. That is only as exact as passing the
 * value on needs: most pointers are `void *`, and a handle is as wide as the widest ABI's. */
#ifndef WTIME_WRAP_PARAMETERS_INCLUDED
#define WTIME_WRAP_PARAMETERS_INCLUDED

#include "mpi/abi.h"

/* The includer defines COUNT as int, or as int64_t for the large-count forms. */
#define TYPE_OF_count COUNT
#define TYPE_OF_count2 COUNT
#define TYPE_OF_count3 COUNT
#define TYPE_OF_counts const COUNT *
#define TYPE_OF_counts2 const COUNT *

#define TYPE_OF_comm mpi_handle
#define TYPE_OF_comm2 mpi_handle
#define TYPE_OF_group mpi_handle
#define TYPE_OF_group2 mpi_handle
#define TYPE_OF_handle mpi_handle
#define TYPE_OF_handler mpi_handle
#define TYPE_OF_info mpi_handle
#define TYPE_OF_op mpi_handle
#define TYPE_OF_type mpi_handle
#define TYPE_OF_type2 mpi_handle
#define TYPE_OF_type3 mpi_handle
#define TYPE_OF_window mpi_handle

#define TYPE_OF_offset int64_t
#define TYPE_OF_wide_count int64_t
#define TYPE_OF_address intptr_t
#define TYPE_OF_unit intptr_t

#define TYPE_OF_mode int
#define TYPE_OF_number int
#define TYPE_OF_number2 int
#define TYPE_OF_peer int
#define TYPE_OF_peer2 int
#define TYPE_OF_root int
#define TYPE_OF_tag int
#define TYPE_OF_tag2 int

#define TYPE_OF_buffer void *
#define TYPE_OF_file void *
#define TYPE_OF_flag void *
#define TYPE_OF_from void *
#define TYPE_OF_list void *
#define TYPE_OF_list2 void *
#define TYPE_OF_list3 void *
#define TYPE_OF_list4 void *
#define TYPE_OF_made void *
#define TYPE_OF_message void *
#define TYPE_OF_name void *
#define TYPE_OF_offsets void *
#define TYPE_OF_offsets2 void *
#define TYPE_OF_out void *
#define TYPE_OF_request void *
#define TYPE_OF_status void *
#define TYPE_OF_to void *
#define TYPE_OF_types void *
#define TYPE_OF_types2 void *

/* PARAMETERS(count, type) is `COUNT count, mpi_handle type`, for up to thirteen names. */
#define PARAMETERS(...)                                                                            \
    FOURTEENTH(__VA_ARGS__, TYPED_13, TYPED_12, TYPED_11, TYPED_10, TYPED_9, TYPED_8, TYPED_7,     \
               TYPED_6, TYPED_5, TYPED_4, TYPED_3, TYPED_2, TYPED_1, )                             \
    (__VA_ARGS__)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define TYPED_1(name) TYPE_OF_##name name
#define TYPED_2(name, ...) TYPED_1(name), TYPED_1(__VA_ARGS__)
#define TYPED_3(name, ...) TYPED_1(name), TYPED_2(__VA_ARGS__)
#define TYPED_4(name, ...) TYPED_1(name), TYPED_3(__VA_ARGS__)
#define TYPED_5(name, ...) TYPED_1(name), TYPED_4(__VA_ARGS__)
#define TYPED_6(name, ...) TYPED_1(name), TYPED_5(__VA_ARGS__)
#define TYPED_7(name, ...) TYPED_1(name), TYPED_6(__VA_ARGS__)
#define TYPED_8(name, ...) TYPED_1(name), TYPED_7(__VA_ARGS__)
#define TYPED_9(name, ...) TYPED_1(name), TYPED_8(__VA_ARGS__)
#define TYPED_10(name, ...) TYPED_1(name), TYPED_9(__VA_ARGS__)
#define TYPED_11(name, ...) TYPED_1(name), TYPED_10(__VA_ARGS__)
#define TYPED_12(name, ...) TYPED_1(name), TYPED_11(__VA_ARGS__)
#define TYPED_13(name, ...) TYPED_1(name), TYPED_12(__VA_ARGS__)

#endif
