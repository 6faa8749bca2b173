// The neighbor grid's public class. Each call converts its arguments, and hands them to the engine.
#pragma once

#include <vicinity/geometry/algorithms/sweep.hpp>
#include <vicinity/grid/adapters.hpp>

namespace vicinity {

/// Takes `(i, j)`, or `(i, j, offset, distance_squared)` where the offset leads from i's center to j's, or those and
/// `distance`.
template <class Sink, class Point>
concept grid_pair_sink = pair_sink<Sink, std::uint32_t, std::uint32_t> ||
                         visitor<Sink, std::uint32_t, std::uint32_t, Point, scalar_of<Point>> ||
                         visitor<Sink, std::uint32_t, std::uint32_t, Point, scalar_of<Point>, scalar_of<Point>>;

/// Takes `(i, span of indices)`.
template <class Visitor>
concept grid_list_visitor = visitor<Visitor, std::uint32_t, std::span<const std::uint32_t>>;

/// Answers a frame's questions about many things that all move: points, spheres or boxes, on layers. It is rebuilt from
/// the caller's own range, and names each body by its index there. It has no bounds, and its memory follows the number
/// of bodies. Many threads may make const calls at once.
template <point Point>
class neighbor_grid {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using options_type = grid_options<Point>;
    using radius_type = search_radius<scalar_type>;
    using index_span = std::span<const std::uint32_t>;
    using neighbor_span = std::span<const neighbor<Point>>;
    using hit_type = grid_cast_hit<scalar_type>;  ///< What a cast gives.

    /// Allocates nothing. Bad options are misuse.
    VICINITY_INLINE neighbor_grid() : neighbor_grid(options_type{}) {}
    VICINITY_INLINE explicit neighbor_grid(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy is a snapshot. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(neighbor_grid);

    // Filling

    /// Replaces all bodies, in linear time. `place_of` gives each element's point, sphere or box, and `layers_of` its
    /// layers, which are otherwise all. Bad bodies are skipped and reported. An executor's tasks call the projections.
    template <walkable_range Range, class PlaceOf, projection<Range, layer_mask> LayersOf,
              executor Executor = serial_executor>
        requires place_projection<PlaceOf, Range, Point>
    VICINITY_PER_ISA batch_report rebuild(Range&& range, PlaceOf place_of, LayersOf layers_of,
                                          Executor&& execute = {}) {
        const std::size_t count = detail::size_of(range);
        if (count > engine::size_limit) return {.skipped = count, .error = errc::limit_reached};
        const detail::range_reader<Point, Range, PlaceOf, LayersOf> read(range, place_of, layers_of);
        state_.changes.note();
        return detail::run<&engine::rebuild>(
            state_.engine, input{detail::narrow(count), read.form, read},
            indexable_range<Range> ? detail::executor_ref(execute) : detail::executor_ref());
    }
    template <walkable_range Range, class PlaceOf = detail::identity, executor Executor = serial_executor>
        requires place_projection<PlaceOf, Range, Point>
    VICINITY_INLINE batch_report rebuild(Range&& range, PlaceOf place_of = {}, Executor&& execute = {}) {
        return rebuild(range, std::move(place_of), detail::on_all_layers{}, execute);
    }
    template <walkable_range Range, executor Executor>
    VICINITY_INLINE batch_report rebuild(Range&& range, Executor&& execute) {
        return rebuild(range, detail::identity{}, execute);
    }

    /// Adds a point, a sphere or a box. It takes amortized logarithmic time, as the other single edits do, and memory
    /// follows the largest index. It refuses a bad body, an index that is in use, and one of `count_limit` or more.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> insert(std::size_t index, const Position& position,
                                        const grid_body_options& options = {}) {
        return noted(detail::run<&engine::insert>(state_.engine, index,
                                                  detail::body_of(detail::to_vec<Point>(position)), options.layers));
    }
    template <box_or_sphere<Point> Body>
    VICINITY_INLINE result<void> insert(std::size_t index, const Body& body, const grid_body_options& options = {}) {
        return noted(detail::run<&engine::insert>(state_.engine, index, detail::body_of(body), options.layers));
    }

