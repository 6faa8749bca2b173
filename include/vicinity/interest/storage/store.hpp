// The interest manager's storage, in three parts: what is seen, who sees, and what each one sees.
#pragma once

#include <vicinity/containers/dirty_set.hpp>
#include <vicinity/interest/storage/candidate_cache.hpp>
#include <vicinity/interest/storage/pin_table.hpp>
#include <vicinity/interest/storage/send_schedules.hpp>
#include <vicinity/interest/storage/workspaces.hpp>
#include <vicinity/tree/box_index.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What the manager adds to the tree's entities, by their index.
template <scalar S, std::size_t N>
struct entity_store {
    entity_store(const dividing_rule<S, N>& rule, memory* resource) noexcept
        : centers(resource),
          priorities(resource),
          traits(resource),
          changes(resource),
          reaches(rule.first_cell, resource),
          reshaped(resource),
          max_objects(rule.max_objects) {}
    static void parts(auto list) {
        using self = entity_store;
        list(&self::centers, &self::priorities, &self::traits, &self::changes, &self::reaches, &self::reshaped);
    }

    buffer<vec<S, N>> centers;  // A point of each. Apart, since a survey reads nothing else of most entities.
    buffer<int> priorities;     // Apart too, since a full view reads those of all its members.
    buffer<entity_traits<S>> traits;
    dirty_set changes;
    box_index<S, N> reaches;  // Of those that have one, and of huge spheres, so that no other search looks further.

    // Features that no entity uses cost nothing, by these.
    std::size_t with_priority = 0;
    std::size_t removed = 0;  // Since the last update.

    buffer<reshaped_area<S, N>> reshaped;  // Where chunks have divided or merged. It never grows during an edit.
    bool is_all_reshaped = false;          // There is no telling where, or no room to.
    std::uint32_t max_objects;             // A leaf with so many divides at the next arrival.
};

template <scalar S, std::size_t N>
struct perceiver_store {
    perceiver_store(const aabb<S, N>& first_cell, memory* resource) noexcept
        : records(resource),
          alive(resource),
          changes(resource),
          areas(first_cell, resource),
          unindexed(resource),
          shrunk(resource) {}
    static void parts(auto list) {
        using self = perceiver_store;
        list(&self::records, &self::alive, &self::changes, &self::areas, &self::unindexed, &self::shrunk);
    }

    void provide_for(std::size_t slot_count) {
        alive.provide_for(slot_count);
        changes.provide_for(slot_count);
        unindexed.provide_for(slot_count);
        shrunk.provide_for(slot_count);
    }

    /// Calls `visit(index)` for each live one, by index.
    template <class Visit>
    void for_each(const Visit& visit) const {
        alive.for_each([&](std::uint32_t index) { visit(perceiver_index{index}); });
    }

    [[nodiscard]] perceiver_record<S, N>& operator[](perceiver_index index) noexcept { return records[index]; }
    [[nodiscard]] const perceiver_record<S, N>& operator[](perceiver_index index) const noexcept {
        return records[index];
    }

    /// Adds a record to the sums below, or with -1 takes it out. Every change to a record lies between the two.
    void count(const perceiver_record<S, N>& record, int sign) noexcept {
        chunk_watchers += record.watches_chunks() ? sign : 0;
        const auto scale = static_cast<float>(lesser(record.scale(), S{1e30F}));
        with_scale += scale > 0 ? sign : 0;
        sum_of_scale_bits += scale > 0 ? sign * std::int64_t{std::bit_cast<std::int32_t>(scale)} : 0;
    }

    /// The size of a typical range. A float's bits are nearly its logarithm, so their mean is nearly the geometric one,
    /// which one huge range does not sway.
    [[nodiscard]] S typical_scale() const noexcept {
        if (with_scale == 0) return 0;
        return static_cast<S>(std::bit_cast<float>(static_cast<std::int32_t>(sum_of_scale_bits / with_scale)));
    }

    slot_table<perceiver_handle, perceiver_record<S, N>> records;
    bit_set<> alive;        // So that the slots of those that have gone cost next to nothing.
    dirty_set changes;      // The next update surveys these.
    box_index<S, N> areas;  // To find the perceivers that a change concerns.
    dirty_set unindexed;    // Their areas are put in the index only when an update needs it.
    dirty_set shrunk;       // Their lists have far more room than they need, or they have been removed.
    std::int64_t chunk_watchers = 0;
    std::int64_t with_scale = 0;
    std::int64_t sum_of_scale_bits = 0;
};

template <scalar S, std::size_t N>
struct interest_store {
    interest_store(const dividing_rule<S, N>& rule, memory* resource) noexcept
        : entities(rule, resource),
          perceivers(rule.first_cell, resource),
          views(resource),
          pins(resource),
          chunks(resource),
          wakers(resource),
          schedules(resource),
          cache(resource),
          plan(resource) {}
    static void parts(auto list) {
        using self = interest_store;
        list(&self::entities, &self::perceivers, &self::views, &self::pins, &self::chunks, &self::wakers,
             &self::schedules, &self::cache, &self::plan);
    }

    /// What a live perceiver's radius is measured from, and the space that it is in.
    [[nodiscard]] aabb<S, N> core_of(const perceiver_record<S, N>& eye) const noexcept {
        return eye.entity == none ? eye.fixed_core : hull(entities.centers[eye.entity]);
    }
    [[nodiscard]] space_id space_of(const perceiver_record<S, N>& eye) const noexcept {
        return eye.entity == none ? eye.options.space : entities.traits[eye.entity].space;
    }

    /// Starts loading what those two read.
    void prefetch_viewpoint(const perceiver_record<S, N>& eye) const noexcept {
        if (eye.entity == none) return;
        VICINITY_PREFETCH(&entities.centers[eye.entity]);
        VICINITY_PREFETCH(&entities.traits[eye.entity]);
    }

    entity_store<S, N> entities;
    perceiver_store<S, N> perceivers;

    view_table views;
    pin_table pins;
    list_pool<loaded_chunk<S, N>> chunks;
    buffer<std::uint32_t> wakers;  // By entity: how many waking perceivers see it. Empty until there is one.
    send_schedules<S> schedules;

    candidate_cache<S, N> cache;
    interest_plan<S, N> plan;
    // From a plan until its commit, and after a load or a shift. An update that finds it set judges every view in full.
    bool are_views_in_doubt = false;

    // These tell when to give memory back.
    std::uint32_t update_count = 0;
    std::size_t most_items_lately = 0;
    scratch_flag compacted;  // Since the last update.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
