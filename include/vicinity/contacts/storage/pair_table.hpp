// The pairs that a contact tracker watches: those in contact, and some that are close to it. A pair is found by its two
// entities through a hash table, and each entity has a list of its pairs.
#pragma once

#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/hash_table.hpp>
#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/slots.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum pair_index : std::uint32_t {};

enum class pair_state : std::uint8_t {
    apart,
    refused,  // Within the radius, but the rule said no.
    in_contact,
    obsolete,  // Only as `next`: the pair goes when its leave has been reported.
};

struct watched_pair {
    entity_handle entities[2];        // The first, and the second.
    list_link<> links[2] = {{}, {}};  // In each one's list.
    std::uint64_t asked_about = 0;    // A digest of the two bodies for which the rule last answered.
    std::uint32_t judged_in = 0;      // The last update that worked out `next`.
    pair_state state = pair_state::apart;
    pair_state next = pair_state::apart;
    bool is_allowed = false;  // The rule's last answer.
    bool spans_two_trees = false;
};

class pair_table {
public:
    explicit pair_table(memory* resource) noexcept
        : pairs_(resource),
          in_use_(resource),
          heads_(resource),
          heads_in_second_tree_(resource),
          by_entities_(resource) {}
    static void parts(auto list) {
        using self = pair_table;
        list(&self::pairs_, &self::in_use_, &self::heads_, &self::heads_in_second_tree_, &self::by_entities_);
    }

    [[nodiscard]] watched_pair& operator[](pair_index pair) noexcept { return pairs_[pair]; }
    [[nodiscard]] const watched_pair& operator[](pair_index pair) const noexcept { return pairs_[pair]; }
    [[nodiscard]] std::size_t size() const noexcept { return pairs_.size(); }
    [[nodiscard]] bool contains(pair_index pair) const noexcept { return in_use_.contains(pair); }

    /// Gives a list to each entity whose index is below `count`.
    void provide_for(std::size_t count, bool in_second_tree) {
        (in_second_tree ? heads_in_second_tree_ : heads_).extend(count, none);
    }

    /// After this, adding `count` pairs cannot fail.
    void reserve_more(std::size_t count) {
        insist(size() + count < none / 2, "A structure has run out of 32-bit indices.");
        pairs_.reserve_more(count);
        in_use_.provide_for(size() + count);
        by_entities_.reserve(size() + count, hash_of_entry);
    }

    /// A pair of these two indices, in either order, that `accepts(pair)`, or else `none`. There may be several:
    /// between two trees the order matters, and during an update an obsolete pair may have a successor.
    template <class Accepts>
    [[nodiscard]] pair_index find(std::uint32_t a, std::uint32_t b, const Accepts& accepts) const noexcept {
        if (by_entities_.empty()) return pair_index{none};
        const entry wanted{hash_of(a, b)};
        const auto matches = [&](const entry& each) {
            if (each.hash != wanted.hash) return false;
            const watched_pair& pair = pairs_[each.pair];
            return key_of(pair.entities[0].index(), pair.entities[1].index()) == key_of(a, b) && accepts(pair);
        };
        return by_entities_.find(hash_of_entry(wanted), matches).pair;
    }

    pair_index add(const watched_pair& pair) {
        reserve_more(1);
        const pair_index added = pairs_.add(pair);
        in_use_.insert(added);
        for (const std::uint32_t end : {0U, 1U}) {
            link_first(head_of(pair, end), 2 * added + end, link_of_end{pairs_});
        }
        by_entities_.insert(hash_of_entry(entry_for(added)), entry_for(added));
        return added;
    }

    void remove(pair_index pair) noexcept {
        const auto is_it = [&](const entry& each) { return each.pair == pair; };
        by_entities_.erase(by_entities_.find(hash_of_entry(entry_for(pair)), is_it), hash_of_entry);
        for (const std::uint32_t end : {0U, 1U}) {
            unlink_from(head_of(pairs_[pair], end), 2 * pair + end, link_of_end{pairs_});
        }
        in_use_.erase(pair);
        pairs_.remove(pair);
    }

    // The order of these two depends on the table's history, so no result may depend on it. `visit` may remove the pair
    // that it is given.

    /// Calls `visit(pair)` for each.
    template <class Visit>
    void for_each(const Visit& visit) const {
        in_use_.for_each([&](std::uint32_t pair) { visit(pair_index{pair}); });
    }

    /// The same for each that has this index, in the first tree or in the second.
    template <class Visit>
    void for_each_of(std::uint32_t entity, bool in_second_tree, const Visit& visit) const {
        const buffer<std::uint32_t>& heads = in_second_tree ? heads_in_second_tree_ : heads_;
        for (std::uint32_t end = entity < heads.size() ? heads[entity] : none; end != none;) {
            const pair_index pair{end / 2};
            end = pairs_[pair].links[end % 2].next;
            visit(pair);
        }
    }

private:
    using pool = record_pool<watched_pair, pair_index>;

    /// The members of a list are *ends*: twice a pair's index, plus one for its second entity.
    struct link_of_end {
        pool& pairs;
        list_link<>& operator()(std::uint32_t end) const noexcept { return pairs[pair_index{end / 2}].links[end % 2]; }
    };

    /// It keeps the hash, so that passing over an entry does not read its pair.
    struct entry {
        std::uint32_t hash = 0;
        pair_index pair{none};

        [[nodiscard]] bool is_vacant() const noexcept { return pair == none; }
    };

    static constexpr auto hash_of_entry = [](const entry& each) { return std::uint64_t{each.hash} << 32U; };

    static std::uint64_t key_of(std::uint32_t a, std::uint32_t b) noexcept {
        return std::uint64_t{lesser(a, b)} << 32U | greater(a, b);
    }
    static std::uint32_t hash_of(std::uint32_t a, std::uint32_t b) noexcept {
        return static_cast<std::uint32_t>(scrambled(key_of(a, b)));
    }
    [[nodiscard]] entry entry_for(pair_index pair) const noexcept {
        return {hash_of(pairs_[pair].entities[0].index(), pairs_[pair].entities[1].index()), pair};
    }

    std::uint32_t& head_of(const watched_pair& pair, std::uint32_t end) noexcept {
        return (end == 1 && pair.spans_two_trees ? heads_in_second_tree_ : heads_)[pair.entities[end].index()];
    }

    pool pairs_;
    bit_set<> in_use_;
    buffer<std::uint32_t> heads_;
    buffer<std::uint32_t> heads_in_second_tree_;
    hash_table<entry> by_entities_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
