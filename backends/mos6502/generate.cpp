#include "backends/mos6502/generate.hpp"

namespace poly8::mos6502 {

assembler::Program generate(ir::Module&, Diagnostics& diagnostics) {
    diagnostics.error({}, "code generation for the 6502 is not implemented yet");
    return {};
}

}  // namespace poly8::mos6502
