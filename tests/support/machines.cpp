#include "tests/support/machines.hpp"

#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"

namespace poly8::test {

Machine machine(std::string_view name) {
    Sources sources;
    Diagnostics diagnostics;
    return builtInMachine(name, sources, diagnostics).value();
}

ir::Module readIr(std::string_view text, std::string_view machineName) {
    ir::Module module = ir::read(text, machine(machineName));
    ir::verify(module, "reading");
    return module;
}

}  // namespace poly8::test
