// The view-projection matrices of other libraries, which disagree on nearly everything.
#pragma once

#include <vicinity/geometry/vec.hpp>

namespace vicinity {

/// Where a projection matrix puts the near and far planes.
enum class clip_depth : std::uint8_t {
    negative_one_to_one,  ///< OpenGL, raylib, and GLM's default.
    zero_to_one,          ///< Direct3D, Vulkan and Metal; reversed depth too.
};

/// How the numbers of a matrix are indexed, if it is written to multiply column vectors.
enum class matrix_order : std::uint8_t {
    column_major,  ///< A translation is in `[3][0]` to `[3][2]`, or `[12]` to `[14]`: OpenGL, GLM and DirectXMath.
    row_major,     ///< It is in `[0][3]` to `[2][3]`, or `[3]`, `[7]` and `[11]`: Ogre.
};

namespace detail::inline VICINITY_ISA {

template <class M>
concept eigen_matrix = M::RowsAtCompileTime == 4 && M::ColsAtCompileTime == 4;

template <class M>
concept directx_matrix = requires(const M& matrix) { matrix._11 + matrix.m[3][3]; };

template <class M>
concept raylib_matrix = requires(const M& matrix) { matrix.m0 + matrix.m15; };

template <class M, class S>
concept nested_matrix = requires(const M& matrix) { static_cast<S>(matrix[0][0]); };

template <class M>
concept flat_matrix = requires(const M& matrix) {
    requires scalar<std::remove_cvref_t<decltype(matrix[0])>>;
    requires std::is_pointer_v<M> || decltype(std::span(matrix))::extent == 16;
};

template <class M>
concept named_matrix = eigen_matrix<M> || directx_matrix<M> || raylib_matrix<M>;

template <class M>
inline constexpr clip_depth usual_depth = directx_matrix<M> ? clip_depth::zero_to_one : clip_depth::negative_one_to_one;

/// From the world to clip space. Its rows give x, y, z and w.
struct clip_transform {
    double at[4][4];

    [[nodiscard]] clip_transform transposed() const noexcept {
        clip_transform other{};
        for (std::size_t i = 0; i < 16; ++i) other.at[i / 4][i % 4] = at[i % 4][i / 4];
        return other;
    }

    [[nodiscard]] bool is_finite() const noexcept {
        for (std::size_t i = 0; i < 16; ++i) {
            if (!detail::is_finite(at[i / 4][i % 4])) return false;
        }
        return true;
    }

    /// A type does not tell `[row][column]` from `[column][row]`, but the numbers nearly always do. A matrix that has
    /// both marks of a camera is never doubted.
    [[nodiscard]] bool seems_transposed(clip_depth depth) const noexcept {
        return marks_of_a_camera(depth) < transposed().marks_of_a_camera(depth);
    }

private:
    /// One mark is that w is 1, or else the distance ahead of the eye; a scaled view lacks it. The other is that the
    /// near and far planes face the eye, and lie ahead of it; an oblique near plane lacks that.
    [[nodiscard]] int marks_of_a_camera(clip_depth depth) const noexcept {
        constexpr double tolerance = 1e-4;
        const vec<double, 3> z{{at[2][0], at[2][1], at[2][2]}};
        const vec<double, 3> w{{at[3][0], at[3][1], at[3][2]}};
        if (length_squared(w) == 0) return at[3][3] == 1 ? 2 : 1;

        const double depth_at_infinity = dot(z, w) / length_squared(w);
        const double least_depth = depth == clip_depth::zero_to_one ? 0 : -1;
        const bool planes_face_eye = length(z - w * depth_at_infinity) <= product(length(z), tolerance);
        const bool planes_lie_ahead =
            depth_at_infinity >= 1 - tolerance || depth_at_infinity <= least_depth + tolerance;
        return int{std::abs(length(w) - 1) <= tolerance} + int{planes_face_eye && planes_lie_ahead};
    }
};

/// Reads what is only indexed as column-major. A matrix of some number class need only convert to the scalar `S`.
template <scalar S, class Matrix>
clip_transform read_matrix(const Matrix& matrix) {
    const auto read = [](const auto& element_at) {
        clip_transform transform{};
        for (unsigned char row = 0; row < 4; ++row) {
            for (unsigned char column = 0; column < 4; ++column) {
                const auto element = element_at(row, column);
                using nearest = std::conditional_t<std::is_convertible_v<decltype(element), double>, double, S>;
                transform.at[row][column] = opaque(static_cast<double>(static_cast<nearest>(element)));
            }
        }
        return transform;
    };
    if constexpr (eigen_matrix<Matrix>) {
        const auto& numbers = matrix.eval();  // A product is not worked out until then.
        return read([&](int row, int column) { return numbers(row, column); });
    } else if constexpr (directx_matrix<Matrix>) {
        return read_matrix<S>(matrix.m);  // It multiplies row vectors, so its rows are our columns.
    } else if constexpr (raylib_matrix<Matrix>) {
        const Matrix& m = matrix;  // The names count down the columns, though the members lie row by row.
        return read_matrix<S>(std::array{m.m0, m.m1, m.m2, m.m3, m.m4, m.m5, m.m6, m.m7, m.m8, m.m9, m.m10, m.m11,
                                         m.m12, m.m13, m.m14, m.m15});
    } else if constexpr (nested_matrix<Matrix, S>) {
        return read([&](unsigned char row, unsigned char column) { return matrix[column][row]; });
    } else {
        return read([&](std::size_t row, std::size_t column) { return matrix[4 * column + row]; });
    }
}

}  // namespace detail::inline VICINITY_ISA

/// A 4 by 4 matrix that is indexed `[i][j]`; or 16 numbers, as an array, a span of that size or a pointer.
template <class Matrix, class Scalar>
concept indexed_matrix =
    !detail::named_matrix<Matrix> && (detail::nested_matrix<Matrix, Scalar> || detail::flat_matrix<Matrix>);

/// An `indexed_matrix`, a 4 by 4 matrix of Eigen's, DirectXMath's `XMFLOAT4X4`, or raylib's `Matrix`.
template <class Matrix, class Scalar>
concept camera_matrix = detail::named_matrix<Matrix> || indexed_matrix<Matrix, Scalar>;

}  // namespace vicinity
