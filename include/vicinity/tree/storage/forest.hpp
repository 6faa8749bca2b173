// All the trees that hold one kind of body, in shared pools. Each space has trees of its own.
//
// Whatever can fail happens before an entity is touched, and a removal cannot fail at all. The bodies of the calls are
// in algorithms/: division.hpp, leaf_blocks.hpp, refit.hpp and tuning.hpp.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/tree/storage/shape_store.hpp>
#include <vicinity/tree/storage/shortcuts.hpp>
#include <vicinity/tree/storage/slot_store.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How cells divide: a tree's options, without its point type.
template <scalar S, std::size_t N>
struct dividing_rule {
    aabb<S, N> first_cell;
    std::uint32_t max_objects;
    int max_depth;
};

/// Bodies that are far larger than the rest go to a tree of a higher size class, so that they do not swell its bounds.
inline constexpr std::uint32_t size_class_count = 3;

/// One tree. Its overflow list and its top node are the first two of a family of nodes.
template <scalar S, std::size_t N>
struct tree_root {
    node_index overflow;
    std::uint32_t size = 0;
    space_id space;
    std::uint32_t size_class;
    bool is_in_use = true;
    std::uint32_t divisions_until_tuning = 0;
    S overhang = 0;  // How far any leaf's bounds reach beyond its cell.

    // These are worked out whenever it is retuned.
    S typical_cell = unlimited<S>;  // The side of the leaf that a typical entity is in.
    S largest_side = unlimited<S>;  // A larger body belongs in the next size class.
    shortcut_grid<S, N> grid{};

    [[nodiscard]] VICINITY_INLINE node_index top() const noexcept { return node_index{overflow + 1}; }
};

/// Calls that take `entities` keep their placements true.
template <scalar S, std::size_t N>
class forest {
public:
    using node = tree_node<S, N>;
    using site = node_site<S, N>;
    using root = tree_root<S, N>;
    static constexpr std::uint32_t child_count = node::child_count;

    /// The bounds of a branch's children, which a search tests all at once.
    using family_bounds = box_packet<S, N, child_count>;

    VICINITY_NOINLINE forest(body_kind kind, const dividing_rule<S, N>& rule, memory* resource) noexcept
        : store_(kind, resource),
          nodes_(resource),
          sites_(resource),
          bounds_(resource),
          layers_(resource),
          roots_(resource),
          shortcuts_(resource),
          shapes_(resource),
          rule_(rule) {}
    static void parts(auto list) {
        using self = forest;
        list(&self::store_, &self::nodes_, &self::sites_, &self::bounds_, &self::layers_, &self::roots_,
             &self::shortcuts_, &self::shapes_);
    }

    // Reading

    [[nodiscard]] VICINITY_INLINE body_kind kind() const noexcept { return store_.kind(); }
    [[nodiscard]] VICINITY_INLINE std::uint32_t size() const noexcept { return size_; }
    [[nodiscard]] const dividing_rule<S, N>& rule() const noexcept { return rule_; }
    [[nodiscard]] VICINITY_INLINE const slot_store<S, N>& store() const noexcept { return store_; }
    [[nodiscard]] VICINITY_INLINE const shortcut_table<N>& shortcuts() const noexcept { return shortcuts_; }
    [[nodiscard]] VICINITY_INLINE const root& operator[](tree_index index) const noexcept { return roots_[index]; }
    [[nodiscard]] VICINITY_INLINE const node& operator[](node_index index) const noexcept { return nodes_[index]; }
    [[nodiscard]] VICINITY_INLINE const site& site_of(node_index index) const noexcept { return sites_[index]; }
    [[nodiscard]] VICINITY_INLINE const node* nodes() const noexcept { return nodes_.data(); }

    /// Only the forest of boxes has any. The engine keeps them in step with their bounds.
    [[nodiscard]] VICINITY_INLINE const shape_store<S, N>& shapes() const noexcept { return shapes_; }
    [[nodiscard]] VICINITY_INLINE shape_store<S, N>& shapes() noexcept { return shapes_; }

