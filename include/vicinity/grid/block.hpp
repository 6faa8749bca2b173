// The candidates of a few points that lie together, copied into one block. Each of those points is then tested against
// the block in one straight loop, which is where the grid spends its time.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/geometry/probes.hpp>
#include <vicinity/grid/point_store.hpp>

namespace vicinity::detail {

/// A box around a group's points, and their largest radius. Going by where the points are, and not by their cell, is
/// what makes every radius exact.
template <scalar S, std::size_t N>
struct group_reach {
    aabb<S, N> core;
    S radius;
    std::uint32_t points;

    [[nodiscard]] VICINITY_INLINE aabb<S, N> bounds() const { return inflated(core, padded(radius)); }
};

template <scalar S, std::size_t N>
class candidate_block {
public:
    using position = vec<S, N>;

    explicit candidate_block(memory* resource) noexcept : runs_(resource), coordinates_(resource), words_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return runs_.bytes() + coordinates_.bytes() + words_.bytes(); }

    /// `first_own` is the slot whose place `own_place` is to give.
    void start(std::uint32_t first_own = none) noexcept {
        runs_.clear();
        size_ = 0;
        first_own_ = first_own;
    }

    VICINITY_INLINE void add(slot_range run) {
        size_ += run.end - run.begin;
        if (run.begin < first_own_ && first_own_ < run.end) {
            runs_.push_back({std::exchange(run.begin, first_own_), first_own_});
        }
        runs_.push_back(run);
    }

    /// Copies the runs that were added. Nearly half of them lie out of every point's reach, in the far corners of the
    /// cells around. Where dropping lanes is cheap, and enough points will gain by it, those are left out.
    void fill(const point_store<S, N>& store, const group_reach<S, N>& reach, bool meets_seam) {
        if (size_ + 2 * lane_count > stride_) grow();
        period_ = meets_seam ? &store.space().period() : nullptr;
        if (can_permute && sizeof(S) == sizeof(float) && N == 3 && !meets_seam && reach.points >= 3) {
            copy_runs(store, range_probe<aabb, S, N>(reach.core, reach.radius));
        } else {
            copy_runs(store, accept_all{});
        }
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            lanes<S>::all(vacant_point<S, N>[a]).store(&coordinates_[a * stride_ + size_]);
        }
    }

    [[nodiscard]] std::uint32_t own_place() const noexcept { return own_place_; }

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

    /// Appends the indices of the candidates within `radius` to the batch, which must have room,
    /// and returns its new end.
    VICINITY_INLINE std::uint32_t* append_indices(std::uint32_t* end, const position& from, S radius) {
        const lanes<S> limit = lanes<S>::all(radius_squared(radius));
        measure(from, 0,
                [&]([[maybe_unused]] std::uint32_t place, const lanes<S>& distances,
                    [[maybe_unused]] const std::uint32_t* indices) {
                    if constexpr (can_permute) {
                        end = append_chosen(end, at_most(distances, limit), indices);
                    } else {
                        end = append_positions(end, at_most(distances, limit), place);
                    }
                });
        return end;
    }

    /// Call it before reading a batch.
    VICINITY_INLINE void finish_batch([[maybe_unused]] const std::uint32_t* end) noexcept {
        if constexpr (!can_permute) {
            const std::uint32_t* const indices = words_.data();
            for (std::uint32_t* hit = batch(); hit != end; ++hit) *hit = indices[*hit];
        }
    }

    [[nodiscard]] VICINITY_INLINE std::uint32_t* batch() noexcept { return words_.data() + stride_; }
    [[nodiscard]] VICINITY_INLINE bool has_room(const std::uint32_t* end) noexcept {
        return end <= batch() + batch_slack;
    }

private:
    static constexpr std::size_t batch_slack = 512;

    /// Eight slots at a time. What one step writes too much, the next overwrites.
    template <class Test>
    VICINITY_INLINE void copy_runs(const point_store<S, N>& store, [[maybe_unused]] const Test& is_in_reach) {
        const std::size_t from_stride = store.stride();
        const std::size_t to_stride = stride_;
        const S* const from = store.coordinates();
        const std::uint32_t* const from_indices = store.indices();
        S* const to = coordinates_.data();
        std::uint32_t* const to_indices = words_.data();
        const std::uint32_t first_own = first_own_;
        std::size_t own_place = 0;
        std::size_t size = 0;
        for (const slot_range run : runs_) {
            own_place = run.begin == first_own ? size : own_place;
            for (std::size_t slot = run.begin; slot < run.end; slot += lane_count) {
                if constexpr (std::same_as<Test, accept_all>) {
                    VICINITY_UNROLL
                    for (std::size_t a = 0; a < N; ++a) {
                        lanes<S>::load(from + a * from_stride + slot).store(to + a * to_stride + size);
                    }
                    std::memcpy(to_indices + size, from_indices + slot, lane_count * sizeof(std::uint32_t));
                    size += lesser<std::size_t>(run.end - slot, lane_count);
                } else {
                    const lane_mask kept =
                        is_in_reach(load_points<N>(from + slot, from_stride)) & first_lanes(narrow(run.end - slot));
                    VICINITY_UNROLL
                    for (std::size_t a = 0; a < N; ++a) {
                        append_chosen(to + a * to_stride + size, kept, from + a * from_stride + slot);
                    }
                    append_chosen(to_indices + size, kept, from_indices + slot);
                    size += lanes_in(kept);
                }
            }
        }
        own_place_ = narrow(own_place);
        size_ = size;
    }
    VICINITY_NOINLINE void grow() {
        const std::size_t stride = (size_ + size_ / 2 + 256) / lane_count * lane_count;
        coordinates_.resize(N * stride);
        words_.resize(2 * stride + batch_slack);
        stride_ = stride;
    }

    scratch<slot_range> runs_;
    scratch<S> coordinates_;        // One array per axis.
    scratch<std::uint32_t> words_;  // The candidates' indices, then the hits.
    std::size_t size_ = 0;
    std::size_t stride_ = 0;
    const position* period_ = nullptr;
    std::uint32_t first_own_ = none;
    std::uint32_t own_place_ = 0;
};

}  // namespace vicinity::detail
