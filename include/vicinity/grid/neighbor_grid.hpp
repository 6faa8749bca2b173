#pragma once

#include <vicinity/grid/adapters.hpp>

#if !VICINITY_COMPILED
#include <vicinity/grid/engine_calls.hpp>
#endif

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct grid_access;  // The tests' checker of invariants defines this.
}  // namespace detail::inline VICINITY_ISA

/// Takes `(i, j)`, or `(i, j, offset, distance_squared)` where the offset leads from i to j, or those and `distance`.
template <class Sink, class Point>
concept grid_pair_sink = pair_sink<Sink, std::uint32_t, std::uint32_t> ||
                         visitor<Sink, std::uint32_t, std::uint32_t, Point, scalar_of<Point>> ||
                         visitor<Sink, std::uint32_t, std::uint32_t, Point, scalar_of<Point>, scalar_of<Point>>;

/// Finds who is next to whom among many points of about one size. It has no bounds, and its memory follows the number
/// of points. Points are named by their index in the caller's range.
template <point Point>
class neighbor_grid {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using options_type = grid_options<Point>;
    using radius_type = search_radius<scalar_type>;
    using index_span = std::span<const std::uint32_t>;
    using neighbor_span = std::span<const neighbor<Point>>;

    /// Allocates nothing. Bad options are misuse.
    VICINITY_INLINE neighbor_grid() : neighbor_grid(options_type{}) {}
    VICINITY_INLINE explicit neighbor_grid(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy is a snapshot. What is moved from is left empty.
    VICINITY_INLINE neighbor_grid(const neighbor_grid&) = default;
    VICINITY_INLINE neighbor_grid(neighbor_grid&&) noexcept = default;
    VICINITY_INLINE neighbor_grid& operator=(const neighbor_grid&) = default;
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE neighbor_grid& operator=(neighbor_grid&&) = default;
    VICINITY_INLINE ~neighbor_grid() = default;

    // Filling

    /// Replaces all points, in linear time. Bad ones are skipped and reported. The projection is called more than once
    /// for each element; with an executor, from its tasks.
    template <indexable_range Range, projection<Range, Point> Projection = detail::identity,
              executor Executor = serial_executor>
    batch_report rebuild(Range&& range, Projection position_of = {}, Executor&& execute = {});
    template <indexable_range Range, executor Executor>
    batch_report rebuild(Range&& range, Executor&& execute);

    /// Amortized constant time, as are `move` and `remove`. Memory follows the largest index. It refuses a bad
    /// position, an index that is in use, and one of `count_limit` or more.
    result<void> insert(std::size_t index, const Point& position);

    /// Bulk insert: each element's position under its index. Those that `insert` would refuse are skipped and reported.
    template <indexable_range Range, projection<Range, Point> PositionOf, projection<Range, std::size_t> IndexOf>
    batch_report insert_all(Range&& range, PositionOf position_of, IndexOf index_of);

    /// Refuses an unknown index, and a bad position.
    result<void> move(std::size_t index, const Point& position);

    /// Refuses an unknown index.
    result<void> remove(std::size_t index);

    /// Removes all points, and keeps the memory.
    void clear() noexcept;

    /// Room for `count` points with indices below that. The table of cells and the scratch follow where the points lie,
    /// and still grow on first use. It refuses a count above `count_limit`.
    result<void> reserve(std::size_t count);

    /// Gives back all scratch and spare room, in linear time.
    void shrink_to_fit();

    // Whole-set passes. Each refuses a negative or non-finite radius, and then visits nothing. With an executor, each
    // calls its visitor from the tasks, on several threads at once. A span lasts for the call that it is given to.

    /// Calls `visit(i, neighbors)` for each point, in cell order. A point is not its own neighbor. With a radius for
    /// each point, its neighbors are those within its own.
    template <visitor<std::uint32_t, std::span<const std::uint32_t>> Visitor, executor Executor = serial_executor>
    result<void> for_each_neighborhood(radius_type radius, Visitor&& visit, Executor&& execute = {});

    /// For each point of this grid, its neighbors in `other`. The two must wrap alike; their cells may differ.
    template <visitor<std::uint32_t, std::span<const std::uint32_t>> Visitor, executor Executor = serial_executor>
    result<void> for_each_neighborhood(const neighbor_grid& other, radius_type radius, Visitor&& visit,
                                       Executor&& execute = {});

    /// The same two, with each neighbor's offset and squared distance.
    template <visitor<std::uint32_t, std::span<const neighbor<Point>>> Visitor, executor Executor = serial_executor>
    result<void> for_each_neighborhood_with_offsets(radius_type radius, Visitor&& visit, Executor&& execute = {});
    template <visitor<std::uint32_t, std::span<const neighbor<Point>>> Visitor, executor Executor = serial_executor>
    result<void> for_each_neighborhood_with_offsets(const neighbor_grid& other, radius_type radius, Visitor&& visit,
                                                    Executor&& execute = {});

    /// Calls `visit(i, neighbors)` with each point's `k` nearest within `max_distance`, which may be `unlimited`:
    /// nearest first, and equally near ones by index.
    template <visitor<std::uint32_t, std::span<const std::uint32_t>> Visitor, executor Executor = serial_executor>
    result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit, Executor&& execute = {});
    template <visitor<std::uint32_t, std::span<const std::uint32_t>> Visitor, executor Executor = serial_executor>
    result<void> for_each_nearest(const neighbor_grid& other, std::size_t k, scalar_type max_distance, Visitor&& visit,
                                  Executor&& execute = {});

