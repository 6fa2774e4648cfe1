// Finds the Prog8 symbol behind a name in assembly, and makes sure that it exists, in memory, under that name.
//
// The name is a dotted path of assembly names, looked up as the assembler will: its first part from the innermost scope
// outwards, and each further part inside the one before.
//
//     lda  p8v_count                          the variable: it stays in memory, and becomes Volatile
//     lda  p8b_main.p8v_table_msb,x           the high bytes of a split array: an Alias for table + its length
//     cmp  #p8c_Colour_RED                    a constant, which gets a symbol only for this
//     lda  #<p8s_handler                      a sub whose address escapes
//     sta  p8s_draw._patch+1                  a label of the assembly in `draw`: the sub is reached for its sake
//
// Where assembly may use another spelling or scope than the symbol's own, an Alias with that spelling is added.
//
// Terms: assembly spells a Prog8 name with a prefix for its kind: `p8b_` for a block, `p8s_` a sub, `p8v_` a variable,
// `p8c_` a constant, `p8t_` a struct. To *reach* something is to have it lowered and output. A *split* array holds all
// its low bytes and then all its high bytes. A name *escapes* if it is used other than as an instruction's operand in
// memory or as a jump's target, as in `#<name` or `.word name`. An Exposed symbol stays in memory with all its stores,
// and a Volatile one also has every read made.
#include <algorithm>

#include "backends/lower/lowering.hpp"
#include "support/text.hpp"

namespace poly8::lower {
namespace {

using sema::SymbolKind;

constexpr size_t kPrefixLength = std::string_view("p8v_").size();
constexpr size_t kHalfSuffixLength = std::string_view("_lsb").size();

// A float constant is truncated for assembly. This bound, a round number below 2^63, keeps that conversion defined.
constexpr double kLargestConstant = 1e18;

// `p8v_count` gives `count`. Whether the letter suits the symbol's kind is checked once the symbol is found.
std::string_view withoutPrefix(std::string_view name) {
    const bool hasPrefix = name.size() > kPrefixLength && name.starts_with("p8") && name[kPrefixLength - 1] == '_';
    return hasPrefix ? name.substr(kPrefixLength) : name;
}

class NameResolver {
public:
    // `origin` is the scope in which the assembly stands, and null for the start-up code.
    NameResolver(Lowering& shared, const assembler::Mention& mentioned, sema::Scope* from)
        : lowering(shared), module(shared.module), use(mentioned), path(split(mentioned.name, '.')), origin(from) {}

    SymbolId resolve() {
        if (path.empty()) return SymbolId::None;
        for (sema::Scope* scope = origin; scope != nullptr; scope = scope->parent)
            if (const auto found = resolveIn(*scope, 0)) return *found;

        // The outermost scope has only blocks.
        sema::Block* block = lowering.program.findBlock(withoutPrefix(path[0]));
        if (block == nullptr) return SymbolId::None;
        if (block->isLibrary && !block->isPrefixed && path[0].starts_with("p8b_")) return resolvePrefixedLibraryName();
        if (assemblyName(*block) != path[0]) return SymbolId::None;
        lowering.reachBlock(*block);
        if (path.size() == 1) return aliasFor(lowering.addressOf(*block), ir::ScopeId::Root, path[0]);
        return resolveIn(*block, 1).value_or(SymbolId::None);
    }

private:
    // Our library's names have no prefixes, but those of many of Prog8's modules do: `jsr p8b_sprites.p8s_hide`. Each
    // part after the block becomes an Alias, in scopes that exist only for them.
    SymbolId resolvePrefixedLibraryName() {
        assembler::Mention bare = use;
        bare.name = withoutPrefix(path[0]);
        SymbolId alias = SymbolId::None;
        ir::ScopeId scope = ir::ScopeId::Root;
        for (size_t at = 1; at < path.size(); ++at) {
            bare.name += "." + std::string(withoutPrefix(path[at]));
            const bool isLast = at + 1 == path.size();
            const assembler::Mention part = isLast ? bare : assembler::Mention{.name = bare.name, .span = use.span};
            const SymbolId target = NameResolver(lowering, part, nullptr).resolve();
            if (target == SymbolId::None) return SymbolId::None;
            scope = scopeNamed(path[at - 1], scope);
            alias = aliasFor(target, scope, path[at]);
        }
        return alias;
    }

