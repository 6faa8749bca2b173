#pragma once

#include "models/grid_answers.hpp"
#include "models/grid_invariants.hpp"
#include "models/through_bytes.hpp"

namespace models {

template <class S, std::size_t N>
class grid_model {
    using point = std::array<S, N>;
    using body = grid_body<S, N>;
    using tracked = grid_answers<S, N>;
    using indices = std::vector<std::uint32_t>;

    enum class kind : std::uint8_t { point, sphere, box };

    /// One element of a bulk call.
    struct item {
        body given;
        std::uint32_t index;
        vc::errc error;
    };

public:
    explicit grid_model(choices& source)
        : pick_(source), memory_(source), land_(source), world_{choose_world()}, a_(make_grid()), b_(make_grid()) {}

    void step() {
        tracked& target = pick_.one_in(4) ? b_ : a_;
        switch (pick_.below(14)) {
            case 0: rebuild(target); break;
            case 1:
            case 2:
            case 3:
                for (std::uint32_t left = 1 + pick_.below(pick_.one_in(4) ? 150 : 30); left != 0; --left) edit(target);
                break;
            case 4: neighborhoods(); break;
            case 5:
            case 6: all_pairs(); break;
            case 7: all_nearest(); break;
            case 8: cells(); break;
            case 9: memory_.round_trip(a_.grid, pick_, [&] { inspect(a_); }); break;
            case 10: insert_many(target); break;
            case 11: manage_memory(target); break;
            case 12: shift_origin(target); break;
            default: casts(); break;
        }
        if (pick_.one_in(5)) through_bytes(target.grid, memory_, pick_);
        inspect(target);
        query();
        nearest();
    }

private:
    static constexpr std::uint32_t index_range = 500;

    vc::grid_options<point> choose_world() {
        vc::grid_options<point> options{.memory = &memory_.own};
        if (pick_.one_in(3)) options.wrap = land_.patch();
        for (bool& wraps : options.wrap_axes) wraps = !pick_.one_in(4);
        return options;
    }

    tracked make_grid() {
        vc::grid_options<point> options = world_.options;
        options.cell_size = pick_.any_of<S>({1, 1, 2, 0.3F, 0.01F, 7, 100});
        return {vc::neighbor_grid<point>(options), world_, {}};
    }

    kind choose_kind() { return has_sizes_ ? pick_.any_of({kind::point, kind::sphere, kind::box}) : kind::point; }

    /// More masks than get a table each, one that is rare, and none at all.
    vc::layer_mask choose_layers() {
        if (!has_layers_) return vc::all_layers;
        if (pick_.one_in(6)) return pick_.one_in(6) ? pick_.any_of({0U, 1U << 31U, vc::all_layers}) : pick_.below(32);
        return 1U << pick_.below(3);
    }

    vc::layer_mask choose_side() { return pick_.one_in(2) ? vc::all_layers : choose_layers(); }

    body make_body(kind form, const point& at) {
        body made{{at, at}, 0, choose_layers()};
        const double most = pick_.one_in(20) ? pick_.any_of({5.0, 7.0, 200.0}) : 0.8;
        if (form == kind::sphere) made.radius = land_.length(most);
        for (std::size_t a = 0; a < N && form == kind::box; ++a) made.core.upper[a] += land_.length(2 * most);
        return made;
    }

    item make_item(kind form, const point& at, std::uint32_t index) {
        item made{make_body(form, at), index, vc::errc::ok};
        if (!pick_.one_in(40)) return made;
        if (form == kind::point || pick_.one_in(2)) {
            std::tie(made.given.core.lower, made.error) = land_.bad();
            made.given.core.upper = made.given.core.lower;
        } else if (form == kind::sphere) {
            made.given.radius = -1;
            made.error = vc::errc::negative_distance;
        } else {
            made.given.core.upper[0] = -vc::coordinate_limit<S>;
            made.error = vc::errc::invalid_shape;
        }
        return made;
    }

