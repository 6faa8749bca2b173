// A tracker over a tree under live edits, rewinds, loads and new levels, beside a plain walk for every agent at every
// update.
#pragma once

#include <vicinity/region_tracker.hpp>

#include "models/region_matches.hpp"
#include "models/tracker_invariants.hpp"

namespace models {

template <class S, std::size_t N>
class tracker_model {
    using point = std::array<S, N>;
    using event = vc::region_event<std::string>;

    /// A region as it was when the agent was last in it.
    struct visit {
        vc::region_handle handle;
        int birth;
        std::string value;
    };
    struct agent {
        point position;
        vc::region_handle system;
        S radius = 0;
        vc::region_handle start{};  // For the first update after an add or a transfer.
        int system_birth = -1;      // Unknown until an update.
        std::vector<visit> path{};
        std::optional<point> swept_from{};
        bool is_removed = false;
        point late_shift{};  // Of its position and of its sweep's start, until an update finds it in the root's
                             // coordinates.
        point late_start_shift{};
    };

public:
    explicit tracker_model(choices& source)
        : pick_(source),
          world_(source),
          map_(world_.map),
          saved_tree_(world_.tree),
          tracker_({static_cast<vc::overlap_policy>(source.below(3)), source.one_in(2) ? world_.land.length(2) : 0,
                    &world_.memory.own}) {
        for (int i = 0; i < 30; ++i) world_.edit();
    }

    void step() {
        for (std::uint32_t left = pick_.below(30); left != 0; --left) pick_.one_in(40) ? shift_origin() : edit_agent();
        if (pick_.one_in(8)) edit_in_bulk();
        if (pick_.one_in(12)) world_.memory.round_trip(tracker_, pick_, [] {});
        if (pick_.one_in(10) && has_updated_) {
            through_bytes(tracker_, world_.memory, pick_);  // With the map as it was, nobody can tell.
        } else {
            change_the_world();
        }
        attempt([&] {
            return pick_.one_in(2) ? tracker_.update(world_.tree)
                                   : tracker_.update(world_.tree, support::backward_executor{});
        });

        expect_sound_tracker(tracker_);
        if (pick_.one_in(10) && pick_.loads) attempt([&] { tracker_.shrink_to_fit(); });

        std::size_t events = 0;
        for (auto& [handle, each] : agents_) {
            follow(handle, each);
            events += tracker_.events(handle).size();
        }
        expect(events == tracker_.events().size(), "events are grouped by agent");
        const auto order_of = [&](const event& each) { return std::pair(tracker_.contains(each.agent), each.agent); };
        expect(std::is_sorted(tracker_.events().begin(), tracker_.events().end(),
                              [&](const event& a, const event& b) { return order_of(a) < order_of(b); }),
               "removed agents come first");
        std::erase_if(agents_, [](const auto& each) { return each.second.is_removed; });
        inspect_occupants(world_.any_region());
        remember();
    }

private:
    template <class Action>
    auto attempt(const Action& action) {
        return world_.memory.attempt(action, [] {});
    }

    /// Edits, rewinds and replaces the map, perhaps between a save of the tracker and its load.
    void change_the_world() {
        bytes saved_alone;
        if (pick_.one_in(5)) vc::save(tracker_, saved_alone);
        for (std::uint32_t left = pick_.one_in(2) ? pick_.below(4) : 0; left != 0; --left) world_.edit();
        if (pick_.one_in(10)) {
            keep_for_rewind();
        } else if (pick_.one_in(15)) {
            world_.tree = saved_tree_;
            world_.map = saved_map_;
            for (int i = 0; i < 5; ++i) world_.edit();
        }
        if (pick_.one_in(saved_alone.empty() ? 15 : 2)) world_.rebuild();
        if (pick_.one_in(15)) world_.load_alone();
        if (!saved_alone.empty()) attempt([&] { return vc::load(tracker_, saved_alone); }).value();
        if (!saved_alone.empty() || map_.lineage != seen_map_.lineage) match_regions(!saved_alone.empty());
        if (pick_.one_in(4)) load_together();
    }

    static point minus(point p, const point& other) {
        for (std::size_t a = 0; a < N; ++a) p[a] -= other[a];
        return p;
    }

    void shift_origin() {
        const point origin = world_.land.step_from({}, 2);
        world_.shift_origin(origin);
        attempt([&] { return tracker_.shift_origin(origin); }).value();
        for (auto& [handle, each] : agents_) {
            if (each.system == map_.root) {
                each.position = minus(each.position, origin);
                if (each.swept_from) each.swept_from = minus(*each.swept_from, origin);
            } else if (each.system_birth < 0) {
                each.late_shift = minus(each.late_shift, minus({}, origin));
                each.late_start_shift = minus(each.late_start_shift, minus({}, origin));
            }
        }
    }

