// Subtracts a point from everything in a tree, and keeps its leaves.
//
// The cells are worked out anew from the shifted first cell, so they are rounded otherwise than the entities are. A few
// entities, the *strays*, end up just outside their leaf. A shift cannot be taken back, so it goes in three steps:
//
// 1. Find the strays, and make room for them in the overflow list, which takes any entity. Only this step can fail.
// 2. Put them there, and shift the cells and the bodies in place. The tree is now sound.
// 3. Move the strays to their leaves. If memory runs out, the rest stay in the list until they next move.
#pragma once

#include <vicinity/tree/algorithms/division.hpp>
#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class forest_shift {
    using node = tree_node<S, N>;

public:
    forest_shift(forest<S, N>& trees, const aabb<S, N>& first_cell, entity_table& entities) noexcept
        : trees_(trees), first_cell_(first_cell), entities_(entities) {}

    /// Step 1. `shifted(entity, body)` gives the body after the shift.
    template <class Shifted>
    void find_strays(const Shifted& shifted, scratch<std::uint32_t>& strays) const {
        trees_.for_each_root([&](tree_index tree) {
            const std::size_t before = strays.size();
            for_each_new_cell(tree, [&](node_index index, const new_cell& own) {
                const node leaf = trees_[index];
                if (!leaf.is_leaf()) return;
                const bool divides = own.can_halve() && trees_.site_of(index).depth < trees_.rule().max_depth;
                const std::uint32_t room = own.is_lost ? 0 : (divides ? trees_.rule().max_objects : none);
                const body_packets<S, N> bodies = trees_.store().bodies();
                for (std::uint32_t i = 0; i < leaf.count(); ++i) {
                    const std::uint32_t entity = trees_.store().entity_at(leaf.slot(i));
                    if (!holds(own.cell, shifted(entity, bodies.at(leaf.slot(i))).center()) || i >= room)
                        strays.push_back(entity);
                }
            });
            const node_index overflow = trees_[tree].overflow;
            const node list = trees_[overflow];
            for (std::uint32_t i = 0; i < list.count(); ++i)
                shifted(trees_.store().entity_at(list.slot(i)), trees_.store().bodies().at(list.slot(i)));
            trees_.reserve_leaf(overflow, list.count() + narrow(strays.size() - before), entities_);
        });
    }

    /// Step 2.
    template <class Shifted>
    void commit(const Shifted& shifted, slice<const std::uint32_t> strays) const noexcept {
        for (const std::uint32_t entity : strays) {
            const placement place = entities_[entity];
            const tree_index tree = trees_.site_of(place.leaf()).root;
            const stored_entity<S, N> stray = trees_.store().at(place.slot);
            trees_.take_out(place, entities_);
            trees_.insert(tree, trees_[tree].overflow, stray, entities_);
        }
        const auto shift_bodies = [&](const node leaf) {
            const body_packets<S, N> bodies = trees_.store().bodies();
            for (std::uint32_t i = 0; leaf.is_leaf() && i < leaf.count(); ++i)
                trees_.store_.set_body(leaf.slot(i),
                                       shifted(trees_.store().entity_at(leaf.slot(i)), bodies.at(leaf.slot(i))));
        };
        trees_.for_each_root([&](tree_index tree) {
            trees_.remove_shortcuts(tree);
            if (!strays.empty()) trees_.merge_all(tree, 0, entities_);
            shift_bodies(trees_[trees_[tree].overflow]);
            for_each_new_cell(tree, [&](node_index index, const new_cell& own) {
                trees_.sites_[index].cell = own.cell;
                trees_.nodes_[index].middle = own.middle;
                shift_bodies(trees_[index]);
            });
            if (trees_.has_bounds()) trees_.refit_tree(tree);
        });
        trees_.set_first_cell(first_cell_);
    }

    /// Step 3.
    void settle(std::size_t stray_count) const noexcept {
        if (stray_count != 0) {
            unless_out_of_memory([&] { trees_.for_each_root([&](tree_index tree) { empty_overflow(tree); }); });
            trees_.for_each_root(
                [&](tree_index tree) { trees_.merge_all(tree, trees_.rule().max_objects / 2, entities_); });
        }
        unless_out_of_memory([&] {
            trees_.for_each_root([&](tree_index tree) { trees_.retune(tree); });
            // No leaf would ever use the blocks that so long a list has left behind.
            if (stray_count > trees_.size() / 8 + 64) trees_.compact(entities_);
        });
    }

