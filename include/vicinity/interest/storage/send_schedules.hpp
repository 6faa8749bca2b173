// What `for_each_due` remembers from one tick to the next.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/interest/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct send_timer {
    std::uint32_t entity;
    std::uint32_t phase;    // Its turn comes when the tick plus this is a multiple of its period.
    std::uint32_t age;      // Ticks since it was sent.
    std::uint32_t overdue;  // Ticks for which it has been due, this one included.
};

/// One perceiver's. It holds no memory until that perceiver is first served.
template <scalar S>
struct send_schedule {
    explicit send_schedule(memory* resource) noexcept : timers(resource), queue(resource) {}

    buffer<send_timer, std::size_t, buffer_growth::on_any_thread> timers;  // By entity, as the view is.
    scratch<view_rank<S>> queue;
    std::uint32_t tick = 0;
    std::uint32_t next_phase = 0;
};

/// Each perceiver has arrays of its own and no share of a pool, so that several threads can grow theirs at once.
template <scalar S>
class send_schedules {
public:
    explicit send_schedules(memory* resource) noexcept : all_(resource) {}
    send_schedules(const send_schedules& other) : all_(other.all_.resource()) { *this = other; }
    send_schedules(send_schedules&&) noexcept = default;
    ~send_schedules() = default;

    send_schedules& operator=(const send_schedules& other) {
        if (this != &other) copy(other);
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move is a copy.
    send_schedules& operator=(send_schedules&& other) {
        all_.resource() == other.all_.resource() ? all_.swap(other.all_) : copy(other);
        return *this;
    }

    /// After this, assigning `other` cannot fail.
    VICINITY_NOINLINE void prepare_for(const send_schedules& other) {
        provide_for(other.all_.size());
        for (std::size_t i = 0; i < other.all_.size(); ++i) all_[i].timers.prepare_for(other.all_[i].timers);
    }

    void provide_for(std::size_t count) {
        all_.reserve(count);
        while (all_.size() < count) all_.emplace_back(all_.resource());
    }

    [[nodiscard]] send_schedule<S>& operator[](perceiver_index perceiver) noexcept { return all_[perceiver]; }
    [[nodiscard]] const send_schedule<S>& operator[](perceiver_index perceiver) const noexcept {
        return all_[perceiver];
    }

    /// For a new perceiver. Each starts at another phase, so that a crowd's clients are not all served on one tick.
    void restart(perceiver_index perceiver) noexcept {
        all_[perceiver].timers.clear();
        all_[perceiver].tick = 0;
        all_[perceiver].next_phase = perceiver;
    }

    [[nodiscard]] std::size_t bytes() const noexcept {
        std::size_t total = all_.bytes();
        for (const send_schedule<S>& each : all_) total += each.timers.bytes() + each.queue.bytes();
        return total;
    }

    void shrink_to_fit() {
        all_.shrink_to_fit();
        for (send_schedule<S>& each : all_) {
            each.timers.shrink_to_fit();
            each.queue.shrink_to_fit();
        }
    }

private:
    /// Schedules beyond the other's are left as they are, since they belong to no perceiver.
    VICINITY_NOINLINE void copy(const send_schedules& other) {
        prepare_for(other);
        for (std::size_t i = 0; i < other.all_.size(); ++i) {
            all_[i].timers = other.all_[i].timers;
            all_[i].tick = other.all_[i].tick;
            all_[i].next_phase = other.all_[i].next_phase;
        }
    }

    buffer<send_schedule<S>> all_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
