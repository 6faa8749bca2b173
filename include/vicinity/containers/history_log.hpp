// A ring of a structure's latest changes. Whoever follows the structure keeps a mark, and reads what came after it, so
// the structure need know nothing of its followers.
//
// A count of changes is not enough for a mark. After a rollback the same counts come again, for other changes. So each
// *timeline* has a name of its own. A copy gets a new name, and remembers where it forked: marks up to there are still
// its own past, and later ones are not.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/core/stamp.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A moment in a structure's history. No log reaches back to the default.
struct history_mark {
    std::uint64_t timeline = 0;
    std::uint64_t changes = 0;
};

class timeline {
public:
    timeline() noexcept = default;
    timeline(const timeline& other) noexcept : changes(other.changes), fork_(other.last_fork()) {}
    ~timeline() = default;

    timeline& operator=(const timeline& other) noexcept {
        if (this == &other) return *this;
        fork_ = other.last_fork();
        changes = other.changes;
        name_ = unique_stamp();
        return *this;
    }

    [[nodiscard]] history_mark now() const noexcept { return {name_, changes}; }

    [[nodiscard]] bool has_passed(const history_mark& then) const noexcept {
        if (then.timeline == 0) return false;  // That is also what `fork_` holds until there is a fork.
        return then.timeline == name_ || (then.timeline == fork_.timeline && then.changes <= fork_.changes);
    }

    std::uint64_t changes = 0;

private:
    /// A snapshot is never changed, so what is restored from it forks from the structure that it was taken of.
    [[nodiscard]] history_mark last_fork() const noexcept {
        return fork_.timeline != 0 && fork_.changes == changes ? fork_ : now();
    }

    std::uint64_t name_ = unique_stamp();
    history_mark fork_;
};

template <class Change>
class history_log {
public:
    explicit history_log(memory* resource) noexcept : ring_(resource) {}
    static void parts(auto list) { list(&history_log::ring_); }

    [[nodiscard]] VICINITY_INLINE std::size_t capacity() const noexcept { return ring_.size(); }
    [[nodiscard]] history_mark now() const noexcept { return timeline_.now(); }

    /// Makes room for the latest `count` changes, and keeps those that it has. Only this allocates.
    VICINITY_NOINLINE void provide_for(std::size_t count) {
        const std::size_t old_size = capacity();
        if (count <= old_size) return;
        first_known_ = oldest();
        ring_.extend(std::bit_ceil(count), {});
        // A change's place is its number modulo the size, so each old one goes to every place that it may now have.
        for (std::size_t i = old_size; old_size != 0 && i < capacity(); ++i) ring_[i] = ring_[i - old_size];
    }

    VICINITY_INLINE void append(const Change& change) noexcept { ring_[place_of(timeline_.changes++)] = change; }

    /// Stands for any number of changes. Followers are told that the log does not reach back past it.
    void append_unlisted() noexcept { first_known_ = ++timeline_.changes; }

    [[nodiscard]] bool is_unchanged_since(const history_mark& then) const noexcept {
        return timeline_.has_passed(then) && then.changes == timeline_.changes;
    }

    /// Calls `visit(change)` for each since the mark. Returns false, with no call, if the mark is too old or is of
    /// another timeline: then anything may have changed.
    template <class Visit>
    bool for_each_since(const history_mark& then, const Visit& visit) const {
        if (!timeline_.has_passed(then) || then.changes < oldest()) return false;
        for (std::uint64_t number = then.changes; number != timeline_.changes; ++number) visit(ring_[place_of(number)]);
        return true;
    }

private:
    [[nodiscard]] VICINITY_INLINE std::size_t place_of(std::uint64_t number) const noexcept {
        VICINITY_ASSERT(capacity() != 0);
        return static_cast<std::size_t>(number) & (capacity() - 1);
    }

    /// The number of the first change that has not been overwritten.
    [[nodiscard]] std::uint64_t oldest() const noexcept {
        return timeline_.changes - lesser<std::uint64_t>(timeline_.changes - first_known_, capacity());
    }

    buffer<Change> ring_;
    timeline timeline_;
    std::uint64_t first_known_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
