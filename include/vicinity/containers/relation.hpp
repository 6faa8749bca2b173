// Who sees what: a many-to-many relation that can be read from both ends.
#pragma once

#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/list_pool.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A pair that is to be added to a relation, or taken out of it.
struct relation_edit {
    std::uint32_t owner;
    std::uint32_t target;

    /// Before `splice`: its place in the owner's array. For a new pair, the erased ones are not counted.
    /// After it: an erased pair's link, or a new pair's place in the pool of all arrays.
    std::uint32_t place;
};

/// Each owner has a sorted array of targets. Each target has a linked list of its owners.
class relation {
public:
    explicit relation(memory* resource) noexcept
        : targets_(resource), link_of_(resource), links_(resource), heads_(resource) {}
    static void parts(auto list) {
        list(&relation::targets_, &relation::link_of_, &relation::links_, &relation::heads_);
    }

    [[nodiscard]] slice<const std::uint32_t> targets(const list_ref& list) const noexcept { return targets_[list]; }

    /// Starts loading a list that will soon be spliced.
    VICINITY_INLINE void prefetch(const list_ref& list) const noexcept {
        const std::size_t bytes = lesser(targets(list).size_bytes(), most_to_prefetch);
        prefetch_bytes(targets_.data() + list.first, bytes);
        prefetch_bytes(link_of_.data() + list.first, bytes);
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

    /// The first half of a change, which several threads may make for different owners. Both kinds of edit are sorted
    /// by place, and the list has room.
    void splice(list_ref& list, slice<relation_edit> erased, slice<relation_edit> added) noexcept {
        for (std::size_t i = 0; i < erased.size(); ++i) {
            const std::uint32_t place = erased[i].place;
            VICINITY_ASSERT(targets(list)[place] == erased[i].target &&
                            (i + 1 == erased.size() || place < erased[i + 1].place));
            erased[i].place = link_of_[list.first + place];
            shift(list, place + 1, i + 1 < erased.size() ? erased[i + 1].place : list.size, place - i);
        }
        list.size -= narrow(erased.size());

        VICINITY_ASSERT(list.size + added.size() <= list.capacity);
        list_ref unmoved = list;
        for (std::uint32_t i = narrow(added.size()); i-- > 0;) {
            const std::uint32_t place = added[i].place;
            VICINITY_ASSERT(place == place_of(unmoved, added[i].target));
            shift(list, place, std::exchange(unmoved.size, place), place + i + 1);
            targets_[added[i].place = list.first + place + i] = added[i].target;
        }
        list.size += narrow(added.size());
    }

    /// The second half, for any number of owners. The links lie far apart in memory, so each is asked for well ahead,
    /// and then those that it leads to.
    void relink(slice<const relation_edit> erased, slice<const relation_edit> added) noexcept {
        constexpr std::size_t lead = 8;
        const auto prefetch_link = [&](std::uint32_t link) VICINITY_INLINE_LAMBDA {
            VICINITY_PREFETCH(&links_[lesser(link, links_.extent() - 1)]);
        };
        for (std::size_t i = 0; i < erased.size(); ++i) {
            if (i + 2 * lead < erased.size()) {
                prefetch_link(erased[i + 2 * lead].place);
                VICINITY_PREFETCH(&heads_[erased[i + 2 * lead].target]);
                prefetch_link(links_[erased[i + lead].place].of_target.previous);
                prefetch_link(links_[erased[i + lead].place].of_target.next);
            }
            unlink(erased[i].target, erased[i].place);
        }
        for (std::size_t i = 0; i < added.size(); ++i) {
            if (i + 2 * lead < added.size() && links_.extent() != 0) {
                VICINITY_PREFETCH(&heads_[added[i + 2 * lead].target]);
                VICINITY_PREFETCH(&link_of_[added[i + 2 * lead].place]);
                prefetch_link(heads_[added[i + lead].target]);
            }
            link_of_[added[i].place] = link(added[i].owner, added[i].target);
        }
    }

    /// Adds a target that is greater than all in the list, which has room for it.
    void append(std::uint32_t owner, list_ref& list, std::uint32_t target) {
        VICINITY_ASSERT(list.size < list.capacity && (list.size == 0 || targets(list).back() < target));
        targets_[list.first + list.size] = target;
        link_of_[list.first + list.size++] = link(owner, target);
    }

    void release(list_ref& list) noexcept {
        for (std::uint32_t i = 0; i < list.size; ++i) unlink(targets_[list.first + i], link_of_[list.first + i]);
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

    void unlink(std::uint32_t target, std::uint32_t link) noexcept {
        unlink_from(heads_[target], link, link_finder());
        links_.remove(link);
    }

    list_pool<std::uint32_t> targets_;
    buffer<std::uint32_t> link_of_;  // Beside each target, and apart because it is read far less often.
    record_pool<node> links_;
    buffer<std::uint32_t> heads_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
