# Generates the parser. The ANTLR runtime is linked statically, which halves the time to start a process.
find_package(antlr4-runtime REQUIRED CONFIG)
find_program(ANTLR4 antlr4 REQUIRED)

# Releases before 4.10 share one format for the parser's tables; each later one needs its own runtime.
if(NOT POLY8_ANTLR_TOOL_VERSION)
  execute_process(COMMAND ${ANTLR4} OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" version "${banner}")
  set(POLY8_ANTLR_TOOL_VERSION ${version} CACHE INTERNAL "")
endif()
string(REGEX MATCH "[0-9]+\\.[0-9]+" runtime "${antlr4-runtime_VERSION}")
if(NOT (POLY8_ANTLR_TOOL_VERSION VERSION_EQUAL runtime
        OR (POLY8_ANTLR_TOOL_VERSION VERSION_LESS 4.10 AND runtime VERSION_LESS 4.10)))
  set(tool ${POLY8_ANTLR_TOOL_VERSION})
  unset(POLY8_ANTLR_TOOL_VERSION CACHE)
  message(FATAL_ERROR "The ANTLR tool (${ANTLR4}, version ${tool}) does not match the C++ runtime (version ${runtime}). "
    "Choose a matching pair with -DANTLR4=TOOL and -DCMAKE_PREFIX_PATH=RUNTIME.")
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
target_include_directories(grammar SYSTEM PUBLIC ${generated} ${ANTLR4_INCLUDE_DIR})
target_link_libraries(grammar PUBLIC antlr4_static)

if(POLY8_TESTS)
  # Each adaptive decision costs every process time to fill its cache. The two that remain are the dangling `else`.
  add_test(NAME grammar_is_ll1 COMMAND sh -c "test $(grep -c adaptivePredict ${generated}/Prog8Parser.cpp) -le 2")
endif()
