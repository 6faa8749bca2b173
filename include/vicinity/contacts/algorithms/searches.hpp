// Searches of a tree from many entities at once. Tasks only read, and their finds are used on the caller's thread.
#pragma once

#include <vicinity/contacts/algorithms/judge.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// One entity's search for those that it could make a contact with.
template <scalar S, std::size_t N>
class partner_search {
public:
    partner_search(const contact_store<S, N>& store, const contact_end<S, N>& from, std::uint32_t searcher,
                   found_pairs<S>& out) noexcept
        : searcher_(searcher),
          is_second_(&from.own == &store.second),
          itself_(store.has_two_trees ? none : searcher),
          scope_{.space = from.own.known.space_of(searcher),
                 .layers = (from.own.known.is_first(searcher) ? store.settings.layers.second : 0) |
                           (from.own.known.is_second(searcher) ? store.settings.layers.first : 0),
                 .is_side_of_a_pair = true,
                 .by_bounds = true},
          out_(out) {}

    /// Finds what is within `distance` of an area, by its bounds. With more than `most_hits` it gives up, and returns
    /// false.
    bool search_tree(const tree_engine<S, N>& tree, const body<S, N>& area, S distance,
                     std::size_t most_hits = SIZE_MAX) {
        std::size_t count = 0;
        return run<&tree_engine<S, N>::query_near>(tree, area, distance, scope_, [&](const hit_batch& hits) {
            count += static_cast<std::size_t>(hits.end - hits.begin);
            if (count > most_hits) return false;
            for (const std::uint32_t slot : slice(hits.begin, hits.end)) keep(hits.entities[slot]);
            return true;
        });
    }

    void search_index(const box_index<S, N>& index, const aabb<S, N>& area) {
        index.for_each_touching(area, scope_, [&](std::uint32_t entity) { keep(entity); });
    }

private:
    /// Between two trees, a pair's first entity is of the first.
    void keep(std::uint32_t found) {
        if (found != itself_) out_.pairs.append(is_second_ ? found : searcher_, is_second_ ? searcher_ : found);
    }

    std::uint32_t searcher_;
    bool is_second_;
    std::uint32_t itself_;
    search_scope scope_;
    found_pairs<S>& out_;
};

/// Calls `search(searcher, out)` for each, in tasks, and returns what those have found.
template <scalar S, std::size_t N, class Search>
slice<const found_pairs<S>> search_in_tasks(contact_store<S, N>& store, slice<const std::uint32_t> searchers,
                                            executor_ref execute, const Search& search) {
    constexpr std::size_t fewest_searches_in_a_task = 32;
    const task_split split = split_for(execute, searchers.size(), fewest_searches_in_a_task);
    provide_workspaces(store.found, split.tasks);
    execute.run(split.tasks, [&](std::size_t task) {
        found_pairs<S>& out = store.found[task];
        out.pairs.clear();
        out.bearable_slack = unlimited<S>;
        for (std::uint32_t i = split.start(task), end = split.start(task + 1); i != end; ++i) search(searchers[i], out);
    });
    return {store.found.data(), split.tasks};
}

}  // namespace vicinity::detail::inline VICINITY_ISA
