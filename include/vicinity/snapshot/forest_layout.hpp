// The hints of a quadtree or an octree: how the trees of one kind of body are divided, and what their nodes have
// gathered. That decides the leaves, the order of hits, and when a body changes size class.
//
// A tree is loaded with the forest's own steps. Where a hint says how far something reaches, such as a leaf's bounds,
// it can only add to what the entities call for. So any hints that are accepted leave a sound tree.
#pragma once

#include <vicinity/snapshot/byte_reader.hpp>
#include <vicinity/tree/algorithms/division.hpp>
#include <vicinity/tree/algorithms/leaf_blocks.hpp>
#include <vicinity/tree/algorithms/tuning.hpp>
#include <vicinity/tree/storage/spaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An entity that has been read, and has yet to be put in a leaf.
template <scalar S, std::size_t N>
struct unplaced_entity {
    body<S, N> shape;
    layer_mask layers;
    space_id space;
};

template <scalar S, std::size_t N>
class forest_layout {
    using forest_type = forest<S, N>;
    static constexpr std::uint32_t child_count = forest_type::child_count;
    static constexpr std::uint32_t branch = none;  // In place of a leaf's count.

public:
    static void write(byte_writer& out, const forest_type& trees) {
        out.flag(trees.store_.has_layers());
        out.flag(trees.has_entity_on_no_layer_);
        out.u32(trees.common_layers_);
        out.u32(trees.roots_.extent());
        for (std::uint32_t i = 0; i < trees.roots_.extent(); ++i) {
            out.flag(trees[tree_index{i}].is_in_use);
            if (trees[tree_index{i}].is_in_use) write_tree(out, trees, trees[tree_index{i}]);
        }
        trees.roots_.for_each_free([&](std::uint32_t index) { out.u32(index); });
        out.u32(trees.tree_with_oversized);
    }

    /// `unplaced` is by index. The entities that are alive have no placement yet.
    forest_layout(byte_reader& in, forest_type& trees, space_table& spaces, entity_table& entities,
                  const unplaced_entity<S, N>* unplaced) noexcept
        : in_(in), trees_(trees), spaces_(spaces), entities_(entities), unplaced_(unplaced) {}

    void read() {
        if (in_.flag()) trees_.provide_layers();
        trees_.has_entity_on_no_layer_ = in_.flag();
        trees_.common_layers_ = in_.u32();
        in_.require(trees_.store_.has_layers() || trees_.common_layers_ == all_layers);
        const std::uint32_t root_count = in_.count(5);
        std::uint32_t free_count = 0;
        for (std::uint32_t i = 0; i < root_count && in_.is_sound(); ++i) {
            if (in_.flag()) {
                read_tree();
                continue;
            }
            trees_.roots_.add({.overflow = {}, .space = 0, .size_class = unlisted, .is_in_use = false});
            ++free_count;
        }
        const stored_words free = in_.words(free_count);
        for (std::uint32_t i = free.size; i-- != 0;) {
            const tree_index tree{free[i]};
            if (!in_.require(tree < root_count && std::exchange(trees_.roots_[tree].size_class, 0) == unlisted)) return;
            trees_.roots_.remove(tree);
        }
        const tree_index oversized{in_.u32()};
        if (!in_.is_sound()) return;
        in_.require(oversized == none ||
                    (trees_.has_bounds() && oversized < root_count && trees_[oversized].is_in_use));
        trees_.tree_with_oversized = oversized;
    }

private:
    /// The size class of a free root that the list of those has not yet named.
    static constexpr std::uint32_t unlisted = none;
    /// Added to the level of shortcuts that start below the top. The height and the center of that cell follow.
    static constexpr std::uint32_t starts_lower = 128;
    /// A count, and the departures.
    static constexpr std::size_t least_node_bytes = 5;

    static void write_tree(byte_writer& out, const forest_type& trees, const tree_root<S, N>& root) {
        out.integer(root.space);
        out.u8(static_cast<std::uint8_t>(root.size_class));
        // Each time that the root doubled, from the last to the first: which of its children the old root became.
        out.u8(static_cast<std::uint8_t>(-trees.site_of(root.top()).depth));
        for (node_index index = root.top(); trees.site_of(index).depth < 0;) {
            const std::uint32_t old = trees.child_with_first_cell(index);
            out.u8(static_cast<std::uint8_t>(old));
            index = trees[index].child(old);
        }
        write_node(out, trees, root.overflow);
        write_node(out, trees, root.top());
        out.u8(static_cast<std::uint8_t>(root.grid.level() | (root.grid.has_whole_tree() ? 0 : starts_lower)));
        if (!root.grid.has_whole_tree()) {
            out.u8(static_cast<std::uint8_t>(-root.grid.root_depth()));
            out.position(center_of(root.grid.root()));
        }
        out.u32(root.divisions_until_tuning);
        for (const S each : {root.overhang, root.typical_cell, root.largest_side}) out.real(each);
    }

