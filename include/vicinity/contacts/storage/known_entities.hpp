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

    [[nodiscard]] const bit_set<>& members() const noexcept { return members_; }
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
    /// The layers of each side that this tree's entities can be on. Of two trees, each has one.
    struct sides {
        std::optional<layer_mask> first;
        std::optional<layer_mask> second;
    };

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

    [[nodiscard]] const side_members& firsts() const noexcept { return firsts_; }
    [[nodiscard]] const side_members& seconds() const noexcept { return seconds_; }
    [[nodiscard]] bool is_first(std::uint32_t entity) const noexcept { return firsts_.members().contains(entity); }
    [[nodiscard]] bool is_second(std::uint32_t entity) const noexcept { return seconds_.members().contains(entity); }
    [[nodiscard]] bool is_member(std::uint32_t entity) const noexcept { return is_first(entity) || is_second(entity); }
    [[nodiscard]] space_id space_of(std::uint32_t entity) const noexcept { return records_[entity].space; }

    [[nodiscard]] entity_options options_of(std::uint32_t entity) const noexcept {
        return {records_[entity].layers, records_[entity].space};
    }

    /// Its generation is zero if no entity has the index.
    [[nodiscard]] entity_handle handle_of(std::uint32_t entity) const noexcept {
        return {entity, records_[entity].generation};
    }

    /// Whether the entity that had this handle at the last update still has it.
    [[nodiscard]] bool still_has(entity_handle entity) const noexcept {
        return handle_of(entity.index()) == entity && (changed[entity.index()] & was_added) == 0;
    }

    /// Whether a live entity of a tree is the one that it has a record of.
    template <scalar S, std::size_t N>
    [[nodiscard]] bool knows(const tree_engine<S, N>& tree, std::uint32_t entity) const noexcept {
        return entity < extent() && handle_of(entity) == tree.entities().handle_of(entity) &&
               records_[entity].born.is_that_of(tree.birth_of(entity));
    }

    /// Brings one record up to date, and notes how it differed.
    template <scalar S, std::size_t N>
    void read(const tree_engine<S, N>& tree, const sides& wanted, std::uint32_t entity) noexcept {
        if (entity >= tree.entities().slot_count() || !tree.entities().is_alive(entity)) return forget(entity);
        record now{tree.entities().handle_of(entity).generation(), tree.layers_of(entity), tree.space_of(entity),
                   tree.birth_of(entity)};
        const record& before = records_[entity];
        if (!knows(tree, entity)) {
            changed.note(entity, was_added);
        } else if (now.born.timeline == birth::in_loaded_tree && before.born.timeline != birth::in_loaded_tracker) {
            // The tree may yet be rolled back to a copy from before the load.
            now.born.timeline = before.born.timeline;
        }
        replace(entity, now);
        firsts_.set(entity, wanted.first && is_on_side(now.layers, *wanted.first));
        seconds_.set(entity, wanted.second && is_on_side(now.layers, *wanted.second));
    }

    /// For a tree that is no longer followed.
    void forget_all() noexcept {
        for (std::uint32_t entity = 0; entity != extent(); ++entity) forget(entity);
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

    void replace(std::uint32_t entity, const record& now) noexcept {
        const record before = std::exchange(records_[entity], now);
        if (now.layers != before.layers) changed.note(entity, was_filtered);
        if (now.space != before.space) changed.note(entity, was_transferred);
    }

    void forget(std::uint32_t entity) noexcept {
        if (records_[entity].generation != 0) changed.note(entity, was_removed);
        replace(entity, {});
        firsts_.set(entity, false);
        seconds_.set(entity, false);
    }

    buffer<record> records_;
    side_members firsts_;
    side_members seconds_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
