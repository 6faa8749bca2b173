// A region tree under live edits, beside the plain walk.
#pragma once

#include <vicinity/region_tree.hpp>

#include <map>
#include <tuple>

#include "models/region_invariants.hpp"
#include "models/through_bytes.hpp"

namespace models {

using regions = std::vector<vc::region_handle>;

/// The rules, with no index.
template <class Point>
struct plain_map {
    struct region {
        vc::any_shape<Point> shape;
        vc::region_handle parent;
        bool is_system;
        int priority;
        bool is_enabled;
        std::string name;
        std::string value;
        int birth;  // Unique over all histories.
        int age;
        std::uint64_t made_from = 0;  // A digest of the shape, the name and the kind that it was added with.
        std::uint64_t value_set_at = 0;
        vc::box<Point> given_bounds{};  // Before any translation.
        std::array<long double, std::tuple_size_v<Point>> offset{};
        std::optional<vc::pose<Point>> pose{};
    };

    static constexpr vc::region_handle root = vc::region_tree<Point, int>::root();
    std::map<vc::region_handle, region> all{{root, {vc::universe{}, {}, true, 0, true, "", "", 0, 0}}};
    int additions = 0;
    int lineage = 0;  // Copies share it.

    /// From the root's child down to the region.
    [[nodiscard]] regions path_to(vc::region_handle handle) const {
        regions path;
        for (; handle && handle != root; handle = all.at(handle).parent) path.insert(path.begin(), handle);
        return path;
    }

    [[nodiscard]] bool is_within(vc::region_handle handle, vc::region_handle top) const {
        while (handle && handle != top) handle = all.at(handle).parent;
        return bool(handle);
    }

    [[nodiscard]] bool is_active(vc::region_handle handle) const {
        return !handle || (all.at(handle).is_enabled && is_active(all.at(handle).parent));
    }
    [[nodiscard]] vc::region_handle system_of(vc::region_handle handle) const {
        return all.at(handle).is_system ? handle : system_of(all.at(handle).parent);
    }
    [[nodiscard]] auto order_of(vc::region_handle handle) const {
        return std::tuple(path_to(handle).size(), -all.at(handle).priority, all.at(handle).age);
    }

    /// The regions that pass a test, from the outside in.
    template <class Test>
    [[nodiscard]] regions select(const Test& passes) const {
        std::multimap<std::tuple<std::size_t, int, int>, vc::region_handle> in_order;
        for (const auto& [handle, each] : all) {
            if (passes(handle, each)) in_order.emplace(order_of(handle), handle);
        }
        regions found;
        for (const auto& [order, handle] : in_order) found.push_back(handle);
        return found;
    }

    template <class Holds>
    [[nodiscard]] regions members(vc::region_handle system, const Holds& holds) const {
        if (!is_active(system) || !holds(system)) return {};
        return select([&](vc::region_handle handle, const region&) {
            return system_of(handle) == system && is_active(handle) && holds(handle);
        });
    }

    template <class Stays, class Enters>
    [[nodiscard]] vc::region_handle walk(vc::region_handle at, const Stays& stays, const Enters& enters) const {
        for (; !is_active(at) || !stays(at); at = all.at(at).parent) {
            if (all.at(at).is_system) return {};
        }
        for (;;) {
            const regions next = select([&](vc::region_handle handle, const region& each) {
                return each.parent == at && !each.is_system && each.is_enabled && enters(handle);
            });
            if (next.empty()) return at;
            at = next[0];
        }
    }
};

template <class S, std::size_t N>
class region_model {
public:
    using point = std::array<S, N>;
    using region = typename plain_map<point>::region;

    explicit region_model(choices& source)
        : pick(source), memory(source), land(source), tree({.memory = &memory.own}) {}

    void step() {
        for (std::uint32_t left = 1 + pick.below(6); left != 0; --left) edit();
        if (pick.one_in(6)) shift_origin(land.step_from({}, 2));
        if (pick.one_in(12)) memory.round_trip(tree, pick, [&] { inspect(); });
        if (pick.one_in(8)) through_bytes(tree, memory, pick);
        inspect();
        expect_sound_regions(tree);
        for (int i = 0; i < 4; ++i) search(land.anywhere(), any_region());
        for (int i = 0; i < 4; ++i) convert(land.inside(), any_system(), any_region());
    }

