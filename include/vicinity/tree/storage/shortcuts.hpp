// Shortcuts lead from a position straight to a node near the leaves. The cells on one level of a tree are its *tiles*.
// Each branch a few levels above those has a *map* of its 64 tiles, and a hash table finds the map by its integer
// coordinates. A search that finds no map starts from the root.
#pragma once

#include <vicinity/containers/hash_table.hpp>
#include <vicinity/tree/storage/node.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Cuts one axis of a cell into equal steps.
template <scalar S>
class ruler {
public:
    ruler() = default;
    ruler(S lower, S upper, std::uint32_t steps) noexcept
        : origin_(lower), scale_(static_cast<S>(steps) / greater(upper - lower, padded(S{0}))) {}

    /// For a coordinate in the cell. Near a line, rounding may put it on the wrong side.
    [[nodiscard]] VICINITY_INLINE std::uint32_t step_of(S coordinate) const noexcept {
        return static_cast<std::uint32_t>(static_cast<std::int32_t>((coordinate - origin_) * scale_));
    }

private:
    S origin_ = 0;
    S scale_ = 0;
};

/// The integer coordinates of a tile.
template <std::size_t N>
using tile = vec<std::uint32_t, N>;

/// One bit for each tile of a map, with x running fastest.
using tile_mask = std::uint64_t;

/// The node that each tile of one branch lies in: a leaf, which may cover many, or a branch of the tile's own size.
template <std::size_t N>
struct shortcut_map {
    static constexpr std::uint32_t tile_count = 64;
    static constexpr std::uint32_t levels = 6 / N;
    static constexpr std::uint32_t side = 1U << levels;

    [[nodiscard]] VICINITY_INLINE node_index at(const tile<N>& where) const noexcept {
        std::uint32_t place = 0;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) place += where[a] % side << levels * a;
        return node_index{nodes[place]};
    }

    /// For each node that overlaps the tiles from `first` to `last`, its lowest tile in that range.
    [[nodiscard]] VICINITY_INLINE tile_mask one_tile_per_node(const tile<N>& first,
                                                              const tile<N>& last) const noexcept {
        tile_mask chosen = ~tile_mask{0};
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a)
            chosen &= tiles_from(a, first[a], last[a]) & (starts[a] | tiles_from(a, first[a], first[a]));
        return chosen;
    }

    /// Returns the new end.
    VICINITY_INLINE std::uint32_t* append_nodes(std::uint32_t* out, tile_mask tiles) const noexcept {
        for (; tiles != 0; tiles &= tiles - 1) *out++ = nodes[std::countr_zero(tiles)];
        return out;
    }

    /// Gives a node the cube of tiles that starts at `first`.
    void assign(const tile<N>& first, std::uint32_t width, node_index node, bool is_branch) noexcept {
        tile_mask cube = ~tile_mask{0};
        for (std::size_t a = 0; a < N; ++a) cube &= tiles_from(a, first[a], first[a] + width - 1);
        for (std::size_t a = 0; a < N; ++a)
            starts[a] = (starts[a] & ~cube) | (cube & tiles_from(a, first[a], first[a]));
        branches = is_branch ? branches | cube : branches & ~cube;
        for (; cube != 0; cube &= cube - 1) nodes[std::countr_zero(cube)] = node;
    }

    std::uint32_t nodes[tile_count];
    tile_mask starts[N];  // For each axis, the tiles that are their node's first along it.
    tile_mask branches;
    node_index top;  // The branch that it is a map of.

private:
    /// The tiles from one coordinate to another on one axis: a run of bits, which repeats for the later axes.
    [[nodiscard]] VICINITY_INLINE static tile_mask tiles_from(std::size_t axis, std::uint32_t first,
                                                              std::uint32_t last) noexcept {
        const std::uint32_t stride = 1U << levels * axis;
        const tile_mask run =
            (tile_mask{2} << (last % side * stride + stride - 1)) - (tile_mask{1} << first % side * stride);
        return run * (~tile_mask{0} / ((tile_mask{2} << (side * stride - 1)) - 1));
    }
};

/// The grid of one tree's tiles. Its *root* is the top node, unless the tree has grown far beyond most of its entities.
template <scalar S, std::size_t N>
class shortcut_grid {
    static constexpr std::uint32_t map_levels = shortcut_map<N>::levels;

public:
    /// A map's key has 21 bits an axis.
    static constexpr std::uint32_t deepest_level = 20;
    static constexpr std::uint32_t key_bits = deepest_level + 1;

    shortcut_grid() noexcept = default;
    shortcut_grid(const node_site<S, N>& root, std::uint32_t level) noexcept
        : inner_(inflated(root.cell, -drift_of(root.cell, level))),
          drift_(drift_of(root.cell, level)),
          level_(level),
          has_whole_tree_(root.parent == none),
          root_depth_(root.depth),
          root_(root.cell) {
        for (std::size_t a = 0; a < N; ++a) rulers_[a] = {root_.lower[a], root_.upper[a], 1U << level};
    }

