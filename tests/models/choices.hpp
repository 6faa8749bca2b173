// What the models share. A model applies operations to a structure and to a plain copy of what it should hold, and
// compares. Its choices come from a seed in the tests, and from libFuzzer's bytes in the fuzzers.
#pragma once

#include <vicinity/geometry.hpp>

#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/executors.hpp"
#include "support/resource.hpp"

namespace models {

namespace vc = vicinity;

inline void expect(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(what);
}

class choices {
public:
    explicit choices(std::uint64_t seed, std::span<const std::uint8_t> bytes = {}) : state_(seed), bytes_(bytes) {}

    /// Takes a byte while there is one. Wider choices are filled up from the seed.
    std::uint32_t below(std::size_t limit) {
        state_ += 0x9E37'79B9'7F4A'7C15U;
        std::uint64_t number = vc::detail::scrambled(state_);
        if (!bytes_.empty()) {
            number = limit <= 256 ? bytes_.front() : vc::detail::scrambled(bytes_.front() + limit);
            bytes_ = bytes_.subspan(1);
        }
        return static_cast<std::uint32_t>(number % limit);
    }

    bool one_in(std::size_t count) { return below(count) == 0; }
    double between(double low, double high) { return low + (high - low) * below(1U << 24U) / (1U << 24U); }
    [[nodiscard]] bool has_bytes() const { return !bytes_.empty(); }

    template <class T>
    T any_of(std::initializer_list<T> options) {
        return options.begin()[below(options.size())];
    }

    /// An iterator to any element of a container that is not empty.
    template <class Container>
    auto any_in(Container& container) {
        return std::next(container.begin(), static_cast<std::ptrdiff_t>(below(container.size())));
    }

    bool loads = true;                 ///< False in a run that only pretends to go through bytes.
    std::vector<std::uint64_t> trail;  ///< What was observed each time.

private:
    std::uint64_t state_;
    std::span<const std::uint8_t> bytes_;
};

/// The square root, or the next number up if a sphere of that radius would fall short.
template <class S>
S plain_distance(S distance_squared) {
    const S root = std::sqrt(distance_squared);
    return root * root < distance_squared ? std::nextafter(root, vc::unlimited<S>) : root;
}

/// The definition of distance, with no help from the library. The volatile keeps a product from fusing with a sum.
template <class S, std::size_t N>
S plain_length_squared(const std::array<S, N>& v) {
    S sum = 0;
    for (const S each : v) {
        const volatile S square = each * each;
        sum += square;
    }
    return sum;
}

template <class Point>
auto plain_distance_squared(const vc::box<Point>& a, const vc::box<Point>& b) {
    Point gap{};
    for (std::size_t i = 0; i < gap.size(); ++i) {
        gap[i] = std::max({gap[i], a.lower[i] - b.upper[i], b.lower[i] - a.upper[i]});
    }
    return plain_length_squared(gap);
}

/// Points and shapes in a patch of space. It favors what breaks indexes: lattices that give ties and hit cell edges,
/// piles, coordinates too large for their steps, and outliers.
template <class S, std::size_t N>
class terrain {
public:
    using point = std::array<S, N>;

    explicit terrain(choices& source)
        : pick_(source), origin_(source.any_of({0.0, 0.0, -8.0, 1e6, -3e9})), is_lattice_(source.one_in(2)) {}

    static constexpr double size = 16;

    [[nodiscard]] vc::box<point> patch() const {
        return {filled([&] { return origin_; }),
                filled([&] { return origin_ + std::max(size, std::abs(origin_) / 1e6); })};
    }

    S length(double most) {
        const double value = pick_.between(0, most);
        return static_cast<S>(is_lattice_ ? std::round(2 * value) / 2 : value);
    }

    point inside() {
        if (!pick_.one_in(8)) last_ = filled([&] { return origin_ + static_cast<double>(length(size)); });
        if (pick_.one_in(8)) last_[0] = std::nextafter(last_[0], pick_.any_of<S>({-1e10F, 1e10F}));
        return last_;
    }

    point anywhere() {
        point p = inside();
        if (pick_.one_in(16)) p[pick_.below(N)] += pick_.any_of<S>({-40, 70, 3000, -1e7F, 9e17F});
        return p;
    }

    point step_from(point p, double most) {
        for (S& each : p) each += length(2 * most) - static_cast<S>(most);
        return p;
    }