    vc::region_handle any_region() { return pick.one_in(3) ? map.root : pick.any_in(map.all)->first; }

    void edit() {
        if (pick.one_in(30)) return edit_in_bulk();
        if (pick.one_in(8)) return edit_pose(any_system());
        const vc::region_handle handle = any_region();
        if (handle == map.root || pick.one_in(4)) return map.all.size() < 70 ? add(handle) : void();
        region& known = map.all.at(handle);
        switch (pick.below(9)) {
            case 0:
                tree.remove(handle).value();
                for (const vc::region_handle gone :
                     map.select([&](auto each, const region&) { return map.is_within(each, handle); })) {
                    map.all.erase(gone);
                }
                expect(tree.remove(handle).error() == vc::errc::stale_handle &&
                           !tree.best_container(land.inside(), handle),
                       "a stale handle");
                break;
            case 1: reparent(handle, any_region()); break;
            case 2: {
                const vc::any_shape<point> shape = any_shape();
                attempt([&] { return tree.reshape(handle, shape); }).value();
                known.shape = shape;
                known.given_bounds = shape.bounds();
                known.offset = {};
                break;
            }
            case 3: tree.set_priority(handle, known.priority = pick.any_of({-1, 0, 1})).value(); break;
            case 4:
                attempt([&] { return tree.set_enabled(handle, !known.is_enabled); }).value();
                known.is_enabled = !known.is_enabled;
                break;
            case 5: {
                const std::string name = any_name();
                attempt([&] { return tree.set_name(handle, name); }).value();
                known.name = name;
                if (pick.one_in(2)) break;
                tree.set_value(handle, known.value = std::to_string(++clock_)).value();
                known.value_set_at =
                    vc::detail::region_link::source_of(tree).engine.tree.links[handle.index()].value_set_at;
                break;
            }
            default: translate(handle, land.step_from({}, 2));
        }
    }

    void shift_origin(const point& origin) {
        attempt([&] { return tree.shift_origin(origin); }).value();
        point offset = origin;
        for (S& each : offset) each = -each;
        note_moved(map.root, offset);
    }

    /// Saves the tree alone and loads it, which makes every region a new one.
    void load_alone() {
        bytes saved;
        vc::save(tree, saved);
        attempt([&] { return vc::load(tree, saved); }).value();
        map.lineage = ++clock_;
        for (auto& [handle, each] : map.all) each.birth = handle == map.root ? 0 : ++clock_;
    }

    /// Builds the level anew, as a later version of the game might: most of the regions, and perhaps others before
    /// them.
    void rebuild() {
        const plain_map<point> old = std::exchange(map, {.lineage = ++clock_});
        tree = vc::region_tree<point, std::string>({.memory = &memory.own});
        std::map<vc::region_handle, vc::region_handle> successors{{old.root, map.root}};
        for (const vc::region_handle handle :
             old.select([](auto /*handle*/, const region& each) { return each.parent; })) {
            region copy = old.all.at(handle);
            if (!successors.contains(copy.parent) || pick.one_in(40)) continue;
            copy.parent = successors.at(copy.parent);
            if (pick.one_in(40)) add(copy.parent);
            copy.birth = copy.age = ++clock_;
            if (pick.one_in(12)) copy.value = std::to_string(clock_);
            successors[handle] = add(copy);
        }
    }

    choices& pick;
    model_memory memory;
    terrain<S, N> land;
    vc::region_tree<point, std::string> tree;
    plain_map<point> map;

private:
    template <class Action>
    auto attempt(const Action& action) {
        return memory.attempt(action, [&] { inspect(); });
    }

    vc::region_handle any_system() { return map.system_of(any_region()); }

