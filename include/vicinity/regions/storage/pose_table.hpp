// The poses of those coordinate systems that have one.
#pragma once

#include <vicinity/containers/slots.hpp>
#include <vicinity/regions/storage/displacement.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The same axes, for another point type.
template <point To, point From>
rotation<To> rotation_as(const rotation<From>& turn) {
    rotation<To> same;
    for (std::size_t a = 0; a < turn.axes.size(); ++a)
        same.axes[a] = to_point<typename rotation<To>::axis_type>(to_vec(turn.axes[a]));
    return same;
}

template <scalar S, std::size_t N>
struct stored_pose {
    using point = std::array<S, N>;

    /// From the system's own coordinates to those above it, and back.
    [[nodiscard]] frame<N> as_frame() const {
        frame<N> own = frame_of(to_point<point>(position.rounded), turn);
        own.origin = own.origin + converted<double>(position.remainder);
        return own;
    }

    displacement<S, N> position;  // A sum, so that it keeps step with the shapes that it is moved with.
    rotation<point> turn;
};

template <scalar S, std::size_t N>
class pose_table {
public:
    explicit pose_table(memory* resource) noexcept : places_(resource), poses_(resource) {}
    static void parts(auto list) { list(&pose_table::places_, &pose_table::poses_); }

    [[nodiscard]] bool empty() const noexcept { return poses_.size() == 0; }
    [[nodiscard]] bool has(region_index system) const noexcept {
        return system < places_.size() && places_[system] != none;
    }
    [[nodiscard]] const stored_pose<S, N>& operator[](region_index system) const noexcept {
        VICINITY_ASSERT(has(system));
        return poses_[places_[system]];
    }

    /// It allocates only for a system that has none.
    void set(region_index system, const stored_pose<S, N>& pose) {
        if (has(system)) {
            poses_[places_[system]] = pose;
        } else {
            places_.extend(system + std::size_t{1}, none);
            places_[system] = poses_.add(pose);
        }
    }

    void erase(region_index system) noexcept {
        if (has(system)) poses_.remove(std::exchange(places_[system], none));
    }

private:
    buffer<std::uint32_t, region_index> places_;  // In the pool, or `none`.
    record_pool<stored_pose<S, N>> poses_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
