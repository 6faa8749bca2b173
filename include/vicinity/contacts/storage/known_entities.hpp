// What a contact tracker knows of each entity, apart from where it is. A tree says only which entities may have
// changed. Comparing them with this tells how, so the causes of events are the same however a change was found.
#pragma once

#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/dirty_set.hpp>
#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The entities on one side of a `layer_pair`.
class side_members {
public:
    explicit side_members(memory* resource) noexcept : members_(resource) {}
    static void parts(auto list) { list(&side_members::members_); }

    [[nodiscard]] VICINITY_INLINE const bit_set<>& members() const noexcept { return members_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    void provide_for(std::size_t count) { members_.provide_for(count); }

    void set(std::uint32_t entity, bool is_member) noexcept {
        if (members_.contains(entity) == is_member) return;
        is_member ? members_.insert(entity) : members_.erase(entity);
        is_member ? ++size_ : --size_;
    }

private:
    bit_set<> members_;
    std::size_t size_ = 0;
};

class known_entities {
public:
    explicit known_entities(memory* resource) noexcept
        : changed(resource), records_(resource), firsts_(resource), seconds_(resource) {}
    static void parts(auto list) {
        using self = known_entities;
        list(&self::changed, &self::records_, &self::firsts_, &self::seconds_);
    }

    /// One more than the highest index that it has room for.
    [[nodiscard]] std::uint32_t extent() const noexcept { return narrow(records_.size()); }

    void provide_for(std::size_t count) {
        if (count <= records_.size()) return;
        changed.provide_for(count);
        firsts_.provide_for(count);
        seconds_.provide_for(count);
        records_.extend(count, {});
    }

    [[nodiscard]] VICINITY_INLINE const side_members& firsts() const noexcept { return firsts_; }
    [[nodiscard]] VICINITY_INLINE const side_members& seconds() const noexcept { return seconds_; }
    [[nodiscard]] VICINITY_INLINE bool is_first(std::uint32_t entity) const noexcept {
        return firsts_.members().contains(entity);
    }
    [[nodiscard]] VICINITY_INLINE bool is_second(std::uint32_t entity) const noexcept {
        return seconds_.members().contains(entity);
    }
    [[nodiscard]] VICINITY_INLINE bool is_member(std::uint32_t entity) const noexcept {
        return is_first(entity) || is_second(entity);
    }
    [[nodiscard]] VICINITY_INLINE space_id space_of(std::uint32_t entity) const noexcept {
        return records_[entity].space;
    }

    /// Its generation is zero if no entity has the index.
    [[nodiscard]] VICINITY_INLINE entity_handle handle_of(std::uint32_t entity) const noexcept {
        return {entity, records_[entity].generation};
    }

    /// Whether the entity that had this handle at the last update still has it.
    [[nodiscard]] bool still_has(entity_handle entity) const noexcept {
        return handle_of(entity.index()) == entity && (changed[entity.index()] & was_added) == 0;
    }

    /// Brings one record up to date, and notes how it differed.
    template <scalar S, std::size_t N>
    void read(const tree_engine<S, N>& tree, const layer_pair& sides, std::uint32_t entity) noexcept {
        const entity_table& entities = tree.entities();
        const bool is_alive = entity < entities.slot_count() && entities.is_alive(entity);
        record now;
        if (is_alive) {
            now = {entities.handle_of(entity).generation(), tree.layers_of(entity), tree.space_of(entity),
                   tree.birth_of(entity)};
        }
        const record before = records_[entity];
        if (now.generation != before.generation || !before.born.is_that_of(now.born)) {
            changed.note(entity, is_alive ? was_added : was_removed);
        } else if (now.born.timeline == birth::in_loaded_tree && before.born.timeline != birth::in_loaded_tracker) {
            now.born.timeline =
                before.born.timeline;  // The tree may yet be rolled back to a copy from before the load.
        }
        records_[entity] = now;
        if (now.layers != before.layers) changed.note(entity, was_filtered);
        if (now.space != before.space) changed.note(entity, was_transferred);
        firsts_.set(entity, is_alive && is_on_side(now.layers, sides.first));
        seconds_.set(entity, is_alive && is_on_side(now.layers, sides.second));
    }

    /// What has happened since the last update that ran to its end.
    dirty_set changed;

private:
    friend struct snapshot_access;

    struct record {
        std::uint32_t generation = 0;
        layer_mask layers = 0;
        space_id space = 0;
        birth born{};
    };

    buffer<record> records_;
    side_members firsts_;
    side_members seconds_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
