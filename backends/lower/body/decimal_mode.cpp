// Each sub is first traced from an unknown mode, which gives the mode in which it returns. Then the modes at the calls
// go down to the callees, and every sum and piece of machine code knows the modes in which it can run.
#include "backends/lower/body/decimal_mode.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/lower/abi/call_cycles.hpp"

namespace poly8::lower {
namespace {

using assembler::DecimalChange;

// A set of modes in three bits. The bits above them are the sets that `php` has saved, the latest first.
using Modes = uint64_t;
constexpr Modes kBinary = 1;
constexpr Modes kDecimal = 2;
constexpr Modes kAsOnEntry = 4;
constexpr Modes kEither = kBinary | kDecimal;
constexpr int kBitsOfSet = 3;
constexpr Modes kCurrent = (1 << kBitsOfSet) - 1;

Modes withCurrent(Modes all, Modes current) { return (all & ~kCurrent) | current; }

// What `modes` means in a sub that is entered in `entry`.
Modes given(Modes modes, Modes entry) { return (modes & kEither) | ((modes & kAsOnEntry) != 0 ? entry & kCurrent : 0); }

// What assembly, or an asmsub, has to do with the mode.
struct MachineCode {
    DecimalChange change = DecimalChange::None;
    bool savesMode = false;
    bool isProgramsOwn = false;  // the library's always gets binary mode
    bool mayAdd = false;
    bool runsOn = true;
};

bool setsMode(const Lowering& lowering) {
    const auto hasSed = [](const ir::Assembly& piece) {
        return piece.flow.isProgramsOwn && piece.flow.setsDecimalMode;
    };
    return std::ranges::any_of(lowering.routines, [](const Routine& routine) { return routine.flags.switchesMode; }) ||
           (lowering.machine.hasDecimalMode && std::ranges::any_of(lowering.module.assembly, hasSed));
}

FunctionId helperFor(Lowering& lowering, Type type) {
    const char* name = type == Type::I8 ? "decimal_byte" : type == Type::I16 ? "decimal_word" : "decimal_long";
    return lowering.helper("prog8_lib", name, {});
}

class DecimalMode {
public:
    explicit DecimalMode(Lowering& shared)
        : lowering(shared),
          module(shared.module),
          variable(decimalModeVariable(shared)),
          anywhere(static_cast<FunctionId>(module.functions.size())),
          subs(module.functions.size() + 1) {}

    void run() {
        std::vector<FunctionId> all = module.functionIds();
        std::erase_if(all, [&](FunctionId id) { return module[id].kind != ir::FunctionKind::Code; });
        for (const FunctionId id : all) noteCalls(id);

        findExits(all);
        findEntries(all);

        const bool needsVariable = std::ranges::any_of(all, [&](FunctionId id) {
            return std::ranges::any_of(lowering.routine(id).flags.sums,
                                       [&](ValueId sum) { return at(id, sum) == kEither; });
        });
        for (const FunctionId id : all) rewrite(id, needsVariable);
    }

private:
    struct Sub {
        Modes entry = 0;
        Modes exit = 0;
        std::vector<Modes> before;  // by value
        std::vector<std::pair<ValueId, FunctionId>> calls;
        std::set<FunctionId> callers;
    };

    Modes at(FunctionId id, ValueId value) const {
        return given(subs[index(id)].before[index(value)], subs[index(id)].entry);
    }

    // The compiled code that an instruction enters: a function, `anywhere` or None.
    FunctionId calleeOf(const ir::Function& function, const ir::Instruction& call) const {
        FunctionId callee = FunctionId::None;
        if (call.op == Op::Call) {
            callee = module[call.symbol].function;
        } else if (call.op == Op::CallIndirect || call.op == Op::Goto) {
            const ir::Instruction& target = function[call.operands[0]];
            if (!has(target.op, ir::Floating)) return anywhere;
            if (target.op == Op::Address) callee = functionHolding(module, target.symbol);
        }
        return callee != FunctionId::None && module[callee].kind == ir::FunctionKind::Code ? callee : FunctionId::None;
    }

    void noteCalls(FunctionId id) {
        const auto note = [&](FunctionId caller, ValueId call, FunctionId callee) {
            subs[index(caller)].calls.emplace_back(call, callee);
            subs[index(callee)].callers.insert(caller);
        };
        if (module[id].is(ir::Escapes)) note(anywhere, ValueId::None, id);
        for (const ir::Block& block : module[id].blocks)
            for (const ValueId value : block.code)
                if (const FunctionId callee = calleeOf(module[id], module[id][value]); callee != FunctionId::None)
                    note(id, value, callee);
    }

