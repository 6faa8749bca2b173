// Which trees each space has.
#pragma once

#include <vicinity/tree/storage/forest.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A space has up to one tree for each kind of body and each size class. That pair is the tree's *division*.
struct space_trees {
    static constexpr std::uint32_t division_count = 3 * size_class_count;

    [[nodiscard]] VICINITY_INLINE static std::uint32_t division_of(body_kind kind, std::uint32_t size_class) noexcept {
        return static_cast<std::uint32_t>(kind) * size_class_count + size_class;
    }
    [[nodiscard]] VICINITY_INLINE static body_kind kind_of(std::uint32_t division) noexcept {
        return static_cast<body_kind>(division / size_class_count);
    }

    [[nodiscard]] VICINITY_INLINE bool has(std::uint32_t division) const noexcept {
        return (present >> division & 1U) != 0;
    }
    [[nodiscard]] VICINITY_INLINE bool is_vacant() const noexcept { return present == 0; }

    space_id id = 0;
    std::uint32_t present = 0;  // One bit for each division that has a tree.
    tree_index trees[division_count]{};
};

/// Space 0 is kept apart, so a game that has no other pays for no hashing.
class space_table {
public:
    explicit space_table(memory* resource) noexcept : others_(resource) {}
    static void parts(auto list) { list(&space_table::others_); }

    /// A space that does not exist has no trees.
    [[nodiscard]] VICINITY_INLINE const space_trees& operator[](space_id space) const noexcept {
        return space == 0 ? zero_ : other(space);
    }

    [[nodiscard]] std::size_t other_count() const noexcept { return others_.size(); }

    /// After this, `add` cannot fail.
    void provide_for(space_id space) {
        if (space != 0) others_.reserve(others_.size() + 1, hash_of);
    }

    void add(space_id space, std::uint32_t division, tree_index tree) noexcept {
        space_trees own = (*this)[space];
        const bool is_new = space != 0 && own.is_vacant();
        own.id = space;
        own.present |= 1U << division;
        own.trees[division] = tree;
        is_new ? others_.insert(hash_of(own), own) : find(space) = own;
    }

    /// The space goes with its last tree.
    void remove(space_id space, std::uint32_t division) noexcept {
        space_trees& own = find(space);
        if (space != 0 && own.present == 1U << division) return others_.erase(own, hash_of);
        own.present &= ~(1U << division);
    }

    void clear() noexcept {
        zero_ = {};
        others_.clear();
    }

private:
    static constexpr auto hash_of = [](const space_trees& each) { return scrambled(each.id); };
    static constexpr space_trees no_trees{};

    [[nodiscard]] VICINITY_NOINLINE const space_trees& other(space_id space) const noexcept {
        if (others_.empty()) return no_trees;
        return others_.find(scrambled(space), [&](const space_trees& each) { return each.id == space; });
    }

    space_trees& find(space_id space) noexcept {
        return space == 0 ? zero_
                          : others_.find(scrambled(space), [&](const space_trees& each) { return each.id == space; });
    }

    space_trees zero_;
    hash_table<space_trees> others_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
