// Holds each pair of shapes to `plain_solids.hpp`, or where that has no formula, to sampling.
#pragma once

#include <vicinity/geometry/algorithms/sweep.hpp>

#include <variant>

#include "models/choices.hpp"
#include "models/plain_solids.hpp"

namespace models {

/// A shape that the library can know only by `contains` and `overlaps`.
template <class Point>
struct disguised_shape {
    [[nodiscard]] bool contains(const Point& p) const { return real->contains(p); }
    [[nodiscard]] vc::box<Point> bounds() const { return real->bounds(); }
    [[nodiscard]] bool overlaps(const vc::box<Point>& other) const { return real->overlaps(other); }

    const vc::any_shape<Point>* real;
};

template <class S, std::size_t N>
class shape_model {
    using point = std::array<S, N>;
    using real = plain::real;
    using primitive = std::variant<point, vc::box<point>, vc::sphere<point>, vc::capsule<point>,
                                   vc::oriented_box<point>, vc::triangle<point>>;

public:
    explicit shape_model(choices& source)
        : pick_(source),
          land_(source),
          origin_(source.any_of({0.0, 0.0, -4.0, 5000.0})),
          unit_(source.any_of({1.0, 1.0, 1.0, 0x1p-30, 0x1p40})),
          is_lattice_(source.one_in(2)) {}

    void step() {
        is_turned_ = false;
        extent_ = 16;
        const std::uint32_t choice = pick_.below(5);
        if (choice == 0) return overlap();
        const primitive first = any_primitive();
        const primitive second = any_primitive();
        choice < 3 ? measure(first, second) : cast(first, second);
    }

private:
    // Inputs. A lattice gives exact touches, parallel edges and coplanar faces.

    double amount(double most) {
        const double value = pick_.between(0, most);
        return is_lattice_ ? std::round(value) : value;
    }
    S size(double most) { return pick_.one_in(6) ? 0 : static_cast<S>(amount(most) * unit_); }

    template <class Make>
    static point filled(const Make& make) {
        point p{};
        for (std::size_t a = 0; a < N; ++a) p[a] = static_cast<S>(make(a));
        return p;
    }
    point anywhere() {
        return filled([&](std::size_t) { return (origin_ + amount(7)) * unit_; });
    }
    static point between(const point& a, const point& b, S share) {
        return filled([&](std::size_t i) { return a[i] + (b[i] - a[i]) * share; });
    }

    primitive any_primitive() {
        const point at = anywhere();
        switch (pick_.below(8)) {
            case 0: return at;
            case 1: return vc::box<point>{at, filled([&](std::size_t a) { return at[a] + size(4); })};
            case 2: return vc::sphere<point>{at, size(3)};
            case 3:
            case 4: return vc::capsule<point>{at, pick_.one_in(8) ? at : anywhere(), pick_.one_in(3) ? 0 : size(2)};
            case 5: {
                const vc::oriented_box<point> made{at, filled([&](std::size_t) { return size(3); }), land_.turn()};
                is_turned_ = is_turned_ || made.turn.axes != vc::rotation<point>{}.axes;
                return made;
            }
            default: return any_triangle(at);
        }
    }

    vc::triangle<point> any_triangle(const point& a) {
        const point b = anywhere();
        const point c = anywhere();
        switch (pick_.below(8)) {
            case 0: return {a, b, between(a, b, pick_.any_of<S>({0, 0.25F, 0.3F, 1}))};  // No area, or next to none.
            case 1: return {a, b, between(b, c, S{1e-5F})};                              // A needle.
            case 2:                                                                      // A vast floor.
                extent_ = 30'000;
                return {between(b, a, 1000), between(a, b, 1000), between(a, c, 1000)};
            default: return {a, b, c};
        }
    }

    // What the library is allowed.

    /// A turned box's axes are rounded, and the model takes them as they are.
    [[nodiscard]] real accuracy() const { return static_cast<real>(unit_ * extent_ * 1e-8) + turn_error(); }
    [[nodiscard]] real turn_error() const {
        return is_turned_ ? static_cast<real>(100 * unit_ * static_cast<double>(vc::detail::epsilon<S>)) : 0;
    }
    /// For what is handed back in `S`.
    [[nodiscard]] real rounded_accuracy() const {
        return accuracy() +
               static_cast<real>((std::abs(origin_) + extent_) * unit_ * 2) * static_cast<real>(vc::detail::epsilon<S>);
    }
    /// Whether a gap is a touch beyond doubt. The model itself rounds, by far less than the library leans.
    [[nodiscard]] bool is_touch(real gap) const {
        return gap == 0 || gap + turn_error() <= static_cast<real>(unit_) * 1e-16L;
    }

