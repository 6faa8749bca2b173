// Sorts bodies into a row set: `table_builder` gives each its slot, and this puts it there, a column at a time.
#pragma once

#include <vicinity/join/table_builder.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class row_sorter {
public:
    /// After this, a sort of so many bodies behind the first `kept` slots cannot run out of memory.
    static void reserve(row_set<S, N>& set, std::uint32_t kept, std::uint32_t count, body_form form) {
        set.reserve(std::size_t{kept} + count, set.table_of(kept) + table_builder<S, N>::most_tables(count, form),
                    form);
    }

    /// The same for `sort_in_place`.
    static void reserve_in_place(row_set<S, N>& set, std::uint32_t count, body_form form) {
        reserve(set, 0, count, form);
        if (has_wide_spare(form)) set.bodies.reserve_ids((count + std::size_t{1}) * sizeof(S) / sizeof(std::uint32_t));
    }

    /// Replaces all but the first `kept` slots, which end a table, with some valid bodies. `slots` gets each one's.
    VICINITY_NOINLINE static void sort(row_set<S, N>& set, std::uint32_t kept, const body_view<S, N>& bodies,
                                       std::uint32_t count, S usual_reach, column<std::uint32_t>& slots) {
        reserve_tightly(slots, count);
        reserve(set, kept, count, bodies.form());
        slots.resize(count);
        if (kept == 0) set.clear();
        set.tables.truncate(set.table_of(kept));
        set.bodies.resize(std::size_t{kept} + count, bodies.form());
        const body_arrays<S, N> sorted = set.bodies.arrays();
        write_numbers(sorted.ids + kept, 0, count);
        table_builder<S, N>(set, bodies, slots.data(), usual_reach).make_tables({kept, kept + count});
        const auto scatter = [count, places = slots.data()](auto* to, const auto* from) {
            for (std::uint32_t i = 0; i < count; ++i) to[places[i]] = from[i];
        };
        for_each_column(sorted, bodies, scatter);
        scatter(sorted.ids, bodies.ids);
        std::fill_n(sorted.ids + kept + count, lane_count, none);
    }

    /// The same with no second copy, for a set that has reserved its room, and has bodies but no tables. Its first
    /// `count` ids are the rising numbers of the bodies to keep. Those become their ids. The others' `slots` are
    /// `none`.
    VICINITY_NOINLINE static void sort_in_place(row_set<S, N>& set, std::uint32_t count, S usual_reach,
                                                std::uint32_t* slots) {
        const body_arrays<S, N> all = set.bodies.arrays();
        const std::uint32_t total = set.size();
        table_builder<S, N>(set, all.as_const(), slots, usual_reach).make_tables({0, count});

        // The ids are not needed until the end, so each column is sorted by way of theirs. Where that is too small for
        // doubles, they go in two halves. What is left out goes to the slot after the last.
        const auto sort_words = [=]<class Word, class T>(Word /*size*/, T* values) {
            auto* const spare = reinterpret_cast<std::byte*>(all.ids);
            for (std::size_t offset = 0; offset < sizeof(T); offset += sizeof(Word)) {
                std::byte* const words = reinterpret_cast<std::byte*>(values) + offset;
                for (std::size_t i = 0; i < total; ++i)
                    std::memcpy(spare + lesser(slots[i], count) * sizeof(Word), words + i * sizeof(T), sizeof(Word));
                if constexpr (sizeof(T) == sizeof(Word)) {
                    std::memcpy(words, spare, count * sizeof(Word));
                } else {
                    for (std::size_t i = 0; i < count; ++i)
                        std::memcpy(words + i * sizeof(T), spare + i * sizeof(Word), sizeof(Word));
                }
            }
        };
        for_each_column(all, all, [&]<class T>(T* values, const T* /*same*/) {
            if constexpr (sizeof(T) > sizeof *all.ids) {
                if (!has_wide_spare(all.form())) return sort_words(std::uint32_t{}, values);
            }
            sort_words(T{}, values);
        });
        for (std::uint32_t i = 0; i < total; ++i) all.ids[lesser(slots[i], count)] = i;
        set.bodies.resize(count, set.bodies.form());
    }

private:
    /// Plain points are the ones that come by the million, so they go without.
    static bool has_wide_spare(body_form form) noexcept { return form != body_form{}; }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
