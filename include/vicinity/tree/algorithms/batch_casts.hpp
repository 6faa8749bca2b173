// Many casts at once. Bullets come in swarms, so short paths are put in groups by the cell of a grid in which they
// start. A group searches the tree once, and each of its paths then tests only what that search found.
#pragma once

#include <vicinity/search/strip_index.hpp>
#include <vicinity/tree/algorithms/candidate_bodies.hpp>
#include <vicinity/tree/algorithms/casts.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task does.
template <scalar S, std::size_t N>
class batch_caster {
    using group = path_group<S, N>;

public:
    /// Enough for large groups, and few enough to stay in the cache.
    static constexpr std::size_t most_paths = 4096;

    batch_caster(const cast_batch_request<S, N>& request, const tree_list<S, N>& trees,
                 cast_workspace<S, N>& room) noexcept
        : request_(request),
          trees_(trees),
          room_(room),
          cell_size_(trees.begin() != trees.end() ? longest_short_path(trees.fullest()) : 1) {}

    /// Leaves the hits of some of the request's paths in the workspace, in order.
    void cast(std::size_t first, std::size_t count) {
        first_ = first;
        room_.paths.resize(count);
        room_.progress.resize(count);
        request_.read_paths(first, {room_.paths.data(), count});
        form_groups();
        for (const group& each : room_.groups) cast_group(each);

        room_.hits.resize(count);
        path_hit<S>* end = room_.hits.data();
        for (std::size_t i = 0; i < count; ++i) {
            *end = {first + i, room_.progress[i].found, room_.progress[i].error};
            end += static_cast<std::ptrdiff_t>(end->found.entity != none || end->error != errc::ok);
        }
        room_.hits.resize(static_cast<std::size_t>(end - room_.hits.data()));
    }

private:
    static constexpr std::uint32_t fewest_to_share = 3;
    static constexpr std::size_t most_meetings = 256;

    using candidate_index = strip_index<S, N, candidate_bodies<S, N>::capacity>;

    /// A path, and a candidate that it may hit.
    struct meeting {
        std::uint32_t path;
        std::uint32_t slot;
    };

