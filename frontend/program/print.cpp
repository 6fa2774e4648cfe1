// Prints the checked program in Prog8's notation, with every conversion written as a cast, every constant folded and
// every generic replaced by its specializations. The text is for reading and for tests, and cannot be compiled again,
// because some nodes have no spelling in Prog8:
//
//     @<word>(p + 2 + i * 4)   an Indirect: the word at that address
//     #target                  Previous: what the target of `+=` held
//     a, b = #1, #2 of f()     Results of the statement's source
//     less(swapped a, b)       a call whose arguments are evaluated in this order, and passed in the other
//     Vec[1, 2]                a Compound: the value of a struct, or of an array field
//     flag_cs                  the test of a status flag
//
// Terms. A *specialization* is a generic sub's copy for one list of types. The *library* is the set of modules that
// comes with the compiler; all other code is the user's.
#include <fmt/format.h>

#include <span>
#include <unordered_map>

#include "frontend/program/program.hpp"

namespace poly8::sema {
namespace {

constexpr size_t kIndentWidth = 4;

// The name in Prog8, or a made-up one for those that only the checker inserts.
std::string_view builtinName(Builtin builtin) {
    switch (builtin) {
        case Builtin::Abs: return "abs";
        case Builtin::Sign: return "sgn";
        case Builtin::Sqrt: return "sqrt";
        case Builtin::Min: return "min";
        case Builtin::Max: return "max";
        case Builtin::Clamp: return "clamp";
        case Builtin::DivMod: return "divmod";
        case Builtin::Msb: return "msb";
        case Builtin::Msw: return "msw";
        case Builtin::Lmh: return "lmh";
        case Builtin::MakeWord: return "mkword";
        case Builtin::MakeLong: return "mklong";
        case Builtin::MakeLong2: return "mklong2";
        case Builtin::Push: return "push";
        case Builtin::Pop: return "pop";
        case Builtin::Compare: return "cmp";
        case Builtin::Pokemon: return "pokemon";
        case Builtin::Rol: return "rol";
        case Builtin::Ror: return "ror";
        case Builtin::Rol2: return "rol2";
        case Builtin::Ror2: return "ror2";
        case Builtin::SetLsb: return "setlsb";
        case Builtin::SetMsb: return "setmsb";
        case Builtin::Swap: return "swap";
        case Builtin::Call: return "call";
        case Builtin::CallFar: return "callfar";
        case Builtin::CallFar2: return "callfar2";
        case Builtin::SaveRegisters: return "rsave";
        case Builtin::RestoreRegisters: return "rrestore";
        case Builtin::CompareText: return "compare_text";
        case Builtin::Length: return "len";
        case Builtin::Keep: return "keep";
        case Builtin::Bounded: return "bounded";
        case Builtin::Fitting: return "fitting";
        case Builtin::Assert: return "assert";
        case Builtin::AssertEqual: return "assert_eq";
    }
    return {};
}

std::string_view flagName(Flag flag) {
    switch (flag) {
        case Flag::CarrySet: return "cs";
        case Flag::CarryClear: return "cc";
        case Flag::OverflowSet: return "vs";
        case Flag::OverflowClear: return "vc";
        case Flag::Zero: return "z";
        case Flag::NotZero: return "nz";
        case Flag::Negative: return "neg";
        case Flag::Positive: return "pos";
    }
    return {};
}

std::string_view directiveName(Include::Format format) {
    switch (format) {
        case Include::Format::Assembly: return "asminclude";
        case Include::Format::Binary: return "asmbinary";
        case Include::Format::Tiles: return "tiles";
    }
    return {};
}

// As an operand, whatever is written with an operator gets parentheses, so the reader needs no table of precedence.
bool needsParentheses(const Expression& operand) {
    switch (operand.kind) {
        case ExpressionKind::Convert:
        case ExpressionKind::Unary:
        case ExpressionKind::Binary:
        case ExpressionKind::InArray:
        case ExpressionKind::InList:
        case ExpressionKind::InRange:
        case ExpressionKind::If: return true;
        default: return false;
    }
}

template <typename Items, typename Show>
std::string commaSeparated(const Items& items, Show show) {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(show(item));
    return text;
}

// The characters are already in the machine's encoding, so only those that most encodings share are shown as they are.
std::string showString(std::string_view bytes) {
    const std::string_view withoutTerminator = bytes.substr(0, bytes.size() - 1);

    std::string text = "\"";
    for (const char each : withoutTerminator) {
        const bool isPlain = each >= ' ' && each <= '~' && each != '"' && each != '\\';
        text += isPlain ? std::string(1, each) : fmt::format("\\x{:02x}", static_cast<uint8_t>(each));
    }
    return text + '"';
}

std::string showInteger(const Expression& constant) {
    if (constant.type->is(TypeKind::Bool)) return constant.integer != 0 ? "true" : "false";
    if (constant.type->isAnyPointer()) return fmt::format("${:04x}", constant.integer);
    return std::to_string(constant.integer);
}

const Field& fieldOf(const Expression& part) {
    return part.operands[0]->type->symbol->as<Struct>().fields[part.integer];
}

std::string_view layoutTag(Layout layout) {
    switch (layout) {
        case Layout::Packed: return "";
        case Layout::Split: return " @split";
        case Layout::Fields: return " @fields";
    }
    return {};
}

// `uword[4] @split name`, or `ubyte name @A`.
std::string showTypeAndName(const Variable& variable) {
    const std::string registerTag = variable.registerName.empty() ? "" : " @" + std::string(variable.registerName);
    return fmt::format("{}{} {}{}", name(*variable.type), layoutTag(variable.type->layout), variable.name, registerTag);
}

// `name(ubyte a, word b) -> bool`
std::string showSignature(const Sub& sub) {
    const auto showParameter = [](const Variable* parameter) { return showTypeAndName(*parameter); };
    const auto showResult = [](const SubResult& result) { return name(*result.type); };

    std::string text = fmt::format("{}({})", sub.name, commaSeparated(sub.parameters, showParameter));
    if (!sub.results.empty()) text += " -> " + commaSeparated(sub.results, showResult);
    return text;
}

// The `show` methods return the text of part of a line. The `print` methods append whole lines to the output.
class Printer {
public:
    Printer(const Program& printed, const Sources& texts) : sources(texts) {
        for (const Sub* sub : printed.specializations) specializations[sub->parent].push_back(sub);
    }

