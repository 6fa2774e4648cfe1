// The .p8vm file: "P8VM", the format's version, the program's fields in the order that file.cpp lists them, and an
// FNV-1a hash of all before it. Numbers are unsigned LEB128, lists and texts start with their length, and the hash is
// 4 little-endian bytes. A release reads every version up to its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/format/program.hpp"

namespace poly8::vm {

constexpr uint32_t kFormatVersion = 1;

std::string serialize(const Program& program);

// Gives a valid program, or null and in `fault` the rest of a sentence that starts with the file's name.
std::optional<Program> deserialize(std::string_view bytes, std::string& fault);

}  // namespace poly8::vm
