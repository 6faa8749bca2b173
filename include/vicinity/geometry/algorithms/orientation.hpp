// Which side of a line a point is on, exactly.
#pragma once

#include <vicinity/core/slice.hpp>
#include <vicinity/geometry/vec.hpp>

VICINITY_BEGIN_PRECISE_MATH
namespace vicinity::detail::inline VICINITY_ISA {

/// A rounded result and what the rounding lost. Every step that finds one is opaque, or -ffast-math would simplify
/// the loss to zero.
struct with_error {
    double value;
    double error;
};

inline with_error exact_sum(double a, double b) {
    const double sum = opaque(a + b);
    const double b_part = opaque(sum - a);
    const double a_part = opaque(sum - b_part);
    return {sum, opaque(a - a_part) + opaque(b - b_part)};
}

/// Dekker's product: halves of 26 bits multiply without rounding.
inline with_error exact_product(double a, double b) {
    const auto halves = [](double x) -> with_error {
        const double spread = product(x, 134'217'729.0);
        const double high = opaque(spread - opaque(spread - x));
        return {high, opaque(x - high)};
    };
    const with_error x = halves(a);
    const with_error y = halves(b);
    const double rounded = product(a, b);
    double error = opaque(product(x.value, y.value) - rounded);
    error = opaque(error + product(x.value, y.error));
    error = opaque(error + product(x.error, y.value));
    return {rounded, error + product(x.error, y.error)};
}

/// An exact sum of up to `Terms` numbers, as Shewchuk keeps one: in parts that do not overlap and that grow in size.
template <std::size_t Terms>
class expansion {
public:
    void add(double term) {
        if (term == 0) return;
        std::size_t kept = 0;
        for (const double part : parts()) {
            const with_error sum = exact_sum(term, part);
            if (sum.error != 0) parts_[kept++] = sum.error;
            term = sum.value;
        }
        if (term != 0) parts_[kept++] = term;
        count_ = kept;
    }

    /// It counts as two terms.
    VICINITY_NOINLINE void add_product(double a, double b) {
        const with_error term = exact_product(a, b);
        for (const double part : {term.error, term.value}) add(part);
    }

    [[nodiscard]] slice<const double> parts() const noexcept { return {parts_.data(), count_}; }

    [[nodiscard]] int sign() const noexcept {
        if (count_ == 0) return 0;
        return parts_[count_ - 1] > 0 ? 1 : -1;
    }

    /// The sum, rounded.
    [[nodiscard]] double estimate() const noexcept {
        double sum = 0;
        for (const double part : parts()) sum = opaque(sum + part);
        return sum;
    }

private:
    std::array<double, Terms> parts_{};
    std::size_t count_ = 0;
};

/// Twice the signed area of a triangle, if no product underflows.
VICINITY_NOINLINE inline expansion<12> exact_determinant(const vec<double, 2>& a, const vec<double, 2>& b,
                                                         const vec<double, 2>& c) {
    expansion<12> sum;
    const auto add_cross = [&](const vec<double, 2>& p, const vec<double, 2>& q) {
        sum.add_product(p[0], q[1]);
        sum.add_product(-p[1], q[0]);
    };
    add_cross(a, b);
    add_cross(b, c);
    add_cross(c, a);
    return sum;
}

VICINITY_NOINLINE inline int exact_orientation(vec<double, 2> a, vec<double, 2> b, vec<double, 2> c) {
    // Scaling by a power of two is exact, and keeps the products of tiny coordinates from underflowing.
    int exponent = 0;
    std::frexp(greater(greater(largest_magnitude(a), largest_magnitude(b)), largest_magnitude(c)), &exponent);
    for (vec<double, 2>* const p : {&a, &b, &c}) {
        for (double& coordinate : p->at) coordinate = std::ldexp(coordinate, 500 - exponent);
    }
    return exact_determinant(a, b, c).sign();
}

/// 1 if `c` is left of the line from `a` to `b`, -1 if right, 0 if on it.
VICINITY_NOINLINE inline int orientation(const vec<double, 2>& a, const vec<double, 2>& b, const vec<double, 2>& c) {
    const double left = product(a[0] - c[0], b[1] - c[1]);
    const double right = product(a[1] - c[1], b[0] - c[0]);
    const double doubt = product(std::abs(left) + std::abs(right), 2 * epsilon<double>) + DBL_MIN;
    if (std::abs(left - right) > doubt) return left > right ? 1 : -1;
    return exact_orientation(a, b, c);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
VICINITY_END_PRECISE_MATH