    /// A box or a sphere is in the leaf of its center, and may reach beyond the cell. So each node of such a forest has
    /// bounds around all that is below it. Points are within their cells.
    [[nodiscard]] VICINITY_INLINE bool has_bounds() const noexcept { return !is_point(kind()); }
    [[nodiscard]] VICINITY_INLINE const family_bounds* families() const noexcept { return bounds_.data(); }

    /// Where a node's entities can be.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> bounds_of(node_index index) const noexcept {
        return has_bounds() ? bounds_[index / child_count].at(index % child_count) : cell_of(index);
    }

    /// All of space for an overflow list.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> cell_of(node_index index) const noexcept {
        return is_overflow(index) ? everywhere<S, N> : sites_[index].cell;
    }
    [[nodiscard]] VICINITY_INLINE bool is_overflow(node_index index) const noexcept {
        return sites_[index].parent == none && index % child_count == 0;
    }

    /// For each node, at least the layers that some entity below it is on. There are none unless the store has layers.
    [[nodiscard]] VICINITY_INLINE const layer_mask* node_layers() const noexcept { return layers_.data(); }

    /// Whether each entity of a tree is known to be on one of these layers, so that a search need not test them.
    [[nodiscard]] VICINITY_INLINE bool is_all_on(const root& tree, layer_mask layers) const noexcept {
        return (layers & common_layers_) != 0 || (store_.has_layers() && !has_entity_on_no_layer_ &&
                                                  ((layers_[tree.overflow] | layers_[tree.top()]) & ~layers) == 0);
    }

    /// The leaf that holds `p`, or the one toward it if the top node does not.
    [[nodiscard]] VICINITY_INLINE node_index locate(tree_index tree, const vec<S, N>& p) const noexcept;

    /// The same, but `none` if the top node does not hold `p`. Only a point with no shortcut pays for that test.
    [[nodiscard]] VICINITY_INLINE node_index leaf_holding(tree_index tree, const vec<S, N>& p) const noexcept;

    [[nodiscard]] VICINITY_INLINE bool reaches(tree_index tree, const vec<S, N>& p) const noexcept {
        return holds_by_lanes(sites_[roots_[tree].top()].cell, p);
    }

    /// Whether an entity can be put in a leaf, and on these layers, with no call of `make_room` or `provide_for`.
    [[nodiscard]] VICINITY_INLINE bool has_room(node_index leaf) const noexcept {
        return nodes_[leaf].has_free_slot() && nodes_[leaf].count() < rule_.max_objects;
    }
    [[nodiscard]] VICINITY_INLINE bool is_ready_for(layer_mask layers) const noexcept {
        return layers == all_layers || store_.has_layers();
    }

    /// A box around a leaf's entities.
    [[nodiscard]] aabb<S, N> hull_of(const node& leaf) const noexcept;

    /// Calls `visit(index)` for a node and all below it, each branch after its children.
    void for_each_node(node_index top, function_ref<void(node_index)> visit) const;
    void for_each_root(function_ref<void(tree_index)> visit) const;

    // Changing

    /// Its trees must have their cells from this one.
    void set_first_cell(const aabb<S, N>& cell) noexcept { rule_.first_cell = cell; }

    tree_index add_tree(space_id space, std::uint32_t size_class);

    /// For a tree that is empty.
    void remove_tree(tree_index tree) noexcept;

    /// The half of an insertion that can fail. Returns the leaf for `insert`.
    node_index make_room(tree_index tree, const vec<S, N>& center, entity_table& entities);
    node_index make_room_below(node_index above, vec<S, N> center, entity_table& entities);
    VICINITY_INLINE void provide_for(layer_mask layers);

    void insert(tree_index tree, node_index leaf, const stored_entity<S, N>& entity, entity_table& entities) noexcept;
    VICINITY_INLINE void insert_inline(tree_index tree, node_index leaf, const stored_entity<S, N>& entity,
                                       entity_table& entities) noexcept;

    void remove(placement place, entity_table& entities) noexcept;
    void set_layers(placement place, layer_mask layers);

    /// The common case of a move, in which the body stays within its leaf's cell and bounds. Returns whether it did.
    VICINITY_INLINE bool try_to_move(placement place, const body<S, N>& to) noexcept {
        const node_index leaf = place.leaf();
        if (!holds_by_lanes(sites_[leaf].cell, to.center())) return false;
        if (!is_point(to.kind) && !are_bounds_stale_ &&
            !holds(bounds_[leaf / child_count].at(leaf % child_count), to.outer_bounds())) {
            return false;
        }
        store_.set_body(place.slot, to);
        return true;
    }

    /// Any move within one tree.
    void move(std::uint32_t entity, const body<S, N>& to, entity_table& entities);

    /// Moves points in turn, up to the first that is stale or leaves its leaf, and returns how many. Handles beyond the
    /// last position are looked ahead to. All the entities must be points, and the positions in range.
    std::size_t move_within_leaves(slice<const entity_handle> handles, slice<const vec<S, N>> to,
                                   const entity_table& entities) noexcept;

    /// When most bodies move, it is cheaper to leave the bounds alone, and to fit them all afterward.
    void let_bounds_go_stale() noexcept { are_bounds_stale_ = true; }
    [[nodiscard]] bool are_bounds_stale() const noexcept { return are_bounds_stale_; }
    void refit_stale_bounds() noexcept;

    /// Room for `count` more entities in leaves that are as empty as they usually get. On top of that come
    /// `spare` families of nodes and as many packets, for a root that doubles or a close group that divides deeply.
    void reserve_more(std::size_t count, std::size_t spare = growth_limit);

    /// While there is a limit, an entity that would take more nodes than it allows goes in its tree's overflow list.
    void limit_new_nodes(std::size_t count) noexcept { most_nodes_ = node_extent() + count; }
    void lift_node_limit() noexcept { most_nodes_ = SIZE_MAX; }
    [[nodiscard]] std::size_t node_extent() const noexcept { return nodes_.extent(); }

    /// Copies the nodes and packets that are in use to new pools, with no gaps. It does not retune, since that
    /// would change the order of hits.
    void compact(entity_table& entities);
    void clear() noexcept;

    /// A tree that was found to hold bodies which belong in the next size class, or `none`. Moving them is the engine's
    /// job.
    tree_index tree_with_oversized{none};
    void retune(tree_index tree);

    /// Fits the bounds of all of a tree's nodes to its entities.
    void refit_tree(tree_index tree) noexcept;

