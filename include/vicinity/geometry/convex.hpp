#pragma once

#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/box.hpp>
#include <vicinity/geometry/polytope.hpp>

namespace vicinity {

/// The half-space of the points with `dot(normal, p) <= offset`. The normal points outward, and may have any length.
template <point Point>
struct plane {
    Point normal = detail::uniform_point<Point>(0);
    scalar_of<Point> offset = 0;
};

/// Where a projection matrix puts the near and far planes.
enum class clip_depth : std::uint8_t {
    negative_one_to_one,  ///< OpenGL, and GLM's default.
    zero_to_one,          ///< Direct3D, Vulkan and Metal; reversed depth too.
};

/// What lies behind all of its planes, such as a view frustum. It need not be bounded.
template <point Point>
class convex {
    static constexpr std::size_t dimensions = dimensions_of<Point>;
    using scalar_type = scalar_of<Point>;

public:
    /// Takes time cubic in the number of planes. Up to six planes in 3D, or four in 2D, need no memory.
    template <indexable_range Planes>
        requires std::convertible_to<detail::element_of<const Planes>, plane<Point>>
    explicit convex(const Planes& planes, std::pmr::memory_resource* memory = nullptr)
        : solid_(detail::or_default(memory)) {
        for (const plane<Point>& each : planes) {
            const detail::vec_of<Point> normal = detail::to_vec(each.normal);
            error_ = detail::first_error({detail::validate_position(normal), detail::validate_coordinate(each.offset)});
            if (error_ == errc::ok && normal == detail::vec_of<Point>{}) error_ = errc::invalid_shape;
            if (error_ != errc::ok) return;
            solid_.add({detail::converted<double>(normal), static_cast<double>(each.offset)});
        }
        if (!solid_.find_bounds()) error_ = errc::invalid_shape;
    }

    convex(std::initializer_list<plane<Point>> planes, std::pmr::memory_resource* memory = nullptr)
        : convex(std::span<const plane<Point>>(planes), memory) {}

    /// The same shape for another point type, or in another resource.
    template <point Other>
        requires std::same_as<detail::vec_of<Other>, detail::vec_of<Point>>
    convex(const convex<Other>& other, std::pmr::memory_resource* memory)
        : solid_(other.solid_, detail::or_default(memory)), error_(other.error_) {}

    /// The frustum of a view-projection matrix that is indexed `[column][row]`, as GLM's is.
    /// The far plane may be infinite.
    template <class Matrix>
        requires point_3d<Point> && requires(const Matrix& matrix) { static_cast<scalar_type>(matrix[0][0]); }
    [[nodiscard]] static convex frustum(const Matrix& view_projection,
                                        clip_depth depth = clip_depth::negative_one_to_one) {
        std::array<plane<Point>, 6> planes{};
        std::size_t count = 0;
        for (unsigned char row = 0; row < 3; ++row) {
            for (const bool is_lower : {true, false}) {
                const auto inward = [&](std::size_t column) {
                    const auto& values = view_projection[static_cast<unsigned char>(column)];
                    const auto own = detail::opaque(static_cast<scalar_type>(values[row]));
                    const auto w = detail::opaque(static_cast<scalar_type>(values[3]));
                    if (!is_lower) return w - own;
                    return row == 2 && depth == clip_depth::zero_to_one ? own : w + own;
                };
                const detail::vec_of<Point> normal = detail::vec_of<Point>{} - detail::per_axis<3>(inward);
                const bool is_at_infinity = row == 2 && normal == detail::vec_of<Point>{};
                if (!is_at_infinity) planes[count++] = {detail::to_point<Point>(normal), inward(3)};
            }
        }
        return convex(std::span<const plane<Point>>(planes.data(), count));
    }

    [[nodiscard]] convex with_resource(std::pmr::memory_resource* memory) const { return {*this, memory}; }

    [[nodiscard]] bool contains(const Point& point) const { return solid_.contains(detail::to_wide(point)); }
    [[nodiscard]] box<Point> bounds() const { return detail::covering<Point>(solid_.bounds); }

    /// `invalid_shape` if a normal is zero or the planes leave no room.
    [[nodiscard]] result<void> validate() const { return error_; }

    [[nodiscard]] bool overlaps(const box<Point>& other) const {
        return solid_.overlaps(detail::widened(detail::to_aabb(other)));
    }

    [[nodiscard]] std::optional<Point> nearest_boundary_point(const Point& point) const {
        const auto nearest = solid_.nearest_boundary_point(detail::to_wide(point));
        return nearest ? std::optional<Point>(detail::to_point<Point>(*nearest)) : std::nullopt;
    }

    template <std::invocable<double, double> Visit>
    void clip(const Point& from, const Point& to, Visit&& visit) const {
        detail::report(solid_.clip(detail::line_through(from, to)), visit);
    }

    void translate(const Point& offset) { solid_.translate(detail::to_wide(offset)); }

    /// Calls `visit(from, to)` for the part of each edge that lies in `window`.
    template <std::invocable<Point, Point> Visit>
    void for_each_edge(const box<Point>& window, Visit&& visit) const {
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

    detail::polytope<dimensions> solid_;
    errc error_ = errc::ok;
};

}  // namespace vicinity
