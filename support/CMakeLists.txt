poly8_library(support .)
