// An update in which few entities have changed. Even then, a search of the tree for each would be most of the cost.
//
// So a slow body gets *slack*, as in a Verlet list or a fat bounding box. Its *anchor* is about where it last searched,
// and it may move by its slack from there on each axis. The tracker watches every pair that could come into contact
// while both stay within their slack. Until a body leaves its own, testing its watched pairs is therefore enough.
// A capsule, an oriented box or a triangle goes by its bounds in all this, so it may turn as it likes within them.
//
// When it does, it must find each body whose fat bounds meet its new ones. The tree knows only where that body is now,
// which may be at one edge of its slack, and so up to twice the slack from the opposite edge. So the search is widened
// by twice the most slack that any body has. Among bodies of like size that costs little. But the slack of a giant
// would make a dwarf's search take in a whole crowd. Such a search gives up, and sets a limit. The anchors that have
// more slack than that go in an index of their own, by their fat bounds, and the searches are made again, of both.
#pragma once

#include <vicinity/contacts/algorithms/searches.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class contact_follower {
    using end = contact_end<S, N>;

public:
    contact_follower(contact_store<S, N>& store, contact_judge<S, N>& judge, executor_ref execute) noexcept
        : store_(store),
          pairs_(store.pairs),
          judge_(judge),
          first_(judge.first),
          second_(judge.second),
          execute_(execute) {}

    void run() {
        judge_.for_each_tree([&](const end& each) { move_anchors(each); });
        judge_.for_each_tree([&](const end& each) { watch_around_searchers(each); });
        test_pairs_of(&followed_tree<S, N>::searchers, true);
        const std::size_t within_slack = store_.first.within_slack.size() + store_.second.within_slack.size();
        const bool is_scan_quicker = pairs_.size() <= scanned_pairs_per_list * within_slack;
        is_scan_quicker ? test_all_pairs() : test_pairs_of(&followed_tree<S, N>::within_slack, false);
        forget_old_slack();
    }

