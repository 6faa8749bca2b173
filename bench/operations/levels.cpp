// Casts through real levels: sight lines among walls, and rays and characters' steps among triangles.
#include "rivals/level_rivals.hpp"
#include "support/data.hpp"
#include "trees.hpp"

namespace bench {
namespace {

using glm::vec2, glm::vec3;

/// Each level has its own paths, and its own index on each side.
template <class Level, class Path>
class level_contest {
public:
    /// The rivals work in float and stop within a tolerance, so they may misjudge a graze. A side passes if it agrees
    /// with the first to within a centimeter on all but one path in `strays`.
    explicit level_contest(std::size_t strays) : strays_(strays) {}

    void add_level(Level level, std::vector<Path> paths) {
        match.items += level.size();
        match.work_per_frame += paths.size();
        levels_.push_back(std::move(level));
        paths_->push_back(std::move(paths));
    }

    /// `build(level)` gives a pointer to an index, and `cast(index, path)` a distance or infinity.
    template <class Build, class Cast>
    void add_side(const char* name, const Build& build, Cast cast) {
        std::vector<decltype(build(levels_[0]))> indexes;
        for (const Level& level : levels_) indexes.push_back(build(level));
        const auto distances = shared(std::vector<float>(match.work_per_frame));
        const auto run = [=, all = paths_](int) {
            float* out = distances->data();
            for (std::size_t i = 0; i < indexes.size(); ++i) {
                for (const Path& path : (*all)[i]) *out++ = cast(*indexes[i], path);
            }
            return 0;
        };
        if (expected_.empty()) {
            run(0);
            expected_ = *distances;
        }
        const auto digest = [distances, right = expected_, allowed = distances->size() / strays_] {
            std::size_t differences = 0;
            for (std::size_t i = 0; i < right.size(); ++i) {
                if ((*distances)[i] != right[i] && std::abs((*distances)[i] - right[i]) > 0.01F) ++differences;
            }
            return differences <= allowed ? std::ranges::count_if(right, [](float d) { return d < INFINITY; }) : 0;
        };
        match.sides.push_back({name, run, {}, digest});
    }

