// What all directives share: which of them belong where, and how their arguments are read. A directive's place decides
// what becomes of it:
//
//     outside any block     %zeropage, %output, ...    settings of the program: module_directives.hpp
//     directly in a block   %option                    options of its declarations: `readBlockOptions`, below
//     in a block or a sub   %asmbinary, %align, ...    statements: statements/directive_statements.hpp
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/options.hpp"

namespace poly8::sema {

class Checker;

// Whether a directive of this name belongs outside any block.
bool isModuleDirective(std::string_view name);

// `%output`, for a message.
std::string titleOf(const ast::Directive& directive);

// For a directive that the place does not take: says where it belongs, or that there is no such directive.
void reportMisplaced(Checker& checker, const ast::Directive& directive);

// False after an error.
bool requireArguments(Checker& checker, const ast::Directive& directive, size_t fewest, size_t most);

// The argument's position in `words`. Nothing, with an error that lists them, if it is none of them. `role` is what
// they are: "an output type".
std::optional<size_t> chooseWord(Checker& checker, const ast::Expression& argument,
                                 std::span<const std::string_view> words, std::string_view role);

// Applies one of the options that both a module and a block may have, and ignores any other.
void applyCommonOption(std::string_view option, Options& options);

// The options for the declarations of one part of a block: its module's and its own. Those that concern the whole
// block, such as `force_output`, are set in `block`.
Options readBlockOptions(Checker& checker, const ast::Block& part, Block& block);

}  // namespace poly8::sema
