#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

TEST_CASE("An executor changes nothing about a tracker's bulk move, whatever order the handles are in") {
    vc::region_tree<vec2, int> map;
    map.add(map.root(), square(0, 10), 0);
    vc::region_tracker<vec2, int> alone;
    std::vector<vc::agent_handle> agents;
    std::vector<vec2> goals;
    for (int i = 0; i < 13'000; ++i) {
        agents.push_back(i % 1'000 == 333 ? agents.back() : *alone.add({5, 5}));  // Of two moves the later counts.
        goals.emplace_back(i % 13, 5);
    }
    alone.update(map);
    alone.remove(agents[5'000]);
    goals[12'000].x = not_a_number;
    const bool is_in_order = GENERATE(true, false);
    if (!is_in_order) agents.back() = agents.front();

    vc::region_tracker<vec2, int> shared = alone;
    std::size_t tasks = 0;
    const vc::batch_report report = shared.move_all(agents, goals, [&](std::size_t count, vc::task_ref task) {
        tasks = count;
        support::thread_executor{}(count, task);
    });
    alone.move_all(agents, goals);
    CHECK(tasks == (is_in_order ? 3 : 0));
    CHECK(report.accepted == 12'998);
    CHECK(report.skipped == 2);
    CHECK(report.first_skipped == 5'000);
    CHECK(report.error == vc::errc::stale_handle);
    CHECK(shared.update(map).size() == alone.update(map).size());
    CHECK(vc::digest(shared) == vc::digest(alone));
}
