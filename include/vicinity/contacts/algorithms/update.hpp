// One update of a contact tracker: which pairs it looks at. There are three ways, which give the same events.
//
//   Few entities changed:    each tests the pairs that it has, and searches only if it has left its slack (follow.hpp).
//   One side is far smaller: each entity of that side searches, and the other side is never read.
//   Otherwise:               the tree's pair pass.
//
// In the last two, each find marks its pair, and the contacts with no mark have ended.
#pragma once

#include <vicinity/contacts/algorithms/follow.hpp>
#include <vicinity/contacts/algorithms/memory.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class contact_update {
    using tree_type = tree_engine<S, N>;
    using end = contact_end<S, N>;

public:
    contact_update(contact_store<S, N>& store, const tree_type& of_firsts, const tree_type& of_seconds,
                   contact_rule rule, executor_ref execute) noexcept
        : store_(store), pairs_(store.pairs), execute_(execute), judge_(store, of_firsts, of_seconds, rule) {}

    /// Each position is its tree as the last update saw it, or the default if everything must be compared.
    void run_since(const log_position& first_seen, const log_position& second_seen) {
        const auto seen = [&](const end& of) -> const log_position& {
            return &of.own == &store_.first ? first_seen : second_seen;
        };
        judge_.for_each_tree([&](const end& each) { read_edited(each, seen(each)); });
        if (!store_.has_two_trees && store_.common_changes != 0) store_.second.known.forget_all();
        review_edited();

        const side_members& firsts = judge_.first.own.known.firsts();
        const side_members& seconds = judge_.second.own.known.seconds();
        const std::size_t fewer = lesser(firsts.size(), seconds.size());
        const std::size_t most_changes = changes_per_search * (fewer + store_.contact_count / contacts_per_search);
        bool have_few_changed = true;
        judge_.for_each_tree([&](const end& each) {
            have_few_changed = have_few_changed && note_moves(each, seen(each), most_changes);
        });
        if (have_few_changed) {
            if (store_.first.known.changed.empty() && store_.second.known.changed.empty()) return;
            return contact_follower<S, N>(store_, judge_, execute_).run();
        }

        store_.first.anchors.drop_all();
        store_.second.anchors.drop_all();
        if (pass_entities_per_search * fewer >= firsts.size() + seconds.size()) {
            pass_over_all();
        } else if (firsts.size() == fewer) {
            search_from(judge_.first, firsts, judge_.second.tree);
        } else {
            search_from(judge_.second, seconds, judge_.first.tree);
        }
        end_those_not_found();
    }

private:
    // What costs about as much as one search of the tree.
    static constexpr std::size_t changes_per_search = 2;
    static constexpr std::size_t contacts_per_search = 8;
    static constexpr std::size_t pass_entities_per_search = 4;

    void read_edited(const end& of, const log_position& seen) {
        const layer_pair& layers = store_.settings.layers;
        const bool is_second = &of.own == &store_.second;
        const known_entities::sides sides{
            is_second ? std::nullopt : std::optional(layers.first),
            is_second || !store_.has_two_trees ? std::optional(layers.second) : std::nullopt};
        const auto read = [&](std::uint32_t entity) { of.own.known.read(of.tree, sides, entity); };
        if (of.tree.log().for_each_edited_since(seen, read)) return;
        for (std::uint32_t entity = 0; entity != of.own.known.extent(); ++entity) read(entity);
    }

    void review_edited() {
        const auto review = [&](pair_index pair) { judge_.review(pair); };
        if (store_.common_changes != 0) return pairs_.for_each(review);
        judge_.for_each_tree([&](const end& each) {
            for (const std::uint32_t entity : each.own.known.changed.items()) {
                if (each.own.known.changed[entity] == was_moved) continue;  // A note that a failed update has left.
                each.own.anchors.drop(entity);
                pairs_.for_each_of(entity, &each.own == &store_.second, review);
            }
        });
    }

    /// False if the log cannot tell which have moved, or if they are more than `most`.
    static bool note_moves(const end& of, const log_position& seen, std::size_t most) {
        known_entities& known = of.own.known;
        const auto note = [&](std::uint32_t entity) {
            if (known.changed.size() <= most && known.is_member(entity)) known.changed.note(entity, was_moved);
        };
        return of.tree.log().for_each_since(seen, note) && known.changed.size() <= most;
    }

    void search_from(const end& from, const side_members& side, const tree_type& searched) {
        scratch<std::uint32_t>& searchers = from.own.searchers;
        searchers.clear();
        side.members().for_each([&](std::uint32_t entity) { searchers.push_back(entity); });
        const auto search = [&](std::uint32_t searcher, found_pairs<S>& out) {
            const std::size_t before = out.pairs.size();
            partner_search<S, N>(store_, from, searcher, out)
                .search_tree(searched, from.tree.body_of(searcher), judge_.leave_distance);
            if (!judge_.has_shapes()) return;
            const entity_pair* const kept = std::remove_if(
                out.pairs.begin() + before, out.pairs.end(),
                [&](entity_pair both) { return !judge_.are_shapes_within(both, judge_.leave_distance); });
            out.pairs.truncate(static_cast<std::size_t>(kept - out.pairs.begin()));
        };
        for (const found_pairs<S>& task : search_in_tasks(store_, searchers, execute_, search)) judge_found(task.pairs);
    }

    void pass_over_all() {
        run<&tree_type::pairs>(judge_.first.tree, judge_.second.tree,
                               pair_request<S>{store_.settings.layers, judge_.leave_distance}, execute_,
                               [&](slice<const entity_pair> found) { return judge_found(found); });
    }

    /// These are within the distance at which contacts end.
    VICINITY_NOINLINE bool judge_found(slice<const entity_pair> found) {
        const bool has_margin = judge_.leave_distance != judge_.enter_distance;
        for (const entity_pair& both : found) {
            pair_index pair = judge_.find(both);
            if (pair == none || pairs_[pair].state != pair_state::in_contact) {
                if (has_margin && !judge_.can_begin(both)) continue;
                if (pair == none) pair = judge_.watch(both);
            }
            if (pair != none) judge_.judge_in_range(pair);
        }
        return true;
    }

    void end_those_not_found() {
        if (judge_.judged_count() == pairs_.size()) return;
        pairs_.for_each([&](pair_index pair) {
            if (!judge_.is_judged(pairs_[pair])) judge_.judge_out_of_range(pair, false);
        });
    }

    contact_store<S, N>& store_;
    pair_table& pairs_;
    executor_ref execute_;
    contact_judge<S, N> judge_;
};

