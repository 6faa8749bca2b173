// What each search of a tree should find, by brute force over a plain copy of its entities.
#pragma once

#include <vicinity/geometry/algorithms/sweep.hpp>

#include <map>

#include "models/tree_invariants.hpp"

namespace models {

enum class body_form : std::uint8_t { point, box, sphere };

template <class S, std::size_t N>
struct plain_entity {
    vc::box<std::array<S, N>> core;
    S radius;
    body_form form;
    vc::layer_mask layers = vc::all_layers;
    vc::space_id space = 0;
    std::string value{};
    int serial = 0;                                // It tells two entities with one handle apart.
    std::optional<std::array<S, N>> given_half{};  // Of a box that has been moved to a point.

    // A capsule, an oriented box or a triangle has the form of a box, and its bounds as its core.
    std::optional<vc::detail::primitive<S, N>> shape{};
    vc::detail::primitive<S, N> given_shape{};
    vc::detail::vec<double, N> offset{};

    /// Puts the shape that was given at the offset.
    void place_shape() {
        shape = offset == vc::detail::vec<double, N>{} ? given_shape : given_shape.translated(offset);
        core = vc::detail::to_box<std::array<S, N>>(shape->bounds());
    }

    [[nodiscard]] vc::detail::shape_proxy<N> proxy() const {
        return shape ? shape->proxy() : vc::detail::proxy_of(vc::detail::to_aabb(core), radius);
    }

    void keep_size() {
        if (given_half) return;
        given_half.emplace();
        for (std::size_t a = 0; a < N; ++a) (*given_half)[a] = (core.upper[a] - core.lower[a]) / 2;
    }

    [[nodiscard]] plain_entity center() const {
        std::array<S, N> middle{};
        for (std::size_t a = 0; a < N; ++a) middle[a] = (core.lower[a] + core.upper[a]) / 2;
        return {{middle, middle}, 0, body_form::point};
    }

    [[nodiscard]] bool is_within(S distance, const plain_entity& other) const {
        const S reach = (radius + other.radius) + distance;
        if (plain_distance_squared(core, other.core) > reach * reach) return false;
        return (!shape && !other.shape) || are_within(proxy(), other.proxy(), distance);
    }

    [[nodiscard]] S distance_squared_to(const plain_entity& other) const {
        if (!shape && !other.shape) return body_distance_squared_to(other);
        return std::max(body_distance_squared_to(other), vc::detail::distance_squared<S>(proxy(), other.proxy()));
    }

    [[nodiscard]] S body_distance_squared_to(const plain_entity& other) const {
        const S cores = plain_distance_squared(core, other.core);
        if (form != body_form::sphere && other.form != body_form::sphere) return cores;
        const S gap = std::max(std::sqrt(cores) - (radius + other.radius), S{0});
        return gap * gap;
    }

    [[nodiscard]] bool is_on_side(vc::layer_mask side) const { return side == vc::all_layers || (layers & side) != 0; }
};

template <class S, std::size_t N>
class tree_answers {
    using point = std::array<S, N>;
    using entity = plain_entity<S, N>;
    using tree_type = vc::spatial_tree<point, std::string>;
    using handles = std::vector<vc::entity_handle>;
    using hits = std::vector<std::pair<vc::entity_handle, S>>;
    using pairs = std::vector<std::pair<vc::entity_handle, vc::entity_handle>>;

public:
    const tree_type& tree;
    const std::map<vc::entity_handle, entity>& entities;

    template <class Shape>
    void query(const Shape& shape, const vc::tree_query_options& options) const {
        handles found;
        handles wanted;
        tree.query(shape, found, options);
        for (const auto& [handle, known] : entities) {
            if (is_searched(known, options) && touches(shape, known)) wanted.push_back(handle);
        }
        expect(sorted(found) == wanted, "a query");
    }

    /// With `skip` at zero there is no filter.
    void nearest(const point& from, std::size_t k, const vc::tree_search_options<S>& options,
                 std::uint32_t skip) const {
        const auto accepts = [skip](vc::entity_handle handle) { return skip == 0 || handle.index() % (skip + 1) != 1; };
        hits found;
        skip == 0 ? tree.nearest(from, k, found, options) : tree.nearest(from, k, found, options, accepts);
        const auto is_wanted = [&](vc::entity_handle handle, const entity& known) {
            return is_searched(known, options) && accepts(handle);
        };
        expect(found == nearest_to({{from, from}, 0, body_form::point}, k, options.max_distance, options.to_center,
                                   is_wanted),
               "the nearest");
    }

