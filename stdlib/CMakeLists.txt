# Embeds every module and machine description in the binary.
poly8_library(stdlib . FLAT)
poly8_embed(stdlib ${CMAKE_CURRENT_SOURCE_DIR} stdlib/embedded.hpp embeddedFiles *.p8 *.asm *.properties *.bin)
