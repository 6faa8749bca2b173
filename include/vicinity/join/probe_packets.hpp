// What passes from the kernel's first step to its second: packets of eight slots, each with the probe to test it
// against.
//
// Runs are short and of all lengths, so a loop over the packets of each would end in a mispredicted branch. A run is
// therefore always written as eight packets, and the next one overwrites those that it did not need.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/join/columns.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct probe_packets {
    static constexpr std::size_t capacity = 256;

    std::uint32_t probes[capacity + lane_count];
    std::uint32_t first_slots[capacity + lane_count];
    std::uint8_t masks[capacity + lane_count];  // The lanes that are part of the run. A sink may overwrite them.
};

/// It returns whether to go on.
using probe_packet_sink = function_ref<bool(probe_packets&, std::size_t count)>;

/// Cuts runs into packets, and hands those on in batches. It is apart from its room, so that it can stay in registers.
class packet_cutter {
public:
    VICINITY_INLINE packet_cutter(probe_packets& room, probe_packet_sink sink) noexcept : room_(room), sink_(sink) {}

    VICINITY_INLINE bool add(std::uint32_t probe, slot_range run) {
        for (;; run.begin += slots_at_once, count_ += lane_count) {
            if (count_ >= probe_packets::capacity) [[unlikely]] {
                if (!finish()) return false;
            }
            write_positions(room_.probes + count_, 0, probe);  // With no lane chosen, this is eight times the probe.
            write_sums(room_.first_slots + count_, packet_starts, run.begin);
            if (run.size() < slots_at_once) [[likely]]
                break;
            std::memset(room_.masks + count_, 0xFF, lane_count);
        }
        std::memcpy(room_.masks + count_, &masks_by_length[run.size()], lane_count);
        count_ += (run.size() + lane_count - 1) / lane_count;
        return true;
    }

    /// Hands on what is waiting.
    VICINITY_INLINE bool finish() { return count_ == 0 || sink_(room_, std::exchange(count_, 0)); }

private:
    static constexpr std::uint32_t slots_at_once = lane_count * lane_count;
    alignas(32) static constexpr std::uint32_t packet_starts[lane_count]{0, 8, 16, 24, 32, 40, 48, 56};

    static constexpr auto masks_by_length = [] {
        std::array<std::array<std::uint8_t, lane_count>, slots_at_once> rows{};
        for (std::uint32_t length = 0; length < slots_at_once; ++length) {
            for (std::uint32_t slot = 0; slot < length; ++slot)
                rows[length][slot / lane_count] |= static_cast<std::uint8_t>(1U << slot % lane_count);
        }
        return rows;
    }();

    probe_packets& room_;
    probe_packet_sink sink_;
    std::size_t count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
