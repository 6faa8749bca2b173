// The snapshots in stored/, a file of bytes for each class. They are included, and not opened, so that the check runs
// wherever a program does.
//
// No file is ever changed or removed, since every release must load them all. The number is the format's version, and
// a letter means other hints. What this version writes is held to a hash, so that every toolchain writes the same.
#pragma once

#include <cinttypes>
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

inline constexpr unsigned char grid_2[] = {
#include "snapshot/stored/grid_2.inc"
};
inline constexpr unsigned char tree_2[] = {
#include "snapshot/stored/tree_2.inc"
};
inline constexpr unsigned char interest_2[] = {
#include "snapshot/stored/interest_2.inc"
};
inline constexpr unsigned char contacts_2[] = {
#include "snapshot/stored/contacts_2.inc"
};
inline constexpr unsigned char regions_2[] = {
#include "snapshot/stored/regions_2.inc"
};
inline constexpr unsigned char tracker_2[] = {
#include "snapshot/stored/tracker_2.inc"
};
inline constexpr unsigned char value_2[] = {
#include "snapshot/stored/value_2.inc"
};

template <class Structure>
bool loads_as(const char* name, std::span<const unsigned char> file, const Structure& sample) {
    Structure loaded;
    const vc::result<void> outcome = vc::load(std::tie(loaded), std::as_bytes(file));
    if (outcome && vc::digest(std::tie(loaded)) == vc::digest(std::tie(sample))) return true;
    std::printf("%s: %s\n", name, outcome ? "It loads as another state." : vc::describe(outcome.error()));
    return false;
}

/// Whether the sample's snapshot has this hash, and loads as the sample. If not, it prints the hash that it has.
template <class Structure>
bool saves_as(const char* name, std::uint64_t hash, const Structure& sample) {
    std::vector<std::byte> written;
    vc::save(std::tie(sample), written);
    const std::uint64_t found = vc::detail::checksum_of(written);
    if (found != hash) std::printf("%s: It is now saved with the hash 0x%016" PRIX64 ".\n", name, found);
    return loads_as(name, {reinterpret_cast<const unsigned char*>(written.data()), written.size()}, sample) &&
           found == hash;
}

inline int failures_in(std::initializer_list<bool> checks) {
    return static_cast<int>(std::count(checks.begin(), checks.end(), false));
}

// Each of these returns how many checks fail.

inline int check_stored_grid() {
    const auto sample = flat_samples::grid();
    constexpr std::uint64_t hash = 0x6CD836ECB83F05C6;
    return failures_in({loads_as("grid_1", grid_1, sample), saves_as("grid", hash, sample)});
}

inline int check_stored_tree() {
    const auto sample = deep_samples::tree();
    constexpr std::uint64_t hash = 0xCB14390E7C6B897A;
    return failures_in(
        {loads_as("tree_1", tree_1, sample), loads_as("tree_1b", tree_1b, sample), saves_as("tree", hash, sample)});
}

inline int check_stored_interest() {
    const auto sample = flat_samples::world();
    constexpr std::uint64_t hash = 0x93AD9624B6604672;
    return failures_in({loads_as("interest_1", interest_1, sample), loads_as("interest_1b", interest_1b, sample),
                        saves_as("interest", hash, sample)});
}

inline int check_stored_contacts() {
    const auto sample = deep_samples::contacts();
    constexpr std::uint64_t hash = 0x46F9B6096FF04786;
    return failures_in({loads_as("contacts_1", contacts_1, sample), saves_as("contacts", hash, sample)});
}

