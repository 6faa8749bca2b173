// The only loops that know the user's types: those that read bodies for the engine, and those that run a sink over
// its batches. A Debug game compiles these unoptimized, so they use raw pointers and little else.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/geometry/algorithms/shape_test.hpp>
#include <vicinity/grid/engine.hpp>
#include <vicinity/join/concepts.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <point Point>
using grid_engine_of = grid_engine<scalar_of<Point>, dimensions_of<Point>>;

/// One task's neighbors in the user's point type, on cache lines of their own.
template <point Point>
struct alignas(128) neighbor_scratch : scratch<neighbor<Point>> {
    using scratch<neighbor<Point>>::scratch;
};

template <point Point>
struct grid_state {
    explicit grid_state(const grid_options<Point>& chosen) noexcept
        : options(chosen), engine(chosen.cell_size, world_of(chosen), chosen.memory), neighbors(chosen.memory) {}

    static void parts(auto list) { list(&grid_state::engine, &grid_state::neighbors); }

    static wrapping<scalar_of<Point>, dimensions_of<Point>> world_of(const grid_options<Point>& chosen) noexcept {
        if (!chosen.wrap) return {};
        return {to_aabb(*chosen.wrap), chosen.wrap_axes};
    }

    grid_options<Point> options;
    grid_engine_of<Point> engine;
    shared_scratch<neighbor_scratch<Point>> neighbors;
};

/// A pointer if the range is contiguous. In an unoptimized build, each step of any other iterator is a call.
template <class Range>
auto quickest_iterator_of(Range& range) {
    if constexpr (!indexable_range<Range>) {
        return std::begin(range);
    } else if constexpr (std::contiguous_iterator<decltype(first_of(range))>) {
        return std::to_address(first_of(range));
    } else {
        return first_of(range);
    }
}

/// Stands for a projection that was not given.
struct on_all_layers {
    template <class Element>
    VICINITY_INLINE layer_mask operator()(const Element& /*element*/) const noexcept {
        return all_layers;
    }
};

/// Reads the bodies of a range for the engine.
template <point Point, class Range, class PlaceOf, class LayersOf>
class range_reader {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using place = place_type<Point, Range, PlaceOf>;

public:
    static constexpr body_form form{std::same_as<place, sphere<Point>>, std::same_as<place, box<Point>>,
                                    !std::same_as<LayersOf, on_all_layers>};

    range_reader(Range& range, PlaceOf& place_of, LayersOf& layers_of)
        : range_(range), place_of_(place_of), layers_of_(layers_of) {}

    void operator()(slot_range numbers, const body_arrays<S, N>& arrays) const {
        const body_arrays<S, N> out = arrays;
        for_each(numbers, [&](std::size_t i, element_of<Range> element) VICINITY_INLINE_LAMBDA {
            if constexpr (form.has_layers) out.layers[i] = static_cast<layer_mask>(project(layers_of_, element));
            if constexpr (std::same_as<place, Point>) {
                write(out.lower, i, coordinates_of<Point>(project(place_of_, static_cast<element_of<Range>>(element))));
            } else if constexpr (form.has_radii) {
                const place ball = project(place_of_, static_cast<element_of<Range>>(element));
                write(out.lower, i, coordinates_of(ball.center));
                out.radii[i] = ball.radius;
            } else {
                const place corners = project(place_of_, static_cast<element_of<Range>>(element));
                write(out.lower, i, coordinates_of(corners.lower));
                write(out.upper, i, coordinates_of(corners.upper));
            }
        });
    }

    /// Calls `visit(i, element)` for some elements, counted from the first of them. Without random access, they must
    /// begin the range, or follow those of the last call.
    template <class Visit>
    VICINITY_INLINE void for_each(slot_range numbers, const Visit& visit) const {
        const std::size_t count = numbers.size();
        if constexpr (indexable_range<Range>) {
            const auto first = quickest_iterator_of(range_);
            for (std::size_t i = 0; i < count; ++i) visit(i, first[static_cast<std::ptrdiff_t>(numbers.begin + i)]);
        } else {
            if (numbers.begin == 0) next_ = std::begin(range_);
            for (std::size_t i = 0; i < count; ++i, ++next_) visit(i, *next_);
        }
    }

private:
    VICINITY_INLINE static void write(const vec<S*, N>& columns, std::size_t i, const vec<S, N>& p) noexcept {
        columns.at[0][i] = p.at[0];
        columns.at[1][i] = p.at[1];
        if constexpr (N == 3) columns.at[2][i] = p.at[2];
    }

