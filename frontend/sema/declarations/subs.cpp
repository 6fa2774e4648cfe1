// There are three forms of sub, and they differ mainly in which registers their signatures may name:
//
//     sub plot(ubyte x, uword y @R0)              a parameter may be a virtual register; a result has none
//     asmsub plot(ubyte x @A) -> bool @Pc { }     each parameter and result needs a register, and the body is assembly
//     extsub $ffd2 = chrout(ubyte code @A)        likewise, for code that is not part of the program
//
// Terms:
// - The *virtual registers* `cx16.r0` to `cx16.r15` are words in memory.
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - To *resolve* a symbol is to fill in its type, value or signature from its declaration, which is done on first use.
// - A *plain* sub is the first of the three forms. A register's *units* are bits for the single registers that it takes
//   up, so AY overlaps A.
#include "frontend/sema/declarations/subs.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/constants/runnable_bodies.hpp"
#include "frontend/sema/declarations/extents.hpp"
#include "frontend/sema/declarations/registers.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/references/references.hpp"
#include "frontend/sema/statements/last_choice.hpp"
#include "frontend/sema/statements/statements.hpp"
#include "frontend/sema/variables/variables.hpp"

namespace poly8::sema {
namespace {

class SignatureReader {
public:
    SignatureReader(Checker& owner, Sub& resolved)
        : checker(owner), sub(resolved), written(resolved.syntax->as<ast::Sub>()) {}

    void read() {
        readForm();
        for (const ast::Parameter& parameter : written.parameters) addParameter(parameter);

        // A result may use a register that a parameter has.
        unitsTaken = 0;
        for (const ast::Parameter& result : written.results) addResult(result);
        for (const ast::Identifier& clobbered : written.clobbers) sub.clobbers.push_back(clobbered.text);

        readExtents(checker, sub);
        if (sub.form == Sub::Form::External) {
            readAddress();
            readBank();
        }
    }

private:
    enum class Position : uint8_t { Parameter, Result };

    bool isPlain() const { return sub.form == Sub::Form::Plain; }

    void readForm() {
        if (written.subKind == ast::SubKind::Asm) sub.form = Sub::Form::Assembly;
        if (written.subKind == ast::SubKind::External) sub.form = Sub::Form::External;
        sub.isInline = written.isInline;
        sub.isReentrant = written.isReentrant;

        // A generic `sub` gets here only as a copy for given types. That has no type variables left, but keeps the
        // `requires`, and `sub.generic` tells it from a sub that was never generic. So type variables are seen only on
        // an asmsub or an extsub, and a `requires` without `sub.generic` only on a sub that has no `generic(...)`.
        if (!isPlain() && (!written.typeVariables.empty() || written.isReentrant))
            checker.report().error(sub.span, "an asmsub or extsub cannot be generic or reentrant");
        else if (!written.requirements.empty() && sub.generic == nullptr)
            checker.report().error(written.requirements[0].span, "'requires' needs a generic(...) to constrain");
    }

    const Type* typeOf(const ast::TypeName& type, Position position) {
        // Only a generic asmsub or extsub still has type variables here. That was reported, and `T` would be unknown.
        if (!written.typeVariables.empty()) return checker.types.error();

        // A `const ref T` whose T stands for an array is an array parameter that only reads.
        const bool standsForArray =
            type.base == ast::BaseType::Substituted && checker.types.byId(type.substitute)->is(TypeKind::Slice);
        if (type.passing != ast::Passing::Value && !(standsForArray && type.passing == ast::Passing::ConstReference))
            return typeOfReference(type, position);

        // The specializer has replaced a generic's `T[] values` with the whole Slice type.
        const bool isParameter = position == Position::Parameter;
        const Type* element = elementType(checker, type);
        if (element->is(TypeKind::Slice) && isParameter && type.dimensions.empty()) return element;

        // No register holds a struct.
        const std::string_view role = isParameter ? "a parameter" : "a result";
        const bool isValid =
            isPlain() ? requireValue(checker, element, type.span, role)
                      : requireScalar(checker, element, type.span, std::string(role) + " of an asmsub or extsub");
        if (!isValid) return checker.types.error();

        // Declaring a routine of the ROM that takes a float needs no float code.
        if (sub.form != Sub::Form::External) requireFloats(checker, element, type.span);

        if (type.dimensions.size() > 1)
            return checker.failType(type.span, "only a variable can have two dimensions; pass a pointer to the array");

        // In a plain signature, `ubyte[] values` is Prog8's way to write a pointer, which only bytes have.
        if (isParameter && !type.dimensions.empty() && element != checker.types.ubyte())
            return checker.failType(type.span, "only a ubyte array can be a plain parameter; write ^^" +
                                                   name(*element) + ", or T[] in a generic sub");
        return type.dimensions.empty() ? element : checker.types.pointerTo(element);
    }

