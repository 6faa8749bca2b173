// A quadtree or an octree without the user's types. Its public members are all that the shell, the interest manager and
// the contact tracker know of it.
#pragma once

#include <vicinity/core/engine.hpp>
#include <vicinity/core/executor.hpp>
#include <vicinity/geometry/algorithms/cull_test.hpp>
#include <vicinity/geometry/box_sizes.hpp>
#include <vicinity/tree/storage/birth.hpp>
#include <vicinity/tree/storage/change_log.hpp>
#include <vicinity/tree/storage/origin.hpp>
#include <vicinity/tree/storage/spaces.hpp>
#include <vicinity/tree/storage/workspaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a search looks.
struct search_scope {
    space_id space = 0;
    layer_mask layers = all_layers;
    memory* workspace = nullptr;     // Null for the tree's own resource.
    bool is_side_of_a_pair = false;  // Then all layers means every entity, even one that is on none.
    bool by_bounds = false;          // `query_near` then tests only the box around a capsule, say.
};

/// Some hits of one kind. `entities[slot]` is the index of each.
struct hit_batch {
    const std::uint32_t* begin;
    const std::uint32_t* end;
    const std::uint32_t* entities;
    body_kind kind;
};

// A sink returns whether to go on. A search returns false if its sink stopped it.
using hit_sink = function_ref<bool(const hit_batch&)>;

template <scalar S>
using distance_sink = function_ref<bool(std::uint32_t entity, S distance)>;

enum class coverage : std::uint8_t { misses, touches, encloses };

/// A shape that only the shell knows.
template <scalar S, std::size_t N>
struct shape_request {
    aabb<S, N> bounds;
    function_ref<bool(const body<S, N>&)> touches;            // The exact test.
    function_ref<bool(const shape_proxy<N>&)> touches_shape;  // The same for an entity that has a shape.
    function_ref<coverage(const aabb<S, N>&)> covering;       // It may say `touches` when in doubt.
    const cull_test<S, N>* lane_test;  // Optional. The three above then get only what it cannot decide.
};

template <scalar S, std::size_t N>
struct nearest_request {
    body<S, N> from;
    std::size_t k;
    S max_distance;
    bool to_center;
    function_ref<bool(std::uint32_t entity)> accepts;  // Empty for all.
};

using pair_batch_sink = function_ref<bool(slice<const entity_pair>)>;

template <scalar S>
struct pair_request {
    layer_pair layers;
    std::optional<S> distance;  // If empty, only bodies that overlap are paired.
};

template <scalar S>
using nearest_batch_sink = function_ref<bool(slice<const nearest_asker>, const found_entity<S>*)>;

template <scalar S, std::size_t N>
struct leaf_summary {
    std::uint64_t id;
    aabb<S, N> cell;
    int depth;
    body_kind kind;
    bool is_overflow;
    slice<const std::uint32_t> entities;
};

/// An entity is named by its handle's index, and is alive unless a call says otherwise. Bodies are valid, unless the
/// call returns an error. The calls that have no body here are made through `run`.
template <scalar S, std::size_t N>
class tree_engine {
public:
    static constexpr engine_kind kind = engine_kind::tree;
    using position = vec<S, N>;

    VICINITY_NOINLINE tree_engine(const dividing_rule<S, N>& rule, memory* resource) noexcept
        : entities_(resource),
          births_(resource),
          sizes_(resource),
          points_(body_kind::point, rule, resource),
          boxes_(body_kind::box, rule, resource),
          spheres_(body_kind::sphere, rule, resource),
          spaces_(resource),
          log_(resource),
          batch_(resource),
          workspaces_(resource),
          origin_{rule.first_cell} {}
    static void parts(auto list) {
        using self = tree_engine;
        list(&self::entities_, &self::births_, &self::sizes_, &self::points_, &self::boxes_, &self::spheres_,
             &self::spaces_, &self::log_, &self::batch_, &self::workspaces_);
    }

    // Entities

