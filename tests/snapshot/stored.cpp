#include "snapshot/stored.hpp"

#include "support/catch.hpp"

TEST_CASE("Every stored snapshot loads whole, and each sample is saved as the same bytes everywhere") {
    CHECK(samples::check_stored() == 0);
}
