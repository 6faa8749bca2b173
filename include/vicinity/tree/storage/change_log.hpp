// The entities that have changed lately. Those who follow a tree read it, and the tree knows nothing of them.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/core/stamp.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A moment in the history of a tree. The default is a moment of no history, which no log reaches back to.
struct log_position {
    std::uint64_t history = 0;
    std::uint64_t changes = 0;
    std::uint64_t edits = 0;
};

/// Names one line of history. A copy may go another way from here, so it gets a new name, and remembers where it
/// forked.
class history_name {
public:
    history_name() noexcept = default;
    history_name(const history_name& other) noexcept : changes(other.changes), fork_(other.last_fork()) {}
    ~history_name() = default;

    history_name& operator=(const history_name& other) noexcept {
        if (this == &other) return *this;
        fork_ = other.last_fork();
        changes = other.changes;
        name_ = unique_stamp();
        return *this;
    }

    [[nodiscard]] log_position now() const noexcept { return {name_, changes}; }

    [[nodiscard]] bool has_passed(const log_position& then) const noexcept {
        if (then.history == 0) return false;  // That is also what `fork_` holds until there is a fork.
        return then.history == name_ || (then.history == fork_.history && then.changes <= fork_.changes);
    }

    std::uint64_t changes = 0;

private:
    /// A snapshot is never changed, so what is restored from it forks from the tree that it was taken of.
    [[nodiscard]] log_position last_fork() const noexcept {
        return fork_.history != 0 && fork_.changes == changes ? fork_ : now();
    }

    std::uint64_t name_ = unique_stamp();
    log_position fork_;
};

/// A ring with room for about a quarter of the entities. When more than that change, it is as cheap to look at all.
///
/// An *edit* is any change but a move. Edits are rare, and have a small ring of their own as well, so that they are
/// still known after a frame in which everything moved.
class change_log {
public:
    explicit change_log(memory* resource) noexcept : ring_(resource), edit_ring_(resource) {}
    static void parts(auto list) { list(&change_log::ring_, &change_log::edit_ring_); }

    [[nodiscard]] VICINITY_INLINE bool is_ready_for(std::size_t entity_count) const noexcept {
        return entity_count <= 4 * ring_.size();
    }
    VICINITY_INLINE void provide_for(std::size_t entity_count) {
        if (!is_ready_for(entity_count)) grow(entity_count);
    }

    VICINITY_INLINE void note(std::uint32_t entity) noexcept { ring_[place_of(history_.changes++)] = entity; }

    VICINITY_INLINE void note_edit(std::uint32_t entity) noexcept {
        edit_ring_[place_of_edit(edits_++)] = entity;
        note(entity);
    }

    /// These stand for notes of any number of entities.
    void note_all_moved() noexcept { first_known_ = ++history_.changes; }
    void note_all_edited() noexcept { first_known_edit_ = first_known_ = ++history_.changes; }

    [[nodiscard]] std::size_t capacity() const noexcept { return ring_.size(); }
    [[nodiscard]] log_position now() const noexcept { return {history_.now().history, history_.changes, edits_}; }

    /// Calls `visit(entity)` for each entity that has been inserted, removed, moved or given other layers since then,
    /// some perhaps several times. Returns false, with no call, if it cannot tell: then any of them may have.
    template <class Visit>
    bool for_each_since(const log_position& then, const Visit& visit) const {
        if (!history_.has_passed(then) || then.changes < first_known_ || history_.changes - then.changes > ring_.size())
            return false;
        for (std::uint64_t change = then.changes; change != history_.changes; ++change) visit(ring_[place_of(change)]);
        return true;
    }

    /// The same for those that have been inserted, removed, transferred or given other layers.
    template <class Visit>
    bool for_each_edited_since(const log_position& then, const Visit& visit) const {
        if (!history_.has_passed(then) || then.changes < first_known_edit_ || edits_ - then.edits > edit_ring_.size())
            return false;
        for (std::uint64_t edit = then.edits; edit != edits_; ++edit) visit(edit_ring_[place_of_edit(edit)]);
        return true;
    }

private:
    [[nodiscard]] VICINITY_INLINE std::size_t place_of_edit(std::uint64_t edit) const noexcept {
        return static_cast<std::size_t>(edit) & (edit_ring_.size() - 1);
    }
    [[nodiscard]] VICINITY_INLINE std::size_t place_of(std::uint64_t change) const noexcept {
        return static_cast<std::size_t>(change) & (ring_.size() - 1);
    }

    VICINITY_NOINLINE void grow(std::size_t entity_count) {
        const std::size_t size = std::bit_ceil(greater<std::size_t>(entity_count / 4 + 1, 64));
        edit_ring_.reserve(size / 4);
        ring_.assign(size, 0);
        edit_ring_.assign(size / 4, 0);
        first_known_edit_ = first_known_ = history_.changes;
    }

    buffer<std::uint32_t> ring_;
    buffer<std::uint32_t> edit_ring_;
    history_name history_;
    std::uint64_t edits_ = 0;
    std::uint64_t first_known_ = 0;  // Both are counts of changes.
    std::uint64_t first_known_edit_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
