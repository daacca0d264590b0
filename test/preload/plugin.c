/* Runs the main() of a shared library, which is loaded privately, as Python loads MPI. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*run)(int, char **) = NULL;

    if (library)
        *(void **)&run = dlsym(library, "main");
    return run ? run(argc - 1, argv + 1) : 1;
}
