// The regions' shapes, each where it now is.
//
// Moving a shape rounds its numbers, and each rounds its own way, so a shape that is moved on every frame slowly
// changes size. Therefore a region that has been translated also keeps the shape that it was given, and the sum of its
// offsets. Its present shape is made anew from those two, and no error carries over from one move to the next.
#pragma once

#include <vicinity/containers/slots.hpp>
#include <vicinity/containers/value_store.hpp>
#include <vicinity/geometry/algorithms/shape_view.hpp>
#include <vicinity/regions/storage/displacement.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Shape>
inline constexpr bool is_polygon = false;

template <class Point>
inline constexpr bool is_polygon<polygon<Point>> = true;

/// Whether the points that define a built-in shape still fit their integers once it is moved.
template <integer_point Point, class Shape>
bool fits_when_shifted(const Shape& shape, const vec_of<Point>& offset) {
    const auto fits = [&](const Point& point) { return holds(coordinate_range<Point>(), to_vec(point) + offset); };
    if constexpr (is_shape_variant<Shape>) {
        return shape.visit([&](const auto& held) { return fits_when_shifted<Point>(held, offset); });
    } else if constexpr (one_of<Shape, sphere<Point>, oriented_box<Point>, ellipsoid<Point>>) {
        return fits(shape.center);
    } else if constexpr (std::same_as<Shape, capsule<Point>>) {
        return fits(shape.from) && fits(shape.to);
    } else if constexpr (std::same_as<Shape, cone<Point>>) {
        return fits(shape.apex);
    } else if constexpr (one_of<Shape, box<Point>, triangle<Point>> || is_polygon<Shape>) {
        return fits(shape.bounds().lower) && fits(shape.bounds().upper);
    } else {
        return true;
    }
}

/// The root has no shape here, since `Shape` may be unable to hold a universe.
template <point Point, class Shape>
class placed_shapes {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;

public:
    static constexpr std::size_t size_limit = value_store<Shape>::size_limit;

    explicit placed_shapes(memory* resource) noexcept
        : shapes_(resource), moves_(resource), given_(resource), displacements_(resource) {}
    static void parts(auto list) {
        using self = placed_shapes;
        list(&self::shapes_, &self::moves_, &self::given_, &self::displacements_);
    }

    [[nodiscard]] VICINITY_INLINE const Shape& operator[](region_index region) const noexcept {
        return shapes_[region];
    }

    [[nodiscard]] bool has_moved(region_index region) const noexcept {
        return region < moves_.size() && moves_[region] != none;
    }

    /// As it was before any translation.
    [[nodiscard]] const Shape& given(region_index region) const noexcept {
        return has_moved(region) ? given_[moves_[region]] : shapes_[region];
    }
    [[nodiscard]] displacement<S, N> displacement_of(region_index region) const noexcept {
        return has_moved(region) ? displacements_[moves_[region]] : displacement<S, N>{};
    }

    void reserve(std::size_t count) { shapes_.reserve(count); }

    /// For some more regions that have not moved before.
    void reserve_moves(std::size_t count) {
        displacements_.reserve_more(count);
        given_.reserve(displacements_.size() + count);
    }

    template <class Kind>
    void set(region_index region, Kind&& shape) {
        shapes_.emplace(region, std::forward<Kind>(shape));
        forget_move(region);
    }

    void erase(region_index region) noexcept {
        shapes_.erase(region);
        forget_move(region);
    }

    /// The half of moving a region that allocates. It shows nothing.
    void prepare_to_move(region_index region) {
        if (has_moved(region)) return;
        moves_.extend(region + std::size_t{1}, none);
        given_.emplace(displacements_.prepare(), clone(shapes_[region], moves_.resource()));
        moves_[region] = displacements_.add({});
    }

    /// Puts a region's shape this far from where it was given, if its numbers allow. The caller checks that it is valid
    /// there, and otherwise puts it back. Only `commit` changes `displacement_of`.
    bool try_at(region_index region, const displacement<S, N>& total) {
        if (largest_magnitude(total.rounded) > most_displacement) return false;
        if constexpr (std::is_copy_assignable_v<Shape>) {
            shapes_[region] = given(region);
        } else {
            shapes_.emplace(region, clone(given(region), moves_.resource()));
        }
        // A shape that was given far out may now be near the origin, where its numbers are finer than the offset's. So
        // it takes a second step, by what the user's type could not hold of the first.
        const Point coarse = to_point<Point>(total.rounded);
        const vec<S, N> fine = total.rounded - to_vec(coarse) + total.remainder;
        if (integer_point<Point> && to_vec(to_point<Point>(fine)) != fine) return false;
        if (to_vec(coarse) != vec<S, N>{}) shapes_[region].translate(coarse);
        if (fine != vec<S, N>{}) shapes_[region].translate(to_point<Point>(fine));
        return true;
    }

    void commit(region_index region, const displacement<S, N>& total) noexcept {
        displacements_[moves_[region]] = total;
    }

    /// Twice the width of the range of coordinates. Only an endless shape can get so far.
    static constexpr S most_displacement = 4 * coordinate_limit<S>;

private:
    void forget_move(region_index region) noexcept {
        if (!has_moved(region)) return;
        given_.erase(moves_[region]);
        displacements_.remove(std::exchange(moves_[region], none));
    }

    value_store<Shape> shapes_;
    buffer<std::uint32_t, region_index> moves_;  // A region's place in the next two, or `none`. Most never move.
    value_store<Shape> given_;
    record_pool<displacement<S, N>> displacements_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
