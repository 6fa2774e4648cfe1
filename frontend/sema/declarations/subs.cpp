// A sub's signature, with its registers, and then its body.
#include <algorithm>
#include <array>
#include <charconv>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// What a register can hold, and a bit for each of the parts that it takes up.
struct Register {
    enum class Holds : uint8_t { Flag, Byte, UpToWord, Long, UpToLong, Float };
    Holds holds = Holds::Byte;
    uint64_t parts = 0;
};

constexpr int kFirstFlagPart = 16;
constexpr int kFirstCpuPart = 20;

std::optional<int> numberAfter(std::string_view text, std::string_view prefix, int limit) {
    if (!text.starts_with(prefix)) return std::nullopt;
    int number = 0;
    const auto [end, fault] = std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
    if (fault != std::errc() || end != text.data() + text.size() || number >= limit) return std::nullopt;
    return number;
}

std::optional<Register> virtualRegister(std::string_view name) {
    if (const auto number = numberAfter(name, "R", 16)) return Register{Register::Holds::UpToWord, 1ULL << *number};
    for (int i = 0; i < 16; i += 2)
        if (name == "R" + std::to_string(i) + "R" + std::to_string(i + 1))
            return Register{Register::Holds::Long, 3ULL << i};
    return std::nullopt;
}

std::optional<Register> mos6502Register(std::string_view name) {
    constexpr std::array<std::string_view, 7> kByParts = {"", "A", "X", "AX", "Y", "AY", "XY"};
    if (const auto found = std::ranges::find(kByParts, name); found != kByParts.end())
        return Register{name.size() == 1 ? Register::Holds::Byte : Register::Holds::UpToWord,
                        static_cast<uint64_t>(found - kByParts.begin()) << kFirstCpuPart};
    if (name == "FAC1" || name == "FAC2")
        return Register{Register::Holds::Float, (name == "FAC1" ? 8ULL : 16ULL) << kFirstCpuPart};
    return std::nullopt;
}

std::optional<Register> m68kRegister(std::string_view name) {
    if (const auto number = numberAfter(name, "D", 8))
        return Register{Register::Holds::UpToLong, 1ULL << (kFirstCpuPart + *number)};
    if (const auto number = numberAfter(name, "A", 7))
        return Register{Register::Holds::UpToLong, 1ULL << (kFirstCpuPart + 8 + *number)};
    if (const auto number = numberAfter(name, "FP", 8))
        return Register{Register::Holds::Float, 1ULL << (kFirstCpuPart + 16 + *number)};
    return std::nullopt;
}

std::optional<Register> findRegister(std::string_view name, const Machine& machine) {
    constexpr std::array<std::string_view, 4> kFlags = {"Pc", "Pz", "Pn", "Pv"};
    if (const auto flag = std::ranges::find(kFlags, name); flag != kFlags.end())
        return Register{Register::Holds::Flag, 1ULL << (kFirstFlagPart + (flag - kFlags.begin()))};
    if (const auto found = virtualRegister(name)) return found;
    if (const auto found = mos6502Register(name); found && machine.cpu != Cpu::M68000) return found;
    return machine.is6502() ? std::nullopt : m68kRegister(name);
}

bool canHold(Register::Holds holds, const Type& type, const Machine& machine) {
    const bool isFloat = type.base()->is(TypeKind::Float);
    switch (holds) {
        case Register::Holds::Flag: return type.is(TypeKind::Bool) || type.is(TypeKind::Ubyte);
        case Register::Holds::Byte: return type.scalarSize == 1;
        case Register::Holds::UpToWord: return type.scalarSize <= 2 || (type.isAnyPointer() && machine.cpu == Cpu::Vm);
        case Register::Holds::Long: return type.scalarSize == 4 && !isFloat;
        case Register::Holds::UpToLong: return type.scalarSize <= 4;
        case Register::Holds::Float: return isFloat;
    }
    return false;
}

class Signature {
public:
    Signature(Checker& owner, Sub& resolved)
        : checker(owner), sub(resolved), written(resolved.syntax->as<ast::Sub>()) {}