    void keep_for_rewind() {
        saved_tree_ = world_.tree;
        saved_map_ = map_;
    }

    /// Nobody can tell, whatever has happened to the map. But the loaded tree is no copy of one from before.
    void load_together() {
        const auto both = std::tie(world_.tree, tracker_);
        const auto observe = [&] { return observed(world_.tree) + 3 * observed(tracker_); };
        const std::uint64_t before = observe();
        if (!world_.memory.fails()) pick_.trail.push_back(before);
        if (pick_.loads) {
            bytes saved;
            vc::save(both, saved);
            attempt([&] { return vc::load(both, saved); }).value();
            expect(observe() == before, "a load is not noticed");
        }
        keep_for_rewind();
    }

    void remember() {
        has_updated_ = true;
        seen_map_ = map_;
        remembered_.clear();
        for (const auto& [handle, each] : agents_) {
            if (each.system && each.system != map_.root) remembered_.insert(each.system);
            for (const visit& held : each.path) remembered_.insert(held.handle);
        }
    }

    /// Leads the agents to their coordinate systems in another map, and if they were loaded to all their regions.
    void match_regions(bool was_loaded) {
        const plain_matches<point> matches(seen_map_, remembered_, map_);
        for (auto& [handle, each] : agents_) {
            if (each.system_birth < 0) {
                if (was_loaded) each.system = matches.given(each.system);
                if (each.start) each.start = each.system;
            } else if (each.system != map_.root) {
                each.system = matches[each.system].region;
                each.system_birth = each.system ? map_.all.at(each.system).birth : 0;
            }
            for (visit& held : each.path) {
                const auto found = matches[held.handle];
                const bool is_same = was_loaded && found.level == matches.certain;
                if (is_same) held.handle = found.region;
                held.birth = is_same ? map_.all.at(found.region).birth : -1;
            }
        }
    }

    S any_radius() { return pick_.one_in(3) ? 0 : world_.land.length(pick_.one_in(8) ? 20 : 3); }

    agent any_agent() {
        const vc::region_handle system = pick_.one_in(2) ? map_.root : world_.any_region();
        return {world_.land.anywhere(), system, any_radius(), pick_.one_in(2) ? system : vc::region_handle{}};
    }

    /// A start region overrides the system.
    static vc::agent_options options_of(const agent& each) {
        return {7, each.start ? vc::root_region : each.system, each.radius, each.start};
    }

    void edit_in_bulk() {
        if (const std::size_t room = pick_.below(100); pick_.one_in(2)) {
            if (pick_.loads) attempt([&] { return tracker_.reserve(room); }).value();
            return;
        }
        const auto is_sweeping = [](const auto& each) { return each.second.swept_from.has_value(); };
        if (pick_.one_in(2) && std::none_of(agents_.begin(), agents_.end(), is_sweeping)) {
            tracker_.clear();
            for (auto& [handle, each] : agents_) each.is_removed = true;
        }
        std::vector<agent> added(agents_.size() < 20 ? pick_.below(8) : 0);
        for (agent& each : added) each = any_agent();
        for (agent& each : added) each.radius = pick_.one_in(6) ? -1 : each.radius;
        std::vector<vc::agent_handle> handles;
        attempt([&] { return tracker_.add_all(added, &agent::position, &options_of, handles); });
        for (std::size_t i = 0; i < added.size(); ++i) {
            expect(bool(handles.at(i)) == (added[i].radius >= 0), "a bulk add skips just the bad ones");
            if (handles[i]) agents_.emplace(handles[i], added[i]);
        }
    }

    void edit_agent() {
        const agent other = any_agent();
        const point& p = other.position;
        if (agents_.size() < 15) {
            agents_.emplace(attempt([&] { return tracker_.add(p, options_of(other)); }).value(), other);
            return;
        }
        const vc::agent_handle handle = pick_.any_in(agents_)->first;
        agent& known = agents_.at(handle);
        if (known.is_removed || known.swept_from) return;
        const std::uint32_t action = pick_.below(24);
        if (action == 0) {
            tracker_.remove(handle).value();
            known.is_removed = true;
        } else if (action == 1) {
            attempt([&] {
                return other.start ? tracker_.start_from(handle, other.start, p)
                                   : tracker_.transfer(handle, other.system, p);
            }).value();
            known = {p, other.system, known.radius, other.start, -1, known.path};
        } else if (action == 23) {
            attempt([&] { return tracker_.set_radius(handle, other.radius); }).value();
            known.radius = other.radius;
        } else if (action < 6) {
            const point to = world_.land.step_from(known.position, action == 2 ? 0.5 : 8);
            attempt([&] { return tracker_.sweep(handle, to); }).value();
            known.swept_from = std::exchange(known.position, to);
            known.late_start_shift = std::exchange(known.late_shift, {});
        } else {
            tracker_.move(handle, known.position = action < 9 ? p : world_.land.step_from(known.position, 0.5)).value();
            known.late_shift = {};
        }
    }