    /// Bulk insert: each element's body under its index. Those that `insert` would refuse are skipped and reported.
    template <walkable_range Range, class PlaceOf, projection<Range, std::size_t> IndexOf,
              projection<Range, layer_mask> LayersOf = detail::on_all_layers>
        requires place_projection<PlaceOf, Range, Point>
    VICINITY_PER_ISA batch_report insert_all(Range&& range, PlaceOf place_of, IndexOf index_of,
                                             LayersOf layers_of = {}) {
        const std::size_t count = detail::size_of(range);
        if (count > engine::size_limit) return {.skipped = count, .error = errc::limit_reached};
        const detail::range_reader<Point, Range, PlaceOf, LayersOf> read(range, place_of, layers_of);
        const auto read_with_indices = [&](detail::slot_range numbers, const auto& out) {
            read(numbers, out);
            read.for_each(numbers, [&](std::size_t i, detail::element_of<Range> element) {
                const auto index = static_cast<std::size_t>(detail::project(index_of, element));
                out.ids[i] = index < engine::size_limit ? detail::narrow(index) : detail::none;
            });
        };
        state_.changes.note();
        return detail::run<&engine::insert_all>(state_.engine,
                                                input{detail::narrow(count), read.form, read_with_indices});
    }

    /// Puts a body's center there, and keeps its size. It refuses an unknown index and a bad position.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> move(std::size_t index, const Position& position) {
        return noted(
            detail::run<&engine::move>(state_.engine, index, detail::body_of(detail::to_vec<Point>(position))));
    }

    /// Gives the index exactly this body, whatever it had before.
    template <box_or_sphere<Point> Body>
    VICINITY_INLINE result<void> move(std::size_t index, const Body& body) {
        return noted(detail::run<&engine::move>(state_.engine, index, detail::body_of(body)));
    }

    /// Refuses an unknown index.
    VICINITY_INLINE result<void> set_layers(std::size_t index, layer_mask layers) {
        return noted(detail::run<&engine::set_layers>(state_.engine, index, layers));
    }

    /// Refuses an unknown index.
    VICINITY_INLINE result<void> remove(std::size_t index) {
        return noted(detail::run<&engine::remove>(state_.engine, index));
    }

