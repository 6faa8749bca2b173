// A neighbor grid's content is its bodies, by index. Its hints are the tables and the slots that they lie in, the
// vacant ones included, since those decide the order of hits and when the next merge comes.
#pragma once

#include <vicinity/neighbor_grid.hpp>
#include <vicinity/snapshot/shapes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

inline void write_form(byte_writer& out, body_form form) {
    out.u8(static_cast<std::uint8_t>((form.has_radii ? 1U : 0U) | (form.has_boxes ? 2U : 0U) |
                                     (form.has_layers ? 4U : 0U)));
}

inline body_form read_form(byte_reader& in) noexcept {
    const unsigned bits = in.bits(7);
    return {(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0};
}

template <scalar S, std::size_t N>
void write_layout(byte_writer& out, const grid_store<S, N>& store) {
    const row_set<S, N>& set = store.set;
    write_form(out, set.bodies.form());
    out.u32(set.size());
    for (const std::uint32_t index : slice(set.bodies.ids(), set.size())) out.u32(index);
    out.u32(narrow(set.tables.size()));
    for (const row_table<S, N>& table : set.tables) {
        out.u32(table.slots.size());
        out.corners(table.cores);
        out.position(table.grid.origin);
        for (std::size_t a = 0; a < N; ++a) {
            out.real(table.grid.scale[a]);
            out.u32(table.grid.sides[a]);
            out.real(table.longest[a]);
        }
        out.real(table.largest_radius);
        out.real(table.spacing);
        out.u32(table.layers);
        out.flag(table.is_mixed);
        const std::uint32_t* const starts = set.starts_of(table);
        for (std::uint32_t cell = 0; cell < table.grid.size(); ++cell) out.integer(starts[cell + 1] - starts[cell]);
    }
    out.u32(store.level_count);
    for (std::uint32_t level = 1; level <= store.level_count; ++level) out.u32(store.level_starts[level]);
}

/// Puts bodies in the slots that the hints give them. Any layout is taken that the grid's rules allow.
template <scalar S, std::size_t N>
class grid_layout_loader {
public:
    /// What `slots` has for each index that has a body.
    static constexpr std::uint32_t unplaced = none - 1;

    grid_layout_loader(byte_reader& in, grid_store<S, N>& store, const body_view<S, N>& by_index) noexcept
        : in_(in), store_(store), set_(store.set), by_index_(by_index) {}

    void run(std::uint32_t body_count) {
        const body_form form = read_form(in_);
        const stored_words indices = in_.words(in_.count(4, 4 * count_limit));
        if (!in_.require((form | by_index_.form()) == form && (indices.size == 0) == (body_count == 0))) return;
        set_.bodies.resize(indices.size, form);
        set_.starts.assign(indices.size + std::size_t{1}, 0);
        place_bodies(indices);
        for (std::uint32_t left = in_.count(32); left != 0 && in_.is_sound(); --left) read_table();
        if (!in_.require(store_.size == body_count && end_of_tables() == set_.size())) return;
        set_.index_tables(0);
        read_levels();
    }

private:
    [[nodiscard]] std::uint32_t end_of_tables() const noexcept {
        return set_.tables.empty() ? 0 : set_.tables.back().slots.end;
    }

    void place_bodies(stored_words indices) noexcept {
        const body_arrays<S, N> bodies = set_.bodies.arrays();
        for (std::uint32_t slot = 0; slot < indices.size; ++slot) {
            const std::uint32_t index = indices[slot];
            if (index == none) {
                bodies.vacate(slot);
                continue;
            }
            if (!in_.require(index < store_.slots.size() && store_.slots[index] == unplaced)) return;
            bodies.set(slot, {by_index_.core_at(index), by_index_.radius_at(index), {}}, by_index_.layers_at(index));
            bodies.ids[slot] = index;
            store_.slots[index] = slot;
            ++store_.size;
        }
    }

    /// No more than `most`.
    S read_size(S most) noexcept {
        const S size = in_.distance<S>();
        return in_.require(size <= most) ? size : 0;
    }

    void read_table() {
        const std::uint32_t first = end_of_tables();
        const std::uint32_t size = in_.count(0, set_.size() - first);
        row_table<S, N> table{.slots = {first, first + size}, .cores = in_.corners<S, N>()};
        table.grid.origin = in_.position<S, N>();
        std::uint64_t cell_count = 1;
        for (std::size_t a = 0; a < N; ++a) {
            table.grid.scale[a] = read_size(2 * farthest<S>);
            table.grid.sides[a] = in_.count(0, table.grid.most_a_side);
            table.longest[a] = read_size(2 * coordinate_limit<S>);
            cell_count *= table.grid.sides[a];
            in_.require(cell_count != 0 && cell_count <= size);
        }
        table.largest_radius = read_size(farthest<S>);
        table.spacing = read_size(2 * vacant<S>);
        table.layers = in_.u32();
        table.is_mixed = in_.flag();
        if (!in_.is_sound()) return;

        std::uint32_t* const starts = set_.starts.data() + first;
        std::uint64_t slot = starts[0] = first;
        for (std::uint32_t cell = 0; cell < cell_count; starts[++cell] = static_cast<std::uint32_t>(slot))
            slot += in_.integer<std::uint32_t>();
        std::fill(starts + cell_count, starts + size + 1, table.slots.end);
        if (in_.require(slot == table.slots.end) && in_.require(holds_its_bodies(table))) set_.tables.push_back(table);
    }

    /// Whether each body is within the table's bounds, and in its cell.
    [[nodiscard]] bool holds_its_bodies(const row_table<S, N> table) const noexcept {
        const body_view<S, N> bodies = set_.bodies.view();
        const std::uint32_t* const starts = set_.starts_of(table);
        for (std::uint32_t slot = table.slots.begin; slot < table.slots.end; ++slot) {
            if (bodies.ids[slot] == none) continue;
            const body<S, N> each{bodies.core_at(slot), bodies.radius_at(slot), {}};
            const std::uint32_t cell = table.grid.number_of(table.grid.cell_of(each.core.lower));
            if (slot < starts[cell] || slot >= starts[cell + 1] || !table.could_hold(each, bodies.layers_at(slot)))
                return false;
        }
        return true;
    }

    /// Each ends with a table. What is left is the tail.
    void read_levels() noexcept {
        store_.level_count = in_.count(4, store_.most_levels);
        for (std::uint32_t level = 1; level <= store_.level_count; ++level) {
            const std::uint32_t end = store_.level_starts[level] = in_.count(0, set_.size());
            if (!in_.require(end > store_.level_starts[level - 1] &&
                             set_.tables[set_.table_of(end - 1)].slots.end == end))
                return;
        }
        in_.require(store_.tail_size() == 0 ||
                    (set_.tables.back().slots.begin == store_.tail_start() && set_.tables.back().grid.size() == 1));
    }

    byte_reader& in_;
    grid_store<S, N>& store_;
    row_set<S, N>& set_;
    body_view<S, N> by_index_;
};

template <class Point>
struct snapshot_codec<neighbor_grid<Point>> {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using engine = grid_engine<S, N>;

    static constexpr snapshot_class kind = snapshot_class::grid;

    static void write(byte_writer& out, const grid_state<Point>& grid) {
        write_value(out, grid.options.cell_size);
        write_value(out, grid.options.wrap);
        write_value(out, grid.options.wrap_axes);
        const grid_store<S, N>& store = grid.engine.store();
        const body_view<S, N> bodies = store.set.bodies.view();
        out.index_set(narrow(store.slots.size()), [&](std::uint32_t index) { return store.contains(index); });

        // The grid may keep a column that no body needs any more, and the content must not show that.
        body_form form;
        for (std::uint32_t slot = 0; slot < store.set.size() && form != bodies.form(); ++slot) {
            if (bodies.ids[slot] != none) form = form | body_form::of(bodies.at(slot), bodies.layers_at(slot));
        }
        write_form(out, form);
        for (const std::uint32_t slot : store.slots) {
            if (slot == none) continue;
            out.position(bodies.lower_at(slot));
            if (form.has_boxes) out.position(bodies.core_at(slot).upper);
            if (form.has_radii) out.real(bodies.at(slot).radius);
            if (form.has_layers) out.u32(bodies.layers[slot]);
        }
        write_sizes(out, store);
    }

    static void write_hints(byte_writer& out, const grid_state<Point>& grid) { write_layout(out, grid.engine.store()); }

    static grid_options<Point> read_options(byte_reader& in) {
        return {in.real<S>(), read_value<std::optional<box<Point>>>(in), read_value<std::array<bool, 3>>(in)};
    }

    static void read(byte_reader& in, byte_reader* hints, grid_state<Point>& grid) {
        grid_store<S, N>& store = snapshot_access::bodies_of(grid.engine);
        const stored_index_set indices = in.index_set(engine::size_limit);
        const body_form form = in.version() == 1 ? body_form{} : read_form(in);
        body_columns<S, N> by_index(in.resource());
        by_index.resize(indices.extent, form);
        const body_arrays<S, N> bodies = by_index.arrays();
        store.slots.resize(indices.extent);
        std::uint32_t count = 0;
        for (std::uint32_t index = 0; index < indices.extent; ++index) {
            store.slots[index] =
                indices.contains(index) && hints != nullptr ? grid_layout_loader<S, N>::unplaced : none;
            if (!indices.contains(index)) continue;
            const body<S, N> each = read_body(in, form, store.world);
            bodies.set(index, each, form.has_layers ? in.u32() : all_layers);
            if (!in.is_sound()) return;
            ++count;
        }
        if (in.version() != 1) read_sizes(in, indices, by_index.view(), store.sizes);
        if (!in.is_sound()) return;
        if (hints != nullptr) return grid_layout_loader<S, N>(*hints, store, by_index.view()).run(count);

        const auto read_all = [&](slot_range /*all*/, const body_arrays<S, N>& out) {
            for (std::uint32_t index = 0, i = 0; index < indices.extent; ++index) {
                if (!indices.contains(index)) continue;
                out.set(i, bodies.at(index), bodies.layers_at(index));
                out.ids[i++] = index;
            }
        };
        run<&engine::insert_all>(grid.engine, grid_input<S, N>{count, form, read_all});
    }

private:
    /// Of the boxes whose corners no longer tell them.
    static void write_sizes(byte_writer& out, const grid_store<S, N>& store) {
        const auto half_of = [&](std::uint32_t index) { return store.sizes.half_of(index, store.body_of(index).core); };
        const auto is_rounded = [&](std::uint32_t index) {
            return store.contains(index) && half_of(index) != store.sizes.half_of(store.body_of(index).core);
        };
        const std::uint32_t extent = store.sizes.empty() ? 0 : narrow(store.slots.size());
        out.index_set(extent, is_rounded);
        for (std::uint32_t index = 0; index < extent; ++index) {
            if (is_rounded(index)) out.position(half_of(index));
        }
    }

    static void read_sizes(byte_reader& in, const stored_index_set& indices, const body_view<S, N>& bodies,
                           box_sizes<S, N>& sizes) {
        const stored_index_set rounded = in.index_set(indices.extent);
        for (std::uint32_t index = 0; index < rounded.extent; ++index) {
            if (!rounded.contains(index)) continue;
            const vec<S, N> half = in.position<S, N>();
            if (!in.require(indices.contains(index) && bodies.radius_at(index) == 0 &&
                            all_at_most(vec<S, N>{}, half) != 0 && half != vec<S, N>{} &&
                            half != sizes.half_of(bodies.core_at(index))))
                return;
            sizes.set(index, half);
        }
    }

    VICINITY_INLINE static body<S, N> read_body(byte_reader& in, body_form form, const wrapping<S, N>& world) noexcept {
        const aabb<S, N> core = form.has_boxes ? in.corners<S, N>() : hull(in.position<S, N>());
        const S radius = form.has_radii ? in.distance<S>() : 0;
        const bool is_box = core.lower != core.upper;
        const body<S, N> made{core, radius, is_box ? body_kind::box : body_kind::sphere};
        in.require(is_in_range(radius) && !(is_box && radius != 0) && world.has_folded(made));
        return made;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
