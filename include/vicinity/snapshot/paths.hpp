// The paths that a region tracker's agents are on. Each is stored once, as a shorter path and one more region.
#pragma once

#include <vicinity/region_tracker/engine.hpp>
#include <vicinity/snapshot/handle_table.hpp>
#include <vicinity/snapshot/values.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Whether a slot that is not alive is that of an agent whose leaves are still to come.
template <scalar S, std::size_t N>
bool awaits_leaves(const tracker_engine<S, N>& tracker, std::uint32_t slot) noexcept {
    return tracker.places.is_listed(agent_index{slot});
}

/// Numbers the paths in the order in which the agents first need them, the shorter first. Unlike their indices, that
/// does not depend on which paths there have been. The empty path is number 0.
class path_numbers {
public:
    template <scalar S, std::size_t N>
    path_numbers(const tracker_engine<S, N>& tracker, memory* resource) : in_order_(resource), numbers_(resource) {
        numbers_.resize(greater<std::size_t>(snapshot_access::details_of(tracker.paths).size(), 1));
        std::fill(numbers_.begin(), numbers_.end(), none);
        numbers_[empty_path] = 0;
        in_order_.push_back(empty_path);
        for (std::uint32_t slot = 0; slot < tracker.agents.slot_count(); ++slot) {
            if (!tracker.agents.is_alive(slot) && !awaits_leaves(tracker, slot)) continue;
            const std::size_t first = in_order_.size();
            for (path_index path = tracker.agents[slot].path; numbers_[path] == none;
                 path = tracker.paths[path].outer) {
                in_order_.push_back(path);
            }
            std::reverse(in_order_.begin() + first, in_order_.end());
            for (std::size_t i = first; i < in_order_.size(); ++i) numbers_[in_order_[i]] = narrow(i);
        }
    }

    [[nodiscard]] std::uint32_t of(path_index path) noexcept { return numbers_[path]; }

    /// All but the empty path.
    [[nodiscard]] std::span<const path_index> paths() noexcept { return {in_order_.begin() + 1, in_order_.end()}; }

private:
    local_buffer<path_index, 1024> in_order_;
    local_buffer<std::uint32_t, 1024> numbers_;
};

template <class Value>
void write_paths(byte_writer& out, const path_table& paths, path_numbers& numbers, const value_store<Value>& values) {
    const auto& lists = snapshot_access::region_lists_of(paths);
    out.index_set(narrow(lists.size()), [&](std::uint32_t region) { return lists[region_index{region}] != no_path; });
    out.u32(narrow(numbers.paths().size()));
    for (const path_index path : numbers.paths()) {
        out.u32(numbers.of(paths[path].outer));
        out.u64(paths[path].region.to_bits());
        write_value(out, values[path]);
        const region_identity& known = paths.identity_of(path);
        out.u64(known.fingerprint);
        out.flag(known.names != no_name_path);
        if (known.names != no_name_path) out.u64(known.names);
        out.integer(known.value_set_at);
    }
}

/// Whether some path has a region twice. It walks the trie, and marks the regions on the way down.
inline bool has_loop(const path_table& paths, memory* resource) {
    const auto& details = snapshot_access::details_of(paths);
    bit_set<> is_on_path(resource);
    is_on_path.provide_for(snapshot_access::region_lists_of(paths).size());
    for (path_index path = details[empty_path].first_inner; path != no_path;) {
        if (is_on_path.contains(paths[path].region.index())) return true;
        is_on_path.insert(paths[path].region.index());
        path_index next = details[path].first_inner;
        for (; next == no_path && path != empty_path; path = paths[path].outer) {
            is_on_path.erase(paths[path].region.index());
            next = details[path].same_outer.next;
        }
        path = next;
    }
    return false;
}

/// Into a table that has at most the empty path, so each path's index is its number. They have no users yet.
template <class Value>
void read_paths(byte_reader& in, path_table& paths, value_store<Value>& values) {
    const stored_index_set regions = in.index_set(count_limit);
    paths.provide_for_regions(regions.extent);
    const std::uint32_t count = in.count(12, lesser(value_store<Value>::size_limit - 1, count_limit_for(128)));
    for (std::uint32_t i = 0; i < count; ++i) {
        const path_index outer{in.u32()};
        const auto region = region_handle::from_bits(in.u64());
        const bool is_region =
            regions.contains(region.index()) && region.index() != root_index && region.generation() % 2 != 0;
        if (!in.require(outer < paths.size() && is_region)) return;
        values.emplace(paths.prepare(), read_value<Value>(in));
        region_identity known;
        if (in.version() >= 2) {
            known.fingerprint = in.u64();
            if (in.flag()) known.names = name_path{in.u64()};
            known.value_set_at = in.integer<std::uint64_t>();
        }
        paths.add(outer, region, known);
    }
    in.require(count == 0 || !has_loop(paths, in.resource()));
}

// The hints are the table's three kinds of list, which decide the order of a region's occupants: the paths that extend
// each path, those that end in each region, and the agents on each path. The members of all the lists of one kind
// follow each other. Going through them backward, and moving each to the front of its list, restores the order.

inline void write_path_lists(byte_writer& out, const path_table& paths, path_numbers& numbers) {
    if (numbers.paths().empty()) return;
    const auto& details = snapshot_access::details_of(paths);
    const auto write_inner = [&](path_index outer) {
        for (path_index each = details[outer].first_inner; each != no_path; each = details[each].same_outer.next) {
            out.u32(numbers.of(each));
        }
    };
    write_inner(empty_path);
    for (const path_index path : numbers.paths()) write_inner(path);
    for (path_index each : snapshot_access::region_lists_of(paths)) {
        for (; each != no_path; each = details[each].same_region.next) out.u32(numbers.of(each));
    }
    const auto& links = snapshot_access::agent_links_of(paths);
    for (const path_index path : numbers.paths()) {
        for (agent_index each = paths[path].first_agent; each != none; each = links[each].next) out.u32(each);
    }
}

template <class Index, class LinkOf>
void move_to_front(Index& head, Index member, const LinkOf& link_of) noexcept {
    unlink_from(head, member, link_of);
    link_first(head, member, link_of);
}

/// `path_of(agent)` takes any index, and gives the empty path for one that is no agent's.
inline void read_path_lists(byte_reader& in, path_table& paths, std::uint32_t agents_on_paths,
                            function_ref<path_index(std::uint32_t)> path_of) {
    auto& details = snapshot_access::details_of(paths);
    const std::uint32_t count = paths.size() == 0 ? 0 : narrow(paths.size() - 1);
    const stored_words by_outer = in.words(count);
    const stored_words by_region = in.words(count);
    const stored_words agents = in.words(agents_on_paths);
    for (std::uint32_t i = by_region.size; i-- != 0;) {
        const path_index inner{by_outer[i]};
        const path_index ending{by_region[i]};
        if (!in.require(inner - 1 < count && ending - 1 < count)) return;
        move_to_front(details[paths[inner].outer].first_inner, inner,
                      [&](path_index each) -> auto& { return details[each].same_outer; });
        move_to_front(snapshot_access::region_lists_of(paths)[index_of(paths[ending].region)], ending,
                      [&](path_index each) -> auto& { return details[each].same_region; });
    }
    for (std::uint32_t i = agents.size; i-- != 0;) {
        const path_index path = path_of(agents[i]);
        if (!in.require(path != empty_path)) return;
        move_to_front(snapshot_access::nodes_of(paths)[path].first_agent, agent_index{agents[i]},
                      [&](agent_index each) -> auto& { return snapshot_access::agent_links_of(paths)[each]; });
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
