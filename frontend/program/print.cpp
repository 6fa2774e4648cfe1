// Prints the checked program in Prog8's notation, with every conversion written as a cast, every constant folded and
// every generic replaced by its specializations. It is for reading: a few nodes have no Prog8 spelling.
#include <fmt/format.h>

#include <array>
#include <span>
#include <unordered_map>

#include "frontend/program/numbers.hpp"
#include "frontend/program/program.hpp"

namespace poly8::sema {
namespace {

// Each in the order of its enum.
constexpr std::array<std::string_view, 34> kBuiltins = {
    "abs",   "sgn",      "sqrt",         "min",     "max",     "clamp",  "divmod",   "msb",     "msw",
    "lmh",   "mkword",   "mklong",       "mklong2", "push",    "pop",    "cmp",      "pokemon", "rol",
    "ror",   "rol2",     "ror2",         "setlsb",  "setmsb",  "swap",   "call",     "callfar", "callfar2",
    "rsave", "rrestore", "compare_text", "len",     "bounded", "assert", "assert_eq"};
static_assert(kBuiltins.size() == static_cast<size_t>(Builtin::AssertEqual) + 1);
constexpr std::array<std::string_view, 8> kFlags = {"cs", "cc", "vs", "vc", "z", "nz", "neg", "pos"};
constexpr std::array<std::string_view, 3> kIncludes = {"asminclude", "asmbinary", "tiles"};

template <typename Items, typename Show>
std::string listed(const Items& items, Show show) {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(show(item));
    return text;
}

// Characters are already encoded, so only those that most encodings share are shown as they are.
std::string literalText(std::string_view bytes) {
    std::string text = "\"";
    for (const char each : bytes.substr(0, bytes.size() - 1)) {
        const bool isPlain = each >= ' ' && each <= '~' && each != '"' && each != '\\';
        text += isPlain ? std::string(1, each) : fmt::format("\\x{:02x}", static_cast<uint8_t>(each));
    }
    return text + '"';
}

class Printer {
public:
    Printer(const Program& printed, const Sources& texts) : sources(texts) {
        for (const Sub* sub : printed.specializations) specializations[sub->parent].push_back(sub);
    }

    void print(const Block& block) {
        const size_t before = text.size();
        line(std::string(block.name) + (block.address >= 0 ? fmt::format(" ${:04x} {{", block.address) : " {"));
        const size_t opened = text.size();
        scope = &block;
        depth++;
        printTypes(block);
        for (const Statement* item : block.items)
            if (!sources.file(item->span.file).isLibrary) print(*item);
        printSpecializations(block);
        depth--;
        if (text.size() == opened && block.isLibrary) return text.resize(before);
        line("}");
    }

    std::string text;

private:
    void line(const std::string& content) { text.append(4 * depth, ' ').append(content).append("\n"); }

    std::string nameOf(const Symbol& symbol) const {
        for (const Scope* outer = scope; outer != nullptr; outer = outer->parent)
            if (symbol.parent == outer) return std::string(symbol.name);
        return qualifiedName(symbol);
    }

    std::string show(const Expressions& list, size_t first = 0) const {
        return listed(std::span(list).subspan(first), [&](const Expression* each) { return show(*each); });
    }

    std::string showVariable(const Variable& variable) const {
        switch (variable.role) {
            case Variable::Role::StringLiteral: return literalText(variable.bytes);
            case Variable::Role::ArrayLiteral: return "[" + show(variable.data) + "]";
            case Variable::Role::StructInstance: return "(" + name(*variable.type) + ": [" + show(variable.data) + "])";
            case Variable::Role::MemoryBlock:
                return fmt::format("memory(\"{}\", {})", variable.name, variable.type->length);
            default: return nameOf(variable);
        }
    }

    std::string showIndirect(const Expression& place) const {
        std::string address = operand(place, 0);
        if (place.integer != 0) address += fmt::format(" + {}", place.integer);
        if (place.operands.size() > 1) address += fmt::format(" + {} * {}", operand(place, 1), place.stride);
        return fmt::format("@<{}>({})", name(*place.type), address);
    }

    std::string operand(const Expression& outer, size_t index) const {
        using enum ExpressionKind;
        const Expression& inner = *outer.operands[index];
        const bool needsParentheses = inner.kind >= Convert && inner.kind <= If;
        return needsParentheses ? "(" + show(inner) + ")" : show(inner);
    }

