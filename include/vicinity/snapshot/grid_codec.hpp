// A neighbor grid's content is its points, by index. Its hints are the slots that they lie in, the vacant ones and the
// tail included, since those decide the order of hits and when the next sort comes.
#pragma once

#include <vicinity/neighbor_grid.hpp>
#include <vicinity/snapshot/shapes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <std::size_t N>
void write_cell(byte_writer& out, const cell_key<N>& cell) {
    for (const std::int64_t each : cell.at) out.integer(each);
}

template <scalar S, std::size_t N>
void write_slots(byte_writer& out, const point_store<S, N>& store) {
    out.u32(store.sorted_count);
    out.u32(store.tail.size());
    // A byte for each spare slot, so that a small snapshot cannot ask for long arrays.
    const std::uint32_t spare = narrow(store.stride()) - store.slot_count();
    out.u32(spare);
    for (std::uint32_t i = 0; i < spare; ++i) out.u8(0);
    for (std::uint32_t slot = 0; slot < store.slot_count(); ++slot) out.u32(store.indices[grid_slot{slot}]);
    if (!store.is_sorted()) {
        store.table.for_each_cell({0, store.sorted_count}, [&](const cell_key<N>& cell, slot_range slots) {
            for (std::uint32_t slot = slots.begin; slot != slots.end; ++slot) {
                if (store.indices[grid_slot{slot}] == none) write_cell(out, cell);
            }
            return true;
        });
    }

    const auto& patches = snapshot_access::patches_of(store.tail);
    out.u32(narrow(patches.size()));
    for (const auto& each : patches) {
        write_cell(
            out, per_axis<N>([&](std::size_t a) { return each.key[a] << snapshot_access::shifts_of(store.tail)[a]; }));
    }
    store.tail.for_each_near({{no_cells<N>.upper, no_cells<N>.lower}}, [&](tail_place place) {
        out.u32(place);
        return true;
    });
}

/// Puts points in the slots that the hints give them. Any order is taken that the grid's rules allow.
template <scalar S, std::size_t N>
class slot_loader {
public:
    /// `slots` has `unplaced` for each index that has a point.
    static constexpr grid_slot unplaced{none - 1};

    slot_loader(byte_reader& in, point_store<S, N>& store, const vec<S, N>* positions, const aabb<S, N>& world) noexcept
        : in_(in),
          store_(store),
          positions_(positions),
          world_{store.space.cell_of(world.lower), store.space.cell_of(world.upper)} {}

    void run(std::uint32_t point_count) {
        const std::uint32_t sorted_count = in_.count(4, 2 * count_limit);
        const std::uint32_t tail_size = in_.count(4, 2 * count_limit);
        const std::size_t spare = in_.bytes(in_.count(1, 2 * count_limit)).size();
        const stored_words sorted = in_.words(sorted_count);
        const stored_words tail = in_.words(tail_size);
        const std::size_t stride = spare + sorted_count + tail_size;
        if (!in_.require(stride == 0 || (spare >= lane_count && stride <= buffer<S>::size_limit / N))) return;
        store_.coordinates.resize(N * stride);
        store_.indices.resize(stride);
        if (stride != 0 && !load_sorted(sorted)) return;
        load_tail(tail);
        store_.size = placed_;
        in_.require(placed_ == point_count);
    }

private:
    VICINITY_INLINE bool place(std::uint32_t index, grid_slot slot) noexcept {
        if (!in_.require(index < store_.slots.size() && store_.slots[point_index{index}] == unplaced)) return false;
        store_.slots[point_index{index}] = slot;
        store_.indices[slot] = index;
        store_.write(slot, positions_[index]);
        ++placed_;
        return true;
    }

    cell_key<N> read_cell() noexcept {
        cell_key<N> cell;
        for (std::int64_t& each : cell.at) each = in_.integer<std::int64_t>();
        return cell;
    }

    bool load_sorted(stored_words indices) {
        constexpr std::uint32_t look_ahead = 16;
        for (std::uint32_t slot = 0; slot < indices.size; ++slot) {
            if (const std::uint32_t later = indices[lesser(slot + look_ahead, indices.size - 1)];
                later < store_.slots.size()) {
                VICINITY_PREFETCH(positions_ + later);
                VICINITY_PREFETCH(store_.slots.data() + later);
            }
            if (indices[slot] == none) {
                store_.vacate(grid_slot{slot});
            } else if (!place(indices[slot], grid_slot{slot})) {
                return false;
            }
        }
        if (!find_cells(indices.size)) return false;
        store_.table.reserve(store_.table.strips.entries.size(), 0, indices.size);
        store_.finish_sort(indices.size);
        return true;
    }

