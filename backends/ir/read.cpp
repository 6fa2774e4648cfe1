// Reads the text form that text.hpp describes. Names are declared in a first pass, so any may be used early.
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

std::optional<size_t> find(std::span<const std::string_view> names, std::string_view word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
}

// The words of one line. Commas and brackets only separate them, but ")" is kept to end a list.
class Line {
public:
    explicit Line(std::string_view text) : text(text) {
        constexpr std::string_view kSeparators = " ,[](";
        for (size_t at = text.find_first_not_of(kSeparators); at < text.size() && text[at] != ';';) {
            const size_t end = text[at] == ')' ? at + 1 : text.find_first_of(" ,[]()", at);
            tokens.push_back(text.substr(at, end - at));
            at = text.find_first_not_of(kSeparators, end);
        }
    }

    bool done() const { return next == tokens.size(); }
    std::string_view peek(size_t ahead = 0) const { return next + ahead < tokens.size() ? tokens[next + ahead] : ""; }
    std::string_view take() { return done() ? fail("more") : tokens[next++]; }
    bool accept(std::string_view word) { return peek() == word && !take().empty(); }
    int64_t number() { return number(take()); }

    int64_t number(std::string_view word, int base = 10) const {
        int64_t value = 0;
        if (std::from_chars(word.begin(), word.end(), value, base).ptr != word.end()) fail("a number");
        return value;
    }

    template <typename Enum>
    Enum oneOf(std::span<const std::string_view> names, std::string_view word) const {
        const std::optional<size_t> found = find(names, word);
        if (!found) fail(fmt::format("another word than '{}'", word));
        return static_cast<Enum>(*found);
    }

    template <typename Bits>
    bool acceptFlag(std::span<const std::string_view> names, Bits& flags) {
        const std::optional<size_t> bit = find(names, peek());
        if (bit) flags |= 1U << *bit;
        return bit && accept(peek());
    }

    [[noreturn]] std::string_view fail(std::string_view wanted) const {
        internalError(fmt::format("IR text: expected {} in: {}", wanted, text));
    }

private:
    std::string_view text;
    std::vector<std::string_view> tokens;
    size_t next = 0;
};

Signature readSignature(Line& line) {
    const auto slots = [&] {
        std::vector<Slot> list;
        while (!line.accept(")")) {
            const std::string_view word = line.take();
            const size_t at = word.find('@');
            list.push_back({line.oneOf<Type>(kTypes, word.substr(0, at)),
                            line.oneOf<Location>(kLocations, at < word.size() ? word.substr(at + 1) : "")});
        }
        return list;
    };
    Signature signature{slots(), {}};
    if (line.accept("->")) signature.results = slots();
    return signature;
}

class Reader {
public:
    Reader(std::string_view text, const Machine& machine) {
        module.machine = machine;
        module.settings = defaultSettings(machine);
        module.settings.verify = true;
        for (size_t at = 0; at < text.size();) {
            const size_t end = std::min(text.find('\n', at), text.size());
            if (Line line(text.substr(at, end - at)); !line.done()) lines.push_back(std::move(line));
            at = end + 1;
        }
    }

    Module run() {
        for (const Line& line : lines) declare(line);
        while (next < lines.size()) {
            Line& line = lines[next++];
            if (line.take() == "signature") {
                module.signatures.push_back(readSignature(line));
            } else if (Symbol& named = module[symbol(line, line.take())]; named.kind == SymbolKind::Function) {
                readFunction(line, named);
            } else {
                readSymbol(line, named);
            }
        }
        return std::move(module);
    }

private:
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

    std::pair<SymbolId, int64_t> symbolAndOffset(const Line& line, std::string_view word) const {
        const size_t plus = word.find('+');
        return {symbol(line, word.substr(0, plus)), plus < word.size() ? line.number(word.substr(plus + 1)) : 0};
    }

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

    Relocation readRelocation(Line& line) const {
        const auto offset = static_cast<uint32_t>(line.number());
        const auto part = line.oneOf<AddressPart>(kAddressParts, line.take());
        const auto [target, addend] = symbolAndOffset(line, line.take());
        return {offset, target, static_cast<int32_t>(addend), part};
    }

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
        blocks.clear();
        values.clear();
        phiSources.clear();
        std::vector<std::pair<Line*, ValueId>> instructions;
        BlockId block = BlockId::None;
        for (; next < lines.size() && !lines[next].accept("}"); ++next) {
            Line& line = lines[next];
            if (line.peek().ends_with(':')) {
                const std::string_view name = line.take();
                block = blocks[name.substr(0, name.size() - 1)] = function.addBlock();
                if (line.accept("label")) function[block].label = symbol(line, line.take());
                continue;
            }
            if (block == BlockId::None) line.fail("a block");
            instructions.emplace_back(&line, insert(function, block, function[block].code.size(), {}));
            if (line.peek(1) != "=") continue;
            values[line.take()] = instructions.back().second;
            line.take();
        }
        ++next;
        for (const auto& [line, id] : instructions) readInstruction(*line, function, id);
        for (const auto& [phi, sources] : phiSources) {
            function[phi].operands.assign(function[function[phi].block].predecessors.size(), ValueId::None);
            for (const auto& [from, value] : sources)
                function[phi].operands[predecessorIndex(function, function[phi].block, from)] = value;
        }
    }

    BlockId readBlock(Line& line) const {
        if (!blocks.contains(line.peek())) line.fail("a block");
        return blocks.at(line.take());
    }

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

    void readInstruction(Line& line, Function& function, ValueId id) {
        const OpInfo* info = std::ranges::find(kOps, line.take(), &OpInfo::text);
        if (info == std::end(kOps)) line.fail("an operation");
        Instruction read{.op = static_cast<Op>(info - kOps), .block = function[id].block};
        if (find(kTypes, line.peek())) read.type = line.oneOf<Type>(kTypes, line.take());
        if (showsImmediate(read.op)) read.immediate = line.number();
        if (read.op == Op::Call || has(read.op, ReadsMemory | WritesMemory))
            std::tie(read.symbol, read.immediate) = symbolAndOffset(line, line.take());
        while (!line.done() && !line.accept("->")) {
            if (read.op == Op::Phi) {
                const BlockId from = readBlock(line);
                phiSources[id].emplace_back(from, readValue(line, function));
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
    std::vector<Line> lines;
    size_t next = 0;
    std::map<std::string_view, SymbolId> symbols;
    std::map<std::string_view, BlockId> blocks;
    std::map<std::string_view, ValueId> values;
    std::map<ValueId, std::vector<std::pair<BlockId, ValueId>>> phiSources;
};

}  // namespace

Module read(std::string_view text, const Machine& machine) { return Reader(text, machine).run(); }

}  // namespace poly8::ir
