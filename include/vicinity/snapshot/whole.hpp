// Saving, loading and hashing a whole structure, whatever its class.
#pragma once

#include <vicinity/snapshot/contact_codec.hpp>
#include <vicinity/snapshot/frame.hpp>
#include <vicinity/snapshot/grid_codec.hpp>
#include <vicinity/snapshot/interest_codec.hpp>
#include <vicinity/snapshot/region_codec.hpp>
#include <vicinity/snapshot/tracker_codec.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class T>
concept has_codec = requires { snapshot_codec<T>::kind; };

/// A *part* is a structure, or a value of the user's that is saved beside one.
template <class Part>
inline constexpr snapshot_type snapshot_type_of{snapshot_class::value, 0, 0};

template <has_codec Structure>
inline constexpr snapshot_type snapshot_type_of<Structure>{snapshot_codec<Structure>::kind,
                                                           sizeof(typename Structure::scalar_type),
                                                           dimensions_of<typename Structure::point_type>};

template <class Part>
void write_content(byte_writer& out, const Part& part) {
    if constexpr (has_codec<Part>) {
        snapshot_codec<Part>::write(out, snapshot_access::state_of(part));
    } else {
        write_value(out, part);
    }
    out.finish();
}

template <class Part, class Bytes>
void append_snapshot(const Part& part, Bytes& bytes) {
    const auto append = [&](std::span<const std::byte> page) { bytes.insert(bytes.end(), page.begin(), page.end()); };
    const std::size_t start = bytes.size();
    bytes.resize(start + snapshot_frame::header_size);
    byte_writer out(append, byte_writer::purpose::save);
    write_content(out, part);
    const std::size_t content_size = bytes.size() - start - snapshot_frame::header_size;
    if constexpr (has_codec<Part>) snapshot_codec<Part>::write_hints(out, snapshot_access::state_of(part));
    out.u64(0);  // For the checksum.
    out.finish();
    snapshot_frame::seal({bytes.data() + start, bytes.size() - start}, snapshot_type_of<Part>, content_size);
}

/// The hash of the content, mixed into the digest of the parts before it.
template <class Part>
std::uint64_t digest_after(std::uint64_t before, const Part& part) {
    running_hash hash;
    const auto add = [&](std::span<const std::byte> page) { hash.add(page); };
    byte_writer out(add, byte_writer::purpose::digest);
    write_content(out, part);
    return running_hash::mixed(running_hash::mixed(before, snapshot_type_of<Part>.as_word()), hash.value());
}

/// A part is loaded beside its destination, which changes only once nothing can be refused.
template <class Value>
class pending_load {
public:
    explicit pending_load(Value& destination) noexcept : destination_(destination) {}

    errc read(const snapshot_frame& frame) {
        byte_reader content(frame.content, or_default(nullptr), frame.version);
        loaded_.emplace(read_value<Value>(content));
        return content.require(content.left() == 0) ? errc::ok : errc::invalid_snapshot;
    }

    void commit() { destination_ = std::move(*loaded_); }

private:
    Value& destination_;
    std::optional<Value> loaded_;
};

template <has_codec Structure>
class pending_load<Structure> {
    using codec = snapshot_codec<Structure>;
    using state = std::remove_reference_t<decltype(snapshot_access::state_of(std::declval<Structure&>()))>;

public:
    explicit pending_load(Structure& destination) noexcept : destination_(snapshot_access::state_of(destination)) {}

    errc read(const snapshot_frame& frame) {
        byte_reader content(frame.content, destination_.options.memory, frame.version, frame.hints.size());
        byte_reader hints(frame.knows_hints ? frame.hints : frame.hints.first(0), destination_.options.memory,
                          frame.version);

        auto options = codec::read_options(content);
        options.memory = destination_.options.memory;
        if constexpr (requires { options.validate(); }) content.require(options.validate().has_value());
        if (!content.is_sound()) return errc::invalid_snapshot;
        codec::read(content, frame.knows_hints ? &hints : nullptr, loaded_.emplace(options));
        return content.require(content.left() == 0) && hints.require(hints.left() == 0) ? errc::ok
                                                                                        : errc::invalid_snapshot;
    }

    void commit() {
        if constexpr (requires { destination_.rule; }) loaded_->rule = destination_.rule;
        destination_.take_over(*loaded_);
    }

private:
    state& destination_;
    std::optional<state> loaded_;
};

/// Each call reads one part, and commits it once the calls for the rest have succeeded.
template <class First, class... Rest>
errc load_all(std::span<const std::byte> bytes, First& first, Rest&... rest) {
    snapshot_frame frame;
    pending_load<First> pending(first);
    errc error = frame.take_from(bytes, snapshot_type_of<First>);
    if (error == errc::ok) error = pending.read(frame);
    if (error != errc::ok) return error;
    if constexpr (sizeof...(Rest) != 0) {
        error = bytes.empty() ? errc::different_count : load_all(bytes, rest...);
    } else if (!bytes.empty()) {
        error = snapshot_frame::begins_as_one(bytes) ? errc::different_count : errc::damaged_snapshot;
    }
    if (error == errc::ok) pending.commit();
    return error;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
