// Built-in machines and IR modules for unit tests.
#pragma once

#include <string_view>

#include "backends/ir/module.hpp"

namespace poly8::test {

Machine machine(std::string_view name);

// Reads and verifies IR text.
ir::Module readIr(std::string_view text, std::string_view machineName);

}  // namespace poly8::test
