// The candidates of a few points that lie together, copied into one block. Each of those points is then tested against
// the block in one straight loop, which is where the grid spends its time.
#pragma once

#include <vicinity/grid/point_store.hpp>

namespace vicinity::detail {

template <scalar S, std::size_t N>
class candidate_block {
public:
    using position = vec<S, N>;

    explicit candidate_block(memory* resource) noexcept : runs_(resource), coordinates_(resource), words_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return runs_.bytes() + coordinates_.bytes() + words_.bytes(); }

    void start() noexcept {
        runs_.clear();
        size_ = 0;
    }

    VICINITY_INLINE void add(slot_range run) {
        runs_.push_back(run);
        size_ += run.end - run.begin;
    }

    /// Copies the runs that were added, eight slots at a time. What a run copies too much, the next overwrites.
    void fill(const point_store<S, N>& store, bool meets_seam) {
        if (size_ + 2 * lane_count > stride_) grow();
        period_ = meets_seam ? &store.space().period() : nullptr;
        const std::size_t from_stride = store.stride();
        const std::size_t to_stride = stride_;
        const S* const from = store.coordinates();
        const std::uint32_t* const from_indices = store.indices();
        S* to = coordinates_.data();
        std::uint32_t* to_indices = words_.data();
        for (const slot_range run : runs_) {
            const std::size_t count = run.end - run.begin;
            for (std::size_t i = 0; i < count; i += lane_count) {
                VICINITY_UNROLL
                for (std::size_t a = 0; a < N; ++a)
                    lanes<S>::load(from + a * from_stride + run.begin + i).store(to + a * to_stride + i);
                std::memcpy(to_indices + i, from_indices + run.begin + i, lane_count * sizeof(std::uint32_t));
            }
            to += count;
            to_indices += count;
        }
        for (std::size_t a = 0; a < N; ++a) lanes<S>::all(vacant_point<S, N>[a]).store(to + a * to_stride);
    }

    /// Where a slot of one of the runs is in the block.
    [[nodiscard]] std::uint32_t place_of(std::uint32_t slot) const noexcept {
        std::uint32_t place = 0;
        for (const slot_range run : runs_) place += clamped(slot, run.begin, run.end) - run.begin;
        return place;
    }

    /// Keeps a point from finding itself.
    VICINITY_INLINE void hide(std::uint32_t place) noexcept { coordinates_[place] = vacant<S>; }
    VICINITY_INLINE void show(std::uint32_t place, const position& where) noexcept { coordinates_[place] = where[0]; }

    [[nodiscard]] VICINITY_INLINE std::uint32_t index_at(std::uint32_t place) const noexcept { return words_[place]; }
    [[nodiscard]] VICINITY_INLINE position at(std::uint32_t place) const noexcept {
        return read_point<N>(coordinates_.data() + place, stride_);
    }

    /// Calls `use(first_place, squared_distances, indices)` for every eight candidates from the place `first` on.
    template <class Use>
    VICINITY_INLINE void measure(const position& from, std::uint32_t first, Use&& use) const {
        const vec<lanes<S>, N> center = broadcast(from);
        const S* const coordinates = coordinates_.data();
        const std::uint32_t* const indices = words_.data();
        const std::size_t stride = stride_;
        const std::size_t size = size_;
        if (period_ == nullptr) {
            for (std::size_t i = first; i < size; i += lane_count) {
                use(narrow(i), distance_squared(center, load_points<N>(coordinates + i, stride)), indices + i);
            }
        } else {
            const vec<lanes<S>, N> period = broadcast(*period_);
            for (std::size_t i = first; i < size; i += lane_count) {
                use(narrow(i), wrapped_distance_squared(center, load_points<N>(coordinates + i, stride), period),
                    indices + i);
            }
        }
    }

    /// The places of the candidates within `radius`. The span lasts until the next search.
    VICINITY_INLINE std::span<std::uint32_t> places_within(const position& from, S radius, std::uint32_t first = 0) {
        const lanes<S> limit = lanes<S>::all(radius_squared(radius));
        std::uint32_t* const hits = words_.data() + stride_;
        std::uint32_t* end = hits;
        measure(from, first, [&](std::uint32_t place, const lanes<S>& distances, const std::uint32_t* /*indices*/) {
            end = append_positions(end, at_most(distances, limit), place);
        });
        return {hits, end};
    }

    /// The same for their indices.
    VICINITY_INLINE std::span<const std::uint32_t> indices_within(const position& from, S radius) {
        if constexpr (can_permute) {
            const lanes<S> limit = lanes<S>::all(radius_squared(radius));
            std::uint32_t* const hits = words_.data() + stride_;
            std::uint32_t* end = hits;
            measure(from, 0, [&](std::uint32_t /*place*/, const lanes<S>& distances, const std::uint32_t* indices) {
                end = append_chosen(end, at_most(distances, limit), indices);
            });
            return {hits, end};
        } else {
            const std::span<std::uint32_t> hits = places_within(from, radius);
            const std::uint32_t* const indices = words_.data();
            for (std::uint32_t *hit = hits.data(), *const end = hit + hits.size(); hit != end; ++hit)
                *hit = indices[*hit];
            return hits;
        }
    }

private:
    VICINITY_NOINLINE void grow() {
        const std::size_t stride = (size_ + size_ / 2 + 256) / lane_count * lane_count;
        coordinates_.resize(N * stride);
        words_.resize(2 * stride);
        stride_ = stride;
    }

    scratch<slot_range> runs_;
    scratch<S> coordinates_;        // One array per axis.
    scratch<std::uint32_t> words_;  // The candidates' indices, then the hits.
    std::size_t size_ = 0;
    std::size_t stride_ = 0;
    const position* period_ = nullptr;
};

}  // namespace vicinity::detail
