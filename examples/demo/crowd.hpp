// The heart of the demo: one frame of people through all three structures.
#pragma once

#include "scene.hpp"

#include <vicinity/vicinity.hpp>

#include <chrono>
#include <map>

namespace demo {

struct event_count {
    std::size_t enters = 0;
    std::size_t leaves = 0;

    void add(vc::transition kind) { ++(kind == vc::transition::enter ? enters : leaves); }
};

/// Summed over the frames so far.
struct tally {
    std::size_t pairs = 0;
    event_count perception;
    event_count zones;
    std::map<std::string, event_count> by_zone;
    double grid_seconds = 0;
    double interest_seconds = 0;
    double zone_seconds = 0;
};

class crowd {
public:
    struct member {
        std::int64_t id = 0;
        vc::entity_handle entity;
        vc::perceiver_handle eye;
        vc::agent_handle agent;
    };

    explicit crowd(const scene& stage)
        : stage_(stage), grid_({.cell_size = stage.radius}), world_({.bounds = stage.extent}) {}

    /// Whoever is missing from `people` leaves the crowd.
    void step(const std::vector<person>& people) {
        timed(totals_.grid_seconds, [&] {
            grid_.rebuild(people, &person::position);
            grid_.for_each_pair(stage_.radius, [&](std::uint32_t, std::uint32_t) { ++totals_.pairs; }).value();
        });
        admit(people);
        timed(totals_.interest_seconds, [&] {
            for (std::size_t i = 0; i < people.size(); ++i) world_.move(members_[i].entity, people[i].position).value();
            for (const auto& event : world_.update()) totals_.perception.add(event.kind);
        });
        timed(totals_.zone_seconds, [&] {
            for (std::size_t i = 0; i < people.size(); ++i) {
                tracker_.move(members_[i].agent, people[i].position).value();
            }
            for (const auto& event : tracker_.update(stage_.zones)) {
                totals_.zones.add(event.kind);
                totals_.by_zone[event.value].add(event.kind);
            }
        });
    }

    [[nodiscard]] const tally& totals() const { return totals_; }
    [[nodiscard]] const std::vector<member>& members() const { return members_; }
    [[nodiscard]] const vc::interest_manager<vec2, std::int64_t>& world() const { return world_; }

private:
    template <class Work>
    static void timed(double& seconds, const Work& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    /// Makes `members_[i]` the member for `people[i]`. Both lists are sorted by id.
    void admit(const std::vector<person>& people) {
        former_.swap(members_);
        members_.clear();
        auto known = former_.begin();
        for (const person& each : people) {
            while (known != former_.end() && known->id < each.id) dismiss(*known++);
            members_.push_back(known != former_.end() && known->id == each.id ? *known++ : enroll(each));
        }
        while (known != former_.end()) dismiss(*known++);
    }

    member enroll(const person& newcomer) {
        const vc::entity_handle entity = world_.insert(newcomer.position, newcomer.id).value();
        return {newcomer.id, entity, world_.add_perceiver(entity, {.radius = stage_.radius}).value(),
                tracker_.add(newcomer.position).value()};
    }

    void dismiss(const member& gone) {
        world_.remove(gone.entity).value();
        tracker_.remove(gone.agent).value();
    }

    const scene& stage_;
    vc::neighbor_grid<vec2> grid_;
    vc::interest_manager<vec2, std::int64_t> world_;
    vc::region_tracker<vec2, std::string> tracker_;
    std::vector<member> members_;
    std::vector<member> former_;
    tally totals_;
};

}  // namespace demo
