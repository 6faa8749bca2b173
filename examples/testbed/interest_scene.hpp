// The quadtree and the interest manager: herds that roam, and a perceiver that drags its own crowd along.
#pragma once

#include "scene.hpp"

#include <vector>

namespace testbed {

class interest_scene final : public scene {
public:
    interest_scene() : creatures_(2400) {
        std::mt19937 random(2);
        for (std::size_t i = 0; i < creatures_.size(); ++i) {
            const float spread = between(random, 0, 1);
            creature& each = creatures_[i];
            each.herd = i % herd_count;
            each.distance = 1 + spread * (each.herd == 0 ? 70.0F : 130.0F);
            each.angle = between(random, 0, 6.2832F);
            each.pace = between(random, 3, 9);
            each.position = goal_of(each);
        }
        rebuild();
    }

    [[nodiscard]] const char* name() const override { return "Interest"; }

    void step(const screen_canvas& input, bool is_paused) override {
        if (!is_paused) {
            time_ += 0.003F;
            for (creature& each : creatures_) {
                each.angle += 0.15F / each.distance;
                each.position = step_toward(each.position, goal_of(each), each.pace);
            }
        }
        player_position_ = input.drag().value_or(player_position_);
        world_.move(player_, player_position_);
        world_.move_all(entities_, creatures_, &creature::position);
        for (const auto& event : world_.update()) ++(event.kind == vc::transition::enter ? enters_ : leaves_);
    }

    void show_world(screen_canvas& canvas) override {
        vc::draw_options options = colors;
        options.cells.alpha = 70;
        draw(canvas, world_, options);
        canvas.square(player_position_, 8, white);
    }

    void show_controls() override {
        ImGui::TextWrapped("Drag the perceiver. One herd follows it, so leaves divide ahead and merge behind.");
        const bool objects_changed = ImGui::SliderInt("max objects", &max_objects_, 1, 200);
        if (ImGui::SliderInt("max depth", &max_depth_, 0, 10) || objects_changed) rebuild();
        ImGui::SliderFloat("radius", &sight_.radius, 0, 400, "%.0f");
        ImGui::SliderFloat("margin", &sight_.margin, 0, 50, "%.0f");
        if (ImGui::RadioButton("exact", sight_.mode == vc::interest_mode::exact)) {
            sight_.mode = vc::interest_mode::exact;
        }
        ImGui::SameLine();
        if (ImGui::RadioButton("chunks", sight_.mode == vc::interest_mode::chunks)) {
            sight_.mode = vc::interest_mode::chunks;
        }
        world_.set_options(eye_, sight_).value();

        const vc::tree_stats stats = world_.tree().stats();
        ImGui::Separator();
        ImGui::Text("%zu entities in %zu leaves", stats.entities, stats.leaves);
        ImGui::Text("depth %d, fullest leaf %zu", stats.depth, stats.fullest_leaf);
        ImGui::Text("%zu in view", enters_ - leaves_);
        ImGui::Text("events: %zu enter, %zu leave", enters_, leaves_);
    }

private:
    static constexpr std::size_t herd_count = 6;

    struct creature {
        vec2 position;
        std::size_t herd = 0;
        float distance = 0;  ///< From the middle of its herd.
        float angle = 0;
        float pace = 0;
    };

    /// Within the bounds, so that the root never grows out of the window.
    [[nodiscard]] vec2 goal_of(const creature& one) const {
        const auto phase = static_cast<float>(one.herd);
        const vec2 roaming{500 + 350 * std::cos(time_ + 1.26F * phase), 400 + 250 * std::sin(1.3F * (time_ + phase))};
        const vec2 goal = (one.herd == 0 ? player_position_ : roaming) + direction(one.angle) * one.distance;
        return {std::clamp(goal.x, 1.0F, world_bounds.upper.x - 1), std::clamp(goal.y, 1.0F, world_bounds.upper.y - 1)};
    }

    /// A tree's options are fixed for its life.
    void rebuild() {
        world_ = vc::interest_manager<vec2, std::size_t>(
            {.bounds = world_bounds, .max_objects = static_cast<std::size_t>(max_objects_), .max_depth = max_depth_});
        entities_.clear();
        for (const creature& each : creatures_) entities_.push_back(*world_.insert(each.position, each.herd));
        player_ = *world_.insert(player_position_, 0);
        eye_ = *world_.add_perceiver(player_, sight_);
        enters_ = 0;
        leaves_ = 0;
    }

    int max_objects_ = 30;
    int max_depth_ = 7;
    vc::perceiver_options<float> sight_{.radius = 110, .margin = 10};
    float time_ = 0;
    vec2 player_position_{460, 420};
    std::vector<creature> creatures_;
    vc::interest_manager<vec2, std::size_t> world_;
    std::vector<vc::entity_handle> entities_;
    vc::entity_handle player_;
    vc::perceiver_handle eye_;
    std::size_t enters_ = 0;
    std::size_t leaves_ = 0;
};

}  // namespace testbed
