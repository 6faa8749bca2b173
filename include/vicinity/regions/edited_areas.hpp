// An index of the areas of a region tree that were edited since a tracker's last update.
#pragma once

#include <vicinity/core/whole_value.hpp>
#include <vicinity/regions/box_forest.hpp>

namespace vicinity::detail {

template <scalar S, std::size_t N>
class edited_areas {
public:
    explicit edited_areas(memory* resource) noexcept : forest_(resource), systems_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return allocated_bytes(forest_) + systems_.bytes(); }
    [[nodiscard]] bool empty() const noexcept { return systems_.empty(); }

    void clear() noexcept {
        forest_.clear();
        systems_.clear();
        root_ = none;
        bounds_ = nowhere<S, N>;
    }

    void add(const aabb<S, N>& area, std::uint32_t system) {
        systems_.push_back(system);
        forest_.reserve_more(1, systems_.size());
        forest_.insert(root_, area, narrow(systems_.size() - 1), {});
        bounds_ = hull(bounds_, area);
    }

    /// Calls `visit(system, area)`, which may shrink the window, and returns whether to go on.
    template <class Visit>
    VICINITY_INLINE bool search(const aabb<S, N>& window, const Visit& visit) const {
        const auto still_touches = [&](const aabb<S, N>& area, const region_rank& /*rank*/) {
            return touches(area, window) != 0;
        };
        const auto visit_item = [&](std::uint32_t item, const aabb<S, N>& area) { return visit(systems_[item], area); };
        return touches(bounds_, window) == 0 || forest_.search(root_, window, still_touches, visit_item, any_order{});
    }

private:
    box_forest<S, N> forest_;
    buffer<std::uint32_t> systems_;  // By item.
    std::uint32_t root_ = none;
    aabb<S, N> bounds_ = nowhere<S, N>;
};

}  // namespace vicinity::detail
