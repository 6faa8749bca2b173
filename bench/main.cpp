#include <benchmark/benchmark.h>
#include <vicinity/simd/backend.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "contest.hpp"

namespace bench {
namespace {

/// With VICINITY_BENCH_ONCE set, each side runs just enough to compare hits.
const bool is_quick = std::getenv("VICINITY_BENCH_ONCE") != nullptr;
constexpr int rounds = 3;
constexpr double seconds_a_turn = 0.06;
constexpr double slow_frame_seconds = 0.5;  // A side this slow is timed once.
constexpr std::size_t frames_for_percentile = 100;
bool hits_differ = false;

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct record {
    std::vector<double> seconds;
    std::vector<std::uint64_t> digests;

    double play(const side& player) {
        const int frame = static_cast<int>(digests.size());
        if (player.before) player.before(frame);
        const double start = seconds_now();
        const std::uint64_t hits = player.run(frame);
        const double elapsed = seconds_now() - start;
        digests.push_back(player.digest ? player.digest() : hits);
        if (frame != 0) seconds.push_back(elapsed);  // The first frame warms up.
        return elapsed;
    }

    double take_turn(const side& player, std::size_t fewest_frames) {
        if (!seconds.empty() && seconds.back() > slow_frame_seconds) return seconds.back();
        const double start = seconds_now();
        double elapsed = 0;
        while (seconds.size() < fewest_frames || (!is_quick && seconds_now() - start < seconds_a_turn)) {
            elapsed = play(player);
        }
        return elapsed;
    }
};

void report(benchmark::State& state, const contest& match, std::vector<record>& records) {
    for (std::size_t i = 0; i < records.size(); ++i) {
        const side& player = match.sides[i];
        std::vector<double>& seconds = records[i].seconds;
        std::sort(seconds.begin(), seconds.end());
        const double to_nanoseconds = 1e9 / static_cast<double>(match.work_per_frame);
        state.counters["median:" + player.name] = seconds[seconds.size() / 2] * to_nanoseconds;
        if (seconds.size() >= frames_for_percentile) {
            state.counters["p99:" + player.name] = seconds[seconds.size() * 99 / 100] * to_nanoseconds;
        }
        if (player.bytes) {
            state.counters["bytes:" + player.name] =
                static_cast<double>(player.bytes()) / static_cast<double>(match.items);
        }

        const std::vector<std::uint64_t>& own = records[i].digests;
        const std::vector<std::uint64_t>& ours = records[0].digests;
        const auto [a, b] = std::mismatch(own.begin(), own.end(), ours.begin(), ours.end());
        if (ours[0] == 0 || (player.is_compared && a != own.end() && b != ours.end())) {
            hits_differ = true;
            state.SkipWithError((player.name + " and Vicinity found different hits, or none").c_str());
        }
    }
}

}  // namespace

void enter(const std::string& workload, const std::string& scalar, std::size_t size,
           const std::function<contest(std::size_t)>& set_up) {
    const auto run = [=](benchmark::State& state) {
        const contest match = set_up(size);
        std::vector<record> records(match.sides.size());
        std::size_t round = 0;
        for ([[maybe_unused]] auto iteration : state) {
            ++round;
            const bool wants_percentile = !is_quick && size < 10 * headline_size;
            const std::size_t own_frames = wants_percentile ? round * (frames_for_percentile / rounds + 1) : round;
            state.SetIterationTime(records[0].take_turn(match.sides[0], own_frames));
            for (std::size_t i = 1; i < records.size(); ++i) {
                records[i].take_turn(match.sides[i], match.sides[i].name.starts_with("vicinity") ? own_frames : round);
            }
        }
        report(state, match, records);
    };
    benchmark::RegisterBenchmark((workload + "/" + scalar + "/" + std::to_string(size)).c_str(), run)
        ->Iterations(rounds)
        ->UseManualTime();
}

}  // namespace bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
    benchmark::AddCustomContext("simd", vicinity::simd_backend);
    benchmark::AddCustomContext("compiler", VICINITY_COMPILER);
    benchmark::AddCustomContext("rivals", VICINITY_RIVALS);
    bench::enter_grid_workloads();
    bench::enter_tree_workloads();
    bench::enter_interest_workloads();
    bench::enter_region_workloads();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return bench::hits_differ ? EXIT_FAILURE : EXIT_SUCCESS;
}
