// The region engine's edits. Each tells the log where answers may have changed.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/regions/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
region_index regions_engine<S, N>::prepare_to_add(region_index parent, const region_options& options) {
    const region_index region{tree.nodes.prepare()};
    names.stage(region, options.name);
    if (!options.name.empty()) name_paths.make_room(options.coordinate_system);
    tree.links.extend(region + std::size_t{1}, {});
    provide_log_for(tree.links.size());
    tree.make_room_under(parent);
    return region;
}

template <scalar S, std::size_t N>
region_handle regions_engine<S, N>::add(region_index parent, const shape_summary<S, N>& shape, fingerprint of_shape,
                                        const region_options& options) {
    const region_handle handle = tree.nodes.add(
        {.bounds = shape.bounds, .fills_bounds = shape.is_box || shape.is_universe, .is_enabled = options.enabled});
    const region_index region = index_of(handle);
    const std::uint64_t stamp = unique_stamp();
    tree.nodes[region].system = options.coordinate_system ? region : tree.nodes[parent].system;
    tree.links[region] = {.rank = {options.priority},
                          .added_at = tree.sequence + 1,
                          .edited_at = tree.sequence + 1,
                          .birth = stamp,
                          .value_stamp = stamp,
                          .is_universe = shape.is_universe};
    tree.attach(region, parent);
    names.commit(region, parent);
    list_name_path(region);
    ++tree.additions;
    tree.links[region].fingerprint = of_shape.add(options.coordinate_system, names.name_of(region)).value() | 1U;
    log.append({shape.bounds, tree.nodes[region].system, no_region});
    return handle;
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::remove(region_index top, function_ref<void(region_index)> forget) {
    VICINITY_ASSERT(top != root_index);
    record_subtree(top);
    for (region_index region = top;;) {
        while (tree.nodes[region].children.size != 0)
            region = tree.child_of(region, tree.nodes[region].children.size - 1);
        const region_index parent = tree.nodes[region].parent;
        tree.detach(region);
        tree.children.release(tree.nodes[region].children);
        unlist_name_path(region);
        names.erase(region);
        poses.erase(region);
        forget(region);
        tree.nodes.remove(region);
        if (region == top) return;
        region = parent;
    }
}

template <scalar S, std::size_t N>
errc regions_engine<S, N>::reparent(region_index region, region_index parent) {
    const region_index old_parent = tree.nodes[region].parent;
    if (tree.is_within(parent, region)) return errc::cycle;
    if (tree.nodes[parent].system != tree.nodes[old_parent].system) return errc::different_system;
    if (parent == old_parent) return errc::ok;
    tree.make_room_under(parent);
    tree.detach(region);
    tree.attach(region, parent);
    names.reparent(region, parent);
    if (tree.links[parent].names != tree.links[old_parent].names) renew_name_paths(region);
    record_subtree(region);
    return errc::ok;
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::reshape(region_index region, const shape_summary<S, N>& shape) {
    tree.make_room_to_reindex();
    record(region);
    tree.nodes[region].bounds = shape.bounds;
    tree.nodes[region].fills_bounds = shape.is_box || shape.is_universe;
    tree.links[region].is_universe = shape.is_universe;
    tree.reindex(region);
    record(region);
}

template <scalar S, std::size_t N>
errc regions_engine<S, N>::translate(region_index top, function_ref<errc()> move_shapes,
                                     function_ref<aabb<S, N>(region_index)> bounds_of) {
    std::size_t spare_nodes = 0;
    if (!tree.is_system(top)) {
        std::size_t count = 0;
        for (region_index region = top; region != no_region; region = tree.next_in_coordinates(top, region)) ++count;
        const std::size_t each_takes = tree.member_index.nodes_per_insertion() + 1;
        spare_nodes = lesser(count * each_takes, tree.member_index.node_count() / 8 + 8 * each_takes);
        tree.member_index.reserve_nodes(spare_nodes);
        tree.make_room_to_reindex();
    }

    // If a shape of the user's throws, the indexes still follow those that have moved.
    undo_guard follow_shapes([&] {
        if (top != root_index) record_subtree(top);
        if (tree.is_system(top)) {
            tree.refit_system(top, bounds_of);
        } else {
            follow_subtree(top, bounds_of, spare_nodes);
        }
        top != root_index ? record_subtree(top) : log.append({everywhere<S, N>, root_index, no_region});
    });
    const errc error = move_shapes();
    if (error != errc::ok) follow_shapes.dismiss();
    return error;
}

/// Below the top, siblings move together, so their parents' R-trees are refitted in place. In the system's R-tree they
/// are among regions that stay, and are inserted anew. That takes about as many nodes as it frees, but it could take
/// far more. So should the spare nodes run out, the rest are refitted too.
template <scalar S, std::size_t N>
void regions_engine<S, N>::follow_subtree(region_index top, function_ref<aabb<S, N>(region_index)> bounds_of,
                                          std::size_t spare_nodes) {
    r_tree_pool<S, N>& members = tree.member_index;
    const std::size_t most_nodes = members.node_count() + spare_nodes;
    tree.nodes[top].bounds = bounds_of(top);
    tree.reindex(top);
    for (region_index region = top; (region = tree.next_in_coordinates(top, region)) != no_region;) {
        tree.nodes[region].bounds = bounds_of(region);
        tree.refit_in_parent(region);
        if (members.node_count() + members.nodes_per_insertion() <= most_nodes) {
            tree.reindex_in_system(region);
        } else {
            members.refit(region, tree.nodes[region].bounds);
        }
    }
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::set_priority(region_index region, int priority) {
    tree.make_room_to_reindex();
    tree.links[region].rank.priority = priority;
    tree.reindex(region);
    record(region);
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::set_enabled(region_index region, bool is_enabled) {
    if (tree.nodes[region].is_enabled == is_enabled) return;
    tree.make_room_to_reindex();
    tree.set_enabled(region, is_enabled);
    record_subtree(region);
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::set_name(region_index region, std::string_view name) {
    names.stage(region, name);
    if (!name.empty()) name_paths.make_room(tree.is_system(region));
    unlist_name_path(region);
    names.commit_in_place_of_old(region, tree.nodes[region].parent);
    list_name_path(region);
    renew_name_paths(region);
    name_paths.note_change();
    log.append({nowhere<S, N>, tree.nodes[region].system, no_region});
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::note_new_value(region_index region) {
    if (region == root_index) return;
    tree.links[region].value_stamp = unique_stamp();
    tree.links[region].value_set_at = ++tree.sequence;
    log.append({nowhere<S, N>, tree.nodes[region].system, region});
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::reserve(std::size_t count) {
    tree.nodes.reserve(count);
    tree.links.reserve(count);
    tree.child_index.reserve(count);
    tree.member_index.reserve(count);
    provide_log_for(count);
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::list_name_path(region_index region) noexcept {
    const std::string_view name = names.name_of(region);
    const name_path outer = tree.links[tree.nodes[region].parent].names;
    tree.links[region].names = name.empty() ? outer : extended(outer, name, tree.is_system(region));
    if (!name.empty()) name_paths.insert(tree.links[region].names, region);
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::unlist_name_path(region_index region) noexcept {
    if (!names.name_of(region).empty()) name_paths.erase(tree.links[region].names, region);
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::renew_name_paths(region_index top) noexcept {
    for (region_index region = top; region != no_region; region = tree.next_in_subtree(top, region)) {
        unlist_name_path(region);
        list_name_path(region);
        if (!names.name_of(region).empty()) name_paths.note_change();
    }
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::record(region_index region) noexcept {
    tree.links[region].edited_at = ++tree.sequence;
    log.append({tree.nodes[region].bounds, tree.nodes[region].system, region});
}

template <scalar S, std::size_t N>
void regions_engine<S, N>::record_subtree(region_index top) noexcept {
    aabb<S, N> area = nowhere<S, N>;
    ++tree.sequence;
    for (region_index region = top; region != no_region; region = tree.next_in_coordinates(top, region)) {
        area = hull(area, tree.nodes[region].bounds);
        tree.links[region].edited_at = tree.sequence;
    }
    log.append({area, tree.nodes[top].system, top});
}

}  // namespace vicinity::detail::inline VICINITY_ISA
