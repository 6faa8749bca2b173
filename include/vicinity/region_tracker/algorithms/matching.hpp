// Which regions of a tree are those that a tracker remembers, when their births cannot tell: the tracker has been
// loaded without the tree, or the tree is no copy of the one that it last saw.
//
// A region with a path of names to itself is the one that has that path now, whatever its handle. Any other is the same
// only if its handle, its fingerprint and its value agree, and those of the regions above it too. Where the evidence is
// short of that, the match is *doubtful*: the agent leaves the region and enters it again, so nothing passes in
// silence, but it keeps its coordinate system.
#pragma once

#include <vicinity/region_tracker/engine.hpp>
#include <vicinity/regions/algorithms/reader.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class region_matcher {
public:
    region_matcher(tracker_engine<S, N>& state, const region_reader<S, N>& map, const value_keeper& values) noexcept
        : state_(state), paths_(state.paths), matches_(state.matches), map_(map), values_(values) {}

    /// Fills in the engine's `matches`.
    VICINITY_COLD void run() {
        paths_.provide_for_regions(map_.slot_count());
        matches_.assign(paths_.region_extent(), {});
        paths_.for_each_region([&](path_index node) { match_by_names(node); });

        local_buffer<region_index, 256> by_content(matches_.resource());
        paths_.for_each_region([&](path_index node) {
            if (match_by_content(node)) by_content.push_back(index_of(paths_[node].region));
        });
        if (!has_mismatch_) return;
        map_.sort_outside_in(by_content.begin(), by_content.end());
        for (const region_index region : by_content) {
            matches_[region].trust = lesser(matches_[region].trust,
                                            lesser(trust_in(map_.parent_of(region)), trust_in(map_.system_of(region))));
        }
    }

private:
    void match_by_names(path_index node) {
        const region_handle remembered = paths_[node].region;
        matches_[index_of(remembered)].remembered = remembered;
        const region_index found = map_.name_paths().unique(paths_.identity_of(node).names);
        if (found == no_region || matches_[found].is_taken) return;
        accept(node, found, match_trust::certain, compare_values(node, found));
    }

    bool match_by_content(path_index node) {
        const region_identity& known = paths_.identity_of(node);
        const region_index region = index_of(paths_[node].region);
        if (matches_[region].trust != match_trust::no_match) return false;
        const bool could_be = map_.contains(paths_[node].region) && !matches_[region].is_taken &&
                              (known.fingerprint == 0 || known.fingerprint == map_.identity_of(region).fingerprint);
        const value_match value = could_be ? compare_values(node, region) : value_match::different;
        if (value == value_match::different) {
            has_mismatch_ = true;
            return false;
        }
        // If the value cannot tell, the handle has to. It may have shifted if the tree has had more or fewer regions.
        const bool is_doubtful = known.names != no_name_path || (value != value_match::equal && may_have_shifted());
        accept(node, region, is_doubtful ? match_trust::doubtful : match_trust::certain, value);
        return true;
    }

    void accept(path_index node, region_index region, match_trust trust, value_match value) noexcept {
        region_match& match = matches_[index_of(paths_[node].region)];
        const bool has_same_handle = map_.handle_of(region) == match.remembered;
        match.region = region;
        match.trust = trust;
        match.keeps_node =
            has_same_handle && (value == value_match::equal ||
                                (value == value_match::unknown && !has_new_value(node, region) && !may_have_shifted()));
        matches_[region].is_taken = true;
        has_mismatch_ = has_mismatch_ || !has_same_handle || trust != match_trust::certain;
    }

    /// A value that has been set since says nothing against the region.
    [[nodiscard]] value_match compare_values(path_index node, region_index region) const {
        const value_match found = values_.compare(node, region);
        return found == value_match::different && has_new_value(node, region) ? value_match::unknown : found;
    }

    [[nodiscard]] bool has_new_value(path_index node, region_index region) const noexcept {
        const region_identity& known = paths_.identity_of(node);
        const std::uint64_t set_at = map_.identity_of(region).value_set_at;
        return known.fingerprint != 0 ? set_at != known.value_set_at : set_at > state_.seen.sequence;
    }

    [[nodiscard]] bool may_have_shifted() const noexcept {
        return state_.seen.additions != 0 && state_.seen.additions != map_.additions();
    }

    /// Whether a region of the tree is the one that the tracker knew by the same handle, if it knew any.
    [[nodiscard]] match_trust trust_in(region_index region) const noexcept {
        const region_match& match = matches_[region];
        if (match.remembered != map_.handle_of(region)) return match_trust::certain;
        return match.region == region ? match.trust : match_trust::no_match;
    }

    const tracker_engine<S, N>& state_;
    path_table& paths_;
    scratch<region_match>& matches_;
    const region_reader<S, N>& map_;
    const value_keeper& values_;
    bool has_mismatch_ = false;
};

/// Where the tree has a region that is on one of the tracker's paths, or `no_region`. There must be matches.
template <scalar S, std::size_t N>
region_index match_for(const tracker_engine<S, N>& tracker, region_handle remembered) noexcept {
    const region_match& match = tracker.matches[index_of(remembered)];
    return match.remembered == remembered && match.trust != match_trust::no_match ? match.region : no_region;
}

/// A region that was given to an add or a transfer, by its handle in this tree. That differs only if the tracker has
/// been saved since, and only a path of names can give it another.
template <scalar S, std::size_t N>
region_handle given_region(const tracker_engine<S, N>& tracker, const region_reader<S, N>& map, region_handle given,
                           change_bits changes) noexcept {
    if ((changes & was_given_before_load) == 0 || !tracker.is_loaded_without(map.lineage())) return given;
    const buffer<named_system>& systems = tracker.named_systems;
    const named_system* const system = std::partition_point(
        systems.begin(), systems.end(), [&](const named_system& each) { return each.handle.index() < given.index(); });
    region_index found = given.index() < tracker.matches.size() ? match_for(tracker, given) : no_region;
    if (system != systems.end() && system->handle == given) found = map.name_paths().unique(system->names);
    return found != no_region ? map.handle_of(found) : given;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
