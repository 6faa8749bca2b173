// The events that a contact tracker should give, by brute force over a plain copy of a tree's entities.
#pragma once

#include <vicinity/contacts/types.hpp>

#include <set>

#include "models/tree_answers.hpp"

namespace models {

using handle_pair = std::pair<vc::entity_handle, vc::entity_handle>;
using value_pair = std::pair<std::string, std::string>;
using plain_event = std::tuple<vc::transition, handle_pair, value_pair, vc::cause>;

/// The entities of two trees are in one map, where those of the second have this added to their index.
inline constexpr std::uint32_t second_tree_offset = 1U << 20U;

inline bool is_in_second_tree(vc::entity_handle key) {
    return key.index() >= second_tree_offset;
}

inline vc::entity_handle key_of(vc::entity_handle handle, bool in_second_tree) {
    return {handle.index() + (in_second_tree ? second_tree_offset : 0), handle.generation()};
}

inline vc::entity_handle handle_in_tree(vc::entity_handle key) {
    return {key.index() % second_tree_offset, key.generation()};
}

/// The models' rule. It is not symmetric, and it reads a value, which can change with no notice.
inline bool is_allowed(const std::string& first, const std::string& second) {
    return (first.back() + 2 * second.back()) % 5 != 0;
}

template <class S, std::size_t N>
class contact_answers {
public:
    using entity = plain_entity<S, N>;
    using entity_map = std::map<vc::entity_handle, entity>;

    std::map<handle_pair, value_pair> contacts;

    // What has been asked for since the last update.
    bool is_all_refreshed = false;
    bool is_cleared = false;

    /// With one tree, a refresh goes by the index. With two it is for an entity that the last update has seen.
    void refresh(vc::entity_handle key, const entity& each) {
        if (!has_two_trees_) {
            refreshed_.insert(handle_in_tree(key).index());
        } else if (before_.contains(key) && before_.at(key).serial == each.serial) {
            refreshed_.insert(key.index());
        }
    }

    std::vector<plain_event> update(entity_map now, const vc::contact_options<S>& options, bool has_rule,
                                    bool has_two_trees) {
        if (!has_two_trees) std::erase_if(now, [](const auto& each) { return is_in_second_tree(each.first); });
        is_all_refreshed |= std::exchange(has_two_trees_, has_two_trees) != has_two_trees;
        is_all_refreshed |=
            options.layers.first != options_.layers.first || options.layers.second != options_.layers.second;
        is_edited_ = options.radius != options_.radius || options.margin != options_.margin;
        options_ = options;
        has_rule_ = has_rule;
        now_ = &now;
        const std::set<handle_pair> was_refused = std::exchange(refused_, {});

        std::vector<plain_event> events;
        for (const auto& [both, values] : std::map(contacts)) {
            if (const std::optional<vc::cause> why = reason_to_end(both)) {
                events.emplace_back(vc::transition::leave, both, values, *why);
                contacts.erase(both);
            }
        }
        for (const auto& [a, first] : now) {
            for (const auto& [b, second] : now) {
                if (!is_candidate(a, b) || !first.is_within(options.radius, second)) continue;
                const bool is_known = was_refused.contains({a, b}) && !is_touched(a) && !is_touched(b);
                if (has_rule &&
                    ((is_known && !has_moved(a) && !has_moved(b)) || !is_allowed(first.value, second.value))) {
                    refused_.insert({a, b});
                    continue;
                }
                contacts[{a, b}] = {first.value, second.value};
                events.emplace_back(vc::transition::enter, handle_pair{a, b}, contacts[{a, b}],
                                    reason_to_begin(a, b, is_known));
            }
        }
        before_ = now;
        refreshed_.clear();
        is_all_refreshed = is_cleared = false;
        return events;
    }

private:
    [[nodiscard]] const entity& at(vc::entity_handle handle) const { return now_->at(handle); }

    [[nodiscard]] bool is_new(vc::entity_handle handle) const {
        return is_cleared || !before_.contains(handle) || before_.at(handle).serial != at(handle).serial;
    }
    [[nodiscard]] bool is_transferred(vc::entity_handle handle) const {
        return at(handle).space != before_.at(handle).space;
    }
    [[nodiscard]] bool is_filtered(vc::entity_handle handle) const {
        return is_all_refreshed || refreshed_.contains(handle.index()) ||
               at(handle).layers != before_.at(handle).layers;
    }

    /// Whether anything but a move has happened to it.
    [[nodiscard]] bool is_touched(vc::entity_handle handle) const {
        return is_new(handle) || is_transferred(handle) || is_filtered(handle) || is_edited_;
    }
    [[nodiscard]] bool has_moved(vc::entity_handle handle) const {
        const entity& old = before_.at(handle);
        return old.core.lower != at(handle).core.lower || old.core.upper != at(handle).core.upper ||
               old.radius != at(handle).radius || old.shape != at(handle).shape;
    }

    [[nodiscard]] bool are_on_sides(vc::entity_handle a, vc::entity_handle b) const {
        if (is_in_second_tree(a) || is_in_second_tree(b) != has_two_trees_) return false;
        return at(a).is_on_side(options_.layers.first) && at(b).is_on_side(options_.layers.second);
    }

    [[nodiscard]] bool are_in_order(vc::entity_handle a, vc::entity_handle b) const {
        return are_on_sides(a, b) && (a < b || !are_on_sides(b, a));
    }

    /// Whether they could begin a contact in this order.
    [[nodiscard]] bool is_candidate(vc::entity_handle a, vc::entity_handle b) const {
        return a != b && at(a).space == at(b).space && are_in_order(a, b) && !contacts.contains({a, b}) &&
               !refused_.contains({a, b});
    }

    std::optional<vc::cause> reason_to_end(const handle_pair& both) {
        const auto [a, b] = both;
        if (!now_->contains(a) || !now_->contains(b) || is_new(a) || is_new(b)) return vc::cause::removed;
        if (at(a).space != at(b).space) return vc::cause::transferred;
        if (!are_in_order(a, b)) return vc::cause::filtered;
        if (!at(a).is_within(options_.radius + options_.margin, at(b))) {
            if (is_transferred(a)) return vc::cause::transferred;
            return is_edited_ ? vc::cause::edited : vc::cause::moved;
        }
        const bool is_asked = has_rule_ && (is_touched(a) || is_touched(b) || has_moved(a) || has_moved(b));
        if (!is_asked || is_allowed(at(a).value, at(b).value)) return std::nullopt;
        if (at(a).is_within(options_.radius, at(b))) refused_.insert(both);
        return vc::cause::filtered;
    }

    [[nodiscard]] vc::cause reason_to_begin(vc::entity_handle a, vc::entity_handle b, bool was_refused) const {
        if (is_new(a) || is_new(b)) return vc::cause::added;
        if (is_transferred(a) || is_transferred(b)) return vc::cause::transferred;
        if (is_filtered(a) || is_filtered(b) || was_refused) return vc::cause::filtered;
        return is_edited_ ? vc::cause::edited : vc::cause::moved;
    }

    entity_map before_;
    const entity_map* now_ = nullptr;
    std::set<handle_pair> refused_;
    std::set<std::uint32_t> refreshed_;
    vc::contact_options<S> options_;
    bool is_edited_ = false;
    bool has_rule_ = false;
    bool has_two_trees_ = false;
};

}  // namespace models