    /// Adding this to a double rounds it to a whole number. Two cells with one key would only make a poor group.
    [[nodiscard]] VICINITY_INLINE static std::uint64_t key_of(const vec<S, N>& p, double cells_per_unit) noexcept {
        constexpr double rounder = 0x1.8p52;
        std::uint64_t key = 0;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            const double cell = product(static_cast<double>(p[a]), cells_per_unit) + rounder;
            key = (key + std::bit_cast<std::uint64_t>(cell)) * 0x9E37'79B9'7F4A'7C15U;
        }
        return key;
    }

    /// Long paths are cast at once.
    void form_groups() {
        const double cells_per_unit = 1 / static_cast<double>(padded(cell_size_));
        const std::uint32_t count = narrow(room_.paths.size());
        room_.groups.clear();
        room_.groups.reserve(count);
        room_.group_of_cell.restart(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            path_progress<S, N>& own = room_.progress[i];
            own.found = {none, 0};
            own.error = room_.paths[i].validate();
            if (own.error != errc::ok || trees_.begin() == trees_.end()) continue;
            own.sleeve = sleeve_of(room_.paths[i]);
            const aabb<S, N> bounds = own.sleeve.bounds();
            if (all_at_most(bounds.upper - bounds.lower, filled<N>(cell_size_)) == 0) [[unlikely]] {
                cast_alone(i);
                continue;
            }
            const std::uint64_t key = key_of(own.sleeve.from, cells_per_unit);
            const auto is_of_cell = [&](const group_entry& each) { return room_.groups[each.group].key == key; };
            std::uint32_t index = room_.group_of_cell.find(key, is_of_cell).group;
            if (index == none) {
                index = room_.group_of_cell.insert(key, {narrow(room_.groups.size())}).group;
                room_.groups.push_back({.key = key});
            }
            group& joined = room_.groups[index];

            own.next = std::exchange(joined.last_path, i);
            joined.bounds = hull(joined.bounds, bounds);
            ++joined.size;
        }
    }

    VICINITY_NOINLINE void cast_group(const group& paths) {
        const path_progress<S, N>* const progress = room_.progress.data();
        if (paths.size < fewest_to_share || !candidates_.gather(trees_, body_of(paths.bounds), 0)) {
            for (std::uint32_t path = paths.last_path; path != none; path = progress[path].next) cast_alone(path);
            return;
        }
        if (candidates_.slot_count() == 0) return;
        const candidate_index index(paths.bounds, candidates_.slot_count(),
                                    [&](std::uint32_t slot) VICINITY_INLINE_LAMBDA {
                                        const body<S, N> each = candidates_.at(slot);
                                        return inflated(each.core, product(each.radius, 1 + 64 * epsilon<S>));
                                    });
        meeting meetings[most_meetings + candidate_bodies<S, N>::capacity + 2];
        meeting* end = meetings;
        for (std::uint32_t path = paths.last_path; path != none; path = progress[path].next) {
            const auto extent = index.extent_of(progress[path].sleeve.bounds());
            for (std::uint32_t word = 0; word != index.word_count(); ++word)
                end = list_meetings(path, word * index.boxes_a_word, index.touching(extent, word), end);
            if (end >= meetings + most_meetings) decide(sifted({meetings, std::exchange(end, meetings)}));
        }
        decide(sifted({meetings, end}));
    }

    /// Most paths meet no more than two, and no one can predict how many. So those two are listed with no branch.
    VICINITY_INLINE static meeting* list_meetings(std::uint32_t path, std::uint32_t first_slot, std::uint64_t slots,
                                                  meeting* out) noexcept {
        do {
            VICINITY_UNROLL
            for (int i = 0; i < 2; ++i, slots &= slots - 1) {
                *out = {path,
                        first_slot + static_cast<std::uint32_t>(std::countr_zero(slots | std::uint64_t{1} << 63U))};
                out += static_cast<std::ptrdiff_t>(slots != 0);
            }
        } while (slots != 0);
        return out;
    }

    /// Keeps those in which the path is likely to hit.
    VICINITY_NOINLINE slice<const meeting> sifted(slice<meeting> meetings) const noexcept {
        std::size_t kept = 0;
        for (const meeting each : meetings) {
            meetings[kept] = each;
            kept += static_cast<std::size_t>(room_.progress[each.path].sleeve.may_touch(candidates_.at(each.slot)));
        }
        return meetings.first(kept);
    }

    /// Each path's meetings follow each other.
    VICINITY_NOINLINE void decide(slice<const meeting> meetings) {
        for (const meeting *each = meetings.data(), *const end = each + meetings.size(); each != end;) {
            const std::uint32_t path = each->path;
            const sweep<S, N> exact(room_.paths[path]);
            const confirm_for confirm{request_, first_ + path};
            best_hit<S> best(request_.goal, confirm.if_any());
            for (bool proceed = true; each != end && each->path == path; ++each) {
                const std::optional<S> distance =
                    proceed ? first_touch(exact, candidates_.at(each->slot)) : std::nullopt;
                if (distance) proceed = best.offer(candidates_.entities()[each->slot], *distance, exact.length());
            }
            room_.progress[path].found = best.found();
        }
    }

    VICINITY_NOINLINE void cast_alone(std::uint32_t path) {
        const confirm_for confirm{request_, first_ + path};
        room_.progress[path].found = cast_once(request_.goal, room_.paths[path], trees_, confirm.if_any());
    }

    /// The user's test, for one path.
    struct confirm_for {
        const cast_batch_request<S, N>& request;
        std::size_t path;

        S operator()(std::uint32_t entity, S distance) const { return request.confirm(path, entity, distance); }
        [[nodiscard]] hit_test<S> if_any() const noexcept {
            return request.confirm ? hit_test<S>(*this) : hit_test<S>();
        }
    };

    const cast_batch_request<S, N>& request_;
    const tree_list<S, N>& trees_;
    cast_workspace<S, N>& room_;
    S cell_size_;
    std::size_t first_ = 0;
    candidate_bodies<S, N> candidates_;
};

template <scalar S, std::size_t N>
bool tree_engine<S, N>::cast_batch(const cast_batch_request<S, N>& request, const search_scope& scope,
                                   executor_ref execute, function_ref<bool(slice<const path_hit<S>>)> sink) const {
    constexpr std::size_t most_paths = batch_caster<S, N>::most_paths;
    const tree_list<S, N> trees(*this, scope);
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_,
                                                             scope.workspace != nullptr ? scope.workspace : resource());
    const std::size_t paths_a_round = execute.is_serial() ? most_paths : most_paths * most_tasks;
    for (std::size_t first = 0; first < request.count; first += paths_a_round) {
        const task_split split = split_for(execute, lesser(request.count - first, paths_a_round), 256);
        pass_workspace<S, N>* const workspaces = loan.take(split.tasks);
        execute.run(split.tasks, [&](std::size_t task) {
            batch_caster<S, N>(request, trees, workspaces[task].casts)
                .cast(first + split.start(task), split.start(task + 1) - split.start(task));
        });
        for (const pass_workspace<S, N>& each : slice(workspaces, split.tasks)) {
            if (!sink({each.casts.hits.data(), each.casts.hits.size()})) return false;
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
