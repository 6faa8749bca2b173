// Which entities are in contact, as of the last update.
#pragma once

#include <vicinity/contacts/algorithms/judge.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
bool contacts_engine<S, N>::touches(entity_handle a, entity_handle b) const noexcept {
    const auto is_their_contact = [&](const watched_pair& pair) {
        const auto [first, second] = pair.entities;
        return pair.state == pair_state::in_contact && (first == a ? second == b : first == b && second == a);
    };
    return contact_count() != 0 && pairs_.find(a.index(), b.index(), is_their_contact) != none;
}

template <scalar S, std::size_t N>
bool contacts_engine<S, N>::list(std::optional<entity_handle> of,
                                 function_ref<bool(entity_handle, entity_handle)> sink) const {
    if (contact_count() == 0) return true;
    // An entity's few contacts fit on the stack, so a visitor may ask again, and so may other threads, at no cost.
    constexpr std::size_t most_on_stack = 128;
    contact_change on_stack[most_on_stack];
    contact_change* listed = on_stack;
    std::size_t count = 0;
    std::optional<typename decltype(sorting_room_)::loan> loan;
    const auto add = [&](pair_index pair, std::uint64_t order) {
        if (pairs_[pair].state != pair_state::in_contact) return;
        if (count == most_on_stack) {
            scratch<contact_change>& spill = *loan.emplace(sorting_room_, changes_.resource()).take(1);
            spill.resize(contact_count_);
            listed = static_cast<contact_change*>(std::memcpy(spill.data(), on_stack, sizeof on_stack));
        }
        listed[count++] = {order, pair, transition::enter, cause::moved};
    };
    if (of) {
        pairs_.for_each_of(of->index(), [&](pair_index pair, std::uint32_t other) {
            if (pairs_[pair].entities[0] == *of || pairs_[pair].entities[1] == *of) add(pair, other);
        });
    } else {
        pairs_.for_each([&](pair_index pair) { add(pair, order_of(pairs_[pair])); });
    }
    sort_by_order(listed, listed + count);
    for (const contact_change& each : slice(listed, count)) {
        if (!sink(pairs_[each.pair].entities[0], pairs_[each.pair].entities[1])) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
