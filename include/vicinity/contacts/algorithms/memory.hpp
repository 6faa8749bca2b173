// Making room in a contact tracker, and giving it back.
#pragma once

#include <vicinity/contacts/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
void contacts_engine<S, N>::provide_for(std::size_t entities) {
    if (entities <= known_.extent()) return;
    pairs_.provide_for(entities);
    known_.provide_for(entities);
}

template <scalar S, std::size_t N>
void contacts_engine<S, N>::reserve(std::size_t entities, std::size_t contacts) {
    provide_for(entities);
    anchors_.provide_for(entities);
    searchers_.reserve(entities);
    within_slack_.reserve(entities);
    const std::size_t watched = watched_per_contact * contacts;
    if (watched > pairs_.size()) pairs_.reserve_more(watched - pairs_.size());
    changes_.reserve(2 * contacts);
    listed_.reserve(2 * watched);
    provide_workspaces(found_, 1);
    found_[0].pairs.reserve(2 * watched);
}

/// Only contacts are kept, and the pairs that the rule refused. Without anchors, no others are needed.
template <scalar S, std::size_t N>
void contacts_engine<S, N>::compact(function_ref<void(pair_index, pair_index)> on_contact) {
    pair_table kept(changes_.resource());
    kept.provide_for(known_.extent());
    pairs_.for_each([&](pair_index pair) {
        if (pairs_[pair].state == pair_state::apart) return;
        const pair_index copy = kept.add(pairs_[pair]);
        if (kept[copy].state == pair_state::in_contact) on_contact(pair, copy);
    });
    pairs_ = std::move(kept);
    anchors_ = anchor_table<S, N>(changes_.resource());
}

}  // namespace vicinity::detail::inline VICINITY_ISA
