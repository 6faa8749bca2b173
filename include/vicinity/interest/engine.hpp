// The interest manager without the user's types. The public class owns the tree, and passes its engine to the calls.
#pragma once

#include <vicinity/interest/storage/store.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Asks the user's rule about some entities, writes the places of those that it hides to `hidden`, and returns how many
/// those are. It is empty if there is no rule.
using rule_ref = function_ref<std::uint32_t(perceiver_index perceiver, const std::uint32_t* entities,
                                            std::uint32_t count, std::uint32_t* hidden)>;

/// Entities and perceivers are named by index, and are alive. The calls that have no body here are made through `run`.
/// An edit only takes note of what happened, and the next update does the work.
template <scalar S, std::size_t N>
class interest_engine {
public:
    static constexpr engine_kind kind = engine_kind::interest;
    using tree = tree_engine<S, N>;
    using position = vec<S, N>;

    interest_engine(const dividing_rule<S, N>& rule, memory* resource) noexcept : store_(rule, resource) {}
    static void parts(auto list) { list(&interest_engine::store_); }

    [[nodiscard]] VICINITY_INLINE const interest_store<S, N>& store() const noexcept { return store_; }

    // Entities

    /// An insertion is this, then the tree's own, and then `adopt`, which cannot fail. `where` is null for a bulk
    /// insert.
    void prepare_insertion(const tree& in, std::size_t count, bool are_points, space_id space, const position* where);

    /// Takes note of new entities of the tree. It skips `none`.
    void adopt(const tree& in, slice<const std::uint32_t> entities, const interest_entity_options<S>& options) noexcept;

    /// Games tend to move everything every tick, so a move to the same place must cost no more than a comparison.
    VICINITY_INLINE errc move(tree& in, std::uint32_t entity, const position& to) {
        VICINITY_ASSERT(in.entities().is_alive(entity));
        if (!is_in_range(to)) return validate_position(to);
        position& center = store_.entities.centers[entity];
        if (center == to && !in.has_shape(entity)) return errc::ok;
        if (!is_point(in.kind_of(entity)) || store_.perceivers.chunk_watchers != 0) {
            return run<&interest_engine::place>(*this, in, entity, store_.entities.traits[entity].space, body_of(to));
        }
        in.move(entity, to);
        center = to;
        store_.entities.changes.note(entity, was_moved);
        return errc::ok;
    }

    batch_report move_all(tree& in, slice<const entity_handle> handles, destination_reader<S, N> read,
                          executor_ref execute);

    /// Any move. If `to` is a point, the entity keeps its shape.
    errc place(tree& in, std::uint32_t entity, space_id space, const body<S, N>& to);
    errc place_shape(tree& in, std::uint32_t entity, space_id space, const primitive<S, N>& to);

    void set_layers(tree& in, std::uint32_t entity, layer_mask layers);
    void set_reach(std::uint32_t entity, S reach) noexcept;
    void set_priority(std::uint32_t entity, int priority) noexcept;
    void refresh_entity(std::uint32_t entity) noexcept { store_.entities.changes.note(entity, was_filtered); }

    /// Its index and its value stay until the update that reports the leaves.
    void remove(tree& in, std::uint32_t entity) noexcept;

    // Perceivers

    /// `entity` is `none` for a fixed one.
    result<perceiver_handle> add_perceiver(std::uint32_t entity, const aabb<S, N>& core,
                                           const perceiver_options<S>& options);
    errc place_perceiver(perceiver_index index, space_id space, const aabb<S, N>& core, S radius) noexcept;
    void follow(perceiver_index index, std::uint32_t entity) noexcept;
    errc set_options(perceiver_index index, const perceiver_patch<S>& patch) noexcept;
    errc pin(perceiver_index index, std::uint32_t entity, pin_reasons reasons);
    errc unpin(perceiver_index index, std::uint32_t entity, pin_reasons reasons);
    void refresh_perceiver(perceiver_index index) noexcept { store_.perceivers.changes.note(index, was_filtered); }
    void refresh_all() noexcept;
    void remove_perceiver(perceiver_index index) noexcept;

    // The whole

    /// It is refused unless all would still lie within `range`.
    errc shift_origin(tree& in, const position& origin, const aabb<S, N>& range);

    void clear(tree& in) noexcept;
    void reserve(std::size_t entities, std::size_t perceivers);
    void shrink_to_fit();

    /// Begins an update. True if the pools have been compacted since the last, so that the events' memory should go
    /// too.
    bool trim_memory();

    /// The half of an update that can fail. It fills the store's plan, and changes no view. False if nothing is new.
    bool plan(const tree& in, rule_ref rule, executor_ref execute);

    /// The other half. It calls `release(entity)` for each removed entity, whose index is then free.
    void commit(function_ref<void(std::uint32_t)> release, executor_ref execute) noexcept;

    // Look-ups. Each sink returns whether to go on.

    [[nodiscard]] visibility explain(const tree& in, rule_ref rule, perceiver_index index, std::uint32_t entity) const;
    bool for_each_chunk(const tree& in, perceiver_index index,
                        function_ref<bool(const loaded_chunk<S, N>&)> sink) const;

    /// It writes only to this perceiver's schedule.
    bool for_each_due(const tree& in, perceiver_index index, const due_options& options,
                      function_ref<bool(std::uint32_t)> sink);

    static auto calls() {
        using self = interest_engine;
        return call_list<&self::prepare_insertion, &self::adopt, &self::move_all, &self::place, &self::place_shape,
                         &self::set_layers, &self::set_reach, &self::set_priority, &self::remove, &self::add_perceiver,
                         &self::place_perceiver, &self::follow, &self::set_options, &self::pin, &self::unpin,
                         &self::refresh_entity, &self::refresh_perceiver, &self::refresh_all, &self::remove_perceiver,
                         &self::shift_origin, &self::clear, &self::reserve, &self::shrink_to_fit, &self::trim_memory,
                         &self::plan, &self::commit, &self::explain, &self::for_each_chunk, &self::for_each_due>{};
    }

private:
    friend struct snapshot_access;

    /// Calls `edit()`, which gives the entity a new place in the tree, and takes note of what that has changed.
    errc note_placement(const tree& in, std::uint32_t entity, space_id space, function_ref<errc()> edit);
    void note_body(const tree& in, std::uint32_t entity) noexcept;
    void set_followed(perceiver_index index, std::uint32_t entity) noexcept;

    interest_store<S, N> store_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
