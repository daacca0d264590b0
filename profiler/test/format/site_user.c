/* Calls solve() of each plug-in that it is given, or else of the library that it is linked with,
 * and then MPI as the last statement of a parallel region. */
#include <dlfcn.h>
#include <unistd.h>

void barrier(void);
int solve(void);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        int (*run)(void);

        *(void **)&run = dlsym(plugin, "solve");
        if (i == argc - 1 && chdir("/") != 0)
            return 1;
        run();
        dlclose(plugin);
    }
    if (argc > 1)
        return 0;
    solve();
#pragma omp parallel num_threads(1)
    barrier();
    return 0;
}
