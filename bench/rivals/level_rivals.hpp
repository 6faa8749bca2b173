// What a game would use instead for a level that stands still: Box2D for walls, Embree for rays at triangles, and
// Bullet for capsules among them. Each is built once, as well as it can be, and asked one cast at a time.
#pragma once

#if VICINITY_HAS_BOX2D
#include <box2d/b2_dynamic_tree.h>
#endif
#if VICINITY_HAS_EMBREE
#include <embree3/rtcore.h>
#endif
#if VICINITY_HAS_BULLET
#include <btBulletCollisionCommon.h>
#endif

#include <vicinity/geometry.hpp>

#include <glm/glm.hpp>

#include <memory>
#include <vector>

namespace bench {

using wall_list = std::vector<std::array<glm::vec2, 2>>;
using triangle_list = std::vector<std::array<glm::vec3, 3>>;

#if VICINITY_HAS_BOX2D
/// Its dynamic tree alone, with an inline test of a wall, which is quicker than a world of edge shapes.
class box2d_walls {
public:
    explicit box2d_walls(wall_list walls) : walls_(std::move(walls)) {
        for (auto& wall : walls_) {
            tree_.CreateProxy({to_b2(glm::min(wall[0], wall[1])), to_b2(glm::max(wall[0], wall[1]))}, &wall);
        }
    }

    [[nodiscard]] bool is_blocked(const vicinity::segment<glm::vec2>& line) const {
        first_wall search{tree_, line};
        tree_.RayCast(&search, {to_b2(line.from), to_b2(line.to), 1});
        return search.is_found;
    }

private:
    static b2Vec2 to_b2(glm::vec2 p) { return {p.x, p.y}; }

    struct first_wall {
        /// Zero ends the cast, and one lets it go on.
        float RayCastCallback(const b2RayCastInput& /*input*/, int32 proxy) {  // NOLINT(readability-identifier-naming)
            const auto& [a, b] = *static_cast<const std::array<glm::vec2, 2>*>(tree.GetUserData(proxy));
            const auto side = [](glm::vec2 from, glm::vec2 to, glm::vec2 p) {
                return b2Cross(to_b2(to - from), to_b2(p - from));
            };
            is_found = side(line.from, line.to, a) * side(line.from, line.to, b) <= 0 &&
                       side(a, b, line.from) * side(a, b, line.to) <= 0;
            return is_found ? 0 : 1;
        }

        const b2DynamicTree& tree;
        const vicinity::segment<glm::vec2>& line;
        bool is_found = false;
    };

    wall_list walls_;
    b2DynamicTree tree_;
};
#endif

#if VICINITY_HAS_EMBREE
/// Its own triangles, with its quickest test, which is not watertight.
class embree_mesh {
public:
    explicit embree_mesh(const triangle_list& triangles) {
        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        auto* const corners = static_cast<glm::vec3*>(rtcSetNewGeometryBuffer(
            geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(glm::vec3), 3 * triangles.size()));
        auto* const indices = static_cast<unsigned*>(rtcSetNewGeometryBuffer(
            geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), triangles.size()));
        for (unsigned i = 0; i < 3 * triangles.size(); ++i) {
            corners[i] = triangles[i / 3][i % 3];
            indices[i] = i;
        }
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene_.get(), geometry);
        rtcReleaseGeometry(geometry);
        rtcSetSceneBuildQuality(scene_.get(), RTC_BUILD_QUALITY_HIGH);
        rtcCommitScene(scene_.get());
    }

    /// The distance to the first hit, or infinity. The direction is of unit length.
    [[nodiscard]] float cast_first(const vicinity::ray<glm::vec3>& path) const {
        const auto& [origin, direction, limit] = path;
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRayHit cast{};
        cast.ray = {origin.x, origin.y, origin.z, 0, direction.x, direction.y, direction.z, 0, limit, ~0U, 0, 0};
        cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene_.get(), &context, &cast);
        return cast.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : cast.ray.tfar;
    }

private:
    std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice("threads=1"), rtcReleaseDevice};
    std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{rtcNewScene(device_.get()), rtcReleaseScene};
};
#endif

#if VICINITY_HAS_BULLET
/// A collision world whose one object is the level, as a `btBvhTriangleMeshShape`.
class bullet_mesh {
public:
    /// All capsules stand upright, and have the size of `body`.
    bullet_mesh(const triangle_list& triangles, const vicinity::capsule<glm::vec3>& body)
        : capsule_(body.radius, body.to.y - body.from.y) {
        for (const auto& [a, b, c] : triangles) triangles_.addTriangle(to_bt(a), to_bt(b), to_bt(c));
        shape_ = std::make_unique<btBvhTriangleMeshShape>(&triangles_, true);
        level_.setCollisionShape(shape_.get());
        world_.addCollisionObject(&level_);
    }

    /// The distance to the first hit, or infinity.
    [[nodiscard]] float cast_first(const vicinity::swept<vicinity::capsule<glm::vec3>>& path) const {
        const btVector3 from = to_bt((path.shape.from + path.shape.to) / 2.0F);
        const btVector3 to = from + to_bt(path.offset);
        btCollisionWorld::ClosestConvexResultCallback first(from, to);
        world_.convexSweepTest(&capsule_, btTransform(btMatrix3x3::getIdentity(), from),
                               btTransform(btMatrix3x3::getIdentity(), to), first);
        return first.hasHit() ? first.m_closestHitFraction * glm::length(path.offset) : INFINITY;
    }

private:
    static btVector3 to_bt(glm::vec3 p) { return {p.x, p.y, p.z}; }

    btCapsuleShape capsule_;
    btTriangleMesh triangles_;
    std::unique_ptr<btBvhTriangleMeshShape> shape_;
    btCollisionObject level_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btCollisionWorld world_{&dispatcher_, &broad_phase_, &configuration_};
};
#endif

}  // namespace bench