    std::string show(const Expression& value) const {
        using enum ExpressionKind;
        const auto part = [&](size_t index) { return operand(value, index); };
        switch (value.kind) {
            case Error: return "<error>";
            case Integer:
                if (value.type->is(TypeKind::Bool)) return value.integer != 0 ? "true" : "false";
                return value.type->isAnyPointer() ? fmt::format("${:04x}", value.integer)
                                                  : std::to_string(value.integer);
            case Real: return fmt::format("{:#}", value.real);
            case Variable: return showVariable(value.symbol->as<sema::Variable>());
            case Element: return part(0) + "[" + show(*value.operands[1]) + "]";
            case Indirect: return showIndirect(value);
            case AddressOf: return (value.op == Operator::MsbAddress ? "&>" : "&") + part(0);
            case SymbolAddress: return "&" + nameOf(*value.symbol);
            case Slice: return part(0);
            case Convert: return part(0) + " as " + name(*value.type);
            case Unary: return std::string(spelling(value.op)) + (value.op == Operator::Not ? " " : "") + part(0);
            case Binary: return fmt::format("{} {} {}", part(0), spelling(value.op), part(1));
            case InArray: return part(0) + " in " + part(1);
            case InList: return part(0) + " in [" + show(value.operands, 1) + "]";
            case InRange:
                return fmt::format("{} in {} {} {}", part(0), part(1), value.isReversed ? "downto" : "to", part(2));
            case If: return fmt::format("if {} then {} else {}", part(0), part(1), part(2));
            case FlagTest: return fmt::format("flag_{}", kFlags[static_cast<size_t>(value.flag)]);
            case Call:
                return fmt::format("{}({}{})", nameOf(*value.symbol), value.isReversed ? "swapped " : "",
                                   show(value.operands));
            case Builtin:
                return fmt::format("{}({})", kBuiltins[static_cast<size_t>(value.builtin)], show(value.operands));
            case Previous: return "#target";
            case Result: return fmt::format("#{}", value.integer + 1);
        }
        return {};
    }

    std::string showTargets(const std::vector<Symbol*>& targets) const {
        return "(" + listed(targets, [&](const Symbol* target) { return nameOf(*target); }) + ")";
    }

    void printAll(const Statements& body) {
        depth++;
        for (const Statement* statement : body) print(*statement);
        depth--;
    }

    void printBraced(const std::string& head, const Statements& body, const std::string& tail = "") {
        line(head + " {");
        printAll(body);
        line("}" + tail);
    }

    void printElse(const std::string& head, const Statements& body) {
        if (!body.empty()) printBraced(head, body);
    }

    void printWhen(const When& when) {
        line("when " + show(*when.value) + " {");
        depth++;
        for (const When::Choice& choice : when.choices)
            printBraced(fmt::format("{} ->", fmt::join(choice.values, ", ")), choice.body);
        printElse("else ->", when.otherwise);
        depth--;
        line("}");
    }

    void print(const Assignment& each) { line(show(*each.target) + " = " + show(*each.value)); }
    void print(const Unpack& each) {
        line(show(each.targets) + " = " + show(each.values) + " of " + show(*each.source));
    }
    void print(const Repeat& each) {
        printBraced(each.count != nullptr ? "repeat " + show(*each.count) : "repeat", each.body);
    }
    void print(const Goto& each) {
        line("goto " + (each.target != nullptr ? nameOf(*each.target) : show(*each.address)));
    }
    void print(const Include& each) {
        line(fmt::format("%{} \"{}\"", kIncludes[static_cast<size_t>(each.format)], each.path));
    }

    void print(const If& each) {
        printBraced("if " + show(*each.condition), each.body);
        printElse("else", each.otherwise);
    }

    void print(const While& each) {
        printBraced("while " + show(*each.condition), each.body);
        printElse("step", each.step);
    }

    void print(const ForRange& each) {
        printBraced(fmt::format("for {} in {} to {} step {}", show(*each.variable), show(*each.first), show(*each.last),
                                show(*each.step)),
                    each.body);
    }

    void print(const ForEach& each) {
        printBraced("for " + show(*each.variable) + " in " + show(*each.array) + (each.isReversed ? " step -1" : ""),
                    each.body);
    }

    void print(const On& each) {
        line("on " + show(*each.index) + (each.isCall ? " call " : " goto ") + showTargets(each.targets));
        printElse("else", each.otherwise);
    }

    void print(const Return& each) {
        line((each.values.empty() ? "return" : "return " + show(each.values)) +
             (each.source != nullptr ? " of " + show(*each.source) : ""));
    }

