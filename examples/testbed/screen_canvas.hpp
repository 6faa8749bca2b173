// Debug drawing on Dear ImGui's draw list: what a game's renderer implements.
#pragma once

#include "vec2.hpp"

#include <vicinity/debug/draw_shapes.hpp>

#include <imgui.h>

#include <algorithm>

namespace testbed {

namespace vc = vicinity;

inline constexpr auto white = vc::debug_color::from_rgb(0xFFFFFF);

/// Fits a part of the world into a part of the screen, for one frame.
class screen_canvas final : public vc::debug_canvas<vec2> {
public:
    screen_canvas(const vc::box<vec2>& world, const vc::box<vec2>& screen)
        : world_(world), list_(*ImGui::GetBackgroundDrawList()) {
        const vec2 world_size = world.upper - world.lower;
        const vec2 screen_size = screen.upper - screen.lower;
        scale_ = std::min(screen_size.x / world_size.x, screen_size.y / world_size.y);
        corner_ = screen.lower + (screen_size - world_size * scale_) * 0.5F;
        const vec2 end = corner_ + world_size * scale_;
        list_.PushClipRect({corner_.x - 1, corner_.y - 1}, {end.x + 2, end.y + 2});
    }
    ~screen_canvas() override { list_.PopClipRect(); }
    screen_canvas(const screen_canvas&) = delete;
    screen_canvas& operator=(const screen_canvas&) = delete;

    [[nodiscard]] vc::box<vec2> window() const override { return world_; }

    void line(const vec2& from, const vec2& to, vc::debug_color color) override {
        list_.AddLine(pixel_of(from), pixel_of(to), packed(color), is_highlighting_ ? 3.0F : 1.0F);
    }

    void dot(const vec2& position, vc::debug_color color) override { square(position, 3, color); }

    void fill(std::span<const vec2> corners, vc::debug_color color) override {
        if (is_highlighting_) return;
        for (const vec2& corner : corners) list_.PathLineTo(pixel_of(corner));
        list_.PathFillConvex(packed(color));
    }

    void label(const vec2& position, std::string_view text, vc::debug_color color) override {
        const ImVec2 size = ImGui::CalcTextSize(text.data(), text.data() + text.size());
        const ImVec2 at = pixel_of(position);
        list_.AddText({at.x - size.x / 2, at.y - size.y / 2}, packed(color), text.data(), text.data() + text.size());
    }

    void square(const vec2& position, float pixels, vc::debug_color color) {
        const ImVec2 at = pixel_of(position);
        const float half = pixels / 2;
        list_.AddRectFilled({at.x - half, at.y - half}, {at.x + half, at.y + half}, packed(color));
    }

    /// A thick outline with no fill.
    template <class Shape>
    void highlight(const Shape& shape, vc::debug_color color) {
        is_highlighting_ = true;
        draw(*this, shape, color);
        is_highlighting_ = false;
    }

    /// Covers what has been drawn so far, for an inset.
    void blank() {
        list_.AddRectFilled(pixel_of(world_.lower), pixel_of(world_.upper), IM_COL32(8, 10, 16, 255));
        list_.AddRect(pixel_of(world_.lower), pixel_of(world_.upper), packed(white));
    }

    /// Where in the world the mouse points, if it does.
    [[nodiscard]] std::optional<vec2> mouse() const {
        const ImGuiIO& io = ImGui::GetIO();
        const vec2 offset = (vec2{io.MousePos.x, io.MousePos.y} - corner_) * (1 / scale_);
        const vec2 position{world_.lower.x + offset.x, world_.upper.y - offset.y};
        return !io.WantCaptureMouse && world_.contains(position) ? std::optional(position) : std::nullopt;
    }

    /// The same, while its button is down.
    [[nodiscard]] std::optional<vec2> drag() const {
        return ImGui::IsMouseDown(ImGuiMouseButton_Left) ? mouse() : std::nullopt;
    }

    /// The pixels that the world covers.
    [[nodiscard]] vc::box<vec2> screen() const { return {corner_, corner_ + (world_.upper - world_.lower) * scale_}; }

private:
    [[nodiscard]] ImVec2 pixel_of(const vec2& position) const {
        return {corner_.x + (position.x - world_.lower.x) * scale_, corner_.y + (world_.upper.y - position.y) * scale_};
    }
    [[nodiscard]] static ImU32 packed(vc::debug_color color) {
        return IM_COL32(color.red, color.green, color.blue, color.alpha);
    }

    vc::box<vec2> world_;
    ImDrawList& list_;
    vec2 corner_;
    float scale_ = 1;
    bool is_highlighting_ = false;
};

}  // namespace testbed
