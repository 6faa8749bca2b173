// The records that a tree is made of.
#pragma once

#include <vicinity/containers/slots.hpp>
#include <vicinity/geometry/body.hpp>
#include <vicinity/tree/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum node_index : std::uint32_t {};
enum tree_index : std::uint32_t {};

/// A slot is one lane of one packet, counted across all packets.
enum slot_index : std::uint32_t {};

VICINITY_INLINE constexpr std::uint32_t packets_for(std::uint32_t count) noexcept {
    return (count + lane_count - 1) / lane_count;
}

/// What a walk reads of a node, and no more. Siblings lie side by side, so in a quadtree they share a cache line.
template <scalar S, std::size_t N>
struct tree_node {
    static constexpr std::uint32_t child_count = 1U << N;
    static constexpr lane_mask all_children = (1U << child_count) - 1;

    // A leaf's `state` is its count of entities in the low bits, and its number of packets, as a bit width, above them.
    // A branch's has all of those upper bits set. Its lowest byte has a bit for each child that is a leaf, and the next
    // one for each child that is an empty leaf.
    static constexpr std::uint32_t count_bits = 27;
    static constexpr std::uint32_t branch_mark = ~0U << count_bits;
    static_assert(count_limit < 1U << count_bits);

    vec<S, N> middle{};
    std::uint32_t first = 0;  // A branch's first child, or a leaf's first packet.
    std::uint32_t state = 0;

    [[nodiscard]] VICINITY_INLINE bool is_leaf() const noexcept { return state < branch_mark; }

    [[nodiscard]] VICINITY_INLINE node_index child(std::uint32_t which) const noexcept {
        VICINITY_ASSERT(!is_leaf() && which < child_count);
        return node_index{first + which};
    }
    [[nodiscard]] VICINITY_INLINE lane_mask leaf_children() const noexcept { return state & all_children; }
    [[nodiscard]] VICINITY_INLINE lane_mask occupied_children() const noexcept { return ~state >> 8U & all_children; }

    VICINITY_INLINE void describe_child(std::uint32_t which, const tree_node& own) noexcept {
        const bool is_empty = own.is_leaf() && own.count() == 0;
        state = (state & ~(0x101U << which)) |
                (static_cast<std::uint32_t>(own.is_leaf()) | static_cast<std::uint32_t>(is_empty) << 8U) << which;
    }

    [[nodiscard]] VICINITY_INLINE std::uint32_t count() const noexcept {
        VICINITY_ASSERT(is_leaf());
        return state & ~branch_mark;
    }

    /// A leaf's packets: none, or a power of two. A bit width of 0, 1, 2, 3... stands for 0, 1, 2, 4...
    [[nodiscard]] VICINITY_INLINE std::uint32_t capacity() const noexcept { return (1U << (state >> count_bits)) / 2; }

    [[nodiscard]] VICINITY_INLINE bool has_free_slot() const noexcept { return count() < capacity() * lane_count; }

    [[nodiscard]] VICINITY_INLINE slot_index slot(std::uint32_t place) const noexcept {
        return slot_index{first * lane_count + place};
    }

    /// The end of the packets that hold any of a leaf's entities.
    [[nodiscard]] VICINITY_INLINE std::uint32_t end_packet() const noexcept { return first + packets_for(count()); }

    VICINITY_INLINE void become_leaf(std::uint32_t first_packet, std::uint32_t packets,
                                     std::uint32_t entities) noexcept {
        first = first_packet;
        state = static_cast<std::uint32_t>(std::bit_width(packets)) << count_bits | entities;
    }

    void become_branch(node_index first_child) noexcept {
        first = first_child;
        state = branch_mark | all_children << 8U | all_children;
    }

    /// Bit `a` of a child's number says that it is the upper half on axis `a`.
    [[nodiscard]] VICINITY_INLINE std::uint32_t child_toward(const vec<S, N>& p) const noexcept {
        const std::uint32_t low_bits = at_most(middle.at[0], p.at[0]) | at_most(middle.at[1], p.at[1]) << 1U;
        return N == 2 ? low_bits : low_bits | at_most(middle.at[N - 1], p.at[N - 1]) << 2U;
    }