    // Of a library block, only what the user has merged into it or specialized from it is printed.
    void printBlock(const Block& block) {
        const size_t beforeHeading = output.size();
        line(std::string(block.name) + (block.address >= 0 ? fmt::format(" ${:04x} {{", block.address) : " {"));
        const size_t afterHeading = output.size();

        scope = &block;
        depth++;
        printTypes(block);
        for (const Statement* item : block.items)
            if (!sources.file(item->span.file).isLibrary) print(*item);
        printSpecializations(block);
        depth--;

        const bool isEmpty = output.size() == afterHeading;
        if (isEmpty && block.isLibrary)
            output.resize(beforeHeading);
        else
            line("}");
    }

    std::string takeOutput() { return std::move(output); }

private:
    void line(const std::string& content) { output.append(kIndentWidth * depth, ' ').append(content).append("\n"); }

    // ---- Expressions

    // The plain name if the symbol is in an enclosing scope, and otherwise the full one.
    std::string nameOf(const Symbol& symbol) const {
        for (const Scope* outer = scope; outer != nullptr; outer = outer->parent)
            if (symbol.parent == outer) return std::string(symbol.name);
        return qualifiedName(symbol);
    }

    std::string show(const Expressions& list, size_t first = 0) const {
        return commaSeparated(std::span(list).subspan(first), [&](const Expression* each) { return show(*each); });
    }

    // A literal's made-up name would tell the reader nothing, so its contents are shown.
    std::string showVariable(const Variable& variable) const {
        switch (variable.role) {
            case Variable::Role::StringLiteral: return showString(variable.bytes);
            case Variable::Role::ArrayLiteral: return "[" + show(variable.data) + "]";
            case Variable::Role::StructInstance: return "(" + name(*variable.type) + ": [" + show(variable.data) + "])";
            case Variable::Role::MemoryBlock:
                return fmt::format("memory(\"{}\", {})", variable.name, variable.type->length);
            default: return nameOf(variable);
        }
    }

    std::string showIndirect(const Expression& place) const {
        std::string address = showOperand(place, 0);
        if (place.integer != 0) address += fmt::format(" + {}", place.integer);
        if (place.operands.size() > 1) address += fmt::format(" + {} * {}", showOperand(place, 1), place.stride);
        return fmt::format("@<{}>({})", name(*place.type), address);
    }

    std::string showOperand(const Expression& outer, size_t index) const {
        const Expression& operand = *outer.operands[index];
        return needsParentheses(operand) ? "(" + show(operand) + ")" : show(operand);
    }