    void print(const Statement& each) {
        using Kind = StatementKind;
        switch (each.kind) {
            case Kind::Assignment: return print(each.as<Assignment>());
            case Kind::Unpack: return print(each.as<Unpack>());
            case Kind::Evaluate: return line(show(*each.as<Evaluate>().expression));
            case Kind::If: return print(each.as<If>());
            case Kind::While: return print(each.as<While>());
            case Kind::DoUntil:
                return printBraced("do", each.as<DoUntil>().body, " until " + show(*each.as<DoUntil>().condition));
            case Kind::Repeat: return print(each.as<Repeat>());
            case Kind::Unroll:
                return printBraced(fmt::format("unroll {}", each.as<Unroll>().count), each.as<Unroll>().body);
            case Kind::ForRange: return print(each.as<ForRange>());
            case Kind::ForEach: return print(each.as<ForEach>());
            case Kind::When: return printWhen(each.as<When>());
            case Kind::On: return print(each.as<On>());
            case Kind::Goto: return print(each.as<Goto>());
            case Kind::Return: return print(each.as<Return>());
            case Kind::Break: return line("break");
            case Kind::Continue: return line("continue");
            case Kind::Defer: return printBraced("defer", each.as<Defer>().body);
            case Kind::Declaration: return printSymbol(*each.as<Declaration>().symbol);
            case Kind::Assembly: return line(fmt::format("%asm {{{{{}}}}}", sources.text(each.as<Assembly>().text)));
            case Kind::Include: return print(each.as<Include>());
            case Kind::Align: return line(fmt::format("%align {}", each.as<Align>().interval));
            case Kind::JumpTable: return line("%jmptable " + showTargets(each.as<JumpTable>().targets));
            case Kind::Breakpoint: return line("%breakpoint!");
        }
    }

    static std::string declared(const Variable& variable) {
        const std::string registerTag = variable.registerName.empty() ? "" : " @" + std::string(variable.registerName);
        return fmt::format("{}{} {}{}", name(*variable.type), variable.type->isSplit ? " @split" : "", variable.name,
                           registerTag);
    }

    void printVariable(const Variable& variable) {
        if (variable.address != nullptr) return line("&" + declared(variable) + " = " + show(*variable.address));
        std::string value = show(variable.data);
        if (variable.type->isString) value = literalText(variable.bytes);
        if (!variable.data.empty() && variable.type->isAnyArray()) value = "[" + value + "]";
        line(declared(variable) + (value.empty() ? "" : " = " + value));
        if (variable.initializer != nullptr) print(*variable.initializer);
    }

    void printSub(const Sub& sub) {
        std::string head = fmt::format("{}({})", sub.name,
                                       listed(sub.parameters, [](const Variable* each) { return declared(*each); }));
        if (!sub.results.empty())
            head += " -> " + listed(sub.results, [](const SubResult& each) { return name(*each.type); });
        if (sub.form == Sub::Form::External) return line(fmt::format("extsub ${:04x} = {}", sub.address, head));
        line(fmt::format("{}{} {}{} {{{}", sub.isInline ? "inline " : "",
                         sub.form == Sub::Form::Plain ? "sub" : "asmsub", head, sub.isReentrant ? " reentrant" : "",
                         sub.bindings.empty() ? "" : "  ; " + sub.bindings));
        scope = &sub;
        depth++;
        printTypes(sub);
        for (const Symbol* member : sub.members)
            if (member->is(SymbolKind::Variable) && member->as<Variable>().role != Variable::Role::Parameter)
                printSymbol(*member);
        for (const Statement* statement : sub.body) print(*statement);
        for (const Symbol* member : sub.members)
            if (member->is(SymbolKind::Sub)) printSymbol(*member);
        printSpecializations(sub);
        depth--;
        scope = sub.parent;
        line("}");
    }

    void printSymbol(const Symbol& symbol) {
        if (symbol.is(SymbolKind::Label)) return line(std::string(symbol.name) + ":");
        if (symbol.resolution != Progress::Done) return;
        if (symbol.is(SymbolKind::Variable)) return printVariable(symbol.as<Variable>());
        printSub(symbol.as<Sub>());
    }

    void printTypes(const Scope& owner) {
        for (const Symbol* member : owner.members) {
            if (member->isLibrary) continue;
            if (member->is(SymbolKind::DistinctType))
                line(fmt::format("type {} = {}", member->name, name(*member->as<DistinctType>().type->base())));
            if (!member->is(SymbolKind::Struct)) continue;
            line(fmt::format("struct {} {{", member->name));
            for (const Field& field : member->as<Struct>().fields)
                line(fmt::format("    {} {}  ; at {}", name(*field.type), field.name, field.offset));
            line("}");
        }
    }

    void printSpecializations(const Scope& owner) {
        if (const auto found = specializations.find(&owner); found != specializations.end())
            for (const Sub* sub : found->second) printSub(*sub);
    }

    const Sources& sources;
    std::unordered_map<const Scope*, std::vector<const Sub*>> specializations;
    const Scope* scope = nullptr;
    size_t depth = 0;
};

}  // namespace

std::string print(const Program& program, const Sources& sources) {
    Printer printer(program, sources);
    for (const Block* block : program.blocks) printer.print(*block);
    return std::move(printer.text);
}

}  // namespace poly8::sema
