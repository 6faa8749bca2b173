#include <vicinity/quadtree.hpp>

#include <functional>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

namespace {

/// Two walls across the x axis, at 10 and at 20.
struct shooting_range {
    vc::quadtree<vec2, int> tree;
    vc::entity_handle near_wall = *tree.insert(vc::box{vec2{10, -5}, vec2{11, 5}}, 1);
    vc::entity_handle far_wall = *tree.insert(vc::box{vec2{20, -5}, vec2{21, 5}}, 2);
    vc::segment<vec2> shot{{0, 0}, {40, 0}};
};

}  // namespace

TEST_CASE_METHOD(shooting_range, "A cast tells a bad path from a miss") {
    const auto check = [&](const auto& path, vc::errc error) {
        CHECK(path.validate().error() == error);
        CHECK_FALSE(tree.cast_any(path));
        CHECK(tree.cast_any(path).error() == error);
        CHECK_FALSE(tree.cast_first(path));
        CHECK(tree.cast_first(path).error() == error);
        std::vector<vc::entity_handle> hits{near_wall};
        CHECK(tree.cast(path, hits).error() == error);
        CHECK(hits.empty());
    };
    check(vc::segment{vec2{0}, vec2{9, 0}}, vc::errc::ok);
    check(vc::segment{vec2{0}, vec2{0}}, vc::errc::ok);
    check(vc::ray{vec2{0}, vec2{0, 1}, infinite}, vc::errc::ok);
    check(vc::segment{vec2{0}, vec2{40, not_a_number}}, vc::errc::not_finite);
    check(vc::segment{vec2{-1e30F, 0}, vec2{40, 0}}, vc::errc::out_of_range);
    check(vc::ray{vec2{0}, vec2{0}}, vc::errc::invalid_shape);
    check(vc::ray{vec2{0}, vec2{infinite, 0}}, vc::errc::not_finite);
    check(vc::ray{vec2{0}, vec2{1, 0}, not_a_number}, vc::errc::not_finite);
    check(vc::ray{vec2{0}, vec2{1, 0}, -1.0F}, vc::errc::negative_distance);
    check(vc::swept_sphere{vec2{0}, vec2{40, 0}, -1.0F}, vc::errc::invalid_shape);
}

TEST_CASE_METHOD(shooting_range, "A batch of casts skips its bad paths, and reports them") {
    std::vector<vc::ray<vec2>> shots(5'000, {{0, 0}, {0, 1}, 30});
    shots[7].direction = shots[4'500].direction = {1, 0};
    shots[3].direction = {0, 0};
    shots[4'700].origin.x = not_a_number;
    const vc::space_id space = GENERATE(0U, 9U);  // The second is empty.

    std::vector<std::size_t> blocked;
    const vc::cast_report report = tree.for_each_blocked(shots, std::identity{}, blocked, {.space = space});
    CHECK(blocked == (space == 0 ? std::vector<std::size_t>{7, 4'500} : std::vector<std::size_t>{}));
    CHECK_FALSE(report);
    CHECK(report.accepted == 4'998);
    CHECK(report.skipped == 2);
    CHECK(report.first_skipped == 3);
    CHECK(report.error == vc::errc::invalid_shape);

    const auto stop = [](std::size_t /*i*/, auto /*hit*/) { return vc::flow::stop; };
    const vc::cast_report stopped =
        tree.for_each_first_hit(shots, std::identity{}, stop, {}, support::backward_executor{});
    CHECK(stopped.ending == vc::flow::stop);
    CHECK(stopped.accepted == 7);
    CHECK(stopped.skipped == 1);
}

TEST_CASE_METHOD(shooting_range, "A cast's result serves as its plain answer") {
    const bool is_blocked = tree.cast_any(shot);
    const std::optional<vc::cast_hit<float>> first = is_blocked ? tree.cast_first(shot) : std::nullopt;
    REQUIRE(first);
    CHECK(first->entity == near_wall);
    auto later = tree.cast_first(shot);
    later = std::nullopt;
    CHECK_FALSE(later);
    later = first;
    CHECK(later.value_or(vc::cast_hit<float>{}).distance == 10);

    const auto stop = [](auto... /*hit*/) { return vc::flow::stop; };
    const vc::flow ending = tree.for_each_blocked(std::vector{shot}, std::identity{}, stop);
    CHECK(ending == vc::flow::stop);
    CHECK(tree.query(vc::sphere{vec2{0}, 99.0F}, [&](auto /*entry*/) { return tree.cast(shot, stop); }) ==
          vc::flow::stop);
    const auto is_solid = [&](auto /*entry*/, float /*distance*/) { return tree.cast_any(shot); };
    CHECK(tree.cast_first(shot, {}, is_solid)->distance == 10);
}

TEST_CASE_METHOD(shooting_range, "An exact test that falls short of the body is misuse, unless by rounding") {
    const float answer = GENERATE(0.25F, -1.0F, 0.0F, 9.5F);
    const auto test = [&](auto /*entry*/, float /*to_body*/) { return answer; };
    const auto in_batch = [&](std::size_t /*i*/, auto /*entry*/, float /*to_body*/) { return answer; };
    std::vector<std::size_t> blocked;
    CHECK(support::is_misuse("exact test", [&] { return tree.cast_first(shot, {}, test); }));
    CHECK(support::is_misuse("exact test", [&] { return tree.cast_any(shot, {}, test); }));
    CHECK(support::is_misuse(
        "exact test", [&] { tree.for_each_blocked(std::vector{shot}, std::identity{}, blocked, {}, in_batch); }));

    const auto rounded = [](auto /*entry*/, float to_body) { return to_body - 1e-3F; };
    CHECK(tree.cast_first(shot, {}, rounded)->distance == 10);
}
