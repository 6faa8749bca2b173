// With the hot-path checks off, `*` on an error gives a null handle, and for any other value is still misuse.
#define VICINITY_CHECKS 0
#include <vicinity/core/handle.hpp>

namespace vc = vicinity;

int main() {
    if (*vc::result<vc::entity_handle>(vc::errc::not_finite)) return EXIT_FAILURE;
    vc::set_failure_handler([](const char* /*message*/) { std::_Exit(EXIT_SUCCESS); });
    std::printf("An error passed for the distance %g\n", *vc::result<double>(vc::errc::stale_handle));
    return EXIT_FAILURE;
}
