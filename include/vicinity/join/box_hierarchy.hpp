// Finds which of some boxes touch another. It is a hierarchy with eight children to a node, which takes the boxes in
// the order that they come in. That order must keep neighbors together.
#pragma once

#include <vicinity/join/columns.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class box_hierarchy {
public:
    explicit box_hierarchy(memory* resource) noexcept : leaves_(resource), branches_(resource), roots_(resource) {}

    static void parts(auto list) { list(&box_hierarchy::leaves_, &box_hierarchy::branches_, &box_hierarchy::roots_); }

    /// Around all. There must be one.
    [[nodiscard]] aabb<S, N> bounds() const noexcept {
        aabb<lanes<S>, N> all = roots_[0].all();
        for (const packet& each : roots_) all = hull(all, each.all());
        return hull_of_lanes(all);
    }

    /// Calls `visit(number)` in rising order, until it returns false.
    template <class Visit>
    VICINITY_INLINE bool for_each_touching(const aabb<S, N>& box, const Visit& visit) const {
        const aabb<lanes<S>, N> area = broadcast(box);
        // A level of one packet is not worth a test of the level above it.
        const auto children_of = [&](const packet& node, const column<packet>& below) VICINITY_INLINE_LAMBDA {
            return below.size() == 1 ? 1 : touches(area, node.all());
        };
        for (std::size_t root = 0; root < roots_.size(); ++root) {
            for (lane_mask high = children_of(roots_[root], branches_); high != 0; high &= high - 1) {
                const std::size_t branch = root * lane_count + lowest_bit(high);
                for (lane_mask low = children_of(branches_[branch], leaves_); low != 0; low &= low - 1) {
                    const std::size_t leaf = branch * lane_count + lowest_bit(low);
                    for (lane_mask rest = touches(area, leaves_[leaf].all()); rest != 0; rest &= rest - 1) {
                        if (!visit(leaf * lane_count + lowest_bit(rest))) return false;
                    }
                }
            }
        }
        return true;
    }

    /// After this, `update` with that count cannot fail.
    void reserve(std::size_t count) {
        for (column<packet>* const level : {&leaves_, &branches_, &roots_}) level->reserve(count = packets_for(count));
    }

    /// There are now `count` boxes, of which those before `first` are as they were.
    template <class BoundsOf>
    void update(std::size_t first, std::size_t count, const BoundsOf& bounds_of) {
        const column<packet>* below = nullptr;
        for (column<packet>* const level : {&leaves_, &branches_, &roots_}) {
            level->resize(packets_for(count));
            for (std::size_t i = first; i < level->size() * lane_count; ++i) {
                (*level)[i / lane_count].set(i % lane_count, i >= count         ? beyond_reach
                                                             : below == nullptr ? bounds_of(i)
                                                                                : hull_of_lanes((*below)[i].all()));
            }
            below = level;
            first /= lane_count;
            count = level->size();
        }
    }

    /// Keeps the memory.
    void clear() noexcept {
        for (column<packet>* const level : {&leaves_, &branches_, &roots_}) level->clear();
    }

private:
    using packet = box_packet<S, N>;

    /// Leaves a hull as it is, and no search touches it.
    static constexpr aabb<S, N> beyond_reach{filled<N>(2 * vacant<S>), filled<N>(-2 * vacant<S>)};

    static std::size_t packets_for(std::size_t count) noexcept { return (count + lane_count - 1) / lane_count; }

    column<packet> leaves_;
    column<packet> branches_;
    column<packet> roots_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
