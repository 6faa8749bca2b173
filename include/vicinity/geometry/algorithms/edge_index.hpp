// A polygon's rings, and a tree of boxes over their edges. Edges that follow each other lie together, so the tree
// simply halves the list.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/geometry/algorithms/predicates.hpp>

namespace vicinity {

/// Which points a polygon contains, by how many times its rings wind around them.
enum class fill_rule : std::uint8_t {
    even_odd,  ///< An odd number of times. A ring inside another is a hole, whichever way it runs.
    nonzero,   ///< At all. An outline may overlap itself, and a hole must run the other way than its outline.
};

}  // namespace vicinity

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S>
class edge_index {
public:
    using vertex = vec<S, 2>;
    using rectangle = aabb<S, 2>;

    /// Up to `chain_length` edges of one ring, by their vertices.
    struct chain {
        std::uint32_t first;
        std::uint32_t last;
        std::uint32_t ring_start;
    };

    edge_index(fill_rule rule, memory* resource) noexcept
        : vertices_(resource), rule_(rule), chains_(resource), boxes_(resource) {}
    edge_index(const edge_index& other, memory* resource)
        : vertices_(other.vertices_, resource),
          bounds_(other.bounds_),
          ring_count_(other.ring_count_),
          rule_(other.rule_),
          chains_(other.chains_, resource),
          boxes_(other.boxes_, resource) {}

    [[nodiscard]] memory* resource() const noexcept { return vertices_.resource(); }
    [[nodiscard]] std::size_t vertex_count() const noexcept { return vertices_.size(); }
    [[nodiscard]] const vertex& operator[](std::uint32_t i) const noexcept { return vertices_[i]; }
    [[nodiscard]] const rectangle& bounds() const noexcept { return bounds_; }
    [[nodiscard]] fill_rule rule() const noexcept { return rule_; }

    /// Whether a place with this winding number is inside.
    [[nodiscard]] bool is_filled(int winding) const noexcept {
        return rule_ == fill_rule::nonzero ? winding != 0 : winding % 2 != 0;
    }

    /// If so, each vertex but the last begins an edge, and trying them all is quicker than walking the tree.
    [[nodiscard]] bool is_one_short_ring() const noexcept {
        return ring_count_ == 1 && vertices_.size() <= 2 * chain_length + 1;
    }

    void add_vertex(const vertex& next) {
        if (vertices_.size() == ring_start_ || vertices_.back() != next) vertices_.push_back(next);
    }

    /// Ends a ring, and returns how many edges it has.
    std::uint32_t close_ring() {
        if (vertices_.size() == ring_start_) return 0;
        if (vertices_.size() == ring_start_ + 1 || vertices_.back() != vertices_[ring_start_]) {
            vertices_.push_back(vertices_[ring_start_]);
        }
        const std::uint32_t start = std::exchange(ring_start_, narrow(vertices_.size()));
        const std::uint32_t last = ring_start_ - 1;
        ++ring_count_;
        for (std::uint32_t first = start; first < last; first += chain_length) {
            chains_.push_back({first, lesser(first + chain_length, last), start});
        }
        return last - start;
    }

    /// Call it after the last ring.
    void build() {
        if (chains_.empty()) return;
        gather_nearby_rings();
        const std::size_t leaves = std::bit_ceil(chains_.size());
        boxes_.assign(2 * leaves, nowhere<S, 2>);
        refit();
    }

    void translate(const vertex& offset) {
        for (vertex& each : vertices_) each = each + offset;
        refit();
    }

    /// Walks the tree from the top. `enter(box, first_chain, last_chain)` says whether to go into a node, and
    /// `edge(a, b)` whether to go on. Of two nodes, the one with the lower `rank(box)` comes first.
    template <class Enter, class Edge, class Rank>
    bool walk(const Enter& enter, const Edge& edge, const Rank& rank) const {
        const std::uint32_t leaves = narrow(boxes_.size() / 2);
        std::array<std::uint32_t, 33> stack;  // One entry a level.
        std::size_t depth = 0;
        if (leaves != 0) stack[depth++] = 1;
        while (depth != 0) {
            const std::uint32_t node = stack[--depth];
            const int height = std::countl_zero(node) - std::countl_zero(leaves);
            const std::uint32_t first = (node << height) - leaves;
            if (first >= chains_.size()) continue;
            const std::uint32_t last = lesser(first + (1U << height), narrow(chains_.size())) - 1;
            if (!enter(boxes_[node], chains_[first], chains_[last])) continue;
            if (height != 0) {
                const std::uint32_t left = 2 * node;
                const std::uint32_t sooner =
                    left + static_cast<std::uint32_t>(rank(boxes_[left + 1]) < rank(boxes_[left]));
                stack[depth++] = sooner ^ 1U;
                stack[depth++] = sooner;
                continue;
            }
            for (std::uint32_t i = chains_[first].first; i < chains_[first].last; ++i) {
                if (!edge(converted<double>(vertices_[i]), converted<double>(vertices_[i + 1]))) return false;
            }
        }
        return true;
    }

    /// The edges under the boxes that pass a test.
    template <class Test, class Edge>
    bool for_each_edge(const Test& test, const Edge& edge) const {
        return walk([&](const rectangle& box, const chain&, const chain&) { return test(box); }, edge, in_any_order);
    }

    static constexpr auto in_any_order = [](const rectangle& /*box*/) { return 0; };

private:
    friend struct snapshot_access;

    static constexpr std::uint32_t chain_length = 8;

    /// Sorts the rings along a Z curve, so that an archipelago's upper boxes are tight too.
    void gather_nearby_rings() {
        rectangle all = nowhere<S, 2>;
        for (const chain& each : chains_) all = hull(all, hull(vertices_[each.ring_start]));
        const auto place = [&](const chain& each) {
            std::uint32_t code = 0;
            for (std::uint32_t a = 0; a < 2; ++a) {
                const S width = all.upper[a] - all.lower[a];
                const S along = width > 0 ? (vertices_[each.ring_start][a] - all.lower[a]) / width : 0;
                const auto step = static_cast<std::uint32_t>(along * 1023);
                for (std::uint32_t bit = 0; bit < 10; ++bit) code |= (step >> bit & 1U) << (2 * bit + a);
            }
            return std::uint64_t{code} << 32U | each.first;
        };
        if (all.lower == all.upper) return;
        std::sort(chains_.begin(), chains_.end(), [&](const chain& a, const chain& b) { return place(a) < place(b); });
    }

    void refit() noexcept {
        const std::size_t leaves = boxes_.size() / 2;
        for (std::size_t c = 0; c < lesser(leaves, chains_.size()); ++c) {
            rectangle box = nowhere<S, 2>;
            for (std::uint32_t i = chains_[c].first; i <= chains_[c].last; ++i) box = hull(box, hull(vertices_[i]));
            boxes_[leaves + c] = box;
        }
        for (std::size_t node = leaves; node-- > 1;) boxes_[node] = hull(boxes_[2 * node], boxes_[2 * node + 1]);
        if (leaves != 0) bounds_ = boxes_[1];
    }

    buffer<vertex> vertices_;  // Each ring ends with its first vertex again.
    rectangle bounds_{};
    std::uint32_t ring_count_ = 0;
    fill_rule rule_;
    buffer<chain> chains_;
    buffer<rectangle> boxes_;  // A complete binary tree: node n has the children 2n and 2n + 1.
    std::uint32_t ring_start_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
