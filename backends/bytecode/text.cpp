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

    std::string run() {
        text = "; Bytecode for poly8's virtual machine. sN are shared registers, rN a sub's own, and #N constants.\n\n";
        for (const vm::Variable& variable : program.variables)
            text += fmt::format("{} = ${:04x}  ; {} bytes\n", variable.name, variable.address, variable.size);
        for (size_t at = 0; at < program.subs.size(); ++at)
            printSub(program.subs[at],
                     at + 1 < program.subs.size() ? program.subs[at + 1].first : program.code.size() - 1);
        return std::move(text);
    }

private:
    void printSub(const vm::Sub& sub, uint32_t end) {
        labels.clear();
        locals.clear();
        for (uint32_t at = sub.first; at < end; ++at)
            if (goesToBlock(program.code[at])) labels[program.code[at].fields[3]];
        size_t count = 0;
        for (auto& [instruction, number] : labels) number = ++count;
        text += fmt::format("\n{}:  ; {} instructions\n", sub.name, end - sub.first);
        for (uint32_t at = sub.first; at < end; ++at) {
            if (labels.contains(at)) text += fmt::format("_{}:\n", labels[at]);
            const vm::Instruction& instruction = program.code[at];
            if (options.sourceLines && instruction.location != vm::kNone)
                printSource(program.locations[instruction.location]);
            text += options.numbered ? fmt::format("{:6}  ", at) : "    ";
            const std::string_view name = vm::kOpcodes[ir::index(instruction.opcode)].text;
            const std::string list = operands(instruction);
            text += list.empty() ? fmt::format("{}\n", name) : fmt::format("{:9} {}\n", name, list);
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
    return Printer(program, sources, options).run();
}

}  // namespace poly8::bytecode
