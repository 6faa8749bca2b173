// A row set is any bodies at all, sorted into row tables. Most crowds need one table. Bodies get others if they are on
// other layers, are much larger, or lie in a cluster of their own.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/join/box_hierarchy.hpp>
#include <vicinity/join/row_table.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// `row_sorter` fills it.
template <scalar S, std::size_t N>
class row_set {
public:
    using table_type = row_table<S, N>;

    explicit row_set(memory* resource) noexcept
        : bodies(resource), starts(resource), tables(resource), index_(resource) {}

    static void parts(auto list) { list(&row_set::bodies, &row_set::starts, &row_set::tables, &row_set::index_); }

    /// The number of slots, some of which may be vacant.
    [[nodiscard]] VICINITY_INLINE std::uint32_t size() const noexcept { return bodies.size(); }

    /// Whether any table has more than points. The columns may outlast those, and this does not.
    [[nodiscard]] VICINITY_INLINE bool has_sizes() const noexcept { return first_with_sizes_ < tables.size(); }

    /// The first slot of each of a table's cells, and then the end of the last.
    [[nodiscard]] VICINITY_INLINE const std::uint32_t* starts_of(const table_type& table) const noexcept {
        return starts.data() + table.slots.begin;
    }

    /// The bodies, without the columns that this table's have no use for.
    [[nodiscard]] body_view<S, N> view_for(const table_type& table) const noexcept {
        body_view<S, N> view = bodies.view();
        if (table.longest == vec<S, N>{}) view.upper = view.lower;
        if (table.largest_radius == 0) view.radii = nullptr;
        return view;
    }

    /// Around all tables. There must be one.
    [[nodiscard]] aabb<S, N> bounds() const noexcept { return index_.bounds(); }

    /// From the first cell of a window to its last, with all that sort between them.
    [[nodiscard]] slot_range slots_spanned_by(const table_type& table, const aabb<S, N>& window) const noexcept {
        return {starts_of(table)[table.grid.number_of(table.grid.cell_of(window.lower))],
                starts_of(table)[table.grid.number_of(table.grid.cell_of(window.upper)) + 1]};
    }

    [[nodiscard]] std::uint32_t table_of(std::uint32_t slot) const noexcept {
        const auto is_before = [slot](const table_type& each) { return each.slots.end <= slot; };
        return static_cast<std::uint32_t>(std::partition_point(tables.begin(), tables.end(), is_before) -
                                          tables.begin());
    }

    /// Calls `visit(table)`, in order and until it returns false, for each table that may have a chosen body within
    /// `distance` of a box.
    template <class Visit>
    VICINITY_INLINE bool for_each_table(const aabb<S, N>& box, S distance, layer_choice choice,
                                        const Visit& visit) const {
        return index_.for_each_touching(inflated(box, padded(distance)),
                                        [&](std::size_t number) VICINITY_INLINE_LAMBDA {
                                            return !choice.takes(tables[number].layers) || visit(tables[number]);
                                        });
    }

    /// After this, growing to so many slots and tables cannot fail.
    VICINITY_NOINLINE void reserve(std::size_t slot_count, std::size_t table_count, body_form form) {
        bodies.reserve(slot_count, form);
        reserve_tightly(starts, slot_count + 1);
        tables.reserve(table_count);
        index_.reserve(table_count);
    }

    /// Must follow any change to the tables from `first` on.
    VICINITY_NOINLINE void index_tables(std::size_t first) {
        const auto has_points = [](const table_type& each) {
            return each.largest_radius == 0 && each.longest == vec<S, N>{};
        };
        if (first_with_sizes_ >= first)
            first_with_sizes_ = static_cast<std::size_t>(
                std::find_if_not(tables.begin() + first, tables.end(), has_points) - tables.begin());
        index_.update(first, tables.size(), [&](std::size_t number) { return tables[number].bounds(); });
    }

    /// Keeps the memory.
    void clear() noexcept {
        bodies.clear();
        starts.clear();
        tables.clear();
        index_.clear();
    }

    body_columns<S, N> bodies;

    /// One for each slot, and one more. A table has those that go by the numbers of its slots, so that its end is the
    /// next table's start. It may have no cell for some before that.
    column<std::uint32_t> starts;

    column<table_type> tables;  ///< In the order of their slots, which they share out.

private:
    box_hierarchy<S, N> index_;         // Of the tables.
    std::size_t first_with_sizes_ = 0;  // Of the tables, or else their number.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
