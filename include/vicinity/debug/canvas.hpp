// What a renderer implements to be drawn on.
#pragma once

#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity {

/// sRGB, not premultiplied. The default is transparent, and what is transparent is not drawn.
struct debug_color {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 0;

    /// From `0xRRGGBB`.
    [[nodiscard]] static constexpr debug_color from_rgb(std::uint32_t rgb, std::uint8_t opacity = 255) noexcept {
        return {static_cast<std::uint8_t>(rgb >> 16U), static_cast<std::uint8_t>(rgb >> 8U),
                static_cast<std::uint8_t>(rgb), opacity};
    }

    friend constexpr bool operator==(const debug_color&, const debug_color&) noexcept = default;
};

/// Everything is in world coordinates, and may reach out of the window. Spans and text last for the call.
template <point Point>
class debug_canvas {
public:
    virtual ~debug_canvas() = default;

    /// The part of the world to draw. Structures skip what lies outside it, and unbounded shapes are cut to it.
    [[nodiscard]] virtual box<Point> window() const = 0;

    /// A thin, straight line.
    virtual void line(const Point& from, const Point& to, debug_color color) = 0;

    /// A marker a few pixels wide.
    virtual void dot(const Point& position, debug_color color) = 0;

    /// The inside of a flat, convex polygon. Its outline comes as lines, so a renderer may leave this out.
    virtual void fill(std::span<const Point> /*corners*/, debug_color /*color*/) {}

    /// Text centered on a position.
    virtual void label(const Point& /*position*/, std::string_view /*text*/, debug_color /*color*/) {}

protected:
    debug_canvas() = default;
    debug_canvas(const debug_canvas&) = default;
    debug_canvas& operator=(const debug_canvas&) = default;
};

}  // namespace vicinity
