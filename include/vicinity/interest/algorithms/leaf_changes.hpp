// Where chunks may have come or gone, so that an update need not survey everyone who watches chunks.
//
// The tree does not say which of its leaves divide or merge, but its leaves of points change only where a point arrives
// or departs. An arrival divides the leaf that it lands in, if that is full, so that leaf is noted beforehand. A
// departure may merge the leaf that it leaves, and the result is the leaf that is in the same place afterward. Where
// there is no leaf, or only an empty one at the top, a whole tree may grow, appear or go, so the whole space is noted.
//
// Boxes and spheres change leaf for reasons of their own, such as another body's size. In a tree that has any, every
// edit but a point's move within its space counts as a change to all chunks.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/interest/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// With nobody to watch chunks, its calls do nothing.
template <scalar S, std::size_t N>
class leaf_observer {
public:
    leaf_observer(interest_store<S, N>& store, const tree_engine<S, N>& tree) noexcept
        : entities_(store.entities), tree_(tree), has_watchers_(store.perceivers.chunk_watchers != 0) {}

    /// For any edit but a point's move within its space.
    void before_edit(bool is_of_points) noexcept {
        if (is_needed() && (!is_of_points || !tree_.has_only_points())) entities_.is_all_reshaped = true;
    }

    void before_arrival(space_id space, const vec<S, N>& position) noexcept {
        for_each_leaf_at(space, position, [&](const leaf_summary<S, N>& leaf) {
            if (leaf.entities.size() >= entities_.max_objects) note({leaf.cell, space});
        });
    }

    void before_many_arrivals(space_id space) noexcept { note({everywhere<S, N>, space}); }

    /// Calls `edit()`, which takes an entity from where it is in `space`, and returns what that does.
    template <class Edit>
    auto around_departure(std::uint32_t entity, space_id space, const Edit& edit) {
        const std::optional<aabb<S, N>> cell = is_needed() ? tree_.cell_of(entity) : std::nullopt;
        const undo_guard afterward([&] {
            if (!cell) return note({everywhere<S, N>, space});
            for_each_leaf_at(space, center_of(*cell), [&](const leaf_summary<S, N>& leaf) {
                if (leaf.cell != *cell) note({leaf.cell, space});
            });
        });
        return edit();
    }

    /// The same for a point's move within its space.
    template <class Edit>
    auto around_move(std::uint32_t entity, const vec<S, N>& to, const Edit& edit) {
        if (!is_needed() || holds(tree_.cell_of(entity).value_or(nowhere<S, N>), to)) return edit();
        before_arrival(entities_.traits[entity].space, to);
        return around_departure(entity, entities_.traits[entity].space, edit);
    }

private:
    [[nodiscard]] bool is_needed() const noexcept { return has_watchers_ && !entities_.is_all_reshaped; }

    void note(const reshaped_area<S, N>& area) noexcept {
        if (!is_needed()) return;
        entities_.is_all_reshaped = entities_.reshaped.size() == entities_.reshaped.capacity();
        if (!entities_.is_all_reshaped) entities_.reshaped.push_back(area);
    }

    /// A position on a border is in several.
    VICINITY_NOINLINE void for_each_leaf_at(space_id space, const vec<S, N>& position,
                                            function_ref<void(const leaf_summary<S, N>&)> visit) noexcept {
        if (!is_needed() || !is_in_range(position)) return;
        bool is_in_lasting_leaf = false;
        const auto visit_chunk = [&](const leaf_summary<S, N>& leaf) {
            if (!is_point(leaf.kind) || leaf.is_overflow) return true;
            is_in_lasting_leaf = is_in_lasting_leaf || leaf.depth > 0 || !leaf.entities.empty();
            visit(leaf);
            return true;
        };
        run<&tree_engine<S, N>::for_each_leaf>(tree_, hull(position), function_ref<bool(const aabb<S, N>&)>(), space,
                                               visit_chunk);
        if (!is_in_lasting_leaf) note({everywhere<S, N>, space});
    }

    entity_store<S, N>& entities_;
    const tree_engine<S, N>& tree_;
    bool has_watchers_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
