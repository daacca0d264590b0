/* A plug-in that has libwtime.a linked into it. */
#include <wtime/profile.h>

double plugin_work(void);

double plugin_work(void)
{
    WTIME_REGION_BEGIN("in the plug-in");
    WTIME_REGION_END("in the plug-in");
    return wtime();
}
