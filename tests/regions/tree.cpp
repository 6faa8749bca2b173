#include <vicinity/region_tree.hpp>

#include <set>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/vectors.hpp"

namespace {

using map_type = vc::region_tree<vec2, int>;

struct town {
    map_type map;
    vc::region_handle west = *map.add(map.root(), square(0, 100), 1, {.name = "west"});
    vc::region_handle inn = *map.add(west, square(10, 40), 2, {.name = "inn"});
    vc::region_handle bar = *map.add(inn, square(20, 25), 3, {.name = "bar"});
    vc::region_handle east = *map.add(map.root(), square(200, 300), 4);
    vc::region_handle dock = *map.add(east, vc::sphere{vec2{250}, 5.0F}, 5);
};

/// Counts how often it is asked.
struct counted_disc {
    vc::sphere<vec2> disc;
    int* questions;

    [[nodiscard]] bool contains(const vec2& p) const { return ++*questions != 0 && disc.contains(p); }
    [[nodiscard]] vc::box<vec2> bounds() const { return disc.bounds(); }
};

}  // namespace

TEST_CASE_METHOD(town, "best_container goes down, up, into a cousin, or stays put") {
    CHECK(map.best_container({22, 22}) == bar);
    CHECK(map.best_container({5, 5}, bar) == west);
    CHECK(map.best_container({150, 150}, bar) == map.root());
    CHECK(map.best_container({253, 254}, bar) == dock);
    CHECK(map.best_container({15, 15}, inn) == inn);
    CHECK(!map.best_container({15, 15}, vc::region_handle{}));
    CHECK(!map.best_container({not_a_number, 15}));
}

TEST_CASE_METHOD(town, "Of overlapping children the first wins, but a point stays where it is") {
    const vc::region_handle yard = *map.add(west, square(30, 35), 6);
    CHECK(map.best_container({32, 32}) == inn);
    CHECK(map.best_container({32, 32}, yard) == yard);
    map.set_priority(yard, 1);
    CHECK(map.best_container({32, 32}) == yard);
}

TEST_CASE_METHOD(town, "Of several universes the first always wins") {
    const vc::region_handle first = *map.add(map.root(), vc::universe{}, 6);
    map.add(map.root(), vc::universe{}, 7);
    CHECK(map.best_container({-5, 1e17F}, bar) == first);
}

