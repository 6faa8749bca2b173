// What each search of a grid should find, by brute force over a plain copy of its bodies.
#pragma once

#include <vicinity/neighbor_grid.hpp>

#include <map>

#include "models/choices.hpp"

namespace models {

template <class S, std::size_t N>
struct grid_body {
    using point = std::array<S, N>;

    vc::box<point> core;
    S radius = 0;
    vc::layer_mask layers = vc::all_layers;
    bool was_moved = false;  // To a point, and so has kept its half size.
    point half{};

    [[nodiscard]] bool is_box() const { return core.lower != core.upper; }
    [[nodiscard]] bool is_on_side(vc::layer_mask side) const { return side == vc::all_layers || (layers & side) != 0; }

    [[nodiscard]] point center() const {
        point middle{};
        for (std::size_t a = 0; a < N; ++a) middle[a] = (core.lower[a] + core.upper[a]) / 2;
        return middle;
    }
};

/// Distances in a world that may wrap.
template <class S, std::size_t N>
struct plain_world {
    using point = std::array<S, N>;
    using body = grid_body<S, N>;

    vc::grid_options<point> options;

    [[nodiscard]] S period(std::size_t axis) const {
        return options.wrap && options.wrap_axes[axis] ? options.wrap->upper[axis] - options.wrap->lower[axis] : 0;
    }

    [[nodiscard]] point folded(point p) const {
        for (std::size_t a = 0; a < N; ++a) {
            if (period(a) == 0 || (options.wrap->lower[a] <= p[a] && p[a] < options.wrap->upper[a])) continue;
            const double rest = std::fmod(double{p[a]} - options.wrap->lower[a], period(a));
            p[a] = static_cast<S>(options.wrap->lower[a] + (rest < 0 ? rest + period(a) : rest));
            if (p[a] >= options.wrap->upper[a]) p[a] = options.wrap->lower[a];
        }
        return p;
    }

    [[nodiscard]] point offset(const point& from, point to) const {
        for (std::size_t a = 0; a < N; ++a) {
            to[a] -= from[a];
            if (std::abs(to[a]) > period(a) / 2) to[a] -= std::copysign(period(a), to[a]);
        }
        return to;
    }

    /// On each axis, the shorter of the direct way and the way around.
    [[nodiscard]] point gaps(const vc::box<point>& a, const vc::box<point>& b) const {
        point gap{};
        for (std::size_t i = 0; i < N; ++i) {
            gap[i] = std::max({gap[i], a.lower[i] - b.upper[i], b.lower[i] - a.upper[i]});
            const S span = std::max(a.upper[i] - b.lower[i], b.upper[i] - a.lower[i]);
            if (period(i) != 0) gap[i] = std::min(gap[i], std::max(period(i) - span, S{0}));
        }
        return gap;
    }

    [[nodiscard]] bool are_within(const body& a, const body& b, S distance) const {
        const S reach = (a.radius + b.radius) + distance;
        return plain_length_squared(gaps(a.core, b.core)) <= reach * reach;
    }

    [[nodiscard]] bool overlap(const body& a, const body& b) const {
        return a.radius + b.radius > 0 ? are_within(a, b, 0) : gaps(a.core, b.core) == point{};
    }

    [[nodiscard]] S distance_squared(const body& a, const body& b, bool to_center) const {
        if (to_center) return plain_length_squared(gaps({a.center(), a.center()}, {b.center(), b.center()}));
        const S cores = plain_length_squared(gaps(a.core, b.core));
        const S gap = std::max(std::sqrt(cores) - (a.radius + b.radius), S{0});
        return a.radius + b.radius > 0 ? gap * gap : cores;
    }

    /// The image that is nearest to the middle of some bounds.
    [[nodiscard]] body image_near(body each, const vc::box<point>& bounds) const {
        const point center = each.center();
        for (std::size_t a = 0; a < N; ++a) {
            if (period(a) == 0 || std::max(-bounds.lower[a], bounds.upper[a]) >= vc::coordinate_limit<S>) continue;
            const volatile S shift =
                period(a) * std::floor(((bounds.lower[a] + bounds.upper[a]) / 2 - center[a]) / period(a) + S{0.5});
            each.core.lower[a] += shift;
            each.core.upper[a] += shift;
        }
        return each;
    }
};

/// A grid, and what it should hold.
template <class S, std::size_t N>
struct grid_answers {
    using point = std::array<S, N>;
    using body = grid_body<S, N>;
    using indices = std::vector<std::uint32_t>;
    using pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
    using hits = std::vector<std::pair<std::uint32_t, S>>;

