// The part of a cast that knows the user's types, for the shell of any structure.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/join/cast_results.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S>
using path_hit_sink = function_ref<bool(slice<const path_hit<S>>)>;

template <scalar S>
using batch_hit_test = function_ref<S(std::size_t path, std::uint32_t id, S distance)>;

/// A `function_ref` to what wraps a user's test or filter. It is empty if there is none, and the engine then asks
/// nothing.
template <class Reference, class Test, class Wrapper>
VICINITY_INLINE Reference unless_absent([[maybe_unused]] const Wrapper& wrapper) noexcept {
    if constexpr (std::same_as<Test, accept_all>) {
        return {};
    } else {
        return wrapper;
    }
}

/// Gives one hit to a `cast_sink`, whose outlet is `out`. One that returns a distance lowers `limit` to it.
template <class Sink, class Entry, scalar S>
VICINITY_INLINE bool report_hit(const outlet<Sink>& out, [[maybe_unused]] Sink& visit, const Entry& entry, S distance,
                                [[maybe_unused]] S& limit) {
    if constexpr (sink<Sink&, Entry, S>) {
        return out(entry, distance);
    } else {
        limit = lesser(limit, static_cast<S>(out.guarded(visit)(entry, distance)));
        return true;
    }
}

/// The paths of a batch. Those of `swept` shapes refer to storage, so they are cast a few at a time.
template <point Point, class Path>
struct path_reader {
    static constexpr std::size_t capacity = SIZE_MAX;

    VICINITY_INLINE static plain_path_for<Point> read(std::size_t /*slot*/, const Path& path) {
        return plain_path_of(path);
    }
};

template <point Point, class Shape>
struct path_reader<Point, swept<Shape>> {
    static constexpr std::size_t capacity = 32;

    plain_path_for<Point> read(std::size_t slot, const swept<Shape>& path) {
        return plain_path_of(primitive_of(path.shape), signed_offset(path.offset), shapes[slot]);
    }

    swept_primitive<scalar_of<Point>, dimensions_of<Point>> shapes[capacity];
};

/// `cast(request, sink)` is the engine's call. `confirm` is empty if there is no exact test. `report(i, found)` is
/// given each hit, and returns whether to go on.
template <point Point, class Range, class PathOf, class Cast, class Report>
VICINITY_INLINE cast_report cast_each(cast_goal goal, Range& range, PathOf& path_of,
                                      batch_hit_test<scalar_of<Point>> confirm, const Cast& cast, const Report& report,
                                      bool skips_resting = false) {
    using S = scalar_of<Point>;
    path_reader<Point, std::remove_cvref_t<decltype(project(path_of, element_at(range, 0)))>> reader;
    std::size_t start = 0;  // The engine counts paths from here.
    const auto read_paths = [&](std::size_t slot, slice<plain_path_for<Point>> paths) {
        for (auto& path : paths) {
            path = reader.read(slot, project(path_of, element_at(range, start + slot)));
            path.skips_resting = skips_resting;
            ++slot;
        }
    };
    const auto confirm_slot = [&](std::size_t slot, std::uint32_t id, S distance) {
        return confirm(start + slot, id, distance);
    };
    cast_report outcome;
    std::size_t served = size_of(range);
    const auto report_all = [&](slice<const path_hit<S>> hits) {
        for (const path_hit<S>& each : hits) {
            if (each.error != errc::ok) [[unlikely]] {
                note_skipped(outcome, start + each.path, each.error);
            } else if (!report(start + each.path, each.found)) {
                served = start + each.path + 1;
                return false;
            }
        }
        return true;
    };
    do {
        const cast_batch_request<S, dimensions_of<Point>> request{
            lesser(served - start, reader.capacity), read_paths,
            confirm && start != 0 ? batch_hit_test<S>(confirm_slot) : confirm, goal};
        outcome.ending = flow_of(cast(request, path_hit_sink<S>(report_all)));
        start += lesser(served - start, reader.capacity);
    } while (start < served && outcome.ending == flow::proceed);
    outcome.accepted = served - outcome.skipped;
    return outcome;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