    const Type* typeOfReference(const ast::TypeName& type, Position position) {
        if (position == Position::Result)
            return checker.failType(type.span, "a ref cannot be returned; return its value, or an index");
        if (!isPlain()) return checker.failType(type.span, "an asmsub or extsub cannot take a ref; pass a pointer");

        // How many copies there are must not show, and it would if a recursion overwrote the scalars of some.
        sub.takesReferences = sub.hasCopies = sub.isReentrant = true;
        return referencedType(checker, type);
    }

    // A parameter is a variable of the sub, and is resolved from the start.
    void addParameter(const ast::Parameter& parameter) {
        requirePlainName(checker, parameter.name);
        auto& variable = checker.nodes().newSymbol<Variable>(parameter.name.text, parameter.name.span, &sub);
        variable.role = Variable::Role::Parameter;
        variable.syntax = &written;
        variable.resolution = Progress::Done;
        variable.type = typeOf(*parameter.type, Position::Parameter);

        sub.hasCopies |= variable.type->is(TypeKind::Slice);
        const bool isReference = parameter.type->passing != ast::Passing::Value && !variable.type->is(TypeKind::Slice);

        // Any tag but those for the zero page names a register.
        for (const ast::Identifier& tag : parameter.tags) {
            if (applyZeroPageTag(checker, variable, tag) || isForOtherCpu(tag)) continue;
            if (isReference) checker.report().error(tag.span, "a ref cannot be in a register");
            claimRegister(tag, *variable.type);
            variable.registerName = tag.text;
        }
        if (variable.registerName.empty()) reportIfRegisterIsNeeded(variable.span);

        if (isReference) bindToAnyPlace(checker, variable, parameter.type->passing);
        sub.parameters.push_back(&variable);

        // `parameters` takes even a name that is repeated, so that calls are checked against the number that was
        // written.
        if (!sub.byName.emplace(variable.name, &variable).second)
            checker.report().error(variable.span, "there is already a parameter " + inQuotes(variable.name));
        else if (!isReference)
            sub.members.push_back(&variable);
    }

    void addResult(const ast::Parameter& declared) {
        SubResult result{.type = typeOf(*declared.type, Position::Result)};
        for (const ast::Identifier& tag : declared.tags) {
            if (isPlain()) {
                checker.report().error(tag.span, "only the results of an asmsub or extsub have registers");
            } else if (!isForOtherCpu(tag)) {
                claimRegister(tag, *result.type);
                result.registerName = tag.text;
            }
        }
        if (result.registerName.empty()) reportIfRegisterIsNeeded(declared.type->span);

        sub.results.push_back(result);
    }

    // A library sub that all machines share names a register for each CPU, as in `str text @AY @D0`. The last tag
    // counts, so the 68000's is skipped on the others, and on a 68000 it overrides the 6502's.
    bool isForOtherCpu(const ast::Identifier& tag) const {
        return sub.isLibrary && checker.machine().cpu != Cpu::M68000 && find68000Register(tag.text).has_value();
    }

    // The VM passes arguments without registers, and the library has conventions of its own.
    void reportIfRegisterIsNeeded(Span span) {
        if (isPlain() || checker.machine().cpu == Cpu::Vm || sub.isLibrary) return;
        checker.report().error(span, std::string("this needs a register, such as ") +
                                         (checker.machine().is6502() ? "@A or @AY" : "@D0 or @A0"));
    }

    // The register must exist, hold the type, and overlap none that the list has named before.
    void claimRegister(const ast::Identifier& tag, const Type& type) {
        // The library names 6502 registers in subs that all machines share, so its tags are not checked.
        if (sub.isLibrary || type.isError()) return;

        const std::optional<Register> found =
            isPlain() ? findVirtualRegister(tag.text) : findRegister(tag.text, checker.machine());
        if (!found) return reportUnknownRegister(tag);

        const std::string shown = "@" + std::string(tag.text);
        if (!found->canHold(type, checker.machine()))
            checker.report().error(tag.span, shown + " cannot hold a value of type " + name(type));
        else if ((unitsTaken & found->units) != 0)
            checker.report().error(tag.span, shown + " is already taken");
        unitsTaken |= found->units;
    }

    void reportUnknownRegister(const ast::Identifier& tag) {
        const std::string shown = "@" + std::string(tag.text);
        if (isPlain())
            checker.report().error(tag.span, "a sub's parameter can only be put in @R0 to @R15, not in " + shown);
        else
            checker.report().error(tag.span, shown + " is not a register of this machine");
    }

