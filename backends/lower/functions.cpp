// Gives each sub its IR function, without a body as yet, and finds the address at which code that the IR does not show
// may enter it.
//
//     sub sum(ubyte[] values) -> uword        function main.sum(i16, i16) -> (i16)      the address and the length
//     asmsub beep(ubyte pitch @A) { ... }     asmsub main.beep(i8)
//     extsub $ffd2 = CHROUT(ubyte c @A)       external cbm.CHROUT(i8) at $ffd2
//
// No signature names a register at this stage. abi/conventions.cpp adds those when the whole program is known.
//
// Terms: an *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address; `@A` names the
// register of a parameter. The library may write an asmsub's body in Prog8, so that one source serves every CPU. To
// *reach* a sub is to queue its body for lowering. A function Escapes if its address is taken, and is OnlyCalled if
// that address cannot become an interrupt vector.
#include <algorithm>

#include "backends/lower/abi/conventions.hpp"
#include "backends/lower/abi/registers.hpp"
#include "backends/lower/lowering.hpp"
#include "backends/lower/memory/placed_data.hpp"
#include "backends/lower/rom_floats/rom_routines.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

// For an asmsub: whether its body has anything but assembly. An empty body counts, since it needs a compiled return.
bool isWrittenInProg8(const sema::Sub& sub) {
    const auto isAssembly = [](const sema::Statement* statement) {
        return statement->kind == StatementKind::Assembly || statement->kind == StatementKind::Include ||
               statement->kind == StatementKind::Align;
    };
    return sub.body.empty() || !std::ranges::all_of(sub.body, isAssembly);
}

// Whether an asmsub that is written in Prog8 declares registers that this machine has. Most of the library declares the
// 6502's, which mean nothing on another CPU.
bool declaresOwnRegisters(const sema::Sub& sub, const Machine& machine) {
    const auto anyRegister = [&](const auto& test) {
        return std::ranges::any_of(sub.parameters, test, &sema::Variable::registerName) ||
               std::ranges::any_of(sub.results, test, &sema::SubResult::registerName);
    };
    const bool namesAny = anyRegister([](std::string_view name) { return !name.empty(); });

    // On a 6502 every declared register is taken to be this machine's, and a `clobbers` clause promises to keep the
    // others. The test below is for the 68000's D0 to A6.
    if (machine.is6502()) return namesAny || !sub.clobbers.empty();
    if (anyRegister([](std::string_view name) { return is68000Register(locationNamed(name)); })) return true;

    // The 68000 has status flags too, but those that stand beside a 6502's registers belong to the 6502's convention.
    const bool namesOnlyFlags =
        namesAny && !anyRegister([](std::string_view name) { return !name.empty() && !namesStatusFlag(name); });
    return machine.cpu == Cpu::M68000 && namesOnlyFlags;
}

ir::FunctionKind kindOf(const sema::Sub& sub) {
    switch (sub.form) {
        case sema::Sub::Form::Plain: return ir::FunctionKind::Code;
        case sema::Sub::Form::External: return ir::FunctionKind::External;
        case sema::Sub::Form::Assembly: break;
    }
    return sub.isInline ? ir::FunctionKind::InlineAssembly : ir::FunctionKind::Assembly;
}

// Stacks are switched, and the program is ended, by machine code or by the VM. The optimizer cannot see that, so the
// subs that do it are known by name.
uint16_t traitsOf(const sema::Sub& sub) {
    const bool switchesTasks = isLibraryMember(sub, library::kYield) || isLibraryMember(sub, library::kResumeTask) ||
                               isLibraryMember(sub, library::kHostTaskSwitch);
    uint16_t traits = 0;
    if (sub.isLibrary) traits |= ir::FromLibrary;
    if (sub.isInline) traits |= ir::PreferInline;
    if (sub.isReentrant) traits |= ir::Reentrant;
    if (switchesTasks) traits |= ir::SwitchesTasks;
    if (isLibraryMember(sub, library::kHostExit)) traits |= ir::NoReturn;
    return traits;
}

}  // namespace

