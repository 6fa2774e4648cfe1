// What every writer in this folder gives back. They turn an assembled program into the bytes of files: the image,
// assembly text, the listing, labels for debuggers. None of them touches the file system or can fail.
#pragma once

#include <string>

#include "backends/assembler/assembler.hpp"

namespace poly8::formats {

// The assembler's result, which all of them read.
using assembler::Assembled;
using assembler::Expression;
using assembler::Line;
using assembler::LineKind;
using assembler::PlacedSegment;
using assembler::Symbol;
using assembler::SymbolId;
using assembler::SymbolKind;

struct OutputFile {
    std::string suffix;  // follows the program's name: ".prg", ".nes.0.nl"
    std::string content;
};

// Empty in a segment that is not stored.
inline std::string_view bytesOf(const Line& line, const PlacedSegment& segment) {
    return segment.stored ? std::string_view(segment.bytes).substr(line.offset, line.size) : "";
}

// Whether the symbol names a place that a debugger's user would look for, and not a constant or a generated label.
inline bool namesPlace(const Symbol& symbol) {
    return symbol.kind == SymbolKind::Sub || symbol.kind == SymbolKind::Variable || symbol.kind == SymbolKind::Label;
}

}  // namespace poly8::formats
