// Bodies with one array, or *column*, for each of their numbers, so that eight can be loaded from any place.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/core/layers.hpp>
#include <vicinity/geometry/body.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Slots that follow each other.
struct slot_range {
    std::uint32_t begin;
    std::uint32_t end;

    [[nodiscard]] VICINITY_INLINE std::uint32_t size() const noexcept { return end - begin; }
};

/// The columns that some bodies need beyond a position. Points that are on all layers need none.
struct body_form {
    bool has_radii = false;
    bool has_boxes = false;
    bool has_layers = false;

    template <scalar S, std::size_t N>
    [[nodiscard]] static body_form of(const body<S, N>& shape, layer_mask layers) noexcept {
        return {has_radius(shape.kind), has_corners(shape.kind), layers != all_layers};
    }

    [[nodiscard]] bool has_sizes() const noexcept { return has_radii || has_boxes; }

    friend body_form operator|(body_form a, body_form b) noexcept {
        return {a.has_radii || b.has_radii, a.has_boxes || b.has_boxes, a.has_layers || b.has_layers};
    }

    friend bool operator==(body_form, body_form) = default;
};

/// Pointers into columns. `T` is the scalar, const or not. A loop takes its own copy of this: the compiler assumes that
/// a SIMD store may overwrite anything but a local variable, and would load the pointers again after each.
template <class T, std::size_t N>
struct body_arrays {
    using S = std::remove_const_t<T>;
    using word = std::conditional_t<std::is_const_v<T>, const std::uint32_t, std::uint32_t>;

    vec<T*, N> lower;  // Positions, centers, or lower corners.
    vec<T*, N> upper;  // The same arrays, unless there are boxes.
    T* radii;          // Null if there are no spheres.
    word* layers;      // Null if all are on all layers.
    word* ids;         // What their owner calls them. `none` marks a vacant slot.

    [[nodiscard]] VICINITY_INLINE bool has_boxes() const noexcept { return upper.at[0] != lower.at[0]; }
    [[nodiscard]] body_form form() const noexcept { return {radii != nullptr, has_boxes(), layers != nullptr}; }
    [[nodiscard]] body_arrays<const S, N> as_const() const noexcept {
        return {converted<const S*>(lower), converted<const S*>(upper), radii, layers, ids};
    }

    /// The same, counted from one of the slots.
    [[nodiscard]] body_arrays from(std::size_t first) const noexcept {
        const auto moved = [first](auto* column) { return column != nullptr ? column + first : nullptr; };
        return {per_axis<N>([&](std::size_t a) { return moved(lower[a]); }),
                per_axis<N>([&](std::size_t a) { return moved(upper[a]); }), moved(radii), moved(layers), moved(ids)};
    }