    /// `child_toward` for the first `used` of eight positions, each of which adds to its child's count.
    VICINITY_INLINE void count_toward_children(const vec<lanes<S>, N>& positions, std::uint32_t used,
                                               std::uint32_t (&counts)[child_count]) const noexcept {
        const auto is_upper = per_axis<N>(
            [&](std::size_t a) VICINITY_INLINE_LAMBDA { return at_most(lanes<S>::all(middle[a]), positions[a]); });
        VICINITY_UNROLL
        for (std::uint32_t which = 0; which < child_count; ++which) {
            lane_mask toward = first_lanes(used);
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) toward &= (which >> a & 1U) != 0 ? is_upper[a] : ~is_upper[a];
            counts[which] += lanes_in(toward);
        }
    }

    /// A point on a dividing line touches several children. This is the lowest of them, and `child_toward` the highest.
    [[nodiscard]] VICINITY_INLINE std::uint32_t first_child_toward(const vec<S, N>& p) const noexcept {
        const std::uint32_t low_bits = at_most(p.at[0], middle.at[0]) | at_most(p.at[1], middle.at[1]) << 1U;
        return (child_count - 1) ^ (N == 2 ? low_bits : low_bits | at_most(p.at[N - 1], middle.at[N - 1]) << 2U);
    }

    [[nodiscard]] VICINITY_INLINE aabb<S, N> child_cell(const aabb<S, N>& cell, std::uint32_t which) const noexcept {
        return {per_axis<N>([&](std::size_t a) { return (which >> a & 1U) != 0 ? middle[a] : cell.lower[a]; }),
                per_axis<N>([&](std::size_t a) { return (which >> a & 1U) != 0 ? cell.upper[a] : middle[a]; })};
    }
};

/// The rest of a node: where it is.
template <scalar S, std::size_t N>
struct node_site {
    aabb<S, N> cell{};  // Closed: an entity on an edge may be on either side. An overflow list's holds nothing.
    node_index parent{none};
    tree_index root{none};
    int depth = 0;
    std::uint32_t departures = 0;  // From a leaf, since its bounds were last fitted to its entities.
};

/// Where an entity is stored. A handle leads straight here.
struct placement {
    static constexpr std::uint32_t leaf_bits = 30;

    placement() noexcept = default;
    VICINITY_INLINE placement(body_kind kind, node_index leaf, slot_index at) noexcept
        : kind_and_leaf(static_cast<std::uint32_t>(kind) << leaf_bits | leaf), slot(at) {}

    [[nodiscard]] VICINITY_INLINE body_kind kind() const noexcept {
        return static_cast<body_kind>(kind_and_leaf >> leaf_bits);
    }
    [[nodiscard]] VICINITY_INLINE node_index leaf() const noexcept {
        return node_index{kind_and_leaf & ((1U << leaf_bits) - 1)};
    }
    [[nodiscard]] VICINITY_INLINE node_index leaf_of_point() const noexcept {
        VICINITY_ASSERT(kind() == body_kind::point);
        return node_index{kind_and_leaf};
    }
    [[nodiscard]] bool is_set() const noexcept { return kind_and_leaf != none; }

    std::uint32_t kind_and_leaf = none;
    slot_index slot{0};
};

using entity_table = slot_table<entity_handle, placement>;

/// All that a slot holds.
template <scalar S, std::size_t N>
struct stored_entity {
    body<S, N> shape;
    layer_mask layers;
    std::uint32_t index;
};

/// Whether an entity is on one side of a `layer_pair`.
VICINITY_INLINE constexpr bool is_on_side(layer_mask layers, layer_mask side) noexcept {
    return side == all_layers || (layers & side) != 0;
}

/// How many times a root may double.
inline constexpr int growth_limit = 32;

/// The most nodes that a depth-first walk has waiting, with lanes to spare for a vector store. A tree's depth is
/// limited, so a stack of this size is always enough.
template <std::size_t N>
inline constexpr std::size_t walk_capacity =
    (depth_limit + growth_limit + 1) * ((std::size_t{1} << N) - 1) + 2 * lane_count;

}  // namespace vicinity::detail::inline VICINITY_ISA
