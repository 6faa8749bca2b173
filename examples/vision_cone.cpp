// An engine's own vector type, and a shape of its own that works in every query.
#include <vicinity/quadtree.hpp>

#include <cmath>
#include <cstdio>
#include <set>
#include <string>

namespace vc = vicinity;

namespace engine {

/// With public members x and y it would need no traits.
class vector {
public:
    vector(float east, float north) : east_(east), north_(north) {}
    [[nodiscard]] float east() const { return east_; }
    [[nodiscard]] float north() const { return north_; }

private:
    float east_;
    float north_;
};

}  // namespace engine

template <>
struct vicinity::point_traits<engine::vector> {
    using scalar_type = float;
    static constexpr std::size_t dimensions = 2;
    static float get(const engine::vector& point, std::size_t axis) { return axis == 0 ? point.east() : point.north(); }
    static engine::vector make(float x, float y) { return {x, y}; }
};

namespace {

/// `contains` defines a shape. `bounds` only has to cover it.
struct vision_cone {
    vc::sphere<engine::vector> range;
    engine::vector facing;  ///< Of unit length.
    float half_angle;

    [[nodiscard]] bool contains(const engine::vector& point) const {
        const float east = point.east() - range.center.east();
        const float north = point.north() - range.center.north();
        const float ahead = east * facing.east() + north * facing.north();
        return range.contains(point) && ahead >= std::hypot(east, north) * std::cos(half_angle);
    }
    [[nodiscard]] vc::box<engine::vector> bounds() const { return range.bounds(); }
};

static_assert(vc::shape<vision_cone, engine::vector>);

}  // namespace

int main() {
    vc::quadtree<engine::vector, std::string> yard;
    yard.insert({10, 2}, "thief ahead");
    yard.insert({14, -6}, "cat by the wall");
    yard.insert({-3, 0}, "thief behind");
    yard.insert({2, 9}, "thief to the side");
    yard.insert({30, 0}, "thief in the distance");

    const vision_cone guard{.range = {{0, 0}, 20}, .facing = {1, 0}, .half_angle = 0.6F};
    std::set<std::string> seen;
    yard.query(guard, [&](auto entry) { seen.insert(entry.value()); });

    for (const std::string& name : seen) std::printf("The guard sees the %s.\n", name.c_str());
    return seen == std::set<std::string>{"thief ahead", "cat by the wall"} ? 0 : 1;
}
