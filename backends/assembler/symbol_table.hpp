// The assembler's names, and their values from pass to pass.
//
// A symbol keeps its value until the next pass defines it again, so a forward reference sees the value of the pass
// before. The table notes whether any value changed; the assembly is done after a pass in which none did.
//
// Symbols come with the program (subs, variables, generated labels), or inline assembly declares them as it runs. The
// latter are added to Program::symbols, and this table has an Entry for each symbol of either kind.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "backends/assembler/language/expression/value.hpp"
#include "backends/assembler/language/statement.hpp"
#include "support/hash.hpp"

namespace poly8::assembler {

// The definition of a macro, a function, a struct or a union. Its body is the statements after the head, up to `end`.
struct Macro {
    std::shared_ptr<const SourceText> source;
    uint32_t opener = 0;              // the statement with `.macro`, `.function` or the like
    uint32_t end = 0;                 // the one that closes it
    SymbolId scope = SymbolId::Root;  // where it is defined

    const Statement& head() const { return source->statements[opener]; }
};

constexpr size_t kNoSegment = SIZE_MAX;

// Members of a scope that have no name: the labels `+` and `-`, and the scope of a macro call or a `.block` without a
// label. The nth of its sort in one pass is taken to be the nth in the next.
enum class Nameless : uint8_t { ForwardLabel, BackwardLabel, Scope };

class SymbolTable {
public:
    struct Entry {
        Value value;
        uint32_t pass = 0;            // the pass that defined it, which is this or the one before; otherwise 0
        size_t segment = kNoSegment;  // of a label
        bool given = false;           // it came with the program, so assembly cannot define its name again
        bool used = false;            // something names it; a `.proc` is only assembled then
        bool variable = false;        // set with `:=` or `.var`, so it may change within a pass
        bool weak = false;            // defined in `.weak`, so it gives way to another definition
        uint8_t elementSize = 1;      // in bytes, for len(): 2 for `table .word 1, 2, 3`

        // Of the symbol as a scope, at the current place in the pass.
        SymbolId lastLabel = SymbolId::None;     // the owner of the `_name` labels that follow
        std::array<uint32_t, 3> namelessSeen{};  // how many of each sort of Nameless it has had

        std::shared_ptr<const Macro> macro;  // if it names one
    };

    explicit SymbolTable(Program& assembling);

    void beginPass();
    bool endPass();                                    // true if anything changed, so that another pass is needed
    void markChanged() { changed = true; }             // for what others carry from pass to pass
    Span firstChanged() const { return firstChange; }  // the first symbol that this pass gave another value

    Entry& operator[](SymbolId id) { return entries[static_cast<size_t>(id)]; }
    bool definedInThisPass(SymbolId id) { return (*this)[id].pass == pass; }

    // These give None if there is no such symbol. The first looks in `scope` alone, the others from there outwards.
    SymbolId member(SymbolId scope, std::string_view name);
    SymbolId find(SymbolId scope, std::string_view dottedName);
    SymbolId findAnonymous(SymbolId scope, std::string_view signs);  // "+", "++", "-" and so on

    // What the writer of an unknown name may have meant. Empty if nothing is close.
    std::string closestName(SymbolId scope, std::string_view name) const;

    // These give the symbol that the same statement had in the pass before, or a new one.
    SymbolId declare(SymbolId scope, std::string_view name, SymbolKind kind, Span span);
    SymbolId declareNameless(SymbolId scope, Nameless sort, Span span);

    // These note a change if the pass before had something else.
    void define(SymbolId id, Value value);
    void defineLabel(SymbolId id, int64_t address, size_t segment);
    void setSize(SymbolId id, uint32_t size);

    OperandValue valueOf(SymbolId id);
    OperandValue valueOf(const Expression& expression, int64_t here);

    // A symbol that never has a value. In an Expression it stands for any number that is not known yet.
    SymbolId unknown() const { return unknownSymbol; }

private:
    // A nameless member has a sign for its name, and is told from its like by `ordinal`, which is otherwise 0.
    struct Key {
        SymbolId scope;
        uint32_t ordinal;
        std::string_view name;
        bool operator==(const Key&) const = default;
    };
    struct Hash {
        size_t operator()(const Key& key) const { return hashBytes(key.name) + hashNumbers(key.scope, key.ordinal); }
    };

    SymbolId existing(const Key& key);
    SymbolId findOutwards(SymbolId scope, std::string_view name, bool isQualifier);
    SymbolId add(const Key& key, Symbol symbol);

    Program& program;
    std::deque<Entry> entries;      // a deque, so that a reference to an entry survives a declaration
    std::deque<std::string> names;  // what the keys point into
    std::unordered_map<Key, SymbolId, Hash> members;
    std::vector<int64_t> drift;  // for each segment, how far its latest label has moved since the pass before
    SymbolId unknownSymbol;
    uint32_t pass = 0;  // counted from 1
    bool changed = false;
    Span firstChange;
};

}  // namespace poly8::assembler
