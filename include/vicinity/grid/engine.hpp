// The neighbor grid without the user's types, and what passes between it and the shell. Each call through a
// `function_ref` is an indirect one, so most carry many bodies. A sink returns whether to go on.
#pragma once

#include <vicinity/core/engine.hpp>
#include <vicinity/core/executor.hpp>
#include <vicinity/grid/storage/caches.hpp>
#include <vicinity/grid/storage/store.hpp>
#include <vicinity/grid/types.hpp>
#include <vicinity/join/cast_shell.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Some of the caller's elements.
template <scalar S, std::size_t N>
struct grid_input {
    std::uint32_t count;
    body_form form;
    function_ref<void(slot_range numbers, const body_arrays<S, N>& out)> read;  // To the start of `out`.
};

/// Some bodies, each with a list of indices that runs from `begins[i]` to `ends[i]`.
struct list_batch {
    const std::uint32_t* owners;
    const std::uint32_t* const* begins;
    const std::uint32_t* const* ends;
    std::size_t count;
};

using list_batch_sink = function_ref<bool(const list_batch&)>;

/// How one center lies from another.
template <scalar S, std::size_t N>
struct point_offset {
    vec<S, N> offset;
    S distance_squared;
};

/// How a pass that makes lists divides its bodies among tasks.
inline task_split split_for_lists(std::size_t slot_count) noexcept {
    return {slot_count, 256};
}

/// One body's neighbors. Batches that are handed over at the same time differ in `task`.
template <scalar S, std::size_t N>
struct neighbor_batch {
    std::size_t task;
    std::uint32_t owner;
    const std::uint32_t* indices;
    const point_offset<S, N>* offsets;
    std::size_t count;
};

template <scalar S, std::size_t N>
using neighbor_batch_sink = function_ref<bool(const neighbor_batch<S, N>&)>;

/// How much a visitor wants to know of each pair. Each includes the one before it.
enum class pair_detail : std::uint8_t { indices, offsets, distances };

/// Pairs by their slots. The visitor's own loop looks up their indices, which spares a pass over them.
struct indexed_pairs {
    const std::uint32_t* firsts;
    const std::uint32_t* seconds;
    std::size_t count;
    const std::uint32_t* first_indices;
    const std::uint32_t* second_indices;

    [[nodiscard]] VICINITY_INLINE indexed_pairs part(std::size_t begin, std::size_t most) const noexcept {
        return {firsts + begin, seconds + begin, lesser(most, count - begin), first_indices, second_indices};
    }
};

template <scalar S>
struct grid_pair_batch : indexed_pairs {
    const S* offsets = nullptr;  // These three only if they were asked for. Each offset is a `padded_point`.
    const S* distances_squared = nullptr;
    const S* distances = nullptr;
};

template <scalar S>
using grid_pair_batch_sink = function_ref<bool(const grid_pair_batch<S>&)>;

/// What a pair pass makes of its radius.
enum class pairing : std::uint8_t {
    overlapping,    // It has none.
    within_radius,  // The larger of the two, if each body has its own.
    within_sum,
};

template <scalar S>
struct grid_pair_request {
    pairing rule;
    search_radius<S> radius;
    layer_pair layers;
    pair_detail detail;
};

template <scalar S>
struct grid_nearest_request {
    std::size_t k;
    S max_distance;
    nearest_pass_options sides;
};

using grid_slot_sink = function_ref<bool(const std::uint32_t* slots, std::size_t count)>;

template <scalar S>
using grid_distance_sink = function_ref<bool(std::uint32_t index, S distance)>;

/// Holds scratch of a type that only the engine's calls know. Like any scratch it is no part of a value: a copy starts
/// without it, and assignment leaves it alone.
template <class Workspace>
struct workspace_holder {
    workspace_holder() noexcept = default;
    workspace_holder(const workspace_holder& /*other*/) noexcept {}
    workspace_holder(workspace_holder&& other) noexcept
        : held(std::exchange(other.held, nullptr)), bytes(other.bytes.exchange(0)) {}
    ~workspace_holder() = default;

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it does nothing.
    workspace_holder& operator=(const workspace_holder& /*other*/) noexcept { return *this; }

    mutable Workspace* held = nullptr;
    mutable std::atomic<std::size_t> bytes{0};
    mutable std::atomic<bool> is_lent{false};
};

template <scalar S, std::size_t N>
struct grid_workspace;

template <scalar S, std::size_t N>
class grid_engine {
public:
    static constexpr engine_kind kind = engine_kind::grid;

    /// Slots may outnumber the bodies twice, and the widest array has a padded point for each.
    static constexpr std::size_t size_limit = count_limit_for(2 * sizeof(padded_point<S>));

    grid_engine(S cell_size, const wrapping<S, N>& world, memory* resource) noexcept
        : store_(cell_size, world, resource), pairs_(resource), order_(resource) {}

