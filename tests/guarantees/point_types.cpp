#define GLM_FORCE_INTRINSICS  // NOLINT(readability-identifier-naming): GLM's name. Aligned types need it.
#include <vicinity/neighbor_grid.hpp>
#include <vicinity/quadtree.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/type_aligned.hpp>

#include "support/catch.hpp"

namespace {

/// As in Unreal, and with no default constructor.
struct upper_case {
    upper_case(double x, double y, double z) : Z(z), Y(y), X(x) {}
    double Z, Y, X;
};

class sealed {
public:
    sealed(float east, float north) : values_{east, north} {}
    [[nodiscard]] float at(std::size_t axis) const { return values_[axis]; }

private:
    std::array<float, 2> values_;
};

struct too_wide {
    std::int64_t x, y;
};

}  // namespace

template <>
struct vicinity::point_traits<sealed> {
    using scalar_type = float;
    static constexpr std::size_t dimensions = 2;
    static float get(const sealed& point, std::size_t axis) { return point.at(axis); }
    static sealed make(float x, float y) { return {x, y}; }
};

static_assert(!vc::point<too_wide> && !vc::point<float> && !vc::point<std::array<float, 4>>);

// GLM's plain types and std::array are what the other tests use. This file's GLM is configured differently, so it must
// not share a type with them.
TEMPLATE_TEST_CASE("Users keep their own vector types", "", glm::aligned_vec3, glm::aligned_dvec2, upper_case, sealed) {
    using S = vc::scalar_of<TestType>;
    const auto at = [](S x, S y) {
        if constexpr (vc::point_2d<TestType>) {
            return TestType(x, y);
        } else {
            return TestType(x, y, 7);
        }
    };
    const std::vector<TestType> points{at(3, 4), at(4, 4)};
    vc::neighbor_grid<TestType> grid;
    vc::spatial_tree<TestType, int> tree;
    grid.rebuild(points);
    for (const TestType& each : points) tree.insert(each, 0);
    std::vector<std::uint32_t> indices;
    std::vector<vc::entity_handle> entities;
    grid.query(vc::sphere{at(0, 0), S{5}}, indices);
    tree.query(vc::sphere{at(0, 0), S{5}}, entities);
    REQUIRE(indices == std::vector<std::uint32_t>{0});
    REQUIRE(entities.size() == 1);
    CHECK(vc::point_traits<TestType>::get(tree.position(entities[0]), 0) == 3);
    CHECK(vc::point_traits<TestType>::get(grid.position(0), 1) == 4);
}
