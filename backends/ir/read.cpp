// Reads the text form that text.hpp describes. Each line is one declaration, block label or instruction.
//
// Any name may be used before the line that defines it, so both levels take two passes. All symbols are declared before
// any is read. In a function, all blocks and values are created before any instruction is read.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "backends/ir/edit.hpp"
#include "backends/ir/spelling.hpp"
#include "backends/ir/text.hpp"
#include "support/internal_error.hpp"

namespace poly8::ir {
namespace {

using namespace spelling;

// The position of a word in one of the lists of spelling.hpp.
std::optional<size_t> find(std::span<const std::string_view> names, std::string_view word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
}

// The words of one line, and a position among them. Commas and opening brackets only separate words. ")" is a word of
// its own, since it ends a list of types.
class Line {
public:
    explicit Line(std::string_view text) : text(text) {
        constexpr std::string_view kSeparators = " ,[](";
        constexpr std::string_view kWordEnds = " ,[]()";

        size_t at = text.find_first_not_of(kSeparators);
        while (at < text.size() && text[at] != ';') {
            const size_t end = text[at] == ')' ? at + 1 : text.find_first_of(kWordEnds, at);
            tokens.push_back(text.substr(at, end - at));
            at = text.find_first_not_of(kSeparators, end);
        }
    }

    bool done() const { return next == tokens.size(); }
    std::string_view peek(size_t ahead = 0) const { return next + ahead < tokens.size() ? tokens[next + ahead] : ""; }

    std::string_view take() {
        if (done()) fail("more");
        return tokens[next++];
    }

    // Takes the next word if it is this one.
    bool accept(std::string_view word) {
        if (peek() != word) return false;
        take();
        return true;
    }

    int64_t number() { return number(take()); }

    int64_t number(std::string_view word, int base = 10) const {
        int64_t value = 0;
        if (std::from_chars(word.begin(), word.end(), value, base).ptr != word.end()) fail("a number");
        return value;
    }

    // The value of an enum whose spellings are `names`.
    template <typename Enum>
    Enum oneOf(std::span<const std::string_view> names, std::string_view word) const {
        const std::optional<size_t> found = find(names, word);
        if (!found) fail(fmt::format("another word than '{}'", word));
        return static_cast<Enum>(*found);
    }

    // Takes the next word if it names a flag, and sets that bit.
    template <typename Bits>
    bool acceptFlag(std::span<const std::string_view> names, Bits& flags) {
        const std::optional<size_t> bit = find(names, peek());
        if (!bit) return false;

        flags |= 1U << *bit;
        take();
        return true;
    }

    [[noreturn]] void fail(std::string_view wanted) const {
        internalError(fmt::format("IR text: expected {} in: {}", wanted, text));
    }

private:
    std::string_view text;
    std::vector<std::string_view> tokens;
    size_t next = 0;
};

// (i8@A, i16)
std::vector<Slot> readSlots(Line& line) {
    std::vector<Slot> slots;
    while (!line.accept(")")) {
        const std::string_view word = line.take();
        const size_t at = word.find('@');
        const std::string_view location = at < word.size() ? word.substr(at + 1) : "";
        slots.push_back({line.oneOf<Type>(kTypes, word.substr(0, at)), line.oneOf<Location>(kLocations, location)});
    }
    return slots;
}

// (PARAMETERS) [-> (RESULTS)]
Signature readSignature(Line& line) {
    Signature signature{.parameters = readSlots(line)};
    if (line.accept("->")) signature.results = readSlots(line);
    return signature;
}

struct SymbolAndOffset {
    SymbolId symbol;
    int64_t offset;
};

// A phi's operand, as the text gives it.
struct PhiInput {
    BlockId from;
    ValueId value;
};

// An instruction that has its id, but whose line has not been read yet.
struct UnreadInstruction {
    Line* line;
    ValueId id;
};

class Reader {
public:
    Reader(std::string_view text, const Machine& machine) {
        module.machine = machine;
        module.settings = defaultSettings(machine);
        module.settings.verify = true;  // only tests read IR, and they want every pass checked

        for (size_t at = 0; at < text.size();) {
            const size_t end = std::min(text.find('\n', at), text.size());
            if (Line line(text.substr(at, end - at)); !line.done()) lines.push_back(std::move(line));
            at = end + 1;
        }
    }

