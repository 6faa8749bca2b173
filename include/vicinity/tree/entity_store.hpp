// A tree's entities. Points and boxes have a cell tree each, so a tree of points pays nothing for boxes.
#pragma once

#include <vicinity/core/executor.hpp>
#include <vicinity/core/value_store.hpp>
#include <vicinity/core/whole_value.hpp>
#include <vicinity/tree/cell_tree.hpp>

namespace vicinity::detail {

struct entity_record : placement {
    layer_mask layers = all_layers;
    bool is_box = false;
};

struct index_pair {
    std::uint32_t first;
    std::uint32_t second;
};

struct pair_workspace {
    explicit pair_workspace(memory* resource) noexcept : pairs(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return pairs.bytes(); }

    alignas(128) scratch<index_pair> pairs;
};

template <scalar S, std::size_t N>
VICINITY_INLINE errc validate_key(const vec<S, N>& key) noexcept {
    return validate_position(key);
}

template <scalar S, std::size_t N>
VICINITY_INLINE errc validate_key(const aabb<S, N>& key) noexcept {
    if (is_in_range(key.lower) && is_in_range(key.upper)) {
        return all_at_most(key.lower, key.upper) != 0 ? errc::ok : errc::invalid_shape;
    }
    return is_finite(key.lower) && is_finite(key.upper) ? errc::out_of_range : errc::not_finite;
}

template <point Point>
VICINITY_INLINE vec_of<Point> key_of(const Point& position) {
    return to_vec(position);
}

template <point Point>
VICINITY_INLINE aabb_of<Point> key_of(const box<Point>& bounds) {
    return to_aabb(bounds);
}

template <point Point, class Value>
struct entity_store {
    using position = vec_of<Point>;
    using extent = aabb_of<Point>;

    explicit entity_store(const tree_options<Point>& chosen) noexcept
        : options(chosen),
          records(chosen.memory),
          values(chosen.memory),
          points(chosen),
          boxes(chosen),
          point_batch(chosen.memory),
          box_batch(chosen.memory),
          numbers(chosen.memory),
          workspaces(chosen.memory) {}

    static void parts(auto list) {
        list(&entity_store::records, &entity_store::values, &entity_store::points, &entity_store::boxes,
             &entity_store::point_batch, &entity_store::box_batch, &entity_store::numbers, &entity_store::workspaces);
    }

    template <class Key>
    VICINITY_INLINE static auto& choose(auto& for_points, auto& for_boxes) noexcept {
        if constexpr (key_traits<Key>::is_box) {
            return for_boxes;
        } else {
            return for_points;
        }
    }

    /// Calls `use(tree)` for the points and then, if there are any, for the boxes.
    template <class Use>
    VICINITY_INLINE bool for_each_tree(Use&& use) const {
        return use(points) && (boxes.empty() || use(boxes));
    }

    [[nodiscard]] VICINITY_INLINE position point_of(std::uint32_t index) const noexcept {
        return points.key_at(points.slot_of(records[index]));
    }
    [[nodiscard]] extent bounds_of(std::uint32_t index) const noexcept {
        return records[index].is_box ? boxes.key_at(boxes.slot_of(records[index])) : hull(point_of(index));
    }

    /// False if every entity passes the mask, so that most queries never read a record.
    [[nodiscard]] VICINITY_INLINE bool needs_test(layer_mask layers) const noexcept {
        return (layers & common_layers) == 0;
    }
    [[nodiscard]] VICINITY_INLINE bool is_on(std::uint32_t index, layer_mask layers) const noexcept {
        return (records[index].layers & layers) != 0;
    }

    void set_layers(std::uint32_t index, layer_mask layers) noexcept {
        records[index].layers = layers;
        common_layers &= layers;
    }

    /// An entity with a value and no place yet.
    template <class Key, class Source>
    VICINITY_INLINE std::uint32_t create(Source&& value, layer_mask layers) {
        values.emplace(records.prepare(), std::forward<Source>(value));
        common_layers &= layers;
        return records.add({{}, layers, key_traits<Key>::is_box}).index();
    }

    template <class Key, class Source>
    VICINITY_INLINE result<entity_handle> insert(const Key& key, Source&& value, layer_mask layers) {
        if (const errc error = validate_key(key); error != errc::ok) return error;
        if (records.is_full()) return errc::limit_reached;
        auto& tree = choose<Key>(points, boxes);
        const std::uint32_t leaf = tree.make_room_for(key, records);
        const std::uint32_t index = create<Key>(std::forward<Source>(value), layers);
        tree.insert_into(leaf, key, index, records);
        return records.handle_of(index);
    }

