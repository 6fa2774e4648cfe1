// Finds the Prog8 symbol behind a name in assembly, such as `p8b_main.p8s_start.p8v_table_msb`, and makes sure that
// it exists, in memory, under that name.
#include <algorithm>

#include "backends/lower/lowering.hpp"
#include "support/text.hpp"

namespace poly8::lower {
namespace {

using sema::SymbolKind;

constexpr size_t kPrefixLength = 4;  // p8v_
constexpr size_t kSuffixLength = 4;  // _lsb

std::string_view withoutPrefix(std::string_view name) {
    const bool hasPrefix = name.size() > kPrefixLength && name.starts_with("p8") && name[3] == '_';
    return hasPrefix ? name.substr(kPrefixLength) : name;
}

class Resolver {
public:
    Resolver(Lowering& shared, const assembler::Mention& mentioned)
        : lowering(shared), module(shared.module), use(mentioned), path(split(mentioned.name, '.')) {}

    SymbolId resolve(sema::Scope* from) {
        if (path.empty()) return SymbolId::None;
        user = from;
        for (sema::Scope* scope = from; scope != nullptr; scope = scope->parent)
            if (const auto found = within(*scope, 0)) return *found;
        sema::Block* block = lowering.program.findBlock(withoutPrefix(path[0]));
        if (block == nullptr || assemblyName(*block) != path[0]) return SymbolId::None;
        lowering.reachBlock(*block);
        if (path.size() == 1) return named(lowering.addressOf(*block), ir::ScopeId::Root, path[0], 0);
        return within(*block, 1).value_or(SymbolId::None);
    }

private:
    // The member that assembly spells so. In the library an alias counts, under its own name.
    sema::Symbol* member(sema::Scope& scope, std::string_view spelling, std::string_view name) {
        sema::Symbol* found = lowering.program.findMember(scope, name);
        if (found == nullptr) return nullptr;
        const bool isAlias = found->parent != &scope || found->name != name;
        return assemblyName(*found) == spelling || (isAlias && found->isLibrary && name == spelling) ? found : nullptr;
    }

    sema::Symbol* member(sema::Scope& scope, std::string_view spelling) {
        const std::string_view bare = withoutPrefix(spelling);
        if (sema::Symbol* found = member(scope, spelling, bare)) return found;
        if (bare != spelling && !spelling.starts_with("p8c_")) return member(scope, spelling, spelling);
        for (size_t at = bare.find('_'); at != std::string_view::npos; at = bare.find('_', at + 1)) {
            const std::string enumMember = std::string(bare.substr(0, at)) + "::" + std::string(bare.substr(at + 1));
            if (sema::Symbol* found = member(scope, spelling, enumMember)) return found;
        }
        return nullptr;
    }

    // Inside a specialization, the name of its generic stands for it.
    sema::Sub* enclosingSpecialization(const sema::Scope& parent, std::string_view spelling) const {
        for (sema::Scope* scope = user; scope != nullptr; scope = scope->parent) {
            const sema::Symbol* generic = scope->is(SymbolKind::Sub) ? scope->as<sema::Sub>().generic : nullptr;
            if (generic != nullptr && scope->parent == &parent &&
                spelling == (scope->isPrefixed ? "p8s_" : "") + std::string(generic->name))
                return &scope->as<sema::Sub>();
        }
        return nullptr;
    }

    // Null if the scope has nothing called path[at].
    std::optional<SymbolId> within(sema::Scope& scope, size_t at) {
        const std::string_view spelling = path[at];
        if (sema::Sub* own = at + 1 < path.size() ? enclosingSpecialization(scope, spelling) : nullptr)
            return enter(*own, at + 1);

        if (sema::Symbol* found = member(scope, spelling)) {
            const SymbolId id = take(*found, at + 1);
            const bool isOfOtherLayout =
                found->is(SymbolKind::Variable) && module[id].scope != lowering.scopeOf(&scope);
            const bool isAlias = found->parent != &scope || assemblyName(*found) != spelling || isOfOtherLayout;
            return isAlias && id != SymbolId::None ? named(id, lowering.scopeOf(&scope), spelling, 0) : id;
        }
        if (spelling.ends_with("_lsb") || spelling.ends_with("_msb")) {
            sema::Symbol* array = member(scope, spelling.substr(0, spelling.size() - kSuffixLength));
            if (array != nullptr && array->is(SymbolKind::Variable) && array->as<sema::Variable>().type->isSplit) {
                const uint32_t offset = spelling.ends_with("_msb") ? array->as<sema::Variable>().type->length : 0;
                return named(expose(array->as<sema::Variable>()), lowering.scopeOf(&scope), spelling, offset);
            }
        }
        if (scope.is(SymbolKind::Block) && reachDefinition(scope.as<sema::Block>(), spelling)) return SymbolId::None;
        return {};
    }

    // Brings in the assembly of a library block that defines the name.
    bool reachDefinition(sema::Block& block, std::string_view name) {
        BlockState& state = lowering.reachBlock(block);
        const auto defines = [&](const sema::Statement* statement) {
            return statement->kind == sema::StatementKind::Assembly &&
                   std::ranges::count(lowering.summarize(statement->as<sema::Assembly>().text).defines, name) != 0;
        };
        for (Run& run : state.runs) {
            if (run.isReached || std::ranges::none_of(run.statements, defines)) continue;
            lowering.reachRun(state, run);
            return true;
        }
        return false;
    }

