#pragma once

#include <vicinity/geometry/shapes/box.hpp>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <limits>

using glm::dvec2;
using glm::dvec3;
using glm::vec2;
using glm::vec3;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinite = std::numeric_limits<float>::infinity();

inline vicinity::box<vec2> square(float low, float high) {
    return {vec2{low}, vec2{high}};
}
