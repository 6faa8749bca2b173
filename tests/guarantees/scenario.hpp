// One long game through all the classes, hashed in visit and event order. Its inputs are made from integers, so that
// the only arithmetic that could differ between builds is the library's. No call has two arguments that draw a number,
// since compilers evaluate them in different orders.
#pragma once

#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include <vector>

#include "support/executors.hpp"

namespace scenario {

namespace vc = vicinity;

/// What every build must arrive at. It changes only when the library changes an order on purpose.
inline constexpr std::uint64_t golden_hash = 0xe30dc894c5f54924;

template <class S, std::size_t N>
class game {
    using point = std::array<S, N>;
    static constexpr std::uint32_t count = 1'500;

public:
    game() {
        for (std::uint32_t i = 0; i < count; ++i) {
            places_.push_back(anywhere(40));
            radii_.push_back(fraction(i % 100 == 0 ? 6 : 1));
            entities_.push_back(*world_.insert(
                places_[i], i,
                {.layers = 1 + i % 3, .reach = i % 200 == 0 ? S{20} : 0, .priority = i % 7 == 0 ? 1 : 0}));
            bodies_.push_back(insert_body(i));
            agents_.push_back(*tracker_.add(places_[i], {.tag = i, .radius = i % 3 == 0 ? radii_[i] : 0}));
            if (i % 10 != 0) continue;
            eyes_.push_back(*world_.add_perceiver(entities_[i], {.radius = 4,
                                                                 .margin = 1,
                                                                 .tag = i,
                                                                 .mode = static_cast<vc::interest_mode>(i % 70 == 0),
                                                                 .cap = 5 + i % 40,
                                                                 .budget = 9,
                                                                 .chunk_events = i % 30 == 0,
                                                                 .wakes = i % 20 == 0,
                                                                 .budget_by_priority = i % 50 == 0}));
        }
        for (std::uint32_t i = 0; i < 48; ++i) {
            const vc::region_handle parent = i < 24 ? map_.root() : regions_[next(i)];
            regions_.push_back(*map_.add(parent, shape(i), i));
        }
        ship_ = *map_.add(regions_[0], vc::universe{}, 0, {.coordinate_system = true});
        vc::pose<point> berth{places_[1]};
        berth.turn.axes[0] = {3, 4};
        berth.turn.axes[1] = {-4, 3};
        map_.set_pose(ship_, berth).value();
    }

    template <class Executor>
    void frame(Executor executor) {
        for (std::uint32_t i = 0; i < count; ++i) {
            const point forward = anywhere(1);
            places_[i] = plus(plus(places_[i], forward), anywhere(-1));
            i % 8 == 0 ? tracker_.sweep(agents_[i], places_[i]) : tracker_.move(agents_[i], places_[i]);
        }
        flock(executor);
        fight(executor);
        tree_.move_all(bodies_, places_);
        const std::uint32_t traveler = next(count);
        tree_.transfer(bodies_[traveler], next(3), places_[traveler]);
        edit_world();
        const point drift = anywhere(1);
        map_.translate(regions_[next(24)], drift);
        map_.set_value(regions_[next(48)], traveler);
        tree_.shift_origin(drift);
        map_.shift_origin(drift);
        tracker_.shift_origin(drift);
        for (const S each : map_.convert(places_[0], ship_, map_.root()).value()) mix(hash, each);
        if (goes_through_bytes) reload();

        search_tree(executor);
        sweep_shapes();
        touch(executor);
        replicate(executor);
        for (const auto& event : tracker_.update(map_, executor)) {
            mix(hash, event.kind, event.cause, event.tag, event.value, event.fraction);
        }
        for (std::uint32_t i = 0; i < 9; ++i) mix(hash, ask(shape(i), places_[i]));
        mix(hash, vc::digest(structures()));
    }

