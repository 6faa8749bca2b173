// The exact part of a cast, which is the same in every structure.
#pragma once

#include <vicinity/geometry/algorithms/sweep.hpp>
#include <vicinity/geometry/body.hpp>
#include <vicinity/join/cast_results.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
VICINITY_INLINE std::optional<S> first_touch(const sweep<S, N>& path, const body<S, N>& target) {
    return has_radius(target.kind) ? path.first_touch(target.core.lower, target.radius) : path.first_touch(target.core);
}

/// The best of the hits that a path is offered.
template <scalar S>
class best_hit {
public:
    VICINITY_INLINE best_hit(cast_goal goal, hit_test<S> confirm) noexcept : confirm_(confirm), goal_(goal) {}

    [[nodiscard]] VICINITY_INLINE const found_entity<S>& found() const noexcept { return found_; }

    [[nodiscard]] VICINITY_INLINE S to_body() const noexcept { return to_body_; }

    /// Goes on from a hit that an earlier one of these had found.
    VICINITY_INLINE void resume(const found_entity<S>& found, S to_body) noexcept {
        found_ = found;
        to_body_ = to_body;
        limit_ = found.distance;
    }

    /// A body that is met beyond this cannot win.
    [[nodiscard]] VICINITY_INLINE const S& limit() const noexcept { return limit_; }

    /// Of equally near hits, the one whose body is met first wins, and then the lower index. Returns whether to go on.
    VICINITY_NOINLINE bool offer(std::uint32_t entity, S to_body, S path_length) {
        if (to_body > limit_) return true;
        const S distance = confirm_ ? confirm_(entity, to_body) : to_body;
        if (distance == no_hit<S> || distance > greater(path_length, to_body)) return true;
        const bool wins_a_tie = to_body != to_body_ ? to_body < to_body_ : entity < found_.entity;
        if (found_.entity != none && (distance != found_.distance ? distance > found_.distance : !wins_a_tie))
            return true;
        found_ = {entity, distance};
        to_body_ = to_body;
        limit_ = distance;
        return goal_ == cast_goal::first_hit;
    }

private:
    hit_test<S> confirm_;
    found_entity<S> found_{none, 0};
    S to_body_ = 0;
    S limit_ = unlimited<S>;
    cast_goal goal_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
