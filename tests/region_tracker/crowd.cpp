// What only many agents reach: moves by the block, and walks in batches.
#include <vicinity/region_tracker.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"

namespace {

enum class layout : std::uint8_t { nested, wide, pile };

/// Two trackers share one tree. One is moved in bulk and updated by an executor, and the other has neither.
template <class S, std::size_t N>
class crowd {
    using point = std::array<S, N>;
    using tracker = vc::region_tracker<point, std::uint32_t>;
    using numbers = std::vector<std::uint32_t>;

    /// Its number is its place in the list. The root's is 0.
    struct zone {
        vc::any_shape<point> shape;
        vc::region_handle handle;
        std::uint32_t parent = 0;
        numbers children{};
    };

public:
    crowd(layout kind, S margin) : margin_(margin), bulk_({.margin = margin}), single_({.margin = margin}) {
        zones_.push_back({vc::universe{}, map_.root()});
        for (std::uint32_t i = 0; i < 200; ++i) {
            if (kind == layout::nested) {
                add_zone(i / 6, i < 6 ? 16 : 9);
            } else {
                add_zone(0, kind == layout::wide ? 2 : 16);
            }
        }
        for (std::uint32_t i = 0; i < 603; ++i) {
            places_.push_back(anywhere());
            agents_.push_back(*bulk_.add(places_[i], {.tag = i}));
            single_.add(places_[i], {.tag = i});
        }
        wanted_.resize(agents_.size());
        reported_.resize(agents_.size());
    }

    void frame() {
        move();
        const auto events = bulk_.update(map_, support::backward_executor{});
        const auto others = single_.update(map_);
        const auto is_same = [](const auto& a, const auto& b) {
            return a.agent == b.agent && a.region == b.region && a.kind == b.kind && a.cause == b.cause;
        };
        CHECK(std::equal(events.begin(), events.end(), others.begin(), others.end(), is_same));
        CHECK(!events.empty());

        int mistakes = 0;
        for (const auto& event : events) {
            const bool is_enter = event.kind == vc::transition::enter;
            const std::uint32_t parent = zones_[event.value].parent;
            mistakes += reported_[event.tag] == (is_enter ? parent : event.value) ? 0 : 1;
            reported_[event.tag] = is_enter ? event.value : parent;
        }
        for (std::size_t i = 0; i < agents_.size(); ++i) {
            wanted_[i] = plain_walk(places_[i], wanted_[i]);
            mistakes += bulk_.region(agents_[i]) == zones_[wanted_[i]].handle ? 0 : 1;
            mistakes += bulk_.position(agents_[i]) == places_[i] ? 0 : 1;
        }
        CHECK(mistakes == 0);
        CHECK(reported_ == wanted_);
    }

private:
    S length(double low, double high) { return static_cast<S>(std::round(4 * pick_.between(low, high)) / 4); }

    point anywhere() {
        point p{};
        for (S& each : p) each = length(0, 16);
        return p;
    }

    void add_zone(std::uint32_t parent, double size) {
        vc::box<point> bounds{anywhere()};
        for (std::size_t a = 0; a < N; ++a) {
            const S half = length(size / 4, size / 2);
            bounds.upper[a] = bounds.lower[a] + half;
            bounds.lower[a] -= half;
        }
        vc::any_shape<point> shape = bounds;
        if (pick_.one_in(5)) shape = vc::sphere<point>{anywhere(), length(0, size / 2)};
        const auto number = static_cast<std::uint32_t>(zones_.size());
        zones_.push_back({shape, *map_.add(zones_[parent].handle, shape, number), parent});
        zones_[parent].children.push_back(number);
    }

    /// One bad position, one bad handle and one agent that is named twice each spoil a block.
    void move() {
        std::vector<vc::agent_handle> handles = agents_;
        std::vector<point> targets = places_;
        for (point& p : targets) {
            for (S& each : p) each += length(-0.5, 0.5);
            if (pick_.one_in(20)) p = anywhere();
        }
        const std::uint32_t first_bad = pick_.below(200);
        targets[first_bad][N - 1] =
            pick_.any_of<S>({std::numeric_limits<S>::quiet_NaN(), -2 * vc::coordinate_limit<S>});
        vc::agent_handle& stale = handles[200 + pick_.below(200)];
        stale = {stale.index(), stale.generation() + 2};
        handles[400 + pick_.below(200)] = agents_[0];

        const vc::batch_report report = bulk_.move_all(handles, targets);
        CHECK(report.skipped == 2);
        CHECK(report.first_skipped == first_bad);
        for (std::size_t i = 0; i < handles.size(); ++i) {
            if (single_.move(handles[i], targets[i])) places_[handles[i].index()] = targets[i];
        }
    }

    [[nodiscard]] std::uint32_t plain_walk(const point& p, std::uint32_t at) const {
        const auto contains = [&](std::uint32_t number) { return zones_[number].shape.contains(p); };
        while (!contains(at) && (margin_ == 0 || vc::distance_to(zones_[at].shape, p) > margin_)) {
            at = zones_[at].parent;
        }
        for (;;) {
            const numbers& children = zones_[at].children;
            const auto first = std::find_if(children.begin(), children.end(), contains);
            if (first == children.end()) return at;
            at = *first;
        }
    }

    models::choices pick_{3};
    S margin_;
    vc::region_tree<point, std::uint32_t> map_;
    tracker bulk_;
    tracker single_;
    std::vector<zone> zones_;
    std::vector<vc::agent_handle> agents_;
    std::vector<point> places_;
    numbers wanted_;
    numbers reported_;
};

}  // namespace

TEST_CASE("A crowd that is moved in bulk agrees with the plain walk, and with single moves", "[model]") {
    for (const layout kind : {layout::nested, layout::wide, layout::pile}) {
        for (const float margin : {0.0F, 0.25F}) {
            crowd<float, 2> flat(kind, margin);
            crowd<double, 3> solid(kind, margin);
            for (int frame = 0; frame < 6; ++frame) {
                flat.frame();
                solid.frame();
            }
        }
    }
}
