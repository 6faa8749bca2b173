// One agent's part of an update: from its old path, through its swept moves, to its new path. The policies are defined
// here. It writes only to its task's workspace, and to the agent's own safe box.
#pragma once

#include <vicinity/region_tracker/algorithms/along_segment.hpp>
#include <vicinity/region_tracker/algorithms/at_position.hpp>
#include <vicinity/region_tracker/algorithms/matching.hpp>
#include <vicinity/regions/algorithms/safe_box.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class agent_update {
public:
    /// Unless `was_tree_edited`, the tree is as it was at the last update, and old paths need no check.
    agent_update(tracker_engine<S, N>& state, const region_reader<S, N>& map, bool was_tree_edited, agent_index agent,
                 tracker_workspace& out) noexcept
        : state_(state),
          map_(map),
          was_tree_edited_(was_tree_edited),
          agent_(agent),
          out_(out),
          first_(out.entries.size()) {}

    VICINITY_NOINLINE void run() {
        const agent_record& record = state_.agents[agent_];
        const std::size_t first_change = out_.changes.size();
        for (path_index node = record.region ? record.path : empty_path; node != empty_path;
             node = state_.paths[node].outer) {
            const region_handle remembered = state_.paths[node].region;
            const region_index matched = state_.matches.empty() ? no_region : match_for(state_, remembered);
            out_.entries.push_back({matched != no_region ? matched : index_of(remembered), node});
        }
        std::reverse(out_.entries.begin() + first_, out_.entries.end());
        intact_ = was_tree_edited_ ? count_intact() : path().size();

        for (std::uint32_t leg = state_.leg_lists[agent_].first; leg != none; leg = state_.legs[leg].next) {
            follow(state_.legs[leg]);
        }
        const at_position<S, N> end{map_, state_.places.position_of(agent_), state_.body_radius_of(agent_),
                                    state_.margin};
        catch_up(state_.systems[agent_], state_.changes_of(agent_), end, 1);
        state_.places.set_safe_box(agent_, safe_box(end));
        if (out_.changes.size() == first_change && is_as_it_was(record)) return out_.entries.truncate(first_);
        out_.final_systems.push_back({agent_, system_});
        if (system_ && region_ == no_region) out_.entries.push_back({index_of(system_), no_path});
        // The new path is left empty here. The update finds it in the trie afterward, on one thread.
        out_.outcomes.push_back({state_.agents.handle_of(agent_), record.tag, map_.handle_of(region_), record.path,
                                 empty_path, out_.entries.size(), out_.changes.size()});
    }

