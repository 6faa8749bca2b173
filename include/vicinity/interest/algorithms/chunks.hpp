// A perceiver's chunks. They are few, so each survey lists them all, sorted by id, and compares with the last list.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/interest/algorithms/visibility.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Cells that are equally far go by their coordinates.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool is_nearer_cell(const aabb<S, N>& from, const aabb<S, N>& a, const aabb<S, N>& b) {
    const auto key_of = [&](const aabb<S, N>& cell) {
        return std::pair(distance_squared(from, cell), std::bit_cast<std::array<S, 2 * N>>(cell));
    };
    return key_of(a) < key_of(b);
}

/// Appends the chunks within `radius`, by id. Trees of different bodies may have the same cell, which is one chunk.
/// Each may have rounded it otherwise, and the nearest counts.
template <scalar S, std::size_t N, class List>
void list_chunks(const viewpoint<S, N>& from, S radius, List& out) {
    const std::size_t first = out.size();
    from.for_each_leaf_within(radius, [&](const leaf_summary<S, N>& leaf) {
        out.push_back({leaf.id, from.space, leaf.cell, leaf.depth});
        return true;
    });
    quicksort(out.begin() + first, out.end(), [&](const loaded_chunk<S, N>& a, const loaded_chunk<S, N>& b) {
        return a.id != b.id ? a.id < b.id : is_nearer_cell(from.core, a.cell, b.cell);
    });
    out.resize(static_cast<std::size_t>(std::unique(out.begin() + first, out.end()) - out.begin()));
}

/// Reports each of `these` that is not among `others`. Both are sorted.
template <scalar S, std::size_t N>
void report_chunks(slice<const loaded_chunk<S, N>> these, slice<const loaded_chunk<S, N>> others,
                   chunk_change<S, N> change, survey_workspace<S, N>& out) {
    for (const loaded_chunk<S, N>& each : these) {
        change.chunk = each;
        if (!std::binary_search(others.begin(), others.end(), each)) out.chunk_changes.push_back(change);
    }
}

inline cause cause_for_chunks(change_bits changes) noexcept {
    if ((changes & was_added) != 0) return cause::added;
    if ((changes & was_transferred) != 0) return cause::transferred;
    return (changes & (was_moved | was_edited)) == was_moved ? cause::moved : cause::edited;
}

/// Returns how many chunks are loaded now, or `none` if they are the same as before.
template <scalar S, std::size_t N>
std::uint32_t survey_chunks(const viewpoint<S, N>& from, survey_workspace<S, N>& out) {
    const slice<const loaded_chunk<S, N>> loaded = from.store.chunks[from.eye.chunks];
    const S radius = from.eye.load_radius();
    const std::size_t first = out.chunks.size();
    if (from.eye.options.chunk_events) list_chunks(from, total_distance(radius, from.eye.options.margin), out.chunks);
    // The margin only keeps what is loaded already.
    const auto is_too_far = [&](const loaded_chunk<S, N>& each) {
        return distance_squared(from.core, each.cell) > radius_squared(radius) &&
               !std::binary_search(loaded.begin(), loaded.end(), each);
    };
    const slice<const loaded_chunk<S, N>> wanted(
        out.chunks.begin() + first, std::remove_if(out.chunks.begin() + first, out.chunks.end(), is_too_far));

    const std::size_t first_change = out.chunk_changes.size();
    const cause why = cause_for_chunks(from.changes());
    report_chunks<S, N>(loaded, wanted, {from.index, transition::leave, why, {}}, out);
    report_chunks<S, N>(wanted, loaded, {from.index, transition::enter, why, {}}, out);
    const bool has_changed = out.chunk_changes.size() != first_change;
    out.chunks.truncate(has_changed ? first + wanted.size() : first);
    return has_changed ? narrow(wanted.size()) : none;
}

/// In a tree of points no two leaves are one chunk, so there is no need for a list, which might allocate.
template <scalar S, std::size_t N>
bool interest_engine<S, N>::for_each_chunk(const tree& in, perceiver_index index,
                                           function_ref<bool(const loaded_chunk<S, N>&)> sink) const {
    const viewpoint<S, N> from(store_, in, index);
    if (in.has_only_points()) {
        return from.for_each_leaf_within(from.eye.load_radius(), [&](const leaf_summary<S, N>& leaf) {
            return sink({leaf.id, from.space, leaf.cell, leaf.depth});
        });
    }
    local_buffer<loaded_chunk<S, N>, 128> chunks(in.resource());
    list_chunks(from, from.eye.load_radius(), chunks);
    return std::all_of(chunks.begin(), chunks.end(), sink);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
