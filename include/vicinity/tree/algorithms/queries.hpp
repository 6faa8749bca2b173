// Range queries. A walk lists the packets that may hold hits, a kernel tests a batch of them, and the shell gets the
// slots that passed. Only the kernels differ between shapes and kinds of body, and they are a few lines each.
#pragma once

#include <vicinity/geometry/shapes/shape.hpp>
#include <vicinity/tree/algorithms/walk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Appends to `out` the slots of these packets that are hits, and returns the new end.
using packet_kernel = function_ref<std::uint32_t*(slice<const std::uint32_t> packets, std::uint32_t* out)>;

/// Which children a shape may touch, and which of those lie wholly inside it.
struct family_coverage {
    lane_mask touched;
    lane_mask enclosed;
    std::uint32_t sides = 0;  // A bit for each of the shape's planes that cuts through one of the children.
};

/// The loop of every kernel. `test(packet)` gives the lanes that are hits, layers aside.
template <scalar S, std::size_t N, class Test>
VICINITY_INLINE std::uint32_t* select_slots(const tree_view<S, N> tree, slice<const std::uint32_t> packets,
                                            std::uint32_t* out, const Test& test) {
    const std::uint32_t* const entities = tree.trees->store().entities();
    for (const std::size_t packet : packets) {
        VICINITY_PREFETCH(entities + packet * lane_count);
        out = append_positions(out, test(packet) & tree.lanes_on_layers(packet), narrow(packet * lane_count));
    }
    return out;
}

/// Gathers packets until there are enough for the kernel, and hits until there are enough for the sink.
template <scalar S, std::size_t N>
class hit_collector {
public:
    VICINITY_INLINE hit_collector(const tree_view<S, N>& tree, packet_kernel kernel, hit_sink sink) noexcept
        : tree_(tree), kernel_(kernel), sink_(sink) {}

    /// Leaves whose entities are to be tested.
    VICINITY_INLINE bool add(slice<const std::uint32_t> leaves) {
        const tree_node<S, N>* const nodes = tree_.trees->nodes();
        const point_packet<S, N>* const bodies = tree_.trees->store().bodies().lower;
        std::uint32_t* end = packets_ + packet_count_;
        for (const std::uint32_t index : leaves) {
            const tree_node<S, N>& leaf = nodes[index];
            const std::uint32_t count = packets_for(leaf.count());
            VICINITY_PREFETCH(bodies + leaf.first);
            VICINITY_PREFETCH(bodies + leaf.first + (count > 1 ? 1 : 0));
            if (count > lane_count || end + count > packets_ + most_packets) [[unlikely]] {
                end = add_in_parts(end, leaf.first, count);
                if (end == nullptr) return false;
                continue;
            }
            write_positions(end, first_lanes(lane_count), leaf.first);
            end += count;
        }
        packet_count_ = static_cast<std::size_t>(end - packets_);
        return true;
    }

    /// A leaf whose entities are all hits, if they are on the layers.
    VICINITY_INLINE bool add_whole(const tree_node<S, N>& leaf) {
        constexpr std::uint32_t usual = 4 * lane_count;
        for (std::uint32_t done = 0; done < leaf.count(); done += usual) {
            if (hit_count_ > most_hits - usual && !report()) return false;
            std::uint32_t* end = hits_ + hit_count_;
            const std::uint32_t count = lesser(leaf.count() - done, usual);
            if (tree_.tested_layers == 0) {
                VICINITY_UNROLL
                for (std::uint32_t i = 0; i < usual; i += lane_count)
                    write_positions(end + i, first_lanes(lane_count), leaf.slot(done + i));
                end += count;
            } else {
                for (std::uint32_t i = done; i < done + count; i += lane_count) {
                    end = append_positions(end, tree_.lanes_on_layers(leaf.slot(i) / lane_count), leaf.slot(i));
                }
            }
            hit_count_ = static_cast<std::size_t>(end - hits_);
        }
        return true;
    }

