// The paths that agents are on, in a trie. A node is a region at the end of a shorter path, so an agent's whole path is
// one number, and the regions that it stays in cost nothing when it crosses a border.
#pragma once

#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/slots.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/region_tracker/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A node never changes what it says of its region, and the shell keeps a copy of the region's value for it. So it can
/// still report the leave when the tree no longer can, and a region that gets a new value gets a new node.
class path_table {
public:
    /// What a crossing reads.
    struct node {
        region_handle region;
        path_index outer = no_path;  // The path without its last region.
        std::uint32_t users = 0;     // The agents on this path, the nodes that extend it, and an update that holds it.
        agent_index first_agent{none};
    };

    /// Is told of each node that goes, so that its value can.
    using forget_value = function_ref<void(path_index)>;

    explicit path_table(memory* resource) noexcept
        : nodes_(resource), details_(resource), first_of_region_(resource), agents_(resource) {}
    static void parts(auto list) {
        list(&path_table::nodes_, &path_table::details_, &path_table::first_of_region_, &path_table::agents_);
    }

    [[nodiscard]] VICINITY_INLINE const node& operator[](path_index path) const noexcept { return nodes_[path]; }
    [[nodiscard]] const region_identity& identity_of(path_index path) const noexcept { return details_[path].known; }
    [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
    [[nodiscard]] std::size_t region_extent() const noexcept { return first_of_region_.size(); }

    void reserve_agents(std::size_t count) { agents_.reserve_exactly(count); }
    void provide_for_agent(agent_index agent) {
        agents_.extend(agent + std::size_t{1}, {});
        details_.extend(1, {});
        if (nodes_.size() == 0) nodes_.add({.region = {}, .users = 1});  // The empty path, which never goes.
    }
    void provide_for_regions(std::size_t count) { first_of_region_.extend(count, no_path); }

    /// The node for a region after `outer` that `is_current(node)` accepts, or `no_path`. It is in two lists, that of
    /// its region and that of its outer node, so both are searched in step and the shorter ends the search.
    template <class IsCurrent>
    [[nodiscard]] VICINITY_INLINE path_index find(path_index outer, region_index region,
                                                  const IsCurrent& is_current) const noexcept {
        path_index of_region = first_of_region_[region];
        if (of_region == no_path || (nodes_[of_region].outer == outer && is_current(of_region))) return of_region;
        for (path_index inner = details_[outer].first_inner; inner != no_path && of_region != no_path;
             inner = details_[inner].same_outer.next, of_region = details_[of_region].same_region.next) {
            if (nodes_[of_region].outer == outer && is_current(of_region)) return of_region;
            if (index_of(nodes_[inner].region) == region && is_current(inner)) return inner;
        }
        return no_path;
    }

    /// The node that the next `add` makes. That `add` cannot fail.
    path_index prepare() {
        const path_index path = nodes_.prepare();
        details_.extend(path + std::size_t{1}, {});
        return path;
    }

    /// It has no users yet.
    void add(path_index outer, region_handle region, const region_identity& known) {
        const path_index path = nodes_.add({region, outer});
        details_[path] = {known};
        link_first(details_[outer].first_inner, path, link_in<&details::same_outer>());
        link_first(first_of_region_[index_of(region)], path, link_in<&details::same_region>());
        hold(outer);
    }

    VICINITY_INLINE void hold(path_index path) noexcept { ++nodes_[path].users; }

    /// A node goes with its last user.
    VICINITY_INLINE void release(path_index path, const forget_value& forget) noexcept {
        VICINITY_ASSERT(nodes_[path].users != 0);
        if (--nodes_[path].users == 0) remove(path, forget);
    }

    /// The agent takes over a hold on `to`, and gives up the one on `from`. If they are the same it keeps its place,
    /// so that the order of a region's occupants does not depend on who was tested in vain.
    VICINITY_INLINE void move_agent(agent_index agent, path_index from, path_index to,
                                    const forget_value& forget) noexcept {
        const auto link_of = [&](agent_index each) -> list_link<agent_index>& { return agents_[each]; };
        if (from != to && from != empty_path) unlink_from(nodes_[from].first_agent, agent, link_of);
        if (from != to && to != empty_path) link_first(nodes_[to].first_agent, agent, link_of);
        release(from, forget);
    }

    /// Calls `visit(agent)` for each agent whose path has a node for the region in a slot, but goes into no node that
    /// `enters(node)` refuses.
    template <class Enters, class Visit>
    bool for_each_agent_through(region_index region, const Enters& enters, const Visit& visit) const {
        if (region >= first_of_region_.size()) return true;
        const auto link_of = [&](agent_index each) -> const list_link<agent_index>& { return agents_[each]; };
        for (path_index top = first_of_region_[region]; top != no_path; top = details_[top].same_region.next) {
            for (path_index path = top; path != no_path;) {
                const bool is_entered = enters(path);
                if (is_entered && !for_each_linked(nodes_[path].first_agent, link_of, visit)) return false;
                path = is_entered && details_[path].first_inner != no_path ? details_[path].first_inner
                                                                           : next_beside(path, top);
            }
        }
        return true;
    }

    /// Calls `visit(node)` with one node for each slot that has any.
    template <class Visit>
    void for_each_region(const Visit& visit) const {
        for (const path_index path : first_of_region_) {
            if (path != no_path) visit(path);
        }
    }

    /// Calls `edit(node, identity)` for every node but the empty path's.
    template <class Edit>
    void edit_identities(const Edit& edit) noexcept {
        for (path_index path = size() == 0 ? no_path : details_[empty_path].first_inner; path != no_path;) {
            edit(path, details_[path].known);
            path = details_[path].first_inner != no_path ? details_[path].first_inner : next_beside(path, empty_path);
        }
    }

    /// Returns whether the node did not yet have this mark.
    bool mark(path_index path, std::uint64_t with) noexcept { return std::exchange(details_[path].mark, with) != with; }

    // Nodes and agents lie far apart in memory. These start loading what `find` and `move_agent` will need.

    VICINITY_INLINE void prefetch_node_for(region_index region) const noexcept {
        if (first_of_region_[region] != no_path) VICINITY_PREFETCH(&nodes_[first_of_region_[region]]);
    }
    VICINITY_INLINE void prefetch_move(agent_index agent, path_index from, path_index to) const noexcept {
        VICINITY_PREFETCH(&agents_[agent]);
        VICINITY_PREFETCH(&nodes_[from]);
        VICINITY_PREFETCH(&nodes_[to]);
    }
    VICINITY_INLINE void prefetch_neighbors(agent_index agent, path_index to) const noexcept {
        const agent_index last{narrow(agents_.size() - 1)};  // In place of `none`, with no branch.
        VICINITY_PREFETCH(&agents_[lesser(agents_[agent].previous, last)]);
        VICINITY_PREFETCH(&agents_[lesser(agents_[agent].next, last)]);
        VICINITY_PREFETCH(&agents_[lesser(nodes_[to].first_agent, last)]);
    }

private:
    friend struct snapshot_access;

    struct details {
        region_identity known{};
        std::uint64_t mark = 0;
        path_index first_inner = no_path;
        list_link<path_index> same_outer{};
        list_link<path_index> same_region{};  // By the region's slot, so its earlier owners count too.
    };

    template <list_link<path_index> details::* Link>
    struct link_getter {
        list_link<path_index>& operator()(path_index path) const noexcept { return all[path].*Link; }
        buffer<details, path_index>& all;
    };

    template <list_link<path_index> details::* Link>
    link_getter<Link> link_in() noexcept {
        return {details_};
    }

    /// The next in a walk below `top`, past all that extend this one.
    [[nodiscard]] path_index next_beside(path_index path, path_index top) const noexcept {
        while (path != top && details_[path].same_outer.next == no_path) path = nodes_[path].outer;
        return path == top ? no_path : details_[path].same_outer.next;
    }

    /// Removes a node that has no users, and then each outer one of which it was the last.
    VICINITY_NOINLINE void remove(path_index path, const forget_value& forget) noexcept {
        for (bool is_unused = true; is_unused; is_unused = --nodes_[path].users == 0) {
            const node gone = nodes_[path];
            unlink_from(details_[gone.outer].first_inner, path, link_in<&details::same_outer>());
            unlink_from(first_of_region_[index_of(gone.region)], path, link_in<&details::same_region>());
            forget(path);
            nodes_.remove(std::exchange(path, gone.outer));
        }
    }

    record_pool<node, path_index> nodes_;
    buffer<details, path_index> details_;
    buffer<path_index, region_index> first_of_region_;
    buffer<list_link<agent_index>, agent_index> agents_;  // Among those on the same path.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
