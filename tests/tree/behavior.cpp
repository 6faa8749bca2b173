#include <vicinity/debug_draw.hpp>
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>

#include <memory>

#include "models/tree_invariants.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/vectors.hpp"

namespace {

using int_tree = vc::quadtree<vec2, int>;
using values = std::vector<int>;

template <class Tree, class Shape>
values found_in(const Tree& index, const Shape& shape) {
    values found;
    index.query(shape, [&](auto entry) { found.push_back(entry.value()); });
    return models::sorted(found);
}

std::vector<int_tree::leaf> leaves_at(const int_tree& index, const vec2& p) {
    std::vector<int_tree::leaf> leaves;
    index.for_each_leaf(vc::box{p, p}, leaves);
    return leaves;
}

std::vector<vc::entity_handle> fill_row(int_tree& index, int count, const vec2& start, const vec2& step) {
    std::vector<vc::entity_handle> handles;
    for (int i = 0; i < count; ++i) handles.push_back(*index.insert(start + step * static_cast<float>(i), i));
    return handles;
}

}  // namespace

TEST_CASE("By default a tree is 1,000,000 wide, divides at the 31st object, and stops at depth 20") {
    int_tree index;
    CHECK(leaves_at(index, vec2{0})[0].bounds.upper.x == 500'000);
    fill_row(index, 30, {1, 1}, {0, 0});
    CHECK(index.stats().leaves == 1);
    index.insert({1, 1}, 30);
    CHECK(index.stats().depth == 20);
    CHECK(index.stats().leaves == 61);
    CHECK(index.stats().fullest_leaf == 31);
}

TEST_CASE("Rectangular bounds give 2:1 cells, and a sparse corner stays one large leaf") {
    int_tree index({.bounds = {{0, 0}, {200, 100}}});
    fill_row(index, 200, {1, 1}, {0.2F, 0.1F});
    index.insert({190, 90}, -1);
    index.for_each_leaf(vc::universe{}, [](const int_tree::leaf& leaf) {
        CHECK(leaf.bounds.upper.x - leaf.bounds.lower.x == 2 * (leaf.bounds.upper.y - leaf.bounds.lower.y));
    });
    const int_tree::leaf corner = leaves_at(index, {190, 90})[0];
    CHECK(corner.depth == 1);
    CHECK(corner.size() == 1);
    CHECK((*corner.begin()).value() == -1);
}

TEST_CASE("Moves divide a leaf, and siblings merge at half with no thrashing in between") {
    int_tree index({.bounds = {{0, 0}, {64, 64}}});
    const std::vector<vc::entity_handle> row = fill_row(index, 30, {1, 1}, {1, 1});
    const vc::entity_handle visitor = *index.insert({60, 60}, 99);
    CHECK(index.stats().leaves == 4);
    for (int round = 0; round < 5; ++round) {
        index.move(visitor, {2, 30});
        CHECK(index.stats().leaves == 7);
        index.move(visitor, {60, 60});
        CHECK(index.stats().leaves == 7);
    }
    for (std::size_t i = 0; i < 14; ++i) index.remove(row[i]);
    CHECK(index.stats().leaves == 7);
    index.remove(row[14]);
    CHECK(index.stats().leaves == 4);
    index.remove(visitor);
    CHECK(index.stats().leaves == 1);
}

TEST_CASE("The root grows to a crowd outside the bounds, and the smallest cell and the chunk ids stay") {
    int_tree index({.bounds = {{0, 0}, {64, 64}}, .max_depth = 6});
    const std::uint64_t id = leaves_at(index, {1, 1})[0].id;
    fill_row(index, 3'000, {-90'000, 70'000}, {0.5F, 0.25F});
    CHECK(index.stats().overflow == 0);
    CHECK(index.stats().fullest_leaf <= 30);
    CHECK(leaves_at(index, {1, 1})[0].id == id);
    fill_row(index, 40, {5'000.5F, 0.5F}, {0, 0});
    CHECK(leaves_at(index, {5'000.5F, 0.5F})[0].bounds.upper.x == 5'001);
    index.insert({1e18F, 0}, -7);
    CHECK(index.stats().overflow == 1);
    CHECK(found_in(index, vc::sphere{vec2{1e18F, 0}, 1.0F}) == values{-7});
}

TEST_CASE("Points on center lines and on the outer edge are found once") {
    int_tree index({.bounds = {{0, 0}, {64, 64}}, .max_objects = 1});
    for (const vec2 p : {vec2{32, 32}, {32, 10}, {10, 32}, {16, 16}, {48, 48}}) index.insert(p, 0);
    CHECK(found_in(index, index.options().bounds).size() == 5);
    for (const std::size_t max_objects : {30U, 1U}) {
        index = int_tree({.bounds = {{0, 0}, {64, 64}}, .max_objects = max_objects});
        for (const vec2 p : {vec2{64, 64}, {0, 64}, {64, 0}, {1, 1}}) index.insert(p, 0);
        CHECK(found_in(index, index.options().bounds).size() == 4);
    }
}

TEST_CASE("In the tree a radius is a radius, and a distance a distance") {
    int_tree index;
    index.insert({3, 4}, 1);
    index.insert({3, 0}, 2);
    index.insert({0.6F, 0}, 3);
    CHECK(found_in(index, vc::sphere{vec2{0}, 5.0F}) == values{1, 2, 3});
    CHECK(found_in(index, vc::sphere{vec2{0}, 4.0F}) == values{2, 3});
    CHECK(found_in(index, vc::sphere{vec2{0}, 0.5F}).empty());
    index.clear();
    for (const float x : {0.0F, 4.0F, 9.0F}) index.insert({x, 0}, 0);
    std::vector<float> distances;
    index.nearest({100, 0}, 5, [&](auto, float distance) { distances.push_back(distance); });
    CHECK(distances == std::vector<float>{91, 96, 100});
}

TEST_CASE("The tree's bookkeeping survives reuse and churn") {
    int_tree index;
    const vc::entity_handle a = *index.insert({1, 1}, 1);
    index.remove(a);
    vec2 own_copy{2, 2};
    const vc::entity_handle b = *index.insert(own_copy, 2);
    CHECK(found_in(index, vc::universe{}) == values{2});
    CHECK(!index.contains(a));
    own_copy.x = 900;
    CHECK(index.remove(b));

    for (const vc::entity_handle each : fill_row(index, 100, {0, 0}, {3, 1})) index.remove(each);
    CHECK(found_in(index, vc::universe{}).empty());
    std::vector<vc::entity_handle> eight = fill_row(index, 8, {0, 0}, {1, 1});
    const std::size_t bytes = index.memory_bytes();
    for (std::size_t i = 0; i < 4'000; ++i) {
        index.remove(eight[i % 8]);
        eight[i % 8] = *index.insert(vec2(i, 7), 0);
    }
    CHECK(found_in(index, vc::universe{}).size() == 8);
    CHECK(index.memory_bytes() == bytes);
    index.shrink_to_fit();
    CHECK(index.memory_bytes() < bytes);
    index.reserve(5'000);
    const std::size_t reserved = index.memory_bytes();
    fill_row(index, 4'000, {0, 0}, {5, 3});
    CHECK(index.memory_bytes() == reserved);
}

TEST_CASE("The tree refuses bad input by name, and reports misuse") {
    int_tree index;
    const vc::entity_handle live = *index.insert({1, 0}, 1);
    CHECK(index.insert({infinite, 0}, 2).error() == vc::errc::not_finite);
    CHECK(index.move(live, {not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(index.move(live, {2e18F, 0}).error() == vc::errc::out_of_range);
    CHECK(index.move(live, vc::box{vec2{1}, vec2{0}}).error() == vc::errc::invalid_shape);
    CHECK(index.set_layers({}, 1).error() == vc::errc::stale_handle);
    CHECK(index.reserve(vc::count_limit + 1).error() == vc::errc::limit_reached);
    CHECK(index.move_all(std::vector{live}, std::vector<vec2>{}).error == vc::errc::size_mismatch);
    CHECK(index.position(live).x == 1);
    CHECK(int_tree::options_type{.max_depth = 129}.validate().error() == vc::errc::invalid_max_depth);
    CHECK(support::is_misuse("max_objects", [] { return int_tree({.max_objects = 0}); }));
    CHECK(support::is_misuse("stale handle", [&] { return index.value({}); }));
    CHECK(support::is_misuse("remove_if",
                             [&] { index.query(vc::universe{}, [&](auto entry) { index.remove(entry); }); }));
}

// Quadratic work would take these hours, and the suite would time out.
TEST_CASE("100,000 points or boxes on one spot come, move and go, and dividing stops at the limit of precision") {
    for (const bool as_boxes : {false, true}) {
        int_tree index({.max_depth = 128});
        std::vector<vc::entity_handle> handles;
        for (int i = 0; i < 100'000; ++i) {
            handles.push_back(as_boxes ? *index.insert(vc::box{vec2{999}, vec2{1001}}, i)
                                       : *index.insert(vec2{1000}, i));
        }
        CHECK(index.stats().depth < 40);
        CHECK(found_in(index, vc::sphere{vec2{1000}, 0.0F}).size() == 100'000);
        CHECK(index.move_all(handles, handles, [](auto) { return vec2{-3000}; }));
        CHECK(index.remove_if([](auto entry) { return entry.position().x == -3000; }) == 100'000);
        CHECK(index.stats().leaves == 1);
    }
}

TEST_CASE("A user's shape needs only contains and bounds, and says what it lacks for boxes") {
    struct diagonal {
        [[nodiscard]] static bool contains(const vec2& p) { return p.x == p.y && std::abs(p.x) <= 9; }
        [[nodiscard]] static vc::box<vec2> bounds() { return {vec2{-9}, vec2{9}}; }
    };
    int_tree index;
    fill_row(index, 50, {0, 4}, {2, 0});
    CHECK(found_in(index, diagonal{}) == values{2});
    const vc::entity_handle crate = *index.insert(vc::box{vec2{0, 0}, vec2{2, 4}}, 7);
    index.move(crate, {101, 102});
    CHECK(index.bounds(crate).upper == vec2{102, 104});
    CHECK(support::is_misuse("overlaps(box)", [&] { return found_in(index, diagonal{}); }));
}

TEST_CASE("A cast's visitor can do the exact test and shorten the ray") {
    int_tree index;
    for (int i = 1; i <= 4; ++i) index.insert(vc::box{vec2(10 * i, -1), vec2(10 * i + 15, 1)}, i);
    const vc::ray ray{vec2{0}, vec2{5, 0}};
    values seen;
    index.cast(ray, [&](auto entry, float distance) {
        seen.push_back(entry.value());
        return distance + 15;
    });
    CHECK(seen == values{1, 2});
    const auto hollow_first = [](auto entry, float distance) {
        return std::optional(entry.value() == 1 ? 24.0F : distance + 1);
    };
    CHECK(index.cast_first(ray, {}, hollow_first)->distance == 21);
    CHECK(!index.cast_any(ray, {}, [](auto, float) { return std::optional<float>(); }));
    CHECK(index.cast_first(ray, {}, [](auto& entry, float) { return entry.value() != 1; })->distance == 20);
    CHECK(!index.cast_any(vc::segment{vec2{0}, vec2{12, 0}}, {}, hollow_first));
    CHECK(!index.cast_any(vc::segment{vec2{0}, vec2{9.9F, 0}}));
    CHECK(index.cast_first(vc::swept_sphere{vec2{0, 4}, vec2{99, 4}, 5.0F})->distance == 6);
    index.insert({7, 21}, 9);
    CHECK(index.cast_any(vc::ray{vec2{0}, vec2{1, 3}}));
    CHECK(!index.cast_any(vc::ray{vec2{0}, vec2{0}}));
}

TEST_CASE("Dense towns give the same leaves and answers, whether built in bulk or one by one") {
    // With no offset, many points lie on the lines between cells, and may be put on either side.
    for (const float offset : {0.0F, 3.0F}) {
        models::choices pick(9);
        std::vector<vec2> places;
        for (const vec2 town : {vec2{0, 0}, vec2{-500'000, 250'000}, vec2{3e6F, -1e6F}}) {
            for (int i = 0; i < 1'500; ++i) {
                const auto x = static_cast<float>(pick.below(128));
                places.push_back(town + (vec2(x, pick.below(128)) - 64.0F) * (1e6F / 65'536) + offset);
            }
        }
        const auto number_of = [&](const vec2& p) { return static_cast<int>(&p - places.data()); };
        int_tree single({.max_objects = 8});
        for (const vec2& p : places) single.insert(p, number_of(p));
        int_tree bulk({.max_objects = 8});
        bulk.insert_all(places, std::identity{}, number_of);
        models::inspect_invariants(single);
        models::inspect_invariants(bulk);
        if (offset != 0) CHECK(bulk.stats().leaves == single.stats().leaves);

        for (std::size_t i = 0; i < places.size(); i += 31) {
            const vc::box area{places[i], places[i] + static_cast<float>(i % 5) * (1e6F / 32'768)};
            values wanted;
            for (const vec2& p : places) {
                if (area.contains(p)) wanted.push_back(number_of(p));
            }
            REQUIRE(found_in(single, area) == wanted);
            REQUIRE(found_in(bulk, area) == wanted);
        }
    }
}

TEST_CASE("A bulk build takes a range whose elements are temporaries") {
    struct numbers {
        struct iterator {
            int operator[](std::ptrdiff_t i) const { return static_cast<int>(i); }
        };
        [[nodiscard]] static iterator begin() { return {}; }
        [[nodiscard]] static std::size_t size() { return 3; }
    };
    int_tree index;
    index.insert_all(numbers{}, [](int i) { return vec2(i, 0); }, std::identity{});
    CHECK(found_in(index, vc::universe{}) == values{0, 1, 2});
}

TEST_CASE("Values may be move-only and lack a default") {
    struct token {
        explicit token(int number) : held(std::make_unique<int>(number)) {}
        std::unique_ptr<int> held;
    };
    std::pmr::monotonic_buffer_resource arena;
    vc::quadtree<vec2, token> index;
    const vc::entity_handle first = *index.insert({0, 0}, token(7));
    for (int i = 0; i < 100; ++i) index.insert(vec2(i, 1), token(i));
    vc::quadtree<vec2, token> elsewhere({.memory = &arena});
    elsewhere = std::move(index);
    CHECK(*elsewhere.value(first).held == 7);
    STATIC_REQUIRE(!std::is_copy_constructible_v<decltype(index)>);
    STATIC_REQUIRE(std::is_nothrow_move_constructible_v<int_tree>);
}

TEST_CASE("The kdbush and rbush cases", "[data]") {
    const std::vector<support::row> cases = support::read_table("range_queries.tsv");
    REQUIRE(cases.size() == 5);
    for (const support::row& each : cases) {
        int_tree index({.max_objects = 4});
        for (const support::row& point : support::read_table(each[0] + "_points.tsv")) {
            index.insert({std::stof(point[1]), std::stof(point[2])}, std::stoi(point[0]));
        }
        const std::vector<double> at = support::numbers_in(each[2]);
        const std::vector<double> wanted = support::numbers_in(each[3]);
        const values found = each[1] == "box"
                                 ? found_in(index, vc::box{vec2(at[0], at[1]), vec2(at[2], at[3])})
                                 : found_in(index, vc::sphere{vec2(at[0], at[1]), static_cast<float>(at[2])});
        CHECK(std::vector<double>(found.begin(), found.end()) == wanted);
    }
}

TEST_CASE("The octree agrees with brute force on the lidar scan, which lies outside its bounds", "[data]") {
    using point = std::array<double, 3>;
    const std::vector<point> scan = support::read_lidar();
    vc::octree<point, int> index;
    REQUIRE(index.insert_all(scan, std::identity{}, [&](const point& p) { return static_cast<int>(&p - scan.data()); })
                .accepted == 110'000);
    models::inspect_invariants(index);
    for (std::size_t i = 0; i < scan.size(); i += 4'000) {
        values wanted;
        values nearest;
        for (const auto& [distance_squared, j] : models::plain_neighbors(scan, scan[i], 12.0)) {
            wanted.push_back(static_cast<int>(j));
        }
        index.nearest(scan[i], wanted.size(), [&](auto entry, double) { nearest.push_back(entry.value()); });
        CHECK(nearest == wanted);
        CHECK(found_in(index, vc::sphere{scan[i], 12.0}) == models::sorted(wanted));
    }
}

TEST_CASE("A shape with only contains and bounds finds points, beside bodies that are not searched") {
    struct right_half {
        static bool contains(vec2 p) { return p.x >= 0; }
        static vc::box<vec2> bounds() { return {{0, -99}, {99, 99}}; }
    };
    vc::quadtree<vec2, int> index({.max_objects = 100});
    const std::vector<vc::entity_handle> wanted{*index.insert({1, 1}, 0, {.layers = 1})};
    index.insert({-1, 1}, 0, {.layers = 1});
    index.insert(vc::sphere{vec2{1}, 1.0F}, 0, {.space = 4});
    vc::entity_handle crate;
    for (int i = 0; i < 80; ++i) crate = *index.insert(vc::box{vec2{0}, vec2{2}}, 0, {.layers = 2});
    std::vector<vc::entity_handle> found;
    index.set_layers(crate, 1);
    CHECK(support::is_misuse("overlaps", [&] { index.query(right_half{}, found, {.layers = 1}); }));
    CHECK(support::is_misuse("nearest_boundary_point", [&] { index.query(right_half{}, found, {.space = 4}); }));

    index.set_layers(crate, 2);  // So full a leaf keeps the old layer for a while.
    index.query(right_half{}, found, {.layers = 1});
    CHECK(found == wanted);
}

TEST_CASE("Two equal trees give hits in the same order after one has shrunk, reserved or been drawn") {
    const auto grow = [](vc::quadtree<vec2, int>& index, int first, int count) {
        for (int i = first; i < first + count; ++i) index.insert(vec2(i * i % 1'009, i * 7 % 997), i);
    };
    const auto hits_in = [](const vc::quadtree<vec2, int>& index) {
        std::vector<int> hits;
        for (const float radius : {20.0F, 90.0F, 400.0F})
            index.query(vc::sphere{vec2{500}, radius}, [&](auto entry) { hits.push_back(entry.value()); });
        return hits;
    };
    vc::quadtree<vec2, int> plain;
    grow(plain, 0, 9'000);
    plain.remove_if([](auto entry) { return entry.value() % 9 != 0; });
    vc::quadtree<vec2, int> tidied = plain;
    tidied.shrink_to_fit();
    CHECK(tidied.memory_bytes() < plain.memory_bytes());
    tidied.reserve(20'000);
    vc::svg_writer<vec2> picture;
    vc::draw(picture, tidied);
    CHECK(hits_in(tidied) == hits_in(plain));

    grow(plain, 9'000, 3'000);
    grow(tidied, 9'000, 3'000);
    CHECK(hits_in(tidied) == hits_in(plain));
}
