// The definition of who may see what. The quick paths of an update only ever agree with it.
//
// They go by centers, and count on it that an entity in view is no farther than its center. The center of a slanted
// wall may be rounded to beside it, so for a capsule, an oriented box or a triangle that is part of the definition. One
// that is not in view goes by its shape alone.
#pragma once

#include <vicinity/interest/engine.hpp>
#include <vicinity/simd/square_root.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

constexpr bool is_seen(visibility verdict) noexcept {
    return verdict == visibility::in_range || verdict == visibility::pinned;
}

/// The sum of two distances, which cannot overflow.
template <scalar S>
S total_distance(S a, S b) noexcept {
    return lesser(a, farthest<S>) + lesser(b, farthest<S>);
}

/// The world as one live perceiver sees it now.
template <scalar S, std::size_t N>
struct viewpoint {
    viewpoint(const interest_store<S, N>& all, const tree_engine<S, N>& in, perceiver_index own) noexcept
        : store(all), tree(in), index(own), eye(all.perceivers[own]), core(all.core_of(eye)), space(all.space_of(eye)) {
        VICINITY_ASSERT(all.perceivers.records.is_alive(own));
    }

    [[nodiscard]] slice<const std::uint32_t> view() const noexcept { return store.views[eye.view]; }
    [[nodiscard]] bool is_pinned(std::uint32_t entity) const noexcept {
        return store.pins.has_any(index) && store.pins.reasons(index, entity) != 0;
    }

    [[nodiscard]] bool may_see_by_reach() const noexcept {
        return (store.entities.reaches.layers() & eye.options.layers) != 0;
    }

    /// The verdict before the rule, the cap and the budget. An entity that has been removed is masked.
    [[nodiscard]] visibility judge(std::uint32_t entity, bool is_in_view) const noexcept {
        const entity_traits<S>& traits = store.entities.traits[entity];
        if (entity == eye.entity) return visibility::own_entity;
        if ((traits.layers & eye.options.layers) == 0) return visibility::masked;
        if (is_pinned(entity)) return visibility::pinned;
        if (traits.space != space) return visibility::out_of_range;

        const S margin = is_in_view ? eye.options.margin : 0;
        const S limit = total_distance(greater(eye.options.radius, traits.reach), margin);
        const bool is_close = is_point(traits.kind)
                                  ? distance_squared(core, store.entities.centers[entity]) <= radius_squared(limit)
                                  : is_body_within(entity, limit, is_in_view);
        if (is_close) return visibility::in_range;
        const std::optional<aabb<S, N>> cell = eye.sees_whole_chunks() ? tree.cell_of(entity) : std::nullopt;
        return cell && distance_squared(core, *cell) <= radius_squared(total_distance(eye.options.radius, margin))
                   ? visibility::in_range
                   : visibility::out_of_range;
    }

    /// The same with the rule.
    [[nodiscard]] visibility judge(std::uint32_t entity, bool is_in_view, rule_ref rule) const {
        const visibility verdict = judge(entity, is_in_view);
        std::uint32_t hidden = 0;
        return is_seen(verdict) && rule && rule(index, &entity, 1, &hidden) != 0 ? visibility::ruled_out : verdict;
    }

    /// To the entity's nearest point. What is pinned in another space is farther than all else.
    [[nodiscard]] VICINITY_INLINE S distance_squared_to(std::uint32_t entity) const noexcept {
        const entity_traits<S>& traits = store.entities.traits[entity];
        if (traits.space != space) return unlimited<S>;
        return is_point(traits.kind) ? distance_squared(core, store.entities.centers[entity])
                                     : distance_squared_to_body(entity);
    }

    /// Under a cap, an entity in view counts as a margin nearer, and wins a tie.
    [[nodiscard]] view_rank<S> rank_in_view(std::uint32_t entity) const noexcept {
        S squared = distance_squared_to(entity);
        if (tree.has_shape(entity)) squared = lesser(squared, distance_squared(core, store.entities.centers[entity]));
        return {store.entities.priorities[entity], entity, square_root(squared) - eye.options.margin, squared};
    }

