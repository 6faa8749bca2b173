// The region engine's searches.
#pragma once

#include <vicinity/regions/algorithms/audit.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

using region_list = local_buffer<region_index, 256>;

template <scalar S, std::size_t N>
bool report_outside_in(const region_reader<S, N>& map, region_list& found, search_output<region_handle> out) {
    map.sort_outside_in(found.begin(), found.end());
    local_buffer<region_handle, 256> handles(out.workspace);
    for (const region_index region : found) handles.push_back(map.handle_of(region));
    return out.report({handles.begin(), handles.size()});
}

template <scalar S, std::size_t N>
region_handle regions_engine<S, N>::best_container(shapes source, const position& p, region_index from) const {
    const region_reader<S, N> map({*this, source});
    return map.handle_of(map.walk_from(
        from, [&](region_index region) { return map.is_active(region) && map.covers(region, p); },
        [&](region_index parent) { return map.first_child_at(parent, p); }));
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::find_in_ball(shapes source, const position& center, S radius, region_index from,
                                        output out) const {
    const region_reader<S, N> map({*this, source});
    const region_index system = map.system_of(from);
    if (!map.is_active(system) || !map.is_touched(system, center, radius)) return true;
    region_list found(out.workspace);
    found.push_back(system);
    map.for_each_member_touching(system, center, radius, [&](region_index region) { found.push_back(region); });
    return report_outside_in(map, found, out);
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::find_in_box(shapes source, const aabb<S, N>& area, region_index from, output out) const {
    const region_reader<S, N> map({*this, source});
    region_list found(out.workspace);
    const auto try_region = [&](region_index region) {
        if (map.fills_bounds(region) || map.shape_of(region).overlaps(to_box<std::array<S, N>>(area)))
            found.push_back(region);
        return true;
    };
    const region_index system = map.system_of(from);
    if (map.is_active(system) && touches(map.bounds_of(system), area) != 0) try_region(system);
    if (!found.empty()) map.search_members(system, area, try_region);
    return report_outside_in(map, found, out);
}

/// Lists the active regions below `top` whose bounds touch a window. They can be found by walking the subtree, or by
/// asking the system's R-tree, which also has those that are not below `top`. Either may be a thousand times the
/// quicker, so the two take turns, each with a growing budget, until one of them finishes.
template <scalar S, std::size_t N>
void list_descendants_near(const hierarchy<S, N>& tree, region_index top, const aabb<S, N>& window,
                           region_list& found) {
    const bool has_whole_system = tree.is_system(top);
    for (std::size_t budget = has_whole_system ? count_limit : 32;; budget *= 4) {
        found.clear();
        region_index region = top;
        for (std::size_t left = has_whole_system ? 0 : budget; left != 0; --left) {
            const bool is_searched = region == top || (tree.nodes[region].is_active && !tree.is_system(region));
            if (region != top && is_searched && touches(tree.nodes[region].bounds, window) != 0)
                found.push_back(region);
            region = tree.next_in_subtree(top, region, is_searched);
            if (region == no_region) return;
        }
        found.clear();
        std::size_t left = budget;
        const auto keep_if_below = [&](region_index member) {
            if (member != top && (has_whole_system || tree.is_within(member, top))) found.push_back(member);
            return left-- != 0;
        };
        if (tree.search_members(tree.nodes[top].system, window, keep_if_below)) return;
    }
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::find_within(shapes source, region_index top, generations which, const position& p, S limit,
                                       search_output<region_at_distance<S>> out) const {
    using hit = region_at_distance<S>;
    const region_reader<S, N> map({*this, source});
    if (!map.is_active(top)) return true;
    const aabb<S, N> window = inflated(hull(p), padded(limit));
    region_list candidates(out.workspace);
    if (which == generations::descendants) {
        list_descendants_near(tree, top, window, candidates);
    } else {
        map.search_children(top, window, [&](region_index child) {
            candidates.push_back(child);
            return true;
        });
    }
    local_buffer<hit, 128> found(out.workspace);
    for (const region_index region : candidates) {
        if (const S distance = map.distance_to(region, p); distance <= limit)
            found.push_back({map.handle_of(region), distance});
    }
    compact_sort(found.begin(), found.end(), [&](const hit& a, const hit& b) {
        return a.distance != b.distance ? a.distance < b.distance
                                        : map.is_outer(index_of(a.region), index_of(b.region));
    });
    return out.report({found.begin(), found.size()});
}

template <scalar S, std::size_t N>
region_handle regions_engine<S, N>::nearest_child(shapes source, region_index parent, const position& p) const {
    using score = std::pair<S, region_rank>;
    const region_reader<S, N> map({*this, source});
    region_index nearest = no_region;
    score best{unlimited<S>, {}};
    const auto score_of = [&](const aabb<S, N>& bounds, const region_rank& rank) {
        return score{reported_distance(distance_squared(p, bounds)), rank};
    };
    const auto could_be_nearest = [&](const aabb<S, N>& bounds, const region_rank& rank) {
        return score_of(bounds, rank) < best;
    };
    const auto measure = [&](region_index child) {
        if (const score own{map.distance_to(child, p), map.rank_of(child)}; own < best) {
            best = own;
            nearest = child;
        }
        return true;
    };
    if (map.is_active(parent)) map.search_children(parent, everywhere<S, N>, measure, could_be_nearest, score_of);
    return map.handle_of(nearest);
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::list_children(shapes source, region_index parent, output out) const {
    region_list found(out.workspace);
    for (std::uint32_t place = 0; place < tree.nodes[parent].children.size; ++place)
        found.push_back(tree.child_of(parent, place));
    return report_outside_in<S, N>({{*this, source}}, found, out);
}

template <scalar S, std::size_t N>
region_index regions_engine<S, N>::first_named_under(region_index parent, std::string_view name) const {
    region_index first = no_region;
    names.for_each_named(parent, name, [&](region_index each) {
        if (first == no_region || tree.is_outer(each, first)) first = each;
    });
    return first;
}

template <scalar S, std::size_t N>
region_handle regions_engine<S, N>::find_by_path(region_index from, std::string_view path) const {
    while (!path.empty() && from != no_region) {
        const std::string_view name = path.substr(0, path.find('/'));
        path.remove_prefix(lesser(name.size() + 1, path.size()));
        if (!name.empty()) from = first_named_under(from, name);
    }
    return tree.handle_of(from);
}

template <scalar S, std::size_t N>
region_handle regions_engine<S, N>::first_named(std::string_view name) const {
    return tree.handle_of(first_named_under(name_table::anywhere, name));
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::list_named(shapes source, std::string_view name, output out) const {
    region_list found(out.workspace);
    names.for_each_named(name_table::anywhere, name, [&](region_index each) { found.push_back(each); });
    return report_outside_in<S, N>({{*this, source}}, found, out);
}

/// A view with its true bounds, by whose size `nearest_point` judges the rounding.
template <scalar S, std::size_t N>
struct bounded_view : shape_view<S, N> {
    [[nodiscard]] box<std::array<S, N>> bounds() const { return to_box<std::array<S, N>>(extent); }

    aabb<S, N> extent;
};

template <scalar S, std::size_t N>
auto regions_engine<S, N>::nearest_point(shapes source, region_index region, const position& p) const
    -> result<position> {
    const region_reader<S, N> map({*this, source});
    const bounded_view<S, N> shape{map.shape_of(region), map.bounds_of(region)};
    if (!can_measure(shape)) return errc::unsupported_shape;
    return to_vec(vicinity::nearest_point(shape, to_point<std::array<S, N>>(p)));
}

template <scalar S, std::size_t N>
result<S> regions_engine<S, N>::distance_to(shapes source, region_index region, const position& p) const {
    const region_reader<S, N> map({*this, source});
    if (!can_measure(map.shape_of(region))) return errc::unsupported_shape;
    return map.distance_to(region, p);
}

template <scalar S, std::size_t N>
result<S> regions_engine<S, N>::distance_to_boundary(shapes source, region_index region, const position& p) const {
    const region_reader<S, N> map({*this, source});
    if (!can_measure(map.shape_of(region))) return errc::unsupported_shape;
    return map.distance_to_boundary(region, p);
}

template <scalar S, std::size_t N>
bool regions_engine<S, N>::audit(shapes source, function_ref<bool(const audit_finding<std::array<S, N>>&)> report,
                                 memory* workspace) const {
    const region_reader<S, N> map({*this, source});
    auditor<S, N> inspector(map, workspace);
    for (std::uint32_t slot = 0; slot < map.slot_count(); ++slot) {
        const region_index region{slot};
        const bool is_walked = tree.nodes.is_alive(region) && map.is_active(region) && !map.is_system(region);
        if (is_walked && !inspector.inspect(region, report)) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
