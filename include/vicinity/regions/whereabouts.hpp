// Which regions contain an agent: at one position, or at each point along a swept move. Both answer the same four
// questions, so the policies are written once.
#pragma once

#include <vicinity/regions/searches.hpp>
#include <vicinity/regions/tracker_state.hpp>

namespace vicinity::detail {

template <class Store>
struct at_position {
    const Store& map;
    vec<typename Store::S, Store::N> p;
    typename Store::S margin;

    [[nodiscard]] VICINITY_INLINE bool contains(std::uint32_t region) const { return map.covers(region, p); }

    /// For a region that the agent is already in.
    [[nodiscard]] VICINITY_INLINE bool keeps(std::uint32_t region) const {
        return contains(region) || (margin > 0 && map.distance_to_boundary(region, p) <= margin);
    }
    [[nodiscard]] VICINITY_INLINE std::uint32_t first_child(std::uint32_t parent) const {
        return first_child_at(map, parent, p);
    }

    template <class Visit>
    void for_each_member(std::uint32_t system, const Visit& visit) const {
        for_each_member_at(map, system, p, visit);
    }
};

/// Goes by the stretches that the shapes clip from the segment, and never by points on it, so that no region is too
/// thin to be noticed.
template <class Store>
class along_segment {
    using Point = typename Store::point_type;
    using S = typename Store::S;
    static constexpr std::size_t N = Store::N;
    using crossing = tracker_workspace::crossing;
    using presence = tracker_workspace::presence;

public:
    along_segment(const Store& map, std::uint32_t system, const vec<S, N>& from, const vec<S, N>& to, S margin,
                  tracker_workspace& workspace)
        : map_(map),
          from_(from),
          to_(to),
          path_{converted<double>(from), converted<double>(to) - converted<double>(from)},
          margin_(margin),
          crossings_(workspace.crossings),
          present_(workspace.present) {
        crossings_.clear();
        present_.clear();
        const auto rounding =
            static_cast<double>(product(largest_magnitude(from) + largest_magnitude(to), 8 * epsilon<S>));
        blur_ = lesser(rounding / length(path_.step), 0.25);
        const auto is_passed = [&](const aabb<S, N>& bounds, const region_rank&) {
            return !while_in_box({}, path_, inflated(widened(bounds), static_cast<double>(padded(margin)) + rounding))
                        .empty();
        };
        const aabb<S, N> window = inflated(hull(hull(from), hull(to)), padded(margin) + static_cast<S>(rounding));
        map.search_members(system, window, [&](std::uint32_t region) { return add_crossings(region); }, is_passed);
        add_crossings(system);
        std::sort(crossings_.begin(), crossings_.end(), [](const crossing& a, const crossing& b) {
            return a.fraction != b.fraction ? a.fraction < b.fraction : !a.is_end && b.is_end;
        });
    }

    /// Calls `look(fraction)` whenever something has changed, short of the end. Shapes are closed, so at one fraction
    /// what begins comes before what ends.
    template <class Look>
    void travel(const Look& look) {
        for (const crossing* next = crossings_.begin(); next != crossings_.end() && next->fraction < 1;) {
            const crossing first = *next;
            for (; next != crossings_.end() && next->fraction == first.fraction && next->is_end == first.is_end; ++next)
                apply(*next);
            look(first.fraction);
        }
    }

    [[nodiscard]] bool contains(std::uint32_t region) const noexcept {
        return find(region) != present_.end() && find(region)->inside > 0;
    }
    [[nodiscard]] bool keeps(std::uint32_t region) const noexcept { return find(region) != present_.end(); }

    [[nodiscard]] std::uint32_t first_child(std::uint32_t parent) const noexcept {
        std::uint32_t first = none;
        for_each_member(map_.nodes[parent].system, [&](std::uint32_t region) {
            if (map_.nodes[region].parent == parent && (first == none || map_.is_outer(region, first))) first = region;
        });
        return first;
    }

    template <class Visit>
    void for_each_member(std::uint32_t system, const Visit& visit) const {
        for (const presence& each : present_) {
            if (each.inside > 0 && each.region != system) visit(each.region);
        }
    }

private:
    [[nodiscard]] presence* find(std::uint32_t region) const noexcept {
        return std::find_if(present_.begin(), present_.end(),
                            [&](const presence& each) { return each.region == region; });
    }

    void apply(const crossing& passed) {
        presence* each = find(passed.region);
        if (each == present_.end()) each = &present_.emplace_back(presence{passed.region, 0, 0});
        (passed.is_margin ? each->in_margin : each->inside) += passed.is_end ? -1 : 1;
        if (each->inside != 0 || each->in_margin != 0) return;
        *each = present_.back();
        present_.pop_back();
    }

    void add_stretch(std::uint32_t region, double enter, double leave, bool is_margin) {
        crossings_.push_back({enter, false, is_margin, region});
        crossings_.push_back({leave, true, is_margin, region});
    }

    bool add_crossings(std::uint32_t region) {
        if (region == root_index) {
            add_stretch(region, 0, 1, false);
            return true;
        }
        // At the two ends `contains` has the last word, should rounding make `clip` disagree.
        const bool has_start = map_.covers(region, from_);
        const bool has_end = map_.covers(region, to_);
        const auto add = [&](double enter, double leave) {
            if ((!has_start && enter == 0 && leave <= blur_) || (!has_end && leave == 1 && enter >= 1 - blur_)) return;
            leave = has_end && leave >= 1 - blur_ ? 1 : leave;
            add_stretch(region, has_start && enter <= blur_ ? 0 : enter, leave, false);
            linger(region, leave);
        };
        if (has_start) add_stretch(region, 0, 0, false);
        linger(region, 0);
        if constexpr (clipping_shape<std::remove_cvref_t<decltype(map_.shapes[0])>, Point>) {
            map_.shapes[region].clip(to_point<Point>(from_), to_point<Point>(to_), add);
            return true;
        }
        fail_for_lack_of<refinement::clip>();
    }

    /// Adds the stretch from `start` to where the agent is first beyond the margin. Each step goes as far as the
    /// distance shows to be safe, or at least a thousandth of the way; then the last step is halved.
    void linger(std::uint32_t region, double start) {
        if (margin_ == 0 || start >= 1) return;
        const auto room_at = [&](double fraction) {
            return static_cast<double>(margin_ - map_.distance_to(region, converted<S>(path_.at(fraction))));
        };
        double within = start;
        double beyond = start;
        for (double room = room_at(start); room >= 0 && within < 1; room = room_at(beyond)) {
            within = beyond;
            beyond = lesser(1.0, within + greater(room / length(path_.step), 1.0 / 1024));
        }
        if (beyond == start) return;
        for (int step = 0; step < 32 && within < beyond; ++step) {
            const double middle = midway(within, beyond);
            (room_at(middle) >= 0 ? within : beyond) = middle;
        }
        add_stretch(region, start, within, true);
    }

    const Store& map_;
    vec<S, N> from_;
    vec<S, N> to_;
    line<N> path_;
    S margin_;
    double blur_ = 0;  // The fraction of the way that rounding amounts to.
    scratch<crossing>& crossings_;
    scratch<presence>& present_;
};

}  // namespace vicinity::detail
