// What a convex shape is made of, apart from the user's point type.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/geometry/algorithms/half_spaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <std::size_t N>
class polytope {
    using wide = vec<double, N>;

public:
    /// A plane as it was given, which defines the shape, and with a unit normal, for measuring.
    struct side {
        half_space<N> given;
        half_space<N> unit;
    };

    explicit polytope(memory* resource) noexcept : many_(resource) {}
    polytope(const polytope& other, memory* resource)
        : bounds(other.bounds), few_(other.few_), many_(other.many_, resource), count_(other.count_) {}

    [[nodiscard]] slice<const side> sides() const noexcept {
        return {count_ <= few_.size() ? few_.data() : many_.data(), count_ <= few_.size() ? count_ : many_.size()};
    }

    void add(const half_space<N>& given) {
        const wide normal = normalized(given.normal);
        const side added{given, {normal, given.offset / dot(given.normal, normal)}};
        if (count_ == few_.size()) {
            for (const side& each : few_) many_.push_back(each);
        }
        if (count_ < few_.size()) {
            few_[count_] = added;
        } else {
            many_.push_back(added);
        }
        ++count_;
    }

    /// Call it after the last `add`. False if the planes leave no room.
    bool find_bounds() {
        wide any{};
        if (!move_inside(any)) return false;
        aabb<double, N> found = hull(any);
        bool has_corner = false;
        for_each_edge([&](const line<N>& edge, interval extent) {
            for (const double t : {extent.enter, extent.leave}) {
                has_corner = has_corner || std::abs(t) < endless;
                found = hull(found, hull(edge.at(t)));
            }
        });
        // A shape with no corner, such as a slab, is not spanned by its edges.
        bounds = has_corner ? found : inflated(found, endless);
        for (std::size_t a = 0; a < N; ++a) {
            const double size = finite_part(bounds.lower[a]) + finite_part(bounds.upper[a]);
            bounds.lower[a] -= product(size, 1e-9);
            bounds.upper[a] += product(size, 1e-9);
        }
        return true;
    }

    [[nodiscard]] bool contains(const wide& point) const {
        bool inside = true;
        for (const side& each : sides()) inside = inside && dot(each.given.normal, point) <= each.given.offset;
        return inside;
    }

    /// Only the corner that is farthest along a normal can cross its plane, even as `contains` rounds.
    [[nodiscard]] bool encloses(const aabb<double, N>& other) const {
        return std::all_of(sides().begin(), sides().end(), [&](const side& each) {
            const wide& normal = each.given.normal;
            const wide corner =
                per_axis<N>([&](std::size_t a) { return normal[a] < 0 ? other.lower[a] : other.upper[a]; });
            return dot(normal, corner) <= each.given.offset;
        });
    }

    [[nodiscard]] bool overlaps(const aabb<double, N>& other) const {
        if (touches(bounds, other) == 0) return false;
        const aabb<double, N> cut = intersection(bounds, other);
        const double slack = product(largest_magnitude(cut), rounding_allowance);
        const half_space<N>* straddled[2]{};
        std::size_t straddled_count = 0;
        for (const side& each : sides()) {
            if (least_excess(each.unit, cut) > slack) return false;
            if (least_excess({wide{} - each.unit.normal, -each.unit.offset}, cut) <= 0)
                straddled[straddled_count++ % 2] = &each.unit;
        }
        if (straddled_count < 2) return true;
        if (straddled_count == 2) {
            const double excess = least_excess_over_both(*straddled[0], *straddled[1], cut);
            if (std::abs(excess) > 1000 * slack) return excess < 0;
        }
        // No one plane rules the box out. Near an edge, several may do so together.
        wide point = center_of(cut);
        const auto side_or_face = [&](std::size_t i) { return i < 2 * N ? face_of(cut, i) : sides()[i - 2 * N].unit; };
        return detail::move_inside(point, side_or_face, 2 * N + sides().size(), slack);
    }

    [[nodiscard]] std::optional<wide> nearest_boundary_point(wide point) const {
        if (sides().empty()) return std::nullopt;
        const half_space<N>& nearest = side_of_most_excess(point).unit;
        if (nearest.excess(point) <= 0) return point - nearest.normal * nearest.excess(point);
        move_inside(point);
        // From very far away, the rounding is larger than the shape.
        return nearest_in(bounds, point);
    }

    /// `unlimited` if it has no sides.
    [[nodiscard]] double boundary_distance_squared(const wide& point) const {
        if (sides().empty()) return unlimited<double>;
        active_set<N> active;
        wide nearest = point;
        move_inside(nearest, &active);
        half_space<N> planes[N]{};
        for (std::size_t i = 0; i < active.count; ++i) planes[i] = sides()[active.sides[i]].given;
        if (active.count == 0) planes[active.count++] = side_of_most_excess(point).given;
        return distance_squared_to_meeting(planes, active.count, point);
    }

