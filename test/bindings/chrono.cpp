/* wtime_clock is a Clock, and is wtime_now(). Exits with the line of the first broken promise. */
#include <wtime/chrono.hpp>

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>
#include <type_traits>

#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return __LINE__

using point = wtime_clock::time_point;

static_assert(std::is_same<wtime_clock::duration,
                           std::chrono::duration<wtime_clock::rep, wtime_clock::period>>::value,
              "duration");
static_assert(std::is_same<point::clock, wtime_clock>::value, "time_point");
static_assert(std::is_same<decltype(wtime_clock::now()), point>::value, "now");
static_assert(noexcept(wtime_clock::now()), "now does not throw");
static_assert(wtime_clock::from_instant({-1000000000}) == point(std::chrono::seconds(-1)), "unit");
static_assert(wtime_clock::to_instant(point::max()).ns == INT64_MAX, "range");
#if __cplusplus >= 202002L && defined(__GLIBCXX__)
static_assert(std::chrono::is_clock_v<wtime_clock>);
#endif

int main()
{
    const bool *volatile steady = &wtime_clock::is_steady; /* links only if it has a definition */
    REQUIRE(*steady == (std::strcmp(WTIME_TIMER_KIND, "gettimeofday") != 0));

    const wtime_instant before = wtime_now();
    const point now = wtime_clock::now();
    REQUIRE(before.ns <= wtime_clock::to_instant(now).ns);
    REQUIRE(now <= wtime_clock::from_instant(wtime_now()));

    const auto pause = std::chrono::milliseconds(2);
    std::this_thread::sleep_until(now + pause);
    REQUIRE(wtime_clock::now() - now >= pause);

    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    const point deadline = wtime_clock::now() + pause;
    std::condition_variable().wait_until(lock, deadline, [] { return false; });
    REQUIRE(wtime_clock::now() >= deadline);
    return 0;
}
