/* A plug-in that has libwtime.a linked into it. */
#include <wtime/profile.h>

double plugin_work(void);

double plugin_work(void)
{
    wtime_region_begin("in the plug-in");
    wtime_region_end("in the plug-in");
    return wtime();
}