    contest match{0, 0, {}};

private:
    std::size_t strays_;
    std::vector<Level> levels_;
    std::shared_ptr<std::vector<std::vector<Path>>> paths_ = shared(std::vector<std::vector<Path>>());
    std::vector<float> expected_;
};

template <class Items>
const auto& any_of(const Items& items, dice& roll) {
    return items[roll.below(items.size())];
}

contest sight_lines(std::size_t count) {
    level_contest<wall_list, vc::segment<vec2>> casts(1'000);
    dice roll(1);
    const auto levels = support::read_flat_levels();
    const auto narrowed = [](const support::map_point& p) { return vec2(p[0], p[1]); };
    for (const auto& [name, level] : levels) {
        wall_list walls;
        for (const auto& [from, to] : level.walls) walls.push_back({narrowed(from), narrowed(to)});
        std::vector<vc::segment<vec2>> lines;
        while (lines.size() < count / levels.size()) {
            const vc::segment<vec2> line{narrowed(any_of(level.things, roll)), narrowed(any_of(level.things, roll))};
            if (line.from != line.to) lines.push_back(line);
        }
        casts.add_level(walls, lines);
    }
    const auto build = [](const wall_list& walls) {
        auto index = shared(tree<float, 2>{});
        index->insert_all(
            walls, [](const auto& wall) { return vc::capsule{wall[0], wall[1], 0.0F}; },
            [](const auto&) { return 0U; });
        return index;
    };
    casts.add_side("vicinity", build,
                   [](const auto& index, const auto& line) { return index.cast_any(line) ? 0 : INFINITY; });
#if VICINITY_HAS_BOX2D
    casts.add_side(
        "Box2D", [](const wall_list& walls) { return std::make_shared<box2d_walls>(walls); },
        [](const box2d_walls& index, const auto& line) { return index.is_blocked(line) ? 0 : INFINITY; });
#endif
    return casts.match;
}

std::shared_ptr<tree<float, 3>> tree_of(const triangle_list& triangles) {
    auto index = shared(tree<float, 3>{});
    index->insert_all(
        triangles, [](const auto& each) { return vc::triangle{each[0], each[1], each[2]}; },
        [](const auto&) { return 0U; });
    return index;
}

constexpr auto first_distance = [](const tree<float, 3>& index, const auto& path) {
    const auto hit = index.cast_first(path);
    return hit ? hit->distance : INFINITY;
};

/// A character that stands just clear of the level, on a triangle that is not too steep.
vc::capsule<vec3> any_character(const triangle_list& triangles, const tree<float, 3>& index, dice& roll) {
    for (;;) {
        const auto& [a, b, c] = any_of(triangles, roll);
        const vec3 normal = glm::cross(b - a, c - a);
        const vec3 feet = (a + b + c) / 3.0F;
        const vc::capsule body{feet + vec3{0, 0.5F, 0}, feet + vec3{0, 1.5F, 0}, 0.4F};
        const vc::capsule with_skin{body.from, body.to, 0.42F};
        if (normal.y > 0.7F * glm::length(normal) && !index.cast_any(vc::swept{with_skin, vec3{0}})) return body;
    }
}

/// From a character's eye, any way.
contest mesh_rays(std::size_t count) {
    level_contest<triangle_list, vc::ray<vec3>> casts(1'000);
    dice roll(2);
    const auto meshes = support::read_meshes<vec3>();
    for (const auto& [name, triangles] : meshes) {
        const auto index = tree_of(triangles);
        std::vector<vc::ray<vec3>> rays;
        while (rays.size() < count / meshes.size()) {
            const vec3 eye = any_character(triangles, *index, roll).to;
            rays.push_back({eye, vec3(glm::normalize(roll.gaussian<3>(1))), 1'000});
        }
        casts.add_level(triangles, rays);
    }
    casts.add_side("vicinity", tree_of, first_distance);
#if VICINITY_HAS_EMBREE
    casts.add_side(
        "Embree", [](const triangle_list& triangles) { return std::make_shared<embree_mesh>(triangles); },
        [](const embree_mesh& index, const auto& path) { return index.cast_first(path); });
#endif
    return casts.match;
}

/// Each goes 0.3 m any way, and up to as far down, so that most meet the floor or a wall.
contest mesh_steps(std::size_t count) {
    level_contest<triangle_list, vc::swept<vc::capsule<vec3>>> casts(100);
    dice roll(3);
    const auto meshes = support::read_meshes<vec3>();
    vc::capsule<vec3> body;
    for (const auto& [name, triangles] : meshes) {
        const auto index = tree_of(triangles);
        std::vector<vc::swept<vc::capsule<vec3>>> steps;
        while (steps.size() < count / meshes.size()) {
            body = any_character(triangles, *index, roll);
            const glm::dvec2 ahead = glm::normalize(roll.gaussian<2>(1)) * 0.3;
            steps.push_back({body, vec3(ahead.x, -roll.between(0, 0.3), ahead.y)});
        }
        casts.add_level(triangles, steps);
    }
    casts.add_side("vicinity", tree_of, first_distance);
#if VICINITY_HAS_BULLET
    casts.add_side(
        "Bullet", [&](const triangle_list& triangles) { return std::make_shared<bullet_mesh>(triangles, body); },
        [](const bullet_mesh& index, const auto& path) { return index.cast_first(path); });
#endif
    return casts.match;
}

}  // namespace

void enter_workloads() {
    if (!support::has_data()) return;
    for (const std::size_t count : {1'000U, 10'000U}) {
        enter("sight-lines", "float", count, sight_lines);
        enter("mesh-rays", "float", count, mesh_rays);
    }
    for (const std::size_t count : {300U, 1'000U}) enter("mesh-steps", "float", count, mesh_steps);
}

}  // namespace bench
