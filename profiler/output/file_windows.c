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

static int64_t ns_since_1970(FILETIME time)
{
    const int64_t ticks_before_1970 = INT64_C(116444736000000000), tick_ns = 100;

    return (((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) - ticks_before_1970) *
           tick_ns;
}

struct file_version wtimep_file_version(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA data;

    if (!GetFileAttributesExA(path, GetFileExInfoStandard, &data))
        return (struct file_version){0};
    return (struct file_version){.size = (uint64_t)data.nFileSizeHigh << 32 | data.nFileSizeLow,
                                 .modified_ns = ns_since_1970(data.ftLastWriteTime)};
}

int64_t wtimep_date_ns(void)
{
    FILETIME now;

    GetSystemTimeAsFileTime(&now);
    return ns_since_1970(now);
}

int wtimep_file_standard_number(const char *path)
{
    return strcmp(path, "-") == 0 ? 2 : strcmp(path, "/dev/stdout") == 0;
}

/* The full names of devices and pipes, such as NUL and CON, start with \\.\ */
bool wtimep_file_is_stream(const char *path)
{
    char full[MAX_PATH] = "";

    GetFullPathNameA(path, sizeof full, full, NULL);
    return wtimep_file_standard_number(path) || strncmp(full, "\\\\.\\", 4) == 0;
}

int wtimep_file_open_stream(const char *path)
{
    return _open(path, _O_WRONLY | _O_NOINHERIT);
}

void wtimep_file_flush_standard(int number)
{
    fflush(number == 1 ? stdout : stderr);
}

void wtimep_file_keep_original(const char *path)
{
    (void)path;
}

void wtimep_file_follow_links(struct filename *name)
{
    (void)name;
}

bool wtimep_file_is_same(const char *path, const char *other)
{
    struct filename names[2];

    return !wtimep_file_is_stream(path) && _fullpath(names[0].text, path, sizeof names[0].text) &&
           _fullpath(names[1].text, other, sizeof names[1].text) &&
           _stricmp(names[0].text, names[1].text) == 0;
}

int wtimep_file_create_unnamed(const char *folder, const char *target)
{
    (void)folder, (void)target;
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

/* A DLL is never unloaded, so nothing writes after it. */
void wtimep_file_protect(const char *path)
{
    (void)path;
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