    void edit_pose(vc::region_handle system) {
        if (system == map.root) {
            if (map.all.size() < 70) add({vc::universe{}, any_region(), true, 0, true, "", "ship", ++clock_, clock_});
            return;
        }
        std::optional<vc::pose<point>>& known = map.all.at(system).pose;
        if (pick.one_in(6)) {
            tree.clear_pose(system).value();
            known.reset();
            return;
        }
        vc::pose<point> placed{land.inside()};
        if constexpr (N == 2) {
            placed.turn = vc::rotation<point>::from_angle(pick.between(-4, 4));
        } else {
            struct {
                double w, x, y, z;
            } const turn{pick.between(0.1, 1), pick.between(-1, 1), pick.between(-1, 1), pick.between(-1, 1)};
            placed.turn = vc::rotation<point>::from_quaternion(turn);
        }
        attempt([&] { return tree.set_pose(system, placed); }).value();
        known = placed;
    }

    /// Takes both ends up to the lowest system above them, where they must be the same point.
    void convert(const point& p, vc::region_handle from, vc::region_handle to) const {
        vc::region_handle common = map.system_of(to);
        while (!map.is_within(from, common)) common = map.system_of(map.all.at(common).parent);
        bool has_poses = true;
        double size = 1;
        const auto raised = [&](const point& given, vc::region_handle system) {
            std::array<double, N> at{};
            std::copy(given.begin(), given.end(), at.begin());
            for (; system != common; system = map.system_of(map.all.at(system).parent)) {
                has_poses = has_poses && map.all.at(system).pose;
                const vc::pose<point> placed = map.all.at(system).pose.value_or(vc::pose<point>{});
                const std::array<double, N> inner = at;
                for (std::size_t a = 0; a < N; ++a) {
                    at[a] = placed.position[a];
                    for (std::size_t i = 0; i < N; ++i) at[a] += inner[i] * placed.turn.axes[i][a];
                    size += std::abs(inner[a]) + std::abs(at[a]);
                }
            }
            return at;
        };
        const vc::result<point> found = tree.convert(p, from, to);
        const std::array<double, N> given = raised(p, from);
        const std::array<double, N> back = raised(found ? *found : p, map.system_of(to));
        expect(found.error() == (has_poses ? vc::errc::ok : vc::errc::no_pose),
               "a conversion needs each pose on its way");
        for (std::size_t a = 0; has_poses && a < N; ++a) {
            expect(std::abs(given[a] - back[a]) <= 16 * size * std::numeric_limits<S>::epsilon(),
                   "a converted point is the same place");
        }
    }

    std::string any_name() { return pick.any_of({"", "inn", "cellar", "a rather longer name"}); }

    /// Now and then an outline that crosses itself, under the nonzero rule.
    vc::any_shape<point> any_shape() {
        if (!pick.one_in(8)) return land.shape();
        std::vector<std::array<S, 2>> ring(3 + pick.below(20));
        for (auto& vertex : ring) vertex = {land.inside()[0], land.inside()[1]};
        const vc::polygon<std::array<S, 2>> outline(ring, vc::fill_rule::nonzero, &memory.other);
        if (!outline.validate()) return land.shape();
        if constexpr (N == 2) {
            return outline.with_resource(&memory.other);
        } else {
            const vc::box<point> heights = land.box();
            return vc::prism<point>(outline, {vc::axis::z, heights.lower[2], heights.upper[2], &memory.other});
        }
    }

    void edit_in_bulk() {
        switch (pick.below(8)) {
            case 0:
                tree.clear();
                std::erase_if(map.all, [&](const auto& each) { return each.first != map.root; });
                break;
            case 1:
                if (const std::size_t count = pick.below(400); pick.loads)
                    attempt([&] { return tree.reserve(count); }).value();
                break;
            case 2:
            case 3:
                if (pick.loads) attempt([&] { tree.shrink_to_fit(); });
                break;
            default: add_many(any_region());
        }
    }

    void add_many(vc::region_handle parent) {
        std::vector<region> added;
        for (std::uint32_t left = map.all.size() < 60 ? pick.below(20) : 1; left != 0; --left) {
            ++clock_;
            added.push_back({any_shape(), parent, false, 0, true, "inn", std::to_string(clock_), clock_, clock_});
            if (pick.one_in(8)) added.back().shape = vc::sphere<point>{land.bad().first, 1};
        }
        regions handles;
        const vc::batch_report report = attempt(
            [&] { return tree.add_all(parent, added, &region::shape, &region::value, handles, {.name = "inn"}); });
        std::size_t accepted = 0;
        for (std::size_t i = 0; i < added.size(); ++i) {
            expect(bool(handles.at(i)) == bool(added[i].shape.validate()), "a bulk add skips just the bad ones");
            if (!handles[i]) continue;
            note_added(handles[i], added[i]);
            ++accepted;
        }
        expect(report.accepted == accepted && report.skipped == added.size() - accepted, "a bulk add's report");
    }

