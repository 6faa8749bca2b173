// The towns, with one entity in twenty a perceiver. A tick moves the walkers and reads the events.
#include <vicinity/interest_manager.hpp>

#include <numeric>

#include "thread_pair.hpp"
#include "town_grids.hpp"

namespace bench {
namespace {

namespace vc = vicinity;

/// The perceivers are every twentieth entity, so they walk as often as the others do.
constexpr std::uint32_t perceiver_stride = 20;

std::uint64_t digest_of(std::uint64_t perceiver, std::uint64_t entity, bool is_enter) {
    return tally(perceiver) * tally(entity) * (is_enter ? 1 : 3);
}

template <class S, class Executor>
side managed(const crowd<S>& start, std::shared_ptr<Executor> executor) {
    const auto people = shared(start);
    const auto world = shared(vc::interest_manager<vec<S, 2>, std::uint32_t>{});
    std::vector<vc::entity_handle> walkers;
    for (std::uint32_t i = 0; i < start.positions.size(); ++i) walkers.push_back(*world->insert(start.positions[i], i));
    for (std::uint32_t i = 0; i < walkers.size(); i += perceiver_stride) {
        world->add_perceiver(walkers[i], {.radius = town_radius, .tag = i});
    }
    walkers.resize(start.steps.size());
    const auto tick = [=](int) {
        world->move_all(walkers, std::span(people->positions).first(walkers.size()), *executor);
        std::uint64_t sum = 1;
        for (const auto& event : world->update(*executor)) {
            sum += digest_of(event.tag, event.value, event.kind == vc::transition::enter);
        }
        return sum;
    };
    return {"vicinity", tick, [=](int frame) { people->advance(frame); }, {}, [=] { return world->memory_bytes(); }};
}

/// Neighbors look one after another, so that each finds the last one's cells in the cache. The rivals get this order
/// for nothing.
template <class S>
std::vector<std::uint32_t> perceivers_row_by_row(const std::vector<vec<S, 2>>& positions) {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t id = 0; id < positions.size(); id += perceiver_stride) ids.push_back(id);
    std::ranges::sort(ids, {}, [&](std::uint32_t id) {
        return std::pair(std::floor(positions[id].y / (2 * town_radius)), positions[id].x);
    });
    return ids;
}

/// Each perceiver asks the grid. `compare(perceiver, view, hits)` brings its view up to date, and digests the changes.
template <class S, class Grid, class Compare>
side hand_made(const char* name, const crowd<S>& start, Grid grid, Compare compare) {
    const auto people = shared(start);
    const std::vector<std::uint32_t> perceivers = perceivers_row_by_row(start.positions);
    const auto tick = [=, views = std::vector<std::vector<std::uint32_t>>(perceivers.size()),
                       hits = std::vector<std::uint32_t>{}](int) mutable {
        if constexpr (requires { grid.rebuild(people->positions); }) {
            grid.rebuild(people->positions);
        } else {
            for (std::uint32_t id = 0; id < people->steps.size(); ++id) grid.move(id, people->positions[id]);
        }
        std::uint64_t sum = 1;
        for (std::size_t i = 0; i < perceivers.size(); ++i) {
            hits.clear();
            grid.for_each_within(people->positions[perceivers[i]], town_radius,
                                 [&, own = perceivers[i]](std::uint32_t id) {
                                     if (id != own) hits.push_back(id);
                                 });
            sum += compare(perceivers[i], views[i], hits);
        }
        return sum;
    };
    return {name, tick, [people](int frame) { people->advance(frame); }};
}

/// The usual way to find what has changed in a view.
struct sort_and_compare {
    std::vector<std::uint32_t> changed;