    [[nodiscard]] VICINITY_INLINE vec<S, N> lower_at(std::size_t slot) const noexcept {
        return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return lower.at[a][slot]; });
    }

    [[nodiscard]] VICINITY_INLINE aabb<S, N> core_at(std::size_t slot) const noexcept {
        return {lower_at(slot), per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return upper.at[a][slot]; })};
    }

    [[nodiscard]] VICINITY_INLINE S radius_at(std::size_t slot) const noexcept {
        return radii != nullptr ? radii[slot] : 0;
    }

    [[nodiscard]] VICINITY_INLINE layer_mask layers_at(std::size_t slot) const noexcept {
        return layers != nullptr ? layers[slot] : all_layers;
    }

    [[nodiscard]] VICINITY_INLINE vec<S, N> center_at(std::size_t slot) const noexcept {
        return has_boxes() ? center_of(core_at(slot)) : lower_at(slot);
    }

    /// For a body that may be bad. Where there are boxes, its radius is not checked.
    [[nodiscard]] VICINITY_INLINE body<S, N> unchecked_at(std::size_t slot) const noexcept {
        return {core_at(slot), radius_at(slot), has_boxes() ? body_kind::box : body_kind::sphere};
    }

    /// A sphere or a box of no size comes back as a point.
    [[nodiscard]] VICINITY_INLINE body<S, N> at(std::size_t slot) const noexcept {
        const aabb<S, N> core = core_at(slot);
        const S radius = radius_at(slot);
        if (radius > 0) return {core, radius, body_kind::sphere};
        return {core, 0, core.lower != core.upper ? body_kind::box : body_kind::point};
    }

    // These three give the eight slots from `first` on.

    [[nodiscard]] VICINITY_INLINE vec<lanes<S>, N> lower_in(std::size_t first) const noexcept {
        return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return lanes<S>::load(lower.at[a] + first); });
    }

    [[nodiscard]] VICINITY_INLINE aabb<lanes<S>, N> cores_in(std::size_t first) const noexcept {
        return {lower_in(first),
                per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return lanes<S>::load(upper.at[a] + first); })};
    }

    [[nodiscard]] VICINITY_INLINE lanes<S> radii_in(std::size_t first) const noexcept {
        return radii != nullptr ? lanes<S>::load(radii + first) : lanes<S>::all(S{0});
    }

    /// What has no column is dropped.
    VICINITY_INLINE void set(std::size_t slot, const body<S, N>& shape, layer_mask own_layers) const noexcept {
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            upper.at[a][slot] = shape.core.upper.at[a];
            lower.at[a][slot] = shape.core.lower.at[a];
        }
        if (radii != nullptr) radii[slot] = shape.radius;
        if (layers != nullptr) layers[slot] = own_layers;
    }

    /// After this, no test finds the slot.
    VICINITY_INLINE void vacate(std::size_t slot) const noexcept {
        set(slot, body_of(vacant_point<S, N>), 0);
        ids[slot] = none;
    }
};

template <scalar S, std::size_t N>
using body_view = body_arrays<const S, N>;

/// Calls `visit(column of to, column of from)` for each column of `to` but its ids.
template <class To, class From, std::size_t N, class Visit>
VICINITY_INLINE void for_each_column(const body_arrays<To, N>& to, const body_arrays<From, N>& from,
                                     const Visit& visit) {
    for (std::size_t a = 0; a < N; ++a) visit(to.lower[a], from.lower[a]);
    for (std::size_t a = 0; a < N && to.has_boxes(); ++a) visit(to.upper[a], from.upper[a]);
    if (to.radii != nullptr) visit(to.radii, from.radii);
    if (to.layers != nullptr) visit(to.layers, from.layers);
}

/// Writes `first`, `first + 1` and so on, and up to seven more than `count`.
inline void write_numbers(std::uint32_t* out, std::uint32_t first, std::uint32_t count) noexcept {
    for (std::uint32_t i = 0; i < count; i += lane_count) write_positions(out + i, first_lanes(lane_count), first + i);
}

/// Room for a few bodies on the stack.
template <scalar S, std::size_t N, std::size_t Capacity>
class local_bodies {
public:
    [[nodiscard]] body_arrays<S, N> arrays(body_form form) noexcept {
        return {per_axis<N>([&](std::size_t a) { return lower_[a]; }),
                per_axis<N>([&](std::size_t a) { return form.has_boxes ? upper_[a] : lower_[a]; }),
                form.has_radii ? radii_ : nullptr, form.has_layers ? layers_ : nullptr, ids_};
    }

private:
    S lower_[N][Capacity];
    S upper_[N][Capacity];
    S radii_[Capacity];
    layer_mask layers_[Capacity];
    std::uint32_t ids_[Capacity];
};

/// An array of a join. It may be a const call's scratch, and so grow on any thread.
template <class T>
using column = buffer<T, std::size_t, buffer_growth::on_any_thread>;

/// Leaves less spare room than `reserve` does, since columns are nearly all of a grid's memory.
inline void reserve_tightly(untyped_buffer& array, std::size_t count) {
    if (count > array.capacity()) array.reserve_exactly(greater(count, array.capacity() + array.capacity() / 8));
}

/// The owner of some columns. Eight vacant slots follow the last, so that eight lanes may be read from any slot.
template <scalar S, std::size_t N>
class body_columns {
public:
    explicit body_columns(memory* resource) noexcept
        : lower_(resource), upper_(resource), radii_(resource), layers_(resource), ids_(resource) {}

