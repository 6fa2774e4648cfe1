// The .p8vm file, which stores a Program. It has four parts:
//
//     "P8VM"
//     the format's version
//     the program's fields, in the order that `transfer` in file.cpp lists them
//     an FNV-1a hash of all before it, as 4 little-endian bytes
//
// Version 2 adds Program::constants after the other fields, and two kinds of Fault. A program that needs neither is
// written as version 1, which every poly8 reads.
//
// Every other number is unsigned LEB128, and a list or a text starts with its length. The format is released: poly8
// must go on reading every version up to its own, so any change of the layout needs a new version.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/format/program.hpp"

namespace poly8::vm {

constexpr uint32_t kFormatVersion = 2;

std::string serialize(const Program& program);

// Gives a valid program, or null and in `fault` the rest of a sentence that starts with the file's name.
std::optional<Program> deserialize(std::string_view bytes, std::string& fault);

}  // namespace poly8::vm
