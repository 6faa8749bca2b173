#pragma once

#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/algorithms/polygon_clip.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

/// A range of points, in either winding, closed or not.
template <class Range, class Point>
concept ring_of =
    indexable_range<const Range> && std::same_as<std::remove_cvref_t<detail::element_of<const Range>>, Point>;

/// Any number of rings: outlines, holes and islands. The rule is even-odd unless one is given. It indexes its own
/// edges, so a test costs about the logarithm of their number. The boundary is inside, and so are rings that enclose no
/// area.
template <point_2d Point>
class polygon {
public:
    /// With no vertices it is a bad shape, until another is assigned to it.
    VICINITY_PER_ISA polygon() : polygon(std::span<const Point>()) {}

    /// From a range of rings, each a range of points. They are copied into `memory`, or into the default resource.
    template <indexable_range Rings>
        requires ring_of<std::remove_cvref_t<detail::element_of<const Rings>>, Point>
    VICINITY_PER_ISA explicit polygon(const Rings& rings, std::pmr::memory_resource* memory = nullptr)
        : polygon(rings, fill_rule::even_odd, memory) {}

    /// The same, with a fill rule.
    // The rule's type is deduced, so that a second argument of `{}` is always the resource.
    template <indexable_range Rings, std::same_as<fill_rule> Rule>
        requires ring_of<std::remove_cvref_t<detail::element_of<const Rings>>, Point>
    VICINITY_PER_ISA polygon(const Rings& rings, Rule filling, std::pmr::memory_resource* memory = nullptr)
        : edges_(filling, detail::or_default(memory)) {
        bool has_usable_ring = false;
        for (std::size_t r = 0; r < detail::size_of(rings); ++r) {
            const auto& ring = detail::element_at(rings, r);
            for (std::size_t v = 0, count = detail::size_of(ring); v < count; ++v) {
                const Point& vertex = detail::element_at(ring, v);
                error_ = edges_.vertex_count() < count_limit ? detail::validate_position(detail::to_vec(vertex))
                                                             : errc::limit_reached;
                if (error_ != errc::ok) return;
                edges_.add_vertex(detail::to_vec(vertex));
            }
            has_usable_ring |= edges_.close_ring() >= 3;
        }
        edges_.build();
        error_ = has_usable_ring && filling <= fill_rule::nonzero ? errc::ok : errc::invalid_shape;
    }

    /// From one ring.
    template <ring_of<Point> Ring>
    VICINITY_PER_ISA explicit polygon(const Ring& ring, std::pmr::memory_resource* memory = nullptr)
        : polygon(std::span<const Ring>(&ring, 1), memory) {}

    /// From one ring in braces.
    VICINITY_PER_ISA polygon(std::initializer_list<Point> ring, std::pmr::memory_resource* memory = nullptr)
        : polygon(std::span<const Point>(ring), memory) {}

    /// From one ring, with a fill rule.
    template <ring_of<Point> Ring, std::same_as<fill_rule> Rule>
    VICINITY_PER_ISA polygon(const Ring& ring, Rule filling, std::pmr::memory_resource* memory = nullptr)
        : polygon(std::span<const Ring>(&ring, 1), filling, memory) {}

    /// From one ring in braces, with a fill rule.
    template <std::same_as<fill_rule> Rule>
    VICINITY_PER_ISA polygon(std::initializer_list<Point> ring, Rule filling,
                             std::pmr::memory_resource* memory = nullptr)
        : polygon(std::span<const Point>(ring), filling, memory) {}

    /// The same shape for another point type, or in another resource.
    template <point_2d Other>
        requires std::same_as<scalar_of<Other>, scalar_of<Point>>
    VICINITY_PER_ISA polygon(const polygon<Other>& other, std::pmr::memory_resource* memory)
        : edges_(other.edges_, detail::or_default(memory)), error_(other.error_) {}

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(polygon);

    [[nodiscard]] VICINITY_PER_ISA polygon with_resource(std::pmr::memory_resource* memory) const {
        return {*this, memory};
    }

