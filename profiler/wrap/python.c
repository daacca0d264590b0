/* The line of a Python script, through the interpreter's public functions, as of version 3.10.
 *
 * They need the interpreter's lock, which mpi4py gives up around its calls. It is taken only if the
 * calling thread is the interpreter's only one, so nobody ever waits for it. */
#include "private_config.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "sites.h"

#define EACH_PYTHON_FUNCTION(X)                                                                    \
    X(int, Py_IsInitialized, void)                                                                 \
    X(void *, PyInterpreterState_Head, void)                                                       \
    X(void *, PyInterpreterState_Main, void)                                                       \
    X(void *, PyInterpreterState_ThreadHead, void *)                                               \
    X(void *, PyThreadState_Next, void *)                                                          \
    X(void *, PyGILState_GetThisThreadState, void)                                                 \
    X(int, PyGILState_Ensure, void)                                                                \
    X(void, PyGILState_Release, int)                                                               \
    X(int, PyGC_Disable, void)                                                                     \
    X(int, PyGC_Enable, void)                                                                      \
    X(void *, PyErr_Occurred, void)                                                                \
    X(void, PyErr_Clear, void)                                                                     \
    X(void *, PyEval_GetFrame, void)                                                               \
    X(int, PyFrame_GetLineNumber, void *)                                                          \
    X(void *, PyFrame_GetCode, void *)                                                             \
    X(void *, PyObject_GetAttrString, void *, const char *)                                        \
    X(const char *, PyUnicode_AsUTF8, void *)                                                      \
    X(void, Py_DecRef, void *)

#define DECLARE(type, name, ...) static type (*name)(__VA_ARGS__);
EACH_PYTHON_FUNCTION(DECLARE)

static bool has_functions = true;

static void find_functions(void)
{
#define FIND(type, name, ...)                                                                      \
    has_functions &= ((name) = (__typeof__(name))dlsym(RTLD_DEFAULT, #name)) != NULL;
    EACH_PYTHON_FUNCTION(FIND)
    if (!has_functions)
        dlerror(); /* or the program would find ours */
}

/* It reads only the main interpreter and the thread's own state, which no other thread can free. */
static bool is_only_thread(void)
{
    void *own = PyGILState_GetThisThreadState(), *interpreter = PyInterpreterState_Main();

    return own && PyInterpreterState_Head() == interpreter &&
           PyInterpreterState_ThreadHead(interpreter) == own && !PyThreadState_Next(own);
}

static bool copy_attribute(void *code, const char *name, char *text, size_t size)
{
    void *value = PyObject_GetAttrString(code, name);
    const char *utf8 = value ? PyUnicode_AsUTF8(value) : NULL;

    if (utf8)
        snprintf(text, size, "%s", utf8);
    Py_DecRef(value);
    return utf8;
}

static bool read_frame(struct script_line *found)
{
    void *frame = PyEval_GetFrame(), *code = frame ? PyFrame_GetCode(frame) : NULL;
    const bool is_read = code &&
                         copy_attribute(code, "co_filename", found->file, sizeof found->file) &&
                         copy_attribute(code, "co_name", found->function, sizeof found->function) &&
                         (found->line = PyFrame_GetLineNumber(frame)) > 0;

    Py_DecRef(code);
    PyErr_Clear();
    return is_read;
}

bool wtimep_find_script_line(struct script_line *found)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_functions);
    if (!has_functions || !Py_IsInitialized() || !is_only_thread())
        return false;

    /* A collection would run the script's finalizers here, in the middle of an MPI call. */
    const int state = PyGILState_Ensure(), was_collecting = PyGC_Disable();
    const bool is_found = !PyErr_Occurred() && read_frame(found);

    if (was_collecting)
        PyGC_Enable();
    PyGILState_Release(state);
    return is_found;
}
