// Writes the text form that text.hpp describes. The verifier prints the functions that it rejects, so nothing here may
// rely on the IR being in order: a missing or removed operand is shown as %none or %removed.
#include <fmt/core.h>

#include "backends/ir/spelling.hpp"
#include "backends/ir/text.hpp"

namespace poly8::ir {
namespace {

using namespace spelling;

// " plain aligned": the name of each bit that is set, with a space before it.
std::string flagWords(uint32_t flags, std::span<const std::string_view> names) {
    std::string text;
    for (size_t bit = 0; bit < names.size(); ++bit)
        if ((flags >> bit & 1) != 0) text += fmt::format(" {}", names[bit]);
    return text;
}

// "table", "table+1" or "table+-1".
std::string offsetName(const Module& module, SymbolId symbol, int64_t offset) {
    const std::string name = symbol == SymbolId::None ? "-" : module[symbol].name;
    return offset == 0 ? name : fmt::format("{}+{}", name, offset);
}

// "(i8@A, i16)"
std::string slotList(const std::vector<Slot>& slots) {
    std::string text;
    for (const Slot& slot : slots) {
        if (!text.empty()) text += ", ";
        text += kTypes[index(slot.type)];
        if (slot.location != Location::Any) text += fmt::format("@{}", kLocations[index(slot.location)]);
    }
    return "(" + text + ")";
}

std::string signatureText(const Signature& signature) {
    return slotList(signature.parameters) + (signature.results.empty() ? "" : " -> " + slotList(signature.results));
}

// Attributes that have their default values are left out.
std::string symbolLine(const Module& module, const Symbol& symbol) {
    std::string text = fmt::format("{} {}", kSymbolKinds[index(symbol.kind)], symbol.name);
    if (symbol.size != 0) text += fmt::format(" size {}", symbol.size);
    if (symbol.alignment != 1) text += fmt::format(" align {}", symbol.alignment);
    if (symbol.value != 0) text += fmt::format(" at {}", symbol.value);
    if (symbol.target != SymbolId::None) text += " target " + module[symbol.target].name;
    if (symbol.owner != FunctionId::None && !module[symbol.owner].removed)
        text += " owner " + module[module[symbol.owner].symbol].name;
    text += flagWords(symbol.traits, kSymbolTraits);

    // The bytes come last, since they run to the end of the line.
    for (const Relocation& each : symbol.relocations)
        text += fmt::format(" relocate {} {} {}", each.offset, kAddressParts[index(each.part)],
                            offsetName(module, each.symbol, each.addend));
    if (!symbol.initial.empty()) text += " =";
    for (const uint8_t byte : symbol.initial) text += fmt::format(" {:02x}", byte);
    return text + "\n";
}

class BodyPrinter {
public:
    BodyPrinter(const Module& module, const Function& function)
        : module(module), function(function), numbers(function.values.size(), kUnnumbered) {
        // A call gives no value, but its Result and Flag instructions refer to it.
        int next = 0;
        for (const Block& block : function.blocks)
            for (const ValueId id : block.code)
                if (function[id].type != Type::Void || has(function[id].op, Calls)) numbers[index(id)] = next++;
    }

    std::string body() const {
        std::string text;
        for (const BlockId id : function.blockIds()) {
            const Block& block = function[id];
            text += fmt::format("b{}:", index(id));
            if (block.label != SymbolId::None) text += " label " + module[block.label].name;
            text += "\n";
            for (const ValueId value : block.code) text += "    " + line(value, block) + "\n";
        }
        return text;
    }

private:
    static constexpr int kUnnumbered = -1;

    // A constant or an address is written out at each use, since it stands in no block.
    std::string name(ValueId id) const {
        if (index(id) >= numbers.size()) return "%none";

        const Instruction& value = function[id];
        if (value.op == Op::Const) return fmt::format("{}:{}", kTypes[index(value.type)], value.immediate);
        if (value.op == Op::Address) return "&" + offsetName(module, value.symbol, value.immediate);
        return numbers[index(id)] == kUnnumbered ? "%removed" : fmt::format("%{}", numbers[index(id)]);
    }

    // [%N =] OPERATION [TYPE] [IMMEDIATE or CALLEE] OPERANDS [-> SUCCESSORS] [FLAGS]
    std::string line(ValueId id, const Block& block) const {
        const Instruction& instruction = function[id];
        std::string text = numbers[index(id)] == kUnnumbered ? "" : name(id) + " = ";
        text += kOps[index(instruction.op)].text;
        if (instruction.type != Type::Void) text += fmt::format(" {}", kTypes[index(instruction.type)]);
        if (showsImmediate(instruction.op)) text += fmt::format(" {}", instruction.immediate);
        if (instruction.op == Op::Call) text += " " + offsetName(module, instruction.symbol, 0);

        text += operandList(instruction, block);
        if (has(instruction.op, Terminates))
            for (size_t at = 0; at < block.successors.size(); ++at)
                text += fmt::format("{}b{}", at == 0 ? " -> " : ", ", index(block.successors[at]));
        return text + flagWords(instruction.flags, kAccessFlags);
    }

    std::string operandList(const Instruction& instruction, const Block& block) const {
        const std::vector<ValueId>& operands = instruction.operands;
        std::string text;

        // The base and index of an access are part of its address, in brackets.
        size_t first = 0;
        if (has(instruction.op, ReadsMemory | WritesMemory) && operands.size() > kIndex) {
            text += fmt::format(" [{}, {}, {}]", offsetName(module, instruction.symbol, instruction.immediate),
                                name(operands[kBase]), name(operands[kIndex]));
            first = kStored;
        }

        // Each operand of a phi follows the block that it comes from.
        for (size_t at = first; at < operands.size(); ++at) {
            text += at == first ? " " : ", ";
            if (instruction.op == Op::Phi && at < block.predecessors.size())
                text += fmt::format("b{} ", index(block.predecessors[at]));
            text += name(operands[at]);
        }
        return text;
    }

    const Module& module;
    const Function& function;
    std::vector<int> numbers;  // by value: the N of its name %N
};

}  // namespace

std::string print(const Module& module, const Function& function) {
    const Symbol& symbol = module[function.symbol];
    std::string text =
        fmt::format("{} {}{}", kFunctionKinds[index(function.kind)], symbol.name, signatureText(function.signature));
    if (function.kind == FunctionKind::External) text += fmt::format(" at {}", symbol.value);
    if (function.clobbers != UINT32_MAX) text += fmt::format(" clobbers {}", function.clobbers);
    text += flagWords(function.traits, kFunctionTraits) + flagWords(symbol.traits, kSymbolTraits);
    if (module.entry == symbol.function) text += " entry";

    if (function.kind != FunctionKind::Code) return text + "\n";
    return text + " {\n" + BodyPrinter(module, function).body() + "}\n";
}

std::string print(const Module& module) {
    std::string text;
    for (const Symbol& symbol : module.symbols)
        if (!symbol.removed && symbol.kind != SymbolKind::Function) text += symbolLine(module, symbol);
    for (const Signature& signature : module.signatures) text += "signature " + signatureText(signature) + "\n";
    for (const FunctionId id : module.functionIds()) text += "\n" + print(module, module[id]);
    return text;
}

}  // namespace poly8::ir
