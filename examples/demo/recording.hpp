// A crowd over time, and the reader of its text form.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace demo {

struct vec2 {
    double x = 0;
    double y = 0;
};

struct person {
    std::int64_t id = 0;
    vec2 position;
};

struct frame {
    std::int64_t number = 0;
    std::vector<person> people;  ///< By id.
};

/// In order of their numbers.
using recording = std::vector<frame>;

/// Well inside the library's range, so that zones and radii around any coordinate are too.
inline constexpr double largest_number = 1e100;

/// Reads lines of `id frame x y [z]`. Throws `std::runtime_error` with the line number and the cause.
recording read_recording(const std::string& path);

}  // namespace demo
