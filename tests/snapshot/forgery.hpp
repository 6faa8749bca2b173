// Loads bytes that have a right checksum and may have anything else. Either they are refused and nothing changes, or
// the result is a sound structure that can be used like any other. The fuzzer and a seeded test both come here.
#pragma once

#include "models/contact_invariants.hpp"
#include "models/grid_invariants.hpp"
#include "models/interest_invariants.hpp"
#include "models/region_invariants.hpp"
#include "models/through_bytes.hpp"
#include "models/tracker_invariants.hpp"
#include "snapshot/samples.hpp"

namespace models {

template <class S, std::size_t N>
class forgery {
public:
    using sample = samples::of<S, N, std::string>;
    using point = typename sample::point;

    /// Returns whether they were loaded.
    template <class Structure>
    static bool try_to_load(const bytes& forged) {
        support::counting_resource memory;
        typename Structure::options_type options;
        options.memory = &memory;
        Structure loaded(options);
        const std::uint64_t empty = vc::digest(loaded);
        const bool is_loaded = vc::load(loaded, forged).has_value();
        expect(memory.most_bytes <= 150 * forged.size() + 50'000, "memory is in proportion to the bytes");
        if (!is_loaded) {
            expect(vc::digest(loaded) == empty, "a refusal changes nothing");
            return false;
        }
        expect_to_load_again(loaded);
        use(loaded);
        expect_to_load_again(loaded);
        return true;
    }

private:
    template <class Structure>
    static void expect_to_load_again(const Structure& structure) {
        bytes saved;
        vc::save(structure, saved);
        Structure again;
        transcript orders[2];
        expect(vc::load(again, saved) && vc::digest(again) == vc::digest(structure), "what was loaded can be saved");
        note_orders(orders[0], structure);
        note_orders(orders[1], again);
        expect(orders[0].hash == orders[1].hash, "in the same order");
    }

    static void use(typename sample::grid_type& grid) {
        inspect_grid_invariants(grid);
        for (std::uint32_t i = 0; i < 24; ++i) {
            grid.nearest(sample::place(i), 3, [](std::uint32_t /*index*/, S /*distance*/) {});
            i % 3 == 0 ? grid.remove(i)
                       : (grid.contains(i) ? grid.move(i, sample::place(i + 5)) : grid.insert(i, sample::place(i)));
        }
        inspect_grid_invariants(grid);
        grid.for_each_pair(S{1}, [](std::uint32_t /*i*/, std::uint32_t /*j*/) {});
        inspect_grid_invariants(grid);
    }

    /// A tree's or an interest manager's.
    template <class Structure, class Tree>
    static void edit_entities(Structure& structure, const Tree& tree) {
        std::vector<vc::entity_handle> all(tree.begin(), tree.end());
        for (std::uint32_t i = 0; i < all.size(); ++i) {
            expect(i % 2 == 0 ? bool(structure.remove(all[i]))
                              : bool(structure.move(all[i], vc::sphere{sample::place(i), S{1}})),
                   "an entity is there");
        }
        for (std::uint32_t i = 0; i < 6; ++i)
            expect(structure.insert(sample::place(i), "new").has_value(), "there is room");
        inspect_invariants(tree);
    }

    static void use(typename sample::tree_type& tree) {
        inspect_invariants(tree);
        for (const auto entry : tree) {
            bool is_found = entry.layers() == 0;
            tree.query(vc::sphere{entry.position(), S{0}},
                       [&](auto hit) { is_found |= hit.handle() == entry.handle(); }, {.space = entry.space()});
            expect(is_found, "an entity is found where it is");
            tree.nearest(entry.position(), 2, [](auto /*hit*/, S /*distance*/) {}, {.space = entry.space()});
        }
        tree.for_each_pair(1, [](auto /*a*/, auto /*b*/) {});
        edit_entities(tree, tree);
        tree.remove_if([](auto entry) { return entry.handle().index() % 4 != 1; });
        tree.shrink_to_fit();
        inspect_invariants(tree);
    }

    static void use(typename sample::world_type& world) {
        inspect_invariants(world.tree());
        for (int round = 0; round < 2; ++round) {
            world.for_each_perceiver(
                [&](vc::perceiver_handle eye) { world.for_each_due(eye, [](auto /*entry*/) {}, {3, 2}); });
            world.update();
            inspect_manager(world);
            edit_entities(world, world.tree());
        }
        world.clear();
        world.update();
        inspect_manager(world);
    }

    static void use(typename sample::contacts_type& tracker) {
        static const typename sample::tree_type original = sample::tree();
        typename sample::tree_type tree = original;
        inspect_pair_table(vc::detail::snapshot_access::state_of(tracker).engine);
        typename sample::contacts_type between_two = tracker;
        between_two.update(tree, original);
        inspect_invariants(between_two, tree, original);
        for (std::uint32_t round = 0; round < 3; ++round) {
            tracker.update(tree);
            inspect_invariants(tracker, tree, tree);
            tracker.for_each_contact([&](vc::entity_handle a, vc::entity_handle b) {
                expect(tree.contains(a) && tree.contains(b) && tree.space(a) == tree.space(b),
                       "a contact is of two that can meet");
            });
            tree.move({round, 1}, sample::place(round + 9));
        }
        tree.clear();
        const std::size_t contacts = tracker.size();
        expect(tracker.update(tree).size() == contacts && tracker.empty(), "every contact ends");
    }

    static void use(typename sample::map_type& map) {
        expect_sound_regions(map);
        typename sample::tracker_type tracker = sample::tracker();
        tracker.update(map);
        std::vector<vc::region_handle> all;
        map.for_each_descendant(map.root(), all);
        for (std::uint32_t i = 0; i < all.size(); ++i) {
            map.for_each_container(sample::place(i), [](vc::region_handle /*region*/) {});
            static_cast<void>(map.distance_to(all[i], sample::place(i)));
            i % 3 == 0 ? map.remove(all[i]) : map.reparent(all[i], all[i / 2]);
            expect(map.add(map.root(), vc::sphere{sample::place(i), S{1}}, "new").has_value(), "there is room");
        }
        expect_sound_regions(map);
        tracker.update(map);
    }

    static void use(typename sample::tracker_type& tracker) {
        static const typename sample::map_type map = sample::map();
        for (std::uint32_t round = 0; round < 2; ++round) {
            tracker.update(map);
            expect_sound_tracker(tracker);
            std::vector<vc::agent_handle> all;
            tracker.for_each_agent(all);
            for (const vc::agent_handle each : all) tracker.move(each, sample::place(each.index() + round)).value();
            expect(tracker.add(sample::place(round)).has_value(), "there is room");
        }
        tracker.clear();
        tracker.update(map);
        expect_sound_tracker(tracker);
    }
};

}  // namespace models
