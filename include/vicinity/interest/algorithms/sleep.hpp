// Which entities wake, and which fall asleep, when the planned changes to the views are made.
#pragma once

#include <vicinity/interest/algorithms/visibility.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The changes are tallied apart from the counts, so that an update which fails leaves those as they were.
template <scalar S, std::size_t N>
class wake_planner {
public:
    explicit wake_planner(interest_store<S, N>& store) noexcept : store_(store), plan_(store.plan) {
        for (const std::uint32_t entity : plan_.tallied) plan_.tallies[entity] = {};
        plan_.tallied.clear();
        plan_.wake_changes.clear();
    }

    /// Takes in a perceiver's changes. If it starts or stops waking, all that it saw before counts too.
    void add(perceiver_index index, slice<const view_change> changes) {
        const perceiver_record<S, N>& eye = store_.perceivers[index];
        const bool will_wake = will_be_waking(store_, index);
        if (!will_wake && !eye.is_waking) return;
        store_.wakers.extend(store_.entities.traits.size(), 0);
        plan_.tallies.extend(store_.entities.traits.size(), {});
        if (will_wake != eye.is_waking) {
            const cause why = store_.perceivers.records.is_alive(index) ? cause::edited : cause::removed;
            for (const std::uint32_t entity : store_.views.targets(eye.view)) tally(entity, will_wake, why);
        }
        if (!will_wake) return;
        for (const view_change& each : changes) tally(each.entity, each.kind == transition::enter, each.why);
    }

    /// Lists those that fall asleep and then those that wake, each by index.
    void finish(scratch<view_rank<S>>& order) {
        order.clear();
        for (const std::uint32_t entity : plan_.tallied) {
            const std::int64_t before = store_.wakers[entity];
            const bool will_sleep = before + plan_.tallies[entity].change == 0;
            if (will_sleep != (before == 0)) order.push_back({will_sleep ? 1 : 0, entity});
        }
        sort_ranks(order);
        for (const view_rank<S>& each : order) {
            const wake_tally& own = plan_.tallies[each.entity()];
            const bool is_removed = (store_.entities.changes[each.entity()] & was_removed) != 0;
            plan_.wake_changes.push_back(own.change > 0 ? wake_change{each.entity(), transition::enter, own.why_gained}
                                                        : wake_change{each.entity(), transition::leave,
                                                                      is_removed ? cause::removed : own.why_lost});
        }
    }

    [[nodiscard]] static bool will_be_waking(const interest_store<S, N>& store, perceiver_index index) noexcept {
        return store.perceivers[index].options.wakes && store.perceivers.records.is_alive(index);
    }

private:
    void tally(std::uint32_t entity, bool is_gain, cause why) {
        wake_tally& own = plan_.tallies[entity];
        if (!own.is_listed) plan_.tallied.push_back(entity);
        own.is_listed = true;
        own.change += is_gain ? 1 : -1;
        (is_gain ? own.why_gained : own.why_lost) = why;
    }

    interest_store<S, N>& store_;
    interest_plan<S, N>& plan_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
