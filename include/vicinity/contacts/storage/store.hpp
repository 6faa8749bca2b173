// A contact tracker's storage: what it keeps of each tree that it follows, the pairs, and an update's scratch.
#pragma once

#include <vicinity/contacts/storage/anchors.hpp>
#include <vicinity/contacts/storage/known_entities.hpp>
#include <vicinity/contacts/storage/pair_table.hpp>
#include <vicinity/contacts/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An event without its values.
struct contact_change {
    std::uint64_t order;  // Leaves before enters, then by the first entity's index, then by the second's.
    pair_index pair;
    transition kind;
    cause why;
};

struct listed_pair {
    pair_index pair;
    entity_pair entities;
    bool is_contact;
};

/// What one task's searches have found.
template <scalar S>
struct found_pairs {
    explicit found_pairs(memory* resource) noexcept : pairs(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return pairs.bytes(); }

    alignas(128) scratch<entity_pair> pairs;  // Apart from other tasks', so that no two threads write to one line.
    S bearable_slack = 0;                     // Less than unlimited if a search gave up: the others have too much.
};

template <scalar S, std::size_t N>
struct followed_tree {
    explicit followed_tree(memory* resource) noexcept
        : known(resource), anchors(resource), searchers(resource), within_slack(resource) {}
    static void parts(auto list) {
        using self = followed_tree;
        list(&self::known, &self::anchors, &self::searchers, &self::within_slack);
    }

    known_entities known;
    anchor_table<S, N> anchors;
    log_position seen;         // The tree at the last commit. The default makes an update compare everything.
    log_position planned_for;  // And at the last plan.

    scratch<std::uint32_t> searchers;
    scratch<std::uint32_t> within_slack;  // Those that moved, and need not search.
};

template <scalar S, std::size_t N>
struct contact_store {
    explicit contact_store(memory* resource) noexcept
        : first(resource),
          second(resource),
          pairs(resource),
          changes(resource),
          listed(resource),
          found(resource),
          sorting_room(resource) {}
    static void parts(auto list) {
        using self = contact_store;
        list(&self::first, &self::second, &self::pairs, &self::changes, &self::listed, &self::found,
             &self::sorting_room);
    }

    /// That of a pair's second entity.
    [[nodiscard]] const followed_tree<S, N>& tree_of_second(const watched_pair& pair) const noexcept {
        return pair.spans_two_trees ? second : first;
    }

    followed_tree<S, N> first;
    followed_tree<S, N> second;  // With one tree, it knows no entity.
    pair_table pairs;
    std::size_t contact_count = 0;

    // What the last plan went by.
    contact_options<S> settings{.radius = 0};
    bool has_two_trees = false;

    change_bits common_changes = 0;  // What has happened to all entities since the last commit.
    std::uint32_t update_number = 0;
    std::size_t searches_lately = 0;  // Since the usual slack was last worked out.

    // These tell when to give memory back, and how much of it.
    std::size_t most_pairs_lately = 0;
    std::size_t reserved_entities = 0;
    std::size_t reserved_contacts = 0;

    scratch<contact_change> changes;
    scratch<listed_pair> listed;
    scratch<found_pairs<S>> found;
    shared_scratch<scratch<contact_change>> sorting_room;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
