// An interactive scene for each structure.
#include "boids_scene.hpp"
#include "contacts_scene.hpp"
#include "interest_scene.hpp"
#include "shapes_scene.hpp"
#include "town_scene.hpp"
#include "window.hpp"

#include <charconv>
#include <chrono>
#include <cstdio>
#include <exception>

namespace testbed {
namespace {

constexpr const char* usage = R"(Usage: vicinity_testbed [--frames N]

  --frames N   runs every scene for N frames, prints what they cost, and exits
)";

class application {
public:
    void run() {
        while (show_frame()) {
        }
    }

    void tour(unsigned frames) {
        for (scene* each : scenes_) {
            double total = 0;
            for (unsigned i = 0; i < frames; ++i) {
                current_ = each;
                if (!show_frame()) return;
                total += last_cost_;
            }
            std::printf("%-8s %u frames, %.3f ms a step\n", each->name(), frames, total / frames);
        }
    }

private:
    static constexpr float panel_width = 320;
    static constexpr float padding = 12;

    bool show_frame() {
        if (!window_.begin_frame()) return false;
        const ImVec2 size = ImGui::GetIO().DisplaySize;
        show_panel(size.y);
        play({{panel_width + padding, padding}, {size.x - padding, size.y - padding}});
        window_.end_frame();
        return true;
    }

    void play(const vc::box<vec2>& screen) {
        screen_canvas canvas(world_bounds, screen);
        const auto start = std::chrono::steady_clock::now();
        current_->step(canvas, is_paused_);
        last_cost_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
        smooth_cost_ = smooth_cost_ ? 0.9 * *smooth_cost_ + 0.1 * last_cost_ : last_cost_;
        current_->show_world(canvas);
    }

    void show_panel(float height) {
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize({panel_width, height});
        ImGui::Begin("Vicinity", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize);
        for (scene* each : scenes_) {
            if (each != scenes_.front()) ImGui::SameLine();
            if (!ImGui::RadioButton(each->name(), each == current_)) continue;
            current_ = each;
            smooth_cost_.reset();
        }
        ImGui::Checkbox("pause", &is_paused_);
        ImGui::Text("step %.3f ms (%s)", smooth_cost_.value_or(0), vc::simd_backend);
        ImGui::Text("with drawing %.0f ms", static_cast<double>(ImGui::GetIO().DeltaTime) * 1000);
        ImGui::Separator();
        ImGui::PushID(current_->name());
        current_->show_controls();
        ImGui::PopID();
        ImGui::End();
    }

    window window_{"Vicinity testbed", 1280, 790};
    boids_scene boids_;
    interest_scene interest_;
    contacts_scene contacts_;
    shapes_scene shapes_;
    town_scene town_;
    std::array<scene*, 5> scenes_{&boids_, &interest_, &contacts_, &shapes_, &town_};
    scene* current_ = &boids_;
    bool is_paused_ = false;
    double last_cost_ = 0;
    std::optional<double> smooth_cost_;
};

/// Zero if it is not one.
unsigned positive_number(const std::string& text) {
    unsigned number = 0;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, number).ptr == end ? number : 0;
}

}  // namespace
}  // namespace testbed

int main(int argc, char** argv) {
    try {
        const std::string option = argc > 1 ? argv[1] : "";
        const unsigned frames = argc == 3 && option == "--frames" ? testbed::positive_number(argv[2]) : 0;
        if (argc == 1) {
            testbed::application().run();
        } else if (frames != 0) {
            testbed::application().tour(frames);
        } else {
            std::fputs(testbed::usage, option == "--help" ? stdout : stderr);
            return option == "--help" ? 0 : 2;
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "vicinity_testbed: %s\n", error.what());
        return 1;
    }
}
