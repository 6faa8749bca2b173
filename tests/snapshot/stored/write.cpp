// Writes this format's file of each class, as part of the release that makes the format final. From this folder:
//
//     c++ -std=c++20 -I../../../include -I../.. write.cpp -o write && ./write && rm write
//
// It leaves a file that exists alone, since a released one must never change.
#include <cstdio>
#include <fstream>

#include "snapshot/samples.hpp"

namespace {

bool write(const std::string& name, const auto&... parts) {
    if (std::ifstream(name)) return true;
    std::vector<std::byte> bytes;
    vicinity::save(std::tie(parts...), bytes);
    std::ofstream file(name);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        std::array<char, 8> text{};
        std::snprintf(text.data(), text.size(), "0x%02x,", static_cast<unsigned>(bytes[i]));
        file << text.data() << (i % 16 == 15 || i + 1 == bytes.size() ? '\n' : ' ');
    }
    std::printf("%s: %zu bytes\n", name.c_str(), bytes.size());
    return static_cast<bool>(file.flush());
}

}  // namespace

int main() {
    using samples::deep_samples, samples::flat_samples;
    const flat_samples::map_type map = flat_samples::map_2();
    const bool is_written =
        write("grid_2.inc", flat_samples::grid_2()) && write("tree_2.inc", deep_samples::tree_2()) &&
        write("interest_2.inc", flat_samples::world_2()) && write("contacts_2.inc", deep_samples::contacts_2()) &&
        write("regions_2.inc", deep_samples::map_2()) && write("tracker_2.inc", map, flat_samples::tracker_2(map)) &&
        write("value_2.inc", std::pair<int, std::string>{-300, "tick"});
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
