// An order for a join's jobs in which those that run at the same time share no body. A pair's visitor may then write to
// both of its bodies with no lock.
//
// The jobs are cut into slabs of probes. A slab touches two ranges of slots: its probes, and the rows around them. Each
// slab in turn goes into the first *phase* in which neither range is taken, which is greedy graph coloring. Phases run
// one after another, and a phase's slabs together. In one table, neighbors overlap and so they alternate:
//
//     slabs     |   0   |   1   |   2   |   3   |
//     phase 0   |-----0-----|   |-----2-----|
//     phase 1           |-----1-----|   |---3---|
//
// The plan depends on the bodies alone, and is followed without an executor too. So each body's pairs come in the same
// order on any number of threads, and sums of floats agree.
#pragma once

#include <vicinity/core/executor.hpp>
#include <vicinity/join/pairs.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class pair_schedule {
public:
    using job = pair_job<S, N>;

    /// The last is for slabs that fit no other, and has one task.
    static constexpr std::uint32_t phase_count = 65;

    explicit pair_schedule(memory* resource) noexcept : slabs_(resource), jobs_(resource), taken_(resource) {}

    static void parts(auto list) { list(&pair_schedule::slabs_, &pair_schedule::jobs_, &pair_schedule::taken_); }

    void plan(const pair_join<S, N>& join) {
        // The slots of a second set are numbered after the first's, and are taken a granule at a time.
        const std::uint32_t second_base = join.is_one_set() ? 0 : join.firsts().size();
        const std::uint32_t total = second_base + join.seconds().size();
        const auto shift = static_cast<std::uint32_t>(std::bit_width(total / most_granules | 31U));
        const std::uint32_t slab_size = greater(total / 128, smallest_slab);
        taken_.assign((total >> shift) + 1, 0);
        slabs_.clear();
        std::uint32_t sizes[phase_count] = {};
        const auto granules_of = [&](slot_range slots, bool is_of_first_set) {
            const std::uint32_t base = is_of_first_set ? 0 : second_base;
            return slice(taken_.data() + ((base + slots.begin) >> shift),
                         taken_.data() + ((base + slots.end - 1) >> shift) + 1);
        };
        const auto place = [&](const job& slab) {
            std::uint32_t phase = phase_count - 1;
            if (total > 2 * smallest_slab) {
                const slot_range partners = join.partners_of(slab);
                if (partners.begin >= partners.end) return;
                phase = first_free_phase(granules_of(slab.probes, slab.probes_come_first),
                                         granules_of(partners, !slab.probes_come_first));
            }
            slabs_.push_back({slab, phase});
            ++sizes[phase];
        };
        join.for_each_job([&](job slab) {
            for (const std::uint32_t end = slab.probes.end; slab.probes.begin != end;
                 slab.probes.begin = slab.probes.end) {
                slab.probes.end = lesser(slab.probes.begin + slab_size, end);
                place(slab);
            }
            return true;
        });

        jobs_.resize(slabs_.size());
        for (std::uint32_t phase = 0, start = 0; phase < phase_count; start += sizes[phase++]) ends_[phase] = start;
        for (const placed_slab& each : slabs_) jobs_[ends_[each.phase]++] = each.slab;
    }

    /// How many tasks share a phase. Zero if it is empty.
    [[nodiscard]] std::size_t task_count(std::uint32_t phase) const noexcept {
        return lesser<std::size_t>(jobs_of(phase).size(), phase == phase_count - 1 ? 1 : most_tasks);
    }

    [[nodiscard]] slice<const job> jobs_of(std::uint32_t phase, std::size_t task) const noexcept {
        const slice<const job> all = jobs_of(phase);
        return {all.data() + all.size() * task / task_count(phase),
                all.data() + all.size() * (task + 1) / task_count(phase)};
    }

private:
    struct placed_slab {
        job slab;
        std::uint32_t phase;
    };

    static constexpr std::uint32_t smallest_slab = run_lister<S, N>::most_probes;
    static constexpr std::uint32_t most_granules = 1024;

    /// Takes it, for both ranges.
    static std::uint32_t first_free_phase(slice<std::uint64_t> probes, slice<std::uint64_t> partners) noexcept {
        std::uint64_t taken = 0;
        for (const slice<std::uint64_t>& granules : {probes, partners}) {
            for (const std::uint64_t each : granules) taken |= each;
        }
        for (const slice<std::uint64_t>& granules : {probes, partners}) {
            for (std::uint64_t& each : granules) each |= ~taken & (taken + 1);
        }
        return static_cast<std::uint32_t>(std::countr_one(taken));
    }

    [[nodiscard]] slice<const job> jobs_of(std::uint32_t phase) const noexcept {
        return {jobs_.data() + (phase == 0 ? 0 : ends_[phase - 1]), jobs_.data() + ends_[phase]};
    }

    scratch<placed_slab> slabs_;
    scratch<job> jobs_;             // The same, by phase.
    scratch<std::uint64_t> taken_;  // For each granule, a bit for each phase that has a slab there.
    std::uint32_t ends_[phase_count] = {};
};

}  // namespace vicinity::detail::inline VICINITY_ISA
