// The contact tracker's public class. It keeps the values and the rule, and calls the engine.
#pragma once

#include <vicinity/contacts/storage/state.hpp>

namespace vicinity {

/// Tells when two entities of a tree come into contact, and when they part: for hit boxes, pickups, aggro and a physics
/// broad phase. It follows one tree or two, which it does not own. Any number of trackers may follow the same one.
template <point Point, std::copy_constructible Value>
class contact_tracker {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using value_type = Value;
    using options_type = contact_options<scalar_type>;
    using tree_type = spatial_tree<Point, Value>;
    using entry = tree_entry<Point, Value>;
    using event = contact_event<Value>;

    /// Allocates nothing. Bad options are misuse.
    VICINITY_INLINE contact_tracker() : contact_tracker(options_type{}) {}
    VICINITY_INLINE explicit contact_tracker(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy keeps the handles, and goes on to give the same answers. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(contact_tracker);

    // Events. They stay valid until the next update, whatever else is called.

    /// The net changes since the last update: all leaves and then all enters, each by the index of `first` and then of
    /// `second`. Its cost follows what changed in the tree. An executor searches in parallel, and the rule is asked and
    /// values are copied on this thread all the same. If it throws, no contact has changed, and the next update reports
    /// everything. An entity of another level or timeline is another, even if it has the same handle.
    ///
    /// Changes count as many if they are more than the tree's log holds: a quarter to a half of its entities, whatever
    /// their layers. The first update reads every entity. So does one after a change of settings, after a rollback of
    /// the tree alone, or after one entity in sixteen was inserted, removed, transferred or given other layers.
    template <executor Executor = serial_executor>
    VICINITY_PER_ISA std::span<const event> update(const tree_type& tree, Executor&& execute = {}) {
        return update(tree, tree, execute);
    }

    /// The same for the contacts between two trees, such as the actors and the level: each `first` is in the one, and
    /// each `second` in the other. A tree that stands still costs nothing. One tree given twice is as if given once.
    template <executor Executor = serial_executor>
    VICINITY_PER_ISA std::span<const event> update(const tree_type& first, const tree_type& second,
                                                   Executor&& execute = {}) {
        state_.changes.note();
        state_.update(first, second, state_.changes, execute);
        return events();
    }

    /// What the last update returned.
    [[nodiscard]] VICINITY_PER_ISA std::span<const event> events() const noexcept {
        return {state_.events.data(), state_.events.size()};
    }

    // Contacts, as of the last update. An entity that was not in the tree then has none.

    /// Within one tree the two may be in either order. Between two, `a` is of the first. Constant time.
    [[nodiscard]] VICINITY_PER_ISA bool touches(entity_handle a, entity_handle b) const noexcept {
        return detail::run<&engine::touches>(state_.engine, a, b);
    }

    /// Gives the handle of each entity that this one is in contact with, by index. Takes the time to sort them. Of two
    /// trees, it is in the first.
    template <sink<entity_handle> Sink>
    VICINITY_PER_ISA flow for_each_contact_of(entity_handle entity, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(detail::run<&engine::list_of>(state_.engine, entity, false, out));
    }

    /// The same for the contacts in which it is `second`. Of two trees, it is in the second.
    template <sink<entity_handle> Sink>
    VICINITY_PER_ISA flow for_each_contact_of_second(entity_handle entity, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(detail::run<&engine::list_of>(state_.engine, entity, true, out));
    }

    /// Gives `(first, second)` for each contact, in the order of events. Takes the time to sort them.
    template <pair_sink<entity_handle, entity_handle> Sink>
    VICINITY_PER_ISA flow for_each_contact(Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(detail::run<&engine::list_all>(state_.engine, out));
    }

    /// The number of contacts.
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return state_.engine.contact_count(); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size() == 0; }

    // Settings. A change takes effect at the next update, which then looks at all pairs.

    /// These refuse a negative or non-finite distance.
    VICINITY_PER_ISA result<void> set_radius(scalar_type radius) noexcept {
        return set_distance(state_.options.radius, radius);
    }
    VICINITY_PER_ISA result<void> set_margin(scalar_type margin) noexcept {
        return set_distance(state_.options.margin, margin);
    }