    Module run() {
        for (const Line& line : lines) declare(line);

        while (next < lines.size()) {
            // The first word of any other line is a symbol's kind, which declare() has dealt with.
            Line& line = lines[next++];
            if (line.take() == "signature") {
                module.signatures.push_back(readSignature(line));
                continue;
            }

            Symbol& named = module[symbol(line, line.take())];
            if (named.kind == SymbolKind::Function)
                readFunction(line, named);
            else
                readSymbol(line, named);
        }
        return std::move(module);
    }

private:
    // If the line starts with a kind of symbol or function, creates that under the name which follows.
    void declare(const Line& line) {
        const std::optional<size_t> symbolKind = find(kSymbolKinds, line.peek());
        const std::optional<size_t> functionKind = find(kFunctionKinds, line.peek());
        Symbol declared{.name = std::string(line.peek(1)), .assemblyName = std::string(line.peek(1))};
        std::ranges::replace(declared.assemblyName, '.', '_');

        if (symbolKind) {
            declared.kind = static_cast<SymbolKind>(*symbolKind);
            symbols[line.peek(1)] = module.add(std::move(declared));
        } else if (functionKind) {
            Function& function = module[module.addFunction(std::move(declared), {})];
            function.kind = static_cast<FunctionKind>(*functionKind);
            symbols[line.peek(1)] = function.symbol;
        }
    }

    SymbolId symbol(const Line& line, std::string_view name) const {
        if (name == "-") return SymbolId::None;
        if (!symbols.contains(name)) line.fail(fmt::format("a symbol for '{}'", name));
        return symbols.at(name);
    }

    // NAME[+OFFSET]
    SymbolAndOffset symbolAndOffset(const Line& line, std::string_view word) const {
        const size_t plus = word.find('+');
        return {symbol(line, word.substr(0, plus)), plus < word.size() ? line.number(word.substr(plus + 1)) : 0};
    }

    // Attributes in any order, and then [= BYTES], in hexadecimal.
    void readSymbol(Line& line, Symbol& into) {
        while (!line.done()) {
            if (line.accept("size"))
                into.size = line.number();
            else if (line.accept("align"))
                into.alignment = line.number();
            else if (line.accept("at"))
                into.value = line.number();
            else if (line.accept("target"))
                into.target = symbol(line, line.take());
            else if (line.accept("owner"))
                into.owner = module[symbol(line, line.take())].function;
            else if (line.accept("relocate"))
                into.relocations.push_back(readRelocation(line));
            else if (!line.acceptFlag(kSymbolTraits, into.traits))
                break;
        }

        if (!line.done() && !line.accept("=")) line.fail("an attribute");
        while (!line.done()) into.initial.push_back(line.number(line.take(), 16));
    }

    // OFFSET PART NAME[+ADDEND]
    Relocation readRelocation(Line& line) const {
        const auto offset = static_cast<uint32_t>(line.number());
        const auto part = line.oneOf<AddressPart>(kAddressParts, line.take());
        const auto [target, addend] = symbolAndOffset(line, line.take());
        return {offset, target, static_cast<int32_t>(addend), part};
    }

    // SIGNATURE, attributes in any order, and `{` if a body follows. The traits of the function and of its symbol mix.
    void readFunction(Line& line, Symbol& named) {
        Function& function = module[named.function];
        function.signature = readSignature(line);
        while (!line.done()) {
            if (line.accept("at"))
                named.value = line.number();
            else if (line.accept("clobbers"))
                function.clobbers = line.number();
            else if (line.accept("entry"))
                module.entry = named.function;
            else if (line.accept("{"))
                readBody(function);
            else if (!line.acceptFlag(kFunctionTraits, function.traits) &&
                     !line.acceptFlag(kSymbolTraits, named.traits))
                line.fail("an attribute");
        }
    }

