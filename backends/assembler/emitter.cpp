// Turns items into bytes at the current position. Each ends in append(), which records one Line.
//
// A value that does not fit is recorded as a fault, but the item still takes its usual room. The value may be a stale
// one from the pass before, and the addresses after it should be as good a guess as they can be.
//
// The program is emitted in passes until no value changes. A "fault" is a message that is held back, and only those of
// the last pass are reported. A FollowOnError is often the mere effect of another error, and is shown only if there is
// no other. `handWritten` says that the item comes from inline assembly.
#include "backends/assembler/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8::assembler {
namespace {

// The most faults that one pass keeps. More are dropped, which bounds the memory that a faulty loop takes.
constexpr size_t kMaxFaults = 200;

// The most macro calls and includes that one message shows.
constexpr size_t kMaxExpansionNotes = 4;

// These bound the memory of one pass, whatever `.rept` and `.fill` ask for. Past either, assembling ends in an error.
constexpr size_t kMaxLines = 1000000;
constexpr size_t kMaxStoredBytes = size_t{64} << 20;

}  // namespace

void Emitter::fault(Span where, std::string message, FaultKind kind) {
    // The first of its kind is always kept, or a flood of warnings could hide that there is an error.
    if (faults.size() >= kMaxFaults && std::ranges::find(faults, kind, &Fault::kind) != faults.end()) return;

    // A long chain is cut to the innermost calls and the outermost, which is the one in the user's own flow of code.
    std::vector<Note> notes(expansions.rbegin(), expansions.rend());
    if (notes.size() > kMaxExpansionNotes) notes.erase(notes.begin() + kMaxExpansionNotes - 1, notes.end() - 1);

    faults.push_back({kind, where, std::move(message), std::move(notes)});
}

// Adds `size` bytes, which are zeros if `content` is empty. The result is the new line, for the caller to complete, or
// null if the position is in no segment.
Line* Emitter::append(LineKind kind, std::string_view content, int64_t size) {
    if (size < 0) throw AssemblyError{fmt::format("a size cannot be negative, but this is {}", size)};
    if (size > kAddressLimit - position.address)
        throw AssemblyError{fmt::format("there is no room for {} bytes", size)};

    const auto address = static_cast<uint32_t>(position.address);
    position.address += size;
    if (position.segment == kNoSegment) return nullptr;

    if (++lineCount > kMaxLines)
        throw LimitReached{fmt::format("a program may have at most {} lines of assembly", kMaxLines)};

    PlacedSegment& segment = segments[position.segment];
    if (segment.stored) {
        storedBytes += size;
        if (storedBytes > kMaxStoredBytes)
            throw LimitReached{fmt::format("a program may have at most {} MB", kMaxStoredBytes >> 20)};
        segment.bytes += content;
        segment.bytes.resize(segment.size + size);
    } else {
        // In `.section BSS`, `.byte 0` is taken as reserving a byte, but the value of `.byte 1` would be lost.
        const bool hasContent = kind == LineKind::Instruction || content.find_first_not_of('\0') != content.npos;
        if (hasContent)
            fault(span, fmt::format("the section {} is not stored in the program, so it can only reserve room",
                                    segment.name));
        if (kind != LineKind::Label && kind != LineKind::Align) kind = LineKind::Reserve;
    }

    segment.lines.push_back({.kind = kind,
                             .handWritten = handWritten,
                             .address = address,
                             .offset = segment.size,
                             .size = static_cast<uint32_t>(size),
                             .span = span,
                             .chunk = chunk});
    segment.size += static_cast<uint32_t>(size);
    return &segment.lines.back();
}

