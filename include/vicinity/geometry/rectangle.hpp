// The rectangles of other libraries, which give a corner and a size.
#pragma once

#include <vicinity/geometry/vec.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <std::size_t N>
struct corner_and_size {
    vec<double, N> corner;
    vec<double, N> size;
};

template <coordinate C>
corner_and_size<2> flat_rectangle(C x, C y, C width, C height) {
    return {converted<double>(vec<C, 2>{{x, y}}), converted<double>(vec<C, 2>{{width, height}})};
}

/// Returns nothing for a type that is none of them.
template <class R>
auto read_rectangle([[maybe_unused]] const R& r) {
    if constexpr (requires { flat_rectangle(r.x, r.y, r.w, r.h); }) {
        return flat_rectangle(r.x, r.y, r.w, r.h);
    } else if constexpr (requires { flat_rectangle(r.x, r.y, r.width, r.height); }) {
        return flat_rectangle(r.x, r.y, r.width, r.height);
    } else if constexpr (requires { flat_rectangle(r.left, r.top, r.width, r.height); }) {
        return flat_rectangle(r.left, r.top, r.width, r.height);
    } else if constexpr (requires { to_wide(r.position) + to_wide(r.size); }) {
        return corner_and_size<dimensions_of<decltype(R::position)>>{to_wide(r.position), to_wide(r.size)};
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA

namespace vicinity {

/// A type with members `x, y, w, h` (SDL), `x, y, width, height` (raylib), `left, top, width, height` (SFML 2), or
/// points `position` and `size` (SFML 3, Godot) of as many dimensions as `Point`.
template <class Rectangle, class Point>
concept rectangle_for = detail::has_room_for_a_size<Rectangle> && requires(const Rectangle& rectangle) {
    { detail::read_rectangle(rectangle) } -> std::same_as<detail::corner_and_size<dimensions_of<Point>>>;
};

}  // namespace vicinity
