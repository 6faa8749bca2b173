// Finds the candidates that may enter a view. In a crowd, most are turned away by their distance alone.
#pragma once

#include <vicinity/interest/algorithms/candidates.hpp>
#include <vicinity/interest/algorithms/distances.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Leaves in `out.newcomers` the unpinned candidates that are visible, ranked as the cap ranks them, or if there is
/// none as the budget does. It may leave out those that have no chance: the cap's or the budget's worth of better ones,
/// and one more, are then there.
template <scalar S, std::size_t N>
class newcomer_search {
    static constexpr std::uint32_t block_size = 64;

public:
    VICINITY_INLINE newcomer_search(const viewpoint<S, N>& from, rule_ref rule, survey_workspace<S, N>& out) noexcept
        : from_(from),
          options_(from.eye.options),
          rule_(rule),
          out_(out),
          found_(out.newcomers),
          within_radius_(radius_squared(options_.radius)),
          within_bar_(within_radius_) {}

    /// From now on, only what ranks before this is wanted.
    void raise_bar(const view_rank<S>& bar) noexcept {
        bar_ = bar;
        const S squared = !has_cap() ? bar.measure : (bar.measure < 0 ? -1 : square(padded(bar.measure)));
        within_bar_ = lesser(within_radius_, squared);
    }

    VICINITY_INLINE void run(const scratch<std::uint32_t>& candidates) {
        found_.clear();
        out_.considered.clear();
        out_.places.resize(candidates.size() + lane_count);
        center_distances<S, N> distances({candidates.data(), candidates.size()}, out_.distances);
        const bool do_only_favored_outrank = does_priority_count() && bar_->priority >= 0;
        const std::uint32_t count =
            distances.measure(from_, side_of_limit::within, do_only_favored_outrank ? within_bar_ : widest_limit(),
                              needs_judging | (do_only_favored_outrank ? is_favored : 0), out_.places.data());
        if (count == 0) return;
        if (count / 2 <= room() || count <= lane_count) return consider_picked(candidates, distances, count);
        consider_crowd(candidates, distances);
    }

    [[nodiscard]] static view_rank<S> rank_under_budget(const viewpoint<S, N>& from, std::uint32_t entity,
                                                        S squared) noexcept {
        const int priority = from.eye.options.budget_by_priority ? from.store.entities.priorities[entity] : 0;
        return {priority, entity | view_rank<S>::newcomer_bit, squared, squared};
    }

private:
    [[nodiscard]] bool has_cap() const noexcept { return options_.cap != no_limit; }

    [[nodiscard]] std::size_t room() const noexcept { return has_cap() ? options_.cap : options_.budget; }

    /// Whether an entity beyond the bar's distance could still beat it.
    [[nodiscard]] bool does_priority_count() const noexcept {
        return bar_ && from_.store.entities.with_priority != 0 && (has_cap() || options_.budget_by_priority);
    }
    [[nodiscard]] S widest_limit() const noexcept { return does_priority_count() ? within_radius_ : within_bar_; }

    /// Far more are in range than there is room for. The nearest few set a bar that turns the others away.
    VICINITY_NOINLINE void consider_crowd(const scratch<std::uint32_t>& candidates,
                                          const center_distances<S, N>& distances) {
        const S near_limit = lesser(distances.limit_around(room()), widest_limit());
        consider_picked(candidates, distances, distances.pick_within(near_limit, out_.places.data()));
        if (found_.size() > room()) keep_best();
        consider_picked(candidates, distances, distances.pick_between(near_limit, widest_limit(), out_.places.data()));
    }

    /// Goes a block at a time, since each may raise the bar for the next.
    VICINITY_NOINLINE void consider_picked(const scratch<std::uint32_t>& candidates,
                                           const center_distances<S, N>& distances, std::uint32_t picked) {
        for (std::uint32_t first = 0; first < picked; first += block_size) {
            const int* const priorities = does_priority_count() ? from_.store.entities.priorities.data() : nullptr;
            const int priority = bar_ ? bar_->priority : 0;
            const S limit = within_bar_;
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
    VICINITY_INLINE void consider(slice<std::uint32_t> entities) {
        view_rank<S>* const ranks = make_room(entities.size());
        std::uint32_t count = 0;
        for (const std::uint32_t entity : entities) {
            if (from_.judge(entity, false) != visibility::in_range) continue;
            ranks[count] = has_cap() ? from_.rank_under_cap(entity, false)
                                     : rank_under_budget(from_, entity, from_.distance_squared_to(entity));
            if (!bar_ || ranks[count] < *bar_) entities[count++] = entity;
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

    void keep_best() noexcept {
        select_best(found_.begin(), found_.end(), room() + 1);
        found_.truncate(room() + 1);
        raise_bar(found_.back());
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
    maybe<view_rank<S>> bar_;
    S within_radius_;  // These two are squared distances.
    S within_bar_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