    void add(vc::region_handle parent) {
        ++clock_;
        const region added{any_shape(),
                           parent,
                           pick.one_in(10),
                           pick.one_in(4) ? 1 : 0,
                           !pick.one_in(12),
                           any_name(),
                           std::to_string(clock_),
                           clock_,
                           clock_};
        add(added);
    }

    vc::region_handle add(const region& added) {
        const vc::region_options options{added.is_system, added.priority, added.name, added.is_enabled};
        const vc::region_handle handle =
            attempt([&] { return tree.add(added.parent, added.shape, added.value, options); }).value();
        note_added(handle, added);
        return handle;
    }

    void note_added(vc::region_handle handle, region added) {
        added.made_from = vc::digest(std::tie(added.shape, added.name, added.is_system));
        added.value_set_at = 0;
        added.given_bounds = added.shape.bounds();
        added.offset = {};
        added.pose.reset();
        expect(map.all.emplace(handle, added).second, "a new handle");
        // A bulk add that throws uses up handles too.
        map.additions = static_cast<int>(vc::detail::region_link::source_of(tree).engine.tree.additions);
    }

    void reparent(vc::region_handle handle, vc::region_handle parent) {
        region& known = map.all.at(handle);
        vc::errc wanted =
            map.system_of(parent) == map.system_of(known.parent) ? vc::errc::ok : vc::errc::different_system;
        if (map.is_within(parent, handle)) wanted = vc::errc::cycle;
        expect(attempt([&] { return tree.reparent(handle, parent); }).error() == wanted, "reparenting");
        if (wanted == vc::errc::ok && std::exchange(known.parent, parent) != parent) known.age = ++clock_;
    }

    void translate(vc::region_handle top, const point& offset) {
        attempt([&] { return tree.translate(top, offset); }).value();
        note_moved(top, offset);
    }

    void note_moved(vc::region_handle top, const point& offset) {
        for (auto& [handle, each] : map.all) {
            if (handle == map.root || !map.is_within(handle, top)) continue;
            if (each.pose && handle != top && map.system_of(each.parent) == map.system_of(top)) {
                const point was = std::exchange(each.pose->position, tree.pose(handle).value().position);
                for (std::size_t a = 0; a < N; ++a) expect_moved(was[a], offset[a], each.pose->position[a]);
            }
            if (map.system_of(handle) != map.system_of(top)) continue;
            each.shape = tree.shape(handle).with_resource(&memory.other);
            for (std::size_t a = 0; a < N; ++a) {
                each.offset[a] += offset[a];
                if (each.shape.template get_if<vc::convex<point>>() != nullptr) continue;  // It may have no middle.
                // Bounds are padded by an amount that depends on where they are, but alike on both sides.
                const vc::box<point> given = each.given_bounds;
                const vc::box<point> found = each.shape.bounds();
                if (given.lower[a] == -vc::coordinate_limit<S> || given.upper[a] == vc::coordinate_limit<S>) continue;
                expect_moved((given.lower[a] + given.upper[a]) / 2, each.offset[a],
                             (found.lower[a] + found.upper[a]) / 2);
            }
        }
    }

    static void expect_moved(S given, long double offset, S found) {
        const long double size = std::abs(given) + std::abs(offset) + terrain<S, N>::size;
        const long double doubt = std::max<long double>(4 * std::numeric_limits<S>::epsilon(), 1e-12L);
        expect(std::abs(given + offset - found) <= size * doubt, "a shape is where it was given, plus all its offsets");
    }

