// Calling conventions that the optimizer may not choose: those that asmsubs and extsubs declare, and Prog8's own for
// the subs that assembly or unknown callers may enter. What travels in a CPU register stays an argument or a result,
// with a location. What travels in memory becomes a store on one side of the call and a load on the other.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using ir::Location;

constexpr uint32_t kVirtualRegisters = 16;

// How one argument or result travels.
struct Carrier {
    ir::Slot slot;
    std::optional<ir::Place> memory;
    std::string_view transfer;  // the routine of `floats` that moves it between that memory and FAC1 or FAC2
};

struct Convention {
    std::vector<Carrier> parameters;
    std::vector<Carrier> results;
    std::vector<ir::Slot> preserved;  // registers that a stub hands back as it got them
};

std::string_view transferFor(std::string_view registerName, bool isParameter) {
    if (registerName == "FAC1") return isParameter ? "MOVFM" : "MOVMF";
    return registerName == "FAC2" && isParameter ? "CONUPK" : "";
}

std::vector<ir::Slot> slotsOf(const std::vector<Carrier>& carriers) {
    std::vector<ir::Slot> slots;
    for (const Carrier& carrier : carriers)
        if (!carrier.memory) slots.push_back(carrier.slot);
    return slots;
}

bool covers(Location pair, Location single) {
    switch (pair) {
        case Location::AX: return single != Location::Y;
        case Location::AY: return single != Location::X;
        case Location::XY: return single != Location::A;
        default: return pair == single;
    }
}

class Designer {
public:
    Designer(Lowering& shared, FunctionId which)
        : lowering(shared), function(shared.module[which]), routine(shared.routine(which)) {}

    std::optional<Convention> design() {
        if (routine.sub == nullptr) return {};
        if (function.kind != ir::FunctionKind::Code) return lowering.onVm() ? std::optional<Convention>{} : declared();
        if (routine.sub->form != sema::Sub::Form::Plain && !routine.isPortable) return stub();
        return function.is(ir::Pinned | ir::Escapes) ? prog8() : std::optional<Convention>{};
    }

private:
    Carrier inOwnVariable(Type type, const std::string& purpose) {
        const std::string name = lowering.module[function.symbol].name + "." + purpose;
        const SymbolId symbol = lowering.madeVariable(name, lowering.module.sizeOf(type));
        lowering.module[symbol].traits = ir::Exposed | ir::Scratch;
        return {{type}, ir::Place{.symbol = symbol}};
    }

    Carrier named(std::string_view registerName, Type type, bool isParameter) {
        if (const auto place = lowering.virtualRegister(registerName, type)) return {{type}, place};
        if (const std::string_view transfer = transferFor(registerName, isParameter); !transfer.empty()) {
            Carrier carrier = inOwnVariable(type, "float");
            carrier.transfer = transfer;
            return carrier;
        }
        if (locationNamed(registerName) == Location::Any)
            lowering.diagnostics.error(routine.sub->span, "this machine cannot pass a value of '" +
                                                              std::string(routine.sub->name) + "' in @" +
                                                              std::string(registerName));
        return {{type, locationNamed(registerName)}};
    }

    Convention declared() {
        Convention convention;
        for (const sema::Variable* parameter : routine.sub->parameters)
            convention.parameters.push_back(named(parameter->registerName, lowering.typeOf(*parameter->type), true));
        for (const sema::SubResult& result : routine.sub->results)
            convention.results.push_back(named(result.registerName, lowering.typeOf(*result.type), false));
        return convention;
    }

    Convention stub() {
        Convention convention = declared();
        if (!lowering.machine.is6502()) return preserving68000(std::move(convention));
        for (const std::string_view name : {"A", "X", "Y"}) {
            const Location single = locationNamed(name);
            const auto holds = [&](const Carrier& carrier) { return covers(carrier.slot.location, single); };
            if (std::ranges::count(routine.sub->clobbers, name) == 0 && std::ranges::none_of(convention.results, holds))
                convention.preserved.push_back({Type::I8, single});
        }
        return convention;
    }

    // Every register that holds no result. Of a parameter's, only the bytes of its value.
    static Convention preserving68000(Convention convention) {
        for (size_t number = index(Location::D0); number <= index(Location::A6); ++number) {
            const auto location = static_cast<Location>(number);
            const auto isThere = [&](const Carrier& carrier) { return carrier.slot.location == location; };
            if (std::ranges::any_of(convention.results, isThere)) continue;
            const auto parameter = std::ranges::find_if(convention.parameters, isThere);
            convention.preserved.push_back(parameter != convention.parameters.end() ? parameter->slot
                                                                                    : ir::Slot{Type::I32, location});
        }
        return convention;
    }

