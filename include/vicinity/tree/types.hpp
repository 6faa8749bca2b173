// What the quadtree and the octree take and give.
#pragma once

#include <vicinity/core/handle.hpp>
#include <vicinity/core/layers.hpp>
#include <vicinity/geometry/body.hpp>
#include <vicinity/geometry/shapes/primitive.hpp>

namespace vicinity {

/// An instance, an interior or a floor. Entities in different spaces never meet. Any number will do, and a space exists
/// while something is in it.
using space_id = std::uint64_t;

/// The largest `max_depth`.
inline constexpr int depth_limit = 128;

/// Fixed when the tree is made.
template <point Point>
struct tree_options {
    /// The first cell. Positions outside it are accepted, and the root grows toward them.
    box<Point> bounds{detail::uniform_point<Point>(-500'000), detail::uniform_point<Point>(500'000)};
    std::size_t max_objects = 30;                 ///< A leaf that holds more divides. Siblings merge at half of it.
    int max_depth = 20;                           ///< A leaf this deep holds any number. `bounds` is depth 0.
    std::pmr::memory_resource* memory = nullptr;  ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        if (max_objects == 0) return errc::invalid_max_objects;
        if (max_depth < 0 || max_depth > depth_limit) return errc::invalid_max_depth;
        return detail::validate_bounds(bounds);
    }
};

/// How an entity is inserted.
struct entity_options {
    layer_mask layers = all_layers;
    space_id space = 0;
};

/// Where a query or a cast looks.
struct tree_query_options {
    layer_mask layers = all_layers;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the tree's resource.
    space_id space = 0;
    /// For a cast: an entity that the path starts on, and does not move into, is no hit. So a body slides along a
    /// floor.
    bool skips_resting = false;
};

/// For `nearest`.
template <scalar Scalar>
struct tree_search_options {
    Scalar max_distance = unlimited<Scalar>;
    layer_mask layers = all_layers;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the tree's resource.
    space_id space = 0;
    bool to_center = false;  ///< Measures to the center of an entity, and not to its surface.
};

/// What a cast hit.
template <scalar Scalar>
struct cast_hit {
    entity_handle entity;
    Scalar distance = 0;  ///< How far along the path.
};

/// How a tree is divided, for choosing its options.
struct tree_stats {
    std::size_t entities = 0;      ///< Of all kinds.
    std::size_t leaves = 0;        ///< Cells that are not divided.
    std::size_t branches = 0;      ///< Cells that are.
    int depth = 0;                 ///< Of the deepest leaf.
    std::size_t fullest_leaf = 0;  ///< How many entities it holds.
    std::size_t overflow = 0;      ///< Entities beyond the root's reach, which every query scans.
    std::size_t memory_bytes = 0;  ///< As `memory_bytes()` gives.
    std::size_t spaces = 0;        ///< Those that hold an entity.
};

/// The cell of a leaf.
template <point Point>
struct chunk {
    std::uint64_t id = 0;  ///< A digest of its place and depth: the same for the same cell, whatever the history.
    box<Point> bounds{};
    int depth = 0;  ///< Negative for a cell that is larger than the tree's first.
    space_id space = 0;
};

namespace detail::inline VICINITY_ISA {
template <point Point, class Value>
struct tree_state;
template <scalar S, std::size_t N>
struct leaf_summary;
}  // namespace detail::inline VICINITY_ISA

// What visitors are handed. These last until the tree changes.

/// One entity. It converts to its handle, so a query can fill a container of handles.
template <point Point, class Value>
class tree_entry {
    using state = detail::tree_state<Point, Value>;

public:
    /// Only the library makes these. A hit on a point passes its slot, which saves looking the position up.
    VICINITY_INLINE tree_entry(const state& tree, std::uint32_t index, std::uint32_t point_slot = detail::none) noexcept
        : tree_(&tree), index_(index), point_slot_(point_slot) {}

