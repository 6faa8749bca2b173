// All the private state that snapshots reach, but for a forest's, which forest_layout.hpp has. Each call takes an
// object that is const or not, and gives a member of it.
#pragma once

#include <vicinity/snapshot/traits.hpp>

#include <tuple>

namespace vicinity::detail::inline VICINITY_ISA {

struct snapshot_access {
    VICINITY_INLINE static byte_writer& bytes_of(snapshot_writer& out) noexcept { return out.out_; }
    VICINITY_INLINE static byte_reader& bytes_of(snapshot_reader& in) noexcept { return in.in_; }

    static auto& state_of(auto& structure) noexcept { return structure.state_; }

    // Shapes

    static auto& edges_of(auto& polygon) noexcept { return polygon.edges_; }
    static auto& error_of(auto& polygon) noexcept { return polygon.error_; }
    static auto& vertices_of(auto& edges) noexcept { return edges.vertices_; }
    static auto& chains_of(auto& edges) noexcept { return edges.chains_; }
    static auto& solid_of(auto& convex) noexcept { return convex.solid_; }

    /// In place of `build`, for rings that are in the order of search already.
    static void index_in_order(auto& edges) {
        edges.boxes_.assign(2 * std::bit_ceil(edges.chains_.size()), nowhere<decltype(+edges[0][0]), 2>);
        edges.refit();
    }

    // The grid

    static auto& bodies_of(auto& grid) noexcept { return grid.store_; }

    // The tree and the interest manager

    static auto& entities_of(auto& tree) noexcept { return tree.entities_; }
    static auto& births_of(auto& tree) noexcept { return tree.births_; }
    static auto& sizes_of(auto& tree) noexcept { return tree.sizes_; }
    static void restore_origin(auto& tree, const auto& origin) noexcept { tree.restore_origin(origin); }
    static auto& spaces_of(auto& tree) noexcept { return tree.spaces_; }
    static auto& log_of(auto& tree) noexcept { return tree.log_; }
    static auto& forest_of(auto& tree, auto kind) noexcept { return tree.forest_to_edit(kind); }
    static auto& store_of(auto& engine) noexcept { return engine.store_; }

    // The contact tracker

    static auto& records_of(auto& known) noexcept { return known.records_; }

    // The region tracker

    static auto& nodes_of(auto& paths) noexcept { return paths.nodes_; }
    static auto& details_of(auto& paths) noexcept { return paths.details_; }
    static auto& region_lists_of(auto& paths) noexcept { return paths.first_of_region_; }
    static auto& agent_links_of(auto& paths) noexcept { return paths.agents_; }
};

/// The number by which a snapshot names its class.
enum class snapshot_class : std::uint8_t { grid = 1, tree, interest, contacts, regions, tracker, value };

/// Saves and loads one class. Each specialization has:
///
///     static constexpr snapshot_class kind;
///     static void write(byte_writer&, const state&);              the content, which begins with the options
///     static void write_hints(byte_writer&, const state&);
///     static options read_options(byte_reader&);
///     static void read(byte_reader&, byte_reader* hints, state&);  into a new state; the hints may be null
///
/// One that follows another structure may also have `write_tie`, `read_tie` and `tie`, as the region tracker's has.
/// A codec writes the newest format, and reads whichever its reader's `version()` names. If a reader is left refused,
/// the state is only destroyed.
template <class Structure>
struct snapshot_codec;

}  // namespace vicinity::detail::inline VICINITY_ISA
