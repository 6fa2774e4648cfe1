// Each Line becomes one item of the assembler's. The work is in the operands: the IR's symbols, the routines' local
// labels and the shared sequences all become the assembler's symbols.
#include "backends/mos6502/finish/build_program.hpp"

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/link/builder.hpp"
#include "backends/mos6502/finish/share_sequences.hpp"

namespace poly8::mos6502 {
namespace {

using LabelSymbols = std::map<uint32_t, assembler::SymbolId>;

// Only the labels that something refers to get a symbol. They are made in the order of their definitions, so that a
// listing numbers them from the top down.
LabelSymbols declareLabels(link::Builder& builder, assembler::SymbolId owner, const Lines& lines) {
    LabelSymbols labels;
    for (const Line& line : lines)
        if (line.label != kNoLabel && line.role != Role::Label) labels[line.label] = assembler::SymbolId::None;
    for (const Line& line : lines)
        if (line.role == Role::Label && labels.contains(line.label)) labels[line.label] = builder.newLabel(owner);
    return labels;
}

assembler::Item itemOf(link::Builder& builder, const Line& line, assembler::Expression operand) {
    if (isAssembly(line))
        return builder.assembly(static_cast<ir::AssemblyId>(line.address.offset), line.role == Role::PastedAssembly);
    if (line.role == Role::Label) return {assembler::Label{operand.symbol}};
    if (line.role == Role::Align) return {assembler::Align{static_cast<uint32_t>(line.address.offset)}};
    if (line.role == Role::Datum)
        return {assembler::Datum{operand, static_cast<uint8_t>(line.part == assembler::Part::Whole ? 2 : 1)}};
    return {assembler::mos6502(line.mnemonic, line.mode, operand, line.flags), line.span};
}

assembler::Code assemblerCode(link::Builder& builder, assembler::SymbolId owner, const Lines& lines,
                              const std::vector<assembler::SymbolId>& sequences) {
    const LabelSymbols labels = declareLabels(builder, owner, lines);
    assembler::Code code;
    for (const Line& line : lines) {
        const bool isUnusedLabel = isLocalLabel(line) && !labels.contains(line.label);
        if (line.role == Role::Removed || isUnusedLabel) continue;

        // A line names at most one of a label, a symbol and a shared sequence. With none, the offset is a plain number.
        assembler::Expression operand{.addend = line.address.offset, .part = line.part};
        if (line.label != kNoLabel) operand.symbol = labels.at(line.label);
        if (line.address.symbol != ir::SymbolId::None) operand.symbol = builder.symbol(line.address.symbol);
        if (line.sequence != kNoSequence) operand.symbol = sequences[line.sequence];
        code.push_back(itemOf(builder, line, operand));
    }
    return code;
}

}  // namespace

assembler::Program buildProgram(const Context& context, const std::vector<Lines>& code,
                                const std::vector<Lines>& sequences) {
    const ir::Module& module = context.module;
    link::Builder builder(module);

    // The sequences come first, since the functions name them. No sequence calls another.
    std::vector<assembler::SymbolId> sequenceSymbols;
    for (uint32_t number = 0; number < sequences.size(); ++number) {
        const assembler::SymbolId symbol = sequenceSymbols.emplace_back(builder.addRoutine(sequenceName(number)));
        builder.setCode(symbol, assemblerCode(builder, symbol, sequences[number], {}));
    }

    for (const ir::FunctionId id : context.graph.calleesFirst()) {
        if (module[id].kind != ir::FunctionKind::Code) continue;
        const assembler::SymbolId symbol = builder.symbol(module[id].symbol);
        const std::string heading = describe(module, context.conventions[ir::index(id)]);
        builder.setCode(id, assemblerCode(builder, symbol, code[ir::index(id)], sequenceSymbols),
                        heading.empty() ? std::vector<std::string>{} : std::vector{heading});
    }
    return link::finishMos6502(builder);
}

}  // namespace poly8::mos6502
