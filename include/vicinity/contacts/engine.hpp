// A contact tracker without the user's types.
#pragma once

#include <vicinity/contacts/storage/store.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The user's rule, on two entities' indices. Empty if there is none.
using contact_rule = function_ref<bool(std::uint32_t first, std::uint32_t second)>;

using contact_sink = function_ref<bool(entity_handle first, entity_handle second)>;

/// The calls that have no body here are made through `run`.
template <scalar S, std::size_t N>
class contacts_engine {
public:
    static constexpr engine_kind kind = engine_kind::contacts;
    using tree = tree_engine<S, N>;

    explicit contacts_engine(memory* resource) noexcept : store_(resource) {}
    static void parts(auto list) { list(&contacts_engine::store_); }

    [[nodiscard]] const contact_store<S, N>& store() const noexcept { return store_; }

    // Updating

    /// The half of an update that can fail: it lists the events in order, and changes no contact. Unless `commit`
    /// follows, the next plan lists them again. For the contacts within one tree, both are that one.
    slice<const contact_change> plan(const tree& of_firsts, const tree& of_seconds, const contact_options<S>& options,
                                     contact_rule rule, executor_ref execute);
    void commit() noexcept;

    /// The rule is to be asked again.
    void refresh(const tree& in, std::uint32_t entity);
    void refresh_all() noexcept { store_.common_changes |= was_filtered; }

    /// The next plan takes every entity for a new one.
    void clear() noexcept { store_.common_changes |= was_added; }

    /// The next plan takes every entity to have moved, and so drops the anchors, which are all the positions it has.
    void forget_positions() noexcept { store_.first.seen.changes = store_.second.seen.changes = {}; }

    // Contacts, as of the last commit

    [[nodiscard]] std::size_t contact_count() const noexcept {
        return (store_.common_changes & was_added) != 0 ? 0 : store_.contact_count;
    }
    [[nodiscard]] bool touches(entity_handle a, entity_handle b) const noexcept;

    /// In the order of events.
    bool list_all(contact_sink sink) const;

    /// By the other's index: those of an entity of the first tree, or those in which it is the second.
    bool list_of(entity_handle entity, bool as_second, function_ref<bool(entity_handle other)> sink) const;

    // Memory

    /// What `reserve` reckons with: pairs that are close to a contact are watched too.
    static constexpr std::size_t watched_per_contact = 3;
    static constexpr std::size_t most_to_reserve = count_limit_for(watched_per_contact * sizeof(watched_pair));
    void reserve(std::size_t entities, std::size_t contacts);

    /// Begins an update. True if it has long needed little of its memory.
    bool holds_far_too_much() noexcept;

    /// Numbers the pairs anew, with no gaps. `on_contact(old, new)` may throw, and then nothing has changed.
    void compact(function_ref<void(pair_index, pair_index)> on_contact);

    static auto calls() {
        using self = contacts_engine;
        return call_list<&self::plan, &self::commit, &self::refresh, &self::touches, &self::list_all, &self::list_of,
                         &self::reserve, &self::holds_far_too_much, &self::compact>{};
    }

private:
    friend struct snapshot_access;

    contact_store<S, N> store_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