    SymbolId take(sema::Symbol& symbol, size_t next) {
        switch (symbol.kind) {
            case SymbolKind::Variable: return expose(symbol.as<sema::Variable>());
            case SymbolKind::Constant: return constant(symbol.as<sema::Constant>());
            case SymbolKind::Struct: return layout(symbol.as<sema::Struct>());
            case SymbolKind::Label: return lowering.label(symbol);
            case SymbolKind::Sub: return enter(symbol.as<sema::Sub>(), next);
            default: return SymbolId::None;
        }
    }

    SymbolId enter(sema::Sub& sub, size_t next) {
        if (next < path.size()) {
            if (!lowering.program.check(sub)) return SymbolId::None;
            if (const auto found = within(sub, next)) return alsoInStub(sub, *found, path[next]);
            return module[lowering.reach(sub)].symbol;  // its assembly defines the rest
        }
        for (const sema::Variable* parameter : sub.parameters)
            if (!sub.isLibrary) lowering.alignment.noteExposed(*parameter);
        const bool isAssembly = module[lowering.declare(sub)].kind != ir::FunctionKind::Code;
        if (isAssembly && !use.escapes) return lowering.entryOf(sub);
        // The program's own assembly may itself be a handler, in ways that its summary does not show.
        const bool isTrusted = !use.span.valid() || lowering.sources.file(use.span.file).isLibrary;
        return lowering.addressOf(sub, isTrusted && !use.escapes);
    }

    // An asmsub that is written in Prog8 gives its name to its stub, so that is where assembly looks for its members.
    SymbolId alsoInStub(sema::Sub& sub, SymbolId member, std::string_view spelling) {
        const FunctionId body = lowering.declare(sub);
        if (member == SymbolId::None || !lowering.routine(body).isPortable) return member;
        const FunctionId entry = module[lowering.entryOf(sub)].function;
        return entry == body ? member : named(member, module[entry].scope, spelling, 0);
    }

    // The assembly may be an interrupt handler, so the variable may change at any time.
    SymbolId expose(const sema::Variable& variable) {
        if (use.written || use.escapes || !use.read) lowering.alignment.noteExposed(variable);
        const SymbolId id = lowering.variable(variable);
        ir::Symbol& symbol = module[id];
        if (symbol.kind != ir::SymbolKind::Variable) return id;
        symbol.traits = (symbol.traits & ~ir::Automatic) | ir::Exposed;
        if (!variable.isScratch) symbol.traits |= ir::Volatile;
        if (use.zeroPage && !symbol.is(ir::NotZeroPage)) symbol.traits |= ir::RequireZeroPage;
        if (variable.role == sema::Variable::Role::Parameter && module[symbol.owner].kind == ir::FunctionKind::Code)
            module[symbol.owner].traits |= ir::Pinned;
        return id;
    }

    SymbolId named(SymbolId target, ir::ScopeId scope, std::string_view spelling, int64_t offset) {
        const ir::Symbol& original = module[target];
        const bool isNumber = original.kind == ir::SymbolKind::Constant;
        if (original.kind == ir::SymbolKind::Alias || isNumber) offset += original.value;
        return lowering.madeForAssembly(
            {.kind = isNumber ? ir::SymbolKind::Constant : ir::SymbolKind::Alias,
             .name = use.name,
             .assemblyName = std::string(spelling),
             .scope = scope,
             .span = original.span,
             .target = original.kind == ir::SymbolKind::Alias || isNumber ? original.target : target,
             .value = offset});
    }

    SymbolId constant(const sema::Constant& declared) {
        const sema::Expression& expression = *declared.value;
        const Static value = expression.is(sema::ExpressionKind::Real)
                                 ? Static{.offset = static_cast<int64_t>(std::clamp(expression.real, -1e18, 1e18))}
                                 : lowering.evaluate(expression);
        if (value.part != ir::AddressPart::Whole)
            lowering.diagnostics.error(use.span, "assembly cannot name a constant that is half of an address");
        ir::Symbol symbol = lowering.describe(declared);
        symbol.kind = value.symbol == SymbolId::None ? ir::SymbolKind::Constant : ir::SymbolKind::Alias;
        symbol.target = value.symbol;
        symbol.value = value.offset;
        symbol.owner = FunctionId::None;
        if (value.symbol != SymbolId::None) module[value.symbol].traits |= ir::Exposed;
        return lowering.madeForAssembly(std::move(symbol));
    }

    SymbolId layout(const sema::Struct& declared) {
        ir::Symbol symbol = lowering.describe(declared);
        symbol.kind = ir::SymbolKind::Constant;
        symbol.size = declared.size;
        symbol.owner = FunctionId::None;
        const size_t count = module.symbols.size();
        const SymbolId id = lowering.madeForAssembly(symbol);
        if (module.symbols.size() == count) return id;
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
    sema::Scope* user = nullptr;  // where the assembly stands
};

}  // namespace

SymbolId Lowering::mention(const assembler::Mention& use, sema::Scope* scope) {
    return Resolver(*this, use).resolve(scope);
}

}  // namespace poly8::lower
