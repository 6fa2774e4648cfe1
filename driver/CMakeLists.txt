poly8_library(driver . specializer lower mos6502 m68k bytecode vm)

add_executable(poly8 main.cpp)
target_link_libraries(poly8 PRIVATE driver)
set_target_properties(poly8 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
