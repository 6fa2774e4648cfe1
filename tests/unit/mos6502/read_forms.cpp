// Both texts are words with spaces between them, and no operand has a space inside. So a line is split into words, and
// each word is taken apart by itself.
#include "tests/unit/mos6502/read_forms.hpp"

#include <map>
#include <sstream>
#include <stdexcept>

#include "backends/assembler/cpu/mos6502.hpp"
#include "tests/support/machines.hpp"

namespace poly8::test {
namespace {

using namespace mos6502;
using Words = std::vector<std::string>;

// Without the commas that end words.
Words wordsOf(const std::string& line) {
    Words words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;)
        words.push_back(word.ends_with(',') ? word.substr(0, word.size() - 1) : word);
    return words;
}

// Each of these two removes the affix if the word has it, and tells whether it did.
bool takePrefix(std::string& word, std::string_view prefix) {
    if (!word.starts_with(prefix)) return false;
    word.erase(0, prefix.size());
    return true;
}

bool takeSuffix(std::string& word, std::string_view suffix) {
    if (!word.ends_with(suffix)) return false;
    word.resize(word.size() - suffix.size());
    return true;
}

// Cuts the word at the first separator, and gives what followed that.
std::string takeRest(std::string& word, char separator) {
    const size_t at = word.find(separator);
    if (at == std::string::npos) return "";
    std::string rest = word.substr(at + 1);
    word.resize(at);
    return rest;
}

uint32_t numberIn(const std::string& word) { return static_cast<uint32_t>(std::stoul(word.substr(1))); }

Address readAddress(std::string word) {
    if (takePrefix(word, "$")) return {.offset = std::stoi(word, nullptr, 16)};

    const std::string offset = takeRest(word, '+');
    const auto& symbols = someSymbols().symbols;
    const auto found = std::ranges::find(symbols, word, &ir::Symbol::name);
    if (found == symbols.end()) throw std::invalid_argument("no symbol " + word);
    return {static_cast<ir::SymbolId>(found - symbols.begin()), offset.empty() ? 0 : std::stoi(offset)};
}

isa::Resources readResources(const std::string& letters) {
    const std::map<char, isa::Resources> kByLetter{
        {'A', isa::kA}, {'X', isa::kX}, {'Y', isa::kY}, {'C', isa::kCarry}, {'P', isa::kFlags}};
    isa::Resources resources = 0;
    for (const char letter : letters) resources |= kByLetter.at(letter);
    return resources;
}

class RoutineReader {
public:
    Routine read(const std::string& text) {
        std::istringstream stream(text);
        for (std::string line; std::getline(stream, line);) {
            if (line.find(':') != std::string::npos)
                readBlockHeading(line);
            else if (const Words words = wordsOf(line); !words.empty())
                readLine(words);
        }
        return std::move(routine);
    }

private:
    // Accesses with one index, or through one pointer, differ only by their offsets.
    Value readMemory(std::string word) {
        Access access;
        if (takeSuffix(word, "!")) access.alias.flags = 0;
        access.isExact = takeSuffix(word, "!");
        word = word.substr(1, word.size() - 2);

        std::string index;
        if (takePrefix(word, "(")) {
            index = takeRest(word, ')').substr(1);
            const std::string high = takeRest(word, ',');
            access.low = readValue(word);
            access.high = readValue(high);
            access.alias.base = static_cast<ir::ValueId>(access.low);
        } else {
            index = takeRest(word, ',');
            access.address = readAddress(word);
            access.alias.object = access.address.symbol;
            access.alias.origin = access.address.symbol;
            access.alias.offset = access.address.offset;
        }

        if (!index.empty()) {
            access.index = readValue(index);
            access.alias.index = static_cast<ir::ValueId>(access.index);
        }
        return routine.addMemory(access);
    }

    Value readValue(std::string word) {
        if (word == "clc" || word == "sec") return word == "sec" ? 1 : 0;
        if (word.starts_with('[')) return readMemory(word);
        if (takePrefix(word, "#<")) return routine.addValue({.kind = Kind::LowOf, .address = readAddress(word)});
        if (takePrefix(word, "#>")) return routine.addValue({.kind = Kind::HighOf, .address = readAddress(word)});
        if (word.starts_with('#')) return numberIn(word);

        std::string least = takeRest(word, '{');
        const std::string home = takeRest(word, '@');
        const auto [entry, isNew] = named.try_emplace(word);
        if (isNew) entry->second = word.starts_with('c') ? routine.addCarry() : routine.addValue();

        ValueInfo& info = routine.values[entry->second];
        if (!home.empty()) {
            info.hasHome = true;
            info.address = readAddress(home);
        }
        if (!least.empty()) {
            info.bounds.most = static_cast<uint8_t>(numberIn(takeRest(least, '.')));
            info.bounds.least = static_cast<uint8_t>(std::stoi(least));
        }
        return entry->second;
    }

    void readBlockHeading(std::string line) {
        const Words notes = wordsOf(takeRest(line, ':'));
        takeSuffix(line, ")");
        const Words parameters = wordsOf(takeRest(line, '('));
        current = numberIn(wordsOf(line)[0]);
        routine.blocks.resize(std::max<size_t>(routine.blocks.size(), current + 1));

        Block& block = routine.blocks[current];
        block.sourceOrder = current;
        for (const std::string& word : parameters) block.parameters.push_back(readValue(word));
        for (std::string note : notes) {
            block.isRoot |= note == "root";
            block.continuesComparison |= note == "continues";
            if (takePrefix(note, "trips=")) block.tripCount = std::stof(note);
        }
    }