    void inspect() const {
        expect(tree.size() + 1 == map.all.size(), "the size");
        for (const auto& [handle, each] : map.all) {
            expect(tree.parent(handle) == each.parent && tree.value(handle) == each.value &&
                       tree.name(handle) == each.name && tree.priority(handle) == each.priority &&
                       tree.is_enabled(handle) == each.is_enabled && tree.is_active(handle) == map.is_active(handle) &&
                       tree.coordinate_system(handle) == map.system_of(handle),
                   "each region");
            const std::optional<vc::pose<point>> placed = tree.pose(handle);
            expect(
                placed.has_value() == each.pose.has_value() &&
                    (!placed || (placed->position == each.pose->position && placed->turn.axes == each.pose->turn.axes)),
                "a pose");
        }
    }

    void search(const point& p, vc::region_handle from) {
        const auto contains = [&](vc::region_handle handle) { return map.all.at(handle).shape.contains(p); };
        expect(tree.best_container(p, from) == map.walk(from, contains, contains), "the best container");
        regions found;
        tree.for_each_container(p, found, from);
        expect(found == map.members(map.system_of(from), contains), "all containers");
        tree.for_each_child(from, found);
        expect(found == map.select([&](auto, const region& each) { return each.parent == from; }), "the children");
        tree.for_each_descendant(from, found);
        expect(sorted(found) == sorted(map.select([&](auto handle, const region&) {
                   return handle != from && map.is_within(handle, from);
               })),
               "the descendants");
        const regions inns =
            map.select([&](auto, const region& each) { return each.parent == from && each.name == "inn"; });
        expect(tree.find("inn", from) == (inns.empty() ? vc::region_handle{} : inns[0]), "a name");
        const regions all_inns = map.select([&](auto, const region& each) { return each.name == "inn"; });
        tree.for_each_named("inn", found);
        expect(found == all_inns && tree.find_named("inn") == (found.empty() ? vc::region_handle{} : found[0]),
               "a name alone");

        const vc::box<point> area = land.box();
        tree.for_each_overlapping(area, found, from);
        expect(found == map.members(map.system_of(from),
                                    [&](auto handle) { return map.all.at(handle).shape.overlaps(area); }),
               "the regions that a box touches");
        const vc::sphere<point> ball{p, land.length(5)};
        tree.for_each_overlapping(ball, found, from);
        expect(found == map.members(
                            map.system_of(from),
                            [&](auto handle) { return vc::distance_to(map.all.at(handle).shape, p) <= ball.radius; }),
               "the regions that a sphere touches");
        const vc::any_shape<point>& shape = map.all.at(from).shape;
        expect(tree.distance_to(from, p) == vc::distance_to(shape, p) &&
                   tree.nearest_point(from, p) == vc::nearest_point(shape, p) &&
                   tree.distance_to_boundary(from, p) == vc::distance_to_boundary(shape, p),
               "a region measures as its shape does");

        const S limit = land.radius();
        std::vector<std::pair<vc::region_handle, S>> close;
        tree.for_each_descendant_within(from, p, limit, close);
        expect(close == within(p, from, limit, false), "the descendants within a distance");
        tree.for_each_child_within(from, p, limit, close);
        expect(close == within(p, from, limit, true), "the children within a distance");
        close = within(p, from, vc::unlimited<S>, true);
        expect(tree.nearest_child(from, p) == (close.empty() ? vc::region_handle{} : close[0].first),
               "the nearest child");
    }

    [[nodiscard]] std::vector<std::pair<vc::region_handle, S>> within(const point& p, vc::region_handle top, S limit,
                                                                      bool only_children) const {
        const auto is_below = [&](vc::region_handle handle, const region& each) {
            return handle != top && (only_children ? each.parent == top : map.is_within(handle, top)) &&
                   map.system_of(handle) == map.system_of(top) && map.is_active(handle);
        };
        std::vector<std::pair<vc::region_handle, S>> close;
        for (const vc::region_handle handle : map.select(is_below)) {
            if (const S distance = vc::distance_to(map.all.at(handle).shape, p); distance <= limit) {
                close.emplace_back(handle, distance);
            }
        }
        std::sort(close.begin(), close.end(), [&](const auto& a, const auto& b) {
            return a.second != b.second ? a.second < b.second : map.order_of(a.first) < map.order_of(b.first);
        });
        return close;
    }

    int clock_ = 0;
};

}  // namespace models
