// Casts. Nodes and entities are tested many at a time by `path_test`, and only those that pass are decided exactly.
#pragma once

#include <vicinity/geometry/algorithms/path_test.hpp>
#include <vicinity/join/best_hit.hpp>
#include <vicinity/tree/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A box around all that a valid path can touch.
template <scalar S, std::size_t N>
VICINITY_INLINE aabb<S, N> bounds_of_path(const plain_path<S, N>& path) noexcept {
    const path_capsule<S, N> around = capsule_around(path);
    if (path.shape == nullptr) [[likely]]
        return around.bounds();
    // A character is much narrower than the sphere around it. The capsule's radius has the allowance for rounding.
    const shape_proxy<N>& moving = path.shape->proxy;
    const aabb<S, N> start{converted<S>(moving.core_bounds.lower), converted<S>(moving.core_bounds.upper)};
    const aabb<S, N> end{start.lower + path.shape->offset, start.upper + path.shape->offset};
    return inflated(hull(start, end), static_cast<S>(moving.radius) + (around.radius - path.size));
}

/// The exact test of a path against the entity in a slot.
template <scalar S, std::size_t N>
VICINITY_INLINE std::optional<S> first_touch(const sweep<S, N>& path, const tree_view<S, N>& tree, std::uint32_t slot) {
    const body<S, N> own = tree.trees->store().bodies().at(slot);
    const placed_shape<S, N>* const shape = tree.shape_at(slot);
    if (shape == nullptr) return first_touch(path, own);
    return shape->has_moved() ? path.first_touch(shape->now(), own.core) : path.first_touch(shape->given, own.core);
}

/// What all casts through a tree have in common.
template <scalar S, std::size_t N>
class caster {
public:
    using node = tree_node<S, N>;

    VICINITY_INLINE caster(const plain_path<S, N>& path, const tree_list<S, N>& trees) noexcept
        : path_(path), trees_(trees), bounds_(bounds_of_path(path)) {}

    [[nodiscard]] VICINITY_INLINE const plain_path<S, N>& path() const noexcept { return path_; }

    /// A box around all that the path can touch.
    [[nodiscard]] VICINITY_INLINE const aabb<S, N>& bounds() const noexcept { return bounds_; }

    // Many casts never need these two, so each is made when it is first asked for.

    [[nodiscard]] VICINITY_INLINE const path_test<S, N>& test() noexcept {
        if (!test_) test_.emplace(path_, [&] { return horizon(); });
        return *test_;
    }

    [[nodiscard]] VICINITY_INLINE const sweep<S, N>& exact() {
        if (!exact_) exact_.emplace(path_);
        return *exact_;
    }

    /// Calls `visit(node)` for a few nodes, outside of which the path can touch nothing.
    template <class Visit>
    VICINITY_INLINE void for_each_start(const tree_view<S, N>& tree, const Visit& visit) const {
        std::uint32_t starts[node::child_count + 1];
        std::uint32_t count = tree.nodes_around(tree.centers_touching(bounds_), starts);
        if (tree.has_overflow()) starts[count++] = tree.root().overflow;
        for (const std::uint32_t each : slice(starts, count)) visit(node_index{each});
    }

    /// The children that the path may reach within `limit`, and how soon.
    VICINITY_INLINE typename ordered_walk<S, N>::children open(const tree_view<S, N>& tree, node_index branch,
                                                               S limit) noexcept {
        using family = box_packet<S, N, node::child_count>;
        family cells;
        const family* bounds = &cells;
        if (tree.trees->has_bounds()) {
            bounds = tree.trees->families() + tree[branch].first / node::child_count;
        } else {
            cells.set_all(tree.children_cells(branch));
        }
        const auto found = test().boxes(bounds->lower, bounds->upper, limit);
        return {found.mask & tree.children_that_may_hold(tree[branch]), found.distances};
    }

