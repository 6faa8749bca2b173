// The entities of one kind, by slot. A leaf owns a block of packets, whose size is a power of two.
#pragma once

#include <vicinity/containers/list_pool.hpp>
#include <vicinity/tree/storage/node.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Only the arrays that the kind needs take memory, and layers only once some entity is not on all of them.
/// An unused slot of a block is vacant and on no layer, so no test finds it.
template <scalar S, std::size_t N>
class slot_store {
public:
    slot_store(body_kind kind, memory* resource) noexcept
        : lower_(resource), upper_(resource), radii_(resource), entities_(resource), layers_(resource), kind_(kind) {}
    static void parts(auto list) {
        using self = slot_store;
        list(&self::lower_, &self::upper_, &self::radii_, &self::entities_, &self::layers_);
    }

    [[nodiscard]] VICINITY_INLINE body_kind kind() const noexcept { return kind_; }
    [[nodiscard]] VICINITY_INLINE bool has_layers() const noexcept { return has_layers_; }
    [[nodiscard]] VICINITY_INLINE std::size_t slot_count() const noexcept { return entities_.size(); }
    [[nodiscard]] VICINITY_INLINE const std::uint32_t* entities() const noexcept { return entities_.data(); }
    [[nodiscard]] VICINITY_INLINE const layer_mask* layers() const noexcept { return layers_.data(); }

    [[nodiscard]] VICINITY_INLINE body_packets<S, N> bodies() const noexcept {
        return {lower_.data(), has_corners(kind_) ? upper_.data() : lower_.data(),
                has_radius(kind_) ? radii_.data() : nullptr, kind_};
    }

    /// The position of a point, or the center of a sphere.
    [[nodiscard]] VICINITY_INLINE vec<S, N> position_at(slot_index slot) const noexcept {
        return lower_[slot / lane_count].at(slot % lane_count);
    }
    [[nodiscard]] VICINITY_INLINE vec<S, N> center_at(slot_index slot) const noexcept {
        if (!has_corners(kind_)) return position_at(slot);
        return center_of(aabb<S, N>{position_at(slot), upper_[slot / lane_count].at(slot % lane_count)});
    }
    [[nodiscard]] VICINITY_INLINE vec<lanes<S>, N> centers_in(std::uint32_t packet) const noexcept {
        if (!has_corners(kind_)) return lower_[packet].all();
        return centers_of_lanes<S, N>({lower_[packet].all(), upper_[packet].all()});
    }
    [[nodiscard]] VICINITY_INLINE S radius_at(slot_index slot) const noexcept { return radii_[slot]; }
    [[nodiscard]] VICINITY_INLINE std::uint32_t entity_at(slot_index slot) const noexcept { return entities_[slot]; }
    [[nodiscard]] VICINITY_INLINE layer_mask layers_at(slot_index slot) const noexcept {
        return has_layers_ ? layers_[slot] : all_layers;
    }
    [[nodiscard]] VICINITY_INLINE stored_entity<S, N> at(slot_index slot) const noexcept {
        return {bodies().at(slot), layers_at(slot), entities_[slot]};
    }

    [[nodiscard]] VICINITY_INLINE point_packet<S, N>* positions() noexcept { return lower_.data(); }

    VICINITY_INLINE void set_position(slot_index slot, const vec<S, N>& position) noexcept {
        lower_[slot / lane_count].set(slot % lane_count, position);
    }

    VICINITY_INLINE void set_body(slot_index slot, const body<S, N>& shape) noexcept {
        VICINITY_ASSERT(shape.kind == kind_);
        set_position(slot, shape.core.lower);
        if (has_corners(shape.kind)) upper_[slot / lane_count].set(slot % lane_count, shape.core.upper);
        if (has_radius(shape.kind)) radii_[slot] = shape.radius;
    }

    VICINITY_INLINE void set_layers(slot_index slot, layer_mask layers) noexcept {
        VICINITY_ASSERT(has_layers_ || layers == all_layers);
        if (has_layers_) layers_[slot] = layers;
    }

    VICINITY_INLINE void set(slot_index slot, const stored_entity<S, N>& entity) noexcept {
        set_body(slot, entity.shape);
        set_layers(slot, entity.layers);
        entities_[slot] = entity.index;
    }

    VICINITY_INLINE void copy_slot(slot_index to, slot_index from) noexcept {
        set_position(to, position_at(from));
        entities_[to] = entities_[from];
        if (has_layers_) layers_[to] = layers_[from];
        if (has_radius(kind_)) radii_[to] = radii_[from];
        if (has_corners(kind_))
            upper_[to / lane_count].set(to % lane_count, upper_[from / lane_count].at(from % lane_count));
    }

