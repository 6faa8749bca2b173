// Any structure as bytes, for a file or a network, and as a digest, to detect a desync. It is not in vicinity.hpp.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/snapshot/whole.hpp>

namespace vicinity {

/// A `neighbor_grid`, `quadtree`, `octree`, `interest_manager`, `contact_tracker`, `region_tree` or `region_tracker`.
template <class T>
concept spatial_structure = detail::has_codec<std::remove_const_t<T>>;

/// A structure, or a value of the game's own that is saved beside it, such as its tick.
template <class T>
concept snapshot_part = spatial_structure<T> || savable<std::remove_const_t<T>>;  // Or give it snapshot_traits.

/// Such as `std::vector<std::byte>`, with any allocator.
template <class T>
concept byte_container = requires(T& bytes, std::span<const std::byte> more) {
    { bytes.data() } -> std::same_as<std::byte*>;
    bytes.resize(bytes.size());
    bytes.insert(bytes.end(), more.begin(), more.end());
};

/// Replaces the bytes with the structure's whole state, pending changes included. They are the same on every platform,
/// and every later release loads them. The memory resource, the rule and the last update's events are no part of it.
/// Takes linear time, and like any const call may run beside others.
template <spatial_structure Structure, byte_container Bytes>
VICINITY_PER_ISA void save(const Structure& structure, Bytes& bytes) {
    detail::save_all(bytes, structure);
}

/// Replaces the structure, options included, with the one that was saved. It keeps its memory resource and its rule.
/// The bytes may be anyone's: if they are refused, or if anything throws, the structure is unchanged.
template <spatial_structure Structure>
VICINITY_PER_ISA result<void> load(Structure& structure, std::span<const std::byte> bytes) {
    return detail::load_all(bytes, structure);
}

/// 64 bits of all that decides the structure's handles, answers and events, and of its values. It is the same on every
/// platform, and before and after a load. Takes linear time.
template <spatial_structure Structure>
[[nodiscard]] VICINITY_PER_ISA std::uint64_t digest(const Structure& structure) {
    return detail::digest_after(0, structure);
}

// The same for several that belong together, given as `std::tie(tree, contacts, tick)`.

/// Their snapshots, one after the other.
template <snapshot_part... Parts, byte_container Bytes>
VICINITY_PER_ISA void save(const std::tuple<Parts&...>& parts, Bytes& bytes) {
    std::apply([&](const auto&... each) { detail::save_all(bytes, each...); }, parts);
}

/// All of them are replaced, or none is, unless the move assignment of a value throws.
template <snapshot_part... Parts>
VICINITY_PER_ISA result<void> load(const std::tuple<Parts&...>& parts, std::span<const std::byte> bytes) {
    return std::apply([&](auto&... each) { return detail::load_all(bytes, each...); }, parts);
}

/// One digest of them all, in this order.
template <snapshot_part... Parts>
[[nodiscard]] VICINITY_PER_ISA std::uint64_t digest(const std::tuple<Parts&...>& parts) {
    std::uint64_t all = 0;
    std::apply([&](const auto&... each) { ((all = detail::digest_after(all, each)), ...); }, parts);
    return all;
}

}  // namespace vicinity

#include <vicinity/core/epilogue.hpp>