    Range& range_;
    PlaceOf& place_of_;
    LayersOf& layers_of_;
    mutable decltype(quickest_iterator_of(std::declval<Range&>())) next_ = quickest_iterator_of(range_);
};

/// `out` is an `outlet`, here and below.
template <class Out>
auto list_visitor_for(const Out& out) {
    return [&out](const list_batch& batch) {
        const Out visit = out;
        for (std::size_t i = 0; i < batch.count; ++i) {
            const auto length = static_cast<std::size_t>(batch.ends[i] - batch.begins[i]);
            if (!visit(batch.owners[i], std::span<const std::uint32_t>(batch.begins[i], length))) return false;
        }
        return true;
    };
}

template <point Point, class Out>
auto neighbor_visitor_for(const Out& out, neighbor_scratch<Point>* by_task) {
    return [&out, by_task](const neighbor_batch<scalar_of<Point>, dimensions_of<Point>>& batch) {
        scratch<neighbor<Point>>& neighbors = by_task[batch.task];
        neighbors.clear();
        neighbors.reserve(batch.count);
        for (std::size_t i = 0; i < batch.count; ++i) {
            const auto& each = batch.offsets[i];
            neighbors.append(batch.indices[i], to_offset<Point>(each.offset), each.distance_squared);
        }
        return out(batch.owner, std::span<const neighbor<Point>>(neighbors.data(), batch.count));
    };
}

template <class Sink, point Point>
inline constexpr pair_detail detail_wanted_by =
    sink<Sink&, std::uint32_t, std::uint32_t>                              ? pair_detail::indices
    : visitor<Sink, std::uint32_t, std::uint32_t, Point, scalar_of<Point>> ? pair_detail::offsets
                                                                           : pair_detail::distances;

template <point Point, class Sink>
auto pair_visitor_for(const outlet<Sink>& out, Sink& /*sink*/) {
    return [&out](const grid_pair_batch<scalar_of<Point>>& batch) {
        const outlet<Sink> visit = out;
        const indexed_pairs all = batch;
        for (std::size_t i = 0; i < all.count; ++i) {
            if (!visit(all.first_indices[all.firsts[i]], all.second_indices[all.seconds[i]])) return false;
        }
        return true;
    };
}

/// `to_offset` in the form of `point_traits::make`.
template <point Point>
struct integer_offset_traits {
    VICINITY_INLINE static Point make(auto... coordinates) { return to_offset<Point>({{coordinates...}}); }
};

/// Unoptimized, each layer of inline functions would copy the offset again, and together they would take longer than a
/// fluid's own visitor. So this makes the point itself.
template <point Point, class Visitor, std::size_t... Axes>
VICINITY_INLINE bool visit_with_offsets(const grid_pair_batch<scalar_of<Point>> all, Visitor& visit,
                                        const change_watch watch, std::index_sequence<Axes...> /*axes*/) {
    using traits = std::conditional_t<integer_point<Point>, integer_offset_traits<Point>, point_traits<Point>>;
    const scalar_of<Point>* at = all.offsets;
    bool goes_on = true;
    for (std::size_t i = 0; goes_on && i < all.count; ++i, at += padded_width) {
        const Point offset = traits::make(at[Axes]...);
        const std::uint32_t first = all.first_indices[all.firsts[i]];
        const std::uint32_t second = all.second_indices[all.seconds[i]];
        if constexpr (detail_wanted_by<Visitor, Point> == pair_detail::offsets) {
            goes_on = proceeds(visit, first, second, offset, all.distances_squared[i]);
        } else {
            goes_on = proceeds(visit, first, second, offset, all.distances_squared[i], all.distances[i]);
        }
        watch.require_unchanged();
    }
    return goes_on;
}

template <point Point, class Sink>
    requires(detail_wanted_by<Sink, Point> != pair_detail::indices)
auto pair_visitor_for(const outlet<Sink>& out, Sink& sink) {
    return [&out, &sink](const grid_pair_batch<scalar_of<Point>>& batch) {
        return visit_with_offsets<Point>(batch, sink, out, std::make_index_sequence<dimensions_of<Point>>());
    };
}

