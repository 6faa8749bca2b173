#pragma once

#include "screen_canvas.hpp"

#include <vicinity/debug/draw_structures.hpp>

namespace testbed {

inline constexpr vc::box<vec2> world_bounds{{0, 0}, {1000, 800}};

/// Brighter than the defaults, for the dark window.
inline constexpr vc::draw_options colors{
    .points = vc::debug_color::from_rgb(0x8C9BB3),
    .perceivers = vc::debug_color::from_rgb(0xFF7A33),
    .visible = vc::debug_color::from_rgb(0xFFD166),
    .regions = {vc::debug_color::from_rgb(0x5AA2FF), vc::debug_color::from_rgb(0x2FD3A6),
                vc::debug_color::from_rgb(0xC08BFF), vc::debug_color::from_rgb(0xF0B429)}};

class scene {
public:
    virtual ~scene() = default;

    [[nodiscard]] virtual const char* name() const = 0;

    /// One frame of the game, without drawing. This is the cost that the testbed shows.
    virtual void step(const screen_canvas& input, bool is_paused) = 0;

    virtual void show_world(screen_canvas& canvas) = 0;
    virtual void show_controls() = 0;
};

}  // namespace testbed