    [[nodiscard]] bool is_alive(vc::region_handle handle, int birth) const {
        return map_.all.contains(handle) && map_.all.at(handle).birth == birth;
    }

    [[nodiscard]] S body_of(const agent& known) const {
        return tracker_.options().policy == vc::overlap_policy::all ? known.radius : 0;
    }

    /// The regions that an agent is in after a jump to `p`.
    [[nodiscard]] regions resolve(const agent& known, const point& p, bool is_fresh) const {
        if (!known.system || known.is_removed || !map_.is_active(known.system)) return {};
        regions alive;
        regions intact;
        for (const visit& each : std::span(known.path).first(is_fresh ? 0 : known.path.size())) {
            if (!is_alive(each.handle, each.birth)) continue;
            alive.push_back(each.handle);
            regions longer = intact;
            longer.push_back(each.handle);
            if (&known.path[intact.size()] == &each && map_.path_to(each.handle) == longer &&
                map_.is_active(each.handle)) {
                intact = longer;
            }
        }
        const auto is_within = [&](vc::region_handle handle, S distance) {
            const auto& shape = map_.all.at(handle).shape;
            return distance > 0 ? vc::distance_to(shape, p) <= distance : shape.contains(p);
        };
        const auto contains = [&](vc::region_handle handle) { return is_within(handle, body_of(known)); };
        const auto held_by = [&](const regions& held) {
            return [&](vc::region_handle handle) {
                const bool is_held = std::count(held.begin(), held.end(), handle) != 0;
                return is_within(handle, body_of(known) + (is_held ? tracker_.options().margin : 0));
            };
        };
        if (tracker_.options().policy == vc::overlap_policy::first) {
            return map_.path_to(map_.walk(known.system, held_by(alive), held_by(intact)));
        }
        if (tracker_.options().policy == vc::overlap_policy::stay) {
            const bool resumes = !intact.empty() && map_.system_of(intact.back()) == known.system;
            const vc::region_handle top = is_fresh && known.start ? known.start : known.system;
            return map_.path_to(map_.walk(resumes ? intact.back() : top, held_by(alive), contains));
        }
        const regions members = map_.members(known.system, held_by(alive));
        if (members.empty()) return {};
        regions path = map_.path_to(known.system);
        path.insert(path.end(), members.begin() + 1, members.end());
        return path;
    }

    void follow(vc::agent_handle handle, agent& known) {
        const bool is_fresh = known.system_birth < 0;
        const bool has_system =
            map_.all.contains(known.system) && (is_fresh || is_alive(known.system, known.system_birth));
        known.system = has_system ? map_.system_of(known.system) : vc::region_handle{};
        known.system_birth = has_system ? map_.all.at(known.system).birth : 0;
        if (known.system == map_.root) {
            known.position = minus(known.position, known.late_shift);
            if (known.swept_from) known.swept_from = minus(*known.swept_from, known.late_start_shift);
        }
        known.late_shift = known.late_start_shift = {};

        std::span<const event> events = tracker_.events(handle);
        jump(known, resolve(known, known.swept_from.value_or(known.position), is_fresh), events);
        if (known.swept_from) follow_sweep(known, events);
        known.swept_from.reset();
        expect(events.empty(), "no other events");

        regions listed;
        tracker_.for_each_region(handle, listed);
        expect(std::equal(listed.begin(), listed.end(), known.path.begin(), known.path.end(),
                          [](auto a, const visit& b) { return a == b.handle; }),
               "the path");
        if (tracker_.options().policy != vc::overlap_policy::all && !listed.empty()) {
            expect(tracker_.region(handle) == listed.back(), "the best container");
        }
        if (known.is_removed) return;
        expect(tracker_.radius(handle) == known.radius, "the radius");
        expect(tracker_.position(handle) == known.position, "the position");
        if (tracker_.region(handle)) {
            expect(resolve(known, safe_corner_of(tracker_, handle, pick_.below(8)), false) == listed,
                   "nothing changes within a safe box");
        }
    }