    vc::neighbor_grid<point> grid;
    plain_world<S, N> world;
    std::map<std::uint32_t, body> bodies;  // Folded.

    template <class Shape>
    void query(const Shape& shape, vc::layer_mask layers) const {
        indices found;
        indices wanted;
        grid.query(shape, found, {.layers = layers});
        for (const auto& [index, each] : bodies) {
            if ((each.layers & layers) != 0 && touches(shape, each)) wanted.push_back(index);
        }
        expect(sorted(found) == wanted, "a query");
    }

    template <class Filter>
    void nearest(const point& from, std::size_t k, const vc::grid_search_options<S>& options, Filter accepts) const {
        hits found;
        grid.nearest(from, k, found, options, accepts);
        const auto is_wanted = [&](std::uint32_t index, const body& each) {
            return (each.layers & options.layers) != 0 && accepts(index);
        };
        expect(found == nearest_to({{world.folded(from), world.folded(from)}}, k, options.max_distance,
                                   options.to_center, is_wanted),
               "the nearest");
    }

    /// Every fifth list is checked, or each of a few.
    void nearest_of_each(const grid_answers& other, std::size_t k, S limit,
                         const vc::nearest_pass_options& options) const {
        indices askers;
        const auto compare = [&](std::uint32_t i, std::span<const std::uint32_t> found) {
            askers.push_back(i);
            if (askers.size() > 30 && askers.size() % 5 != 0) return;
            const auto is_wanted = [&](std::uint32_t j, const body& each) {
                return (j != i || &other != this) && each.is_on_side(options.second);
            };
            const hits wanted = other.nearest_to(bodies.at(i), k, limit, options.to_center, is_wanted);
            expect(std::ranges::equal(found, wanted, {}, {}, &hits::value_type::first), "each body's nearest");
        };
        grid.for_each_nearest(other.grid, k, limit, compare, options, support::backward_executor{}).value();
        indices wanted;
        for (const auto& [index, each] : bodies) {
            if (each.is_on_side(options.first)) wanted.push_back(index);
        }
        expect(sorted(askers) == wanted, "each body of the first side asks once");
    }

    /// `search(visitor)` runs a pass, which should give the pairs on these sides for which `is_pair(i, j)` holds.
    template <class Search, class IsPair>
    void pair_up(const grid_answers& other, const vc::layer_pair& sides, const Search& search,
                 const IsPair& is_pair) const {
        const bool is_one_grid = &other == this;
        const auto qualifies = [&](const body& a, const body& b) {
            return a.is_on_side(sides.first) && b.is_on_side(sides.second);
        };
        pairs found;
        search([&](std::uint32_t i, std::uint32_t j, const point& step, S distance_squared, S distance) {
            expect(qualifies(bodies.at(i), other.bodies.at(j)), "each of a pair is on its side");
            expect(step == world.offset(bodies.at(i).center(), other.bodies.at(j).center()) &&
                       distance_squared == plain_length_squared(step) &&
                       distance == static_cast<S>(std::sqrt(double{distance_squared})),
                   "a pair's offset");
            found.push_back(!is_one_grid || i < j ? std::pair(i, j) : std::pair(j, i));
        });
        pairs wanted;
        for (auto a = bodies.begin(); a != bodies.end(); ++a) {
            for (auto b = is_one_grid ? std::next(a) : other.bodies.begin(); b != other.bodies.end(); ++b) {
                const bool is_on_sides =
                    qualifies(a->second, b->second) || (is_one_grid && qualifies(b->second, a->second));
                if (is_on_sides && is_pair(*a, *b)) wanted.emplace_back(a->first, b->first);
            }
        }
        expect(sorted(found) == wanted, "the pairs");
    }