    /// In a bulk move, starts loading the leaf and then the slot of entities that come a little after the `i`th.
    VICINITY_INLINE void prefetch(std::span<const entity_handle> entities, std::size_t i) const noexcept {
        if (i + 24 >= entities.size()) return;
        const auto is_point = [&](entity_handle entity) {
            return records.contains(entity) && !records[entity.index()].is_box;
        };
        if (is_point(entities[i + 24])) VICINITY_PREFETCH(points.nodes() + records[entities[i + 24].index()].leaf);
        if (is_point(entities[i + 12])) points.prefetch(points.slot_of(records[entities[i + 12].index()]));
    }

    /// A box keeps its size, and gets this center.
    VICINITY_INLINE errc move(std::uint32_t index, const position& to) {
        if (!is_in_range(to)) return validate_position(to);
        if (records[index].is_box) return recenter(index, to);
        points.move(to, index, records);
        return errc::ok;
    }

    VICINITY_INLINE errc move(std::uint32_t index, const extent& to) {
        if (const errc error = validate_key(to); error != errc::ok) return error;
        if (records[index].is_box) {
            boxes.move(to, index, records);
        } else {
            const placement old = records[index];
            boxes.insert(to, index, records);
            points.remove(old, records);
            records[index].is_box = true;
        }
        return errc::ok;
    }

    /// Takes an entity out of the tree and makes its handle stale. Its value stays until `release`.
    void retire(std::uint32_t index) noexcept {
        const entity_record& record = records[index];
        if (record.leaf != none) record.is_box ? boxes.remove(record, records) : points.remove(record, records);
        records.retire(index);
    }

    void release(std::uint32_t index) noexcept {
        values.erase(index);
        records.recycle(index);
    }

    void remove(std::uint32_t index) noexcept {
        retire(index);
        release(index);
    }

    /// All or nothing. Leaves in `numbers` each element's index, or `none` if it was skipped.
    template <class KeyAt, class ValueAt>
    batch_report insert_all(std::size_t count, const KeyAt& key_at, const ValueAt& value_at, layer_mask layers) {
        using Key = decltype(key_at(std::size_t{0}));
        auto& tree = choose<Key>(points, boxes);
        auto& batch = choose<Key>(point_batch, box_batch);
        batch.clear();
        batch.reserve(count);
        numbers.clear();
        numbers.reserve(count);
        records.reserve(records.size() + count);
        values.reserve(records.size() + count);

        undo_guard guard([&] {
            for (std::size_t i = numbers.size(); i-- > 0;) {
                if (numbers[i] != none) remove(numbers[i]);
            }
            tree.merge_all(records);
        });
        batch_report report;
        for (std::size_t i = 0; i < count; ++i) {
            const Key key = key_at(i);
            const errc error = records.is_full() ? errc::limit_reached : validate_key(key);
            numbers.push_back(error == errc::ok ? create<Key>(value_at(i), layers) : none);
            if (error == errc::ok) {
                batch.push_back({key, numbers.back()});
            } else {
                note_skipped(report, i, error);
            }
        }
        report.accepted = batch.size();
        tree.insert_all({batch.data(), batch.size()}, records);
        guard.dismiss();
        return report;
    }

    void clear() noexcept {
        records.clear();
        values.clear();
        points.clear();
        boxes.clear();
        common_layers = all_layers;
    }

    [[nodiscard]] tree_stats stats() const noexcept {
        tree_stats total{.entities = records.size(), .memory_bytes = allocated_bytes(*this)};
        const auto add = [&](const auto& tree) {
            if (tree.has_root()) total.overflow += tree.nodes()[overflow_node].count;
            tree.for_each_node([&](std::uint32_t number) {
                const auto& node = tree.nodes()[number];
                ++(node.is_leaf() ? total.leaves : total.branches);
                total.depth = greater<int>(total.depth, node.depth);
                total.fullest_leaf = greater<std::size_t>(total.fullest_leaf, node.count);
            });
        };
        if (shows_point_leaves()) add(points);
        if (!boxes.empty()) add(boxes);
        total.leaves = greater<std::size_t>(total.leaves, 1);
        return total;
    }

    [[nodiscard]] bool shows_point_leaves() const noexcept { return boxes.empty() || !points.empty(); }

    tree_options<Point> options;
    slot_table<entity_handle, entity_record> records;
    value_store<Value> values;
    cell_tree<position> points;
    cell_tree<extent> boxes;
    layer_mask common_layers = all_layers;  // Every entity is on these.
    scratch<typename cell_tree<position>::item> point_batch;
    scratch<typename cell_tree<extent>::item> box_batch;
    scratch<std::uint32_t> numbers;
    scratch<pair_workspace> workspaces;

private:
    VICINITY_NOINLINE errc recenter(std::uint32_t index, position center) {
        const extent old = bounds_of(index);
        if (center == center_of(old)) return errc::ok;
        const position half = (old.upper - old.lower) * scalar_of<Point>{0.5};
        return move(index, extent{center - half, center + half});
    }
};

}  // namespace vicinity::detail
