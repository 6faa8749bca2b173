// How bad data is refused.
#pragma once

#include <vicinity/core/failure.hpp>

namespace vicinity {

/// Why a call was refused. A refused call changes nothing.
enum class errc : std::uint8_t {
    ok,
    not_finite,
    out_of_range,
    stale_handle,
    invalid_shape,
    negative_distance,
    invalid_cell_size,
    invalid_bounds,
    invalid_max_objects,
    invalid_max_depth,
    limit_reached,
    size_mismatch,
    index_in_use,
    unknown_index,
    own_entity,
    not_fixed,
    is_root,
    cycle,
    different_system,
    unsupported_shape,
    invalid_name,
    not_a_snapshot,
    truncated_snapshot,
    damaged_snapshot,
    newer_snapshot,
    different_class,
    different_scalar,
    different_dimensions,
    different_count,
    invalid_snapshot,
    transposed_matrix,
    needs_points,
    not_a_system,
    no_pose,
};

/// The error as a sentence, for a log.
[[nodiscard]] constexpr const char* describe(errc error) noexcept {
    switch (error) {
        case errc::ok: return "There is no error.";
        case errc::not_finite: return "A number is infinite or NaN.";
        case errc::out_of_range:
            return "A coordinate or distance is beyond 1e18 for float, 1e150 for double, or its integer's range.";
        case errc::stale_handle: return "The handle is null, or what it named has been removed.";
        case errc::invalid_shape: return "The shape is inverted, has a negative size, or is otherwise malformed.";
        case errc::negative_distance: return "A radius, margin or reach is negative.";
        case errc::invalid_cell_size: return "cell_size must be positive, finite and in range.";
        case errc::invalid_bounds: return "The bounds must be finite, in range, and wider than zero on each axis.";
        case errc::invalid_max_objects: return "max_objects must be at least 1.";
        case errc::invalid_max_depth: return "max_depth must be from 0 to 128.";
        case errc::limit_reached:
            return "A structure holds at most 100,000,000 items of a kind, and no more than fit the address space.";
        case errc::size_mismatch: return "There is not one element for each item.";
        case errc::index_in_use: return "The grid already has a body with this index.";
        case errc::unknown_index: return "The grid has no body with this index.";
        case errc::own_entity: return "A perceiver never sees its own entity.";
        case errc::not_fixed: return "The perceiver follows an entity, so it cannot be moved by itself.";
        case errc::is_root: return "The root region cannot be removed, reshaped, moved, ranked, named or disabled.";
        case errc::cycle: return "A region cannot go under itself or one of its descendants.";
        case errc::different_system: return "The new parent is in another coordinate system.";
        case errc::unsupported_shape: return "The shape lacks a member function that this call needs.";
        case errc::invalid_name: return "A region's name cannot contain '/' or be longer than 65,535 bytes.";
        case errc::not_a_snapshot: return "There are no bytes, or they are not a Vicinity snapshot.";
        case errc::truncated_snapshot: return "The end of the snapshot is missing.";
        case errc::damaged_snapshot: return "The snapshot's checksum is wrong, or other bytes follow it.";
        case errc::newer_snapshot: return "The snapshot is in a newer format than this release can read.";
        case errc::different_class: return "The snapshot is of another class.";
        case errc::different_scalar: return "The snapshot's coordinates are of another scalar type.";
        case errc::different_dimensions: return "The snapshot has another number of dimensions.";
        case errc::different_count: return "More or fewer things were saved together than are being loaded.";
        case errc::invalid_snapshot:
            return "The snapshot is whole, but has other types of value or shape, or a state that cannot be.";
        case errc::transposed_matrix:
            return "The matrix is the transpose of a camera's. Give frustum its matrix_order.";
        case errc::needs_points:
            return "Pairs by a radius for each index need a grid of points, with no spheres or boxes.";
        case errc::not_a_system: return "Only a coordinate system has a pose.";
        case errc::no_pose: return "A coordinate system on the way between the two has no pose.";
    }
    return "The error code is unknown.";
}

namespace detail::inline VICINITY_ISA {
template <class T>
inline constexpr bool is_handle = false;
}  // namespace detail::inline VICINITY_ISA

/// A value or an error, shaped like `std::expected`. It may be ignored.
template <class T>
    requires std::is_void_v<T> || std::copy_constructible<T>
class result {
public:
    /// A success or a refusal.
    VICINITY_PER_ISA constexpr result(T value) : value_(std::move(value)) {}
    VICINITY_PER_ISA constexpr result(errc error) : error_(error) {}

