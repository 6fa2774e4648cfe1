// Finds out in which mode, binary or decimal, each sum and each piece of machine code can run, and rewrites those that
// can run in decimal mode. decimal_mode.hpp says why.
//
//     bcd.setbcd()                store [decimal_mode] 1      ->     (removed)
//     score += 25                 %1 = add %0, 25             ->     call prog8_lib.decimal_word %0, 25, false, true
//     %asm {{ adc #1 }}           asm 0                       ->     asm 0, between `sed` and `cld`
//     bcd.clearbcd()              store [decimal_mode] 0      ->     (removed)
//
// The mode lasts across calls and returns, so this is an interprocedural data flow analysis, in two steps:
//
//   1. Bottom up. Each sub is traced from an unknown mode, "as on entry". That gives the modes before each of its
//      instructions, and at its exit, in terms of that unknown. A call applies the callee's exit modes.
//   2. Top down. The modes at the calls flow into the callees, from the roots, which start in binary mode.
//
// Only if some sum can run in both modes is the mode also kept in a variable at run time.
//
// The analysis assumes that machine code which it cannot read, an extsub or the target of an indirect call, leaves the
// mode alone. So does the library's assembly, but for a `plp`. Assembly that calls compiled code is taken to do so in
// binary mode.
//
// Terms: a *sum* is an addition or a subtraction that the program's source spells out (Routine::sourceSums). An
// *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address. A sub *escapes* if its address
// is taken. On the 6502, `sed` and `cld` set and clear the decimal flag, and `php` and `plp` push and pull all the
// flags.
#include "backends/lower/flags/decimal_mode.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/lower/abi/call_cycles.hpp"
#include "backends/lower/insertion.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using assembler::DecimalChange;

// The modes that are possible at a point. The empty set means that the point is not reached.
using ModeSet = uint8_t;
constexpr ModeSet kBinary = 1;
constexpr ModeSet kDecimal = 2;
constexpr ModeSet kAsOnEntry = 4;  // whichever mode the sub was entered in
constexpr ModeSet kEither = kBinary | kDecimal;

// What `modes` means in a sub that is entered in one of `entry`.
ModeSet substituteEntry(ModeSet modes, ModeSet entry) {
    return (modes & kEither) | ((modes & kAsOnEntry) != 0 ? entry : 0);
}

// The data flow value: the current ModeSet, and those that `php` has pushed and `plp` will bring back. They are packed
// three bits each, with the current set lowest, so that joining two paths is one `or`. What is pushed more than 20
// deep falls off the top, which keeps the lattice finite for a `php` in a loop.
class ModeStack {
public:
    ModeStack() = default;
    explicit ModeStack(ModeSet modes) : bits(modes) {}

    ModeSet current() const { return bits & kSetMask; }
    void setCurrent(ModeSet modes) { bits = (bits & ~kSetMask) | modes; }
    void push() { bits = (bits << kBitsPerSet) | current(); }
    // Without a pushed set, the `php` was in another sub or was not seen, and the `plp` is taken to change nothing.
    void pop() {
        if (bits > kSetMask) bits >>= kBitsPerSet;
    }

    // True if that added anything.
    bool join(ModeStack other) {
        const bool grows = (other.bits & ~bits) != 0;
        bits |= other.bits;
        return grows;
    }

private:
    static constexpr int kBitsPerSet = 3;
    static constexpr uint64_t kSetMask = (1 << kBitsPerSet) - 1;

    uint64_t bits = 0;
};

// What a piece of assembly, an asmsub or an extsub has to do with the mode. The default is nothing.
struct MachineCode {
    DecimalChange change = DecimalChange::None;
    bool savesMode = false;      // it leaves the flags on the stack
    bool isProgramsOwn = false;  // the library's always runs in binary mode
    bool mayAdd = false;         // or subtract
    bool fallsThrough = true;
};

// Most programs never switch, and then nothing here runs. Some 6502s, such as the NES's, ignore `sed`.
bool programSwitchesMode(const Lowering& lowering) {
    if (std::ranges::any_of(lowering.routines, &Routine::switchesDecimalMode)) return true;

    const auto hasSed = [](const ir::Assembly& piece) {
        return piece.flow.isProgramsOwn && piece.flow.setsDecimalMode;
    };
    return lowering.machine.hasDecimalMode && std::ranges::any_of(lowering.module.assembly, hasSed);
}