    /// Subtracts `origin` from every body, in linear time. It is refused if one would leave the range of coordinates. A
    /// wrapping world stays where it is, and the bodies are folded into it.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> shift_origin(const Position& origin) {
        return noted(detail::run<&engine::shift_origin>(state_.engine, detail::to_vec<Point>(origin)));
    }

    /// Removes all bodies, and keeps the memory.
    VICINITY_INLINE void clear() noexcept {
        state_.changes.note();
        state_.engine.clear();
    }

    /// Room to rebuild from `count` bodies of the kinds that it holds. It refuses a count above `count_limit`.
    VICINITY_INLINE result<void> reserve(std::size_t count) {
        if (count > engine::size_limit) return errc::limit_reached;
        state_.changes.note();
        detail::run<&engine::reserve>(state_.engine, count);
        return {};
    }

    /// Gives back all scratch and spare room, in linear time. No later answer or order changes.
    VICINITY_INLINE void shrink_to_fit() {
        state_.changes.note();
        detail::run<&engine::shrink_to_fit>(state_.engine);
        state_.neighbors.shrink_to_fit();
    }

    // Searches. One with a bad shape, position or path finds nothing, and a cast says so in its result.

    /// The index of each body that shares a point with the shape. A wrapping grid tests each body's image that is
    /// nearest to the shape's middle.
    template <shape<Point> Shape, sink<std::uint32_t> Sink>
    VICINITY_INLINE flow query(const Shape& shape, Sink&& sink, const grid_query_options& options = {}) const {
        return detail::flow_of(
            detail::query_grid<Point>(state_.engine, shape, options.layers, detail::outlet(sink, state_.changes)));
    }

    /// Gives `(index, distance)` for the `k` nearest that `filter(index)` accepts: nearest first, and equally near ones
    /// by index.
    template <point_like<Point> Position = Point, sink<std::uint32_t, scalar_of<Point>> Sink,
              std::predicate<const std::uint32_t&> Filter = detail::accept_all>
    VICINITY_PER_ISA flow nearest(const Position& position, std::size_t k, Sink&& sink,
                                  const grid_search_options<scalar_type>& search = {}, Filter filter = {}) const {
        const detail::outlet out(sink, state_.changes);
        const auto accepts = detail::index_filter_for(out, filter);
        const auto accepts_if_any = detail::unless_absent<detail::function_ref<bool(std::uint32_t)>, Filter>(accepts);
        return detail::flow_of(detail::run<&engine::nearest>(state_.engine, detail::to_vec<Point>(position), k, search,
                                                             accepts_if_any, out));
    }

    /// Gives `(index, distance)` for all that a ray, a segment or a swept shape touches, in order. A path that starts
    /// in a body hits it at zero. A visitor that returns a distance shortens the path to it.
    template <cast_path<Point> Path, cast_sink<std::uint32_t, scalar_of<Point>> Sink>
    VICINITY_PER_ISA cast_result<flow> cast(const Path& path, Sink&& sink,
                                            const grid_query_options& options = {}) const {
        const detail::outlet out(sink, state_.changes);
        auto plain = detail::plain_path_of(path);
        plain.skips_resting = options.skips_resting;
        if (const errc error = plain.validate(); error != errc::ok) return {flow::proceed, error};
        scalar_type limit = unlimited<scalar_type>;
        const auto report = [&](std::uint32_t index, scalar_type distance) {
            return detail::report_hit(out, sink, index, distance, limit);
        };
        return detail::flow_of(detail::run<&engine::cast_in_order>(state_.engine, plain, options, limit, report));
    }

    /// The nearest hit. With an exact test of `(index, distance)`, the nearest by that test's distances. Never
    /// allocates.
    template <cast_path<Point> Path, exact_test<std::uint32_t, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] VICINITY_INLINE cast_result<std::optional<hit_type>> cast_first(
        const Path& path, const grid_query_options& options = {}, Test test = {}) const {
        return cast_for(detail::cast_goal::first_hit, path, options, test);
    }

    /// Whether there is any hit: a line of sight. It ends at the first that the test confirms. Never allocates.
    template <cast_path<Point> Path, exact_test<std::uint32_t, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] VICINITY_INLINE cast_result<bool> cast_any(const Path& path, const grid_query_options& options = {},
                                                             Test test = {}) const {
        const auto hit = cast_for(detail::cast_goal::any_hit, path, options, test);
        return {hit.has_value(), hit.error()};
    }

    /// The point and the normal at which a path makes one of its hits. In a wrapping grid they are where the path is,
    /// and not folded. A bad path and an unknown index are misuse.
    template <cast_path<Point> Path>
    [[nodiscard]] VICINITY_PER_ISA cast_impact<Point> impact(const Path& path, const hit_type& hit) const {
        const auto plain = detail::plain_path_of(path);
        detail::insist(plain.is_valid(), "A bad path has no impact.");
        const auto met = detail::image_met_by(plain, hit.distance, body_of(hit.index), store().world);
        return detail::impact_of<Point>(plain, detail::primitive_of(met.core, met.radius), hit.distance);
    }

    // Batches of casts. Bad paths are skipped and reported. An executor's tasks call `path_of` and the exact test,
    // which takes `(i, index, distance)`. The sink is called on this thread, in order.

    /// `cast_first` for each element, and much quicker for many short paths: gives `(i, hit)` for those that hit.
    template <indexable_range Range, path_projection<Range, Point> PathOf,
              sink<std::size_t, grid_cast_hit<scalar_of<Point>>> Sink,
              batch_test<std::uint32_t, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    VICINITY_PER_ISA cast_report for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink,
                                                    const grid_query_options& options = {}, Test test = {},
                                                    Executor&& execute = {}) const {
        const detail::outlet out(sink, state_.changes);
        return cast_all(
            detail::cast_goal::first_hit, range, path_of, options, test, execute,
            [&](std::size_t i, const auto& found) { return out(i, hit_type{found.entity, found.distance}); });
    }
    template <indexable_range Range, path_projection<Range, Point> PathOf,
              sink<std::size_t, grid_cast_hit<scalar_of<Point>>> Sink, executor Executor>
    VICINITY_INLINE cast_report for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink,
                                                   const grid_query_options& options, Executor&& execute) const {
        return for_each_first_hit(range, std::move(path_of), sink, options, detail::accept_all{}, execute);
    }

    /// The same for `cast_any`: gives `i` for those that hit.
    template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink,
              batch_test<std::uint32_t, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    VICINITY_PER_ISA cast_report for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                  const grid_query_options& options = {}, Test test = {},
                                                  Executor&& execute = {}) const {
        const detail::outlet out(sink, state_.changes);
        return cast_all(detail::cast_goal::any_hit, range, path_of, options, test, execute,
                        [&](std::size_t i, const auto& /*found*/) { return out(i); });
    }
    template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink, executor Executor>
    VICINITY_INLINE cast_report for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                 const grid_query_options& options, Executor&& execute) const {
        return for_each_blocked(range, std::move(path_of), sink, options, detail::accept_all{}, execute);
    }

    // Whole-set passes. Distances are between surfaces. Each refuses a negative or non-finite radius, and then visits
    // nothing. With an executor, each calls its visitor from the tasks, on several threads at once. A span lasts for
    // the call that it is given to. One that takes `other` goes from this grid's bodies to that one's, which must wrap
    // alike.

    /// Each two bodies that share a point, once. Visits that run at the same time never share a body, and a body's
    /// visits come in the same order with any executor or none. That holds for all pair passes.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    VICINITY_INLINE flow for_each_overlapping_pair(Sink&& sink, const layer_pair& layers = {},
                                                   Executor&& execute = {}) const {
        return for_each_overlapping_pair(*this, sink, layers, execute);
    }
    template <grid_pair_sink<Point> Sink, executor Executor>
    VICINITY_INLINE flow for_each_overlapping_pair(Sink&& sink, Executor&& execute) const {
        return for_each_overlapping_pair(*this, sink, {}, execute);
    }
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    VICINITY_INLINE flow for_each_overlapping_pair(const neighbor_grid& other, Sink&& sink,
                                                   const layer_pair& layers = {}, Executor&& execute = {}) const {
        return detail::flow_of(*pair_with(other, detail::pairing::overlapping, 0, layers, sink, execute));
    }
    template <grid_pair_sink<Point> Sink, executor Executor>
    VICINITY_INLINE flow for_each_overlapping_pair(const neighbor_grid& other, Sink&& sink, Executor&& execute) const {
        return for_each_overlapping_pair(other, sink, {}, execute);
    }

    /// Takes the points for spheres: each pair within the sum of its two radii, once.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_overlapping_pair(radius_type radius, Sink&& sink,
                                                           Executor&& execute = {}) const {
        return pair_with(*this, detail::pairing::within_sum, radius, {}, sink, execute).error();
    }

    /// Each pair within the radius, once. With a radius for each index, which only a grid of points takes, it is the
    /// larger of the two, or with `other` that of this grid's point.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_pair(radius_type radius, Sink&& sink, const layer_pair& layers = {},
                                               Executor&& execute = {}) const {
        return for_each_pair(*this, radius, sink, layers, execute);
    }
    template <grid_pair_sink<Point> Sink, executor Executor>
    VICINITY_INLINE result<void> for_each_pair(radius_type radius, Sink&& sink, Executor&& execute) const {
        return for_each_pair(*this, radius, sink, {}, execute);
    }
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_pair(const neighbor_grid& other, radius_type radius, Sink&& sink,
                                               const layer_pair& layers = {}, Executor&& execute = {}) const {
        return pair_with(other, detail::pairing::within_radius, radius, layers, sink, execute).error();
    }
    template <grid_pair_sink<Point> Sink, executor Executor>
    VICINITY_INLINE result<void> for_each_pair(const neighbor_grid& other, radius_type radius, Sink&& sink,
                                               Executor&& execute) const {
        return for_each_pair(other, radius, sink, {}, execute);
    }

    /// Searches once for the pairs within the radius. Until the bodies change, `for_each_pair` with that very radius
    /// and all layers then gives the same pairs in the same order with no search. It takes 8 bytes a pair, and is no
    /// part of a copy.
    template <executor Executor = serial_executor>
    VICINITY_INLINE result<void> cache_pairs(scalar_type radius, Executor&& execute = {}) {
        state_.changes.note();
        return detail::run<&engine::cache_pairs>(state_.engine, radius, detail::executor_ref(execute));
    }

    /// Calls `visit(i, neighbors)` for each body of the first side, with its `k` nearest of the second within
    /// `max_distance`, which may be `unlimited`, in the order of `nearest`. It is not its own neighbor.
    template <grid_list_visitor Visitor, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                  const nearest_pass_options& options = {},
                                                  Executor&& execute = {}) const {
        return for_each_nearest(*this, k, max_distance, visit, options, execute);
    }
    template <grid_list_visitor Visitor, executor Executor = serial_executor>
    VICINITY_PER_ISA result<void> for_each_nearest(const neighbor_grid& other, std::size_t k, scalar_type max_distance,
                                                   Visitor&& visit, const nearest_pass_options& options = {},
                                                   Executor&& execute = {}) const {
        const auto out = start_pass(other, visit);
        return detail::run<&engine::nearest_lists>(state_.engine, other.state_.engine,
                                                   detail::grid_nearest_request<scalar_type>{k, max_distance, options},
                                                   detail::list_visitor_for(out), detail::executor_ref(execute));
    }

    /// The same for two sides that are at hand as a `layer_pair`.
    template <grid_list_visitor Visitor, std::same_as<layer_pair> Sides, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                  const Sides& layers, Executor&& execute = {}) const {
        return for_each_nearest(*this, k, max_distance, visit, layers, execute);
    }
    template <grid_list_visitor Visitor, std::same_as<layer_pair> Sides, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_nearest(const neighbor_grid& other, std::size_t k, scalar_type max_distance,
                                                  Visitor&& visit, const Sides& layers, Executor&& execute = {}) const {
        return for_each_nearest(other, k, max_distance, visit, {.first = layers.first, .second = layers.second},
                                execute);
    }

    /// The same for all layers, on an executor.
    template <grid_list_visitor Visitor, executor Executor>
    VICINITY_INLINE result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                  Executor&& execute) const {
        return for_each_nearest(*this, k, max_distance, visit, execute);
    }
    template <grid_list_visitor Visitor, executor Executor>
    VICINITY_INLINE result<void> for_each_nearest(const neighbor_grid& other, std::size_t k, scalar_type max_distance,
                                                  Visitor&& visit, Executor&& execute) const {
        return for_each_nearest(other, k, max_distance, visit, nearest_pass_options{}, execute);
    }

    /// Calls `visit(i, neighbors)` for each body, whatever its layers, in an order that keeps neighbors together. It is
    /// not its own neighbor. With a radius for each index, its neighbors are those within its own.
    template <grid_list_visitor Visitor, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_neighborhood(radius_type radius, Visitor&& visit,
                                                       Executor&& execute = {}) const {
        return for_each_neighborhood(*this, radius, visit, execute);
    }
    template <grid_list_visitor Visitor, executor Executor = serial_executor>
    VICINITY_PER_ISA result<void> for_each_neighborhood(const neighbor_grid& other, radius_type radius, Visitor&& visit,
                                                        Executor&& execute = {}) const {
        const auto out = start_pass(other, visit);
        return detail::run<&engine::neighborhoods>(state_.engine, other.state_.engine, radius,
                                                   detail::list_visitor_for(out), detail::executor_ref(execute));
    }

    /// The same, with each neighbor's offset and squared distance, from center to center.
    template <visitor<std::uint32_t, std::span<const neighbor<Point>>> Visitor, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_neighborhood_with_offsets(radius_type radius, Visitor&& visit,
                                                                    Executor&& execute = {}) const {
        return for_each_neighborhood_with_offsets(*this, radius, visit, execute);
    }
    template <visitor<std::uint32_t, std::span<const neighbor<Point>>> Visitor, executor Executor = serial_executor>
    VICINITY_PER_ISA result<void> for_each_neighborhood_with_offsets(const neighbor_grid& other, radius_type radius,
                                                                     Visitor&& visit, Executor&& execute = {}) const {
        const auto out = start_pass(other, visit);
        typename decltype(state_.neighbors)::loan loan(state_.neighbors, state_.options.memory);
        auto* const by_task =
            loan.take(detail::is_serial<Executor> ? 1 : detail::split_for_lists(store().set.size()).tasks);
        return detail::run<&engine::neighborhoods_with_offsets>(state_.engine, other.state_.engine, radius,
                                                                detail::neighbor_visitor_for<Point>(out, by_task),
                                                                detail::executor_ref(execute));
    }

    // Cells: the cubes of `cell_size`. A body is in that of its center.

    /// The indices sorted by cell, in linear time, and at once until the bodies change. Sort your own arrays this way
    /// now and then, and neighbors lie together in memory. The span lasts until the next change.
    [[nodiscard]] VICINITY_INLINE index_span cell_order() {
        const detail::slice<const std::uint32_t> order = detail::run<&engine::cell_order>(state_.engine);
        return {order.data(), order.size()};
    }

    /// Each occupied cell with its bodies, in that order.
    template <sink<grid_cell<Point>> Sink>
    VICINITY_PER_ISA flow for_each_cell(Sink&& sink) {
        const detail::outlet out(sink, state_.changes);
        const auto key_of = [&](std::uint32_t index) {
            return detail::cell_key_of(store().body_of(index).center(), store().cell_size);
        };
        for (index_span rest = cell_order(); !rest.empty();) {
            const auto key = key_of(rest[0]);
            std::size_t count = 1;
            while (count < rest.size() && key_of(rest[count]) == key) ++count;
            if (!out(grid_cell<Point>{std::to_array(key.at), bounds(std::to_array(key.at)), rest.first(count)}))
                return flow::stop;
            rest = rest.subspan(count);
        }
        return flow::proceed;
    }

    /// Every body in a position's own cell and the 8 or 26 around it, with no test of distance or layers.
    template <point_like<Point> Position = Point, sink<std::uint32_t> Sink>
    VICINITY_PER_ISA flow unfiltered_candidates(const Position& position, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(detail::run<&engine::in_cells_around>(
            state_.engine, detail::to_vec<Point>(position), detail::slot_visitor_for(out, store().set.bodies.ids())));
    }

    /// The cell that a point at this position would be in. It refuses a bad position.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<cell_coordinates<Point>> cell_of(const Position& position) const {
        const auto where = detail::to_vec<Point>(position);
        if (!detail::is_in_range(where)) return detail::validate_position(where);
        return std::to_array(detail::cell_key_of(store().world.folded(where), store().cell_size).at);
    }

    /// The space that a cell takes, whether or not it holds a body.
    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds(const cell_coordinates<Point>& cell) const {
        const auto key = detail::per_axis<dimensions_of<Point>>([&](std::size_t a) { return cell[a]; });
        return detail::to_box<Point>(detail::bounds_of_cell(key, store().cell_size));
    }

    // Access, in constant time. An unknown index is misuse in all but `contains`.

    /// Whether a body has this index.
    [[nodiscard]] VICINITY_INLINE bool contains(std::size_t index) const noexcept { return store().contains(index); }

    /// A body's center, as stored: in a wrapping grid, the image inside the world.
    [[nodiscard]] VICINITY_INLINE Point position(std::size_t index) const {
        return detail::to_point<Point>(body_of(index).center());
    }

    /// Zero, but for a sphere.
    [[nodiscard]] VICINITY_INLINE scalar_type radius(std::size_t index) const { return body_of(index).radius; }

    /// The box around a body.
    template <std::integral Index>
    [[nodiscard]] VICINITY_INLINE box<Point> bounds(Index index) const {
        const auto own = body_of(static_cast<std::size_t>(index));
        return detail::to_box<Point>(detail::inflated(own.core, own.radius));
    }

    /// A search finds the bodies that share a bit with its own mask.
    [[nodiscard]] VICINITY_INLINE layer_mask layers(std::size_t index) const {
        return store().set.bodies.view().layers_at(slot_of(index));
    }

    /// `to - from`, by the nearest image in a wrapping grid.
    template <point_like<Point> From = Point, point_like<Point> To = Point>
    [[nodiscard]] VICINITY_INLINE Point offset(const From& from, const To& to) const {
        const auto& world = store().world;
        return detail::to_offset<Point>(
            world.offset(world.folded(detail::to_vec<Point>(from)), world.folded(detail::to_vec<Point>(to))));
    }

    /// The number of bodies.
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return store().size; }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size() == 0; }

    /// As given, with `memory` filled in.
    [[nodiscard]] VICINITY_INLINE const options_type& options() const noexcept { return state_.options; }

    /// The bytes that it holds from its resource, scratch included.
    [[nodiscard]] VICINITY_INLINE std::size_t memory_bytes() const noexcept {
        return detail::allocated_bytes(state_) + state_.engine.workspace_bytes();
    }

