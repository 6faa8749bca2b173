// A picture for a guide: a row of panels with captions. Each panel is a canvas, so the library draws what is in it.
#pragma once

#include <vicinity/debug_draw.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace vc = vicinity;

namespace pictures {

using vec2 = std::array<double, 2>;

inline constexpr auto ink = vc::debug_color::from_rgb(0x1B2433);
inline constexpr auto soft_ink = vc::debug_color::from_rgb(0x5A6678);
inline constexpr auto accent = vc::debug_color::from_rgb(0xD6336C);

/// Shows a part of the world on a part of the page. It does not clip, so keep what is drawn within its window.
class panel final : public vc::debug_canvas<vec2> {
public:
    panel(vc::debug_canvas<vec2>& page, const vc::box<vec2>& world, const vec2& corner, double scale)
        : page_(page), world_(world), corner_(corner), scale_(scale) {}

    [[nodiscard]] vc::box<vec2> window() const override { return world_; }

    void line(const vec2& from, const vec2& to, vc::debug_color color) override {
        page_.line(placed(from), placed(to), color);
    }
    void dot(const vec2& position, vc::debug_color color) override { page_.dot(placed(position), color); }
    void label(const vec2& position, std::string_view text, vc::debug_color color) override {
        page_.label(placed(position), text, color);
    }
    void fill(std::span<const vec2> corners, vc::debug_color color) override {
        std::vector<vec2> moved(corners.begin(), corners.end());
        for (vec2& corner : moved) corner = placed(corner);
        page_.fill(moved, color);
    }

    void draw_frame() { vc::draw(*this, world_, vc::debug_color::from_rgb(0x8593A8, 70)); }

    void arrow(const vec2& from, const vec2& to, vc::debug_color color) {
        const double head = 8 / scale_ / std::hypot(to[0] - from[0], to[1] - from[1]);
        const vec2 back{(from[0] - to[0]) * head, (from[1] - to[1]) * head};
        line(from, to, color);
        for (const double side : {-0.4, 0.4})
            line(to, {to[0] + back[0] - side * back[1], to[1] + back[1] + side * back[0]}, color);
    }

private:
    [[nodiscard]] vec2 placed(const vec2& p) const {
        return {corner_[0] + (p[0] - world_.lower[0]) * scale_, corner_[1] + (p[1] - world_.lower[1]) * scale_};
    }

    vc::debug_canvas<vec2>& page_;
    vc::box<vec2> world_;
    vec2 corner_;
    double scale_;
};

class picture {
public:
    /// Each panel shows `world`, and is `width` pixels wide.
    picture(int panel_count, const vc::box<vec2>& world, double width = 260)
        : world_(world),
          scale_(width / (world.upper[0] - world.lower[0])),
          size_{width, (world.upper[1] - world.lower[1]) * scale_},
          page_(page_for({gap + panel_count * (width + gap), size_[1] + 2 * caption_height})) {}

    /// The next panel, with a title above it and a caption below.
    panel add_panel(std::string_view title, std::string_view caption) {
        const vec2 corner{gap + panels_++ * (size_[0] + gap), caption_height};
        page_.label({corner[0] + size_[0] / 2, size_[1] + 1.5 * caption_height}, title, ink);
        page_.label({corner[0] + size_[0] / 2, caption_height / 2}, caption, soft_ink);
        return {page_, world_, corner, scale_};
    }

    /// As `name`.svg, in the current folder.
    void save(const std::string& name) const {
        if (std::ofstream(name + ".svg") << page_.document() << std::flush) return;
        std::printf("%s.svg could not be written.\n", name.c_str());
        std::exit(EXIT_FAILURE);
    }

private:
    static constexpr double gap = 20;
    static constexpr double caption_height = 36;

    static vc::svg_options<vec2> page_for(const vec2& size) {
        return {.window = {{0, 0}, size}, .size = static_cast<unsigned>(std::max(size[0], size[1]))};
    }

    vc::box<vec2> world_;
    double scale_;
    vec2 size_;  // Of a panel.
    vc::svg_writer<vec2> page_;
    int panels_ = 0;
};

}  // namespace pictures
