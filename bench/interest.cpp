// towns, with one entity in twenty a perceiver of radius 100. A tick moves everyone and yields the events.
#include <vicinity/interest_manager.hpp>

#include "contest.hpp"
#include "rivals/hash_grid.hpp"
#include "thread_pair.hpp"

namespace bench {
namespace {

namespace vc = vicinity;

std::uint64_t digest_of(std::uint64_t perceiver, std::uint64_t entity, bool is_enter) {
    return tally(perceiver) * tally(entity) * (is_enter ? 1 : 3);
}

template <class S, class Executor>
side managed(const char* name, const crowd<S>& start, std::shared_ptr<Executor> executor, bool is_moving) {
    const auto people = shared(start);
    const auto world = shared(vc::interest_manager<vec<S, 2>, std::uint32_t>{});
    std::vector<vc::entity_handle> handles;
    for (std::uint32_t i = 0; i < start.positions.size(); ++i) handles.push_back(*world->insert(start.positions[i], i));
    for (std::uint32_t i = 0; i < start.positions.size() / 20; ++i) {
        world->add_perceiver(handles[i], {.radius = 100, .tag = i});
    }
    const auto tick = [=](int) {
        if (is_moving) world->move_all(handles, people->positions);
        std::uint64_t sum = 1;
        for (const auto& event : world->update(*executor)) {
            sum += digest_of(event.tag, event.value, event.kind == vc::transition::enter);
        }
        return sum;
    };
    const auto advance = [=](int frame) {
        if (is_moving) people->advance(frame);
    };
    return {name, tick, advance, {}, [=] { return world->memory_bytes(); }, is_moving};
}

template <class S>
side sort_and_diff(const crowd<S>& start) {
    using view = std::vector<std::uint32_t>;
    const auto people = shared(start);
    const auto tick = [people, grid = hash_grid<S>(start.positions),
                       views = std::vector<view>(start.positions.size() / 20), now = view{},
                       changed = view{}](int) mutable {
        for (std::uint32_t i = 0; i < people->positions.size(); ++i) grid.move(i, people->positions[i]);
        std::uint64_t sum = 1;
        for (std::uint32_t i = 0; i < views.size(); ++i) {
            now.clear();
            grid.for_each_within(people->positions[i], 100, [&](std::uint32_t id) {
                if (id != i) now.push_back(id);
            });
            std::sort(now.begin(), now.end());
            for (const bool is_enter : {false, true}) {
                const view& these = is_enter ? now : views[i];
                const view& without = is_enter ? views[i] : now;
                changed.clear();
                std::set_difference(these.begin(), these.end(), without.begin(), without.end(),
                                    std::back_inserter(changed));
                for (const std::uint32_t id : changed) sum += digest_of(i, id, is_enter);
            }
            views[i] = now;
        }
        return sum;
    };
    return {"hash grid", tick, [people](int frame) { people->advance(frame); }};
}

template <class S>
contest tick(std::size_t count) {
    const crowd<S> start = towns<S>(count);
    const auto serial = shared(vc::serial_executor{});
    return {count,
            1,
            {managed("vicinity", start, serial, true), sort_and_diff(start),
             managed("vicinity on two threads", start, std::make_shared<thread_pair>(), true),
             managed("vicinity when nothing moved", start, serial, false)}};
}

}  // namespace

void enter_interest_workloads() {
    enter_at_all_sizes("interest", tick<float>, tick<double>);
}

}  // namespace bench
