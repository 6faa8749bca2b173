// The game's things in Vicinity's terms, for the grid and the tree alike.
#pragma once

#include <vicinity/geometry.hpp>

#include "world.hpp"

template <>
struct vicinity::point_traits<bench::battle::fixed2> {
    using scalar_type = double;
    using integer_type = bench::battle::fixed;
    static constexpr int fraction_bits = 16;
    static constexpr std::size_t dimensions = 2;
    static integer_type get(const bench::battle::fixed2& p, std::size_t axis) { return axis == 0 ? p.x : p.y; }
    static bench::battle::fixed2 make(integer_type x, integer_type y) { return {x, y}; }
};

namespace bench::battle {

inline constexpr std::uint32_t red = 1, blue = 2;

inline double in_units(fixed distance) {
    return static_cast<double>(distance) / one;
}

inline vicinity::box<fixed2> box_of(const rectangle<fixed>& area) {
    return {{area.left, area.bottom}, {area.right, area.top}};
}

}  // namespace bench::battle
