// One agent's part of an update: from its old path, through its swept moves, to its new path. It writes only to its
// task's workspace, and to the agent's own safe box.
#pragma once

#include <vicinity/regions/safe_box.hpp>
#include <vicinity/regions/whereabouts.hpp>

namespace vicinity::detail {

template <class State, class Store>
class agent_survey {
    using S = typename Store::S;
    static constexpr std::size_t N = Store::N;

public:
    /// Unless `is_edited`, the tree is as it was at the last update, and old paths need no check.
    agent_survey(State& state, const Store& map, bool is_edited, std::uint32_t agent, tracker_workspace& out) noexcept
        : state_(state), map_(map), is_edited_(is_edited), agent_(agent), out_(out), first_(out.ties.size()) {}

    void run() {
        const agent_record& record = state_.agents[agent_];
        const std::span<const tie> old = state_.occupancy.ties(record.path);
        out_.ties.resize(first_ + old.size());
        for (std::size_t i = 0; i < old.size(); ++i) path()[i] = old[i];
        intact_ = is_edited_ ? count_intact() : old.size();

        for (std::uint32_t leg = record.first_leg; leg != none; leg = state_.legs[leg].next) travel(state_.legs[leg]);
        agent_place<S, N>& place = state_.places[agent_];
        arrive(record.system, state_.changes_of(agent_), place.position, 1);
        place.safe = safe_box(place.position);
        out_.verdicts.push_back({agent_, system_, region_, out_.changes.size(), out_.ties.size()});
    }

private:
    [[nodiscard]] std::span<tie> path() const noexcept { return {out_.ties.begin() + first_, out_.ties.end()}; }

    [[nodiscard]] bool is_gone(const tie& each) const noexcept {
        if (!is_edited_ || each.link == none) return false;
        return each.target >= map_.nodes.slot_count() || !map_.nodes.is_alive(each.target) ||
               map_.links[each.target].birth != state_.memos[each.target].birth;
    }

    /// How much of the path, from the outside, is still alive, enabled and in place.
    [[nodiscard]] std::size_t count_intact() const noexcept {
        std::uint32_t above = root_index;
        const auto is_broken = [&](const tie& each) {
            return is_gone(each) || !map_.nodes[each.target].is_enabled ||
                   map_.nodes[each.target].parent != std::exchange(above, each.target);
        };
        return static_cast<std::size_t>(std::find_if(path().begin(), path().end(), is_broken) - path().begin());
    }

    [[nodiscard]] VICINITY_INLINE bool is_on_path(std::uint32_t region) const noexcept {
        const std::uint32_t depth = map_.nodes[region].depth;
        return depth == 0 || (depth <= intact_ && path()[depth - 1].target == region);
    }

    VICINITY_NOINLINE void travel(const sweep_leg<S, N>& leg) {
        arrive(leg.system, leg.changes, leg.from, 0);
        if (!system_.handle || leg.from == leg.to) return;
        why_ = cause::moved;
        along_segment<Store> way(map_, system_.handle.index(), leg.from, leg.to, state_.options.margin, out_);
        way.travel([&](double fraction) { step(way, fraction); });
        step(at_position<Store>{map_, leg.to, state_.options.margin}, 1);
    }

    /// A jump, and all else that has happened since the last step.
    void arrive(system_ref system, change_bits changes, const vec<S, N>& p, double fraction) {
        const bool is_fresh = (changes & (was_added | was_transferred)) != 0;
        if (is_fresh || !has_stepped_) system_ = is_fresh || is_edited_ ? checked(system, is_fresh) : system;
        if ((changes & was_removed) != 0) system_ = {};
        why_ = cause_of(changes);
        starts_at_top_ = is_fresh;
        step(at_position<Store>{map_, p, state_.options.margin}, fraction);
    }

    static cause cause_of(change_bits changes) noexcept {
        if ((changes & ~was_moved) == 0) return changes != 0 ? cause::moved : cause::edited;
        if ((changes & was_removed) != 0) return cause::removed;
        return (changes & was_added) != 0 ? cause::added : cause::transferred;
    }

