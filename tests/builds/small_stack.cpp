// Every call fits a job system's fiber. Each runs on a fiber whose stack has been painted, and what is left of the
// paint tells how deep it went. Points are in 3D and `double`, which makes for the largest frames.
//
// With an argument, it prints every call's figure.
#include <ucontext.h>
#include <vicinity/debug_draw.hpp>
#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

namespace vc = vicinity;

namespace {

#ifdef __OPTIMIZE__
constexpr std::size_t fiber_kilobytes = 64;
#else
constexpr std::size_t fiber_kilobytes = 128;
#endif

bool prints_all = false;
const char* subject = "";
int failures = 0;

/// The stack is far larger than the limit, so that a call that goes over gives a figure and not a crash.
std::size_t stack_taken_by(const std::function<void()>& call) {
    constexpr unsigned char paint = 0xA5;
    static std::vector<unsigned char> stack(std::size_t{2} << 20U);
    static const std::function<void()>* current = nullptr;
    std::memset(stack.data(), paint, stack.size());
    current = &call;
    ucontext_t caller{};
    ucontext_t fiber{};
    getcontext(&fiber);
    fiber.uc_stack.ss_sp = stack.data();
    fiber.uc_stack.ss_size = stack.size();
    fiber.uc_link = &caller;
    makecontext(&fiber, [] { (*current)(); }, 0);
    swapcontext(&caller, &fiber);
    const unsigned char* deepest = stack.data();
    while (*deepest == paint) ++deepest;
    return static_cast<std::size_t>(stack.data() + stack.size() - deepest);
}

void check(int line, const char* text, const std::function<void()>& call) {
    const std::size_t kilobytes = (stack_taken_by(call) + 1023) / 1024;
    failures += kilobytes > fiber_kilobytes ? 1 : 0;
    if (prints_all || kilobytes > fiber_kilobytes)
        std::printf("%4zu KB, %s, line %d: %s\n", kilobytes, subject, line, text);
}

/// So that the optimizer drops no call whose answer is not used.
template <class Call>
void keep_result_of(const Call& call) {
    if constexpr (std::is_void_v<decltype(call())>) {
        call();
    } else {
        const auto& answer = call();
        __asm__ volatile("" : : "r"(&answer) : "memory");
    }
}

// NOLINTNEXTLINE(readability-identifier-naming): only the library's macros need its prefix.
#define ON_FIBER(...) check(__LINE__, #__VA_ARGS__, [&] { keep_result_of([&] { return __VA_ARGS__; }); })

using point = std::array<double, 3>;
using ball = vc::sphere<point>;
using tree_type = vc::octree<point, int>;

volatile int visits = 0;
constexpr auto visit = [](const auto&... /*hit*/) { visits = visits + 1; };

/// It runs the tasks where the call is, as a job system does while it waits.
constexpr auto jobs = [](std::size_t count, vc::task_ref task) {
    while (count != 0) task(--count);
};

point place(std::size_t i) {
    return {static_cast<double>(i * 37 % 101) / 2, static_cast<double>(i * 53 % 103) / 4,
            static_cast<double>(i * 71 % 107) / 2};
}

struct scene {
    explicit scene(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            points.push_back(place(i));
            elsewhere.push_back(place(i + 7));
            balls.push_back({place(i), i % 50 == 0 ? 6 : 0.5});
            boxes.push_back(balls.back().bounds());
            // Most shots are short, and a few cross the world.
            if (i < 300) shots.push_back({place(i), i % 9 == 0 ? place(i + 1) : boxes.back().upper});
        }
    }

    /// Calls `use(shape)` with a shape of each kind.
    template <class Use>
    void for_each_shape(const Use& use) const {
        const point center = place(1);
        use(ball{center, 20});
        use(vc::box<point>{{0, 0, 0}, center});
        use(vc::capsule<point>{center, place(2), 5});
        use(vc::oriented_box<point>{center, {9, 9, 9}});
        use(vc::ellipsoid<point>{center, {9, 5, 9}});
        use(vc::triangle<point>{center, place(2), place(3)});
        use(vc::cone<point>{center, {1, 0, 0}, 0.5, 30});
        use(vc::convex<point>{{{1, 1, 0}, 30}, {{-1, 0, 1}, 30}, {{0, -1, -1}, 0}});
        use(vc::prism<point>(vc::polygon<std::array<double, 2>>{{0, 0}, {40, 0}, {0, 40}}, {.bottom = 0, .top = 9}));
    }

    std::vector<point> points;
    std::vector<point> elsewhere;
    std::vector<ball> balls;
    std::vector<vc::box<point>> boxes;
    std::vector<vc::segment<point>> shots;
};

