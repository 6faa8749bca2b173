// Game engines' own vectors, arrays and rectangles need no adaptor.
#include "support/engine_types.hpp"

#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

template <>
struct vicinity::quaternion_traits<stand_ins::Quat> {
    static quaternion_parts<float> parts(const stand_ins::Quat& q) {
        return {.w = q.GetW(), .x = q.GetX(), .y = q.GetY(), .z = q.GetZ()};
    }
};

namespace engine_types {

using namespace stand_ins;

struct unreal {
    template <class T>
    using array = TArray<T>;
};

struct godot {
    template <class T>
    using array = LocalVector<T>;
};

template <template <class> class Array, class T>
std::vector<T> listed(const Array<T>& array) {
    std::vector<T> all;
    for (const T& each : array) all.push_back(each);
    return all;
}

struct particle {
    float position[2];
    int id;
};

static_assert(vc::point_3d<FVector> && vc::integer_point<FIntPoint> && vc::point_3d<Vector3>);
static_assert(vc::projection<float (particle::*)[2], std::vector<particle>, vec2>);
static_assert(!vc::projection<float (particle::*)[2], std::vector<particle>, vec3>);
static_assert(!vc::projection<std::identity, float[5][3], vec2>, "An array never loses its z unasked.");
static_assert(vc::projection<std::identity, float[5][3], vec3> && vc::projection<std::identity, float[5][4], vec3>);
static_assert(!vc::rectangle_for<Vector2, vec2> && !vc::detail::rectangle_taken_for_point<Vector2>);
static_assert(!vc::sink<const TArray<int>&, int> && !vc::sink<TArray<int>, int>);

TEMPLATE_TEST_CASE("Containers with a pointer and a count are inputs and sinks", "", unreal, godot) {
    using particles = typename TestType::template array<particle>;
    const particles near{{{0, 0}, 10}, {{3, 4}, 11}, {{50, 0}, 12}};
    particles far{{{100, 0}, 10}, {{200, 0}, 11}, {{1, 1}, 12}};

    SECTION("in a grid") {
        vc::neighbor_grid<vec2> grid;
        CHECK(grid.rebuild(near, &particle::position).accepted == 3);
        CHECK(grid.insert_all(far, &particle::position, &particle::id).accepted == 3);
        typename TestType::template array<std::int32_t> indices{7, 7, 7};
        grid.nearest({4, 4}, 2, indices);
        CHECK(listed(indices) == std::vector{1, 12});

        grid.rebuild(near, &particle::position);
        typename TestType::template array<std::pair<std::uint32_t, std::uint32_t>> pairs;
        grid.for_each_overlapping_pair(typename TestType::template array<float>{2, 3, 1}, pairs);
        REQUIRE(listed(pairs).size() == 1);
        CHECK(listed(pairs)[0].first + listed(pairs)[0].second == 1);
    }
    SECTION("in a tree and an interest manager") {
        const auto fill_and_move = [&](auto& structure) {
            typename TestType::template array<vc::entity_handle> handles;
            CHECK(structure.insert_all(near, &particle::position, &particle::id, handles).accepted == 3);
            CHECK(structure.position(listed(handles).at(1)) == vec2{3, 4});
            CHECK(structure.move_all(handles, far, &particle::position).accepted == 3);
            return listed(handles);
        };
        vc::quadtree<vec2, int> tree;
        vc::interest_manager<vec2, int> world;
        const std::vector<vc::entity_handle> handles = fill_and_move(tree);
        CHECK(world.position(fill_and_move(world).at(2)) == vec2{1, 1});
        typename TestType::template array<vc::entity_handle> found;
        tree.query(vc::sphere{vec2{0, 0}, 9}, found);
        CHECK(listed(found) == std::vector{handles[2]});
    }
    SECTION("in a tracker") {
        vc::region_tracker<vec2, int> tracker;
        typename TestType::template array<vc::agent_handle> agents;
        tracker.add_all(near, &particle::position, [](const particle&) { return vc::agent_options{}; }, agents);
        CHECK(tracker.position(listed(agents).at(1)) == vec2{3, 4});
        CHECK(tracker.move_all(agents, far, &particle::position).accepted == 3);
        CHECK(tracker.position(listed(agents).at(1)) == vec2{200, 0});
    }
    SECTION("in shapes") {
        using ring = typename TestType::template array<vec2>;
        const ring outline{{0, 0}, {9, 0}, {0, 9}};
        const vc::polygon<vec2> holed(typename TestType::template array<ring>{outline, {{1, 1}, {4, 1}, {1, 4}}});
        CHECK(vc::polygon<vec2>(outline).contains({2, 2}));
        CHECK(!holed.contains({2, 2}));
        CHECK(holed.contains({4, 4}));
        const vc::convex<vec2> corner(typename TestType::template array<vc::plane<vec2>>{{{1, 0}, 2}, {{0, 1}, 3}});
        CHECK(corner.contains({2, 3}));
        CHECK(!corner.contains({2, 4}));
    }
}

TEST_CASE("A quaternion may have upper-case members") {
    const auto turn = vc::rotation<FVector>::from_quaternion(FQuat{0, 0, 1, 1});
    CHECK(turn.axes[0].Y == 1);
    CHECK(turn.axes[1].X == -1);
    CHECK(turn.axes[2].Z == 1);
}

TEST_CASE("Any other quaternion is read through its traits") {
    static_assert(vc::quaternion<Quat> && !vc::quaternion<vec3>);
    const auto turn = vc::rotation<vec3>::from_quaternion(Quat{0, 0, 1, 1});  // A quarter turn about z.
    CHECK(turn.axes[0] == vec3{0, 1, 0});
    CHECK(turn.axes[1] == vec3{-1, 0, 0});
}

TEST_CASE("Shapes that own memory can be held in an array that moves them as bytes") {
    LocalVector<vc::convex<vec2>> hulls;
    LocalVector<vc::any_shape<vec2>> shapes;
    for (int i = 1; i <= 20; ++i) {
        const auto size = static_cast<float>(i);
        hulls.push_back({{{1, 0}, size}, {{-1, 0}, size}, {{0, 1}, size}, {{0, -1}, size}, {{1, 1}, size}});
        shapes.push_back(vc::polygon<vec2>{{0, 0}, {size, 0}, {0, size}});
    }
    hulls.resize(21);
    shapes.resize(21);
    for (int i = 1; i <= 20; ++i) {
        CAPTURE(i);
        CHECK(vc::distance_to(hulls.ptr()[i - 1], vec2{-30, 0}) == static_cast<float>(30 - i));
        CHECK(vc::distance_to(shapes.ptr()[i - 1], vec2{30, 0}) == static_cast<float>(30 - i));
    }
    CHECK(hulls.ptr()[20].contains({1e9F, 0}));
    CHECK(vc::distance_to(shapes.ptr()[20], vec2{3, 4}) == 5);

    LocalVector<vc::prism<vec3>> towers;
    towers.resize(1);
    CHECK(towers.ptr()[0].contains({0, 7, 0}));
    CHECK(vc::polygon<vec2>().validate().error() == vc::errc::invalid_shape);
}

TEST_CASE("Boxes come from a center, and from rectangles") {
    struct raylib_rectangle {
        float x, y, width, height;
    };
    const auto is_it = [](const vc::box<vec2>& box) { return box.lower == vec2{1, 2} && box.upper == vec2{5, 8}; };
    CHECK(is_it(vc::box<vec2>::from_center({3, 5}, {2, 3})));
    CHECK(is_it(vc::box<vec2>::from_rectangle(raylib_rectangle{1, 2, 4, 6})));
    CHECK(is_it(vc::box<vec2>::from_rectangle(Rect2{{5, 2}, {-4, 6}})));
    CHECK(vc::box<vec3>::from_rectangle(AABB{{1, 2, 3}, {1, 1, 1}}).upper == vec3{2, 3, 4});
    STATIC_REQUIRE(!vc::rectangle_for<AABB, vec2>);
    STATIC_REQUIRE(!vc::rectangle_for<vec2, vec2>);

    CHECK(vc::box<vec2>::from_center({3, 5}, {2, -3}).validate().error() == vc::errc::invalid_shape);
    CHECK(vc::box<vec2>::from_rectangle(Rect2{{0, 0}, {not_a_number, 1}}).validate().error() == vc::errc::not_finite);
    const auto whole = vc::box<glm::ivec2>::from_rectangle(raylib_rectangle{0.9F, -0.1F, 1.2F, 3e9F});
    CHECK(whole.lower == glm::ivec2{0, -1});
    CHECK(whole.upper == glm::ivec2{3, std::numeric_limits<int>::max()});
}

}  // namespace engine_types