    [[nodiscard]] constexpr bool has_value() const noexcept { return static_cast<bool>(value_); }
    constexpr explicit operator bool() const noexcept { return has_value(); }

    /// `errc::ok` if there is a value.
    [[nodiscard]] constexpr errc error() const noexcept { return error_; }

    /// On an error this is misuse, in every build, and the message names the error.
    [[nodiscard]] VICINITY_PER_ISA T value() const {
        insist_on_value();
        return *value_;
    }

    /// The fallback on an error.
    [[nodiscard]] VICINITY_PER_ISA constexpr T value_or(T fallback) const { return value_.value_or(fallback); }

    /// As `value()`, but with the checks off a handle is null on an error. Any other default could pass for an answer.
    VICINITY_PER_ISA T operator*() const {
        if constexpr (detail::is_handle<T> && !VICINITY_CHECKS) {
            return value_or(T{});
        } else {
            return value();
        }
    }

    /// On an error this is misuse, as `value()` is.
    VICINITY_PER_ISA const T* operator->() const {
        insist_on_value();
        return &*value_;
    }

private:
    VICINITY_PER_ISA void insist_on_value() const {
        if (has_value()) return;
        detail::fail(error_ == errc::ok ? "A result that was made from errc::ok has no value." : describe(error_));
    }

    std::optional<T> value_;
    errc error_ = errc::ok;
};

/// Success or an error, from a call that has nothing to return.
template <>
class result<void> {
public:
    /// A success, unless it is given an error.
    constexpr result() noexcept = default;
    VICINITY_INLINE constexpr result(errc error) noexcept : error_(error) {}

    [[nodiscard]] constexpr bool has_value() const noexcept { return error_ == errc::ok; }
    VICINITY_INLINE constexpr explicit operator bool() const noexcept { return error_ == errc::ok; }
    [[nodiscard]] constexpr errc error() const noexcept { return error_; }

    /// Insists on success: an error is misuse, in every build.
    VICINITY_PER_ISA void value() const {
        if (!has_value()) detail::fail(describe(error_));
    }

private:
    errc error_ = errc::ok;
};

/// Whether it has this error.
template <class T>
constexpr bool operator==(const result<T>& outcome, errc error) noexcept {
    return outcome.error() == error;
}

/// False on an error.
template <std::equality_comparable T>
VICINITY_PER_ISA bool operator==(const result<T>& outcome, const std::type_identity_t<T>& value) {
    return outcome.has_value() && outcome.value() == value;
}

/// The outcome of a call that takes many items, skips the bad ones and serves the rest.
struct batch_report {
    std::size_t accepted = 0;       ///< How many were served.
    std::size_t skipped = 0;        ///< How many were bad.
    std::size_t first_skipped = 0;  ///< Its index in the input, if any was skipped.
    errc error = errc::ok;          ///< Why that one was.

    constexpr explicit operator bool() const noexcept { return error == errc::ok; }
};

namespace detail::inline VICINITY_ISA {

constexpr void note_skipped(batch_report& report, std::size_t index, errc error) noexcept {
    if (report.skipped++ != 0) return;
    report.first_skipped = index;
    report.error = error;
}

/// Runs a step that returns an `errc`, or nothing if it cannot be refused.
template <class Step>
errc outcome_of(const Step& step) {
    if constexpr (std::is_void_v<decltype(step())>) {
        step();
        return errc::ok;
    } else {
        return step();
    }
}

/// The first of several verdicts that is an error.
constexpr errc first_error(std::initializer_list<errc> verdicts) noexcept {
    for (const errc verdict : verdicts) {
        if (verdict != errc::ok) return verdict;
    }
    return errc::ok;
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
