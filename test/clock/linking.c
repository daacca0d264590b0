/* A program with its own wtime(), as the NAS benchmarks have. Given a library, it opens and closes
 * that; built with LINKED, it uses the one it was linked to, from before main on. */
#define WTIME_H
#define WTIME_NO_SHORT_NAMES
#include <dlfcn.h>
#include <stdio.h>
#include <wtime.h>

void wtime(double *seconds)
{
    *seconds = -1;
}

int wtime_, wtick;

#ifdef LINKED
static double before_main;

__attribute__((constructor(101))) static void early(void)
{
    before_main = wtime_seconds();
}

int main(void)
{
    double own;

    wtime(&own);
    return own == -1 && before_main > 0 && wtime_seconds() >= before_main ? puts("linked") < 0 : 1;
}
#else
int main(int argc, char **argv)
{
    double latest = 0, first_wtick = 0;

    for (int i = 0; i < 20; i++) {
        void *library = dlopen(argv[argc - 1], RTLD_NOW);
        double (*seconds)(void) = library ? dlsym(library, "wtime_seconds") : NULL;
        double (*resolution)(void) = library ? dlsym(library, "wtime_resolution") : NULL;

        if (!seconds || !resolution || (i > 0 && resolution() != first_wtick))
            return 1;
        first_wtick = resolution();
        for (int read = 0; read < 20000; read++) {
            const double now = seconds();

            if (now < latest)
                return 1;
            latest = now;
        }
        dlclose(library);
    }
    return puts("reopened") < 0;
}
#endif
