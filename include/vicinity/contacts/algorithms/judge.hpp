// Decides what becomes of each pair that an update looks at, and why.
#pragma once

#include <vicinity/contacts/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A contact's place among those of its kind.
inline std::uint64_t order_of(const watched_pair& pair) noexcept {
    return std::uint64_t{pair.entities[0].index()} << 32U | pair.entities[1].index();
}

VICINITY_NOINLINE inline void sort_by_order(contact_change* first, contact_change* last) noexcept {
    std::sort(first, last, [](const contact_change& a, const contact_change& b) { return a.order < b.order; });
}

/// Where the entities at one end of the pairs are. With one tree, both ends are alike.
template <scalar S, std::size_t N>
struct contact_end {
    const tree_engine<S, N>& tree;
    followed_tree<S, N>& own;
};

/// A pair that begins or ends a contact keeps its `state` until the commit, and has the new one in `next`. The others
/// change at once, since nobody can see that.
///
/// Between two trees, an `entity_pair` has that of the first tree first. Within one it may be in either order.
template <scalar S, std::size_t N>
class contact_judge {
public:
    contact_judge(contact_store<S, N>& store, const tree_engine<S, N>& of_firsts, const tree_engine<S, N>& of_seconds,
                  contact_rule rule) noexcept
        : first{of_firsts, store.first},
          second{of_seconds, store.has_two_trees ? store.second : store.first},
          enter_distance(lesser(store.settings.radius, farthest<S>)),
          leave_distance(enter_distance + lesser(store.settings.margin, farthest<S>)),
          store_(store),
          pairs_(store.pairs),
          rule_(rule) {}

    const contact_end<S, N> first;
    const contact_end<S, N> second;
    const S enter_distance;
    const S leave_distance;

    /// Calls `visit(end)` once for each tree.
    template <class Visit>
    void for_each_tree(const Visit& visit) const {
        for (const contact_end<S, N>* each = &first;; each = &second) {
            visit(*each);
            if (&each->own == &second.own) return;
        }
    }

    [[nodiscard]] bool is_judged(const watched_pair& pair) const noexcept {
        return pair.judged_in == store_.update_number;
    }

    /// How many of the table's pairs have been judged in this update.
    [[nodiscard]] std::size_t judged_count() const noexcept { return judged_count_; }

    /// The pair of these two that is not obsolete, or `none`.
    [[nodiscard]] pair_index find(const entity_pair& both) const noexcept {
        return pairs_.find(both.first, both.second, [&](const watched_pair& each) {
            return (each.next != pair_state::obsolete || !is_judged(each)) &&
                   (!each.spans_two_trees || each.entities[0].index() == both.first);
        });
    }

    /// Starts to watch two entities. Returns `none` if they are not one of each side.
    pair_index watch(entity_pair both) {
        if (!store_.has_two_trees && !are_in_order(both.first, both.second)) std::swap(both.first, both.second);
        if (!are_in_order(both.first, both.second)) return pair_index{none};
        return pairs_.add({.entities = {first.own.known.handle_of(both.first), second.own.known.handle_of(both.second)},
                           .spans_two_trees = store_.has_two_trees});
    }

    [[nodiscard]] bool has_shapes() const noexcept { return first.tree.has_shapes() || second.tree.has_shapes(); }

    /// For two whose bodies are within `distance`. The body of a capsule, an oriented box or a triangle is its bounds.
    [[nodiscard]] bool are_shapes_within(const entity_pair& both, S distance) const {
        return (!first.tree.has_shape(both.first) && !second.tree.has_shape(both.second)) ||
               run<&tree_engine<S, N>::are_within>(first.tree, both.first, second.tree, both.second, distance);
    }

    [[nodiscard]] bool can_begin(const entity_pair& both) const {
        return are_within(first.tree.body_of(both.first), second.tree.body_of(both.second), enter_distance) &&
               are_shapes_within(both, enter_distance);
    }

    /// For a pair of which more has changed than a position. It is kept only if it is a contact that may go on.
    void review(pair_index index) {
        const watched_pair& pair = pairs_[index];
        if (pair.state != pair_state::in_contact) return pairs_.remove(index);
        if (is_judged(pair)) return;
        const auto [a, b] = pair.entities;
        const known_entities& of_a = first.own.known;
        const known_entities& of_b = store_.tree_of_second(pair).known;
        if ((store_.common_changes & was_added) != 0 || !of_a.still_has(a) || !of_b.still_has(b)) {
            end(index, pair_state::obsolete, cause::removed);
        } else if (of_a.space_of(a.index()) != of_b.space_of(b.index())) {
            end(index, pair_state::obsolete, cause::transferred);
        } else if (pair.spans_two_trees != store_.has_two_trees || !are_in_order(a.index(), b.index())) {
            end(index, pair_state::obsolete, cause::filtered);
        }
    }