    /// Const queries of every class.
    [[nodiscard]] std::uint64_t ask(const vc::any_shape<point>& area, const point& from) const {
        std::uint64_t answers = 0;
        const auto note_entry = [&](auto entry, auto... distance) { mix(answers, entry.value(), distance...); };
        const auto note_handle = [&](auto handle, auto... distance) { mix(answers, handle.to_bits(), distance...); };
        grid_.query(area, [&](std::uint32_t i) { mix(answers, i); });
        grid_.nearest(from, 400, [&](std::uint32_t i, S distance) { mix(answers, i, distance); });
        units_.cast(vc::swept_sphere<point>{from, places_[0], 1},
                    [&](std::uint32_t i, S distance) { mix(answers, i, distance); });
        tree_.query(area, note_entry);
        tree_.nearest(from, 9, note_entry);
        tree_.cast(vc::swept_sphere<point>{from, places_[0], 1}, note_entry);
        world_.for_each_perceiver_of(entities_[1], [&](const auto& perceiver) { mix(answers, perceiver.tag); });
        contacts_.for_each_contact([&](auto a, auto b) { mix(answers, a.to_bits(), b.to_bits()); });
        map_.for_each_descendant_within(map_.root(), from, 9, note_handle);
        tracker_.for_each_occupant(map_.best_container(from), note_handle);
        return answers;
    }

    std::uint64_t hash = 0;
    bool goes_through_bytes = false;  ///< In each frame, while changes are pending.

private:
    auto structures() { return std::tie(grid_, units_, tree_, world_, contacts_, map_, tracker_); }

    /// As another process would, which has nothing but the bytes.
    void reload() {
        std::vector<std::byte> bytes;
        vc::save(structures(), bytes);
        std::apply([]<class... Structures>(Structures&... each) { ((each = Structures()), ...); }, structures());
        vc::load(structures(), bytes).value();
    }

    template <class... Values>
    static void mix(std::uint64_t& into, Values... values) {
        const auto bits = []<class T>(T value) {
            if constexpr (std::is_floating_point_v<T>) {
                return std::bit_cast<std::uint64_t>(static_cast<double>(value));
            } else {
                return static_cast<std::uint64_t>(value);
            }
        };
        ((into = vc::detail::scrambled(into + bits(values) + 1)), ...);
    }

