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

# poly8_library(NAME FOLDER [FLAT] [USES LIBRARY...]): the .cpp files in FOLDER and below it; with FLAT, only those
# directly in it.
#
# USES is a rule as well as a list to link. Each library in it must have been declared already, so there can be no
# cycle, and the build fails if a file includes a header of any library that this one does not reach through USES.
function(poly8_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg FLAT "" USES)
  set(glob GLOB_RECURSE)
  if(arg_FLAT)
    set(glob GLOB)
  endif()
  get_filename_component(folder ${folder} ABSOLUTE)
  file(${glob} files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.inc)
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)

  add_library(${name} STATIC ${paths} ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PUBLIC poly8_settings ${arg_USES})
  if(POLY8_PRECOMPILE)
    target_precompile_headers(${name} REUSE_FROM poly8_precompiled)
  endif()

  set(visible ${files})
  list(FILTER visible EXCLUDE REGEX "\\.cpp$")
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "The library ${name} uses ${used}, which must be declared before it.")
    endif()
    get_property(headers TARGET ${used} PROPERTY POLY8_VISIBLE_HEADERS)
    list(APPEND visible ${headers})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_property(TARGET ${name} PROPERTY POLY8_VISIBLE_HEADERS ${visible})

  # The check is one more source of the library, so it runs whenever one of the files changes.
  set(lists ${CMAKE_CURRENT_BINARY_DIR}/${name}_includes.cmake)
  set(checker ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  file(CONFIGURE OUTPUT ${lists} CONTENT "set(library ${name})\nset(files ${files})\nset(visible ${visible})\n")
  add_custom_command(OUTPUT ${name}_includes.checked
    COMMAND ${CMAKE_COMMAND} -DLISTS=${lists} -DROOT=${PROJECT_SOURCE_DIR} -P ${checker}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}_includes.checked
    DEPENDS ${paths} ${lists} ${checker} COMMENT "Checking the includes of ${name}" VERBATIM)
  target_sources(${name} PRIVATE ${name}_includes.checked)
endfunction()
