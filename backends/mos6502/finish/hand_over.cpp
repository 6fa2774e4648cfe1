#include "backends/mos6502/finish/hand_over.hpp"

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/link/builder.hpp"

namespace poly8::mos6502 {
namespace {

assembler::Code assemblerCode(link::Builder& builder, assembler::SymbolId owner, const Lines& lines,
                              const std::vector<assembler::SymbolId>& sequences) {
    std::map<uint32_t, assembler::SymbolId> labels;
    for (const Line& line : lines)
        if (line.label != kNoLabel && line.role != Role::Label) labels[line.label] = assembler::SymbolId::None;
    for (const Line& line : lines)
        if (line.role == Role::Label && labels.contains(line.label)) labels[line.label] = builder.newLabel(owner);
    assembler::Code code;
    for (const Line& line : lines) {
        if (line.role == Role::Removed) continue;
        if (line.label != kNoLabel && !labels.contains(line.label)) continue;
        assembler::Expression operand{.addend = line.address.offset, .part = line.part};
        if (line.label != kNoLabel) operand.symbol = labels.at(line.label);
        if (line.address.symbol != ir::SymbolId::None) operand.symbol = builder.symbol(line.address.symbol);
        if (line.sequence != kNoLabel) operand.symbol = sequences[line.sequence];
        switch (line.role) {
            case Role::Instruction:
                code.push_back({assembler::mos6502(line.mnemonic, line.mode, operand, line.flags), line.span});
                break;
            case Role::Label: code.push_back({assembler::Label{operand.symbol}}); break;
            case Role::Assembly:
            case Role::PastedAssembly:
                code.push_back(builder.assembly(static_cast<ir::AssemblyId>(line.address.offset),
                                                line.role == Role::PastedAssembly));
                break;
            case Role::Datum:
                code.push_back(
                    {assembler::Datum{operand, static_cast<uint8_t>(line.part == assembler::Part::Whole ? 2 : 1)}});
                break;
            case Role::Align: code.push_back({assembler::Align{static_cast<uint32_t>(line.address.offset)}}); break;
            case Role::Removed: break;
        }
    }
    return code;
}

}  // namespace

assembler::Program handOver(const Context& context, const std::vector<Lines>& code,
                            const std::vector<Lines>& sequences) {
    const ir::Module& module = context.module;
    link::Builder builder(module);
    std::vector<assembler::SymbolId> routines;
    for (const Lines& lines : sequences) {
        routines.push_back(builder.addRoutine("shared_" + std::to_string(routines.size() + 1)));
        builder.setCode(routines.back(), assemblerCode(builder, routines.back(), lines, {}));
    }
    for (const ir::FunctionId id : context.graph.calleesFirst()) {
        if (module[id].kind != ir::FunctionKind::Code) continue;
        const std::string heading = describe(module, context.conventions[ir::index(id)]);
        builder.setCode(id, assemblerCode(builder, builder.symbol(module[id].symbol), code[ir::index(id)], routines),
                        heading.empty() ? std::vector<std::string>{} : std::vector{heading});
    }
    return link::finishMos6502(builder);
}

}  // namespace poly8::mos6502