    [[nodiscard]] interval clip(const line<N>& path) const {
        interval inside;
        for (const side& each : sides()) {
            inside = while_at_most(inside, dot(each.given.normal, path.step), -each.given.excess(path.origin));
        }
        return inside;
    }

    /// How far from the origin it reaches along each axis, where it has an end.
    [[nodiscard]] wide finite_size() const {
        return per_axis<N>(
            [&](std::size_t a) { return greater(finite_part(bounds.lower[a]), finite_part(bounds.upper[a])); });
    }

    /// False if rounding has left no room.
    bool translate(const wide& offset) {
        side* const first = count_ <= few_.size() ? few_.data() : many_.data();
        for (side& each : slice<side>(first, sides().size())) {
            each.given.offset += dot(each.given.normal, offset);
            each.unit.offset = each.given.offset / dot(each.given.normal, each.unit.normal);
        }
        return find_bounds();
    }

    /// Each edge, as a stretch of a line. One that never ends is cut off at `endless`.
    template <class Visit>
    void for_each_edge(const Visit& visit) const {
        const slice<const side> all = sides();
        for (std::size_t i = 0; i < all.size(); ++i) {
            const half_space<N>& a = all[i].unit;
            if constexpr (N == 2) {
                visit_edge({a.normal * a.offset, {{-a.normal[1], a.normal[0]}}}, i, i, visit);
            } else {
                for (std::size_t j = 0; j < i; ++j) {
                    const half_space<N>& b = all[j].unit;
                    const wide along = cross(a.normal, b.normal);
                    if (length(along) < rounding_allowance) continue;
                    const wide through =
                        cross(b.normal * a.offset - a.normal * b.offset, along) / length_squared(along);
                    visit_edge({through, normalized(along)}, i, j, visit);
                }
            }
        }
    }

    aabb<double, N> bounds = inflated(aabb<double, N>{}, endless);

private:
    static constexpr double endless = 1e200;

    static double finite_part(double value) { return std::abs(value) < coordinate_limit<double> ? std::abs(value) : 0; }

    /// The excess of the box's corner that lies deepest behind a plane.
    static double least_excess(const half_space<N>& plane, const aabb<double, N>& box) {
        return plane.excess(
            per_axis<N>([&](std::size_t a) { return plane.normal[a] > 0 ? box.lower[a] : box.upper[a]; }));
    }

    /// Positive if no point of the box is behind both planes. Some blend of the two then has the whole box in front of
    /// it, and it is enough to try the planes themselves, and the blends that are parallel to an axis.
    static double least_excess_over_both(const half_space<N>& one, const half_space<N>& other,
                                         const aabb<double, N>& box) {
        double excess = greater(least_excess(one, box), least_excess(other, box));
        for (std::size_t a = 0; a < N; ++a) {
            if ((one.normal[a] > 0) == (other.normal[a] > 0)) continue;
            const double share = other.normal[a] / (other.normal[a] - one.normal[a]);
            const half_space<N> blend{one.normal * share + other.normal * (1 - share),
                                      product(one.offset, share) + product(other.offset, 1 - share)};
            excess = greater(excess, least_excess(blend, box));
        }
        return excess;
    }

    /// From inside, that is the nearest.
    [[nodiscard]] const side& side_of_most_excess(const wide& point) const {
        return *std::max_element(sides().begin(), sides().end(), [&](const side& a, const side& b) {
            return a.unit.excess(point) < b.unit.excess(point);
        });
    }

    bool move_inside(wide& point, active_set<N>* active = nullptr) const {
        const double slack = product(largest_magnitude(point), rounding_allowance);
        return detail::move_inside(
            point, [&](std::size_t i) { return sides()[i].unit; }, sides().size(), slack, active);
    }

    template <class Visit>
    void visit_edge(const line<N>& edge, std::size_t first, std::size_t second, const Visit& visit) const {
        const double slack = product(largest_magnitude(edge.origin), rounding_allowance);
        interval extent{-endless, endless};
        for (std::size_t k = 0; k < sides().size(); ++k) {
            const half_space<N>& other = sides()[k].unit;
            if (k == first || k == second) continue;
            const double rate = dot(other.normal, edge.step);
            extent = while_at_most(extent, std::abs(rate) < rounding_allowance ? 0 : rate,
                                   slack - other.excess(edge.origin));
        }
        if (!extent.empty()) visit(edge, extent);
    }

    std::array<side, 2 * N> few_{};  // A frustum fits here, so one a frame costs no allocation.
    buffer<side> many_;
    std::size_t count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
