// The capsules, oriented boxes and triangles. A tree indexes the bounds of each as it does a box, and asks the shape
// only about what has passed the test of those.
#pragma once

#include <vicinity/containers/slots.hpp>
#include <vicinity/geometry/shapes/primitive.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A shape as it was given, and how far it has been moved since. Its points are rounded once from those, so it keeps
/// its form however often it moves, and shapes that have moved together still share their corners.
template <scalar S, std::size_t N>
struct placed_shape {
    primitive<S, N> given;
    vec<double, N> offset{};

    [[nodiscard]] bool has_moved() const noexcept { return offset != vec<double, N>{}; }
    [[nodiscard]] primitive<S, N> now() const noexcept { return has_moved() ? given.translated(offset) : given; }
    [[nodiscard]] vec<S, N> center() const noexcept { return converted<S>(converted<double>(given.center()) + offset); }

    [[nodiscard]] placed_shape centered_on(const vec<S, N>& to) const noexcept {
        return {given, to == center() ? offset : converted<double>(to) - converted<double>(given.center())};
    }
    [[nodiscard]] placed_shape shifted(const vec<S, N>& origin) const noexcept {
        return {given, offset - converted<double>(origin)};
    }
};

/// By entity. Until there is a shape it takes no memory.
template <scalar S, std::size_t N>
class shape_store {
public:
    explicit shape_store(memory* resource) noexcept : places_(resource), shapes_(resource) {}
    static void parts(auto list) { list(&shape_store::places_, &shape_store::shapes_); }

    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return shapes_.size(); }
    [[nodiscard]] VICINITY_INLINE bool has(std::uint32_t entity) const noexcept {
        return entity < places_.size() && places_[entity] != none;
    }
    [[nodiscard]] const placed_shape<S, N>& operator[](std::uint32_t entity) const noexcept {
        VICINITY_ASSERT(has(entity));
        return shapes_[places_[entity]];
    }

    /// After this, `set` cannot fail.
    void provide_for(std::uint32_t entity) {
        if (has(entity)) return;
        places_.extend(entity + std::size_t{1}, none);
        shapes_.reserve_more(1);
    }

    void set(std::uint32_t entity, const placed_shape<S, N>& shape) noexcept {
        if (has(entity)) {
            shapes_[places_[entity]] = shape;
        } else {
            places_[entity] = shapes_.add(shape);
        }
    }

    /// For an entity that is gone, or has been given another body.
    VICINITY_INLINE void forget(std::uint32_t entity) noexcept {
        if (has(entity)) shapes_.remove(std::exchange(places_[entity], none));
    }

    void shift_origin(const vec<S, N>& origin) noexcept {
        for (const std::uint32_t place : places_) {
            if (place != none) shapes_[place] = shapes_[place].shifted(origin);
        }
    }

    void reserve(std::size_t entity_count, std::size_t more_shapes) {
        places_.reserve(entity_count);
        shapes_.reserve_more(more_shapes);
    }

    void clear() noexcept {
        places_.clear();
        shapes_.clear();
    }

private:
    buffer<std::uint32_t> places_;
    record_pool<placed_shape<S, N>> shapes_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
