// Making room in a contact tracker, and giving it back.
#pragma once

#include <vicinity/contacts/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Room for the entities of one of its trees whose indices are below `count`.
template <scalar S, std::size_t N>
void provide_for(contact_store<S, N>& store, followed_tree<S, N>& own, std::size_t count) {
    if (count <= own.known.extent()) return;
    store.pairs.provide_for(count, &own == &store.second);
    own.known.provide_for(count);
}

template <scalar S, std::size_t N>
void contacts_engine<S, N>::reserve(std::size_t entities, std::size_t contacts) {
    provide_for(store_, store_.first, entities);
    store_.first.anchors.provide_for(entities);
    store_.first.searchers.reserve(entities);
    store_.first.within_slack.reserve(entities);
    const std::size_t watched = watched_per_contact * contacts;
    if (watched > store_.pairs.size()) store_.pairs.reserve_more(watched - store_.pairs.size());
    store_.changes.reserve(2 * contacts);
    store_.listed.reserve(2 * watched);
    provide_workspaces(store_.found, 1);
    store_.found[0].pairs.reserve(2 * watched);
    store_.reserved_entities = greater(store_.reserved_entities, entities);
    store_.reserved_contacts = greater(store_.reserved_contacts, contacts);
}

/// After a pile-up the memory would stay, and a scan of all pairs would still pass over the room that it took.
template <scalar S, std::size_t N>
bool contacts_engine<S, N>::holds_far_too_much() noexcept {
    constexpr std::uint32_t updates_between_checks = 64;
    constexpr std::size_t most_bytes_each = 512;  // A pair takes about 100, with its share of the scratch.
    constexpr std::size_t not_worth_freeing = std::size_t{1} << 20U;
    store_.most_pairs_lately = greater(store_.most_pairs_lately, store_.pairs.size() + store_.changes.size());
    if (store_.update_number % updates_between_checks != 0) return false;
    const std::size_t pairs =
        std::exchange(store_.most_pairs_lately, 0) + watched_per_contact * store_.reserved_contacts;
    const std::size_t entities = std::size_t{store_.first.known.extent()} + store_.second.known.extent();
    const std::size_t bytes =
        allocated_bytes(store_.pairs) + store_.changes.bytes() + store_.listed.bytes() + store_.found.bytes();
    return bytes > not_worth_freeing && bytes / most_bytes_each > pairs + entities / 8;
}

/// Only contacts are kept, and the pairs that the rule refused. Without anchors, no others are needed.
template <scalar S, std::size_t N>
void contacts_engine<S, N>::compact(function_ref<void(pair_index, pair_index)> on_contact) {
    memory* const resource = store_.changes.resource();
    pair_table kept(resource);
    kept.provide_for(store_.first.known.extent(), false);
    kept.provide_for(store_.second.known.extent(), true);
    store_.pairs.for_each([&](pair_index pair) {
        if (store_.pairs[pair].state == pair_state::apart) return;
        const pair_index copy = kept.add(store_.pairs[pair]);
        if (kept[copy].state == pair_state::in_contact) on_contact(pair, copy);
    });
    store_.pairs = std::move(kept);
    store_.first.anchors = anchor_table<S, N>(resource);
    store_.second.anchors = anchor_table<S, N>(resource);
    store_.reserved_entities = store_.reserved_contacts = 0;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
