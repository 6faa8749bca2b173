// Mistakes that must not compile. Each marked line gets one error, which says what to write.
#ifdef EXPECT_FAILURE
#include <vicinity/vicinity.hpp>

#include <glm/glm.hpp>

#include <vector>

namespace vc = vicinity;
using glm::vec2;

// A compiler reports a mistake once for each type, so each line has a type of its own.
template <int Line>
struct high : glm::vec3 {};
#define HIGH high<__LINE__>()
#define HIGHS std::vector<high<__LINE__>>()

template <int Line>
struct rectangle {
    float x, y, w, h;
};
#define RECTANGLE rectangle<__LINE__>

struct long_rectangle {
    float x, y, width, height;
};

struct unit {
    glm::vec3 position;
};

struct inconvertible {
    float x, y, z;
};

const auto ignore = [](auto&&...) {};
const auto zero = [](auto&&...) { return 0U; };

void misuse(vc::quadtree<vec2, int>& tree, const std::vector<vc::entity_handle>& handles) {
    tree.insert(HIGH, 0, {.layers = 1});                          // error: on_ground
    tree.insert(glm::vec4{}, 0);                                  // error: on_ground
    tree.insert(glm::ivec3{}, 0);                                 // error: on_ground
    tree.insert(inconvertible{}, 0);                              // error: on_ground
    tree.transfer(handles[0], 7, HIGH);                           // error: on_ground
    tree.move(handles[0], HIGH);                                  // error: on_ground
    tree.insert_all(std::vector<unit>(), &unit::position, zero);  // error: on_ground
    tree.move_all(handles, HIGHS);                                // error: on_ground
    tree.nearest(HIGH, 1, ignore, {.max_distance = 1});           // error: on_ground
}

void misuse(vc::neighbor_grid<vec2>& grid) {
    grid.rebuild(HIGHS);                                         // error: on_ground
    grid.rebuild(HIGHS, vc::serial_executor{});                  // error: on_ground
    grid.rebuild(std::vector<int>(), [](int) { return HIGH; });  // error: on_ground
    grid.insert_all(HIGHS, std::identity{}, zero);               // error: on_ground
    grid.insert(0, HIGH);                                        // error: on_ground
    grid.shift_origin(HIGH);                                     // error: on_ground
    grid.move(0, HIGH);                                          // error: on_ground
    grid.nearest(HIGH, 1, ignore);                               // error: on_ground
    grid.unfiltered_candidates(HIGH, ignore);                    // error: on_ground
    ignore(grid.cell_of(HIGH));                                  // error: on_ground
    ignore(grid.offset({0, 0}, HIGH));                           // error: on_ground
}

void misuse(vc::interest_manager<vec2, int>& world, const std::vector<vc::entity_handle>& handles) {
    world.insert(HIGH, 0);                           // error: on_ground
    world.transfer(handles[0], 7, HIGH);             // error: on_ground
    world.insert_all(HIGHS, std::identity{}, zero);  // error: on_ground
    world.move(handles[0], HIGH);                    // error: on_ground
    world.move_all(handles, HIGHS);                  // error: on_ground
}

void misuse(vc::region_tree<vec2, int>& map, vc::region_handle spot) {
    map.translate(spot, HIGH);                              // error: on_ground
    map.for_each_container(HIGH, ignore);                   // error: on_ground
    map.for_each_child_within(spot, HIGH, 1, ignore);       // error: on_ground
    map.for_each_descendant_within(spot, HIGH, 1, ignore);  // error: on_ground
    ignore(map.best_container(HIGH));                       // error: on_ground
    ignore(map.nearest_child(spot, HIGH));                  // error: on_ground
    ignore(map.nearest_point(spot, HIGH));                  // error: on_ground
    ignore(map.distance_to(spot, HIGH));                    // error: on_ground
    ignore(map.distance_to_boundary(spot, HIGH));           // error: on_ground
}

void misuse(vc::region_tracker<vec2, int>& tracker, const std::vector<vc::agent_handle>& agents) {
    tracker.add(HIGH);                                     // error: on_ground
    tracker.add_all(HIGHS);                                // error: on_ground
    tracker.move(agents[0], HIGH);                         // error: on_ground
    tracker.move_all(agents, HIGHS);                       // error: on_ground
    tracker.sweep(agents[0], HIGH);                        // error: on_ground
    tracker.transfer(agents[0], vc::root_region, HIGH);    // error: on_ground
    tracker.start_from(agents[0], vc::root_region, HIGH);  // error: on_ground
}

