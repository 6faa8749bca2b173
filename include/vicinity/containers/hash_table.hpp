#pragma once

#include <vicinity/containers/buffer.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A flat hash table with linear probing. It knows nothing of keys: each call takes a well-mixed hash, of which it uses
/// the top bits, and a test for the entry wanted. So an entry may hold its key, or only the index of a record that
/// does.
///
/// `Entry{}` is vacant, and `is_vacant()` tells.
template <class Entry, class Storage = buffer<Entry>>
class hash_table {
public:
    explicit hash_table(memory* resource) noexcept : entries_(resource) {}
    static void parts(auto list) { list(&hash_table::entries_); }
    [[nodiscard]] std::size_t bytes() const noexcept { return entries_.bytes(); }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size_ == 0; }

    /// The entry that matches, or else a vacant one. The table must have been given room before.
    template <class Matches>
    [[nodiscard]] VICINITY_INLINE const Entry& find(std::uint64_t hash, const Matches& matches) const noexcept {
        return entries_[place_of(hash, matches)];
    }
    template <class Matches>
    [[nodiscard]] VICINITY_INLINE Entry& find(std::uint64_t hash, const Matches& matches) noexcept {
        return entries_[place_of(hash, matches)];
    }

    /// For a key that the table lacks, and has room for.
    VICINITY_INLINE Entry& insert(std::uint64_t hash, const Entry& entry) noexcept {
        VICINITY_ASSERT(has_room_for(size_ + 1) && !entry.is_vacant());
        ++size_;
        return find(hash, [](const Entry& /*other*/) { return false; }) = entry;
    }

    /// A search stops at the first vacant place, so the entries that had to go past this one move back over the gap.
    template <class HashOf>
    void erase(const Entry& entry, const HashOf& hash_of) noexcept {
        VICINITY_ASSERT(!entry.is_vacant());
        const std::size_t last = entries_.size() - 1;
        auto gap = static_cast<std::size_t>(&entry - entries_.data());
        for (std::size_t place = (gap + 1) & last; !entries_[place].is_vacant(); place = (place + 1) & last) {
            const std::size_t steps_from_home = (place - home_of(hash_of(entries_[place]))) & last;
            if (steps_from_home >= ((place - gap) & last)) entries_[std::exchange(gap, place)] = entries_[place];
        }
        entries_[gap] = {};
        --size_;
    }

    /// Makes room for `count` entries in all, and keeps those that it has.
    template <class HashOf>
    VICINITY_INLINE void reserve(std::size_t count, const HashOf& hash_of) {
        if (!has_room_for(count)) rehash(count, hash_of);
    }

    /// Empties the table and sizes it for `count` entries. It allocates only if it has never been that large.
    void restart(std::size_t count) {
        entries_.assign(places_for(count), {});
        shift_ = static_cast<std::uint32_t>(64 - std::countr_zero(entries_.size()));
        size_ = 0;
    }

    /// After this, `restart(count)` cannot fail.
    void prepare_to_restart(std::size_t count) { entries_.reserve(places_for(count)); }

    /// Keeps the room.
    void clear() noexcept {
        for (Entry& entry : entries_) entry = {};
        size_ = 0;
    }

    /// The order depends on the table's size and history, so no result may depend on it.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const Entry& entry : entries_) {
            if (!entry.is_vacant()) visit(entry);
        }
    }

private:
    /// At most half of the places are taken, which keeps searches short.
    static std::size_t places_for(std::size_t count) noexcept { return std::bit_ceil(2 * count + 2); }
    [[nodiscard]] bool has_room_for(std::size_t count) const noexcept { return 2 * count < entries_.size(); }

    [[nodiscard]] VICINITY_INLINE std::size_t home_of(std::uint64_t hash) const noexcept {
        return static_cast<std::size_t>(hash >> shift_);
    }

    template <class Matches>
    [[nodiscard]] VICINITY_INLINE std::size_t place_of(std::uint64_t hash, const Matches& matches) const noexcept {
        VICINITY_ASSERT(!entries_.empty());
        const Entry* const all = entries_.data();
        std::size_t place = home_of(hash);
        while (!all[place].is_vacant() && !matches(all[place])) place = (place + 1) & (entries_.size() - 1);
        return place;
    }

    template <class HashOf>
    VICINITY_NOINLINE void rehash(std::size_t count, const HashOf& hash_of) {
        hash_table other(entries_.resource());
        other.restart(count);
        other.entries_.swap(entries_);
        shift_ = other.shift_;
        size_ = 0;
        other.for_each([&](const Entry& entry) { insert(hash_of(entry), entry); });
    }

    Storage entries_;
    std::size_t size_ = 0;
    std::uint32_t shift_ = 63;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