    std::pair<point, vc::errc> bad() {
        point p = inside();
        const S value = pick_.any_of(
            {std::numeric_limits<S>::quiet_NaN(), -std::numeric_limits<S>::infinity(), 2 * vc::coordinate_limit<S>});
        p[pick_.below(N)] = value;
        return {p, std::isfinite(value) ? vc::errc::out_of_range : vc::errc::not_finite};
    }

    S radius() { return pick_.one_in(12) ? pick_.any_of<S>({0, 50, 1e12F, vc::unlimited<S>}) : length(4); }

    vc::box<point> box(double most = 8) {
        vc::box<point> made{inside()};
        made.upper = made.lower;
        for (S& each : made.upper) each += length(most);
        return made;
    }

    vc::rotation<point> turn() {
        if (pick_.one_in(4)) return {};
        if constexpr (N == 2) {
            return vc::rotation<point>::from_angle(pick_.between(0, 7));
        } else {
            struct quaternion {
                double w, x, y, z;
            };
            return vc::rotation<point>::from_quaternion(
                quaternion{pick_.between(0.1, 1), pick_.between(-1, 1), pick_.between(-1, 1), pick_.between(-1, 1)});
        }
    }

    /// A capsule, an oriented box or a triangle.
    vc::detail::primitive<S, N> primitive(double most) {
        const point p = anywhere();
        switch (pick_.below(3)) {
            case 0: return vc::detail::primitive_of(vc::triangle<point>{p, step_from(p, most), step_from(p, most)});
            case 1:
                return vc::detail::primitive_of(
                    vc::capsule<point>{p, step_from(p, most), pick_.one_in(2) ? 0 : length(most / 4)});
            default:
                return vc::detail::primitive_of(
                    vc::oriented_box<point>{p, filled([&] { return length(most / 2); }), turn()});
        }
    }

    /// Any valid built-in shape.
    vc::any_shape<point> shape() {
        const auto sizes = [&] { return filled([&] { return 0.5 + static_cast<double>(length(6)); }); };
        switch (pick_.below(12)) {
            case 0: return vc::sphere<point>{inside(), length(7)};
            case 1: return vc::oriented_box<point>{inside(), sizes(), turn()};
            case 2: return vc::ellipsoid<point>{inside(), sizes(), turn()};
            case 3: return vc::capsule<point>{inside(), inside(), length(3)};
            case 4: return or_box(convex());
            case 5:
            case 6: return or_box(outline());
            case 7: return pick_.one_in(3) ? vc::any_shape<point>(vc::universe{}) : vc::any_shape<point>(box(size));
            case 8: return vc::triangle<point>{inside(), inside(), inside()};
            case 9: return or_box(cone());
            default: return box();
        }
    }

private:
    template <class Make>
    static point filled(const Make& make) {
        point p{};
        for (S& each : p) each = static_cast<S>(make());
        return p;
    }

    template <class Shape>
    vc::any_shape<point> or_box(const Shape& candidate) {
        return candidate.validate() ? vc::any_shape<point>(candidate) : vc::any_shape<point>(box());
    }

    vc::cone<point> cone() {
        const double angle = pick_.one_in(2) ? pick_.between(0, 3.14) : pick_.below(5) * 0.7853981633974483;
        return {inside(), step_from({}, 2), static_cast<S>(angle), length(12)};
    }

    vc::convex<point> convex() {
        const point center = inside();
        std::vector<vc::plane<point>> planes(1 + pick_.below(9));
        for (vc::plane<point>& each : planes) {
            each.normal = step_from({}, 2);
            each.offset = length(8);
            for (std::size_t a = 0; a < N; ++a) each.offset += each.normal[a] * center[a];
        }
        return vc::convex<point>(planes, std::pmr::new_delete_resource());
    }

    auto outline() {
        using flat = std::array<S, 2>;
        std::vector<std::vector<flat>> rings(1 + pick_.below(3));
        for (std::vector<flat>& ring : rings) {
            for (std::uint32_t left = 1 + pick_.below(pick_.one_in(4) ? 30 : 6); left != 0; --left) {
                const point p = inside();
                ring.push_back({p[0], p[1]});
            }
        }
        vc::polygon<flat> polygon(rings, std::pmr::new_delete_resource());
        if constexpr (N == 2) {
            return polygon;
        } else {
            vc::prism_options<S> options{.up = static_cast<vc::axis>(pick_.below(3)),
                                         .memory = std::pmr::new_delete_resource()};
            if (pick_.one_in(2)) options.bottom = inside()[0];
            if (pick_.one_in(2)) options.top = inside()[0];
            if (pick_.one_in(2)) return vc::prism<point>(polygon, options);
            return vc::prism<point>(vc::sphere<flat>{rings[0][0], length(7)}, options);
        }
    }

