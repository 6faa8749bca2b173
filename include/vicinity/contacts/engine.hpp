// A contact tracker without the user's types.
#pragma once

#include <vicinity/contacts/storage/anchors.hpp>
#include <vicinity/contacts/storage/known_entities.hpp>
#include <vicinity/contacts/storage/pair_table.hpp>
#include <vicinity/contacts/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The user's rule, on two entities' indices. Empty if there is none.
using contact_rule = function_ref<bool(std::uint32_t first, std::uint32_t second)>;

/// An event without its values.
struct contact_change {
    std::uint64_t order;  // Leaves before enters, then by the first entity's index, then by the second's.
    pair_index pair;
    transition kind;
    cause why;
};

/// A watched pair, as one of its entities sees it: that one is `first`.
struct listed_pair {
    pair_index pair;
    entity_pair entities;
};

/// What one task's searches have found.
struct found_pairs {
    explicit found_pairs(memory* resource) noexcept : pairs(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return pairs.bytes(); }

    alignas(128) scratch<entity_pair> pairs;  // Apart from other tasks', so that no two threads write to one line.
};

/// The calls that have no body here are made through `run`.
template <scalar S, std::size_t N>
class contacts_engine {
public:
    static constexpr engine_kind kind = engine_kind::contacts;

    explicit contacts_engine(memory* resource) noexcept
        : known_(resource),
          pairs_(resource),
          anchors_(resource),
          changes_(resource),
          searchers_(resource),
          within_slack_(resource),
          listed_(resource),
          found_(resource),
          sorting_room_(resource) {}
    static void parts(auto list) {
        using self = contacts_engine;
        list(&self::known_, &self::pairs_, &self::anchors_, &self::changes_, &self::searchers_, &self::within_slack_,
             &self::listed_, &self::found_, &self::sorting_room_);
    }

    [[nodiscard]] const known_entities& known() const noexcept { return known_; }
    [[nodiscard]] VICINITY_INLINE const pair_table& pairs() const noexcept { return pairs_; }
    [[nodiscard]] const anchor_table<S, N>& anchors() const noexcept { return anchors_; }

    // Updating

    /// The half of an update that can fail: it lists the events in order, and changes no contact. Unless `commit`
    /// follows, the next plan lists them again.
    slice<const contact_change> plan(const tree_engine<S, N>& tree, const contact_options<S>& options,
                                     contact_rule rule, executor_ref execute);
    void commit() noexcept;

    /// The rule is to be asked again.
    void refresh(std::uint32_t entity);
    void refresh_all() noexcept { common_changes_ |= was_filtered; }

    /// The next plan takes every entity for a new one.
    void clear() noexcept { common_changes_ |= was_added; }

    // Contacts, as of the last commit

    [[nodiscard]] VICINITY_INLINE std::size_t contact_count() const noexcept {
        return (common_changes_ & was_added) != 0 ? 0 : contact_count_;
    }
    [[nodiscard]] bool touches(entity_handle a, entity_handle b) const noexcept;

    /// Lists the contacts of one entity by the other's index, or all of them in the order of events.
    bool list(std::optional<entity_handle> of, function_ref<bool(entity_handle, entity_handle)> sink) const;

    // Memory

    /// What `reserve` reckons with: pairs that are close to a contact are watched too.
    static constexpr std::size_t watched_per_contact = 3;
    static constexpr std::size_t most_to_reserve = count_limit_for(watched_per_contact * sizeof(watched_pair));
    void reserve(std::size_t entities, std::size_t contacts);

    /// Numbers the pairs anew, with no gaps. `on_contact(old, new)` may throw, and then nothing has changed.
    void compact(function_ref<void(pair_index, pair_index)> on_contact);

    static auto calls() {
        using self = contacts_engine;
        return call_list<&self::plan, &self::commit, &self::refresh, &self::touches, &self::list, &self::reserve,
                         &self::compact>{};
    }

private:
    friend struct snapshot_access;
    template <scalar, std::size_t>
    friend class contact_judge;
    template <scalar, std::size_t>
    friend class contact_update;

    void provide_for(std::size_t entities);

    known_entities known_;
    pair_table pairs_;
    anchor_table<S, N> anchors_;
    std::size_t contact_count_ = 0;

    // What the last plan went by.
    log_position planned_for_;
    layer_pair layers_;
    S radius_ = 0;
    S margin_ = 0;

    std::optional<log_position> seen_;  // The tree at the last commit.
    change_bits common_changes_ = 0;    // What has happened to all entities since the last commit.
    std::uint32_t update_number_ = 0;

    scratch<contact_change> changes_;
    scratch<std::uint32_t> searchers_;
    scratch<std::uint32_t> within_slack_;  // Those that moved, and need not search.
    scratch<listed_pair> listed_;
    scratch<found_pairs> found_;
    shared_scratch<scratch<contact_change>> sorting_room_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
