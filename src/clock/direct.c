/* The clock of a kind that has no counter: every read goes to the OS. */
#include "private_config.h"

#include "clock.h"

wtime_instant wtime_now(void)
{
    return wtime_now_reference();
}

wtime_instant wtime_now_unordered(void)
{
    return wtime_now_reference();
}

double wtime_seconds(void)
{
    return wtime_instant_to_s(wtime_now_reference());
}

double wtimep_seconds_since(int64_t origin_ns)
{
    return wtime_instant_to_s((wtime_instant){wtime_now_reference().ns - origin_ns});
}

wtime_pair wtime_now_paired(void)
{
    return pair_without_counter();
}

int64_t wtimep_counter_step_ns(void)
{
    return 0;
}

void wtimep_counter_describe(wtime_clock_info *info)
{
    info->reason = "this timer kind uses no counter";
}
