// Where each body last searched, and how far it may move from there. algorithms/follow.hpp explains both. None of this
// changes an answer.
#pragma once

#include <vicinity/simd/square_root.hpp>
#include <vicinity/tree/box_index.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How far any face of one box is from that of another.
template <scalar S, std::size_t N>
VICINITY_INLINE S drift_between(const aabb<S, N>& a, const aabb<S, N>& b) noexcept {
    return greater(largest_magnitude(b.lower - a.lower), largest_magnitude(b.upper - a.upper));
}

template <scalar S, std::size_t N>
struct anchor {
    body<S, N> now;   // A copy of the tree's, which takes several dependent loads to reach.
    aabb<S, N> core;  // Where the body's core was, or was heading.
    S slack;
    std::uint16_t era;         // It counts only in the table's present era.
    bool must_search = false;  // At its next change, even if its bounds stay as they are.

    /// A sphere that changes its radius is beyond any slack.
    [[nodiscard]] VICINITY_INLINE bool allows(const body<S, N>& shape) const noexcept {
        return shape.radius == now.radius && drift_between(core, shape.core) <= slack;
    }

    /// Covers wherever the body can be within its slack and `more`. Rounding is monotonic, so `are_within` holds for
    /// this if it holds for any of those.
    [[nodiscard]] VICINITY_INLINE body<S, N> grown_by_slack_and(S more) const noexcept {
        if (slack + more == 0) return now;
        return {body<S, N>::rounded_outward(inflated(core, padded(slack + more))), now.radius, body_kind::box};
    }

    /// A box around all that can come within `distance` of the body while that stays within its slack.
    [[nodiscard]] aabb<S, N> fat_bounds(S distance) const noexcept {
        return body<S, N>::rounded_outward(inflated(core, padded(slack + now.radius + distance)));
    }

    /// Whether two bodies could come within a distance without a search by either. A difference is rounded in
    /// proportion to itself, so the gaps here are no wider than `are_within` can find them.
    [[nodiscard]] VICINITY_INLINE bool may_meet(const anchor& other, S distance) const noexcept {
        const S both_slacks = padded(slack + other.slack);
        const vec<S, N> gaps = per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
            const S gap = greater(core.lower[a] - other.core.upper[a], other.core.lower[a] - core.upper[a]);
            return greater(product(gap, 1 - 4 * epsilon<S>) - both_slacks, S{0});
        });
        return length_squared(gaps) <= reach_squared(now.radius, other.now.radius, distance, farthest<S>);
    }
};

/// By entity. One without an anchor has no slack. An anchor is *wide* if it is in the index of fat bounds.
template <scalar S, std::size_t N>
class anchor_table {
public:
    explicit anchor_table(memory* resource) noexcept
        : anchors_(resource), wide_({filled<N>(S{-1'024}), filled<N>(S{1'024})}, resource) {}
    static void parts(auto list) { list(&anchor_table::anchors_, &anchor_table::wide_); }

    /// Makes room for the entities whose indices are below `count`.
    void provide_for(std::size_t count) { anchors_.extend(count, {}); }
    [[nodiscard]] std::size_t extent() const noexcept { return anchors_.size(); }

    [[nodiscard]] bool has(std::uint32_t entity) const noexcept { return anchors_[entity].era == era_; }
    [[nodiscard]] const anchor<S, N>& operator[](std::uint32_t entity) const noexcept {
        VICINITY_ASSERT(has(entity));
        return anchors_[entity];
    }

    [[nodiscard]] const box_index<S, N>& wide() const noexcept { return wide_; }

    /// No anchor that is not wide has more slack than this.
    [[nodiscard]] S usual_slack() const noexcept { return usual_slack_; }

    VICINITY_INLINE void prefetch(std::uint32_t entity) const noexcept {
        VICINITY_PREFETCH(&anchors_[entity]);
        if constexpr (sizeof(anchor<S, N>) != cache_line) VICINITY_PREFETCH(&anchors_[entity].era);
    }

