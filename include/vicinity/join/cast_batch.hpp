// Many short casts at once, as a join.
//
// The sphere around each path goes into a row set of its own, and is paired with the bodies that it overlaps. Bullets
// often outnumber what they can hit, and the join then lets the bodies be the probes. Only a pair that passes a closer
// look goes to the exact test.
#pragma once

#include <vicinity/geometry/algorithms/path_capsule.hpp>
#include <vicinity/join/best_hit.hpp>
#include <vicinity/join/pairs.hpp>
#include <vicinity/join/row_sorter.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task does, and its scratch: `read`, `cast_at` for each set, `cast_long_paths`, and `finish`.
template <scalar S, std::size_t N>
class cast_batch {
public:
    /// Enough to spare most bodies a second look, and few enough to stay in the cache.
    static constexpr std::size_t most_paths = 8192;

    explicit cast_batch(memory* resource) noexcept
        : paths_(resource),
          capsules_(resource),
          spheres_(resource),
          sorted_(resource),
          slots_(resource),
          long_paths_(resource),
          hits_(resource),
          to_bodies_(resource) {}

    static void parts(auto list) {
        list(&cast_batch::paths_, &cast_batch::capsules_, &cast_batch::spheres_, &cast_batch::sorted_,
             &cast_batch::slots_, &cast_batch::long_paths_, &cast_batch::hits_, &cast_batch::to_bodies_);
    }

    /// Takes some of a request's paths. One whose sphere would be wider than `widest_radius` is *long*.
    VICINITY_NOINLINE void read(const cast_batch_request<S, N>& request, std::size_t first, std::uint32_t count,
                                S widest_radius) {
        request_ = &request;
        paths_.resize(count);
        capsules_.resize(count);
        hits_.resize(count);
        to_bodies_.resize(count);
        long_paths_.clear();
        spheres_.resize(count, {.has_radii = true});
        request.read_paths(first, {paths_.data(), count});
        const body_arrays<S, N> spheres = spheres_.arrays();
        std::uint32_t short_count = 0;
        for (std::uint32_t i = 0; i < count; ++i) {
            const errc error = paths_[i].validate();
            hits_[i] = {first + i, {none, unlimited<S>}, error};
            if (error != errc::ok) continue;
            const path_capsule<S, N> around = capsules_[i] = capsule_around(paths_[i]);
            const vec<S, N> half = (around.to - around.from) * S{0.5};
            const S radius = length(half) + around.radius;
            if (radius > widest_radius) [[unlikely]] {
                long_paths_.push_back(i);
                continue;
            }
            for (std::size_t a = 0; a < N; ++a) spheres.lower[a][short_count] = around.from[a] + half[a];
            spheres.radii[short_count] = radius;
            spheres.ids[short_count++] = i;
        }
        row_sorter<S, N>::sort(sorted_, 0, spheres_.view(), short_count, 0, slots_);
    }

    /// The spheres around the short paths.
    [[nodiscard]] const row_set<S, N>& short_paths() const noexcept { return sorted_; }

    /// Casts the short paths at a set's bodies that are on these layers.
    VICINITY_NOINLINE void cast_at(const row_set<S, N>& set, layer_mask layers) {
        const pair_rule<S, N> rule{.reach = reach_rule::within_distance, .layers = {.second = layers}, .leans = true};
        const body_view<S, N> bodies = set.bodies.view();
        pair_join<S, N>(sorted_, set, rule).run([&](const slot_pairs& found) {
            const std::size_t kept = sift(bodies, found);
            for (std::size_t i = 0; i < kept; ++i) {
                const std::uint32_t slot = found.seconds[i];
                decide(found.firsts[i], bodies.ids[slot],
                       [&](const sweep<S, N>& path) { return first_touch(path, bodies.at(slot)); });
            }
            return true;
        });
    }

    /// Takes pairs of a slot of the short paths, and a slot of some bodies. It keeps those that are likely to be hits,
    /// with the paths' numbers in place of their slots, and returns how many.
    [[nodiscard]] std::size_t sift(const body_view<S, N> bodies, const slot_pairs found) const noexcept {
        const std::uint32_t* const path_of = sorted_.bodies.ids();
        std::size_t kept = 0;
        for (std::size_t i = 0; i < found.count; ++i) {
            const std::uint32_t path = found.firsts[kept] = path_of[found.firsts[i]];
            const std::uint32_t slot = found.seconds[kept] = found.seconds[i];
            const bool may_touch =
                capsules_[path].may_touch({bodies.core_at(slot), bodies.radius_at(slot), body_kind::box});
            kept += static_cast<std::size_t>(may_touch & (bodies.layers_at(slot) != 0));
        }
        return kept;
    }

    /// Casts one path at one body. `first_touch(sweep)` is the exact test.
    template <class FirstTouch>
    void decide(std::uint32_t path, std::uint32_t id, const FirstTouch& first_touch) {
        if (request_->goal == cast_goal::any_hit && hits_[path].found.entity != none) return;
        const sweep<S, N> exact(paths_[path]);
        if (const std::optional<S> distance = first_touch(exact)) offer(path, id, *distance, exact.length());
    }

    [[nodiscard]] const plain_path<S, N>& path(std::uint32_t number) const noexcept { return paths_[number]; }

    /// Calls `cast(path, confirm)` for each long path, which returns its hit.
    void cast_long_paths(function_ref<found_entity<S>(const plain_path<S, N>&, hit_test<S>)> cast) {
        for (const std::uint32_t path : long_paths_) {
            const confirm_for confirm{*request_, hits_[path].path};
            hits_[path].found = cast(paths_[path], confirm.if_any());
        }
    }

    /// The last step. It leaves the paths that have hit something or are bad, in order.
    void finish() noexcept {
        std::size_t kept = 0;
        for (const path_hit<S> each : hits_) {
            hits_[kept] = each;
            kept += static_cast<std::size_t>((each.found.entity != none) | (each.error != errc::ok));
        }
        hits_.truncate(kept);
    }

    [[nodiscard]] slice<const path_hit<S>> hits() const noexcept { return hits_; }

private:
    /// The user's test, for one path.
    struct confirm_for {
        const cast_batch_request<S, N>& request;
        std::size_t path;

        S operator()(std::uint32_t id, S distance) const { return request.confirm(path, id, distance); }

        [[nodiscard]] hit_test<S> if_any() const noexcept {
            return request.confirm ? hit_test<S>(*this) : hit_test<S>();
        }
    };

    void offer(std::uint32_t path, std::uint32_t id, S to_body, S path_length) {
        found_entity<S>& found = hits_[path].found;
        const confirm_for confirm{*request_, hits_[path].path};
        best_hit<S> best(request_->goal, confirm.if_any());
        if (found.entity != none) best.resume(found, to_bodies_[path]);
        best.offer(id, to_body, path_length);
        found = best.found();
        to_bodies_[path] = best.to_body();
    }

    const cast_batch_request<S, N>* request_ = nullptr;
    scratch<plain_path<S, N>> paths_;
    scratch<path_capsule<S, N>> capsules_;
    body_columns<S, N> spheres_;  // Their ids are the paths' numbers.
    row_set<S, N> sorted_;
    column<std::uint32_t> slots_;
    scratch<std::uint32_t> long_paths_;
    scratch<path_hit<S>> hits_;
    scratch<S> to_bodies_;  // For each path that has a hit, how far the body itself is.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
