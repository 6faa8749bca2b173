// Looks for overlapping siblings, overhanging children and children that can never win.
//
// Any two kinds of shape may meet, so it searches for a witness: first at the shapes' corners and extremes, then by
// halving the area and dropping each part that the distances to the boundaries rule out. For boxes that is exact.
// It reports only what it has shown. That a child never wins has no witness, so there every part must be ruled out.
#pragma once

#include <vicinity/regions/algorithms/cover_proof.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class auditor {
    using point = std::array<S, N>;
    using position = vec<S, N>;
    using extent = aabb<S, N>;

public:
    auditor(const region_reader<S, N>& map, memory* resource) noexcept
        : map_(map), resource_(resource), rivals_(resource), pieces_(resource), cells_(resource) {}

    /// Returns false if `report` did.
    bool inspect(region_index region, function_ref<bool(const audit_finding<point>&)> report) {
        const region_index parent = map_.parent_of(region);
        const auto found = [&](finding_kind kind, region_index other, const std::optional<position>& witness) {
            return !witness || report({kind, map_.handle_of(region), map_.handle_of(other), to_point<point>(*witness)});
        };
        find_rivals(region);
        for (const region_index rival : rivals_) {
            if (!found(finding_kind::overlap, rival, overlap_of(region, rival))) return false;
        }
        if (parent != root_index && !found(finding_kind::overhang, parent, overhang_of(region, parent))) return false;
        return !is_shown_to_lose(region, parent) ||
               found(finding_kind::never_wins, parent, center_of(window_on(map_.bounds_of(region), region, parent)));
    }

