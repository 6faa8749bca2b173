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

/// Reads the hints around the content's bodies, so that each goes straight to its slot. Any layout is taken that the
/// grid's rules allow.
template <scalar S, std::size_t N>
class grid_layout_loader {
public:
    grid_layout_loader(byte_reader& in, grid_store<S, N>& store) noexcept : in_(in), store_(store), set_(store.set) {}

    /// Gives slots to some of the content's indices, with at least the columns that its bodies need.
    void read_slots(body_form needed) {
        const body_form form = read_form(in_);
        const stored_words ids = in_.words(in_.count(4, 4 * count_limit));
        if (!in_.require((form | needed) == form)) return;
        set_.bodies.resize(ids.size, form);
        const body_arrays<S, N> bodies = set_.bodies.arrays();
        std::uint32_t* const slots = store_.slots.data();
        std::uint32_t count = 0;
        for (std::uint32_t slot = 0; slot < ids.size; ++slot) {
            const std::uint32_t index = bodies.ids[slot] = ids[slot];
            if (index == none) {
                bodies.vacate(slot);
            } else if (in_.require(index < store_.slots.size())) {
                slots[index] = slot;
                ++count;
            }
        }
        store_.size = count;
    }

    /// Follows the bodies, each of which had a slot. If they are as many as the slots in use, then none had two.
    void read_tables(std::uint32_t body_count) {
        if (!in_.require(store_.size == body_count && (set_.size() == 0) == (body_count == 0))) return;
        set_.starts.assign(set_.size() + std::size_t{1}, 0);
        for (std::uint32_t left = in_.count(32); left != 0 && in_.is_sound(); --left) read_table();
        if (!in_.require(end_of_tables() == set_.size())) return;
        set_.index_tables(0);
        read_levels();
    }

private:
    [[nodiscard]] std::uint32_t end_of_tables() const noexcept {
        return set_.tables.empty() ? 0 : set_.tables.back().slots.end;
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
        if (hints != nullptr) {
            read_with_layout(in, *hints, indices, form, store);
        } else {
            read_and_sort(in, indices, form, grid.engine);
        }
        if (in.version() != 1 && in.is_sound()) read_sizes(in, indices.extent, store);
    }

private:
    /// Calls `keep(index, body, layers)` for each, until that returns false. Returns how many it kept.
    static std::uint32_t read_bodies(byte_reader& in, const stored_index_set indices, body_form form,
                                     const wrapping<S, N>& world, const auto& keep) {
        std::uint32_t count = 0;
        for (std::uint32_t index = 0; index < indices.extent; ++index) {
            if (!indices.contains(index)) continue;
            const body<S, N> each = read_body(in, form, world);
            const layer_mask layers = form.has_layers ? in.u32() : all_layers;
            if (!in.is_sound() || !in.require(keep(index, each, layers))) break;
            ++count;
        }
        return count;
    }

    static void read_with_layout(byte_reader& in, byte_reader& hints, const stored_index_set& indices, body_form form,
                                 grid_store<S, N>& store) {
        grid_layout_loader<S, N> layout(hints, store);
        store.slots.assign(indices.extent, none);
        layout.read_slots(form);
        const auto place = [bodies = store.set.bodies.arrays(), slots = store.slots.data()](
                               std::uint32_t index, const body<S, N>& each, layer_mask layers) {
            if (slots[index] != none) bodies.set(slots[index], each, layers);
            return slots[index] != none;
        };
        const std::uint32_t count = read_bodies(in, indices, form, store.world, place);
        if (in.is_sound()) layout.read_tables(count);
        in.require(hints.is_sound());
    }

    static void read_and_sort(byte_reader& in, const stored_index_set& indices, body_form form, engine& grid) {
        body_columns<S, N> staged(in.resource());
        staged.resize(lesser<std::size_t>(indices.extent, in.left() / (N * sizeof(S))), form);
        const body_arrays<S, N> bodies = staged.arrays();
        std::uint32_t count = 0;
        read_bodies(in, indices, form, grid.store().world,
                    [&](std::uint32_t index, const body<S, N>& each, layer_mask layers) {
                        bodies.set(count, each, layers);
                        bodies.ids[count++] = index;
                        return true;
                    });
        const auto copy_all = [&](slot_range /*all*/, const body_arrays<S, N>& out) {
            for (std::uint32_t i = 0; i < count; ++i) {
                out.set(i, bodies.at(i), bodies.layers_at(i));
                out.ids[i] = bodies.ids[i];
            }
        };
        if (in.is_sound()) run<&engine::insert_all>(grid, grid_input<S, N>{count, form, copy_all});
    }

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

    static void read_sizes(byte_reader& in, std::uint32_t extent, grid_store<S, N>& store) {
        const stored_index_set rounded = in.index_set(extent);
        for (std::uint32_t index = 0; index < rounded.extent; ++index) {
            if (!rounded.contains(index)) continue;
            const vec<S, N> half = in.position<S, N>();
            if (!in.require(store.contains(index) && store.body_of(index).radius == 0 &&
                            all_at_most(vec<S, N>{}, half) != 0 && half != vec<S, N>{} &&
                            half != store.sizes.half_of(store.body_of(index).core)))
                return;
            store.sizes.set(index, half);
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
