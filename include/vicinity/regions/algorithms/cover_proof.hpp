// Shows that boxes and polygons, or prisms of them, leave a child nowhere to win.
//
// Distances cannot show that where two shapes share a border, since both are zero all along it. But straight edges
// divide the ground into faces, and floors and roofs divide it into stories, and within one of those no answer changes.
// So one point in each decides.
//
// The faces are those of the edges' *arrangement*. Each is bounded by pieces of edges that no other edge crosses. So it
// is enough to cut each edge wherever another meets it, and to step a little to either side of the middle of each
// piece.
#pragma once

#include <vicinity/regions/algorithms/reader.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct flat_segment {
    vec<double, 2> from;
    vec<double, 2> to;
};

/// Visits a point in each face. It may miss a face that is thinner than `step`. Returns false if `visit` did. Takes
/// quadratic time.
inline bool for_each_face(slice<const flat_segment> segments, double step, memory* resource,
                          function_ref<bool(const vec<double, 2>&)> visit) {
    local_buffer<double, 64> cuts(resource);
    for (const flat_segment& own : segments) {
        const double size = length(own.to - own.from);
        if (size == 0) continue;
        const vec<double, 2> along = (own.to - own.from) * (1 / size);
        const vec<double, 2> across{{-along[1], along[0]}};
        cuts.clear();
        cuts.push_back(0);
        cuts.push_back(size);
        const auto cut_at = [&](const vec<double, 2>& p) {
            if (const double distance = dot(p - own.from, along); 0 < distance && distance < size)
                cuts.push_back(distance);
        };
        for (const flat_segment& other : segments) {
            const double before = dot(other.from - own.from, across);
            const double after = dot(other.to - own.from, across);
            if (std::abs(before) <= step) cut_at(other.from);
            if (std::abs(after) <= step) cut_at(other.to);
            if ((before < 0) != (after < 0)) cut_at(other.from + (other.to - other.from) * (before / (before - after)));
        }
        compact_sort(cuts.begin(), cuts.end(), [](double a, double b) { return a < b; });
        for (std::size_t i = 1; i < cuts.size(); ++i) {
            if (cuts[i - 1] == cuts[i]) continue;
            const vec<double, 2> middle = own.from + along * ((cuts[i - 1] + cuts[i]) / 2);
            if (!visit(middle + across * step) || !visit(middle - across * step)) return false;
        }
    }
    return true;
}

/// It leaves out any other kind of shape, in the child's favor: such a child or parent counts as all of the window, and
/// such a rival as nothing.
template <scalar S, std::size_t N>
class cover_proof {
public:
    cover_proof(const region_reader<S, N>& map, const aabb<S, N>& window, memory* resource) noexcept
        : map_(map),
          window_(window),
          resource_(resource),
          within_(resource),
          outside_(resource),
          edges_(resource),
          levels_(resource) {}

    /// `tolerance` is the width of the thinnest gap that matters. False if it would take too long to tell.
    bool holds_for(region_index child, slice<const region_index> rivals, S tolerance) {
        if constexpr (N == 3) {
            for (const region_index each : rivals) stand_as(each);
            stand_as(child);
        }
        add_box(window_);
        for (const region_index each : {child, map_.parent_of(child)}) {
            if (add_outline(each)) within_.push_back(each);
        }
        for (const region_index each : rivals) {
            if (add_outline(each)) outside_.push_back(each);
        }
        if (edges_.size() > most_edges) return false;
        compact_sort(levels_.begin(), levels_.end(), [](S a, S b) { return a < b; });
        const auto is_lost = [&](const vec<double, 2>& ground) { return is_lost_above(converted<S>(ground)); };
        // A child with no area lies between the faces, and they say nothing of it.
        return for_each_face({edges_.begin(), edges_.end()}, static_cast<double>(tolerance), resource_, is_lost) &&
               has_area_;
    }

private:
    static constexpr std::size_t most_edges = 2048;
    static constexpr std::size_t most_tests = 4'000'000;

    void stand_as(region_index region) {
        if (const shape_view<S, N> shape = map_.shape_of(region); shape.polygon_or_prism() != nullptr)
            up_ = shape.polygon_or_prism()->up();
    }

    [[nodiscard]] aabb<S, 2> ground_of(const aabb<S, N>& box) const noexcept {
        if constexpr (N == 2) {
            return box;
        } else {
            return {prism_axes(up_).ground(box.lower), prism_axes(up_).ground(box.upper)};
        }
    }

    /// Returns false if it is of another kind.
    bool add_outline(region_index region) {
        const shape_view<S, N> shape = map_.shape_of(region);
        if (!map_.fills_bounds(region)) {
            if constexpr (N == 2) {
                return add_footprint(shape);
            } else if (const auto* const prism = shape.polygon_or_prism();
                       prism == nullptr || prism->up() != up_ || !add_footprint(prism->footprint())) {
                return false;
            }
        }
        add_box(intersection(map_.bounds_of(region), window_));
        return true;
    }

    /// A rectangle is left to `add_box`.
    bool add_footprint(const shape_view<S, 2>& footprint) {
        if (footprint.polygon_or_prism() == nullptr)
            return footprint.visit([]<class Kind>(const Kind&) { return std::same_as<Kind, box<std::array<S, 2>>>; });
        const aabb<S, 2> ground = ground_of(window_);
        footprint.polygon_or_prism()->edges->for_each_edge(
            [&](const aabb<S, 2>& node) { return touches(node, ground) != 0; },
            [&](const vec<double, 2>& from, const vec<double, 2>& to) {
                edges_.push_back({from, to});
                return edges_.size() <= most_edges;
            });
        return true;
    }

    void add_box(const aabb<S, N>& box) {
        const auto corner = [&](std::uint32_t which) { return converted<double>(corner_of(ground_of(box), which)); };
        for (const std::uint32_t from : {0U, 3U}) {
            for (const std::uint32_t to : {1U, 2U}) edges_.push_back({corner(from), corner(to)});
        }
        if constexpr (N == 3) {
            levels_.push_back(box.lower[prism_axes(up_).up]);
            levels_.push_back(box.upper[prism_axes(up_).up]);
        }
    }

    bool is_lost_above(const vec<S, 2>& ground) {
        if constexpr (N == 2) {
            return is_lost_at(ground);
        } else {
            for (std::size_t i = 1; i < levels_.size(); ++i) {
                if (levels_[i - 1] == levels_[i]) continue;
                if (!is_lost_at(prism_axes(up_).raised(ground, (levels_[i - 1] + levels_[i]) / 2))) return false;
            }
            return true;
        }
    }

    bool is_lost_at(const vec<S, N>& p) {
        tests_ += outside_.size() + 1;
        if (tests_ > most_tests) return false;
        const auto covers = [&](region_index region) { return map_.covers(region, p); };
        if (!holds(window_, p) || !std::all_of(within_.begin(), within_.end(), covers)) return true;
        has_area_ = true;
        return std::any_of(outside_.begin(), outside_.end(), covers);
    }

    const region_reader<S, N>& map_;
    aabb<S, N> window_;
    memory* resource_;
    axis up_ = axis::y;
    local_buffer<region_index, 2> within_;    // To win, a point must be in all of these,
    local_buffer<region_index, 64> outside_;  // and in none of these.
    local_buffer<flat_segment, 64> edges_;
    local_buffer<S, 64> levels_;  // The heights of floors and roofs.
    std::size_t tests_ = 0;
    bool has_area_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
