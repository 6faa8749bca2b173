// Lets what is in one coordinate system be drawn on a canvas that shows another.
#pragma once

#include <vicinity/debug/canvas.hpp>
#include <vicinity/region_tree.hpp>

#include <vector>

namespace vicinity::detail::inline VICINITY_ISA {

/// It takes coordinates in the system of `own`, and hands them on in that of `shown`.
template <point Point, class Tree>
class posed_canvas final : public debug_canvas<Point> {
public:
    posed_canvas(debug_canvas<Point>& target, const Tree& tree, region_handle own, region_handle shown)
        : target_(target), tree_(tree), own_(own), shown_(shown) {
        for (std::uint32_t corner = 0; corner < 1U << dimensions_of<Point>; ++corner) {
            const result<Point> seen =
                tree.convert(to_point<Point>(corner_of(to_aabb(target.window()), corner)), shown, own);
            is_placed_ = seen.error() != errc::no_pose;
            window_ = hull(window_, seen ? hull(to_vec(*seen)) : coordinate_range<Point>());
        }
    }

    /// Whether poses lead from the one system to the other.
    [[nodiscard]] bool is_placed() const noexcept { return is_placed_; }

    [[nodiscard]] box<Point> window() const override { return to_box<Point>(window_); }

    void line(const Point& from, const Point& to, debug_color color) override {
        const result<Point> start = shown_at(from);
        const result<Point> end = shown_at(to);
        if (start && end) target_.line(*start, *end, color);
    }

    void dot(const Point& position, debug_color color) override {
        if (const result<Point> at = shown_at(position)) target_.dot(*at, color);
    }

    void fill(std::span<const Point> corners, debug_color color) override {
        std::vector<Point> shown;
        for (const Point& corner : corners) {
            const result<Point> at = shown_at(corner);
            if (!at) return;
            shown.push_back(*at);
        }
        target_.fill(shown, color);
    }

    void label(const Point& position, std::string_view text, debug_color color) override {
        if (const result<Point> at = shown_at(position)) target_.label(*at, text, color);
    }

private:
    [[nodiscard]] result<Point> shown_at(const Point& position) const { return tree_.convert(position, own_, shown_); }

    debug_canvas<Point>& target_;
    const Tree& tree_;
    region_handle own_;
    region_handle shown_;
    aabb_of<Point> window_ = nowhere<scalar_of<Point>, dimensions_of<Point>>;
    bool is_placed_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
