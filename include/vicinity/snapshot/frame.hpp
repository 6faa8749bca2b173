// What lies around a snapshot's content and hints: the header and the checksum.
#pragma once

#include <vicinity/snapshot/access.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The hints'. Raise it whenever an engine's hints change in form or in meaning. Hints of any other are ignored.
inline constexpr std::uint32_t hints_version = 2;

/// What a snapshot can be loaded into.
struct snapshot_type {
    snapshot_class kind;
    std::uint8_t scalar_size;
    std::uint8_t dimensions;

    [[nodiscard]] std::uint32_t as_word() const noexcept {
        return static_cast<std::uint32_t>(kind) | std::uint32_t{scalar_size} << 8U | std::uint32_t{dimensions} << 16U;
    }
};

/// The parts of one snapshot.
struct snapshot_frame {
    static constexpr std::size_t header_size = 32;
    static constexpr std::size_t checksum_size = 8;
    static constexpr char magic[4] = {'V', 'C', 'N', 'Y'};

    // Where the header's fields are.
    static constexpr std::size_t version_at = 4;
    static constexpr std::size_t type_at = 8;
    static constexpr std::size_t hints_version_at = 12;
    static constexpr std::size_t content_size_at = 16;
    static constexpr std::size_t hints_size_at = 24;

    /// Fills in the two ends of a snapshot whose content and hints lie between them.
    static void seal(std::span<std::byte> all, snapshot_type type, std::size_t content_size) noexcept {
        const std::size_t checked_size = all.size() - checksum_size;
        std::memcpy(all.data(), magic, sizeof magic);
        store_little_endian(&all[version_at], format_version);
        store_little_endian(&all[type_at], type.as_word());
        store_little_endian(&all[hints_version_at], hints_version);
        store_little_endian<std::uint64_t>(&all[content_size_at], content_size);
        store_little_endian<std::uint64_t>(&all[hints_size_at], checked_size - header_size - content_size);
        store_little_endian(&all[checked_size], checksum_of(all.first(checked_size)));
    }

    [[nodiscard]] static bool begins_as_one(std::span<const std::byte> bytes) noexcept {
        return !bytes.empty() && std::memcmp(bytes.data(), magic, lesser(bytes.size(), sizeof magic)) == 0;
    }

    /// Takes one snapshot off the front of some bytes.
    errc take_from(std::span<const std::byte>& bytes, snapshot_type wanted) noexcept {
        if (!begins_as_one(bytes)) return errc::not_a_snapshot;
        if (bytes.size() < header_size + checksum_size) return errc::truncated_snapshot;
        version = load_little_endian<std::uint32_t>(&bytes[version_at]);
        if (version > format_version) return errc::newer_snapshot;

        const auto content_size = load_little_endian<std::uint64_t>(&bytes[content_size_at]);
        const auto hints_size = load_little_endian<std::uint64_t>(&bytes[hints_size_at]);
        const std::size_t room = bytes.size() - header_size - checksum_size;
        if (content_size > room || hints_size > room - content_size) return errc::truncated_snapshot;
        const std::size_t checked_size = header_size + static_cast<std::size_t>(content_size + hints_size);
        if (load_little_endian<std::uint64_t>(&bytes[checked_size]) != checksum_of(bytes.first(checked_size))) {
            return errc::damaged_snapshot;
        }

        const std::uint32_t differing = load_little_endian<std::uint32_t>(&bytes[type_at]) ^ wanted.as_word();
        if ((differing & 0xFFU) != 0) return errc::different_class;
        if ((differing & 0xFF00U) != 0) return errc::different_scalar;
        if ((differing & 0xFF'0000U) != 0) return errc::different_dimensions;
        if (differing != 0 || version == 0) return errc::invalid_snapshot;

        content = bytes.subspan(header_size, static_cast<std::size_t>(content_size));
        hints = bytes.subspan(header_size + content.size(), static_cast<std::size_t>(hints_size));
        knows_hints = load_little_endian<std::uint32_t>(&bytes[hints_version_at]) == hints_version;
        bytes = bytes.subspan(checked_size + checksum_size);
        return errc::ok;
    }

    std::uint32_t version = 0;
    std::span<const std::byte> content;
    std::span<const std::byte> hints;
    bool knows_hints = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