    /// Calls `use(projection)`, with one that gives a body in the type that a user would have.
    template <class Use>
    static auto as_users_type(kind form, const Use& use) {
        if (form == kind::box) return use([](const item& each) { return each.given.core; });
        if (form == kind::point) return use([](const item& each) { return each.given.core.lower; });
        return use([](const item& each) { return vc::sphere<point>{each.given.core.lower, each.given.radius}; });
    }

    /// A box that is folded is rounded, so the model takes the grid's once it has seen that it is near enough.
    void record(tracked& target, std::uint32_t index, body given) const {
        const point center = world_.folded(given.center());
        if (!given.is_box()) given.core = {center, center};
        if (given.is_box() && center != given.center()) {
            const body stored{target.grid.bounds(index)};
            for (std::size_t a = 0; a < N; ++a) {
                const S size = given.core.upper[a] - given.core.lower[a];
                const S doubt =
                    64 * std::numeric_limits<S>::epsilon() * (std::abs(center[a]) + size + world_.period(a));
                expect(std::abs(world_.offset(center, stored.center())[a]) <= doubt &&
                           std::abs(stored.core.upper[a] - stored.core.lower[a] - size) <= doubt,
                       "a folded box");
            }
            given.core = stored.core;
        }
        target.bodies[index] = given;
    }

    void record_all(tracked& target, const std::vector<item>& input, const vc::batch_report& report) const {
        vc::batch_report wanted;
        for (std::size_t i = 0; i < input.size(); ++i) {
            const vc::errc error = target.bodies.contains(input[i].index) ? vc::errc::index_in_use : input[i].error;
            if (error == vc::errc::ok) record(target, input[i].index, input[i].given);
            if (error != vc::errc::ok && wanted.skipped++ == 0) wanted = {0, 1, i, error};
        }
        expect(report.accepted == input.size() - wanted.skipped && report.skipped == wanted.skipped &&
                   report.first_skipped == wanted.first_skipped && report.error == wanted.error,
               "the report");
    }

    void inspect(const tracked& target) {
        const vc::neighbor_grid<point>& grid = target.grid;
        expect(grid.size() == target.bodies.size(), "the size");
        inspect_grid_invariants(grid);
        for (const auto& [index, each] : target.bodies) {
            expect(grid.contains(index) && grid.position(index) == each.center() && grid.radius(index) == each.radius &&
                       grid.layers(index) == each.layers &&
                       (each.radius > 0 || grid.bounds(index).lower == each.core.lower),
                   "each body");
        }
    }

    void rebuild(tracked& target) {
        // Only many bodies are divided into clusters.
        const std::uint32_t fewest = pick_.one_in(4) ? index_range - 80 : pick_.any_of({0U, 120U});
        const kind form = choose_kind();
        const point clusters[]{land_.anywhere(), land_.anywhere()};
        const bool is_clustered = pick_.one_in(2);
        std::vector<item> input;
        for (std::uint32_t i = 0, count = fewest + pick_.below(80); i < count; ++i)
            input.push_back(make_item(
                form, is_clustered && i % 8 != 0 ? land_.step_from(clusters[i % 2], 0.4) : land_.anywhere(), i));
        const auto run = [&](auto place_of) {
            if (!has_layers_) return target.grid.rebuild(input, place_of);
            return target.grid.rebuild(input, place_of, [](const item& each) { return each.given.layers; });
        };
        const vc::batch_report report =
            memory_.attempt([&] { return as_users_type(form, run); }, [&] { inspect(target); });
        target.bodies.clear();
        record_all(target, input, report);
    }

    void insert_many(tracked& target) {
        const kind form = choose_kind();
        std::vector<item> input(pick_.below(pick_.one_in(2) ? 8 : 90));
        for (item& each : input) each = make_item(form, land_.anywhere(), pick_.below(index_range));
        const auto run = [&](auto place_of) {
            return target.grid.insert_all(input, place_of, &item::index,
                                          [](const item& each) { return each.given.layers; });
        };
        record_all(target, input, memory_.attempt([&] { return as_users_type(form, run); }, [&] { inspect(target); }));
    }

