#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/core/events.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What has happened to each item since the last update, and a list of the items to which anything has. The list has
/// room for all of them, so taking note cannot fail.
class dirty_set {
public:
    explicit dirty_set(memory* resource) noexcept : changes_(resource), listed_(resource) {}
    static void parts(auto list) { list(&dirty_set::changes_, &dirty_set::listed_); }

    /// Makes room for the indices below `count`.
    VICINITY_NOINLINE void provide_for(std::size_t count) {
        listed_.extend(count + 1, 0);
        changes_.extend(count, 0);
    }

    /// The item is always written after the end of the list, and the list grows over it only if the item was clean.
    /// That spares a branch which the processor could not predict.
    VICINITY_INLINE void note(std::uint32_t item, change_bits what) noexcept {
        VICINITY_ASSERT(what != 0);
        const change_bits before = changes_[item];
        listed_[count_] = item;
        count_ += static_cast<std::size_t>(before == 0);
        changes_[item] = before | what;
    }

    /// The half of `note` that several threads may do at once, for different items. It appends each index to one of two
    /// lists, which must have room. `list` is then to be called for those that were clean.
    template <class Handle, class List>
    void mark_each(slice<const Handle> handles, change_bits what, List& were_clean, List& were_dirty) noexcept {
        change_bits* const changes = changes_.data();
        std::uint32_t* clean = were_clean.end();
        std::uint32_t* dirty = were_dirty.end();
        for (const Handle handle : handles) {
            const std::uint32_t item = *clean = *dirty = handle.index();
            VICINITY_ASSERT(what != 0 && item < changes_.size());
            const change_bits before = changes[item];
            clean += before == 0 ? 1 : 0;
            dirty += before == 0 ? 0 : 1;
            changes[item] = before | what;
        }
        were_clean.resize(static_cast<std::size_t>(clean - were_clean.data()));
        were_dirty.resize(static_cast<std::size_t>(dirty - were_dirty.data()));
    }

    void list(slice<const std::uint32_t> items) noexcept {
        VICINITY_ASSERT(count_ + items.size() <= changes_.size());
        copy_elements(items.data(), items.size(), listed_.data() + std::exchange(count_, count_ + items.size()));
    }

    /// Zero for a clean item.
    [[nodiscard]] VICINITY_INLINE change_bits operator[](std::uint32_t item) const noexcept { return changes_[item]; }

    /// The dirty items, in the order in which they became so. The caller may reorder them.
    [[nodiscard]] slice<std::uint32_t> items() noexcept { return {listed_.data(), count_}; }
    [[nodiscard]] slice<const std::uint32_t> items() const noexcept { return {listed_.data(), count_}; }
    [[nodiscard]] std::size_t size() const noexcept { return count_; }
    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

    void clear() noexcept {
        if (count_ > changes_.size() / 16) {
            std::memset(changes_.data(), 0, changes_.size());
        } else {
            for (const std::uint32_t item : items()) changes_[item] = 0;
        }
        count_ = 0;
    }

private:
    buffer<change_bits> changes_;
    buffer<std::uint32_t> listed_;
    std::size_t count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
