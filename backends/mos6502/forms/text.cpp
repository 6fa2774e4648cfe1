// The printers run on forms that the verifier has refused, too. So they show whatever is there, and rely on no more
// than that each Value and Op::call is an index into the routine's tables.
#include "backends/mos6502/forms/text.hpp"

#include <fmt/format.h>

#include "backends/assembler/cpu/mos6502.hpp"

namespace poly8::mos6502 {
namespace {

using Words = std::vector<std::string>;

std::string commaList(const Words& words) { return fmt::format("{}", fmt::join(words, ", ")); }

// Joins the parts that are not empty with spaces.
std::string spaced(Words parts) {
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, " "));
}

std::string wordIf(bool holds, const std::string& word) { return holds ? word : ""; }

std::string offsetText(int32_t offset) { return wordIf(offset != 0, fmt::format("{:+}", offset)); }

std::string addressText(const ir::Module& module, Address address) {
    if (address.symbol == ir::SymbolId::None) return fmt::format("${:x}", static_cast<uint16_t>(address.offset));
    return module[address.symbol].name + offsetText(address.offset);
}

// "AXC". P stands for all flags, as on the CPU.
std::string resourcesText(isa::Resources resources) {
    std::string text;
    for (const Register which : kRegisters)
        if ((resources & bitOf(which)) != 0) text += "AXY"[which];
    if ((resources & isa::kFlags) == isa::kFlags) return text + "P";
    return text + wordIf((resources & isa::kCarry) != 0, "C");
}

std::string targetsText(const std::vector<BlockId>& targets) {
    Words names;
    for (const BlockId target : targets) names.push_back(fmt::format("b{}", target));
    return wordIf(!names.empty(), "-> " + commaList(names));
}

// The numbers by which the text knows Variables and carries.
class Numbering {
public:
    explicit Numbering(const Routine& source) : routine(source), numbers(source.values.size(), kUnnumbered) {
        const auto assign = [&](Value value) { number(value); };
        std::ranges::for_each(routine.parameters, assign);
        for (const Block& block : routine.blocks) {
            std::ranges::for_each(block.parameters, assign);
            for (const Op& op : block.ops) forEachDefinition(routine, op, assign);
        }
    }

    // A value that nothing defines gets the next number when it is first asked for.
    uint32_t number(Value value) {
        if (numbers[value] == kUnnumbered && value != kNone)
            numbers[value] = routine.isCarry(value) ? carryCount++ : variableCount++;
        return numbers[value];
    }

private:
    static constexpr uint32_t kUnnumbered = UINT32_MAX;

    const Routine& routine;
    std::vector<uint32_t> numbers;
    uint32_t variableCount = 0;
    uint32_t carryCount = 0;
};

class RoutinePrinter {
public:
    RoutinePrinter(const ir::Module& whole, const Routine& source)
        : module(whole), routine(source), numbering(source) {}

    std::string print() {
        std::string text = heading();
        for (BlockId id = 0; id < routine.blocks.size(); ++id) {
            const Block& block = routine.blocks[id];
            if (block.ops.empty()) continue;
            text += blockHeading(id) + "\n";
            for (const Op& op : block.ops) text += "    " + opText(block, op) + "\n";
        }
        return text;
    }

private:
    std::string accessText(const Access& access) {
        std::string text = addressText(module, access.address);
        if (access.isIndirect()) text = pointerText(access.low, access.high);
        if (!access.isAbsolute()) text += "," + valueText(access.index);
        return "[" + text + "]" + wordIf(!access.alias.isPlain(), "!") + wordIf(access.isExact, "!");
    }

    std::string pointerText(Value low, Value high) {
        const std::string first = valueText(low);
        return "(" + first + "," + valueText(high) + ")";
    }

    std::string valueText(Value value) {
        if (value == kNone) return "-";
        const ValueInfo& info = routine.values[value];
        switch (info.kind) {
            case Kind::Literal: return fmt::format("#{}", value);
            case Kind::LowOf: return "#<" + addressText(module, info.address);
            case Kind::HighOf: return "#>" + addressText(module, info.address);
            case Kind::Carry: return fmt::format("c{}", numbering.number(value));
            case Kind::Memory: return accessText(routine.access(value));
            case Kind::Variable: break;
        }
        const std::string name = fmt::format("%{}", numbering.number(value));
        return info.hasHome ? name + "@" + addressText(module, info.address) : name;
    }

    std::string definitionText(Value value) {
        const Bounds bounds = routine.values[value].bounds;
        const bool isBounded = routine.isVariable(value) && (bounds.least != 0 || bounds.most != 255);
        return valueText(value) + wordIf(isBounded, fmt::format("{{{}..{}}}", bounds.least, bounds.most));
    }

