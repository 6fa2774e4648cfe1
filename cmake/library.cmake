# Compiler settings that all of poly8's own code shares, and the function that makes a folder a library.
find_package(fmt REQUIRED)

add_library(poly8_settings INTERFACE)
target_include_directories(poly8_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(poly8_settings INTERFACE fmt::fmt)
# Designated initializers leave fields at their defaults on purpose. GCC 12 reports overlaps and overruns that cannot
# happen inside std::string's own members, and Clang a deprecation inside libstdc++ 12's stable_sort.
target_compile_options(poly8_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread>
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  $<$<BOOL:${POLY8_WERROR}>:-Werror>)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
if(POLY8_PRECOMPILE)
  add_library(poly8_precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(poly8_precompiled PRIVATE poly8_settings)
  target_precompile_headers(poly8_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
endif()

# poly8_library(NAME FOLDER [LIBRARY...]): every .cpp file directly in FOLDER, linked to the given libraries.
function(poly8_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PUBLIC poly8_settings ${ARGN})
  if(POLY8_PRECOMPILE)
    target_precompile_headers(${name} REUSE_FROM poly8_precompiled)
  endif()
endfunction()
