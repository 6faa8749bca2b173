#pragma once

#include <vicinity/containers/tagged_union.hpp>
#include <vicinity/containers/value_store.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
template <class T, class... Kinds>
concept one_of = (std::same_as<T, Kinds> || ...);
}  // namespace detail::inline VICINITY_ISA

/// One of several shapes, itself a shape. It has every refinement; using one that the shape in it lacks is misuse.
template <point Point, shape<Point>... Shapes>
class shape_variant {
public:
    /// The kinds that it can hold.
    using alternatives = std::variant<Shapes...>;

    /// Holds a default one of the first kind. For `any_shape` that is a box of no size.
    VICINITY_PER_ISA shape_variant()
        requires std::default_initializable<std::variant_alternative_t<0, alternatives>>
        : shape_variant(std::variant_alternative_t<0, alternatives>{}) {}

    /// From any one of them.
    template <detail::one_of<Shapes...> Shape>
    VICINITY_PER_ISA shape_variant(Shape shape) : held_(std::in_place_type<Shape>, std::move(shape)) {}

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(shape_variant);

    /// Calls `visitor` with the shape in it.
    template <class Visitor>
        requires(std::invocable<Visitor&, const Shapes&> && ...)
    VICINITY_PER_ISA decltype(auto) visit(Visitor&& visitor) const {
        return storage::visit(held_, visitor);
    }

    /// Null if it holds another kind.
    template <shape<Point> Shape>
    [[nodiscard]] VICINITY_PER_ISA const Shape* get_if() const noexcept {
        if constexpr (detail::one_of<Shape, Shapes...>) {
            return held_.template holds<Shape>() ? std::addressof(held_.template as<Shape>()) : nullptr;
        } else {
            return nullptr;
        }
    }

    [[nodiscard]] VICINITY_PER_ISA shape_variant with_resource(std::pmr::memory_resource* memory) const {
        return visit([&](const auto& held) { return shape_variant(detail::clone(held, memory)); });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return visit([&](const auto& held) -> bool { return held.contains(detail::point_from<Point>(point)); });
    }
    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        return visit([](const auto& held) -> box<Point> { return held.bounds(); });
    }
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return visit([](const auto& held) { return detail::validate_shape<Point>(held); });
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return visit([&]<class Shape>(const Shape& held) -> bool {
            if constexpr (overlapping_shape<Shape, Point>) {
                return held.overlaps(other);
            } else {
                detail::fail_for_lack_of<detail::refinement::overlap>();
            }
        });
    }

    /// It says no for a shape that has no `encloses`.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return visit([&]<class Shape>(const Shape& held) -> bool {
            if constexpr (enclosing_shape<Shape, Point>) {
                return held.encloses(other);
            } else {
                return false;
            }
        });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA std::optional<Point> nearest_boundary_point(const Position& point) const {
        return visit([&]<class Shape>(const Shape& held) -> std::optional<Point> {
            if constexpr (measurable_shape<Shape, Point>) {
                return held.nearest_boundary_point(detail::point_from<Point>(point));
            } else {
                detail::fail_for_lack_of<detail::refinement::measure>();
            }
        });
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& stretch) const {
        const auto first = detail::point_from<Point>(from);
        const auto last = detail::point_from<Point>(to);
        visit([&]<class Shape>(const Shape& held) {
            if constexpr (clipping_shape<Shape, Point>) {
                held.clip(first, last, stretch);
            } else {
                detail::fail_for_lack_of<detail::refinement::clip>();
            }
        });
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        const auto move = [&]<class Shape>(Shape& held) {
            if constexpr (movable_shape<Shape, Point>) {
                held.translate(detail::point_from<Point>(offset));
            } else {
                detail::fail_for_lack_of<detail::refinement::move>();
            }
        };
        storage::visit(held_, move);
    }

private:
    using storage = detail::tagged_union<Shapes...>;

    storage held_;
};

}  // namespace vicinity