    std::string carryText(Value carry) {
        if (!isLiteral(carry)) return valueText(carry);
        return carry == 0 ? "clc" : "sec";
    }

    std::string listText(const std::vector<Value>& values) {
        Words words;
        for (const Value value : values) words.push_back(valueText(value));
        return commaList(words);
    }

    std::string heading() {
        std::string text = wordIf(routine.isPinned, "pinned\n");
        if (!routine.parameters.empty()) text += "parameters " + listText(routine.parameters) + "\n";
        if (!routine.results.empty()) text += "results " + listText(routine.results) + "\n";

        // Halves that were merged away keep their entries in the table, so only those that are in use are listed.
        const std::vector<uint32_t> uses = countUses(routine);
        for (Value value = kFirstNonLiteral; value < routine.values.size(); ++value) {
            const ValueInfo& info = routine.values[value];
            if (info.otherHalf != kNone && !info.isHighHalf && uses[value] != 0)
                text += "pointer " + listText({value, info.otherHalf}) + "\n";
        }
        return text;
    }

    std::string blockHeading(BlockId id) {
        const Block& block = routine.blocks[id];
        Words parameters;
        for (const Value parameter : block.parameters) parameters.push_back(definitionText(parameter));
        return spaced({fmt::format("b{}{}:", id, wordIf(!parameters.empty(), "(" + commaList(parameters) + ")")),
                       wordIf(block.isRoot, "root"),
                       block.label == ir::SymbolId::None ? "" : "label=" + module[block.label].name,
                       wordIf(block.tripCount != 0, fmt::format("trips={}", block.tripCount)),
                       wordIf(block.continuesComparison, "continues")});
    }

    // One direction of a call.
    std::string passedText(const Registers& registers, const std::vector<PassedInMemory>& inMemory, Value carry,
                           Value status) {
        Words words;
        for (const Register which : kRegisters)
            if (registers[which] != kNone) words.push_back("AXY"[which] + ("=" + valueText(registers[which])));
        for (const PassedInMemory& passed : inMemory) {
            const bool isPlaced = passed.address.symbol != ir::SymbolId::None;
            words.push_back("[" + (isPlaced ? addressText(module, passed.address) : "?") +
                            "]=" + valueText(passed.value));
        }
        if (carry != kNone) words.push_back("C=" + carryText(carry));
        if (status != kNone) words.push_back("P=" + valueText(status));
        return commaList(words);
    }

    std::string calleeText(const Op& op, const Call& call) {
        if (op.code != Code::Call && op.code != Code::JumpOut) return "";
        if (call.isAssembly) return "asm";
        return call.low == kNone ? addressText(module, call.target) : pointerText(call.low, call.high);
    }

    std::string callText(const Op& op) {
        const Call& call = routine.calls[op.call];
        const std::string results = passedText(call.results, call.memoryResults, op.carryOut, call.statusOut);
        return spaced({std::string(infoOf(op.code).text), calleeText(op, call),
                       passedText(call.arguments, call.memoryArguments, op.carryIn, call.statusIn),
                       wordIf(!results.empty(), "gives " + results),
                       wordIf(op.code == Code::Call, "clobbers=" + resourcesText(call.clobbers)),
                       wordIf(call.mayReenter, "reenters"), wordIf(call.popsStatus, "plp"),
                       wordIf(call.pushesStatus, "php")});
    }

    std::string opText(const Block& block, const Op& op) {
        if (op.call != kNoCall) return callText(op);

        Words results;
        if (op.result != kNone) results.push_back(definitionText(op.result));
        if (op.carryOut != kNone) results.push_back(valueText(op.carryOut));

        Words operands;
        for (const Value operand : {op.a, op.b})
            if (operand != kNone) operands.push_back(valueText(operand));
        if (op.carryIn != kNone) operands.push_back(carryText(op.carryIn));

        // The arguments and the targets belong to the block, and are shown with its last operation.
        const bool isLast = &op == &block.ops.back();
        return spaced({wordIf(!results.empty(), commaList(results) + " ="), std::string(infoOf(op.code).text),
                       commaList(operands), wordIf(op.carryAfter == CarryFlag::Clear, "leaves=clear"),
                       wordIf(op.carryAfter == CarryFlag::Set, "leaves=set"), isLast ? listText(block.arguments) : "",
                       isLast ? targetsText(block.targets()) : ""});
    }

    const ir::Module& module;
    const Routine& routine;
    Numbering numbering;
};

