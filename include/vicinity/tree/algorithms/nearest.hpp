// The k nearest entities. The search starts in the leaf that holds its origin, and climbs until the cell around it
// holds all that could be nearer than what it has. On the way it opens the other children, nearest first.
#pragma once

#include <vicinity/join/nearest_set.hpp>
#include <vicinity/tree/algorithms/walk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class nearest_search {
    using node = tree_node<S, N>;
    using quad = lanes<S, node::child_count>;

public:
    /// It can be used for one origin after another.
    nearest_search(std::size_t k, bool to_center, function_ref<bool(std::uint32_t)> accepts, memory* resource) noexcept
        : best_(k, accepts, resource), to_center_(to_center) {}

    /// `shape` may be null. If not, `from` is its bounds.
    VICINITY_INLINE void start(const body<S, N>& from, const placed_shape<S, N>* shape, S max_distance) noexcept {
        from_shape_ = shape;
        from_ = to_center_ ? body_of(from.center()) : from;
        best_.restart(radius_squared(max_distance));
    }

    VICINITY_NOINLINE void search(const tree_view<S, N>& tree) {
        const forest<S, N>& trees = *tree.trees;
        const node_index top = tree.root().top();
        const S overhang = trees.has_bounds() && !to_center_ ? padded(tree.root().overhang) : 0;
        is_rounded_ = has_radius(from_.kind) || (has_radius(trees.kind()) && !to_center_);

        node_index index = trees.locate(tree.index, from_.center());
        if (index != top) {
            // Most searches climb, and the parent can be on its way while the leaf is scanned.
            VICINITY_PREFETCH(&trees[trees.site_of(index).parent]);
            VICINITY_PREFETCH(&trees.site_of(trees.site_of(index).parent));
        }
        if (tree.may_hold(index)) scan_leaf(tree, index);
        best_.tighten();
        for (; index != top && !holds_all_nearer(trees.site_of(index).cell, overhang);
             index = trees.site_of(index).parent) {
            const node_index parent = trees.site_of(index).parent;
            const lane_mask siblings =
                tree.children_that_may_hold(trees[parent]) & ~(1U << (index - trees[parent].first));
            if (siblings != 0) search_below(tree, parent, siblings);
        }
        if (tree.has_overflow()) scan_leaf(tree, tree.root().overflow);
    }

    /// Nearest first, with squared distances.
    VICINITY_INLINE auto finish() { return best_.finish(); }