    // On the 6502 one byte or word, or two bytes, arrive in registers, unless one is marked like `@R0`. Callers store
    // all else in the parameters.
    Convention prog8() {
        Convention convention;
        std::vector<ir::Slot> parameters = function.signature.parameters;
        if (routine.flags.hasCarryParameter) parameters.pop_back();
        const bool namesRegister = std::ranges::any_of(
            routine.sub->parameters, [](const sema::Variable* parameter) { return !parameter->registerName.empty(); });
        const std::vector<Location> registers = namesRegister ? std::vector<Location>{} : argumentRegisters(parameters);
        for (size_t at = 0; at < parameters.size(); ++at) {
            const Type type = parameters[at].type;
            if (lowering.machine.is6502() && !registers.empty()) {
                convention.parameters.push_back({{type, registers[at]}});
            } else if (function.is(ir::Reentrant)) {
                convention.parameters.push_back(inOwnVariable(type, "argument"));
            } else {
                const SymbolId home = function[routine.parameterStores[at]].symbol;
                ir::Symbol& symbol = lowering.module[home];
                symbol.traits = (symbol.traits & ~ir::Automatic) | ir::Exposed | ir::Scratch;
                convention.parameters.push_back({{type}, ir::Place{.symbol = home}});
            }
        }
        if (routine.flags.hasCarryParameter) convention.parameters.push_back({{Type::I8, Location::Carry}});

        const std::vector<ir::Slot>& results = function.signature.results;
        for (size_t at = 0; at < routine.sub->results.size(); ++at)
            convention.results.push_back(result(results[at].type, at));
        for (const StatusFlag flag : routine.flags.hiddenResults)
            convention.results.push_back({{Type::I8, lowering.onVm() ? Location::Any : locationOf(flag)}});
        return convention;
    }

    // On the 6502 a first byte or word is in registers, and the rest fill the virtual registers from r15 down.
    Carrier result(Type type, size_t number) {
        constexpr size_t kDataRegisters = 8;
        if (lowering.onVm()) return {{type}};
        if (!lowering.machine.is6502())
            return number < kDataRegisters ? Carrier{{type, static_cast<Location>(index(Location::D0) + number)}}
                                           : inOwnVariable(type, "result");
        if (number == 0 && type <= Type::I16) return {{type, firstRegister(type)}};
        if (type == Type::Float && routine.returnsInAssembly && !std::exchange(usesAccumulator, true))
            return named("FAC1", type, false);
        if (type == Type::I32) freeRegisters &= ~1U;
        const uint32_t needed = type == Type::I32 ? 2 : 1;
        if (type == Type::Float || freeRegisters < needed) return inOwnVariable(type, "result");
        freeRegisters -= needed;
        return named("R" + std::to_string(freeRegisters), type, false);
    }

    Lowering& lowering;
    ir::Function& function;
    const Routine& routine;
    uint32_t freeRegisters = kVirtualRegisters;
    bool usesAccumulator = false;
};

class Adapter {
public:
    Adapter(Lowering& shared, FunctionId which, const std::vector<std::optional<Convention>>& all)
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
            size_t at = block == BlockId::Entry && own ? receive(code) : 0;
            while (at < code.size()) at = rewrite(code, at);
        }
        ir::replaceUses(function, replacements);
    }

