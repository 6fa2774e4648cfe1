// Rewrites functions and their calls from the abstract convention, in which every argument is an operand and every
// result a value, to the fixed conventions that conventions.cpp chooses.
//
// What travels in a CPU register stays an argument or a result, and its slot in the signature gets a location. What
// travels in memory leaves the signature, and becomes a store on one side of the call and a load on the other:
//
//     extsub $c000 = plot(uword x @R0, ubyte y @A) -> ubyte @A, uword @R1
//
//     %0 = call plot %x, %y                   store [cx16.r0] %x
//     %1 = result 0 %0                ->      %0 = call plot %y               plot(i8@A) -> (i8@A)
//     %2 = result 1 %0                        %1 = result 0 %0
//                                             %2 = load [cx16.r1]
//
// Inside a compiled function the same happens in reverse, at its Params and its Returns. A register that a stub must
// preserve becomes an extra parameter which it returns as an extra result, so the register allocator sees to it.
//
// Terms: a *carrier* says how one argument or result travels. cx16.r0 to r15 are *virtual registers*, which are words
// of RAM and so count as memory. A *stub* is the entry that assembly uses for a library routine that declares registers
// but is written in Prog8. FAC1 and FAC2 are the float registers of the BASIC ROM: a float for one is stored in a
// variable, from which a call of the ROM loads it.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/lower/abi/conventions.hpp"
#include "backends/lower/abi/registers.hpp"
#include "backends/lower/passes.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using ir::Location;
using Conventions = std::vector<std::optional<Convention>>;  // by FunctionId

bool isInRegister(const Carrier& carrier) { return !carrier.memory; }

// A stub's extra parameters are added later, by Rewriter::entryValueOf.
ir::Signature signatureOf(const Convention& convention) {
    ir::Signature signature;
    for (const Carrier& carrier : convention.parameters)
        if (isInRegister(carrier)) signature.parameters.push_back(carrier.slot);
    for (const Carrier& carrier : convention.results)
        if (isInRegister(carrier)) signature.results.push_back(carrier.slot);
    signature.results.insert(signature.results.end(), convention.preserved.begin(), convention.preserved.end());
    return signature;
}

// Rewrites one function. Each block is emptied and built again, from its old instructions and new ones between them.
class Rewriter {
public:
    Rewriter(Lowering& shared, FunctionId which, const Conventions& all)
        : lowering(shared),
          module(shared.module),
          function(module[which]),
          routine(shared.routine(which)),
          own(all[index(which)]),
          conventions(all),
          builder(module, function),
          replacements(function.values.size(), ValueId::None) {}

    void run() {
        for (const BlockId block : function.blockIds()) {
            builder.block = block;
            const std::vector<ValueId> code = std::exchange(function[block].code, {});

            size_t at = 0;
            if (block == BlockId::Entry && own) {
                rewriteParameters(code);
                at = own->parameters.size();
            }
            while (at < code.size()) at = rewriteInstruction(code, at);
        }
        ir::replaceUses(function, replacements);
    }

private:
    // Puts an old instruction back, unless it has been removed.
    void keep(ValueId id) {
        if (function[id].block != BlockId::None) function[builder.block].code.push_back(id);
    }

    void replace(ValueId id, ValueId value) {
        replacements[index(id)] = value;
        ir::markRemoved(function, id);
    }

    // ---- The two ends of a transfer

    // Calls one of the ROM's routines that move a float between an accumulator and the carrier's variable.
    void moveFloat(std::string_view routineName, const Carrier& carrier) {
        const FunctionId mover = lowering.reachHelper(routineName, builder.span);
        if (mover != FunctionId::None) builder.call(mover, {builder.address(carrier.memory->symbol)});
    }

    // Stores the values that travel in memory, and gives the others.
    std::vector<ValueId> send(const std::vector<Carrier>& carriers, const std::vector<ValueId>& values) {
        std::vector<ValueId> inRegisters;
        for (size_t at = 0; at < carriers.size(); ++at) {
            if (isInRegister(carriers[at]))
                inRegisters.push_back(values[at]);
            else
                builder.store(*carriers[at].memory, values[at]);
        }

        // FAC1 is loaded first, since the routine that loads FAC2 compares their signs.
        for (const Carrier& carrier : carriers)
            if (carrier.accumulator == FloatAccumulator::Fac1) moveFloat(library::kLoadFac1, carrier);
        for (const Carrier& carrier : carriers)
            if (carrier.accumulator == FloatAccumulator::Fac2) moveFloat(library::kLoadFac2, carrier);
        return inRegisters;
    }