    /// Each pair within the radius, once; with a radius for each point, within the larger of the two. Visits that run
    /// at the same time never share a point, and a point's visits come in the same order with any executor or none.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    result<void> for_each_pair(radius_type radius, Sink&& sink, Executor&& execute = {});

    /// Each point i of this grid with each point j of another that is within i's radius.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    result<void> for_each_pair(const neighbor_grid& other, radius_type radius, Sink&& sink, Executor&& execute = {});

    /// Takes the points for spheres: each pair within the sum of its two radii, once.
    template <grid_pair_sink<Point> Sink, executor Executor = serial_executor>
    result<void> for_each_overlapping_pair(radius_type radius, Sink&& sink, Executor&& execute = {});

    /// Searches once for the pairs within the radius. Until the points change, `for_each_pair` with that very radius
    /// then gives the same pairs in the same order with no search. It takes 8 bytes a pair, and is no part of a copy.
    template <executor Executor = serial_executor>
    result<void> cache_pairs(scalar_type radius, Executor&& execute = {});

    /// Each occupied cell with its points, in cell order.
    template <sink<grid_cell<Point>> Sink>
    flow for_each_cell(Sink&& sink);

    /// The indices sorted by cell. Sort your own arrays this way now and then, and neighbors lie together in memory.
    /// The span lasts until the next change.
    [[nodiscard]] std::span<const std::uint32_t> cell_order();

    // Queries. One with a bad shape or position finds nothing. Many threads may ask at once.

    /// The index of each point in the shape. A wrapping grid tests each point's image nearest to the shape's middle.
    template <shape<Point> Shape, sink<std::uint32_t> Sink>
    flow query(const Shape& shape, Sink&& sink) const;

    /// Gives `(index, distance)` for the `k` nearest points that `filter(index)` accepts: nearest first, and equally
    /// near ones by index.
    template <sink<std::uint32_t, scalar_of<Point>> Sink,
              std::predicate<const std::uint32_t&> Filter = detail::accept_all>
    flow nearest(const Point& position, std::size_t k, Sink&& sink, const grid_search_options<scalar_type>& search = {},
                 Filter filter = {}) const;

    /// Every point in a position's own cell and the 8 or 26 around it, with no test of distance.
    template <sink<std::uint32_t> Sink>
    flow unfiltered_candidates(const Point& position, Sink&& sink) const;

    // Access, in constant time

    /// Whether a point has this index.
    [[nodiscard]] bool contains(std::size_t index) const noexcept;

    /// As stored: in a wrapping grid, the image inside the world. An unknown index is misuse.
    [[nodiscard]] Point position(std::size_t index) const;

    /// `to - from`, by the nearest image in a wrapping grid.
    [[nodiscard]] Point offset(const Point& from, const Point& to) const;

    /// The cell that a point at this position would be in. It refuses a bad position.
    [[nodiscard]] result<cell_coordinates<Point>> cell_of(const Point& position) const;

    /// The space that a cell takes, whether or not it holds a point.
    [[nodiscard]] box<Point> bounds(const cell_coordinates<Point>& cell) const;

    /// The number of points.
    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept;

    /// As given, with `memory` filled in.
    [[nodiscard]] const grid_options<Point>& options() const noexcept;

    /// The bytes that it holds from its resource, scratch included.
    [[nodiscard]] std::size_t memory_bytes() const noexcept;

private:
    friend struct detail::snapshot_access;
    friend struct detail::grid_access;
    using engine = detail::grid_engine_of<Point>;

    [[nodiscard]] VICINITY_INLINE const auto& points() const noexcept { return state_.engine.points(); }

    /// Counts an edit that was not refused as a change.
    result<void> noted(errc outcome) noexcept;
    void sort();
    template <class Sink>
    detail::outlet<Sink> start_pass(const neighbor_grid& other, Sink& sink);
    template <class Sink, class Executor>
    result<void> run_pairs(const neighbor_grid& other, const radius_type& radius, detail::radius_rule rule, Sink& sink,
                           Executor& execute);

    detail::whole_value<detail::grid_state<Point>> state_;
};

}  // namespace vicinity

#include <vicinity/grid/neighbor_grid_calls.hpp>
