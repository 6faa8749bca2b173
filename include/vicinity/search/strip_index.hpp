// Finds, among a few hundred boxes, those that may touch another box, with no loop over them.
//
// An area is cut into strips along each axis. Each strip has two sets of boxes, one bit for each: those that begin at
// or before it, and those that end at or after it. A query intersects two such sets for each axis.
#pragma once

#include <vicinity/core/slice.hpp>
#include <vicinity/geometry/algorithms/predicates.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N, std::uint32_t Capacity>
class strip_index {
public:
    static constexpr std::uint32_t boxes_a_word = 64;

    /// The first and last strip of a box on each axis.
    using extent = aabb<std::uint32_t, N>;

    /// Indexes `box_at(0)` to `box_at(count - 1)`, for queries that lie within `area`.
    template <class BoxAt>
    VICINITY_INLINE strip_index(const aabb<S, N>& area, std::uint32_t count, const BoxAt& box_at) noexcept
        : origin_(area.lower), word_count_((count + boxes_a_word - 1) / boxes_a_word) {
        VICINITY_ASSERT(count <= Capacity);
        for (std::size_t a = 0; a < N; ++a)
            strips_per_unit_[a] = S{last_strip + 0.5} / padded(area.upper[a] - area.lower[a]);
        std::memset(static_cast<void*>(words_), 0, word_count_ * sizeof(word));
        for (std::uint32_t i = 0; i < count; ++i) {
            const aabb<S, N> box = box_at(i);
            const extent strips = extent_of({nearest_in(area, box.lower), nearest_in(area, box.upper)});
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) {
                word& own = words_[i / boxes_a_word];
                own.begun_by[a][strips.lower[a]] |= std::uint64_t{1} << i % boxes_a_word;
                own.lasting_to[a][strips.upper[a]] |= std::uint64_t{1} << i % boxes_a_word;
            }
        }
        for (word& each : slice(words_, word_count_)) {
            for (std::size_t a = 0; a < N; ++a) {
                std::uint64_t begun = 0;
                std::uint64_t lasting = 0;
                for (std::uint32_t strip = 0; strip <= last_strip; ++strip) {
                    each.begun_by[a][strip] = begun |= each.begun_by[a][strip];
                    each.lasting_to[a][last_strip - strip] = lasting |= each.lasting_to[a][last_strip - strip];
                }
            }
        }
    }

    [[nodiscard]] VICINITY_INLINE std::uint32_t word_count() const noexcept { return word_count_; }

    /// For a box within the area. Rounding is monotonic, so boxes that touch have extents that touch.
    [[nodiscard]] VICINITY_INLINE extent extent_of(const aabb<S, N>& box) const noexcept {
        const auto strips_of = [&](const vec<S, N>& corner) VICINITY_INLINE_LAMBDA {
            return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
                const S strip = product(corner[a] - origin_[a], strips_per_unit_[a]);
                return static_cast<std::uint32_t>(static_cast<std::int32_t>(strip));
            });
        };
        return {strips_of(box.lower), strips_of(box.upper)};
    }

    /// A bit for each of a word's boxes that shares a strip with the query on every axis.
    [[nodiscard]] VICINITY_INLINE std::uint64_t touching(const extent& query, std::uint32_t word_index) const noexcept {
        const word& own = words_[word_index];
        std::uint64_t found = ~std::uint64_t{0};
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a)
            found &= own.begun_by[a][query.upper[a]] & own.lasting_to[a][query.lower[a]];
        return found;
    }

private:
    static constexpr std::uint32_t last_strip = 31;

    struct word {
        std::uint64_t begun_by[N][last_strip + 1];
        std::uint64_t lasting_to[N][last_strip + 1];
    };

    vec<S, N> origin_;
    vec<S, N> strips_per_unit_;
    std::uint32_t word_count_;
    word words_[(Capacity + boxes_a_word - 1) / boxes_a_word];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
