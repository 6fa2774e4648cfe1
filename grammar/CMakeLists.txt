# Generates the parser. The ANTLR runtime is linked statically, which halves the time to start a process.
set(POLY8_ANTLR_PREFIX "" CACHE PATH "Where to look first for the ANTLR tool and its C++ runtime")
find_program(ANTLR4 antlr4 HINTS ${POLY8_ANTLR_PREFIX} PATH_SUFFIXES bin REQUIRED)
find_path(ANTLR4_HEADERS antlr4-runtime.h HINTS ${POLY8_ANTLR_PREFIX} PATH_SUFFIXES include/antlr4-runtime antlr4-runtime REQUIRED)
find_library(ANTLR4_LIBRARY libantlr4-runtime.a HINTS ${POLY8_ANTLR_PREFIX} PATH_SUFFIXES lib REQUIRED)

# Releases before 4.10 share one format for the parser's tables, and have no Version.h. Each later one needs its own
# runtime.
set(runtime "before 4.10")
if(EXISTS ${ANTLR4_HEADERS}/Version.h)
  file(READ ${ANTLR4_HEADERS}/Version.h header)
  string(REGEX MATCH "VERSION_MINOR ([0-9]+)" minor "${header}")
  set(runtime 4.${CMAKE_MATCH_1})
endif()
# Starting the tool takes a second, so a pair is compared once.
if(NOT POLY8_ANTLR_PAIR STREQUAL "${ANTLR4} ${runtime}")
  execute_process(COMMAND ${ANTLR4} OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" tool "${banner}")
  if(NOT (tool STREQUAL runtime OR (tool VERSION_LESS 4.10 AND runtime STREQUAL "before 4.10")))
    message(FATAL_ERROR "The ANTLR tool (${ANTLR4}, version ${tool}) does not match the C++ runtime (${ANTLR4_HEADERS}, "
      "version ${runtime}). In a new build folder, name a matching pair with -DPOLY8_ANTLR_PREFIX=FOLDER.")
  endif()
  set(POLY8_ANTLR_PAIR "${ANTLR4} ${runtime}" CACHE INTERNAL "")
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/Prog8Parser.cpp ${generated}/Prog8Parser.h ${generated}/grammar/tokens.inc
  COMMAND ${ANTLR4} -Werror -Dlanguage=Cpp -no-listener -package poly8 -o ${generated} Prog8.g4
  COMMAND ${CMAKE_COMMAND} -E chdir ${generated} ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/finish.cmake
  DEPENDS Prog8.g4 finish.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

add_library(grammar STATIC ${generated}/Prog8Parser.cpp)
target_compile_options(grammar PRIVATE -w)
target_include_directories(grammar SYSTEM PUBLIC ${generated} ${ANTLR4_HEADERS})
target_link_libraries(grammar PUBLIC ${ANTLR4_LIBRARY})
if(runtime STREQUAL "before 4.10")
  target_link_libraries(grammar PUBLIC uuid)
endif()

if(POLY8_TESTS)
  # Each adaptive decision costs every process time to fill its cache. The two that remain are the dangling `else`.
  add_test(NAME grammar_is_ll1 COMMAND sh -c "test $(grep -c adaptivePredict ${generated}/Prog8Parser.cpp) -le 2")
endif()