    ir::ScopeId scopeNamed(std::string_view name, ir::ScopeId parent) {
        const auto isIt = [&](const ir::Scope& scope) { return scope.parent == parent && scope.assemblyName == name; };
        const auto found = std::ranges::find_if(module.scopes, isIt);
        if (found == module.scopes.end()) return module.add(ir::Scope{std::string(name), parent});
        return static_cast<ir::ScopeId>(found - module.scopes.begin());
    }

    // ---- From a spelling to a member

    // The member that Prog8 calls `name`, if assembly spells it as `spelling`.
    sema::Symbol* memberNamed(sema::Scope& scope, std::string_view name, std::string_view spelling) {
        sema::Symbol* found = lowering.program.findMember(scope, name);
        if (found == nullptr || assemblyName(*found) == spelling) return found;

        // The library gives some of its public names by `alias`, for which findMember gives the target, whose own
        // spelling differs. The library's names have no prefix, so such an alias counts if it is spelled exactly as in
        // Prog8.
        const bool isAlias = found->parent != &scope || found->name != name;
        return isAlias && found->isLibrary && name == spelling ? found : nullptr;
    }

    // Undoes assemblyName, which loses information, by trying each Prog8 name that could give this spelling.
    sema::Symbol* memberSpelled(sema::Scope& scope, std::string_view spelling) {
        const std::string_view bare = withoutPrefix(spelling);
        if (sema::Symbol* found = memberNamed(scope, bare, spelling)) return found;

        // Under `%option no_symbol_prefixing`, a variable may really be called `p8v_x`, so the whole spelling is tried
        // as a name too. `p8c_` goes on to the search below instead, since enum members are constants.
        if (bare != spelling && !spelling.starts_with("p8c_")) return memberNamed(scope, spelling, spelling);

        // Any underscore may stand for the `::` of an enum member: `p8c_Key_PAGE_UP` may be Key::PAGE_UP or
        // Key_PAGE::UP.
        for (size_t at = bare.find('_'); at != std::string_view::npos; at = bare.find('_', at + 1)) {
            const std::string enumMember = std::string(bare.substr(0, at)) + "::" + std::string(bare.substr(at + 1));
            if (sema::Symbol* found = memberNamed(scope, enumMember, spelling)) return found;
        }
        return nullptr;
    }

    // A generic sub's assembly cannot know the mangled name of each specialization or copy. So inside one, the
    // generic's name stands for it, as in `p8s_exchange.p8v_held`.
    sema::Sub* enclosingSpecialization(const sema::Scope& parent, std::string_view spelling) const {
        for (sema::Scope* scope = origin; scope != nullptr; scope = scope->parent) {
            if (!scope->is(SymbolKind::Sub) || scope->parent != &parent) continue;
            const auto& sub = scope->as<sema::Sub>();
            const sema::Symbol* generic = sub.generic != nullptr ? sub.generic : sub.original;
            if (generic == nullptr) continue;
            if (spelling == (scope->isPrefixed ? "p8s_" : "") + std::string(generic->name))
                return &scope->as<sema::Sub>();
        }
        return nullptr;
    }

    // ---- Following the path

