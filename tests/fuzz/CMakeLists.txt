# libFuzzer programs, which tools/fuzz_inputs.py runs. Each links no more than it exercises.
function(poly8_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

target_compile_definitions(assembler PRIVATE POLY8_FUZZ)

poly8_fuzzer(source specializer evaluator)
poly8_fuzzer(assembly assembler)
poly8_fuzzer(bytecode vm)
target_sources(fuzz_source PRIVATE source_mutator.cpp)
