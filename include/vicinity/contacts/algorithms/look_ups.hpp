// Which entities are in contact, as of the last update.
#pragma once

#include <vicinity/contacts/algorithms/judge.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
bool contacts_engine<S, N>::touches(entity_handle a, entity_handle b) const noexcept {
    const auto is_their_contact = [&](const watched_pair& pair) {
        const auto [first, second] = pair.entities;
        return pair.state == pair_state::in_contact &&
               ((first == a && second == b) || (first == b && second == a && !pair.spans_two_trees));
    };
    return contact_count() != 0 && store_.pairs.find(a.index(), b.index(), is_their_contact) != none;
}

/// Contacts, to be given in an order. An entity's few fit on the stack, so a visitor may ask again, and so may other
/// threads, at no cost.
template <scalar S, std::size_t N>
class sorted_contacts {
public:
    explicit sorted_contacts(const contact_store<S, N>& store) noexcept : store_(store) {}

    /// It leaves out a pair that is no contact.
    void add(pair_index pair, std::uint64_t order) {
        if (store_.pairs[pair].state != pair_state::in_contact) return;
        if (count_ == most_on_stack) {
            scratch<contact_change>& spill = *loan_.emplace(store_.sorting_room, store_.changes.resource()).take(1);
            spill.resize(store_.contact_count);
            listed_ = static_cast<contact_change*>(std::memcpy(spill.data(), on_stack_, sizeof on_stack_));
        }
        listed_[count_++] = {order, pair, transition::enter, cause::moved};
    }

    bool give_to(contact_sink sink) {
        sort_by_order(listed_, listed_ + count_);
        return std::all_of(listed_, listed_ + count_, [&](const contact_change& each) {
            return sink(store_.pairs[each.pair].entities[0], store_.pairs[each.pair].entities[1]);
        });
    }

private:
    static constexpr std::size_t most_on_stack = 128;

    const contact_store<S, N>& store_;
    contact_change on_stack_[most_on_stack];
    contact_change* listed_ = on_stack_;
    std::size_t count_ = 0;
    std::optional<typename shared_scratch<scratch<contact_change>>::loan> loan_;
};

template <scalar S, std::size_t N>
bool contacts_engine<S, N>::list_all(contact_sink sink) const {
    if (contact_count() == 0) return true;
    sorted_contacts<S, N> contacts(store_);
    store_.pairs.for_each([&](pair_index pair) { contacts.add(pair, order_of(store_.pairs[pair])); });
    return contacts.give_to(sink);
}

template <scalar S, std::size_t N>
bool contacts_engine<S, N>::list_of(entity_handle entity, bool as_second,
                                    function_ref<bool(entity_handle)> sink) const {
    if (contact_count() == 0) return true;
    sorted_contacts<S, N> contacts(store_);
    for (const bool in_second_tree : {false, true}) {
        if (in_second_tree && !as_second) break;
        store_.pairs.for_each_of(entity.index(), in_second_tree, [&](pair_index index) {
            const watched_pair& pair = store_.pairs[index];
            const auto [first, second] = pair.entities;
            if (first == entity && !as_second) contacts.add(index, second.index());
            if (second == entity && pair.spans_two_trees == in_second_tree) contacts.add(index, first.index());
        });
    }
    return contacts.give_to([&](entity_handle first, entity_handle second) {
        return sink(first == entity && !as_second ? second : first);
    });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