    /// `add` and `finish`, for a caller that is not worth a copy of their code.
    VICINITY_NOINLINE bool test_now(slice<const std::uint32_t> leaves) { return add(leaves) && finish(); }

    VICINITY_INLINE bool finish() {
        if (hit_count_ != 0 && !report()) return false;
        hit_count_ = static_cast<std::size_t>(kernel_({packets_, std::exchange(packet_count_, 0)}, hits_) - hits_);
        return hit_count_ == 0 || report();
    }

private:
    static constexpr std::size_t most_packets = 88;  // The list is tested once it passes this, by up to eight.
    static constexpr std::size_t most_hits = (most_packets + lane_count) * lane_count;

    /// For packets that may not all fit. Returns the new end of the list, or null if the sink has had enough.
    VICINITY_NOINLINE std::uint32_t* add_in_parts(std::uint32_t* end, std::uint32_t first, std::uint32_t count) {
        for (std::uint32_t done = 0; done < count; done += lane_count) {
            end = append_positions(end, first_lanes(count - done), first + done);
            if (end <= packets_ + most_packets) continue;
            packet_count_ = static_cast<std::size_t>(std::exchange(end, packets_) - packets_);
            if (!test_now({})) return nullptr;
        }
        return end;
    }

    VICINITY_NOINLINE bool report() {
        return sink_(
            {hits_, hits_ + std::exchange(hit_count_, 0), tree_.trees->store().entities(), tree_.trees->kind()});
    }

    const tree_view<S, N>& tree_;
    packet_kernel kernel_;
    hit_sink sink_;
    std::size_t packet_count_ = 0;
    std::size_t hit_count_ = 0;
    std::uint32_t packets_[most_packets + lane_count];
    std::uint32_t hits_[most_hits];
};

/// For a shape that spans a few leaves: all that its bounds touch go to the kernel.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool search_by_bounds(const tree_view<S, N>& tree, const aabb<S, N>& bounds, packet_kernel kernel,
                                        hit_sink sink) {
    hit_collector<S, N> hits(tree, kernel, sink);
    leaf_walk<S, N> walk(tree, bounds);
    while (const std::uint32_t count = walk.next()) {
        if (!hits.add({walk.leaves, count})) return false;
    }
    return hits.finish();
}

template <scalar S, std::size_t N>
using family_test = function_ref<family_coverage(const family_lanes<S, N>& bounds, lane_mask wanted)>;

