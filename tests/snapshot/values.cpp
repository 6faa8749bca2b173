#include <vicinity/quadtree.hpp>
#include <vicinity/snapshot.hpp>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <memory>
#include <vector>

#include "support/catch.hpp"

namespace saved_values {

using point = std::array<float, 2>;
using bytes = std::vector<std::byte>;

enum class team : std::int16_t { red = -300, blue };

/// It has padding, a pointer, and no default.
struct unit {
    unit(char given_rank, std::unique_ptr<int> given_health) : rank(given_rank), health(std::move(given_health)) {}
    char rank;
    std::unique_ptr<int> health;
};

struct stripe {
    float left = 0;

    [[nodiscard]] bool contains(const point& p) const { return left <= p[0] && p[0] <= left + 1; }
    [[nodiscard]] vc::box<point> bounds() const { return {{left, -9}, {left + 1, 9}}; }
};

}  // namespace saved_values

template <>
struct vicinity::snapshot_traits<saved_values::unit> {
    static void write(snapshot_writer& out, const saved_values::unit& each) { out.write(each.rank, *each.health); }
    static saved_values::unit read(snapshot_reader& in) {
        saved_values::unit each(0, std::make_unique<int>());
        in.read(each.rank, *each.health);
        in.require(*each.health > 0);
        return each;
    }
};

template <>
struct vicinity::snapshot_traits<saved_values::stripe> {
    static void write(snapshot_writer& out, const saved_values::stripe& each) { out.write(each.left); }
    static saved_values::stripe read(snapshot_reader& in) { return {in.read<float>()}; }
};

