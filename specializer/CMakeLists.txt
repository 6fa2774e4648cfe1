poly8_library(specializer . USES sema)
