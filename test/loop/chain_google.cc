// chain.c under Google Benchmark, with its defaults.
#include <benchmark/benchmark.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "chain.h"

struct wall_time : benchmark::BenchmarkReporter {
    double ns = 0;

    bool ReportContext(const Context &) override
    {
        return true;
    }
    void ReportRuns(const std::vector<Run> &runs) override
    {
        ns = runs.at(0).GetAdjustedRealTime();
    }
};

static long length;

static void chain(benchmark::State &state)
{
    const long count = length;
    unsigned long x = 3;

    for (auto _ : state) // NOLINT(clang-analyzer-deadcode.DeadStores)
        x = multiply_in_chain(x, count);
}
BENCHMARK(chain); // NOLINT(cert-err58-cpp)

int main(int argc, char **argv)
{
    wall_time result;

    length = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1000;

    const auto start = std::chrono::steady_clock::now();

    benchmark::RunSpecifiedBenchmarks(&result);

    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

    std::printf("%.5f %.1f\n", result.ns / static_cast<double>(length), took.count());
}
