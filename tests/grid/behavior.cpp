#include <vicinity/debug_draw.hpp>
#include <vicinity/neighbor_grid.hpp>

#include <deque>
#include <ranges>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace {

using grid = vc::neighbor_grid<vec2>;

std::size_t pairs_in(const std::vector<vec2>& points, const grid::options_type& options, float radius) {
    grid index(options);
    index.rebuild(points);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    index.for_each_pair(radius, pairs);
    return pairs.size();
}

template <class Shape>
std::size_t hits_in(const grid& index, const Shape& shape) {
    std::vector<std::uint32_t> hits;
    index.query(shape, hits);
    return hits.size();
}

}  // namespace

TEST_CASE("The grid finds pairs across rounding, zero and seams") {
    CHECK(pairs_in({{0.99999994F, 0}, {2, 0}}, {.cell_size = 1}, 1) == 1);
    CHECK(pairs_in({{-1.2F, 0}, {-0.7F, 0}, {-0.2F, 0}, {0.3F, 0}}, {.cell_size = 1}, 0.6F) == 3);
    CHECK(pairs_in({{-1e-30F, 0}, {1e-30F, 0}}, {.cell_size = 1e-35F}, 0) == 1);
    CHECK(pairs_in({{1e18F, 0}, {1e18F, 0.5F}, {-1e18F, 0}}, {.cell_size = 1e-6F}, 1) == 1);
    for (const float radius : {4.0F, 7.0F}) {
        CHECK(pairs_in({{4, 1}, {6, 1}}, {.cell_size = radius, .wrap = vc::box{vec2{0}, vec2{10}}}, radius) == 1);
    }
    CHECK(pairs_in({{0, 5}, {9.5F, 5}, {5, 0}, {5, 9.5F}},
                   {.wrap = vc::box{vec2{0}, vec2{10}}, .wrap_axes = {true, false}}, 1) == 1);
    CHECK(pairs_in({}, {}, 1) == 0);
}

TEST_CASE("In the grid a radius is a radius, and a distance a distance") {
    grid index;
    index.rebuild(std::vector<vec2>{{3, 4}});
    CHECK(hits_in(index, vc::sphere{vec2{0}, 5.0F}) == 1);
    CHECK(index.bounds(*index.cell_of({-0.5F, 4})).upper == vec2{0, 5});
    index.rebuild(std::vector<vec2>{{3, 0}, {0.6F, 0}});
    CHECK(hits_in(index, vc::sphere{vec2{0}, 4.0F}) == 2);
    CHECK(hits_in(index, vc::sphere{vec2{0}, 0.5F}) == 0);
    index.rebuild(std::vector<vec2>{{0, 0}, {4, 0}, {9, 0}});
    std::vector<std::pair<std::uint32_t, float>> nearest;
    index.nearest({100, 0}, 5, nearest, {.max_distance = infinite});
    CHECK(nearest == decltype(nearest){{2, 91}, {1, 96}, {0, 100}});
}

