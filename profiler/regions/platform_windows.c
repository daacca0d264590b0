#include "private_config.h"

#include <windows.h>

#include "platform.h"

static SRWLOCK locks[LOCKS] = {SRWLOCK_INIT, SRWLOCK_INIT};
static _Atomic DWORD slot = FLS_OUT_OF_INDEXES;

void wtimep_lock(enum lock lock)
{
    AcquireSRWLockExclusive(&locks[lock]);
}

void wtimep_unlock(enum lock lock)
{
    ReleaseSRWLockExclusive(&locks[lock]);
}

static bool process_is_exiting(void)
{
    const FARPROC ask = GetProcAddress(GetModuleHandleA("ntdll"), "RtlDllShutdownInProgress");

    return ask && ((BOOLEAN(WINAPI *)(void))(void (*)(void))ask)();
}

bool wtimep_lock_is_abandoned(void)
{
    for (enum lock lock = 0; lock < LOCKS && process_is_exiting(); lock++) {
        if (!TryAcquireSRWLockExclusive(&locks[lock]))
            return true;
        wtimep_unlock(lock);
    }
    return false;
}

struct thread *wtimep_thread_current(void)
{
    const DWORD index = slot, saved_error = GetLastError();
    struct thread *thread = index == FLS_OUT_OF_INDEXES ? NULL : FlsGetValue(index);

    SetLastError(saved_error);
    return thread;
}

/* Windows calls this for the thread that exits too, whose regions are to be reported as open. */
static void WINAPI end_thread(void *thread)
{
    if (thread && !process_is_exiting())
        wtimep_thread_end(thread);
}

bool wtimep_platform_attach(struct thread *thread)
{
    if (slot == FLS_OUT_OF_INDEXES)
        slot = FlsAlloc(end_thread);
    return slot != FLS_OUT_OF_INDEXES && FlsSetValue(slot, thread);
}

/* The code is pinned, so that end_thread() outlasts FreeLibrary. */
__attribute__((constructor)) static void load(void)
{
    HMODULE module;

    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)locks, &module);
}

/* A fiber has a record of its own here, and the running one's stack is the one that counts. */
bool wtimep_is_on_thread_stack(const void *address)
{
    MEMORY_BASIC_INFORMATION here = {0}, there;

    return !VirtualQuery(&here, &here, sizeof here) ||
           !VirtualQuery(address, &there, sizeof there) ||
           here.AllocationBase == there.AllocationBase;
}

void wtimep_prefault(void *memory, size_t size)
{
    (void)memory, (void)size;
}