FunctionId helperFor(Lowering& lowering, Type type) {
    switch (type) {
        case Type::I8: return lowering.reachHelper(library::kDecimalByte, {});
        case Type::I16: return lowering.reachHelper(library::kDecimalWord, {});
        default: return lowering.reachHelper(library::kDecimalLong, {});
    }
}

class DecimalMode {
public:
    explicit DecimalMode(Lowering& shared)
        : lowering(shared),
          module(shared.module),
          modeVariable(decimalModeVariable(shared)),
          unknownCallee(static_cast<FunctionId>(module.functions.size())),
          nodes(module.functions.size() + 1) {}

    void run() {
        std::vector<FunctionId> compiled = module.functionIds();
        std::erase_if(compiled, [&](FunctionId id) { return module[id].kind != ir::FunctionKind::Code; });
        for (const FunctionId id : compiled) addCallsOf(id);

        findExitModes(compiled);
        findEntryModes(compiled);

        needsVariable = std::ranges::any_of(compiled, [&](FunctionId id) { return hasSumInEitherMode(id); });
        for (const FunctionId id : compiled) rewrite(id);
    }

private:
    struct CallEdge {
        ValueId call;  // None for the edges from `unknownCallee`
        FunctionId callee;
    };

    // A node of the call graph.
    struct Node {
        std::vector<CallEdge> calls;
        std::set<FunctionId> callers;
        std::vector<ModeStack> before;  // by ValueId, in terms of kAsOnEntry
        ModeSet exit = 0;               // likewise
        ModeSet entry = 0;              // what kAsOnEntry turns out to be
    };

    Node& node(FunctionId id) { return nodes[index(id)]; }

    // Once the entry modes are known.
    ModeSet modesBefore(FunctionId id, ValueId value) {
        return substituteEntry(node(id).before[index(value)].current(), node(id).entry);
    }

    bool hasSumInEitherMode(FunctionId id) {
        const auto runsInEither = [&](ValueId sum) { return modesBefore(id, sum) == kEither; };
        return std::ranges::any_of(lowering.routine(id).sourceSums, runsInEither);
    }

    // ---- The call graph

    // The compiled code that an instruction enters: a function, `unknownCallee` or None.
    FunctionId calleeOf(const ir::Function& function, const ir::Instruction& call) const {
        FunctionId callee = FunctionId::None;
        if (call.op == Op::Call) {
            callee = module[call.symbol].function;
        } else if (call.op == Op::CallIndirect || call.op == Op::Goto) {
            // A target that is a plain number is machine code. A label counts as the function that holds it.
            const ir::Instruction& target = function[call.operands[0]];
            if (target.op == Op::Address)
                callee = functionHolding(module, target.symbol);
            else if (target.op != Op::Const)
                return unknownCallee;
        }

        const bool isCompiled = callee != FunctionId::None && module[callee].kind == ir::FunctionKind::Code;
        return isCompiled ? callee : FunctionId::None;
    }

    void addCallsOf(FunctionId id) {
        const auto addEdge = [&](FunctionId caller, ValueId call, FunctionId callee) {
            node(caller).calls.push_back({call, callee});
            node(callee).callers.insert(caller);
        };

        if (module[id].is(ir::Escapes)) addEdge(unknownCallee, ValueId::None, id);
        for (const ir::Block& block : module[id].blocks)
            for (const ValueId value : block.code)
                if (const FunctionId callee = calleeOf(module[id], module[id][value]); callee != FunctionId::None)
                    addEdge(id, value, callee);
    }

    // ---- What one instruction does to the mode

