// Which of the entities in view a client should be sent on this tick.
//
// An entity's period follows from its distance, and its turns are the ticks on which the tick plus its phase is a
// multiple of that. It is due once a turn has come since it was sent. Turns are fixed ticks, and not a period after the
// last send, so that a crowd which was near, and all sent at once, spreads out again as it recedes.
#pragma once

#include <vicinity/interest/algorithms/visibility.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Hands out phases in turn to the newcomers of each period, which spreads them evenly over its ticks. One turn for all
/// would not: if every tenth newcomer had a period of ten, those would all be due together.
class phase_dealer {
public:
    explicit phase_dealer(std::uint32_t& next_phase) noexcept : next_of_all_(next_phase) {}

    std::uint32_t next_for(std::uint32_t period) noexcept {
        const std::uint32_t turn = period % turn_count;
        if ((begun_ >> turn & 1U) == 0) next_[turn] = next_of_all_;
        begun_ |= std::uint64_t{1} << turn;
        ++next_of_all_;
        return next_[turn]++;
    }

private:
    static constexpr std::uint32_t turn_count = 64;

    std::uint32_t& next_of_all_;
    std::uint64_t begun_ = 0;  // A bit for each element of `next_` that has been set.
    std::uint32_t next_[turn_count];
};

/// Gives a timer to each entity in view that has none. It counts as just sent, by its enter.
template <scalar S, class PeriodOf>
void add_timers(send_schedule<S>& schedule, slice<const std::uint32_t> view, const PeriodOf& period_of) {
    auto& timers = schedule.timers;
    std::size_t kept = timers.size();
    VICINITY_ASSERT(kept <= view.size());
    timers.resize(view.size());
    phase_dealer phases(schedule.next_phase);
    // From the back, so that no timer is overwritten before it has moved.
    for (std::size_t place = view.size(); place != kept;) {
        --place;
        const bool is_known = kept != 0 && timers[kept - 1].entity == view[place];
        timers[place] =
            is_known ? timers[--kept] : send_timer{view[place], phases.next_for(period_of(view[place])), 0, 0};
    }
}

/// From 1 at no distance to the longest at the radius, rounded down.
template <scalar S>
std::uint32_t period_at(S distance_squared, S radius, std::uint32_t longest) noexcept {
    if (longest <= 1 || distance_squared == 0) return 1;
    if (distance_squared >= radius_squared(radius)) return longest;
    const double share =
        static_cast<double>(square_root(distance_squared)) * (longest - 1) / static_cast<double>(radius);
    return 1 + static_cast<std::uint32_t>(lesser(share, static_cast<double>(longest - 1)));
}

/// Each step of priority above zero counts the wait once more, and each below divides it once more. The weight is never
/// zero, so whatever waits long enough comes first.
inline double weighted_wait(std::uint32_t ticks, int priority) noexcept {
    const auto steps = static_cast<double>(priority);
    return priority >= 0 ? ticks * (1 + steps) : ticks / (1 - steps);
}

template <scalar S, std::size_t N>
bool interest_engine<S, N>::for_each_due(const tree& in, perceiver_index index, const due_options& options,
                                         function_ref<bool(std::uint32_t)> sink) {
    const viewpoint<S, N> from(store_, in, index);
    send_schedule<S>& schedule = store_.schedules[index];
    scratch<due_timer<S>>& queue = schedule.queue;
    store_.schedules.fit(index, from.view().size());
    const auto period_of = [&](std::uint32_t entity) {
        return period_at(from.distance_squared_to(entity), from.eye.options.radius, options.longest_period);
    };
    add_timers(schedule, from.view(), period_of);

    ++schedule.tick;
    for (std::uint32_t place = 0; place < schedule.timers.size(); ++place) {
        send_timer& timer = schedule.timers[place];
        VICINITY_ASSERT(timer.entity == from.view()[place]);
        if (!in.entities().is_alive(timer.entity)) continue;
        const std::uint32_t since_turn = (schedule.tick + timer.phase) % period_of(timer.entity);
        if (++timer.age <= since_turn && timer.overdue == 0) continue;
        const double wait = weighted_wait(++timer.overdue, store_.entities.priorities[timer.entity]);
        queue.append(static_cast<S>(wait), place);
    }
    if (options.limit != no_limit) {
        const std::size_t count = lesser(options.limit, queue.size());
        std::nth_element(queue.begin(), queue.begin() + count, queue.end());
        queue.truncate(count);
        std::sort(queue.begin(), queue.end());
    }
    for (const due_timer<S>& each : queue) {
        send_timer& timer = schedule.timers[each.place];
        timer.age = timer.overdue = 0;
        if (!sink(timer.entity)) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
