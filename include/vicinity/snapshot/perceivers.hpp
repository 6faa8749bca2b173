// An interest manager's perceivers, each with its options, its view, its chunks, its pins and its schedule.
#pragma once

#include <vicinity/interest/engine.hpp>
#include <vicinity/snapshot/handle_table.hpp>
#include <vicinity/snapshot/values.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The changes that decide causes. The other bits only tell an update where to look, and after a load it looks at all.
inline constexpr change_bits stored_changes = was_added | was_moved | was_filtered | was_edited | was_transferred;

/// Whether a backlog can still show, in a cause or in `explain`. One that cannot is kept up only by chance.
template <scalar S, std::size_t N>
bool has_telling_backlog(const perceiver_store<S, N>& all, perceiver_index index) noexcept {
    const perceiver_record<S, N>& eye = all[index];
    return eye.backlog.exists && eye.options.budget != 0 && (all.changes[index] & stored_changes) == 0;
}

template <scalar S, std::size_t N>
class perceiver_writer {
public:
    perceiver_writer(byte_writer& out, const interest_store<S, N>& store) noexcept : out_(out), store_(store) {}

    void write(perceiver_index index) {
        const perceiver_record<S, N>& eye = store_.perceivers[index];
        const bool is_alive = store_.perceivers.records.is_alive(index);
        out_.u64(eye.options.tag);
        out_.flag(eye.is_waking);
        out_.u32(eye.view.size);
        for (const std::uint32_t entity : store_.views[eye.view]) out_.u32(entity);
        out_.u32(eye.chunks.size);
        for (const loaded_chunk<S, N>& each : store_.chunks[eye.chunks]) {
            out_.u64(each.id);
            out_.integer(each.space);
            out_.corners(each.cell);
            out_.integer(each.depth);
        }
        if (!is_alive) return;

        out_.u32(eye.entity);
        if (eye.entity == none) {
            out_.corners(eye.fixed_core);
            for (const S each : eye.fixed_half_size.at) out_.real(each);
            out_.integer(eye.options.space);
        }
        write_options(eye.options);
        out_.u8(store_.perceivers.changes[index] & stored_changes);
        out_.flag(has_telling_backlog(store_.perceivers, index));
        write_pins(index);
        write_schedule(store_.schedules[index]);
    }

private:
    void write_options(const perceiver_options<S>& options) {
        snapshot_writer(out_).write(options.radius, options.margin, options.mode, options.chunk_events,
                                    options.load_radius, options.wakes, options.budget_by_priority);
        out_.u32(options.layers);
        out_.limit(options.cap);
        out_.limit(options.budget);
    }

    void write_pins(perceiver_index index) {
        using pin = pin_table::pin;
        local_buffer<pin, 256> pins(store_.wakers.resource());
        store_.pins.for_each_of_perceiver(index, [&](const pin& each) { pins.push_back(each); });
        std::sort(pins.begin(), pins.end(), [](const pin& a, const pin& b) { return a.entity < b.entity; });
        out_.u32(narrow(pins.size()));
        for (const pin& each : pins) {
            out_.u32(each.entity);
            out_.integer(each.reasons);
        }
    }

    void write_schedule(const send_schedule<S>& schedule) {
        out_.u32(schedule.tick);
        out_.u32(schedule.next_phase);
        out_.u32(narrow(schedule.timers.size()));
        for (const send_timer& each : schedule.timers) {
            for (const std::uint32_t field : {each.entity, each.phase, each.age, each.overdue}) out_.integer(field);
        }
    }

    byte_writer& out_;
    const interest_store<S, N>& store_;
};

template <scalar S, std::size_t N>
class perceiver_reader {
    using engine = interest_engine<S, N>;

public:
    perceiver_reader(byte_reader& in, engine& into, const stored_handles& entities) noexcept
        : in_(in), engine_(into), store_(snapshot_access::store_of(into)), entities_(entities) {}