    [[nodiscard]] VICINITY_INLINE const entity_table& entities() const noexcept { return entities_; }
    [[nodiscard]] VICINITY_INLINE body_kind kind_of(std::uint32_t entity) const noexcept {
        return entities_[entity].kind();
    }
    [[nodiscard]] VICINITY_INLINE body<S, N> body_of(std::uint32_t entity) const noexcept {
        return forest_of(kind_of(entity)).store().bodies().at(entities_[entity].slot);
    }
    [[nodiscard]] VICINITY_INLINE position center_of(std::uint32_t entity) const noexcept {
        if (has_shape(entity)) [[unlikely]]
            return shape_of(entity).center();
        return forest_of(kind_of(entity)).store().center_at(entities_[entity].slot);
    }
    [[nodiscard]] VICINITY_INLINE layer_mask layers_of(std::uint32_t entity) const noexcept {
        return forest_of(kind_of(entity)).store().layers_at(entities_[entity].slot);
    }
    [[nodiscard]] VICINITY_INLINE space_id space_of(std::uint32_t entity) const noexcept {
        if (spaces_.other_count() == 0) return 0;
        const forest<S, N>& trees = forest_of(kind_of(entity));
        return trees[trees.site_of(entities_[entity].leaf()).root].space;
    }
    [[nodiscard]] VICINITY_INLINE const birth& birth_of(std::uint32_t entity) const noexcept { return births_[entity]; }

    /// Of the leaf that it is in. The overflow list has none.
    [[nodiscard]] std::optional<aabb<S, N>> cell_of(std::uint32_t entity) const noexcept {
        const forest<S, N>& trees = forest_of(kind_of(entity));
        const node_index leaf = entities_[entity].leaf();
        return trees.is_overflow(leaf) ? std::nullopt : std::optional(trees.cell_of(leaf));
    }

    /// Whether it is a capsule, an oriented box or a triangle. Its body is then a box: its bounds.
    [[nodiscard]] VICINITY_INLINE bool has_shape(std::uint32_t entity) const noexcept {
        return boxes_.shapes().has(entity);
    }
    [[nodiscard]] VICINITY_INLINE bool has_shapes() const noexcept { return boxes_.shapes().size() != 0; }
    [[nodiscard]] const placed_shape<S, N>& shape_of(std::uint32_t entity) const noexcept {
        return boxes_.shapes()[entity];
    }

    /// Its shape, or else its body.
    [[nodiscard]] primitive<S, N> primitive_of(std::uint32_t entity) const noexcept {
        if (has_shape(entity)) return shape_of(entity).now();
        const body<S, N> own = body_of(entity);
        return detail::primitive_of(own.core, own.radius);
    }

    /// These go by the shapes, and agree with the passes and with `nearest`. `others` may be this engine.
    [[nodiscard]] bool are_within(std::uint32_t entity, const tree_engine& others, std::uint32_t other,
                                  S distance) const;
    [[nodiscard]] S distance_squared(std::uint32_t entity, const body<S, N>& from) const;

    /// The position of the point that a `hit_batch` has in this slot.
    [[nodiscard]] VICINITY_INLINE position point_in_slot(std::uint32_t slot) const noexcept {
        return points_.store().position_at(slot_index{slot});
    }

    /// Of a box: half the size that it was given, which its corners may have lost.
    [[nodiscard]] position half_size_of(std::uint32_t entity) const noexcept {
        return sizes_.half_of(entity, body_of(entity).core);
    }

    /// For reading only, as the searches do.
    [[nodiscard]] VICINITY_INLINE const forest<S, N>& forest_of(body_kind wanted) const noexcept {
        return is_point(wanted) ? points_ : (has_corners(wanted) ? boxes_ : spheres_);
    }
    [[nodiscard]] std::array<const forest<S, N>*, 3> forests() const noexcept { return {&points_, &boxes_, &spheres_}; }
    [[nodiscard]] const tree_origin<S, N>& origin() const noexcept { return origin_; }
    [[nodiscard]] VICINITY_INLINE const space_table& spaces() const noexcept { return spaces_; }
    [[nodiscard]] const change_log& log() const noexcept { return log_; }
    [[nodiscard]] VICINITY_INLINE memory* resource() const noexcept { return batch_.items.resource(); }

    // Changing one entity

    /// The index that the next `insert` or `stage` takes, so that its value and its birth can be stored first.
    VICINITY_INLINE std::uint32_t next_index() {
        const std::uint32_t entity = entities_.prepare();
        if (entity == births_.size()) {
            births_.reserve_more(1);
            births_.lengthen();
        }
        return entity;
    }
    VICINITY_INLINE void record_birth(std::uint32_t entity, std::uint32_t mark) noexcept {
        births_[entity] = {mark, static_cast<std::uint32_t>(log_.now().changes.timeline) << 1U | 1U};
    }

    entity_handle insert(const body<S, N>& shape, const entity_options& options);

    /// The same for a point in space 0. Call `next_index` first, which makes room for the handle.
    entity_handle insert_point(position where, layer_mask layers);

