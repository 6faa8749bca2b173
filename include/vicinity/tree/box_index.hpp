// A tree of boxes for the library's own use, under numbers that its owner chooses: a perceiver's, or an entity's.
#pragma once

#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An item has a box or has none. The tree inside numbers its boxes in its own way, so two arrays translate.
template <scalar S, std::size_t N>
class box_index {
public:
    box_index(const aabb<S, N>& first_cell, memory* resource) noexcept
        : boxes_({first_cell, 30, 40}, resource), box_of_(resource), item_of_(resource) {}
    static void parts(auto list) { list(&box_index::boxes_, &box_index::box_of_, &box_index::item_of_); }

    [[nodiscard]] std::size_t size() const noexcept { return boxes_.entities().size(); }

    [[nodiscard]] bool contains(std::uint32_t item) const noexcept {
        return item < box_of_.size() && box_of_[item] != none;
    }

    /// Those that some box is on.
    [[nodiscard]] layer_mask layers() const noexcept { return layers_; }

    /// Each item that has a box is among these, once. The others are `none`.
    [[nodiscard]] slice<const std::uint32_t> items() const noexcept { return {item_of_.data(), item_of_.size()}; }

    /// Adds the item's box, or moves it. What lies beyond the coordinates' limit is cut off.
    void place(std::uint32_t item, const aabb<S, N>& bounds, const entity_options& options) {
        const body<S, N> shape = body_of(intersection(bounds, everywhere<S, N>));
        if (!contains(item)) {
            box_of_.extend(item + std::size_t{1}, none);
            item_of_.extend(boxes_.entities().slot_count() + std::size_t{1}, none);
            box_of_[item] = run<&engine::insert>(boxes_, shape, options).index();
            item_of_[box_of_[item]] = item;
            return count_layers(0, options.layers);
        }
        const std::uint32_t own = box_of_[item];
        if (const layer_mask old = boxes_.layers_of(own); old != options.layers) {
            run<&engine::set_layers>(boxes_, own, options.layers);
            count_layers(old, options.layers);
        }
        [[maybe_unused]] const errc error = boxes_.space_of(own) == options.space
                                                ? run<&engine::reshape>(boxes_, own, shape)
                                                : run<&engine::transfer>(boxes_, own, options.space, shape);
        VICINITY_ASSERT(error == errc::ok);
    }

    void erase(std::uint32_t item) noexcept {
        if (!contains(item)) return;
        count_layers(boxes_.layers_of(box_of_[item]), 0);
        run<&engine::retire>(boxes_, box_of_[item]);
        item_of_[box_of_[item]] = none;
        boxes_.release(std::exchange(box_of_[item], none));
    }

    void clear() noexcept {
        for (std::size_t box = 0; size() != 0; ++box) erase(item_of_[box]);
    }

    void compact() { run<&engine::compact>(boxes_); }

    /// Calls `visit(item)` for each item whose box touches this one.
    void for_each_touching(const aabb<S, N>& bounds, const search_scope& scope,
                           function_ref<void(std::uint32_t)> visit) const {
        run<&engine::query_box>(boxes_, intersection(bounds, everywhere<S, N>), scope, [&](const hit_batch& hits) {
            for (const std::uint32_t* slot = hits.begin; slot != hits.end; ++slot)
                visit(item_of_[hits.entities[*slot]]);
            return true;
        });
    }

private:
    using engine = tree_engine<S, N>;

    void count_layers(layer_mask lost, layer_mask gained) noexcept {
        layers_ = 0;
        for (std::uint32_t bit = 0; bit < on_layer_.size(); ++bit) {
            on_layer_[bit] += (gained >> bit & 1U) - (lost >> bit & 1U);
            layers_ |= (on_layer_[bit] != 0 ? 1U : 0U) << bit;
        }
    }

    engine boxes_;
    buffer<std::uint32_t> box_of_;
    buffer<std::uint32_t> item_of_;
    std::array<std::uint32_t, 8 * sizeof(layer_mask)> on_layer_{};  // How many boxes are.
    layer_mask layers_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