    static void parts(auto list) {
        list(&body_columns::lower_, &body_columns::upper_, &body_columns::radii_, &body_columns::layers_,
             &body_columns::ids_);
    }

    [[nodiscard]] memory* resource() const noexcept { return ids_.resource(); }
    [[nodiscard]] VICINITY_INLINE body_form form() const noexcept { return form_; }
    [[nodiscard]] VICINITY_INLINE std::uint32_t size() const noexcept { return size_; }
    [[nodiscard]] VICINITY_INLINE const std::uint32_t* ids() const noexcept { return ids_.data(); }
    [[nodiscard]] VICINITY_INLINE body_arrays<S, N> arrays() noexcept { return arrays_of<S>(*this); }
    [[nodiscard]] VICINITY_INLINE body_view<S, N> view() const noexcept { return arrays_of<const S>(*this); }

    /// After this, `resize` with the same arguments cannot fail.
    VICINITY_NOINLINE void reserve(std::size_t count, body_form form) {
        for_each_buffer_of(form, [&](untyped_buffer& each, bool is_used) {
            if (is_used) reserve_tightly(each, count + lane_count);
        });
    }

    void reserve_ids(std::size_t count) { reserve_tightly(ids_, count); }

    /// New slots are not initialized. In a new column, the old slots are as points on all layers.
    VICINITY_NOINLINE void resize(std::size_t count, body_form form) {
        reserve(count, form);
        for_each_buffer_of(form,
                           [&](untyped_buffer& each, bool is_used) { each.resize(is_used ? count + lane_count : 0); });
        const std::size_t kept = lesser<std::size_t>(size_, count);
        if (form.has_radii && !form_.has_radii) std::fill_n(radii_.data(), kept, S{0});
        if (form.has_layers && !form_.has_layers) std::fill_n(layers_.data(), kept, all_layers);
        for (std::size_t a = 0; a < N && form.has_boxes && !form_.has_boxes; ++a)
            copy_elements(lower_[a].data(), kept, upper_[a].data());
        form_ = form;
        size_ = narrow(count);
        const body_arrays<S, N> all = arrays();
        for (std::size_t slot = count; slot < count + lane_count; ++slot) all.vacate(slot);
    }

    /// Keeps the memory.
    void clear() noexcept {
        for_each_buffer_of({}, [](untyped_buffer& each, bool /*is_used*/) { each.clear(); });
        form_ = {};
        size_ = 0;
    }

private:
    struct axes {
        explicit axes(memory* resource) noexcept : x(resource), y(resource), z(resource) {}
        static void parts(auto list) { list(&axes::x, &axes::y, &axes::z); }

        VICINITY_INLINE column<S>& operator[](std::size_t a) noexcept { return a == 0 ? x : a == 1 ? y : z; }
        VICINITY_INLINE const column<S>& operator[](std::size_t a) const noexcept {
            return a == 0 ? x : a == 1 ? y : z;
        }

        column<S> x, y, z;
    };

    template <class T, class Self>
    VICINITY_INLINE static body_arrays<T, N> arrays_of(Self& self) noexcept {
        auto& upper = self.form_.has_boxes ? self.upper_ : self.lower_;
        return {per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return self.lower_[a].data(); }),
                per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return upper[a].data(); }),
                self.form_.has_radii ? self.radii_.data() : nullptr,
                self.form_.has_layers ? self.layers_.data() : nullptr, self.ids_.data()};
    }

    template <class Visit>
    void for_each_buffer_of(body_form form, const Visit& visit) {
        for (std::size_t a = 0; a < N; ++a) {
            visit(lower_[a], true);
            visit(upper_[a], form.has_boxes);
        }
        visit(radii_, form.has_radii);
        visit(layers_, form.has_layers);
        visit(ids_, true);
    }

    axes lower_;
    axes upper_;
    column<S> radii_;
    column<layer_mask> layers_;
    column<std::uint32_t> ids_;
    body_form form_;
    std::uint32_t size_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
