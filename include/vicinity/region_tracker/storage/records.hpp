// What a tracker keeps for each agent, apart from its position and its safe box.
#pragma once

#include <vicinity/region_tracker/types.hpp>
#include <vicinity/regions/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An agent's slot, which is its handle's index.
enum agent_index : std::uint32_t {};

/// A node of the `path_table`, which stands for the path that ends with it.
enum path_index : std::uint32_t {};

inline constexpr path_index empty_path{0};
inline constexpr path_index no_path{none};

VICINITY_INLINE constexpr agent_index index_of(agent_handle agent) noexcept {
    return agent_index{agent.index()};
}

/// Goes with `was_added` or `was_transferred`: the region that was given is where the walk starts.
inline constexpr change_bits has_start_region = 128;

/// Whether the agent has been given a region, of which only the tree knows the coordinate system.
constexpr bool is_placed_anew(change_bits changes) noexcept {
    return (changes & (was_added | was_transferred)) != 0;
}

/// Goes with the same two: the region was given before the tracker was saved, so its handle may have shifted since.
inline constexpr change_bits was_given_before_load = 1;

/// With its slot's generation this is 32 bytes, so it never straddles two cache lines.
struct agent_record {
    std::uint64_t tag = 0;
    region_handle region{};  // Its best container.
    // The regions that it is in, without the root. With no `region` it is in none, and this leads only to its
    // coordinate system. So the tracker always has a node to know an agent's system by.
    path_index path = empty_path;
    change_bits changes = 0;  // Since the last update or sweep. A move is noted in `agent_places` instead.
};

/// A coordinate system that had a path of names to itself at the last update.
struct named_system {
    region_handle handle;
    name_path names;
};

enum class match_trust : std::uint8_t { no_match, doubtful, certain };

/// What `region_matcher` has found for one slot.
struct region_match {
    // Of the region that the tracker remembers in this slot
    region_handle remembered{};
    region_index region = no_region;  // Where the tree has it.
    match_trust trust = match_trust::no_match;
    bool keeps_node = false;  // Its handle and its value are still right.

    // Of the region that the tree has in this slot
    bool is_taken = false;  // It has been matched by one of the tracker's.
};

/// A swept move that awaits the update, with what had happened to the agent before it.
template <scalar S, std::size_t N>
struct sweep_leg {
    vec<S, N> from;
    vec<S, N> to;
    S radius;
    region_handle system;
    change_bits changes;
    agent_index agent;
    std::uint32_t next;    // The same agent's next leg.
    vec<S, N> from_shift;  // The late shifts of its ends. See shift_origin.hpp.
    vec<S, N> to_shift;
};

struct leg_list {
    std::uint32_t first = none;
    std::uint32_t last = none;

    friend bool operator==(const leg_list&, const leg_list&) = default;
};

/// A property that many games leave at its usual value for every agent. It takes memory only up to the last agent
/// that has had another.
template <class T>
class optional_column {
public:
    optional_column(const T& usual, memory* resource) noexcept : values_(resource), usual_(usual) {}
    static void parts(auto list) { list(&optional_column::values_); }

    [[nodiscard]] VICINITY_INLINE const T& operator[](agent_index agent) const noexcept {
        return agent < values_.size() ? values_[agent] : usual_;
    }

    /// The half of `set` that can fail. `room` is how many agents the tracker has room for.
    void provide_for(agent_index agent, const T& value, std::size_t room) {
        if (agent < values_.size() || value == usual_) return;
        values_.reserve_exactly(room);
        values_.extend(agent + std::size_t{1}, usual_);
    }

    void set(agent_index agent, const T& value) noexcept {
        VICINITY_ASSERT(agent < values_.size() || value == usual_);
        if (agent < values_.size()) values_[agent] = value;
    }

private:
    buffer<T, agent_index> values_;
    T usual_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
