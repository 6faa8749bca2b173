// The region tree and the tracker: a walker in a town of nested zones.
#pragma once

#include "scene.hpp"

#include <deque>
#include <string>

namespace testbed {

class town_scene final : public scene {
public:
    town_scene() : walker_(*tracker_.add(position_)) {
        const auto add = [&](vc::region_handle parent, const auto& shape, const std::string& zone) {
            return *map_.add(parent, shape, zone, {.name = zone});
        };
        const auto town = add(map_.root(), vc::box<vec2>{{20, 20}, {980, 780}}, "town");
        const auto market = add(town, vc::sphere<vec2>{{290, 490}, 210}, "market");
        const auto bank = add(market, vc::box<vec2>{{160, 440}, {320, 600}}, "bank");
        add(bank, vc::box<vec2>{{175, 455}, {255, 520}}, "vault");
        add(market, vc::sphere<vec2>{{380, 400}, 50}, "fountain");
        const auto park =
            add(town, vc::polygon<vec2>{{560, 400}, {720, 450}, {930, 380}, {940, 690}, {590, 690}}, "park");
        const auto lake = add(park, vc::ellipsoid<vec2>{{760, 560}, {130, 80}}, "lake");
        add(lake, vc::sphere<vec2>{{790, 550}, 35}, "island");
        const auto harbor = add(town, vc::box<vec2>{{60, 50}, {940, 250}}, "harbor");
        add(harbor, vc::capsule<vec2>{{140, 120}, {420, 120}, 40}, "quay");
        add(harbor, vc::oriented_box<vec2>{{720, 140}, {110, 45}, vc::rotation<vec2>::from_angle(0.25)}, "warehouse");
    }

    [[nodiscard]] const char* name() const override { return "Town"; }

    void step(const screen_canvas& input, bool is_paused) override {
        if (const std::optional<vec2> dragged = input.drag()) {
            position_ = *dragged;
        } else if (!is_paused) {
            position_ = step_toward(position_, tour[stop_], 3);
            if (length(tour[stop_] - position_) < 1) stop_ = (stop_ + 1) % tour.size();
        }
        if (trail_.empty() || length(trail_.back() - position_) > 0) trail_.push_back(position_);
        if (trail_.size() > 150) trail_.pop_front();

        (is_swept_ ? tracker_.sweep(walker_, position_) : tracker_.move(walker_, position_)).value();
        for (const auto& event : tracker_.update(map_)) log_.push_front(event);
        while (log_.size() > 100) log_.pop_back();
    }

    void show_world(screen_canvas& canvas) override {
        draw(canvas, map_, colors);
        tracker_.for_each_region(walker_,
                                 [&](vc::region_handle zone) { canvas.highlight(map_.shape(zone), colors.visible); });
        for (std::size_t i = 1; i < trail_.size(); ++i) canvas.line(trail_[i - 1], trail_[i], colors.perceivers);
        canvas.square(position_, 8, white);
    }

    void show_controls() override {
        ImGui::TextWrapped("Drag the walker: its path through the tree is lit. Untick a zone to close it.");
        ImGui::Checkbox("report zones crossed in a jump", &is_swept_);
        ImGui::Separator();
        map_.for_each_child(map_.root(), [&](vc::region_handle zone) { show_subtree(zone); });
        if (toggled_) map_.set_enabled(toggled_, !map_.is_enabled(toggled_));
        toggled_ = {};

        ImGui::Separator();
        ImGui::TextUnformatted("Events, newest first");
        ImGui::BeginChild("log");
        for (const auto& event : log_) {
            const bool enters = event.kind == vc::transition::enter;
            ImGui::TextColored(enters ? ImVec4{0.4F, 0.9F, 0.6F, 1} : ImVec4{1, 0.55F, 0.45F, 1}, "%s %s (%s)",
                               enters ? "enter" : "leave", event.value.c_str(), describe(event.cause));
        }
        ImGui::EndChild();
    }

private:
    static constexpr std::array<vec2, 6> tour{{{380, 400}, {210, 480}, {790, 550}, {720, 140}, {280, 120}, {90, 300}}};

    /// A visitor must not change the tree, so a click is only noted here.
    void show_subtree(vc::region_handle zone) {
        bool is_enabled = map_.is_enabled(zone);
        const bool is_on_path = tracker_.is_in(walker_, zone);
        ImGui::PushStyleColor(ImGuiCol_Text, is_on_path ? ImVec4{1, 0.85F, 0.4F, 1} : ImVec4{0.6F, 0.6F, 0.65F, 1});
        if (ImGui::Checkbox(map_.value(zone).c_str(), &is_enabled)) toggled_ = zone;
        if (zone == tracker_.region(walker_)) {
            ImGui::SameLine();
            ImGui::TextUnformatted("<- walker");
        }
        ImGui::PopStyleColor();
        ImGui::Indent();
        map_.for_each_child(zone, [&](vc::region_handle child) { show_subtree(child); });
        ImGui::Unindent();
    }

    vc::region_tree<vec2, std::string> map_;
    vc::region_tracker<vec2, std::string> tracker_;
    vec2 position_{500, 290};
    vc::agent_handle walker_;
    std::size_t stop_ = 0;
    bool is_swept_ = false;
    vc::region_handle toggled_;
    std::deque<vec2> trail_;
    std::deque<vc::region_event<std::string>> log_;
};

}  // namespace testbed