    // The file's opening comment explains the spellings that are not Prog8's.
    std::string show(const Expression& value) const {
        using enum ExpressionKind;
        const auto operand = [&](size_t index) { return showOperand(value, index); };

        switch (value.kind) {
            case Error: return "<error>";
            case Integer: return showInteger(value);
            case Real: return fmt::format("{:#}", value.real);
            case Compound:
                return (value.type->is(TypeKind::Struct) ? name(*value.type) : "") + "[" + show(value.operands) + "]";

            case Variable: return showVariable(value.symbol->as<sema::Variable>());
            case Element: return operand(0) + "[" + show(*value.operands[1]) + "]";
            case Field: return operand(0) + "." + std::string(fieldOf(value).name);
            case Indirect: return showIndirect(value);

            case AddressOf: return (value.op == Operator::MsbAddress ? "&>" : "&") + operand(0);
            case SymbolAddress: return "&" + nameOf(*value.symbol);
            case Slice: return value.operands.size() == 1 ? operand(0) : "slice(" + show(value.operands) + ")";
            case Convert: return operand(0) + " as " + name(*value.type);
            case Unary: return std::string(spelling(value.op)) + (value.op == Operator::Not ? " " : "") + operand(0);
            case Binary: return fmt::format("{} {} {}", operand(0), spelling(value.op), operand(1));

            case InArray: return operand(0) + " in " + operand(1);
            case InList: return operand(0) + " in [" + show(value.operands, 1) + "]";
            case InRange:
                return fmt::format("{} in {} {} {}", operand(0), operand(1), value.isReversed ? "downto" : "to",
                                   operand(2));
            case If: return fmt::format("if {} then {} else {}", operand(0), operand(1), operand(2));
            case FlagTest: return fmt::format("flag_{}", flagName(value.flag));

            case Call:
                return fmt::format("{}({}{})", nameOf(*value.symbol), value.isReversed ? "swapped " : "",
                                   show(value.operands));
            case Builtin: return fmt::format("{}({})", builtinName(value.builtin), show(value.operands));
            case Previous: return "#target";
            case Result: return fmt::format("#{}", value.integer + 1);
        }
        return {};
    }

    std::string showTargets(const std::vector<Symbol*>& targets) const {
        return "(" + commaSeparated(targets, [&](const Symbol* target) { return nameOf(*target); }) + ")";
    }

    // ---- Statements

    void printBraced(const std::string& head, const Statements& body, const std::string& tail = "") {
        line(head + " {");
        depth++;
        for (const Statement* statement : body) print(*statement);
        depth--;
        line("}" + tail);
    }

    void printUnlessEmpty(const std::string& head, const Statements& body) {
        if (!body.empty()) printBraced(head, body);
    }

    void print(const Assignment& assignment) { line(show(*assignment.target) + " = " + show(*assignment.value)); }

    void print(const Unpack& unpack) {
        line(show(unpack.targets) + " = " + show(unpack.values) + " of " + show(*unpack.source));
    }

    void print(const If& choice) {
        printBraced("if " + show(*choice.condition), choice.body);
        printUnlessEmpty("else", choice.otherwise);
    }

    void print(const When& when) {
        line("when " + show(*when.value) + " {");
        depth++;
        for (const When::Choice& choice : when.choices)
            printBraced(fmt::format("{} ->", fmt::join(choice.values, ", ")), choice.body);
        printUnlessEmpty("else ->", when.otherwise);
        depth--;
        line("}");
    }

    void print(const On& on) {
        line("on " + show(*on.index) + (on.isCall ? " call " : " goto ") + showTargets(on.targets));
        printUnlessEmpty("else", on.otherwise);
    }

    void print(const While& loop) {
        printBraced("while " + show(*loop.condition), loop.body);
        printUnlessEmpty("step", loop.step);
    }

    void print(const DoUntil& loop) { printBraced("do", loop.body, " until " + show(*loop.condition)); }

    void print(const Repeat& loop) {
        printBraced(loop.count != nullptr ? "repeat " + show(*loop.count) : "repeat", loop.body);
    }

    void print(const Unroll& unroll) { printBraced(fmt::format("unroll {}", unroll.count), unroll.body); }

    void print(const ForRange& loop) {
        const std::string head = fmt::format("for {} in {} to {} step {}", show(*loop.variable), show(*loop.first),
                                             show(*loop.last), show(*loop.step));
        printBraced(head, loop.body);
    }

    void print(const ForEach& loop) {
        const std::string head = "for " + show(*loop.variable) + " in " + show(*loop.array);
        printBraced(loop.isReversed ? head + " step -1" : head, loop.body);
    }

    void print(const Goto& jump) {
        line("goto " + (jump.target != nullptr ? nameOf(*jump.target) : show(*jump.address)));
    }

    void print(const Return& exit) {
        std::string text = "return";
        if (!exit.values.empty()) text += " " + show(exit.values);
        if (exit.source != nullptr) text += " of " + show(*exit.source);
        line(text);
    }

    void print(const Include& include) { line(fmt::format("%{} \"{}\"", directiveName(include.format), include.path)); }