    void readAddress() {
        const Expression* address = staticAddress(checker, *written.address);
        // `staticAddress` also takes the address of a variable or a sub, which has no number until the program is laid
        // out.
        if (!address->isError() && !address->isConstant())
            checker.report().error(address->span, "the address of an extsub must be a number");

        // A poisoned or non-constant address gives a number of no meaning, which is never used after the error.
        sub.address = static_cast<uint32_t>(address->integer);
    }

    // In `extsub @bank B $c000 = play()`, B is a constant, a variable that is read at each call, or a sub that is
    // called to get the bank. That sub may be an extsub with a bank in turn, hence the test of the depth.
    void readBank() {
        if (written.bank == nullptr || !checker.canGoDeeper(written.bank->span)) return;

        Symbol* named = checker.names().peek(*written.bank);
        if (named != nullptr && named->is(SymbolKind::Sub)) return useBankSelector(named->as<Sub>());

        sub.bank = checkConverted(checker, *written.bank, checker.types.ubyte());
        if (!sub.bank->isError() && !sub.bank->isConstant() && !sub.bank->is(ExpressionKind::Variable))
            checker.report().error(sub.bank->span, "a bank is a constant, a ubyte variable or a sub");
    }

    void useBankSelector(Sub& selector) {
        // The name was found with `peek`, which does not count as a use.
        selector.isUsed = true;
        sub.bankSelector = &selector;

        const Type* ubyte = checker.types.ubyte();
        const bool takesUbyte = selector.parameters.size() == 1 && selector.parameters[0]->type == ubyte;
        const bool returnsUbyte = selector.results.size() == 1 && selector.results[0].type == ubyte;
        if (!takesUbyte || !returnsUbyte)
            checker.report().error(written.bank->span, "a sub that selects a bank takes one ubyte and returns one");
    }

    Checker& checker;
    Sub& sub;
    const ast::Sub& written;
    uint64_t unitsTaken = 0;  // by the parameters so far, or by the results: see Register::units
};

// Compiled code would destroy the arguments in their registers, so an asmsub may hold nothing that needs any.
bool belongsInAsmsub(const ast::Statement& statement) {
    switch (statement.kind) {
        case ast::StatementKind::Assembly:
        case ast::StatementKind::Directive:
        case ast::StatementKind::Label:
        case ast::StatementKind::Alias: return true;
        case ast::StatementKind::Variables: {
            // A constant or a memory-mapped variable needs no code. An initial value is refused, since a scalar's is an
            // assignment.
            const auto& declaration = statement.as<ast::Variables>();
            return declaration.storage != ast::Storage::Variable || declaration.values.empty();
        }
        default: return false;
    }
}

void requireOnlyAssembly(Checker& checker, const ast::Statements& body) {
    for (const ast::Statement* statement : body)
        if (statement->kind == ast::StatementKind::Conditional)
            for (const ast::Statements* arm : takenBodies(checker, *statement)) requireOnlyAssembly(checker, *arm);
        else if (!belongsInAsmsub(*statement))
            checker.report().error(statement->span, "an asmsub can only hold %asm {{ }} blocks");
}

}  // namespace

void resolveSub(Checker& checker, Sub& sub) { SignatureReader(checker, sub).read(); }

void checkBody(Checker& checker, Sub& sub) {
    if (sub.checking != Progress::NotStarted) return;
    sub.checking = Progress::Started;
    declareMembers(checker, sub);

    const ScopedContext inSub = checker.enter(Context::inside(sub));
    const ast::Statements& written = parsedBody(checker, sub.syntax->as<ast::Sub>());
    sub.body = checkStatements(checker, written);

    // Members that no statement names may have mistakes too, and assembly may name them.
    for (Symbol* member : sub.members) checker.resolve(*member);

    // The library's asmsubs may have statements, so that one source gives a signature with registers on every CPU.
    if (!sub.isLibrary) {
        if (sub.form == Sub::Form::Assembly) requireOnlyAssembly(checker, written);
        // A final `when` or `on` without an `else` gets one that asserts and returns zeros.
        if (!sub.results.empty()) completeLastChoice(checker, sub);
    }
    setAssertionsAside(checker, sub);
    sub.checking = Progress::Done;
}

const ast::Statements& parsedBody(Checker& checker, const ast::Sub& sub) {
    if (!sub.unparsedBody.valid()) return sub.body;

    // The parser records its errors itself. They must still make the sub faulty.
    Reporter& reporter = checker.report();
    const size_t errorsBefore = reporter.recordedErrorCount();
    // This fills `sub.body` and clears `unparsedBody`, so it happens once.
    checker.syntax().bodies->parseBody(const_cast<ast::Sub&>(sub));
    reporter.addFailures(reporter.recordedErrorCount() - errorsBefore);
    return sub.body;
}

}  // namespace poly8::sema