    // Loads a value that has travelled in memory. The ROM can store only FAC1, so one in FAC2 is copied there first.
    ValueId receive(const Carrier& carrier) {
        if (carrier.accumulator == FloatAccumulator::Fac2) {
            const FunctionId copier = lowering.reachHelper(library::kCopyFac2ToFac1, builder.span);
            if (copier != FunctionId::None) builder.call(copier, {});
        }
        if (carrier.accumulator != FloatAccumulator::None) moveFloat(library::kStoreFac1, carrier);
        return builder.load(carrier.slot.type, *carrier.memory);
    }

    // ---- The function's own parameters

    // The entry block's old code opens with one Param for each carrier. Every Param that stays must come before any
    // other instruction, so those in memory, which become loads, are done last.
    void rewriteParameters(const std::vector<ValueId>& code) {
        const std::vector<Carrier>& carriers = own->parameters;
        builder.span = module[function.symbol].span;

        // Those in registers stay, and are numbered anew.
        std::vector<ValueId> inRegisters;
        for (size_t at = 0; at < carriers.size(); ++at) {
            if (!isInRegister(carriers[at])) continue;
            function[code[at]].immediate = std::ssize(inRegisters);
            keep(code[at]);
            inRegisters.push_back(code[at]);
        }

        // A preserved register may be one half of a parameter, such as Y of `@AY`. The halves are taken in a second
        // loop, since entryValueOf may add a Param.
        for (const ir::Slot& slot : own->preserved) preservedValues.push_back(entryValueOf(slot, inRegisters));
        for (size_t at = 0; at < own->preserved.size(); ++at)
            if (builder.typeOf(preservedValues[at]) != own->preserved[at].type)
                preservedValues[at] = halfOfPair(preservedValues[at], own->preserved[at].location);

        // A parameter in FAC2 comes last, since fetching it overwrites FAC1.
        const auto isInFac2 = [&](size_t at) { return carriers[at].accumulator == FloatAccumulator::Fac2; };
        for (size_t at = 0; at < carriers.size(); ++at)
            if (!isInRegister(carriers[at]) && !isInFac2(at)) receiveParameter(code[at], at);
        for (size_t at = 0; at < carriers.size(); ++at)
            if (isInFac2(at)) receiveParameter(code[at], at);
    }

    void receiveParameter(ValueId param, size_t number) {
        const Carrier& carrier = own->parameters[number];

        // If callers store the argument in the parameter's own variable, the sub need not. `parameterStores` has the
        // Store that does so for each parameter; it is empty for a stub, which has no such variables.
        const bool arrivesInOwnVariable = number < routine.parameterStores.size() &&
                                          function[routine.parameterStores[number]].symbol == carrier.memory->symbol;
        if (arrivesInOwnVariable) ir::markRemoved(function, routine.parameterStores[number]);

        // The Param may have another user: assembly that opens the sub and expects the argument in a register.
        const bool needsLoad = !arrivesInOwnVariable || isUsed(param);
        replace(param, needsLoad ? receive(carrier) : ValueId::None);
    }

    bool isUsed(ValueId value) const {
        return std::ranges::any_of(function.values, [&](const ir::Instruction& user) {
            return user.block != BlockId::None && std::ranges::count(user.operands, value) != 0;
        });
    }

    // The parameter that holds a register on entry, perhaps as half of a pair. One is added if there is none. Callers
    // are assembly, which passes nothing for it: the Param just takes whatever the register holds.
    ValueId entryValueOf(const ir::Slot& slot, const std::vector<ValueId>& declared) {
        std::vector<ir::Slot>& slots = function.signature.parameters;
        for (size_t at = 0; at < declared.size(); ++at)
            if (includes(slots[at].location, slot.location)) return declared[at];

        slots.push_back(slot);
        return builder.param(slots.size() - 1);
    }

