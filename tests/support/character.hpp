#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <vicinity/geometry.hpp>

namespace support {

/// The usual character controller: it goes as far as it can, and spends the rest of the move along what it met.
template <class Level, class BodyAt>
glm::vec3 move_and_slide(const Level& level, const BodyAt& body_at, glm::vec3 feet, glm::vec3 move) {
    for (int slides = 0; slides < 4 && glm::length(move) > 0; ++slides) {
        const vicinity::swept path{body_at(feet), move};
        const auto hit = level.cast_first(path, {.skips_resting = true});
        if (!hit) return feet + move;
        const glm::vec3 done = move * (hit->distance / glm::length(move));
        const glm::vec3 normal = level.impact(path, *hit).normal;
        feet += done;
        move -= done;
        move -= normal * glm::dot(move, normal);
    }
    return feet;
}

}  // namespace support
