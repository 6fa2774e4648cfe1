// Decides where each argument and result of a function travels, if that is fixed. apply_conventions.cpp then rewrites
// the code. There are three kinds of function with a fixed convention:
//
//   - An asmsub or an extsub has the one that it declares: `asmsub plot(uword x @R0, ubyte y @A) -> bool @Pc`.
//   - The stub of a library asmsub that is written in Prog8 has the declared one too. As assembly expects, it also
//     preserves the registers that it does not declare to clobber.
//   - An ordinary sub that is pinned, or whose address escapes, has Prog8's own:
//
//                     6502                                        68000                       VM
//       arguments     one byte in A, one word in AY, or two       in the parameters'          in the parameters'
//                     bytes in A and Y; otherwise all in the      variables                   variables
//                     parameters' variables
//       results       a first byte in A, or word in AY; the       D0 to D7                    anywhere
//                     rest in cx16.r15, r14 and so on down
//
// Terms: an *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address. A *stub* takes the
// declared registers and calls the compiled body. A sub is *pinned* if it holds assembly, or is left or entered by a
// jump; it *escapes* if its address is taken. cx16.r0 to r15, or `@R0` to `@R15`, are the *virtual registers*: words of
// RAM. FAC1 and FAC2 are the float registers of the BASIC ROM.
#include "backends/lower/abi/conventions.hpp"

#include <algorithm>

#include "backends/lower/abi/registers.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using ir::Location;

constexpr uint32_t kVirtualRegisters = 16;

// The 68000's registers but for the stack pointer, with the data registers first.
constexpr size_t kDataRegisters = 8;
constexpr Location k68000Registers[] = {Location::D0, Location::D1, Location::D2, Location::D3, Location::D4,
                                        Location::D5, Location::D6, Location::D7, Location::A0, Location::A1,
                                        Location::A2, Location::A3, Location::A4, Location::A5, Location::A6};

enum class Direction : uint8_t { Parameter, Result };

// The ROM has a routine to load FAC2, but none to store it, so that can only be a parameter.
FloatAccumulator accumulatorNamed(std::string_view name, Direction direction) {
    if (name == "FAC1") return FloatAccumulator::Fac1;
    return name == "FAC2" && direction == Direction::Parameter ? FloatAccumulator::Fac2 : FloatAccumulator::None;
}

class ConventionChooser {
public:
    ConventionChooser(Lowering& shared, FunctionId which)
        : lowering(shared), function(shared.module[which]), routine(shared.routine(which)) {}

    std::optional<Convention> choose() {
        if (routine.sub == nullptr) return std::nullopt;  // a synthetic function has its final signature

        // An extsub on the VM is a service of the host, which takes its arguments as any function does.
        if (function.kind != ir::FunctionKind::Code) {
            if (lowering.onVm()) return std::nullopt;
            return declaredConvention();
        }

        // An asmsub that is written in Prog8 has two functions with code, which share one sema::Sub. The body is marked
        // isCompiledAsmsub and is treated as an ordinary sub, so the other is the stub.
        const bool isStub = routine.sub->form != sema::Sub::Form::Plain && !routine.isCompiledAsmsub;
        if (isStub) return stubConvention();
        if (function.is(ir::Pinned | ir::Escapes)) return prog8Convention();
        return std::nullopt;
    }

private:
    // ---- Carriers

    // A *carrier* says how one argument or result travels: in the register of its slot, or in `memory` if it has that.
    //
    // This one is a new variable. It is Exposed, so that the optimizer keeps it and its stores, since callers that the
    // IR does not show use it. It is Scratch, so that an interrupt handler which makes the same call saves and restores
    // it.
    Carrier inNewVariable(Type type, const std::string& purpose) {
        const std::string name = lowering.module[function.symbol].name + "." + purpose;
        const SymbolId symbol = lowering.syntheticVariable(name, lowering.module.sizeOf(type));
        lowering.module[symbol].traits = ir::Exposed | ir::Scratch;
        return {{type}, ir::Place{.symbol = symbol}};
    }

    // The variable is listed because the code that saves an interrupt handler's Scratch variables must leave its
    // results alone.
    Carrier inResultVariable(Type type) {
        const Carrier carrier = inNewVariable(type, "result");
        function.resultVariables.push_back(carrier.memory->symbol);
        return carrier;
    }

