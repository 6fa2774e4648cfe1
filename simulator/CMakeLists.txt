poly8_library(simulator . USES isa)
if(POLY8_SANITIZE)
  # The rest of that build is unoptimized, but the tests spend minutes in the simulator.
  set_source_files_properties(cpu6502.cpp simulator.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()
