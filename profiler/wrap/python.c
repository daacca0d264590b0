/* The line of a Python script, through the interpreter's public functions, as of version 3.10.
 *
 * They need the interpreter's lock, which mpi4py gives up around its calls. A site is looked for
 * after the call, when mpi4py is about to wait for that lock anyway. Any other library might hold a
 * lock of its own, so under it the interpreter's is never waited for. */
#include "private_config.h"

#include <dlfcn.h>
#include <stdio.h>
#include <wtime.h>

#include "sites.h"

#define EACH_PYTHON_FUNCTION(X)                                                                    \
    X(int, Py_IsInitialized, void)                                                                 \
    X(void *, PyInterpreterState_Head, void)                                                       \
    X(void *, PyInterpreterState_Main, void)                                                       \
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

static void *(*running_thread)(void);
static bool has_functions;

void wtimep_find_python(void)
{
    /* Before version 3.13 it has the second name. */
    void *getter = dlsym(RTLD_DEFAULT, "PyThreadState_GetUnchecked");

    if (!getter)
        getter = dlsym(RTLD_DEFAULT, "_PyThreadState_UncheckedGet");
    running_thread = (__typeof__(running_thread))getter;
    has_functions = getter;
#define FIND(type, name, ...)                                                                      \
    has_functions &= ((name) = (__typeof__(name))dlsym(RTLD_DEFAULT, #name)) != NULL;
    EACH_PYTHON_FUNCTION(FIND)
    dlerror(); /* or the program would find ours */
}

/* The functions for the lock do not work with several interpreters. */
static bool is_python_thread(void)
{
    return has_functions && Py_IsInitialized() && PyGILState_GetThisThreadState() &&
           PyInterpreterState_Head() == PyInterpreterState_Main();
}

/* PyGILState_Check() says yes for ever once there has been a second interpreter. */
static bool holds_lock(void)
{
    return running_thread() == PyGILState_GetThisThreadState();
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

bool wtimep_find_script_line(struct script_line *found, bool may_wait)
{
    /* A thread that computes in Python keeps the lock for 5 ms. So that such waits take at most 2%
     * of the run, each is followed by a pause in which no lines are looked for. */
    enum { LONG_WAIT_NS = 1000000, PAUSE_FACTOR = 50 };
    static _Atomic int64_t paused_until_ns;
    const int64_t began_ns = wtime_now().ns;

    if (!is_python_thread() || !(holds_lock() || (may_wait && began_ns >= paused_until_ns)))
        return false;

    const int state = PyGILState_Ensure();
    const int64_t waited_ns = wtime_now().ns - began_ns;
    /* A collection would run the script's finalizers here, in the middle of an MPI call. */
    const int was_collecting = PyGC_Disable();
    const bool is_found = !PyErr_Occurred() && read_frame(found);

    if (was_collecting)
        PyGC_Enable();
    PyGILState_Release(state);
    if (waited_ns > LONG_WAIT_NS)
        paused_until_ns = began_ns + PAUSE_FACTOR * waited_ns;
    return is_found;
}