    void edit(tracked& target) {
        vc::neighbor_grid<point>& grid = target.grid;
        const std::uint32_t index =
            target.bodies.empty() || pick_.one_in(3) ? pick_.below(index_range) : pick_.any_in(target.bodies)->first;
        const auto attempt = [&](auto action) { return memory_.attempt(action, [&] { inspect(target); }).error(); };
        const kind form = choose_kind();
        const auto known = target.bodies.find(index);
        if (known == target.bodies.end()) {
            const item next = make_item(form, land_.anywhere(), index);
            expect(grid.move(index, land_.inside()).error() == vc::errc::unknown_index, "an unknown index");
            const auto insert = [&](auto place_of) {
                return grid.insert(index, place_of(next), {.layers = next.given.layers});
            };
            expect(attempt([&] { return as_users_type(form, insert); }) == next.error, "an insert");
            if (next.error == vc::errc::ok) record(target, index, next.given);
        } else if (pick_.one_in(3)) {
            expect(grid.insert(index, land_.inside()).error() == vc::errc::index_in_use, "an index in use");
            expect(attempt([&] { return grid.remove(index); }) == vc::errc::ok, "a removal");
            target.bodies.erase(known);
        } else if (pick_.one_in(6)) {
            const vc::layer_mask layers = choose_layers();
            expect(attempt([&] { return grid.set_layers(index, layers); }) == vc::errc::ok, "new layers");
            known->second.layers = layers;
        } else {
            item next = make_item(
                form, pick_.one_in(2) ? land_.step_from(known->second.center(), 0.5) : land_.anywhere(), index);
            next.given.layers = known->second.layers;
            const item sent = next;
            if (form == kind::point && next.error == vc::errc::ok)
                next.given = centered_at(known->second, next.given.core.lower);
            const auto move = [&](auto place_of) { return grid.move(index, place_of(sent)); };
            expect(attempt([&] { return as_users_type(form, move); }) == next.error, "a move");
            if (next.error == vc::errc::ok)
                form == kind::point ? void(known->second = next.given) : record(target, index, next.given);
        }
    }

    /// A box keeps the size that it had when it was first moved this way.
    [[nodiscard]] body centered_at(body old, const point& center) const {
        for (std::size_t a = 0; a < N && !old.was_moved; ++a) old.half[a] = (old.core.upper[a] - old.core.lower[a]) / 2;
        old.was_moved = true;
        old.core = {world_.folded(center), world_.folded(center)};
        for (std::size_t a = 0; a < N; ++a) {
            old.core.lower[a] -= old.half[a];
            old.core.upper[a] += old.half[a];
        }
        return old;
    }

    void shift_origin(tracked& target) {
        // Out and back, so that the bodies stay where the other steps look.
        point origin = land_.step_from({}, pick_.any_of({3.0, 1e5}));
        for (std::uint32_t left = std::abs(origin[0]) > 3 ? 2 : 1; left != 0; --left) {
            expect(
                memory_.attempt([&] { return target.grid.shift_origin(origin); }, [&] { inspect(target); }).has_value(),
                "a shift");
            for (auto& [index, each] : target.bodies) {
                point center = each.center();
                for (std::size_t a = 0; a < N; ++a) center[a] -= origin[a];
                each = centered_at(each, center);
            }
            for (S& each : origin) each = -each;
        }
    }

    void manage_memory(tracked& target) {
        if (pick_.one_in(6)) {
            target.grid.clear();
            target.bodies.clear();
        }
        const std::uint64_t before = observed(target.grid);
        const std::size_t room = pick_.below(2 * index_range);
        memory_.attempt([&] { room % 2 == 0 ? target.grid.reserve(room).value() : target.grid.shrink_to_fit(); },
                        [&] { inspect(target); });
        expect(observed(target.grid) == before, "room changes no order");
    }