    static plain::solid solid_of(const primitive& shape) {
        return std::visit([](const auto& held) { return plain::solid_of(held); }, shape);
    }
    static vc::detail::primitive<S, N> stored(const primitive& shape) {
        return std::visit([](const auto& held) { return vc::detail::primitive_of(held); }, shape);
    }
    [[nodiscard]] bool is_on(const point& p, const plain::solid& shape) const {
        return plain::gap(plain::solid_of(p), shape) <= rounded_accuracy();
    }

    // Steps

    void measure(const primitive& first, const primitive& second) {
        const plain::solid one = solid_of(first);
        const plain::solid other = solid_of(second);
        const real gap = plain::gap(one, other);
        const auto found =
            std::visit([](const auto& a, const auto& b) { return vc::closest_points(a, b); }, first, second);
        const auto distance = static_cast<real>(found.distance);
        expect(std::abs(distance - std::max<real>(gap, 0)) <=
                   accuracy() + distance * static_cast<real>(vc::detail::epsilon<S>),
               "the distance");
        expect(!is_touch(gap) || distance == 0, "a touch is never missed");
        expect(is_on(found.first, one) && is_on(found.second, other), "the points are on their shapes");
        expect(std::abs(length(plain::place_of(found.first) - plain::place_of(found.second)) - distance) <=
                   2 * rounded_accuracy(),
               "the points are that far apart");

        const auto a = stored(first).proxy();
        const auto b = stored(second).proxy();
        const S squared = vc::detail::distance_squared<S>(a, b);
        expect(squared == vc::detail::distance_squared<S>(b, a), "a pair has one distance");
        expect(vc::detail::are_within(a, b, vc::detail::reported_distance(squared)),
               "a reported distance finds it again");
        const S limit = size(4);
        const bool is_within = vc::detail::are_within(a, b, limit);
        expect(is_within ? gap <= static_cast<real>(limit) + rounded_accuracy()
                         : !is_touch(gap - static_cast<real>(limit)),
               "within a distance");
        expect(!is_touch(gap) || vc::detail::touches(stored(first).bounds(), stored(second).bounds()) != 0,
               "the bounds of shapes that touch do");
    }

    void cast(const primitive& first, const primitive& second) {
        const point start = anywhere();
        const point goal = pick_.one_in(16) ? start : anywhere();
        const point offset = filled([&](std::size_t a) { return 2 * (goal[a] - start[a]); });
        std::visit(
            [&]<class Shape>(const Shape& shape) {
                if constexpr (std::same_as<Shape, point>) {
                    const point to = filled([&](std::size_t a) { return shape[a] + offset[a]; });
                    auto path = vc::detail::plain_path_of(vc::segment<point>{shape, to});
                    follow(path, solid_of(first), plain::place_of(to) - plain::place_of(shape), second);
                } else {
                    auto path = vc::detail::plain_path_of(vc::swept{shape, offset});
                    follow(path, solid_of(first), plain::place_of(offset), second);
                }
            },
            first);
    }

