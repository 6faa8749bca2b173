// Holds a region tree's engine to the rules of its layout.
#pragma once

#include <vicinity/region_tree.hpp>

#include "models/choices.hpp"

namespace models {

template <class S, std::size_t N>
class region_inspector {
    using region_index = vc::detail::region_index;
    using r_trees = vc::detail::r_tree_pool<S, N>;

public:
    explicit region_inspector(const vc::detail::regions_engine<S, N>& engine) : engine_(engine), tree_(engine.tree) {}

    void inspect() {
        std::size_t reached = 0;
        for (region_index region = vc::detail::root_index; region != vc::detail::no_region;
             region = tree_.next_in_subtree(vc::detail::root_index, region), ++reached) {
            expect(tree_.nodes.is_alive(region), "only live regions are linked");
            inspect_children(region);
            inspect_name(region);
            if (tree_.is_system(region)) inspect_members(region);
        }
        expect(reached == tree_.nodes.size(), "every region is below the root");
        expect(nodes_seen_ == tree_.child_index.node_count() + tree_.member_index.node_count(),
               "every node of the R-trees is in use");
    }

private:
    void inspect_children(region_index parent) {
        const auto& above = tree_.nodes[parent];
        std::vector<std::uint32_t> indexed;
        for (std::uint32_t place = 0; place < above.children.size; ++place) {
            const region_index child = tree_.child_of(parent, place);
            const auto& own = tree_.nodes[child];
            expect(own.parent == parent && tree_.links[child].place_in_parent == place && own.depth == above.depth + 1,
                   "a child knows its place");
            expect(own.is_active == (own.is_enabled && above.is_active) &&
                       (own.system == child || own.system == above.system),
                   "a child inherits from its parent");
            expect(tree_.links[child].jump != child && tree_.is_within(parent, tree_.links[child].jump),
                   "a jump leads to an ancestor");
            const bool can_be_entered = own.is_enabled && own.system != child;
            const auto shown =
                tree_.packets_of(parent)[place / vc::detail::lane_count].boxes.at(place % vc::detail::lane_count);
            expect(shown == (can_be_entered ? own.bounds : vc::detail::hull(vc::detail::vacant_point<S, N>)),
                   "a parent has the bounds of the children that a walk may enter");
            if (can_be_entered && above.is_wide) indexed.push_back(child);
        }
        expect(above.is_wide || above.children.size <= tree_.most_unindexed, "a parent of many is wide");
        expect(items_of(tree_.child_index, above.child_tree) == sorted(indexed),
               "a wide parent's R-tree has its children");
    }

    void inspect_members(region_index system) {
        std::vector<std::uint32_t> members;
        for (region_index region = system;
             (region = tree_.next_in_coordinates(system, region)) != vc::detail::no_region;) {
            members.push_back(region);
        }
        expect(items_of(tree_.member_index, tree_.links[system].member_tree) == sorted(members),
               "a system's R-tree has its regions");
    }

    void inspect_name(region_index region) const {
        const std::string_view name = engine_.names.name_of(region);
        for (const region_index scope : {tree_.nodes[region].parent, vc::detail::name_table::anywhere}) {
            int times = 0;
            engine_.names.for_each_named(scope, name, [&](region_index each) { times += each == region ? 1 : 0; });
            expect(times == (name.empty() ? 0 : 1), "a named region is in both of its lists");
        }
        if (region == vc::detail::root_index) return;
        const vc::detail::name_path outer = tree_.links[tree_.nodes[region].parent].names;
        const vc::detail::name_path own = tree_.links[region].names;
        expect(own == (name.empty() ? outer : extended(outer, name, tree_.is_system(region))), "a path of names");
        int namesakes = 0;
        engine_.names.for_each_named(vc::detail::name_table::anywhere, name,
                                     [&](region_index each) { namesakes += tree_.links[each].names == own ? 1 : 0; });
        expect((engine_.name_paths.unique(own) == region) == (namesakes == 1),
               "a path finds the one region that has it");
    }

    std::vector<std::uint32_t> items_of(const r_trees& trees, std::uint32_t root) {
        std::vector<std::uint32_t> items;
        if (root != vc::detail::none) inspect_node(trees, root, vc::detail::none, items);
        return sorted(items);
    }

    void inspect_node(const r_trees& trees, std::uint32_t number, std::uint32_t parent,
                      std::vector<std::uint32_t>& items) {
        const auto& node = trees[number];
        ++nodes_seen_;
        expect(node.parent == parent && node.count != 0, "a node knows its parent, and is not empty");
        for (std::uint32_t lane = 0; lane < node.count; ++lane) {
            const std::uint32_t child = node.children[lane];
            auto wanted = node.at(lane);
            if (node.level == 0) {
                wanted = {tree_.nodes[child].bounds, child, tree_.links[child].rank};
                expect(trees.leaf_of(child) == number, "an item knows its leaf");
                items.push_back(child);
            } else {
                wanted = trees[child].summary(child);
                expect(trees[child].level + 1 == node.level, "all leaves are on one level");
                inspect_node(trees, child, number, items);
            }
            expect(node.boxes.at(lane) == wanted.box && node.ranks[lane].priority == wanted.rank.priority &&
                       node.ranks[lane].sequence == wanted.rank.sequence,
                   "a lane has the bounds and the first rank of what is below it");
        }
    }

    const vc::detail::regions_engine<S, N>& engine_;
    const vc::detail::hierarchy<S, N>& tree_;
    std::size_t nodes_seen_ = 0;
};

template <class Point, class Value, class Shape>
void expect_sound_regions(const vc::region_tree<Point, Value, Shape>& tree) {
    region_inspector(vc::detail::region_link::source_of(tree).engine).inspect();
}

}  // namespace models