/// For a larger one: the shape is asked about each branch's children, and what lies wholly inside it is not tested.
/// `sides` tells the kernel which sides of the shape cut the leaves that it is given.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool search_by_coverage(const tree_view<S, N>& tree, const aabb<S, N>& bounds,
                                          family_test<S, N> coverage_of, packet_kernel kernel, hit_sink sink,
                                          std::uint32_t& sides) {
    using node = tree_node<S, N>;
    constexpr std::uint32_t enclosed_mark = 1U << 31U;  // No node's index is this high.
    hit_collector<S, N> hits(tree, kernel, sink);
    sides = ~0U;
    const std::uint32_t overflow = tree.root().overflow;
    if (tree.has_overflow() && !hits.test_now({&overflow, 1})) return false;

    // Branches wait on a stack, and leaves in two lists, from which they go on some at a time.
    constexpr std::ptrdiff_t leaves_at_a_time = 32;
    std::uint32_t branches[walk_capacity<N>];
    std::uint32_t cut[leaves_at_a_time + lane_count];
    std::uint32_t whole[leaves_at_a_time + lane_count];
    std::uint32_t* top = branches + tree.nodes_around(tree.centers_touching(bounds), branches);
    const node* const nodes = tree.trees->nodes();
    if (nodes[branches[0]].is_leaf()) return hits.test_now({branches, 1});

    while (top != branches) {
        std::uint32_t* cut_end = cut;
        std::uint32_t* whole_end = whole;
        sides = 0;
        while (top != branches && cut_end - cut < leaves_at_a_time && whole_end - whole < leaves_at_a_time) {
            const std::uint32_t next = *--top;
            const node_index index{next & ~enclosed_mark};
            const node& branch = nodes[index];
            const lane_mask wanted = tree.children_that_may_hold(branch);
            const family_coverage found =
                next != index ? family_coverage{wanted, wanted} : coverage_of(tree.children_bounds(index), wanted);
            const lane_mask inside = wanted & found.touched & found.enclosed;
            const lane_mask across = wanted & found.touched & ~found.enclosed;
            sides |= (across & branch.leaf_children()) != 0 ? found.sides : 0;
            top = append_positions(top, across & ~branch.leaf_children(), branch.first);
            top = append_positions(top, inside & ~branch.leaf_children(), branch.first | enclosed_mark);
            cut_end = append_positions(cut_end, across & branch.leaf_children(), branch.first);
            whole_end = append_positions(whole_end, inside & branch.leaf_children(), branch.first);
        }

        for (const std::uint32_t* leaf = whole; leaf != whole_end; ++leaf) {
            prefetch_bytes(tree.trees->store().entities() + nodes[*leaf].slot(0),
                           3 * lane_count * sizeof(std::uint32_t));
            if (!hits.add_whole(nodes[*leaf])) return false;
        }
        if (!hits.test_now({cut, cut_end})) return false;
    }
    return true;
}

/// The second test of a capsule, an oriented box or a triangle, whose bounds have passed the first. A search takes all
/// that lies wholly inside its shape untested, so this must accept those too, or the answer would depend on the leaves.
template <scalar S, std::size_t N>
using shape_test = function_ref<bool(const aabb<S, N>& bounds, const placed_shape<S, N>&)>;

/// Of some slots whose bodies are hits, keeps those whose shapes are too, and returns the new end.
template <scalar S, std::size_t N>
VICINITY_NOINLINE std::uint32_t* sift_shapes(const tree_view<S, N>& tree, slice<std::uint32_t> slots,
                                             shape_test<S, N> is_hit) {
    std::uint32_t* end = slots.begin();  // `std::remove_if` would compile eight copies of the test.
    for (const std::uint32_t slot : slots) {
        const placed_shape<S, N>* const shape = tree.shape_at(slot);
        if (shape == nullptr || is_hit(tree.trees->store().bodies().core_at(slot), *shape)) *end++ = slot;
    }
    return end;
}

/// A box or a sphere has to span several leaves each way before enough of them lie wholly inside it.
template <scalar S, std::size_t N>
VICINITY_INLINE bool search_range(const tree_view<S, N>& tree, const aabb<S, N>& bounds, family_test<S, N> coverage_of,
                                  packet_kernel of_bodies, shape_test<S, N> touches_shape, hit_sink sink) {
    const auto with_shapes = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
        return sift_shapes<S, N>(tree, {out, of_bodies(packets, out)}, touches_shape);
    };
    const packet_kernel kernel = tree.may_have_shapes() ? packet_kernel(with_shapes) : of_bodies;
    const bool is_large = largest_magnitude(bounds.upper - bounds.lower) / 6 > tree.root().typical_cell;
    std::uint32_t unused_sides = 0;
    return is_large ? search_by_coverage(tree, bounds, coverage_of, kernel, sink, unused_sides)
                    : search_by_bounds(tree, bounds, kernel, sink);
}

/// The squared distance from a core to the farthest point of a box. It takes scalars or lanes.
template <class T, std::size_t N>
VICINITY_INLINE T farthest_squared(const aabb<T, N>& core, const aabb<T, N>& box, const T& zero) noexcept {
    return length_squared(per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
        return greater(greater(core.lower[a] - box.lower[a], box.upper[a] - core.upper[a]), zero);
    }));
}