    /// This and `read_node` recurse no deeper than a tree can be. The work is in other frames, so that these are small.
    static void write_node(byte_writer& out, const forest_type& trees, node_index index) {
        if (!write_own_fields(out, trees, index)) return;
        for (std::uint32_t i = 0; i < child_count; ++i) write_node(out, trees, trees[index].child(i));
    }

    /// Returns whether it has children.
    VICINITY_NOINLINE static bool write_own_fields(byte_writer& out, const forest_type& trees, node_index index) {
        const tree_node<S, N>& own = trees[index];
        out.u32(own.is_leaf() ? own.count() : branch);
        if (trees.store_.has_layers()) out.u32(trees.layers_[index]);
        out.integer(trees.site_of(index).departures);
        if (!own.is_leaf()) return true;
        for (std::uint32_t i = 0; i < own.count(); ++i) out.u32(trees.store_.entity_at(own.slot(i)));
        if (trees.has_bounds() && own.count() != 0) out.corners(trees.bounds_of(index));
        return false;
    }

    /// Nodes are made before they are read. So they are refused unless the bytes that are left could describe them all.
    bool announce_nodes(std::size_t count) noexcept {
        unread_nodes_ += count;
        return in_.require(unread_nodes_ <= in_.left() / least_node_bytes);
    }

    void read_tree() {
        const auto space = in_.integer<space_id>();
        const std::uint32_t size_class = in_.u8();
        const std::uint32_t size_classes = trees_.has_bounds() ? size_class_count : 1;
        const std::uint32_t division = space_trees::division_of(trees_.kind(), size_class);
        if (!in_.require(size_class < size_classes && !spaces_[space].has(division)) || !announce_nodes(2)) return;
        spaces_.provide_for(space);
        const tree_index tree = trees_.add_tree(space, size_class);
        spaces_.add(space, division, tree);

        const std::span<const std::byte> doublings = in_.bytes(in_.u8());
        for (std::size_t i = doublings.size(); i-- != 0 && announce_nodes(child_count);) {
            const auto old_top = static_cast<std::uint32_t>(doublings[i]);
            if (in_.require(i < growth_limit && old_top < child_count)) trees_.double_top(tree, old_top, entities_);
        }
        read_node(trees_[tree].overflow);
        read_node(trees_[tree].top());
        read_shortcuts(tree);

        tree_root<S, N>& root = trees_.roots_[tree];
        root.divisions_until_tuning = in_.u32();
        root.overhang = greater(root.overhang, in_.distance<S>());
        root.typical_cell = in_.distance<S>();
        root.largest_side = in_.distance<S>();
        in_.require(root.overhang <= farthest<S> &&
                    (size_class + 1 < size_classes || root.largest_side == unlimited<S>));
        in_.require(root.size != 0 || (!trees_.has_bounds() && space == 0));
    }

    /// Returns how many entities are in the node or below it.
    std::uint32_t read_node(node_index index) {
        const bool is_grown = !trees_[index].is_leaf();  // By a doubling of the root.
        const node_header header = read_header(index);
        if (!in_.is_sound()) return 0;
        std::uint32_t total = header.count != branch ? read_leaf(index, header.count) : 0;
        if (header.count == branch) {
            for (std::uint32_t i = 0; i < child_count; ++i) total += read_node(trees_[index].child(i));
            total = finish_branch(index, is_grown, total);
        }
        pass_up_layers(index, header.layers);
        return total;
    }

    struct node_header {
        std::uint32_t count;
        layer_mask layers;
    };

    /// Gives a branch its children too.
    VICINITY_NOINLINE node_header read_header(node_index index) {
        --unread_nodes_;
        const std::uint32_t count = in_.u32();
        const node_header header{count, trees_.store_.has_layers() ? in_.u32() : 0};
        trees_.sites_[index].departures = in_.integer<std::uint32_t>();
        if (!in_.is_sound() || count != branch || !trees_[index].is_leaf()) return header;
        if (in_.require(!trees_.is_overflow(index) && trees_.must_divide(index, none)) && announce_nodes(child_count))
            trees_.add_children(index);
        return header;
    }