    void nearest_of_each(std::size_t k, S max_distance, const vc::nearest_pass_options& options) const {
        std::vector<std::pair<vc::entity_handle, hits>> found[2];
        const auto keep_in = [](auto& list) {
            return [&list](vc::entity_handle asker, auto neighbors) {
                list.emplace_back(asker, hits{});
                for (const auto& each : neighbors) list.back().second.emplace_back(each.handle(), each.distance());
            };
        };
        tree.for_each_nearest(k, max_distance, keep_in(found[0]), options).value();
        tree.for_each_nearest(k, max_distance, keep_in(found[1]), options, support::backward_executor{}).value();
        std::vector<std::pair<vc::entity_handle, hits>> wanted;
        for (const auto& asker : entities) {
            if (!asker.second.is_on_side(options.first)) continue;
            const auto is_wanted = [&](vc::entity_handle handle, const entity& known) {
                return handle != asker.first && known.space == asker.second.space && known.is_on_side(options.second);
            };
            wanted.emplace_back(asker.first, nearest_to(asker.second, k, max_distance, options.to_center, is_wanted));
        }
        expect(found[0] == found[1] && sorted(found[0]) == wanted, "each entity's nearest");
    }

    /// Each path alone, and all as a batch. The geometry tests hold `first_touch` itself to sampling.
    template <class Path>
    void cast(const std::vector<Path>& paths, const vc::tree_query_options& options) const {
        std::vector<std::tuple<std::size_t, vc::entity_handle, S>> firsts;
        std::vector<std::size_t> blocked;
        for (std::size_t i = 0; i < paths.size(); ++i) {
            const hits wanted = hits_of(paths[i], options);
            hits found;
            tree.cast(paths[i], found, options);
            expect(found == wanted, "a cast");
            const auto first = tree.cast_first(paths[i], options);
            expect(first ? !wanted.empty() && wanted[0] == std::pair(first->entity, first->distance) : wanted.empty(),
                   "the first hit");
            expect(tree.cast_any(paths[i], options) != wanted.empty(), "any hit");
            if (!first) continue;
            firsts.emplace_back(i, first->entity, first->distance);
            blocked.push_back(i);
        }
        decltype(firsts) batch;
        const auto keep = [&](std::size_t i, const vc::cast_hit<S>& hit) {
            batch.emplace_back(i, hit.entity, hit.distance);
        };
        tree.for_each_first_hit(paths, std::identity{}, keep, options);
        expect(std::exchange(batch, {}) == firsts, "the first hits of a batch");
        tree.for_each_first_hit(paths, std::identity{}, keep, options, support::backward_executor{});
        std::vector<std::size_t> found;
        tree.for_each_blocked(paths, std::identity{}, found, options);
        expect(batch == firsts && found == blocked, "a batch on an executor, and one of sight lines");
    }

    /// `other` is the tree itself, or a copy.
    void pair_up(const tree_type& other, std::optional<S> radius, const vc::layer_pair& layers) const {
        pairs found;
        pairs in_tasks;
        if (radius) {
            tree.for_each_pair(other, *radius, found, layers);
            tree.for_each_pair(other, *radius, in_tasks, layers, support::backward_executor{});
        } else {
            tree.for_each_overlapping_pair(other, found, layers);
            tree.for_each_overlapping_pair(other, in_tasks, layers, support::backward_executor{});
        }
        expect(found == in_tasks, "the same pairs in the same order with an executor");
        const auto qualifies = [&](const entity& a, const entity& b) {
            return a.is_on_side(layers.first) && b.is_on_side(layers.second);
        };
        const bool is_one_tree = &other == &tree;
        for (auto& [a, b] : found) {
            expect(qualifies(entities.at(a), entities.at(b)), "each of a pair is on its side");
            if (is_one_tree && b < a) std::swap(a, b);
        }
        pairs wanted;
        for (auto a = entities.begin(); a != entities.end(); ++a) {
            for (auto b = is_one_tree ? std::next(a) : entities.begin(); b != entities.end(); ++b) {
                const entity& first = a->second;
                const entity& second = b->second;
                if (first.space != second.space ||
                    !(qualifies(first, second) || (is_one_tree && qualifies(second, first))))
                    continue;
                const bool is_measured = radius || first.shape || second.shape || first.form == body_form::sphere ||
                                         second.form == body_form::sphere;
                if (is_measured ? first.is_within(radius.value_or(0), second) : first.core.overlaps(second.core)) {
                    wanted.emplace_back(a->first, b->first);
                }
            }
        }
        expect(sorted(found) == wanted, "the pairs");
    }