/// What all six classes have. `context` is what `draw` needs beside the structure.
template <class Structure>
void common_calls(Structure& structure, const auto&... context) {
    Structure other;
    std::vector<std::byte> bytes;
    vc::svg_writer<point> svg({.window = {{0, 0, 0}, {9, 9, 9}}});
    ON_FIBER(vc::draw(svg, structure, context...));
    ON_FIBER(vc::digest(structure));
    ON_FIBER(vc::save(structure, bytes));
    ON_FIBER(vc::load(other, bytes).value());
    ON_FIBER(Structure(structure).memory_bytes());
    ON_FIBER((other = structure).size());
    ON_FIBER(other.shrink_to_fit());
    ON_FIBER(other.clear());
    if constexpr (requires { structure.shift_origin(place(1)); }) ON_FIBER(structure.shift_origin(place(1)).value());
}

/// What the grid and the tree both answer.
template <class Structure>
void searches(const scene& world, Structure& structure, const auto& execute) {
    const vc::swept_sphere<point> path{place(1), place(2), 1};
    world.for_each_shape([&](const auto& shape) { ON_FIBER(structure.query(shape, visit)); });
    ON_FIBER(structure.nearest(place(3), 1, visit));
    ON_FIBER(structure.nearest(place(3), 500, visit));
    ON_FIBER(structure.cast(path, visit));
    ON_FIBER(structure.cast_first(path));
    ON_FIBER(structure.cast_first(vc::ray<point>{place(1), {1, 1, 1}}));
    ON_FIBER(structure.cast_any(path));
    const vc::swept slide{vc::capsule<point>{place(1), place(2), 1}, point{9, 0, 0}};
    const auto hit = *structure.cast_first(slide);
    ON_FIBER(structure.cast_first(slide, {.skips_resting = true}));
    ON_FIBER(structure.impact(slide, hit));
    ON_FIBER(structure.for_each_first_hit(world.shots, std::identity{}, visit, {}, execute));
    ON_FIBER(structure.for_each_blocked(world.shots, std::identity{}, visit, {}, execute));
    ON_FIBER(structure.for_each_overlapping_pair(visit, execute));
    ON_FIBER(structure.for_each_overlapping_pair(structure, visit, execute));
    ON_FIBER(structure.for_each_pair(2.0, visit, execute));
    ON_FIBER(structure.for_each_pair(structure, 2.0, visit, execute));
    ON_FIBER(structure.for_each_nearest(1, 5.0, visit, {}, execute));
    ON_FIBER(structure.for_each_nearest(8, vc::unlimited<double>, visit, {}, execute));
}

void grid_calls(const scene& world, const auto& execute) {
    subject = "grid";
    const std::size_t count = world.points.size();
    vc::neighbor_grid<point> grid({.cell_size = 2});
    ON_FIBER(grid.reserve(count));
    ON_FIBER(grid.rebuild(world.points, execute));
    searches(world, grid, execute);
    ON_FIBER(grid.for_each_nearest(grid, 8, 5.0, visit, execute));
    ON_FIBER(grid.for_each_neighborhood(2.0, visit, execute));
    ON_FIBER(grid.for_each_neighborhood(grid, 2.0, visit, execute));
    ON_FIBER(grid.for_each_neighborhood_with_offsets(2.0, visit, execute));
    ON_FIBER(grid.cache_pairs(2.0, execute));
    ON_FIBER(grid.for_each_pair(2.0, visit, execute));
    ON_FIBER(grid.cell_order());
    ON_FIBER(grid.for_each_cell(visit));
    ON_FIBER(grid.unfiltered_candidates(place(1), visit));
    ON_FIBER([&] {
        for (std::size_t i = 0; i < count; ++i) grid.move(i, world.elsewhere[i]);
    }());
    ON_FIBER(grid.insert(count, world.balls[0]));
    ON_FIBER(grid.insert_all(world.balls, std::identity{}, [&](const ball& each) {
        return count + 1 + static_cast<std::size_t>(&each - world.balls.data());
    }));
    ON_FIBER(grid.set_layers(0, 1));
    ON_FIBER(grid.remove(0));
    ON_FIBER(grid.rebuild(world.boxes, std::identity{}, execute));
    searches(world, grid, execute);
    common_calls(grid);
}

