poly8_library(specializer . sema)
