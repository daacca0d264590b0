/* Every public header but MPI's, and every macro, in the common subset of C89 and C++98. */
#include <wtime.h>
#include <wtime/bench.h>
#include <wtime/info.h>
#include <wtime/mpid.h>
#include <wtime/mpl.h>
#include <wtime/profile.h>
#include <wtime/scope.h>
#include <wtime/stopwatch.h>
#include <wtime/sync.h>
#include <wtime/usage.h>
#if defined(__cplusplus) && __cplusplus >= 201103L
#include <wtime/chrono.hpp>
#endif

#define TWO_REGIONS_ON_ONE_LINE()                                                                  \
    WTIME_REGION("first");                                                                         \
    WTIME_REGION("second")

int main(int argc, char **argv)
{
    static wtime_stopwatch total;
    WTIME_SCOPE(scope, argv[argc - 1], stdout, &total, WTIME_SCOPE_QUIET);
    WTIME_FUNCTION();
    TWO_REGIONS_ON_ONE_LINE();

    WTIME_REGION_BEGIN("third");
    WTIME_REGION_END("third");
    return wtime() < 0 || wtime_span_from_us(1.5).ns != 1500;
}
