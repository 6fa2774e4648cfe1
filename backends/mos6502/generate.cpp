// Compiles callees before their callers, so that each call knows where its arguments go and what it changes. Zero
// page is given out when all code is known. docs/6502-code-generator.md describes the stages.
#include "backends/mos6502/generate.hpp"

#include "backends/mos6502/finish/guards.hpp"
#include "backends/mos6502/finish/hand_over.hpp"
#include "backends/mos6502/finish/layout.hpp"
#include "backends/mos6502/finish/peephole.hpp"
#include "backends/mos6502/finish/share_sequences.hpp"
#include "backends/mos6502/finish/zero_page.hpp"
#include "backends/mos6502/passes.hpp"
#include "backends/mos6502/select/select.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

void assignHomes(Context& context, ir::FunctionId id, Routine& routine, const Flow& flow, const Liveness& liveness,
                 const Selection& selection, Lines& lines) {
    constexpr float kLeastHeat = 1e-9F;
    std::vector<float> heat(routine.values.size());
    for (const Line& line : lines) heat[line.home] += line.frequency * routine.weights.cycle + routine.weights.byte;
    for (const Value parameter : routine.parameters)
        if (std::ranges::count(selection.parameters, parameter) == 0) heat[parameter] += kLeastHeat;
    for (const Value result : routine.results) heat[result] += kLeastHeat;
    context.frames.assign(routine, flow, liveness, heat, context.pools[ir::index(id)]);
    for (Line& line : lines)
        if (line.home != kNone) line.address = routine.values[std::exchange(line.home, kNone)].address;
}

void notePassing(const Routine& routine, const Liveness& liveness, const Selection& selection, Convention& convention) {
    for (const Value parameter : routine.parameters) {
        Spot spot;
        if (liveness.isLiveIn(0, parameter)) spot = inMemory(routine.values[parameter].address);
        for (const Register which : kRegisters)
            if (parameter != kNone && selection.parameters[which] == parameter) spot = inRegister(which);
        convention.parameters.push_back(spot);
    }
    // Where the routine never returns, its results are nowhere.
    if (routine.results.empty())
        for (Spot& spot : convention.results)
            if (spot.in == Spot::In::Memory) spot = {};
    for (size_t i = 0; i < routine.results.size(); ++i)
        convention.results[i].address = routine.values[routine.results[i]].address;
}

void noteChanges(const Context& context, const Routine& routine, const Lines& lines, Convention& convention) {
    uint8_t clobbers = 0;
    for (const Call& call : routine.calls) {
        convention.written.insertAll(call.written);
        if (call.source != ir::ValueId::None || call.target.symbol != ir::SymbolId::None) clobbers |= call.clobbers;
    }
    for (const Line& line : lines) {
        if (line.role != Role::Instruction) continue;
        const isa::Resources writes = isa::effects(line.mnemonic, line.mode).writes;
        clobbers |= writes & (isa::kA | isa::kX | isa::kY);
        const auto cell = context.frames.numberOf(line.address);
        if (cell && line.mode == Mode::Absolute && (writes & isa::kMemory) != 0) convention.written.insert(*cell);
    }
    if (!routine.pinned && std::ranges::none_of(routine.calls, &Call::recursive)) convention.clobbers = clobbers;
}

Lines compile(Context& context, ir::FunctionId id) {
    noteProgress(context.module[context.module[id].symbol].span);
    Routine routine = split(context, id);
    clean(routine);
    if (context.optimizes) recompute(routine);
    schedule(routine);
    leaveSsa(routine);
    coalesce(context, id, routine);
    fuseInPlace(routine);
    const Flow flow(routine);
    const Liveness liveness(routine, flow);
    const Selection selection = select(routine, flow, liveness, context.optimizes);
    Lines lines = layOut(routine, selection.blocks);
    assignHomes(context, id, routine, flow, liveness, selection, lines);
    polish(context.module, routine, lines);
    Convention& convention = context.conventions[ir::index(id)];
    if (!convention.isFixed) {
        notePassing(routine, liveness, selection, convention);
        size_t size = 0;
        for (const ir::Slot& slot : context.module[id].signature.results) size += context.module.sizeOf(slot.type);
        convention.results.resize(size);
    }
    noteChanges(context, routine, lines, convention);
    return lines;
}

bool needsFixedConvention(const Context& context, ir::FunctionId id) {
    const ir::Function& function = context.module[id];
    const auto hasLocation = [](const ir::Slot& slot) { return slot.location != ir::Location::Any; };
    return function.kind != ir::FunctionKind::Code || function.is(ir::Pinned) || context.graph.isRecursive(id) ||
           std::ranges::any_of(function.signature.parameters, hasLocation) ||
           std::ranges::any_of(function.signature.results, hasLocation);
}

// The functions all call each other, or there is just one.
void compileCycle(Context& context, std::span<const ir::FunctionId> cycle, std::vector<Lines>& code) {
    for (const ir::FunctionId id : cycle)
        if (needsFixedConvention(context, id))
            context.conventions[ir::index(id)] = fixedConvention(context.module, context.module[id].signature,
                                                                 context.frames, context.pools[ir::index(id)]);
    BitSet written;
    for (const ir::FunctionId id : cycle) {
        if (context.module[id].kind == ir::FunctionKind::Code) code[ir::index(id)] = compile(context, id);
        written.insertAll(context.conventions[ir::index(id)].written);
        for (const ir::FunctionId callee : context.graph.callees(id))
            written.insertAll(context.conventions[ir::index(callee)].written);
    }
    for (const ir::FunctionId id : cycle) context.conventions[ir::index(id)].written = written;
}

// Writes into the signatures which register each byte parameter has got.
void publishRegisters(Context& context) {
    constexpr std::array kLocations{ir::Location::A, ir::Location::X, ir::Location::Y};
    for (const ir::FunctionId id : context.graph.calleesFirst()) {
        const std::vector<Spot>& spots = context.conventions[ir::index(id)].parameters;
        size_t byte = 0;
        for (ir::Slot& slot : context.module[id].signature.parameters) {
            if (slot.type == ir::Type::I8 && spots[byte].in == Spot::In::Register)
                slot.location = kLocations[spots[byte].which];
            byte += context.module.sizeOf(slot.type);
        }
    }
}

}  // namespace

std::span<const PassName> passNames() { return {}; }

assembler::Program generate(ir::Module& module, Diagnostics& diagnostics, PassPrinter /*printer*/) {
    Context context(module);
    std::vector<Lines> code(module.functions.size());
    const std::span order(context.graph.calleesFirst());
    for (size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && context.graph.cycle(order[end]) == context.graph.cycle(order[first])) ++end;
        compileCycle(context, order.subspan(first, end - first), code);
    }
    allocateZeroPage(context, code, diagnostics);
    if (diagnostics.hasErrors()) return {};
    finishGuards(context, code);
    const std::vector<Lines> sequences = shareSequences(context, code);
    assembler::Program program = handOver(context, code, sequences);
    publishRegisters(context);
    return program;
}

}  // namespace poly8::mos6502
