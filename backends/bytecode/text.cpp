// Bytecode as text, for people to read.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/bytecode/code.hpp"
#include "backends/bytecode/generate.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;

class Printer {
public:
    Printer(const vm::Program& program, const Sources& sources, TextOptions options)
        : program(program), sources(sources), options(options) {
        for (size_t at = 0; at < sources.size(); ++at) files[sources.file(FileId(at)).name] = FileId(at);
    }

    std::string whole() {
        text = "; Bytecode for poly8's virtual machine. sN are shared registers, rN a sub's own, and #N constants.\n\n";
        for (const vm::Variable& variable : program.variables)
            text += fmt::format("{} = ${:04x}  ; {} bytes\n", variable.name, variable.address, variable.size);
        for (size_t sub = 0; sub < program.subs.size(); ++sub) printSub(sub);
        return std::move(text);
    }

    std::vector<std::string> eachInstruction() {
        std::vector<std::string> texts(program.code.size());
        for (size_t sub = 0; sub < program.subs.size(); ++sub)
            for (uint32_t at = program.subs[sub].first, end = enter(sub); at < end; ++at)
                texts[at] = spell(program.code[at]);
        return texts;
    }

private:
    // Numbers the sub's labels, and gives the end of its code.
    uint32_t enter(size_t sub) {
        const uint32_t end = sub + 1 < program.subs.size() ? program.subs[sub + 1].first : program.code.size() - 1;
        labels.clear();
        locals.clear();
        for (uint32_t at = program.subs[sub].first; at < end; ++at)
            if (goesToBlock(program.code[at])) labels[program.code[at].fields[3]];
        size_t count = 0;
        for (auto& [instruction, number] : labels) number = ++count;
        return end;
    }

    std::string spell(const vm::Instruction& instruction) {
        const std::string_view name = vm::kOpcodes[ir::index(instruction.opcode)].text;
        const std::string list = operands(instruction);
        return list.empty() ? std::string(name) : fmt::format("{:9} {}", name, list);
    }

    void printSub(size_t number) {
        const vm::Sub& sub = program.subs[number];
        const uint32_t end = enter(number);
        text += fmt::format("\n{}:  ; {} instructions\n", sub.name, end - sub.first);
        for (uint32_t at = sub.first; at < end; ++at) {
            if (labels.contains(at)) text += fmt::format("_{}:\n", labels[at]);
            const vm::Instruction& instruction = program.code[at];
            if (options.sourceLines && instruction.location != vm::kNone)
                printSource(program.locations[instruction.location]);
            text += (options.numbered ? fmt::format("{:6}  ", at) : "    ") + spell(instruction) + "\n";
        }
    }

    void printSource(const vm::Location& location) {
        const auto file = files.find(program.names[location.file]);
        if (file == files.end() || shown == std::pair(location.file, location.line)) return;
        shown = {location.file, location.line};
        std::string_view line = sources.line(file->second, location.line);
        line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
        text += fmt::format("    ; {}\n", line);
    }

    std::string registerName(uint32_t number) {
        if (number >= program.firstConstant) return fmt::format("#{}", program.registers[number]);
        if (number < vm::kSharedRegisters) return fmt::format("s{}", number);
        return fmt::format("r{}", locals.try_emplace(number, locals.size()).first->second);
    }

    std::string address(const vm::Instruction& access) {
        const uint32_t offset = access.fields[3];
        const auto after = std::ranges::upper_bound(program.variables, offset, {}, &vm::Variable::address);
        std::string sum = std::to_string(offset);
        if (after != program.variables.begin() && offset - after[-1].address < after[-1].size)
            sum = after[-1].name + (offset == after[-1].address ? "" : fmt::format("+{}", offset - after[-1].address));
        for (const uint32_t term : {access.fields[1], access.fields[2]})
            if (const std::string name = registerName(term); name != "#0") sum += " + " + name;
        return "[" + sum + "]";
    }

    std::string operands(const vm::Instruction& instruction) {
        const Opcode opcode = instruction.opcode;
        const uint32_t last = instruction.fields[3];
        if (opcode == Opcode::Call) return std::ranges::lower_bound(program.subs, last, {}, &vm::Sub::first)->name;
        if (opcode == Opcode::Service) return std::string(vm::serviceName(last));
        if (opcode >= Opcode::Load8 && opcode <= Opcode::StoreFloat) {
            const std::string value = registerName(instruction.fields[0]);
            return value + ", " + address(instruction);
        }
        std::string list;
        const std::string_view shape = vm::shapeOf(opcode);
        for (size_t at = 0; at < shape.size(); ++at) {
            if (shape[at] == '-') continue;
            const uint32_t field = instruction.fields[at];
            if (!list.empty()) list += ", ";
            list += shape[at] == 'i'   ? std::to_string(field)
                    : shape[at] == 't' ? fmt::format("_{}", labels[field])
                                       : registerName(field);
        }
        return list;
    }

    const vm::Program& program;
    const Sources& sources;
    TextOptions options;
    std::string text;
    std::map<std::string_view, FileId> files;
    std::map<uint32_t, size_t> labels;
    std::map<uint32_t, size_t> locals;
    std::pair<uint32_t, uint32_t> shown;
};

}  // namespace

std::string assemblyText(const vm::Program& program, const Sources& sources, TextOptions options) {
    return Printer(program, sources, options).whole();
}

std::vector<std::string> instructionTexts(const vm::Program& program) {
    return Printer(program, Sources(), {}).eachInstruction();
}

}  // namespace poly8::bytecode
