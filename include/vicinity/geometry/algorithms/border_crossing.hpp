// Where a straight move crosses a border, kept in a form from which two crossings can be put in their exact order.
#pragma once

#include <vicinity/geometry/algorithms/line.hpp>
#include <vicinity/geometry/algorithms/orientation.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A move from `from` to `to` that crosses the line through `a` and `b`. Every border that is given by corners is such
/// a line, seen along one of the axes.
struct line_crossing {
    vec<double, 2> a;
    vec<double, 2> b;
    vec<double, 2> from;
    vec<double, 2> to;

    friend bool operator==(const line_crossing&, const line_crossing&) = default;
};

/// How far an end of the move is from the line, times a factor that is the same for both ends. The crossing lies at
/// `before / (before + after)` of the way.
struct exact_clearances {
    VICINITY_NOINLINE explicit exact_clearances(line_crossing line) {
        // Scaling by a power of two is exact. This one leaves room for products of four coordinates.
        const std::array points{&line.a, &line.b, &line.from, &line.to};
        double largest = 0;
        for (const vec<double, 2>* const p : points) largest = greater(largest, largest_magnitude(*p));
        int exponent = 0;
        std::frexp(largest, &exponent);
        for (vec<double, 2>* const p : points) {
            for (double& coordinate : p->at) coordinate = std::ldexp(coordinate, 240 - exponent);
        }
        before = exact_determinant(line.a, line.b, line.from);
        after = exact_determinant(line.a, line.b, line.to);
    }

    expansion<12> before;
    expansion<12> after;
};

/// The fraction of an exact crossing is off by less than this, however shallow the angle.
inline constexpr double fraction_tolerance = 1e-13;

struct border_crossing {
    double fraction = 0;      // Of the way.
    double rate = 0;          // How far the whole move goes at right angles to the border. Zero for an end of the move.
    double tolerance = 0;     // How far rounding may have put the border from where it was meant to be. Zero if exact.
    vec<double, 3> normal{};  // Of unit length, toward either side. Zero if it is not known.
    line_crossing line{};     // If it is exact.

    [[nodiscard]] bool is_exact() const noexcept { return tolerance == 0; }

    /// The tolerance, as a fraction of the way.
    [[nodiscard]] double doubt() const noexcept { return is_exact() ? 0 : tolerance / rate; }
};

inline border_crossing start_of_move() noexcept {
    return {0, 0, 0, {}, {{{0, 0}}, {{0, 1}}, {{0, 0}}, {{1, 0}}}};
}
inline border_crossing end_of_move() noexcept {
    return {1, 0, 0, {}, {{{1, 0}}, {{1, 1}}, {{0, 0}}, {{1, 0}}}};
}

/// Where the coordinate on an axis, which changes from `from` to `to`, passes `level`, which lies between them.
inline border_crossing level_crossing(std::size_t axis, double level, double from, double to) noexcept {
    const double rate = std::abs(to - from);
    return {std::abs(level - from) / rate,
            rate,
            0,
            unit_axis<3>(axis),
            {{{level, 0}}, {{level, rate}}, {{from, 0}}, {{to, 0}}}};
}

/// Where a move crosses the line through an edge. It must do so, in one point.
inline border_crossing edge_crossing(line_crossing line) {
    auto& [a, b, from, to] = line;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        if (a[axis] == b[axis]) return level_crossing(axis, a[axis], from[axis], to[axis]);
    }
    // Two polygons that share an edge may walk it in opposite directions. This makes them compare equal at a glance.
    if (b[0] < a[0]) std::swap(a, b);
    const vec<double, 2> edge = b - a;
    const auto largest_terms = [&](const vec<double, 2>& offset) {
        return std::abs(product(edge[0], offset[1])) + std::abs(product(edge[1], offset[0]));
    };
    double before = std::abs(cross(edge, from - a));
    double total = before + std::abs(cross(edge, to - a));
    const vec<double, 2> along = normalized(edge);
    const double rate = greater(std::abs(cross(along, to - from)), DBL_MIN);
    const double doubt = product(largest_terms(from - a) + largest_terms(to - a), 4 * epsilon<double>) + DBL_MIN;
    if (doubt > product(total, fraction_tolerance)) {
        const exact_clearances exact(line);
        before = std::abs(exact.before.estimate());
        total = before + std::abs(exact.after.estimate());
    }
    return {total > 0 ? before / total : 0, rate, 0, {{-along[1], along[0], 0}}, line};
}

VICINITY_NOINLINE inline int exact_order(const line_crossing& x, const line_crossing& y) {
    if (x == y) return 0;
    if (x.a[0] == x.b[0] && y.a[0] == y.b[0] && x.from == y.from && x.to == y.to) {
        const int order = static_cast<int>(x.a[0] > y.a[0]) - static_cast<int>(x.a[0] < y.a[0]);
        return x.from[0] < x.to[0] ? order : -order;
    }
    // The fraction grows with |before| / |after|, and two such ratios compare as their cross products do.
    const exact_clearances first(x);
    const exact_clearances second(y);
    expansion<2 * 2 * 12 * 12> difference;
    const auto add = [&](const expansion<12>& p, const expansion<12>& q, int sign) {
        const auto factor = static_cast<double>(sign * p.sign() * q.sign());
        for (const double u : p.parts()) {
            for (const double v : q.parts()) difference.add_product(product(u, factor), v);
        }
    };
    add(first.before, second.after, 1);
    add(second.before, first.after, -1);
    return difference.sign();
}

/// Of two crossings of one move: negative if `x` comes first, zero if they are one point. Exact if both are.
VICINITY_NOINLINE inline int crossing_order(const border_crossing& x, const border_crossing& y) {
    const double lead = x.fraction - y.fraction;
    if (x.is_exact() && y.is_exact() && std::abs(lead) <= 2 * fraction_tolerance) return exact_order(x.line, y.line);
    return static_cast<int>(lead > 0) - static_cast<int>(lead < 0);
}

/// A part of a move that is inside a shape. It is cut down from the whole move.
struct stretch {
    border_crossing enter = start_of_move();
    border_crossing leave = end_of_move();

    /// Cuts off what lies beyond one border. Returns false if that is everything. `crossing()` is called only if the
    /// move's ends are on different sides.
    template <class Crossing>
    bool cut(bool holds_start, bool holds_end, const Crossing& crossing) {
        if (holds_start == holds_end) return holds_start;
        return cut_at(crossing(), holds_end);
    }

    VICINITY_NOINLINE bool cut_at(const border_crossing& at, bool is_enter) {
        if (is_enter && crossing_order(at, enter) >= 0) enter = at;
        if (!is_enter && crossing_order(at, leave) <= 0) leave = at;
        return crossing_order(enter, leave) <= 0;
    }

    /// Keeps the part in which a coordinate that changes from `from` to `to` is between two levels.
    VICINITY_NOINLINE bool cut_to_levels(std::size_t axis, double low, double high, double from, double to) {
        return cut(low <= from, low <= to, [&] { return level_crossing(axis, low, from, to); }) &&
               cut(from <= high, to <= high, [&] { return level_crossing(axis, high, from, to); });
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