    void resolve() {
        if (written.subKind == ast::SubKind::Asm) sub.form = Sub::Form::Assembly;
        if (written.subKind == ast::SubKind::External) sub.form = Sub::Form::External;
        sub.isInline = written.isInline;
        sub.isReentrant = written.isReentrant;
        if (sub.form != Sub::Form::Plain && (!written.typeVariables.empty() || written.isReentrant))
            checker.error(sub.span, "an asmsub or extsub cannot be generic or reentrant");
        else if (!written.requirements.empty() && sub.generic == nullptr)
            checker.error(written.requirements[0].span, "'requires' needs a generic(...) to constrain");
        for (const ast::Parameter& parameter : written.parameters) addParameter(parameter);
        partsTaken = 0;
        for (const ast::Parameter& result : written.results) addResult(result);
        for (const ast::Identifier& clobbered : written.clobbers) sub.clobbers.push_back(clobbered.text);
        checker.readExtents(sub);
        if (sub.form == Sub::Form::External) locate();
    }

private:
    // An array is passed as a pointer, unless the specializer has made it an array parameter.
    const Type* typeOf(const ast::TypeName& type, bool isParameter) {
        if (!written.typeVariables.empty()) return checker.types.error();
        const Type* element = checker.elementType(type);
        if (element->is(TypeKind::Slice) && isParameter && type.dimensions.empty()) return element;
        if (!checker.requireScalar(element, type.span, isParameter ? "a parameter" : "a result"))
            return checker.types.error();
        if (sub.form != Sub::Form::External) checker.requireFloats(element, type.span);
        return type.dimensions.empty() ? element : checker.types.pointerTo(element);
    }

    void addParameter(const ast::Parameter& parameter) {
        auto& variable = checker.newSymbol<Variable>(parameter.name.text, parameter.name.span, &sub);
        variable.role = Variable::Role::Parameter;
        variable.syntax = &written;
        variable.resolution = Progress::Done;
        variable.type = typeOf(*parameter.type, true);
        for (const ast::Identifier& tag : parameter.tags)
            if (!checker.applyZeroPageTag(variable, tag) && applies(tag))
                variable.registerName = claim(tag, *variable.type);
        requireRegister(variable.registerName, variable.span);
        sub.parameters.push_back(&variable);
        if (sub.byName.emplace(variable.name, &variable).second)
            sub.members.push_back(&variable);
        else
            checker.error(variable.span, "there is already a parameter " + inQuotes(variable.name));
    }

    void addResult(const ast::Parameter& parameter) {
        SubResult result{typeOf(*parameter.type, false)};
        for (const ast::Identifier& tag : parameter.tags) {
            if (sub.form == Sub::Form::Plain)
                checker.error(tag.span, "only the results of an asmsub or extsub have registers");
            else if (applies(tag))
                result.registerName = claim(tag, *result.type);
        }
        requireRegister(result.registerName, parameter.type->span);
        sub.results.push_back(result);
    }

    // A library sub may name a 68000 register after a 6502's, and the last that applies counts.
    bool applies(const ast::Identifier& tag) const {
        return !sub.isLibrary || checker.machine.cpu == Cpu::M68000 || !m68kRegister(tag.text);
    }

    void requireRegister(std::string_view name, Span span) {
        if (name.empty() && sub.form != Sub::Form::Plain && checker.machine.cpu != Cpu::Vm && !sub.isLibrary)
            checker.error(span, std::string("this needs a register, such as ") +
                                    (checker.machine.is6502() ? "@A or @AY" : "@D0 or @A0"));
    }

    // The library names 6502 registers in subs that all machines share, so it is taken at its word.
    std::string_view claim(const ast::Identifier& tag, const Type& type) {
        const std::string_view name = tag.text;
        const std::string shown = "@" + std::string(name);
        if (sub.isLibrary || type.isError()) return name;
        const bool isPlain = sub.form == Sub::Form::Plain;
        const std::optional<Register> found = isPlain ? virtualRegister(name) : findRegister(name, checker.machine);
        const std::string_view pair = name.substr(0, name.rfind("_32"));
        if (!found && name.ends_with("_32") && virtualRegister(pair))
            checker.error(tag.span, shown + " is now written @" + std::string(pair));
        else if (!found)
            checker.error(tag.span, isPlain ? "a sub's parameter can only be put in @R0 to @R15, not in " + shown
                                            : shown + " is not a register of this machine");
        else if (!type.isScalar() || !canHold(found->holds, type, checker.machine))
            checker.error(tag.span, shown + " cannot hold a value of type " + sema::name(type));
        else if ((partsTaken & found->parts) != 0)
            checker.error(tag.span, shown + " is already taken");
        if (found) partsTaken |= found->parts;
        return name;
    }

