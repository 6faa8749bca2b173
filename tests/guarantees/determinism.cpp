// A program of its own, with no test framework, so that every toolchain can build it.
#include <cinttypes>
#include <memory>

#include "guarantees/scenario.hpp"
#include "snapshot/stored.hpp"
#include "support/resource.hpp"

namespace {

constexpr int frames = 12;

/// With `rolls_back`, each third frame is played twice in vain from a copy, which is then restored. With
/// `loads`, two frames in five pass through bytes.
template <class S, std::size_t N>
std::uint64_t play(unsigned threads, bool rolls_back, bool loads) {
    // Games are on the heap, so that all of Emscripten's default stack is left for the calls.
    const auto owned = std::make_unique<scenario::game<S, N>>();
    scenario::game<S, N>& game = *owned;
    for (int frame = 0; frame < frames; ++frame) {
        if (rolls_back && frame % 3 == 1) {
            const auto saved = std::make_unique<scenario::game<S, N>>(game);
            for (int i = 0; i < 2; ++i) game.frame(vicinity::serial_executor{});
            game = *saved;
        }
        game.goes_through_bytes = loads && frame % 5 < 2;
        threads == 0 ? game.frame(vicinity::serial_executor{}) : game.frame(support::thread_executor{threads});
    }

    // Const queries from many threads at once must agree, and give TSan nothing to report.
    std::vector<std::uint64_t> answers(8);
    const auto ask = [&](std::size_t i) {
        answers[i] = game.ask(vicinity::sphere<std::array<S, N>>{{9, 9}, 9}, {20, 20});
    };
    support::thread_executor{threads}(answers.size(), vicinity::task_ref(ask));
    for (const std::uint64_t each : answers) game.hash = game.hash * 3 + each;
    // The game's crowd is too small for a rebuild to be split into tasks.
    std::vector<std::array<S, N>> many(9'000);
    for (std::size_t i = 0; i < many.size(); ++i) many[i] = {static_cast<S>(i * i % 1'009), static_cast<S>(i % 211)};
    vicinity::neighbor_grid<std::array<S, N>> grid;
    threads == 0 ? grid.rebuild(many) : grid.rebuild(many, support::thread_executor{threads});
    for (const std::uint32_t index : grid.cell_order()) game.hash = game.hash * 3 + index;
    return game.hash;
}

/// The game's world is too small for a bulk move and a commit to be split into tasks.
VICINITY_NOINLINE std::uint64_t tick_large_world(unsigned threads) {
    using point = std::array<float, 2>;
    std::vector<point> places(17'000);
    for (std::size_t i = 0; i < places.size(); ++i)
        places[i] = {static_cast<float>(i * i % 1'009), static_cast<float>(i % 997)};
    vicinity::interest_manager<point, int> world;
    std::vector<vicinity::entity_handle> all;
    world.insert_all(places, std::identity{}, [](const point& /*place*/) { return 0; }, all);
    for (std::size_t i = 0; i < all.size(); i += 61) world.add_perceiver(all[i], {.radius = 20});
    world.update();

    for (std::size_t i = 0; i < places.size(); ++i) places[i][0] += static_cast<float>(i % 3);
    const support::thread_executor execute{threads};
    threads == 0 ? world.move_all(all, places) : world.move_all(all, places, execute);
    std::uint64_t hash = 0;
    for (const auto& event : threads == 0 ? world.update() : world.update(execute))
        hash = hash * 3 + event.entity.index();
    world.tree().query(vicinity::universe{}, [&](auto entry) { hash = hash * 3 + entry.handle().index(); });
    return hash;
}

}  // namespace

int main() {
    support::counting_resource not_thread_safe;
    std::pmr::set_default_resource(&not_thread_safe);
    int failures = samples::check_stored();
    for (const unsigned threads : {0U, 1U, 2U, 7U}) {
#if defined(__wasm__) && !defined(__wasm_atomics__)
        if (threads > 1) break;  // This build cannot start one.
#endif
        const bool rolls_back = threads == 1;
        const bool loads = threads == 2;
        const std::uint64_t hash = play<float, 2>(threads, rolls_back, loads) ^
                                   play<double, 3>(threads, rolls_back, loads) ^ tick_large_world(threads);
        std::printf("%s, %u threads%s: %016" PRIx64 "\n", vicinity::simd_backend, threads,
                    rolls_back ? ", with rollbacks" : (loads ? ", through bytes" : ""), hash);
        failures += hash == scenario::golden_hash ? 0 : 1;
    }
    return failures;
}
