// The neighbor grid: a large flock, with a magnifier on the boid under the mouse.
#pragma once

#include "scene.hpp"

#include <vector>

namespace testbed {

class boids_scene final : public scene {
public:
    boids_scene() : flock_(50'000), grid_(grid_options()) {
        std::mt19937 random(1);
        for (boid& each : flock_) {
            each.position = {between(random, 0, world_bounds.upper.x), between(random, 0, world_bounds.upper.y)};
            each.heading = direction(between(random, -3.14159F, 3.14159F));
        }
        next_ = flock_;
    }

    [[nodiscard]] const char* name() const override { return "Boids"; }

    void step(const screen_canvas& input, bool is_paused) override {
        if (!is_paused) flock_.swap(next_);
        grid_.rebuild(flock_, &boid::position);
        links_ = 0;
        grid_.for_each_neighborhood_with_offsets(radius_, [&](std::uint32_t i, neighbors others) {
            const vec2 heading = steered(flock_[i], others);
            next_[i] = {grid_.position(i) + heading * 0.8F, heading};
            links_ += others.size();
        });
        focus_ = input.mouse().value_or(focus_);
        grid_.nearest(focus_, 1, [&](std::uint32_t i, float /*distance*/) { chosen_ = i; });
        grid_.query(vc::sphere{grid_.position(chosen_), radius_}, neighbors_);
        std::erase(neighbors_, chosen_);
    }

    void show_world(screen_canvas& canvas) override {
        for (const boid& each : flock_) canvas.square(each.position, 1.5F, color_of(each));
        const vec2 center = grid_.position(chosen_);
        const vec2 reach = vec2{radius_, radius_} * 2.5F;
        const vc::box magnified{center - reach, center + reach};
        show_neighborhood(canvas);
        draw(canvas, magnified, white);

        // The magnifier keeps to the side that the mouse is not on.
        constexpr float side = 280;
        const vc::box<vec2> screen = canvas.screen();
        const float left = focus_.x > world_bounds.upper.x * 0.6F ? screen.lower.x : screen.upper.x - side;
        screen_canvas magnifier(magnified, {{left, screen.lower.y}, {left + side, screen.lower.y + side}});
        magnifier.blank();
        show_neighborhood(magnifier);
        grid_.query(magnified, [&](std::uint32_t i) {
            const vec2 at = center + grid_.offset(center, grid_.position(i));
            magnifier.line(at, at - flock_[i].heading * (radius_ / 6), color_of(flock_[i]));
            magnifier.dot(at, i == chosen_ ? white : color_of(flock_[i]));
        });
    }

    void show_controls() override {
        ImGui::TextWrapped("Point at a boid to see the 9 cells that are searched for it, and its neighbors.");
        if (ImGui::SliderFloat("radius", &radius_, 2, 16, "%.1f")) grid_ = vc::neighbor_grid<vec2>(grid_options());
        ImGui::SliderFloat("alignment", &alignment_, 0, 1, "%.2f");
        ImGui::SliderFloat("separation", &separation_, 0.1F, 2, "%.2f");
        ImGui::Separator();
        ImGui::Text("%zu boids", flock_.size());
        ImGui::Text("%.1f neighbors each", static_cast<double>(links_) / static_cast<double>(flock_.size()));
        ImGui::Text("boid %u has %zu", chosen_, neighbors_.size());
    }

private:
    struct boid {
        vec2 position;
        vec2 heading;
    };
    using neighbors = std::span<const vc::neighbor<vec2>>;

    [[nodiscard]] vc::grid_options<vec2> grid_options() const { return {.cell_size = radius_, .wrap = world_bounds}; }

    [[nodiscard]] vec2 steered(const boid& self, neighbors others) const {
        vec2 shared_heading;
        vec2 toward_others;
        vec2 crowding;
        for (const auto& [index, offset, distance_squared] : others) {
            shared_heading = shared_heading + flock_[index].heading;
            toward_others = toward_others + offset;
            crowding = crowding + offset * (1 / (distance_squared + 0.1F));
        }
        const float share = 1 / static_cast<float>(others.size() + 1);
        const vec2 wish = self.heading + (shared_heading * alignment_ + toward_others * (0.2F / radius_)) * share -
                          crowding * (0.3F * separation_);
        return length(wish) > 0 ? wish * (1 / length(wish)) : self.heading;
    }

    /// By heading, which makes the flocks stand out.
    [[nodiscard]] static vc::debug_color color_of(const boid& one) {
        return {static_cast<std::uint8_t>(105 + 70 * one.heading.x),
                static_cast<std::uint8_t>(160 + 70 * one.heading.y), 235, 220};
    }

    void show_neighborhood(screen_canvas& canvas) const {
        const vec2 cell{radius_, radius_};
        const vec2 center = grid_.position(chosen_);
        const auto [column, row] = *grid_.cell_of(center);
        for (std::int64_t y = row - 1; y <= row + 1; ++y) {
            for (std::int64_t x = column - 1; x <= column + 1; ++x) {
                const vec2 corner{static_cast<float>(x) * cell.x, static_cast<float>(y) * cell.y};
                draw(canvas, vc::box{corner, corner + cell}, colors.chunks);
            }
        }
        draw(canvas, vc::sphere{center, radius_}, colors.perceivers);
        for (const std::uint32_t i : neighbors_) {
            canvas.line(center, center + grid_.offset(center, grid_.position(i)), colors.visible);
        }
    }

    float radius_ = 8;
    float alignment_ = 0.5F;
    float separation_ = 0.5F;
    std::vector<boid> flock_;
    std::vector<boid> next_;
    vc::neighbor_grid<vec2> grid_;
    std::size_t links_ = 0;
    vec2 focus_ = world_bounds.upper * 0.5F;
    std::uint32_t chosen_ = 0;
    std::vector<std::uint32_t> neighbors_;
};

}  // namespace testbed