    // Resolves the path from its part `at` on. There are three outcomes: a symbol; SymbolId::None, if the scope has
    // that name but it is no Prog8 symbol; and nullopt, if the scope has nothing of that name, so that the search goes
    // on outside it.
    std::optional<SymbolId> resolveIn(sema::Scope& scope, size_t at) {
        const std::string_view spelling = path[at];

        // The generic's name serves only as a scope, with more of the path after it.
        if (at + 1 < path.size()) {
            if (sema::Sub* specialization = enclosingSpecialization(scope, spelling))
                return resolveSub(*specialization, at + 1);
        }

        if (sema::Symbol* found = memberSpelled(scope, spelling)) {
            const SymbolId id = resolveMember(*found, at + 1);

            // The assembler must find the symbol in this scope and under this spelling. It is elsewhere if it came by
            // an `alias`. So is a variable that the copies of a generic sub for split and for unsplit arrays share, if
            // the other copy made it.
            const bool isInOtherCopy =
                variableOf(*found) != nullptr && id != SymbolId::None &&
                (module[id].scope != lowering.scopeOf(&scope) || module[id].assemblyName != spelling);
            const bool needsAlias = found->parent != &scope || assemblyName(*found) != spelling || isInOtherCopy;
            return needsAlias && id != SymbolId::None ? aliasFor(id, lowering.scopeOf(&scope), spelling) : id;
        }

        if (const auto half = resolveSplitHalf(scope, spelling)) return half;
        if (scope.is(SymbolKind::Block) && reachAssemblyDefining(scope.as<sema::Block>(), spelling))
            return SymbolId::None;
        return std::nullopt;
    }

    // `p8v_table_lsb` and `p8v_table_msb` are the low and the high bytes of the split array `table`.
    std::optional<SymbolId> resolveSplitHalf(sema::Scope& scope, std::string_view spelling) {
        const bool isHigh = spelling.ends_with("_msb");
        if (!isHigh && !spelling.ends_with("_lsb")) return std::nullopt;

        const sema::Symbol* member = memberSpelled(scope, spelling.substr(0, spelling.size() - kHalfSuffixLength));
        if (member == nullptr || variableOf(*member) == nullptr) return std::nullopt;
        const sema::Variable& array = *variableOf(*member);
        if (!array.type->isSplit()) return std::nullopt;

        const SymbolId whole = exposeVariable(array);
        return aliasFor(whole, lowering.scopeOf(&scope), spelling, isHigh ? array.type->length : 0);
    }

    // The assembly in a library block is output only if something uses one of its labels. A *group* is a run of such
    // assembly and data, which is output whole. True if a group was reached for this name. One that was reached before
    // is not searched again: the name then resolves to no symbol, which is the answer for a label in any case.
    bool reachAssemblyDefining(sema::Block& block, std::string_view name) {
        const auto defines = [&](const sema::Statement* statement) {
            return statement->kind == sema::StatementKind::Assembly &&
                   std::ranges::count(lowering.summarize(statement->as<sema::Assembly>().text).defines, name) != 0;
        };

        BlockState& state = lowering.reachBlock(block);
        for (ItemGroup& group : state.groups) {
            if (group.isReached || std::ranges::none_of(group.statements, defines)) continue;
            lowering.reachGroup(state, group);
            return true;
        }
        return false;
    }

    // `next` is the part of the path that follows the member's name.
    SymbolId resolveMember(sema::Symbol& member, size_t next) {
        switch (member.kind) {
            case SymbolKind::Variable: return exposeVariable(member.as<sema::Variable>());
            case SymbolKind::Constant:
                if (const sema::Variable* data = variableOf(member)) return exposeVariable(*data);
                return defineConstant(member.as<sema::Constant>());
            case SymbolKind::Struct: return defineStruct(member.as<sema::Struct>());
            case SymbolKind::Label: return lowering.label(member);
            case SymbolKind::Sub: return resolveSub(member.as<sema::Sub>(), next);
            default: return SymbolId::None;
        }
    }

    SymbolId resolveSub(sema::Sub& sub, size_t next) {
        if (sub.takesReferences) {
            lowering.diagnostics.error(use.span,
                                       "'" + std::string(sub.name) +
                                           "' has `ref` parameters, so assembly cannot name it or its variables; "
                                           "call it from a plain sub, and name that");
            return SymbolId::None;
        }
        if (next == path.size()) return exposeSub(sub);

        // The path goes on inside the sub, whose members exist only once `check` has been through its body. If Prog8
        // has no such member, it is a label of the sub's assembly, and the sub's own symbol stands for it, so that it
        // is output.
        if (!lowering.program.check(sub)) return SymbolId::None;
        if (const auto found = resolveIn(sub, next)) return aliasInStub(sub, *found, path[next]);
        return module[lowering.reach(sub)].symbol;
    }