    const MachineCode& describe(ir::AssemblyId id) {
        const auto [entry, isNew] = pieces.try_emplace(id);
        if (!isNew) return entry->second;

        const ir::Assembly& piece = module[id];
        const assembler::Summary summary =
            piece.span.valid() ? lowering.summarize(piece.span)
                               : assembler::summarize(piece.text, {}, module.machine.cpu, lowering.sources);
        const bool counts = piece.flow.isProgramsOwn || summary.decimal == DecimalChange::Restores;
        return entry->second = {.change = counts ? summary.decimal : DecimalChange::None,
                                .savesMode = summary.pushesFlags,
                                .isProgramsOwn = piece.flow.isProgramsOwn,
                                .mayAdd = summary.unknownEffects || summary.adds,
                                .runsOn = summary.fallsThrough};
    }

    MachineCode machineCodeOf(const ir::Instruction& call) {
        if (!module.machine.is6502() || !module.machine.hasDecimalMode) return {};
        if (call.op == Op::Asm) return describe(static_cast<ir::AssemblyId>(call.immediate));
        if (call.op != Op::Call) return {};

        const ir::Function& callee = module.callee(call);
        MachineCode whole;
        if (callee.kind == ir::FunctionKind::External) whole.isProgramsOwn = whole.mayAdd = !callee.is(ir::FromLibrary);
        for (const ir::AssemblyId id : callee.assembly) {
            const MachineCode& piece = describe(id);
            if (piece.change != DecimalChange::None) whole.change = piece.change;
            whole.savesMode |= piece.savesMode;
            whole.isProgramsOwn |= piece.isProgramsOwn;
            whole.mayAdd |= piece.mayAdd;
        }

        // A routine that is called cannot leave flags on the stack, or take them from there.
        if (callee.kind == ir::FunctionKind::InlineAssembly) return whole;
        whole.savesMode = false;
        if (whole.change == DecimalChange::Restores) whole.change = DecimalChange::None;
        return whole;
    }

    bool isSwitch(const ir::Instruction& instruction) const {
        return instruction.op == Op::Store && instruction.symbol == variable;
    }

    Modes after(const ir::Function& function, const ir::Instruction& instruction, Modes modes) {
        if ((modes & kCurrent) == 0) return 0;
        if (isSwitch(instruction))
            return withCurrent(modes, function.isConstant(instruction.operands[ir::kStored], 0) ? kBinary : kDecimal);
        if (const FunctionId callee = calleeOf(function, instruction); callee != FunctionId::None) {
            const Modes exit = subs[index(callee)].exit;
            return withCurrent(modes, (exit & kEither) | ((exit & kAsOnEntry) != 0 ? modes & kCurrent : 0));
        }

        const MachineCode code = machineCodeOf(instruction);
        if (code.change == DecimalChange::Restores && modes > kCurrent) modes >>= kBitsOfSet;
        if (code.savesMode) modes = modes << kBitsOfSet | (modes & kCurrent);
        if (code.change == DecimalChange::Sets) return withCurrent(modes, kDecimal);
        return code.change == DecimalChange::Clears ? withCurrent(modes, kBinary) : modes;
    }

    // Gives the modes in which the sub returns.
    Modes trace(FunctionId id) {
        const ir::Function& function = module[id];
        std::vector<Modes>& before = subs[index(id)].before;
        before.resize(function.values.size());

        std::vector<Modes> atStart(function.blocks.size());
        std::set<BlockId> pending;
        for (const BlockId block : function.blockIds()) {
            if (!function[block].predecessors.empty()) continue;
            atStart[index(block)] = kAsOnEntry;
            pending.insert(block);
        }

        Modes exit = 0;
        while (!pending.empty()) {
            const ir::Block& block = function[*pending.begin()];
            Modes modes = atStart[index(pending.extract(pending.begin()).value())];
            for (const ValueId value : block.code) {
                before[index(value)] = modes;
                modes = after(function, function[value], modes);
                if (function[value].op == Op::Asm && !machineCodeOf(function[value]).runsOn) exit |= modes & kCurrent;
            }

            const Op last = function[block.code.back()].op;
            if (last == Op::Return || last == Op::Goto) exit |= modes & kCurrent;
            for (const BlockId next : block.successors) {
                if ((modes & ~atStart[index(next)]) != 0) pending.insert(next);
                atStart[index(next)] |= modes;
            }
        }
        return exit;
    }

    void findExits(const std::vector<FunctionId>& all) {
        subs[index(anywhere)].exit = kAsOnEntry;

        // Callees tend to have the higher numbers, and go first.
        for (std::set<FunctionId, std::greater<>> pending(all.begin(), all.end()); !pending.empty();) {
            const FunctionId id = pending.extract(pending.begin()).value();
            Sub& sub = subs[index(id)];
            Modes exit = sub.exit;
            if (id != anywhere) exit |= trace(id);
            if (id == anywhere)
                for (const auto& [call, callee] : sub.calls) exit |= subs[index(callee)].exit;
            if (std::exchange(sub.exit, exit) != exit) pending.insert(sub.callers.begin(), sub.callers.end());
        }
    }

