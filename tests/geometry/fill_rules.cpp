#include <vicinity/geometry.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

using lattice_rings = std::vector<std::vector<dvec2>>;

/// On a coarse lattice, so that edges overlap and pass through vertices, and the plain arithmetic below is exact.
lattice_rings tangled_rings(models::choices& pick) {
    lattice_rings rings(1 + pick.below(3));
    for (auto& ring : rings) {
        ring.resize(3 + pick.below(pick.one_in(4) ? 30 : 6));
        for (dvec2& vertex : ring) vertex = dvec2(pick.below(9), pick.below(9));
    }
    return rings;
}

/// Empty on an edge.
std::optional<int> plain_winding(const lattice_rings& rings, dvec2 p) {
    int winding = 0;
    for (const auto& ring : rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const dvec2 a = ring[i] - p;
            const dvec2 b = ring[(i + 1) % ring.size()] - p;
            const double side = a.x * b.y - a.y * b.x;
            if (side == 0 && a.x * b.x + a.y * b.y <= 0) return std::nullopt;
            if (a.y <= 0 && b.y > 0 && side > 0) ++winding;
            if (b.y <= 0 && a.y > 0 && side < 0) --winding;
        }
    }
    return winding;
}

}  // namespace

TEST_CASE("Under the nonzero rule an outline that overlaps itself has no hole, and no boundary inside") {
    const std::vector<vec2> star{{0, 10}, {6, -8}, {-10, 3}, {10, 3}, {-6, -8}};
    const vc::polygon<vec2> solid(star, vc::fill_rule::nonzero);
    CHECK(solid.contains({0, 0}));
    CHECK(!vc::polygon<vec2>(star).contains({0, 0}));
    CHECK(solid.rule() == vc::fill_rule::nonzero);
    CHECK(vc::polygon<vec2>(star, {}).rule() == vc::fill_rule::even_odd);
    CHECK(solid.with_resource(nullptr).overlaps(square(-1, 1)));
    CHECK(vc::prism<vec3>(solid).contains({0, 99, 0}));
    CHECK(support::is_near(vc::distance_to_boundary(solid, vec2{0, 3}), 7 / std::sqrt(10.0), 1e-5));

    const lattice_rings framed{{{0, 0}, {9, 0}, {9, 9}, {0, 9}}, {{3, 3}, {3, 6}, {6, 6}, {6, 3}}};
    CHECK(!vc::polygon<dvec2>(framed, vc::fill_rule::nonzero).contains({4, 4}));
    CHECK(vc::polygon<vec2>({{0, 0}, {1, 0}, {0, 1}}, vc::fill_rule{2}).validate() == vc::errc::invalid_shape);
}

TEST_CASE("Polygons agree with plain winding numbers under both rules", "[model]") {
    models::choices pick(5);
    for (int round = 0; round < 300; ++round) {
        const lattice_rings rings = tangled_rings(pick);
        const bool is_nonzero = round % 4 != 0;
        const vc::polygon<dvec2> shape(rings, is_nonzero ? vc::fill_rule::nonzero : vc::fill_rule::even_odd);
        if (!shape.validate()) continue;
        const auto is_inside = [&](dvec2 p) {
            const std::optional<int> winding = plain_winding(rings, p);
            return !winding || (is_nonzero ? *winding != 0 : *winding % 2 != 0);
        };
        const auto any_point = [&] { return dvec2(pick.below(21), pick.below(21)) / 2.0 - 1.0; };
        for (int trial = 0; trial < 10; ++trial) {
            const dvec2 from = any_point();
            const dvec2 to = any_point();
            std::vector<std::pair<double, double>> stretches;
            shape.clip(from, to, [&](double enter, double leave) { stretches.emplace_back(enter, leave); });
            for (int step = 0; step <= 16; ++step) {
                const double fraction = step / 16.0;
                const dvec2 p = from + (to - from) * fraction;
                const auto covers = [&](const auto& each) {
                    return each.first - 1e-9 <= fraction && fraction <= each.second + 1e-9;
                };
                REQUIRE(shape.contains(p) == is_inside(p));
                REQUIRE(std::any_of(stretches.begin(), stretches.end(), covers) == is_inside(p));
            }

            // All around the point, short of the boundary, the answer is the same. Just around the boundary, it is not.
            const dvec2 nearest = shape.nearest_boundary_point(from);
            const double distance = vc::distance_to_boundary(shape, from);
            bool meets_outside = false;
            for (int degrees = 0; degrees < 1440; degrees += meets_outside ? 40 : 1) {
                const dvec2 heading{std::cos(degrees * 0.004363), std::sin(degrees * 0.004363)};
                if (degrees % 8 == 0 && distance > 1e-9)
                    REQUIRE(is_inside(from + heading * distance * 0.999) == is_inside(from));
                meets_outside = meets_outside || !is_inside(nearest + heading * 1e-6);
            }
            if (is_nonzero) REQUIRE(meets_outside);
        }
    }
}
