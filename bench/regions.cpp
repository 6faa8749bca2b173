// zones: 10,000 rectangles, nested or flat, tiled or with gaps; and walkers over real countries and provinces.
#include <vicinity/region_tracker.hpp>

#include "contest.hpp"
#include "support/data.hpp"
#include "worlds.hpp"
#if VICINITY_HAS_BOOST
#include "rivals/r_tree.hpp"

#include <boost/geometry/algorithms/covered_by.hpp>
#include <boost/geometry/algorithms/envelope.hpp>
#endif

namespace bench {
namespace {

namespace vc = vicinity;

/// A region's number is its place in the list, and the root's is 0. Siblings are side by side.
template <class S>
struct zone {
    vec<S, 2> lower;
    vec<S, 2> upper;
    std::uint32_t parent = 0;
    std::uint32_t first_child = 0;
    std::uint32_t end_child = 0;

    [[nodiscard]] bool contains(const vec<S, 2>& p) const {
        return lower.x <= p.x && p.x <= upper.x && lower.y <= p.y && p.y <= upper.y;
    }
};

/// 100 by 100 rectangles of side 100: under the root, or four levels down with ten children each.
template <class S>
std::vector<zone<S>> lay_out(bool is_nested, bool has_gaps) {
    std::vector<zone<S>> zones{{{0, 0}, {10'000, 10'000}}};
    const std::vector<glm::ivec2> levels =
        is_nested ? std::vector<glm::ivec2>{{5, 2}, {2, 5}, {5, 2}, {2, 5}} : std::vector<glm::ivec2>{{100, 100}};
    std::uint32_t parent = 0;
    for (const glm::ivec2 parts : levels) {
        for (const std::size_t end = zones.size(); parent < end; ++parent) {
            const vec<S, 2> size = (zones[parent].upper - zones[parent].lower) / vec<S, 2>(parts);
            const vec<S, 2> inset = has_gaps ? size / S{100} : vec<S, 2>(0);
            zones[parent].first_child = static_cast<std::uint32_t>(zones.size());
            for (int i = 0; i < parts.x * parts.y; ++i) {
                const vec<S, 2> corner = zones[parent].lower + size * vec<S, 2>(i % parts.x, i / parts.x);
                zones.push_back({corner + inset, corner + size - inset, parent});
            }
            zones[parent].end_child = static_cast<std::uint32_t>(zones.size());
        }
    }
    return zones;
}

std::uint64_t digest_of(const std::vector<std::uint32_t>& regions) {
    std::uint64_t digest = 0;
    for (const std::uint32_t region : regions) digest = digest * 31 + region;
    return digest;
}

/// The game keeps each agent's region up to date from the events alone.
template <class S, class Map>
side tracked(const crowd<S>& start, std::shared_ptr<Map> map, std::vector<std::uint32_t> parents) {
    const auto people = shared(start);
    const auto tracker = shared(vc::region_tracker<vec<S, 2>, std::uint32_t>{});
    const auto regions = shared(std::vector<std::uint32_t>(start.positions.size()));
    std::vector<vc::agent_handle> agents;
    for (std::uint32_t i = 0; i < start.positions.size(); ++i) {
        agents.push_back(*tracker->add(start.positions[i], {.tag = i}));
    }
    const auto frame = [=](int) {
        tracker->move_all(agents, people->positions);
        for (const auto& event : tracker->update(*map)) {
            (*regions)[event.tag] = event.kind == vc::transition::enter ? event.value : parents[event.value];
        }
        return 0;
    };
    return {"vicinity", frame, [=](int number) { people->advance(number); }, [=] { return digest_of(*regions); },
            [=] { return tracker->memory_bytes(); }};
}

/// A rival finds each agent's region from its last, and reports the same events in the plainest way. A parent's number
/// is lower than its children's.
template <class S, class Find>
side walking(const char* name, const crowd<S>& start, std::vector<std::uint32_t> parents, Find find) {
    struct event {
        std::uint32_t agent;
        std::uint32_t region;
        bool is_enter;
    };
    const auto people = shared(start);
    const auto regions = shared(std::vector<std::uint32_t>(start.positions.size()));
    const auto frame = [=, last = *regions, events = std::vector<event>{},
                        entered = std::vector<event>{}](int) mutable {
        events.clear();
        const vec<S, 2>* const positions = people->positions.data();
        std::uint32_t* const lasts = last.data();
        for (std::uint32_t i = 0, count = static_cast<std::uint32_t>(last.size()); i < count; ++i) {
            std::uint32_t to = find(positions[i], lasts[i]);
            if (to == lasts[i]) continue;
            for (std::uint32_t from = std::exchange(lasts[i], to); from != to;) {
                std::uint32_t& deeper = from > to ? from : to;
                (from > to ? events : entered).push_back({i, deeper, from < to});
                deeper = parents[deeper];
            }
            events.insert(events.end(), entered.rbegin(), entered.rend());
            entered.clear();
        }
        for (const event& each : events) (*regions)[each.agent] = each.is_enter ? each.region : parents[each.region];
        return 0;
    };
    return {name, frame, [=](int number) { people->advance(number); }, [=] { return digest_of(*regions); }};
}

template <class S, bool IsNested, bool HasGaps>
contest zones(std::size_t count) {
    const std::vector<zone<S>> all = lay_out<S>(IsNested, HasGaps);
    dice roll;
    crowd<S> start;
    for (std::size_t i = 0; i < count; ++i) {
        start.positions.emplace_back(roll.in_cube<2>(9'860) + 5'000.0);
        start.steps.emplace_back(roll.heading());
    }

    const auto map = shared(vc::region_tree<vec<S, 2>, std::uint32_t>{});
    std::vector<vc::region_handle> handles{map->root()};
    std::vector<std::uint32_t> parents{0};
    for (std::uint32_t i = 1; i < all.size(); ++i) {
        handles.push_back(*map->add(handles[all[i].parent], vc::box{all[i].lower, all[i].upper}, i));
        parents.push_back(all[i].parent);
    }
    contest match{count, count, {tracked(start, map, parents)}};

    // On the flat map, its first frame alone would take ten seconds for a million agents.
    if (IsNested || count <= headline_size) {
        match.sides.push_back(walking("plain walk", start, parents, [all](const vec<S, 2>& p, std::uint32_t region) {
            while (region != 0 && !all[region].contains(p)) region = all[region].parent;
            for (std::uint32_t child = all[region].first_child; child < all[region].end_child;) {
                if (all[child].contains(p)) region = child;
                child = region == child ? all[region].first_child : child + 1;
            }
            return region;
        }));
    }
#if VICINITY_HAS_BOOST
    if (IsNested) return match;
    std::vector<std::pair<bg_box<S>, std::uint32_t>> boxes;
    for (std::uint32_t i = 1; i < all.size(); ++i) {
        boxes.emplace_back(bg_box<S>{to_boost(all[i].lower), to_boost(all[i].upper)}, i);
    }
    match.sides.push_back(walking(
        "Boost", start, parents, [all, index = r_tree<bg_box<S>>(boxes)](const vec<S, 2>& p, std::uint32_t last) {
            if (last != 0 && all[last].contains(p)) return last;
            std::uint32_t first = 0;
            for_each_touching(index, to_boost(p),
                              [&](std::uint32_t region) { first = first == 0 ? region : std::min(first, region); });
            return first;
        }));
#endif
    return match;
}

#if VICINITY_HAS_BOOST
/// The last region, else Boost. Each island is indexed apart, and `covered_by` is asked only within its bounds.
class boost_atlas {
public:
    boost_atlas(const std::vector<support::outline>& outlines, std::vector<std::uint32_t> parents)
        : parents_(std::move(parents)), parts_of_(parents_.size()), children_(parents_.size()) {
        for (std::uint32_t region = 1; region < parents_.size(); ++region) {
            const support::outline& outline = outlines[region - 1];
            for (std::size_t i = 0; i < outline.rings.size(); ++i) {
                bg::model::ring<bg_point<double>> ring;
                for (const auto& [x, y] : outline.rings[i]) ring.emplace_back(x, y);
                if (outline.is_hole[i]) {
                    parts_.back().area.inners().push_back(ring);
                    continue;
                }
                parts_of_[region].push_back(parts_.size());
                parts_.push_back({region, bg::return_envelope<bg_box<double>>(ring), {ring}});
            }
        }
        std::vector<std::vector<std::pair<bg_box<double>, std::uint32_t>>> boxes(parents_.size());
        for (std::uint32_t i = 0; i < parts_.size(); ++i) {
            boxes[parents_[parts_[i].region]].emplace_back(parts_[i].bounds, i);
        }
        for (std::size_t region = 0; region < boxes.size(); ++region) {
            children_[region] = r_tree<bg_box<double>>(boxes[region]);
        }
    }

    std::uint32_t operator()(const glm::dvec2& position, std::uint32_t region) const {
        const bg_point<double> p = to_boost(position);
        const auto covers = [&](std::size_t i) {
            return bg::covered_by(p, parts_[i].bounds) && bg::covered_by(p, parts_[i].area);
        };
        while (region != 0 && std::none_of(parts_of_[region].begin(), parts_of_[region].end(), covers)) {
            region = parents_[region];
        }
        for (std::uint32_t first = 0;; region = std::exchange(first, 0)) {
            for_each_touching(children_[region], p, [&](std::uint32_t i) {
                if ((first == 0 || parts_[i].region < first) && covers(i)) first = parts_[i].region;
            });
            if (first == 0) return region;
        }
    }

private:
    struct part {
        std::uint32_t region;
        bg_box<double> bounds;
        bg::model::polygon<bg_point<double>> area;
    };

    std::vector<std::uint32_t> parents_;
    std::vector<part> parts_;
    std::vector<std::vector<std::size_t>> parts_of_;
    std::vector<r_tree<bg_box<double>>> children_;
};
#endif

/// Walkers start at the places, and step a hundredth of a degree.
contest real_outlines(std::size_t count) {
    const std::vector<support::outline> outlines = support::read_outlines();
    const auto map = shared(vc::region_tree<glm::dvec2, std::uint32_t>{});
    std::vector<std::uint32_t> parents{0};
    for (const support::outline& each : outlines) {
        const vc::region_handle parent = each.parent == "-" ? map->root() : map->find(each.parent);
        const vc::polygon<glm::dvec2> shape(vc::polygon<support::map_point>(each.rings), nullptr);
        map->add(parent, shape, static_cast<std::uint32_t>(parents.size()), {.name = each.id});
        parents.push_back(map->value(parent));
    }
    dice roll;
    crowd<double> start;
    for (const support::row& place : support::read_table("places.tsv")) {
        if (start.positions.size() == count) break;
        start.positions.emplace_back(std::stod(place[0]), std::stod(place[1]));
        start.steps.push_back(roll.heading() * 0.01);
    }
    contest match{count, count, {tracked(start, map, parents)}};
#if VICINITY_HAS_BOOST
    match.sides.push_back(walking("Boost", start, parents, boost_atlas(outlines, parents)));
#endif
    return match;
}

}  // namespace

void enter_region_workloads() {
    enter_at_all_sizes("zones-nested-tiled", zones<float, true, false>, zones<double, true, false>);
    enter_at_all_sizes("zones-nested-gaps", zones<float, true, true>, zones<double, true, true>);
    enter_at_all_sizes("zones-flat-tiled", zones<float, false, false>, zones<double, false, false>);
    enter_at_all_sizes("zones-flat-gaps", zones<float, false, true>, zones<double, false, true>);
    if (support::has_data()) {
        for (const std::size_t count : {1'000U, 7'343U}) enter("real-outlines", "double", count, real_outlines);
    }
}

}  // namespace bench
