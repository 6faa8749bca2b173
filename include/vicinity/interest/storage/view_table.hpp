// Who sees what, in a form that can be read from both ends.
//
//   perceiver -> entities_   [ 3  8 21 40 ]   its view: a sorted block of one pool
//                link_of_    [ .  .  .  . ]   beside each entity, the pair's link
//   entity    -> heads_ -> link -> link       the perceivers that see it, the latest first
#pragma once

#include <vicinity/interest/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A pair that is to be added to the views, or taken out of them.
struct view_edit {
    perceiver_index perceiver;
    std::uint32_t entity;

    /// Before `splice`: its place in the view. For an arrival, the departures are not counted.
    /// After it: a departure's link, or an arrival's place in the pool.
    std::uint32_t place;
};

class view_table {
public:
    explicit view_table(memory* resource) noexcept
        : entities_(resource), link_of_(resource), links_(resource), heads_(resource) {}
    static void parts(auto list) {
        list(&view_table::entities_, &view_table::link_of_, &view_table::links_, &view_table::heads_);
    }

    [[nodiscard]] slice<const std::uint32_t> operator[](const list_ref& view) const noexcept { return entities_[view]; }

    /// The number of pairs.
    [[nodiscard]] std::size_t size() const noexcept { return links_.size(); }

    /// Where an entity is in a view, or would be.
    [[nodiscard]] std::uint32_t place_of(const list_ref& view, std::uint32_t entity) const noexcept {
        const slice<const std::uint32_t> all = entities_[view];
        return static_cast<std::uint32_t>(std::lower_bound(all.begin(), all.end(), entity) - all.begin());
    }

    [[nodiscard]] bool has(const list_ref& view, std::uint32_t entity) const noexcept {
        const std::uint32_t place = place_of(view, entity);
        return place != view.size && entities_[view][place] == entity;
    }

    /// Calls `visit(perceiver)` until it returns false.
    template <class Visit>
    bool for_each_perceiver_of(std::uint32_t entity, const Visit& visit) const {
        return for_each_linked(
            entity < heads_.size() ? heads_[entity] : none, [&](std::uint32_t i) { return links_[i].of_entity; },
            [&](std::uint32_t i) { return visit(links_[i].perceiver); });
    }

    // Making room. It is apart from the changes, which cannot fail, so that an update is all or nothing.

    void reserve(list_ref& view, std::size_t count) {
        if (count > view.capacity) move_to_block(view, count);
    }
    void reserve_links(std::size_t count, std::size_t entity_count) {
        links_.reserve_more(count);
        heads_.extend(entity_count, none);
    }

    /// Moves a view to the smallest block that holds `count`. The one that it had will serve another view.
    void move_to_block(list_ref& view, std::size_t count) {
        VICINITY_ASSERT(count >= view.size);
        link_of_.resize(entities_.extent() + entities_.capacity_for(count));
        list_ref moved;
        entities_.reserve(moved, count);
        entities_.assign(moved, entities_[view]);
        copy_elements(link_of_.data() + view.first, view.size, link_of_.data() + moved.first);
        entities_.release(view);
        view = moved;
    }

    // Changing

    /// The first half of a change, which several threads may make for different views. Both kinds of edit are sorted.
    void splice(list_ref& view, slice<view_edit> departures, slice<view_edit> arrivals) noexcept {
        for (std::size_t i = 0; i < departures.size(); ++i) {
            const std::uint32_t place = departures[i].place;
            const std::uint32_t next = i + 1 < departures.size() ? departures[i + 1].place : view.size;
            VICINITY_ASSERT(entities_[view][place] == departures[i].entity && place < next);
            departures[i].place = link_of_[view.first + place];
            shift(view, place + 1, next, place - i);
        }
        view.size -= narrow(departures.size());

        VICINITY_ASSERT(view.size + arrivals.size() <= view.capacity);
        list_ref unmoved = view;
        for (std::uint32_t i = narrow(arrivals.size()); i-- > 0;) {
            const std::uint32_t place = arrivals[i].place;
            VICINITY_ASSERT(place == place_of(unmoved, arrivals[i].entity));
            shift(view, place, std::exchange(unmoved.size, place), place + i + 1);
            entities_[arrivals[i].place = view.first + place + i] = arrivals[i].entity;
        }
        view.size += narrow(arrivals.size());
    }

    /// The second half, for any number of views.
    void relink(slice<const view_edit> departures, slice<const view_edit> arrivals) noexcept {
        for (const view_edit& each : departures) {
            unlink_from(heads_[each.entity], each.place, link_finder{links_});
            links_.remove(each.place);
        }
        for (const view_edit& each : arrivals) link_of_[each.place] = link(each.perceiver, each.entity);
    }

    /// Both halves for one pair, to fill a new table.
    void append(perceiver_index perceiver, list_ref& view, std::uint32_t entity) {
        VICINITY_ASSERT(view.size < view.capacity && (view.size == 0 || entities_[view].back() < entity));
        entities_[view.first + view.size] = entity;
        link_of_[view.first + view.size++] = link(perceiver, entity);
    }

    void release(list_ref& view) noexcept {
        VICINITY_ASSERT(view.size == 0);
        entities_.release(view);
    }

private:
    struct link_record {
        perceiver_index perceiver;
        list_link<> of_entity;
    };

    struct link_finder {
        record_pool<link_record>& links;

        list_link<>& operator()(std::uint32_t index) const noexcept { return links[index].of_entity; }
    };

    void shift(const list_ref& view, std::size_t begin, std::size_t end, std::size_t to) noexcept {
        for (std::uint32_t* const first : {&entities_[view.first], link_of_.data() + view.first}) {
            std::memmove(first + to, first + begin, (end - begin) * sizeof *first);
        }
    }

    std::uint32_t link(perceiver_index perceiver, std::uint32_t entity) {
        const std::uint32_t added = links_.add({perceiver, {}});
        link_first(heads_[entity], added, link_finder{links_});
        return added;
    }

    list_pool<std::uint32_t> entities_;
    buffer<std::uint32_t> link_of_;  // Apart from the entities, because it is read far less often.
    record_pool<link_record> links_;
    buffer<std::uint32_t> heads_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
