#include <functional>

#include "models/tiling_model.hpp"
#include "support/catch.hpp"

namespace {

/// Regions above a large sibling of lower priority.
template <class S>
struct borderland {
    using point = std::array<S, 2>;

    borderland() { map.add(map.root(), vc::box<point>{{-9e6F, -9e6F}, {9e6F, 9e6F}}, "field", {.priority = -1}); }

    template <class Shape>
    void add(const char* name, const Shape& shape) {
        REQUIRE(map.add(map.root(), shape, name).has_value());
    }

    std::string sweep(const point& from, const point& to, vc::overlap_policy policy = vc::overlap_policy::first) const {
        vc::region_tracker<point, std::string> tracker({policy});
        const vc::agent_handle agent = *tracker.add(from);
        tracker.update(map);
        tracker.sweep(agent, to);
        std::string log;
        for (const auto& event : tracker.update(map))
            log += (event.kind == vc::transition::enter ? "+" : "-") + event.value;
        return log;
    }

    vc::region_tree<point, std::string, vc::any_shape<point>> map;
};

}  // namespace

TEMPLATE_TEST_CASE("A box and a polygon that share a border leave no gap for a sweep", "", float, double) {
    using point = std::array<TestType, 2>;
    const auto at = [](double x, double y) { return point{static_cast<TestType>(x), static_cast<TestType>(y)}; };
    borderland<TestType> land;
    land.add("box", vc::box{at(-20, -40.3), at(5.1, 100.7)});
    land.add("polygon", vc::polygon<point>{at(5.1, -40.3), at(30, -40.3), at(30, 100.7), at(5.1, 100.7)});
    for (const auto policy : {vc::overlap_policy::stay, vc::overlap_policy::first}) {
        CHECK(land.sweep(at(-0.1, 0.6), at(14.1, 0.7), policy) == "-box+polygon");
        CHECK(land.sweep(at(14.1, 0.7), at(-0.1, 0.6), policy) == "-polygon+box");
    }
}

TEMPLATE_TEST_CASE("A long sweep reports a gap or a region of the least possible width", "", float, double) {
    using point = std::array<TestType, 2>;
    const TestType border = GENERATE(TestType{0}, TestType{1});
    const TestType next = border == 0 ? TestType{1e-30F} : std::nextafter(border, TestType{2});
    borderland<TestType> land;
    land.add("A", vc::box<point>{{-1e6F, -9}, {border, 9}});
    SECTION("Beside a polygon") {
        land.add("B", vc::polygon<point>{{next, -9}, {1e6F, -9}, {1e6F, 9}, {next, 9}});
    }
    SECTION("Beside a convex") {
        land.add("B", vc::convex<point>{{{-1, 0}, -next}});
    }
    CHECK(land.sweep({-9e5F, 1}, {7e5F, 2}) == "-A+field-field+B");
    land.add("wire", vc::box<point>{{border, -9}, {next, 9}});
    CHECK(land.sweep({-9e5F, 1}, {7e5F, 2}, vc::overlap_policy::stay) == "-A+wire-wire+B");
    CHECK(land.sweep({7e5F, 2}, {-9e5F, 1}, vc::overlap_policy::stay) == "-B+wire-wire+A");
}

TEMPLATE_TEST_CASE("Slanted edges are told apart exactly, at any angle", "", float, double) {
    using S = TestType;
    using point = std::array<S, 2>;
    models::choices pick(1);
    const auto any = [&](double low, double high) { return static_cast<S>(pick.between(low, high)); };
    for (int i = 0; i < 200; ++i) {
        // Both edges lie on the line y = 2x, unless the second one's end is drawn back by its last digit.
        const auto on_line = [](S x) { return point{x, 2 * x}; };
        const point low = on_line(any(-90, -50) / 3);
        point high = on_line(any(50, 90) / 3);
        const bool has_gap = pick.one_in(2);
        if (has_gap) high[0] = std::nextafter(high[0], S{99});
        borderland<S> land;
        land.add("A", vc::polygon<point>{on_line(any(-99, -40) / 3), on_line(any(40, 99) / 3), {-99, 99}});
        land.add("B", vc::polygon<point>{high, low, {99, -99}});

        const auto beside = [&](S x, S side) {
            return point{x, pick.one_in(2) ? 2 * x + side * any(1, 9) / 7
                                           : 2 * x + side * 256 * std::numeric_limits<S>::epsilon()};
        };
        const point from = beside(any(-20, 20) / 3, 1);
        const point to = beside(any(-20, 20) / 3, -1);
        REQUIRE(land.sweep(from, to) == (has_gap ? "-A+field-field+B" : "-A+B"));
        REQUIRE(land.sweep(to, from) == (has_gap ? "-B+field-field+A" : "-B+A"));
    }
}

TEST_CASE("Beside a turned box, only a gap as thin as its rounding is closed") {
    using point = std::array<float, 2>;
    const auto turn = vc::rotation<point>::from_angle(0.6);
    const auto along = [&](float x) { return point{x * turn.axes[0][0], x * turn.axes[0][1]}; };
    for (const float gap : {0.0F, 1e-4F}) {
        borderland<float> land;
        land.add("A", vc::oriented_box<point>{along(1.1F), {2, 3}, turn});
        land.add("B", vc::oriented_box<point>{along(5.1F + gap), {2, 3}, turn});
        CHECK(land.sweep(along(0), along(6)) == (gap == 0 ? "-A+B" : "-A+field-field+B"));
    }
}

TEST_CASE("A shape of the user's own meets a box with no gap, through its own clip") {
    using point = std::array<double, 2>;
    struct east {
        [[nodiscard]] static bool contains(const point& p) { return p[0] >= 5.1; }
        [[nodiscard]] static vc::box<point> bounds() { return {{5.1, -99}, {99, 99}}; }
        static void clip(const point& from, const point& to, const std::function<void(double, double)>& visit) {
            visit(1 - (to[0] - 5.1) / (to[0] - from[0]), 1);
        }
    };
    vc::region_tree<point, int, vc::any_shape<point, east>> map;
    map.add(map.root(), vc::box<point>{{-99, -99}, {5.1, 99}}, 1);
    map.add(map.root(), east{}, 2);
    map.add(map.root(), vc::universe{}, 0, {.priority = -1});
    vc::region_tracker<point, int> tracker;
    for (int i = 0; i < 100; ++i) tracker.sweep(*tracker.add({-0.1 * i, 0}), {14.1, 0.7});
    CHECK(tracker.update(map).size() == 300);
    CHECK(std::none_of(tracker.events().begin(), tracker.events().end(),
                       [](const auto& each) { return each.value == 0; }));
}

TEST_CASE("Sweeps over tiles of mixed shapes never fall between them", "[model]") {
    CHECK(models::run_seeds<models::tiling_model<float, 2>>(60, 100) == models::no_failure);
    CHECK(models::run_seeds<models::tiling_model<double, 2>>(60, 100) == models::no_failure);
    CHECK(models::run_seeds<models::tiling_model<float, 3>>(60, 100) == models::no_failure);
    CHECK(models::run_seeds<models::tiling_model<double, 3>>(60, 100) == models::no_failure);
}
