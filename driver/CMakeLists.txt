find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(spdlog REQUIRED)

# Linked statically where the system has the archive, because every shared library adds to the time to start a process.
find_path(PUGIXML_HEADERS pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)

# The stages in order, and running the result. Tests link this much, and it knows nothing of a command line.
poly8_library(pipeline pipeline USES specializer evaluator mos6502 m68k stack bytecode formats debug_info vm simulator)
target_link_libraries(pipeline PRIVATE spdlog::spdlog)

# What is written about a compilation or a run, for people and for other tools.
poly8_library(reports reports USES pipeline)
target_link_libraries(reports PRIVATE PNG::PNG nlohmann_json::nlohmann_json ${PUGIXML_LIBRARY})
target_include_directories(reports SYSTEM PRIVATE ${PUGIXML_HEADERS})
poly8_embed(reports ${CMAKE_CURRENT_SOURCE_DIR}/resources driver/reports/resources.hpp driver::resources *)

# The command line, and a file for each verb.
poly8_library(commands commands USES reports)
target_link_libraries(commands PRIVATE CLI11::CLI11)
set_source_files_properties(commands/command_line.cpp PROPERTIES COMPILE_DEFINITIONS POLY8_VERSION="${PROJECT_VERSION}")

add_executable(poly8 main.cpp)
target_link_libraries(poly8 PRIVATE commands)
set_target_properties(poly8 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
