// The neighbor grid without the user's types. The bodies of its calls are in engine_calls.hpp.
#pragma once

#include <vicinity/core/engine.hpp>
#include <vicinity/core/executor.hpp>
#include <vicinity/grid/batches.hpp>
#include <vicinity/grid/point_store.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct grid_workspace;

template <scalar S, std::size_t N>
struct pass_plan;

template <scalar S, std::size_t N>
class grid_engine {
public:
    using position = vec<S, N>;

    static constexpr engine_kind kind = engine_kind::grid;

    /// The widest array has a strip for each point, and grows by half.
    static constexpr std::size_t size_limit = count_limit_for(2 * sizeof(strip<N>));

    grid_engine(const grid_space<S, N>& space, memory* resource) noexcept : points_(space, resource) {}
    grid_engine(const grid_engine&) = default;
    grid_engine(grid_engine&&) noexcept = default;
    grid_engine& operator=(const grid_engine&) = default;
    grid_engine& operator=(grid_engine&&) = default;  // NOLINT(performance-noexcept-move-constructor): as a buffer's.
    ~grid_engine() { run<&grid_engine::release_workspace>(*this); }

    static void parts(auto list) { list(&grid_engine::points_); }

    [[nodiscard]] VICINITY_INLINE const point_store<S, N>& points() const noexcept { return points_; }
    void clear() noexcept {
        workspace_.forget_pairs();
        points_.clear();
    }

    // Edits. Each that throws changes nothing, unless it was `rebuild`'s reader or executor that threw.

    batch_report rebuild(std::uint32_t count, position_reader<S> read, executor_ref execute);
    batch_report insert_all(std::size_t count, indexed_point_reader<S, N> read);
    errc insert(std::size_t index, position where);
    errc move(std::size_t index, position where);
    errc remove(std::size_t index);

    /// Merges the tail into the sorted slots, and closes the vacant ones.
    void sort();
    void reserve(std::size_t count);
    void shrink_to_fit();

    // Passes from each of these points to those of `other`, which may be this engine. They sort this one first.

    errc neighborhoods(const grid_engine& other, const search_radius<S>& radius, list_batch_sink sink,
                       executor_ref execute);
    errc neighborhoods_with_offsets(const grid_engine& other, const search_radius<S>& radius,
                                    neighbor_batch_sink<S, N> sink, executor_ref execute);
    errc nearest_lists(const grid_engine& other, std::size_t k, S max_distance, list_batch_sink sink,
                       executor_ref execute);
    errc pairs(const grid_engine& other, const search_radius<S>& radius, radius_rule rule, pair_detail detail,
               grid_pair_batch_sink<S> sink, executor_ref execute);
    errc cache_pairs(S radius, executor_ref execute);

    // Queries. Each returns false if its sink did, and finds nothing for a bad shape or position.

    /// The points must be sorted.
    bool cells(grid_cell_sink<N> sink) const;
    bool within_sphere(position center, S radius, grid_slot_sink sink) const;
    bool within_box(const aabb<S, N>& box, grid_slot_sink sink) const;
    bool in_cells_around(position where, grid_slot_sink sink) const;
    bool nearest(const grid_nearest_query<S, N>& query, grid_nearest_sink<S> sink) const;

    [[nodiscard]] std::size_t workspace_bytes() const noexcept;
    void release_workspace() noexcept;

    static auto calls() {
        using self = grid_engine;
        return call_list<&self::rebuild, &self::insert_all, &self::insert, &self::move, &self::remove, &self::sort,
                         &self::reserve, &self::shrink_to_fit, &self::neighborhoods, &self::neighborhoods_with_offsets,
                         &self::nearest_lists, &self::pairs, &self::cache_pairs, &self::cells, &self::within_sphere,
                         &self::within_box, &self::in_cells_around, &self::nearest, &self::workspace_bytes,
                         &self::release_workspace>{};
    }

private:
    friend struct snapshot_access;

    /// All scratch is behind this, so that a shell need not know its types. Like any scratch it is no part of the
    /// grid's value: a copy starts without it, and assignment leaves it alone, though its pairs then no longer hold.
    struct workspace_pointer {
        workspace_pointer() noexcept = default;
        workspace_pointer(const workspace_pointer& /*other*/) noexcept {}
        workspace_pointer(workspace_pointer&& other) noexcept
            : held(std::exchange(other.held, nullptr)),
              cached_radius(std::exchange(other.cached_radius, std::nullopt)) {}
        // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): losing a cache is always safe.
        workspace_pointer& operator=(const workspace_pointer& /*other*/) noexcept {
            forget_pairs();
            return *this;
        }
        ~workspace_pointer() = default;

        [[nodiscard]] bool has_pairs_of(S radius) const noexcept {
            return cached_radius && *cached_radius == std::bit_cast<bits_of<S>>(radius);
        }
        void forget_pairs() noexcept { cached_radius = std::nullopt; }

        grid_workspace<S, N>* held = nullptr;
        maybe<bits_of<S>> cached_radius;  // As bits, so that no build takes NaN for it.
    };

    /// Makes it on first use.
    grid_workspace<S, N>& workspace();

    [[nodiscard]] errc verdict_on_insert(std::size_t index, const position& where) const noexcept;
    errc plan_pass(const search_radius<S>& radius, bool keeps_cell_order, executor_ref execute, pass_plan<S, N>& plan);

    point_store<S, N> points_;
    workspace_pointer workspace_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
