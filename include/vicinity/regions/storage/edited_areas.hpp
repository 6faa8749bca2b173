// An index of the areas of a region tree that were edited since some moment. A tracker owns one, as scratch, and has
// the reader fill it.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/regions/storage/r_tree_pool.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Each coordinate system has its own, since the copies of a dungeon all have the same coordinates.
template <scalar S, std::size_t N>
class edited_areas {
public:
    explicit edited_areas(memory* resource) noexcept : trees_(resource), roots_(resource), systems_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return allocated_bytes(trees_) + roots_.bytes() + systems_.bytes();
    }
    [[nodiscard]] bool empty() const noexcept { return systems_.empty(); }

    void clear() noexcept {
        for (const region_index system : systems_) roots_[system] = none;
        trees_.clear();
        systems_.clear();
        bounds_ = nowhere<S, N>;
    }

    void add(const aabb<S, N>& area, region_index system) {
        roots_.extend(system + std::size_t{1}, none);
        systems_.push_back(system);
        trees_.reserve_more(1, systems_.size());
        trees_.insert(roots_[system], area, narrow(systems_.size() - 1), {});
        bounds_ = hull(bounds_, area);
    }

    /// Whether a search could find anything.
    [[nodiscard]] VICINITY_INLINE bool may_touch(const aabb<S, N>& window) const noexcept {
        return touches(bounds_, window) != 0;
    }

    /// Calls `visit(area)`, which may shrink the window, and returns whether to go on.
    VICINITY_NOINLINE bool search(const region_handle& system, const aabb<S, N>& window,
                                  function_ref<bool(const aabb<S, N>&)> visit) const {
        if (!system || system.index() >= roots_.size()) return true;
        const auto still_touches = [&](const aabb<S, N>& area, const region_rank& /*rank*/) {
            return touches(area, window) != 0;
        };
        const auto visit_item = [&](std::uint32_t /*item*/, const aabb<S, N>& area) { return visit(area); };
        return trees_.search(roots_[system.index()], window, still_touches, visit_item, any_order{});
    }

private:
    r_tree_pool<S, N> trees_;
    buffer<std::uint32_t> roots_;   // By system.
    buffer<region_index> systems_;  // By item.
    aabb<S, N> bounds_ = nowhere<S, N>;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