    VICINITY_NOINLINE void pass_up_layers(node_index index, layer_mask layers) noexcept {
        if (!trees_.store_.has_layers()) return;
        trees_.layers_[index] |= layers;
        if (const node_index parent = trees_.site_of(index).parent; parent != none)
            trees_.layers_[parent] |= trees_.layers_[index];
    }

    VICINITY_NOINLINE std::uint32_t finish_branch(node_index index, bool is_grown, std::uint32_t total) {
        const std::uint32_t merged_count = trees_.rule().max_objects / 2;
        if (!in_.require(is_grown || total > merged_count)) return 0;

        const tree_node<S, N> own = trees_[index];
        if (trees_.has_bounds())
            trees_.bounds_[index / child_count].set(index % child_count, trees_.hull_of_children(own));
        if (is_grown || own.leaf_children() != own.all_children) return total;
        // A removal must not allocate, so one of the leaves needs room for the merge.
        node_index fullest = own.child(0);
        for (std::uint32_t i = 1; i < child_count; ++i) {
            if (trees_[own.child(i)].count() > trees_[fullest].count()) fullest = own.child(i);
        }
        trees_.reserve_leaf(fullest, merged_count, entities_);
        return total;
    }

    std::uint32_t read_leaf(node_index leaf, std::uint32_t count) {
        const stored_words members = in_.words(count);
        const bool fits = trees_[leaf].is_leaf() && count <= entities_.size() && !trees_.must_divide(leaf, count);
        if (!in_.require(fits) || count == 0) return 0;
        for (std::uint32_t i = 0; i < count; ++i) {
            if (!in_.require(members[i] < entities_.slot_count())) return 0;
            VICINITY_PREFETCH(unplaced_ + members[i]);
            entities_.prefetch(members[i]);
        }
        trees_.reserve_leaf(leaf, count, entities_);
        const aabb<S, N> cell = trees_.cell_of(leaf);
        const space_id space = trees_[trees_.site_of(leaf).root].space;
        aabb<S, N> bounds = trees_.has_bounds() ? read_bounds() : cell;
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::uint32_t entity = members[i];
            const unplaced_entity<S, N>& own = unplaced_[entity];
            const bool belongs = entities_.is_alive(entity) && !entities_[entity].is_set() &&
                                 own.shape.kind == trees_.kind() && own.space == space &&
                                 holds(cell, own.shape.center());
            if (!in_.require(belongs && (own.layers == all_layers || trees_.store_.has_layers()))) return 0;
            trees_.append(leaf, {own.shape, own.layers, entity}, entities_);
            if (trees_.store_.has_layers()) trees_.add_layers(leaf, own.layers);
            if (trees_.has_bounds()) bounds = hull(bounds, own.shape.outer_bounds());
        }
        trees_.describe_to_parent(leaf);
        trees_.size_ += count;
        trees_.roots_[trees_.site_of(leaf).root].size += count;
        if (trees_.has_bounds()) trees_.set_bounds(leaf, bounds);
        return count;
    }

    /// A sphere reaches beyond the range of coordinates, so these may too.
    aabb<S, N> read_bounds() noexcept {
        aabb<S, N> bounds;
        for (vec<S, N>* const corner : {&bounds.lower, &bounds.upper}) {
            for (S& each : corner->at) each = in_.real<S>();
            in_.require(is_finite(*corner) && largest_magnitude(*corner) <= 3 * coordinate_limit<S>);
        }
        return bounds;
    }

    void read_shortcuts(tree_index tree) {
        using grid = shortcut_grid<S, N>;
        const std::uint32_t form = in_.u8();
        const std::uint32_t level = form & ~starts_lower;
        node_index root = trees_[tree].top();
        if (form != level) {
            const int depth = -int{in_.u8()};
            const vec<S, N> center = in_.position<S, N>();
            while (trees_.site_of(root).depth < depth && !trees_[root].is_leaf())
                root = trees_[root].child(trees_[root].child_toward(center));
            if (!in_.require(!trees_[root].is_leaf())) return;
        }
        if (level != 0 &&
            in_.require(level <= grid::deepest_level && grid::can_serve(trees_.site_of(root).cell, level)))
            trees_.set_shortcuts(root, level);
    }

    byte_reader& in_;
    forest_type& trees_;
    space_table& spaces_;
    entity_table& entities_;
    const unplaced_entity<S, N>* unplaced_;
    std::size_t unread_nodes_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
