// A frustum from each library's matrix, held to the definition: -w <= x, y, z <= w in clip space.
#include <vicinity/geometry.hpp>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/engine_types.hpp"
#include "support/vectors.hpp"

namespace frustums {

using convex = vc::convex<vec3>;
using vc::clip_depth;

/// Whole numbers throughout, so that the model is exact: a right angle of view from 1 to 3 ahead, or from 2 to 4 if
/// depth starts at zero, along one of the world's axes.
glm::mat4 whole_camera(models::choices& pick, clip_depth depth) {
    const glm::mat4 projection = depth == clip_depth::zero_to_one ? glm::frustumRH_ZO<float>(-2, 2, -2, 2, 2, 4)
                                                                  : glm::frustumRH_NO<float>(-1, 1, -1, 1, 1, 3);
    const vec3 eye = vec3{pick.below(5), pick.below(5), pick.below(5)} - 2.0F;
    const vec3 ahead = pick.any_of<vec3>({{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}});
    return projection * glm::lookAt(eye, eye + ahead, vec3{0, 1, 0});
}

void check_every_point(const convex& frustum, const glm::mat4& camera, clip_depth depth) {
    REQUIRE(frustum.validate().error() == vc::errc::ok);
    int inside = 0;
    for (int i = 0; i < 13 * 13 * 13; ++i) {
        const glm::ivec3 p{i % 13 - 6, i / 13 % 13 - 6, i / 169 - 6};
        const glm::ivec4 clip(camera * glm::vec4(p, 1));
        const bool is_seen = std::abs(clip.x) <= clip.w && std::abs(clip.y) <= clip.w && clip.z <= clip.w &&
                             clip.z >= (depth == clip_depth::zero_to_one ? 0 : -clip.w);
        if (frustum.contains(p) != is_seen) FAIL("wrong at " << p.x << ", " << p.y << ", " << p.z);
        inside += int{is_seen};
    }
    CHECK(inside > 80);
}

TEST_CASE("Each library's matrix gives the frustum of its camera") {
    models::choices pick(1);
    for (int round = 0; round < 24; ++round) {
        const auto depth = pick.any_of({clip_depth::negative_one_to_one, clip_depth::zero_to_one});
        const glm::mat4 m = whole_camera(pick, depth);
        std::array<float, 16> by_columns{};
        double by_rows[16]{};
        stand_ins::XMFLOAT4X4 directx{.m = {}};
        stand_ins::Matrix4 ogre{};
        for (std::size_t i = 0; i < 16; ++i) {
            const std::size_t row = i % 4;
            const std::size_t column = i / 4;
            const float number = m[static_cast<int>(column)][static_cast<int>(row)];
            by_columns[i] = directx.m[column][row] = ogre.m[row][column] = number;
            by_rows[4 * row + column] = number;
        }
        const stand_ins::Matrix raylib{m[0][0], m[1][0], m[2][0], m[3][0], m[0][1], m[1][1], m[2][1], m[3][1],
                                       m[0][2], m[1][2], m[2][2], m[3][2], m[0][3], m[1][3], m[2][3], m[3][3]};
        int form = 0;
        for (const convex& each :
             {convex::frustum(m, depth), convex::frustum(by_columns, depth), convex::frustum(by_columns.data(), depth),
              convex::frustum(by_rows, depth, vc::matrix_order::row_major),
              convex::frustum(ogre, depth, vc::matrix_order::row_major), convex::frustum(raylib, depth),
              depth == clip_depth::zero_to_one ? convex::frustum(directx) : convex::frustum(directx, depth)}) {
            INFO("round " << round << ", form " << form++);
            check_every_point(each, m, depth);
        }
    }
    STATIC_REQUIRE(!vc::camera_matrix<std::array<float, 9>, float>);
    STATIC_REQUIRE(!vc::camera_matrix<std::vector<float>, float>);
}

glm::mat4 any_projection(models::choices& pick, clip_depth depth) {
    const auto near = static_cast<float>(pick.any_of({0.01, 0.1, 0.3, 2.0}));
    const auto far = static_cast<float>(pick.any_of({10, 100, 5000}));
    const auto angle = static_cast<float>(pick.between(0.3, 2));
    const bool from_zero = depth == clip_depth::zero_to_one;
    switch (pick.below(4)) {
        case 0:
            return from_zero ? glm::perspectiveRH_ZO(angle, 1.5F, near, far)
                             : glm::perspectiveRH_NO(angle, 1.5F, near, far);
        case 1:
            return from_zero ? glm::perspectiveLH_ZO(angle, 1.5F, near, far)
                             : glm::perspectiveLH_NO(angle, 1.5F, near, far);
        case 2:
            return from_zero ? glm::perspectiveRH_ZO(angle, 1.5F, far, near)
                             : glm::infinitePerspective(angle, 1.5F, near);
        default:
            return from_zero ? glm::orthoRH_ZO(0.F, 80.F, 0.F, 60.F, near, far)
                             : glm::orthoRH_NO(-8.F, 8.F, -6.F, 6.F, 0.F, far);
    }
}

glm::mat4 any_view(models::choices& pick) {
    const auto anywhere = [&](double reach) {
        return vec3(dvec3{pick.between(-1, 1), pick.between(-1, 1), pick.between(-1, 1)} * reach);
    };
    if (pick.one_in(4)) return glm::translate(glm::mat4{1}, vec3{0, 0, pick.any_of({0, -5, -40})});
    const vec3 eye = anywhere(pick.any_of({1, 100, 10'000}));
    return glm::lookAt(eye, eye + anywhere(50), vec3{0, 1, 0});
}

TEST_CASE("A camera's transpose is refused by name, and a camera never is") {
    models::choices pick(2);
    int refused = 0;
    for (int round = 0; round < 3000; ++round) {
        INFO("round " << round);
        const auto depth = pick.any_of({clip_depth::negative_one_to_one, clip_depth::zero_to_one});
        const glm::mat4 projection = any_projection(pick, depth);
        const glm::mat4 view = any_view(pick);
        const glm::mat4 camera = projection * view;
        REQUIRE(convex::frustum(camera, depth).validate().error() == vc::errc::ok);

        // A camera that looks along z from just the right place on that axis has another camera as its transpose.
        if (camera == glm::transpose(camera) || std::abs(camera[3][2] * camera[2][3]) == 1) continue;
        const convex wrong = convex::frustum(glm::transpose(camera), depth);
        REQUIRE(wrong.validate().error() == vc::errc::transposed_matrix);
        REQUIRE(!wrong.contains({0, 0, 0}));
        ++refused;

        REQUIRE(convex::frustum(glm::scale(camera, vec3{0.5F, 2, 3}), depth).validate().error() == vc::errc::ok);
        glm::mat4 oblique = projection;
        oblique[1][2] = 0.25F;
        REQUIRE(convex::frustum(oblique * view, depth).validate().error() != vc::errc::transposed_matrix);
    }
    CHECK(refused > 2950);
    CHECK(convex::frustum(glm::mat4{1}).validate().error() == vc::errc::ok);
    CHECK(convex::frustum(glm::mat4{not_a_number}).validate().error() == vc::errc::not_finite);
}

}  // namespace frustums
