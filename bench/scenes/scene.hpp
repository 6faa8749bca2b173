// What the scenes share. A scene is one game loop, a template over its spatial back end, which is played once on
// Vicinity and once on code that was made by hand for that game alone.
//
// The back ends give their answers in different orders. So a game adds up integers, breaks ties by id, and sums its
// checksum: none of those depends on the order, and neither side has to sort.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "contest.hpp"

namespace bench {

using id = std::uint32_t;
inline constexpr id nobody = ~id{0};

struct vec2 {
    float x = 0;
    float y = 0;
};

inline float distance_squared(vec2 a, vec2 b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

template <class Scalar>
struct rectangle {
    Scalar left, bottom, right, top;

    [[nodiscard]] bool contains(Scalar x, Scalar y) const { return left <= x && x <= right && bottom <= y && y <= top; }
    [[nodiscard]] rectangle grown(Scalar by) const { return {left - by, bottom - by, right + by, top + by}; }
};

template <class Point, class Scalar>
rectangle<Scalar> square_around(Point center, Scalar half_side) {
    return {center.x - half_side, center.y - half_side, center.x + half_side, center.y + half_side};
}

/// The least measure that was offered, up to the one that it starts with. Of equals, the lowest id.
template <class Measure>
struct closest {
    Measure measure = 0;
    id which = nobody;

    void offer(Measure other_measure, id other) {
        if (other_measure < measure || (other_measure == measure && other < which)) *this = {other_measure, other};
    }
};

/// A digest of one frame's answers, which is the same in whatever order they come.
class checksum {
public:
    /// `question` is a scene's enumerator. It keeps equal answers to different questions apart.
    template <class Question>
    void add(Question question, std::uint64_t a, std::uint64_t b = 0) {
        const std::uint64_t bits = ((a << 32U) + b + 1) * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(question);
        sum_ += (bits ^ bits >> 29U) * (bits | 1U);
    }

    [[nodiscard]] std::uint64_t value() const { return sum_; }

private:
    std::uint64_t sum_ = 0;
};

/// The world once a game has run long enough to reach its steady state.
template <class Game, class World>
World after_settling(const World& start, int frames) {
    Game opening(start);
    for (int frame = 0; frame < frames; ++frame) opening.play_frame();
    return opening.state();
}

/// Both games start from the same world. A frame's time includes the game's own work, as a player would feel it.
template <class WithVicinity, class HandMade, class World>
contest contest_between(const World& start, std::size_t items) {
    const auto ours = std::make_shared<WithVicinity>(start);
    const auto theirs = std::make_shared<HandMade>(start);
    return {items,
            1,
            {{.name = "vicinity",
              .run = [ours](int /*frame*/) { return ours->play_frame(); },
              .bytes = [ours] { return ours->back_end().memory_bytes(); }},
             {.name = "hand-made", .run = [theirs](int /*frame*/) { return theirs->play_frame(); }}}};
}

enum class structure : std::uint8_t { grid, tree };

contest survivors_scene(std::size_t horde, structure kind);
contest battle_scene(std::size_t units, structure kind);
contest fluid_scene(std::size_t particles);
contest zone_server_scene(std::size_t entities);

}  // namespace bench
