find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(spdlog REQUIRED)

poly8_library(driver . specializer lower mos6502 m68k stack bytecode vm)
target_link_libraries(driver PRIVATE CLI11::CLI11 PNG::PNG spdlog::spdlog)
poly8_embed(driver ${CMAKE_CURRENT_SOURCE_DIR}/resources driver/resources.hpp driver::resources *)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS POLY8_VERSION="${PROJECT_VERSION}")

add_executable(poly8 main.cpp)
target_link_libraries(poly8 PRIVATE driver)
set_target_properties(poly8 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