    void leaves(const vc::sphere<point>& ball, vc::space_id space) const {
        std::vector<std::uint64_t> wanted;
        std::vector<std::uint64_t> found;
        handles held;
        const auto take = [&](const typename tree_type::leaf& leaf) {
            held.insert(held.end(), leaf.begin(), leaf.end());
            if (ball.overlaps(leaf.bounds)) wanted.push_back(leaf.id);
        };
        tree.for_each_leaf(vc::universe{}, take, space);
        tree.for_each_leaf(ball, [&](const typename tree_type::leaf& leaf) { found.push_back(leaf.id); }, space);
        handles all;
        for (const auto& [handle, known] : entities) {
            if (known.space == space) all.push_back(handle);
        }
        expect(sorted(found) == sorted(wanted) && sorted(held) == all, "the leaves");
    }

private:
    static bool is_searched(const entity& known, const auto& options) {
        return (known.layers & options.layers) != 0 && known.space == options.space;
    }

    template <class Shape>
    static bool touches(const Shape& shape, const entity& known) {
        if constexpr (requires { typename Shape::alternatives; }) {
            return shape.visit([&](const auto& held) { return touches(held, known); });
        } else if (known.shape) {
            return touches_shape(shape, known);
        } else if (known.form != body_form::sphere) {
            return known.form == body_form::box ? shape.overlaps(known.core) : shape.contains(known.core.lower);
        } else if constexpr (std::same_as<Shape, vc::sphere<point>>) {
            return known.is_within(shape.radius, {{shape.center, shape.center}, 0, body_form::point});
        } else if constexpr (std::same_as<Shape, vc::box<point>>) {
            return known.is_within(0, {shape, 0, body_form::box});
        } else {
            return vc::distance_to(shape, known.core.lower) <= known.radius;
        }
    }

    /// The geometry tests hold these predicates to an independent model.
    template <class Shape>
    static bool touches_shape(const Shape& shape, const entity& known) {
        if constexpr (std::same_as<Shape, vc::sphere<point>>) {
            const entity center{{shape.center, shape.center}, 0, body_form::point};
            point farthest = known.core.lower;
            for (std::size_t a = 0; a < N; ++a) {
                if (known.core.upper[a] - shape.center[a] > shape.center[a] - farthest[a])
                    farthest[a] = known.core.upper[a];
            }
            return center.is_within(shape.radius, known) ||
                   center.is_within(shape.radius, {{farthest, farthest}, 0, body_form::point});
        } else {
            return vc::detail::touches_proxy<point>(shape, known.proxy());
        }
    }

    template <class IsWanted>
    hits nearest_to(const entity& from, std::size_t k, S limit, bool to_center, const IsWanted& is_wanted) const {
        std::vector<std::pair<S, vc::entity_handle>> all;
        for (const auto& [handle, known] : entities) {
            if (!is_wanted(handle, known)) continue;
            const S distance_squared =
                to_center ? from.center().distance_squared_to(known.center()) : from.distance_squared_to(known);
            if (distance_squared <= limit * limit) all.emplace_back(distance_squared, handle);
        }
        k = std::min(k, all.size());
        std::partial_sort(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(k), all.end());
        hits wanted;
        for (std::size_t i = 0; i < k; ++i) wanted.emplace_back(all[i].second, plain_distance(all[i].first));
        return wanted;
    }

    template <class Path>
    hits hits_of(const Path& path, const vc::tree_query_options& options) const {
        auto plain = vc::detail::plain_path_of(path);
        if (!plain.is_valid()) return {};
        plain.skips_resting = options.skips_resting;
        const vc::detail::sweep<S, N> sweep(plain);
        std::vector<std::pair<S, vc::entity_handle>> all;
        for (const auto& [handle, known] : entities) {
            const auto core = vc::detail::to_aabb(known.core);
            const std::optional<S> distance =
                known.shape ? sweep.first_touch(*known.shape, core)
                            : (known.form == body_form::sphere ? sweep.first_touch(core.lower, known.radius)
                                                               : sweep.first_touch(core));
            if (distance && is_searched(known, options)) all.emplace_back(*distance, handle);
        }
        hits wanted;
        for (const auto& [distance, handle] : sorted(all)) wanted.emplace_back(handle, distance);
        return wanted;
    }
};

}  // namespace models
