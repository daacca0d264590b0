/* The Windows arithmetic, on injected answers. Wine itself counts no page faults. */
#include "private_config.h"

#include <windows.h>

static DWORD fault_count;
static ULONGLONG file_time;

static void fake_date(FILETIME *time)
{
    *time = (FILETIME){(DWORD)file_time, (DWORD)(file_time >> 32)};
}

#define PSAPI_VERSION 2
#include <psapi.h>
#define K32GetProcessMemoryInfo(process, counters, size)                                           \
    ((counters)->PageFaultCount = fault_count, 1)
#define GetSystemTimePreciseAsFileTime fake_date
#include "usage/usage_windows.c"

#include "expect.h"

static void page_faults_are_the_systems_count_or_unknown(void)
{
    wtime_page_faults faults;

    fault_count = 4000000000;
    EXPECT(wtime_process_faults(&faults) == 0);
    EXPECT(faults.total == 4000000000 && faults.minor == -1 && faults.major == -1);
    fault_count = 0;
    EXPECT(wtime_process_faults(&faults) == ENOSYS);
}

static int date_is(WORD year, ULONGLONG steps_later, int64_t seconds, int32_t nanoseconds)
{
    FILETIME new_year;
    wtime_unix_time now;

    SystemTimeToFileTime(&(SYSTEMTIME){.wYear = year, .wMonth = 1, .wDay = 1}, &new_year);
    file_time = (ULONGLONG)steps(new_year) + steps_later;
    return wtime_calendar(&now) == 0 && now.seconds == seconds && now.nanoseconds == nanoseconds;
}

static void dates_count_from_1970(void)
{
    EXPECT(date_is(1970, 0, 0, 0));
    EXPECT(date_is(1969, 1, -31536000, 100));
    EXPECT(date_is(2100, 9999999, 4102444800, 999999900));
}

int main(void)
{
    RUN(page_faults_are_the_systems_count_or_unknown);
    RUN(dates_count_from_1970);
    return expect_finish();
}
