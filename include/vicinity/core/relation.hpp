// Who sees what: a many-to-many relation that can be read from both ends.
#pragma once

#include <vicinity/core/list_pool.hpp>

namespace vicinity::detail {

/// One of an owner's targets. The link is `none` until the relation has recorded it.
struct tie {
    std::uint32_t target;
    std::uint32_t link;
};

/// Each owner has an array of ties, in an order of its choosing. Each target has a linked list of its owners.
class relation {
public:
    explicit relation(memory* resource) noexcept : ties_(resource), links_(resource), heads_(resource) {}
    static void parts(auto list) { list(&relation::ties_, &relation::links_, &relation::heads_); }

    [[nodiscard]] std::span<const tie> ties(const list_ref& list) const noexcept { return ties_[list]; }

    /// Starts loading a list that will soon be read.
    VICINITY_INLINE void prefetch(const list_ref& list) const noexcept {
        constexpr std::uint32_t per_line = 64 / sizeof(tie);
        for (std::uint32_t i = 0; i < lesser(list.size, 8 * per_line); i += per_line) {
            VICINITY_PREFETCH(&ties_[list.first + i]);
        }
    }

    /// The same for a tie that will soon be cut, or linked.
    VICINITY_INLINE void prefetch(const tie& each) const noexcept {
        if (each.link != none) VICINITY_PREFETCH(&links_[each.link]);
        if (each.target < heads_.size()) VICINITY_PREFETCH(&heads_[each.target]);
    }

    /// For a list that is sorted by target.
    [[nodiscard]] bool has(const list_ref& list, std::uint32_t target) const noexcept {
        const std::size_t place = lower_bound(list, target);
        return place != list.size && ties_[list][place].target == target;
    }

    template <class Visit>
    bool for_each_owner(std::uint32_t target, Visit&& visit) const {
        for (std::uint32_t i = head(target); i != none; i = links_[i].next) {
            if (!visit(links_[i].owner)) return false;
        }
        return true;
    }

    /// Any one owner, or `none`.
    [[nodiscard]] std::uint32_t first_owner(std::uint32_t target) const noexcept {
        return head(target) == none ? none : links_[head(target)].owner;
    }

    // What can fail is kept apart from the changes, so that an update can be all or nothing.
    void reserve(list_ref& list, std::size_t count) { ties_.reserve(list, count); }
    void reserve_links(std::size_t count, std::size_t target_count) {
        links_.reserve_more(count);
        heads_.extend(target_count, none);
    }

    /// Replaces an owner's ties and links the new ones. Those that it dropped must have been cut.
    void replace(std::uint32_t owner, list_ref& list, std::span<const tie> next) {
        ties_.assign(list, next);
        for (tie& each : ties_[list]) {
            if (each.link == none) each.link = link(owner, each.target);
        }
    }

    void cut(const tie& dropped) noexcept {
        const node gone = links_[dropped.link];
        (gone.previous == none ? heads_[dropped.target] : links_[gone.previous].next) = gone.next;
        if (gone.next != none) links_[gone.next].previous = gone.previous;
        links_.remove(dropped.link);
    }

    /// Adds to a sorted list a target that it lacks.
    void insert(std::uint32_t owner, list_ref& list, std::uint32_t target) {
        reserve(list, list.size + std::size_t{1});
        reserve_links(1, target + std::size_t{1});
        const auto place = static_cast<std::ptrdiff_t>(lower_bound(list, target));
        ties_.push_back(list, {target, link(owner, target)});
        const std::span<tie> all = ties_[list];
        std::rotate(all.begin() + place, all.end() - 1, all.end());
    }

    /// Takes from a sorted list a target that it has.
    void erase(list_ref& list, std::uint32_t target) noexcept {
        const std::span<tie> all = ties_[list];
        const auto place = all.begin() + static_cast<std::ptrdiff_t>(lower_bound(list, target));
        cut(*place);
        std::copy(place + 1, all.end(), place);
        --list.size;
    }

    void release(list_ref& list) noexcept {
        for (const tie& each : ties_[list]) cut(each);
        ties_.release(list);
    }

private:
    struct node {
        std::uint32_t owner;
        std::uint32_t previous;
        std::uint32_t next;
    };

    [[nodiscard]] std::uint32_t head(std::uint32_t target) const noexcept {
        return target < heads_.size() ? heads_[target] : none;
    }

    [[nodiscard]] std::size_t lower_bound(const list_ref& list, std::uint32_t target) const noexcept {
        const std::span<const tie> all = ties_[list];
        const auto is_before = [target](const tie& each) { return each.target < target; };
        return static_cast<std::size_t>(std::partition_point(all.begin(), all.end(), is_before) - all.begin());
    }

    std::uint32_t link(std::uint32_t owner, std::uint32_t target) {
        const std::uint32_t next = heads_[target];
        const std::uint32_t added = links_.add({owner, none, next});
        if (next != none) links_[next].previous = added;
        return heads_[target] = added;
    }

    list_pool<tie> ties_;
    record_pool<node> links_;
    buffer<std::uint32_t> heads_;
};

}  // namespace vicinity::detail