    /// Calls `visit(entity, distance)` for the hits in a packet, and for none that is sure to be beyond `limit`.
    template <class Visit>
    VICINITY_INLINE bool scan(const tree_view<S, N>& tree, const body_packets<S, N>& bodies, std::uint32_t packet,
                              const S& limit, const Visit& visit) {
        const path_candidates<lanes<S>> found =
            has_corners(bodies.kind) ? test().boxes(bodies.lower[packet], bodies.upper[packet], limit)
                                     : test().spheres(bodies.lower[packet].all(), bodies.radii_in(packet), limit);
        lane_mask rest = found.mask & tree.lanes_on_layers(packet);
        if (path_.shape != nullptr && !has_radius(bodies.kind))
            rest &= touches(broadcast(bounds_), bodies.cores_in(packet));
        if (rest == 0) return true;
        S distances[lane_count];
        found.distances.store(distances);
        for (; rest != 0; rest &= rest - 1) {
            if (distances[lowest_bit(rest)] > limit) continue;
            const slot_index slot{packet * lane_count + lowest_bit(rest)};
            const std::optional<S> distance = first_touch(exact(), tree, slot);
            if (distance && !visit(tree.trees->store().entity_at(slot), *distance)) return false;
        }
        return true;
    }

private:
    [[nodiscard]] S horizon() const noexcept {
        S extent = 0;
        for (const tree_view<S, N>& tree : trees_) {
            if (tree.has_overflow()) return farthest<S>;
            const aabb<S, N> bounds = tree.trees->bounds_of(tree.root().top());
            extent =
                greater(extent, largest_magnitude(aabb<S, N>{bounds.lower - path_.from, bounds.upper - path_.from}));
        }
        return 2 * (extent + path_.radius());  // A diagonal is less than twice the longest side.
    }

    const plain_path<S, N>& path_;
    const tree_list<S, N>& trees_;
    aabb<S, N> bounds_;
    std::optional<path_test<S, N>> test_;
    std::optional<sweep<S, N>> exact_;
};

template <scalar S, std::size_t N>
VICINITY_INLINE S longest_short_path(const tree_view<S, N>& tree) noexcept {
    return lesser(tree.root().typical_cell, coordinate_limit<S> / 2);
}

/// A query for what a short path may touch.
template <scalar S, std::size_t N>
VICINITY_INLINE bool search_along(const tree_view<S, N>& tree, const plain_path<S, N>& path, const aabb<S, N>& bounds,
                                  hit_sink sink) {
    const body_packets<S, N> bodies = tree.trees->store().bodies();
    const auto kernel = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
        const aabb<lanes<S>, N> wide = broadcast(bounds);
        if (!has_radius(bodies.kind)) {
            return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return touches(wide, bodies.cores_in(packet));
            });
        }
        const capsule_test<S, N> test(capsule_around(path));
        return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
            return test(bodies.lower[packet].all(), bodies.radii_in(packet));
        });
    };
    return search_by_bounds<S, N>(tree, bounds, kernel, sink);
}

/// The first hit, or any. Each hit shortens the path.
template <scalar S, std::size_t N>
class single_hit_cast {
    using node = tree_node<S, N>;

public:
    VICINITY_INLINE single_hit_cast(cast_goal goal, const plain_path<S, N>& path, const tree_list<S, N>& trees,
                                    hit_test<S> confirm) noexcept
        : cast_(path, trees), trees_(trees), best_(goal, confirm) {}

    found_entity<S> run() {
        for (const tree_view<S, N>& tree : trees_) {
            // Ordering the nodes pays only if there are enough of them for an early hit to spare some.
            const bool is_short =
                largest_magnitude(cast_.bounds().upper - cast_.bounds().lower) <= longest_short_path(tree);
            if (!(is_short ? search_bounds(tree) : search_front_to_back(tree))) break;
        }
        return best_.found();
    }

private:
    /// A query by the path's bounds.
    VICINITY_INLINE bool search_bounds(const tree_view<S, N>& tree) {
        return search_along<S, N>(tree, cast_.path(), cast_.bounds(), [&](const hit_batch& found) {
            for (const std::uint32_t* slot = found.begin; slot != found.end; ++slot) {
                const std::optional<S> distance = first_touch(cast_.exact(), tree, *slot);
                if (distance && !offer(found.entities[*slot], *distance)) return false;
            }
            return true;
        });
    }