    void readBody(Function& function) {
        // These names are local to the function.
        blocks.clear();
        values.clear();
        phiInputs.clear();

        for (const auto& [line, id] : declareBody(function)) readInstruction(*line, function, id);

        // A phi's operands go in the order of its block's predecessors, which is known once all terminators are read.
        for (const auto& [phi, inputs] : phiInputs) {
            const BlockId block = function[phi].block;
            function[phi].operands.assign(function[block].predecessors.size(), ValueId::None);
            for (const auto& [from, value] : inputs)
                function[phi].operands[predecessorIndex(function, block, from)] = value;
        }
    }

    // Goes through the lines up to `}`, and creates each block, and an empty instruction for each other line.
    std::vector<UnreadInstruction> declareBody(Function& function) {
        std::vector<UnreadInstruction> instructions;
        BlockId block = BlockId::None;
        for (; next < lines.size() && !lines[next].accept("}"); ++next) {
            // NAME: [label SYMBOL]
            Line& line = lines[next];
            if (line.peek().ends_with(':')) {
                const std::string_view name = line.take();
                block = function.addBlock();
                blocks[name.substr(0, name.size() - 1)] = block;
                if (line.accept("label")) function[block].label = symbol(line, line.take());
                continue;
            }

            // [NAME =] INSTRUCTION
            if (block == BlockId::None) line.fail("a block");
            const ValueId id = insert(function, block, function[block].code.size(), {});
            instructions.push_back({&line, id});
            if (line.peek(1) == "=") {
                values[line.take()] = id;
                line.accept("=");
            }
        }

        ++next;  // past the `}`
        return instructions;
    }

    BlockId readBlock(Line& line) const {
        if (!blocks.contains(line.peek())) line.fail("a block");
        return blocks.at(line.take());
    }

    // &SYMBOL+OFFSET, TYPE:NUMBER, or the name of an instruction.
    ValueId readValue(Line& line, Function& function) const {
        const std::string_view word = line.take();
        if (word.starts_with('&')) {
            const auto [target, offset] = symbolAndOffset(line, word.substr(1));
            return function.address(module.pointerType(), target, offset);
        }
        if (const size_t colon = word.find(':'); colon < word.size())
            return function.constant(line.oneOf<Type>(kTypes, word.substr(0, colon)),
                                     line.number(word.substr(colon + 1)));
        if (!values.contains(word)) line.fail(fmt::format("a value for '{}'", word));
        return values.at(word);
    }

    // OPERATION [TYPE] [IMMEDIATE or SYMBOL] OPERANDS [FLAGS] [-> SUCCESSORS]
    void readInstruction(Line& line, Function& function, ValueId id) {
        const OpInfo* info = std::ranges::find(kOps, line.take(), &OpInfo::text);
        if (info == std::end(kOps)) line.fail("an operation");

        // It is built aside, since reading a constant may move the function's instructions in memory.
        Instruction read{.op = static_cast<Op>(info - kOps), .block = function[id].block};
        if (find(kTypes, line.peek())) read.type = line.oneOf<Type>(kTypes, line.take());
        if (showsImmediate(read.op)) read.immediate = line.number();
        if (read.op == Op::Call || has(read.op, ReadsMemory | WritesMemory)) {
            const SymbolAndOffset named = symbolAndOffset(line, line.take());
            read.symbol = named.symbol;
            read.immediate = named.offset;
        }

        while (!line.done() && !line.accept("->")) {
            if (read.op == Op::Phi) {
                const BlockId from = readBlock(line);
                phiInputs[id].push_back({from, readValue(line, function)});
            } else if (!line.acceptFlag(kAccessFlags, read.flags)) {
                read.operands.push_back(readValue(line, function));
            }
        }

        std::vector<BlockId> successors;
        while (!line.done()) successors.push_back(readBlock(line));
        if (!successors.empty()) setSuccessors(function, read.block, std::move(successors));
        function[id] = std::move(read);
    }

    Module module;
    std::vector<Line> lines;  // without the empty ones
    size_t next = 0;          // in `lines`
    std::map<std::string_view, SymbolId> symbols;

    // Of the function in hand.
    std::map<std::string_view, BlockId> blocks;
    std::map<std::string_view, ValueId> values;
    std::map<ValueId, std::vector<PhiInput>> phiInputs;
};

}  // namespace

Module read(std::string_view text, const Machine& machine) { return Reader(text, machine).run(); }

}  // namespace poly8::ir