    void follow(vc::detail::plain_path<S, N>& path, const plain::solid& mover, const plain::place& offset,
                const primitive& second) {
        const plain::solid target = solid_of(second);
        const std::optional<S> hit = vc::detail::sweep<S, N>(path).first_touch(stored(second));
        const real least = plain::least_gap(mover, offset, target);
        if (!hit) return expect(!is_touch(least), "a sweep misses nothing");

        const real full = length(offset);
        const auto after = [&](real distance) { return offset * (full == 0 ? 0 : distance / full); };
        const plain::solid arrived = mover.moved(after(static_cast<real>(*hit)));
        expect(plain::gap(arrived, target) <= rounded_accuracy(), "they touch where the sweep stops");
        expect(*hit == 0 || !is_touch(plain::gap(mover, target)), "a touch from the start is at zero");
        if (const real earlier = static_cast<real>(*hit) - rounded_accuracy(); earlier > 0)
            expect(!is_touch(plain::least_gap(mover, after(earlier), target)), "and nowhere before");
        const plain::solid around = plain::solid_around(plain::place_of(vc::detail::to_point<point>(path.from)),
                                                        static_cast<real>(path.radius()));
        for (const plain::place& corner : mover.corners) {
            expect(length(corner - around.corners[0]) + mover.radius <= around.radius + turn_error(),
                   "searches go by a sphere that holds the shape");
        }

        const vc::cast_impact<point> impact = vc::detail::impact_of<point>(path, stored(second), *hit);
        const plain::place normal = plain::place_of(impact.normal);
        expect(std::abs(length(normal) - 1) < 1e-6L, "a normal is one long");
        expect(is_on(impact.point, target) && is_on(impact.point, arrived), "an impact's point is on both");
        expect(*hit == 0 || target.reach(normal) + arrived.reach(normal * -1) <=
                                4 * rounded_accuracy() + static_cast<real>(extent_ * unit_) * 1e-6L,
               "and its normal parts them");

        path.skips_resting = true;
        const std::optional<S> blocked = vc::detail::sweep<S, N>(path).first_touch(stored(second));
        expect(!blocked || blocked == hit, "skips_resting only leaves hits out");
        const real deeper = std::min<real>(plain::gap(mover, target), 0) - least;
        expect(blocked || deeper <= 16 * rounded_accuracy(), "and none that goes into a shape");
    }

    /// Points of the core, with none of it farther than the result from one.
    static real sample(const plain::solid& shape, std::vector<point>& samples) {
        constexpr int steps = N == 2 ? 12 : 5;
        const auto& corners = shape.corners;
        const auto side = [&](std::size_t i) { return i < corners.size() ? corners[i] - corners[0] : plain::place{}; };
        for (int i = 0; i <= steps; ++i) {
            for (int j = 0; j <= (corners.size() < 3 ? 0 : steps - (corners.size() == 3 ? i : 0)); ++j) {
                for (int k = 0; k <= (corners.size() == 8 ? steps : 0); ++k) {
                    const plain::place p = corners[0] + (side(1) * i + side(2) * j + side(4) * k) * (real{1} / steps);
                    samples.push_back(filled([&](std::size_t a) { return a == 0 ? p.x : (a == 1 ? p.y : p.z); }));
                }
            }
        }
        return (length(side(1)) + length(side(2)) + length(side(4))) / (corners.size() == 3 ? steps : 2 * steps);
    }

    void overlap() {
        const vc::any_shape<point> area = land_.shape();
        const auto near_it = [&, at = land_.inside()] { return land_.step_from(at, 3); };
        const primitive candidates[] = {
            vc::capsule<point>{near_it(), near_it(), land_.length(2)},
            vc::triangle<point>{near_it(), near_it(), near_it()},
            vc::oriented_box<point>{near_it(), filled([&](std::size_t) { return land_.length(2); }), land_.turn()}};
        const primitive& entity = candidates[pick_.below(3)];
        const plain::solid solid = solid_of(entity);
        std::vector<point> samples;
        const real spacing = sample(solid, samples);
        real least = 1e300L;
        bool is_deep = false;
        const real rounding = (length(solid.corners[0]) + 32) * static_cast<real>(4 * vc::detail::epsilon<S>);
        for (const point& p : samples) {
            const auto distance = static_cast<real>(vc::distance_to(area, p));
            least = std::min(least, distance);
            is_deep = is_deep || distance + rounding < solid.radius ||
                      (distance == 0 && static_cast<real>(vc::distance_to_boundary(area, p)) > rounding);
        }
        const real reach = solid.radius + spacing + 8 * rounding + length(solid.corners[0]) * 1e-7L;
        const auto proxy = stored(entity).proxy();
        expect(vc::detail::touches_proxy<point>(area, proxy) ? least <= reach : !is_deep, "a query meets an entity");
        if (rounding > 1e-3L) return;  // All of the patch is then within a few cells' rounding.
        expect(
            vc::detail::touches_proxy<point>(disguised_shape<point>{&area}, proxy) ? least <= reach + 0.1L : !is_deep,
            "so does a query by the user's own shape");
    }

    choices& pick_;
    terrain<S, N> land_;
    double origin_;
    double unit_;
    bool is_lattice_;
    bool is_turned_ = false;
    double extent_ = 0;  // Of this step's shapes, in units.
};

}  // namespace models
