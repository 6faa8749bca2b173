#pragma once

#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/algorithms/polytope.hpp>
#include <vicinity/geometry/shapes/camera_matrix.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

/// The half-space of the points with `dot(normal, p) <= offset`. The normal points outward, and may have any length.
template <point Point>
struct plane {
    Point normal = detail::uniform_point<Point>(0);  ///< It must not be zero.
    scalar_of<Point> offset = 0;  ///< The plane's distance from the origin, times the normal's length.
};

namespace detail::inline VICINITY_ISA {

template <class T, std::size_t N>
inline constexpr bool is_plane_in = false;

template <point Point, std::size_t N>
inline constexpr bool is_plane_in<plane<Point>, N> = dimensions_of<Point> == N;

}  // namespace detail::inline VICINITY_ISA

/// What lies behind all of its planes, such as a view frustum. It need not be bounded.
template <point Point>
class convex {
    static constexpr std::size_t dimensions = dimensions_of<Point>;
    using scalar_type = scalar_of<Point>;
    using wide = detail::wide_vec_of<Point>;

public:
    /// With no planes it is all of space.
    VICINITY_PER_ISA convex() : convex(std::span<const plane<Point>>()) {}

    /// Takes time cubic in the number of planes. Up to six planes in 3D, or four in 2D, need no memory.
    template <indexable_range Planes>
        requires std::convertible_to<detail::element_of<const Planes>, plane<Point>>
    VICINITY_PER_ISA explicit convex(const Planes& planes, std::pmr::memory_resource* memory = nullptr)
        : solid_(detail::or_default(memory)) {
        for (std::size_t i = 0; i < detail::size_of(planes); ++i) add<Point>(detail::element_at(planes, i));
        finish();
    }

    /// From planes of another point type. Those in `double` keep their precision, even if the points are `float`.
    template <indexable_range Planes>
        requires(!std::convertible_to<detail::element_of<const Planes>, plane<Point>>) &&
                detail::is_plane_in<std::remove_cvref_t<detail::element_of<const Planes>>, dimensions_of<Point>>
    VICINITY_PER_ISA explicit convex(const Planes& planes, std::pmr::memory_resource* memory = nullptr)
        : solid_(detail::or_default(memory)) {
        for (std::size_t i = 0; i < detail::size_of(planes); ++i) add(detail::element_at(planes, i));
        finish();
    }

    /// From a list in braces.
    VICINITY_PER_ISA convex(std::initializer_list<plane<Point>> planes, std::pmr::memory_resource* memory = nullptr)
        : convex(std::span<const plane<Point>>(planes), memory) {}

    /// The same shape for another point type, or in another resource.
    template <point Other>
        requires std::same_as<detail::vec_of<Other>, detail::vec_of<Point>>
    VICINITY_PER_ISA convex(const convex<Other>& other, std::pmr::memory_resource* memory)
        : solid_(other.solid_, detail::or_default(memory)), error_(other.error_) {}

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(convex);

    /// The frustum of a view-projection matrix. The far plane may be infinite. The planes are kept in `double`, so a
    /// matrix of doubles loses nothing. One that is plainly a camera's transpose gives a bad shape, whose error is
    /// `transposed_matrix`.
    template <camera_matrix<scalar_type> Matrix>
        requires point_3d<Point>
    [[nodiscard]] VICINITY_PER_ISA static convex frustum(const Matrix& view_projection,
                                                         clip_depth depth = detail::usual_depth<Matrix>) {
        const detail::clip_transform transform = detail::read_matrix<scalar_type>(view_projection);
        convex made = frustum_of(transform, depth);
        if (transform.is_finite() && transform.seems_transposed(depth)) made.error_ = errc::transposed_matrix;
        return made;
    }

    /// The same for a matrix that is only indexed, by `[i][j]` or `[i]`, in an order that you name. It is taken at your
    /// word.
    template <indexed_matrix<scalar_type> Matrix>
        requires point_3d<Point>
    [[nodiscard]] VICINITY_PER_ISA static convex frustum(const Matrix& view_projection, clip_depth depth,
                                                         matrix_order order) {
        const detail::clip_transform transform = detail::read_matrix<scalar_type>(view_projection);
        return frustum_of(order == matrix_order::row_major ? transform.transposed() : transform, depth);
    }

    [[nodiscard]] VICINITY_PER_ISA convex with_resource(std::pmr::memory_resource* memory) const {
        return {*this, memory};
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return error_ == errc::ok && solid_.contains(detail::to_wide<Point>(point));
    }
    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const { return detail::covering<Point>(solid_.bounds); }

