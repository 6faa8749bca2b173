// Records that are named by index or by handle, and whose slots are reused.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/core/handle.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// Whatever is free holds the link to the next free thing in its own first bytes, so freeing never allocates.
inline std::uint32_t read_free_link(const void* storage) noexcept {
    std::uint32_t link = 0;
    std::memcpy(&link, storage, sizeof link);
    return link;
}

inline void write_free_link(void* storage, std::uint32_t link) noexcept {
    std::memcpy(storage, &link, sizeof link);
}

/// Records for inner use, with no generations.
template <class Record, class Index = std::uint32_t>
class record_pool {
public:
    explicit record_pool(memory* resource) noexcept : records_(resource) {}
    static void parts(auto list) { list(&record_pool::records_); }

    [[nodiscard]] VICINITY_INLINE Record& operator[](Index index) noexcept { return records_[index]; }
    [[nodiscard]] VICINITY_INLINE const Record& operator[](Index index) const noexcept { return records_[index]; }

    [[nodiscard]] std::size_t size() const noexcept { return used_; }

    /// One more than the highest index that has been in use.
    [[nodiscard]] std::uint32_t extent() const noexcept { return narrow(records_.size()); }

    /// After this, `count` calls of `add` cannot fail.
    void reserve_more(std::size_t count) {
        insist(used_ + count < none, "A structure has run out of 32-bit indices.");
        records_.reserve(used_ + count);
    }

    /// The same for a large pool that seldom grows: by an eighth, where `reserve_more` would double it.
    void reserve_a_little_more(std::size_t count) {
        if (used_ + count > records_.capacity()) records_.reserve_exactly(used_ + greater(count, used_ / 8));
        reserve_more(count);
    }

    /// The index that the next `add` takes. That `add` cannot fail.
    Index prepare() {
        reserve_more(1);
        return Index{free_ != none ? free_ : narrow(records_.size())};
    }

    Index add(const Record& record) {
        std::uint32_t index = free_;
        if (index == none) {
            index = narrow(records_.size());
            records_.emplace_back(record);
        } else {
            free_ = read_free_link(&records_[index]);
            records_[index] = record;
        }
        ++used_;
        return Index{index};
    }

    void remove(Index index) noexcept {
        VICINITY_ASSERT(used_ != 0);
        write_free_link(&records_[index], std::exchange(free_, index));
        --used_;
    }

    /// Calls `visit(index)` for the free records, in the order in which `add` will take them.
    template <class Visit>
    void for_each_free(const Visit& visit) const {
        for (std::uint32_t index = free_; index != none; index = read_free_link(&records_[index])) visit(index);
    }

    void clear() noexcept {
        records_.clear();
        free_ = none;
        used_ = 0;
    }

private:
    buffer<Record> records_;
    std::uint32_t free_ = none;
    std::size_t used_ = 0;
};

/// Records behind handles. A slot's generation is odd while it is alive. A slot that has been through them all is
/// never used again, so no handle ever comes back to life. The limits are parameters so that tests can reach them.
template <class Handle, class Record, std::size_t SlotLimit = count_limit, std::uint32_t LastGeneration = none - 2>
class slot_table {
    struct slot {
        std::uint32_t generation;
        Record record;
    };

public:
    /// The table as it is now, for a hot loop. A compiler keeps this in registers, where it would read the table's own
    /// members again after each store.
    class reader {
    public:
        VICINITY_INLINE explicit reader(const slot_table& table) noexcept
            : slots_(table.slots_.data(), table.slots_.size()) {}

        [[nodiscard]] VICINITY_INLINE const Record& operator[](std::uint32_t index) const noexcept {
            return slots_[index].record;
        }
        [[nodiscard]] VICINITY_INLINE bool is_alive(std::uint32_t index) const noexcept {
            return index < slots_.size() && (slots_[index].generation & 1U) != 0;
        }
        [[nodiscard]] VICINITY_INLINE bool contains(Handle handle) const noexcept {
            return is_alive(handle.index()) && slots_[handle.index()].generation == handle.generation();
        }

    private:
        slice<const slot> slots_;
    };

    explicit slot_table(memory* resource) noexcept : slots_(resource) {}
    static void parts(auto list) { list(&slot_table::slots_); }