private:
    static constexpr int search_steps = 400;
    static constexpr std::size_t most_pieces = 1024;

    struct cell {
        extent area;
        S promise;  // No point of it scores higher.
        int order;
    };

    /// The earlier siblings whose bounds touch the region's.
    void find_rivals(region_index region) {
        rivals_.clear();
        const auto is_earlier = [&](const extent& /*bounds*/, const region_rank& rank) {
            return rank < map_.rank_of(region);
        };
        const auto keep = [&](region_index sibling) {
            rivals_.push_back(sibling);
            return true;
        };
        map_.search_children(map_.parent_of(region), map_.bounds_of(region), keep, is_earlier);
        map_.sort_outside_in(rivals_.begin(), rivals_.end());
    }

    /// The part of an area that is worth searching. An endless side is brought in to a little beyond the finite sides
    /// of the two regions and the rivals. This also sets the tolerance, which goes by the size of the numbers.
    extent window_on(extent area, region_index a, region_index b) {
        if (largest_magnitude(area) >= coordinate_limit<S>) {
            S reach = greater(greater(finite_magnitude(area), finite_magnitude(map_.bounds_of(a))),
                              finite_magnitude(map_.bounds_of(b)));
            for (const region_index rival : rivals_) {
                reach = greater(reach, finite_magnitude(map_.bounds_of(rival)));
            }
            area = intersection(area, inflated(extent{}, reach + reach + 1));
        }
        tolerance_ = product(largest_magnitude(area), 16 * epsilon<S>);
        return area;
    }

    /// Positive inside. Of a shape that cannot measure, all that is known is whether its border is close by.
    [[nodiscard]] S depth_in(region_index region, const position& p) const {
        const bool is_inside = map_.covers(region, p);
        S distance = tolerance_ + tolerance_;
        if (can_measure(map_.shape_of(region))) {
            distance = lesser(map_.distance_to_boundary(region, p), farthest<S>);
        } else {
            const extent around = inflated(hull(p), distance);
            for (std::uint32_t corner = 0; corner < 1U << N; ++corner) {
                if (map_.covers(region, corner_of(around, corner)) != is_inside) return 0;
            }
        }
        return is_inside ? distance : -distance;
    }

    /// The first of a region's corners, extremes and vertices that passes a test.
    [[nodiscard]] std::optional<position> landmark_of(region_index region, const extent& window,
                                                      function_ref<bool(const position&)> passes) const {
        const shape_view<S, N> shape = map_.shape_of(region);
        std::optional<position> found;
        const auto attempt = [&](const position& p) {
            if (!found && holds(inflated(window, tolerance_), p) && passes(p)) found = p;
        };
        // The extremes are the points of the boundary that are nearest to a lattice of 3 by 3 (by 3) over the window.
        const std::array<position, 3> marks{window.lower, center_of(window), window.upper};
        for (std::size_t code = 0; can_measure(shape) && code < (N == 2 ? 9 : 27); ++code) {
            const position from =
                per_axis<N>([&](std::size_t a) { return marks[code / std::array<std::size_t, 3>{1, 3, 9}[a] % 3][a]; });
            if (const auto nearest = shape.nearest_boundary_point(to_point<point>(from))) attempt(to_vec(*nearest));
        }
        for_each_vertex(shape, window, attempt);
        return found;
    }

    /// A point with a positive score, by halving the most promising cell again and again. The score must change no
    /// faster than the distance.
    std::optional<position> search(const extent& window, function_ref<S(const position&)> score) {
        const auto is_less_promising = [](const cell& a, const cell& b) {
            return a.promise != b.promise ? a.promise < b.promise : a.order > b.order;
        };
        std::optional<position> found;
        int steps = 0;
        const auto probe = [&](const extent& area) {
            const S value = score(center_of(area));
            if (value > tolerance_) found = center_of(area);
            cells_.push_back({area, value + length(area.upper - center_of(area)), ++steps});
            std::push_heap(cells_.begin(), cells_.end(), is_less_promising);
        };
        cells_.clear();
        probe(window);
        while (!found && steps < search_steps && cells_[0].promise > tolerance_) {
            std::pop_heap(cells_.begin(), cells_.end(), is_less_promising);
            extent low = cells_.back().area;
            extent high = low;
            cells_.pop_back();
            const position size = low.upper - low.lower;
            const auto longest = static_cast<std::size_t>(std::max_element(size.at, size.at + N) - size.at);
            low.upper[longest] = high.lower[longest] = center_of(low)[longest];
            probe(low);
            probe(high);
        }
        return found;
    }

    std::optional<position> overlap_of(region_index a, region_index b) {
        const extent window = window_on(intersection(map_.bounds_of(a), map_.bounds_of(b)), a, b);
        const auto score = [&](const position& p) { return lesser(depth_in(a, p), depth_in(b, p)); };
        if (score(center_of(window)) > tolerance_) return center_of(window);
        auto found = landmark_of(a, window, [&](const position& p) { return depth_in(b, p) > tolerance_; });
        if (!found) found = landmark_of(b, window, [&](const position& p) { return depth_in(a, p) > tolerance_; });
        return found || are_boxes(a, b) ? found : search(window, score);
    }

    std::optional<position> overhang_of(region_index child, region_index parent) {
        if (map_.fills_bounds(parent) && holds(map_.bounds_of(parent), map_.bounds_of(child))) {
            return std::nullopt;
        }
        const extent window = window_on(map_.bounds_of(child), child, parent);
        const auto found =
            landmark_of(child, window, [&](const position& p) { return depth_in(parent, p) < -tolerance_; });
        return found ? found : search(window, [&](const position& p) {
            return lesser(depth_in(child, p), -depth_in(parent, p));
        });
    }

    bool is_shown_to_lose(region_index child, region_index parent) {
        if (touches(map_.bounds_of(child), map_.bounds_of(parent)) == 0) return true;
        const extent area = intersection(map_.bounds_of(child), map_.bounds_of(parent));
        const extent window = window_on(area, child, parent);
        const auto wins = [&](const position& p) {
            return map_.covers(parent, p) && map_.first_child_at(parent, p) == child;
        };
        if (wins(center_of(window)) || landmark_of(child, window, wins)) return false;
        const auto hides_it = [&](region_index rival) {
            return map_.fills_bounds(rival) ? holds(map_.bounds_of(rival), area) : have_one_shape(rival, child);
        };
        if (std::any_of(rivals_.begin(), rivals_.end(), hides_it)) return true;
        const auto varies = [&](region_index region) { return varies_without_end(region); };
        if (window != area && (varies(child) || varies(parent) || std::any_of(rivals_.begin(), rivals_.end(), varies)))
            return false;

        // A shape that cannot measure rules nothing out.
        const auto score = [&](const position& p) {
            S least = farthest<S>;
            const auto limit_by = [&](region_index region, S side) {
                if (can_measure(map_.shape_of(region)))
                    least = lesser(least, product(side, depth_in(region, p)) + map_.rounding_in(region));
            };
            limit_by(child, 1);
            limit_by(parent, 1);
            for (const region_index rival : rivals_) limit_by(rival, -1);
            return least;
        };
        cut_out_rival_boxes(window);
        bool is_ruled_out = true;
        for (const extent& piece : pieces_) {
            if (wins(center_of(piece)) || search(piece, score)) return false;
            is_ruled_out = is_ruled_out && cells_[0].promise <= tolerance_;
        }
        return is_ruled_out || cover_proof<S, N>(map_, window, resource_)
                                   .holds_for(child, {rivals_.begin(), rivals_.end()}, tolerance_);
    }

    /// The shape itself, or a prism's footprint, passes a test.
    template <class Test>
    [[nodiscard]] bool has_base(region_index region, const Test& passes) const {
        const shape_view<S, N> shape = map_.shape_of(region);
        if constexpr (N == 3) {
            if (shape.polygon_or_prism() != nullptr) return passes(shape.polygon_or_prism()->footprint());
        }
        return passes(shape);
    }

    [[nodiscard]] bool have_one_shape(region_index a, region_index b) const {
        const auto fingerprint_of = [&](region_index region) {
            return fingerprint().add_shape(map_.shape_of(region), map_.bounds_of(region)).value();
        };
        return map_.bounds_of(a) == map_.bounds_of(b) && fingerprint_of(a) == fingerprint_of(b) &&
               !has_base(a, [](const auto& base) { return base.custom() != nullptr; });
    }

    /// Whether its border may do something new beyond any window, as that of a half-space may.
    [[nodiscard]] bool varies_without_end(region_index region) const {
        return largest_magnitude(map_.bounds_of(region)) >= coordinate_limit<S> &&
               has_base(region, [](const auto& base) { return base.planes() != nullptr || base.custom() != nullptr; });
    }

    /// Leaves in `pieces_` what the rivals that are boxes do not cover.
    void cut_out_rival_boxes(const extent& window) {
        pieces_.clear();
        pieces_.push_back(window);
        for (const region_index rival : rivals_) {
            const extent& hole = map_.bounds_of(rival);
            for (std::size_t i = map_.fills_bounds(rival) && pieces_.size() < most_pieces ? pieces_.size() : 0;
                 i-- > 0;) {
                extent rest = pieces_[i];
                if (touches(rest, hole) == 0) continue;
                pieces_[i] = pieces_.back();
                pieces_.pop_back();
                for (std::size_t a = 0; a < N; ++a) {
                    extent below = rest;
                    extent above = rest;
                    below.upper[a] = rest.lower[a] = greater(rest.lower[a], hole.lower[a]);
                    above.lower[a] = rest.upper[a] = lesser(rest.upper[a], hole.upper[a]);
                    if (below.lower[a] < below.upper[a]) pieces_.push_back(below);
                    if (above.lower[a] < above.upper[a]) pieces_.push_back(above);
                }
            }
        }
    }

    [[nodiscard]] bool are_boxes(region_index a, region_index b) const noexcept {
        return map_.fills_bounds(a) && map_.fills_bounds(b);
    }

    const region_reader<S, N>& map_;
    memory* resource_;
    S tolerance_ = 0;
    local_buffer<region_index, 64> rivals_;
    local_buffer<extent, 32> pieces_;
    local_buffer<cell, 256> cells_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