    /// Which entities can make a contact. It sets both sides.
    VICINITY_PER_ISA void set_layers(const layer_pair& layers) noexcept {
        state_.changes.note();
        state_.options.layers = layers;
    }

    /// These give the settings as they are now.
    [[nodiscard]] VICINITY_INLINE scalar_type radius() const noexcept { return state_.options.radius; }
    [[nodiscard]] VICINITY_INLINE scalar_type margin() const noexcept { return state_.options.margin; }
    [[nodiscard]] VICINITY_INLINE layer_pair layers() const noexcept { return state_.options.layers; }
    [[nodiscard]] VICINITY_INLINE const options_type& options() const noexcept { return state_.options; }

    /// Two entities in range are in contact only while `rule(first, second)` is true. It is asked when they come in
    /// range, and again when either has moved, been given other layers or been refreshed. It is copied with the
    /// tracker, so it must be small and trivially copyable.
    template <class Rule>
        requires std::predicate<const Rule&, const tree_entry<Point, Value>&, const tree_entry<Point, Value>&>
    VICINITY_PER_ISA void set_rule(Rule rule) {
        refresh_all();
        state_.rule = decltype(state_.rule)(rule);
    }
    VICINITY_PER_ISA void clear_rule() noexcept {
        if (has_rule()) refresh_all();
        state_.rule = {};
    }
    [[nodiscard]] VICINITY_INLINE bool has_rule() const noexcept { return static_cast<bool>(state_.rule); }

    /// Says that the rule's answers for an entity may have changed. `tree` is the one that it is in, and a handle that
    /// is not is refused.
    VICINITY_PER_ISA result<void> refresh(const tree_type& tree, entity_handle entity) {
        if (!tree.contains(entity)) return errc::stale_handle;
        state_.changes.note();
        detail::run<&engine::refresh>(state_.engine, detail::tree_link::engine_of(tree), entity.index());
        return {};
    }

    /// The same for every entity.
    VICINITY_PER_ISA void refresh_all() noexcept {
        state_.changes.note();
        state_.engine.refresh_all();
    }

    /// Goes with `shift_origin` of its trees. Contacts carry over: the next update looks at all pairs, and reports only
    /// what rounding has changed. An origin that is not a valid position is refused.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> shift_origin(const Position& origin) {
        if (const errc error = detail::validate_position(detail::to_vec<Point>(origin)); error != errc::ok)
            return error;
        state_.changes.note();
        state_.engine.forget_positions();
        return {};
    }

    // Memory

    /// Drops all contacts, and keeps the settings and the memory. The next update gives each its leave, as `removed`,
    /// and then takes every entity for a new one.
    VICINITY_PER_ISA void clear() noexcept {
        state_.changes.note();
        state_.engine.clear();
    }

    /// Room for a tree of so many entities, and for so many contacts with the usual share of near misses. Of two trees,
    /// it is the first.
    VICINITY_PER_ISA result<void> reserve(std::size_t entities, std::size_t contacts) {
        state_.changes.note();
        return state_.reserve(entities, contacts);
    }

    /// Gives back what the present contacts do not need. The record of each entity stays, and so do the events. An
    /// update does this by itself once most of the memory has long been idle, and keeps what was reserved.
    VICINITY_PER_ISA void shrink_to_fit() {
        state_.changes.note();
        state_.shrink_to_fit();
    }

    /// The bytes that it holds from its resource, scratch included: about 33 for each entity, and 48 to 120 more once
    /// few move between updates; 65 and two values for a contact, and in a busy update 50 more.
    [[nodiscard]] VICINITY_INLINE std::size_t memory_bytes() const noexcept { return detail::allocated_bytes(state_); }

private:
    friend struct detail::snapshot_access;
    using engine = detail::contacts_engine<scalar_type, dimensions_of<Point>>;

    VICINITY_PER_ISA result<void> set_distance(scalar_type& setting, scalar_type distance) noexcept {
        if (const errc error = detail::validate_distance(distance); error != errc::ok) return error;
        state_.changes.note();
        setting = distance;
        return {};
    }

    detail::whole_value<detail::contact_state<Point, Value>> state_;
};

}  // namespace vicinity
