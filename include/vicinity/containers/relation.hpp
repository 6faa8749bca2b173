// Who sees what: a many-to-many relation that can be read from both ends.
#pragma once

#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/list_pool.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Each owner has a sorted array of targets. Each target has a linked list of its owners.
class relation {
public:
    explicit relation(memory* resource) noexcept
        : targets_(resource), link_of_(resource), links_(resource), heads_(resource) {}
    static void parts(auto list) {
        list(&relation::targets_, &relation::link_of_, &relation::links_, &relation::heads_);
    }

    [[nodiscard]] slice<const std::uint32_t> targets(const list_ref& list) const noexcept { return targets_[list]; }

    /// Starts loading targets that will soon be read.
    VICINITY_INLINE void prefetch(const list_ref& list) const noexcept {
        prefetch_bytes(targets_.data() + list.first, lesser(targets(list).size_bytes(), most_to_prefetch));
    }

    /// The same for a list that will soon be changed, and for a target that it will gain or lose.
    VICINITY_INLINE void prefetch_links(const list_ref& list) const noexcept {
        prefetch_bytes(link_of_.data() + list.first, lesser(targets(list).size_bytes(), most_to_prefetch));
    }
    VICINITY_INLINE void prefetch_link(const list_ref& list, std::uint32_t place) const noexcept {
        VICINITY_PREFETCH(&links_[link_of_[list.first + place]]);
        VICINITY_PREFETCH(&heads_[targets_[list.first + place]]);
    }
    VICINITY_INLINE void prefetch_owners(std::uint32_t target) const noexcept {
        if (target < heads_.size()) VICINITY_PREFETCH(&heads_[target]);
    }

    /// The first place whose target is not below this one. It has no branch that depends on the data.
    [[nodiscard]] std::size_t place_of(const list_ref& list, std::uint32_t target) const noexcept {
        const std::uint32_t* const all = targets_.data() + list.first;
        std::uint32_t first = 0;
        for (std::uint32_t count = list.size; count != 0; count /= 2) {
            first = choose_without_branch(all[first + count / 2] < target, first + (count + 1) / 2, first);
        }
        return first;
    }

    [[nodiscard]] bool has(const list_ref& list, std::uint32_t target) const noexcept {
        const std::size_t place = place_of(list, target);
        return place != list.size && targets(list)[place] == target;
    }

    /// Calls `visit(owner)` until it returns false.
    template <class Visit>
    VICINITY_INLINE bool for_each_owner(std::uint32_t target, const Visit& visit) const {
        return for_each_linked(
            target < heads_.size() ? heads_[target] : none, [&](std::uint32_t i) { return links_[i].of_target; },
            [&](std::uint32_t i) { return visit(links_[i].owner); });
    }

    /// The number of pairs.
    [[nodiscard]] std::size_t size() const noexcept { return links_.size(); }

    // What can fail is kept apart from the changes, so that an update can be all or nothing.
    void reserve(list_ref& list, std::size_t count) {
        if (count <= list.capacity) return;
        link_of_.resize(targets_.extent() + targets_.capacity_for(count));
        const std::uint32_t old_first = list.first;
        targets_.reserve(list, count);
        copy_elements(link_of_.data() + old_first, list.size, link_of_.data() + list.first);
    }
    void reserve_links(std::size_t count, std::size_t target_count) {
        links_.reserve_more(count);
        heads_.extend(target_count, none);
    }

    /// Adds targets that the list lacks and has room for. They are sorted, and `places` has the `place_of` each.
    void insert_all(std::uint32_t owner, list_ref& list, slice<const std::uint32_t> added,
                    const std::uint32_t* places) {
        VICINITY_ASSERT(list.size + added.size() <= list.capacity);
        list_ref unmoved = list;
        for (std::size_t i = added.size(); i-- > 0;) {
            VICINITY_ASSERT(places[i] == place_of(unmoved, added[i]));
            shift(list, places[i], unmoved.size, places[i] + i + 1);
            targets_[list.first + places[i] + i] = added[i];
            link_of_[list.first + places[i] + i] = link(owner, added[i]);
            unmoved.size = places[i];
        }
        list.size += narrow(added.size());
    }

    /// Adds a target that is greater than all in the list, which has room for it.
    void append(std::uint32_t owner, list_ref& list, std::uint32_t target) {
        VICINITY_ASSERT(list.size < list.capacity && (list.size == 0 || targets(list).back() < target));
        targets_[list.first + list.size] = target;
        link_of_[list.first + list.size++] = link(owner, target);
    }

    /// Takes out the targets at some places in the list. The places are sorted.
    void erase_all(list_ref& list, slice<const std::uint32_t> places) noexcept {
        for (std::size_t i = 0; i < places.size(); ++i) {
            VICINITY_ASSERT(places[i] < list.size && (i == 0 || places[i - 1] < places[i]));
            unlink(list.first + places[i]);
            shift(list, places[i] + 1, i + 1 < places.size() ? places[i + 1] : list.size, places[i] - i);
        }
        list.size -= narrow(places.size());
    }

    void release(list_ref& list) noexcept {
        for (std::uint32_t i = 0; i < list.size; ++i) unlink(list.first + i);
        targets_.release(list);
    }

private:
    static constexpr std::size_t most_to_prefetch = 32 * cache_line;

    struct node {
        std::uint32_t owner;
        list_link<> of_target;
    };

    void shift(const list_ref& list, std::size_t begin, std::size_t end, std::size_t to) noexcept {
        for (std::uint32_t* const first : {&targets_[list.first], link_of_.data() + list.first}) {
            std::memmove(first + to, first + begin, (end - begin) * sizeof *first);
        }
    }

    [[nodiscard]] auto link_finder() noexcept {
        return [this](std::uint32_t i) -> list_link<>& { return links_[i].of_target; };
    }

    std::uint32_t link(std::uint32_t owner, std::uint32_t target) {
        const std::uint32_t added = links_.add({owner, {}});
        link_first(heads_[target], added, link_finder());
        return added;
    }

    void unlink(std::uint32_t element) noexcept {
        unlink_from(heads_[targets_[element]], link_of_[element], link_finder());
        links_.remove(link_of_[element]);
    }

    list_pool<std::uint32_t> targets_;
    buffer<std::uint32_t> link_of_;  // Beside each target, and apart because it is read far less often.
    record_pool<node> links_;
    buffer<std::uint32_t> heads_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
