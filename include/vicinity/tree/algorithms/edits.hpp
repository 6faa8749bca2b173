// The tree engine's edits: which tree a body belongs in, and moves between trees.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/tree/algorithms/bulk_build.hpp>
#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The lowest size class in which the body is not oversized. A new tree is empty, so `remove_tree_if_empty` must follow
/// a failure.
template <scalar S, std::size_t N>
VICINITY_NOINLINE tree_index tree_engine<S, N>::tree_for(const body<S, N>& shape, space_id space) {
    const space_trees& own = spaces_[space];
    for (std::uint32_t size_class = 0;; ++size_class) {
        const std::uint32_t division = own.division_of(shape.kind, size_class);
        if (!own.has(division)) return add_tree(shape.kind, size_class, space);
        const tree_index tree = own.trees[division];
        if (is_point(shape.kind) || shape.longest_side() <= forest_of(shape.kind)[tree].largest_side) return tree;
    }
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE tree_index tree_engine<S, N>::add_tree(body_kind of, std::uint32_t size_class, space_id space) {
    VICINITY_ASSERT(size_class < size_class_count);
    spaces_.provide_for(space);
    const tree_index tree = forest_to_edit(of).add_tree(space, size_class);
    spaces_.add(space, space_trees::division_of(of, size_class), tree);
    return tree;
}

/// The points of space 0 keep their tree, and so the cells that it has grown by.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void tree_engine<S, N>::remove_tree_if_empty(body_kind of, tree_index tree) noexcept {
    forest<S, N>& trees = forest_to_edit(of);
    if (trees[tree].size != 0 || (is_point(of) && trees[tree].space == 0)) return;
    spaces_.remove(trees[tree].space, space_trees::division_of(of, trees[tree].size_class));
    trees.remove_tree(tree);
}

/// Finding a leaf is a chain of loads that each wait for the last. The processor can overlap it with the next insert's
/// only if few instructions lie between the two, so the common case has no call, and all that is rare shares one.
template <scalar S, std::size_t N>
VICINITY_INLINE entity_handle tree_engine<S, N>::insert_point(position where, layer_mask layers) {
    const space_trees& zero = spaces_[0];
    const bool is_ready = zero.has(0) && points_.is_ready_for(layers);
    node_index leaf = is_ready ? points_.leaf_holding(zero.trees[0], where) : node_index{none};
    if (leaf == none || !points_.has_room(leaf)) [[unlikely]]
        leaf = make_room_for_point(leaf, where, layers);
    const entity_handle added = entities_.add_unwritten();
    points_.insert_inline(zero.trees[0], leaf, {detail::body_of(where), layers, added.index()}, entities_);
    log_.note_edit(added.index());
    return added;
}

