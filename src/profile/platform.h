/* thread_current(): the calling thread's record, or NULL before its first region. */
#ifndef WTIME_PLATFORM_INCLUDED
#define WTIME_PLATFORM_INCLUDED

#include "profile.h"

#ifdef _WIN32
/* MinGW emulates thread-local variables, slowly and with a library of its own. */
struct thread *wtimep_thread_current(void);
#define thread_current() wtimep_thread_current()
#else
#ifdef __GLIBC__
/* Saves two calls a region. Other C libraries may refuse to dlopen a library that does this. */
#define TLS_MODEL __attribute__((tls_model("initial-exec")))
#else
#define TLS_MODEL
#endif
extern _Thread_local struct thread *wtimep_thread TLS_MODEL;
#define thread_current() wtimep_thread
#endif

#endif