namespace saved_values {

template <class T>
bytes written(const T& value) {
    bytes all;
    const auto append = [&](std::span<const std::byte> page) { all.insert(all.end(), page.begin(), page.end()); };
    vc::detail::byte_writer out(append, vc::detail::byte_writer::purpose::save);
    vc::detail::write_value(out, value);
    out.finish();
    return all;
}

template <class T>
std::optional<T> read_as(const bytes& all) {
    vc::detail::byte_reader in(all, std::pmr::new_delete_resource());
    T value = vc::detail::read_value<T>(in);
    return in.require(in.left() == 0) ? std::optional(std::move(value)) : std::nullopt;
}

template <class T>
bool is_written_as(const T& value, std::initializer_list<int> wanted) {
    const bytes all = written(value);
    const auto is_same = [](std::byte a, int b) { return static_cast<int>(a) == b; };
    return std::equal(all.begin(), all.end(), wanted.begin(), wanted.end(), is_same) && read_as<T>(all) == value;
}

TEST_CASE("Values that need no set-up are written as the format says") {
    CHECK(is_written_as(true, {1}));
    CHECK(is_written_as(std::int8_t{-2}, {0xFE}));
    CHECK(is_written_as(-2, {3}));
    CHECK(is_written_as(64L, {0x80, 1}));
    CHECK(is_written_as(64LL, {0x80, 1}));
    CHECK(is_written_as(UINT64_MAX, {1}));
    CHECK(is_written_as(INT64_MIN, {255, 255, 255, 255, 255, 255, 255, 255, 255, 1}));
    CHECK(is_written_as(team::red, {0xD7, 4}));
    CHECK(is_written_as(-2.0F, {0, 0, 0, 0xC0}));
    CHECK(is_written_as(vc::entity_handle{2, 5}, {2, 0, 0, 0, 5, 0, 0, 0}));
    CHECK(is_written_as(std::string("hi"), {4, 'h', 'i'}));
    CHECK(is_written_as(std::u16string(u"a"), {2, 0xC2, 1}));
    CHECK(is_written_as(glm::ivec3{1, -1, 0}, {2, 1, 0}));
    CHECK(is_written_as(std::vector<bool>{true, false}, {4, 1, 0}));
    CHECK(is_written_as(std::pair{std::optional<char>('x'), std::array<int, 2>{1, 2}}, {1, 'x', 2, 4}));
    CHECK(is_written_as(std::monostate{}, {0}));
    const std::string long_text(10'000, 'z');
    CHECK(read_as<std::string>(written(long_text)) == long_text);
}

TEST_CASE("A value that does not fit its type is refused, and a type that would lose something needs traits") {
    CHECK(!read_as<std::int16_t>(written(40'000)));
    CHECK(!read_as<unsigned>(written(-1)));
    CHECK(!read_as<bool>(written(char{2})));
    CHECK(!read_as<std::uint64_t>(bytes(11, std::byte{0x80})));
    CHECK(!read_as<std::string>(written(INT64_MAX)));
    CHECK(!read_as<std::vector<int>>(written(INT64_MAX)));

    struct placed {
        float x, y;
        int health;
    };
    STATIC_REQUIRE(!(vc::savable<placed> || vc::savable<int*> || vc::savable<std::string_view> ||
                     vc::savable<std::vector<placed>>));
}

TEST_CASE("A value of the user's own goes through its traits, which may refuse it") {
    vc::quadtree<point, unit> tree;
    const vc::entity_handle knight = *tree.insert({1, 2}, unit('k', std::make_unique<int>(30)));
    bytes saved;
    vc::save(tree, saved);
    vc::quadtree<point, unit> loaded;
    REQUIRE(vc::load(loaded, saved));
    CHECK(loaded.value(knight).rank == 'k');
    CHECK(*loaded.value(knight).health == 30);

    *tree.value(knight).health = 0;
    vc::save(tree, saved);
    CHECK(vc::load(loaded, saved) == vc::errc::invalid_snapshot);
    CHECK(*loaded.value(knight).health == 30);
}

TEST_CASE("A region tree loads any snapshot whose kinds of shape it can hold") {
    vc::region_tree<point, int, vc::box<point>> boxes;
    const vc::region_handle room = *boxes.add(boxes.root(), vc::box<point>{{0, 0}, {4, 4}}, 1);
    bytes saved;
    vc::save(boxes, saved);
    vc::region_tree<point, int, vc::any_shape<point, stripe>> map;
    REQUIRE(vc::load(map, saved));
    const vc::region_handle rug = *map.add(room, stripe{2}, 2);

    vc::save(map, saved);
    CHECK(vc::load(boxes, saved) == vc::errc::invalid_snapshot);
    map.clear();
    REQUIRE(vc::load(map, saved));
    CHECK(map.best_container({2.5F, 1}) == rug);
    CHECK(map.best_container({1, 1}) == room);
}

TEST_CASE("A polygon that a translation has rounded to a line is loaded as it is") {
    vc::polygon<point> sliver{{0, 0}, {0.25F, 0}, {0, 1}};
    sliver.translate({1e8F, 0});
    const auto loaded = read_as<vc::polygon<point>>(written(sliver));
    CHECK(loaded);
    CHECK(loaded->validate());
    CHECK(loaded->contains({1e8F, 0.5F}));
    CHECK(written(*loaded) == written(sliver));
}

TEST_CASE("Coordinates that an integer point cannot hold are loaded as they were") {
    vc::quadtree<glm::ivec2, int> tree;
    const vc::entity_handle crate = *tree.insert(vc::box{glm::ivec2{0, 0}, glm::ivec2{3, 3}}, 1);
    tree.move(crate, {10, 10});
    bytes saved;
    vc::save(tree, saved);
    vc::quadtree<glm::ivec2, int> loaded;
    REQUIRE(vc::load(loaded, saved));
    CHECK(vc::digest(loaded) == vc::digest(tree));
    CHECK(!read_as<vc::box<glm::ivec2>>(written(vc::box<glm::dvec2>{{0, 0}, {0.5, 1}})));
}

}  // namespace saved_values

TEST_CASE("Triangles and cones come back as they were, also as a prism's footprint") {
    using point = std::array<float, 3>;
    using flat = std::array<float, 2>;
    vc::region_tree<point, int> map;
    const vc::region_handle sail = *map.add(map.root(), vc::triangle<point>{{1, 2, 3}, {4, 5, 6}, {7, 8, 0}}, 0);
    const vc::region_handle sight = *map.add(map.root(), vc::cone<point>{{1, 2, 3}, {0, 0, 7}, 0.5F, 9}, 1);
    const vc::region_handle beam = *map.add(map.root(), vc::prism<point>(vc::cone<flat>{{20, 0}, {1, 0}, 0.5F, 9}), 2);
    std::vector<std::byte> bytes;
    vc::save(map, bytes);
    vc::region_tree<point, int> loaded;
    REQUIRE(vc::load(loaded, bytes).error() == vc::errc::ok);
    CHECK(loaded.shape(sail).get_if<vc::triangle<point>>()->c == point{7, 8, 0});
    CHECK(loaded.shape(sight).get_if<vc::cone<point>>()->half_angle == 0.5F);
    CHECK(loaded.best_container({1, 2, 11}) == sight);
    CHECK(loaded.best_container({28, 100, 1}) == beam);
    CHECK(vc::digest(loaded) == vc::digest(map));
}
