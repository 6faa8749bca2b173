// Queries by any shape but a box or a sphere.
#pragma once

#include <vicinity/geometry/algorithms/cull_test.hpp>
#include <vicinity/tree/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A shape's bounds rule out the most. Its cull test, if it has one, decides nearly all the rest, and the shape
/// itself is asked about what is left.
template <scalar S, std::size_t N>
class shape_search {
    static constexpr std::uint32_t child_count = 1U << N;

public:
    explicit shape_search(const shape_request<S, N>& shape) noexcept : shape_(shape), cull_(shape.lane_test) {}

    bool run(const tree_view<S, N>& tree, hit_sink sink) const {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        plane_set planes = 0;
        const auto kernel = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
            // The test is too long for the processor to run ahead to the next packets by itself.
            constexpr std::size_t ahead = 6;
            std::size_t fetched = 0;
            const auto fetch_next = [&]() VICINITY_INLINE_LAMBDA {
                bodies.prefetch(packets[lesser(fetched++, packets.size() - 1)]);
            };
            while (fetched < lesser(ahead, packets.size())) fetch_next();
            return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                fetch_next();
                return hits_in(tree, bodies, packet, planes);
            });
        };
        const auto coverage = [&](const family_lanes<S, N>& children, lane_mask wanted) {
            return coverage_of(children, wanted);
        };
        return search_by_coverage<S, N>(tree, shape_.bounds, coverage, kernel, sink, planes);
    }

private:
    [[nodiscard]] VICINITY_INLINE lane_mask hits_in(const tree_view<S, N>& tree, const body_packets<S, N>& bodies,
                                                    std::size_t packet, plane_set planes) const {
        const aabb<lanes<S>, N> cores = bodies.cores_in(packet);
        const lanes<S> radii = bodies.radii_in(packet);
        lane_mask doubtful = tree.lanes_on_layers(packet);
        if (has_radius(bodies.kind)) {
            const lanes<S> reach = product(radii, lanes<S>::all(1 + 8 * epsilon<S>)) + lanes<S>::all(padded(S{0}));
            doubtful &= at_most(distance_squared(cores.lower, broadcast(shape_.bounds)), square(reach));
        } else {
            doubtful &= touches(broadcast(shape_.bounds), cores);
        }
        lane_mask hits = 0;
        if (cull_ != nullptr) {
            const cull_verdict verdict = (*cull_)(cores, radii, planes & cull_->all_planes());
            // To touch a shape's bounds is not yet to touch the shape.
            lane_mask is_sure = verdict.touches;
            if (tree.may_have_shapes())
                is_sure &= ~lanes_with_shapes(tree, packet, doubtful & is_sure & ~verdict.is_enclosed);
            hits = doubtful & is_sure;
            doubtful &= verdict.may_touch & ~is_sure;
        }
        for (; doubtful != 0; doubtful &= doubtful - 1) {
            const std::uint32_t slot = narrow(packet * lane_count) + lowest_bit(doubtful);
            const placed_shape<S, N>* const own = tree.shape_at(slot);
            const bool is_hit =
                own != nullptr ? shape_.touches_shape(own->now().proxy()) : shape_.touches(bodies.at(slot));
            hits |= static_cast<lane_mask>(is_hit) << lowest_bit(doubtful);
        }
        return hits;
    }

    [[nodiscard]] static lane_mask lanes_with_shapes(const tree_view<S, N>& tree, std::size_t packet,
                                                     lane_mask among) noexcept {
        for (lane_mask rest = among; rest != 0; rest &= rest - 1) {
            if (tree.shape_at(narrow(packet * lane_count) + lowest_bit(rest)) == nullptr)
                among ^= 1U << lowest_bit(rest);
        }
        return among;
    }

    [[nodiscard]] family_coverage coverage_of(const family_lanes<S, N>& children, lane_mask wanted) const {
        family_coverage found{wanted & touches(broadcast<child_count>(shape_.bounds), children), 0};
        if (cull_ != nullptr) {
            lane_mask crossing[cull_test<S, N>::most_planes];
            const cull_verdict verdict =
                (*cull_)(children, lanes<S, child_count>::all(S{0}), cull_->all_planes(), crossing);
            found = {found.touched & verdict.may_touch, verdict.is_enclosed};
            for (plane_set rest = cull_->all_planes(); rest != 0; rest &= rest - 1)
                found.sides |= static_cast<plane_set>((crossing[lowest_bit(rest)] & found.touched) != 0)
                               << lowest_bit(rest);
            return found;
        }
        box_packet<S, N, child_count> stored;
        stored.set_all(children);
        for (lane_mask rest = found.touched; rest != 0; rest &= rest - 1) {
            const coverage verdict = shape_.covering(stored.at(lowest_bit(rest)));
            if (verdict == coverage::misses) found.touched &= ~(1U << lowest_bit(rest));
            if (verdict == coverage::encloses) found.enclosed |= 1U << lowest_bit(rest);
        }
        return found;
    }

    const shape_request<S, N>& shape_;
    const cull_test<S, N>* cull_;
};

/// A node may still have the layers of an entity that has gone, so only the slots can tell.
template <scalar S, std::size_t N>
bool tree_engine<S, N>::holds_any(body_kind of, const search_scope& scope) const noexcept {
    for (const tree_view<S, N>& tree : tree_list<S, N>(*this, scope)) {
        if (tree.trees->kind() != of) continue;
        leaf_walk<S, N> walk(tree);
        while (const std::uint32_t count = walk.next()) {
            for (const std::uint32_t index : slice(walk.leaves, count)) {
                const tree_node<S, N>& leaf = tree[node_index{index}];
                for (std::uint32_t packet = leaf.first; packet != leaf.end_packet(); ++packet) {
                    if (tree.lanes_on_layers(packet) != 0) return true;
                }
            }
        }
    }
    return false;
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::query_shape(const shape_request<S, N>& shape, const search_scope& scope, hit_sink sink) const {
    const shape_search<S, N> search(shape);
    for (const tree_view<S, N>& tree : tree_list<S, N>(*this, scope)) {
        if (!search.run(tree, sink)) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