    void readLine(const Words& words) {
        if (words[0] == "pinned") {
            routine.isPinned = true;
        } else if (words[0] == "parameters") {
            for (const std::string& word : std::span(words).subspan(1)) routine.parameters.push_back(readValue(word));
            routine.mayArriveInRegister.assign(routine.parameters.size(), true);
        } else if (words[0] == "pointer") {
            const Value low = readValue(words[1]);
            const Value high = readValue(words[2]);
            routine.values[low].otherHalf = high;
            routine.values[high].otherHalf = low;
            routine.values[high].isHighHalf = true;
        } else {
            readOperation(words);
        }
    }

    void readCall(std::span<const std::string> words, Op& op) {
        Call call;
        bool gives = false;
        for (std::string word : words) {
            const std::string value = takeRest(word, '=');
            if (word == "gives")
                gives = true;
            else if (word == "reenters")
                call.mayReenter = true;
            else if (word == "clobbers")
                call.clobbers = static_cast<uint8_t>(readResources(value));
            else if (value.empty())
                call.target = readAddress(word);
            else if (word == "C")
                (gives ? op.carryOut : op.carryIn) = readValue(value);
            else if (takePrefix(word, "[") && takeSuffix(word, "]"))
                (gives ? call.memoryResults : call.memoryArguments).push_back({readAddress(word), readValue(value)});
            else
                (gives ? call.results : call.arguments).at(std::string("AXY").find(word)) = readValue(value);
        }
        op.call = routine.addCall(call);
    }

    void readOperands(std::span<const std::string> words, Op& op) {
        for (std::string word : words) {
            if (takePrefix(word, "leaves="))
                op.carryAfter = word == "set" ? CarryFlag::Set : CarryFlag::Clear;
            else if (op.code == Code::Jump)
                routine.blocks[current].arguments.push_back(readValue(word));
            else if (word.starts_with('c') || word == "sec")
                op.carryIn = readValue(word);
            else
                (op.a == kNone ? op.a : op.b) = readValue(word);
        }
    }

    void readOperation(const Words& words) {
        const auto equals = std::ranges::find(words, "=");
        const auto name = equals == words.end() ? words.begin() : equals + 1;
        const auto arrow = std::ranges::find(words, "->");
        const auto* info = std::ranges::find(kCodes, *name, &CodeInfo::text);
        if (info == std::end(kCodes)) throw std::invalid_argument("no operation " + *name);

        Op op{.code = static_cast<Code>(info - kCodes)};
        if (has(op.code, HasCall))
            readCall({name + 1, arrow}, op);
        else
            readOperands({name + 1, arrow}, op);

        // Memory that is changed in place is one value, though the text names it twice.
        for (auto word = words.begin(); word + 1 < name; ++word) {
            const bool isInPlace = op.code != Code::Copy && *word == name[1];
            (word->starts_with('c') ? op.carryOut : op.result) = isInPlace ? op.a : readValue(*word);
        }
        routine.blocks[current].ops.push_back(op);

        if (arrow == words.end()) return;
        std::vector<BlockId> targets;
        for (auto word = arrow + 1; word != words.end(); ++word) targets.push_back(numberIn(*word));
        routine.blocks[current].setTargets(targets);
    }

    Routine routine;
    BlockId current = kEntryBlock;
    std::map<std::string, Value> named;
};

// Takes the mode's marks off the operand.
Mode takeMode(std::string& operand, Mnemonic mnemonic) {
    if (operand.empty()) return Mode::Implied;
    if (operand == "a") return Mode::Accumulator;
    if (takePrefix(operand, "#")) return Mode::Immediate;
    if (takePrefix(operand, "(")) {
        if (takeSuffix(operand, "),y")) return Mode::IndirectY;
        takeSuffix(operand, ")");
        return mnemonic == Mnemonic::Jmp ? Mode::Indirect : Mode::ZeroPageIndirect;
    }
    if (takeSuffix(operand, ",x")) return Mode::AbsoluteX;
    if (takeSuffix(operand, ",y")) return Mode::AbsoluteY;
    return isa::encode(Cpu::Wdc65C02, mnemonic, Mode::Relative) ? Mode::Relative : Mode::Absolute;
}

Line readInstruction(const Words& words, const Words& notes) {
    Line line{.mnemonic = isa::findMnemonic(words[0]), .frequency = 1};
    std::string operand = words.size() > 1 ? words[1] : "";
    line.mode = takeMode(operand, line.mnemonic);
    if (operand.starts_with('L'))
        line.label = numberIn(operand);
    else if (line.mode == Mode::Immediate)
        line.address.offset = std::stoi(operand);
    else if (line.mode != Mode::Implied && line.mode != Mode::Accumulator)
        line.address = readAddress(operand);

    for (std::string note : notes) {
        line.allowsTailCall |= note == "tail";
        line.isVolatile |= note == "volatile";
        if (note == "always") line.flags = assembler::kAlwaysTaken;
        if (takePrefix(note, "passes=")) line.passes = readResources(note);
        if (takePrefix(note, "clobbers=")) line.clobbers = static_cast<uint8_t>(readResources(note));
    }
    return line;
}

}  // namespace

const ir::Module& someSymbols() {
    static const ir::Module kModule = readIr(
        "variable p size 2\nvariable q size 2\nvariable r size 2\nvariable table size 100\n"
        "external chrout(i8@A) at 65490",
        "c64");
    return kModule;
}

Routine readRoutine(const std::string& text) { return RoutineReader().read(text); }

Lines readLines(const std::string& text) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        const Words notes = wordsOf(takeRest(line, ';'));
        const Words words = wordsOf(line);
        if (words.empty()) continue;
        lines.push_back(words[0].ends_with(':') ? labelLine(numberIn(words[0])) : readInstruction(words, notes));
    }
    return lines;
}

}  // namespace poly8::test
