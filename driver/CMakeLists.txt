find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(spdlog REQUIRED)

poly8_library(pipeline pipeline USES specializer lower mos6502 m68k stack bytecode formats debug_info vm simulator)
target_link_libraries(pipeline PRIVATE spdlog::spdlog)

poly8_library(reports reports USES pipeline)
target_link_libraries(reports PRIVATE PNG::PNG)
poly8_embed(reports ${CMAKE_CURRENT_SOURCE_DIR}/resources driver/reports/resources.hpp driver::resources *)

poly8_library(commands commands USES reports)
target_link_libraries(commands PRIVATE CLI11::CLI11)
set_source_files_properties(commands/command_line.cpp PROPERTIES COMPILE_DEFINITIONS POLY8_VERSION="${PROJECT_VERSION}")

add_executable(poly8 main.cpp)
target_link_libraries(poly8 PRIVATE commands)
set_target_properties(poly8 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