    const MachineCode& describePiece(ir::AssemblyId id) {
        const auto [entry, isNew] = pieces.try_emplace(id);
        if (!isNew) return entry->second;

        // Assembly that lowering has made, such as that of `rsave`, has a text but no place in a source file. A summary
        // is the assembler's account of a text. Its `decimal` says how the piece leaves the mode: it Sets it (`sed`),
        // Clears it (`cld`), or Restores it (a `plp` with no `php` before it).
        const ir::Assembly& piece = module[id];
        const assembler::Summary summary =
            piece.span.valid() ? lowering.summarize(piece.span)
                               : assembler::summarize(piece.text, {}, module.machine.cpu, lowering.sources);

        // The library's `sed` and `cld` are private to it, and are ignored. But its `plp`, as in `rrestore()`, may
        // bring back a mode that the program had set.
        const bool affectsProgram = piece.flow.isProgramsOwn || summary.decimal == DecimalChange::Restores;
        entry->second = {.change = affectsProgram ? summary.decimal : DecimalChange::None,
                         .savesMode = summary.pushesFlags,
                         .isProgramsOwn = piece.flow.isProgramsOwn,
                         .mayAdd = summary.unknownEffects || summary.adds,
                         .fallsThrough = summary.fallsThrough};
        return entry->second;
    }

    MachineCode machineCodeOf(const ir::Instruction& instruction) {
        // Without a decimal flag in the CPU, machine code neither sees the mode nor changes it.
        if (!module.machine.is6502() || !module.machine.hasDecimalMode) return {};
        if (instruction.op == Op::Asm) return describePiece(static_cast<ir::AssemblyId>(instruction.immediate));
        if (instruction.op != Op::Call) return {};

        // An extsub's code cannot be seen. One that the program declares may add.
        const ir::Function& callee = module.callee(instruction);
        MachineCode whole;
        if (callee.kind == ir::FunctionKind::External && !callee.is(ir::FromLibrary)) {
            whole.isProgramsOwn = true;
            whole.mayAdd = true;
        }

        // Of an asmsub's pieces, the last that changes the mode decides.
        for (const ir::AssemblyId id : callee.assembly) {
            const MachineCode& piece = describePiece(id);
            if (piece.change != DecimalChange::None) whole.change = piece.change;
            whole.savesMode |= piece.savesMode;
            whole.isProgramsOwn |= piece.isProgramsOwn;
            whole.mayAdd |= piece.mayAdd;
        }

        // An inline asmsub is copied into its caller, and so works on the caller's stack.
        if (callee.kind == ir::FunctionKind::InlineAssembly) return whole;

        // A routine that is really called cannot leave flags on the stack, or take them from there, since its return
        // address is in the way.
        whole.savesMode = false;
        if (whole.change == DecimalChange::Restores) whole.change = DecimalChange::None;
        return whole;
    }

    // What bcd.setbcd and bcd.clearbcd were lowered to.
    bool isSwitch(const ir::Instruction& instruction) const {
        return instruction.op == Op::Store && instruction.symbol == modeVariable;
    }

    // The transfer function.
    ModeStack modesAfter(const ir::Function& function, const ir::Instruction& instruction, ModeStack modes) {
        // The point is not reached so far, as after a call whose callee is not yet known to return.
        if (modes.current() == 0) return {};

        if (isSwitch(instruction)) {
            modes.setCurrent(function.isConstant(instruction.operands[ir::kStored], 0) ? kBinary : kDecimal);
            return modes;
        }
        if (const FunctionId callee = calleeOf(function, instruction); callee != FunctionId::None) {
            modes.setCurrent(substituteEntry(node(callee).exit, modes.current()));
            return modes;
        }

        const MachineCode code = machineCodeOf(instruction);

        // A piece Restores by pulling flags that it has not pushed itself, so that comes before any push that it leaves
        // behind. A piece that both saves and switches is taken to be `php` and then `sed`.
        if (code.change == DecimalChange::Restores) modes.pop();
        if (code.savesMode) modes.push();
        if (code.change == DecimalChange::Sets) modes.setCurrent(kDecimal);
        if (code.change == DecimalChange::Clears) modes.setCurrent(kBinary);
        return modes;
    }

    // ---- Step 1: bottom up