TEST_CASE("The grid skips and reports bad points, and refuses bad edits and radii") {
    grid index;
    const vc::batch_report report = index.rebuild(std::vector<vec2>{{0, 0}, {1, 0}, {infinite, 0}, {not_a_number, 0}});
    CHECK(report.accepted == 2);
    CHECK(report.skipped == 2);
    CHECK(report.first_skipped == 2);
    CHECK(report.error == vc::errc::not_finite);
    CHECK(index.move(1, {not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(index.insert(vc::count_limit, {0, 0}).error() == vc::errc::limit_reached);
    CHECK(index.rebuild(std::views::iota(0, 200'000'000), [](int) { return vec2{0}; }).error ==
          vc::errc::limit_reached);
    CHECK(hits_in(index, vc::sphere{vec2{0}, 1.0F}) == 2);
    CHECK(hits_in(index, vc::sphere{vec2{0}, not_a_number}) + hits_in(index, vc::box{vec2{1}, vec2{0}}) == 0);

    const auto never = [](std::uint32_t, std::uint32_t) { FAIL("a refused pass visits nothing"); };
    CHECK(index.for_each_pair(-1.0F, never).error() == vc::errc::negative_distance);
    CHECK(index.for_each_pair(std::vector<float>{1}, never).error() == vc::errc::size_mismatch);
    CHECK(index.for_each_pair(std::vector<float>{1, not_a_number}, never).error() == vc::errc::not_finite);
    const std::vector<vec2> sizes{{1, 1}, {1, -1}};
    CHECK(index.for_each_pair(vc::radii_of(sizes, &vec2::y), never).error() == vc::errc::negative_distance);
    CHECK(index.for_each_pair(vc::radii_of(std::deque<double>{1}), never).error() == vc::errc::size_mismatch);
    CHECK(index.reserve(vc::count_limit + 1).error() == vc::errc::limit_reached);
    CHECK(index.insert_all(sizes, std::identity{}, [](vec2) { return -1; }).error == vc::errc::limit_reached);
    CHECK(grid::options_type{.wrap = vc::box{vec2{0}, vec2{0, 1}}}.validate().error() == vc::errc::invalid_bounds);
    CHECK(support::is_misuse("cell_size", [] { return grid({.cell_size = 0}); }));
    CHECK(support::is_misuse("wrap alike",
                             [&] { index.for_each_pair(grid({.wrap = vc::box{vec2{0}, vec2{9}}}), 1.0F, never); }));
    CHECK(support::is_misuse("inside its own visitor",
                             [&] { index.query(vc::universe{}, [&](std::uint32_t i) { index.remove(i); }); }));
}

TEST_CASE("The grid takes any random-access range and projection, and its visitors can stop") {
    struct boid {
        vec2 at;
        [[nodiscard]] vec2 where() const { return at; }
    };
    const std::deque<boid> boids(300, boid{{1, 1}});
    grid index;
    CHECK(index.rebuild(std::vector<const boid*>{&boids[0]}, &boid::at).accepted == 1);
    CHECK(index.rebuild(boids, &boid::where).accepted == 300);
    int visits = 0;
    const auto stop = [&](auto...) { return ++visits != 0 ? vc::flow::stop : vc::flow::proceed; };
    CHECK(index.query(vc::universe{}, stop) == vc::flow::stop);
    index.for_each_pair(1.0F, stop);
    index.for_each_neighborhood(1.0F, stop);
    CHECK(visits == 3);
    index.clear();
    CHECK(hits_in(index, vc::universe{}) == 0);
    CHECK(index.insert(5, {0, 0}));
    CHECK(hits_in(index, vc::universe{}) == 1);
}

TEST_CASE("A user's shape works in the grid, and as a prism's footprint") {
    struct diagonal {
        using flat = vc::ground_point<float>;
        [[nodiscard]] static bool contains(const flat& p) { return p[0] == p[1] && std::abs(p[0]) <= 9; }
        [[nodiscard]] static vc::box<flat> bounds() { return {{-9, -9}, {9, 9}}; }
    };
    vc::neighbor_grid<vec3> index;
    index.rebuild(std::vector<vec3>{{2, 2, 3}, {4, 700, 4}, {10, 0, 10}});
    std::vector<std::uint32_t> hits;
    index.query(vc::prism<vec3, diagonal>(diagonal{}), hits);
    CHECK(hits == std::vector<std::uint32_t>{1});
}

TEST_CASE("A rebuild puts each point in the cell that cell_of names, however large its number") {
    const auto misplaced_in = [](auto cell_size, double scale) {
        using S = decltype(cell_size);
        using point = std::array<S, 3>;
        std::vector<point> points;
        for (int i = -100; i <= 100; ++i) {
            const auto face = static_cast<S>(i * scale * static_cast<double>(cell_size));
            points.push_back({face, std::nextafter(face, vc::unlimited<S>), std::nextafter(face, -vc::unlimited<S>)});
        }
        vc::neighbor_grid<point> index({.cell_size = cell_size});
        index.rebuild(points);
        std::size_t misplaced = points.size();
        index.for_each_cell([&](const vc::grid_cell<point>& cell) {
            for (const std::uint32_t i : cell.points)
                misplaced -= *index.cell_of(points[i]) == cell.coordinates ? 1U : 0U;
        });
        return misplaced;
    };
    for (const double scale : {1.0, 0x1p23, 0x1p25, 0x1p40}) {
        for (const float cell_size : {1.0F, 0.3F, 49.0F, 1e-30F}) {
            CHECK(misplaced_in(cell_size, scale) == 0);
            CHECK(misplaced_in(static_cast<double>(cell_size), scale) == 0);
        }
    }
}

TEST_CASE("A rebuild does not depend on where the points were before") {
    const auto follow_crowd = []<std::size_t N>(std::array<float, N> shift, auto executor) {
        using point = std::array<float, N>;
        using cells = std::vector<std::pair<vc::cell_coordinates<point>, std::vector<std::uint32_t>>>;
        const auto cells_of = [](vc::neighbor_grid<point>& index) {
            cells all;
            index.for_each_cell([&](const vc::grid_cell<point>& cell) {
                all.emplace_back(cell.coordinates, std::vector(cell.points.begin(), cell.points.end()));
            });
            return all;
        };
        models::choices pick(7);
        support::counting_resource memory;
        vc::neighbor_grid<point> used({.memory = &memory});
        std::vector<point> points(9'001);
        for (const float step : {0.0F, 0.4F, -1.0F, 40.0F, 1e7F, 1e10F, -2e10F}) {
            for (float& offset : shift) offset += step;
            for (point& p : points) {
                for (std::size_t a = 0; a < N; ++a)
                    p[a] = shift[a] + static_cast<float>(pick.between(0, a == 0 ? 70 : 9));
                if (p[0] - shift[0] < 32 && p[1] - shift[1] < 3) p[1] += 3;
            }
            points[pick.below(9'001)][0] = not_a_number;
            vc::neighbor_grid<point> fresh;
            fresh.rebuild(points);
            for (int round = 0; round < 3; ++round) {
                const std::size_t allocations = memory.allocations;
                CHECK(used.rebuild(points, executor).skipped == 1);
                CHECK(cells_of(used) == cells_of(fresh));
                if (round != 0) CHECK(memory.allocations == allocations);
            }
        }
    };
    follow_crowd(std::array<float, 2>{-32, -4}, vc::serial_executor{});
    follow_crowd(std::array<float, 3>{-32, -4, -4}, vc::serial_executor{});
    follow_crowd(std::array<float, 3>{-32, -4, -4}, support::thread_executor{2});
}

TEST_CASE("Drawing a grid, a pass, and giving back its room change no later order") {
    grid untouched;
    untouched.rebuild(std::views::iota(0, 100), [](int i) { return vec2(i % 10, i / 10); });
    untouched.move(99, {0.5F, 0.5F});
    grid index = untouched;
    vc::svg_writer<vec2> picture;
    vc::draw(picture, index);
    index.for_each_pair(1.0F, [](std::uint32_t, std::uint32_t) {});
    index.shrink_to_fit();
    const auto order_in = [](const grid& each) {
        std::vector<std::uint32_t> found;
        each.query(vc::universe{}, found);
        return found;
    };
    CHECK(order_in(index) == order_in(untouched));
}

TEST_CASE("Neighborhoods are exact in long rows and crowded cells, at radii of many rows") {
    using point = std::array<float, 3>;
    models::choices pick(5);
    const auto along = [&](double low, double high) { return static_cast<float>(pick.between(low, high)); };
    std::vector<point> points(401, point{31.5F, 0.5F, 0.5F});
    while (points.size() < 2'000) points.push_back({along(-70, 70), along(-4, 4), along(-4, 4)});
    vc::neighbor_grid<point> index;
    index.rebuild(points);
    const vc::neighbor_grid<point> copy = index;

    for (const float radius : {0.0F, 1.0F, 2.5F, 3.5F, 20.0F}) {
        std::size_t right = 0;
        for (const bool is_own_grid : {true, false}) {
            const auto compare = [&](std::uint32_t i, std::span<const std::uint32_t> found) {
                std::vector<std::uint32_t> wanted;
                copy.query(vc::sphere{points[i], radius}, wanted);
                if (is_own_grid) std::erase(wanted, i);
                right += models::sorted(std::vector(found.begin(), found.end())) == models::sorted(wanted) ? 1U : 0U;
            };
            index.for_each_neighborhood(is_own_grid ? index : copy, radius, compare);
        }
        CHECK(right == 2 * points.size());
    }
    index.for_each_neighborhood(vc::neighbor_grid<point>{}, 1.0F,
                                [](std::uint32_t, auto found) { REQUIRE(found.empty()); });
}

TEST_CASE("Neighbors come in the same order with any executor or none, also from a grid with single moves") {
    models::choices pick(9);
    const auto anywhere = [&] { return vec2(dvec2{pick.between(0, 40), pick.between(0, 40)}); };
    std::vector<vec2> points(3'000);
    std::ranges::generate(points, anywhere);
    grid own;
    own.rebuild(points);
    grid moved = own;
    for (std::uint32_t i = 0; i < 40; ++i) moved.move(i, anywhere());
    const auto lists = [&](auto executor) {
        std::vector<std::vector<std::uint32_t>> all(points.size());
        own.for_each_neighborhood(
            moved, 2.5F, [&](std::uint32_t i, auto found) { all[i].assign(found.begin(), found.end()); }, executor);
        return all;
    };
    CHECK(lists(vc::serial_executor{}) == lists(support::thread_executor{3}));
}

TEST_CASE("A pair visitor may write to both points, and gets the same sums on any number of threads") {
    models::choices pick(3);
    std::vector<vec2> points(6'000);
    std::vector<float> radii;
    for (vec2& p : points) {
        p = vec2(dvec2{pick.between(0, 60), pick.between(0, 60)});
        radii.push_back(pick.one_in(200) ? 9.0F : 0.5F);
    }
    const auto sums = [&](auto executor) {
        grid own({.wrap = vc::box{vec2{0}, vec2{60}}});
        grid other({.cell_size = 3, .wrap = own.options().wrap});
        own.rebuild(points, executor);
        other.rebuild(points, executor);
        std::vector<std::uint32_t> hashes(2 * points.size());
        const auto mix = [&](std::size_t shift) {
            return [&hashes, shift](std::uint32_t i, std::uint32_t j) {
                hashes[i] = hashes[i] * 31 + j + 1;
                hashes[j + shift] = hashes[j + shift] * 31 + i + 1;
            };
        };
        own.for_each_pair(1.0F, mix(0), executor);
        own.for_each_overlapping_pair(radii, mix(0), executor);
        own.for_each_pair(other, 1.0F, mix(points.size()), executor);
        return hashes;
    };
    const std::vector<std::uint32_t> serial = sums(vc::serial_executor{});
    CHECK(sums(support::backward_executor{}) == serial);
    CHECK(sums(support::thread_executor{7}) == serial);
}

TEST_CASE("The grid agrees with brute force on the lidar scan", "[data]") {
    using point = std::array<double, 3>;
    const std::vector<point> scan = support::read_lidar();
    vc::neighbor_grid<point> index({.cell_size = 3});
    REQUIRE(index.rebuild(scan, support::thread_executor{}).accepted == 110'000);
    std::size_t neighbors = 0;
    index.for_each_neighborhood(3.0, [&](std::uint32_t i, std::span<const std::uint32_t> found) {
        neighbors += found.size();
        if (i % 4'000 != 0) return;
        const auto by_distance = models::plain_neighbors(scan, scan[i], 12.0);
        std::vector<std::uint32_t> wanted;
        for (const auto& [distance_squared, j] : by_distance) {
            if (j != i && distance_squared <= 9) wanted.push_back(j);
        }
        CHECK(models::sorted(std::vector(found.begin(), found.end())) == models::sorted(wanted));
        index.nearest(scan[i], 1'000, wanted, {.max_distance = 12});
        CHECK(std::equal(wanted.begin(), wanted.end(), by_distance.begin(), by_distance.end(),
                         [](auto a, auto b) { return a == b.second; }));
    });
    std::size_t pairs = 0;
    index.for_each_pair(3.0, [&](std::uint32_t, std::uint32_t) { ++pairs; });
    CHECK(2 * pairs == neighbors);
}
