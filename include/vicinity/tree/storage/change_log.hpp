// The entities that have changed lately. Those who follow a tree read it, and the tree knows nothing of them.
#pragma once

#include <vicinity/containers/history_log.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A moment in the history of a tree. No log reaches back to the default.
struct log_position {
    history_mark changes;
    history_mark edits;
};

/// It has room for about a quarter of the entities. When more than that change, it is as cheap to look at all.
///
/// An *edit* is any change but a move. Edits are rare, and have a small log of their own as well, so that they are
/// still known after a frame in which everything moved.
class change_log {
public:
    explicit change_log(memory* resource) noexcept : changes_(resource), edits_(resource) {}
    static void parts(auto list) { list(&change_log::changes_, &change_log::edits_); }

    [[nodiscard]] VICINITY_INLINE bool is_ready_for(std::size_t entity_count) const noexcept {
        return entity_count <= 4 * capacity();
    }
    VICINITY_INLINE void provide_for(std::size_t entity_count) {
        if (is_ready_for(entity_count)) return;
        const std::size_t count = std::bit_ceil(greater<std::size_t>(entity_count / 4 + 1, 64));
        edits_.provide_for(count / 4);
        changes_.provide_for(count);
    }

    VICINITY_INLINE void note(std::uint32_t entity) noexcept { changes_.append(entity); }

    VICINITY_INLINE void note_edit(std::uint32_t entity) noexcept {
        edits_.append(entity);
        note(entity);
    }

    /// These stand for notes of any number of entities.
    void note_all_moved() noexcept { changes_.append_unlisted(); }
    void note_all_edited() noexcept {
        edits_.append_unlisted();
        note_all_moved();
    }

    [[nodiscard]] VICINITY_INLINE std::size_t capacity() const noexcept { return changes_.capacity(); }
    [[nodiscard]] log_position now() const noexcept { return {changes_.now(), edits_.now()}; }

    /// Calls `visit(entity)` for each entity that has been inserted, removed, moved or given other layers since then,
    /// some perhaps several times. Returns false, with no call, if it cannot tell: then any of them may have.
    template <class Visit>
    bool for_each_since(const log_position& then, const Visit& visit) const {
        return changes_.for_each_since(then.changes, visit);
    }

    /// The same for those that have been inserted, removed, transferred or given other layers.
    template <class Visit>
    bool for_each_edited_since(const log_position& then, const Visit& visit) const {
        return edits_.for_each_since(then.edits, visit);
    }

private:
    history_log<std::uint32_t> changes_;
    history_log<std::uint32_t> edits_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