    /// A radius for each index, which the grid is given as one number if they are all the same.
    vc::search_radius<S> choose_radii(bool may_differ) {
        radii_.assign(index_range, land_.radius());
        if (!may_differ || pick_.one_in(2)) return radii_[0];
        for (S& each : radii_) each = pick_.one_in(40) ? land_.radius() : land_.length(2);
        return pick_.one_in(2) ? vc::search_radius<S>(radii_) : projected_radii_;
    }

    void neighborhoods() {
        const vc::search_radius<S> radius = choose_radii(true);
        const tracked& other = pick_.one_in(3) ? b_ : a_;
        std::map<std::uint32_t, indices> found;
        const auto collect = [&](std::uint32_t i, std::span<const std::uint32_t> others) {
            expect(found.emplace(i, indices(others.begin(), others.end())).second, "each body once");
        };
        memory_.attempt([&] { return a_.grid.for_each_neighborhood(other.grid, radius, collect); },
                        [&] { found.clear(); });
        expect(found.size() == a_.bodies.size(), "every body");
        const auto compare = [&](std::uint32_t i, std::span<const vc::neighbor<point>> neighbors) {
            indices listed;
            indices wanted;
            const body& from = a_.bodies[i];
            for (const vc::neighbor<point>& each : neighbors) {
                listed.push_back(each.index);
                expect(each.offset == world_.offset(from.center(), other.bodies.at(each.index).center()) &&
                           each.distance_squared == plain_length_squared(each.offset),
                       "an offset");
            }
            for (const auto& [j, to] : other.bodies) {
                if ((&other != &a_ || i != j) && world_.are_within(from, to, radii_[i])) wanted.push_back(j);
            }
            expect(listed == found[i] && sorted(listed) == wanted, "a neighborhood");
            found.erase(i);
        };
        a_.grid.for_each_neighborhood_with_offsets(other.grid, radius, compare, support::backward_executor{});
        expect(found.empty(), "every body with offsets");
    }

    void all_pairs() {
        const vc::search_radius<S> radius = choose_radii(!has_sizes_);
        const tracked& other = pick_.one_in(3) ? b_ : a_;
        const vc::layer_pair sides{choose_side(), choose_side()};
        const vc::neighbor_grid<point>& grid = a_.grid;
        if (!radius.is_per_point && pick_.one_in(2))
            memory_.attempt([&] { return a_.grid.cache_pairs(radius.common); }, [&] { inspect(a_); });
        if (pick_.one_in(2)) {
            const auto is_within = [&](const auto& a, const auto& b) {
                return world_.are_within(a.second, b.second,
                                         &other == &a_ ? std::max(radii_[a.first], radii_[b.first]) : radii_[a.first]);
            };
            a_.pair_up(
                other, sides, [&](auto visit) { grid.for_each_pair(other.grid, radius, visit, sides).value(); },
                is_within);
        } else if (has_sizes_ || pick_.one_in(4)) {
            const auto overlap = [&](const auto& a, const auto& b) { return world_.overlap(a.second, b.second); };
            a_.pair_up(
                other, sides, [&](auto visit) { grid.for_each_overlapping_pair(other.grid, visit, sides); }, overlap);
        } else {
            const auto is_within_sum = [&](const auto& a, const auto& b) {
                return world_.are_within(a.second, b.second, radii_[a.first] + radii_[b.first]);
            };
            a_.pair_up(
                a_, {}, [&](auto visit) { grid.for_each_overlapping_pair(radius, visit).value(); }, is_within_sum);
        }
    }

    void nearest() {
        const point from = land_.anywhere();
        const auto k = pick_.any_of<std::size_t>({0, 1, 3, 7, 70, 1000});
        const vc::grid_search_options<S> options{.max_distance = pick_.one_in(2) ? vc::unlimited<S> : land_.radius(),
                                                 .layers = choose_side(),
                                                 .to_center = pick_.one_in(4)};
        if (pick_.one_in(2)) return a_.nearest(from, k, options, vc::detail::accept_all{});
        a_.nearest(from, k, options, [skip = 2 + pick_.below(30)](std::uint32_t index) { return index % skip != 1; });
    }

