// Runs inline assembly. Assembly with macros, loops and conditions is a program whose output is instructions and data,
// and this is its interpreter: in each pass it runs the statements anew, and hands what they yield to the Emitter.
//
// A mistake throws AssemblyError, which ends only its own statement. A name without a value is not thrown: it is
// recorded as a fault and evaluates to an unknown value, because the next pass may well find it defined further down.
//
// The class is spread over a file for each group of statements, which its declarations below name.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "backends/assembler/emitter.hpp"

namespace poly8::assembler {

class Interpreter final : public Environment {
public:
    Interpreter(Program& assembling, SymbolTable& table, Emitter& output, const Sources& texts,
                const FileReader& reader);

    void beginPass();
    void run(const InlineAssembly& assembly, Span span);

    // What expressions ask of it: see Environment.
    bool isMotorola() const override { return cpu == Cpu::M68000; }
    Value lookUp(std::string_view name) override;
    bool defines(std::string_view name) override { return symbols.find(scope, name) != SymbolId::None; }
    bool isUsersFunction(std::string_view name) override;
    Value call(std::string_view name, const std::vector<Value>& arguments) override;
    bool isLabel(SymbolId symbol) override;
    Value sizeOf(SymbolId symbol, SizeUnit unit) override;
    std::string encodeText(std::string_view text) override;
    std::string readFile(std::string_view path) override;
    void spend(size_t count) override;

private:
    // How deep blocks, macros, functions and includes may nest. They recurse on the host's stack, so deeper nesting
    // ends the assembly with an error.
    static constexpr uint32_t kMaxDepth = 100;

    // Shared, because a macro that is defined inside an expansion outlives that expansion.
    using TextPointer = std::shared_ptr<const SourceText>;

    // A statement that opens a block, and so the statements up to the next one of its chain.
    struct Body {
        const TextPointer& text;
        uint32_t opener;

        const Statement& head() const { return text->statements[opener]; }
    };

    // A file as `.include` or `.binary` names it: the path, and the file that it is relative to.
    struct FileName {
        FileId from;
        std::string path;
        auto operator<=>(const FileName&) const = default;
    };

    // What `.cdef` and `.edef` have defined for one encoding.
    struct CharacterSet {
        std::map<char32_t, uint8_t> characters;
        std::map<std::string, std::string> escapes;  // a piece of text, and its bytes
    };

    // Set by `.break` and `.continue`. Every range of statements then stops, up to the innermost loop.
    enum class LoopExit : uint8_t { None, Continue, Break };

    // interpreter.cpp: running statements, and the simple ones among them
    void runAll(const TextPointer& text) { runRange(text, 0, static_cast<uint32_t>(text->statements.size())); }
    void runBody(Body body) { runRange(body.text, body.opener + 1, body.head().next); }
    void runRange(const TextPointer& text, uint32_t first, uint32_t end);
    void execute(const TextPointer& text, uint32_t at);
    void executeSimple(const Statement& statement, SymbolId label);
    bool branchesToNext(const Statements& statements, uint32_t at);
    Expression toOperand(const Value& value, std::string_view text);
    void emitInstruction(const Statement& statement);
    void reportMessage(const Statement& statement);
    void include(const Statement& statement, SymbolId label);
    void setCpu(std::string_view name);
    Value valueOf(std::string_view text);
    std::vector<Value> valuesOf(std::string_view text);
    int64_t integerOf(std::string_view text) { return toInteger(valueOf(text), *this); }
    std::string stringOf(std::string_view text);
    void fault(std::string_view where, std::string message, FaultKind kind = FaultKind::Error);

    // names.cpp: labels, constants and variables
    SymbolId declare(std::string_view name, SymbolKind kind);
    bool claim(SymbolId id, std::string_view name);
    SymbolId defineLabel(const Statement& statement);
    void setSizeSince(SymbolId label, int64_t start);
    void executeAssignment(const Statement& statement);
    void equate(std::string_view name, Value value);
    Value assignedValue(const Statement& statement);
    void assign(std::string_view name, Value value);
    void setVariable(SymbolId id, std::string_view name, Value value);
    SymbolId find(std::string_view name);
    Value currentAddress();
    Value valueOfSymbol(SymbolId id, std::string_view name);

    // blocks.cpp: scopes, structs, sections and the other blocks that run just once
    void executeBlock(Body body);
    void runOtherBlock(Body body);
    SymbolId scopeFor(SymbolId label);
    bool skipUnusedProc(const Statement& head);
    void runScope(Body body);
    void runFields(const Statement& opener, const TextPointer& text, uint32_t first, uint32_t end);
    void runElsewhere(Body body);

    // control.cpp: conditions and loops
    void runCondition(Body body);
    std::optional<bool> isArmTaken(const Statement& arm, const Value& subject);
    void runLoop(Body body);
    void runForEach(Body body, std::string_view variables, std::string_view sequence);
    void runCountingLoop(Body body);
    bool runRound(Body body);
    void exitLoop(const Statement& statement);

    // macros.cpp: macros and functions
    void defineMacro(Body body);
    const Macro* findMacro(std::string_view name);
    bool callLabelAsMacro(const Statement& statement);
    void callNamedMacro(const Statement& statement, SymbolId label);
    void instantiate(const Statement& statement, SymbolId label);
    void callMacro(const Macro& called, std::string_view arguments, SymbolId label);
    TextPointer expand(const Macro& macro, std::string_view arguments);
    Value runFunction(const Macro& called, const std::vector<Value>& arguments);

    // data.cpp
    void emitNumbers(const Statement& statement);
    void emitValue(const Value& item, uint32_t size, int32_t addend = 0);
    void emitString(const Statement& statement);
    void appendBytes(const Value& item, std::string& bytes);
    void emitFiller(const Statement& statement);
    void emitAlignment(int64_t operand, const std::vector<Value>& arguments);
    void fill(int64_t count, const std::vector<Value>& arguments);

    // encodings.cpp: from the characters of a string to bytes
    void defineEscapes(const Statement& statement);
    void defineCharacters(const Statement& statement);

    Program& program;
    SymbolTable& symbols;
    Emitter& emitter;
    const Sources& sources;
    const FileReader& files;

    // Read once, for all passes.
    std::unordered_map<const InlineAssembly*, TextPointer> pieces;
    std::map<FileName, TextPointer> includedTexts;
    std::map<FileName, std::optional<std::string>> includedBytes;

    // These last from one piece of assembly to the next, as if the whole program were one file.
    std::map<std::string, CharacterSet> characterSets;  // by the name of their encoding
    std::string encoding;
    Cpu cpu;
    uint32_t expansionCount = 0;  // of Motorola macros, for `\@`

    // Where the current statement stands.
    const Statement* current = nullptr;
    int64_t statementAddress = 0;  // at its start
    SymbolId scope = SymbolId::Root;
    std::vector<SymbolId> openedScopes;  // by `.with`, innermost last
    bool inWeak = false;
    bool inStruct = false;  // among the fields of a struct or union
    uint32_t loopDepth = 0;
    uint32_t depth = 0;  // counted against kMaxDepth
    LoopExit loopExit = LoopExit::None;

    size_t steps = 0;  // spent in all passes so far
};

// Gives a variable a value until the end of a C++ block, even if an exception leaves that block.
template <typename T>
class Temporarily {
public:
    Temporarily(T& target, T value) : variable(target), saved(std::exchange(target, std::move(value))) {}
    Temporarily(const Temporarily&) = delete;
    Temporarily& operator=(const Temporarily&) = delete;
    ~Temporarily() { variable = std::move(saved); }

private:
    T& variable;
    T saved;
};

}  // namespace poly8::assembler
