// An interest manager's content is its tree's, what it adds to each entity, the pending changes, and the perceivers.
// Its hints are its tree's, and the order in which each entity came to be seen. Candidates and the indexes of areas
// and reaches are not saved: the first update after a load surveys every perceiver, and builds them anew.
#pragma once

#include <vicinity/interest_manager.hpp>
#include <vicinity/snapshot/perceivers.hpp>
#include <vicinity/snapshot/tree_codec.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// All that follows the tree, for a loader that has read that.
template <scalar S, std::size_t N>
class interest_loader {
    using engine = interest_engine<S, N>;

public:
    interest_loader(byte_reader& in, engine& into, tree_engine<S, N>& tree, const stored_handles& entities) noexcept
        : in_(in),
          engine_(into),
          store_(snapshot_access::store_of(into)),
          tree_(tree),
          entities_(entities),
          views_(in.resource()) {}

    void read(byte_reader* hints) {
        read_entities();
        read_changes();
        read_perceivers();
        if (!in_.is_sound()) return;
        make_room_for_views();
        hints != nullptr ? fill_views_in_order(*hints) : fill_views();
        if (hints != nullptr) read_backlogs(*hints);
    }

private:
    void read_entities() {
        run<&engine::prepare_insertion>(engine_, tree_, std::size_t{0}, true, space_id{0}, nullptr);
        for (std::uint32_t entity = 0; entity < entities_.size(); ++entity) {
            if (!entities_.is_alive(entity)) continue;
            const interest_entity_options<S> options{tree_.layers_of(entity), in_.distance<S>(), in_.integer<int>(),
                                                     tree_.space_of(entity)};
            run<&engine::adopt>(engine_, tree_, std::span<const std::uint32_t>(&entity, 1), options);
        }
        store_.entities.changes.clear();
    }

    void read_changes() {
        entity_store<S, N>& own = store_.entities;
        for (std::uint32_t left = in_.count(5); left != 0; --left) {
            const std::uint32_t entity = in_.u32();
            const change_bits changes = in_.bits(stored_changes);
            if (!in_.require(entities_.has_item(entity) && own.changes[entity] == 0)) return;
            own.changes.note(entity, changes | has_jumped);
            if (!entities_.is_removed(entity)) continue;
            own.changes.note(entity, was_removed);
            ++own.removed;
        }
        in_.require(own.removed == entities_.removed_count());
    }

    void read_perceivers() {
        perceiver_store<S, N>& all = store_.perceivers;
        const stored_handles handles(in_, count_limit_for(2 * sizeof(perceiver_record<S, N>)));
        handles.lay_out(all.records);
        run<&engine::reserve>(engine_, std::size_t{0}, handles.size());
        views_.assign(handles.size(), {});
        buffer<change_bits> changes(in_.resource());
        changes.assign(handles.size(), 0);
        perceiver_reader<S, N> reader(in_, engine_, entities_);
        for (std::uint32_t index = 0; index < handles.size() && in_.is_sound(); ++index) {
            if (!handles.has_item(index)) continue;
            views_[index] = reader.read(perceiver_index{index}, handles.is_alive(index));
            changes[index] = handles.is_alive(index) ? reader.changes | is_listed : was_removed;
        }
        if (!in_.is_sound()) return;
        handles.free_the_rest(all.records);
        all.changes.clear();
        for (std::uint32_t index = 0; index < handles.size(); ++index) {
            if (changes[index] != 0) all.changes.note(index, changes[index]);
        }
        store_.are_views_in_doubt = true;  // So no view is trusted to hold only what its perceiver may see.
    }

    /// It also counts who is awake.
    void make_room_for_views() {
        std::size_t total = 0;
        for (std::uint32_t index = 0; index < views_.size(); ++index) {
            perceiver_record<S, N>& eye = store_.perceivers.records[index];
            store_.views.reserve(eye.view, views_[index].size);
            total += views_[index].size;
            if (!eye.is_waking) continue;
            store_.wakers.extend(entities_.size(), 0);
            for (std::uint32_t i = 0; i < views_[index].size; ++i) ++store_.wakers[views_[index][i]];
        }
        store_.views.reserve_links(total, entities_.size());
    }

    VICINITY_INLINE void add_to_view(std::uint32_t perceiver, std::uint32_t entity) {
        store_.views.append(perceiver_index{perceiver}, store_.perceivers.records[perceiver].view, entity);
    }

    void fill_views() {
        for (std::uint32_t index = 0; index < views_.size(); ++index) {
            for (std::uint32_t i = 0; i < views_[index].size; ++i) add_to_view(index, views_[index][i]);
        }
    }