FunctionId Lowering::declare(sema::Sub& sub) {
    if (existingSymbol(sub) != SymbolId::None) return module[existingSymbol(sub)].function;
    ir::Symbol symbol = draftSymbol(sub);
    // Drafting the symbol reaches its block, whose assembly or data may name the sub, and so have declared it.
    if (existingSymbol(sub) != SymbolId::None) return module[existingSymbol(sub)].function;

    symbol.owner = FunctionId::None;  // a nested sub is a function like any other

    // These two serve an extsub, for its address, and a specialization, whose listing shows its types ("T = ubyte").
    symbol.value = sub.address;
    symbol.description = sub.bindings;

    ir::Signature signature;
    for (const sema::Variable* parameter : sub.parameters)
        for (const Type type : passedAs(*parameter->type)) signature.parameters.push_back({type});
    for (const sema::SubResult& result : sub.results)
        for (const Type type : passedAs(*result.type)) signature.results.push_back({type});

    // Whether an asmsub is written in Prog8 shows in its body, and a library sub has none until `check` has been asked
    // for it. Only the library may write one so; the checker refuses statements in the program's asmsubs.
    const bool isLibraryAsmsub = sub.isLibrary && sub.form == sema::Sub::Form::Assembly;
    const bool isCompiledAsmsub = isLibraryAsmsub && program.check(sub) && isWrittenInProg8(sub);

    const FunctionId id = module.addFunction(std::move(symbol), std::move(signature));
    routines.push_back({.sub = &sub, .isCompiledAsmsub = isCompiledAsmsub});
    module[id].kind = isCompiledAsmsub ? ir::FunctionKind::Code : kindOf(sub);
    module[id].traits = traitsOf(sub);
    if (module[id].kind != ir::FunctionKind::Code && onlyComputes(sub)) module[id].traits |= ir::OnlyComputes;
    remember(sub, module[id].symbol);
    return id;
}

FunctionId Lowering::syntheticFunction(const std::string& name, ir::Signature signature, Span span) {
    routines.push_back({.isReached = true});
    return module.addFunction({.name = name, .assemblyName = uniqueName(ir::ScopeId::Root, name), .span = span},
                              std::move(signature));
}

// Assembly calls an asmsub with the registers that it declares, also where the library has written it in Prog8. The
// stub is a function that only calls the body, and applyConventions gives it those registers. So the body itself stays
// free to be inlined, and to take its arguments wherever the code generator likes.
FunctionId Lowering::makeStub(FunctionId body) {
    // The stub takes over the name that assembly uses.
    ir::Symbol& bodySymbol = module[module[body].symbol];
    ir::Symbol stubSymbol = bodySymbol;
    stubSymbol.name += ".entry";
    bodySymbol.assemblyName += "__body";
    module.scopes[index(module[body].scope)].assemblyName = bodySymbol.assemblyName;

    const FunctionId stub = module.addFunction(std::move(stubSymbol), module[body].signature);
    routines.push_back({.sub = routine(body).sub, .isReached = true});

    // Assembly has its address, but only ever calls it.
    module[stub].traits = ir::FromLibrary | ir::Escapes | ir::OnlyCalled;

    ir::Builder builder(module, module[stub]);
    builder.span = bodySymbol.span;
    std::vector<ValueId> arguments;
    for (size_t at = 0; at < module[stub].signature.parameters.size(); ++at) arguments.push_back(builder.param(at));
    builder.emit(Op::Return, Type::Void, builder.call(body, arguments));

    reachConventionHelpers(*this, *routine(body).sub);
    return stub;
}

SymbolId Lowering::entryOf(sema::Sub& sub) {
    const FunctionId id = reach(sub);
    Routine& body = routine(id);

    // Without registers of this machine there is nothing for a stub to translate, and the body itself is entered.
    if (!body.isCompiledAsmsub || !declaresOwnRegisters(sub, machine)) return module[id].symbol;

    if (body.stub == FunctionId::None) body.stub = makeStub(id);
    return module[body.stub].symbol;
}

// A block's symbol is a label in front of its first item.
SymbolId Lowering::addressOfBlock(sema::Block& block) {
    const ir::ScopeId scope = reachBlock(block).scope;

    // On the first request, the arrays that the address stands for are made to stay in the block. That reaches them,
    // and their initial data may name the block in turn, hence the second test.
    if (existingSymbol(block) == SymbolId::None) pinOpeningData(*this, block);
    if (existingSymbol(block) != SymbolId::None) return existingSymbol(block);

    const SymbolId id = module.add(ir::Symbol{.kind = ir::SymbolKind::Label,
                                              .name = std::string(block.name),
                                              .assemblyName = uniqueName(scope, "block_start"),
                                              .scope = scope,
                                              .span = block.span});
    remember(block, id);
    return id;
}

SymbolId Lowering::addressOf(sema::Symbol& symbol, AddressUse use) {
    if (symbol.is(sema::SymbolKind::Label)) return label(symbol);
    if (symbol.is(sema::SymbolKind::Block)) return addressOfBlock(symbol.as<sema::Block>());

    const SymbolId entry = entryOf(symbol.as<sema::Sub>());
    ir::Function& function = module[module[entry].function];

    // An extsub is not compiled, so nothing depends on who calls it.
    if (function.kind == ir::FunctionKind::External) return entry;

    // OnlyCalled holds for as long as every use so far has been such.
    if (!function.is(ir::Escapes)) function.traits |= ir::Escapes | ir::OnlyCalled;
    if (use != AddressUse::OnlyCalled) function.traits &= ~ir::OnlyCalled;
    return entry;
}

}  // namespace poly8::lower
