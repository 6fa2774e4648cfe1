poly8_library(vm_format format base)
poly8_library(vm . vm_format isa)
