// Most functions have no convention until they are compiled. The selector picks the registers in which parameters
// arrive, and the other parameters and results stay in whichever homes their Variables get. So after the passes, this
// file reads the convention off the finished code, for the callers that are compiled next.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. A frame *cell* is a static byte for temporaries, which routines share: see frames.hpp. A *pinned* routine is
// one that has assembly, or labels that other code may jump to. A convention is *fixed* if it was decided before the
// function was compiled. kNone stands for an unused parameter, an empty register and a line that names no Variable. It
// has an entry in every table by Value, which is ignored.
#include "backends/mos6502/compile_function.hpp"

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/finish/layout.hpp"
#include "backends/mos6502/finish/peephole.hpp"
#include "backends/mos6502/pass_reporter.hpp"
#include "backends/mos6502/select/select.hpp"
#include "backends/mos6502/split/split.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// Enough to get a Variable a cell, but only after all that an instruction names.
constexpr float kLeastWeight = 1e-9F;

// From the IR to the routine that the selector takes.
Routine prepareForSelection(Context& context, ir::FunctionId id, const PassReporter& reporter) {
    Routine routine = split(context, id);
    reporter.after(Pass::Split, routine, RoutineStage::Unscheduled);
    simplify(routine);
    reporter.after(Pass::Simplify, routine, RoutineStage::Unscheduled);
    if (context.optimizes) rematerialize(routine);
    reporter.after(Pass::Rematerialize, routine, RoutineStage::Unscheduled);
    schedule(routine);
    reporter.after(Pass::Schedule, routine, RoutineStage::Scheduled);

    leaveSsa(routine);
    reporter.after(Pass::LeaveSsa, routine, RoutineStage::OutOfSsa);
    coalesce(context, id, routine);
    reporter.after(Pass::Coalesce, routine, RoutineStage::OutOfSsa);
    fuseInPlace(routine);
    reporter.after(Pass::FuseInPlace, routine, RoutineStage::OutOfSsa);
    return routine;
}

// By Value: how much the code uses its home. 0 for a Variable that lives in registers alone, and needs no memory.
std::vector<float> weighHomes(const Routine& routine, const Selection& selection, const Lines& lines) {
    std::vector<float> weights(routine.values.size());
    for (const Line& line : lines)
        weights[line.variable] += line.frequency * routine.weights.cycle + routine.weights.byte;

    // Callers write and read these in memory, even if no instruction here names them.
    for (const Value parameter : routine.parameters)
        if (std::ranges::count(selection.parameters, parameter) == 0) weights[parameter] += kLeastWeight;
    for (const Value result : routine.results) weights[result] += kLeastWeight;
    return weights;
}

void replaceVariablesByHomes(const Routine& routine, Lines& lines) {
    for (Line& line : lines) {
        if (line.variable == kNone) continue;
        line.address = routine.values[line.variable].address;
        line.variable = kNone;
    }
}

void recordParameters(const Routine& routine, const Liveness& liveness, const Selection& selection,
                      Convention& convention) {
    for (const Value parameter : routine.parameters) {
        ByteLocation location;  // nowhere, if it is not used: callers then do not compute it
        if (liveness.isLiveIn(kEntryBlock, parameter)) location = inMemory(routine.values[parameter].address);

        // `selection.parameters` is what each register holds at the entry. An unused parameter and an empty register
        // are both kNone, and must not be taken for a match.
        for (const Register which : kRegisters)
            if (parameter != kNone && selection.parameters[which] == parameter) location = inRegister(which);
        convention.parameters.push_back(location);
    }
}

// split() chose registers or memory at the first `return` that it met. The addresses are known only here.
// Routine::results has a Variable for each byte if they are in memory, and is empty otherwise.
void recordResults(const ir::Module& module, const ir::Function& function, const Routine& routine,
                   Convention& convention) {
    // If every `return` turned out to be unreachable, the results have no homes.
    if (routine.results.empty())
        for (ByteLocation& location : convention.results)
            if (location.in == ByteLocation::In::Memory) location = {};
    for (size_t i = 0; i < routine.results.size(); ++i)
        convention.results[i].address = routine.values[routine.results[i]].address;

    // A function with no `return` at all has no locations yet, but its callers expect one for each byte.
    size_t byteCount = 0;
    for (const ir::Slot& slot : function.signature.results) byteCount += module.sizeOf(slot.type);
    convention.results.resize(byteCount);
}

// The registers and frame cells that the code and its callees change. Callers keep values in the others.
void recordClobbers(const Context& context, const Routine& routine, const Lines& lines, Convention& convention) {
    uint8_t clobbers = 0;
    for (const Call& call : routine.calls) {
        convention.writtenCells.insertAll(call.writtenCells);
        // An Enter and a Return have a Call too, which leads to no other code. A call or a jump of the IR has a
        // `source`, and one of a multiplication or division helper has only a target.
        const bool runsOtherCode = call.source != ir::ValueId::None || call.target.symbol != ir::SymbolId::None;
        if (runsOtherCode) clobbers |= call.clobbers;
    }

    for (const Line& line : lines) {
        if (line.role != Role::Instruction) continue;
        const isa::Resources writes = isa::effects(line.mnemonic, line.mode).writes;
        clobbers |= writes & kAllRegisters;

        // Cells are never indexed, and Absolute includes zero page here. So an instruction with another mode, such as
        // `sta (cell),y`, names a cell only as a pointer, and writes the memory that it points to.
        const auto cell = context.frames.numberOf(line.address);
        if (cell && line.mode == Mode::Absolute && (writes & isa::kMemory) != 0) convention.writtenCells.insert(*cell);
    }

    // Unknown code may run inside a pinned routine, and the callees of a recursive one are not all compiled yet. Both
    // keep the default, which is every register. Their `writtenCells` may be incomplete too: frames.cpp says why no
    // Variable relies on that across a recursive call.
    if (!routine.isPinned && std::ranges::none_of(routine.calls, &Call::mayReenter)) convention.clobbers = clobbers;
}

}  // namespace

Lines compileFunction(Context& context, ir::FunctionId id, PassPrinter printer) {
    const ir::Module& module = context.module;
    const ir::Symbol& symbol = module[module[id].symbol];
    const PassReporter reporter(module, printer, symbol.name);
    noteProgress(symbol.span);

    Routine routine = prepareForSelection(context, id, reporter);
    const FlowGraph flow(routine);
    const Liveness liveness(routine, flow);
    const Selection selection = select(routine, flow, liveness, context.optimizes ? Effort::Thorough : Effort::Quick);
    reporter.after(Pass::Select, routine, selection.blocks);

    Lines lines = layOut(routine, selection.blocks);
    reporter.after(Pass::LayOut, routine, lines, LinesStage::LaidOut);

    // Homes come after selection, so that only the Variables that were stored get one, and before the peephole pass,
    // which gains from seeing that two of them share a cell.
    context.frames.assignHomes(routine, flow, liveness, weighHomes(routine, selection, lines),
                               context.pools[ir::index(id)]);
    replaceVariablesByHomes(routine, lines);
    reporter.after(Pass::AssignHomes, routine, lines, LinesStage::HomesChosen);
    runPeephole(module, routine, lines);
    reporter.after(Pass::Peephole, routine, lines, LinesStage::HomesChosen);

    Convention& convention = context.conventions[ir::index(id)];
    if (!convention.isFixed) {
        recordParameters(routine, liveness, selection, convention);
        recordResults(module, module[id], routine, convention);
    }
    recordClobbers(context, routine, lines, convention);
    return lines;
}

}  // namespace poly8::mos6502