/// `full_leaf` may be `none`. The log grows here too: a leaf gets no room without it, and leaves fill up often.
template <scalar S, std::size_t N>
VICINITY_NOINLINE node_index tree_engine<S, N>::make_room_for_point(node_index full_leaf, position where,
                                                                    layer_mask layers) {
    log_.provide_for(entities_.slot_count() + std::size_t{1});
    if (full_leaf != none) return points_.make_room_below(full_leaf, where, entities_);
    points_.provide_for(layers);
    return points_.make_room(tree_for(detail::body_of(where), 0), where, entities_);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE entity_handle tree_engine<S, N>::insert(const body<S, N>& shape, const entity_options& options) {
    promote_oversized_bodies();
    const std::uint32_t entity = entities_.prepare();
    log_.provide_for(entity + std::size_t{1});
    forest<S, N>& trees = forest_to_edit(shape.kind);
    trees.provide_for(options.layers);
    const tree_index tree = tree_for(shape, options.space);
    undo_guard guard([&] { remove_tree_if_empty(shape.kind, tree); });
    const node_index leaf = trees.make_room(tree, shape.center(), entities_);
    guard.dismiss();

    const entity_handle added = entities_.add_unwritten();
    trees.insert(tree, leaf, {shape, options.layers, entity}, entities_);
    log_.note_edit(entity);
    return added;
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::retire(std::uint32_t entity) noexcept {
    const placement place = entities_[entity];
    forest<S, N>& trees = forest_to_edit(place.kind());
    const tree_index tree = trees.site_of(place.leaf()).root;
    trees.remove(place, entities_);
    if (trees[tree].size == 0) remove_tree_if_empty(place.kind(), tree);
    entities_.retire(entity);
    forget_form(entity);
    log_.note_edit(entity);
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::set_layers(std::uint32_t entity, layer_mask layers) {
    if (layers == layers_of(entity)) return;
    forest_to_edit(kind_of(entity)).set_layers(entities_[entity], layers);
    log_.note_edit(entity);
}

// Moves

/// `try_to_move` for any body, with a case for each common pairing of kinds.
template <scalar S, std::size_t N>
VICINITY_INLINE bool tree_engine<S, N>::try_to_move(placement place, const body<S, N>& to) noexcept {
    const auto try_in = [place](forest<S, N>& trees, const body<S, N>& shape) VICINITY_INLINE_LAMBDA {
        return shape.validate() == errc::ok && trees.try_to_move(place, shape);
    };
    if (has_corners(place.kind())) return has_corners(to.kind) && try_in(boxes_, detail::body_of(to.core));
    if (is_point(place.kind())) return is_point(to.kind) && try_in(points_, detail::body_of(to.core.lower));
    const S radius = has_radius(to.kind) ? to.radius : spheres_.store().radius_at(place.slot);
    return !has_corners(to.kind) && try_in(spheres_, {hull(to.core.lower), radius, body_kind::sphere});
}

/// The entity's body with another center. A box that is already there keeps its corners.
template <scalar S, std::size_t N>
VICINITY_INLINE body<S, N> tree_engine<S, N>::centered_on(std::uint32_t entity, const position& center) {
    const placement place = entities_[entity];
    if (is_point(place.kind())) return detail::body_of(center);
    if (has_radius(place.kind())) return {hull(center), spheres_.store().radius_at(place.slot), body_kind::sphere};
    const aabb<S, N> old = boxes_.store().bodies().core_at(place.slot);
    const position half = sizes_.keep(entity, old);
    return detail::body_of(center == detail::center_of(old) ? old : aabb<S, N>{center - half, center + half});
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE errc tree_engine<S, N>::move_center(std::uint32_t entity, position to) {
    if (!is_in_range(to)) return validate_position(to);
    if (has_shape(entity)) return place_shape(entity, shape_of(entity).centered_on(to), std::nullopt);
    if (!is_point(kind_of(entity))) return set_body(entity, centered_on(entity, to));
    points_.move(entity, detail::body_of(to), entities_);
    log_.note(entity);
    return errc::ok;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE errc tree_engine<S, N>::reshape(std::uint32_t entity, const body<S, N>& to) {
    const errc error = set_body(entity, to);
    if (error == errc::ok) forget_form(entity);
    return error;
}

template <scalar S, std::size_t N>
VICINITY_INLINE errc tree_engine<S, N>::set_body(std::uint32_t entity, const body<S, N>& to) {
    if (!try_to_move(entities_[entity], to)) {
        if (const errc error = validate_body(to); error != errc::ok) return error;
        relocate(entity, to, space_of(entity));
    }
    log_.note(entity);
    return errc::ok;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE errc tree_engine<S, N>::transfer(std::uint32_t entity, space_id space, const body<S, N>& to) {
    if (const errc error = validate_body(to); error != errc::ok) return error;
    if (is_point(to.kind) && has_shape(entity))
        return place_shape(entity, shape_of(entity).centered_on(to.core.lower), space);
    const body<S, N> shape = is_point(to.kind) ? centered_on(entity, to.core.lower) : to;
    if (const errc error = validate_body(shape); error != errc::ok) return error;
    relocate(entity, shape, space);
    if (!is_point(to.kind)) forget_form(entity);
    log_.note_edit(entity);
    return errc::ok;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void tree_engine<S, N>::relocate(std::uint32_t entity, const body<S, N>& to, space_id space) {
    promote_oversized_bodies();
    const tree_index tree = tree_for(to, space);
    const placement place = entities_[entity];
    forest<S, N>& trees = forest_to_edit(to.kind);
    if (place.kind() == to.kind && trees.site_of(place.leaf()).root == tree) return trees.move(entity, to, entities_);
    hand_over(entity, to, tree);
}

/// Moves an entity to another tree.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void tree_engine<S, N>::hand_over(std::uint32_t entity, const body<S, N>& to, tree_index tree) {
    forest<S, N>& target = forest_to_edit(to.kind);
    const layer_mask layers = layers_of(entity);
    undo_guard guard([&] { remove_tree_if_empty(to.kind, tree); });
    target.provide_for(layers);
    const node_index leaf = target.make_room(tree, to.center(), entities_);
    guard.dismiss();

    const placement old = entities_[entity];
    forest<S, N>& source = forest_to_edit(old.kind());
    const tree_index old_tree = source.site_of(old.leaf()).root;
    target.insert(tree, leaf, {to, layers, entity}, entities_);
    source.remove(old, entities_);
    remove_tree_if_empty(old.kind(), old_tree);
}

/// This comes at the start of an edit, where a failure loses nothing: a body may be in any size class.
template <scalar S, std::size_t N>
VICINITY_INLINE void tree_engine<S, N>::promote_oversized_bodies() {
    if (boxes_.tree_with_oversized != none) promote_oversized_in(boxes_);
    if (spheres_.tree_with_oversized != none) promote_oversized_in(spheres_);
}

/// Moves the oversized bodies of a tree up a size class, and then any that are oversized there.
template <scalar S, std::size_t N>
VICINITY_COLD void tree_engine<S, N>::promote_oversized_in(forest<S, N>& trees) {
    scratch<std::uint32_t>& oversized = batch_.starts;
    while (trees.tree_with_oversized != none) {
        const tree_index tree = std::exchange(trees.tree_with_oversized, tree_index{none});
        oversized.clear();
        trees.for_each_node(trees[tree].top(), [&](node_index index) {
            const tree_node<S, N>& leaf = trees[index];
            for (std::uint32_t i = 0; leaf.is_leaf() && i < leaf.count(); ++i) {
                const stored_entity<S, N> each = trees.store().at(leaf.slot(i));
                if (each.shape.longest_side() > trees[tree].largest_side) oversized.push_back(each.index);
            }
        });
        if (oversized.empty()) continue;
        const space_id space = trees[tree].space;
        for (const std::uint32_t entity : oversized) {
            const body<S, N> shape = body_of(entity);
            if (const tree_index next = tree_for(shape, space); next != tree) hand_over(entity, shape, next);
        }
        if (trees[tree].is_in_use) trees.refit_tree(tree);
    }
}

// Bulk calls

template <scalar S, std::size_t N>
void tree_engine<S, N>::move_points(slice<const entity_handle> handles, std::size_t first, slice<const position> to,
                                    batch_report& report) {
    const bool is_logged = handles.size() <= log_.capacity();
    if (!is_logged) log_.note_all_moved();
    const bool are_valid = are_in_range(to);
    for (std::size_t i = first, end = first + to.size(); i != end; ++i) {
        const std::size_t start = i;
        if (are_valid) i += points_.move_within_leaves(handles.subspan(i), to.subspan(i - first), entities_);
        for (std::size_t moved = start; is_logged && moved != i; ++moved) log_.note(handles[moved].index());
        if (i == end) break;
        const errc error =
            entities_.contains(handles[i]) ? move_center(handles[i].index(), to[i - first]) : errc::stale_handle;
        if (error != errc::ok) note_skipped(report, i, error);
    }
}

template <scalar S, std::size_t N>
std::size_t tree_engine<S, N>::move_within_leaves(slice<const entity_handle> handles,
                                                  slice<const position> to) noexcept {
    return points_.move_within_leaves(handles, to, entities_);
}

template <scalar S, std::size_t N>
batch_report tree_engine<S, N>::move_bodies(slice<const entity_handle> handles) {
    // Fitting all of a forest's bounds costs about as much as keeping them up for a fifth of its bodies. Some of the
    // handles tell what share of the moves each forest gets.
    const std::size_t stride = handles.size() / 32 + 1;
    std::size_t moves[3]{};
    for (std::size_t i = 0; i < handles.size(); i += stride) {
        if (entities_.contains(handles[i])) moves[static_cast<std::size_t>(kind_of(handles[i].index()))] += stride;
    }
    for (forest<S, N>* const trees : {&boxes_, &spheres_}) {
        if (5 * moves[static_cast<std::size_t>(trees->kind())] > trees->size()) trees->let_bounds_go_stale();
    }
    const undo_guard refit_at_the_end([&] {
        boxes_.refit_stale_bounds();
        spheres_.refit_stale_bounds();
    });

    const bool is_logged = handles.size() <= log_.capacity();
    if (!is_logged) log_.note_all_moved();
    const body<S, N>* const to = batch_.bodies.data();
    batch_report report;
    for (std::size_t i = 0; i < handles.size(); ++i) {
        const std::uint32_t entity = handles[i].index();
        if (!entities_.contains(handles[i])) [[unlikely]] {
            note_skipped(report, i, errc::stale_handle);
        } else if (try_to_move(entities_[entity], to[i])) [[likely]] {
            if (has_corners(to[i].kind)) forget_form(entity);
            if (is_logged) log_.note(entity);
        } else {
            const errc error = is_point(to[i].kind) ? move_center(entity, to[i].core.lower) : reshape(entity, to[i]);
            if (error != errc::ok) note_skipped(report, i, error);
        }
    }
    report.accepted = handles.size() - report.skipped;
    return report;
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::start_batch(std::size_t count, body_kind of) {
    batch_.entities.clear();
    batch_.items.clear();
    batch_.entities.reserve(count);
    batch_.items.reserve(count);
    if (!is_point(of)) batch_.bodies.resize(count);
    entities_.reserve(entities_.size() + count);
    births_.reserve(entities_.size() + count);
    log_.provide_for(entities_.slot_count() + count);
}

/// All go into the lowest size class, and the tuning that follows finds those that are oversized.
template <scalar S, std::size_t N>
void tree_engine<S, N>::insert_batch(body_kind of, const entity_options& options) {
    if (batch_.items.empty()) return;
    forest<S, N>& trees = forest_to_edit(of);
    const tree_index tree = tree_for({{}, 0, of}, options.space);
    bulk_build<S, N> build(trees, tree, batch_, options.layers, entities_);
    undo_guard guard([&] {
        build.undo_divisions();
        remove_tree_if_empty(of, tree);
    });
    build.run();
    guard.dismiss();
    if (trees[tree].overhang > trees[tree].largest_side) trees.tree_with_oversized = tree;
    promote_oversized_bodies();
    if (batch_.items.size() > log_.capacity()) return log_.note_all_edited();
    for (const std::uint32_t entity : batch_.entities) {
        if (entity != none) log_.note_edit(entity);
    }
}

/// From the back, so that the indices are handed out again in the same order.
template <scalar S, std::size_t N>
void tree_engine<S, N>::cancel_batch() noexcept {
    for (std::size_t i = batch_.entities.size(); i-- != 0;) {
        const std::uint32_t entity = batch_.entities[i];
        if (entity == none) continue;
        entities_[entity].is_set() ? retire(entity) : entities_.retire(entity);
        forget_form(entity);
        release(entity);
    }
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::clear() noexcept {
    entities_.clear();
    sizes_.clear();
    for (const body_kind each : body_kinds) forest_to_edit(each).clear();
    spaces_.clear();
    log_.note_all_edited();
}

/// The room is for the kind of body that the tree has most of, and for points if it is empty.
template <scalar S, std::size_t N>
void tree_engine<S, N>::reserve(std::size_t count) {
    entities_.reserve(count);
    births_.reserve(count);
    log_.provide_for(count);
    forest<S, N>* most = &points_;
    for (forest<S, N>* const trees : {&boxes_, &spheres_}) most = trees->size() > most->size() ? trees : most;
    if (most == &boxes_) sizes_.reserve(count);
    if (count <= entities_.size()) return;
    most->reserve_more(count - entities_.size());
    if (2 * most->shapes().size() > most->size()) most->shapes().reserve(count, count - entities_.size());
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::compact() {
    for (const body_kind each : body_kinds) forest_to_edit(each).compact(entities_);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