private:
    void keep(ValueId id) {
        if (function[id].block != BlockId::None) function[builder.block].code.push_back(id);
    }

    void replace(ValueId id, ValueId value) {
        replacements[index(id)] = value;
        ir::markRemoved(function, id);
    }

    void transfer(std::string_view name, const Carrier& carrier) {
        const FunctionId mover = lowering.helper("floats", name, builder.span);
        if (mover != FunctionId::None) builder.call(mover, {builder.address(carrier.memory->symbol)});
    }

    ValueId take(const Carrier& carrier) {
        if (!carrier.transfer.empty()) transfer("MOVMF", carrier);
        return builder.load(carrier.slot.type, *carrier.memory);
    }

    // Stores the values that travel in memory, and gives the others. FAC1 is loaded first, since CONUPK reads its sign.
    std::vector<ValueId> send(const std::vector<Carrier>& carriers, const std::vector<ValueId>& values) {
        std::vector<ValueId> inRegisters;
        for (size_t at = 0; at < carriers.size(); ++at) {
            if (carriers[at].memory)
                builder.store(*carriers[at].memory, values[at]);
            else
                inRegisters.push_back(values[at]);
        }
        for (const Carrier& carrier : carriers)
            if (!carrier.transfer.empty() && carrier.transfer != "CONUPK") transfer("MOVFM", carrier);
        for (const Carrier& carrier : carriers)
            if (carrier.transfer == "CONUPK") transfer("CONUPK", carrier);
        return inRegisters;
    }

    size_t receive(const std::vector<ValueId>& code) {
        const std::vector<Carrier>& carriers = own->parameters;
        builder.span = module[function.symbol].span;
        int64_t number = 0;
        for (size_t at = 0; at < carriers.size(); ++at) {
            if (carriers[at].memory) continue;
            function[code[at]].immediate = number++;
            keep(code[at]);
        }
        const std::vector<ValueId> inRegisters = function[BlockId::Entry].code;
        for (const ir::Slot& slot : own->preserved) preserved.push_back(preserve(slot, inRegisters));
        for (size_t at = 0; at < own->preserved.size(); ++at)
            if (builder.typeOf(preserved[at]) != own->preserved[at].type)
                preserved[at] = half(preserved[at], own->preserved[at].location);
        for (size_t at = 0; at < carriers.size(); ++at) {
            if (!carriers[at].memory) continue;
            const bool isAtHome = at < routine.parameterStores.size() &&
                                  function[routine.parameterStores[at]].symbol == carriers[at].memory->symbol;
            if (isAtHome) ir::markRemoved(function, routine.parameterStores[at]);
            replace(code[at], isAtHome && !isUsed(code[at]) ? ValueId::None : take(carriers[at]));
        }
        return carriers.size();
    }

    bool isUsed(ValueId value) const {
        return std::ranges::any_of(function.values, [&](const ir::Instruction& user) {
            return user.block != BlockId::None && std::ranges::count(user.operands, value) != 0;
        });
    }

    // The parameter that holds a register on entry, which is added if there is none.
    ValueId preserve(const ir::Slot& slot, const std::vector<ValueId>& parameters) {
        std::vector<ir::Slot>& slots = function.signature.parameters;
        for (size_t at = 0; at < parameters.size(); ++at)
            if (covers(slots[at].location, slot.location)) return parameters[at];
        slots.push_back(slot);
        return builder.param(slots.size() - 1);
    }

    ValueId half(ValueId pair, Location single) {
        const Location both = function.signature.parameters[function[pair].immediate].location;
        const bool isLow = single == (both == Location::XY ? Location::X : Location::A);
        return builder.emit(isLow ? Op::Trunc : Op::High, Type::I8, {pair});
    }

    // Gives the position of the next instruction to look at.
    size_t rewrite(const std::vector<ValueId>& code, size_t at) {
        const ValueId id = code[at];
        builder.span = function[id].span;
        if (function[id].op == Op::Return && own) {
            std::vector<ValueId> values = send(own->results, std::vector(function[id].operands));
            values.insert(values.end(), preserved.begin(), preserved.end());
            function[id].operands = std::move(values);
        }
        if (function[id].op == Op::Call) {
            const FunctionId callee = module[function[id].symbol].function;
            if (conventions[index(callee)]) return call(code, at, callee);
        }
        keep(id);
        return at + 1;
    }

    size_t call(const std::vector<ValueId>& code, size_t at, FunctionId callee) {
        const Convention& convention = *conventions[index(callee)];
        const ValueId id = code[at];
        std::vector<ValueId> operands = function[id].operands;
        const bool isFar = operands.size() > convention.parameters.size();
        std::vector<ValueId> arguments = send(convention.parameters, operands);
        if (isFar) {
            arguments.insert(arguments.begin(), operands.back());
            function[id].op = Op::CallIndirect;
            function[id].symbol = SymbolId::None;
            function[id].immediate = std::ssize(module.signatures);
            module.signatures.push_back(module[callee].signature);
        }
        function[id].operands = std::move(arguments);
        keep(id);

        std::vector<ValueId> inMemory;
        for (++at; function[code[at]].op == Op::Result || function[code[at]].op == Op::Flag; ++at) {
            ir::Instruction& result = function[code[at]];
            const auto carrier = convention.results.begin() + (result.op == Op::Result ? result.immediate : 0);
            if (result.op == Op::Result && carrier->memory) {
                inMemory.push_back(code[at]);
                continue;
            }
            if (result.op == Op::Result)
                result.immediate =
                    std::count_if(convention.results.begin(), carrier, [](auto& each) { return !each.memory; });
            keep(code[at]);
        }
        for (const ValueId result : inMemory) replace(result, take(convention.results[function[result].immediate]));
        return at;
    }

    Lowering& lowering;
    ir::Module& module;
    ir::Function& function;
    const Routine& routine;
    const std::optional<Convention>& own;
    const std::vector<std::optional<Convention>>& conventions;
    ir::Builder builder;
    std::vector<ValueId> replacements;
    std::vector<ValueId> preserved;
};

}  // namespace

void reachConventionHelpers(Lowering& lowering, const sema::Sub& sub) {
    if (!lowering.machine.is6502()) return;
    const auto isFloat = [](const sema::Type* type) { return type->base()->is(sema::TypeKind::Float); };
    const bool passesFloats =
        std::ranges::any_of(sub.results, isFloat, &sema::SubResult::type) ||
        (sub.form != sema::Sub::Form::Plain && std::ranges::any_of(sub.parameters, isFloat, &sema::Variable::type));
    if (!passesFloats) return;
    for (const std::string_view name : {"MOVFM", "MOVMF", "CONUPK"})
        if (lowering.find("floats", name) != nullptr) lowering.helper("floats", name, sub.span);
}

void applyConventions(Lowering& lowering) {
    ir::Module& module = lowering.module;
    std::vector<std::optional<Convention>> conventions(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        const std::optional<Convention>& convention = conventions[index(id)] = Designer(lowering, id).design();
        if (!convention) continue;
        ir::Signature& signature =
            module[id].signature = {slotsOf(convention->parameters), slotsOf(convention->results)};
        signature.results.insert(signature.results.end(), convention->preserved.begin(), convention->preserved.end());
    }
    for (const FunctionId id : module.functionIds())
        if (module[id].kind == ir::FunctionKind::Code) Adapter(lowering, id, conventions).run();
}

}  // namespace poly8::lower
