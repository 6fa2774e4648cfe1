poly8_library(vm_format format USES support)
poly8_library(vm . FLAT USES vm_format)
