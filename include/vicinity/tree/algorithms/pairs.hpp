// Pair passes: which trees are paired with which, and on which threads.
#pragma once

#include <vicinity/tree/algorithms/pair_kernel.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class tree_pair_pass {
    using loan = typename shared_scratch<pass_workspace<S, N>>::loan;

public:
    tree_pair_pass(const pair_request<S>& request, executor_ref execute, pair_batch_sink sink, loan& workspaces,
                   memory* resource) noexcept
        : request_(request), execute_(execute), sink_(sink), workspaces_(workspaces), resource_(resource) {}

    /// `firsts` sees the first side's layers, and `seconds` the second's.
    bool between_engines(const tree_view<S, N>& firsts, const tree_view<S, N>& seconds) {
        return run(tree_pairing<S, N>::of(firsts, seconds, request_.distance), nullptr);
    }

    /// In one engine, a pair may qualify both ways. If all do, one of the two ways is enough, and within one tree half
    /// of the tests are.
    bool within_engine(const tree_view<S, N>& firsts, const tree_view<S, N>& seconds) {
        const auto is_same_either_way = [&](const tree_view<S, N>& tree, layer_mask opposite) {
            const std::optional<tree_view<S, N>> swapped = side_view_of(*tree.trees, tree.index, opposite);
            return swapped && swapped->tested_layers == tree.tested_layers;
        };
        if (!is_same_either_way(firsts, request_.layers.second) ||
            !is_same_either_way(seconds, request_.layers.first)) {
            return run(tree_pairing<S, N>::of(firsts, seconds, request_.distance), &request_.layers);
        }
        const std::uint32_t first = space_trees::division_of(firsts.trees->kind(), firsts.root().size_class);
        const std::uint32_t second = space_trees::division_of(seconds.trees->kind(), seconds.root().size_class);
        return first > second ||
               run(tree_pairing<S, N>::of(firsts, seconds, request_.distance, first == second), nullptr);
    }

private:
    /// Below this, a pairing is not worth waking other threads for.
    static constexpr std::uint32_t fewest_for_tasks = 512;

    bool run(const tree_pairing<S, N>& pairing, const layer_pair* both_ways) {
        if (!execute_.is_serial() && pairing.home.root().size >= fewest_for_tasks)
            return run_in_tasks(pairing, both_ways);
        pair_kernel<S, N> kernel(pairing, both_ways, sink_);
        const auto pair_up = [&](node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others) {
            return kernel.pair_up(leaf, area, others);
        };
        return pair_walk<S, N>(pairing, pair_up, resource_).run() && kernel.flush();
    }

    /// The walk lists a job for each leaf: the leaf, how many others there are, and those. Tasks share the jobs out.
    bool run_in_tasks(const tree_pairing<S, N>& pairing, const layer_pair* both_ways) {
        pass_workspace<S, N>* const workspaces = workspaces_.take(most_tasks + 1);
        scratch<std::uint32_t>& jobs = workspaces[0].jobs;
        scratch<std::uint32_t>& starts = workspaces[1].jobs;
        jobs.clear();
        starts.clear();
        const auto list_job = [&](node_index leaf, const aabb<S, N>& /*area*/, slice<const std::uint32_t> others) {
            insist(jobs.size() + others.size() < none, "A structure has run out of 32-bit indices.");
            starts.push_back(narrow(jobs.size()));
            jobs.push_back(leaf);
            jobs.push_back(narrow(others.size()));
            for (const std::uint32_t other : others) jobs.push_back(other);
            return true;
        };
        pair_walk<S, N>(pairing, list_job, resource_).run();

        const task_split split(starts.size(), 16);
        execute_.run(split.tasks, [&](std::size_t task) {
            scratch<entity_pair>& found = workspaces[task].pairs;
            found.clear();
            const auto keep = [&](slice<const entity_pair> pairs) {
                found.reserve_more(pairs.size());
                for (const entity_pair& each : pairs) found.push_back(each);
                return true;
            };
            pair_kernel<S, N> kernel(pairing, both_ways, keep);
            for (std::uint32_t i = split.start(task); i != split.start(task + 1); ++i) {
                const std::uint32_t* const job = jobs.data() + starts[i];
                kernel.pair_up(node_index{job[0]}, pairing.area_of(node_index{job[0]}), {job + 2, job[1]});
            }
            kernel.flush();
        });
        for (const pass_workspace<S, N>& each : slice(workspaces, split.tasks)) {
            if (!sink_({each.pairs.data(), each.pairs.size()})) return false;
        }
        return true;
    }

    const pair_request<S>& request_;
    executor_ref execute_;
    pair_batch_sink sink_;
    loan& workspaces_;
    memory* resource_;
};

template <scalar S, std::size_t N>
bool tree_engine<S, N>::pairs(const tree_engine& others, const pair_request<S>& request, executor_ref execute,
                              pair_batch_sink sink) const {
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_, resource());
    tree_pair_pass<S, N> pass(request, execute, sink, loan, resource());
    bool proceed = true;
    for (const forest<S, N>* const trees : {&points_, &boxes_, &spheres_}) {
        trees->for_each_root([&](tree_index tree) {
            const std::optional<tree_view<S, N>> firsts = side_view_of(*trees, tree, request.layers.first);
            if (!firsts) return;
            const search_scope scope{
                .space = firsts->root().space, .layers = request.layers.second, .is_side_of_a_pair = true};
            for (const tree_view<S, N>& seconds : tree_list<S, N>(others, scope)) {
                proceed = proceed && (&others == this ? pass.within_engine(*firsts, seconds)
                                                      : pass.between_engines(*firsts, seconds));
            }
        });
    }
    return proceed;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
