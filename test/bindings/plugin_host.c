/* Loads each plug-in that is named, calls it from a thread, and unloads it before the thread ends.
 * Then it forks. Whatever the plug-in has registered with the C library must survive all that. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *use_plugin(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    double (*work)(void) = plugin ? (double (*)(void))dlsym(plugin, "plugin_work") : NULL;

    if (!work) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    printf("%s read %.6f\n", (char *)path, work());
    dlclose(plugin);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int status;

    for (int i = 1; i < argc; i++)
        if (pthread_create(&thread, NULL, use_plugin, argv[i]) || pthread_join(thread, NULL))
            return EXIT_FAILURE;
    if (fork() == 0)
        _exit(0);
    return wait(&status) < 0 || status != 0;
}