    /// Each path alone, and all as a batch. In a wrapping world they must be short, and only first hits are compared.
    template <class Path>
    void cast(const std::vector<Path>& paths, vc::layer_mask layers) const {
        std::vector<std::tuple<std::size_t, std::uint32_t, S>> firsts;
        std::vector<std::size_t> blocked;
        for (std::size_t i = 0; i < paths.size(); ++i) {
            const hits wanted = hits_of(vc::detail::plain_path_of(paths[i]), layers);
            hits found;
            grid.cast(paths[i], found, {.layers = layers});
            expect(world.options.wrap || found == wanted, "a cast");
            const auto first = grid.cast_first(paths[i], {.layers = layers});
            expect(first.has_value() != wanted.empty() && found.empty() == wanted.empty(), "whether there is a hit");
            expect(grid.cast_any(paths[i], {.layers = layers}) != wanted.empty(), "any hit");
            if (!first) continue;
            expect(wanted[0] == std::pair(first->index, first->distance) && wanted[0] == found[0], "the first hit");
            firsts.emplace_back(i, first->index, first->distance);
            blocked.push_back(i);
        }
        decltype(firsts) batch;
        const auto keep = [&](std::size_t i, const vc::grid_cast_hit<S>& hit) {
            batch.emplace_back(i, hit.index, hit.distance);
        };
        grid.for_each_first_hit(paths, std::identity{}, keep, {.layers = layers});
        expect(batch == firsts, "the first hits of a batch");
        std::vector<std::size_t> found;
        grid.for_each_blocked(paths, std::identity{}, found, {.layers = layers}, support::backward_executor{});
        expect(found == blocked, "a batch of sight lines");
    }

private:
    template <class Shape>
    [[nodiscard]] bool touches(const Shape& shape, const body& stored) const {
        if constexpr (requires { typename Shape::alternatives; }) {
            return shape.visit([&](const auto& held) { return touches(held, stored); });
        } else if constexpr (std::same_as<Shape, vc::sphere<point>>) {
            return world.are_within({{world.folded(shape.center), world.folded(shape.center)}}, stored, shape.radius);
        } else if constexpr (std::same_as<Shape, vc::universe>) {
            return true;
        } else if constexpr (std::same_as<Shape, vc::box<point>>) {
            return plain_world<S, N>{}.overlap({shape}, world.image_near(stored, shape));
        } else {
            const body each = world.image_near(stored, shape.bounds());
            if (each.radius > 0) return vc::distance_to(shape, each.core.lower) <= each.radius;
            return each.is_box() ? shape.overlaps(each.core) : shape.contains(each.core.lower);
        }
    }

    template <class IsWanted>
    [[nodiscard]] hits nearest_to(const body& from, std::size_t k, S limit, bool to_center,
                                  const IsWanted& is_wanted) const {
        std::vector<std::pair<S, std::uint32_t>> all;
        for (const auto& [index, each] : bodies) {
            const S distance_squared = world.distance_squared(from, each, to_center);
            if (is_wanted(index, each) && distance_squared <= limit * limit) all.emplace_back(distance_squared, index);
        }
        k = std::min(k, all.size());
        std::partial_sort(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(k), all.end());
        hits wanted;
        for (std::size_t i = 0; i < k; ++i) wanted.emplace_back(all[i].second, plain_distance(all[i].first));
        return wanted;
    }

    /// The geometry tests hold `first_touch` itself to sampling. Moving the path back does for an image of the bodies.
    [[nodiscard]] hits hits_of(const vc::detail::plain_path<S, N>& path, vc::layer_mask layers) const {
        if (path.validate() != vc::errc::ok) return {};
        std::vector<vc::detail::plain_path<S, N>> images{path};
        for (std::size_t a = 0; a < N; ++a) {
            for (std::size_t i = 0, count = images.size(); i < count && world.period(a) != 0; ++i) {
                for (const S shift : {-world.period(a), world.period(a)}) {
                    images.push_back(images[i]);
                    images.back().from[a] -= shift;
                    images.back().toward[a] -= path.is_ray ? 0 : shift;
                }
            }
        }
        std::vector<std::pair<S, std::uint32_t>> all;
        for (const auto& image : images) {
            const vc::detail::sweep<S, N> sweep(image);
            for (const auto& [index, each] : bodies) {
                if ((each.layers & layers) == 0) continue;
                const auto core = vc::detail::to_aabb(each.core);
                const std::optional<S> distance =
                    each.radius > 0 ? sweep.first_touch(core.lower, each.radius) : sweep.first_touch(core);
                if (distance) all.emplace_back(*distance, index);
            }
        }
        hits wanted;
        for (const auto& [distance, index] : sorted(all)) wanted.emplace_back(index, distance);
        return wanted;
    }
};

}  // namespace models