    // A library routine that declares registers but is written in Prog8 has a *stub*, which takes those registers and
    // calls the body. The stub has the routine's name, so that is where assembly looks for its members.
    SymbolId aliasInStub(sema::Sub& sub, SymbolId member, std::string_view spelling) {
        const FunctionId body = lowering.declare(sub);
        if (member == SymbolId::None || !lowering.routine(body).isCompiledAsmsub) return member;

        const FunctionId entry = module[lowering.entryOf(sub)].function;
        return entry == body ? member : aliasFor(member, module[entry].scope, spelling);
    }

    // ---- What naming a symbol does to it

    SymbolId exposeSub(sema::Sub& sub) {
        // The assembly may pass any arguments, so on the 68000 the pointers among them may be odd; noteExposed stops
        // lowering from reading whole words through them. The library's subs are left out, on trust.
        for (const sema::Variable* parameter : sub.parameters)
            if (!sub.isLibrary) lowering.alignment.noteExposed(*parameter);

        // Machine code has a fixed convention already, so merely calling it changes nothing.
        const bool isMachineCode = module[lowering.declare(sub)].kind != ir::FunctionKind::Code;
        if (isMachineCode && !use.escapes) return lowering.entryOf(sub);

        // addressOf marks the sub as escaping, which gives it Prog8's fixed convention. OnlyCalled adds that it is no
        // interrupt handler. That is claimed only for a plain `jsr` in the library, or in the start-up code, which has
        // no position. The program's own assembly may be an interrupt handler without showing it, and then so is what
        // it calls.
        const bool isTrusted = !lowering.sources.isUsers(use.span);
        return lowering.addressOf(sub, isTrusted && !use.escapes ? AddressUse::OnlyCalled : AddressUse::Any);
    }

    SymbolId exposeVariable(const sema::Variable& variable) {
        if (variable.role == sema::Variable::Role::Reference) {
            lowering.diagnostics.error(
                use.span, "'" + std::string(variable.name) +
                              "' stands for its caller's place, so assembly cannot name it; copy it to a variable");
            return SymbolId::None;
        }
        if (variable.type->layout == sema::Layout::Fields) {
            lowering.diagnostics.error(use.span,
                                       "the layout of '" + std::string(variable.name) +
                                           "' is the compiler's, so assembly cannot name it; declare it @nosplit");
            return SymbolId::None;
        }
        const bool isOnlyRead = use.read && !use.written && !use.escapes;

        // On the 68000, a pointer that assembly can write may be odd.
        if (!isOnlyRead) lowering.alignment.noteExposed(variable);

        // A memory-mapped variable is in memory already, at an address that cannot be chosen.
        const SymbolId id = lowering.variable(variable);
        ir::Symbol& symbol = module[id];
        if (symbol.kind != ir::SymbolKind::Variable) return id;

        // The assembly may be an interrupt handler, so the variable may change at any time. A @scratch variable does
        // not, since a handler that uses it also restores it. Without Automatic, the optimizer makes no SSA values of
        // it.
        symbol.traits = (symbol.traits & ~ir::Automatic) | ir::Exposed;
        if (!variable.isScratch && !variable.isConstant) symbol.traits |= ir::Volatile;
        if (use.zeroPage && !symbol.is(ir::NotZeroPage)) symbol.traits |= ir::RequireZeroPage;  // as in `(name),y`

        // Assembly that names a parameter expects Prog8's convention, under which arguments arrive in their variables.
        // A Pinned function keeps that convention.
        if (variable.role == sema::Variable::Role::Parameter && module[symbol.owner].kind == ir::FunctionKind::Code)
            module[symbol.owner].traits |= ir::Pinned;
        return id;
    }

    // ---- Symbols that exist only for assembly

