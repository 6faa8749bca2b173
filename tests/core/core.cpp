#include <vicinity/containers/slots.hpp>
#include <vicinity/core/executor.hpp>
#include <vicinity/core/flow.hpp>
#include <vicinity/simd/lanes.hpp>

#include <set>
#include <unordered_set>

#include "support/catch.hpp"
#include "support/executors.hpp"

TEST_CASE("The version macros match CMake's") {
    CHECK(std::to_string(VICINITY_VERSION_MAJOR) + "." + std::to_string(VICINITY_VERSION_MINOR) + "." +
              std::to_string(VICINITY_VERSION_PATCH) ==
          VICINITY_CMAKE_VERSION);
}

TEST_CASE("A handle is null by default, ordered, hashable, and converts to and from 64 bits") {
    const vc::entity_handle handle{7, 3};
    CHECK(!vc::entity_handle{});
    CHECK(vc::entity_handle{}.to_bits() == 0);
    CHECK(vc::entity_handle::from_bits(handle.to_bits()) == handle);
    CHECK(handle < vc::entity_handle{8, 1});
    CHECK(std::unordered_set<vc::entity_handle>{handle, {7, 5}, handle}.size() == 2);
    STATIC_REQUIRE(!std::is_convertible_v<vc::entity_handle, vc::region_handle>);
}

TEST_CASE("An index never wraps around in a container of narrow integers") {
    const vc::detail::change_counter unchanged;
    std::vector<std::uint16_t> indices;
    const vc::detail::outlet one(indices, unchanged);
    one(65'535U);
    CHECK(support::is_misuse("too large", [&] { one(65'536U); }));
    CHECK(indices == std::vector<std::uint16_t>{65'535});

    std::vector<std::pair<std::int16_t, std::int16_t>> pairs;
    const vc::detail::outlet two(pairs, unchanged);
    two(7U, 32'767U);
    CHECK(support::is_misuse("too large", [&] { two(7U, 32'768U); }));
    CHECK(support::is_misuse("too large", [&] { two(32'768U, 7U); }));
    CHECK(pairs.size() == 1);
}

TEST_CASE("A slot that has run out of generations is retired, and a full table says so") {
    vc::detail::slot_table<vc::entity_handle, int, 2, 5> table(std::pmr::new_delete_resource());
    std::set<vc::entity_handle> issued;
    while (!table.is_full()) {
        const vc::entity_handle handle = table.add(0);
        REQUIRE(issued.insert(handle).second);
        for (const vc::entity_handle old : issued) REQUIRE(table.contains(old) == (old == handle));
        table.remove(handle.index());
    }
    CHECK(issued.size() == 6);
    CHECK(!table.contains({0, 6}));
    table.clear();
    CHECK(table.is_full());
}

TEST_CASE("Every error has a sentence of its own, and taking the value of one is misuse that names it") {
    std::set<std::string> sentences;
    const int count = static_cast<int>(vc::errc::transposed_matrix) + 1;
    for (int code = 0; code <= count; ++code) sentences.insert(vc::describe(static_cast<vc::errc>(code)));
    CHECK(sentences.size() == count + 1);
    CHECK(vc::result<int>(4).value() == 4);
    CHECK(vc::result<int>(vc::errc::cycle).value_or(9) == 9);
    CHECK(support::is_misuse("infinite or NaN", [] { return *vc::result<int>(vc::errc::not_finite); }));
}

TEST_CASE("A result that was made from errc::ok has no value to take") {
    const vc::result<int> hollow(vc::errc::ok);
    CHECK(!hollow.has_value());
    CHECK(!(hollow == 0));
    CHECK(support::is_misuse("has no value", [&] { return hollow.value(); }));
    CHECK(support::is_misuse("has no value", [&] { return *hollow; }));
    CHECK(support::is_misuse("has no value", [&] { return hollow.operator->(); }));
}

TEST_CASE("What a task throws reaches the caller's thread") {
    support::thread_executor threads{3};
    const auto work = [](std::size_t task) {
        if (task == 5) throw std::range_error("task 5");
    };
    CHECK_THROWS_AS(vc::detail::executor_ref(threads).run(9, work), std::range_error);
}

TEMPLATE_TEST_CASE("Lanes do what scalars do, for every mask", "", float, double) {
    using lanes = vc::detail::lanes<TestType>;
    for (std::uint32_t mask = 0; mask < 256; ++mask) {
        std::array<TestType, 8> values{};
        std::vector<std::uint32_t> wanted;
        for (std::uint32_t lane = 0; lane < 8; ++lane) {
            values[lane] = (mask >> lane & 1U) != 0 ? 2 : 3;
            if (values[lane] == 2) wanted.push_back(100 + lane);
        }
        const lanes loaded = lanes::load(values.data());
        REQUIRE(at_most(product(loaded, loaded) + loaded - lanes::all(TestType{1}), lanes::all(TestType{5})) == mask);
        REQUIRE(at_most(greater(lesser(loaded, lanes::all(TestType{9})), lanes::all(TestType{0})),
                        lanes::all(TestType{2})) == mask);
        REQUIRE(at_most(lanes::all(TestType{1}), one_if_less(loaded, lanes::all(TestType{3}))) == mask);
        const std::array<std::uint32_t, 8> numbers{100, 101, 102, 103, 104, 105, 106, 107};
        std::array<std::uint32_t, 8> out{};
        REQUIRE(std::vector(out.data(), vc::detail::append_positions(out.data(), mask, 100)) == wanted);
        REQUIRE(std::vector(out.data(), vc::detail::append_chosen(out.data(), mask, numbers.data())) == wanted);
    }
}
