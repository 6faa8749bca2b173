// The testbed's own vector type. Its members x and y make it a point.
#pragma once

#include <cmath>
#include <random>

namespace testbed {

struct vec2 {
    float x = 0;
    float y = 0;

    friend vec2 operator+(vec2 a, vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend vec2 operator-(vec2 a, vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend vec2 operator*(vec2 v, float factor) { return {v.x * factor, v.y * factor}; }
};

inline float length(vec2 v) {
    return std::sqrt(v.x * v.x + v.y * v.y);
}

inline vec2 direction(float radians) {
    return {std::cos(radians), std::sin(radians)};
}

inline vec2 step_toward(vec2 from, vec2 to, float stride) {
    const float distance = length(to - from);
    return distance <= stride ? to : from + (to - from) * (stride / distance);
}

inline float between(std::mt19937& random, float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(random);
}

}  // namespace testbed