private:
    template <scalar, std::size_t>
    friend class forest_layout;  // Saves and loads it.
    template <scalar, std::size_t>
    friend class bulk_build;
    template <scalar, std::size_t>
    friend class forest_shift;

    /// A cell that a tree has grown to is not divided midway, but at a corner of the one that it grew from.
    struct extent {
        aabb<S, N> cell;
        vec<S, N> middle;

        /// The cell of twice the size that has this one as a child.
        [[nodiscard]] extent doubled(std::uint32_t as_child) const noexcept;
    };

    // division.hpp
    [[nodiscard]] VICINITY_INLINE node_index descend(node_index from, const vec<S, N>& p) const noexcept;
    [[nodiscard]] VICINITY_INLINE node_index shortcut_to(tree_index tree, const vec<S, N>& p) const noexcept;
    [[nodiscard]] VICINITY_INLINE bool must_divide(node_index leaf, std::uint32_t count) const noexcept;
    [[nodiscard]] bool can_merge(node_index branch, std::uint32_t most) const noexcept;
    VICINITY_INLINE node_index top_for(tree_index tree, const vec<S, N>& p, entity_table& entities);
    bool grow_to(tree_index tree, vec<S, N> p, entity_table& entities);
    void double_top(tree_index tree, std::uint32_t old_top, entity_table& entities);
    [[nodiscard]] std::uint32_t child_with_first_cell(node_index grown) const noexcept;
    void reserve_nodes(std::size_t count);
    [[nodiscard]] VICINITY_INLINE bool may_add_nodes(std::size_t count) const noexcept {
        return node_extent() + count <= most_nodes_;
    }
    node_index allocate_family();
    void make_empty_leaf(node_index index, const site& where) noexcept;
    void add_children(node_index index);
    void divide(node_index leaf, entity_table& entities);
    void merge(node_index branch, entity_table& entities) noexcept;
    void merge_above(node_index index, entity_table& entities) noexcept;
    void merge_all(tree_index tree, std::uint32_t most, entity_table& entities) noexcept;
    void note_leaf_or_branch(node_index index) noexcept;

    // leaf_blocks.hpp
    [[nodiscard]] static std::uint32_t capacity_for(std::uint32_t count) noexcept;
    [[nodiscard]] std::uint32_t capacity_for_merge() const noexcept { return capacity_for(rule_.max_objects / 2); }
    VICINITY_INLINE void reserve_leaf(node_index leaf, std::uint32_t count, entity_table& entities);
    VICINITY_INLINE void append(node_index leaf, const stored_entity<S, N>& entity, entity_table& entities) noexcept;
    VICINITY_INLINE void note_arrivals(tree_index tree, node_index leaf, std::uint32_t count,
                                       layer_mask layers) noexcept;
    VICINITY_INLINE void describe_to_parent(node_index index) noexcept;
    VICINITY_INLINE void take_out(placement place, entity_table& entities) noexcept;
    void change_block(node_index leaf, std::uint32_t capacity, entity_table& entities);
    void trim_block(node_index leaf, entity_table& entities) noexcept;
    void update_back_links(node_index index, entity_table& entities) noexcept;

    // refit.hpp
    void provide_layers();
    VICINITY_INLINE void add_layers(node_index leaf, layer_mask layers) noexcept;
    [[nodiscard]] layer_mask layers_in(const node& leaf) const noexcept;
    void refit_layers(node_index leaf) noexcept;
    void set_bounds(node_index leaf, const aabb<S, N>& bounds) noexcept;
    void grow_bounds(node_index leaf, const aabb<S, N>& added) noexcept;
    void refit_bounds(node_index leaf, S margin = 0) noexcept;
    void refit_subtree(node_index index) noexcept;
    [[nodiscard]] aabb<S, N> hull_of_children(const node& branch) const noexcept;
    [[nodiscard]] S overhang_of(node_index leaf) const noexcept;

    // tuning.hpp
    [[nodiscard]] node_index shortcut_root(tree_index tree, const shortcut_grid<S, N>& grid) const noexcept;
    [[nodiscard]] node_index best_shortcut_root(tree_index tree) const noexcept;
    void redraw_map(node_index index) noexcept;
    void draw(shortcut_map<N>& map, node_index index, tile<N> first, std::uint32_t width) noexcept;
    void for_each_branch_below(node_index index, std::uint32_t levels, function_ref<void(node_index)> visit) const;
    void set_shortcuts(node_index below, std::uint32_t level);
    void remove_shortcuts(tree_index tree) noexcept;

    slot_store<S, N> store_;
    list_pool<node, 1U << placement::leaf_bits> nodes_;
    buffer<site, node_index> sites_;
    buffer<family_bounds> bounds_;
    buffer<layer_mask, node_index> layers_;
    record_pool<root, tree_index> roots_;
    shortcut_table<N> shortcuts_;
    shape_store<S, N> shapes_;
    dividing_rule<S, N> rule_;
    std::size_t most_nodes_ = SIZE_MAX;
    std::uint32_t size_ = 0;
    layer_mask common_layers_ = all_layers;  // Every entity is on these.
    bool has_entity_on_no_layer_ = false;    // Or has had, since the last `clear`.
    bool are_bounds_stale_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
