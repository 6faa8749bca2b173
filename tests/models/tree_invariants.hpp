#pragma once

#include <vicinity/tree/spatial_tree.hpp>

#include "models/choices.hpp"

namespace models {

/// Returns how many entities are below a node.
template <class Store, class Key>
std::size_t inspect_node(const Store& store, const vc::detail::cell_tree<Key>& tree, std::uint32_t number) {
    namespace detail = vc::detail;
    const auto& node = tree.nodes()[number];
    const auto& site = tree.sites()[number];
    const bool is_overflow = number == detail::overflow_node;
    bool can_divide = !is_overflow && site.depth < store.options.max_depth;
    for (std::size_t a = 0; a < node.N; ++a) {
        can_divide = can_divide && site.cell.lower[a] < node.middle[a] && node.middle[a] < site.cell.upper[a];
    }
    expect(site.depth <= store.options.max_depth, "no node is below max_depth");

    if (node.is_leaf()) {
        expect(node.count() <= store.options.max_objects || !can_divide, "a leaf that can divide is not overfull");
        expect(node.count() <= node.capacity() * detail::lane_count, "a leaf has room for its entities");
        for (std::uint32_t slot = node.first_slot(); slot < (node.first + node.capacity()) * detail::lane_count;
             ++slot) {
            const Key key = tree.key_at(slot);
            if (slot >= node.end_slot()) {
                expect(!detail::is_in_range(detail::hull(key).lower), "unused slots are vacant");
                continue;
            }
            const std::uint32_t index = tree.index_at(slot);
            const detail::placement& place = store.records[index];
            expect(place.leaf == number && place.slot == slot && store.is_box(index) == tree.has_boxes,
                   "a record leads to its slot");
            expect(detail::holds(site.cell, detail::center_of(key)) &&
                       detail::holds(tree.bounds(number), detail::hull(key)),
                   "an entity is in its leaf");
        }
        return node.count();
    }
    std::size_t total = 0;
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
        const auto& child = tree.sites()[node.first + i];
        expect(child.parent == number && child.depth == site.depth + 1 && child.cell == node.child_cell(site.cell, i),
               "a child is its part of its parent");
        expect(tree.nodes()[node.first + i].is_leaf() == ((node.leaf_children() >> i & 1) != 0),
               "a branch knows its leaves");
        const std::size_t below = inspect_node(store, tree, node.first + i);
        expect(below == 0 || detail::holds(tree.bounds(number), tree.bounds(node.first + i)),
               "a branch's bounds cover its children's");
        total += below;
    }
    const bool has_grown = site.depth < 0 && detail::holds(site.cell, detail::to_aabb(store.options.bounds));
    expect(total > store.options.max_objects / 2 || has_grown, "siblings that fall to half have merged");
    return total;
}

template <class Tree>
void inspect_invariants(const Tree& tree) {
    const auto& store = vc::detail::tree_access::store_of(tree);
    std::size_t total = 0;
    store.for_each_tree([&](const auto& cells) {
        if (cells.has_root()) {
            total += inspect_node(store, cells, vc::detail::overflow_node) +
                     inspect_node(store, cells, vc::detail::root_node);
        }
        return true;
    });
    expect(total == tree.size(), "every entity is in one leaf");
}

template <class S, std::size_t N>
vc::tree_options<std::array<S, N>> choose_tree_options(choices& pick, terrain<S, N>& land, model_memory& memory) {
    vc::tree_options<std::array<S, N>> options{.max_objects = pick.any_of<std::size_t>({1, 2, 5, 30, 70}),
                                               .max_depth = pick.any_of({0, 3, 20, 20, 60}),
                                               .memory = &memory.own};
    if (!pick.one_in(3)) options.bounds = land.patch();
    return options;
}

}  // namespace models