    VICINITY_NOINLINE bool search_front_to_back(const tree_view<S, N>& tree) {
        ordered_walk<S, N> walk;
        cast_.for_each_start(tree, [&](node_index index) { walk.push(index); });
        return walk.run(
            tree, [&]() VICINITY_INLINE_LAMBDA { return best_.limit(); },
            [&](node_index branch) VICINITY_INLINE_LAMBDA { return cast_.open(tree, branch, best_.limit()); },
            [&](node_index leaf) VICINITY_INLINE_LAMBDA { return scan(tree, leaf); });
    }

    VICINITY_INLINE bool scan(const tree_view<S, N>& tree, node_index leaf) {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        const auto offer_hit = [this](std::uint32_t entity, S distance) { return offer(entity, distance); };
        for (std::uint32_t packet = tree[leaf].first, end = tree[leaf].end_packet(); packet != end; ++packet) {
            if (!cast_.scan(tree, bodies, packet, best_.limit(), offer_hit)) return false;
        }
        return true;
    }

    VICINITY_INLINE bool offer(std::uint32_t entity, S to_body) {
        return best_.offer(entity, to_body, cast_.exact().length());
    }

    caster<S, N> cast_;
    const tree_list<S, N>& trees_;
    best_hit<S> best_;
};

template <scalar S, std::size_t N>
VICINITY_NOINLINE found_entity<S> cast_once(cast_goal goal, const plain_path<S, N>& path, const tree_list<S, N>& trees,
                                            hit_test<S> confirm) {
    VICINITY_ASSERT(path.is_valid());
    return single_hit_cast<S, N>(goal, path, trees, confirm).run();
}

template <scalar S, std::size_t N>
found_entity<S> tree_engine<S, N>::cast_for(cast_goal goal, const plain_path<S, N>& path, const search_scope& scope,
                                            hit_test<S> test) const {
    return cast_once(goal, path, tree_list<S, N>(*this, scope), test);
}

/// Nodes and hits wait in one heap, by how far along the path they begin. So hits come out in order, and a cast that is
/// cut short has opened nothing beyond its end.
template <scalar S, std::size_t N>
bool tree_engine<S, N>::cast_in_order(const plain_path<S, N>& path, const search_scope& scope, const S& limit,
                                      distance_sink<S> sink) const {
    constexpr std::uint32_t no_tree = none;
    struct waiting {
        S distance;
        std::uint32_t tree;  // A node's place in the list. A hit has none, and so comes after equally near nodes.
        std::uint32_t index;
    };
    const auto is_later = [](const waiting& a, const waiting& b) {
        if (a.distance != b.distance) return a.distance > b.distance;
        return a.tree != b.tree ? a.tree > b.tree : a.index > b.index;
    };
    const tree_list<S, N> trees(*this, scope);
    caster<S, N> cast(path, trees);
    local_buffer<waiting, 256> heap(scope.workspace != nullptr ? scope.workspace : resource());
    const auto push = [&](S distance, std::uint32_t tree, std::uint32_t index) {
        heap.push_back({distance, tree, index});
        std::push_heap(heap.begin(), heap.end(), is_later);
        return true;
    };
    for (std::uint32_t i = 0; i < trees.size(); ++i)
        cast.for_each_start(trees[i], [&](node_index index) { push(0, i, index); });
    while (!heap.empty() && heap[0].distance <= limit) {
        std::pop_heap(heap.begin(), heap.end(), is_later);
        const waiting next = heap.back();
        heap.pop_back();
        if (next.tree == no_tree) {
            if (!sink(next.index, next.distance)) return false;
            continue;
        }
        const tree_view<S, N>& tree = trees[next.tree];
        const tree_node<S, N>& own = tree[node_index{next.index}];

        if (own.is_leaf()) {
            for (std::uint32_t packet = own.first; packet != own.end_packet(); ++packet) {
                cast.scan(tree, tree.trees->store().bodies(), packet, limit,
                          [&](std::uint32_t entity, S distance) { return push(distance, no_tree, entity); });
            }
            continue;
        }
        S distances[tree_node<S, N>::child_count];
        const auto children = cast.open(tree, node_index{next.index}, limit);
        children.nearest.store(distances);
        for (lane_mask rest = children.chosen; rest != 0; rest &= rest - 1) {
            push(distances[lowest_bit(rest)], next.tree, own.child(lowest_bit(rest)));
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
