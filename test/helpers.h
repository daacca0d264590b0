/* Threads and scratch files, on POSIX and Windows. */
#ifndef TEST_MEASURE_HELPERS_INCLUDED
#define TEST_MEASURE_HELPERS_INCLUDED

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>

static inline DWORD WINAPI call_work(void *work)
{
    (*(void (**)(void))work)();
    return 0;
}

/* Returns when the thread has ended. */
static inline void on_another_thread(void (*work)(void))
{
    HANDLE thread = CreateThread(NULL, 0, call_work, &work, 0, NULL);

    if (!thread)
        abort();
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
#else
#include <pthread.h>

static inline void *call_work(void *work)
{
    (*(void (**)(void))work)();
    return NULL;
}

static inline void on_another_thread(void (*work)(void))
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, call_work, &work) != 0)
        abort();
    pthread_join(thread, NULL);
}
#endif

/* In the current folder: Windows' tmpfile() wants the drive's root. */
static inline const char *scratch_name(const char *extension)
{
    static char name[64];

    snprintf(name, sizeof name, "measure-%d%s", (int)getpid(), extension);
    return name;
}

/* The file's text, until the next call. Removes the file. */
static inline const char *take_file(const char *name)
{
    static char text[1 << 20];
    FILE *file = fopen(name, "r");

    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    remove(name);
    return text;
}

#endif