    void all_nearest() {
        const tracked& other = pick_.one_in(3) ? b_ : a_;
        const auto k = pick_.any_of<std::size_t>({0, 1, 1, 2, 8, 40});
        const S limit = pick_.one_in(3) ? vc::unlimited<S> : land_.radius();
        a_.nearest_of_each(other, k, limit, {choose_side(), choose_side(), pick_.one_in(4)});
    }

    void casts() {
        const bool wraps = world_.options.wrap.has_value();
        const auto start = [&] { return wraps ? world_.folded(land_.inside()) : land_.anywhere(); };
        std::vector<vc::swept_sphere<point>> balls(wraps ? 3 : 12);
        std::vector<vc::ray<point>> rays(wraps ? 3 : 8);
        for (vc::swept_sphere<point>& each : balls) {
            const point from = start();
            each = {from, wraps || pick_.one_in(2) ? land_.step_from(from, 2) : land_.anywhere(),
                    pick_.one_in(2) ? 0 : land_.length(2)};
        }
        for (vc::ray<point>& each : rays)
            each = {start(), land_.step_from({}, 1), wraps ? land_.length(4) : land_.radius()};
        if (pick_.one_in(4)) rays[1].origin = land_.bad().first;
        a_.cast(balls, choose_side());
        a_.cast(rays, choose_side());
    }

    void query() {
        const vc::sphere<point> ball{land_.anywhere(), land_.radius()};
        a_.query(ball, choose_side());
        const vc::box<point> area = land_.box();
        a_.query(area, choose_side());
        const vc::any_shape<point> shape = land_.shape();
        a_.query(shape, choose_side());

        indices candidates;
        a_.grid.unfiltered_candidates(ball.center, candidates);
        candidates = sorted(candidates);
        expect(std::adjacent_find(candidates.begin(), candidates.end()) == candidates.end(), "each candidate once");
        const auto own = *a_.grid.cell_of(ball.center);
        const S cell_size = a_.grid.options().cell_size * S{0.99F};
        for (const auto& [index, each] : a_.bodies) {
            const auto cell = *a_.grid.cell_of(each.center());
            const bool is_adjacent =
                std::equal(own.begin(), own.end(), cell.begin(), [](auto a, auto b) { return std::abs(a - b) <= 1; });
            const bool is_near =
                plain_length_squared(world_.offset(world_.folded(ball.center), each.center())) <= cell_size * cell_size;
            const bool is_listed = std::binary_search(candidates.begin(), candidates.end(), index);
            expect(world_.options.wrap ? is_listed || !is_near : is_listed == is_adjacent, "the candidates");
        }
    }

    void cells() {
        indices listed;
        std::vector<vc::cell_coordinates<point>> order;
        const auto take = [&](const vc::grid_cell<point>& cell) {
            order.push_back(cell.coordinates);
            std::reverse(order.back().begin(), order.back().end());
            for (const std::uint32_t index : cell.points) {
                listed.push_back(index);
                const double number = std::floor(double{a_.bodies.at(index).center()[0]} / a_.grid.options().cell_size);
                expect(std::abs(number) > 1e18 || number == static_cast<double>(cell.coordinates[0]), "a body's cell");
            }
        };
        const std::uint64_t before = observed(a_.grid);
        a_.grid.for_each_cell(take);
        expect(std::adjacent_find(order.begin(), order.end(), std::greater_equal{}) == order.end(),
               "each cell once, in order");
        expect(listed.size() == a_.bodies.size() && std::ranges::equal(listed, a_.grid.cell_order()), "the cell order");
        expect(observed(a_.grid) == before, "listing the cells changes no order");
    }

    choices& pick_;
    model_memory memory_;
    terrain<S, N> land_;
    bool has_sizes_ = !pick_.one_in(3);
    bool has_layers_ = pick_.one_in(2);
    plain_world<S, N> world_;
    tracked a_;
    tracked b_;
    std::vector<S> radii_;
    decltype(vc::radii_of(radii_)) projected_radii_ = vc::radii_of(radii_);
};

}  // namespace models
