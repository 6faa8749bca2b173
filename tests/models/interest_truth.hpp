// Who should see what, by brute force.
#pragma once

#include <vicinity/interest_manager.hpp>

#include <map>
#include <set>
#include <tuple>

#include "models/choices.hpp"

namespace models {

struct creature {
    std::uint32_t team;
    bool is_hidden;
};

template <class S, std::size_t N>
struct interest_truth {
    using point = std::array<S, N>;
    using box = vc::box<point>;
    using view = std::set<vc::entity_handle>;
    using verdicts = std::map<vc::entity_handle, vc::visibility>;
    static constexpr std::uint64_t plain_pin = std::uint64_t{1} << 32U;

    using creature = models::creature;
    struct entity {
        box core;  // Of no size, but for a box.
        std::optional<S> radius;
        point center;
        vc::interest_entity_options<S> options;
        creature value;
        // A capsule, an oriented box or a triangle has its bounds as its core. The geometry tests hold the distance to
        // it to an independent model.
        std::optional<vc::detail::primitive<S, N>> shape{};
        point witness{};  // The center, or a triangle's centroid.
    };
    struct perceiver {
        vc::entity_handle follows;
        box fixed;
        vc::perceiver_options<S> options;
        std::map<vc::entity_handle, std::uint64_t> pins{};
    };
    struct client {
        view entities;
        std::set<std::uint64_t> chunks;
    };

    /// The rule depends on a position too, which needs no refresh.
    static bool allows(const creature* viewer, const creature& seen, const point& place) {
        return !seen.is_hidden || std::fmod(place[0], S{2}) > 1 || (viewer != nullptr && viewer->team == seen.team);
    }

    [[nodiscard]] box core_of(const perceiver& eye) const {
        return eye.follows ? box{entities.at(eye.follows).witness, entities.at(eye.follows).witness} : eye.fixed;
    }
    [[nodiscard]] vc::space_id space_of(const perceiver& eye) const {
        return eye.follows ? entities.at(eye.follows).options.space : eye.options.space;
    }

    [[nodiscard]] vc::detail::shape_proxy<N> proxy_of(const perceiver& eye) const {
        return vc::detail::proxy_of(vc::detail::to_aabb(core_of(eye)), S{0});
    }

    [[nodiscard]] S distance_squared(const perceiver& eye, const entity& each) const {
        if (each.options.space != space_of(eye)) return vc::unlimited<S>;
        const S cores = plain_distance_squared(core_of(eye), each.core);
        if (each.shape) return std::max(cores, vc::detail::distance_squared<S>(proxy_of(eye), each.shape->proxy()));
        const S gap = std::max(std::sqrt(cores) - each.radius.value_or(0), S{0});
        return each.radius ? gap * gap : cores;
    }

    /// The verdict before the cap and the budget.
    [[nodiscard]] vc::visibility judge(const perceiver& eye, vc::entity_handle handle, bool is_in_view) const {
        using enum vc::visibility;
        const S margin = is_in_view ? eye.options.margin : 0;
        const entity& each = entities.at(handle);
        const auto is_within = [&](const box& target, S radius) {
            return each.options.space == space_of(eye) &&
                   plain_distance_squared(core_of(eye), target) <= radius * radius;
        };
        const bool by_chunk = eye.options.mode == vc::interest_mode::chunks && cells.contains(handle);
        const S limit = std::max(eye.options.radius, each.options.reach) + margin;
        const auto is_shape_within = [&] {
            return (is_in_view && is_within({each.witness, each.witness}, limit)) ||
                   are_within(proxy_of(eye), each.shape->proxy(), limit);
        };
        const bool is_close =
            (by_chunk && is_within(cells.at(handle), eye.options.radius + margin)) ||
            (is_within(each.core, each.radius.value_or(0) + limit) && (!each.shape || is_shape_within()));
        const bool is_pinned = eye.pins.contains(handle) && eye.pins.at(handle) != 0;
        if (handle == eye.follows) return own_entity;
        if ((each.options.layers & eye.options.layers) == 0) return masked;
        if (!is_close && !is_pinned) return out_of_range;
        if (has_rule && !allows(eye.follows ? &entities.at(eye.follows).value : nullptr, each.value, each.center)) {
            return ruled_out;
        }
        return is_pinned ? pinned : in_range;
    }

    /// The verdict on every entity, given what the client holds.
    [[nodiscard]] verdicts judge_all(const perceiver& eye, const view& before) const {
        using enum vc::visibility;
        verdicts all;
        std::vector<std::tuple<int, S, bool, vc::entity_handle, S>> ranks;
        for (const auto& [handle, each] : entities) {
            const S margin = before.contains(handle) ? eye.options.margin : 0;
            all[handle] = judge(eye, handle, before.contains(handle));
            if (all[handle] != in_range) continue;
            S squared = distance_squared(eye, each);
            if (each.shape && before.contains(handle)) {
                squared = std::min(squared, plain_distance_squared(core_of(eye), {each.witness, each.witness}));
            }
            ranks.emplace_back(-each.options.priority, std::sqrt(squared) - margin, !before.contains(handle), handle,
                               squared);
        }
        std::vector<std::tuple<int, S, vc::entity_handle>> waiting;
        std::vector<vc::entity_handle> outranked;
        std::size_t room = eye.options.cap;
        for (const auto& [priority, distance, is_new, handle, squared] : sorted(ranks)) {
            // A budget of zero is reason enough for all that a cap of more than zero keeps out.
            if (room == 0) all[handle] = eye.options.budget == 0 && eye.options.cap != 0 ? over_budget : capped;
            if (room == 0 && !is_new) outranked.push_back(handle);
            if (room != 0 && is_new)
                waiting.emplace_back(eye.options.budget_by_priority ? priority : 0, squared, handle);
            room -= room != 0 ? 1 : 0;
        }
        waiting = sorted(waiting);
        for (std::size_t i = eye.options.budget; i < waiting.size(); ++i) {
            all[std::get<2>(waiting[i])] = over_budget;
            // The place that it cannot take yet stays with the best of those that would have lost theirs.
            if (i - eye.options.budget < outranked.size()) all[outranked[i - eye.options.budget]] = in_range;
        }
        return all;
    }

    std::map<vc::entity_handle, entity> entities;
    std::map<vc::perceiver_handle, perceiver> perceivers;
    std::map<vc::entity_handle, box> cells;  // Of each entity's chunk.
    bool has_rule = false;

    // These change only by events.
    std::map<vc::perceiver_handle, client> clients;
    view awake;
};

}  // namespace models