    // Forward data flow through one sub, with the callees' exit modes as they are known so far. Fills Node::before, and
    // gives the modes in which the sub returns.
    ModeSet trace(FunctionId id) {
        const ir::Function& function = module[id];
        std::vector<ModeStack>& before = node(id).before;
        before.resize(function.values.size());

        // A block without predecessors is the entry, or is entered from outside at a label.
        std::vector<ModeStack> atStart(function.blocks.size());
        std::set<BlockId> pending;
        for (const BlockId block : function.blockIds()) {
            if (!function[block].predecessors.empty()) continue;
            atStart[index(block)] = ModeStack(kAsOnEntry);
            pending.insert(block);
        }

        ModeSet exit = 0;
        while (!pending.empty()) {
            const BlockId block = pending.extract(pending.begin()).value();
            ModeStack modes = atStart[index(block)];
            for (const ValueId value : function[block].code) {
                const ir::Instruction& instruction = function[value];
                before[index(value)] = modes;
                modes = modesAfter(function, instruction, modes);

                // Assembly that ends in `rts` or `jmp` is a way out too.
                const bool leaves = instruction.op == Op::Return || instruction.op == Op::Goto ||
                                    (instruction.op == Op::Asm && !machineCodeOf(instruction).fallsThrough);
                if (leaves) exit |= modes.current();
            }

            for (const BlockId next : function[block].successors)
                if (atStart[index(next)].join(modes)) pending.insert(next);
        }
        return exit;
    }

    // A sub is traced again whenever the exit modes of one of its callees grow. They only grow, so this ends.
    void findExitModes(const std::vector<FunctionId>& compiled) {
        // An indirect call may also lead to machine code, which is taken to leave the mode alone.
        node(unknownCallee).exit = kAsOnEntry;

        // Callees tend to have the higher numbers, since they are reached later, so those go first.
        std::set<FunctionId, std::greater<>> pending(compiled.begin(), compiled.end());
        while (!pending.empty()) {
            const FunctionId id = pending.extract(pending.begin()).value();
            ModeSet exit = node(id).exit;
            if (id == unknownCallee) {
                for (const CallEdge& edge : node(id).calls) exit |= node(edge.callee).exit;
            } else {
                exit |= trace(id);
            }

            if (exit == node(id).exit) continue;
            node(id).exit = exit;
            pending.insert(node(id).callers.begin(), node(id).callers.end());
        }
    }

    // ---- Step 2: top down

    void findEntryModes(const std::vector<FunctionId>& compiled) {
        std::vector<FunctionId> pending;
        const auto enter = [&](FunctionId id, ModeSet modes) {
            if ((modes & ~node(id).entry) != 0) pending.push_back(id);
            node(id).entry |= modes;
        };

        // Start-up code, assembly and interrupts enter compiled code in binary mode. They reach a sub that escapes
        // through `unknownCallee`, and one without any caller, such as the program's entry, directly.
        enter(unknownCallee, kBinary);
        for (const FunctionId id : compiled)
            if (node(id).callers.empty()) enter(id, kBinary);

        while (!pending.empty()) {
            const FunctionId id = pending.back();
            pending.pop_back();
            for (const CallEdge& edge : node(id).calls)
                enter(edge.callee, id == unknownCallee ? node(id).entry : modesBefore(id, edge.call));
        }
    }

    // ---- Rewriting

    void rewrite(FunctionId id) {
        ir::Function& function = module[id];
        for (const BlockId block : function.blockIds()) {
            // A copy, since stores may be added to the block.
            for (const ValueId value : std::vector(function[block].code)) {
                // If every sum has one known mode, nothing reads the variable, and the stores to it go.
                if (isSwitch(function[value]) && !needsVariable) ir::markRemoved(function, value);
                if (has(function[value].op, ir::Calls)) rewriteCall(id, value);
            }
        }

        // A sum in no block was dead code.
        for (const ValueId sum : lowering.routine(id).sourceSums)
            if (function[sum].block != BlockId::None) rewriteSum(id, sum);

        // A sub that escapes may be an interrupt handler, which must not inherit the mode of the code that it
        // interrupts. The variable is Scratch, so the code that the optimizer puts around a handler saves and restores
        // it. The store is left out if the program may also call the sub in decimal mode, where it would lose the
        // caller's mode.
        const bool mayBeHandler = function.is(ir::Escapes) && !function.is(ir::FromLibrary);
        if (needsVariable && mayBeHandler && node(id).entry == kBinary)
            storeMode(function, BlockId::Entry, ValueId::None, kBinary);
        ir::sweep(function);
    }

