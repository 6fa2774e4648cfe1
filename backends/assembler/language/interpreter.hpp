// Runs inline assembly: defines its labels, expands its macros, loops and conditions, and emits the rest.
// interpreter.cpp has statements and names, control.cpp the directives with a block, data.cpp the data.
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

    bool isMotorola() const override { return cpu == Cpu::M68000; }
    Value lookUp(std::string_view name) override;
    bool defines(std::string_view name) override { return symbols.find(scope, name) != SymbolId::None; }
    bool hasFunction(std::string_view name) override;
    Value call(std::string_view name, const std::vector<Value>& arguments) override;
    bool isLabel(SymbolId symbol) override;
    Value sizeOf(SymbolId symbol, bool inElements) override;
    std::string encodeText(std::string_view text) override;
    std::string readFile(std::string_view path) override;
    void spend(size_t count) override;

private:
    static constexpr uint32_t kMaxDepth = 100;  // of blocks, macros, functions and includes

    // Statements and the texts that they point into.
    struct Text {
        std::deque<std::string> lines;
        Statements statements;
    };
    using TextPointer = std::shared_ptr<const Text>;

    // The statements between one that opens a block and the one that closes it.
    struct Body {
        const TextPointer& text;
        uint32_t opener;

        const Statement& head() const { return text->statements[opener]; }
    };

    struct CharacterSet {
        std::map<char32_t, uint8_t> characters;
        std::map<std::string, std::string> escapes;
    };

    enum class Leaving : uint8_t { No, Continue, Break };

    // interpreter.cpp
    void runRange(const TextPointer& text, uint32_t first, uint32_t end);
    void execute(const TextPointer& text, uint32_t at);
    void executeSimple(const Statement& statement, SymbolId label);
    SymbolId declare(std::string_view name, SymbolKind kind);
    bool claim(SymbolId id, std::string_view name);
    SymbolId find(std::string_view name);
    SymbolId defineLabel(const Statement& statement);
    void equate(const Statement& statement);
    void assign(std::string_view name, Value value);
    bool branchesToNext(const Statements& statements, uint32_t at);
    void instruction(const Statement& statement);
    void message(const Statement& statement);
    void include(const Statement& statement, SymbolId label);
    void setCpu(std::string_view name);
    Value value(std::string_view text) { return evaluate(text, *this); }
    std::vector<Value> values(std::string_view text);
    int64_t integer(std::string_view text) { return toInteger(value(text), *this); }
    std::string string(std::string_view text);
    void fault(std::string_view where, std::string message, bool followsOthers = false);

    // control.cpp
    void executeBlock(Body body);
    void runBody(Body body) { runRange(body.text, body.opener + 1, body.head().next); }
    void runInScope(SymbolId inner, const TextPointer& text, uint32_t first, uint32_t end);
    SymbolId scopeFor(SymbolId label);
    void choose(Body body);
    std::optional<bool> condition(const Statement& statement, const Value& subject);
    void loop(Body body);
    void countingLoop(Body body, const std::vector<std::string_view>& parts);
    bool iterate(Body body);
    void defineMacro(Body body);
    void runScope(Body body);
    void runElsewhere(Body body);
    void runFields(const Statement& opener, const TextPointer& text, uint32_t first, uint32_t end);
    const Macro* findMacro(std::string_view name);
    void callMacro(const Macro& called, std::string_view arguments, SymbolId label);
    Value runFunction(const Macro& called, const std::vector<Value>& arguments);
    TextPointer expand(const Macro& macro, std::string_view arguments);

    // data.cpp
    std::pair<uint8_t, size_t> encodeBuiltIn(std::string_view text) const;
    void emitData(const Statement& statement);
    void emitValue(const Value& item, uint32_t size, int32_t addend);
    void emitText(const Statement& statement);
    void appendBytes(const Value& item, std::string& bytes);
    void fill(int64_t count, const std::vector<Value>& arguments);
    void setEncoding(std::string name);
    void defineCharacters(const Statement& statement);

    Program& program;
    SymbolTable& symbols;
    Emitter& emitter;
    const Sources& sources;
    const FileReader& files;
    std::unordered_map<const InlineAssembly*, TextPointer> pieces;
    std::map<std::pair<FileId, std::string>, TextPointer> includedTexts;
    std::map<std::pair<FileId, std::string>, std::optional<std::string>> includedBytes;
    std::map<std::string, CharacterSet> characterSets;
    std::string encoding;
    Cpu cpu;
    SymbolId scope = SymbolId::Root;
    std::vector<SymbolId> openedScopes;  // by `.with`
    const Statement* current = nullptr;
    Leaving leaving = Leaving::No;
    int64_t statementAddress = 0;  // what `*` stands for in a list of values
    bool weak = false;
    bool inType = false;  // among the fields of a struct or union
    uint32_t loopDepth = 0;
    uint32_t depth = 0;
    uint32_t expansionCount = 0;
    size_t steps = 0;
};

// Gives a variable a value until the end of a C++ block, however that is left.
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