    std::uint32_t next(std::uint32_t limit) {
        return static_cast<std::uint32_t>(vc::detail::scrambled(++draws_) % limit);
    }
    S fraction(int scale) { return static_cast<S>(static_cast<int>(next(99'991)) * scale) / 99'991; }

    point anywhere(int scale) {
        point p{};
        for (S& each : p) each = fraction(scale);
        return p;
    }

    static point plus(point a, const point& b) {
        for (std::size_t i = 0; i < N; ++i) a[i] += b[i];
        return a;
    }

    vc::any_shape<point> shape(std::uint32_t kind) {
        const point at = anywhere(35);
        const point size = plus(anywhere(9), point{1, 1});
        vc::rotation<point> turn;
        turn.axes[0] = {S{0.6F}, S{0.8F}};
        turn.axes[1] = {S{-0.8F}, S{0.6F}};
        const vc::polygon<std::array<S, 2>> dart{
            {at[0], at[1]}, {at[0] + size[0], at[1] + 1}, {at[0] + 2, at[1] + 2}, {at[0], at[1] + size[1]}};
        switch (kind % 9) {
            case 0: return vc::box{at, plus(at, size)};
            case 1: return vc::sphere{at, size[0]};
            case 2: return vc::oriented_box<point>{at, size, turn};
            case 3: return vc::ellipsoid<point>{at, size, turn};
            case 4: return vc::capsule<point>{at, plus(at, size), 2};
            case 5: return vc::convex<point>{{size, at[0]}, {turn.axes[1], 3}};
            case 6: return vc::triangle<point>{at, plus(at, size), plus(at, point{7, -2})};
            case 7: return vc::cone<point>{at, size, size[0] / 4, 9};
            default:
                if constexpr (N == 2) {
                    return dart;
                } else {
                    return vc::prism<point>(dart, {.top = 30});
                }
        }
    }

    /// Points and shapes, on two layers and in three spaces. A few spheres are large enough for another size class.
    vc::entity_handle insert_body(std::uint32_t i) {
        const vc::entity_options options{.layers = 1 + i % 3, .space = i % 11 == 0 ? 1 + i % 2 : 0};
        if (i % 4 == 0) return *tree_.insert(vc::box{places_[i], plus(places_[i], anywhere(2))}, i, options);
        if (i % 4 == 1) return *tree_.insert(vc::sphere{places_[i], i % 500 == 1 ? 30 : radii_[i] / 2}, i, options);
        if (i % 16 == 2)
            return *tree_.insert(vc::capsule<point>{places_[i], plus(places_[i], anywhere(2)), radii_[i] / 4}, i,
                                 options);
        if (i % 16 == 3)
            return *tree_.insert(
                vc::triangle<point>{places_[i], plus(places_[i], anywhere(2)), plus(places_[i], point{1, 2})}, i,
                options);
        return *tree_.insert(places_[i], i, options);
    }

    template <class Executor>
    void search_tree(Executor executor) {
        tree_.for_each_pair(S{0.5F}, [&](auto a, auto b) { mix(hash, a.value(), b.value()); }, executor);
        const auto note_nearest = [&](auto from, auto nearest) {
            for (const auto& each : nearest) mix(hash, from.value(), each.value(), each.distance());
        };
        tree_.for_each_nearest(2, 3, note_nearest, {.first = 1, .second = 2}, executor);
        const auto path_to = [&](const point& to) { return vc::segment<point>{plus(to, point{3, 1}), to}; };
        const auto note_hit = [&](std::size_t i, const auto& hit) { mix(hash, i, hit.entity.to_bits(), hit.distance); };
        tree_.for_each_first_hit(std::span(places_).first(200), path_to, note_hit, {.layers = 1}, executor);
    }

    void sweep_shapes() {
        const auto note_point = [&](const point& p) {
            for (const S each : p) mix(hash, each);
        };
        const auto sweep = [&](const auto& shape, bool skips_resting) {
            const vc::swept path{shape, anywhere(-6)};
            const auto hit = tree_.cast_first(path, {.skips_resting = skips_resting});
            if (!hit) return;
            const vc::cast_impact<point> impact = tree_.impact(path, *hit);
            mix(hash, hit->entity.to_bits(), hit->distance);
            note_point(impact.point);
            note_point(impact.normal);
        };
        for (std::uint32_t i = 0; i < 24; ++i) {
            const point at = anywhere(45);
            const vc::capsule<point> body{at, plus(at, anywhere(1)), radii_[i] / 8};
            vc::oriented_box<point> plank{at, anywhere(1)};
            plank.turn.axes[0] = {3, 1};
            plank.turn.axes[1] = {-1, 3};
            sweep(body, i % 2 == 0);
            sweep(plank, i % 2 == 0);
            const auto gap = vc::closest_points(plank, vc::triangle{places_[i], places_[i + 1], places_[i + 2]});
            mix(hash, gap.distance);
            note_point(gap.second);
        }
    }

    void edit_world() {
        const std::uint32_t reborn = next(count);
        world_.remove(entities_[reborn]);
        entities_[reborn] = *world_.insert(vc::sphere{places_[reborn], radii_[reborn]}, reborn);
        world_.move_all(entities_, places_);
        for (std::uint32_t i = 0; i < 10; ++i) {
            const std::uint32_t traveler = next(count);
            world_.transfer(entities_[traveler], i % 2, places_[traveler]);
        }
        const vc::perceiver_handle eye = eyes_[next(8)];
        world_.pin(eye, entities_[next(count)], 2);
        world_.follow(eye, entities_[next(count)]);
    }

    template <class Executor>
    void replicate(Executor executor) {
        for (const auto& event : world_.update(executor)) {
            mix(hash, event.kind, event.cause, event.tag, event.entity.to_bits());
        }
        for (const auto& event : world_.chunk_events()) mix(hash, event.kind, event.tag, event.chunk.id);
        for (const auto& event : world_.wake_events()) mix(hash, event.kind, event.cause, event.value);
        for (const vc::perceiver_handle eye : eyes_) {
            world_.for_each_due(eye, [&](auto entry) { mix(hash, entry.value()); }, {.longest_period = 3, .limit = 6});
        }
    }

    /// An update after everything has moved, and then some in which a few bodies creep along.
    template <class Executor>
    void touch(Executor executor) {
        for (int update = 0; update < 4; ++update) {
            for (std::uint32_t i = 0; update != 0 && i < count; i += 12) {
                tree_.move(bodies_[i], plus(tree_.position(bodies_[i]), point{S{0.03125F}, S{-0.0625F}}));
            }
            for (const auto& event : contacts_.update(tree_, executor)) {
                mix(hash, event.kind, event.cause, event.first_value, event.second.to_bits());
            }
        }
    }

    /// Tasks run in any order, so each point has a hash of its own.
    template <class Executor>
    void flock(Executor executor) {
        std::vector<std::uint64_t> own(count);
        grid_.rebuild(places_, executor);
        grid_.for_each_neighborhood_with_offsets(
            S{2},
            [&](std::uint32_t i, auto neighbors) {
                for (const auto& each : neighbors) mix(own[i], each.index, each.distance_squared);
            },
            executor);
        grid_.for_each_nearest(
            3, 9,
            [&](std::uint32_t i, auto nearest) {
                for (const std::uint32_t j : nearest) mix(own[i], j);
            },
            executor);
        grid_.for_each_overlapping_pair(
            radii_,
            [&](std::uint32_t i, std::uint32_t j) {
                mix(own[i], j);
                mix(own[j], i);
            },
            executor);
        for (std::uint32_t i = 0; i < count; i += 50) grid_.move(i, anywhere(40));
        for (const std::uint64_t each : own) mix(hash, each);
    }

    /// Spheres and a few boxes in a grid, on two sides.
    template <class Executor>
    void fight(Executor executor) {
        const auto ball_of = [&](const point& at) {
            return vc::sphere{at, radii_[static_cast<std::size_t>(&at - places_.data())] / 2};
        };
        units_.rebuild(places_, ball_of, [](const point& at) { return at[0] < at[1] + 5 ? 1U : 2U; }, executor);
        for (std::uint32_t i = 0; i < count; i += 70)
            units_.move(i, vc::box{places_[i], plus(places_[i], anywhere(3))});
        std::vector<std::uint64_t> own(count);
        units_.for_each_overlapping_pair([&](std::uint32_t i, std::uint32_t j) { mix(own[i], j); }, executor);
        const auto aim = [&](std::uint32_t i, auto nearest) { mix(own[i], nearest.empty() ? count : nearest[0]); };
        units_.for_each_nearest(1, 12, aim, {.first = 2, .second = 1}, executor);
        for (const std::uint64_t each : own) mix(hash, each);
        const auto path_to = [&](const point& to) { return vc::segment<point>{plus(to, point{2, 1}), to}; };
        const auto note_hit = [&](std::size_t i, const auto& hit) { mix(hash, i, hit.index, hit.distance); };
        units_.for_each_first_hit(std::span(places_).first(200), path_to, note_hit, {.layers = 2}, executor);
    }

    std::uint64_t draws_ = 0;
    std::vector<point> places_;
    std::vector<S> radii_;
    vc::neighbor_grid<point> grid_{{.cell_size = 2,
                                    .wrap = vc::box<point>{{}, plus(anywhere(5), point{35, 35})},
                                    .wrap_axes = {true, false, false}}};
    vc::neighbor_grid<point> units_;
    vc::spatial_tree<point, std::uint32_t> tree_;
    vc::interest_manager<point, std::uint32_t> world_;
    vc::contact_tracker<point, std::uint32_t> contacts_{{.radius = S{0.25F}, .margin = S{0.125F}}};
    vc::region_tree<point, std::uint32_t> map_;
    vc::region_tracker<point, std::uint32_t> tracker_{
        {N == 2 ? vc::overlap_policy::stay : vc::overlap_policy::all, S{0.25F}}};
    std::vector<vc::entity_handle> entities_;
    std::vector<vc::entity_handle> bodies_;
    std::vector<vc::perceiver_handle> eyes_;
    std::vector<vc::agent_handle> agents_;
    std::vector<vc::region_handle> regions_;
    vc::region_handle ship_;
};

}  // namespace scenario
