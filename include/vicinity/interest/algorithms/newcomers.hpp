// The candidates that may enter a view, ranked.
//
// To judge a candidate takes several loads, and the user's rule may take more, while the distances to eight centers
// take a few instructions. So distance turns away all that it can. Whatever cannot beat the *cutoff* has no chance:
// at first that is the last member of a full view, and once more than the cap's or the budget's worth of newcomers have
// been found, the last of the best of those.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/interest/algorithms/distances.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Leaves in `out.newcomers` the unpinned candidates that are visible, ranked as the cap ranks them, or if there is
/// none as the budget does. It may leave out those that have no chance: the cap's or the budget's worth of better ones,
/// and one more, are then there.
template <scalar S, std::size_t N>
class newcomer_search {
    static constexpr std::uint32_t block_size = 64;

public:
    newcomer_search(const viewpoint<S, N>& from, rule_ref rule, survey_workspace<S, N>& out) noexcept
        : from_(from),
          options_(from.eye.options),
          rule_(rule),
          out_(out),
          found_(out.newcomers),
          within_radius_(radius_squared(options_.radius)),
          within_cutoff_(within_radius_) {}

    /// From now on, only what ranks before this is wanted.
    void raise_cutoff(const view_rank<S>& cutoff) noexcept {
        cutoff_ = cutoff;
        const S squared = !has_cap() ? cutoff.measure : (cutoff.measure < 0 ? -1 : square(padded(cutoff.measure)));
        within_cutoff_ = lesser(within_radius_, squared);
    }

    void run(slice<const std::uint32_t> candidates) {
        found_.clear();
        out_.considered.clear();
        out_.places.resize(candidates.size() + lane_count);
        center_distances<S, N> distances(candidates, out_.distances);
        const bool do_only_flagged_outrank = does_priority_count() && cutoff_->priority >= 0;
        const std::uint32_t count =
            distances.measure(from_, side_of_limit::within, do_only_flagged_outrank ? within_cutoff_ : widest_limit(),
                              needs_judging | (do_only_flagged_outrank ? has_priority : 0), out_.places.data());
        consider_picked(candidates, distances, count);
    }

private:
    [[nodiscard]] bool has_cap() const noexcept { return options_.cap != no_limit; }

    [[nodiscard]] std::size_t room() const noexcept { return has_cap() ? options_.cap : options_.budget; }

    /// Whether an entity beyond the cutoff's distance could still beat it.
    [[nodiscard]] bool does_priority_count() const noexcept {
        return cutoff_ && from_.store.entities.with_priority != 0 && (has_cap() || options_.budget_by_priority);
    }
    [[nodiscard]] S widest_limit() const noexcept { return does_priority_count() ? within_radius_ : within_cutoff_; }

    /// Goes a block at a time, since each may raise the cutoff for the next.
    void consider_picked(slice<const std::uint32_t> candidates, const center_distances<S, N>& distances,
                         std::uint32_t picked) {
        for (std::uint32_t first = 0; first < picked; first += block_size) {
            const int* const priorities = does_priority_count() ? from_.store.entities.priorities.data() : nullptr;
            const int priority = cutoff_ ? cutoff_->priority : 0;
            const S limit = within_cutoff_;
            std::uint32_t close[block_size];
            std::uint32_t count = 0;
            const std::size_t before = out_.considered.size();
            out_.considered.resize(before + block_size);
            std::uint32_t* const considered = out_.considered.data() + before;
            for (const std::uint32_t place : slice(out_.places.data() + first, lesser(block_size, picked - first))) {
                const std::uint32_t entry = candidates[considered[count] = place];
                const std::uint32_t entity = close[count] = entity_in(entry);
                VICINITY_PREFETCH(&from_.store.entities.traits[entity]);
                const std::uint32_t outranks = priorities != nullptr && priorities[entity] > priority ? 1 : 0;
                count += at_most(distances[place], limit) | entry / needs_judging | outranks;
            }
            out_.considered.truncate(before + count);
            if (count != 0) consider({close, count});
        }
    }

    /// The rule is asked last, since it may cost the most.
    void consider(slice<std::uint32_t> entities) {
        view_rank<S>* const ranks = make_room(entities.size());
        std::uint32_t count = 0;
        for (const std::uint32_t entity : entities) {
            if (cutoff_ && from_.tree.has_shape(entity) && !may_bounds_beat_cutoff(entity)) continue;
            if (from_.judge(entity, false) != visibility::in_range) continue;
            ranks[count] = rank_of(entity, from_.distance_squared_to(entity));
            if (!cutoff_ || ranks[count] < *cutoff_) entities[count++] = entity;
        }
        if (rule_ && count != 0) {
            std::uint32_t hidden[block_size];
            for (std::uint32_t i = rule_(from_.index, entities.data(), count, hidden); i-- != 0;) {
                ranks[hidden[i]] = ranks[--count];
            }
        }
        found_.truncate(found_.size() - entities.size() + count);
        if (found_.size() / 2 > room()) keep_best();
    }

    [[nodiscard]] view_rank<S> rank_of(std::uint32_t entity, S squared) const noexcept {
        return has_cap() ? from_.rank_under_cap(entity, squared) : from_.rank_under_budget(entity, squared);
    }

    /// A shape is no nearer than its bounds, which take far less time to measure.
    [[nodiscard]] bool may_bounds_beat_cutoff(std::uint32_t entity) const noexcept {
        return rank_of(entity, distance_squared(from_.core, from_.tree.body_of(entity).core)) < *cutoff_;
    }

    void keep_best() noexcept {
        quickselect(found_.begin(), &found_[room()], found_.end(), is_less{});
        found_.truncate(room() + 1);
        raise_cutoff(found_.back());
    }

    view_rank<S>* make_room(std::size_t count) {
        found_.reserve_more(count);
        found_.resize(found_.size() + count);
        return found_.end() - count;
    }

    const viewpoint<S, N>& from_;
    const perceiver_options<S>& options_;
    rule_ref rule_;
    survey_workspace<S, N>& out_;
    scratch<view_rank<S>>& found_;
    std::optional<view_rank<S>> cutoff_;
    S within_radius_;  // These two are squared distances.
    S within_cutoff_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
