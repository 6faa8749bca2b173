// The points around a group, copied into one block. Each of the group's own is then tested against the block in one
// straight loop.
#pragma once

#include <vicinity/join/columns.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// To fill it: `clear`, `add` each run, and `fill`.
template <scalar S, std::size_t N>
class candidate_block {
public:
    explicit candidate_block(memory* resource) noexcept
        : packets_(resource), coordinates_(resource), labels_(resource) {}

    static void parts(auto list) {
        list(&candidate_block::packets_, &candidate_block::coordinates_, &candidate_block::labels_);
    }

    void clear() noexcept { packets_.clear(); }

    /// Runs are short and of all lengths, so a loop over each would end in a mispredicted branch. They are cut into
    /// packets of eight, which are all copied in one loop. This always writes several, and the next call overwrites the
    /// surplus.
    VICINITY_INLINE void add(slot_range run) {
        constexpr std::uint32_t burst = 5;
        const std::uint32_t full = run.size() / lane_count;
        const std::size_t before = packets_.size();
        packets_.resize(before + full + burst);
        packet* const added = packets_.data() + before;
        std::uint32_t done = 0;
        do {
            VICINITY_UNROLL
            for (std::uint32_t i = 0; i < burst; ++i)
                added[done + i] = {run.begin + (done + i) * lane_count, all_lanes};
            done = opaque(done + burst);  // The barrier keeps compilers from vectorizing a loop that seldom repeats.
        } while (done <= full);
        added[full].chosen = (1U << run.size() % lane_count) - 1;
        packets_.truncate(before + (run.size() + lane_count - 1) / lane_count);
    }

    /// Copies the runs that were added, of which there is at least one. A point's label is its id, or its slot if the
    /// view has no ids. In 3D nearly half of the points lie farther than `reach` from the group's box, in the corners
    /// of their rows. Where it is cheap to, those are left out.
    VICINITY_NOINLINE void fill(const body_view<S, N> from, const aabb<S, N>* group, S reach) {
        if ((packets_.size() + 1) * lane_count > capacity_) grow();
        const body_arrays<S, N> to = points_;
        std::size_t size = 0;
        const auto copy_labels = [&](const packet each) VICINITY_INLINE_LAMBDA {
            if (from.ids == nullptr) return write_positions(to.ids + size, each.chosen, each.first);
            if constexpr (can_permute) append_chosen(to.ids + size, each.chosen, from.ids + each.first);
            if constexpr (!can_permute) std::memcpy(to.ids + size, from.ids + each.first, lane_count * sizeof *to.ids);
        };
        if (can_permute && sizeof(S) == sizeof(float) && N == 3 && group != nullptr) {
            const aabb<lanes<S>, N> box = broadcast(*group);
            const lanes<S> limit = lanes<S>::all(radius_squared(reach));
            for (packet& each : packets_)
                each.chosen &= at_most(distance_squared(box, from.lower_in(each.first)), limit);
            for (const packet each : packets_) {
                VICINITY_UNROLL
                for (std::size_t a = 0; a < N; ++a)
                    append_chosen(to.lower[a] + size, each.chosen, from.lower[a] + each.first);
                copy_labels(each);
                size += lanes_in(each.chosen);
            }
        } else {
            // Each step copies eight lanes, and the next overwrites those that were not chosen.
            for (const packet each : packets_) {
                VICINITY_UNROLL
                for (std::size_t a = 0; a < N; ++a)
                    lanes<S>::load(from.lower[a] + each.first).store(to.lower[a] + size);
                copy_labels(each);
                size += lanes_in(each.chosen);
            }
        }
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) lanes<S>::all(vacant_point<S, N>[a]).store(to.lower[a] + size);
        size_ = size;
    }

    /// Their ids are their labels. Eight vacant places follow them.
    [[nodiscard]] VICINITY_INLINE const body_arrays<S, N>& points() const noexcept { return points_; }
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return size_; }

private:
    /// Some of the eight slots from `first` on.
    struct packet {
        std::uint32_t first;
        lane_mask chosen;
    };

    static constexpr lane_mask all_lanes = (1U << lane_count) - 1;

    VICINITY_NOINLINE void grow() {
        const std::size_t capacity = (packets_.size() + packets_.size() / 4 + 8) * lane_count;
        capacity_ = 0;  // In case only one of the two can grow.
        coordinates_.resize(N * capacity);
        labels_.resize(capacity);
        points_.lower = points_.upper = per_axis<N>([&](std::size_t a) { return coordinates_.data() + a * capacity; });
        points_.ids = labels_.data();
        capacity_ = capacity;
    }

    scratch<packet> packets_;
    scratch<S> coordinates_;
    scratch<std::uint32_t> labels_;
    body_arrays<S, N> points_{};
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
