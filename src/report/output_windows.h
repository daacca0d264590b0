/* What output.h needs of Windows. See output_posix.h. */
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

static inline size_t file_folder_length(const char *path)
{
    size_t length = strlen(path);

    while (length && !strchr("/\\:", path[length - 1]))
        length--;
    return length;
}

static inline bool file_is_absolute(const char *path)
{
    return *path == '/' || *path == '\\' || (*path && path[1] == ':');
}

/* The full names of devices and pipes, such as NUL and CON, start with \\.\ */
static inline bool file_is_stream(const char *path)
{
    char full[MAX_PATH] = "";

    GetFullPathNameA(path, sizeof full, full, NULL);
    return strncmp(full, "\\\\.\\", 4) == 0;
}

static inline int file_share(FILE *standard)
{
    fflush(standard);
    return _dup(_fileno(standard));
}

static inline int file_open_stream(const char *path)
{
    return _open(path, _O_WRONLY | _O_NOINHERIT);
}

static inline char *file_resolve(const char *path)
{
    return _strdup(path);
}

static inline int file_create(const char *path, const char *model)
{
    (void)model;
    return _open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_NOINHERIT | _O_BINARY,
                 _S_IREAD | _S_IWRITE);
}

static inline int file_replace(const char *from, const char *to)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

/* No signal comes of a failed write. */
struct held_signals {
    char none;
};

static inline void signals_hold(struct held_signals *held)
{
    (void)held;
}

static inline void signals_release(const struct held_signals *held)
{
    (void)held;
}