class LinePrinter {
public:
    LinePrinter(const ir::Module& whole, const Routine& routine) : module(whole), numbering(routine) {}

    std::string print(const Lines& lines) {
        std::string text;
        for (const Line& line : lines)
            if (line.role != Role::Removed) text += wordIf(line.role != Role::Label, "    ") + lineText(line) + "\n";
        return text;
    }

private:
    std::string operandText(const Line& line) {
        const std::string part =
            wordIf(line.part == assembler::Part::Low, "<") + wordIf(line.part == assembler::Part::High, ">");
        if (line.variable != kNone) return fmt::format("%{}", numbering.number(line.variable));
        if (line.sequence != kNoSequence) return fmt::format("shared_{}", line.sequence + 1);
        if (line.label != kNoLabel) return fmt::format("{}L{}{}", part, line.label, offsetText(line.address.offset));
        if (line.skips != 0) return fmt::format("skip {}", line.skips);

        const bool isNumber = line.mode == Mode::Immediate && line.address.symbol == ir::SymbolId::None;
        return part + (isNumber ? std::to_string(line.address.offset) : addressText(module, line.address));
    }

    std::string withMode(const Line& line) {
        switch (line.mode) {
            case Mode::Implied: return "";
            case Mode::Accumulator: return "a";
            case Mode::Immediate: return "#" + operandText(line);
            case Mode::ZeroPageX:
            case Mode::AbsoluteX: return operandText(line) + ",x";
            case Mode::ZeroPageY:
            case Mode::AbsoluteY: return operandText(line) + ",y";
            case Mode::IndirectX:
            case Mode::AbsoluteIndirectX: return "(" + operandText(line) + ",x)";
            case Mode::IndirectY: return "(" + operandText(line) + "),y";
            case Mode::ZeroPageIndirect:
            case Mode::Indirect: return "(" + operandText(line) + ")";
            case Mode::ZeroPage:
            case Mode::Absolute:
            case Mode::Relative:
            case Mode::ZeroPageRelative: break;
        }
        return operandText(line);
    }

    std::string instructionText(const Line& line) {
        const bool isCall = line.mnemonic == Mnemonic::Jsr;
        const std::string notes =
            spaced({wordIf(line.passes != 0, "passes=" + resourcesText(line.passes)),
                    wordIf(isCall && line.clobbers != 0, "clobbers=" + resourcesText(line.clobbers)),
                    wordIf(isCall && line.allowsTailCall, "tail"), wordIf(line.isComputedJump, "computed"),
                    wordIf(line.isVolatile, "volatile"), wordIf(line.flags == assembler::kKeepMode, "absolute"),
                    wordIf(line.flags == assembler::kAlwaysTaken, "always")});
        const std::string name(line.mnemonic == Mnemonic::Invalid ? "???" : isa::name(line.mnemonic));
        return spaced({name, withMode(line)}) + wordIf(!notes.empty(), "  ; " + notes);
    }

    std::string lineText(const Line& line) {
        switch (line.role) {
            case Role::Instruction: return instructionText(line);
            case Role::Label: return operandText(line) + ":";
            case Role::Assembly: return fmt::format(".asm {}", line.address.offset);
            case Role::PastedAssembly: return fmt::format(".paste {}", line.address.offset);
            case Role::Datum: return (line.part == assembler::Part::Whole ? ".word " : ".byte ") + operandText(line);
            case Role::Align: return fmt::format(".align {}", line.address.offset);
            case Role::Removed: break;
        }
        return "";
    }

    const ir::Module& module;
    Numbering numbering;
};

}  // namespace

std::string print(const ir::Module& module, const Routine& routine) { return RoutinePrinter(module, routine).print(); }

std::string print(const ir::Module& module, const Routine& routine, const std::vector<SelectedBlock>& blocks) {
    LinePrinter printer(module, routine);
    std::string text;
    for (BlockId id = 0; id < blocks.size(); ++id) {
        const SelectedBlock& block = blocks[id];
        if (block.exit.code == Code::Removed) continue;

        text += fmt::format("b{}:\n", id) + printer.print(block.lines);
        if (!block.targets.empty())
            text += fmt::format("    {} {}\n", infoOf(block.exit.code).text, targetsText(block.targets));
    }
    return text;
}

std::string print(const ir::Module& module, const Routine& routine, const Lines& lines) {
    return LinePrinter(module, routine).print(lines);
}

std::string print(const ir::Module& module, const Lines& lines) { return print(module, Routine(), lines); }

}  // namespace poly8::mos6502
