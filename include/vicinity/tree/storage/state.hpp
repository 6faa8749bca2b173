#pragma once

#include <vicinity/containers/value_store.hpp>
#include <vicinity/containers/whole_value.hpp>
#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <point Point>
using tree_engine_for = tree_engine<scalar_of<Point>, dimensions_of<Point>>;

template <point Point>
dividing_rule<scalar_of<Point>, dimensions_of<Point>> dividing_rule_of(const tree_options<Point>& options) {
    return {to_aabb(options.bounds), narrow(lesser(options.max_objects, count_limit)), options.max_depth};
}

/// All that a tree's shell holds. An entity's value has the entity's index.
template <point Point, class Value>
struct tree_state {
    explicit tree_state(const tree_options<Point>& chosen) noexcept
        : options(chosen), engine(dividing_rule_of(chosen), chosen.memory), values(chosen.memory) {}
    static void parts(auto list) { list(&tree_state::engine, &tree_state::values); }

    [[nodiscard]] VICINITY_INLINE bool is_full() const noexcept {
        constexpr std::size_t most_values = value_store<Value>::size_limit;
        return engine.entities().is_full() || (most_values < count_limit && engine.entities().size() >= most_values);
    }

    tree_options<Point> options;
    tree_engine_for<Point> engine;
    value_store<Value> values;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