    std::uint64_t operator()(std::uint32_t perceiver, std::vector<std::uint32_t>& view,
                             std::vector<std::uint32_t>& hits) {
        std::ranges::sort(hits);
        std::uint64_t sum = 0;
        for (const bool is_enter : {false, true}) {
            changed.clear();
            std::ranges::set_difference(is_enter ? hits : view, is_enter ? view : hits, std::back_inserter(changed));
            for (const std::uint32_t id : changed) sum += digest_of(perceiver, id, is_enter);
        }
        view = hits;
        return sum;
    }
};

/// The specialist's way, which needs no sort. Its events come in no particular order.
struct mark_and_compare {
    std::vector<std::uint8_t> was_seen;  // By entity. All are 0 between calls.

    std::uint64_t operator()(std::uint32_t perceiver, std::vector<std::uint32_t>& view,
                             const std::vector<std::uint32_t>& hits) {
        std::uint8_t* const marks = was_seen.data();
        std::uint64_t sum = 0;
        for (const std::uint32_t id : view) marks[id] = 1;
        for (const std::uint32_t id : hits) {
            if (std::exchange(marks[id], 0) == 0) sum += digest_of(perceiver, id, true);
        }
        for (const std::uint32_t id : view) {
            if (std::exchange(marks[id], 0) != 0) sum += digest_of(perceiver, id, false);
        }
        view = hits;
        return sum;
    }
};

template <class S, std::size_t OneIn>
contest tick(std::size_t count) {
    crowd<S> start = towns<S>(count);
    start.steps.resize(count / OneIn);
    contest match{count, 1, {managed(start, shared(vc::serial_executor{}))}};
    match.sides.push_back(hand_made("hash grid and sort", start, town_hash_grid(start.positions), sort_and_compare{}));
#if VICINITY_HAS_AVX2
    if constexpr (std::same_as<S, float>) {
        match.sides.push_back(hand_made("AVX2 grid and marks", start, town_flat_grid(start.positions),
                                        mark_and_compare{std::vector<std::uint8_t>(count)}));
    }
#endif
    return match;
}

/// One way to run a manager, in a contest between several such ways.
struct variant {
    const char* name;
    vc::perceiver_options<float> options{.radius = town_radius};
    std::size_t one_in = 1;  // Of the entities, so many move. The perceivers are the first to.
    bool has_rule = false;
    std::size_t unseen_landmarks = 0;
    int ticks_before = 0;  // These are not timed.
};

side managed_as(const crowd<float>& start, std::uint32_t stride, const variant& way) {
    constexpr vc::layer_mask seen = 1, unseen = 2;
    const auto people = shared(start);
    const auto world = shared(vc::interest_manager<glm::vec2, std::uint32_t>{});
    vc::perceiver_options<float> options = way.options;
    options.layers = seen;
    std::vector<vc::entity_handle> walkers;
    for (std::uint32_t i = 0; i < start.positions.size(); ++i) {
        walkers.push_back(*world->insert(start.positions[i], i, {.layers = seen}));
        if (i < start.positions.size() / stride) world->add_perceiver(walkers[i], options);
        if (i < way.unseen_landmarks) world->insert(start.positions[i], i, {.layers = unseen, .reach = 400});
    }
    if (way.has_rule) world->set_rule([](const auto& /*eye*/, const auto& entry) { return entry.value() % 64 != 0; });
    walkers.resize(walkers.size() / way.one_in);
    people->steps.resize(walkers.size());
    const auto run = [=](int) {
        world->move_all(walkers, std::span(people->positions).first(walkers.size()));
        return world->update().size() + 1;
    };
    for (int tick = 0; tick < way.ticks_before; ++tick) {
        people->advance(tick);
        run(tick);
    }
    const auto before = [people, played = way.ticks_before](int frame) { people->advance(played + frame); };
    return {.name = way.name, .run = run, .before = before, .is_compared = false};
}

/// No option, and no share of movers, may make a tick much dearer than the plain one, which is the first side.
contest options_in_towns(std::size_t count) {
    const crowd<float> start = towns<float>(count);
    contest match{count, 1, {}};
    for (const variant& way :
         {variant{.name = "vicinity"}, variant{.name = "only perceivers move", .one_in = perceiver_stride},
          variant{.name = "a fifth move", .one_in = 5}, variant{.name = "a rule", .has_rule = true},
          variant{.name = "a cap of 50", .options = {.radius = town_radius, .margin = 5, .cap = 50}},
          variant{.name = "200 unseen landmarks", .unseen_landmarks = 200}}) {
        match.sides.push_back(managed_as(start, perceiver_stride, way));
    }
    return match;
}

/// Every entity is a player, and all are in one square, where they can see each other.
crowd<float> crowded_square(std::size_t count) {
    crowd<float> start = towns<float>(count);
    dice roll;
    for (glm::vec2& position : start.positions) position = snapped<float, 2>(roll.in_cube<2>(70), 32);
    for (glm::vec2& step : start.steps) step /= 4;
    return start;
}

/// A tick in the square. A budget takes 50 ticks to fill the views, and admits 20,000 entities in each of those.
contest options_in_a_square(std::size_t count) {
    contest match{count, 1, {}};
    for (const variant& way :
         {variant{.name = "vicinity", .options = {.margin = 5}},
          variant{.name = "a cap of 50", .options = {.margin = 5, .cap = 50}},
          variant{.name = "a budget of 20, while views fill", .options = {.margin = 5, .budget = 20}},
          variant{.name = "a budget of 20", .options = {.margin = 5, .budget = 20}, .ticks_before = 50}}) {
        match.sides.push_back(managed_as(crowded_square(count), 1, way));
    }
    return match;
}

/// The square's first 50 ticks, in which both sides report the same million enters.
contest arrival_in_a_square(std::size_t count) {
    const auto arriving = [start = crowded_square(count)](const char* name, std::size_t budget) {
        const auto run = [=](int) {
            managed_as(start, 1, {.name = name, .options = {.margin = 5, .budget = budget}, .ticks_before = 50});
            return 1;
        };
        return side{.name = name, .run = run, .is_compared = false};
    };
    return {count, 50, {arriving("vicinity", vc::no_limit), arriving("a budget of 20", 20)}};
}

/// One perceiver pins every entity, and lets go of them all in the next update. If that takes linear time, it is no
/// slower than the same pins spread over many small worlds. The time is for each pin.
contest pins_released(std::size_t count) {
    using manager = vc::interest_manager<glm::vec2, int>;
    const auto spread_over = [positions = towns<float>(count).positions](const char* name, std::size_t world_count) {
        const auto worlds = shared(std::vector<manager>(world_count));
        vc::perceiver_handle eye;  // It is the same in every world.
        for (manager& world : *worlds) eye = *world.add_perceiver(vc::sphere{glm::vec2{0}, 1.0F});
        for (std::size_t i = 0; i < positions.size(); ++i) (*worlds)[i % world_count].insert(positions[i], 0);
        const auto set_all = [=](bool is_pinned) {
            std::size_t events = 0;
            for (manager& world : *worlds) {
                for (const auto entry : world.tree()) is_pinned ? world.pin(eye, entry) : world.unpin(eye, entry);
                events += world.update().size();
            }
            return events;
        };
        return side{name, [=](int) { return set_all(false); }, [=](int) { set_all(true); }};
    };
    return {count, count, {spread_over("vicinity", 1), spread_over("1,000 in each of many worlds", count / 1'000)}};
}

contest tick_on_two_threads(std::size_t count) {
    return on_two_threads(count, [start = towns<float>(count)](auto executor) { return managed(start, executor); });
}

}  // namespace

void enter_workloads() {
    enter_at_all_sizes("interest", tick<float, 1>, tick<double, 1>);
    enter_at_all_sizes("interest-few", tick<float, 100>);
    enter_at_all_sizes("interest-two-threads", tick_on_two_threads);
    for (const std::size_t size : {1'000U, 20'000U}) enter("interest-options", "float", size, options_in_towns);
    enter("interest-square", "float", 1'000, options_in_a_square);
    enter("interest-arrival", "float", 1'000, arrival_in_a_square);
    for (const std::size_t size : {1'000U, 50'000U}) enter("interest-unpin", "float", size, pins_released);
}

}  // namespace bench