    /// Whether the cells on a level are where a ruler says, to within a small part of their size. They are not if they
    /// are near the limit of precision, or if the root has grown to the limit of the coordinates, and so is lopsided.
    static bool can_serve(const aabb<S, N>& root, std::uint32_t level) noexcept {
        const vec<S, N> least_size = filled<N>(4 * drift_of(root, level) * static_cast<S>(1U << level));
        return all_at_most(least_size, root.upper - root.lower) != 0 && surrounds(everywhere<S, N>, root);
    }

    /// The level of the tiles. The root is on level 0, which stands for no shortcuts.
    [[nodiscard]] VICINITY_INLINE std::uint32_t level() const noexcept { return level_; }

    [[nodiscard]] bool has_whole_tree() const noexcept { return has_whole_tree_; }
    [[nodiscard]] const aabb<S, N>& root() const noexcept { return root_; }
    [[nodiscard]] int root_depth() const noexcept { return root_depth_; }

    /// Whether there are tiles, and no cell outside the root touches a box.
    [[nodiscard]] VICINITY_INLINE bool covers(const aabb<S, N>& box) const noexcept {
        return level_ != 0 && (has_whole_tree_ || surrounds(root_, box));
    }

    /// The tile that holds `p`, or the nearest if `p` is outside the root. Near a line it may be the one beside that.
    [[nodiscard]] VICINITY_INLINE tile<N> tile_at(const vec<S, N>& p) const noexcept {
        return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
            return rulers_[a].step_of(greater(inner_.lower.at[a], lesser(inner_.upper.at[a], p.at[a])));
        });
    }

    /// The first and the last tile that may touch a box.
    [[nodiscard]] VICINITY_INLINE aabb<std::uint32_t, N> tiles_around(const aabb<S, N>& box) const noexcept {
        return {tile_at(box.lower - filled<N>(drift_)), tile_at(box.upper + filled<N>(drift_))};
    }

    /// The key of the map that has a tile.
    [[nodiscard]] VICINITY_INLINE static std::uint64_t key_of(const tile<N>& where) noexcept {
        std::uint64_t key = 0;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) key += std::uint64_t{where[a] >> map_levels} << key_bits * a;
        return key;
    }

private:
    /// How far a cell's edge can be from the ruler's line. Each halving of a cell rounds, and so does the ruler.
    static S drift_of(const aabb<S, N>& root, std::uint32_t level) noexcept {
        return product(largest_magnitude(root), static_cast<S>(level + 4) * epsilon<S>) + padded(S{0});
    }

    ruler<S> rulers_[N];
    aabb<S, N> inner_{};  // The root, less the drift. No ruler reads past its end in here.
    S drift_ = 0;
    std::uint32_t level_ = 0;
    bool has_whole_tree_ = true;
    int root_depth_ = 0;
    aabb<S, N> root_{};
};

/// The maps of all the trees of a forest.
template <std::size_t N>
class shortcut_table {
public:
    explicit shortcut_table(memory* resource) noexcept : table_(resource), maps_(resource) {}
    static void parts(auto list) { list(&shortcut_table::table_, &shortcut_table::maps_); }

    /// `none` if the cell with this key is not a branch.
    [[nodiscard]] VICINITY_INLINE std::uint32_t find(tree_index root, std::uint64_t key) const noexcept {
        const entry wanted{key, root};
        return table_.find(hash_of{}(wanted), wanted).map;
    }
    [[nodiscard]] VICINITY_INLINE const shortcut_map<N>& operator[](std::uint32_t map) const noexcept {
        return maps_[map];
    }
    [[nodiscard]] shortcut_map<N>& operator[](std::uint32_t map) noexcept { return maps_[map]; }

    /// After this, adding `count` cannot fail. The table is kept very empty, since each collision is a mispredicted
    /// branch.
    VICINITY_NOINLINE void reserve_more(std::size_t count) {
        table_.reserve(6 * (table_.size() + count), hash_of{});
        maps_.reserve_more(count);
    }

    /// The new map's tiles are still to be assigned.
    std::uint32_t add(tree_index root, std::uint64_t key, node_index top) noexcept {
        VICINITY_ASSERT(find(root, key) == none);
        return table_.insert(hash_of{}({key, root}), {key, root, maps_.add({{}, {}, 0, top})}).map;
    }

    void remove(tree_index root, std::uint64_t key) noexcept {
        const entry wanted{key, root};
        entry& found = table_.find(hash_of{}(wanted), wanted);
        maps_.remove(found.map);
        table_.erase(found, hash_of{});
    }

    void clear() noexcept {
        table_.clear();
        maps_.clear();
    }

private:
    struct entry {
        std::uint64_t key = 0;
        tree_index root{none};
        std::uint32_t map = none;

        [[nodiscard]] VICINITY_INLINE bool is_vacant() const noexcept { return root == none; }

        /// Whether it is for the same cell.
        VICINITY_INLINE bool operator()(const entry& other) const noexcept {
            return ((key ^ other.key) | (root ^ other.root)) == 0;
        }
    };

    struct hash_of {
        VICINITY_INLINE std::uint64_t operator()(const entry& each) const noexcept {
            return each.key * 0x9E37'79B9'7F4A'7C15U + std::uint64_t{each.root} * 0xC2B2'AE3D'27D4'EB4FU;
        }
    };

    hash_table<entry> table_;
    record_pool<shortcut_map<N>> maps_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