/// What the tree and the interest manager both take.
template <class Structure>
std::vector<vc::entity_handle> edits(const scene& world, Structure& structure) {
    const auto one = [](const auto& /*element*/) { return 1; };
    std::vector<vc::entity_handle> handles;
    ON_FIBER(structure.reserve(world.points.size()));
    ON_FIBER(structure.insert_all(world.points, std::identity{}, one, handles));
    ON_FIBER(structure.insert_all(world.balls, std::identity{}, one));
    ON_FIBER([&] {
        for (const vc::box<point>& each : world.boxes) structure.insert(each, 1);
    }());
    if constexpr (requires { structure.insert(vc::triangle<point>{}, 1); }) {
        for (std::size_t i = 0; i < 3; ++i) {
            ON_FIBER(structure.insert(vc::triangle<point>{place(i), place(i + 1), place(i + 2)}, 1));
            ON_FIBER(structure.insert(vc::capsule<point>{place(i), place(i + 3), 1}, 1));
            ON_FIBER(structure.insert(vc::oriented_box<point>{place(i), {3, 1, 1}}, 1));
        }
    }
    ON_FIBER(structure.move_all(handles, world.elsewhere));
    ON_FIBER(structure.move(handles[0], point{1e6, 0, 0}));
    ON_FIBER(structure.move(handles[1], world.boxes[0]));
    ON_FIBER(structure.transfer(handles[2], 1, place(1)));
    ON_FIBER(structure.set_layers(handles[3], 1));
    ON_FIBER(structure.remove(handles[4]));
    return handles;
}

void tree_and_contact_calls(const scene& world, const auto& execute) {
    subject = "tree";
    tree_type tree;
    const std::vector<vc::entity_handle> handles = edits(world, tree);
    searches(world, tree, execute);
    ON_FIBER(tree.for_each_leaf(world.balls[0], visit));
    ON_FIBER(tree.stats());

    subject = "contacts";
    vc::contact_tracker<point, int> contacts({.radius = 0.5});
    ON_FIBER(contacts.reserve(tree.size(), tree.size()));
    ON_FIBER(contacts.set_rule([](const auto& first, const auto& /*second*/) { return first.value() == 1; }));
    ON_FIBER(contacts.update(tree, execute));
    for (std::size_t i = 5; i < 9; ++i) {
        tree.move(handles[i], place(i));
        ON_FIBER(contacts.update(tree, execute));
    }
    ON_FIBER(contacts.refresh(tree, handles[5]));
    ON_FIBER(contacts.touches(handles[5], handles[6]));
    ON_FIBER(contacts.for_each_contact(visit));
    ON_FIBER(contacts.for_each_contact_of(handles[5], visit));
    common_calls(contacts, tree);
    const tree_type level = tree;
    ON_FIBER(contacts.update(tree, level, execute));
    ON_FIBER(contacts.for_each_contact_of_second(handles[5], visit));
    subject = "tree";
    common_calls(tree);
    ON_FIBER(tree.remove_if([](const auto& entry) { return entry.is_box(); }));
}

/// A few calls recurse, once for each level. Here there are as many as there can be, and each has a fork.
void deepest_tree_calls() {
    subject = "deepest tree";
    tree_type tree({.bounds = {{0, 0, 0}, {1, 1, 1}}, .max_objects = 1, .max_depth = 128});
    std::vector<vc::entity_handle> handles;
    std::vector<ball> balls;
    for (int i = 0; i < 4'800; ++i) {
        const double size = std::ldexp(0.75, 32 - i % 160);
        const int round = i / 160;
        balls.push_back({{size, size * round / 32, 0}, 0});
        handles.push_back(*tree.insert(balls.back(), i));
    }
    failures += tree.stats().depth >= 128 ? 0 : 1;
    ON_FIBER(tree.for_each_overlapping_pair(visit));
    ON_FIBER(tree.move_all(handles, balls));
    ON_FIBER(tree.for_each_leaf(vc::universe{}, visit));
    common_calls(tree);
}

void interest_calls(const scene& world, const auto& execute) {
    subject = "interest";
    vc::interest_manager<point, int> server;
    const std::vector<vc::entity_handle> handles = edits(world, server);
    vc::perceiver_handle eye;
    ON_FIBER(server.set_rule([](const auto& /*eye*/, const auto& seen) { return seen.value() == 1; }));
    ON_FIBER(server.add_perceiver(world.boxes[0], {.chunk_events = true, .wakes = true}));
    for (std::size_t i = 5; i < 40; ++i) {
        eye = *server.add_perceiver(handles[i],
                                    {.radius = 12, .margin = 1, .cap = 20 + i % 2 * 900, .chunk_events = true});
    }
    ON_FIBER(server.update(execute));
    ON_FIBER(server.move_all(handles, world.points, execute));
    ON_FIBER(server.set_reach(handles[6], 30));
    ON_FIBER(server.set_priority(handles[7], 1));
    ON_FIBER(server.set_options(eye, {.radius = 20}));
    ON_FIBER(server.follow(eye, handles[50]));
    ON_FIBER(server.pin(eye, handles[8]));
    ON_FIBER(server.update(execute));
    ON_FIBER(server.unpin(eye, handles[8]));
    ON_FIBER(server.refresh(handles[9]));
    ON_FIBER(server.update(execute));
    ON_FIBER(server.for_each_due(eye, visit));
    ON_FIBER(server.for_each_visible(eye, visit));
    ON_FIBER(server.for_each_perceiver_of(handles[8], visit));
    ON_FIBER(server.for_each_chunk(eye, visit));
    ON_FIBER(server.for_each_perceiver(visit));
    ON_FIBER(server.explain(eye, handles[9]));
    ON_FIBER(server.remove(eye));
    common_calls(server);
}

