poly8_library(syntax syntax USES machine)
target_link_libraries(syntax PRIVATE grammar)
poly8_library(program program USES syntax)
poly8_library(sema sema USES program)
