// One update of a contact tracker: which pairs it looks at. There are three ways, which give the same events.
//
//   Few entities changed:    each tests the pairs that it has, and searches for more only if it has left its slack.
//   One side is far smaller: each entity of that side searches, and the other side is never read.
//   Otherwise:               the tree's pair pass.
#pragma once

#include <vicinity/contacts/algorithms/judge.hpp>
#include <vicinity/contacts/algorithms/memory.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class contact_update {
    using tree_type = tree_engine<S, N>;

public:
    contact_update(contacts_engine<S, N>& engine, const tree_type& tree, contact_rule rule,
                   executor_ref execute) noexcept
        : engine_(engine),
          known_(engine.known_),
          pairs_(engine.pairs_),
          anchors_(engine.anchors_),
          tree_(tree),
          execute_(execute),
          judge_(engine, tree, rule) {}

    /// `since` is the tree as the last update saw it, or empty if everything must be compared.
    void run_since(const std::optional<log_position>& since) {
        const auto read = [&](std::uint32_t entity) { known_.read(tree_, engine_.layers_, entity); };
        if (!since || !tree_.log().for_each_edited_since(*since, read)) {
            for (std::uint32_t entity = 0; entity != known_.extent(); ++entity) read(entity);
        }
        review_edited();

        const std::size_t firsts = known_.firsts().size();
        const std::size_t seconds = known_.seconds().size();
        const std::size_t searches_for_all = lesser(firsts, seconds) + engine_.contact_count_ / contacts_per_search;
        const std::size_t most_changes = changes_per_search * searches_for_all;
        const auto note_move = [&](std::uint32_t entity) VICINITY_INLINE_LAMBDA {
            if (known_.changed.size() > most_changes) return;
            if (known_.is_member(entity)) known_.changed.note(entity, was_moved);
        };
        if (since && tree_.log().for_each_since(*since, note_move) && known_.changed.size() <= most_changes) {
            return follow_changed();
        }
        anchors_.drop_all();
        if (pass_entities_per_search * lesser(firsts, seconds) < firsts + seconds) {
            search_from(firsts <= seconds ? known_.firsts() : known_.seconds());
        } else {
            pass_over_all();
        }
        end_those_not_found();
    }

