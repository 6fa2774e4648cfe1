// Compiles callees before their callers, so that each call knows where its arguments go, and which registers and frame
// cells the callee changes. What depends on the whole program follows when all code is known: zero page, the interrupt
// handlers' guards, and shared sequences.
//
// A *convention* says where a function takes and gives each byte, and what it changes. A frame *cell* is a static byte
// for temporaries, which functions share. A *guard* saves the working storage that an interrupt handler shares with the
// code that it interrupts. A *pinned* function is one that has assembly, or labels that other code may jump to.
#include "backends/mos6502/generate.hpp"

#include "backends/mos6502/compile_function.hpp"
#include "backends/mos6502/finish/build_program.hpp"
#include "backends/mos6502/finish/guards.hpp"
#include "backends/mos6502/finish/share_sequences.hpp"
#include "backends/mos6502/finish/zero_page.hpp"
#include "backends/mos6502/pass_reporter.hpp"

namespace poly8::mos6502 {
namespace {

// Whether the function's convention must be known before its code is: because it is assembly or external, because
// assembly depends on it, because a call of it is compiled before it is, or because its signature names registers. That
// of a function whose address is taken names one for each parameter and result.
bool needsFixedConvention(const Context& context, ir::FunctionId id) {
    const ir::Function& function = context.module[id];
    const auto hasLocation = [](const ir::Slot& slot) { return slot.location != ir::Location::Any; };
    return function.kind != ir::FunctionKind::Code || function.is(ir::Pinned) || context.graph.isRecursive(id) ||
           std::ranges::any_of(function.signature.parameters, hasLocation) ||
           std::ranges::any_of(function.signature.results, hasLocation);
}

// Compiles one strongly connected component of the call graph: a single function, or several that call each other.
void compileComponent(Context& context, std::span<const ir::FunctionId> component, std::vector<Lines>& code,
                      PassPrinter printer) {
    for (const ir::FunctionId id : component)
        if (needsFixedConvention(context, id))
            context.conventions[ir::index(id)] = fixedConvention(context.module, context.module[id].signature,
                                                                 context.frames, context.pools[ir::index(id)]);

    // A call of any of them may run them all, so each counts as writing the cells that any of them writes. The graph's
    // callees are added to those of the compiled calls, since a function that is assembly has none of those, but may
    // still call compiled code.
    BitSet writtenCells;
    for (const ir::FunctionId id : component) {
        if (context.module[id].kind == ir::FunctionKind::Code)
            code[ir::index(id)] = compileFunction(context, id, printer);
        writtenCells.insertAll(context.conventions[ir::index(id)].writtenCells);
        for (const ir::FunctionId callee : context.graph.callees(id))
            writtenCells.insertAll(context.conventions[ir::index(callee)].writtenCells);
    }
    for (const ir::FunctionId id : component) context.conventions[ir::index(id)].writtenCells = writtenCells;
}

// Gives the code by function. The members of a component stand together in the call graph's order.
std::vector<Lines> compileCalleesFirst(Context& context, PassPrinter printer) {
    std::vector<Lines> code(context.module.functions.size());
    const std::span order(context.graph.calleesFirst());
    for (size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && context.graph.cycle(order[end]) == context.graph.cycle(order[first])) ++end;
        compileComponent(context, order.subspan(first, end - first), code, printer);
    }
    return code;
}

// After a pass over the whole program.
void reportAll(const Context& context, Pass pass, PassPrinter printer, const std::vector<Lines>& code,
               const std::vector<Lines>& sequences) {
    const ir::Module& module = context.module;
    const Routine noVariables;
    const auto report = [&](std::string_view name, const Lines& lines) {
        PassReporter(module, printer, name).after(pass, noVariables, lines, LinesStage::Final);
    };

    for (const ir::FunctionId id : context.graph.calleesFirst())
        if (module[id].kind == ir::FunctionKind::Code) report(module[module[id].symbol].name, code[ir::index(id)]);
    for (uint32_t number = 0; number < sequences.size(); ++number) report(sequenceName(number), sequences[number]);
}

// Writes into the IR's signatures which register each byte parameter has got, for the stages that follow.
void publishRegisters(Context& context) {
    constexpr std::array kLocations{ir::Location::A, ir::Location::X, ir::Location::Y};
    for (const ir::FunctionId id : context.graph.calleesFirst()) {
        const std::vector<ByteLocation>& bytes = context.conventions[ir::index(id)].parameters;
        size_t first = 0;
        for (ir::Slot& slot : context.module[id].signature.parameters) {
            if (slot.type == ir::Type::I8 && bytes[first].in == ByteLocation::In::Register)
                slot.location = kLocations[bytes[first].which];
            first += context.module.sizeOf(slot.type);
        }
    }
}

}  // namespace

assembler::Program generate(ir::Module& module, Diagnostics& diagnostics, PassPrinter printer) {
    Context context(module);
    std::vector<Lines> code = compileCalleesFirst(context, printer);

    allocateZeroPage(context, code, diagnostics);
    if (diagnostics.hasErrors()) return {};
    reportAll(context, Pass::AllocateZeroPage, printer, code, {});

    // The guards come after zero page, which may add cells for pointers that found no room. Sharing comes last: it
    // needs the instructions' true sizes, and it hides which function uses which cell.
    finishGuards(context, code);
    const std::vector<Lines> sequences = shareSequences(context, code);
    reportAll(context, Pass::ShareSequences, printer, code, sequences);

    assembler::Program program = buildProgram(context, code, sequences);
    publishRegisters(context);
    return program;
}

}  // namespace poly8::mos6502
