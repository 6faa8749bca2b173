// Puts the crossings of a swept move in order, so that regions which share a border hand the agent over at one moment.
//
// Rounded fractions cannot do that. Two shapes round the same crossing differently, which opens a gap, and they round
// different crossings to the same number, which hides a real one. So exact crossings are compared exactly, and then
// given fractions that compare as they do. A crossing that is inexact takes the fraction of a more precise one that
// lies within its tolerance.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/region_tracker/storage/workspace.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

class crossing_list {
public:
    /// It starts empty.
    explicit crossing_list(crossing_storage& storage) noexcept
        : crossings_(storage.crossings), order_(storage.order), by_doubt_(storage.by_doubt) {
        crossings_.clear();
    }

    /// A stretch is given as its enters and then its leaves, at least one of each. The last enter and the first leave
    /// count.
    VICINITY_NOINLINE void add(const border_crossing& at, std::uint32_t owner, bool is_leave) {
        crossings_.push_back({at, owner, is_leave, -1});
    }

    /// Calls `visit(owner, interval)` for each, in the order of adding.
    template <class Visit>
    void for_each_stretch(const Visit& visit) {
        number_exact();
        if (std::any_of(crossings_.begin(), crossings_.end(), [](const entry& each) { return each.fraction < 0; })) {
            join_inexact();
        }
        for (const entry* next = crossings_.begin(); next != crossings_.end();) {
            const std::uint32_t owner = next->owner;
            interval agreed;
            interval alone;
            for (; !next->is_leave; ++next) {
                agreed.enter = greater(agreed.enter, next->fraction);
                alone.enter = greater(alone.enter, next->own_fraction());
            }
            for (; next != crossings_.end() && next->is_leave; ++next) {
                agreed.leave = lesser(agreed.leave, next->fraction);
                alone.leave = lesser(alone.leave, next->own_fraction());
            }
            // A near miss becomes a hit only to fill a gap, and never a mere touch.
            if (agreed.enter == agreed.leave ? !alone.empty() : !agreed.empty()) visit(owner, agreed);
        }
    }

private:
    using entry = crossing_storage::entry;
    using doubtful_entry = crossing_storage::doubtful_entry;

    /// Sorts the crossings that `is_wanted` into `order_`. Ties go by the order of adding, on any standard library.
    template <class IsWanted, class Compare>
    void sort(const IsWanted& is_wanted, const Compare& compare) {
        order_.clear();
        for (std::size_t i = 0; i < crossings_.size(); ++i) {
            if (is_wanted(crossings_[i])) order_.push_back(i);
        }
        compact_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
            const auto order = compare(crossings_[a], crossings_[b]);
            return order != 0 ? order < 0 : a < b;
        });
    }

    [[nodiscard]] entry& in_order(std::size_t place) const noexcept { return crossings_[order_[place]]; }

    static bool is_crossing(const entry& each) noexcept { return each.at.rate != 0 || !each.at.is_exact(); }

    void number_exact() {
        for (entry& each : crossings_) {
            if (!is_crossing(each)) each.fraction = each.at.fraction;
        }
        sort([](const entry& each) { return each.at.is_exact() && is_crossing(each); },
             [](const entry& a, const entry& b) { return crossing_order(a.at, b.at); });
        const border_crossing start = start_of_move();
        const border_crossing* previous = &start;
        double fraction = 0;
        for (std::size_t i = 0; i < order_.size(); ++i) {
            const border_crossing& at = in_order(i).at;
            if (crossing_order(*previous, at) != 0) {
                // Each that is still to come may need a number of its own below 1.
                const double latest = 1 - product(static_cast<double>(order_.size() - i), epsilon<double>);
                const double own = at.fraction > fraction ? at.fraction : fraction + epsilon<double> / 2;
                fraction = crossing_order(at, end_of_move()) == 0 ? 1 : lesser(own, latest);
            }
            in_order(i).fraction = fraction;
            previous = &at;
        }
    }

    void join_inexact() {
        sort(is_crossing, [](const entry& a, const entry& b) {
            return std::pair(a.at.fraction, a.at.doubt()) <=> std::pair(b.at.fraction, b.at.doubt());
        });
        by_doubt_.clear();
        for (std::size_t i = 0; i < order_.size(); ++i) {
            if (in_order(i).fraction < 0) by_doubt_.push_back({in_order(i).at.doubt(), i});
        }
        compact_sort(by_doubt_.begin(), by_doubt_.end(), [](const doubtful_entry& a, const doubtful_entry& b) {
            return a.doubt != b.doubt ? a.doubt < b.doubt : a.place < b.place;
        });
        for (const auto& [doubt, place] : by_doubt_) in_order(place).fraction = agreed_fraction(place);
    }

    /// That of a crossing that has one already, and that lies within this one's tolerance. The best is of the same
    /// border: a parallel one. Failing that, it is the nearest, so that a move which may go through a corner does.
    [[nodiscard]] double agreed_fraction(std::size_t place) const noexcept {
        const entry& own = in_order(place);
        const auto distance_to = [&](std::size_t i) { return std::abs(in_order(i).at.fraction - own.at.fraction); };
        std::optional<double> nearest;
        for (std::size_t low = place, high = place + 1; low != 0 || high != order_.size();) {
            const bool looks_back = high == order_.size() || (low != 0 && distance_to(low - 1) <= distance_to(high));
            const std::size_t i = looks_back ? --low : high++;
            if (distance_to(i) > own.at.doubt()) break;
            const entry& other = in_order(i);
            if (other.fraction < 0) continue;
            if (may_be_parallel(own.at, other.at)) return other.fraction;
            if (!nearest) nearest = other.fraction;
        }
        return nearest.value_or(own.at.fraction);
    }

    /// To within a degree or so.
    static bool may_be_parallel(const border_crossing& a, const border_crossing& b) noexcept {
        return length_squared(cross(a.normal, b.normal)) < 1.0 / 4096;
    }

    scratch<entry>& crossings_;
    scratch<std::size_t>& order_;
    scratch<doubtful_entry>& by_doubt_;  // The inexact crossings.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