    /// Anchors a body where it is, with no slack.
    void fix(std::uint32_t entity, const body<S, N>& shape, bool must_search) noexcept {
        anchors_[entity] = {shape, shape.core, 0, era_, must_search};
    }

    /// Follows a body that is still within its slack, and returns whether it is.
    VICINITY_INLINE bool try_to_move(std::uint32_t entity, const body<S, N>& to) noexcept {
        anchor<S, N>& own = anchors_[entity];
        if (own.era != era_ || own.must_search || !own.allows(to)) return false;
        own.now = to;
        return true;
    }

    /// A new anchor for a body that meets others at `distance`. It must search from there.
    void replace(std::uint32_t entity, const body<S, N>& to, S distance, const entity_options& where) {
        anchor<S, N>& own = anchors_[entity];
        const bool is_same_body = has(entity) && own.now.radius == to.radius;
        const vec<S, N> step = to.core.lower - own.now.core.lower;
        fix(entity, to, false);
        if (is_same_body) give_slack(own, step, distance);
        if (own.slack > slack_limit_) return wide_.place(entity, own.fat_bounds(0), where);
        wide_.erase(entity);
        usual_slack_ = greater(usual_slack_, own.slack);
    }

    /// From now on, anchors with more slack than this are wide. `where_is(entity)` gives its layers and space.
    void limit_usual_slack(S limit, function_ref<entity_options(std::uint32_t)> where_is) {
        S usual = 0;
        for (std::uint32_t entity = 0; entity < anchors_.size(); ++entity) {
            if (!has(entity) || wide_.contains(entity)) continue;
            if (anchors_[entity].slack > limit) {
                wide_.place(entity, anchors_[entity].fat_bounds(0), where_is(entity));
            } else {
                usual = greater(usual, anchors_[entity].slack);
            }
        }
        slack_limit_ = limit;
        usual_slack_ = usual;
    }

    /// Less slack needs no more pairs to be watched, so anchors may be dropped at any time.
    void drop(std::uint32_t entity) noexcept {
        if (entity < anchors_.size()) anchors_[entity].era = 0;
        wide_.erase(entity);
    }

    void drop_all() noexcept {
        wide_.clear();
        usual_slack_ = 0;
        slack_limit_ = unlimited<S>;
        if (++era_ != 0) return;
        for (anchor<S, N>& each : anchors_) each.era = 0;
        era_ = 1;
    }

private:
    /// With a slack s, a body searches once in s / stride updates, and among others of its own size it watches about
    /// s / size more pairs. The sum of the two costs is least where s goes with the root of stride times size. Among
    /// smaller ones it watches more, so it takes no more steps' worth than makes searches a small part of the cost.
    static void give_slack(anchor<S, N>& own, const vec<S, N>& step, S distance) noexcept {
        constexpr S cost_ratio = 3;  // As measured.
        constexpr S fewest_steps = 2;
        constexpr S most_steps = 8;
        const S stride = largest_magnitude(step);
        const S size = lesser(own.now.longest_side() + 2 * distance, coordinate_limit<S>);
        const S slack = lesser(square_root(cost_ratio * stride * size), most_steps * stride);
        if (slack <= fewest_steps * stride) return;

        // Bodies tend to keep their course, so the anchor is put ahead, by most of the slack.
        const vec<S, N> lead = step * (S{0.85F} * slack / stride);
        const aabb<S, N> ahead{own.core.lower + lead, own.core.upper + lead};
        if (drift_between(ahead, own.core) > slack) return;  // The coordinates are too coarse for it.
        own.core = ahead;
        own.slack = slack;
    }

    buffer<anchor<S, N>> anchors_;
    box_index<S, N> wide_;
    S usual_slack_ = 0;
    S slack_limit_ = unlimited<S>;
    std::uint16_t era_ = 1;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