    /// Takes the difference between the two paths off the front of the events.
    void jump(agent& known, const regions& next, std::span<const event>& events) const {
        const auto take = [&](vc::transition kind, vc::region_handle region, const std::string& value, bool is_gone) {
            expect(!events.empty() && events[0].kind == kind && events[0].region == region &&
                       events[0].value == value && events[0].tag == 7,
                   "an event");
            expect((events[0].cause == vc::cause::removed) == (is_gone || known.is_removed), "the cause of a removal");
            events = events.subspan(1);
        };
        regions kept;
        for (auto each = known.path.rbegin(); each != known.path.rend(); ++each) {
            const bool is_gone = !is_alive(each->handle, each->birth);
            if (!is_gone && std::count(next.begin(), next.end(), each->handle) != 0) {
                kept.push_back(each->handle);
            } else {
                take(vc::transition::leave, each->handle, is_gone ? each->value : map_.all.at(each->handle).value,
                     is_gone);
            }
        }
        for (const vc::region_handle region : next) {
            if (std::count(kept.begin(), kept.end(), region) == 0) {
                take(vc::transition::enter, region, map_.all.at(region).value, false);
            }
        }
        set_path(known, next);
    }

    void set_path(agent& known, const regions& path) const {
        known.path.clear();
        for (const vc::region_handle each : path) {
            known.path.push_back({each, map_.all.at(each).birth, map_.all.at(each).value});
        }
    }

    /// At any point of the way, the events so far must have brought the agent to where a jump would leave it be. Points
    /// at which rounding could decide are passed over.
    void follow_sweep(agent& known, std::span<const event>& events) {
        constexpr int samples = 12;
        regions path;
        for (const visit& each : known.path) path.push_back(each.handle);
        double reached = 0;
        for (int sample = 1; sample <= samples; ++sample) {
            const double fraction = sample == samples ? 1 : (sample - 0.37) / samples;
            for (; !events.empty() && events[0].fraction <= fraction; events = events.subspan(1)) {
                expect(reached <= events[0].fraction && events[0].cause == vc::cause::moved,
                       "crossings come in travel order");
                reached = events[0].fraction;
                expect((std::erase(path, events[0].region) == 1) == (events[0].kind == vc::transition::leave),
                       "crossings alternate");
                if (events[0].kind == vc::transition::enter) path.push_back(events[0].region);
            }
            std::sort(path.begin(), path.end(), [&](auto a, auto b) { return map_.order_of(a) < map_.order_of(b); });
            set_path(known, path);
            point p = known.position;
            for (std::size_t a = 0; a < N && sample != samples; ++a) {
                p[a] = static_cast<S>((*known.swept_from)[a] + (double{p[a]} - (*known.swept_from)[a]) * fraction);
            }
            if (sample == samples || !is_in_doubt(p, body_of(known))) {
                expect(resolve(known, p, false) == path, "a point of a swept move");
            }
        }
    }

    [[nodiscard]] bool is_in_doubt(const point& p, S radius) const {
        S doubt = 0.02F;
        for (const S each : p) doubt += std::abs(each) * 64 * std::numeric_limits<S>::epsilon();
        return std::any_of(map_.all.begin(), map_.all.end(), [&](const auto& each) {
            const S distance = vc::distance_to_boundary(each.second.shape, p);
            return std::abs(distance - radius) < doubt ||
                   std::abs(distance - radius - tracker_.options().margin) < doubt;
        });
    }

    void inspect_occupants(vc::region_handle region) const {
        std::vector<vc::agent_handle> found;
        std::vector<vc::agent_handle> wanted;
        tracker_.for_each_occupant(region, found);
        for (const auto& [handle, each] : agents_) {
            const bool is_in = region == map_.root
                                   ? !each.path.empty() || each.system == map_.root
                                   : std::any_of(each.path.begin(), each.path.end(),
                                                 [&](const visit& held) { return held.handle == region; });
            expect(tracker_.is_in(handle, region) == is_in, "whether an agent is in a region");
            if (is_in) wanted.push_back(handle);
        }
        expect(sorted(found) == wanted, "the occupants");
    }

    choices& pick_;
    region_model<S, N> world_;
    const plain_map<point>& map_;
    vc::region_tree<point, std::string> saved_tree_;
    plain_map<point> saved_map_;
    plain_map<point> seen_map_;  // At the last update.
    std::set<vc::region_handle> remembered_;
    bool has_updated_ = false;
    vc::region_tracker<point, std::string> tracker_;
    std::map<vc::agent_handle, agent> agents_;
};

}  // namespace models