    /// Adds the perceiver with an empty view, and returns the view that it is to have.
    stored_words read(perceiver_index index, bool is_alive) {
        perceiver_options<S> options{.tag = in_.u64()};
        const bool is_waking = in_.flag();
        const stored_words view = in_.words(in_.count(4));
        for (std::uint32_t i = 0; i < view.size; ++i) {
            in_.require(entities_.has_item(view[i]) && (i == 0 || view[i - 1] < view[i]));
        }
        const list_ref chunks = read_chunks();
        const std::uint32_t entity = is_alive ? in_.u32() : none;
        aabb<S, N> core{};
        vec<S, N> half_size{};
        if (is_alive && entity == none) {
            core = in_.corners<S, N>();
            half_size = (core.upper - core.lower) * S{0.5};
            for (std::size_t a = 0; a < N && in_.version() >= 2; ++a) half_size[a] = in_.distance<S>();
            options.space = in_.integer<space_id>();
        }
        if (is_alive) read_options(options);
        if (!in_.require(entity == none || entities_.is_alive(entity))) return {};

        perceiver_store<S, N>& all = store_.perceivers;
        all.records.recycle(index);
        if (!in_.require(run<&engine::add_perceiver>(engine_, entity, core, options).has_value())) return {};
        all[index].fixed_half_size = half_size;
        all[index].is_waking = is_waking;
        all[index].chunks = chunks;
        if (!is_alive) {
            run<&engine::remove_perceiver>(engine_, index);
            return view;
        }
        changes = in_.bits(stored_changes);
        all[index].backlog.exists = in_.flag();
        read_pins(index);
        read_schedule(store_.schedules[index], view);
        return view;
    }

    change_bits changes = 0;  // Of the last live one that was read.

private:
    void read_options(perceiver_options<S>& options) {
        snapshot_reader(in_).read(options.radius, options.margin, options.mode, options.chunk_events,
                                  options.load_radius, options.wakes, options.budget_by_priority);
        in_.require(options.mode <= interest_mode::chunks);
        options.layers = in_.u32();
        options.cap = in_.limit();
        options.budget = in_.limit();
    }

    list_ref read_chunks() {
        list_ref list;
        const std::uint32_t count = in_.count(10 + 2 * sizeof(vec<S, N>), count_limit);
        store_.chunks.reserve(list, count);
        for (std::uint32_t i = 0; i < count; ++i) {
            const loaded_chunk<S, N> chunk{in_.u64(), in_.integer<space_id>(), in_.corners<S, N>(), in_.integer<int>()};
            in_.require(chunk.depth >= -growth_limit && chunk.depth <= depth_limit &&
                        (i == 0 || store_.chunks[list].back() < chunk));
            store_.chunks.push_back(list, chunk);
        }
        return list;
    }

    void read_pins(perceiver_index index) {
        std::uint32_t least = 0;
        for (std::uint32_t left = in_.count(5); left != 0; --left) {
            const std::uint32_t entity = in_.u32();
            const auto reasons = in_.integer<pin_reasons>();
            if (!in_.require(entity >= least && entities_.has_item(entity) && reasons < 2 * plain_pin)) return;
            store_.pins.set_reasons(index, entity, reasons);
            least = entity + 1;
        }
    }

    /// Format 1 also has timers of entities that have left the view. They would never have run again.
    void read_schedule(send_schedule<S>& schedule, stored_words view) {
        schedule.tick = in_.u32();
        schedule.next_phase = in_.u32();
        const std::uint32_t count = in_.count(4, entities_.size());
        schedule.timers.reserve(count);
        for (std::uint32_t i = 0, least = 0, place = 0; i < count; ++i) {
            const auto field = [&] { return in_.integer<std::uint32_t>(); };
            const send_timer timer{field(), field(), field(), field()};
            while (place < view.size && view[place] < timer.entity) ++place;
            const bool is_in_view = place < view.size && view[place] == timer.entity;
            if (!in_.require(timer.entity >= least && timer.entity < entities_.size() &&
                             (is_in_view || in_.version() == 1)))
                return;
            if (is_in_view) schedule.timers.push_back(timer);
            least = timer.entity + 1;
        }
    }

    byte_reader& in_;
    engine& engine_;
    interest_store<S, N>& store_;
    const stored_handles& entities_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
