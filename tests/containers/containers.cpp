#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/containers/dirty_set.hpp>
#include <vicinity/containers/hash_table.hpp>
#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/scratch.hpp>

#include <algorithm>
#include <list>
#include <random>
#include <set>
#include <vector>

#include "support/catch.hpp"

namespace {

struct number_entry {
    std::uint32_t number = vc::detail::none;

    [[nodiscard]] bool is_vacant() const { return number == vc::detail::none; }
};

}  // namespace

TEST_CASE("A buffer never lets its size in bytes wrap around") {
    vc::detail::buffer<std::array<char, 1024>> numbers(std::pmr::new_delete_resource());
    numbers.resize(3);
    CHECK(support::is_misuse("address space", [&] { numbers.reserve(SIZE_MAX / 1024 + 2); }));
    CHECK(numbers.size() == 3);
}

TEST_CASE("A buffer extends by any number of copies, and keeps what it had") {
    using triple = std::array<char, 3>;
    vc::detail::buffer<triple> extended(std::pmr::new_delete_resource());
    std::vector<triple> model;
    for (const std::size_t count : {1U, 3U, 2U, 6U, 14U, 15U, 1'000U}) {
        const triple filler{static_cast<char>(count), 'a', 'b'};
        extended.extend(count, filler);
        model.resize(std::max(count, model.size()), filler);
        CHECK(std::ranges::equal(extended, model));
    }
}

TEST_CASE("A hash table agrees with a set, however its keys collide") {
    // Few distinct hashes make long runs, and those at the top wrap around the end of the table.
    const auto hash_of = [](const number_entry& entry) { return ~(std::uint64_t{entry.number % 7} << 60U); };
    vc::detail::hash_table<number_entry> table(std::pmr::new_delete_resource());
    std::set<std::uint32_t> model;
    std::mt19937 random(1);
    for (int step = 0; step < 3000; ++step) {
        const number_entry wanted{static_cast<std::uint32_t>(random() % 60)};
        table.reserve(table.size() + 1, hash_of);
        number_entry& found =
            table.find(hash_of(wanted), [&](const number_entry& each) { return each.number == wanted.number; });
        REQUIRE(found.is_vacant() != model.contains(wanted.number));
        if (model.insert(wanted.number).second) {
            table.insert(hash_of(wanted), wanted);
        } else {
            model.erase(wanted.number);
            table.erase(found, hash_of);
        }
        REQUIRE(table.size() == model.size());
    }
}

TEST_CASE("A linked list, a bit set and a dirty set agree with the standard containers") {
    constexpr std::uint32_t count = 130;
    std::vector<vc::detail::list_link<>> links(count);
    const auto link_of = [&](std::uint32_t member) -> auto& { return links[member]; };
    std::uint32_t head = vc::detail::none;
    vc::detail::bit_set<> members(std::pmr::new_delete_resource());
    vc::detail::dirty_set dirty(std::pmr::new_delete_resource());
    members.provide_for(count);
    dirty.provide_for(count);

    std::list<std::uint32_t> model;
    std::vector<std::uint32_t> touched;
    std::mt19937 random(2);
    for (int step = 0; step < 1000; ++step) {
        const auto item = static_cast<std::uint32_t>(random() % count);
        if (members.contains(item)) {
            members.erase(item);
            vc::detail::unlink_from(head, item, link_of);
            model.remove(item);
        } else {
            members.insert(item);
            vc::detail::link_first(head, item, link_of);
            model.push_front(item);
        }
        std::list<std::uint32_t> linked;
        vc::detail::for_each_linked(head, link_of, [&](std::uint32_t each) { return linked.push_back(each), true; });
        REQUIRE(linked == model);
        std::list<std::uint32_t> listed;
        members.for_each([&](std::uint32_t each) { listed.push_back(each); });
        linked.sort();
        REQUIRE(listed == linked);

        const bool is_clean = std::find(touched.begin(), touched.end(), item) == touched.end();
        REQUIRE((dirty[item] == 0) == is_clean);
        if (is_clean) touched.push_back(item);
        dirty.note(item, vc::detail::was_moved);
        REQUIRE(std::vector(dirty.items().begin(), dirty.items().end()) == touched);
        if (random() % 12 == 0) {
            dirty.clear();
            touched.clear();
        }
    }
}

TEST_CASE("A partial quicksort gives its places what a sort would, and leaves the rest on their sides") {
    std::mt19937 random(5);
    for (std::uint32_t round = 0; round < 600; ++round) {
        std::vector<std::size_t> numbers(random() % 300);
        const std::size_t kinds = round % 2 == 0 ? 4 : 1000;
        for (std::size_t& each : numbers) each = random() % kinds;
        std::vector<std::size_t> sorted = numbers;
        std::sort(sorted.begin(), sorted.end());
        const std::size_t to = random() % (numbers.size() + 1);
        const std::size_t from = random() % (to + 1);
        const int rounds = round % 3 == 0 ? 2 : 64;  // With two it has to give up.
        std::size_t* const first = numbers.data();
        vc::detail::partial_quicksort(first, first + from, first + to, first + numbers.size(), vc::detail::is_less{},
                                      rounds);
        if (from == to) {
            std::sort(numbers.begin(), numbers.end());
        } else {
            std::sort(first, first + from);
            std::sort(first + to, first + numbers.size());
        }
        CAPTURE(round, from, to);
        REQUIRE(numbers == sorted);
    }
}

TEST_CASE("A quicksort stays quick on lists that defeat its pivots") {
    constexpr std::size_t count = 20'000;
    for (const int pattern : {0, 1, 2, 3}) {
        std::vector<std::size_t> numbers(count);
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t choices[] = {i, count - i, 7, std::min(i, count - i)};
            numbers[i] = choices[pattern];
        }
        std::size_t comparisons = 0;
        vc::detail::quicksort(numbers.data(), numbers.data() + count, [&](std::size_t a, std::size_t b) {
            ++comparisons;
            return a < b;
        });
        CAPTURE(pattern);
        CHECK(std::is_sorted(numbers.begin(), numbers.end()));
        CHECK(comparisons < 100 * count);
    }
}
