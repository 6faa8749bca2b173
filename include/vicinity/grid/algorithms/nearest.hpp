// The nearest bodies to one position.
#pragma once

#include <vicinity/grid/engine.hpp>
#include <vicinity/join/nearest_search.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
bool grid_engine<S, N>::nearest(const vec<S, N>& position, std::size_t k, const grid_search_options<S>& options,
                                function_ref<bool(std::uint32_t)> accepts, grid_distance_sink<S> sink) const {
    const std::optional<S> limit = distance_limit(options.max_distance);
    if (!limit || !is_in_range(position)) return true;
    const nearest_rule<S, N> rule{k, *limit, layer_choice::of_search(options.layers), options.to_center, store_.world};
    row_search<S, N> search(store_.set, rule, store_.world.folded(position), accepts, or_own(options.workspace));
    for (const ranked_body<S>& each : search.run()) {
        if (!sink(each.id, reported_distance(each.distance_squared))) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
