# Builds under AddressSanitizer and UndefinedBehaviorSanitizer, for `./dev sanitize` and `./dev fuzz`.
option(POLY8_SANITIZE "Stop at any memory error or undefined behaviour" OFF)
option(POLY8_FUZZ "The same, and build the libFuzzer programs; needs Clang" OFF)

if(POLY8_SANITIZE OR POLY8_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(POLY8_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
