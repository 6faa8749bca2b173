// Which regions contain an agent at each point along a swept move. It answers the four questions of `at_position`.
#pragma once

#include <vicinity/geometry/algorithms/stretch_finder.hpp>
#include <vicinity/region_tracker/algorithms/crossing_list.hpp>
#include <vicinity/regions/algorithms/reader.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Goes by the stretches that the shapes clip from the segment, and never by points on it, so that no region is too
/// thin to be noticed.
template <scalar S, std::size_t N>
class along_segment {
    using crossing = tracker_workspace::crossing;
    using candidate = tracker_workspace::candidate;

public:
    along_segment(const region_reader<S, N>& map, region_index system, const sweep_leg<S, N>& leg, S margin,
                  tracker_workspace& workspace)
        : map_(map),
          leg_(leg),
          path_{converted<double>(leg.from), converted<double>(leg.to) - converted<double>(leg.from)},
          reach_(leg.radius + margin),
          ordering_(workspace.ordering),
          crossings_(workspace.crossings),
          candidates_(workspace.candidates),
          inside_(workspace.inside) {
        find_candidates(system);
        crossings_.clear();
        add_borders();
        if (margin > 0) add_margins();
        compact_sort(crossings_.begin(), crossings_.end(), [](const crossing& a, const crossing& b) {
            return a.fraction != b.fraction ? a.fraction < b.fraction : !a.is_end && b.is_end;
        });
    }

    /// Calls `look(fraction)` whenever something has changed, short of the end. Shapes are closed, so at one fraction
    /// what begins comes before what ends.
    template <class Look>
    void travel(const Look& look) {
        for (const crossing* next = crossings_.begin(); next != crossings_.end() && next->fraction < 1;) {
            const crossing first = *next;
            for (; next != crossings_.end() && next->fraction == first.fraction && next->is_end == first.is_end;
                 ++next) {
                apply(*next);
            }
            look(first.fraction);
        }
    }

    [[nodiscard]] bool contains(region_index region) const noexcept { return find(region).inside > 0; }
    [[nodiscard]] bool keeps(region_index region) const noexcept {
        return contains(region) || find(region).in_margin > 0;
    }

    [[nodiscard]] region_index first_child(region_index parent) const noexcept {
        const auto is_before = [&](const candidate& each) { return map_.parent_of(each.region) < parent; };
        const std::size_t first = next_inside(place_after(is_before));
        return first < candidates_.size() && map_.parent_of(candidates_[first].region) == parent
                   ? candidates_[first].region
                   : no_region;
    }

    template <class Visit>
    void for_each_member(region_index system, const Visit& visit) const {
        for (std::size_t i = next_inside(0); i < candidates_.size(); i = next_inside(i + 1)) {
            if (candidates_[i].region != system) visit(candidates_[i].region);
        }
    }

private:
    /// Candidates are sorted by this, which puts siblings together and in order.
    [[nodiscard]] std::pair<region_index, region_rank> key_of(region_index region) const noexcept {
        return {map_.parent_of(region), map_.rank_of(region)};
    }

    template <class IsBefore>
    [[nodiscard]] std::size_t place_after(const IsBefore& is_before) const noexcept {
        return static_cast<std::size_t>(std::partition_point(candidates_.begin(), candidates_.end(), is_before) -
                                        candidates_.begin());
    }

    [[nodiscard]] VICINITY_NOINLINE candidate find(region_index region) const noexcept {
        const std::size_t place =
            place_after([&](const candidate& each) { return key_of(each.region) < key_of(region); });
        return place < candidates_.size() && candidates_[place].region == region ? candidates_[place] : candidate{};
    }

    [[nodiscard]] std::size_t next_inside(std::size_t from) const noexcept {
        for (; from < candidates_.size(); from = (from | 63U) + 1) {
            if (const std::uint64_t rest = inside_[from / 64] >> from % 64; rest != 0) {
                return from + static_cast<std::size_t>(std::countr_zero(rest));
            }
        }
        return from;
    }

    void apply(const crossing& passed) noexcept {
        candidate& each = candidates_[passed.candidate];
        const bool was_inside = each.inside > 0;
        (passed.is_margin ? each.in_margin : each.inside) += passed.is_end ? -1 : 1;
        if (was_inside != (each.inside > 0)) {
            inside_[passed.candidate / 64] ^= std::uint64_t{1} << passed.candidate % 64;
        }
    }

