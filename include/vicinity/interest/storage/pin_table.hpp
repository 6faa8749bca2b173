// Which perceivers have pinned which entities, and for what reasons.
#pragma once

#include <vicinity/containers/hash_table.hpp>
#include <vicinity/interest/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The user's 32 reasons, and one more for the plain `pin`.
using pin_reasons = std::uint64_t;
inline constexpr pin_reasons plain_pin = pin_reasons{1} << 32U;

/// Each pin is in a hash table, in its perceiver's list and in its entity's, so every call takes constant time for each
/// pin that it touches. A pin with no reason left stays until the next update, to give the leave its cause.
class pin_table {
public:
    struct pin {
        perceiver_index perceiver;
        std::uint32_t entity;
        pin_reasons reasons;
        list_link<> of_perceiver;
        list_link<> of_entity;
    };

    explicit pin_table(memory* resource) noexcept
        : pins_(resource), places_(resource), first_of_perceiver_(resource), first_of_entity_(resource) {}
    static void parts(auto list) {
        list(&pin_table::pins_, &pin_table::places_, &pin_table::first_of_perceiver_, &pin_table::first_of_entity_);
    }

    [[nodiscard]] std::size_t size() const noexcept { return pins_.size(); }
    [[nodiscard]] bool has_any(perceiver_index perceiver) const noexcept {
        return head(first_of_perceiver_, perceiver) != none;
    }

    /// Null if there is none, not even a released one.
    [[nodiscard]] const pin* find(perceiver_index perceiver, std::uint32_t entity) const noexcept {
        const std::uint32_t index = index_of(perceiver, entity);
        return index == none ? nullptr : &pins_[index];
    }
    [[nodiscard]] pin_reasons reasons(perceiver_index perceiver, std::uint32_t entity) const noexcept {
        const pin* const found = find(perceiver, entity);
        return found == nullptr ? 0 : found->reasons;
    }

    void set_reasons(perceiver_index perceiver, std::uint32_t entity, pin_reasons reasons) {
        const std::uint32_t index = index_of(perceiver, entity);
        pins_[index != none ? index : add(perceiver, entity)].reasons = reasons;
    }

    /// These call `visit(pin)`, which may erase it.
    template <class Visit>
    void for_each_of_perceiver(perceiver_index perceiver, const Visit& visit) const {
        for_each_from(head(first_of_perceiver_, perceiver), &pin::of_perceiver, visit);
    }
    template <class Visit>
    void for_each_of_entity(std::uint32_t entity, const Visit& visit) const {
        for_each_from(head(first_of_entity_, entity), &pin::of_entity, visit);
    }

    void erase(const pin& gone) noexcept {
        const place& own = place_of(gone.perceiver, gone.entity);
        const std::uint32_t index = own.index;
        places_.erase(own, hash_of);
        unlink_from(first_of_perceiver_[gone.perceiver], index, link_finder{this, &pin::of_perceiver});
        unlink_from(first_of_entity_[gone.entity], index, link_finder{this, &pin::of_entity});
        pins_.remove(index);
    }

private:
    struct place {
        std::uint64_t key = 0;
        std::uint32_t index = none;

        [[nodiscard]] bool is_vacant() const noexcept { return index == none; }
    };

    struct link_finder {
        pin_table* table;
        list_link<> pin::* link;

        list_link<>& operator()(std::uint32_t index) const noexcept { return table->pins_[index].*link; }
    };

    static std::uint64_t hash_of(const place& each) noexcept { return scrambled(each.key); }
    static std::uint64_t key_of(perceiver_index perceiver, std::uint32_t entity) noexcept {
        return std::uint64_t{perceiver} << 32U | entity;
    }
    static std::uint32_t head(const buffer<std::uint32_t>& heads, std::uint32_t owner) noexcept {
        return owner < heads.size() ? heads[owner] : none;
    }

    [[nodiscard]] std::uint32_t index_of(perceiver_index perceiver, std::uint32_t entity) const noexcept {
        return has_any(perceiver) ? place_of(perceiver, entity).index : none;
    }

    [[nodiscard]] VICINITY_NOINLINE const place& place_of(perceiver_index perceiver,
                                                          std::uint32_t entity) const noexcept {
        const std::uint64_t key = key_of(perceiver, entity);
        return places_.find(scrambled(key), [&](const place& each) { return each.key == key; });
    }

    std::uint32_t add(perceiver_index perceiver, std::uint32_t entity) {
        first_of_perceiver_.extend(perceiver + std::size_t{1}, none);
        first_of_entity_.extend(entity + std::size_t{1}, none);
        places_.reserve(places_.size() + 1, hash_of);
        const std::uint32_t index = pins_.add({perceiver, entity, 0, {}, {}});
        const place own{key_of(perceiver, entity), index};
        places_.insert(hash_of(own), own);
        link_first(first_of_perceiver_[perceiver], index, link_finder{this, &pin::of_perceiver});
        link_first(first_of_entity_[entity], index, link_finder{this, &pin::of_entity});
        return index;
    }

    template <class Visit>
    void for_each_from(std::uint32_t first, list_link<> pin::* link, const Visit& visit) const {
        for_each_linked(
            first, [&](std::uint32_t index) { return pins_[index].*link; },
            [&](std::uint32_t index) {
                visit(pins_[index]);
                return true;
            });
    }

    record_pool<pin> pins_;
    hash_table<place> places_;
    buffer<std::uint32_t> first_of_perceiver_;
    buffer<std::uint32_t> first_of_entity_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
