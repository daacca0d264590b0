#include "private_config.h"

#include <dlfcn.h>
#include <stdlib.h>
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

/* The length of the operator's name at `at`, as in "operator<<" or "operator double", or 0. */
static size_t operator_length(const char *name, const char *at)
{
    const size_t word = strlen("operator");

    if (!starts_with(at, "operator") || (at > name && !strchr(": ", at[-1])))
        return 0;
    if (starts_with(at + word, "()") || starts_with(at + word, "[]"))
        return word + 2;
    if (at[word] == ' ')
        return strcspn(at, "(");

    const size_t signs = strspn(at + word, "<>=!+-*/%^&|~,"), length = word + signs;

    /* In "operator+<int>", the last sign opens the template's arguments. */
    return signs ? length - (at[length - 1] == '<' && !strchr("( ", at[length])) : 0;
}

/* Turns "void a::b<int>::f<long>(int) const" into "a::b::f". Whole names run to hundreds of
 * characters, and the file and line tell overloads apart. `name` has room for the whole. */
static void drop_types(const char *whole, char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *end = name;
    int depth = 0;

    for (const char *at = whole; *at; at++) {
        const size_t length = operator_length(whole, at);

        if (starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (length) {
            end = depth ? end : (char *)memcpy(end, at, length) + length;
            at += length - (at[length] != ' ');
        } else if (strchr("<([", *at)) {
            depth++;
        } else if (strchr(">)]", *at)) {
            depth--;
        } else if (!depth && starts_with(at, " const") && at > whole && at[-1] == ')') {
            at += strlen("const");
        } else if (!depth && *at == ' ') {
            if (at[1] == '[' || at[1] == '&')
                break;  /* A note such as "[clone .cold]" follows the name. */
            end = name; /* That was the type of the result. */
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

    char *whole = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
    char *name = whole ? strdup(whole) : NULL;

    dlclose(library);
    if (name)
        drop_types(whole, name);
    free(whole);
    return name;
}