    /// These give what the entity was inserted with, or has been given since.
    [[nodiscard]] VICINITY_INLINE entity_handle handle() const noexcept {
        return tree_->engine.entities().handle_of(index_);
    }
    [[nodiscard]] VICINITY_INLINE const Value& value() const noexcept { return tree_->values[index_]; }
    [[nodiscard]] VICINITY_INLINE layer_mask layers() const noexcept { return tree_->engine.layers_of(index_); }
    [[nodiscard]] VICINITY_INLINE space_id space() const noexcept { return tree_->engine.space_of(index_); }

    /// Its center, which for a triangle is that of its bounds. Between two integers, it is the lower.
    [[nodiscard]] VICINITY_INLINE Point position() const {
        if (point_slot_ == detail::none) return detail::to_point<Point>(tree_->engine.center_of(index_));
        return detail::to_point<Point>(tree_->engine.point_in_slot(point_slot_));
    }

    /// Of no size for a point. A sphere's are its center less and plus its radius, each rounded: outward, for integers.
    [[nodiscard]] VICINITY_INLINE box<Point> bounds() const {
        if (tree_->engine.has_shape(index_)) [[unlikely]]
            return bounds_of_shape();
        const detail::body_for<Point> shape = tree_->engine.body_of(index_);
        return detail::to_box<Point>(is_sphere() ? detail::inflated(shape.core, shape.radius) : shape.core);
    }

    /// Zero, but for a sphere or a capsule.
    [[nodiscard]] VICINITY_INLINE scalar_of<Point> radius() const noexcept {
        return tree_->engine.has_shape(index_) ? tree_->engine.shape_of(index_).given.radius
                                               : tree_->engine.body_of(index_).radius;
    }

    /// These tell its kind.
    [[nodiscard]] VICINITY_INLINE bool is_point() const noexcept {
        return tree_->engine.kind_of(index_) == detail::body_kind::point;
    }
    [[nodiscard]] VICINITY_INLINE bool is_box() const noexcept {
        return tree_->engine.kind_of(index_) == detail::body_kind::box && !tree_->engine.has_shape(index_);
    }
    [[nodiscard]] VICINITY_INLINE bool is_sphere() const noexcept {
        return tree_->engine.kind_of(index_) == detail::body_kind::sphere;
    }

    /// These give its shape, where it now is. Each is empty for an entity of another kind.
    [[nodiscard]] VICINITY_INLINE std::optional<capsule<Point>> as_capsule() const {
        return as<capsule<Point>>(detail::primitive_kind::capsule);
    }
    [[nodiscard]] VICINITY_INLINE std::optional<oriented_box<Point>> as_oriented_box() const {
        return as<oriented_box<Point>>(detail::primitive_kind::oriented_box);
    }
    [[nodiscard]] VICINITY_INLINE std::optional<triangle<Point>> as_triangle() const {
        return as<triangle<Point>>(detail::primitive_kind::triangle);
    }

    /// Calls `visit` with the point, the `box`, the `sphere`, the `capsule`, the `oriented_box` or the `triangle` that
    /// it is, and returns what that does.
    template <std::invocable<const Point&> Visitor>
    VICINITY_PER_ISA std::invoke_result_t<Visitor&, const Point&> visit_shape(Visitor&& visit) const {
        const auto give = [&](const auto& shape) -> std::invoke_result_t<Visitor&, const Point&> {
            return visit(shape);
        };
        if (tree_->engine.has_shape(index_)) return tree_->engine.primitive_of(index_).template visit<Point>(give);
        if (is_sphere()) return give(sphere<Point>{position(), radius()});
        return is_box() ? give(bounds()) : give(position());
    }

    VICINITY_INLINE operator entity_handle() const noexcept { return handle(); }

private:
    template <class Shape>
    [[nodiscard]] VICINITY_PER_ISA std::optional<Shape> as(detail::primitive_kind kind) const {
        if (!tree_->engine.has_shape(index_) || tree_->engine.shape_of(index_).given.kind != kind) return std::nullopt;
        return detail::shape_from<Shape>(tree_->engine.primitive_of(index_));
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds_of_shape() const {
        const auto shape = tree_->engine.primitive_of(index_).proxy();
        return detail::covering<Point>(detail::inflated(shape.core_bounds, shape.radius));
    }

    const state* tree_;
    std::uint32_t index_;
    std::uint32_t point_slot_;
};

/// One of an entity's nearest, in `for_each_nearest`.
template <point Point, class Value>
class tree_neighbor : public tree_entry<Point, Value> {
public:
    /// Only the library makes these.
    VICINITY_INLINE tree_neighbor(const tree_entry<Point, Value>& entry, scalar_of<Point> distance) noexcept
        : tree_entry<Point, Value>(entry), distance_(distance) {}