private:
    /// A scan of all pairs is quicker than a walk of each entity's list, if there are no more than this to an entity.
    static constexpr std::size_t scanned_pairs_per_list = 3;
    /// A search that the others' slack has made several times as wide gives up beyond so many hits.
    static constexpr std::size_t most_hits_by_others_slack = 32;
    static constexpr std::size_t look_ahead = 8;

    /// Reads the bodies that have changed. Those that have left their slack get a new anchor, and are to search.
    void move_anchors(const end& of) {
        followed_tree<S, N>& own = of.own;
        own.anchors.provide_for(own.known.extent());
        own.searchers.clear();
        own.within_slack.clear();
        for (const std::uint32_t entity : own.known.changed.items()) {
            if (!own.known.is_member(entity)) continue;
            const body<S, N> now = of.tree.body_of(entity);
            if (own.anchors.try_to_move(entity, now)) {
                own.within_slack.push_back(entity);
            } else {
                own.anchors.replace(entity, now, judge_.enter_distance, own.known.options_of(entity));
                own.searchers.push_back(entity);
            }
        }
    }

    void watch_around_searchers(const end& from) {
        if (from.own.searchers.empty()) return;
        store_.searches_lately += from.own.searchers.size();
        const end& to = &from == &first_ ? second_ : first_;
        for (;;) {
            const slice<const found_pairs<S>> tasks =
                search_in_tasks(store_, from.own.searchers, execute_,
                                [&](std::uint32_t searcher, found_pairs<S>& out) { search(from, searcher, to, out); });
            S limit = unlimited<S>;
            for (const found_pairs<S>& task : tasks) limit = lesser(limit, task.bearable_slack);
            if (limit == unlimited<S>) {
                for (const found_pairs<S>& task : tasks) watch_those_that_may_meet(task.pairs);
                return;
            }
            limit_usual_slack(to.own, limit);
        }
    }

    void search(const end& from, std::uint32_t searcher, const end& to, found_pairs<S>& out) const {
        const anchor<S, N>& own = from.own.anchors[searcher];
        const anchor_table<S, N>& others = to.own.anchors;
        const S bearable_slack = own.now.longest_side() / 2 + own.slack + judge_.enter_distance;
        partner_search<S, N> finder(store_, from, searcher, out);
        if (!finder.search_tree(to.tree, own.grown_by_slack_and(2 * others.usual_slack()), judge_.enter_distance,
                                others.usual_slack() > bearable_slack ? most_hits_by_others_slack : SIZE_MAX)) {
            out.bearable_slack = lesser(out.bearable_slack, bearable_slack);
        }
        if (others.wide().size() != 0) finder.search_index(others.wide(), own.fat_bounds(judge_.enter_distance));
    }

    static void limit_usual_slack(followed_tree<S, N>& own, S limit) {
        own.anchors.limit_usual_slack(limit, [&](std::uint32_t entity) { return own.known.options_of(entity); });
    }

    /// The giant or the dwarf may be long gone. To find out takes a scan of the anchors, so it waits until the searches
    /// have cost far more.
    void forget_old_slack() {
        if (store_.searches_lately <= store_.first.anchors.extent() + store_.second.anchors.extent()) return;
        store_.searches_lately = 0;
        judge_.for_each_tree([&](const end& each) { limit_usual_slack(each.own, unlimited<S>); });
    }

    /// One that has none yet has not changed, so it is anchored where it is.
    VICINITY_INLINE static const anchor<S, N>& anchor_of(const end& of, std::uint32_t entity) noexcept {
        if (!of.own.anchors.has(entity)) [[unlikely]]
            anchor_in_place(of, entity);
        return of.own.anchors[entity];
    }

    /// It has not searched, so of those in its bounds only the ones that its shape meets are watched.
    VICINITY_NOINLINE static void anchor_in_place(const end& of, std::uint32_t entity) noexcept {
        of.own.anchors.fix(entity, of.tree.body_of(entity), of.tree.has_shape(entity));
    }

    VICINITY_INLINE bool may_meet(const entity_pair& both) noexcept {
        return anchor_of(first_, both.first).may_meet(anchor_of(second_, both.second), judge_.enter_distance);
    }

    void watch_those_that_may_meet(slice<const entity_pair> found) {
        for (std::size_t i = 0; i < found.size(); ++i) {
            second_.own.anchors.prefetch(found[lesser(i + look_ahead, found.size() - 1)].second);
            if (may_meet(found[i]) && judge_.find(found[i]) == none) judge_.watch(found[i]);
        }
    }

    void test_pairs_of(scratch<std::uint32_t> followed_tree<S, N>::* entities, bool have_searched) {
        store_.listed.clear();
        judge_.for_each_tree([&](const end& each) {
            for (const std::uint32_t entity : each.own.*entities) {
                pairs_.for_each_of(entity, &each.own == &store_.second, [&](pair_index pair) { list(pair); });
            }
        });
        test_listed(have_searched);
    }

    void test_all_pairs() {
        store_.listed.clear();
        pairs_.for_each([&](pair_index pair) { list(pair); });
        test_listed(false);
    }

    /// Pairs are listed first and tested afterward, so that the cache misses of their entities overlap. An obsolete
    /// pair, whose other entity may be gone, has been judged, and is left out.
    VICINITY_INLINE void list(pair_index index) {
        const watched_pair& pair = pairs_[index];
        scratch<listed_pair>& listed = store_.listed;
        listed.append(index, entity_pair{pair.entities[0].index(), pair.entities[1].index()},
                      pair.state == pair_state::in_contact);
        listed.truncate(listed.size() - static_cast<std::size_t>(judge_.is_judged(pair)));  // With no branch.
    }

    void test_listed(bool have_searched) {
        const slice<const listed_pair> listed = store_.listed;
        const end firsts = first_;
        const end seconds = second_;
        const S distances[2] = {judge_.enter_distance, judge_.leave_distance};
        const bool has_shapes = judge_.has_shapes();
        const bool is_each_judged = have_searched || judge_.has_rule();
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const entity_pair later = listed[lesser(i + look_ahead, listed.size() - 1)].entities;
            firsts.own.anchors.prefetch(later.first);
            seconds.own.anchors.prefetch(later.second);
            const auto [index, both, is_contact] = listed[i];
            const S distance = distances[static_cast<int>(is_contact)];
            bool is_in_range =
                are_within(anchor_of(firsts, both.first).now, anchor_of(seconds, both.second).now, distance);
            if (has_shapes && is_in_range) {
                // A scan lists every pair, and the test of two shapes is too dear to repeat in vain.
                if ((firsts.own.known.changed[both.first] | seconds.own.known.changed[both.second]) == 0) continue;
                is_in_range = judge_.are_shapes_within(both, distance);
            }
            if (is_in_range == is_contact && !is_each_judged) [[likely]]
                continue;
            if (!pairs_.contains(index)) continue;  // It is listed twice if both have changed.
            // Only a search can make a pair not worth watching any more.
            is_in_range ? judge_.judge_in_range(index)
                        : judge_.judge_out_of_range(index, !have_searched || may_meet(both));
        }
    }

    contact_store<S, N>& store_;
    pair_table& pairs_;
    contact_judge<S, N>& judge_;
    const end& first_;
    const end& second_;
    executor_ref execute_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