    [[nodiscard]] view_rank<S> rank_under_cap(std::uint32_t newcomer, S squared) const noexcept {
        return {store.entities.priorities[newcomer], newcomer | view_rank<S>::newcomer_bit, square_root(squared),
                squared};
    }

    [[nodiscard]] view_rank<S> rank_under_budget(std::uint32_t entity, S squared) const noexcept {
        const int priority = eye.options.budget_by_priority ? store.entities.priorities[entity] : 0;
        return {priority, entity | view_rank<S>::newcomer_bit, squared, squared};
    }

    /// What has happened to the perceiver. It shares in its entity's moves, and in changes to the rule's answers for
    /// it.
    [[nodiscard]] change_bits changes() const noexcept {
        const change_bits own = store.perceivers.changes[index];
        if (eye.entity == none) return own;
        return own | (store.entities.changes[eye.entity] & (was_moved | was_transferred | was_filtered));
    }

    /// Calls `visit(leaf)` for the chunks within `radius`.
    bool for_each_leaf_within(S radius, function_ref<bool(const leaf_summary<S, N>&)> visit) const {
        const auto is_within = [&](const aabb<S, N>& cell) {
            return distance_squared(core, cell) <= radius_squared(radius);
        };
        const auto visit_chunk = [&](const leaf_summary<S, N>& leaf) { return leaf.is_overflow || visit(leaf); };
        return run<&tree_engine<S, N>::for_each_leaf>(tree, inflated(core, padded(radius)), is_within, space,
                                                      visit_chunk);
    }

    const interest_store<S, N>& store;
    const tree_engine<S, N>& tree;
    perceiver_index index;
    const perceiver_record<S, N>& eye;
    aabb<S, N> core;
    space_id space;

private:
    [[nodiscard]] VICINITY_NOINLINE S distance_squared_to_body(std::uint32_t entity) const noexcept {
        return tree.has_shape(entity) ? run<&tree_engine<S, N>::distance_squared>(tree, entity, body_of(core))
                                      : distance_squared(body_of(core), tree.body_of(entity));
    }

    [[nodiscard]] bool is_body_within(std::uint32_t entity, S limit, bool is_in_view) const noexcept {
        const bool is_body_close = are_within(body_of(core), tree.body_of(entity), limit);
        if (!is_body_close || !tree.has_shape(entity)) return is_body_close;
        return (is_in_view && distance_squared(core, store.entities.centers[entity]) <= radius_squared(limit)) ||
               is_shape_within(entity, limit);
    }

    [[nodiscard]] VICINITY_NOINLINE bool is_shape_within(std::uint32_t entity, S limit) const noexcept {
        return are_within(proxy_of(core, S{0}), tree.primitive_of(entity).proxy(), limit);
    }
};

template <scalar S, std::size_t N>
visibility interest_engine<S, N>::explain(const tree& in, rule_ref rule, perceiver_index index,
                                          std::uint32_t entity) const {
    const viewpoint<S, N> from(store_, in, index);
    const perceiver_options<S>& options = from.eye.options;
    const bool is_in_view = store_.views.has(from.eye.view, entity);
    const visibility verdict = from.judge(entity, is_in_view, rule);
    if (is_seen(verdict) == is_in_view) return verdict;

    const bool has_changed = ((from.changes() | store_.entities.changes[entity]) & ~is_listed) != 0;
    if (is_in_view || has_changed || verdict == visibility::pinned) return visibility::pending;
    if (options.cap == 0) return visibility::capped;
    if (options.budget == 0) return visibility::over_budget;
    if (!from.eye.backlog.exists) return from.eye.view.size >= options.cap ? visibility::capped : visibility::pending;
    const std::optional<view_rank<S>>& last = from.eye.backlog.last_within_cap;
    return last && *last < from.rank_under_cap(entity, from.distance_squared_to(entity)) ? visibility::capped
                                                                                         : visibility::over_budget;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