    // A further name for `target` + `offset`. Aliases are never chained, and a name for a number is a Constant. For
    // both kinds `value` is what is added, and a Constant's `target` is None. internSymbol adds the name only once to
    // its scope.
    SymbolId aliasFor(SymbolId target, ir::ScopeId scope, std::string_view spelling, int64_t offset = 0) {
        const ir::Symbol& original = module[target];
        const bool isNumber = original.kind == ir::SymbolKind::Constant;
        if (isNumber || original.kind == ir::SymbolKind::Alias) {
            target = original.target;
            offset += original.value;
        }
        return lowering.internSymbol({.kind = isNumber ? ir::SymbolKind::Constant : ir::SymbolKind::Alias,
                                      .name = use.name,
                                      .assemblyName = std::string(spelling),
                                      .scope = scope,
                                      .span = original.span,
                                      .target = target,
                                      .value = offset});
    }

    StaticValue valueForAssembly(const sema::Expression& expression) {
        if (!expression.is(sema::ExpressionKind::Real)) return lowering.evaluate(expression);
        return {.offset = static_cast<int64_t>(std::clamp(expression.real, -kLargestConstant, kLargestConstant))};
    }

    SymbolId defineConstant(const sema::Constant& declared) {
        // An Alias has no way to say `lsb(&table)`.
        const StaticValue value = valueForAssembly(*declared.value);
        if (value.part != ir::AddressPart::Whole)
            lowering.diagnostics.error(use.span, "assembly cannot name a constant that is half of an address");

        ir::Symbol symbol = lowering.draftSymbol(declared);
        symbol.kind = value.isNumber() ? ir::SymbolKind::Constant : ir::SymbolKind::Alias;
        symbol.target = value.symbol;
        symbol.value = value.offset;
        symbol.owner = FunctionId::None;

        // Through a constant that is an address, the assembly can use what lies there.
        if (!value.isNumber()) module[value.symbol].traits |= ir::Exposed;
        return lowering.internSymbol(std::move(symbol));
    }

    // To assembly a struct is a scope, in which each field's name is its offset: `ldy #p8t_Enemy.p8v_health`.
    SymbolId defineStruct(const sema::Struct& declared) {
        ir::Symbol symbol = lowering.draftSymbol(declared);
        symbol.kind = ir::SymbolKind::Constant;
        symbol.size = declared.size;
        symbol.owner = FunctionId::None;

        const size_t countBefore = module.symbols.size();
        const SymbolId id = lowering.internSymbol(symbol);
        const bool wasDefinedBefore = module.symbols.size() == countBefore;
        if (wasDefinedBefore) return id;

        // The optimizer drops the symbols that no piece of assembly lists among its references. Those list only the
        // struct, so the fields get Keep.
        const ir::ScopeId scope = module.add(ir::Scope{symbol.assemblyName, symbol.scope});
        for (const sema::Field& field : declared.fields)
            module.add(ir::Symbol{.kind = ir::SymbolKind::Constant,
                                  .name = symbol.name + "." + std::string(field.name),
                                  .assemblyName = (declared.isPrefixed ? "p8v_" : "") + std::string(field.name),
                                  .scope = scope,
                                  .span = field.span,
                                  .traits = ir::Keep,
                                  .value = field.offset});
        return id;
    }

    Lowering& lowering;
    ir::Module& module;
    const assembler::Mention& use;
    std::vector<std::string_view> path;
    sema::Scope* origin;
};

}  // namespace

SymbolId Lowering::resolveAssemblyName(const assembler::Mention& use, sema::Scope* scope) {
    const SymbolId id = NameResolver(*this, use, scope).resolve();

    // Only the compiler's own start-up code can paste an inline asmsub of the library. Other assembly needs a copy to
    // call, which a function has if it Escapes.
    const bool canPaste = scope == nullptr && machine.customLauncherCode.empty();
    if (id == SymbolId::None || module[id].function == FunctionId::None || canPaste) return id;
    ir::Function& function = module[module[id].function];
    if (function.kind == ir::FunctionKind::InlineAssembly && function.is(ir::FromLibrary) && !function.is(ir::Escapes))
        function.traits |= ir::Escapes | ir::OnlyCalled;
    return id;
}

}  // namespace poly8::lower
