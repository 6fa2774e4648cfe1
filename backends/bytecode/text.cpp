// Bytecode as text, for people to read. Nothing parses it.
//
//   main.sum:  ; 3 instructions
//   _1:
//       ; total += table[i]
//       load.b    r0, [main.table + r1]
//       add.b     r2, r2, r0
//       loop.b    r1, #1, #10, _1
//
// Labels and registers are numbered anew in each sub, so that a change in one sub leaves the text of the others alone.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/bytecode/code.hpp"
#include "backends/bytecode/generate.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;

bool accessesMemory(Opcode opcode) {
    switch (opcode) {
        case Opcode::Load8:
        case Opcode::Load16:
        case Opcode::Load32:
        case Opcode::LoadFloat:
        case Opcode::Store8:
        case Opcode::Store16:
        case Opcode::Store32:
        case Opcode::StoreFloat: return true;
        default: return false;
    }
}

class Printer {
public:
    // A program knows its files only by name, since it may have been read from a .p8vm file.
    Printer(const vm::Program& program, const Sources& sources, TextOptions options)
        : program(program), sources(sources), options(options) {
        for (size_t at = 0; at < sources.size(); ++at) files[sources.file(FileId(at)).name] = FileId(at);
    }

    std::string wholeProgram() {
        text = "; Bytecode for poly8's virtual machine. sN are shared registers, rN a sub's own, and #N constants.\n\n";
        for (const vm::Variable& variable : program.variables)
            text += fmt::format("{} = ${:04x}  ; {} bytes\n", variable.name, variable.address, variable.size);
        for (size_t sub = 0; sub < program.subs.size(); ++sub) printSub(sub);
        return std::move(text);
    }

    std::vector<std::string> eachInstruction() {
        std::vector<std::string> texts(program.code.size());
        for (size_t sub = 0; sub < program.subs.size(); ++sub) {
            beginSub(sub);
            for (uint32_t at = program.subs[sub].first; at < endOf(sub); ++at) texts[at] = spell(program.code[at]);
        }
        return texts;
    }

private:
    // The program's last instruction is a trap that belongs to no sub.
    uint32_t endOf(size_t sub) const {
        return sub + 1 < program.subs.size() ? program.subs[sub + 1].first : program.code.size() - 1;
    }

    // Labels are numbered in the order in which they stand, and registers as they are met.
    void beginSub(size_t sub) {
        registerNumbers.clear();
        labelNumbers.clear();
        for (uint32_t at = program.subs[sub].first; at < endOf(sub); ++at)
            if (goesToBlock(program.code[at])) labelNumbers.try_emplace(program.code[at].fields[kTarget]);

        size_t count = 0;
        for (auto& [instruction, number] : labelNumbers) number = ++count;
    }

    void printSub(size_t number) {
        const vm::Sub& sub = program.subs[number];
        const uint32_t end = endOf(number);
        beginSub(number);

        text += fmt::format("\n{}:  ; {} instructions\n", sub.name, end - sub.first);
        for (uint32_t at = sub.first; at < end; ++at) {
            const vm::Instruction& instruction = program.code[at];
            if (labelNumbers.contains(at)) text += fmt::format("_{}:\n", labelNumbers[at]);
            if (options.sourceLines && instruction.location != vm::kNone)
                printSource(program.locations[instruction.location]);
            text += (options.numbered ? fmt::format("{:6}  ", at) : "    ") + spell(instruction) + "\n";
        }
    }

    // Once for each stretch of instructions that come from the same line.
    void printSource(const vm::Location& location) {
        const auto file = files.find(program.names[location.file]);
        const bool isShown = lastShown.file == location.file && lastShown.line == location.line;
        if (file == files.end() || isShown) return;
        lastShown = location;

        std::string_view line = sources.line(file->second, location.line);
        line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
        text += fmt::format("    ; {}\n", line);
    }

    std::string spell(const vm::Instruction& instruction) {
        const std::string_view name = vm::kOpcodes[ir::index(instruction.opcode)].text;
        const std::string list = spellOperands(instruction);
        return list.empty() ? std::string(name) : fmt::format("{:9} {}", name, list);
    }

    std::string spellOperands(const vm::Instruction& instruction) {
        const Opcode opcode = instruction.opcode;
        const uint32_t target = instruction.fields[kTarget];
        if (opcode == Opcode::Call) return std::ranges::lower_bound(program.subs, target, {}, &vm::Sub::first)->name;
        if (opcode == Opcode::Service) return std::string(vm::serviceName(target));
        if (accessesMemory(opcode)) {
            // The value is spelled first, by itself, because spelling a register may give it its number.
            const std::string value = spellRegister(instruction.fields[0]);
            return value + ", " + spellAddress(instruction);
        }

        std::string list;
        const std::string_view shape = vm::shapeOf(opcode);
        for (size_t at = 0; at < shape.size(); ++at) {
            // A shape has a letter for each field: '-' unused, 'i' a number, 't' a target, 'r' or 'w' a register.
            if (shape[at] == '-') continue;
            if (!list.empty()) list += ", ";
            list += spellField(shape[at], instruction.fields[at]);
        }
        return list;
    }

    // `kind` is the field's letter in the opcode's shape.
    std::string spellField(char kind, uint32_t field) {
        if (kind == 'i') return std::to_string(field);
        if (kind == 't') return fmt::format("_{}", labelNumbers[field]);
        return spellRegister(field);
    }

    std::string spellRegister(uint32_t number) {
        if (number >= program.firstConstant) return fmt::format("#{}", program.registers[number]);
        if (number < vm::kSharedRegisters) return fmt::format("s{}", number);
        return fmt::format("r{}", registerNumbers.try_emplace(number, registerNumbers.size()).first->second);
    }

    // [main.table+2 + r1]. A register that is not needed is the constant 0, and is left out.
    std::string spellAddress(const vm::Instruction& access) {
        std::string sum = spellOffset(access.fields[3]);
        for (const uint32_t term : {access.fields[1], access.fields[2]})
            if (const std::string name = spellRegister(term); name != "#0") sum += " + " + name;
        return "[" + sum + "]";
    }

    // By the variable that it falls in, if there is one.
    std::string spellOffset(uint32_t offset) const {
        const auto after = std::ranges::upper_bound(program.variables, offset, {}, &vm::Variable::address);
        if (after == program.variables.begin()) return std::to_string(offset);

        const vm::Variable& variable = *std::prev(after);
        const uint32_t within = offset - variable.address;
        if (within >= variable.size) return std::to_string(offset);
        return within == 0 ? variable.name : fmt::format("{}+{}", variable.name, within);
    }

    const vm::Program& program;
    const Sources& sources;
    TextOptions options;
    std::string text;
    std::map<std::string_view, FileId> files;
    std::map<uint32_t, size_t> labelNumbers;     // by instruction, in the present sub
    std::map<uint32_t, size_t> registerNumbers;  // by the register's place in the program's file, likewise
    vm::Location lastShown;
};

}  // namespace

std::string assemblyText(const vm::Program& program, const Sources& sources, TextOptions options) {
    return Printer(program, sources, options).wholeProgram();
}

std::vector<std::string> instructionTexts(const vm::Program& program) {
    return Printer(program, Sources(), {}).eachInstruction();
}

}  // namespace poly8::bytecode