    /// It keeps its size and its shape. A point that stays in its leaf needs no call.
    VICINITY_INLINE errc move(std::uint32_t entity, const position& to) {
        const placement place = entities_[entity];
        if (!is_in_range(to) || !is_point(place.kind()) || !points_.try_to_move(place, detail::body_of(to)))
            [[unlikely]] {
            return run<&tree_engine::move_center>(*this, entity, to);
        }
        log_.note(entity);
        return errc::ok;
    }
    errc move_center(std::uint32_t entity, position to);

    /// It may become another kind of body.
    errc reshape(std::uint32_t entity, const body<S, N>& to);

    /// `to` is taken as by `move` if it is a point, and else as by `reshape`.
    errc transfer(std::uint32_t entity, space_id space, const body<S, N>& to);

    /// `insert`, `reshape` and `transfer` for a capsule, an oriented box or a triangle.
    entity_handle insert_shape(const primitive<S, N>& shape, const entity_options& options);
    errc reshape_as(std::uint32_t entity, const primitive<S, N>& to);
    errc transfer_shape(std::uint32_t entity, space_id space, const primitive<S, N>& to);

    void set_layers(std::uint32_t entity, layer_mask layers);

    /// Takes an entity out and makes its handle stale. Its index is not used again until `release`.
    void retire(std::uint32_t entity) noexcept;
    void release(std::uint32_t entity) noexcept { entities_.recycle(entity); }

    // Changing many

    /// A bulk insert is `start_batch`, then `stage` or `skip` for each element, then `insert_batch`. If any of that
    /// throws, `cancel_batch` takes it all back.
    void start_batch(std::size_t count, body_kind of);
    VICINITY_INLINE void stage(const body<S, N>& shape) {
        const std::uint32_t entity = entities_.add({}).index();
        batch_.items.push_back({shape.center(), is_point(shape.kind) ? entity : narrow(batch_.entities.size())});
        if (!is_point(shape.kind)) batch_.bodies[batch_.entities.size()] = shape;
        batch_.entities.push_back(entity);
    }
    void stage(const primitive<S, N>& shape) {
        stage(detail::body_of(shape.bounds()));
        boxes_.shapes().provide_for(batch_.entities.back());
        boxes_.shapes().set(batch_.entities.back(), {shape});
    }
    void skip() { batch_.entities.push_back(none); }
    void insert_batch(body_kind of, const entity_options& options);
    void cancel_batch() noexcept;

    /// The index that each element of the last batch got, or `none`.
    [[nodiscard]] slice<const std::uint32_t> batch_entities() const noexcept {
        return {batch_.entities.data(), batch_.entities.size()};
    }

    /// Moves the handles from `first` on, in a tree that holds only points.
    void move_points(slice<const entity_handle> handles, std::size_t first, slice<const position> to,
                     batch_report& report);

    /// Moves points in turn, up to the first that leaves its leaf, and returns how many. Several threads may call it
    /// for different points. It keeps no log, so `note_moves` must follow.
    std::size_t move_within_leaves(slice<const entity_handle> handles, slice<const position> to) noexcept;

    /// `list(note)` calls `note(entity)` for each of the `count` that moved. It is not called if the log has no room.
    template <class List>
    void note_moves(std::size_t count, const List& list) noexcept {
        if (count > log_.capacity()) return log_.note_all_moved();
        list([this](std::uint32_t entity) { log_.note(entity); });
    }

    [[nodiscard]] bool has_only_points() const noexcept { return boxes_.size() + spheres_.size() == 0; }

    /// Room for the argument of `move_bodies`, in which each is taken as by `transfer`.
    body<S, N>* room_for_moves(std::size_t count) {
        batch_.bodies.resize(count);
        return batch_.bodies.data();
    }
    batch_report move_bodies(slice<const entity_handle> handles);

    /// Whether all would still lie within `range`. `shift_origin` may follow only if so, and is all or nothing.
    [[nodiscard]] errc can_shift(const position& origin, const aabb<S, N>& range) const noexcept;
    void shift_origin(const position& origin);

    void clear() noexcept;

    /// At worst, with `max_objects` of one, each entity is given room for four nodes.
    static constexpr std::size_t most_to_reserve = count_limit_for(5 * sizeof(node_site<S, N>));
    void reserve(std::size_t count);
    void compact();

    // Searching

    /// Whether a search could meet a body of this kind.
    [[nodiscard]] bool holds_any(body_kind of, const search_scope& scope) const noexcept;

    /// What is within `distance` of a body, by `are_within`.
    bool query_near(const body<S, N>& from, S distance, const search_scope& scope, hit_sink sink) const;
    bool query_box(const aabb<S, N>& box, const search_scope& scope, hit_sink sink) const;
    bool query_shape(const shape_request<S, N>& shape, const search_scope& scope, hit_sink sink) const;
    bool nearest(const nearest_request<S, N>& request, const search_scope& scope, distance_sink<S> sink) const;

