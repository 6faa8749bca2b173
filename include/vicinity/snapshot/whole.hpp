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

/// Whether a structure's content ends with a *tie* to another that is saved with it. That is no part of its digest.
template <class Part>
concept has_tie = requires { typename snapshot_codec<Part>::stored_tie; };

template <class Part>
void write_content(byte_writer& out, const Part& part) {
    if constexpr (has_codec<Part>) {
        snapshot_codec<Part>::write(out, snapshot_access::state_of(part));
    } else {
        write_value(out, part);
    }
}

/// `all` are the parts that are saved together.
template <class Part, class Bytes>
void append_snapshot(const Part& part, Bytes& bytes, [[maybe_unused]] const auto&... all) {
    const auto append = [&](std::span<const std::byte> page) { bytes.insert(bytes.end(), page.begin(), page.end()); };
    const std::size_t start = bytes.size();
    bytes.resize(start + snapshot_frame::header_size);
    byte_writer out(append, byte_writer::purpose::save);
    write_content(out, part);
    if constexpr (has_tie<Part>) snapshot_codec<Part>::write_tie(out, snapshot_access::state_of(part), all...);
    out.finish();
    const std::size_t content_size = bytes.size() - start - snapshot_frame::header_size;
    if constexpr (has_codec<Part>) snapshot_codec<Part>::write_hints(out, snapshot_access::state_of(part));
    out.u64(0);  // For the checksum.
    out.finish();
    snapshot_frame::seal({bytes.data() + start, bytes.size() - start}, snapshot_type_of<Part>, content_size);
}

template <class Bytes>
void save_all(Bytes& bytes, const auto&... parts) {
    bytes.resize(0);
    const auto append = [&](const auto& each) { append_snapshot(each, bytes, parts...); };
    (append(parts), ...);
}

/// The hash of the content, mixed into the digest of the parts before it.
template <class Part>
std::uint64_t digest_after(std::uint64_t before, const Part& part) {
    running_hash hash;
    const auto add = [&](std::span<const std::byte> page) { hash.add(page); };
    byte_writer out(add, byte_writer::purpose::digest);
    write_content(out, part);
    out.finish();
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
    void tie(const auto&... /*all*/) noexcept {}

private:
    Value& destination_;
    std::optional<Value> loaded_;
};

template <class Structure>
struct stored_tie_of {};

template <has_tie Structure>
struct stored_tie_of<Structure> : snapshot_codec<Structure>::stored_tie {};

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
        if constexpr (has_tie<Structure>) tie_ = {codec::read_tie(content, *loaded_)};
        return content.require(content.left() == 0) && hints.require(hints.left() == 0) ? errc::ok
                                                                                        : errc::invalid_snapshot;
    }

    void commit() {
        if constexpr (requires { destination_.rule; }) loaded_->rule = destination_.rule;
        destination_.take_over(*loaded_);
    }

    /// Follows the `commit` of them all.
    void tie([[maybe_unused]] const auto&... all) noexcept {
        if constexpr (has_tie<Structure>) codec::tie(tie_, destination_, all...);
    }

private:
    state& destination_;
    std::optional<state> loaded_;
    stored_tie_of<Structure> tie_{};
};

/// Reads every part, and only then commits any.
template <class... Parts>
errc load_all(const std::span<const std::byte> bytes, Parts&... parts) {
    std::span<const std::byte> rest = bytes;
    const auto read = [&]<class Part>(pending_load<Part>& pending) {
        if (rest.empty() && !bytes.empty()) return errc::different_count;
        snapshot_frame frame;
        const errc error = frame.take_from(rest, snapshot_type_of<Part>);
        return error != errc::ok ? error : pending.read(frame);
    };
    const auto load = [&](auto&&... pending) {
        errc error = errc::ok;
        ((error = error == errc::ok ? read(pending) : error), ...);
        if (error != errc::ok) return error;
        if (!rest.empty()) return snapshot_frame::begins_as_one(rest) ? errc::different_count : errc::damaged_snapshot;
        const auto tie = [&](auto& each) { each.tie(parts...); };
        (pending.commit(), ...);
        (tie(pending), ...);
        return errc::ok;
    };
    return load(pending_load<Parts>(parts)...);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
