// Lets the lists of different perceivers trade their memory.
//
// If each list kept the most room that it had ever needed, memory would follow all the crowds that each perceiver has
// ever met. If it gave the room back to the resource, a frame would allocate whenever somebody walked into a town. So a
// list that has outgrown its block, or uses little of it, leaves the block here and takes one that fits.
#pragma once

#include <vicinity/containers/scratch.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Whether a list should move to a smaller block. The gap is wide, so that one whose length wavers stays put.
constexpr bool is_oversized(std::size_t capacity, std::size_t count) noexcept {
    return capacity > 4 * count + 16;
}

/// Like any scratch, a copy starts empty, and assignment leaves it alone.
template <class T>
class spare_lists {
public:
    using list_type = buffer<T, std::size_t, buffer_growth::on_any_thread>;

    explicit spare_lists(memory* resource) noexcept : by_size_(resource) {}
    static void parts(auto list) { list(&spare_lists::by_size_); }

    /// Gives a list room for `count` elements, and not far more. Several threads may call it for different lists.
    void fit(list_type& list, std::size_t count) {
        VICINITY_ASSERT(count >= list.size());
        if (count > list.capacity() || is_oversized(list.capacity(), count)) trade(list, count);
    }

    /// The same for a list that is being filled, and so keeps the room that it has.
    void reserve_more(list_type& list, std::size_t count) {
        if (list.size() + count > list.capacity()) trade(list, list.size() + count);
    }

private:
    VICINITY_COLD void trade(list_type& list, std::size_t count) {
        const std::size_t capacity = std::bit_ceil(greater<std::size_t>(count, 16));
        const allocation_lock lock(this);
        list_type other(list.resource());
        if (!with_room_for(capacity).empty()) {
            other.swap(with_room_for(capacity).back());
            with_room_for(capacity).pop_back();
        }
        other.reserve_exactly(capacity);
        other = list;
        // A block of an odd size, which a load or `shrink_to_fit` has made, goes back to the resource.
        if (std::has_single_bit(list.capacity()))
            with_room_for(list.capacity()).emplace_back(list.resource()).swap(list);
        list.swap(other);
    }

    scratch<list_type>& with_room_for(std::size_t capacity) {
        VICINITY_ASSERT(std::has_single_bit(capacity));
        const auto logarithm = static_cast<std::size_t>(std::countr_zero(capacity));
        while (by_size_.size() <= logarithm) by_size_.emplace_back(by_size_.resource());
        return by_size_[logarithm];
    }

    scratch<scratch<list_type>> by_size_;  // By the logarithm of their capacity.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
