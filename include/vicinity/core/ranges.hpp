// The little of <ranges> and <functional> that the library needs, without their compile time.
#pragma once

#include <vicinity/core/result.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

template <class Range>
concept has_random_access = requires(Range& range) {
    std::size(range);
    std::begin(range)[std::ptrdiff_t{0}];
};

// Game engines' arrays have iterators only for `for` loops. These are the spellings of Unreal, and of Godot.
template <class Range>
concept has_get_data_and_num = requires(Range& range) {
    requires std::is_pointer_v<decltype(range.GetData())>;
    range.Num();
};

template <class Range>
concept has_ptr_and_size = requires(Range& range) {
    requires std::is_pointer_v<decltype(range.ptr())>;
    range.size();
};

template <class Range>
concept has_data_and_size = requires(Range& range) {
    requires std::is_pointer_v<decltype(range.data())>;
    range.size();
};

template <class Range>
concept has_pointer_and_count = has_get_data_and_num<Range> || has_ptr_and_size<Range> || has_data_and_size<Range>;

}  // namespace detail::inline VICINITY_ISA

/// A sized random-access range: a vector, an array, a span, a deque or a view. Or a container with a pointer and a
/// count: `GetData()` and `Num()`, `ptr()` and `size()`, or `data()` and `size()`.
template <class Range>
concept indexable_range = detail::has_random_access<Range> || detail::has_pointer_and_count<Range>;

/// One of those, or any forward range, such as a list or the view of an entity component system. One that has no
/// `size()` is counted by walking it.
template <class Range>
concept walkable_range = indexable_range<Range> || std::forward_iterator<decltype(std::begin(std::declval<Range&>()))>;

namespace detail::inline VICINITY_ISA {

template <has_pointer_and_count Range>
VICINITY_INLINE auto* pointer_in(Range& range) {
    if constexpr (has_get_data_and_num<Range>) {
        return range.GetData();
    } else if constexpr (has_ptr_and_size<Range>) {
        return range.ptr();
    } else {
        return range.data();
    }
}

/// Something that takes `[]`.
template <indexable_range Range>
VICINITY_INLINE auto first_of(Range& range) {
    if constexpr (has_random_access<Range>) {
        return std::begin(range);
    } else {
        return pointer_in(range);
    }
}

template <class Range>
VICINITY_INLINE decltype(auto) element_at(Range& range, std::size_t index) {
    return first_of(range)[static_cast<std::ptrdiff_t>(index)];
}

template <class Range>
std::size_t size_of(Range& range) {
    if constexpr (has_get_data_and_num<Range>) {
        return static_cast<std::size_t>(range.Num());
    } else if constexpr (requires { std::size(range); }) {
        return static_cast<std::size_t>(std::size(range));
    } else {
        std::size_t count = 0;
        for (auto each = std::begin(range); each != std::end(range); ++each) ++count;
        return count;
    }
}

template <indexable_range Range>
auto any_element_in(Range& range) -> decltype(first_of(range)[std::ptrdiff_t{0}]);

template <class Range>
    requires(!indexable_range<Range>)
auto any_element_in(Range& range) -> decltype(*std::begin(range));

template <class Range>
using element_of = decltype(any_element_in(std::declval<Range&>()));

/// An array of `T` that `std::span` does not know.
template <class Range, class T>
concept foreign_array_of =
    has_pointer_and_count<const Range> && !std::convertible_to<const Range&, std::span<const T>> &&
    std::same_as<std::remove_cvref_t<element_of<const Range>>, T>;

template <class T, class Range>
std::span<const T> span_of(const Range& range) {
    return {pointer_in(range), size_of(range)};
}

/// Whether a projection may give this for a `Result` though it does not convert. vec.hpp allows arrays for points.
template <class Given, class Result>
inline constexpr bool stands_for = false;

template <class Given, class Result>
concept readable_as = std::convertible_to<Given, Result> || stands_for<std::remove_cvref_t<Given>, Result>;

struct identity {
    template <class T>
    VICINITY_INLINE constexpr T&& operator()(T&& value) const noexcept {
        return static_cast<T&&>(value);
    }
};

/// `std::invoke`, for one argument.
template <class Projection, class Element>
VICINITY_INLINE decltype(auto) project(Projection& projection, Element&& element) {
    if constexpr (!std::is_member_pointer_v<Projection>) {
        return projection(std::forward<Element>(element));
    } else if constexpr (requires { element.*projection; }) {
        return std::forward<Element>(element).*projection;
    } else if constexpr (requires { (element.*projection)(); }) {
        return (element.*projection)();
    } else {
        return project(projection, *element);
    }
}

}  // namespace detail::inline VICINITY_ISA

/// A callable or a member pointer that gives a `Result` for each element of a range. For a point, an array of its
/// coordinates will do, such as a `float[3]` member.
template <class Projection, class Range, class Result>
concept projection = std::invocable<Projection&, detail::element_of<Range>> &&
                     detail::readable_as<std::invoke_result_t<Projection&, detail::element_of<Range>>, Result>;

}  // namespace vicinity