    /// Any region stands for its coordinate system. One that is gone or disabled is lost.
    [[nodiscard]] system_ref checked(const system_ref& system, bool is_fresh) const noexcept {
        if (!map_.nodes.contains(system.handle)) return {};
        const std::uint32_t region = map_.nodes[system.handle.index()].system;
        if (!map_.nodes[region].is_active || (!is_fresh && map_.links[system.handle.index()].birth != system.birth)) {
            return {};
        }
        return {map_.nodes.handle_of(region), map_.links[region].birth};
    }

    /// Finds the path for where the agent is now. The first `kept` of the old one stay, and `next` has the rest.
    template <class Where>
    void step(const Where& where, double fraction) {
        out_.next.clear();
        std::size_t kept = 0;
        region_ = none;
        if (system_.handle) {
            const std::uint32_t system = system_.handle.index();
            if (state_.options.policy == overlap_policy::all) {
                find_all(where, system);
            } else {
                region_ = state_.options.policy == overlap_policy::stay ? walk_on(where, system)
                                                                        : walk_from_top(where, system);
                if (region_ != none) kept = add_ancestry(region_, true);
            }
        }
        replace_tail(kept, fraction);
        intact_ = path().size();
        has_stepped_ = true;
        starts_at_top_ = false;
    }

    template <class Where>
    [[nodiscard]] VICINITY_INLINE std::uint32_t walk_on(const Where& where, std::uint32_t system) const {
        const std::uint32_t last = intact_ == 0 ? root_index : path()[intact_ - 1].target;
        const bool resumes = !starts_at_top_ && map_.nodes[last].system == system;
        const auto holds_agent = [&](std::uint32_t region) {
            return resumes ? where.keeps(region) : holds_system(where, region);
        };
        return walk_from(map_, resumes ? last : system, holds_agent,
                         [&](std::uint32_t parent) { return where.first_child(parent); });
    }

    template <class Where>
    [[nodiscard]] std::uint32_t walk_from_top(const Where& where, std::uint32_t system) const {
        const auto first_child = [&](std::uint32_t parent) {
            const std::uint32_t first = where.first_child(parent);
            const std::uint32_t depth = map_.nodes[parent].depth;
            if (state_.options.margin == 0 || starts_at_top_ || depth >= intact_ || !is_on_path(parent)) return first;
            const std::uint32_t held = path()[depth].target;
            return !map_.is_system(held) && (first == none || map_.is_outer(held, first)) && where.keeps(held) ? held
                                                                                                               : first;
        };
        return walk_from(map_, system, [&](std::uint32_t region) { return holds_system(where, region); }, first_child);
    }

    template <class Where>
    [[nodiscard]] bool holds_system(const Where& where, std::uint32_t system) const {
        if (system == root_index) return true;
        const auto is_it = [&](const tie& each) { return each.target == system && !is_gone(each); };
        return !starts_at_top_ && std::any_of(path().begin(), path().end(), is_it) ? where.keeps(system)
                                                                                   : where.contains(system);
    }

    template <class Where>
    VICINITY_NOINLINE void find_all(const Where& where, std::uint32_t system) {
        if (!holds_system(where, system)) return;
        add_ancestry(system, false);
        const std::size_t outer = out_.next.size();
        where.for_each_member(system, [&](std::uint32_t region) { out_.next.push_back({region, none}); });
        for (const tie& each : state_.options.margin > 0 && !starts_at_top_ ? path() : std::span<tie>{}) {
            if (is_gone(each) || each.target == system || map_.nodes[each.target].system != system ||
                !map_.nodes[each.target].is_active) {
                continue;
            }
            if (!where.contains(each.target) && where.keeps(each.target)) out_.next.push_back({each.target, none});
        }
        std::sort(out_.next.begin() + outer, out_.next.end(),
                  [&](const tie& a, const tie& b) { return map_.is_outer(a.target, b.target); });
        region_ = system;
        for (const tie& each : out_.next) {
            region_ = map_.nodes[each.target].depth > map_.nodes[region_].depth ? each.target : region_;
        }
    }