/// What is within `distance` of a body.
template <scalar S, std::size_t N>
bool search_near(const tree_view<S, N>& tree, const body<S, N>& from, S distance, bool by_bounds, hit_sink sink) {
    const S reach = lesser(from.radius + lesser(distance, farthest<S>), farthest<S>);
    const auto kernel = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        const aabb<lanes<S>, N> core = broadcast(from.core);
        const lanes<S> limit = lanes<S>::all(square(reach));
        if (!has_corners(from.kind) && is_point(bodies.kind)) {
            return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return squares_at_most(distance_squared(core.lower, bodies.lower[packet].all()), limit);
            });
        }
        const lanes<S> radius = lanes<S>::all(from.radius);
        const lanes<S> extra = lanes<S>::all(lesser(distance, farthest<S>));
        return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
            if (has_corners(bodies.kind)) return at_most(distance_squared(core, bodies.cores_in(packet)), limit);
            const lanes<S> between = distance_squared(core, bodies.lower[packet].all());
            if (is_point(bodies.kind)) return at_most(between, limit);
            return at_most(between, reach_squared(radius, lanes<S>::load(bodies.radii + packet * lane_count), extra,
                                                  lanes<S>::all(farthest<S>)));
        });
    };
    const auto coverage_of = [&](const family_lanes<S, N>& children, lane_mask /*wanted*/) -> family_coverage {
        using quad = lanes<S, 1U << N>;
        const family_lanes<S, N> core = broadcast<1U << N>(from.core);
        return {at_most(distance_squared(core, children), quad::all(square(padded(reach)))),
                at_most(farthest_squared(core, children, quad::all(S{0})), quad::all(square(reach)))};
    };
    const auto touches_shape = [&](const aabb<S, N>& bounds, const placed_shape<S, N>& shape) {
        return by_bounds || farthest_squared(from.core, bounds, S{0}) <= square(reach) ||
               are_within(proxy_of(from.core, from.radius), shape.now().proxy(), distance);
    };
    return search_range<S, N>(tree, inflated(from.core, padded(reach)), coverage_of, kernel, touches_shape, sink);
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::query_near(const body<S, N>& from, S distance, const search_scope& scope, hit_sink sink) const {
    for (const tree_view<S, N>& tree : tree_list<S, N>(*this, scope)) {
        if (!search_near(tree, from, distance, scope.by_bounds, sink)) return false;
    }
    return true;
}

/// What shares a point with a box.
template <scalar S, std::size_t N>
VICINITY_INLINE bool search_box(const tree_view<S, N>& tree, const aabb<S, N>& box, hit_sink sink) {
    const auto coverage_of = [&](const family_lanes<S, N>& children, lane_mask /*wanted*/) -> family_coverage {
        const family_lanes<S, N> wide = broadcast<1U << N>(box);
        return {touches(wide, children),
                all_at_most(wide.lower, children.lower) & all_at_most(children.upper, wide.upper)};
    };
    const auto kernel = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        const aabb<lanes<S>, N> wide = broadcast(box);
        if (!has_radius(bodies.kind)) {
            return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return touches(wide, bodies.cores_in(packet));
            });
        }
        return select_slots(tree, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
            return at_most(distance_squared(bodies.lower[packet].all(), wide), square(bodies.radii_in(packet)));
        });
    };
    const auto touches_shape = [&](const aabb<S, N>& bounds, const placed_shape<S, N>& shape) {
        return holds(box, bounds) ||
               touches_proxy<std::array<S, N>>(to_box<std::array<S, N>>(box), shape.now().proxy());
    };
    return search_range<S, N>(tree, box, coverage_of, kernel, touches_shape, sink);
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::query_box(const aabb<S, N>& box, const search_scope& scope, hit_sink sink) const {
    for (const tree_view<S, N>& tree : tree_list<S, N>(*this, scope)) {
        if (!search_box(tree, box, sink)) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
