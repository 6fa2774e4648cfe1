// The symbols' values from pass to pass. A forward reference sees the value of the pass before, and the assembly
// is done when a whole pass has changed nothing.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "backends/assembler/language/statement.hpp"
#include "backends/assembler/language/value.hpp"

namespace poly8::assembler {

// A macro or a struct: the statements [first, end) of `source`.
struct Macro {
    std::shared_ptr<const void> owner;  // keeps `source` alive
    const Statements* source = nullptr;
    uint32_t first = 0;
    uint32_t end = 0;
    SymbolId scope = SymbolId::Root;  // where it is defined
};

constexpr size_t kNoSegment = SIZE_MAX;

// Nameless members of a scope are told apart by their order.
enum class Nameless : uint8_t { ForwardLabel, BackwardLabel, Scope };

class SymbolTable {
public:
    struct Entry {
        Value value;
        uint32_t pass = 0;  // the last that defined it; 0 if the one before this did not
        size_t segment = kNoSegment;
        bool given = false;  // it came with the program, so its name is always taken
        bool used = false;
        bool variable = false;
        bool weak = false;
        uint8_t elementSize = 1;
        SymbolId lastLabel = SymbolId::None;  // in this scope: the owner of `_name` labels
        std::array<uint32_t, 3> namelessSeen{};
        std::shared_ptr<const Macro> macro;
    };

    explicit SymbolTable(Program& assembling);

    void beginPass();
    bool endPass();  // true if anything changed
    void markChanged() { changed = true; }
    Span firstChanged() const { return firstChange; }  // the first symbol that this pass gave another value

    Entry& operator[](SymbolId id) { return entries[static_cast<size_t>(id)]; }
    bool definedInThisPass(SymbolId id) { return (*this)[id].pass == pass; }

    // These give None if there is no such symbol.
    SymbolId member(SymbolId scope, std::string_view name);
    SymbolId find(SymbolId scope, std::string_view dottedName);
    SymbolId findAnonymous(SymbolId scope, std::string_view signs);
    std::string closestName(SymbolId scope, std::string_view name) const;  // empty if none is close

    // These give the symbol that the same statement had in the pass before, or a new one.
    SymbolId declare(SymbolId scope, std::string_view name, SymbolKind kind, Span span);
    SymbolId declareNameless(SymbolId scope, Nameless sort, Span span);

    void define(SymbolId id, Value value);
    void defineLabel(SymbolId id, int64_t address, size_t segment);
    void setSize(SymbolId id, uint32_t size);

    OperandValue valueOf(SymbolId id);
    OperandValue valueOf(const Expression& expression, int64_t here);

    // Stands for any number that is not known yet.
    SymbolId unknown() const { return unknownSymbol; }

private:
    struct Key {
        SymbolId scope;
        uint32_t ordinal;
        std::string_view name;
        bool operator==(const Key&) const = default;
    };
    struct Hash {
        size_t operator()(const Key& key) const {
            return std::hash<std::string_view>()(key.name) + (static_cast<size_t>(key.scope) * 1000003) + key.ordinal;
        }
    };

    SymbolId existing(const Key& key);
    SymbolId add(const Key& key, Symbol symbol);

    Program& program;
    std::deque<Entry> entries;
    std::deque<std::string> names;
    std::unordered_map<Key, SymbolId, Hash> members;
    std::vector<int64_t> drift;  // how far each segment's labels have moved in this pass, so far
    SymbolId unknownSymbol;
    uint32_t pass = 0;
    bool changed = false;
    Span firstChange;
};

}  // namespace poly8::assembler
