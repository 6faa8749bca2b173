#pragma once

#include <vicinity/tree/spatial_tree.hpp>

#include "models/choices.hpp"

namespace models {

/// Holds one of an engine's trees to the rules of its layout.
template <class S, std::size_t N>
class tree_inspector {
    using node_index = vc::detail::node_index;
    using map = vc::detail::shortcut_map<N>;

public:
    tree_inspector(const vc::detail::tree_engine<S, N>& engine, vc::detail::body_kind kind, vc::detail::tree_index tree)
        : engine_(engine), trees_(engine.forest_of(kind)), tree_(tree) {}

    /// Returns how many entities it holds.
    std::size_t inspect() {
        const auto& root = trees_[tree_];
        const std::size_t total = inspect_node(root.overflow) + inspect_node(root.top());
        expect(root.is_in_use && root.size == total, "a tree knows its size");
        expect(total != 0 || (!trees_.has_bounds() && root.space == 0), "a tree goes with its last entity");
        return total;
    }

private:
    std::size_t inspect_node(node_index index) {
        const auto& node = trees_[index];
        const auto& site = trees_.site_of(index);
        const auto& root = trees_[tree_];
        expect(site.root == tree_ && site.depth <= trees_.rule().max_depth, "no node is below max_depth");
        const int map_depth = root.grid.root_depth() + static_cast<int>(root.grid.level() - map::levels);
        if (root.grid.level() != 0 && site.depth == map_depth && index != root.overflow &&
            holds(root.grid.root(), site.cell))
            inspect_map(index);
        if (node.is_leaf()) return inspect_leaf(index);

        std::size_t total = 0;
        for (std::uint32_t i = 0; i < node.child_count; ++i) {
            const auto& child = trees_.site_of(node.child(i));
            expect(
                child.parent == index && child.depth == site.depth + 1 && child.cell == node.child_cell(site.cell, i),
                "a child is its part of its parent");
            expect(trees_[node.child(i)].is_leaf() == ((node.leaf_children() >> i & 1) != 0),
                   "a branch knows its leaves");
            const std::size_t below = inspect_node(node.child(i));
            expect((below != 0 || !trees_[node.child(i)].is_leaf()) == ((node.occupied_children() >> i & 1) != 0),
                   "a branch knows its empty leaves");
            expect(below == 0 || holds(trees_.bounds_of(index), trees_.bounds_of(node.child(i))),
                   "a branch's bounds cover its children's");
            expect((layers_of(node.child(i)) & ~layers_of(index)) == 0, "a branch has its children's layers");
            total += below;
        }
        const bool has_grown = site.depth < 0 && holds(site.cell, trees_.rule().first_cell);
        expect(total > trees_.rule().max_objects / 2 || has_grown, "siblings that fall to half have merged");
        return total;
    }

    void inspect_map(node_index top) {
        const auto& grid = trees_[tree_].grid;
        const std::uint32_t found = trees_.shortcuts().find(tree_, grid.key_of(grid.tile_at(trees_[top].middle)));
        expect((found == vc::detail::none) == trees_[top].is_leaf(), "the branches of one level have maps");
        if (found == vc::detail::none) return;
        const map& own = trees_.shortcuts()[found];
        expect(own.top == top, "a map knows its branch");
        for (std::uint32_t place = 0; place < map::tile_count; ++place) {
            const auto coordinate = [&](std::size_t a) { return (place >> map::levels * a) % map::side; };
            node_index index = top;
            std::uint32_t width = map::side;
            while (width != 1 && !trees_[index].is_leaf()) {
                width /= 2;
                std::uint32_t child = 0;
                for (std::size_t a = 0; a < N; ++a) child |= coordinate(a) / width % 2 << a;
                index = trees_[index].child(child);
            }
            expect(own.nodes[place] == index && ((own.branches >> place & 1) == 0) == trees_[index].is_leaf(),
                   "a map has the node of each tile");
            for (std::size_t a = 0; a < N; ++a) {
                expect(((own.starts[a] >> place & 1) != 0) == (coordinate(a) % width == 0),
                       "a map knows where each node starts");
            }
        }
    }

    std::size_t inspect_leaf(node_index index) {
        const auto& leaf = trees_[index];
        const auto cell = trees_.cell_of(index);
        const bool can_divide = !trees_.is_overflow(index) && trees_.site_of(index).depth < trees_.rule().max_depth &&
                                surrounds(cell, hull(leaf.middle));
        expect(leaf.count() <= trees_.rule().max_objects || !can_divide, "a leaf that can divide is not overfull");
        expect(leaf.count() <= leaf.capacity() * vc::detail::lane_count, "a leaf has room for its entities");
        for (std::uint32_t i = leaf.count(); i < leaf.capacity() * vc::detail::lane_count; ++i) {
            expect(!is_in_range(trees_.store().position_at(leaf.slot(i))) &&
                       (!trees_.store().has_layers() || trees_.store().layers_at(leaf.slot(i)) == 0),
                   "unused slots are vacant");
        }
        for (std::uint32_t i = 0; i < leaf.count(); ++i) {
            const auto entity = trees_.store().at(leaf.slot(i));
            const vc::detail::placement& place = engine_.entities()[entity.index];
            const auto extent = inflated(entity.shape.core, entity.shape.radius);
            expect(place.leaf() == index && place.slot == leaf.slot(i) && place.kind() == trees_.kind(),
                   "a record leads to its slot");
            expect(holds(cell, entity.shape.center()) && holds(trees_.bounds_of(index), extent),
                   "an entity is in its leaf");
            expect(
                trees_.is_overflow(index) || holds(inflated(cell, vc::detail::padded(trees_[tree_].overhang)), extent),
                "a tree knows how far its bodies overhang");
            expect((entity.layers & ~layers_of(index)) == 0, "a leaf has its entities' layers");
        }
        return leaf.count();
    }

    [[nodiscard]] vc::layer_mask layers_of(node_index index) const {
        return trees_.store().has_layers() ? trees_.node_layers()[index] : vc::all_layers;
    }

    const vc::detail::tree_engine<S, N>& engine_;
    const vc::detail::forest<S, N>& trees_;
    vc::detail::tree_index tree_;
};

template <class Tree>
void inspect_invariants(const Tree& tree) {
    const auto& engine = vc::detail::tree_link::engine_of(tree);
    std::vector<vc::space_id> spaces{0};
    for (const auto entry : tree) {
        if (std::find(spaces.begin(), spaces.end(), entry.space()) == spaces.end()) spaces.push_back(entry.space());
    }
    expect(engine.spaces().other_count() + 1 == spaces.size(), "a space goes with its last entity");
    std::size_t total = 0;
    for (const vc::space_id space : spaces) {
        const vc::detail::space_trees& own = engine.spaces()[space];
        for (std::uint32_t division = 0; division < own.division_count; ++division) {
            if (own.has(division))
                total += tree_inspector(engine, own.kind_of(division), own.trees[division]).inspect();
        }
    }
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