    void locate() {
        const Expression* address = checker.staticValue(checker.toAddress(checker.value(*written.address)));
        if (!address->isError() && !address->isConstant())
            checker.error(address->span, "the address of an extsub must be a number");
        sub.address = static_cast<uint32_t>(address->integer);
        if (written.bank == nullptr || !checker.canGoDeeper(written.bank->span)) return;
        const ast::Path path = pathOf(*written.bank);
        Symbol* selector = path.empty() ? nullptr : checker.peek(path);
        if (selector == nullptr || !selector->is(SymbolKind::Sub)) {
            sub.bank = checker.converted(*written.bank, checker.types.ubyte());
            if (!sub.bank->isError() && !sub.bank->isConstant() && !sub.bank->is(ExpressionKind::Variable))
                checker.error(sub.bank->span, "a bank is a constant, a ubyte variable or a sub");
            return;
        }
        Sub& chooser = selector->as<Sub>();
        chooser.isUsed = true;
        sub.bankSelector = &chooser;
        if (chooser.parameters.size() != 1 || chooser.parameters[0]->type != checker.types.ubyte() ||
            chooser.results.size() != 1 || chooser.results[0].type != checker.types.ubyte())
            checker.error(written.bank->span, "a sub that selects a bank takes one ubyte and returns one");
    }

    Checker& checker;
    Sub& sub;
    const ast::Sub& written;
    uint64_t partsTaken = 0;
};

Statements noChoiceMatches(Checker& checker, const Sub& sub, Span span) {
    Statements code;
    const Expression* no = checker.integer(0, checker.types.boolean(), span);
    checker.addCall(checker.builtin(Builtin::Assert, checker.types.none(), span, {no}), span, code);

    auto& leave = checker.newStatement<Return>(span);
    for (const SubResult& result : sub.results)
        leave.values.push_back(checker.coerce(checker.number(0, span), result.type));
    code.push_back(&leave);
    return code;
}

// Prog8 programs end a sub that has results with a choice that lacks an `else`, and mean that one of its cases always
// matches. That becomes an assertion, with zeros as the results where assertions are dropped.
void completeLastChoice(Checker& checker, const Sub& sub, const Statements& body) {
    if (body.empty()) return;
    const Statement& last = *body.back();
    const auto complete = [&](const Statements& otherwise) {
        if (otherwise.empty()) const_cast<Statements&>(otherwise) = noChoiceMatches(checker, sub, last.span);
        completeLastChoice(checker, sub, otherwise);
    };

    if (last.kind == StatementKind::On) complete(last.as<On>().otherwise);
    if (last.kind == StatementKind::When) {
        complete(last.as<When>().otherwise);
        for (const When::Choice& choice : last.as<When>().choices) completeLastChoice(checker, sub, choice.body);
    }
    if (last.kind == StatementKind::If) {
        completeLastChoice(checker, sub, last.as<If>().body);
        completeLastChoice(checker, sub, last.as<If>().otherwise);
    }
}

bool belongsInAsmsub(const ast::Statement& statement) {
    using enum ast::StatementKind;
    if (statement.kind == Variables)
        return statement.as<ast::Variables>().storage != ast::Storage::Variable ||
               statement.as<ast::Variables>().values.empty();
    return statement.kind == Assembly || statement.kind == Directive || statement.kind == Label ||
           statement.kind == Alias;
}

}  // namespace

void Checker::resolveSub(Sub& sub) { Signature(*this, sub).resolve(); }

const ast::Statements& Checker::bodyOf(const ast::Sub& sub) {
    if (sub.unparsedBody.valid()) {
        const size_t errorsBefore = diagnostics.errorCount();
        syntax.bodies->parseBody(const_cast<ast::Sub&>(sub));
        failures += diagnostics.errorCount() - errorsBefore;
    }
    return sub.body;
}

void Checker::checkBody(Sub& sub) {
    if (sub.checking != Progress::NotStarted) return;
    sub.checking = Progress::Started;
    declareMembers(sub);
    const Visit visit(*this, {.subject = &sub, .scope = &sub});
    const ast::Statements& written = bodyOf(sub.syntax->as<ast::Sub>());
    sub.body = checkStatements(written);
    for (Symbol* member : sub.members) resolve(*member);
    if (sub.form == Sub::Form::Assembly && !sub.isLibrary) {
        for (const ast::Statement* statement : written)
            if (!belongsInAsmsub(*statement)) error(statement->span, "an asmsub can only hold %asm {{ }} blocks");
    }
    if (!sub.results.empty() && !sub.isLibrary) completeLastChoice(*this, sub, sub.body);
    sub.checking = Progress::Done;
}

}  // namespace poly8::sema