TEST_CASE_METHOD(town, "A coordinate system is never entered, left, moved along or reparented across") {
    const vc::region_handle cellar = *map.add(inn, square(0, 30), 6, {.coordinate_system = true});
    const vc::region_handle vault = *map.add(cellar, square(1, 2), 7);
    CHECK(map.best_container({15, 15}) == inn);
    CHECK(map.best_container({22, 22}, vault) == cellar);
    CHECK(!map.best_container({35, 35}, vault));
    map.translate(west, {1'000, 0});
    CHECK(map.best_container({1'022, 22}) == bar);
    CHECK(map.best_container({1, 1}, cellar) == vault);
    CHECK(map.reparent(vault, inn).error() == vc::errc::different_system);
    CHECK(map.reparent(cellar, east));
    CHECK(map.coordinate_system(vault) == cellar);
}

TEST_CASE_METHOD(town, "Regions have paths, relatives and distances") {
    CHECK(map.find("west/inn/bar") == bar);
    CHECK(map.find("bar", inn) == bar);
    CHECK(!map.find("west/bar"));
    std::vector<vc::region_handle> ancestors;
    map.for_each_ancestor(bar, ancestors);
    CHECK(ancestors == std::vector{inn, west, map.root()});
    CHECK(*map.nearest_point(inn, {0, 15}) == vec2{10, 15});
    CHECK(*map.distance_to_boundary(inn, {12, 15}) == 2);
    CHECK(*map.distance_to(inn, {12, 15}) == 0);
    CHECK(*map.distance_to_boundary(map.root(), {0, 0}) == vc::unlimited<float>);
    CHECK(map.name(*map.add(east, square(0, 1), 0, {.name = map.name(west)})) == "west");
}

TEST_CASE_METHOD(town, "The region tree refuses bad input by name, and changes nothing") {
    CHECK(map.add(west, square(0, infinite), 0).error() == vc::errc::not_finite);
    CHECK(map.add(west, vc::sphere{vec2{0}, -1.0F}, 0).error() == vc::errc::invalid_shape);
    CHECK(map.reshape(inn, vc::polygon<vec2>{{0, 0}, {1, 1}}).error() == vc::errc::invalid_shape);
    CHECK(map.add(west, square(0, 1), 0, {.name = "a/b"}).error() == vc::errc::invalid_name);
    CHECK(map.add({}, square(0, 1), 0).error() == vc::errc::stale_handle);
    CHECK(map.reparent(west, bar).error() == vc::errc::cycle);
    CHECK(map.remove(map.root()).error() == vc::errc::is_root);
    CHECK(map.translate(west, {1e18F, 0}).error() == vc::errc::out_of_range);
    CHECK(map.size() == 5);
    CHECK(map.best_container({22, 22}) == bar);
    CHECK(support::is_misuse("inside its own visitor",
                             [&] { map.for_each_child(map.root(), [&](auto child) { map.remove(child); }); }));
}

TEST_CASE("What was moved from stays safe to use") {
    vc::region_tree<vec2, std::reference_wrapper<const char>> map({}, "r"[0]);
    vc::polygon<vec2> field{{0, 0}, {9, 0}, {0, 9}};
    const auto taken = std::pair(std::move(map), std::move(field));
    // NOLINTBEGIN(bugprone-use-after-move)
    CHECK(map.add(map.root(), field, "f"[0]) == vc::errc::invalid_shape);
    CHECK(support::is_misuse("moved from", [&] { return map.value(map.root()); }));
    CHECK(map.set_value(map.root(), "s"[0]));
    CHECK(map.value(map.root()).get() == 's');
    // NOLINTEND(bugprone-use-after-move)
    CHECK(taken.first.value(vc::root_region).get() == 'r');
}

TEST_CASE("In 3D a region may be a footprint or a single point") {
    vc::region_tree<vec3, int> map;
    const vc::region_handle field = *map.add(map.root(), vc::prism<vec3>(vc::polygon<vec2>{{0, 0}, {9, 0}, {0, 9}}), 1);
    const vc::region_handle spot = *map.add(field, vc::box{vec3{1}, vec3{1}}, 2);
    CHECK(map.best_container({1, -500, 1}) == field);
    CHECK(map.best_container(vec3{1}) == spot);
}

TEST_CASE("A user's shape mixes with the others, and what it lacks is named") {
    int questions = 0;
    vc::region_tree<vec2, int, vc::any_shape<vec2, counted_disc>> map;
    const vc::region_handle room = *map.add(map.root(), square(-9, 9), 0);
    const vc::region_handle first = *map.add(room, counted_disc{{vec2{0}, 5}, &questions}, 0);
    for (int i = 0; i < 2'000; ++i) map.add(room, counted_disc{{vec2{0}, 5}, &questions}, 0);
    CHECK(map.best_container({3, 4}) == first);
    CHECK(questions == 1);
    CHECK(map.distance_to(first, {0, 0}).error() == vc::errc::unsupported_shape);
    CHECK(map.translate(room, {1, 0}).error() == vc::errc::unsupported_shape);
    CHECK(map.bounds(room).lower.x == -9);
    CHECK(support::is_misuse("nearest_boundary_point", [&] { return map.nearest_child(room, {7, 7}); }));
}

// Recursion would overflow the stack here, and quadratic work would time out.
TEST_CASE("A chain 100,000 deep and a parent 100,000 wide are built, searched, copied and destroyed", "[large]") {
    for (const bool is_chain : {true, false}) {
        vc::region_tree<vec2, int, vc::box<vec2>> map;
        const vc::region_handle top = *map.add(map.root(), square(-1, 1e6), -1);
        vc::region_handle last = top;
        for (int i = 0; i < 100'000; ++i) {
            last = *map.add(is_chain ? last : top,
                            square(static_cast<float>(i), is_chain ? 1e6F : static_cast<float>(i) + 0.5F), i);
        }
        auto copy = map;
        CHECK(copy.best_container(vec2{99'999}) == last);
        CHECK(copy.value(copy.best_container(vec2{500}, last)) == 500);
        std::vector<vc::region_handle> found;
        copy.for_each_descendant_within(top, vec2{99'999}, 0, found);
        CHECK(found.size() == (is_chain ? 100'000 : 1));
        CHECK(copy.reparent(top, last).error() == vc::errc::cycle);
        CHECK(copy.remove(top));
        CHECK(copy.empty());
    }
}

TEST_CASE("All 7,343 places get their listed region, and the audit finds the provinces that overhang", "[data]") {
    vc::region_tree<support::map_point, std::string> map;
    std::set<std::string> with_a_vertex_outside;
    for (const support::outline& each : support::read_outlines()) {
        const vc::region_handle parent = each.parent == "-" ? map.root() : map.find(each.parent);
        REQUIRE(map.add(parent, vc::polygon<support::map_point>(each.rings), each.id, {.name = each.id}));
        for (const auto& ring : each.rings) {
            const auto is_inside = [&](const auto& vertex) {
                return parent == map.root() || map.shape(parent).contains(vertex);
            };
            if (!std::all_of(ring.begin(), ring.end(), is_inside)) with_a_vertex_outside.insert(each.id);
        }
    }
    const std::vector<support::row> places = support::read_table("places.tsv");
    REQUIRE(places.size() == 7'343);
    for (const support::row& place : places) {
        const std::string& wanted = place[7] != "-" ? place[7] : place[6];
        REQUIRE(map.value(map.best_container({std::stod(place[0]), std::stod(place[1])})) ==
                (wanted == "-" ? "" : wanted));
    }
    std::vector<vc::region_handle> countries;
    map.for_each_child(map.root(), countries);
    for (const vc::region_handle country : countries) map.set_enabled(country, map.child_count(country) != 0);
    std::set<std::string> overhanging;
    map.audit([&](const auto& found) {
        if (found.kind == vc::finding_kind::overhang) overhanging.insert(map.value(found.region));
    });
    CHECK(overhanging.size() == 76);
    CHECK(overhanging == with_a_vertex_outside);
}

TEST_CASE("A box or a sphere finds the regions that it touches, and a name finds one anywhere") {
    vc::region_tree<vec2, int> map;
    const vc::region_handle town = *map.add(map.root(), square(0, 100), 1);
    const vc::region_handle pond = *map.add(town, vc::sphere{vec2{50}, 10.0F}, 2, {.name = "pond"});
    const vc::region_handle cave = *map.add(town, square(0, 100), 3, {.coordinate_system = true});
    const vc::region_handle pool = *map.add(cave, square(40, 60), 4, {.name = "pond"});
    using handles = std::vector<vc::region_handle>;
    const auto touched_by = [&](const auto& area, vc::region_handle from = vc::root_region) {
        handles found{town};
        map.for_each_overlapping(area, found, from);
        return found;
    };
    CHECK(touched_by(square(58, 70)) == handles{map.root(), town});
    CHECK(touched_by(square(57, 70)) == handles{map.root(), town, pond});
    CHECK(touched_by(vc::sphere{vec2{-3, -4}, 5.0F}) == handles{map.root(), town});
    CHECK(touched_by(square(58, 70), cave) == handles{cave, pool});
    CHECK(touched_by(square(9, 1)).empty());
    CHECK(touched_by(vc::sphere{vec2{0}, -1.0F}).empty());
    CHECK(touched_by(square(0, 1), {}).empty());

    handles found;
    map.for_each_named("pond", found);
    CHECK(found == handles{pond, pool});
    CHECK(map.find_named("pond") == pond);
    CHECK(!map.find_named(""));
    CHECK(!map.find_named("sea"));
    map.remove(pond);
    CHECK(map.find_named("pond") == pool);
}

TEST_CASE("A bulk add whose projection throws adds nothing") {
    vc::region_tree<vec2, int> map;
    const auto value_of = [](float size) { return size < 3 ? 0 : throw std::range_error("too large"); };
    const auto shape_of = [](float size) { return square(0, size); };
    CHECK_THROWS(map.add_all(map.root(), std::array{1.0F, 2.0F, 3.0F}, shape_of, value_of));
    CHECK(map.empty());
    CHECK(map.add_all({}, std::array{1.0F}, shape_of, value_of).error == vc::errc::stale_handle);
}
