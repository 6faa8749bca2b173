// A capsule slides through a level of walls, planks and triangles, and looks ahead with a cone and a fan of rays.
#pragma once

#include "scene.hpp"

#include <vicinity/debug/draw_shapes.hpp>

#include <vector>

namespace testbed {

class shapes_scene final : public scene {
public:
    shapes_scene() {
        const vec2 corners[] = {{20, 20}, {980, 20}, {980, 780}, {20, 780}, {20, 20}};
        for (std::size_t i = 0; i < 4; ++i) add(vc::capsule{corners[i], corners[i + 1], 0.0F});
        std::mt19937 random(4);
        const auto spoke = [&](float size) { return direction(between(random, 0, 6.2832F)) * size; };
        while (pieces_.size() < 70) {
            const vec2 at{between(random, 70, 930), between(random, 70, 730)};
            if (length(at - player_) < 100) continue;
            const auto turn = vc::rotation<vec2>::from_angle(static_cast<double>(between(random, 0, 3)));
            switch (pieces_.size() % 4) {
                case 0: add(vc::oriented_box{at, vec2{42, 7}, turn}); break;
                case 1: add(vc::triangle{at + spoke(35), at + spoke(35), at + spoke(35)}); break;
                case 2: add(vc::capsule{at, at + spoke(40), 10.0F}); break;
                default: add(vc::capsule{at, at + spoke(60), 0.0F});
            }
        }
    }

    [[nodiscard]] const char* name() const override { return "Shapes"; }

    void step(const screen_canvas& input, bool is_paused) override {
        if (!is_paused) {
            time_ += 0.004F;
            const vec2 goal = input.drag().value_or(vec2{500, 400} + direction(time_) * 300);
            if (length(goal - player_) > 1) heading_ = std::atan2(goal.y - player_.y, goal.x - player_.x);
            slide(step_toward(player_, goal, 3) - player_);
        }
        level_.query(view(), in_view_);
        impacts_.clear();
        for (int i = -20; i <= 20; ++i) {
            const vc::ray<vec2> ray{player_, direction(heading_ + half_angle_ * static_cast<float>(i) / 20), range_};
            if (const auto hit = level_.cast_first(ray)) impacts_.push_back(level_.impact(ray, *hit));
        }
    }

    void show_world(screen_canvas& canvas) override {
        for (const vc::any_shape<vec2>& piece : pieces_) draw(canvas, piece, colors.points);
        for (const vc::entity_handle each : in_view_) draw(canvas, pieces_[level_.value(each)], colors.visible);
        draw(canvas, view(), colors.perceivers);
        for (const vc::cast_impact<vec2>& each : impacts_) {
            canvas.dot(each.point, white);
            canvas.line(each.point, each.point + each.normal * 14, colors.regions[1]);
        }
        draw(canvas, body(), white);
    }

    void show_controls() override {
        ImGui::TextWrapped("Drag to lead the player. What the cone touches is yellow. Green lines are normals.");
        ImGui::SliderFloat("half angle", &half_angle_, 0, 3.14F, "%.2f", ImGuiSliderFlags_AlwaysClamp);
        ImGui::SliderFloat("range", &range_, 0, 600, "%.0f", ImGuiSliderFlags_AlwaysClamp);
        ImGui::Separator();
        ImGui::Text("%zu in the cone, %zu rays hit", in_view_.size(), impacts_.size());
    }

private:
    /// Its value in the tree is its index.
    template <class Shape>
    void add(const Shape& piece) {
        level_.insert(piece, pieces_.size());
        pieces_.emplace_back(piece);
    }

    [[nodiscard]] vc::capsule<vec2> body() const { return {player_ - vec2{0, 7}, player_ + vec2{0, 7}, 9}; }
    [[nodiscard]] vc::cone<vec2> view() const { return {player_, direction(heading_), half_angle_, range_}; }

    void slide(vec2 move) {
        for (int slides = 0; slides < 4 && length(move) > 0; ++slides) {
            const vc::swept path{body(), move};
            const auto hit = level_.cast_first(path, {.skips_resting = true});
            const float share = hit ? hit->distance / length(move) : 1;
            const vec2 normal = hit ? level_.impact(path, *hit).normal : vec2{};
            player_ = player_ + move * share;
            move = (move - normal * (move.x * normal.x + move.y * normal.y)) * (1 - share);
        }
    }

    float time_ = 0;
    float heading_ = 0;
    float half_angle_ = 0.6F;
    float range_ = 260;
    vec2 player_{500, 400};
    vc::spatial_tree<vec2, std::size_t> level_{{.bounds = world_bounds}};
    std::vector<vc::any_shape<vec2>> pieces_;
    std::vector<vc::entity_handle> in_view_;
    std::vector<vc::cast_impact<vec2>> impacts_;
};

}  // namespace testbed
