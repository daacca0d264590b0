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

#ifdef CONSTRUCTOR
#include <pthread.h>

static void *work(void *unused)
{
    reduce();
    return unused;
}

/* It holds the loader's lock while another thread calls MPI. */
__attribute__((constructor)) static void load(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}
#endif
