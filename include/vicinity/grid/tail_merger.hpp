// Brings a store back into cell order after single edits. Nearly all of its points are still in order, so only the
// others are sorted, and the two sets are merged in one sweep. That is several times as fast as sorting all again.
#pragma once

#include <vicinity/grid/cell_sorter.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class tail_merger {
public:
    using store = point_store<S, N>;

    tail_merger(const grid_space<S, N>& space, memory* resource) noexcept
        : arrivals(resource), sorted_arrivals_(space, resource) {}
    static void parts(auto list) { list(&tail_merger::arrivals, &tail_merger::sorted_arrivals_); }

    /// Starts `arrivals` with the points of a store's tail.
    void take_tail_of(const store& points) {
        arrivals.clear();
        arrivals.reserve(points.tail.size());
        for (std::uint32_t slot = points.sorted_count; slot < points.slot_count(); ++slot) {
            const std::uint32_t index = points.indices[grid_slot{slot}];
            if (index != none) arrivals.push_back({points.at(grid_slot{slot}), index});
        }
    }

    /// Leaves `points` sorted, with those of its sorted slots and the arrivals, which are `count` in all. It gets the
    /// arrays of `spare`, and `spare` gets its old ones. If memory runs out, `points` is unchanged.
    VICINITY_NOINLINE void merge(store& points, std::uint32_t count, store& spare, cell_sorter<S, N>& sorter) {
        sort_arrivals(points.space, sorter);
        const cell_table<N>& added = sorted_arrivals_.table;
        const std::size_t most_strips = points.table.strips.entries.size() + added.strips.entries.size();
        const std::size_t most_cells = points.table.starts.size() + added.starts.size();
        // The old length will do if it leaves about as long a tail. An array that grew at all would grow by half.
        const std::size_t wanted = store::stride_for(count, most_strips);
        const bool keeps_length = 2 * points.stride() >= wanted + count + lane_count && points.stride() <= wanted;
        const std::size_t stride = keeps_length ? points.stride() : wanted;
        points.table.reserve(most_strips, 0, count);
        spare.table.strips.entries.resize(most_strips);
        spare.table.starts.resize(most_cells);
        spare.coordinates.resize(N * stride);
        spare.indices.resize(stride);

        merge_strips(points, spare);
        VICINITY_ASSERT(spare.table.starts.back() == count);
        points.table.strips.entries.swap(spare.table.strips.entries);
        points.table.starts.swap(spare.table.starts);
        points.coordinates.swap(spare.coordinates);
        points.indices.swap(spare.indices);
        points.finish_sort(count);
        record_slots(points);
    }

    /// The points that have no sorted slot.
    buffer<indexed_point<S, N>> arrivals;

