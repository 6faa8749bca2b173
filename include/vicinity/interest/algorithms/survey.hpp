// A survey: what one perceiver should see now, and how that differs from what it does.
//
//   1. Who must leave. Distances to centers clear most of the view, and only the rest are judged in full.
//   2. Who may enter: the candidates that are visible, and that outrank the last member of a full view.
//   3. The cap keeps the best of both. The budget then holds back some newcomers, and pins add theirs.
//   4. The differences are written down, as events to be and as edits for the commit. The view itself is only read.
#pragma once

#include <vicinity/interest/algorithms/candidates.hpp>
#include <vicinity/interest/algorithms/newcomers.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// It writes only through the keeper and to its task's workspace, so surveys may run side by side.
template <scalar S, std::size_t N>
class view_survey {
public:
    view_survey(const viewpoint<S, N>& from, rule_ref rule, candidate_keeper<S, N>& keeper,
                survey_workspace<S, N>& out) noexcept
        : from_(from), options_(from.eye.options), view_(from.view()), rule_(rule), keeper_(keeper), out_(out) {}

    view_backlog<S> run() {
        out_.leave_causes.extend(view_.size(), std::nullopt);
        out_.places.resize(view_.size() + lane_count);
        const bool has_pins = from_.store.pins.has_any(from_.index);
        center_distances<S, N> distances(view_, out_.view_distances);
        review_view(distances, keeper_.take_doubt() || (has_pins && has_released_pin()));
        if (rule_) ask_about_view();

        // Those that are pinned take no room, so the view may have some in spite of its size.
        const bool may_be_full = options_.cap != 0 && view_.size() - leaving_ >= options_.cap;
        const std::optional<view_rank<S>> cutoff = may_be_full ? worst_of_full_view(distances) : std::nullopt;
        const slice<const std::uint32_t> candidates = keeper_.candidates(cutoff);
        newcomer_search<S, N> search(from_, rule_, out_);
        if (cutoff) search.raise_cutoff(*cutoff);
        search.run(candidates);

        if (view_.size() - leaving_ + out_.newcomers.size() > options_.cap) apply_cap(distances);
        if (out_.newcomers.size() > options_.budget) apply_budget();
        if (has_pins) add_pinned_newcomers(candidates.size());

        if (leaving_ != 0) write_leaves();
        if (!out_.newcomers.empty()) write_enters();
        return backlog_;
    }

private:
    // Who must leave

    /// An entity that was pinned in another space may be at a distance that would keep it in view.
    [[nodiscard]] bool has_released_pin() const noexcept {
        bool has_one = false;
        from_.store.pins.for_each_of_perceiver(
            from_.index, [&](const pin_table::pin& pin) { has_one = has_one || pin.reasons == 0; });
        return has_one;
    }

    /// An entity whose center is in range stays, unless the view is in doubt. Only the others are judged in full.
    void review_view(center_distances<S, N>& distances, bool is_in_doubt) {
        const S limit = is_in_doubt ? -1 : radius_squared(total_distance(options_.radius, options_.margin));
        std::uint32_t* const places = out_.places.data();
        const std::uint32_t doubtful = distances.measure(from_, side_of_limit::beyond, limit, 0, places);
        const entity_traits<S>* const traits = from_.store.entities.traits.data();
        for (const std::uint32_t place : slice(places, doubtful)) VICINITY_PREFETCH(traits + view_[place]);
        for (const std::uint32_t place : slice(places, doubtful)) {
            if (!is_in_doubt && distances[place] <= radius_squared(traits[view_[place]].reach)) continue;
            const visibility verdict = from_.judge(view_[place], true);
            if (!is_seen(verdict)) let_go(place, cause_of_leave(view_[place], verdict));
        }
    }

    /// The rule gets each run of the view that lies between two leavers.
    void ask_about_view() {
        std::uint32_t* const hidden = out_.places.data();
        std::uint32_t leavers_ahead = leaving_;
        for (std::uint32_t first = 0, end = 0; first < view_.size(); first = end + 1, --leavers_ahead) {
            end = leavers_ahead == 0 ? narrow(view_.size()) : first;
            while (end < view_.size() && !out_.leave_causes[end]) ++end;
            const std::uint32_t count = rule_(from_.index, view_.data() + first, end - first, hidden);
            for (const std::uint32_t place : slice(hidden, count)) let_go(first + place, cause::filtered);
        }
    }