    // `name` is what follows the `@` in a declaration.
    Carrier inRegisterNamed(std::string_view name, Type type, Direction direction) {
        if (const auto place = lowering.virtualRegister(name, type)) return {{type}, place};

        // With the ROM's floats, a late pass moves the value. It cannot fetch one from FAC2, as a stub must.
        const FloatAccumulator accumulator = accumulatorNamed(name, direction);
        const bool receivesFac2 =
            function.kind == ir::FunctionKind::Code &&
            std::ranges::count(routine.sub->parameters, "FAC2", &sema::Variable::registerName) != 0;
        if (accumulator != FloatAccumulator::None && lowering.settings.romFloats && !receivesFac2)
            return {{type, accumulator == FloatAccumulator::Fac1 ? Location::Fac1 : Location::Fac2}};

        // Otherwise the value waits in a variable, and a routine of the ROM moves it from or to there.
        if (accumulator != FloatAccumulator::None) {
            Carrier carrier = inNewVariable(type, "float");
            carrier.accumulator = accumulator;
            return carrier;
        }

        // Any means that the name is none of this CPU's registers or flags.
        const Location location = locationNamed(name);
        if (location == Location::Any)
            lowering.diagnostics.error(routine.sub->span, "this machine cannot pass a value of '" +
                                                              std::string(routine.sub->name) + "' in @" +
                                                              std::string(name));
        return {{type, location}};
    }

    // ---- Declared conventions

    Convention declaredConvention() {
        Convention convention;
        for (const sema::Variable* parameter : routine.sub->parameters) {
            const Type type = lowering.typeOf(*parameter->type);
            convention.parameters.push_back(inRegisterNamed(parameter->registerName, type, Direction::Parameter));
        }
        for (const sema::SubResult& result : routine.sub->results) {
            const Type type = lowering.typeOf(*result.type);
            convention.results.push_back(inRegisterNamed(result.registerName, type, Direction::Result));
        }
        return convention;
    }

    Convention stubConvention() {
        Convention convention = declaredConvention();
        convention.preserved = lowering.machine.is6502() ? preservedOn6502(convention) : preservedOn68000(convention);
        return convention;
    }

    // Of A, X and Y, those that hold no result and are not in the `clobbers` clause.
    std::vector<ir::Slot> preservedOn6502(const Convention& convention) const {
        std::vector<ir::Slot> preserved;
        for (const std::string_view name : {"A", "X", "Y"}) {
            const Location single = locationNamed(name);
            const auto occupies = [&](const Carrier& result) { return includes(result.slot.location, single); };
            const bool isClobbered = std::ranges::count(routine.sub->clobbers, name) != 0;
            if (!isClobbered && std::ranges::none_of(convention.results, occupies))
                preserved.push_back({Type::I8, single});
        }
        return preserved;
    }

    // The `clobbers` clause is not consulted here, unlike on the 6502: every register that holds no result is
    // preserved, which is always safe. Of a parameter's register only the bytes of its value are, since that is all
    // that the stub gets.
    static std::vector<ir::Slot> preservedOn68000(const Convention& convention) {
        std::vector<ir::Slot> preserved;
        for (const Location location : k68000Registers) {
            const auto isThere = [&](const Carrier& carrier) { return carrier.slot.location == location; };
            if (std::ranges::any_of(convention.results, isThere)) continue;

            const auto parameter = std::ranges::find_if(convention.parameters, isThere);
            const bool isParameter = parameter != convention.parameters.end();
            preserved.push_back(isParameter ? parameter->slot : ir::Slot{Type::I32, location});
        }
        return preserved;
    }

    // ---- Prog8's convention

    Convention prog8Convention() {
        Convention convention{.parameters = prog8Parameters()};
        const size_t declaredResults = function.signature.results.size() - routine.flags.hiddenResults.size();
        for (size_t number = 0; number < declaredResults; ++number)
            convention.results.push_back(prog8Result(function.signature.results[number].type, number));

        // resolveFlags adds a hidden parameter or result where a status flag is read across a call. Callers that the IR
        // does not show expect those in the CPU's own flags. The VM has none, and never gets a carry parameter here.
        if (routine.flags.hasCarryParameter) convention.parameters.push_back({{Type::I8, Location::Carry}});
        for (const StatusFlag flag : routine.flags.hiddenResults)
            convention.results.push_back({{Type::I8, lowering.onVm() ? Location::Any : locationOf(flag)}});
        return convention;
    }