    /// The rule that it was made with.
    [[nodiscard]] VICINITY_PER_ISA fill_rule rule() const noexcept { return edges_.rule(); }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return detail::is_in_range(detail::to_vec<Point>(point)) &&
               detail::polygon_contains(edges_, detail::to_wide<Point>(point));
    }
    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const { return detail::to_box<Point>(edges_.bounds()); }

    /// `invalid_shape` if no ring has three vertices.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return error_ == errc::ok && edges_.vertex_count() == 0 ? errc::invalid_shape : error_;
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return detail::polygon_overlaps(edges_, detail::to_aabb(other));
    }

    /// It says no to a box that an edge touches.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return detail::polygon_encloses(edges_, detail::to_aabb(other));
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        return detail::to_point<Point>(detail::nearest_on_polygon(edges_, detail::to_wide<Point>(point)));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        detail::clip_by_polygon(edges_, detail::to_wide<Point>(from), detail::to_wide<Point>(to), visit);
    }

    /// Rounds each vertex, and allocates nothing.
    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        edges_.translate(detail::to_vec<Point>(offset));
        if (error_ == errc::ok)
            error_ = detail::to_box<detail::plain_point_of<Point>>(edges_.bounds()).validate().error();
    }

    /// Calls `visit(from, to)` for each edge that may touch `window`, whole.
    template <std::invocable<Point, Point> Visit>
    VICINITY_PER_ISA void for_each_edge(const box<Point>& window, Visit&& visit) const {
        edges_.for_each_edge(
            [&](const detail::aabb_of<Point>& node) { return detail::touches(node, detail::to_aabb(window)) != 0; },
            [&](const detail::flat_vec& a, const detail::flat_vec& b) {
                visit(detail::to_point<Point>(a), detail::to_point<Point>(b));
                return true;
            });
    }

private:
    template <point_2d Other>
    friend class polygon;
    friend struct detail::snapshot_access;
    friend struct detail::shape_traits<polygon>;

    detail::edge_index<scalar_of<Point>> edges_;
    errc error_ = errc::invalid_shape;
};

namespace detail::inline VICINITY_ISA {

/// The plain form, which refers to the edges.
template <scalar S>
struct polygon_view {
    using point = std::array<S, 2>;

    [[nodiscard]] bool contains(const point& p) const { return polygon_contains(*edges, to_wide(p)); }
    [[nodiscard]] box<point> bounds() const { return to_box<point>(edges->bounds()); }
    [[nodiscard]] bool overlaps(const box<point>& other) const { return polygon_overlaps(*edges, to_aabb(other)); }
    [[nodiscard]] bool encloses(const box<point>& other) const { return polygon_encloses(*edges, to_aabb(other)); }
    [[nodiscard]] point nearest_boundary_point(const point& p) const {
        return to_point<point>(nearest_on_polygon(*edges, to_wide(p)));
    }

    const edge_index<S>* edges;
};

template <point_2d Point>
struct shape_traits<polygon<Point>> {
    static polygon_view<scalar_of<Point>> plain(const polygon<Point>& shape) noexcept { return {&shape.edges_}; }
};

template <scalar S>
struct shape_traits<polygon_view<S>> {
    static double boundary_distance_squared(const polygon_view<S>& shape, const std::array<S, 2>& point) {
        return nearest_of_boundary(*shape.edges, to_wide(point)).distance_squared;
    }

    static bool for_each_piece(const polygon_view<S>& shape, const piece_visitor<2>& visitor) {
        shape.edges->for_each_edge([&](const aabb<S, 2>& bounds) { return visitor.may_matter(widened(bounds)); },
                                   [&](const flat_vec& a, const flat_vec& b) {
                                       if (visitor.may_matter(hull(hull(a), hull(b)))) visitor.visit_capsule(a, b, 0);
                                       return true;
                                   });
        return true;
    }

    static bool surrounds(const polygon_view<S>& shape, const shape_proxy<2>& other) {
        return polygon_contains(*shape.edges, other.points[0]);
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