OperandValue Emitter::valueOf(const Expression& expression) {
    // For inline assembly the interpreter has reported an unknown name already, at its place in the line.
    const OperandValue value = symbols.valueOf(expression, position.address);
    if (value.known || handWritten) return value;

    // The first pass comes here for every forward reference, so no message is built that would be dropped.
    const SymbolId missing = symbols.valueOf(expression.symbol).known ? expression.minus : expression.symbol;
    if (faults.size() < kMaxFaults)
        fault(span, "'" + program[missing].shownName + "' was never given an address", FaultKind::FollowOnError);
    return value;
}

void Emitter::label(SymbolId symbol) {
    symbols.defineLabel(symbol, position.address, position.segment);
    if (Line* line = append(LineKind::Label, {}, 0)) line->value = address(symbol);
}

void Emitter::instruction(const Instruction& instruction, Cpu cpu) {
    // A long form can move a label so that the short form would do, and the short form move it back. To end that, an
    // instruction keeps at least its size of the pass before. It is known by its number, which is only trusted once
    // conditions and loops have given the same number of instructions for some passes.
    const size_t ordinal = instructionCount++;
    const bool hasPreviousSize = ordinal < instructionSizes.size();
    const bool mayOnlyGrow = hasPreviousSize && passesWithSameCount >= kFreePasses;
    const uint32_t minimumSize = mayOnlyGrow ? instructionSizes[ordinal] : 0;

    const int64_t start = position.address;
    const std::array<OperandValue, 2> values{valueOf(instruction.operands[0].expression),
                                             valueOf(instruction.operands[1].expression)};
    encoded.clear();
    instructionSet(cpu).encode(instruction, values, static_cast<uint32_t>(start), minimumSize, encoded);

    for (Encoded& each : encoded) {
        if (!each.fault.empty()) fault(span, std::move(each.fault), FaultKind::FollowOnError);
        const std::string_view content(reinterpret_cast<const char*>(each.bytes.data()), each.size);
        if (Line* line = append(LineKind::Instruction, content, each.size)) line->instruction = each.instruction;
    }

    if (!hasPreviousSize) {
        instructionSizes.resize(ordinal + 1);
        passesWithSameCount = 0;
    }
    instructionSizes[ordinal] = static_cast<uint8_t>(position.address - start);
}

void Emitter::datum(Expression expression, int64_t value, uint32_t size) {
    // A value may be meant as signed or as unsigned, so `.byte` takes -128 to 255.
    const int64_t limit = int64_t{1} << (size * 8);
    if (value >= limit || value < -limit / 2)
        fault(span, fmt::format("{} does not fit in {} bits", value, size * 8), FaultKind::FollowOnError);

    std::string content;
    for (uint32_t index = 0; index < size; ++index) content += static_cast<char>(value >> (index * 8));
    if (program.machine.bigEndian()) std::ranges::reverse(content);

    // The line may be printed for another assembler, and those for the 6502 refuse negative data: `.byte -1` is
    // recorded as `.byte $ff`.
    const bool staysSymbolic = expression.symbol != SymbolId::None && (value >= 0 || !program.machine.is6502());
    if (!staysSymbolic) expression = number(static_cast<int32_t>(value & (limit - 1)));
    if (Line* line = append(LineKind::Datum, content, size)) line->value = expression;
}

void Emitter::datum(const Datum& datum) { this->datum(datum.value, valueOf(datum.value).value, datum.size); }

void Emitter::bytes(std::string_view content) {
    if (!content.empty()) append(LineKind::Bytes, content, static_cast<int64_t>(content.size()));
}

void Emitter::reserve(int64_t size) {
    if (size != 0) append(LineKind::Reserve, {}, size);
}

void Emitter::align(int64_t boundary) {
    if (boundary < 1 || boundary > INT32_MAX) throw AssemblyError{fmt::format("cannot align to {} bytes", boundary)};

    const int64_t padding = (boundary - (position.address % boundary)) % boundary;
    if (padding == 0) return;
    if (Line* line = append(LineKind::Align, {}, padding)) line->value = number(static_cast<int32_t>(boundary));
}

}  // namespace poly8::assembler
