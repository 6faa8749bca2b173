set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

foreach(model IN ITEMS shape grid tree interest contact region tracker)
    vicinity_program(vicinity_fuzz_${model} fuzz_model.cpp)
    target_include_directories(vicinity_fuzz_${model} PRIVATE ..)
    target_compile_definitions(vicinity_fuzz_${model} PRIVATE VICINITY_ASSERTIONS=1
        VICINITY_MODEL=${model}_model VICINITY_MODEL_HEADER="models/${model}_model.hpp")
    target_compile_options(vicinity_fuzz_${model} PRIVATE ${sanitizers})
    target_link_options(vicinity_fuzz_${model} PRIVATE ${sanitizers})
endforeach()

vicinity_program(vicinity_fuzz_load fuzz_load.cpp)
target_include_directories(vicinity_fuzz_load PRIVATE ..)
target_compile_definitions(vicinity_fuzz_load PRIVATE VICINITY_ASSERTIONS=1)
target_compile_options(vicinity_fuzz_load PRIVATE ${sanitizers})
target_link_options(vicinity_fuzz_load PRIVATE ${sanitizers})
