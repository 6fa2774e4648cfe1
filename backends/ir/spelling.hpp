// The words of the IR's text form (see text.hpp), shared by its printer and its reader. Each list follows an enum of
// function.hpp or module.hpp, and must change with it.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "backends/ir/function.hpp"

namespace poly8::ir::spelling {

template <typename... Words>
constexpr auto words(Words... each) {
    return std::array{std::string_view(each)...};
}

// Indexed by the enum's value. The empty words, for Location::Any and SymbolKind::Function, are never written.
constexpr auto kTypes = words("void", "i8", "i16", "i32", "float");
constexpr auto kLocations = words("", "A", "X", "Y", "AX", "AY", "XY", "Pc", "Pz", "Pn", "Pv", "D0", "D1", "D2", "D3",
                                  "D4", "D5", "D6", "D7", "A0", "A1", "A2", "A3", "A4", "A5", "A6", "FAC1", "FAC2");
constexpr auto kSymbolKinds = words("variable", "fixed", "", "label", "constant", "alias", "linker");
constexpr auto kFunctionKinds = words("function", "asmsub", "inlineasm", "external");
constexpr auto kAddressParts = words("whole", "low", "high");

// Indexed by the number of the flag's bit. AccessFlag and CallFlag share Instruction::flags, and so the first list.
constexpr auto kAccessFlags =
    words("plain", "lowlane", "highlane", "aligned", "decimalbefore", "binaryafter", "nonnull", "fromlist");
constexpr auto kSymbolTraits =
    words("exposed", "volatile", "keep", "automatic", "readonly", "slab", "uncleared", "preferzp", "requirezp", "nozp",
          "breakpoint", "scratch", "contended", "unrounded", "const");
constexpr auto kFunctionTraits =
    words("pinned", "escapes", "reentrant", "inline", "noreturn", "switchestasks", "library", "onlycalled", "interrupt",
          "handler", "isolated", "overlaps", "onlycomputes");

// Whether `immediate` is written as a number of its own. In a constant or an address it is part of the operand.
constexpr bool showsImmediate(Op op) {
    return op == Op::Param || op == Op::Result || op == Op::Flag || op == Op::Asm || op == Op::CallIndirect ||
           op == Op::Trap;
}

}  // namespace poly8::ir::spelling