private:
    /// Whether the update need do no more. After a shift of the origin that is so of nearly everyone, and outcomes for
    /// them all would take more memory than the agents do.
    [[nodiscard]] bool is_as_it_was(const agent_record& record) const noexcept {
        if (record.changes != 0 || !state_.matches.empty() || region_ == no_region ||
            map_.handle_of(region_) != record.region || system_ != state_.systems[agent_]) {
            return false;
        }
        path_index outer = empty_path;
        for (const path_entry& each : path()) {
            if (each.node == no_path || state_.paths[each.node].outer != std::exchange(outer, each.node)) return false;
            if (was_tree_edited_ && state_.paths.identity_of(each.node).value_stamp != map_.value_stamp_of(each.region))
                return false;
        }
        return outer == record.path;
    }

    VICINITY_NOINLINE void follow(const sweep_leg<S, N>& leg) {
        catch_up(leg.system, leg.changes, {map_, leg.from, leg.radius, state_.margin}, 0);
        if (!has_active_system() || leg.from == leg.to) return;
        why_ = cause::moved;
        along_segment<S, N> way(map_, index_of(system_), leg, state_.margin, out_);
        way.travel([&](double fraction) { update_path(way, fraction); });
        update_path(at_position<S, N>{map_, leg.to, leg.radius, state_.margin}, 1);
    }

    /// The regions that the agent is in so far, from the outside in.
    [[nodiscard]] slice<path_entry> path() const noexcept {
        return {out_.entries.begin() + first_, out_.entries.end()};
    }

    [[nodiscard]] bool is_gone(const path_entry& each) const noexcept {
        return was_tree_edited_ && each.node != no_path &&
               !map_.still_has(each.region, state_.paths.identity_of(each.node).birth);
    }

    /// How much of the path, from the outside, is still alive, enabled and in place.
    [[nodiscard]] std::size_t count_intact() const noexcept {
        std::size_t count = 0;
        region_index above = root_index;
        for (const path_entry& each : path()) {
            if (is_gone(each) || !map_.is_enabled(each.region) || map_.parent_of(each.region) != above) break;
            above = each.region;
            ++count;
        }
        return count;
    }

    [[nodiscard]] bool is_on_intact_path(region_index region) const noexcept {
        const std::uint32_t depth = map_.depth_of(region);
        return depth == 0 || (depth <= intact_ && path()[depth - 1].region == region);
    }

    /// Takes in a move that was not swept, and all else that has happened since the path was last updated.
    void catch_up(region_handle system, change_bits changes, const at_position<S, N>& where, double fraction) {
        if (is_placed_anew(changes)) {
            const region_handle given = given_region(state_, map_, system, changes);
            system_ = system_of(given);
            start_ = index_of((changes & has_start_region) != 0 ? given : system_);
        } else if (!has_updated_path_) {
            system_ = was_tree_edited_ ? system_of(carried_over(system)) : system;
        }
        if ((changes & was_removed) != 0) system_ = {};
        // The first call has taken in all of the tree's edits, so only a move is left to explain a later one.
        why_ = cause_of(has_updated_path_ ? changes | was_moved : changes);
        const bool may_be_edits = was_tree_edited_ && !has_updated_path_ && why_ == cause::moved;
        const bool is_path_broken = may_be_edits && (is_another_history() || was_path_reparented());
        const std::size_t first_change = out_.changes.size();
        update_path(where, fraction);
        if (may_be_edits) blame_edits({out_.changes.begin() + first_change, out_.changes.end()}, is_path_broken);
    }

    /// Whether the tree has been replaced or rewound, so that its clock cannot say what is new.
    [[nodiscard]] bool is_another_history() const noexcept {
        return (state_.seen.lineage != map_.lineage() && !state_.is_loaded_without(map_.lineage())) ||
               map_.sequence() < state_.seen.sequence;
    }

    [[nodiscard]] bool was_path_reparented() const noexcept {
        for (const path_entry& each : path()) {
            if (!is_gone(each) && map_.rank_of(each.region).sequence > state_.seen.sequence) return true;
        }
        return false;
    }

    /// A move is noticed only if it leaves the safe box, which is a cache and must not decide a cause. So where an edit
    /// has a part in a crossing, the edit is the cause, as it is for an agent that has stayed in its box.
    VICINITY_NOINLINE void blame_edits(slice<tracker_workspace::change> crossings, bool has_part) const noexcept {
        for (const tracker_workspace::change& each : crossings) {
            has_part = has_part || each.why != cause::moved ||
                       map_.was_edited_after(index_of(each.region), state_.seen.sequence);
        }
        for (tracker_workspace::change& each : crossings) {
            if (!has_part || each.why != cause::moved) continue;
            const bool is_new =
                each.kind == transition::enter && map_.was_added_after(index_of(each.region), state_.seen.sequence);
            each.why = is_new ? cause::added : cause::edited;
        }
    }

    static cause cause_of(change_bits changes) noexcept {
        if ((changes & was_removed) != 0) return cause::removed;
        if ((changes & was_added) != 0) return cause::added;
        if ((changes & was_transferred) != 0) return cause::transferred;
        return changes == was_moved ? cause::moved : cause::edited;
    }

    /// Null for a stale handle.
    [[nodiscard]] region_handle system_of(region_handle region) const noexcept {
        return map_.contains(region) ? map_.handle_of(map_.system_of(index_of(region))) : region_handle{};
    }

    [[nodiscard]] bool has_active_system() const noexcept { return system_ && map_.is_active(index_of(system_)); }

    /// The agent's coordinate system of the last update, by its handle in this tree. Null if the tree lacks it.
    [[nodiscard]] region_handle carried_over(region_handle system) const noexcept {
        if (system == root_region) return system;
        for (path_index node = state_.agents[agent_].path; node != empty_path; node = state_.paths[node].outer) {
            if (state_.paths[node].region != system) continue;
            if (!state_.matches.empty()) return map_.handle_of(match_for(state_, system));
            return map_.still_has(index_of(system), state_.paths.identity_of(node).birth) ? system : region_handle{};
        }
        return system;  // It is null, or all that a snapshot of format 1 has to go by.
    }

    /// After an add or a transfer, the old path has no say, and no margin keeps the agent anywhere.
    [[nodiscard]] bool starts_anew() const noexcept { return start_ != no_region; }

    /// Finds the path for where the agent is now. The first `kept` of the old one stay, and `next` has the rest.
    template <class Where>
    VICINITY_NOINLINE void update_path(const Where& where, double fraction) {
        out_.next.clear();
        std::size_t kept = 0;
        region_ = no_region;
        if (has_active_system()) {
            const region_index system = index_of(system_);
            if (state_.policy == overlap_policy::all) {
                find_all(where, system);
            } else {
                region_ = state_.policy == overlap_policy::stay ? walk_from_last(where, system)
                                                                : walk_from_top(where, system);
                if (region_ != no_region) kept = add_ancestry(region_, true);
            }
        }
        replace_suffix(kept, fraction);
        intact_ = path().size();
        has_updated_path_ = true;
        start_ = no_region;
    }

    /// The policy `stay`.
    template <class Where>
    [[nodiscard]] region_index walk_from_last(const Where& where, region_index system) const {
        const region_index last = intact_ == 0 ? root_index : path()[intact_ - 1].region;
        const bool resumes = !starts_anew() && map_.system_of(last) == system;
        const auto stays_in = [&](region_index region) {
            if (resumes) return where.keeps(region);
            return region == system ? is_in_system(where, system) : map_.is_active(region) && where.contains(region);
        };
        const region_index top = starts_anew() ? start_ : system;
        return map_.walk_from(resumes ? last : top, stays_in,
                              [&](region_index parent) { return where.first_child(parent); });
    }

    /// The policy `first`. A child that the agent is in, and that the margin keeps it in, competes with the others.
    template <class Where>
    [[nodiscard]] region_index walk_from_top(const Where& where, region_index system) const {
        const auto first_child = [&](region_index parent) {
            const region_index first = where.first_child(parent);
            const std::uint32_t depth = map_.depth_of(parent);
            if (state_.margin == 0 || starts_anew() || depth >= intact_ || !is_on_intact_path(parent)) return first;
            const region_index held = path()[depth].region;
            return !map_.is_system(held) && map_.precedes(held, first) && where.keeps(held) ? held : first;
        };
        return map_.walk_from(
            system, [&](region_index /*system*/) { return is_in_system(where, system); }, first_child);
    }

    /// The policy `all`.
    template <class Where>
    void find_all(const Where& where, region_index system) {
        if (!is_in_system(where, system)) return;
        add_ancestry(system, false);
        const std::size_t outer = out_.next.size();
        where.for_each_member(system, [&](region_index region) { out_.next.push_back(region); });
        for (const path_entry& each : state_.margin > 0 && !starts_anew() ? path() : slice<path_entry>{}) {
            if (is_gone(each) || each.region == system || map_.system_of(each.region) != system ||
                !map_.is_active(each.region))
                continue;
            if (!where.contains(each.region) && where.keeps(each.region)) out_.next.push_back(each.region);
        }
        map_.sort_outside_in(out_.next.begin() + outer, out_.next.end());
        region_ = system;
        for (const region_index each : out_.next)
            region_ = map_.depth_of(each) > map_.depth_of(region_) ? each : region_;
    }

    template <class Where>
    [[nodiscard]] VICINITY_NOINLINE bool is_in_system(const Where& where, region_index system) const {
        if (system == root_index) return true;
        for (const path_entry& each : starts_anew() ? slice<path_entry>{} : path()) {
            if (each.region == system && !is_gone(each)) return where.keeps(system);
        }
        return where.contains(system);
    }

    /// Puts a region and its ancestors in `next`, from the outside in. With `shares_path` it leaves out those that the
    /// old path begins with, and returns how many they are.
    VICINITY_NOINLINE std::size_t add_ancestry(region_index region, bool shares_path) {
        for (; region != root_index && !(shares_path && is_on_intact_path(region)); region = map_.parent_of(region)) {
            out_.next.push_back(region);
        }
        std::reverse(out_.next.begin(), out_.next.end());
        return map_.depth_of(region);
    }

    /// Reports the difference between the path after its first `kept` and `next`, and makes the change.
    VICINITY_NOINLINE void replace_suffix(std::size_t kept, double fraction) {
        const slice<path_entry> suffix = path().subspan(kept);
        // Two branches of a tree have nothing in common, unless an edit has moved a region from one to the other.
        const bool may_share =
            (was_tree_edited_ || state_.policy == overlap_policy::all) && !suffix.empty() && !out_.next.empty();
        if (may_share) prepare_look_up();
        for (std::size_t i = suffix.size(); i-- > 0;) {
            const path_entry& each = suffix[i];
            if (is_gone(each)) {
                out_.changes.push_back(
                    {state_.paths[each.node].region, each.node, transition::leave, cause::removed, fraction});
            } else if (path_index* const node = may_share ? kept_node_of(each.region) : nullptr) {
                *node = each.node;
            } else {
                const bool is_disabled = was_tree_edited_ && !map_.is_active(each.region) && why_ == cause::moved;
                report(each.region, transition::leave, is_disabled ? cause::edited : why_, fraction);
            }
        }
        out_.entries.truncate(first_ + kept);
        for (const region_index region : out_.next) {
            const path_index node = may_share ? *kept_node_of(region) : not_yet_in;
            const bool is_new = why_ == cause::edited && map_.was_added_after(region, state_.seen.sequence);
            if (node == not_yet_in) report(region, transition::enter, is_new ? cause::added : why_, fraction);
            out_.entries.push_back({region, node == not_yet_in ? no_path : node});
        }
    }

    void report(region_index region, transition kind, cause why, double fraction) {
        out_.changes.append(map_.handle_of(region), no_path, kind, why, fraction);
    }

    void prepare_look_up() {
        out_.next_by_slot.clear();
        for (const region_index region : out_.next) out_.next_by_slot.push_back(region);
        compact_sort(out_.next_by_slot.begin(), out_.next_by_slot.end(),
                     [](region_index a, region_index b) { return a < b; });
        out_.kept_nodes.assign(out_.next.size(), not_yet_in);
    }

    /// Null if the region is not in `next`.
    [[nodiscard]] path_index* kept_node_of(region_index region) const noexcept {
        const region_index* const first = out_.next_by_slot.begin();
        const region_index* const found = std::lower_bound(first, first + out_.next.size(), region);
        return found != out_.next_by_slot.end() && *found == region ? out_.kept_nodes.begin() + (found - first)
                                                                    : nullptr;
    }

    [[nodiscard]] aabb<S, N> safe_box(const at_position<S, N>& where) const {
        if (!system_) return everywhere<S, N>;
        if (region_ == no_region) return nowhere<S, N>;
        const region_index system = index_of(system_);
        safe_box_builder<S, N> safe(map_, where.p, where.radius);
        if (state_.policy == overlap_policy::stay) {
            if (state_.margin > 0) safe.allow_for_margin(region_);
            safe.stay_on_this_side(region_);
            safe.allow_for_children_of(region_);
            return safe.box;
        }
        // Each region of the path below the system is among the children or the members that are allowed for.
        if (system != root_index) safe.stay_on_this_side(system);
        for (const path_entry& each : path()) {
            if (map_.system_of(each.region) != system) continue;
            if (state_.margin > 0) safe.allow_for_margin(each.region);
            if (state_.policy == overlap_policy::first) safe.allow_for_children_of(each.region);
        }
        if (state_.policy == overlap_policy::all) {
            safe.allow_for_members_of(system);
        } else if (system == root_index) {
            safe.allow_for_children_of(root_index);
        }
        return safe.box;
    }

    /// In `kept_nodes`, marks a region that was not on the old path. `no_path` cannot, since it already stands for one
    /// that was entered earlier in this same update.
    static constexpr path_index not_yet_in{none - 1};

    tracker_engine<S, N>& state_;
    const region_reader<S, N>& map_;
    bool was_tree_edited_;
    agent_index agent_;
    tracker_workspace& out_;
    std::size_t first_;       // Where its path begins in the workspace's entries.
    std::size_t intact_ = 0;  // How much of the path is still a line of descent in the tree.
    region_handle system_{};
    region_index region_ = no_region;  // The best container.
    region_index start_ = no_region;   // After an add or a transfer: where the next walk begins.
    cause why_ = cause::moved;
    bool has_updated_path_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