private:
    // What costs about as much as one search of the tree.
    static constexpr std::size_t changes_per_search = 2;
    static constexpr std::size_t contacts_per_search = 8;
    static constexpr std::size_t pass_entities_per_search = 4;

    /// A scan of all pairs is quicker than a walk of each entity's list, if there are no more than this to an entity.
    static constexpr std::size_t scanned_pairs_per_list = 6;

    static constexpr std::size_t fewest_searches_in_a_task = 32;
    static constexpr std::size_t look_ahead = 8;

    /// Slack, as a share of a typical body's side and the radius around it. More means fewer searches, but more pairs.
    static constexpr S slack_share = S{0.2F};

    void review_edited() {
        const auto review = [&](pair_index pair, std::uint32_t /*other*/ = 0) { judge_.review(pair); };
        if (engine_.common_changes_ != 0) return pairs_.for_each(review);
        for (const std::uint32_t entity : known_.changed.items()) {
            if (known_.changed[entity] == was_moved) continue;  // A note that a failed update has left.
            anchors_.drop(entity);
            pairs_.for_each_of(entity, review);
        }
    }

    // When few have changed

    void follow_changed() {
        if (known_.changed.empty()) return;
        move_anchors();

        // Another body may be at one edge of its slack now, and go to the opposite edge without a search.
        const S others_slack = 2 * anchors_.widest_slack();
        const auto area_of = [&](std::uint32_t entity) { return anchors_[entity].grown_by_slack_and(others_slack); };
        search(area_of, judge_.enter_distance, [&](slice<const entity_pair> found) {
            watch_those_that_may_meet(found);
            return true;
        });
        engine_.listed_.clear();
        list_pairs_of(engine_.searchers_);
        test_listed(true);

        engine_.listed_.clear();
        const bool is_scan_quicker = pairs_.size() <= scanned_pairs_per_list * engine_.within_slack_.size();
        is_scan_quicker ? list_all_pairs() : list_pairs_of(engine_.within_slack_);
        test_listed(false);
    }

    /// Reads the bodies that have changed. Those that have left their slack get a new anchor, and are to search.
    void move_anchors() {
        anchors_.provide_for(known_.extent());
        const S slack = typical_slack();
        if (anchors_.widest_slack() > 3 * slack) anchors_.drop_all();  // Every search would pay for it.

        engine_.searchers_.clear();
        engine_.within_slack_.clear();
        for (const std::uint32_t entity : known_.changed.items()) {
            if (!known_.is_member(entity)) continue;
            const bool is_within_slack = anchors_.move(entity, tree_.body_of(entity), slack);
            (is_within_slack ? engine_.within_slack_ : engine_.searchers_).push_back(entity);
        }
    }

    /// Goes by the median of a few of the bodies that changed, so that a giant among them does not count.
    [[nodiscard]] S typical_slack() const noexcept {
        constexpr std::size_t most_samples = 15;
        const slice<const std::uint32_t> changed = known_.changed.items();
        S sides[most_samples]{};
        std::size_t count = 0;
        for (std::size_t i = 0; i < changed.size(); i += changed.size() / most_samples + 1) {
            if (!known_.is_member(changed[i])) continue;
            const S side = tree_.body_of(changed[i]).longest_side();
            std::size_t place = count++;
            for (; place != 0 && side < sides[place - 1]; --place) sides[place] = sides[place - 1];
            sides[place] = side;
        }
        return slack_share * lesser(sides[count / 2] + 2 * judge_.enter_distance, coordinate_limit<S>);
    }

    /// One that has none yet has not changed, so it is anchored where it is.
    VICINITY_INLINE const anchor<S, N>& anchor_of(std::uint32_t entity) noexcept {
        if (!anchors_.has(entity)) [[unlikely]]
            anchor_in_place(entity);
        return anchors_[entity];
    }
    VICINITY_NOINLINE void anchor_in_place(std::uint32_t entity) noexcept {
        anchors_.fix(entity, tree_.body_of(entity));
    }

    VICINITY_INLINE bool may_meet(const entity_pair& both) noexcept {
        return anchors_[both.first].may_meet(anchor_of(both.second), judge_.enter_distance);
    }

    void watch_those_that_may_meet(slice<const entity_pair> found) {
        for (std::size_t i = 0; i < found.size(); ++i) {
            anchors_.prefetch(found[lesser(i + look_ahead, found.size() - 1)].second);
            if (may_meet(found[i]) && judge_.find(found[i]) == none) judge_.watch(found[i]);
        }
    }

    // Pairs are listed first and tested afterward, so that the cache misses of their entities overlap.

    void list_pairs_of(const scratch<std::uint32_t>& entities) {
        for (const std::uint32_t entity : entities) {
            pairs_.for_each_of(entity, [&](pair_index pair, std::uint32_t other) VICINITY_INLINE_LAMBDA {
                engine_.listed_.append(pair, entity_pair{entity, other});
            });
        }
    }

    void list_all_pairs() {
        pairs_.for_each([&](pair_index pair) VICINITY_INLINE_LAMBDA {
            const auto& [first, second] = pairs_[pair].entities;
            engine_.listed_.append(pair, entity_pair{first.index(), second.index()});
        });
    }

    void test_listed(bool have_searched) {
        const slice<const listed_pair> listed(engine_.listed_.data(), engine_.listed_.size());
        const S distances[2] = {judge_.enter_distance, judge_.leave_distance};
        const bool is_each_judged = have_searched || judge_.has_rule();
        for (std::size_t i = 0; i < listed.size(); ++i) {
            const entity_pair later = listed[lesser(i + look_ahead, listed.size() - 1)].entities;
            anchors_.prefetch(later.first);
            anchors_.prefetch(later.second);
            const auto [index, both] = listed[i];
            // A pair is listed twice if both have changed. And an obsolete pair's other entity may be gone.
            if (!pairs_.contains(index) || judge_.is_judged(pairs_[index])) continue;
            const bool is_contact = pairs_[index].state == pair_state::in_contact;
            const bool is_in_range = are_within(anchor_of(both.first).now, anchor_of(both.second).now,
                                                distances[static_cast<int>(is_contact)]);
            if (is_in_range == is_contact && !is_each_judged) [[likely]]
                continue;
            // Only a search can make a pair not worth watching any more.
            is_in_range ? judge_.judge_in_range(index)
                        : judge_.judge_out_of_range(index, !have_searched || may_meet(both));
        }
    }

    // When many have

    void search_from(const side_members& side) {
        engine_.searchers_.clear();
        side.members().for_each([&](std::uint32_t entity) { engine_.searchers_.push_back(entity); });
        search([&](std::uint32_t entity) { return tree_.body_of(entity); }, judge_.leave_distance,
               [&](slice<const entity_pair> found) { return judge_found(found); });
    }

    void pass_over_all() {
        run<&tree_type::pairs>(tree_, tree_, pair_request<S>{engine_.layers_, judge_.leave_distance}, execute_,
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
        pairs_.for_each([&](pair_index pair) VICINITY_INLINE_LAMBDA {
            if (!judge_.is_judged(pairs_[pair])) judge_.judge_out_of_range(pair, false);
        });
    }

    // Searching

    /// Finds the entities of the other side within `distance` of each searcher's area. Tasks only read, and the sink is
    /// called on this thread.
    void search(function_ref<body<S, N>(std::uint32_t)> area_of, S distance, pair_batch_sink sink) {
        const task_split split = split_for(execute_, engine_.searchers_.size(), fewest_searches_in_a_task);
        provide_workspaces(engine_.found_, split.tasks);
        execute_.run(split.tasks, [&](std::size_t task) {
            scratch<entity_pair>& found = engine_.found_[task].pairs;
            found.clear();
            for (std::uint32_t i = split.start(task), end = split.start(task + 1); i != end; ++i) {
                const std::uint32_t searcher = engine_.searchers_[i];
                const auto keep = [&](const hit_batch& hits) {
                    for (const std::uint32_t* slot = hits.begin; slot != hits.end; ++slot) {
                        if (hits.entities[*slot] != searcher) found.append(searcher, hits.entities[*slot]);
                    }
                    return true;
                };
                run<&tree_type::query_near>(tree_, area_of(searcher), distance, scope_of(searcher), keep);
            }
        });
        for (const found_pairs& each : slice(engine_.found_.data(), split.tasks)) {
            sink({each.pairs.data(), each.pairs.size()});
        }
    }

    [[nodiscard]] search_scope scope_of(std::uint32_t entity) const noexcept {
        const layer_mask layers = (known_.is_first(entity) ? engine_.layers_.second : 0) |
                                  (known_.is_second(entity) ? engine_.layers_.first : 0);
        return {.space = known_.space_of(entity), .layers = layers, .is_side_of_a_pair = true};
    }

    contacts_engine<S, N>& engine_;
    known_entities& known_;
    pair_table& pairs_;
    anchor_table<S, N>& anchors_;
    const tree_type& tree_;
    executor_ref execute_;
    contact_judge<S, N> judge_;
};

