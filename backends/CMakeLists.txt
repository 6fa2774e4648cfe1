find_package(PNG REQUIRED)

poly8_library(assets assets USES machine)
target_link_libraries(assets PRIVATE PNG::PNG)

poly8_library(assembler assembler USES isa)

poly8_library(ir ir USES machine)
poly8_library(analysis analysis USES ir)
poly8_library(opt opt USES analysis)

poly8_library(lower lower USES program analysis assembler assets)
poly8_library(evaluator evaluator USES lower)

poly8_library(link link USES ir assembler)
poly8_library(stack stack USES analysis assembler)

poly8_library(mos6502 mos6502 USES opt link)
poly8_library(m68k m68k USES opt link)
poly8_library(bytecode bytecode USES analysis vm_format)

poly8_library(formats formats USES assembler)
# CMake reserves the name `debug`.
poly8_library(debug_info debug USES ir assembler vm_format)