    std::vector<Carrier> prog8Parameters() {
        std::vector<ir::Slot> declared = function.signature.parameters;

        // The hidden carry is the last parameter, and has no say in where the others go.
        if (routine.flags.hasCarryParameter) declared.pop_back();

        // If any parameter is marked like `@R0`, none travels in a CPU register. The variable of such a parameter is
        // that virtual register.
        const auto namesRegister = [](const sema::Variable* parameter) { return !parameter->registerName.empty(); };

        // `registers` stays empty if the arguments go in memory.
        std::vector<Location> registers;
        if (lowering.machine.is6502() && std::ranges::none_of(routine.sub->parameters, namesRegister))
            registers = argumentRegisters(declared);

        std::vector<Carrier> carriers;
        for (size_t at = 0; at < declared.size(); ++at) {
            const Type type = declared[at].type;
            if (!registers.empty()) {
                carriers.push_back({{type, registers[at]}});
            } else if (function.is(ir::Reentrant)) {
                // Each call of a reentrant sub has its own parameters, which it saves on entry. A caller that stored to
                // the parameter itself would overwrite that of an outer call before it is saved.
                carriers.push_back(inNewVariable(type, "argument"));
            } else {
                // Callers write the parameter's own variable, so it must stay in memory. It loses Automatic, which
                // would let the optimizer make SSA values of it, and gets the traits of inNewVariable.
                // `parameterStores` has, for each parameter, the Store that copies it to its variable on entry.
                const ir::Instruction& store = function[routine.parameterStores[at]];
                ir::Symbol& symbol = lowering.module[store.symbol];
                symbol.traits = (symbol.traits & ~ir::Automatic) | ir::Exposed | ir::Scratch;
                carriers.push_back({{type}, ir::Place{.symbol = store.symbol, .offset = store.immediate}});
            }
        }
        return carriers;
    }

    // It must be called for the results in their order, since it hands out FAC1 and the virtual registers. A result for
    // which no register is left goes in a variable of its own.
    Carrier prog8Result(Type type, size_t number) {
        if (lowering.onVm()) return {{type}};
        if (!lowering.machine.is6502()) {
            if (number < kDataRegisters) return {{type, k68000Registers[number]}};
            return inResultVariable(type);
        }

        // On the 6502 only the first result can be in CPU registers, and only if it is a byte or a word.
        if (number == 0 && fitsRegisters(type)) return {{type, firstRegister(type)}};

        // Prog8 returns a float in FAC1. Only a sub whose assembly returns by itself can depend on that, so all others
        // are spared the ROM's routines, unless the program computes with those anyway.
        if (type == Type::Float) {
            const bool usesFac1 = routine.returnsInAssembly || lowering.settings.romFloats;
            if (!usesFac1 || isFac1Taken) return inResultVariable(type);
            isFac1Taken = true;
            return inRegisterNamed("FAC1", type, Direction::Result);
        }

        // A long takes a pair of virtual registers that starts at an even number, such as r14 and r15.
        if (type == Type::I32) freeVirtualRegisters &= ~1U;
        const uint32_t needed = type == Type::I32 ? 2 : 1;
        if (freeVirtualRegisters < needed) return inResultVariable(type);
        freeVirtualRegisters -= needed;
        return inRegisterNamed("R" + std::to_string(freeVirtualRegisters), type, Direction::Result);
    }

    Lowering& lowering;
    ir::Function& function;
    const Routine& routine;
    uint32_t freeVirtualRegisters = kVirtualRegisters;  // those below this number hold no result yet
    bool isFac1Taken = false;
};

}  // namespace

std::optional<Convention> fixedConventionOf(Lowering& lowering, FunctionId id) {
    return ConventionChooser(lowering, id).choose();
}

// The conventions are chosen when no more code can be lowered, so the routines for FAC1 and FAC2 are reached for every
// sub that might use them. The optimizer drops them if none does.
void reachConventionHelpers(Lowering& lowering, const sema::Sub& sub) {
    if (!lowering.machine.is6502()) return;

    const auto isFloat = [](const sema::Type* type) { return type->base()->is(sema::TypeKind::Float); };
    const bool returnsFloat = std::ranges::any_of(sub.results, isFloat, &sema::SubResult::type);

    // An ordinary sub takes its floats in variables.
    const bool takesFloatInRegister =
        sub.form != sema::Sub::Form::Plain && std::ranges::any_of(sub.parameters, isFloat, &sema::Variable::type);
    if (!returnsFloat && !takesFloatInRegister) return;

    // A machine without the ROM lacks them, which is an error only if they turn out to be needed.
    for (const char* name : {library::kLoadFac1, library::kStoreFac1, library::kLoadFac2})
        if (lowering.lookUp(name) != nullptr) lowering.reachHelper(name, sub.span);

    // Only a stub receives a parameter in FAC2, and only the library has stubs.
    const bool mayReceiveFac2 =
        sub.isLibrary && std::ranges::count(sub.parameters, "FAC2", &sema::Variable::registerName) != 0;
    if (mayReceiveFac2 && lowering.lookUp(library::kCopyFac2ToFac1) != nullptr)
        lowering.reachHelper(library::kCopyFac2ToFac1, sub.span);
}

}  // namespace poly8::lower
