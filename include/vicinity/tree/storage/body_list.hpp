// Bodies on their way from a tree to the join.
#pragma once

#include <vicinity/join/columns.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Bodies that have been copied out of leaves, in the join's columns. A pass over many small spaces refills it for
/// each, so starting over costs next to nothing.
template <scalar S, std::size_t N>
class body_list {
public:
    explicit body_list(memory* resource) noexcept : columns_(resource) {}
    static void parts(auto list) { list(&body_list::columns_); }

    [[nodiscard]] VICINITY_INLINE std::uint32_t size() const noexcept { return size_; }
    [[nodiscard]] VICINITY_INLINE body_arrays<S, N> arrays() noexcept { return columns_.arrays(); }
    [[nodiscard]] VICINITY_INLINE body_view<S, N> view() const noexcept { return columns_.view(); }

    VICINITY_INLINE void restart(body_form form) {
        if (columns_.size() == 0 || form != columns_.form())
            columns_.resize(greater(columns_.size(), lane_count), form);
        size_ = 0;
    }

    /// So many slots after the last, which are not initialized. `lengthen` then adds some of them to the list.
    VICINITY_INLINE body_arrays<S, N> room_for(std::size_t count) {
        if (size_ + count > columns_.size())
            columns_.resize(greater(size_ + count, size_ + std::size_t{size_ / 2}), columns_.form());
        return arrays().from(size_);
    }
    VICINITY_INLINE void lengthen(std::size_t count) noexcept { size_ += narrow(count); }

    /// Repeats the last body eight times, so that lanes may be read from any slot.
    void pad() noexcept {
        VICINITY_ASSERT(size_ != 0);
        const body_arrays<S, N> all = arrays();
        const auto repeat_last = [&](S* values)
                                     VICINITY_INLINE_LAMBDA { lanes<S>::all(values[size_ - 1]).store(values + size_); };
        for (S* const each : all.lower.at) repeat_last(each);
        for (std::size_t a = 0; a < N && all.has_boxes(); ++a) repeat_last(all.upper[a]);
        if (all.radii != nullptr) repeat_last(all.radii);
    }

    /// Around all that any rounded test can find them to touch. It follows `pad`.
    [[nodiscard]] aabb<S, N> bounds() const noexcept {
        const body_view<S, N> all = view();
        aabb<lanes<S>, N> cores = all.cores_in(0);
        lanes<S> radii = all.radii_in(0);
        for (std::uint32_t first = lane_count; first < size_; first += lane_count) {
            cores = hull(cores, all.cores_in(first));
            radii = greater(radii, all.radii_in(first));
        }
        return body<S, N>::rounded_outward(inflated(hull_of_lanes(cores), greatest_lane(radii)));
    }

private:
    body_columns<S, N> columns_;
    std::uint32_t size_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
