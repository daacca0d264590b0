#include "private_config.h"

#include <dlfcn.h>
#include <string.h>

#include "demangle.h"

static bool starts_with(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0;
}

bool wtimep_is_mangled(const char *symbol)
{
    return starts_with(symbol, "_Z");
}

bool wtimep_is_in_mpi_namespace(const char *symbol)
{
    return starts_with(symbol, "_ZN3MPI") || starts_with(symbol, "_ZNK3MPI");
}

/* Turns "void a::b<int>::f<long>(int) const" into "a::b::f". Whole names run to hundreds of
 * characters, and the file and line tell overloads apart. */
static void drop_types(char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *end = name;
    int depth = 0;

    for (const char *at = name; *at; at++) {
        if (starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (!depth && starts_with(at, "operator") &&
                   strchr("()<>-", at[strlen("operator")])) {
            /* These signs are no brackets. The first may be the "(" of "operator()". */
            const size_t length = strlen("operator") + (at[strlen("operator")] != '\0');
            const size_t whole = length + strcspn(at + length, "( ");

            end = (char *)memmove(end, at, whole) + whole;
            break;
        } else if (strchr("<([", *at)) {
            depth++;
        } else if (strchr(">)]", *at)) {
            depth--;
        } else if (!depth && starts_with(at, " const") && at > name && at[-1] == ')') {
            at += strlen("const");
        } else if (!depth && *at == ' ') {
            if (at[1] == '[' || at[1] == '&')
                break;  /* a note such as "[clone .cold]" follows the name */
            end = name; /* that was the type of the result */
        } else if (!depth) {
            *end++ = *at;
        }
    }
    *end = '\0';
}

char *wtimep_demangle(const char *symbol)
{
    char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
    void *library = wtimep_is_mangled(symbol) ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    int status;

    if (!library)
        return NULL;
    *(void **)&demangle = dlsym(library, "__cxa_demangle");

    char *name = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;

    dlclose(library);
    if (name)
        drop_types(name);
    return name;
}