    void let_go(std::uint32_t place, cause why) noexcept {
        VICINITY_ASSERT(!out_.leave_causes[place]);
        out_.leave_causes[place] = why;
        ++leaving_;
    }

    // The cap and the budget

    [[nodiscard]] bool competes(std::uint32_t place) const noexcept {
        return !out_.leave_causes[place] && !from_.is_pinned(view_[place]);
    }

    /// A full view admits only what beats its last member, which in most updates is nothing. The cutoff may be a little
    /// too low, since `apply_cap` has the last word.
    [[nodiscard]] std::optional<view_rank<S>> worst_of_full_view(
        const center_distances<S, N>& distances) const noexcept {
        const entity_store<S, N>& entities = from_.store.entities;
        const bool do_all_compete = leaving_ == 0 && !from_.store.pins.has_any(from_.index);
        // Priorities and distances come in no pattern, so each member becomes one number, and the greatest is found
        // with no branch. Squares order as their bits do, and the upper 32 of those are close enough.
        constexpr unsigned dropped_bits = 8 * sizeof(S) - 32;
        std::uint64_t worst = 0;
        std::size_t count = view_.size();
        for (std::uint32_t place = 0; place < view_.size(); ++place) {
            if (!do_all_compete && !competes(place)) {
                --count;
                continue;
            }
            const std::uint32_t lowness = INT32_MAX - static_cast<std::uint32_t>(entities.priorities[view_[place]]);
            worst = greater(
                worst, std::uint64_t{lowness} << 32U | std::bit_cast<bits_of<S>>(distances[place]) >> dropped_bits);
        }
        if (count < options_.cap) return std::nullopt;
        const bits_of<S> rounded_up =
            static_cast<bits_of<S>>(worst << dropped_bits) | ((bits_of<S>{1} << dropped_bits) - 1);
        const auto squared = std::bit_cast<S>(rounded_up);  // A body is no farther than its center.
        return view_rank<S>{static_cast<int>(INT32_MAX - static_cast<std::uint32_t>(worst >> 32U)), none,
                            padded(square_root(squared)) - options_.margin, squared};
    }

    /// Ranks the newcomers and the members that any of them may outrank, and returns how many places those compete for.
    /// A newcomer is mostly at the edge of the view, so those are few.
    std::size_t rank_contenders(const center_distances<S, N>& distances) {
        out_.ranks.clear();
        view_rank<S> best;
        S safe_limit = -1;  // A view that is over its cap has no safe place.
        if (view_.size() - leaving_ <= options_.cap) {
            best = *std::min_element(out_.newcomers.begin(), out_.newcomers.end());
            safe_limit = product(radius_squared(total_distance(best.measure, options_.margin)), S{0.999F});
        }
        const bool do_all_compete = leaving_ == 0 && !from_.store.pins.has_any(from_.index);
        const int* const priorities = from_.store.entities.priorities.data();
        std::size_t room = options_.cap;
        for (std::uint32_t place = 0; place < view_.size(); ++place) {
            if (!do_all_compete && !competes(place)) continue;
            if (priorities[view_[place]] >= best.priority && distances[place] < safe_limit) {
                --room;
            } else {
                out_.ranks.push_back(from_.rank_in_view(view_[place]));
            }
        }
        for (const view_rank<S>& each : out_.newcomers) out_.ranks.push_back(each);
        return room;
    }

    /// For each newcomer that must wait for the budget, the best of those that it outranks keeps its place, so that a
    /// full view stays full.
    void apply_cap(const center_distances<S, N>& distances) {
        const std::size_t room = rank_contenders(distances);
        scratch<view_rank<S>>& ranks = out_.ranks;
        if (ranks.size() <= room) return;
        if (room != 0) {
            quickselect(ranks.begin(), &ranks[room - 1], ranks.end(), is_less{});
            backlog_.last_within_cap = ranks[room - 1];
        }

        out_.newcomers.clear();
        view_rank<S>* const outranked = ranks.begin() + room;
        view_rank<S>* end = outranked;
        for (const view_rank<S>& each : ranks) {
            if (&each < outranked && each.is_newcomer()) out_.newcomers.push_back(each);
            if (&each >= outranked && !each.is_newcomer()) *end++ = each;
        }
        const std::size_t waiting = out_.newcomers.size() - lesser(out_.newcomers.size(), options_.budget);
        const std::size_t spared = lesser(waiting, static_cast<std::size_t>(end - outranked));
        if (spared != 0) quickselect(outranked, outranked + spared, end, is_less{});
        for (const view_rank<S>& each : slice(outranked + spared, end)) {
            let_go(from_.store.views.place_of(from_.eye.view, each.entity()), cause::capped);
        }
    }

