// The snapshots in stored/, a file of bytes for each class. They are included, and not opened, so that the check runs
// wherever a program does.
//
// No file is ever changed or removed, since every release must load them all. A release that writes other bytes adds
// files of its own, and only loads the older ones. The number is the format's version, and a letter means other hints.
#pragma once

#include <cstdio>

#include "snapshot/samples.hpp"

namespace samples {

inline constexpr unsigned char grid_1[] = {
#include "snapshot/stored/grid_1.inc"
};
inline constexpr unsigned char tree_1[] = {
#include "snapshot/stored/tree_1.inc"
};
inline constexpr unsigned char tree_1b[] = {
#include "snapshot/stored/tree_1b.inc"
};
inline constexpr unsigned char interest_1[] = {
#include "snapshot/stored/interest_1.inc"
};
inline constexpr unsigned char interest_1b[] = {
#include "snapshot/stored/interest_1b.inc"
};
inline constexpr unsigned char contacts_1[] = {
#include "snapshot/stored/contacts_1.inc"
};
inline constexpr unsigned char regions_1[] = {
#include "snapshot/stored/regions_1.inc"
};
inline constexpr unsigned char tracker_1[] = {
#include "snapshot/stored/tracker_1.inc"
};

inline constexpr unsigned char value_1[] = {
#include "snapshot/stored/value_1.inc"
};

template <class Structure>
bool loads_as(const char* name, std::span<const unsigned char> file, const Structure& sample) {
    Structure loaded;
    const vc::result<void> outcome = vc::load(std::tie(loaded), std::as_bytes(file));
    if (outcome && vc::digest(std::tie(loaded)) == vc::digest(std::tie(sample))) return true;
    std::printf("%s: %s\n", name, outcome ? "It loads as another state." : vc::describe(outcome.error()));
    return false;
}

/// Whether the file loads as the sample, and the sample saves as the file. If not, it prints what the sample saves as.
template <class Structure>
bool matches(const char* name, std::span<const unsigned char> file, const Structure& sample) {
    std::vector<std::byte> written;
    vc::save(std::tie(sample), written);
    const bool is_loaded = loads_as(name, file, sample);
    if (written.size() == file.size() && std::memcmp(written.data(), file.data(), file.size()) == 0) return is_loaded;
    std::printf("%s is now written as:\n", name);
    for (std::size_t i = 0; i < written.size(); ++i) {
        std::printf("0x%02x,%c", static_cast<unsigned>(written[i]),
                    i % 16 == 15 || i + 1 == written.size() ? '\n' : ' ');
    }
    return false;
}

/// Returns how many files do not match.
inline int check_stored() {
    using flat = of<float, 2, std::uint32_t>;
    using deep = of<double, 3, std::uint32_t>;
    int failures = 0;
    for (const bool is_right :
         {matches("grid_1", grid_1, flat::grid()), loads_as("tree_1", tree_1, deep::tree()),
          matches("tree_1b", tree_1b, deep::tree()), loads_as("interest_1", interest_1, flat::world()),
          matches("interest_1b", interest_1b, flat::world()), matches("contacts_1", contacts_1, deep::contacts()),
          matches("regions_1", regions_1, deep::map()), matches("tracker_1", tracker_1, flat::tracker()),
          matches("value_1", value_1, std::pair<int, std::string>{-300, "tick"})}) {
        failures += is_right ? 0 : 1;
    }
    return failures;
}

}  // namespace samples