    // The first register of a pair has the low byte.
    ValueId halfOfPair(ValueId param, Location single) {
        const Location pair = function.signature.parameters[function[param].immediate].location;
        const Location low = pair == Location::XY ? Location::X : Location::A;
        return builder.emit(single == low ? Op::Trunc : Op::High, Type::I8, {param});
    }

    // ---- Returns and calls

    // Gives the position of the next instruction to look at.
    size_t rewriteInstruction(const std::vector<ValueId>& code, size_t at) {
        const ValueId id = code[at];
        builder.span = function[id].span;

        // Only direct calls are rewritten: an indirect call was given its final signature when it was lowered. A callee
        // without a convention keeps the abstract one, and the code generator chooses its registers.
        if (function[id].op == Op::Call) {
            const FunctionId callee = module[function[id].symbol].function;
            if (const std::optional<Convention>& convention = conventions[index(callee)]) {
                rewriteCall(id, callee, *convention);
                return rewriteResults(code, at + 1, *convention);
            }
        }

        if (function[id].op == Op::Return && own) {
            // A copy of the operands, since adding instructions moves them.
            std::vector<ValueId> returned = send(own->results, std::vector(function[id].operands));
            returned.insert(returned.end(), preservedValues.begin(), preservedValues.end());
            function[id].operands = std::move(returned);
        }
        keep(id);
        return at + 1;
    }

    void rewriteCall(ValueId call, FunctionId callee, const Convention& convention) {
        const std::vector<ValueId> operands = function[call].operands;
        std::vector<ValueId> arguments = send(convention.parameters, operands);

        // The call of an extsub in another bank has one more operand: the trampoline, which is called in its place and
        // with its signature.
        const bool isFar = operands.size() > convention.parameters.size();
        if (isFar) {
            arguments.insert(arguments.begin(), operands.back());
            function[call].op = Op::CallIndirect;
            function[call].symbol = SymbolId::None;
            function[call].immediate = std::ssize(module.signatures);
            module.signatures.push_back(module[callee].signature);
        }

        function[call].operands = std::move(arguments);
        keep(call);
    }

    // Rewrites the instructions from `at` on that take what the call has left: a Result takes result number
    // `immediate`, and a Flag a status flag. Gives the position after them. The block's terminator ends the loop at the
    // latest.
    size_t rewriteResults(const std::vector<ValueId>& code, size_t at, const Convention& convention) {
        std::vector<ValueId> inMemory;
        for (; function[code[at]].op == Op::Result || function[code[at]].op == Op::Flag; ++at) {
            ir::Instruction& result = function[code[at]];
            if (result.op == Op::Result) {
                const auto carrier = convention.results.begin() + result.immediate;
                if (!isInRegister(*carrier)) {
                    inMemory.push_back(code[at]);
                    continue;
                }
                // Its number among those that are left in the signature.
                result.immediate = std::count_if(convention.results.begin(), carrier, isInRegister);
            }
            keep(code[at]);
        }

        // The loads come last, since nothing may stand between a call and what it leaves in the CPU.
        for (const ValueId result : inMemory) replace(result, receive(convention.results[function[result].immediate]));
        return at;
    }

    Lowering& lowering;
    ir::Module& module;
    ir::Function& function;
    const Routine& routine;
    const std::optional<Convention>& own;
    const Conventions& conventions;
    ir::Builder builder;
    std::vector<ValueId> replacements;     // by ValueId
    std::vector<ValueId> preservedValues;  // for each of own->preserved, what the register held on entry
};

}  // namespace

void applyConventions(Lowering& lowering) {
    ir::Module& module = lowering.module;

    // All the conventions are chosen first, since rewriting a call needs the callee's.
    Conventions conventions(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        std::optional<Convention>& convention = conventions[index(id)];
        convention = fixedConventionOf(lowering, id);
        if (convention) module[id].signature = signatureOf(*convention);
    }

    for (const FunctionId id : module.functionIds())
        if (module[id].kind == ir::FunctionKind::Code) Rewriter(lowering, id, conventions).run();
}

}  // namespace poly8::lower