private:
    /// Goes through the occupied cells of a table in order.
    struct cell_cursor {
        explicit cell_cursor(const store& from) noexcept
            : next_strip(from.table.strips.entries.begin()),
              end_strip(from.table.strips.entries.end()),
              next_start(from.table.starts.data()),
              coordinates(from.coordinates.data()),
              indices(from.indices.data()),
              stride(from.stride()) {}

        /// The occupied cells of the strip with this key. No strip before it may be left.
        std::uint32_t enter(const cell_key<N>& key) noexcept {
            return next_strip != end_strip && is_same_key(next_strip->key, key) ? next_strip++->occupied : 0;
        }

        /// Appends the next cell's points to the first `size` slots of `to`, and returns the new size. Each step writes
        /// eight slots, and the next overwrites the surplus.
        VICINITY_INLINE std::uint32_t copy_cell(S* to_coordinates, std::uint32_t* to_indices, std::size_t to_stride,
                                                std::uint32_t size) noexcept {
            const std::uint32_t end = next_start[1];
            for (std::uint32_t slot = *next_start++; slot < end; slot += lane_count) {
                const lane_mask in_cell = first_lanes(end - slot);
                const lane_mask kept =
                    in_cell & at_most(lanes<S>::load(coordinates + slot), lanes<S>::all(coordinate_limit<S>));
                const auto copy = [&](auto* to, const auto* from) VICINITY_INLINE_LAMBDA {
                    if constexpr (can_permute && sizeof(S) == sizeof(float)) {
                        append_chosen(to + size, kept, from + slot);
                    } else {
                        std::memcpy(to + size, from + slot, lane_count * sizeof *from);
                        if (kept != in_cell) close_gaps(to + size, kept);
                    }
                };
                VICINITY_UNROLL
                for (std::size_t a = 0; a < N; ++a) copy(to_coordinates + a * to_stride, coordinates + a * stride);
                copy(to_indices, indices);
                size += lanes_in(kept);
            }
            return size;
        }

        template <class T>
        VICINITY_NOINLINE static void close_gaps(T* eight, lane_mask kept) noexcept {
            append_chosen(eight, kept, eight);
        }

        const strip<N>* next_strip;
        const strip<N>* end_strip;
        const std::uint32_t* next_start;
        const S* coordinates;
        const std::uint32_t* indices;
        std::size_t stride;
    };

    void sort_arrivals(const grid_space<S, N>& space, cell_sorter<S, N>& sorter) {
        const auto read = [this](const std::uint32_t* numbers, std::size_t count, S* out, std::size_t stride) {
            for (std::size_t i = 0; i < count; ++i) write_point(out + i, stride, arrivals[numbers[i]].position);
        };
        sorted_arrivals_.space = space;
        sorter.sort(sorted_arrivals_, narrow(arrivals.size()), read, {});
        std::uint32_t* const indices = sorted_arrivals_.indices.data();
        for (std::size_t i = 0; i < arrivals.size(); ++i) indices[i] = narrow(arrivals[indices[i]].index);
    }

    /// Cells and strips that have lost all their points are left out.
    void merge_strips(const store& points, store& merged) const noexcept {
        cell_cursor old(points);
        cell_cursor added(sorted_arrivals_);
        S* const coordinates = merged.coordinates.data();
        std::uint32_t* const indices = merged.indices.data();
        std::uint32_t* const starts = merged.table.starts.data();
        const std::size_t stride = merged.stride();
        std::uint32_t strip_count = 0;
        std::uint32_t cell_count = 0;
        std::uint32_t size = 0;
        while (old.next_strip != old.end_strip || added.next_strip != added.end_strip) {
            const bool is_only_added =
                old.next_strip == old.end_strip ||
                (added.next_strip != added.end_strip && sorts_before(added.next_strip->key, old.next_strip->key));
            strip<N> both{(is_only_added ? added.next_strip : old.next_strip)->key, 0, cell_count};
            const std::uint32_t old_cells = old.enter(both.key);
            const std::uint32_t added_cells = added.enter(both.key);
            for (std::uint32_t rest = old_cells | added_cells; rest != 0; rest &= rest - 1) {
                const std::uint32_t bit = 1U << lowest_bit(rest);
                const std::uint32_t start = starts[cell_count] = size;
                if ((old_cells & bit) != 0) size = old.copy_cell(coordinates, indices, stride, size);
                if ((added_cells & bit) != 0) size = added.copy_cell(coordinates, indices, stride, size);
                both.occupied |= size != start ? bit : 0;
                cell_count += size != start ? 1 : 0;
            }
            if (both.occupied != 0) merged.table.strips.entries[strip_count++] = both;
        }
        starts[cell_count] = size;
        merged.table.starts.truncate(cell_count + std::size_t{1});
        merged.table.strips.entries.truncate(strip_count);
    }

    static void record_slots(store& points) noexcept {
        // Stores that miss the cache are served one by one, unless their lines were asked for in advance.
        constexpr std::uint32_t lead = 32;
        const std::uint32_t* const indices = points.indices.data();
        grid_slot* const slots = points.slots.data();
        for (std::uint32_t slot = 0, count = points.size; slot < count; ++slot) {
            if (slot + lead < count) VICINITY_PREFETCH(slots + indices[slot + lead]);
            slots[indices[slot]] = grid_slot{slot};
        }
    }

    store sorted_arrivals_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
