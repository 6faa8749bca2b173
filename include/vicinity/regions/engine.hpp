// A region tree without its shapes and values: the links, the indexes, the names and the log of edits.
#pragma once

#include <vicinity/containers/history_log.hpp>
#include <vicinity/core/engine.hpp>
#include <vicinity/geometry/algorithms/shape_view.hpp>
#include <vicinity/regions/storage/edited_areas.hpp>
#include <vicinity/regions/storage/hierarchy.hpp>
#include <vicinity/regions/storage/name_table.hpp>
#include <vicinity/regions/storage/pose_table.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The one way from an engine to the shapes, which the shell keeps. It is never asked for a box or a universe.
template <scalar S, std::size_t N>
struct shape_source {
    const void* shapes;
    shape_view<S, N> (*view_of)(const void* shapes, region_index region);
};

/// What the engine keeps of a shape.
template <scalar S, std::size_t N>
struct shape_summary {
    aabb<S, N> bounds;
    bool is_box;
    bool is_universe;
};

template <scalar S>
struct region_at_distance {
    region_handle region;
    S distance;
};

/// Where a search's answers go: all at once, in order.
template <class Hit>
struct search_output {
    function_ref<bool(slice<const Hit>)> report;  // Returns whether the user's sink took them all.
    memory* workspace;
};

/// What the log keeps of an edit. Trackers read it to find the agents that the edit concerns.
template <scalar S, std::size_t N>
struct region_edit {
    aabb<S, N> area;  // Where answers may have changed.
    region_index system;
    region_index region;  // Its occupants are concerned wherever they are.
};

enum class generations : std::uint8_t { children, descendants };
enum class vector_kind : std::uint8_t { point, direction };

/// The shell checks the arguments: regions are alive, and points are in range. An edit does all that can fail first.
template <scalar S, std::size_t N>
class regions_engine {
public:
    using position = vec<S, N>;
    using shapes = shape_source<S, N>;
    using output = search_output<region_handle>;

    static constexpr engine_kind kind = engine_kind::regions;

    explicit regions_engine(memory* resource)
        : tree(resource), names(resource), name_paths(resource), poses(resource), log(resource) {
        tree.nodes.add({});
        tree.links.push_back({});
    }
    static void parts(auto list) {
        using self = regions_engine;
        list(&self::tree, &self::names, &self::name_paths, &self::poses, &self::log);
    }

    // Edits

    /// Returns the slot that `add` will take. That `add` cannot fail.
    region_index prepare_to_add(region_index parent, const region_options& options);

    region_handle add(region_index parent, const shape_summary<S, N>& shape, fingerprint of_shape,
                      const region_options& options);

    /// Calls `forget(region)` for each of the subtree.
    void remove(region_index top, function_ref<void(region_index)> forget);
    errc reparent(region_index region, region_index parent);
    void reshape(region_index region, const shape_summary<S, N>& shape);

    /// Makes room, calls `move_shapes`, and unless that refuses takes the subtree's new bounds from `bounds_of`.
    /// With the root for `top` it is a shift of the origin, which counts as an edit of no region.
    errc translate(region_index top, function_ref<errc()> move_shapes,
                   function_ref<aabb<S, N>(region_index)> bounds_of);
    void set_priority(region_index region, int priority);
    void set_enabled(region_index region, bool is_enabled);
    void set_name(region_index region, std::string_view name);
    void note_new_value(region_index region);
    void reserve(std::size_t count);

    // Searches

    [[nodiscard]] region_handle best_container(shapes source, const position& p, region_index from) const;
    [[nodiscard]] bool find_in_box(shapes source, const aabb<S, N>& area, region_index from, output out) const;
    [[nodiscard]] bool find_in_ball(shapes source, const position& center, S radius, region_index from,
                                    output out) const;
    [[nodiscard]] bool find_within(shapes source, region_index top, generations which, const position& p, S limit,
                                   search_output<region_at_distance<S>> out) const;
    [[nodiscard]] region_handle nearest_child(shapes source, region_index parent, const position& p) const;
    [[nodiscard]] bool list_children(shapes source, region_index parent, output out) const;
    [[nodiscard]] region_handle find_by_path(region_index from, std::string_view path) const;
    [[nodiscard]] region_handle first_named(std::string_view name) const;
    [[nodiscard]] bool list_named(shapes source, std::string_view name, output out) const;
    [[nodiscard]] result<position> nearest_point(shapes source, region_index region, const position& p) const;
    [[nodiscard]] result<S> distance_to(shapes source, region_index region, const position& p) const;
    [[nodiscard]] result<S> distance_to_boundary(shapes source, region_index region, const position& p) const;
    [[nodiscard]] bool audit(shapes source, function_ref<bool(const audit_finding<std::array<S, N>>&)> report,
                             memory* workspace) const;
    [[nodiscard]] result<vec<double, N>> convert(const position& given, vector_kind meaning, region_index from,
                                                 region_index to, memory* workspace) const;

    static auto calls() {
        using self = regions_engine;
        return call_list<&self::prepare_to_add, &self::add, &self::remove, &self::reparent, &self::reshape,
                         &self::translate, &self::set_priority, &self::set_enabled, &self::set_name,
                         &self::note_new_value, &self::reserve, &self::best_container, &self::find_in_box,
                         &self::find_in_ball, &self::find_within, &self::nearest_child, &self::list_children,
                         &self::find_by_path, &self::first_named, &self::list_named, &self::nearest_point,
                         &self::distance_to, &self::distance_to_boundary, &self::audit, &self::convert>{};
    }

    hierarchy<S, N> tree;
    name_table names;
    name_path_index name_paths;
    pose_table<S, N> poses;
    history_log<region_edit<S, N>> log;

private:
    /// Enough to move each region once between two updates. The log grows with the tree, and never in an edit.
    void provide_log_for(std::size_t region_count) { log.provide_for(greater<std::size_t>(2 * region_count, 256)); }

    void list_name_path(region_index region) noexcept;
    void unlist_name_path(region_index region) noexcept;
    void renew_name_paths(region_index top) noexcept;
    void follow_subtree(region_index top, function_ref<aabb<S, N>(region_index)> bounds_of, std::size_t spare_nodes);
    void record(region_index region) noexcept;
    void record_subtree(region_index top) noexcept;
    [[nodiscard]] region_index first_named_under(region_index parent, std::string_view name) const;
};

/// What a tree hands to whoever reads it, such as a tracker. Only a `region_reader` looks inside.
template <scalar S, std::size_t N>
struct region_source {
    const regions_engine<S, N>& engine;
    shape_source<S, N> shapes;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