/// Format 1 lacks what the regions were first made from, so this compares all else.
inline bool loads_regions_as(const char* name, std::span<const unsigned char> file, deep_samples::map_type sample) {
    const auto describe = [](deep_samples::map_type& map) {
        std::uint64_t all = 0;
        const auto note = [&](const auto&... parts) { all = vc::digest(std::tie(all, parts...)); };
        note(map.value(map.root()));
        map.for_each_descendant(map.root(), [&](vc::region_handle each) {
            note(each, map.parent(each), map.coordinate_system(each), map.priority(each), std::string(map.name(each)),
                 map.is_enabled(each), map.shape(each), map.value(each));
            const vc::detail::region_links& links =
                vc::detail::region_link::source_of(map).engine.tree.links[each.index()];
            note(links.added_at, links.rank.sequence, links.edited_at, links.value_set_at);
        });
        for (int i = 0; i < 3; ++i) note(*map.add(map.root(), vc::universe{}, 0));
        return all;
    };
    deep_samples::map_type loaded;
    if (vc::load(loaded, std::as_bytes(file)) && describe(loaded) == describe(sample)) return true;
    std::printf("%s: It does not load as the sample.\n", name);
    return false;
}

inline int check_stored_regions() {
    const auto sample = deep_samples::map();
    constexpr std::uint64_t hash = 0x9C7F34BE0539B872;
    return failures_in({loads_regions_as("regions_1", regions_1, sample), saves_as("regions", hash, sample)});
}

/// Format 1 lacks the regions' names and fingerprints, which the next update supplies.
inline bool loads_tracker_as(const char* name, std::span<const unsigned char> file) {
    const flat_samples::map_type map = flat_samples::map();
    const auto describe = [&](flat_samples::tracker_type tracker) {
        std::uint64_t all = 0;
        const auto note = [&](const auto&... parts) { all = vc::digest(std::tie(all, parts...)); };
        tracker.for_each_agent([&](vc::agent_handle each) {
            note(each, tracker.region(each), tracker.position(each), tracker.coordinate_system(each));
        });
        for (const auto& event : tracker.update(map))
            note(event.kind, event.cause, event.agent, event.tag, event.region, event.fraction, event.value);
        note(tracker);
        return all;
    };
    flat_samples::tracker_type loaded;
    if (vc::load(loaded, std::as_bytes(file)) && describe(loaded) == describe(flat_samples::tracker(map))) return true;
    std::printf("%s: It does not load as the sample.\n", name);
    return false;
}

inline int check_stored_tracker() {
    const auto sample = flat_samples::tracker();
    constexpr std::uint64_t hash = 0x0A37A59F67EFD0FD;
    return failures_in({loads_tracker_as("tracker_1", tracker_1), saves_as("tracker", hash, sample)});
}

inline int check_stored_value() {
    const auto sample = std::pair<int, std::string>{-300, "tick"};
    constexpr std::uint64_t hash = 0xF2570C8CA354297C;
    return failures_in({loads_as("value_1", value_1, sample), saves_as("value", hash, sample)});
}

/// It is stored with its map, so the file has their tie.
inline bool loads_tracker_2() {
    const flat_samples::map_type map = flat_samples::map_2();
    flat_samples::tracker_type tracker = flat_samples::tracker_2(map);
    flat_samples::map_type loaded_map;
    flat_samples::tracker_type loaded;
    if (vc::load(std::tie(loaded_map, loaded), std::as_bytes(std::span(tracker_2))) &&
        vc::digest(std::tie(loaded_map, loaded)) == vc::digest(std::tie(map, tracker)) &&
        loaded.update(loaded_map).size() == tracker.update(map).size() && vc::digest(loaded) == vc::digest(tracker)) {
        return true;
    }
    std::puts("tracker_2: It does not load as the sample.");
    return false;
}

inline int check_format_2() {
    const auto check = [](const char* name, std::span<const unsigned char> file, auto make) {
        return loads_as(name, file, make());
    };
    return failures_in({check("grid_2", grid_2, &flat_samples::grid_2), check("tree_2", tree_2, &deep_samples::tree_2),
                        check("interest_2", interest_2, &flat_samples::world_2),
                        check("contacts_2", contacts_2, &deep_samples::contacts_2),
                        check("regions_2", regions_2, &deep_samples::map_2), loads_tracker_2(),
                        loads_as("value_2", value_2, std::pair<int, std::string>{-300, "tick"})});
}

inline int check_stored() {
    return check_stored_grid() + check_stored_tree() + check_stored_interest() + check_stored_contacts() +
           check_stored_regions() + check_stored_tracker() + check_stored_value() + check_format_2();
}

}  // namespace samples
