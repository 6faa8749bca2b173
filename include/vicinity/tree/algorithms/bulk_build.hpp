// Sorts a batch down a tree, several levels at a time. Each round lays a grid over a node whose lines are exactly those
// of the cells to come, and counts the items into it. The counts then say which nodes divide.
#pragma once

#include <vicinity/tree/algorithms/division.hpp>
#include <vicinity/tree/storage/workspaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A step's bits, with room between them for those of the other axes. Interleaved, they make a Morton code, in which
/// each group of `N` bits is the child to take on one level.
template <std::size_t N>
inline constexpr auto spread_bits = [] {
    struct {
        std::uint16_t of[64];
    } table{};
    for (std::uint32_t i = 1; i < 64; ++i)
        table.of[i] = static_cast<std::uint16_t>(std::uint32_t{table.of[i / 2]} << N | i % 2);
    return table;
}();

template <scalar S, std::size_t N>
class bulk_build {
    using item = batch_item<S, N>;

public:
    bulk_build(forest<S, N>& trees, tree_index tree, batch_workspace<S, N>& batch, layer_mask layers,
               entity_table& entities) noexcept
        : trees_(trees),
          tree_(tree),
          batch_(batch),
          layers_(layers),
          entities_(entities),
          rounds_(batch.items.resource()) {}

    /// If it throws, some of the items are in, and `undo_divisions` must follow their removal.
    void run() {
        trees_.provide_for(layers_);
        insert_overflow();
        const std::uint32_t count = narrow(batch_.items.size());
        batch_.spare.resize(count);
        batch_.bins.resize(count);
        // Ordinary leaves take about this much, and the pools need not grow step by step.
        trees_.store_.reserve_more(count / 5);
        // Tuning a tree that is half built would be wasted.
        const bool is_most_of_the_tree = count > trees_[tree_].size;
        if (is_most_of_the_tree) trees_.roots_[tree_].divisions_until_tuning = count;

        const node_index top = trees_[tree_].top();
        if (count != 0 && !takes_all(top, {batch_.items.data(), count})) rounds_.push_back({top, 0, count, false});
        while (!rounds_.empty()) {
            const round next = rounds_.back();
            rounds_.pop_back();
            sort_below(next);
        }
        if (is_most_of_the_tree) trees_.retune(tree_);
    }

    /// Merges what a failed build divided in vain.
    void undo_divisions() noexcept {
        trees_.roots_[tree_].divisions_until_tuning = 0;
        trees_.merge_all(tree_, trees_.rule().max_objects / 2, entities_);
    }

private:
    /// A branch, and the items that are still to be sorted among its children.
    struct round {
        node_index branch;
        std::uint32_t begin;
        std::uint32_t end;
        bool is_in_spare;
    };

    /// 4,096 bins, whose counts fit the first-level cache.
    static constexpr std::uint32_t most_levels = 12 / N;

    /// One axis of a round's grid.
    class grid_lines {
    public:
        void draw(S lower, S middle, S upper, std::uint32_t levels) noexcept {
            const std::uint32_t steps = 1U << levels;
            ruler_ = {lower, upper, steps};
            lines_[0] = lower;
            lines_[steps / 2] = middle;
            lines_[steps] = upper;
            for (std::uint32_t half = steps / 4; half != 0; half /= 2) {
                for (std::uint32_t i = half; i < steps; i += 2 * half) {
                    lines_[i] = midway(lines_[i - half], lines_[i + half]);
                }
            }
            lines_[steps] = vacant<S>;
        }

        [[nodiscard]] VICINITY_INLINE std::uint32_t bits_at(S coordinate) const noexcept {
            std::size_t step = ruler_.step_of(coordinate);
            while (coordinate < lines_[step]) --step;
            while (coordinate >= lines_[step + 1]) ++step;
            return spread_bits<N>.of[step];
        }

    private:
        ruler<S> ruler_;
        S lines_[(1U << most_levels) + 1];
    };

    [[nodiscard]] VICINITY_INLINE stored_entity<S, N> entity_of(const item& each) const noexcept {
        if (!trees_.has_bounds()) return {body_of(each.center), layers_, each.source};
        return {batch_.bodies[each.source], layers_, batch_.entities[each.source]};
    }

