// Runs a crowd through all three structures. crowd.hpp is the part to read.
#include "arguments.hpp"
#include "picture.hpp"
#include "report.hpp"
#include "town.hpp"

namespace demo {
namespace {

void play(const scene& stage, const std::optional<std::string>& svg_path) {
    const recording& frames = stage.frames;
    const frame& most_crowded = *std::max_element(frames.rbegin(), frames.rend(), [](const frame& a, const frame& b) {
        return a.people.size() < b.people.size();
    });
    const std::size_t frames_per_row = (frames.size() + 7) / 8;

    crowd people(stage);
    print_heading(stage);
    for (std::size_t i = 0; i < frames.size(); ++i) {
        people.step(frames[i].people);
        if (i % frames_per_row == 0 || i + 1 == frames.size()) print_progress(frames[i], people.totals());
        if (svg_path && &frames[i] == &most_crowded) save_picture(*svg_path, stage, people);
    }
    people.step({});
    print_summary(frames.size(), people.totals());
    if (svg_path) {
        std::printf("Drew frame %lld in %s\n", static_cast<long long>(most_crowded.number), svg_path->c_str());
    }
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
    try {
        const demo::arguments given = demo::parse_arguments({argv, static_cast<std::size_t>(argc)});
        if (given.wants_help) {
            std::fputs(demo::usage, stdout);
        } else if (given.recording_path) {
            demo::play(demo::replay_of(*given.recording_path, given.radius.value_or(1)), given.svg_path);
        } else {
            demo::play(demo::simulated_town(given.radius.value_or(4)), given.svg_path);
        }
        return 0;
    } catch (const demo::usage_error& error) {
        std::fprintf(stderr, "vicinity_demo: %s\n\n%s", error.what(), demo::usage);
        return 2;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "vicinity_demo: %s\n", error.what());
        return 1;
    }
}