    /// Fills the table's strips and starts, and checks that the slots are in cell order.
    bool find_cells(std::uint32_t slot_count) {
        buffer<strip<N>>& strips = store_.table.strips.entries;
        buffer<std::uint32_t>& starts = store_.table.starts;
        cell_key<N> last{};
        for (std::uint32_t slot = 0; slot < slot_count; ++slot) {
            const bool is_vacant = store_.indices[grid_slot{slot}] == none;
            const cell_key<N> cell = is_vacant ? read_cell() : store_.space.cell_of(store_.at(grid_slot{slot}));
            if (is_vacant && !in_.require(cell_window<N>{world_}.covers(cell))) return false;
            if (slot != 0 && is_same_key(cell, last)) continue;
            if (!in_.require(slot == 0 || sorts_before(last, cell))) return false;
            last = cell;
            const cell_key<N> key = shifted(cell, strip_shifts<N>);
            if (strips.empty() || !is_same_key(strips.back().key, key)) strips.append(key, 0U, narrow(starts.size()));
            strips.back().occupied |= 1U << column_of(cell);
            starts.push_back(slot);
        }
        starts.push_back(slot_count);
        return true;
    }

    void load_tail(stored_words indices) {
        const std::uint32_t patch_count = in_.count(N, store_.stride());
        for (std::uint32_t i = 0; i < patch_count; ++i) {
            if (!in_.require(store_.tail.prepare(read_cell()) == i)) return;
        }
        if (!in_.require(indices.size == 0 || patch_count != 0)) return;

        const std::uint32_t placed_before = placed_;
        for (std::uint32_t i = 0; i < indices.size; ++i) {
            const grid_slot slot{store_.slot_count()};
            store_.vacate(grid_slot{slot + lane_count});
            store_.tail.add(0);
            if (indices[i] == none) {
                store_.tail.unlink(tail_place{i});
            } else if (place(indices[i], slot)) {
                link_first_in_patch(i);
            }
        }
        const stored_words order = in_.words(placed_ - placed_before);
        for (std::uint32_t i = order.size; i-- != 0;) {
            if (!in_.require(order[i] < indices.size && indices[order[i]] != none)) return;
            link_first_in_patch(order[i]);
        }
    }

    void link_first_in_patch(std::uint32_t place) {
        const cell_key<N> cell = store_.space.cell_of(store_.at(grid_slot{store_.sorted_count + place}));
        store_.tail.relink(tail_place{place}, store_.tail.prepare(cell));
    }

    byte_reader& in_;
    point_store<S, N>& store_;
    const vec<S, N>* positions_;  // By index.
    aabb<std::int64_t, N> world_;
    std::uint32_t placed_ = 0;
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
        const point_store<S, N>& store = grid.engine.points();
        out.index_set(narrow(store.slots.size()), [&](std::uint32_t index) { return store.contains(index); });
        for (const grid_slot slot : store.slots) {
            if (slot != none) out.position(store.at(slot));
        }
    }

    static void write_hints(byte_writer& out, const grid_state<Point>& grid) { write_slots(out, grid.engine.points()); }

    static grid_options<Point> read_options(byte_reader& in) {
        return {in.real<S>(), read_value<std::optional<box<Point>>>(in), read_value<std::array<bool, 3>>(in)};
    }

    static void read(byte_reader& in, byte_reader* hints, grid_state<Point>& grid) {
        point_store<S, N>& store = snapshot_access::points_of(grid.engine);
        const stored_index_set indices = in.index_set(engine::size_limit);
        buffer<vec<S, N>> positions(in.resource());
        positions.resize(indices.extent);
        store.slots.resize(indices.extent);
        std::uint32_t count = 0;
        for (std::uint32_t index = 0; index < indices.extent; ++index) {
            const bool is_used = indices.contains(index);
            store.slots[point_index{index}] =
                is_used && hints != nullptr ? slot_loader<S, N>::unplaced : grid_slot{none};
            if (!is_used) continue;
            positions[index] = in.position<S, N>();
            if (!in.require(!store.space.wraps() || store.space.folded(positions[index]) == positions[index])) return;
            ++count;
        }
        if (hints != nullptr)
            return slot_loader<S, N>(*hints, store, positions.data(), world_of(grid.options)).run(count);

        run<&engine::insert_all>(grid.engine, count, [&](std::size_t /*count*/, indexed_point<S, N>* points) {
            for (std::uint32_t index = 0; index < indices.extent; ++index) {
                if (indices.contains(index)) *points++ = {positions[index], index};
            }
        });
    }

private:
    /// Where a point can be.
    static aabb<S, N> world_of(const grid_options<Point>& options) {
        aabb<S, N> world = everywhere<S, N>;
        for (std::size_t a = 0; options.wrap && a < N; ++a) {
            if (!options.wrap_axes[a]) continue;
            world.lower[a] = to_vec(options.wrap->lower)[a];
            world.upper[a] = to_vec(options.wrap->upper)[a];
        }
        return world;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