    grid_engine(const grid_engine&) = default;
    grid_engine(grid_engine&&) noexcept = default;
    grid_engine& operator=(const grid_engine&) = default;
    grid_engine& operator=(grid_engine&&) = default;  // NOLINT(performance-noexcept-move-constructor): as a buffer's.
    ~grid_engine() { run<&grid_engine::release_workspace>(*this); }

    static void parts(auto list) { list(&grid_engine::store_, &grid_engine::pairs_, &grid_engine::order_); }

    [[nodiscard]] VICINITY_INLINE const grid_store<S, N>& store() const noexcept { return store_; }
    [[nodiscard]] std::size_t workspace_bytes() const noexcept {
        return workspace_.bytes.load(std::memory_order_relaxed);
    }

    // Edits. Each that throws changes nothing, unless it was `rebuild`'s reader or executor that threw.

    void clear() noexcept {
        forget_caches();
        store_.clear();
    }

    batch_report rebuild(const grid_input<S, N>& input, executor_ref execute);

    /// The reader also writes each body's index as its id, or `none` for one that is too large.
    batch_report insert_all(const grid_input<S, N>& input);

    errc insert(std::size_t index, const body<S, N>& shape, layer_mask layers);

    /// A point stands for the body that is there, with its center at that point.
    errc move(std::size_t index, const body<S, N>& shape);

    errc set_layers(std::size_t index, layer_mask layers);
    errc remove(std::size_t index);
    errc shift_origin(const vec<S, N>& origin);
    void reserve(std::size_t count);
    void shrink_to_fit();

    // Passes from each of these bodies to those of `other`, which may be this engine.

    errc neighborhoods(const grid_engine& other, const search_radius<S>& radius, list_batch_sink sink,
                       executor_ref execute) const;
    errc neighborhoods_with_offsets(const grid_engine& other, const search_radius<S>& radius,
                                    neighbor_batch_sink<S, N> sink, executor_ref execute) const;
    errc nearest_lists(const grid_engine& other, const grid_nearest_request<S>& request, list_batch_sink sink,
                       executor_ref execute) const;

    /// Whether the sink let it finish.
    result<bool> pairs(const grid_engine& other, const grid_pair_request<S>& request, grid_pair_batch_sink<S> sink,
                       executor_ref execute) const;

    errc cache_pairs(S radius, executor_ref execute);
    slice<const std::uint32_t> cell_order();

    // Queries. Each returns false if its sink did, and finds nothing for a bad shape or position.

    bool query_sphere(const vec<S, N>& center, S radius, layer_mask layers, grid_slot_sink sink) const;
    bool query_box(const aabb<S, N>& box, layer_mask layers, grid_slot_sink sink) const;

    /// All that a shape with these bounds may touch, directly or across a seam, and perhaps more.
    bool query_candidates(const aabb<S, N>& bounds, layer_mask layers, grid_slot_sink sink) const;

    bool in_cells_around(const vec<S, N>& position, grid_slot_sink sink) const;
    bool nearest(const vec<S, N>& position, std::size_t k, const grid_search_options<S>& options,
                 function_ref<bool(std::uint32_t index)> accepts, grid_distance_sink<S> sink) const;
    bool holds_any(body_kind wanted, layer_mask layers) const;

    // Casts, of valid paths but for a batch's.

    found_entity<S> cast_for(cast_goal goal, const plain_path<S, N>& path, layer_mask layers, hit_test<S> test) const;

    /// The sink may lower `limit`.
    bool cast_in_order(const plain_path<S, N>& path, const grid_query_options& options, const S& limit,
                       grid_distance_sink<S> sink) const;

    bool cast_all(const cast_batch_request<S, N>& request, const grid_query_options& options, executor_ref execute,
                  path_hit_sink<S> sink) const;

    void release_workspace() noexcept;

    static auto calls() {
        using self = grid_engine;
        return call_list<&self::rebuild, &self::insert_all, &self::insert, &self::move, &self::set_layers,
                         &self::remove, &self::shift_origin, &self::reserve, &self::shrink_to_fit, &self::neighborhoods,
                         &self::neighborhoods_with_offsets, &self::nearest_lists, &self::pairs, &self::cache_pairs,
                         &self::cell_order, &self::query_sphere, &self::query_box, &self::query_candidates,
                         &self::in_cells_around, &self::nearest, &self::holds_any, &self::cast_for,
                         &self::cast_in_order, &self::cast_all, &self::release_workspace>{};
    }

private:
    friend struct snapshot_access;

    void forget_caches() noexcept { pairs_.is_fresh = order_.is_fresh = false; }

    [[nodiscard]] memory* or_own(memory* workspace) const noexcept {
        return workspace != nullptr ? workspace : store_.resource();
    }

    /// Puts a valid body in its slot if that will do, and otherwise in the tail.
    void place(std::uint32_t index, const body<S, N>& shape, layer_mask layers);

    /// Sorts the tail and the top levels into one level, or all of them with `takes_all`.
    void merge(bool takes_all);

    grid_store<S, N> store_;
    pair_cache<S> pairs_;
    cell_order_cache order_;
    workspace_holder<grid_workspace<S, N>> workspace_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
