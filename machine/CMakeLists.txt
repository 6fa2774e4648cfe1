poly8_library(machine . FLAT USES support stdlib)
poly8_library(isa isa USES machine)
