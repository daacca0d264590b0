/* Stands in for an MPI library: prints the object and the offset of each call, for made_up. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>

void barrier(void);

void barrier(void)
{
    char *call = (char *)__builtin_return_address(0) - 1;
    struct link_map *object;
    Dl_info info;

    if (dladdr1(call, &info, (void **)&object, RTLD_DL_LINKMAP))
        printf("%s %" PRIuPTR "\n", info.dli_fname, (uintptr_t)call - object->l_addr);
}