private:
    VICINITY_NOINLINE void scan_leaf(const tree_view<S, N>& tree, node_index index) {
        const slot_store<S, N>& store = tree.trees->store();
        VICINITY_PREFETCH(store.entities() + tree[index].slot(0));
        constexpr std::uint32_t capacity = ranked_packets<S>::capacity;
        for (std::uint32_t first = tree[index].first, end = tree[index].end_packet(); first < end; first += capacity) {
            std::uint32_t first_slots[capacity];
            ranked_packets<S> packets(store.entities(), {first_slots, lesser(end - first, capacity)});
            for (std::uint32_t i = 0; i < packets.size(); ++i) {
                first_slots[i] = (first + i) * lane_count;
                packets.set(i, ranks_in(store.bodies(), tree, first + i));
            }
            if ((from_shape_ != nullptr || tree.may_have_shapes()) && !to_center_) [[unlikely]]
                measure_shapes(store.bodies(), tree, packets);
            best_.offer(packets);
        }
    }

    VICINITY_INLINE lanes<S> ranks_in(const body_packets<S, N>& bodies, const tree_view<S, N>& tree,
                                      std::uint32_t packet) const noexcept {
        const bool is_between_points =
            is_point(from_.kind) && (is_point(bodies.kind) || (to_center_ && has_radius(bodies.kind)));
        const lanes<S> ranks = is_between_points
                                   ? distance_squared(broadcast(from_.core.lower), bodies.lower[packet].all())
                                   : ranks_of_bodies_in(bodies, packet);
        return tree.tested_layers == 0 ? ranks : greater(ranks, unlimited_outside<S>(tree.lanes_on_layers(packet)));
    }

    VICINITY_INLINE lanes<S> ranks_of_bodies_in(const body_packets<S, N>& bodies, std::uint32_t packet) const noexcept {
        aabb<lanes<S>, N> cores = bodies.cores_in(packet);
        if (to_center_) cores.lower = cores.upper = centers_of_lanes<S, N>(cores);
        const lanes<S> between = distance_squared(broadcast(from_.core), cores);
        if (!has_radius(from_.kind) && !has_radius(bodies.kind)) return between;
        return gap_squared(between, lanes<S>::all(from_.radius) + bodies.radii_in(packet), lanes<S>::all(S{0}));
    }

    /// The distance to a shape is never less than that to its bounds, so only those within the cutoff are asked.
    VICINITY_NOINLINE void measure_shapes(const body_packets<S, N>& bodies, const tree_view<S, N>& tree,
                                          ranked_packets<S>& packets) const {
        const shape_proxy<N> from =
            from_shape_ != nullptr ? from_shape_->now().proxy() : proxy_of(from_.core, from_.radius);
        for (std::uint32_t i = 0; i < packets.size(); ++i) {
            for (lane_mask rest = best_.within_cutoff(packets.at(i)); rest != 0; rest &= rest - 1) {
                const std::uint32_t place = i * lane_count + lowest_bit(rest);
                const std::uint32_t slot = packets.slot_at(place);
                const placed_shape<S, N>* const shape = tree.shape_at(slot);
                if (shape == nullptr && from_shape_ == nullptr) continue;
                const shape_proxy<N> to =
                    shape != nullptr ? shape->now().proxy() : proxy_of(bodies.core_at(slot), bodies.radius_at(slot));
                packets.ranks[place] = greater(packets.ranks[place], distance_squared<S>(from, to));
            }
        }
    }

    /// No node whose squared distance from the origin's core is greater can hold one of the k.
    [[nodiscard]] VICINITY_INLINE S node_cutoff() const noexcept {
        return is_rounded_ ? square(padded(square_root(best_.cutoff()) + from_.radius)) : best_.cutoff();
    }

    [[nodiscard]] VICINITY_INLINE bool holds_all_nearer(const aabb<S, N>& cell, S overhang) const noexcept {
        S room = farthest<S>;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            room = lesser(room, lesser(from_.core.lower[a] - cell.lower[a], cell.upper[a] - from_.core.upper[a]));
        }
        if (overhang != 0) room = product(room, 1 - 8 * epsilon<S>) - overhang;
        return square(greater(room, S{0})) > node_cutoff();
    }

    /// Searches some of a branch's children.
    VICINITY_NOINLINE void search_below(const tree_view<S, N>& tree, node_index top, lane_mask wanted) {
        const auto open = [&](node_index branch) VICINITY_INLINE_LAMBDA {
            const quad between =
                distance_squared(broadcast<node::child_count>(from_.core), tree.children_bounds(branch));
            const lane_mask in_reach = at_most(between, quad::all(node_cutoff()));
            return typename ordered_walk<S, N>::children{tree.children_that_may_hold(tree[branch]) & in_reach, between};
        };
        auto first = open(top);
        first.chosen &= wanted;
        ordered_walk<S, N> walk;
        walk.push(tree[top], first);
        walk.run(
            tree, [&]() VICINITY_INLINE_LAMBDA { return node_cutoff(); }, open,
            [&](node_index leaf) {
                scan_leaf(tree, leaf);
                best_.tighten();
                return true;
            });
    }

    nearest_set<S> best_;
    bool to_center_;
    bool is_rounded_ = false;  // Distances to a sphere's surface go through a square root, so nodes need some slack.
    body<S, N> from_;
    const placed_shape<S, N>* from_shape_ = nullptr;
};

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool tree_engine<S, N>::nearest(const nearest_request<S, N>& request, const search_scope& scope,
                                                  distance_sink<S> sink) const {
    nearest_search<S, N> search(request.k, request.to_center, request.accepts,
                                scope.workspace != nullptr ? scope.workspace : resource());
    search.start(request.from, nullptr, request.max_distance);
    for (const tree_view<S, N>& tree : tree_list<S, N>(*this, scope)) search.search(tree);
    for (const auto& found : search.finish()) {
        if (!sink(found.id, reported_distance(found.distance_squared))) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