    VICINITY_INLINE void vacate(slot_index slot) noexcept {
        lower_[slot / lane_count].vacate(slot % lane_count);
        if (has_corners(kind_)) upper_[slot / lane_count].vacate(slot % lane_count);
        if (has_layers_) layers_[slot] = 0;
    }

    /// Every slot starts on no layer. The caller then gives those in use their layers.
    void provide_layers() {
        layers_.reserve(entities_.capacity());
        layers_.assign(entities_.size(), 0);
        has_layers_ = true;
    }

    /// After this, taking blocks of so many packets in all cannot fail.
    VICINITY_NOINLINE void reserve_more(std::size_t packets) {
        lower_.reserve_more(packets);
        if (has_corners(kind_)) upper_.reserve_more(packets);
        if (has_radius(kind_)) radii_.reserve_more(packets * lane_count);
        if (has_layers_) layers_.reserve_more(packets * lane_count);
        entities_.reserve_more(packets * lane_count);
    }

    /// Whether `take_block` would need no more memory.
    [[nodiscard]] bool can_take(std::uint32_t packets) const noexcept {
        const std::size_t total = lower_.extent() + packets;
        const std::size_t total_slots = total * lane_count;
        return lower_.has_free(packets) || (total <= lower_.capacity() && total_slots <= entities_.capacity() &&
                                            (!has_corners(kind_) || total <= upper_.capacity()) &&
                                            (!has_radius(kind_) || total_slots <= radii_.capacity()) &&
                                            (!has_layers_ || total_slots <= layers_.capacity()));
    }

    /// Returns the first of so many vacant packets.
    VICINITY_NOINLINE std::uint32_t take_block(std::uint32_t packets) {
        if (!can_take(packets)) reserve_more(packets);
        const std::uint32_t first = lower_.take(packets);
        const std::size_t total_slots = lower_.extent() * lane_count;
        if (has_corners(kind_)) upper_.resize(lower_.extent());
        if (has_radius(kind_)) radii_.resize(total_slots);
        if (has_layers_) layers_.resize(total_slots);
        entities_.resize(total_slots);
        for (std::uint32_t packet = first; packet != first + packets; ++packet) vacate_packet(packet);
        return first;
    }

    /// Vacates the slots from `first` up to the packet `end`.
    VICINITY_INLINE void vacate_from(slot_index first, std::uint32_t end) noexcept {
        std::uint32_t slot = first;
        for (; slot % lane_count != 0; ++slot) vacate(slot_index{slot});
        for (std::uint32_t packet = slot / lane_count; packet < end; ++packet) vacate_packet(packet);
    }

    void give_back(std::uint32_t first, std::uint32_t packets) noexcept { lower_.give_back(first, packets); }

    /// `source` may be this store.
    void copy_packet(std::uint32_t to, const slot_store& source, std::uint32_t from) noexcept {
        const auto copy_lanes = [&](auto& own, const auto& other) {
            std::memcpy(&own[to * lane_count], &other[from * lane_count], lane_count * sizeof own[0]);
        };
        lower_[to] = source.lower_[from];
        if (has_corners(kind_)) upper_[to] = source.upper_[from];
        if (has_radius(kind_)) copy_lanes(radii_, source.radii_);
        if (has_layers_) copy_lanes(layers_, source.layers_);
        copy_lanes(entities_, source.entities_);
    }

    void clear() noexcept {
        lower_.clear();
        upper_.clear();
        radii_.clear();
        entities_.clear();
        layers_.clear();
        has_layers_ = false;
    }

private:
    static constexpr point_packet<S, N> blank = [] {
        point_packet<S, N> made{};
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) made.coordinates[lane] = vacant<S>;
        return made;
    }();

    VICINITY_INLINE void vacate_packet(std::uint32_t packet) noexcept {
        lower_[packet] = blank;
        if (has_corners(kind_)) upper_[packet] = blank;
        if (has_radius(kind_)) std::memset(&radii_[packet * lane_count], 0, lane_count * sizeof(S));
        if (has_layers_) std::memset(&layers_[packet * lane_count], 0, lane_count * sizeof(layer_mask));
    }

    list_pool<point_packet<S, N>, none / lane_count> lower_;  // It also hands out the blocks for all the arrays.
    buffer<point_packet<S, N>> upper_;
    buffer<S> radii_;
    buffer<std::uint32_t> entities_;
    buffer<layer_mask> layers_;
    body_kind kind_;
    bool has_layers_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
