// Hashes of what a region was made from. Unlike a stamp, one is the same in every process and on every platform, so it
// can tell after a load which region is which. They are saved, and docs/snapshot-format.md defines them.
#pragma once

#include <vicinity/core/hash.hpp>
#include <vicinity/geometry/algorithms/shape_view.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

class fingerprint {
public:
    explicit fingerprint(std::uint64_t start = 0) noexcept : value_(start) {}

    [[nodiscard]] std::uint64_t value() const noexcept { return value_; }

    template <class... Parts>
    fingerprint& add(const Parts&... parts) {
        (add_one(parts), ...);
        return *this;
    }

    /// A built-in shape goes by the numbers that define it, and the user's own by its bounds. It takes a view, or what
    /// one holds.
    template <class Kind, scalar S, std::size_t N>
    fingerprint& add_shape(const Kind& held, const aabb<S, N>& bounds) {
        using point = std::array<S, N>;
        if constexpr (std::same_as<Kind, shape_view<S, N>>) {
            held.visit([&](const auto& form) { add_shape(form, bounds); });
        } else if constexpr (std::same_as<Kind, universe>) {
            add(1);
        } else if constexpr (std::same_as<Kind, box<point>>) {
            add(2, held.lower, held.upper);
        } else if constexpr (std::same_as<Kind, sphere<point>>) {
            add(3, held.center, held.radius);
        } else if constexpr (std::same_as<Kind, oriented_box<point>>) {
            add(4, held.center, held.half_size, held.turn.axes);
        } else if constexpr (std::same_as<Kind, ellipsoid<point>>) {
            add(5, held.center, held.radii, held.turn.axes);
        } else if constexpr (std::same_as<Kind, capsule<point>>) {
            add(6, held.from, held.to, held.radius);
        } else if constexpr (std::same_as<Kind, convex_view<S, N>>) {
            add(7);
            for (const auto& side : held.solid->sides()) add(side.given.normal.at, side.given.offset);
        } else if constexpr (std::same_as<Kind, polygon_view<S>>) {
            add(8, static_cast<int>(held.edges->rule()), sum_over(*held.edges));
        } else if constexpr (std::same_as<Kind, prism_view<S>>) {
            add(9, static_cast<int>(held.up()), held.bottom(), held.top());
            add_shape(held.footprint(), aabb<S, 2>{});
            if (held.footprint().custom() != nullptr) add(bounds.lower.at, bounds.upper.at);
        } else if constexpr (std::same_as<Kind, triangle<point>>) {
            add(10, held.a, held.b, held.c);
        } else if constexpr (std::same_as<Kind, cone_view<S, N>>) {
            add(11, held.given.apex, held.given.direction, held.given.half_angle, held.given.range);
        } else {
            add(128, bounds.lower.at, bounds.upper.at);
        }
        return *this;
    }

private:
    void add_one(std::integral auto number) noexcept {
        value_ = scrambled(value_ ^ static_cast<std::uint64_t>(number));
    }
    VICINITY_NOINLINE void add_one(scalar auto number) noexcept {
        add_one(number == 0 ? 0 : std::bit_cast<std::uint64_t>(static_cast<double>(number)));  // The two zeros are one.
    }
    void add_one(std::string_view name) noexcept {
        add_one(name.size());
        for (const char letter : name) add_one(static_cast<unsigned char>(letter));
    }
    template <class Array>
        requires requires(const Array& array) { std::begin(array); }
    void add_one(const Array& array) noexcept {
        for (const auto& element : array) add_one(element);
    }

    /// A sum, since the order in which a polygon keeps its rings is no part of it.
    template <scalar S>
    static std::uint64_t sum_over(const edge_index<S>& edges) {
        std::uint64_t sum = 0;
        edges.for_each_edge([](const aabb<S, 2>& /*box*/) { return true; },
                            [&](const vec<double, 2>& from, const vec<double, 2>& to) {
                                sum += fingerprint().add(from.at, to.at).value();
                                return true;
                            });
        return sum;
    }

    std::uint64_t value_;
};

/// Of a shape that is given to a tree. Only the code for its own kind is compiled.
template <point Point, class Shape>
fingerprint fingerprint_of(const Shape& shape, const aabb_of<Point>& bounds) {
    if constexpr (is_shape_variant<Shape>) {
        return shape.visit([&](const auto& held) { return fingerprint_of<Point>(held, bounds); });
    } else if constexpr (std::same_as<Shape, box<Point>>) {
        return fingerprint().add_shape(to_box<plain_point_of<Point>>(bounds), bounds);  // As the engine knows it.
    } else {
        return fingerprint().add_shape(shape_viewer::form_of<Point>(shape), bounds);
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
