#include <vicinity/tree/storage/change_log.hpp>

#include "support/catch.hpp"

TEST_CASE("No change log takes a default position for one of its own") {
    vc::detail::change_log log(std::pmr::get_default_resource());
    log.provide_for(1);
    const vc::detail::log_position start = log.now();
    log.note_edit(0);
    const vc::detail::change_log copy = log;
    const auto ignore = [](std::uint32_t /*entity*/) {};
    CHECK(log.for_each_since(start, ignore));
    CHECK(copy.for_each_since(start, ignore));
    CHECK_FALSE(log.for_each_since({}, ignore));
    CHECK_FALSE(log.for_each_edited_since({}, ignore));
    CHECK_FALSE(copy.for_each_since({}, ignore));
}