    /// The system, and those of its regions whose bounds come within reach of the move.
    void find_candidates(region_index system) {
        const S rounding = product(largest_magnitude(leg_.from) + largest_magnitude(leg_.to), 8 * epsilon<S>);
        const S distance = padded(reach_) + rounding;
        const auto is_passed = [&](const aabb<S, N>& bounds, const region_rank& /*rank*/) {
            return !while_in_box({}, path_, inflated(widened(bounds), static_cast<double>(distance))).empty();
        };
        const auto keep = [&](region_index region) {
            candidates_.push_back({region, 0, 0});
            return true;
        };
        candidates_.clear();
        keep(system);
        map_.search_members(system, inflated(hull(hull(leg_.from), hull(leg_.to)), distance), keep, is_passed);
        compact_sort(candidates_.begin(), candidates_.end(),
                     [&](const candidate& a, const candidate& b) { return key_of(a.region) < key_of(b.region); });
        inside_.assign(candidates_.size() / 64 + 1, 0);
    }

    /// Finds the stretches along which the agent is in each candidate.
    void add_borders() {
        crossing_list borders(ordering_);
        for (std::uint32_t place = 0; place < candidates_.size(); ++place) {
            const auto add = [&](const stretch& inside, slice<const face_crossing> faces) {
                for (const bool is_leave : {false, true}) {
                    borders.add(is_leave ? inside.leave : inside.enter, place, is_leave);
                    for (const face_crossing& each : faces) {
                        if (each.is_leave == is_leave) borders.add(each.at, place, is_leave);
                    }
                }
            };
            const region_index region = candidates_[place].region;
            if (region == root_index) {
                borders.add(start_of_move(), place, false);
                borders.add(end_of_move(), place, true);
                continue;
            }
            const shape_view<S, N> shape = map_.shape_of(region);
            const stretch_finder<S, N> finder(shape, leg_.from, leg_.to, crossings_.resource(), add);
            if (leg_.radius > 0) {
                finder.find_near(leg_.radius, map_.is_touched(region, leg_.from, leg_.radius),
                                 map_.is_touched(region, leg_.to, leg_.radius));
            } else {
                finder.find();
            }
        }
        add_stretches(borders, false);
    }

    /// Finds the stretches within the margin of a candidate. Only the gaps between its own stretches matter.
    void add_margins() {
        crossing_list margins(ordering_);
        const crossing* next = crossings_.begin();  // They are in pairs, by candidate.
        for (std::uint32_t place = 0; place < candidates_.size(); ++place) {
            double gap_start = 0;
            for (; next != crossings_.end() && next->candidate == place; next += 2) {
                if (gap_start < next[0].fraction) add_margin(margins, place, {gap_start, next[0].fraction});
                gap_start = greater(gap_start, next[1].fraction);
            }
            if (gap_start < 1) add_margin(margins, place, {gap_start, 1});
        }
        add_stretches(margins, true);
    }

    void add_stretches(crossing_list& list, bool is_margin) {
        list.for_each_stretch([&](std::uint32_t place, interval inside) {
            crossings_.push_back({inside.enter, false, is_margin, place});
            crossings_.push_back({inside.leave, true, is_margin, place});
        });
    }

    /// Adds the stretch from the start of a gap to where the agent is first beyond the margin.
    void add_margin(crossing_list& margins, std::uint32_t place, interval gap) {
        const auto slack_at = [&](double fraction) {
            return static_cast<double>(reach_ -
                                       map_.distance_to(candidates_[place].region, converted<S>(path_.at(fraction))));
        };
        const double slack = slack_at(gap.enter);
        if (slack < 0) return;
        margins.add({gap.enter}, place, false);
        const double speed = length(path_.step);
        const sign_change step = advance_while_slack(slack_at, gap.enter, slack, gap.leave, speed);
        if (step.before == gap.leave)
            return margins.add(gap.leave == 1 ? end_of_move() : border_crossing{gap.leave}, place, true);

        // A parent and a child that share a border share the end of its margin too, but for rounding and the halving.
        const double rate = step.rate();
        const auto rounding_at = [&](double fraction) {
            return product(largest_magnitude(path_.at(fraction)) + static_cast<double>(reach_),
                           16 * static_cast<double>(epsilon<S>));
        };
        const double precision = lesser(rounding_at(step.before), rounding_at(step.after)) / (4 * speed);
        const double end = narrowed(slack_at, step, precision).before;
        margins.add({end, rate, rounding_at(end) + product(rate, 1e-9) + DBL_MIN}, place, true);
    }

    const region_reader<S, N>& map_;
    const sweep_leg<S, N>& leg_;
    line<N> path_;
    S reach_;  // From how far away a region keeps the agent.
    crossing_storage& ordering_;
    scratch<crossing>& crossings_;
    scratch<candidate>& candidates_;
    scratch<std::uint64_t>& inside_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