    /// From the entity that asked.
    [[nodiscard]] VICINITY_INLINE scalar_of<Point> distance() const noexcept { return distance_; }

private:
    scalar_of<Point> distance_;
};

/// Steps through the entities of a tree, or of one leaf.
template <point Point, class Value>
class tree_iterator {
    using state = detail::tree_state<Point, Value>;

public:
    using value_type = tree_entry<Point, Value>;
    using difference_type = std::ptrdiff_t;

    tree_iterator() = default;

    /// Only the library makes these. `place` counts through a leaf's `entities`, or else is an entity's index.
    VICINITY_INLINE tree_iterator(const state& tree, std::uint32_t place,
                                  const std::uint32_t* entities = nullptr) noexcept
        : tree_(&tree), entities_(entities), place_(place) {}

    VICINITY_INLINE value_type operator*() const noexcept {
        return {*tree_, entities_ != nullptr ? entities_[place_] : place_};
    }

    /// The end of a whole tree is `none`, after which comes its first entity.
    VICINITY_INLINE tree_iterator& operator++() noexcept {
        ++place_;
        if (entities_ != nullptr) return *this;
        const auto& all = tree_->engine.entities();
        while (place_ < all.slot_count() && !all.is_alive(place_)) ++place_;
        if (place_ >= all.slot_count()) place_ = detail::none;
        return *this;
    }
    VICINITY_INLINE tree_iterator operator++(int) noexcept {
        const tree_iterator before = *this;
        ++*this;
        return before;
    }
    VICINITY_INLINE friend bool operator==(const tree_iterator& a, const tree_iterator& b) noexcept {
        return a.place_ == b.place_;
    }

private:
    const state* tree_ = nullptr;
    const std::uint32_t* entities_ = nullptr;
    std::uint32_t place_ = 0;
};

/// A leaf: its `id`, `bounds`, `depth` and `space`, and a range of its entities.
template <point Point, class Value>
class tree_leaf : public chunk<Point> {
    using state = detail::tree_state<Point, Value>;

public:
    using iterator = tree_iterator<Point, Value>;

    /// Only the library makes these.
    VICINITY_INLINE tree_leaf(const state& tree,
                              const detail::leaf_summary<scalar_of<Point>, dimensions_of<Point>>& leaf, space_id in)
        : chunk<Point>{leaf.id, detail::to_box<Point>(leaf.cell), leaf.depth, in},
          tree_(&tree),
          entities_(leaf.entities.data()),
          count_(detail::narrow(leaf.entities.size())),
          kind_(static_cast<std::uint8_t>(leaf.kind)),
          is_overflow_(leaf.is_overflow) {}

    [[nodiscard]] VICINITY_INLINE iterator begin() const noexcept { return {*tree_, 0, entities_}; }
    [[nodiscard]] VICINITY_INLINE iterator end() const noexcept { return {*tree_, count_, entities_}; }
    [[nodiscard]] std::size_t size() const noexcept { return count_; }
    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

    /// These tell its kind, since points, boxes and spheres are divided apart. Every other shape is among the boxes. An
    /// entity is in the leaf of its center.
    [[nodiscard]] bool holds_boxes() const noexcept { return detail::body_kind{kind_} == detail::body_kind::box; }
    [[nodiscard]] bool holds_spheres() const noexcept { return detail::body_kind{kind_} == detail::body_kind::sphere; }

    /// Whether this is the list of the entities beyond the root's reach. Its bounds are all of space.
    [[nodiscard]] bool is_overflow() const noexcept { return is_overflow_; }

private:
    const state* tree_;
    const std::uint32_t* entities_;
    std::uint32_t count_;
    std::uint8_t kind_;
    bool is_overflow_;
};

}  // namespace vicinity
