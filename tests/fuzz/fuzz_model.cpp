// Drives one model with libFuzzer's bytes. CMake builds this once for each, and names it in VICINITY_MODEL.
#include VICINITY_MODEL_HEADER

namespace {

template <class Model>
void run(models::choices& source) {
    Model model(source);
    for (int step = 0; step < 40 && source.has_bytes(); ++step) model.step();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    models::choices source(0, {data, size});
    source.one_in(2) ? run<models::VICINITY_MODEL<float, 2>>(source) : run<models::VICINITY_MODEL<double, 3>>(source);
    return 0;
}
