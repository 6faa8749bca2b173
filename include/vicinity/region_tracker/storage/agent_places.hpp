// All that a move of an agent touches: its position, its safe box, and a bit that says it has left the box.
#pragma once

#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/geometry/algorithms/predicates.hpp>
#include <vicinity/region_tracker/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Agents lie in blocks of eight, so that a bulk move tests a whole block at once.
template <scalar S, std::size_t N>
class agent_places {
public:
    using position = vec<S, N>;

    explicit agent_places(memory* resource) noexcept
        : blocks_(resource), alive_(resource), escaped_(resource), listed_(resource) {}
    static void parts(auto list) {
        list(&agent_places::blocks_, &agent_places::alive_, &agent_places::escaped_, &agent_places::listed_);
    }

    void reserve(std::size_t count) {
        blocks_.reserve_exactly((count + lane_count - 1) / lane_count);
        alive_.reserve(count);
        escaped_.reserve(count);
        listed_.reserve(count);
    }

    void provide_for(agent_index agent) {
        alive_.provide_for(agent + std::size_t{1});
        listed_.provide_for(agent + std::size_t{1});
        escaped_.provide_for(agent + std::size_t{1});
        blocks_.extend(agent / lane_count + std::size_t{1}, {});
    }

    /// A copy of the generation is kept here, so that a move reads nothing else. It is zero for no agent.
    void set_generation(agent_index agent, std::uint32_t generation) noexcept {
        blocks_[agent / lane_count].generations[agent % lane_count] = generation;
        generation != 0 ? alive_.insert(agent) : alive_.erase(agent);
    }

    /// Calls `visit(agent)`, which returns whether to go on, in order. The slots of a crowd that has left cost a bit
    /// each.
    template <class Visit>
    VICINITY_INLINE bool for_each_agent(const Visit& visit) const {
        const slice<const std::uint64_t> words = alive_.words();
        for (std::uint32_t word = 0; word < words.size(); ++word) {
            for (std::uint64_t rest = words[word]; rest != 0; rest &= rest - 1) {
                if (!visit(agent_index{64 * word + static_cast<std::uint32_t>(std::countr_zero(rest))})) return false;
            }
        }
        return true;
    }

    [[nodiscard]] VICINITY_INLINE bool contains(agent_handle agent) const noexcept {
        return agent.index() / lane_count < blocks_.size() && agent.generation() != 0 &&
               blocks_[agent.index() / lane_count].generations[agent.index() % lane_count] == agent.generation();
    }

    [[nodiscard]] VICINITY_INLINE position position_of(agent_index agent) const noexcept {
        return read_point<N>(blocks_[agent / lane_count].positions + agent % lane_count * N, 1);
    }
    VICINITY_INLINE void set_position(agent_index agent, const position& to) noexcept {
        write_point(blocks_[agent / lane_count].positions + agent % lane_count * N, 1, to);
    }

