// What `for_each_due` remembers from one tick to the next.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/interest/storage/spare_lists.hpp>
#include <vicinity/interest/storage/view_table.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct send_timer {
    std::uint32_t entity;
    std::uint32_t phase;    // Its turn comes when the tick plus this is a multiple of its period.
    std::uint32_t age;      // Ticks since it was sent.
    std::uint32_t overdue;  // Ticks for which it has been due, this one included.
};

/// A timer that is due, by its place. Under a limit the lesser is sent first.
template <scalar S>
struct due_timer {
    S wait;
    std::uint32_t place;

    friend bool operator<(const due_timer& a, const due_timer& b) noexcept {
        return a.wait != b.wait ? a.wait > b.wait : a.place < b.place;
    }
};

/// One perceiver's. It holds no memory until that perceiver is first served.
template <scalar S>
struct send_schedule {
    explicit send_schedule(memory* resource) noexcept : timers(resource), queue(resource) {}

    /// An entity's timer goes when it leaves the view. That is before its index is freed, so nobody inherits one.
    void drop_timers(slice<const view_edit> departures) noexcept {
        if (timers.empty() || departures.empty()) return;
        const view_edit* next = departures.begin();
        std::size_t kept = 0;
        for (const send_timer& timer : timers) {
            while (next != &departures.back() && next->entity < timer.entity) ++next;
            if (next->entity != timer.entity) timers[kept++] = timer;
        }
        timers.truncate(kept);
    }

    spare_lists<send_timer>::list_type timers;  // By entity: those in view that have been there since the last tick.
    scratch<due_timer<S>> queue;
    std::uint32_t tick = 0;
    std::uint32_t next_phase = 0;
};

/// Each perceiver has arrays of its own and no share of one pool, so that several threads can grow theirs at once.
template <scalar S>
class send_schedules {
public:
    explicit send_schedules(memory* resource) noexcept
        : all_(resource), spare_timers_(resource), spare_queues_(resource) {}
    send_schedules(const send_schedules& other) : send_schedules(other.all_.resource()) { *this = other; }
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
    void prepare_for(const send_schedules& other) {
        provide_for(other.all_.size());
        for (std::size_t i = 0; i < other.all_.size(); ++i) {
            spare_timers_.fit(all_[i].timers, greater(all_[i].timers.size(), other.all_[i].timers.size()));
        }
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

    /// Gives a schedule room for `count` timers, and an empty queue for as many.
    void fit(perceiver_index perceiver, std::size_t count) {
        all_[perceiver].queue.clear();
        spare_timers_.fit(all_[perceiver].timers, count);
        spare_queues_.fit(all_[perceiver].queue, count);
    }

    [[nodiscard]] std::size_t spare_bytes() const noexcept {
        return allocated_bytes(spare_timers_) + allocated_bytes(spare_queues_);
    }
    [[nodiscard]] std::size_t bytes() const noexcept {
        std::size_t total = all_.bytes() + spare_bytes();
        for (const send_schedule<S>& each : all_) total += each.timers.bytes() + each.queue.bytes();
        return total;
    }

    void release_spares() noexcept {
        shrink_buffers(spare_timers_);
        shrink_buffers(spare_queues_);
    }
    void shrink_to_fit() {
        release_spares();
        all_.shrink_to_fit();
        for (send_schedule<S>& each : all_) {
            each.timers.shrink_to_fit();
            each.queue.shrink_to_fit();
        }
    }

private:
    /// Schedules beyond the other's belong to no perceiver, and only lose their timers.
    void copy(const send_schedules& other) {
        prepare_for(other);
        for (std::size_t i = other.all_.size(); i < all_.size(); ++i) all_[i].timers.clear();
        for (std::size_t i = 0; i < other.all_.size(); ++i) {
            all_[i].timers = other.all_[i].timers;
            all_[i].tick = other.all_[i].tick;
            all_[i].next_phase = other.all_[i].next_phase;
        }
    }

    buffer<send_schedule<S>> all_;
    spare_lists<send_timer> spare_timers_;
    spare_lists<due_timer<S>> spare_queues_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
