// The layout of a tree: nodes whose children lie side by side, and leaves made of packets of eight entities.
#pragma once

#include <vicinity/core/list_pool.hpp>
#include <vicinity/tree/types.hpp>

namespace vicinity::detail {

/// A key is what an entity is indexed by: a point or a box.
template <class Key>
struct key_traits;

template <scalar S, std::size_t N>
struct key_traits<vec<S, N>> {
    using scalar_type = S;
    static constexpr std::size_t dimensions = N;
    static constexpr bool is_box = false;
};

template <scalar S, std::size_t N>
struct key_traits<aabb<S, N>> : key_traits<vec<S, N>> {
    static constexpr bool is_box = true;
};

/// Eight keys, one array per coordinate. A move writes to one cache line, and a query tests them all at once.
template <class Key>
struct alignas(32) packet {
    using S = typename key_traits<Key>::scalar_type;
    static constexpr std::size_t N = key_traits<Key>::dimensions;
    static constexpr bool is_box = key_traits<Key>::is_box;
    static constexpr std::size_t upper_corner = N * lane_count;

    S coordinates[(is_box ? 2 : 1) * N * lane_count];
    std::uint32_t indices[lane_count];

    [[nodiscard]] VICINITY_INLINE auto keys() const {
        if constexpr (is_box) {
            return aabb<lanes<S>, N>{load_points<N>(coordinates, lane_count),
                                     load_points<N>(coordinates + upper_corner, lane_count)};
        } else {
            return load_points<N>(coordinates, lane_count);
        }
    }

    [[nodiscard]] VICINITY_INLINE Key key(std::uint32_t lane) const noexcept {
        if constexpr (is_box) {
            return {read_point<N>(coordinates + lane, lane_count),
                    read_point<N>(coordinates + upper_corner + lane, lane_count)};
        } else {
            return read_point<N>(coordinates + lane, lane_count);
        }
    }

    VICINITY_INLINE void set_key(std::uint32_t lane, const Key& key) noexcept {
        if constexpr (is_box) {
            write_point(coordinates + lane, lane_count, key.lower);
            write_point(coordinates + upper_corner + lane, lane_count, key.upper);
        } else {
            write_point(coordinates + lane, lane_count, key);
        }
    }

    VICINITY_INLINE void vacate(std::uint32_t lane) noexcept {
        if constexpr (is_box) {
            set_key(lane, hull(vacant_point<S, N>));
        } else {
            set_key(lane, vacant_point<S, N>);
        }
    }
};

VICINITY_INLINE constexpr std::uint32_t packets_for(std::uint32_t count) noexcept {
    return (count + lane_count - 1) / lane_count;
}

template <class Key>
struct node_extent {};

/// A box belongs to the cell of its center, so none ever straddles. Each node then keeps a box around all below it.
template <scalar S, std::size_t N>
struct node_extent<aabb<S, N>> {
    aabb<S, N> content = nowhere<S, N>;
    std::uint32_t slack = 0;  // How much has happened in a leaf since `content` was tight.
};

template <class Key>
struct tree_node : node_extent<Key> {
    using S = typename key_traits<Key>::scalar_type;
    static constexpr std::size_t N = key_traits<Key>::dimensions;
    static constexpr std::uint32_t child_count = 1U << N;
    static constexpr lane_mask all_children = (1U << child_count) - 1;

    aabb<S, N> cell{};  // Closed: an entity on an edge may be on either side.
    vec<S, N> middle{};
    std::uint32_t first = 0;  // A branch's first child, or a leaf's first packet.
    std::uint32_t count = 0;  // A leaf's entities.
    std::uint32_t parent = none;
    std::int16_t depth = 0;
    std::uint8_t leaf_children = 0;  // One bit for each child that is a leaf.
    std::uint8_t size_class = 0;     // A leaf has 2^(size_class - 1) packets, or none.

    static constexpr std::uint8_t branch_class = 255;

    [[nodiscard]] VICINITY_INLINE bool is_leaf() const noexcept { return size_class != branch_class; }
    [[nodiscard]] VICINITY_INLINE std::uint32_t capacity() const noexcept { return 1U << size_class >> 1U; }

    /// Where its entities can be.
    [[nodiscard]] VICINITY_INLINE const aabb<S, N>& bounds() const noexcept {
        if constexpr (key_traits<Key>::is_box) {
            return this->content;
        } else {
            return cell;
        }
    }

    /// Bit `a` of a child's number says that it is the upper half on axis `a`.
    [[nodiscard]] VICINITY_INLINE std::uint32_t child_toward(const vec<S, N>& p) const noexcept {
        const std::uint32_t low_bits = at_most(middle.at[0], p.at[0]) | at_most(middle.at[1], p.at[1]) << 1U;
        return N == 2 ? low_bits : low_bits | at_most(middle.at[N - 1], p.at[N - 1]) << 2U;
    }

    /// The lowest of the children whose cells touch `p`; `child_toward` is the highest.
    [[nodiscard]] VICINITY_INLINE std::uint32_t first_child_toward(const vec<S, N>& p) const noexcept {
        const std::uint32_t low_bits = at_most(p.at[0], middle.at[0]) | at_most(p.at[1], middle.at[1]) << 1U;
        return (child_count - 1) ^ (N == 2 ? low_bits : low_bits | at_most(p.at[N - 1], middle.at[N - 1]) << 2U);
    }

    [[nodiscard]] aabb<S, N> child_cell(std::uint32_t child) const noexcept {
        aabb<S, N> half = cell;
        for (std::size_t a = 0; a < N; ++a) ((child >> a & 1U) != 0 ? half.lower : half.upper)[a] = middle[a];
        return half;
    }
};

/// Where an entity is stored. A handle leads straight here.
struct placement {
    std::uint32_t leaf = none;
    std::uint32_t position = 0;
};

inline constexpr std::uint32_t overflow_node = 0;
inline constexpr std::uint32_t root_node = 1;

/// How many times the root may double.
inline constexpr int growth_limit = 32;

/// The most nodes that a depth-first walk has waiting, and a batch of lanes to spare. Depth is limited,
/// so it is enough.
template <std::size_t N>
inline constexpr std::size_t walk_capacity =
    (depth_limit + growth_limit + 1) * ((std::size_t{1} << N) - 1) + 2 * lane_count;

template <point Point>
chunk<Point> chunk_of(const aabb_of<Point>& cell, int depth) {
    auto id = scrambled(static_cast<std::uint64_t>(depth + growth_limit) + 1);
    for (const auto corner : cell.lower.at) {
        id = scrambled(id + std::bit_cast<std::uint64_t>(corner == 0 ? 0 : static_cast<double>(corner)));
    }
    return {id, to_box<Point>(cell), depth};
}

}  // namespace vicinity::detail
