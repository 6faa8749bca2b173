// Lets a body that moves slowly go many updates without a search, as a Verlet list or a fat bounding box does.
//
// An entity's *anchor* is about where it last searched, and its *slack* is how far it may move from there on each axis.
// The tracker watches every pair that could come into contact while both stay within their slack. So until one leaves
// it, testing the watched pairs is enough. An entity without an anchor has no slack. None of this changes an answer.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/geometry/body.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct anchor {
    body<S, N> now;   // A copy of the tree's, which takes several dependent loads to reach.
    aabb<S, N> core;  // Where the body's core was.
    S slack;
    std::uint32_t era;  // It counts only in the table's present era.

    /// How far from here a body's faces are. A sphere that changes its radius is beyond any slack.
    [[nodiscard]] VICINITY_INLINE S drift_to(const body<S, N>& shape) const noexcept {
        const S drift =
            greater(largest_magnitude(shape.core.lower - core.lower), largest_magnitude(shape.core.upper - core.upper));
        return shape.radius == now.radius ? drift : unlimited<S>;
    }

    /// Covers wherever the body can be within its slack and `more`. Rounding is monotonic, so `are_within` holds for
    /// this if it holds for any of those.
    [[nodiscard]] VICINITY_INLINE body<S, N> grown_by_slack_and(S more) const noexcept {
        if (slack + more == 0) return now;
        return {body<S, N>::rounded_outward(inflated(core, padded(slack + more))), now.radius, body_kind::box};
    }

    /// Whether two bodies could come within a distance without a search by either.
    [[nodiscard]] VICINITY_INLINE bool may_meet(const anchor& other, S distance) const noexcept {
        return are_within(grown_by_slack_and(other.slack), {other.core, other.now.radius, other.now.kind}, distance);
    }
};

template <scalar S, std::size_t N>
class anchor_table {
public:
    explicit anchor_table(memory* resource) noexcept : anchors_(resource) {}
    static void parts(auto list) { list(&anchor_table::anchors_); }

    /// Makes room for the entities whose indices are below `count`.
    void provide_for(std::size_t count) { anchors_.extend(count, {}); }
    [[nodiscard]] std::size_t extent() const noexcept { return anchors_.size(); }

    [[nodiscard]] VICINITY_INLINE bool has(std::uint32_t entity) const noexcept { return anchors_[entity].era == era_; }
    [[nodiscard]] VICINITY_INLINE const anchor<S, N>& operator[](std::uint32_t entity) const noexcept {
        VICINITY_ASSERT(has(entity));
        return anchors_[entity];
    }

    /// No anchor has more slack than this.
    [[nodiscard]] S widest_slack() const noexcept { return widest_slack_; }

    VICINITY_INLINE void prefetch(std::uint32_t entity) const noexcept {
        VICINITY_PREFETCH(&anchors_[entity]);
        if constexpr (sizeof(anchor<S, N>) != cache_line) VICINITY_PREFETCH(&anchors_[entity].era);
    }

    /// Anchors a body where it is, with no slack.
    VICINITY_INLINE void fix(std::uint32_t entity, const body<S, N>& shape) noexcept {
        anchors_[entity] = {shape, shape.core, 0, era_};
    }

    /// Returns whether the body is still within its slack. If not, it has a new anchor, from which it must search.
    VICINITY_INLINE bool move(std::uint32_t entity, const body<S, N>& to, S new_slack) noexcept {
        anchor<S, N>& own = anchors_[entity];
        if (own.era == era_ && own.drift_to(to) <= own.slack) {
            own.now = to;
            return true;
        }
        replace(entity, to, new_slack);
        return false;
    }

    /// Less slack needs no more pairs to be watched, so anchors may be dropped at any time.
    void drop(std::uint32_t entity) noexcept {
        if (entity < anchors_.size()) anchors_[entity].era = 0;
    }
    void drop_all() noexcept {
        widest_slack_ = 0;
        if (++era_ != 0) return;
        for (anchor<S, N>& each : anchors_) each.era = 0;
        era_ = 1;
    }

private:
    /// A body that would leave its slack in fewer steps than this gets none.
    static constexpr S fewest_steps_in_slack = 2;

    // Bodies tend to keep their course, so an anchor is put ahead of one: by so many steps, or by most of the slack.
    static constexpr S most_steps_ahead = 16;
    static constexpr S most_slack_ahead = S{0.8F};

    VICINITY_INLINE void replace(std::uint32_t entity, const body<S, N>& to, S slack) noexcept {
        const bool is_same_body = has(entity) && anchors_[entity].now.radius == to.radius;
        const vec<S, N> step = to.core.lower - anchors_[entity].now.core.lower;
        const S stride = largest_magnitude(step);
        fix(entity, to);
        if (!is_same_body || fewest_steps_in_slack * stride >= slack) return;

        const S most_ahead = most_slack_ahead * slack;
        const vec<S, N> lead =
            step * (most_steps_ahead * stride <= most_ahead ? most_steps_ahead : most_ahead / stride);
        const anchor<S, N> ahead{to, {to.core.lower + lead, to.core.upper + lead}, slack, era_};
        if (ahead.drift_to(to) > slack) return;  // The coordinates are too coarse for it.
        anchors_[entity] = ahead;
        widest_slack_ = greater(widest_slack_, slack);
    }

    buffer<anchor<S, N>> anchors_;
    S widest_slack_ = 0;
    std::uint32_t era_ = 1;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
