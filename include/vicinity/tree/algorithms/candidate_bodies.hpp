// The bodies in an area, copied side by side, for searches that lie close together to share.
#pragma once

#include <vicinity/tree/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class candidate_bodies {
public:
    static constexpr std::uint32_t capacity = 320;

    /// The packets that hold one kind of body.
    struct run {
        body_packets<S, N> bodies;
        std::uint32_t first;
        std::uint32_t end;
    };

    candidate_bodies() noexcept {}  // NOLINT(*-use-equals-default): the arrays are written before they are read.
    candidate_bodies(const candidate_bodies&) = delete;
    candidate_bodies& operator=(const candidate_bodies&) = delete;
    ~candidate_bodies() = default;

    /// Takes what is within `distance` of a body. Returns false if that is too much.
    VICINITY_NOINLINE bool gather(const tree_list<S, N>& trees, const body<S, N>& around, S distance) {
        size_ = 0;
        run_count_ = 0;
        first_sphere_ = capacity;
        for (const tree_view<S, N>* tree = trees.begin(); tree != trees.end();) {
            const std::uint32_t first = size_ / lane_count;
            const forest<S, N>* const of_one_kind = tree->trees;
            const body_packets<S, N> source = of_one_kind->store().bodies();
            if (source.kind == body_kind::sphere) first_sphere_ = size_;
            const auto add_hits = [&](const hit_batch& hits) { return add(source, hits); };
            for (; tree != trees.end() && tree->trees == of_one_kind; ++tree) {
                if (!search_near<S, N>(*tree, around, distance, add_hits)) return false;
            }
            for (; size_ % lane_count != 0; ++size_) set(size_, {hull(vacant_point<S, N>), 0, source.kind}, none);
            if (size_ == first * lane_count) continue;
            const body_packets<S, N> copies{lower_, source.kind == body_kind::box ? upper_ : lower_,
                                            source.kind == body_kind::sphere ? radii_ : nullptr, source.kind};
            runs_[run_count_++] = {copies, first, size_ / lane_count};
        }
        return true;
    }

    [[nodiscard]] VICINITY_INLINE slice<const run> runs() const noexcept { return {runs_, run_count_}; }
    [[nodiscard]] VICINITY_INLINE const std::uint32_t* entities() const noexcept { return entities_; }

    /// The slots in use, with the vacant ones that fill each run's last packet.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_count() const noexcept { return size_; }

    /// A point is given as a box of no size.
    [[nodiscard]] VICINITY_INLINE body<S, N> at(std::uint32_t slot) const noexcept {
        const aabb<S, N> core{lower_[slot / lane_count].at(slot % lane_count),
                              upper_[slot / lane_count].at(slot % lane_count)};
        return {core, radii_[slot], slot >= first_sphere_ ? body_kind::sphere : body_kind::box};
    }

    /// The entity whose `core.lower` is nearest to a point, with the squared distance. Of equally near ones it is that
    /// with the lowest index. There is at least one.
    [[nodiscard]] VICINITY_INLINE found_entity<S> nearest_to(const vec<S, N>& point) const noexcept {
        const vec<lanes<S>, N> from = broadcast(point);
        S least = unlimited<S>;
        std::uint64_t packets = 0;  // A bit for each that has a body at that distance.
        for (std::uint32_t packet = 0; packet != size_ / lane_count; ++packet) {
            const S own = least_lane(distance_squared(from, lower_[packet].all()));
            packets = (packets & (0 - std::uint64_t{at_most(least, own)})) | std::uint64_t{at_most(own, least)}
                                                                                 << packet;
            least = lesser(least, own);
        }
        std::uint32_t entity = none;
        for (; packets != 0; packets &= packets - 1) {
            const auto packet = static_cast<std::uint32_t>(std::countr_zero(packets));
            lane_mask rest = at_most(distance_squared(from, lower_[packet].all()), lanes<S>::all(least));
            for (; rest != 0; rest &= rest - 1)
                entity = lesser(entity, entities_[packet * lane_count + lowest_bit(rest)]);
        }
        return {entity, least};
    }

private:
    static_assert(capacity / lane_count <= 64);

    bool add(const body_packets<S, N>& source, const hit_batch& hits) noexcept {
        if (hits.end - hits.begin > static_cast<std::ptrdiff_t>(capacity - size_)) return false;
        std::uint32_t place = size_;
        for (const std::uint32_t* slot = hits.begin; slot != hits.end; ++slot)
            set(place++, source.at(*slot), hits.entities[*slot]);
        size_ = place;
        return true;
    }

    VICINITY_INLINE void set(std::uint32_t place, const body<S, N>& shape, std::uint32_t entity) noexcept {
        lower_[place / lane_count].set(place % lane_count, shape.core.lower);
        upper_[place / lane_count].set(place % lane_count, shape.core.upper);
        radii_[place] = shape.radius;
        entities_[place] = entity;
    }

    point_packet<S, N> lower_[capacity / lane_count];
    point_packet<S, N> upper_[capacity / lane_count];
    S radii_[capacity];
    std::uint32_t entities_[capacity];
    std::uint32_t size_ = 0;
    std::uint32_t first_sphere_ = capacity;  // They come last.
    run runs_[3];
    std::size_t run_count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