    // a + b  ->  prog8_lib.decimal_byte(a, b, subtracts, is_decimal). Without `is_decimal` that gives the binary sum.
    void rewriteSum(FunctionId id, ValueId sum) {
        ir::Function& function = module[id];
        const ModeSet modes = modesBefore(id, sum);
        if ((modes & kDecimal) == 0) return;

        // A sum that is always decimal passes the constant `true`. One that runs in either mode passes the variable.
        Insertion before = Insertion::before(module, function, sum);
        std::vector<ValueId> arguments = function[sum].operands;
        arguments.push_back(before.constant(Type::I8, function[sum].op == Op::Sub ? 1 : 0));
        arguments.push_back(modes == kDecimal ? before.constant(Type::I8, 1)
                                              : before.load(Type::I8, {.symbol = modeVariable}));
        before.turnIntoCall(sum, helperFor(lowering, function[sum].type), std::move(arguments));
    }

    // For a call of any kind, or assembly. The flags DecimalBefore and BinaryAfter make the code generator put `sed` in
    // front of it and `cld` behind it.
    void rewriteCall(FunctionId id, ValueId value) {
        ir::Function& function = module[id];
        ir::Instruction& call = function[value];
        const MachineCode code = machineCodeOf(call);
        const ModeSet before = modesBefore(id, value);
        const ModeStack left = modesAfter(function, call, node(id).before[index(value)]);
        const ModeSet after = substituteEntry(left.current(), node(id).entry);

        // The program's machine code gets the real flag, and compiled code after it must find that clear again, unless
        // control does not come back. The flag is set unconditionally or not at all, so code that may add is refused
        // where the mode depends on the path:
        //
        //     if wanted  bcd.setbcd()
        //     %asm {{  adc #1  }}
        if (code.isProgramsOwn) {
            if (before == kEither && code.mayAdd) refuse(call, "this machine code");
            if (before == kDecimal) call.flags |= ir::DecimalBefore;

            // `cld` is needed if the flag was set for the code, or if the code sets it itself.
            if (((before | after) & kDecimal) != 0 && code.fallsThrough) call.flags |= ir::BinaryAfter;
        }

        // A compiled callee that returns from its assembly skips the `cld` behind that, so the caller clears the flag.
        const FunctionId callee = calleeOf(function, call);
        const bool isKnownCallee = callee != FunctionId::None && callee != unknownCallee;
        if (isKnownCallee && lowering.routine(callee).returnsInAssembly && (after & kDecimal) != 0)
            call.flags |= ir::BinaryAfter;

        // Where machine code switches the mode, the variable must follow. After a `plp` its value may not be known.
        // That is an error in the program's own assembly; after the library's, the variable is left as it is.
        if (!needsVariable || code.change == DecimalChange::None || !code.fallsThrough) return;
        if (after != kEither)
            storeMode(function, call.block, value, after);
        else if (code.isProgramsOwn)
            refuse(call, "the code after this");
    }

    void storeMode(ir::Function& function, BlockId block, ValueId previous, ModeSet mode) {
        Insertion after = Insertion::after(module, function, block, previous);
        after.store({.symbol = modeVariable}, after.constant(Type::I8, mode == kDecimal ? 1 : 0));
    }

    void refuse(const ir::Instruction& instruction, const std::string& what) {
        lowering.diagnostics.error(
            instruction.span,
            what + " may run with decimal mode on or off; put bcd.setbcd() or bcd.clearbcd() before it");
    }

    Lowering& lowering;
    ir::Module& module;
    const SymbolId modeVariable;
    const FunctionId unknownCallee;  // an extra node, which all indirect calls enter and which calls all that escapes
    std::vector<Node> nodes;         // by FunctionId
    std::map<ir::AssemblyId, MachineCode> pieces;
    bool needsVariable = false;
};

}  // namespace

SymbolId decimalModeVariable(Lowering& lowering) {
    return lowering.internSymbol(
        {.name = "decimal_mode", .assemblyName = "prog8_decimal_mode", .traits = ir::Scratch, .size = 1});
}

// Which widths are needed is known only later, when no more code can be lowered. The optimizer drops the unused ones.
void reachDecimalHelpers(Lowering& lowering) {
    if (!programSwitchesMode(lowering)) return;
    for (const Type type : {Type::I8, Type::I16, Type::I32}) helperFor(lowering, type);
    lowering.lowerReached();
}

void applyDecimalMode(Lowering& lowering) {
    if (programSwitchesMode(lowering)) DecimalMode(lowering).run();
}

}  // namespace poly8::lower