    /// Grows the top node as far as it can, and takes out of the batch what is still beyond it.
    void insert_overflow() {
        const node_index top = trees_[tree_].top();
        aabb<S, N> reached = trees_.site_of(top).cell;
        for (std::size_t i = 0; i < batch_.items.size();) {
            item& each = batch_.items[i];
            if (holds(reached, each.center)) {
                ++i;
            } else if (trees_.top_for(tree_, each.center, entities_) == top) {
                reached = trees_.site_of(top).cell;
            } else {
                trees_.insert(tree_, trees_.make_room(tree_, each.center, entities_), entity_of(each), entities_);
                each = batch_.items.back();
                batch_.items.pop_back();
            }
        }
    }

    /// Either a leaf takes the items, or the node is a branch from now on.
    bool takes_all(node_index index, slice<const item> items) {
        if (!trees_[index].is_leaf()) return false;
        const std::uint32_t total = trees_[index].count() + narrow(items.size());
        if (trees_.must_divide(index, total)) {
            trees_.divide(index, entities_);
            return false;
        }
        for (const item& each : items) entities_.prefetch(entity_of(each).index);
        trees_.reserve_leaf(index, total, entities_);
        for (const item& each : items) trees_.append(index, entity_of(each), entities_);
        trees_.note_arrivals(tree_, index, narrow(items.size()), layers_);
        if (trees_.has_bounds()) trees_.refit_bounds(index);
        return true;
    }

    void sort_below(const round& own) {
        // A cell that the tree has grown by is not divided midway, so its children's lines do not make a grid.
        const auto affordable = static_cast<std::uint32_t>(std::bit_width((own.end - own.begin) / 2)) / narrow(N);
        const std::uint32_t levels = trees_.site_of(own.branch).depth < 0 ? 1 : clamped(affordable, 1U, most_levels);
        sort(own, levels);
        hand_down(own.branch, 0, levels, !own.is_in_spare);
    }

    /// Into the other array, in the order of a depth-first walk.
    void sort(const round& own, std::uint32_t levels) {
        const aabb<S, N>& cell = trees_.site_of(own.branch).cell;
        grid_lines axes[N];
        for (std::size_t a = 0; a < N; ++a) {
            axes[a].draw(cell.lower[a], trees_[own.branch].middle[a], cell.upper[a], levels);
        }
        batch_.starts.assign((std::size_t{1} << N * levels) + 2, 0);
        std::uint32_t* const starts = batch_.starts.data();
        std::uint16_t* const bins = batch_.bins.data();
        const std::uint32_t begin = own.begin;
        const std::uint32_t end = own.end;
        const item* const from = (own.is_in_spare ? batch_.spare : batch_.items).data();
        item* const to = (own.is_in_spare ? batch_.items : batch_.spare).data();

        for (std::size_t i = begin; i != end; ++i) {
            const vec<S, N> p = from[i].center;
            std::uint32_t bin = 0;
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) bin |= axes[a].bits_at(p[a]) << a;
            bins[i] = static_cast<std::uint16_t>(bin);
            ++starts[bin + 2];
        }
        // A counting sort. The counts were kept two places up, so after this sum a bin's start is one place up. It
        // serves as the cursor, and so ends as the start of the next bin, which is the place that belongs to that one.
        std::uint32_t total = begin;
        for (std::uint32_t& each : batch_.starts) each = total += each;
        for (std::size_t i = begin; i != end; ++i) to[starts[bins[i] + 1]++] = from[i];
    }

    /// Gives a branch's children their items, which are in the bins from `first_bin` on.
    void hand_down(node_index branch, std::uint32_t first_bin, std::uint32_t levels, bool is_in_spare) {
        const std::uint32_t bins_each = 1U << N * (levels - 1);
        const item* const items = (is_in_spare ? batch_.spare : batch_.items).data();
        for (std::uint32_t child = 0; child < forest<S, N>::child_count; ++child) {
            const std::uint32_t bin = first_bin + child * bins_each;
            const round share{trees_[branch].child(child), batch_.starts[bin], batch_.starts[bin + bins_each],
                              is_in_spare};
            if (share.begin == share.end || takes_all(share.branch, {items + share.begin, items + share.end})) continue;
            if (levels == 1) {
                rounds_.push_back(share);
            } else {
                hand_down(share.branch, bin, levels - 1, is_in_spare);
            }
        }
    }

    forest<S, N>& trees_;
    tree_index tree_;
    batch_workspace<S, N>& batch_;
    layer_mask layers_;
    entity_table& entities_;
    local_buffer<round, 512> rounds_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