    /// `invalid_shape` if a normal is zero or the planes leave no room. See also `frustum`.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const { return error_; }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return solid_.overlaps(detail::widened(detail::to_aabb(other)));
    }

    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return solid_.encloses(detail::widened(detail::to_aabb(other)));
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA std::optional<Point> nearest_boundary_point(const Position& point) const {
        const auto nearest = solid_.nearest_boundary_point(detail::to_wide<Point>(point));
        return nearest ? std::optional<Point>(detail::to_point<Point>(*nearest)) : std::nullopt;
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        detail::report(solid_.clip(detail::line_through<Point>(from, to)), visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        if (!solid_.translate(detail::to_wide<Point>(offset)) && error_ == errc::ok) error_ = errc::invalid_shape;
        for (const auto& each : solid_.sides()) {
            if (std::abs(each.given.offset) > static_cast<double>(coordinate_limit<scalar_type>))
                error_ = errc::out_of_range;
        }
    }

    /// Calls `visit(from, to)` for the part of each edge that lies in `window`.
    template <std::invocable<Point, Point> Visit>
    VICINITY_PER_ISA void for_each_edge(const box<Point>& window, Visit&& visit) const {
        solid_.for_each_edge([&](const detail::line<dimensions>& edge, detail::interval extent) {
            extent = detail::while_in_box(extent, edge, detail::widened(detail::to_aabb(window)));
            if (!extent.empty()) {
                visit(detail::to_point<Point>(edge.at(extent.enter)), detail::to_point<Point>(edge.at(extent.leave)));
            }
        });
    }

private:
    template <point Other>
    friend class convex;
    friend struct detail::snapshot_access;
    friend struct detail::shape_traits<convex>;

    /// A point is in view if its x, y and z in clip space are between -w and w; or for z, between zero and w. Each of
    /// those six limits is a plane, as Gribb and Hartmann showed.
    [[nodiscard]] VICINITY_PER_ISA static convex frustum_of(const detail::clip_transform& transform, clip_depth depth) {
        using wide_point = std::array<double, 3>;
        std::array<plane<wide_point>, 6> planes{};
        std::size_t count = 0;
        for (std::size_t row = 0; row < 3; ++row) {
            for (const bool is_lower : {true, false}) {
                const auto inward = [&](std::size_t column) {
                    const double own = transform.at[row][column];
                    const double w = transform.at[3][column];
                    if (!is_lower) return w - own;
                    return row == 2 && depth == clip_depth::zero_to_one ? own : w + own;
                };
                const wide normal = wide{} - detail::per_axis<3>(inward);
                const bool is_at_infinity = row == 2 && normal == wide{};
                if (!is_at_infinity) planes[count++] = {detail::to_point<wide_point>(normal), inward(3)};
            }
        }
        return convex(std::span<const plane<wide_point>>(planes.data(), count));
    }

    /// The first bad plane is the error, and the rest are ignored.
    template <point Other>
    VICINITY_PER_ISA void add(const plane<Other>& given) {
        if (error_ != errc::ok) return;
        const wide normal = detail::to_wide(given.normal);
        const auto offset = static_cast<double>(given.offset);
        error_ = detail::first_error({detail::validate_position(normal), detail::validate_coordinate(offset)});
        if (error_ != errc::ok) return;
        const double largest = detail::greater(detail::largest_magnitude(normal), std::abs(offset));
        if (largest > static_cast<double>(coordinate_limit<scalar_type>)) {
            error_ = errc::out_of_range;
        } else if (normal == wide{}) {
            error_ = errc::invalid_shape;
        } else {
            solid_.add({normal, offset});
        }
    }

    VICINITY_PER_ISA void finish() {
        if (error_ == errc::ok && !solid_.find_bounds()) error_ = errc::invalid_shape;
    }

    detail::polytope<dimensions> solid_;
    errc error_ = errc::ok;
};

namespace detail::inline VICINITY_ISA {

/// The plain form, which refers to the planes.
template <scalar S, std::size_t N>
struct convex_view {
    using point = std::array<S, N>;

    [[nodiscard]] bool contains(const point& p) const { return solid->contains(to_wide(p)); }
    [[nodiscard]] box<point> bounds() const { return covering<point>(solid->bounds); }
    [[nodiscard]] bool overlaps(const box<point>& other) const { return solid->overlaps(widened(to_aabb(other))); }
    [[nodiscard]] bool encloses(const box<point>& other) const { return solid->encloses(widened(to_aabb(other))); }
    [[nodiscard]] std::optional<point> nearest_boundary_point(const point& p) const {
        const auto nearest = solid->nearest_boundary_point(to_wide(p));
        return nearest ? std::optional(to_point<point>(*nearest)) : std::nullopt;
    }

    const polytope<N>* solid;
};

template <point Point>
struct shape_traits<convex<Point>> {
    static convex_view<scalar_of<Point>, dimensions_of<Point>> plain(const convex<Point>& shape) noexcept {
        return {&shape.solid_};
    }

    static std::optional<cull_test_for<Point>> lane_test(const convex<Point>& shape) {
        const auto sides = shape.solid_.sides();
        if (sides.empty() || sides.size() > cull_test_for<Point>::most_planes) return std::nullopt;
        cull_test_for<Point> made(0);
        for (const auto& each : sides) made.add_plane(each.unit);
        return made;
    }
};

template <scalar S, std::size_t N>
struct shape_traits<convex_view<S, N>> {
    static double boundary_distance_squared(const convex_view<S, N>& shape, const std::array<S, N>& point) {
        return shape.solid->boundary_distance_squared(to_wide(point));
    }

    static bool for_each_piece(const convex_view<S, N>& shape, const piece_visitor<N>& visitor) {
        visitor.visit([&](const vec<double, N>& p) {
            return shape.solid->contains(p) ? p : shape.solid->nearest_boundary_point(p).value_or(p);
        });
        return true;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