    // Dispatches to the overloads above, or prints a statement that needs only one line.
    void print(const Statement& each) {
        using Kind = StatementKind;
        switch (each.kind) {
            case Kind::Assignment: return print(each.as<Assignment>());
            case Kind::Unpack: return print(each.as<Unpack>());
            case Kind::Evaluate: return line(show(*each.as<Evaluate>().expression));
            case Kind::If: return print(each.as<If>());
            case Kind::While: return print(each.as<While>());
            case Kind::DoUntil: return print(each.as<DoUntil>());
            case Kind::Repeat: return print(each.as<Repeat>());
            case Kind::Unroll: return print(each.as<Unroll>());
            case Kind::ForRange: return print(each.as<ForRange>());
            case Kind::ForEach: return print(each.as<ForEach>());
            case Kind::When: return print(each.as<When>());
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

    // ---- Declarations

    // A label, a variable or a sub. One that nothing has resolved has no type or signature to show.
    void printSymbol(const Symbol& symbol) {
        if (symbol.is(SymbolKind::Label)) return line(std::string(symbol.name) + ":");
        if (symbol.resolution != Progress::Done) return;

        if (symbol.is(SymbolKind::Variable))
            printVariable(symbol.as<Variable>());
        else
            printSub(symbol.as<Sub>());
    }

    // Static contents follow the name. A value that is calculated at start-up is an assignment on the next line.
    void printVariable(const Variable& variable) {
        if (variable.address != nullptr) return line("&" + showTypeAndName(variable) + " = " + show(*variable.address));

        std::string contents = show(variable.data);
        if (variable.type->isString) contents = showString(variable.bytes);
        if (!variable.data.empty() && variable.type->isAnyArray()) contents = "[" + contents + "]";
        line((variable.isConstant ? "const " : "") + showTypeAndName(variable) +
             (contents.empty() ? "" : " = " + contents));

        if (variable.initializer != nullptr) print(*variable.initializer);
    }

    // A sub's body holds no declarations but labels. So its variables are printed before the body, and the subs that
    // are nested in it afterwards.
    void printSub(const Sub& sub) {
        const std::string signature = showSignature(sub);
        if (sub.form == Sub::Form::External) return line(fmt::format("extsub ${:04x} = {}", sub.address, signature));

        line(fmt::format("{}{} {}{} {{{}", sub.isInline ? "inline " : "",
                         sub.form == Sub::Form::Plain ? "sub" : "asmsub", signature,
                         sub.isReentrant ? " reentrant" : "", sub.bindings.empty() ? "" : "  ; " + sub.bindings));
        scope = &sub;
        depth++;

        printTypes(sub);
        for (const Symbol* member : sub.members)
            if (member->is(SymbolKind::Variable) && member->as<Variable>().role != Variable::Role::Parameter &&
                member->as<Variable>().role != Variable::Role::Reference)
                printSymbol(*member);

        for (const Statement* statement : sub.body) print(*statement);

        for (const Symbol* member : sub.members)
            if (member->is(SymbolKind::Sub)) printSymbol(*member);
        printSpecializations(sub);

        depth--;
        scope = sub.parent;
        line("}");
    }

    void printStruct(const Struct& declared) {
        line(fmt::format("struct {} {{", declared.name));
        for (const Field& field : declared.fields)
            line(fmt::format("    {} {}  ; at {}", name(*field.type), field.name, field.offset));
        line("}");
    }

    void printTypes(const Scope& owner) {
        for (const Symbol* member : owner.members) {
            if (member->isLibrary) continue;
            if (member->is(SymbolKind::DistinctType))
                line(fmt::format("type {} = {}", member->name, name(*member->as<DistinctType>().type->base())));
            if (member->is(SymbolKind::Struct)) printStruct(member->as<Struct>());

            // A scalar constant is folded into its uses, but constant data is named by them.
            const Expression* value = member->is(SymbolKind::Constant) ? member->as<Constant>().value : nullptr;
            if (value != nullptr && value->is(ExpressionKind::Variable)) printVariable(value->symbol->as<Variable>());
        }
    }

    void printSpecializations(const Scope& owner) {
        const auto found = specializations.find(&owner);
        if (found == specializations.end()) return;
        for (const Sub* sub : found->second) printSub(*sub);
    }

    const Sources& sources;
    std::unordered_map<const Scope*, std::vector<const Sub*>> specializations;  // by the scope of their generic
    std::string output;
    const Scope* scope = nullptr;  // whose contents are being printed
    size_t depth = 0;              // of indentation
};

}  // namespace

std::string print(const Program& program, const Sources& sources) {
    Printer printer(program, sources);
    for (const Block* block : program.blocks) printer.printBlock(*block);
    return printer.takeOutput();
}

}  // namespace poly8::sema
