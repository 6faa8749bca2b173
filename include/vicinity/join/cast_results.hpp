// What the casts of any structure take and give.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/core/slice.hpp>
#include <vicinity/geometry/shapes/paths.hpp>

namespace vicinity {

/// What one cast gives: it converts to its answer, a `bool` or a `flow`. A bad path hits nothing, and `error()` tells
/// that from a miss.
template <class Answer>
class cast_result {
public:
    /// An answer, and what was wrong with the path.
    constexpr cast_result(Answer answer = {}, errc error = errc::ok) noexcept : answer_(answer), error_(error) {}

    /// The answer.
    constexpr operator Answer() const noexcept { return answer_; }

    /// `errc::ok` unless the path was bad.
    [[nodiscard]] constexpr errc error() const noexcept { return error_; }

private:
    Answer answer_;
    errc error_;
};

/// The same for a first hit. It is the `std::optional`, and is empty for a miss or a bad path.
template <class Hit>
class cast_result<std::optional<Hit>> : public std::optional<Hit> {
public:
    using std::optional<Hit>::optional;

    /// An answer, and what was wrong with the path.
    constexpr cast_result(const std::optional<Hit>& hit, errc error = errc::ok) noexcept
        : std::optional<Hit>(hit), error_(error) {}

    /// On a miss it is misuse.
    VICINITY_INLINE const Hit* operator->() const {
        detail::insist(this->has_value(), "The cast missed, so there is no hit to read.");
        return &**this;
    }
    VICINITY_INLINE Hit* operator->() { return const_cast<Hit*>(std::as_const(*this).operator->()); }

    /// `errc::ok` unless the path was bad.
    [[nodiscard]] constexpr errc error() const noexcept { return error_; }

private:
    errc error_ = errc::ok;
};

/// What a batch of casts gives. Bad paths are skipped and reported. If the sink ends the batch, the counts are of the
/// paths up to there.
struct cast_report : batch_report {
    flow ending = flow::proceed;  ///< `stop` if the sink said so.

    /// `ending`, as other searches return it.
    constexpr operator flow() const noexcept { return ending; }
};

/// Gives a ray, a segment or a swept sphere for each element of a range.
template <class PathOf, class Range, class Point>
concept path_projection =
    std::invocable<PathOf&, detail::element_of<Range>> &&
    cast_path<std::remove_cvref_t<std::invoke_result_t<PathOf&, detail::element_of<Range>>>, Point>;

/// Takes `(entry, distance to its body)`. It returns the true distance or nothing, or just whether it is a hit.
template <class Test, class Entry, class Scalar>
concept exact_test =
    std::convertible_to<std::invoke_result_t<Test&, const Entry&, const Scalar&>, std::optional<Scalar>>;

/// The same for a batch of casts. It takes the path's index first.
template <class Test, class Entry, class Scalar>
concept batch_test = std::convertible_to<std::invoke_result_t<Test&, const std::size_t&, const Entry&, const Scalar&>,
                                         std::optional<Scalar>>;

/// A sink for `(entry, distance)`, or a visitor that returns the distance at which the cast is now to end.
template <class Sink, class Entry, class Scalar>
concept cast_sink = sink<Sink, Entry, Scalar> || scalar<std::invoke_result_t<Sink&, const Entry&, const Scalar&>>;

namespace detail::inline VICINITY_ISA {

template <scalar S>
inline constexpr S no_hit = unlimited<S>;

/// The user's exact test of a cast: the true distance, or `no_hit`.
template <scalar S>
using hit_test = function_ref<S(std::uint32_t entity, S distance)>;

enum class cast_goal : std::uint8_t { first_hit, any_hit };

/// An entity at some distance. `entity` is `none` for a miss.
template <scalar S>
struct found_entity {
    std::uint32_t entity;
    S distance;
};

/// A path of a batch that hit something, or that is bad.
template <scalar S>
struct path_hit {
    std::size_t path;
    found_entity<S> found;
    errc error;
};

template <scalar S, std::size_t N>
struct cast_batch_request {
    std::size_t count;
    function_ref<void(std::size_t first, slice<plain_path<S, N>> paths)> read_paths;  // Tasks call it.
    function_ref<S(std::size_t path, std::uint32_t entity, S distance)> confirm;      // And this, if any.
    cast_goal goal;
};

/// Whether a distance is less than that to a body by more than rounding can explain. The user's arithmetic is unknown,
/// and a grazing hit loses half of its digits, so this is generous.
template <scalar S, std::size_t N>
VICINITY_COLD bool falls_short(S distance, S to_body, const aabb<S, N>& body) noexcept {
    return to_body - distance > to_body / 64 + product(largest_magnitude(body), 32 * epsilon<S>);
}

/// The distance that stands after the user's exact test, or `no_hit`. The test gives the true distance, or nothing, or
/// just whether the body's own stands. `bounds_of_body()` is called only to check a doubtful answer.
template <class Answer, scalar S, class Bounds>
VICINITY_INLINE S confirmed_distance(const Answer& answer, S to_body, [[maybe_unused]] const Bounds& bounds_of_body) {
    if constexpr (std::same_as<Answer, bool> || std::same_as<Answer, cast_result<bool>>) {
        return answer ? to_body : no_hit<S>;
    } else {
        const S distance = std::optional<S>(answer).value_or(no_hit<S>);
        if (!is_finite(distance)) return no_hit<S>;
        if (distance >= to_body) return distance;
        if constexpr (VICINITY_CHECKS) {
            insist(!falls_short(distance, to_body, bounds_of_body()),
                   "An exact test returned less than the distance to the body. Return the distance along the path, "
                   "not a fraction of it, and std::nullopt for a miss.");
        }
        // A cast passes over the bodies beyond its best hit, so a nearer answer would win only in some layouts.
        return to_body;
    }
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