    /// The entities come by index, so each is the next in the views of those who see it.
    void fill_views_in_order(byte_reader& hints) {
        for (std::uint32_t entity = 0; entity < entities_.size(); ++entity) {
            const stored_words seers = hints.words(hints.integer<std::uint32_t>());
            for (std::uint32_t i = seers.size; i-- != 0;) {
                if (!hints.require(seers[i] < views_.size())) return;
                const stored_words view = views_[seers[i]];
                const std::uint32_t next = store_.perceivers.records[seers[i]].view.size;
                if (!hints.require(next < view.size && view[next] == entity)) return;
                add_to_view(seers[i], entity);
            }
        }
        for (std::uint32_t index = 0; index < views_.size(); ++index) {
            hints.require(store_.perceivers.records[index].view.size == views_[index].size);
        }
    }

    void read_backlogs(byte_reader& hints) noexcept {
        for (std::uint32_t index = 0; index < views_.size(); ++index) {
            view_backlog<S>& backlog = store_.perceivers.records[index].backlog;
            if (!backlog.exists || !hints.flag()) continue;
            backlog.last_within_cap = view_rank<S>{hints.integer<int>(), hints.u32(), hints.real<S>()};
            hints.require(is_finite(backlog.last_within_cap->measure));
        }
    }

    byte_reader& in_;
    engine& engine_;
    interest_store<S, N>& store_;
    tree_engine<S, N>& tree_;
    const stored_handles& entities_;
    buffer<stored_words> views_;  // By perceiver.
};

template <class Point, class Value>
struct snapshot_codec<interest_manager<Point, Value>> {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using state = interest_state<Point, Value>;
    using tree_codec = snapshot_codec<spatial_tree<Point, Value>>;
    static constexpr snapshot_class kind = snapshot_class::interest;

    static void write(byte_writer& out, const state& world) {
        const interest_store<S, N>& store = world.engine.store();
        const dirty_set& changes = store.entities.changes;
        tree_codec::write(out, snapshot_access::state_of(world.tree), [&](std::uint32_t entity) {
            return store.entities.removed != 0 && (changes[entity] & was_removed) != 0;
        });
        const entity_table& entities = tree_link::engine_of(world.tree).entities();
        for (std::uint32_t entity = 0; entity < entities.slot_count(); ++entity) {
            if (!entities.is_alive(entity)) continue;
            out.real(store.entities.traits[entity].reach);
            out.integer(store.entities.priorities[entity]);
        }
        // Their order is that in which the indices of those that are removed will be freed.
        out.u32(narrow(changes.size()));
        for (const std::uint32_t entity : changes.items()) {
            out.u32(entity);
            out.u8(changes[entity] & stored_changes);
        }

        const perceiver_store<S, N>& all = store.perceivers;
        const auto is_removed = [&](std::uint32_t index) { return (all.changes[index] & was_removed) != 0; };
        write_handles(out, all.records, is_removed);
        perceiver_writer<S, N> writer(out, store);
        for (std::uint32_t index = 0; index < all.records.slot_count(); ++index) {
            if (all.records.is_alive(index) || is_removed(index)) writer.write(perceiver_index{index});
        }
    }

    static void write_hints(byte_writer& out, const state& world) {
        tree_codec::write_hints(out, snapshot_access::state_of(world.tree));
        const interest_store<S, N>& store = world.engine.store();
        local_buffer<std::uint32_t, 1024> seers(world.options.memory);
        for (std::uint32_t entity = 0; entity < tree_link::engine_of(world.tree).entities().slot_count(); ++entity) {
            seers.clear();
            store.views.for_each_perceiver_of(entity, [&](std::uint32_t perceiver) {
                seers.push_back(perceiver);
                return true;
            });
            out.integer(seers.size());
            for (const std::uint32_t perceiver : seers) out.u32(perceiver);
        }
        const perceiver_store<S, N>& all = store.perceivers;
        for (std::uint32_t index = 0; index < all.records.slot_count(); ++index) {
            if (!all.records.is_alive(index) || !has_telling_backlog(all, perceiver_index{index})) continue;
            const std::optional<view_rank<S>>& last = all.records[index].backlog.last_within_cap;
            out.flag(static_cast<bool>(last));
            if (!last) continue;
            out.integer(last->priority);
            out.u32(last->tie);
            out.real(last->measure);
        }
    }

    static tree_options<Point> read_options(byte_reader& in) { return tree_codec::read_options(in); }

    static void read(byte_reader& in, byte_reader* hints, state& world) {
        auto& tree = snapshot_access::state_of(world.tree);
        tree_codec::read_origin(in, tree.engine);
        const stored_handles entities(in, tree_codec::most_entities);
        tree_codec::read_entities(in, hints, tree, entities);
        if (!in.require(hints == nullptr || hints->is_sound())) return;
        interest_loader<S, N>(in, world.engine, tree.engine, entities).read(hints);
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