    /// For a pair that is near enough to begin a contact, or to keep the one that it has.
    void judge_in_range(pair_index index) {
        watched_pair& pair = pairs_[index];
        if (is_judged(pair)) return;
        if (pair.state == pair_state::in_contact && !rule_) return decide(pair, pair.state);
        begin_or_ask(index);
    }

    /// For a pair that is not. Unless it is `still_watched`, it goes.
    void judge_out_of_range(pair_index index, bool still_watched) {
        watched_pair& pair = pairs_[index];
        if (is_judged(pair)) return;
        if (pair.state == pair_state::in_contact) {
            const change_bits changes = changes_of(pair) & (was_transferred | was_edited);
            end(index, still_watched ? pair_state::apart : pair_state::obsolete, cause_of(changes));
        } else if (still_watched) {
            pair.state = pair_state::apart;
        } else {
            pairs_.remove(index);
        }
    }

    [[nodiscard]] bool has_rule() const noexcept { return static_cast<bool>(rule_); }

private:
    [[nodiscard]] bool are_on_sides(std::uint32_t a, std::uint32_t b) const noexcept {
        return first.own.known.is_first(a) && second.own.known.is_second(b);
    }

    /// If the two could be either way around, the lower index is first.
    [[nodiscard]] bool are_in_order(std::uint32_t a, std::uint32_t b) const noexcept {
        return are_on_sides(a, b) && (store_.has_two_trees || a < b || !are_on_sides(b, a));
    }

    [[nodiscard]] change_bits changes_of(const watched_pair& pair) const noexcept {
        VICINITY_ASSERT(pair.spans_two_trees == store_.has_two_trees);
        return store_.common_changes | first.own.known.changed[pair.entities[0].index()] |
               second.own.known.changed[pair.entities[1].index()];
    }

    static cause cause_of(change_bits changes) noexcept {
        if ((changes & was_added) != 0) return cause::added;
        if ((changes & was_transferred) != 0) return cause::transferred;
        if ((changes & was_filtered) != 0) return cause::filtered;
        return (changes & was_edited) != 0 ? cause::edited : cause::moved;
    }

    VICINITY_NOINLINE void begin_or_ask(pair_index index) {
        watched_pair& pair = pairs_[index];
        const bool is_allowed = !rule_ || ask_rule(pair);
        if (is_allowed == (pair.state == pair_state::in_contact)) {
            pair.state = is_allowed ? pair_state::in_contact : pair_state::refused;
            decide(pair, pair.state);
        } else if (is_allowed) {
            const change_bits answer = pair.state == pair_state::refused ? was_filtered : change_bits{0};
            store_.changes.append(order_of(pair) | std::uint64_t{1} << 63U, index, transition::enter,
                                  cause_of(changes_of(pair) | answer));
            decide(pair, pair_state::in_contact);
        } else {
            const bool is_near = can_begin({pair.entities[0].index(), pair.entities[1].index()});
            end(index, is_near ? pair_state::refused : pair_state::apart, cause::filtered);
        }
    }

    /// An update may look at a pair for which nothing has changed. The last answer stands then, so that no event
    /// depends on which pairs it looked at, even if the rule would now answer otherwise.
    bool ask_rule(watched_pair& pair) {
        const std::uint32_t a = pair.entities[0].index();
        const std::uint32_t b = pair.entities[1].index();
        const std::uint64_t bodies = digest_of(second.tree, b, digest_of(first.tree, a, 1));
        if (bodies != pair.asked_about || pair.state == pair_state::apart || (changes_of(pair) & ~was_moved) != 0) {
            pair.is_allowed = rule_(a, b);
            pair.asked_about = bodies;
        }
        return pair.is_allowed;
    }

    static std::uint64_t digest_of(const tree_engine<S, N>& tree, std::uint32_t entity, std::uint64_t digest) noexcept {
        const auto mix = [&](S number) { digest = scrambled(digest + std::bit_cast<bits_of<S>>(number)); };
        if (tree.has_shape(entity)) {
            const primitive<S, N> shape = tree.primitive_of(entity);
            digest += static_cast<std::uint64_t>(shape.kind);
            for (const vec<S, N>& part : shape.parts) std::for_each_n(part.at, N, mix);
            mix(shape.radius);
            return digest;
        }
        const body<S, N> shape = tree.body_of(entity);
        for (const S each : shape.core.lower.at) mix(each);
        for (const S each : shape.core.upper.at) mix(each);
        mix(shape.radius);
        return digest;
    }

    void end(pair_index index, pair_state next, cause why) {
        store_.changes.append(order_of(pairs_[index]), index, transition::leave, why);
        decide(pairs_[index], next);
    }

    void decide(watched_pair& pair, pair_state next) noexcept {
        pair.next = next;
        pair.judged_in = store_.update_number;
        ++judged_count_;
    }

    contact_store<S, N>& store_;
    pair_table& pairs_;
    contact_rule rule_;
    std::size_t judged_count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
