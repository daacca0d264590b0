/* A library that calls MPI. With -DTOOL, a tool that wraps the call instead. */
#define _GNU_SOURCE
#include <dlfcn.h>

void barrier(void);
int solve(void);

static volatile int calls;

#ifdef TOOL
void barrier(void)
{
    void (*next)(void);

    *(void **)&next = dlsym(RTLD_NEXT, "barrier");
    next();
    calls++;
}
#else
__attribute__((noinline)) static int reduce(void)
{
    barrier();
    return calls;
}

int solve(void)
{
    return reduce() + calls;
}
#endif