template <scalar S, std::size_t N>
slice<const contact_change> contacts_engine<S, N>::plan(const tree& of_firsts, const tree& of_seconds,
                                                        const contact_options<S>& options, contact_rule rule,
                                                        executor_ref execute) {
    const bool has_two_trees = &of_firsts != &of_seconds;
    provide_for(store_, store_.first, of_firsts.entities().slot_count());
    if (has_two_trees) provide_for(store_, store_.second, of_seconds.entities().slot_count());
    store_.changes.clear();
    if (++store_.update_number == 0) {
        store_.pairs.for_each([&](pair_index pair) { store_.pairs[pair].judged_in = 0; });
        store_.update_number = 1;
    }
    const contact_options<S> last = std::exchange(store_.settings, {options.layers, options.radius, options.margin});
    if (std::exchange(store_.has_two_trees, has_two_trees) != has_two_trees ||
        options.layers.first != last.layers.first || options.layers.second != last.layers.second) {
        store_.common_changes |= was_filtered;
    }
    if (options.radius != last.radius || options.margin != last.margin) store_.common_changes |= was_edited;
    if (store_.common_changes != 0) store_.first.seen = store_.second.seen = {};

    // If this plan is never committed, the next one finds no positions here, and compares everything.
    contact_update<S, N>(store_, of_firsts, of_seconds, rule, execute)
        .run_since(std::exchange(store_.first.seen, {}), std::exchange(store_.second.seen, {}));
    sort_by_order(store_.changes.begin(), store_.changes.end());
    store_.first.planned_for = of_firsts.log().now();
    store_.second.planned_for = of_seconds.log().now();
    return store_.changes;
}

template <scalar S, std::size_t N>
void contacts_engine<S, N>::commit() noexcept {
    for (const contact_change& change : store_.changes) {
        watched_pair& pair = store_.pairs[change.pair];
        VICINITY_ASSERT((pair.next == pair_state::in_contact) == (change.kind == transition::enter));
        change.kind == transition::enter ? ++store_.contact_count : --store_.contact_count;
        pair.state = pair.next;
        if (pair.state == pair_state::obsolete) store_.pairs.remove(change.pair);
    }
    for (followed_tree<S, N>* const each : {&store_.first, &store_.second}) {
        each->known.changed.clear();
        each->seen = each->planned_for;
    }
    store_.common_changes = 0;
}

/// It keeps no pointer to a tree, so of two it tells the entity's own by the entity's birth. One that it does not know
/// yet will be put to the rule anyway.
template <scalar S, std::size_t N>
void contacts_engine<S, N>::refresh(const tree& in, std::uint32_t entity) {
    if (!store_.has_two_trees) {
        provide_for(store_, store_.first, entity + std::size_t{1});
        return store_.first.known.changed.note(entity, was_filtered);
    }
    for (known_entities* const known : {&store_.first.known, &store_.second.known}) {
        if (known->knows(in, entity)) known->changed.note(entity, was_filtered);
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