    void apply_budget() noexcept {
        for (view_rank<S>& each : out_.newcomers) {
            each = from_.rank_under_budget(each.entity(), each.distance_squared);
        }
        quickselect(out_.newcomers.begin(), &out_.newcomers[options_.budget], out_.newcomers.end(), is_less{});
        out_.newcomers.truncate(options_.budget);
        backlog_.exists = true;
    }

    void add_pinned_newcomers(std::size_t candidate_count) {
        from_.store.pins.for_each_of_perceiver(from_.index, [&](const pin_table::pin& pin) {
            if (pin.reasons == 0 || from_.store.views.has(from_.eye.view, pin.entity)) return;
            if (!is_seen(from_.judge(pin.entity, false, rule_))) return;
            out_.newcomers.push_back({0, pin.entity, 0, from_.distance_squared_to(pin.entity)});
        });
        // A pinned entity may be anywhere among the candidates.
        out_.considered.resize(candidate_count);
        for (std::uint32_t place = 0; place < out_.considered.size(); ++place) out_.considered[place] = place;
    }

    // The changes

    void write_leaves() {
        for (std::uint32_t place = 0, left = leaving_; left != 0; --left) {
            while (!out_.leave_causes[place]) ++place;
            const cause why = *std::exchange(out_.leave_causes[place], std::nullopt);
            out_.changes.append(from_.index, view_[place], transition::leave, why);
            out_.departures.append(from_.index, view_[place], place);
        }
        keeper_.add(departures());
    }

    [[nodiscard]] slice<const view_edit> departures() const noexcept {
        return {out_.departures.end() - leaving_, leaving_};
    }

    /// The events go nearest first, and the view takes them by index.
    void write_enters() {
        scratch<view_rank<S>>& newcomers = out_.newcomers;
        for (view_rank<S>& each : newcomers) each = {0, each.entity(), each.distance_squared};
        quicksort(newcomers.begin(), newcomers.end(), is_less{});
        for (view_rank<S>& each : newcomers) {
            out_.changes.append(from_.index, each.entity(), transition::enter, cause_of_enter(each.entity()));
            each.measure = static_cast<S>(each.entity());
        }
        quicksort(newcomers.begin(), newcomers.end(), is_less{});

        // Their places are found now, since the view is in the processor's cache, and will not be at the commit.
        std::uint32_t departed = 0;
        for (const view_rank<S>& each : newcomers) {
            const std::uint32_t place = from_.store.views.place_of(from_.eye.view, each.entity());
            while (departed != leaving_ && departures()[departed].place < place) ++departed;
            out_.arrivals.append(from_.index, each.entity(), place - departed);
        }
        keeper_.drop({out_.arrivals.end() - newcomers.size(), newcomers.size()});
    }

    [[nodiscard]] cause cause_of_leave(std::uint32_t entity, visibility verdict) const noexcept {
        const change_bits changes = from_.changes() | from_.store.entities.changes[entity];
        if ((changes & was_removed) != 0) return cause::removed;
        if (verdict == visibility::masked) return cause::filtered;
        if (verdict == visibility::own_entity) return cause::edited;
        if (from_.store.pins.find(from_.index, entity) != nullptr) return cause::pinned;
        if ((changes & was_transferred) != 0) return cause::transferred;
        return (changes & (was_moved | was_edited)) == was_moved ? cause::moved : cause::edited;
    }

    [[nodiscard]] cause cause_of_enter(std::uint32_t entity) const noexcept {
        const change_bits changes = from_.changes() | from_.store.entities.changes[entity];
        if (from_.is_pinned(entity)) return cause::pinned;
        if ((changes & was_added) != 0) return cause::added;
        if ((changes & was_transferred) != 0) return cause::transferred;
        if ((changes & was_filtered) != 0) return cause::filtered;
        if ((changes & was_edited) != 0) return cause::edited;
        if ((changes & was_moved) != 0) return cause::moved;
        return from_.eye.backlog.exists || view_.size() >= options_.cap ? cause::capped : cause::edited;
    }

    const viewpoint<S, N>& from_;
    const perceiver_options<S>& options_;
    slice<const std::uint32_t> view_;
    rule_ref rule_;
    candidate_keeper<S, N>& keeper_;
    survey_workspace<S, N>& out_;
    std::uint32_t leaving_ = 0;
    view_backlog<S> backlog_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
