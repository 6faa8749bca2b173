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

/// The ring between two circles. `contains` defines a shape, and `bounds` only has to cover it.
struct shock_wave {
    vc::sphere<engine::vector> front;
    float thickness;

    [[nodiscard]] bool contains(const engine::vector& point) const {
        const float distance = std::hypot(point.east() - front.center.east(), point.north() - front.center.north());
        return front.contains(point) && distance >= front.radius - thickness;
    }
    [[nodiscard]] vc::box<engine::vector> bounds() const { return front.bounds(); }
};

static_assert(vc::shape<shock_wave, engine::vector>);

}  // namespace

int main() {
    vc::quadtree<engine::vector, std::string> yard;
    yard.insert({1, 2}, "barrel");
    yard.insert({10, 2}, "cart");
    yard.insert({-6, -7}, "fence");
    yard.insert({30, 0}, "barn");

    const shock_wave wave{.front = {{0, 0}, 11}, .thickness = 3};
    std::set<std::string> shaken;
    yard.query(wave, [&](auto entry) { shaken.insert(entry.value()); });

    for (const std::string& name : shaken) std::printf("The wave is passing the %s.\n", name.c_str());
    return shaken == std::set<std::string>{"cart", "fence"} ? 0 : 1;
}