void misuse(vc::box<vec2>& box, vc::sphere<vec2>& sphere, vc::oriented_box<vec2>& plank, vc::ellipsoid<vec2>& egg) {
    ignore(box.contains(HIGH));                         // error: on_ground
    ignore(box.nearest_boundary_point(HIGH));           // error: on_ground
    box.clip({0, 0}, HIGH, ignore);                     // error: on_ground
    box.translate(HIGH);                                // error: on_ground
    ignore(sphere.contains(HIGH));                      // error: on_ground
    ignore(sphere.nearest_boundary_point(HIGH));        // error: on_ground
    sphere.clip({0, 0}, HIGH, ignore);                  // error: on_ground
    sphere.translate(HIGH);                             // error: on_ground
    ignore(plank.contains(HIGH));                       // error: on_ground
    ignore(plank.nearest_boundary_point(HIGH));         // error: on_ground
    plank.clip({0, 0}, HIGH, ignore);                   // error: on_ground
    plank.translate(HIGH);                              // error: on_ground
    ignore(egg.contains(HIGH));                         // error: on_ground
    ignore(egg.nearest_boundary_point(HIGH));           // error: on_ground
    egg.clip({0, 0}, HIGH, ignore);                     // error: on_ground
    egg.translate(HIGH);                                // error: on_ground
    ignore(vc::box<vec2>::from_corners({0, 0}, HIGH));  // error: on_ground
    ignore(vc::box<vec2>::from_center(HIGH, {1, 1}));   // error: on_ground
}

void misuse(vc::capsule<vec2>& road, vc::convex<vec2>& wedge, vc::polygon<vec2>& field, vc::any_shape<vec2>& any) {
    ignore(road.contains(HIGH));                 // error: on_ground
    ignore(road.nearest_boundary_point(HIGH));   // error: on_ground
    road.clip({0, 0}, HIGH, ignore);             // error: on_ground
    road.translate(HIGH);                        // error: on_ground
    ignore(wedge.contains(HIGH));                // error: on_ground
    ignore(wedge.nearest_boundary_point(HIGH));  // error: on_ground
    wedge.clip({0, 0}, HIGH, ignore);            // error: on_ground
    wedge.translate(HIGH);                       // error: on_ground
    ignore(field.contains(HIGH));                // error: on_ground
    ignore(field.nearest_boundary_point(HIGH));  // error: on_ground
    field.clip({0, 0}, HIGH, ignore);            // error: on_ground
    field.translate(HIGH);                       // error: on_ground
    ignore(any.contains(HIGH));                  // error: on_ground
    ignore(any.nearest_boundary_point(HIGH));    // error: on_ground
    any.clip({0, 0}, HIGH, ignore);              // error: on_ground
    any.translate(HIGH);                         // error: on_ground
}

void misuse(vc::triangle<vec2>& sail, vc::cone<vec2>& sight) {
    ignore(sail.contains(HIGH));                 // error: on_ground
    ignore(sail.nearest_boundary_point(HIGH));   // error: on_ground
    sail.clip({0, 0}, HIGH, ignore);             // error: on_ground
    sail.translate(HIGH);                        // error: on_ground
    ignore(sight.contains(HIGH));                // error: on_ground
    ignore(sight.nearest_boundary_point(HIGH));  // error: on_ground
    sight.clip({0, 0}, HIGH, ignore);            // error: on_ground
    sight.translate(HIGH);                       // error: on_ground
}

void take_rectangles_for_points() {
    vc::quadtree<RECTANGLE, int>().insert({1, 2, 3, 4}, 0);                  // error: from_rectangle
    vc::quadtree<long_rectangle, int>().insert({1, 2, 3, 4}, 0);             // error: from_rectangle
    vc::neighbor_grid<RECTANGLE>().insert(0, {1, 2, 3, 4});                  // error: from_rectangle
    vc::interest_manager<RECTANGLE, int>().insert({1, 2, 3, 4}, 0);          // error: from_rectangle
    ignore(vc::region_tree<RECTANGLE, int>().best_container({1, 2, 3, 4}));  // error: from_rectangle
    vc::region_tracker<RECTANGLE, int>().add({1, 2, 3, 4});                  // error: from_rectangle
    ignore(vc::sphere<RECTANGLE>().contains({1, 2, 3, 4}));                  // error: from_rectangle
}
#endif