private:
    struct new_cell {
        aabb<S, N> cell;
        vec<S, N> middle;
        bool is_lost;  // The cell of a branch above it has become too small to halve.

        [[nodiscard]] bool can_halve() const noexcept { return surrounds(cell, hull(middle)); }
    };
    using cell_visitor = function_ref<void(node_index, const new_cell&)>;

    /// It goes up from the first cell as the tree has grown, and down from each of those cells as it has divided.
    void for_each_new_cell(tree_index tree, cell_visitor visit) const {
        node_index index = trees_[tree].top();
        while (trees_.site_of(index).depth < 0) index = trees_[index].child(trees_.child_with_first_cell(index));
        typename forest<S, N>::extent own{first_cell_, center_of(first_cell_)};
        visit_subtree(index, own.cell, false, visit);
        for (; index != trees_[tree].top(); index = trees_.site_of(index).parent) {
            const node_index parent = trees_.site_of(index).parent;
            own = own.doubled(index % node::child_count);
            for (std::uint32_t i = 0; i < node::child_count; ++i) {
                if (trees_[parent].child(i) != index)
                    visit_subtree(trees_[parent].child(i), node{own.middle}.child_cell(own.cell, i), false, visit);
            }
            visit(parent, {own.cell, own.middle, false});
        }
    }

    /// It recurses no deeper than a tree can be.
    void visit_subtree(node_index index, const aabb<S, N>& cell, bool is_lost, cell_visitor visit) const {
        const new_cell own{cell, center_of(cell), is_lost};
        visit(index, own);
        for (std::uint32_t i = 0; !trees_[index].is_leaf() && i < node::child_count; ++i)
            visit_subtree(trees_[index].child(i), node{own.middle}.child_cell(cell, i), is_lost || !own.can_halve(),
                          visit);
    }

    /// From the back, since the last entity fills each hole.
    void empty_overflow(tree_index tree) const {
        const node_index overflow = trees_[tree].overflow;
        for (std::uint32_t i = trees_[overflow].count(); i-- != 0;) {
            const stored_entity<S, N> stray = trees_.store().at(trees_[overflow].slot(i));
            trees_.move(stray.index, stray.shape, entities_);
        }
        if (trees_[overflow].count() != 0) return;
        trees_.store_.give_back(trees_[overflow].first, trees_[overflow].capacity());
        trees_.nodes_[overflow].become_leaf(0, 0, 0);
    }

    /// For work that only makes a sound tree faster.
    static void unless_out_of_memory(function_ref<void()> work) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            work();
        } catch (...) {  // NOLINT(bugprone-empty-catch)
        }
#else
        work();
#endif
    }

    forest<S, N>& trees_;
    aabb<S, N> first_cell_;
    entity_table& entities_;
};

template <scalar S, std::size_t N>
errc tree_engine<S, N>::can_shift(const position& origin, const aabb<S, N>& range) const noexcept {
    if (!is_in_range(origin)) return validate_position(origin);
    const auto fits = [&](const aabb<S, N>& box) {
        return holds(range, aabb<S, N>{box.lower - origin, box.upper - origin});
    };
    bool is_in_doubt = false;
    for (const forest<S, N>* const trees : forests()) {
        trees->for_each_root([&](tree_index tree) {
            const tree_root<S, N>& root = (*trees)[tree];
            is_in_doubt = is_in_doubt || (*trees)[root.overflow].count() != 0 || !fits(trees->bounds_of(root.top()));
        });
    }
    for (std::uint32_t entity = 0; is_in_doubt && entity < entities_.slot_count(); ++entity) {
        if (!entities_.is_alive(entity)) continue;
        const bool stays = has_shape(entity) ? holds(range, shape_of(entity).shifted(origin).now().position_bounds())
                                             : fits(body_of(entity).core);
        if (!stays) return errc::out_of_range;
    }
    return errc::ok;
}

template <scalar S, std::size_t N>
void tree_engine<S, N>::shift_origin(const position& origin) {
    // A size that it keeps is the one that the box has, so that changes nothing yet. The second time, it is kept
    // already.
    const auto shifted = [&](std::uint32_t entity, body<S, N> shape) VICINITY_INLINE_LAMBDA {
        const aabb<S, N> old = std::exchange(shape.core, {shape.core.lower - origin, shape.core.upper - origin});
        if (!has_corners(shape.kind)) return shape;
        if (has_shape(entity)) return detail::body_of(shape_of(entity).shifted(origin).now().bounds());
        const position half = sizes_.half_of(entity, old);
        if (half != box_sizes<S, N>::half_of(shape.core)) shape.core = with_size(shape.core, sizes_.keep(entity, old));
        return shape;
    };
    const tree_origin<S, N> next = origin_.shifted(origin);
    const auto shift_of = [&](body_kind of) {
        return forest_shift<S, N>(forest_to_edit(of), next.first_cell(), entities_);
    };
    scratch<std::uint32_t>& strays = batch_.starts;
    strays.clear();
    std::size_t ends[std::size(body_kinds)];
    for (const body_kind each : body_kinds) {
        shift_of(each).find_strays(shifted, strays);
        ends[static_cast<std::size_t>(each)] = strays.size();
    }
    for (std::size_t start = 0; const body_kind each : body_kinds) {
        const std::size_t count = ends[static_cast<std::size_t>(each)] - start;
        shift_of(each).commit(shifted, {strays.data() + start, count});
        shift_of(each).settle(count);
        start += count;
    }
    boxes_.shapes().shift_origin(origin);
    origin_ = next;
    log_.note_all_moved();
}

}  // namespace vicinity::detail::inline VICINITY_ISA
