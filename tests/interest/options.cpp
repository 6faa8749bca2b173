// What `set_options` changes, and what it leaves.
#include <vicinity/interest_manager.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// A perceiver with no option at its default, and a spy on a layer that it does not see.
struct unusual_perceiver {
    static constexpr vc::perceiver_options<float> unusual{30,   2,     7,    1,   vc::interest_mode::chunks, 5, 3,
                                                          true, 60.0F, true, true};

    static std::string spelled(const vc::perceiver_options<float>& all) {
        return Catch::Detail::stringify(std::vector<double>{
            all.radius, all.margin, static_cast<double>(all.tag), static_cast<double>(all.layers),
            static_cast<double>(all.mode), static_cast<double>(all.cap), static_cast<double>(all.budget),
            static_cast<double>(all.chunk_events), all.load_radius.value_or(-1), static_cast<double>(all.wakes),
            static_cast<double>(all.budget_by_priority), static_cast<double>(all.space)});
    }

    vc::interest_manager<vec2, int> world;
    vc::perceiver_handle eye = *world.add_perceiver(*world.insert({0, 0}, 0), unusual);
    vc::entity_handle spy = *world.insert({1, 0}, 1, {.layers = 2});
    vc::perceiver_options<float> expected = unusual;
};

}  // namespace

TEST_CASE_METHOD(unusual_perceiver, "set_options leaves hidden layers hidden, and all else that it does not name") {
    REQUIRE(world.set_options(eye, {.radius = 100, .chunk_events = true}));
    CHECK(world.update().empty());
    CHECK(*world.explain(eye, spy) == vc::visibility::masked);
    expected.radius = 100;
    CHECK(spelled(world.options(eye)) == spelled(expected));
    REQUIRE(world.set_options(eye, {}));
    CHECK(spelled(world.options(eye)) == spelled(expected));
}

TEST_CASE_METHOD(unusual_perceiver, "An option that set_options names may go back to its default") {
    REQUIRE(world.set_options(eye, {.radius = 100.0,
                                    .margin = {},
                                    .layers = vc::all_layers,
                                    .mode = vc::interest_mode::exact,
                                    .cap = vc::no_limit,
                                    .budget = vc::no_limit,
                                    .chunk_events = false,
                                    .load_radius = std::nullopt,
                                    .wakes = false,
                                    .budget_by_priority = false}));
    CHECK(spelled(world.options(eye)) == spelled({.tag = 7}));
}

TEST_CASE_METHOD(unusual_perceiver, "Options that are read, edited and written back all take effect") {
    expected = world.options(eye);
    expected.layers = vc::all_layers;
    expected.cap = vc::no_limit;
    expected.load_radius.reset();
    REQUIRE(world.set_options(eye, expected));
    CHECK(spelled(world.options(eye)) == spelled(expected));
    world.update();
    CHECK(world.sees(eye, spy));
}

TEST_CASE_METHOD(unusual_perceiver, "set_options keeps the tag, the space and a fixed perceiver's radius") {
    const vc::perceiver_handle camera = *world.add_perceiver(vc::sphere{vec2{0}, 9.0F}, {.tag = 3, .space = 4});
    REQUIRE(world.set_options(camera, {.radius = 50, .margin = 1, .tag = 8, .space = 5}));
    CHECK(spelled(world.options(camera)) == spelled({.radius = 9, .margin = 1, .tag = 3, .space = 4}));
}

TEST_CASE_METHOD(unusual_perceiver, "set_options changes nothing if one of the options is bad") {
    CHECK(world.set_options(eye, {.layers = 3, .load_radius = -1}).error() == vc::errc::negative_distance);
    CHECK(spelled(world.options(eye)) == spelled(expected));
}

TEST_CASE_METHOD(unusual_perceiver,
                 "A bulk insert that is refused for its reach gives null handles, not the old ones") {
    std::vector handles{spy};
    const vc::batch_report report = world.insert_all(std::array{vec2{0}, vec2{1}}, std::identity{},
                                                     [](vec2 /*place*/) { return 0; }, handles, {.reach = -1});
    CHECK(report.skipped == 2);
    CHECK(report.error == vc::errc::negative_distance);
    CHECK(handles == std::vector<vc::entity_handle>(2));
}