    /// These two take a valid path. The sink may lower `limit`.
    bool cast_in_order(const plain_path<S, N>& path, const search_scope& scope, const S& limit,
                       distance_sink<S> sink) const;
    [[nodiscard]] found_entity<S> cast_for(cast_goal goal, const plain_path<S, N>& path, const search_scope& scope,
                                           hit_test<S> test) const;

    /// The leaves whose cells touch `bounds`, and pass `touches` if there is one.
    bool for_each_leaf(const aabb<S, N>& bounds, function_ref<bool(const aabb<S, N>&)> touches, space_id space,
                       function_ref<bool(const leaf_summary<S, N>&)> sink) const;
    [[nodiscard]] tree_stats stats() const noexcept;

    // Whole-set passes. Tasks only search; the sink is called on this thread, in the same order with any executor.

    bool cast_all(const cast_batch_request<S, N>& request, const search_scope& scope, executor_ref execute,
                  function_ref<bool(slice<const path_hit<S>>)> sink) const;

    /// `others` may be this engine.
    bool pairs(const tree_engine& others, const pair_request<S>& request, executor_ref execute,
               pair_batch_sink sink) const;
    bool nearest_pass(std::size_t k, S max_distance, const nearest_pass_options& options, executor_ref execute,
                      nearest_batch_sink<S> sink) const;

    static auto calls() {
        using self = tree_engine;
        return call_list<&self::insert, &self::insert_point, &self::move_center, &self::reshape, &self::transfer,
                         &self::insert_shape, &self::reshape_as, &self::transfer_shape, &self::are_within,
                         &self::distance_squared, &self::set_layers, &self::retire, &self::start_batch,
                         &self::insert_batch, &self::cancel_batch, &self::move_points, &self::move_within_leaves,
                         &self::move_bodies, &self::can_shift, &self::shift_origin, &self::clear, &self::reserve,
                         &self::compact, &self::holds_any, &self::query_near, &self::query_box, &self::query_shape,
                         &self::nearest, &self::cast_in_order, &self::cast_for, &self::for_each_leaf, &self::stats,
                         &self::cast_all, &self::pairs, &self::nearest_pass>{};
    }

private:
    friend struct snapshot_access;

    VICINITY_INLINE forest<S, N>& forest_to_edit(body_kind wanted) noexcept {
        return is_point(wanted) ? points_ : (has_corners(wanted) ? boxes_ : spheres_);
    }

    [[nodiscard]] VICINITY_INLINE body<S, N> centered_on(std::uint32_t entity, const position& center);
    VICINITY_INLINE errc set_body(std::uint32_t entity, const body<S, N>& to);
    VICINITY_INLINE bool try_to_move(placement place, const body<S, N>& to) noexcept;
    errc place_shape(std::uint32_t entity, const placed_shape<S, N>& to, std::optional<space_id> space);
    VICINITY_INLINE void forget_form(std::uint32_t entity) noexcept {
        sizes_.forget(entity);
        boxes_.shapes().forget(entity);
    }
    node_index make_room_for_point(node_index full_leaf, position where, layer_mask layers);
    tree_index tree_for(const body<S, N>& shape, space_id space);
    tree_index add_tree(body_kind of, std::uint32_t size_class, space_id space);
    void remove_tree_if_empty(body_kind of, tree_index tree) noexcept;
    void relocate(std::uint32_t entity, const body<S, N>& to, space_id space);
    void hand_over(std::uint32_t entity, const body<S, N>& to, tree_index tree);
    VICINITY_INLINE void promote_oversized_bodies();
    void promote_oversized_in(forest<S, N>& trees);
    void restore_origin(const tree_origin<S, N>& origin) noexcept {
        VICINITY_ASSERT(entities_.slot_count() == 0);
        origin_ = origin;
        for (const body_kind each : body_kinds) forest_to_edit(each).set_first_cell(origin.first_cell());
    }
    [[nodiscard]] bool shows_point_leaves(const space_trees& space) const noexcept;

    entity_table entities_;
    buffer<birth> births_;  // By entity.
    box_sizes<S, N> sizes_;
    forest<S, N> points_;
    forest<S, N> boxes_;
    forest<S, N> spheres_;
    space_table spaces_;
    change_log log_;
    batch_workspace<S, N> batch_;
    shared_scratch<pass_workspace<S, N>> workspaces_;
    tree_origin<S, N> origin_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