/// A container such as `std::vector`, which can be given a batch's room at once.
template <class Sink>
concept resizable_array = growable<Sink> && std::is_trivially_destructible_v<typename Sink::value_type> &&
                          std::semiregular<typename Sink::value_type> && requires(Sink& sink) {
                              sink.resize(sink.size());
                              { sink.data() } -> std::same_as<typename Sink::value_type*>;
                          };

/// `push_back` would store and reload the container's size for every pair, which takes longer than finding it.
template <point Point, resizable_array Sink>
auto pair_visitor_for(const outlet<Sink>& /*out*/, Sink& sink) {
    return [&sink](const grid_pair_batch<scalar_of<Point>>& batch) {
        using element = typename Sink::value_type;
        const auto before = sink.size();
        sink.resize(before + static_cast<decltype(sink.size())>(batch.count));
        element* const out = sink.data() + before;
        const indexed_pairs all = batch;
        for (std::size_t i = 0; i < all.count; ++i)
            out[i] = element{all.first_indices[all.firsts[i]], all.second_indices[all.seconds[i]]};
        return true;
    };
}

template <class Out>
auto slot_visitor_for(const Out& out, const std::uint32_t* indices) {
    return [&out, indices](const std::uint32_t* slot, std::size_t count) {
        const Out visit = out;
        for (const std::uint32_t* const end = slot + count; slot != end; ++slot) {
            if (!visit(indices[*slot])) return false;
        }
        return true;
    };
}

template <class Filter>
auto index_filter_for(const change_watch& watch, Filter& filter) {
    return [guarded = watch.guarded(filter)](std::uint32_t index) { return static_cast<bool>(guarded(index)); };
}

/// The image of a body that is nearest to where a valid path is at some distance.
template <scalar S, std::size_t N>
body<S, N> image_met_by(const plain_path<S, N>& path, S distance, body<S, N> target, const wrapping<S, N>& world) {
    if (!world.wraps()) return target;
    const vec<double, N> from = converted<double>(path.from);
    const vec<double, N> step = converted<double>(path.toward) - (path.is_ray ? vec<double, N>{} : from);
    const vec<S, N> place =
        distance > 0 ? converted<S>(from + normalized(step) * static_cast<double>(distance)) : path.from;
    target.core = shifted(target.core, world.shift_toward(hull(place), target.center()));
    return target;
}

/// The engine tests spheres and boxes by itself. Any other shape is asked about the bodies within its bounds.
template <point Point, class Shape, class Out>
bool query_grid(const grid_engine_of<Point>& engine, const Shape& shape, layer_mask layers, const Out& out) {
    using engine_type = grid_engine_of<Point>;
    const auto& store = engine.store();
    if constexpr (std::same_as<Shape, sphere<Point>>) {
        return run<&engine_type::query_sphere>(engine, to_vec(shape.center), opaque(shape.radius), layers,
                                               slot_visitor_for(out, store.set.bodies.ids()));
    } else if constexpr (std::same_as<Shape, box<Point>>) {
        return run<&engine_type::query_box>(engine, to_aabb(shape), layers,
                                            slot_visitor_for(out, store.set.bodies.ids()));
    } else if constexpr (holds_alternatives<Shape>) {
        return !shape.validate() ||
               shape.visit([&](const auto& held) { return query_grid<Point>(engine, held, layers, out); });
    } else if constexpr (needs_plain_form<Shape, Point>) {
        return validate_shape<Point>(shape) != errc::ok ||
               query_grid<plain_point_of<Point>>(engine, plain_form_of(shape), layers, out);
    } else {
        if (validate_shape<Point>(shape) != errc::ok) return true;
        require_tests_for<Point, Shape>(
            [&](body_kind kind) { return run<&engine_type::holds_any>(engine, kind, layers); });
        const aabb_of<Point> bounds = bounds_of<Point>(shape);
        return run<&engine_type::query_candidates>(
            engine, bounds, layers, [&](const std::uint32_t* slot, std::size_t count) {
                const auto bodies = store.set.bodies.view();
                for (const std::uint32_t* const end = slot + count; slot != end; ++slot) {
                    body_for<Point> each = bodies.at(*slot);
                    if (store.world.wraps())
                        each.core = shifted(each.core, store.world.shift_toward(bounds, each.center()));
                    if (shape_touches<Point>(shape, each) && !out(bodies.ids[*slot])) return false;
                }
                return true;
            });
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