template <scalar S, std::size_t N>
slice<const contact_change> contacts_engine<S, N>::plan(const tree_engine<S, N>& tree,
                                                        const contact_options<S>& options, contact_rule rule,
                                                        executor_ref execute) {
    provide_for(tree.entities().slot_count());
    changes_.clear();
    if (++update_number_ == 0) {
        pairs_.for_each([&](pair_index pair) { pairs_[pair].judged_in = 0; });
        update_number_ = 1;
    }

    if (options.layers.first != layers_.first || options.layers.second != layers_.second) {
        common_changes_ |= was_filtered;
    }
    if (options.radius != radius_ || options.margin != margin_) common_changes_ |= was_edited;
    layers_ = options.layers;
    radius_ = options.radius;
    margin_ = options.margin;

    // If this plan is never committed, the next one finds no position here, and compares everything.
    const std::optional<log_position> since = std::exchange(seen_, std::nullopt);
    contact_update<S, N>(*this, tree, rule, execute).run_since(common_changes_ == 0 ? since : std::nullopt);
    sort_by_order(changes_.begin(), changes_.end());
    planned_for_ = tree.log().now();
    return {changes_.data(), changes_.size()};
}

template <scalar S, std::size_t N>
void contacts_engine<S, N>::commit() noexcept {
    for (const contact_change& change : changes_) {
        watched_pair& pair = pairs_[change.pair];
        change.kind == transition::enter ? ++contact_count_ : --contact_count_;
        pair.state = pair.next;
        if (pair.state == pair_state::obsolete) pairs_.remove(change.pair);
    }
    known_.changed.clear();
    common_changes_ = 0;
    seen_ = planned_for_;
}

template <scalar S, std::size_t N>
void contacts_engine<S, N>::refresh(std::uint32_t entity) {
    provide_for(entity + std::size_t{1});
    known_.changed.note(entity, was_filtered);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
