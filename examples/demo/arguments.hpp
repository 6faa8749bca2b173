// The command line.
#pragma once

#include "fields.hpp"
#include "recording.hpp"

#include <span>
#include <stdexcept>

namespace demo {

inline constexpr const char* usage = R"(Usage: vicinity_demo [RECORDING] [--radius R] [--svg FILE]

Runs a crowd through the neighbor grid, the interest manager and the region tracker.
With no recording it simulates a town.

  RECORDING    a text file with "id frame x y [z]" on each line
  --radius R   how near neighbors are, and how far people see (default: 1 in a recording, 4 in the town)
  --svg FILE   draws the most crowded frame
  --help       shows this text
)";

struct usage_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct arguments {
    std::optional<std::string> recording_path;
    std::optional<double> radius;
    std::optional<std::string> svg_path;
    bool wants_help = false;
};

inline double parse_radius(const std::string& text) {
    const std::optional<double> radius = to_number(text);
    if (text.find(',') == std::string::npos && radius && *radius > 0 && *radius <= largest_number) return *radius;
    throw usage_error("--radius needs a positive number up to 1e100, such as 1.5, not \"" + text + '"');
}

inline arguments parse_arguments(std::span<char* const> words) {
    arguments parsed;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string word = words[i];
        const std::string option = word.substr(0, word.find('='));
        const auto value = [&]() -> std::string {
            if (option != word) return word.substr(option.size() + 1);
            if (++i == words.size()) throw usage_error(option + " needs a value");
            return words[i];
        };
        if (word == "--help" || word == "-h") {
            parsed.wants_help = true;
        } else if (option == "--radius") {
            parsed.radius = parse_radius(value());
        } else if (option == "--svg") {
            parsed.svg_path = value();
        } else if (word.starts_with('-')) {
            throw usage_error("unknown option " + word);
        } else if (parsed.recording_path) {
            throw usage_error("only one recording can be replayed, but " + word + " is a second");
        } else {
            parsed.recording_path = word;
        }
    }
    return parsed;
}

}  // namespace demo