private:
    friend struct detail::snapshot_access;

    using engine = detail::grid_engine_of<Point>;
    using input = detail::grid_input<scalar_type, dimensions_of<Point>>;

    [[nodiscard]] VICINITY_INLINE const auto& store() const noexcept { return state_.engine.store(); }

    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_of(std::size_t index) const {
        detail::insist(contains(index), describe(errc::unknown_index));
        return store().slots[index];
    }

    [[nodiscard]] VICINITY_INLINE detail::body_for<Point> body_of(std::size_t index) const {
        return store().set.bodies.view().at(slot_of(index));
    }

    /// Counts an edit that was not refused as a change.
    VICINITY_INLINE result<void> noted(errc outcome) noexcept {
        if (outcome == errc::ok) state_.changes.note();
        return outcome;
    }

    template <class Sink>
    VICINITY_INLINE detail::outlet<Sink> start_pass(const neighbor_grid& other, Sink& sink) const {
        detail::insist(store().world == other.store().world, "A pass over two grids needs both to wrap alike.");
        return detail::outlet<Sink>(sink, state_.changes, other.state_.changes);
    }

    template <class Sink, class Executor>
    VICINITY_PER_ISA result<bool> pair_with(const neighbor_grid& other, detail::pairing rule, const radius_type& radius,
                                            layer_pair layers, Sink& sink, Executor& execute) const {
        static_assert(detail::is_serial<Executor> || !detail::growable<Sink>,
                      "Tasks cannot share a container: pass a visitor, or no executor.");
        const auto out = start_pass(other, sink);
        const detail::grid_pair_request<scalar_type> request{rule, radius, layers,
                                                             detail::detail_wanted_by<Sink, Point>};
        return detail::run<&engine::pairs>(state_.engine, other.state_.engine, request,
                                           detail::pair_visitor_for<Point>(out, sink), detail::executor_ref(execute));
    }

    template <class Answer>
    VICINITY_INLINE scalar_type confirmed(const Answer& answer, std::uint32_t index, scalar_type distance) const {
        return detail::confirmed_distance(answer, distance,
                                          [&]() VICINITY_INLINE_LAMBDA { return body_of(index).outer_bounds(); });
    }

    template <class Path, class Test>
    VICINITY_PER_ISA cast_result<std::optional<hit_type>> cast_for(detail::cast_goal goal, const Path& path,
                                                                   const grid_query_options& options,
                                                                   Test& test) const {
        auto plain = detail::plain_path_of(path);
        plain.skips_resting = options.skips_resting;
        if (const errc error = plain.validate(); error != errc::ok) return {std::nullopt, error};
        const detail::change_watch watch(state_.changes);
        const auto confirm = [&](std::uint32_t index, scalar_type distance) {
            return confirmed(watch.guarded(test)(index, distance), index, distance);
        };
        const auto hit =
            detail::run<&engine::cast_for>(state_.engine, goal, plain, options.layers,
                                           detail::unless_absent<detail::hit_test<scalar_type>, Test>(confirm));
        if (hit.entity == detail::none) return std::nullopt;
        return hit_type{hit.entity, hit.distance};
    }

    template <class Range, class PathOf, class Test, class Report>
    VICINITY_PER_ISA cast_report cast_all(detail::cast_goal goal, Range& range, PathOf& path_of,
                                          const grid_query_options& options, Test& test, detail::executor_ref execute,
                                          const Report& report) const {
        const auto confirm = [&](std::size_t path, std::uint32_t index, scalar_type distance) {
            return confirmed(test(path, index, distance), index, distance);
        };
        const auto cast = [&](const auto& request, auto sink) {
            return detail::run<&engine::cast_all>(state_.engine, request, options, execute, sink);
        };
        return detail::cast_each<Point>(goal, range, path_of,
                                        detail::unless_absent<detail::batch_hit_test<scalar_type>, Test>(confirm), cast,
                                        report, options.skips_resting);
    }

    detail::whole_value<detail::grid_state<Point>> state_;
};

}  // namespace vicinity