    /// Puts a region and its ancestors in `next`, from the outside in. With `shares_path` it leaves out those that the
    /// old path begins with, and returns how many they are.
    VICINITY_INLINE std::size_t add_ancestry(std::uint32_t region, bool shares_path) {
        for (; region != root_index && !(shares_path && is_on_path(region)); region = map_.nodes[region].parent) {
            out_.next.push_back({region, none});
        }
        if (out_.next.size() > 1) std::reverse(out_.next.begin(), out_.next.end());
        return map_.nodes[region].depth;
    }

    /// Reports the difference between the path after its first `kept` and `next`, and makes the change.
    VICINITY_INLINE void replace_tail(std::size_t kept, double fraction) {
        const std::span<tie> tail = path().subspan(kept);
        // Two branches of a tree have nothing in common, unless an edit has moved a region from one to the other.
        const bool may_share =
            (is_edited_ || state_.options.policy == overlap_policy::all) && !tail.empty() && !out_.next.empty();
        if (may_share) match_shared(tail);
        for (std::size_t i = tail.size(); i-- > 0;) {
            if (tail[i].target == none) continue;
            const bool gone = is_gone(tail[i]);
            const bool is_disabled =
                is_edited_ && !gone && !map_.nodes[tail[i].target].is_active && why_ == cause::moved;
            out_.changes.push_back({tail[i], transition::leave,
                                    gone ? cause::removed : (is_disabled ? cause::edited : why_), gone, fraction});
        }
        out_.ties.truncate(first_ + kept);
        for (tie each : out_.next) {
            if (each.link == none) {
                out_.changes.push_back({each, transition::enter, cause_of_enter(each.target), false, fraction});
            }
            if (each.link == not_yet_linked) each.link = none;
            out_.ties.push_back(each);
        }
    }

    [[nodiscard]] cause cause_of_enter(std::uint32_t region) const noexcept {
        return why_ == cause::edited && map_.links[region].first_sequence > state_.seen_sequence ? cause::added : why_;
    }

    /// Hands the links of the regions that stay from the tail over to `next`, and blanks them in the tail.
    VICINITY_NOINLINE void match_shared(std::span<tie> tail) {
        const auto by_target = [](const tie& a, const tie& b) { return a.target < b.target; };
        out_.sorted.clear();
        for (std::uint32_t i = 0; i < out_.next.size(); ++i) out_.sorted.push_back({out_.next[i].target, i});
        std::sort(out_.sorted.begin(), out_.sorted.end(), by_target);
        for (tie& each : tail) {
            const tie* const found = std::lower_bound(out_.sorted.begin(), out_.sorted.end(), each, by_target);
            if (found == out_.sorted.end() || found->target != each.target || is_gone(each)) continue;
            out_.next[found->link].link = each.link == none ? not_yet_linked : each.link;
            each.target = none;
        }
    }

    [[nodiscard]] aabb<S, N> safe_box(const vec<S, N>& p) const {
        if (!system_.handle) return everywhere<S, N>;
        if (region_ == none) return nowhere<S, N>;
        const std::uint32_t system = system_.handle.index();
        const bool has_margin = state_.options.margin > 0;
        safe_box_builder<Store> safe(map_, p);
        if (state_.options.policy == overlap_policy::stay) {
            safe.stay_inside(region_, has_margin);
            safe.mind_children_of(region_);
            return safe.box;
        }
        for (const tie& each : path()) {
            if (map_.nodes[each.target].system != system) continue;
            safe.stay_inside(each.target, has_margin);
            if (state_.options.policy == overlap_policy::first) safe.mind_children_of(each.target);
        }
        if (state_.options.policy == overlap_policy::all) {
            safe.mind_members_of(system);
        } else if (system == root_index) {
            safe.mind_children_of(root_index);
        }
        return safe.box;
    }

    /// Marks a region that stays, but that was entered earlier in this same update.
    static constexpr std::uint32_t not_yet_linked = none - 1;

    State& state_;
    const Store& map_;
    bool is_edited_;
    std::uint32_t agent_;
    tracker_workspace& out_;
    std::size_t first_;
    std::size_t intact_ = 0;
    system_ref system_{};
    std::uint32_t region_ = none;
    cause why_ = cause::moved;
    bool starts_at_top_ = false;
    bool has_stepped_ = false;
};

}  // namespace vicinity::detail