    /// `nowhere` while the agent is outside its coordinate system: then any move or edit may matter.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> safe_box(agent_index agent) const noexcept {
        const block& own = blocks_[agent / lane_count];
        return {read_point<N>(own.lowers + agent % lane_count * N, 1),
                read_point<N>(own.uppers + agent % lane_count * N, 1)};
    }
    VICINITY_INLINE void set_safe_box(agent_index agent, const aabb<S, N>& box) noexcept {
        block& own = blocks_[agent / lane_count];
        write_point(own.lowers + agent % lane_count * N, 1, box.lower);
        write_point(own.uppers + agent % lane_count * N, 1, box.upper);
    }

    VICINITY_INLINE void prefetch(agent_index agent) const noexcept {
        const block& own = blocks_[agent / lane_count];
        VICINITY_PREFETCH(own.positions + agent % lane_count * N);
        VICINITY_PREFETCH(own.lowers + agent % lane_count * N);
        VICINITY_PREFETCH(own.uppers + agent % lane_count * N);
    }

    VICINITY_INLINE void move(agent_index agent, const position& to) noexcept {
        set_position(agent, to);
        if (!holds(safe_box(agent), to)) [[unlikely]]
            note_escaped(agent);
    }

    /// Whether eight handles are those of one block's agents, in order.
    [[nodiscard]] VICINITY_INLINE bool is_block(const agent_handle* agents) const noexcept {
        const std::uint32_t first = agents[0].index();
        if (first % lane_count != 0 || first / lane_count >= blocks_.size()) return false;
        const std::uint32_t* const generations = blocks_[first / lane_count].generations;
        std::uint32_t differing = 0;
        VICINITY_VECTORIZE
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
            differing |= (agents[lane].index() ^ (first + lane)) | (agents[lane].generation() ^ generations[lane]) |
                         (~generations[lane] & 1U);  // An even generation is no agent's.
        }
        return differing == 0;
    }

    /// Moves the block that begins with an agent. The coordinates are valid, and come point by point.
    VICINITY_INLINE void move_block(agent_index first, const S* to) noexcept {
        block& own = blocks_[first / lane_count];
        // The processor's own prefetching stops at the end of each page.
        prefetch_bytes(&blocks_[lesser<std::size_t>(first / lane_count + 12, blocks_.size() - 1)], sizeof(block));
        std::uint32_t within = 0;
        VICINITY_UNROLL
        for (std::uint32_t i = 0; i < N * lane_count; i += lane_count) {
            const lanes<S> moved = lanes<S>::load(to + i);
            moved.store(own.positions + i);
            within |= (at_most(lanes<S>::load(own.lowers + i), moved) & at_most(moved, lanes<S>::load(own.uppers + i)))
                      << i;
        }
        for (std::uint32_t beyond = within ^ ((1U << N * lane_count) - 1); beyond != 0; beyond &= beyond - 1) {
            note_escaped(agent_index{first + lowest_bit(beyond) / narrow(N)});
        }
    }

    VICINITY_INLINE void note_escaped(agent_index agent) noexcept {
        escaped_.insert(agent);
        if (!has_any_due_) has_any_due_ = true;  // After `expect_moves` it is only read.
    }

    /// After this, tasks may move agents at the same time, as long as no two have one in the same `group_of`.
    void expect_moves() noexcept { has_any_due_ = true; }
    [[nodiscard]] static std::size_t group_of(agent_handle agent) noexcept {
        return agent.index() / bit_set<>::word_bits;
    }

    /// After this, `has_escaped` says whether a listed agent has been moved at all.
    void watch_for_any_move(agent_index agent) noexcept {
        VICINITY_ASSERT(is_listed(agent));
        set_safe_box(agent, nowhere<S, N>);
        escaped_.erase(agent);
    }

    /// The next update will test it.
    void list(agent_index agent) noexcept {
        listed_.insert(agent);
        has_any_due_ = true;
    }

    [[nodiscard]] bool has_any_due() const noexcept { return has_any_due_; }
    [[nodiscard]] VICINITY_INLINE bool has_escaped(agent_index agent) const noexcept {
        return escaped_.contains(agent);
    }

    [[nodiscard]] VICINITY_INLINE bool is_listed(agent_index agent) const noexcept { return listed_.contains(agent); }

    /// Those that have escaped or are listed, in order.
    void collect_due(scratch<agent_index>& due) const {
        const slice<const std::uint64_t> escaped = escaped_.words();
        const slice<const std::uint64_t> listed = listed_.words();
        for (std::uint32_t word = 0; word < escaped.size(); ++word) {
            for (std::uint64_t rest = escaped[word] | listed[word]; rest != 0; rest &= rest - 1)
                due.push_back(agent_index{64 * word + static_cast<std::uint32_t>(std::countr_zero(rest))});
        }
    }

    void clear_due() noexcept {
        escaped_.clear();
        listed_.clear();
        has_any_due_ = false;
    }

private:
    struct block {
        std::uint32_t generations[lane_count];
        S positions[N * lane_count];
        S lowers[N * lane_count];
        S uppers[N * lane_count];
    };

    buffer<block> blocks_;
    bit_set<> alive_;
    bit_set<> escaped_;  // Those that have left their safe boxes. Bits keep them in order.
    bit_set<> listed_;   // Those that the next update must test for any other reason.
    bool has_any_due_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
