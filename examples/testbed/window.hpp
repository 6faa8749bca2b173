// An SDL window with Dear ImGui in it. Packages of ImGui often leave out its back ends, so this is a small one.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <memory>

struct SDL_Window;
struct SDL_Renderer;

namespace testbed {

class window {
public:
    /// Throws `std::runtime_error` if there is no display.
    window(const char* title, int width, int height);

    /// Takes the input. False when the user has closed the window or pressed Escape.
    bool begin_frame();
    void end_frame();

private:
    struct libraries {
        libraries();
        ~libraries();
        libraries(const libraries&) = delete;
        libraries& operator=(const libraries&) = delete;
    };

    void upload_font();
    void render(const ImDrawList& list);

    libraries libraries_;
    std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_;
    std::unique_ptr<SDL_Renderer, void (*)(SDL_Renderer*)> renderer_;
    std::uint64_t frame_start_ = 0;
};

}  // namespace testbed