void tracker_calls(const scene& world, const vc::region_tree<point, int>& map, const auto& execute) {
    for (const auto policy : {vc::overlap_policy::stay, vc::overlap_policy::first, vc::overlap_policy::all}) {
        vc::region_tracker<point, int> tracker({policy, 0.5});
        std::vector<vc::agent_handle> agents;
        ON_FIBER(tracker.add_all(world.points, {}, {}, agents));
        ON_FIBER(tracker.update(map, execute));
        ON_FIBER(tracker.move_all(agents, world.elsewhere, execute));
        ON_FIBER(tracker.set_radius(agents[0], 2));
        ON_FIBER(tracker.sweep(agents[0], place(1)));
        ON_FIBER(tracker.sweep(agents[1], place(2)));
        ON_FIBER(tracker.transfer(agents[2], map.find("ship"), place(2)));
        ON_FIBER(tracker.remove(agents[3]));
        ON_FIBER(tracker.update(map, execute));
        ON_FIBER(tracker.for_each_region(agents[0], visit));
        ON_FIBER(tracker.for_each_occupant(tracker.region(agents[0]), visit));
        ON_FIBER(tracker.for_each_agent(visit));
        common_calls(tracker, map);
    }
}

void region_calls(const scene& world, const auto& execute) {
    subject = "regions";
    vc::region_tree<point, int> map;
    const vc::region_handle land = *map.add(map.root(), ball{place(1), 60}, 0, {.name = "land"});
    const vc::region_handle ship = *map.add(map.root(), vc::universe{}, 0, {.coordinate_system = true, .name = "ship"});
    const auto measure = [&](vc::region_handle region) {
        ON_FIBER(map.nearest_point(region, place(9)));
        ON_FIBER(map.distance_to(region, place(9)));
        ON_FIBER(map.distance_to_boundary(region, place(9)));
    };
    world.for_each_shape([&](const auto& shape) {
        vc::region_handle added;
        ON_FIBER(added = *map.add(land, shape, 0));
        measure(added);
    });
    ON_FIBER(map.audit(visit));
    std::vector<vc::region_handle> lots;
    ON_FIBER(map.add_all(land, world.boxes, std::identity{}, [](const auto& /*box*/) { return 0; }, lots));
    ON_FIBER(map.reparent(lots[0], map.root()));
    ON_FIBER(map.reshape(lots[1], world.balls[0]));
    ON_FIBER(map.translate(land, point{1, 0, 0}));
    ON_FIBER(map.set_priority(lots[2], 1));
    ON_FIBER(map.set_enabled(lots[3], false));
    ON_FIBER(map.set_name(lots[4], "inn"));
    ON_FIBER(map.remove(lots[5]));
    ON_FIBER(map.set_pose(ship, {place(1)}));
    ON_FIBER(map.convert(place(2), ship, land));
    ON_FIBER(map.best_container(place(2)));
    ON_FIBER(map.for_each_container(place(2), visit));
    ON_FIBER(map.for_each_overlapping(world.boxes[0], visit));
    ON_FIBER(map.for_each_overlapping(world.balls[0], visit));
    ON_FIBER(map.for_each_child_within(land, place(2), 20, visit));
    ON_FIBER(map.for_each_descendant_within(land, place(2), 20, visit));
    ON_FIBER(map.nearest_child(land, place(2)));
    ON_FIBER(map.find("land/inn"));
    ON_FIBER(map.for_each_named("inn", visit));
    ON_FIBER(map.for_each_child(land, visit));
    tracker_calls(world, map, execute);
    common_calls(map);
}

void all_calls(const scene& world, const auto& execute) {
    grid_calls(world, execute);
    tree_and_contact_calls(world, execute);
    interest_calls(world, execute);
    region_calls(world, execute);
}

}  // namespace

int main(int argument_count, char** /*arguments*/) {
    prints_all = argument_count > 1;
    const std::size_t of_large_frame = stack_taken_by([] {
        std::array<char, 200'000> large{};
        __asm__ volatile("" : : "r"(large.data()) : "memory");
    });
    if (of_large_frame < 200'000) return EXIT_FAILURE;  // The paint does not work.

    all_calls(scene(100), vc::serial_executor{});
    all_calls(scene(1'500), vc::serial_executor{});
    all_calls(scene(1'500), jobs);
    deepest_tree_calls();
    if (failures != 0) std::printf("%d calls took more than %zu KB of stack.\n", failures, fiber_kilobytes);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
