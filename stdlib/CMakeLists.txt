# Embeds every module and machine description in the binary.
add_library(stdlib STATIC embedded.cpp)
target_link_libraries(stdlib PUBLIC poly8_settings)
poly8_embed(stdlib ${CMAKE_CURRENT_SOURCE_DIR} stdlib/embedded.hpp embeddedFiles *.p8 *.asm *.properties *.bin)
