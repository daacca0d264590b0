#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

#include "file.h"

struct file_version wtimep_file_version(const char *path)
{
    const int64_t ticks_before_1970 = INT64_C(116444736000000000), tick_ns = 100;
    WIN32_FILE_ATTRIBUTE_DATA data;

    if (!GetFileAttributesExA(path, GetFileExInfoStandard, &data))
        return (struct file_version){0};

    const FILETIME time = data.ftLastWriteTime;
    const int64_t ticks = (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;

    return (struct file_version){.size = data.nFileSizeLow,
                                 .modified_ns = (ticks - ticks_before_1970) * tick_ns};
}

/* The full names of devices and pipes, such as NUL and CON, start with \\.\ */
bool wtimep_file_is_stream(const char *path)
{
    char full[MAX_PATH] = "";

    GetFullPathNameA(path, sizeof full, full, NULL);
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
           strncmp(full, "\\\\.\\", 4) == 0;
}

int wtimep_file_open_stream(const char *path)
{
    FILE *standard = strcmp(path, "-") == 0             ? stderr
                     : strcmp(path, "/dev/stdout") == 0 ? stdout
                                                        : NULL;

    if (!standard)
        return _open(path, _O_WRONLY | _O_NOINHERIT);
    fflush(standard);
    return _dup(_fileno(standard));
}

char *wtimep_file_resolve(const char *path)
{
    return _fullpath(NULL, path, 0);
}

int wtimep_file_create_unnamed(const char *target)
{
    (void)target;
    return -1;
}

int wtimep_file_name(int descriptor, const char *path)
{
    (void)descriptor, (void)path;
    errno = ENOSYS;
    return -1;
}

int wtimep_file_create(const char *path, const char *target)
{
    (void)target;
    return _open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_NOINHERIT | _O_BINARY,
                 _S_IREAD | _S_IWRITE);
}

/* Only the race for a free name is settled here. */
int wtimep_file_replace(const char *from, const char *to, const struct file_version *expected)
{
    if (MoveFileExA(from, to, 0))
        return 0;
    if (expected && file_is_foreign(wtimep_file_version(to), *expected))
        return EEXIST;
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

/* No signal comes of a failed write. */
int wtimep_file_without_signals(int (*work)(void *context), void *context)
{
    return work(context);
}