    choices& pick_;
    double origin_;
    bool is_lattice_;
    point last_ = filled([this] { return origin_; });
};

/// Gives a model its resources. Any use of the default one fails,
/// and in one run of three so does every allocation, once.
class model_memory {
public:
    explicit model_memory(choices& source)
        : fails_(source.one_in(3)), previous_(std::pmr::set_default_resource(std::pmr::null_memory_resource())) {}
    model_memory(const model_memory&) = delete;
    model_memory& operator=(const model_memory&) = delete;
    ~model_memory() { std::pmr::set_default_resource(previous_); }

    [[nodiscard]] bool fails() const { return fails_; }

    /// `inspect` must find the structure as it was before the action.
    template <class Action, class Inspect>
    auto attempt(const Action& action, const Inspect& inspect) {
        return fails_ ? own.fail_in_turn(action, inspect) : action();
    }

    /// Sends a structure on a trip through copies and moves, in its own resource and in another.
    /// It must come back the same.
    template <class Structure, class Inspect>
    void round_trip(Structure& structure, choices& source, const Inspect& inspect) {
        auto options = structure.options();
        options.memory = source.one_in(2) ? &own : &other;
        Structure copy = source.one_in(2) ? Structure(structure) : Structure(options);
        copy = structure;
        Structure moved(std::move(copy));
        expect(copy.empty(), "what was moved from is empty");  // NOLINT(bugprone-use-after-move)
        if (source.one_in(2)) {
            options.memory = &own;
            structure = Structure(options);
            attempt([&] { structure = moved; },
                    [&] { expect(structure.empty(), "a failed assignment changes nothing"); });
        } else {
            attempt([&] { structure = std::move(moved); }, inspect);
        }
        expect(structure.options().memory == &own, "assignment keeps the resource");
    }

    support::counting_resource own;
    support::counting_resource other;

private:
    bool fails_;
    std::pmr::memory_resource* previous_;
};

template <class T>
std::vector<T> sorted(std::vector<T> items) {
    std::sort(items.begin(), items.end());
    return items;
}

/// The squared distance and index of each point within a radius, nearest first.
inline std::vector<std::pair<double, std::uint32_t>> plain_neighbors(const std::vector<std::array<double, 3>>& points,
                                                                     const std::array<double, 3>& from, double radius) {
    std::vector<std::pair<double, std::uint32_t>> found;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
        const double distance_squared =
            plain_length_squared<double, 3>({points[i][0] - from[0], points[i][1] - from[1], points[i][2] - from[2]});
        if (distance_squared <= radius * radius) found.emplace_back(distance_squared, i);
    }
    return sorted(found);
}

inline constexpr const char* no_failure = "no failure";

/// Runs a model for each seed, and returns the first disagreement. A slow build may set the environment variable
/// VICINITY_SEED_STRIDE to 3, say, and run every third.
///
/// One seed in four is run again without its loads, and must pass through the same states.
template <class Model>
std::string run_seeds(std::uint64_t seeds, int steps) {
    const char* const setting = std::getenv("VICINITY_SEED_STRIDE");
    const std::uint64_t stride = setting != nullptr ? std::stoull(setting) : 1;
    if (stride == 0) return "VICINITY_SEED_STRIDE must be at least 1";
    for (std::uint64_t seed = 1; seed <= seeds; seed += stride) {
        int step = 0;
        try {
            const auto trail_of_run = [&](bool loads) {
                choices source(seed << 32U);
                source.loads = loads;
                Model model(source);
                for (step = 0; step < steps; ++step) model.step();
                return source.trail;
            };
            const std::vector<std::uint64_t> trail = trail_of_run(true);
            expect(seed % 4 != 1 || trail == trail_of_run(false), "a load changes nothing that follows");
        } catch (const std::exception& failure) {
            return "seed " + std::to_string(seed) + ", step " + std::to_string(step) + ": " + failure.what();
        }
    }
    return no_failure;
}

}  // namespace models
