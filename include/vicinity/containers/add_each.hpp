#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/flow.hpp>
#include <vicinity/core/result.hpp>
#include <vicinity/core/undo_guard.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A bulk insert made of single ones: `add_one(i)` for each element. The sink gets a handle for each, null for one that
/// was refused. If an insert throws, those before it are removed again.
template <class Handle, class Structure, class AddOne, class Sink>
batch_report add_each(Structure& structure, const change_counter& changes, std::size_t count, const AddOne& add_one,
                      Sink& sink) {
    reserve_in(sink, count);
    local_buffer<Handle, 128> added(structure.options().memory);
    added.reserve(count);
    undo_guard guard([&] {
        for (; !added.empty(); added.pop_back()) structure.remove(added.back());
    });
    batch_report report;
    for (std::size_t i = 0; i < count; ++i) {
        const result<Handle> outcome = add_one(i);
        added.push_back(outcome.value_or({}));
        if (!outcome) note_skipped(report, i, outcome.error());
    }
    guard.dismiss();
    report.accepted = count - report.skipped;
    const outlet out(sink, changes);
    for (const Handle each : added) {
        if (!out(each)) break;
    }
    return report;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