    [[nodiscard]] VICINITY_INLINE Record& operator[](std::uint32_t index) noexcept { return slots_[index].record; }
    [[nodiscard]] VICINITY_INLINE const Record& operator[](std::uint32_t index) const noexcept {
        return slots_[index].record;
    }

    [[nodiscard]] VICINITY_INLINE bool contains(Handle handle) const noexcept {
        return handle.index() < slots_.size() && slots_[handle.index()].generation == handle.generation() &&
               (handle.generation() & 1U) != 0;
    }
    VICINITY_INLINE void prefetch(std::uint32_t index) const noexcept { prefetch_bytes(&slots_[index], sizeof(slot)); }
    [[nodiscard]] bool is_alive(std::uint32_t index) const noexcept { return (slots_[index].generation & 1U) != 0; }

    /// The handle of the slot's owner, or of its last owner.
    [[nodiscard]] VICINITY_INLINE Handle handle_of(std::uint32_t index) const noexcept {
        return {index, (slots_[index].generation - 1) | 1U};
    }

    /// The index behind a handle that an accessor was given. Accessors have no result to refuse in.
    [[nodiscard]] VICINITY_INLINE std::uint32_t index_of(Handle handle) const {
        insist(contains(handle), "An accessor was given a null or stale handle. Ask contains() first.");
        return handle.index();
    }

    [[nodiscard]] std::size_t size() const noexcept { return alive_; }
    [[nodiscard]] std::uint32_t slot_count() const noexcept { return narrow(slots_.size()); }
    [[nodiscard]] bool has_free_slot() const noexcept { return free_ != none; }
    [[nodiscard]] bool is_full() const noexcept { return free_ == none && slots_.size() >= SlotLimit; }

    /// The index that the next `add` takes. That `add` cannot fail.
    std::uint32_t prepare() {
        if (free_ != none) return free_;
        slots_.reserve_more(1);
        return slot_count();
    }
    void reserve(std::size_t count) { slots_.reserve(count); }
    void reserve_exactly(std::size_t count) { slots_.reserve_exactly(count); }
    [[nodiscard]] std::size_t room() const noexcept { return slots_.capacity(); }

    VICINITY_INLINE Handle add(const Record& record) {
        prepare();
        const Handle added = add_unwritten();
        slots_[added.index()].record = record;
        return added;
    }

    /// Follows `prepare`, and leaves the record to the caller.
    VICINITY_INLINE Handle add_unwritten() noexcept {
        VICINITY_ASSERT(!is_full());
        ++alive_;
        if (const std::uint32_t index = free_; index != none) {
            free_ = read_free_link(&slots_[index].record);
            return {index, ++slots_[index].generation};
        }
        const std::uint32_t index = slot_count();
        slots_.lengthen();
        return {index, slots_[index].generation = 1};
    }

    /// Makes the handle stale, but keeps the record until `recycle`: a leave event is still to be made from it.
    void retire(std::uint32_t index) noexcept {
        VICINITY_ASSERT(is_alive(index));
        ++slots_[index].generation;
        --alive_;
    }

    void recycle(std::uint32_t index) noexcept {
        VICINITY_ASSERT(!is_alive(index));
        if (slots_[index].generation > LastGeneration) return;
        write_free_link(&slots_[index].record, std::exchange(free_, index));
    }

    void remove(std::uint32_t index) noexcept {
        retire(index);
        recycle(index);
    }

    /// Calls `visit(index)` for the free slots, in the order in which `add` will take them.
    template <class Visit>
    void for_each_free(const Visit& visit) const {
        for (std::uint32_t index = free_; index != none; index = read_free_link(&slots_[index].record)) visit(index);
    }

    /// Appends a slot that is as `retire` leaves it, with this even generation. A table is loaded that way.
    void add_retired(std::uint32_t generation) { slots_.push_back({generation, Record{}}); }

    /// Brings such a slot to life, with the record that it has.
    VICINITY_INLINE void revive(std::uint32_t index) noexcept {
        VICINITY_ASSERT(!is_alive(index));
        ++slots_[index].generation;
        ++alive_;
    }

    /// Removes everything. The generations stay, so old handles stay stale.
    void clear() noexcept {
        free_ = none;
        for (std::uint32_t index = slot_count(); index-- > 0;) {
            if (is_alive(index)) retire(index);
            recycle(index);
        }
    }

private:
    buffer<slot> slots_;
    std::uint32_t free_ = none;
    std::size_t alive_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
