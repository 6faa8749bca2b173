// nanoflann with leaves of 32, a fixed dimension, the simple metric, and no stored results.
#pragma once

#include <nanoflann.hpp>

#include "worlds.hpp"

namespace bench {

template <class S, int N>
class kd_tree {
public:
    explicit kd_tree(const std::vector<vec<S, N>>& points)
        : cloud_{points}, index_(N, cloud_, nanoflann::KDTreeSingleIndexAdaptorParams(32)) {}

    void rebuild() { index_.buildIndex(); }

    template <class Visit>
    void for_each_within(const vec<S, N>& center, S radius_squared_and_a_bit, Visit visit) const {
        visitor_set<Visit> hits{radius_squared_and_a_bit, visit};
        index_.findNeighbors(hits, &center.x, {});
    }

    /// nanoflann's boundary is outside, and ours inside.
    static S limit_for(S radius) { return std::nextafter(radius * radius, 2 * radius * radius); }

    void nearest(const vec<S, N>& center, std::size_t k, std::uint32_t* indices, S* distances) const {
        index_.knnSearch(&center.x, k, indices, distances);
    }

private:
    struct cloud {
        const std::vector<vec<S, N>>& points;

        [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
        [[nodiscard]] S kdtree_get_pt(std::size_t i, std::size_t axis) const { return (&points[i].x)[axis]; }
        template <class Box>
        bool kdtree_get_bbox(Box& /*unknown*/) const {
            return false;
        }
    };

    // NOLINTBEGIN(readability-identifier-naming): nanoflann's names.
    template <class Visit>
    struct visitor_set {
        S limit;
        Visit& visit;

        [[nodiscard]] bool full() const { return true; }
        [[nodiscard]] S worstDist() const { return limit; }
        void sort() {}
        bool addPoint(S /*distance*/, std::uint32_t index) {
            visit(index);
            return true;
        }
    };
    // NOLINTEND(readability-identifier-naming)

    cloud cloud_;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<S, cloud, S>, cloud, N, std::uint32_t> index_;
};

}  // namespace bench