    void findEntries(const std::vector<FunctionId>& all) {
        std::vector<FunctionId> pending;
        const auto enter = [&](FunctionId id, Modes modes) {
            if ((modes & ~subs[index(id)].entry) != 0) pending.push_back(id);
            subs[index(id)].entry |= modes;
        };

        enter(anywhere, kBinary);
        for (const FunctionId id : all)
            if (subs[index(id)].callers.empty()) enter(id, kBinary);
        while (!pending.empty()) {
            const FunctionId id = pending.back();
            pending.pop_back();
            for (const auto& [call, callee] : subs[index(id)].calls)
                enter(callee, id == anywhere ? subs[index(id)].entry : at(id, call));
        }
    }

    // a + b  ->  prog8_lib.decimal_byte(a, b, subtracts, is_decimal)
    void rewriteSum(FunctionId id, ValueId sum) {
        ir::Function& function = module[id];
        const Modes modes = at(id, sum);
        if ((modes & kDecimal) == 0) return;

        Insertion before(module, function, function[sum].block, positionOf(function, sum));
        before.span = function[sum].span;
        std::vector<ValueId> passed = function[sum].operands;
        passed.push_back(before.constant(Type::I8, function[sum].op == Op::Sub ? 1 : 0));
        passed.push_back(modes == kDecimal ? before.constant(Type::I8, 1)
                                           : before.load(Type::I8, {.symbol = variable}));
        const ValueId call = before.emit(Op::Call, Type::Void, passed);
        function[call].symbol = module[helperFor(lowering, function[sum].type)].symbol;
        function[sum].op = Op::Result;
        function[sum].operands = {call};
    }

    void refuse(const ir::Instruction& instruction, const std::string& what) {
        lowering.diagnostics.error(instruction.span, what +
                                                         " may run with decimal mode on or off; put bcd.setbcd() or "
                                                         "bcd.clearbcd() before it");
    }

    // Sets the CPU's flag for the machine code, and clears it afterwards.
    void bracket(FunctionId id, ValueId value, const MachineCode& code, Modes left) {
        ir::Instruction& call = module[id][value];
        const Modes modes = at(id, value);
        if (!code.isProgramsOwn) return;
        if (modes == kEither && code.mayAdd) refuse(call, "this machine code");
        if (modes == kDecimal) call.flags |= ir::DecimalBefore;
        if (((modes | left) & kDecimal) != 0 && code.runsOn) call.flags |= ir::BinaryAfter;
    }

    void rewrite(FunctionId id, bool needsVariable) {
        ir::Function& function = module[id];
        const Sub& sub = subs[index(id)];
        const auto record = [&](BlockId block, ValueId previous, Modes modes) {
            Insertion after(module, function, block, positionAfter(function, block, previous));
            after.store({.symbol = variable}, after.constant(Type::I8, modes == kDecimal ? 1 : 0));
        };

        for (const BlockId block : function.blockIds())
            for (const ValueId value : std::vector(function[block].code)) {
                if (isSwitch(function[value]) && !needsVariable) ir::markRemoved(function, value);
                if (!has(function[value].op, ir::Calls)) continue;

                const MachineCode code = machineCodeOf(function[value]);
                const Modes left = given(after(function, function[value], sub.before[index(value)]), sub.entry);
                bracket(id, value, code, left);

                // Its assembly may have returned without clearing the flag.
                const FunctionId callee = calleeOf(function, function[value]);
                if (callee < anywhere && lowering.routine(callee).returnsInAssembly && (left & kDecimal) != 0)
                    function[value].flags |= ir::BinaryAfter;

                if (!needsVariable || code.change == DecimalChange::None || !code.runsOn) continue;
                if (left != kEither)
                    record(block, value, left);
                else if (code.isProgramsOwn)
                    refuse(function[value], "the code after this");
            }

        for (const ValueId sum : lowering.routine(id).flags.sums)
            if (function[sum].block != BlockId::None) rewriteSum(id, sum);

        // An interrupt handler does not inherit the mode.
        if (needsVariable && function.is(ir::Escapes) && sub.entry == kBinary && !function.is(ir::FromLibrary))
            record(BlockId::Entry, ValueId::None, kBinary);
        ir::sweep(function);
    }

    Lowering& lowering;
    ir::Module& module;
    const SymbolId variable;
    const FunctionId anywhere;  // stands for the targets of all indirect calls
    std::vector<Sub> subs;
    std::map<ir::AssemblyId, MachineCode> pieces;
};

}  // namespace

SymbolId decimalModeVariable(Lowering& lowering) {
    return lowering.madeForAssembly(
        {.name = "decimal_mode", .assemblyName = "prog8_decimal_mode", .traits = ir::Scratch, .size = 1});
}

void reachDecimalHelpers(Lowering& lowering) {
    if (!setsMode(lowering)) return;
    for (const Type type : {Type::I8, Type::I16, Type::I32}) helperFor(lowering, type);
    lowering.lowerReached();
}

void applyDecimalMode(Lowering& lowering) {
    if (setsMode(lowering)) DecimalMode(lowering).run();
}

}  // namespace poly8::lower
