cmake_minimum_required(VERSION 3.25)
project(poly8 VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(POLY8_TESTS "Build the tests" ON)
option(POLY8_WERROR "Treat warnings as errors" OFF)
option(POLY8_PRECOMPILE "Precompile the standard headers" ON)

include(cmake/sanitizers.cmake)
include(cmake/embed.cmake)
include(cmake/library.cmake)

# Each folder is one library, and links only what docs/architecture.md allows it.
add_subdirectory(grammar)
add_subdirectory(stdlib)
add_subdirectory(frontend)
add_subdirectory(specializer)
add_subdirectory(backends)
add_subdirectory(vm)
add_subdirectory(driver)

if(POLY8_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(POLY8_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/install.cmake)
