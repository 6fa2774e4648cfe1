poly8_library(grammar .)
