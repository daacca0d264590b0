/* The profile's lock, and its share in the life of threads and of the process. */
#include "private_config.h"

#include <stdio.h>
#include <windows.h>

#include "platform.h"

static SRWLOCK lock = SRWLOCK_INIT;
static _Atomic DWORD slot = FLS_OUT_OF_INDEXES;

void wtimep_profile_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void wtimep_profile_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}

void wtimep_profile_yield(void)
{
    SwitchToThread();
}

void wtimep_prefault(void *memory, size_t size)
{
    (void)memory, (void)size;
}

struct thread *wtimep_thread_current(void)
{
    const DWORD index = slot, saved_error = GetLastError();
    struct thread *thread = index == FLS_OUT_OF_INDEXES ? NULL : FlsGetValue(index);

    SetLastError(saved_error);
    return thread;
}

static bool process_is_exiting(void)
{
    const FARPROC ask = GetProcAddress(GetModuleHandleA("ntdll"), "RtlDllShutdownInProgress");

    return ask && ((BOOLEAN(WINAPI *)(void))(void (*)(void))ask)();
}

/* Windows calls this for the thread that exits too, whose regions are to be reported as open. */
static void WINAPI end_thread(void *thread)
{
    if (!thread || process_is_exiting())
        return;
    wtimep_at_thread_end(thread);
    if (wtimep_thread_current() == thread)
        FlsSetValue(slot, NULL);
}

bool wtimep_thread_attach(struct thread *thread)
{
    if (slot == FLS_OUT_OF_INDEXES)
        slot = FlsAlloc(end_thread);
    return slot != FLS_OUT_OF_INDEXES && FlsSetValue(slot, thread);
}

bool wtimep_process_is_forked(void)
{
    return false;
}

bool wtimep_process_is_privileged(void)
{
    return false;
}

/* end_thread() must outlast FreeLibrary. */
__attribute__((constructor)) static void load(void)
{
    HMODULE module;

    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)&lock, &module);
}

__attribute__((destructor)) static void unload(void)
{
    /* ExitProcess has killed the other threads, and one of them may have held the lock. */
    if (process_is_exiting()) {
        if (!TryAcquireSRWLockExclusive(&lock)) {
            fputs("wtime: no profile is written: a thread was killed while it updated it\n",
                  stderr);
            return;
        }
        wtimep_profile_unlock();
    }
    wtimep_at_exit();
}
